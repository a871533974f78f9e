"""No CF is judged by a probability that a guessed prior could change."""

import random
from dataclasses import replace

import numpy as np
import pytest

from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.variables import YES
from tests.disagreement.planting import marks, planted, with_priors_written
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base


def guessed_otherwise(rng, kb):
    def other_guess(variable):
        weights = [rng.uniform(0.1, 1) for _ in variable.values]
        return replace(variable, prior=tuple(weight / sum(weights) for weight in weights))

    return kb.with_variables(*(other_guess(kb.variables[name]) for name in kb.assumed_priors))


def certainty_marks(kb, answers):
    return {mark.variable for mark in marks(kb, answers) if mark.reasoner == "cf"}


def test_a_marked_probability_is_the_same_whatever_is_guessed():
    kept = withheld = 0
    for seed in range(150):
        rng = random.Random(seed)
        kb = with_priors_written(random_base(rng, size=6, rules=6, causal=rng.choice((0, 0.5, 1)), tables=0))
        kb = kb.with_variables(replace(rng.choice(list(kb.variables.values())), prior=None))
        answers, other = random_answers(rng, kb, hedged=0), guessed_otherwise(rng, kb)
        marked = certainty_marks(kb, answers)
        for name in marked:
            for given in ({}, answers):
                assert np.allclose(*(Enumeration(each, given).marginal(name) for each in (kb, other))), seed
        kept += bool(marked and kb.assumed_priors)
        withheld += bool(certainty_marks(with_priors_written(kb), answers) - marked)
    assert kept > 5 and withheld > 5


def test_the_guessed_prior_of_a_rival_cause_withholds_the_mark():
    kb = planted(random.Random(0), "*h .01, g .02, e .001, f .001", "h causes e S; g causes e S; g causes f S")
    answers = {name: Answer.certain(YES) for name in "ef"}
    assert certainty_marks(kb, answers) == {"h"}
    assert certainty_marks(kb.with_variables(replace(kb.variables["g"], prior=None)), answers) == set()


@pytest.mark.parametrize("spoiler", ["", ", {if: not heat, then: short, strength: 0.01}"], ids=["assumed", "none"])
def test_without_a_probability_to_judge_by_the_order_of_tracing_is_marked(spoiler):
    kb = parse(f"""
variables: {{smoke: {{ask: "Smoke?"}}, heat: {{hypothesis: true}}, short: {{hypothesis: true}}}}
rules: [{{if: smoke, then: {{heat: 0.6, short: 0.6}}}},
  {{if: short, then: heat, strength: 0.5}}, {{if: heat, then: short, strength: 0.5}}{spoiler}]
""")
    found = [mark for mark in marks(kb, {"smoke": Answer.certain(YES)}) if mark.reasoner == "cf"]
    assert {(mark.variable, mark.causes[0].code) for mark in found} == {("heat", "order"), ("short", "order")}
    assert [mark.gap for mark in found] == pytest.approx([0.4 * 0.6 * 0.5] * 2)
