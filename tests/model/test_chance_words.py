import pickle
from dataclasses import replace

import pytest

from dubio.formats.loading import loads
from dubio.formats.rules.editing import set_numbers
from dubio.formats.rules.writer import dump
from dubio.model.answers import parse_answer, parse_typed_answer
from dubio.model.errors import InputError

TEXT = """\
variables:
  cat: {prior: Very Rare}
  mess: {prior: never}
  pet: {values: [cat, dog, fish], prior: {cat: usually, dog: usually}}
  signs: {multiple: true, values: [hair, smell], prior: {hair: rare, smell: sometimes}}
rules:
  - {if: cat, causes: {mess: almost always, signs is hair: often}}
  - {if: mess, then: pet is fish, strength: -usually}
"""
KB = loads(TEXT)


def test_words_stand_for_the_numbers_of_the_scale():
    assert [rule.strength for rule in KB.rules] == [0.95, 0.6, 0.8] and KB.rules[2].conclusion.negated
    assert (KB.prior("cat"), KB.prior("mess"), KB.prior("signs_smell")) == ((0.005, 0.995), (0, 1), (0.3, 0.7))
    assert pickle.loads(pickle.dumps(KB.rules[0].strength)) == 0.95


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        ("{a: usually, b: usually}", (0.5, 0.5, 0)),
        ("{a: rare, b: rare, c: often}", (1 / 32, 1 / 32, 30 / 32)),
        ("{c: rare}", (0.49, 0.49, 0.02)),
        ("{a: 0.6, b: sometimes, c: occasionally}", (0.6, 0.3, 0.1)),
        ("{a: 0.2, b: sometimes, c: occasionally}", (0.2, 0.6, 0.2)),
    ],
)
def test_a_prior_in_words_need_not_add_up(prior, expected):
    kb = loads(f"variables: {{x: {{values: [a, b, c], prior: {prior}}}}}")
    assert kb.prior("x") == pytest.approx(expected) == loads(dump(kb)).prior("x")


def test_numbers_that_leave_no_room_for_a_word_are_refused():
    with pytest.raises(InputError, match=r"sum to 1\.3"):
        loads("variables: {x: {values: [a, b], prior: {a: 1, b: sometimes}}}")


def test_answers_are_hedged_in_words():
    cat, pet = KB.variables["cat"], KB.variables["pet"]
    assert parse_typed_answer(cat, "yes@Probably") == parse_answer(cat, "yes", "usually") == parse_answer(cat, "y", 0.8)
    assert parse_typed_answer(pet, "cat@very likely, dog@2%").certainties == ((0, 0.95), (1, 0.02))
    assert parse_answer(pet, {"cat": "probably", "dog": "probably"}).certainties == ((0, 0.5), (1, 0.5))


def test_a_near_miss_is_told_the_nearest_word():
    with pytest.raises(InputError, match="did you mean 'usually'"):
        loads(TEXT.replace("-usually", "usualy"))
    with pytest.raises(InputError, match="did you mean 'probably'"):
        parse_typed_answer(KB.variables["cat"], "yes@probabyl")


def test_a_word_that_is_not_changed_stays_a_word():
    for word in "prior: very rare", "prior: never", "{cat: usually, dog: usually}", "mess: almost always", "usually}":
        assert word in dump(KB)
    refitted = KB.with_variables(replace(KB.variables["signs_hair"], prior=(0.25, 0.75)))
    refitted = replace(refitted, rules=(replace(KB.rules[0], strength=0.5), *KB.rules[1:]))
    expected = TEXT.replace("hair: rare", "hair: 0.25").replace("almost always", "0.5")
    assert set_numbers(TEXT, KB, refitted) == expected
