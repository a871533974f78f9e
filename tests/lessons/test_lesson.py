import pytest

from dubio.formats.rules.reader import parse
from dubio.lessons.lesson import Study, lesson_files, open_lesson
from dubio.lessons.parts import as_document
from dubio.model.errors import InputError
from dubio.render.markdown import to_markdown
from tests.lessons.studies import beliefs, changed

LESSON = "lesson: {story: s, predict: p, moral: m, watch: [%s], sweep: r}\n"


def test_the_tour_is_numbered_without_gaps():
    assert [int(name[:2]) for name in lesson_files()] == list(range(1, 19))


@pytest.mark.parametrize("wanted", ["2", "02", "Diamond", "02-diamond", "pitfalls/02-diamond"])
def test_a_lesson_opens_by_number_or_name(wanted):
    assert open_lesson(wanted).name == "02-diamond"


def test_answers_are_revealed_in_the_order_of_the_first_case():
    assert [step.rows[0].cells["default"].text for step in open_lesson("penguin").steps] == [
        *("none", "all", "none", "problem")
    ]


def test_one_path_of_the_diamond_makes_the_columns_agree():
    study = changed(open_lesson("diamond"), "strength of bridge", 0)
    assert beliefs(study, "cf") == beliefs(study, "bayes") == pytest.approx([0.6 * 0.9, 0.6])
    assert beliefs(study.reset(), "cf")[0] == pytest.approx(1 - 0.46**2)


def test_without_the_dictated_rule_the_screen_gets_a_calibrated_cf():
    study = changed(open_lesson("base-rates"), "strength of accuracy", 0)
    assert beliefs(study, "cf") == pytest.approx([(0.0095 / 0.059 - 0.01) / 0.99])


def test_without_the_cycle_the_copies_agree():
    study = open_lesson("cycle")
    for rule in ("a-heats", "a-shorts", "b-heats", "b-shorts"):
        study = changed(study, f"strength of {rule}", 0)
    assert beliefs(study, "cf") == pytest.approx([0.6, 0.6])
    assert beliefs(study, "bayes") == pytest.approx([0.6, 0.6])


@pytest.mark.parametrize("title", ["strength of herring-rule", "strength of krill-rule", "certainty of zoo"])
def test_any_cut_mends_the_odd_loop(title):
    assert beliefs(changed(open_lesson("penguin"), title, 0), "default") == ["none"]


def test_a_little_doubt_ends_zadehs_paradox():
    study = open_lesson("zadeh")
    tumour = beliefs(study.with_value(study.first_parameter, 0.98), "dempster")[0]
    assert tumour == pytest.approx((0.0002 / 0.0101,) * 2)


def test_a_table_entry_and_a_prior_follow_bayes_rule():
    study = changed(changed(open_lesson("base-rates"), "chance of positive otherwise", 0.2), "prior of cancer", 0.9)
    assert beliefs(study, "bayes") == pytest.approx([0.9 * 0.95 / (0.9 * 0.95 + 0.1 * 0.2)])
    assert "prior of cancer from 0.01 to 0.9" in to_markdown(as_document(study, study.first_parameter))


def test_the_other_values_share_the_rest_of_a_prior():
    study = changed(open_lesson("zadeh"), "prior of illness is concussion", 0.8)
    assert study.scenario.kb.prior("illness") == pytest.approx((0.1, 0.8, 0.1))


def test_a_rule_that_is_off_leaves_the_assumed_priors_alone():
    rules = "variables: {a: {}, b: {hypothesis: true}}\nrules: [{id: r, if: not a, then: b}]\ncases: [{name: c}]"
    study = Study.of(parse(LESSON % "a, b" + rules))
    assert beliefs(changed(study, "strength of r", 0), "bayes") == pytest.approx([0.95, 0])


def test_a_number_outside_the_unit_interval_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        changed(open_lesson("1"), "strength of either", 1.5)
