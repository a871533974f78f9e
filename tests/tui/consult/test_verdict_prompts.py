import json

import pytest

from dubio.consultation.saving import ConsultationFile
from tests.tui.driver import DARK_LAMP, consulting, in_loop

pytestmark = pytest.mark.usefixtures("quick_fingers")
# The rare fault has the stronger rule, so certainty factors put it first and probability does not.
TWO_ORDERS = """\
variables:
  common: {hypothesis: true, prior: 0.3}
  rare: {hypothesis: true, prior: 0.001}
  sign: {ask: "Is there a sign?", prior: 0.01}
rules:
  - {if: common, causes: sign, strength: 0.5, for: bayes}
  - {if: sign, then: {common: 0.3, rare: 0.9}, for: cf}
"""


@pytest.fixture
def dark_lamp(shop):
    shop.write_text(DARK_LAMP)
    return shop


@in_loop
async def test_another_leader_ranks_the_rows_gives_the_verdict_and_is_saved(shop):
    shop.write_text(TWO_ORDERS)
    async with consulting(shop) as user:
        await user.press("y")
        assert "▼Probability" in user.text and "▸common" in user.text and "common (96%)" in user.text
        await user.type("pcert", "enter")
        assert "▼Certainty factor" in user.text and "▸rare" in user.text and "rare (+0.90)" in user.text
        assert ConsultationFile.resume(user.controller.file.path)[0].consultation.conclusion().lead == "cf"
        await user.type("pleave", "enter")
        assert "▼Probability" in user.text
        await user.press("z")
        assert not user.answers


@in_loop
async def test_a_given_answer_is_marked_and_can_be_taken_back(dark_lamp):
    async with consulting(dark_lamp) as user:
        assert "yes (given)" in user.text and "Something else" in user.text
        await user.press("b", "enter")
        assert not user.answers and "Something else" not in user.text


@in_loop
async def test_a_fault_that_the_base_lacks_is_handed_on_with_a_ticket(dark_lamp):
    async with consulting(dark_lamp) as user:
        await user.press("n", "n")
        assert "Hand on" in user.text and "Call an electrician." in user.text and "▸Something else" in user.text
        assert "Ruled out: Dead bulb and Blown fuse." in user.text
        await user.press("h")
        assert "none that these rules know" in user.text
        await user.press("escape", "o")
        await user.type("ticket.md", "enter")
        await user.sees("Hand on")
    ticket = dark_lamp.with_name("ticket.md").read_text()
    assert "Call an electrician." in ticket and "Ruled out: Dead bulb and Blown fuse." in ticket


@in_loop
async def test_a_doubtful_answer_is_offered_once_for_checking(dark_lamp):
    dark_lamp.write_text(DARK_LAMP.replace("rattle: 0.9999", "rattle: 0.97"))
    async with consulting(dark_lamp, ["rattle=no", "soot=yes", "cold=yes", "silent=no"]) as user:
        assert "! Check again: “Rattle: no”" in user.text
        await user.press("!")
        assert "Does the bulb rattle?  (now: no)" in user.text
        await user.press("n")
        assert "Check again" not in user.text and "Change the bulb" in user.text


@pytest.mark.parametrize(("question", "key"), [("noise", "0"), ("code", "0"), ("blinks", "-")])
@in_loop
async def test_one_key_answers_none_of_these(shop, question, key):
    async with consulting(shop) as user:
        await user.jump(question)
        assert f"{key} none of these" in user.text
        await user.press(key)
        assert user.answers == {question: "none of these"}


@in_loop
async def test_a_long_verdict_leaves_five_hypotheses_in_sight_and_can_be_read_in_full(tmp_path):
    steps = "".join(f"{step}. Do step {step}.\n" for step in range(1, 13))
    variables = {f"rival{n}": {"hypothesis": True, "prior": 0.01} for n in range(8)}
    variables |= {"fault": {"hypothesis": True, "prior": 0.1, "advice": steps}, "sign": {"ask": "Sign?", "prior": 1e-4}}
    rules = [{"if": "fault", "causes": "sign", "strength": 0.9}]
    (path := tmp_path / "long.yaml").write_text(json.dumps({"variables": variables, "rules": rules}))
    async with consulting(path, ["sign=yes"]) as user:
        assert sum("rival" in line for line in user.lines) >= 4 and "i more" in user.text
        await user.press("i")
        assert "12. Do step 12." in user.text
