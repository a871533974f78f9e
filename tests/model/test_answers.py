import pytest

from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer, changed, parse_answer, parse_typed_answer
from dubio.model.assignments import format_assignment, parse_assignments
from dubio.model.errors import InputError

KB = parse("""
variables:
  fever: {ask: "Fever?"}
  shape: {values: [rod, coccus, unknown]}
  co2: {values: ["<7.5", ">=7.5"]}
  heat: {range: [34, 43], unit: °C}
  pain: {values: [head, back, chest], multiple: true, ask: "Where?"}
rules: [{if: heat > 37.5, then: fever}]
""")


@pytest.mark.parametrize(
    ("name", "text", "certainties"),
    [
        ("fever", " YES ", [(0, 1)]),
        ("fever", "n", [(1, 1)]),
        ("fever", "yes@0.9", [(0, 0.9)]),
        ("fever", "yes @ 90%", [(0, 0.9)]),
        ("fever", "yes@0,9", [(0, 0.9)]),
        ("fever", "yes@0", []),
        ("fever", "Unknown", []),
        ("shape", "unknown", [(2, 1)]),
        ("shape", "coccus@0.3, rod@0.6", [(0, 0.6), (1, 0.3)]),
        ("heat", "37.5", [(0, 1)]),
        ("heat", "38,2 °c", [(1, 1)]),
        ("heat", "37@0.5,38@0.25", [(0, 0.5), (1, 0.25)]),
    ],
)
def test_answers_as_typed_and_as_written_back(name, text, certainties):
    variable = KB.variables[name]
    answer = parse_typed_answer(variable, text)
    assert list(answer.certainties) == certainties
    assert parse_answer(variable, answer.written(variable)) == answer
    assert parse_assignments(KB, [format_assignment(variable, answer)]) == {name: answer}


def test_unknown_survives_beside_a_value_of_that_name():
    assert parse_answer(KB.variables["shape"], Answer().written(KB.variables["shape"])).unknown


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fevr=yes", "did you mean 'fever'"),
        ("fever", "NAME=VALUE"),
        ("fever=maybe", "choose from yes, no"),
        ("fever=yes@2", "between 0 and 1"),
        ("fever=yes@nan", "not a number, nor a word for one"),
        ("fever=yes@", "hedge an answer like this"),
        ("shape=rod@0.7,coccus@0.7", "sum to 1.4"),
        ("heat=50", "outside the range"),
        ("heat=100 °F", "not a number"),
        ("heat=37,500", "ambiguous"),
        ("pain=neck", "no value 'neck'"),
    ],
)
def test_bad_answers_say_how_to_mend_them(text, message):
    with pytest.raises(InputError, match=message):
        parse_assignments(KB, [text])


def test_a_value_may_hold_an_equals_sign_and_a_tick_list_takes_several():
    assert parse_assignments(KB, ["CO2=>=7.5"]) == {"co2": Answer.certain(1)}
    assert [a.value for a in parse_assignments(KB, ["pain=Head, chest"]).values()] == [0, 1, 0]


def test_two_answers_to_one_question_are_refused_since_order_must_not_matter():
    with pytest.raises(InputError, match="twice"):
        parse_assignments(KB, ["fever=yes", "fever=no"])


def test_changed_finds_what_was_given_altered_and_taken_back():
    yes, no = Answer.certain(0), Answer.certain(1)
    assert sorted(changed({"a": yes, "b": yes, "c": yes}, {"a": Answer.certain(0), "b": no, "d": no})) == [
        "b",
        "c",
        "d",
    ]
    assert changed({"a": yes, "b": yes}, {"a": Answer.certain(0), "b": no, "c": no}) == ["b", "c"]
