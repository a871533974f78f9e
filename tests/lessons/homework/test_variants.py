"""Each lesson's point is stated here in its own terms, apart from the general test that the draws are put to."""

import pytest

from dubio.formats.loading import loads
from dubio.lessons.homework.prose import stated_chances
from dubio.lessons.homework.sheets import set_homework
from dubio.lessons.homework.variants import variant
from dubio.lessons.lesson import Study, lesson_files, open_lesson
from dubio.render.terminal import to_text
from tests.calculator import printed_lines, redo
from tests.lessons.studies import beliefs, parameter

approx = pytest.approx


def number(study, title):
    return parameter(study, title).read(study.scenario)


def outcomes(study):
    return [study.topics[0].outcome(step.snapshot) for step in study.steps]


def history(study, reasoner):
    return [step.rows[0].cells[reasoner].belief for step in study.steps]


POINTS = {  # of the study, its probabilities and its certainty factors
    "two-rules-or-one": lambda s, p, cf: p[0] == approx(p[1]) and cf[1] > cf[0] + 0.02,
    "diamond": lambda s, p, cf: cf[0] > cf[1] + 0.05 and p[0] <= p[1],
    "rumour": lambda s, p, cf: p[0] < history(s, "bayes")[1] + 0.04 and min(cf[0], beliefs(s, "naive")[0]) > p[0] + 0.1,
    "base-rates": lambda s, p, cf: p[0] < 0.5 and cf[0] == number(s, "chance of positive when cancer") > 0.8,
    "ranking": lambda s, p, cf: cf[1] > cf[0] + 0.04 and p[0] > p[1] + 0.04,
    "explaining-away": lambda s, p, cf: p[0] < history(s, "bayes")[1] / 2 and cf[0] == history(s, "cf")[1],
    "sprinkler": lambda s, p, cf: p[0] == approx(history(s, "bayes")[0]) and cf[0] > 0.4,
    "exclusive": lambda s, p, cf: min(cf) > 0.4 and sum(cf) > 1.5,
    "cliff": lambda s, p, cf: cf[0] == 0 and p[0] > 0.05,
    "min-for-and": lambda s, p, cf: cf[0] > p[0] + 0.1,
    "cycle": lambda s, p, cf: cf[0] > cf[1] + 0.05 and p[0] == approx(p[1]),
    "where-cfs-are-right": lambda s, p, cf: (
        cf[:2] == approx(p[:2])
        and cf[2] > cf[3] == approx(1.2 * cf[1])
        and all(
            number(s, f"strength of {r}-spoilt") == approx(0.8 * number(s, f"strength of {r}"))
            for r in ("noise", "heat")
        )
    ),
    "nixon": lambda s, p, cf: s.steps[-1].outcomes["default"].details["extensions"] == 2,
    "penguin": lambda s, p, cf: history(s, "default") == ["none", "all", "none", None],
    "zadeh": lambda s, p, cf: beliefs(s, "dempster")[0] == approx((1, 1)) and p[0] < 0.02,
    "next-test": lambda s, p, cf: outcomes(s) == ["oil_cap", "coolant"],
    "value-of-information": lambda s, p, cf: (
        outcomes(s) == ["inspection"]
        and any(q.variable == "record" and q.bits > 0 and q.vpi == approx(0) for q in s.steps[0].snapshot.questions())
    ),
    "d-separation": lambda s, p, cf: outcomes(s) == ["connected", "separated", "connected"],
}


@pytest.mark.parametrize("name", [name.partition("-")[2] for name in lesson_files()])
def test_other_numbers_can_be_typed_and_still_make_the_point(name, seeds=(1,)):
    study = open_lesson(name)
    for seed in seeds:
        drawn = variant(study, seed)
        assert drawn.changed and all(len(repr(p.read(drawn.scenario))) <= 5 for p in drawn.changed)
        cf = beliefs(drawn, "cf") if "cf" in drawn.reasoner_order else None
        assert POINTS[name](drawn, beliefs(drawn, "bayes"), cf), seed


def test_the_seed_alone_decides_the_sheet_and_the_key_can_be_redone():
    first, again, other = (set_homework([open_lesson("diamond")], seed) for seed in (3, 3, 4))
    assert first == again and first.sheet.blocks != other.sheet.blocks
    assert redo(printed_lines(first.key.blocks)) > 3
    sheet = to_text(first.sheet)
    assert "%" not in sheet and "twice" not in sheet


def test_chances_are_found_in_prose():
    prose = "In 1976, 0.05 or 5% or one in twenty, 1/4, 3 patients out of 1,000, ten per cent. Version 2.5, aged 45."
    assert list(stated_chances(prose)) == approx([0.05, 0.05, 0.05, 0.25, 0.003, 0.1])


def own_lesson(story, moral):
    return Study.of(
        loads(f"""
        lesson: {{story: "{story}", predict: Well, moral: "{moral}", watch: [guilty], sweep: testimony}}
        variables: {{guilty: {{hypothesis: true, prior: 0.3}}, seen: {{ask: Seen, prior: 0.001}}}}
        rules: [{{id: testimony, if: seen, then: guilty, strength: 0.5}}]
        cases: [{{name: seen, answers: {{seen: yes}}}}]
        """)
    )


def test_no_prose_goes_stale():
    study = own_lesson("Of suspects, 30% did it.", "The sum is 65%. That is no proof.")
    assert all([p.title for p in variant(study, seed).changed] == ["strength of testimony"] for seed in range(4))
    key = to_text(set_homework([study], 1).key)
    assert "The sum is" not in key and "That is no proof." in key


def test_a_story_with_a_chance_of_its_own_keeps_its_numbers_and_the_teacher_is_told():
    homework = set_homework([own_lesson("About 65% of those seen did it.", "So.")], 1)
    assert "own numbers" in homework.remarks[0] and "= 0.65" in to_text(homework.key)
