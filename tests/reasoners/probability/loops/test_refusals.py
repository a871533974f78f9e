"""A loop without probabilities costs the beliefs that depend on it, and no others."""

import pytest

import dubio
from dubio.formats.rules.reader import parse
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem

BASE = parse("""
variables:
  above:  {hypothesis: true, prior: 0.3}
  p:      {prior: 0}
  q:      {prior: 0}
  middle: {ask: "?", prior: 0}
  below:  {hypothesis: true, prior: 0}
  apart:  {hypothesis: true, prior: 0.2}
  sign:   {ask: "?", prior: 0}
rules:
  - {if: above and not q, causes: p, strength: 0.5}
  - {if: p, causes: {q: 0.5, middle: 0.5}}
  - {if: middle, causes: below, strength: 0.7}
  - {if: apart, causes: sign}
""")


def consulted(**answers):
    consultation = dubio.Consultation(BASE)
    for name, answer in answers.items():
        consultation.answer(name, *answer.split("@"))
    return consultation


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({}, {"above": 0.3, "apart": 0.2}),
        ({"sign": "yes"}, {"above": 0.3, "apart": 1}),
        ({"middle": "yes"}, {"below": 0.7, "apart": 0.2}),  # it screens `below` off, and is unweighed news of `above`
        ({"middle": "yes", "above": "yes"}, {"above": 1, "below": 0.7, "apart": 0.2}),
        ({"middle": "yes@0.8"}, {"apart": 0.2}),
    ],
)
def test_only_the_beliefs_that_depend_on_the_loop_are_lost(answers, expected):
    consultation = consulted(**answers)
    beliefs = consultation.beliefs("bayes")
    assert {name: own["yes"] for name, own in beliefs.items() if own} == pytest.approx(expected)
    assert consultation.conclusion().lead == "cf"


def test_a_note_names_the_loop_and_the_answer():
    note = consulted(middle="yes").snapshot.verdict("bayes").notes[0]
    assert note.startswith("There is no probability for above, since the cycle")
    assert "through a negation, and so the answer on middle cannot be weighed" in note


def test_the_other_questions_are_still_scored():
    sign, middle = consulted().questions()
    assert (sign.variable, middle.bits) == ("sign", None)
    assert sign.bits == pytest.approx(0.721928)  # the entropy of 0.2


def test_certainty_factors_say_which_answer_they_could_not_use():
    verdict = consulted(middle="yes", sign="yes").snapshot.verdict("cf")
    assert verdict.beliefs["apart"]["yes"] == 1
    assert verdict.notes[0].startswith("Not counted in full: middle.")


def test_no_number_of_a_stand_in_gets_out():
    model = ProbabilityModel(BASE)
    prior, after = model.given({}), consulted(middle="yes").snapshot.posterior()
    queries = [
        lambda: prior.marginals(["p"]),
        lambda: prior.pairs("above", ["below"]),
        lambda: prior.joint(["above", "apart", "q"]),
        lambda: prior.probability(BASE.rules[0].body),
        prior.most_probable,
        lambda: after.log_evidence,
        lambda: model.sample(1),
    ]
    for query in queries:
        with pytest.raises(Problem, match="runs through a negation"):
            query()


def test_a_loop_through_a_table_is_refused():
    kb = parse("variables: {a: {table: [{when: b, p: 0.9}, {p: 0.1}]}, b: {}}\nrules: [{if: a, causes: b}]")
    with pytest.raises(Problem, match="runs through a table"):
        ProbabilityModel(kb).given({}).marginals(["b"])
