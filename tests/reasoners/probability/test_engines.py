"""Every exact engine, alone, against the textbook engine and brute force, on every base and query that it takes."""

import math
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from dubio.model.conditions import all_of, variables_in
from dubio.model.none_of_these import with_implied_none
from dubio.reasoners.probability.engine import Declined, Subnetwork, ZeroProbability
from dubio.reasoners.probability.engines import ENGINES, ENGINES_FOR_DENSE, SAMPLING_METHODS, fallbacks
from dubio.reasoners.probability.exact.enumeration import EnumerationEngine
from dubio.reasoners.probability.exact.junction_tree.engine import JunctionTreeEngine
from dubio.reasoners.probability.exact.naive_bayes import NaiveBayesEngine
from dubio.reasoners.probability.exact.per_hypothesis import PerHypothesisEngine
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base, random_literal
from tests.random_hierarchies import random_hierarchy
from tests.reasoners.probability.checks import assert_same, close
from tests.reasoners.probability.noisy_or_bases import small_case

LISTED = [*ENGINES, *ENGINES_FOR_DENSE, *(e for method in ("auto", *SAMPLING_METHODS) for e in fallbacks(method))]
EXACT = [engine for engine in dict.fromkeys(LISTED) if engine.exact]
SAMPLERS = [engine for engine in LISTED if not engine.exact]


class Textbook(EnumerationEngine):
    most_worlds = 3**7


class InSmallBlocks(PerHypothesisEngine):
    block_rows = 4


def two_layers(rng, roots, hypotheses):
    kb = random_base(rng, size=6, rules=60, tables=0)
    rules = [r for r in kb.rules if r.conclusion.variable not in roots and set(variables_in(r.body)) <= set(roots)]
    rules = [rule for rule in rules if variables_in(rule.body)]
    linked = {*roots, *hypotheses, *(rule.conclusion.variable for rule in rules)}
    variables = {name: variable for name, variable in kb.variables.items() if name in linked}
    return replace(kb, variables=variables, rules=tuple(rules)).diagnosing(hypotheses)


def small_tree(rng):
    """`then` rules of any strength, of which each tests `v0`, as those of a decision tree test its first question."""
    kb = random_base(rng, size=5, causal=0, tables=0)
    first = kb.variables["v0"]
    rules = (replace(rule, condition=all_of(random_literal(rng, first), rule.condition)) for rule in kb.rules)
    return with_implied_none(replace(kb, rules=tuple(rules)))


@pytest.fixture(scope="module")
def cases():
    """Bases of every shape that an engine is made for, each with evidence and its truth."""
    found = []
    for seed in range(30):
        rng = random.Random(seed)
        bases = [
            random_base(rng, size=5),
            small_tree(rng),
            two_layers(rng, ["v0"], ["v0"]),
            two_layers(rng, ["v0", "v1", "v2", "v3"], ["v0", "v4", "v5"]),
            random_hierarchy(random.Random(seed), findings=4).view("bayes"),
        ]
        with_evidence = [(kb, Enumeration(kb, random_answers(rng, kb, 2)).evidence) for kb in bases]
        for kb, evidence in [*with_evidence, small_case(rng, diseases=3, findings=3)]:
            scaled = {name: own / own.max() for name, own in evidence.items() if own.any()}
            found.append((Subnetwork(kb, list(kb.variables)), scaled, Enumeration(kb, evidence=scaled)))
    return found


def queries(truth):
    """Each query's kind, how to put it to an inference, and its true result."""
    names, hypotheses = truth.names, truth.kb.hypotheses
    yield "evidence", lambda found: [found.log_evidence], [math.log(truth.evidence_probability)]
    yield "marginals", lambda found: found.marginals(names), [truth.marginal(name) for name in names]
    for pivot in (names[0], names[-1]):
        yield "pairs", lambda found, p=pivot: found.pairs(p, names), [truth.joint([pivot, name]) for name in names]
    roots = [name for name in names if not truth.kb.parents[name]]
    for asked in (names, roots, [name for name in names if name not in truth.evidence]):
        bits = [truth.bits(name, hypotheses) for name in asked]
        yield "bits", lambda found, q=asked: found.bits(q, hypotheses, np.ones(len(q))).bits, bits


@pytest.mark.parametrize("engine", [*EXACT, InSmallBlocks], ids=lambda engine: engine.__name__)
def test_an_exact_engine_agrees_with_the_textbook_and_brute_force(engine, cases):
    taken = Counter()
    for component, evidence, truth in cases:
        if not engine.applies(component):
            continue
        if not truth.possible:
            with pytest.raises((ZeroProbability, Declined)):
                engine(component).condition(evidence)
            continue
        textbook = Textbook(component).condition(evidence)
        for kind, ask, expected in queries(truth):
            with suppress(Declined):
                results = ask(engine(component).condition(evidence))
                for result, by_textbook, by_brute_force in zip(results, ask(textbook), expected, strict=True):
                    close(result, by_textbook)
                    close(result, by_brute_force)
                taken[kind] += 1
    assert min(taken[kind] for kind in ("evidence", "marginals", "pairs", "bits")) >= 10


@pytest.mark.parametrize("engine", SAMPLERS, ids=lambda engine: engine.__name__)
def test_a_samplers_bars_hold_the_textbooks_marginals(engine, cases):
    misses = []
    for component, evidence, truth in cases:
        if engine.applies(component) and truth.evidence_probability > 0.01:
            found, names = engine(component).condition(evidence), component.variables
            expected = np.concatenate(Textbook(component).condition(evidence).marginals(names))
            gaps = abs(np.concatenate(found.marginals(names)) - expected)
            misses.extend(gaps / (np.concatenate(found.errors(names)) + 1e-9))
    assert len(misses) > 100 and np.mean(np.array(misses) <= 1) > 0.95 and max(misses) < 2


@pytest.mark.parametrize(
    ("engine", "roots", "hypotheses"),
    [(NaiveBayesEngine, ["v0"], ["v0"]), (InSmallBlocks, ["v0", "v1", "v2", "v3"], ["v0", "v4", "v5"])],
)
def test_what_an_engine_declines_goes_to_the_next(engine, roots, hypotheses):
    for seed in range(20):
        rng = random.Random(seed)
        kb = two_layers(rng, roots, hypotheses)
        model = ProbabilityModel(kb, engines=[engine, JunctionTreeEngine])
        for _ in range(3):
            answers = {n: a for n, a in random_answers(rng, kb).items() if engine is NaiveBayesEngine or n in roots}
            if (truth := Enumeration(kb, answers)).possible:
                assert_same(model.given(answers), truth, rng)
