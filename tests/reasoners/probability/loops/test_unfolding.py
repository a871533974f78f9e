"""Loops against brute force, against ProbLog, and against what the rules mean once the loop is cut."""

import random
from dataclasses import replace

import numpy as np
import pytest

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import YES, Variable
from dubio.reasoners.probability.loops import unfolding
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.reasoners.probability.loops.least_models import by_problog, cut_loop, least_model_joint, supporting_base


def joint(kb, names):
    model = ProbabilityModel(kb)
    network, order, _, _ = model.decomposition.unfolding
    assert all(set(network.parents[name]) <= set(order[:place]) for place, name in enumerate(order))
    posterior = model.given({})
    found = posterior.joint(names)
    assert posterior.exact
    return found


def smokers(people, friends, seed=0):
    """A ring of people with more friends at random. Each smokes for their own reasons, or since a friend does."""
    rng = random.Random(seed)
    variables = [Variable(f"p{i}", prior=(0.1, 0.9), hypothesis=True) for i in range(people)]
    pairs = [(variables[i - 1], variables[i]) for i in range(people)]
    pairs += [rng.sample(variables, 2) for _ in range(friends)]
    rules = [Rule("r", a.literal(), b.literal(), 0.3, True) for pair in pairs for a, b in (pair, pair[::-1])]
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


@pytest.mark.parametrize("paths_over_rounds", [0, 1000])
def test_supporting_rules_give_the_least_model_by_either_plan(paths_over_rounds, monkeypatch):
    monkeypatch.setattr(unfolding, "_PATHS_OVER_ROUNDS", paths_over_rounds)
    for seed in range(15):
        kb = supporting_base(random.Random(seed), size=4, rules=7)
        assert joint(kb, list(kb.variables)) == pytest.approx(least_model_joint(kb), abs=1e-12), seed


def test_posteriors_are_problogs():
    pytest.importorskip("problog")
    for seed in range(8):
        rng = random.Random(seed)
        kb = supporting_base(rng, size=5, rules=9)
        model = ProbabilityModel(kb)
        case = model.sample(1, seed)
        values = {name: int(case[name][0]) for name in rng.sample(list(kb.variables), 2)}
        found = model.given({name: Answer.certain(value) for name, value in values.items()}).marginals(kb.variables)
        assert {name: p[YES] for name, p in found.items()} == pytest.approx(by_problog(kb, values), abs=1e-9), seed


@pytest.mark.parametrize(("size", "seeds"), [(2, 15), (3, 6)])
def test_a_loop_that_is_cut_means_what_the_acyclic_rules_do(size, seeds):
    names = [f"v{index}" for index in range(size)]
    for seed in range(seeds):
        acyclic, looped = cut_loop(random.Random(seed), size)
        assert joint(looped, names) == pytest.approx(Enumeration(acyclic).joint(names), abs=1e-10), seed


RIVALS = """
variables:
  q: {prior: 0.4}
  a: {values: [x, y, z], prior: {x: 0.1, y: 0.3, z: 0.6}}
  b: {values: [u, v, w]}
rules:
  - {if: q, then: {a is x: 0.7, a is y: 0.6, a is z: -0.5}}
  - {then: {b is u: 0.3, b is v: 0.8}}
  - {unless: q, then: b is u, strength: -0.5}
  - {id: forth, if: a is x, then: b is u, strength: 0.6}
  - {id: back, if: b is u, then: a is x, strength: 0.4}
"""


def without(kb, rule_id):
    return replace(kb, rules=tuple(rule for rule in kb.rules if rule.id != rule_id))


def test_no_value_gains_from_its_own_echo():
    kb = parse(RIVALS)
    assert joint(kb, ["a"]) == pytest.approx(Enumeration(without(kb, "forth")).marginal("a"))
    assert joint(kb, ["b"]) == pytest.approx(Enumeration(without(kb, "back")).marginal("b"))


def test_a_faint_rule_back_changes_next_to_nothing():
    kb = parse(RIVALS.replace("strength: 0.4", "strength: 1e-9"))
    assert joint(kb, ["a", "b"]) == pytest.approx(Enumeration(without(kb, "back")).joint(["a", "b"]), abs=1e-8)


def test_the_order_of_the_file_plays_no_part():
    kb = parse(RIVALS + "  - {if: a is y, then: b is w, strength: 0.5}\n  - {if: b is w, then: b is u, strength: 0.3}")
    turned = replace(kb, variables=dict(reversed(kb.variables.items())), rules=kb.rules[::-1])
    assert joint(turned, ["a", "b"]) == pytest.approx(joint(kb, ["a", "b"]))


@pytest.mark.parametrize(
    ("variables", "rules", "condition", "expected"),
    [
        # A preventer stops the chain: 0.5 × (1 - 0.8) for a, and half of that for b.
        ("a: {prior: 0.5}, b: {prior: 0}", "{causes: not a, strength: 0.8}, {if: a, causes: b, strength: 0.5}, "
         "{if: b, causes: a}", "b", 0.05),
        # Failures spread as anything else does: 0.1 + 0.9 × 0.2 × 0.5.
        ("a: {prior: 0.9}, b: {prior: 0.8}", "{if: not a, causes: not b}, {if: not b, causes: not a, strength: 0.5}",
         "not a", 0.19),
        # A number in a vicious circle: 0.2 + 0.8 × 0.1 × 0.5.
        ("a: {range: [1, 10]}, b: {prior: 0.1}", "{if: a > 8, causes: b}, {if: b, causes: a > 8, strength: 0.5}",
         "a > 8", 0.24),
        # A kind brings about its general finding, and that the kind's cause: 0.2 + 0.8 × 0.1 × 0.5.
        ("a: {prior: 0.2}, b: {prior: 0.1}, k: {is_a: b, prior: 0}",
         "{if: a, causes: k}, {if: b, causes: a, strength: 0.5}", "a", 0.24),
    ],
)  # fmt: skip
def test_loops_of_other_kinds(variables, rules, condition, expected):
    case = f"{{expect: {{bayes: {{{condition}: {expected}}}}}}}"
    kb = parse(f"variables: {{{variables}}}\nrules: [{rules}]\ncases: [{case}]")
    (literal,) = kb.cases[0].expect.beliefs["bayes"]
    assert ProbabilityModel(kb.view("bayes")).given({}).probability(literal) == pytest.approx(expected)


def test_samples_follow_the_least_model_and_show_no_helper():
    kb = smokers(4, 0)
    cases = ProbabilityModel(kb).sample(20_000)
    assert cases.keys() == kb.variables.keys()
    assert np.mean(cases["p0"] == YES) == pytest.approx(least_model_joint(kb)[YES].sum(), abs=0.01)


def test_a_loop_past_the_limit_is_refused():
    (refusal,) = unfolding.refused_loops(smokers(300, 300))
    assert "unfolds into over 20,000 rules" in str(refusal)


def test_questions_and_derived_rules_reach_through_a_loop():
    kb = parse("""
variables:
  heat:  {hypothesis: true, prior: 0.1}
  short: {hypothesis: true, prior: 0.2}
  idle:  {ask: "?"}
  smoke: {ask: "?", prior: 0}
rules:
  - {if: heat, causes: {short: 0.5, smoke: 1}}
  - {if: short, causes: heat, strength: 0.5}
""")
    consultation = dubio.Consultation(kb)
    assert consultation.questions()[0].variable == "smoke"
    consultation.answer("smoke", "yes")
    before, after = 0.2 + 0.8 * 0.1 * 0.5, (0.1 * 0.6 + 0.9 * 0.2 * 0.5) / (0.1 + 0.9 * 0.2 * 0.5)
    assert consultation.beliefs("bayes")["short"]["yes"] == pytest.approx(after)
    assert consultation.beliefs("cf")["short"]["yes"] == pytest.approx((after - before) / (1 - before))
