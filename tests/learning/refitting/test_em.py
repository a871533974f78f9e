import math
import random

import numpy as np
import pytest

from dubio.formats.rules.reader import parse
from dubio.learning.columns import MISSING
from dubio.learning.refitting.em import CompiledCases, Em
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.random_bases import random_base

BASE = """
variables:
  flu: {{hypothesis: true, prior: {}}}
  swelling: {{prior: 0.05}}
  drug: {{prior: 0.5}}
  pain: {{prior: 0.05}}
  heat: {{prior: 0.05}}
  colour: {{values: [pale, red, blue], prior: {{pale: 0.8, red: 0.1, blue: 0.1}}}}
  test: {{table: [{{when: swelling, p: {}}}, {{p: 0.1}}]}}
rules:
  - {{if: flu, causes: swelling, strength: {}}}
  - {{if: swelling, causes: {{pain: {}, heat: {}, colour is red: {}}}}}
  - {{if: drug, causes: not pain, strength: {}}}
  - {{if: drug, then: colour is not pale, strength: {}}}
"""


def refit(kb, cases, trust=2, most_rounds=500):
    count = len(next(iter(cases.values())))
    return Em(CompiledCases(kb, cases), np.ones(count)).refit(trust, 1e-6 * count, most_rounds)


def drawn(kb, count, missing, hidden=(), seed=0):
    rng, cases = np.random.default_rng(seed + 1), ProbabilityModel(kb).sample(count, seed)
    lost = {name: rng.random(count) < (1 if name in hidden else missing) for name in kb.variables}
    return {name: np.where(lost[name], MISSING, cases[name]).astype(np.int32) for name in kb.variables}


def brute_likelihood(kb, cases):
    joint, rows = Enumeration(kb).table, zip(*cases.values(), strict=True)
    return sum(math.log(joint[tuple(slice(None) if v == MISSING else v for v in row)].sum()) for row in rows)


def test_the_numbers_of_a_known_base_are_recovered_through_a_hidden_variable_and_gaps():
    numbers = (0.3, 0.9, 0.8, 0.85, 0.7, 0.75, 0.6, 0.4)
    cases = drawn(parse(BASE.format(*numbers)), 12_000, 0.2, ["swelling"])
    fit = refit(parse(BASE.format(*[0.5] * 8)), cases)
    kb = fit.kb
    found = [kb.prior("flu")[0], kb.variables["test"].table.rows[0].p[0], *(rule.strength for rule in kb.rules)]
    assert found == pytest.approx(numbers, abs=0.03) and fit.hidden == ["swelling"]


@pytest.mark.parametrize("seed", range(25))
def test_the_likelihood_is_that_of_brute_force_and_never_falls(seed):
    kb = random_base(random.Random(seed), size=5)
    cases = drawn(kb, 40, 0.3, ["v1"], seed)
    fit = refit(kb, cases, trust=0, most_rounds=8)
    likelihoods = fit.log_likelihoods
    assert likelihoods[0] == pytest.approx(brute_likelihood(kb, cases))
    assert (np.diff(likelihoods) > -1e-9).all()
    assert brute_likelihood(fit.kb, cases) == pytest.approx(likelihoods[-1], abs=0.1)


def test_complete_cases_give_their_frequencies_with_the_trusted_numbers_added():
    kb = parse("variables: {a: {prior: 0.5}, b: {table: [{when: a, p: 0.5}, {p: 0.123456}]}, c: {}}")
    cases = {"a": np.zeros(8, np.int32), "b": np.int32([0] * 6 + [1] * 2), "c": np.full(8, MISSING, np.int32)}
    refitted = refit(kb, cases, trust=2).kb
    assert refitted.prior("a")[0] == 0.9 and refitted.variables["c"].prior is None
    assert [row.p[0] for row in refitted.variables["b"].table.rows] == [0.7, 0.123456]


def test_weights_count_as_repeated_cases_and_a_held_out_case_is_still_scored():
    kb = parse(BASE.format(0.3, 0.9, 0.8, 0.85, 0.7, 0.75, 0.6, 0.4))
    cases, weights = drawn(kb, 30, 0.3, ["swelling"]), np.arange(30) % 3
    em = Em(CompiledCases(kb, cases), weights.astype(float))
    each = [brute_likelihood(kb, {name: codes[[case]] for name, codes in cases.items()}) for case in range(6)]
    assert em.log_likelihoods[:6] == pytest.approx(each)
    repeated = refit(kb, {name: codes.repeat(weights) for name, codes in cases.items()}, most_rounds=3)
    assert em.run(2, 0, most_rounds=3) == pytest.approx(repeated.log_likelihoods)


def test_a_rare_fault_that_no_case_had_is_not_ruled_out():
    # Its 0.01 counts as 4 / (4 * 0.01 * 0.99) = 101 cases, of which 1.01 had it.
    refitted = refit(parse("variables: {a: {prior: 0.01}}"), {"a": np.ones(200, np.int32)}, trust=4).kb
    assert refitted.prior("a")[0] == pytest.approx(1.01 / 301, rel=0.01)


def test_a_number_that_the_cases_bear_out_stays_as_it_was_written():
    kb = parse("variables: {a: {prior: 0.5}, b: {prior: 0}}\nrules: [{if: a, causes: b, strength: 0.8}]")
    cases = {"a": np.int32([0] * 21 + [1] * 20), "b": np.int32([0] * 17 + [1] * 24)}
    refitted = refit(kb, cases).kb
    assert refitted.rules == kb.rules and refitted.variables["a"] is kb.variables["a"]


def test_a_certainty_stays_unless_a_case_contradicts_it():
    kb = parse("variables: {a: {}, b: {prior: 0}, c: {prior: 0}}\nrules: [{if: a, causes: {b: 1, c: 1}}]")
    a = np.int32([0] * 100 + [1] * 100)
    fit = refit(kb, {"a": a, "b": a, "c": np.int32([0] * 60 + [1] * 130 + [0] * 10)}, trust=0)
    refitted = fit.kb
    assert (refitted.rules[0].strength, refitted.prior("b")[0]) == (1, 0) and fit.contradicted == ["c"]
    assert refitted.prior("c")[0] == pytest.approx(0.1, abs=0.002)
    assert Enumeration(refitted, {"a": Answer.certain(0)}).marginal("c")[0] == pytest.approx(0.6, abs=0.002)


def test_a_cycle_is_refused():
    kb = parse("variables: {a: {}, b: {}}\nrules: [{if: a, then: b}, {if: b, then: a}]")
    with pytest.raises(InputError, match="cycle"):
        refit(kb, dict.fromkeys("ab", np.zeros(1, np.int32)))


def test_a_base_with_kinds_is_refused():
    kb = parse("variables: {cough: {prior: 0.1}, dry_cough: {prior: 0.1, is_a: cough}}")
    with pytest.raises(InputError, match="'is_a' cannot be refitted"):
        refit(kb, {name: np.zeros(3, np.int32) for name in kb.variables})


def test_the_definition_behind_an_override_never_yields():
    kb = parse("""
variables: {bird: {ask: Bird}, penguin: {ask: Penguin}, jet: {ask: Jet}, flies: {hypothesis: true}}
rules:
  - {id: birds, if: bird, then: flies, strength: 0.9}
  - {if: penguin, unless: jet, then: not flies, overrides: birds}
""")
    known = {"bird": 0, "penguin": 0, "jet": 1, "flies": 0}
    fit = refit(kb, {name: np.full(5, known.get(name, MISSING), np.int32) for name in kb.variables})
    assert len(kb.variables) == 5 and fit.contradicted == ["flies"] and not fit.hidden
