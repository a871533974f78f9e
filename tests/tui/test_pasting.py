import pytest
from textual.events import Key

from dubio.tui.pasting import PastedText, with_paste_joined


@pytest.mark.parametrize(
    ("burst", "in_field", "is_paste"),
    [
        ("nny1u0nyq", False, False),
        ("12.4 V\rny", False, False),
        ("/oil pressure light\ry", False, False),
        ("oticket.md\r", False, False),
        ("Seen twice this week\r", True, False),
        ("OOMKilled", False, True),
        ("no space left on device", False, True),
        ("/var/log/app\rquitting on signal 9\r", False, True),
        ("first line\rquitting on signal 9\r", True, True),
    ],
)
def test_a_paste_that_comes_as_keys_is_told_from_typing_ahead(burst, in_field, is_paste):
    keys = [Key(character, character) for character in burst]
    joined = with_paste_joined(keys, in_field)
    if is_paste:
        assert [(type(key), key.text) for key in joined] == [(PastedText, burst.replace("\r", "\n"))]
    else:
        assert joined == keys
