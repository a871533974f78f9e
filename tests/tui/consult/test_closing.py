import pytest

from dubio.consultation.saved_case import read_case
from tests.tui.driver import consulting, in_loop

pytestmark = pytest.mark.usefixtures("quick_fingers")


@in_loop
async def test_a_case_goes_from_a_pasted_log_to_its_closure_and_is_found_again(lamp):
    async with consulting(lamp) as user:
        await user.paste("qyn\nsupply 12 V\nfilament ok\nfilament open")
        assert user.answers == {"dark": "yes", "volts": "12"} and "“supply 12 V”" in user.text
        assert "2 yes, from line 4, “filament open”" in user.text
        await user.press("2")
        assert "2. Unscrew it." in user.text
        links = [part.style.link for strip in user.strips for part in strip if part.style and part.style.link]
        assert links == ["https://example.org/bulb"]
        await user.type("f#")
        assert "its repair worked" in user.line("Dead bulb")
        await user.type("", "enter", *"T-7", "ctrl+n", *"blown fsue", "enter", "tab", *"moth inside", "enter")
        case = read_case(user.controller.file.path)
        assert (case.closure.labels, case.closure.ticket) == (["Dead bulb", "Blown fuse"], "T-7")
        assert case.quotes == {"volts": "supply 12 V", "open": "filament open"}
        await user.type("amoth")
        await user.sees("Closed: T-7 Dead bulb and Blown fuse")
        await user.type("", "escape", "g")
        assert read_case(user.controller.file.path).closure is None
