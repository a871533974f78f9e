import pytest

from dubio.formats.loading import load
from dubio.formats.rules.writer import dump
from dubio.lessons import pages
from dubio.lessons.lesson import lesson_files, open_lesson
from dubio.model.errors import InputError
from tests.lessons.studies import changed


def outcomes(study):
    return [row[-1] for row in pages.history(study, len(study.steps) - 1).rows]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("next-test", ["oil_cap", "coolant"]),
        ("value-of-information", ["inspection"]),
        ("d-separation", ["connected", "separated", "connected"]),
    ],
)
def test_a_topic_is_followed_from_answer_to_answer(name, expected):
    assert outcomes(open_lesson(name)) == expected


def test_no_question_is_worth_its_price_once_the_decision_is_plain():
    assert outcomes(changed(open_lesson("value-of-information"), "prior of lemon", 0.01)) == ["none"]


def test_the_curves_of_two_separated_variables_meet():
    study = changed(open_lesson("d-separation"), "certainty of slippery", 0)
    ((chances,),) = [topic.measures(study.steps[-1].snapshot).values() for topic in study.topics]
    assert list(chances.values()) == pytest.approx([0.2, 0.2])


@pytest.mark.parametrize("name", ["16-next-test", "18-d-separation"])
def test_topics_survive_being_written_out(name, tmp_path):
    kb, path = load(lesson_files()[name]), tmp_path / "lesson.yaml"
    path.write_text(dump(kb), "utf-8")
    assert load(path).lesson == kb.lesson


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("paths: [rain]", "two different variables"),
        ("paths: [rain, rain]", "two different variables"),
        ("paths: [rain, snow]", "snow"),
        ("compare: [wet]", "'wet' is no question"),
    ],
)
def test_a_topic_that_cannot_be_followed_is_refused(line, message, tmp_path):
    path = tmp_path / "lesson.yaml"
    path.write_text(lesson_files()["18-d-separation"].read_text("utf-8").replace("paths: [sprinkler, rain]", line))
    with pytest.raises(InputError, match=message):
        open_lesson(str(path))
