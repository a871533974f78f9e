import math
import random

import numpy as np
import pytest

from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import Variable
from dubio.reasoners.probability.engine import Declined, Subnetwork, ZeroProbability
from dubio.reasoners.probability.engines import fallbacks
from dubio.reasoners.probability.exact.bipartite.engine import BipartiteEngine
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.sampling.forward import forward_sample
from dubio.reasoners.probability.sampling.gibbs import GibbsSampler
from tests.benchmarks.noisy_or import generate, sample_case
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base
from tests.reasoners.probability.noisy_or_bases import PRESENT, as_base, as_evidence, as_gated_tables, small_case

METHODS = ("auto", "weighting", "rejection")


def whole(kb):
    return Subnetwork(kb, list(kb.variables))


def sample(kb, evidence, method="auto", sampler=None, **settings):
    """The inference of the method's own sampler, or of this one, with fewer samples than it would take."""
    samplers = (engine for engine in fallbacks(method) if not engine.exact and engine.applies(whole(kb)))
    quick = type("Quick", (sampler or next(samplers),), {"most_samples": 512, **settings})
    return quick(whole(kb)).condition(evidence)


def misses(found, names, truths):
    """How far off each probability is, in error bars."""
    gaps = abs(np.concatenate(found.marginals(names)) - np.concatenate(truths))
    return gaps / (np.concatenate(found.errors(names)) + 1e-9)


def possible_cases(count):
    for seed in range(count):
        rng = random.Random(seed)
        kb = random_base(rng)
        truth = Enumeration(kb, random_answers(rng, kb, 2))
        if truth.evidence_probability > 0.01:
            yield kb, Enumeration(kb, evidence={name: own / own.max() for name, own in truth.evidence.items()})


def test_forward_samples_follow_the_joint_distribution():
    for seed in range(5):
        kb = random_base(random.Random(seed))
        table, drawn = Enumeration(kb).table, forward_sample(kb, kb.variables, 20_000, np.random.default_rng(0))
        counts = np.zeros(table.shape)
        np.add.at(counts, tuple(drawn.values()), 1)
        assert counts / 20_000 == pytest.approx(table, abs=0.015)
        assert not counts[table == 0].any()


AUTO = [{"most_worlds": 0}, {"most_worlds": 0, "filters": False}, {"most_worlds": 0, "filters": False, "most_rows": 1}]


@pytest.mark.parametrize(("method", "settings"), [(method, {}) for method in METHODS] + [("auto", s) for s in AUTO])
def test_bars_cover_the_truth_and_are_not_idly_wide(method, settings):
    ratios, widths = [], []
    for kb, truth in possible_cases(50):
        found, names = sample(kb, truth.evidence, method, **settings), list(kb.variables)
        ratios.extend(misses(found, names, [truth.marginal(name) for name in names]))
        widths.extend(np.concatenate(found.errors(names)))
        assert found.log_evidence == pytest.approx(math.log(truth.evidence_probability), abs=0.3)
    assert np.mean(np.array(ratios) <= 1) > 0.95 and max(ratios) < 2
    assert np.mean(widths) < 0.02


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("answer", [("knob", 3), ("knob", 299), ("lamp", 0)])
def test_more_values_than_a_byte_holds(method, answer):
    knob, lamp = Variable("knob", tuple(f"n{n}" for n in range(300))), Variable("lamp", prior=(0.01, 0.99))
    kb = RuleBase({"knob": knob, "lamp": lamp}, (Rule("r", knob.literal(299), lamp.literal(), 0.9, True),))
    name, value = answer
    evidence = {name: np.eye(len(kb.variables[name].values))[value]}
    found, truth = sample(kb, evidence, method), Enumeration(kb, evidence=evidence)
    assert misses(found, ["knob", "lamp"], [truth.marginal("knob"), truth.marginal("lamp")]).max() < 2
    assert found.marginals(["knob"])[0].sum() == pytest.approx(1)


def test_pairs_and_bits_are_near_the_truth():
    for kb, truth in possible_cases(30):
        found, names = sample(kb, truth.evidence), list(kb.variables)
        for name, joint in zip(names, found.pairs("v5", names), strict=True):
            assert joint == pytest.approx(truth.joint(["v5", name]), abs=0.03)
        scores = found.bits(names, kb.hypotheses, np.ones(len(names)))
        expected = np.array([truth.bits(name, kb.hypotheses) for name in names])
        assert scores.bits == pytest.approx(expected, abs=0.03, rel=0.1)
        assert expected[scores.exact] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_chains_agree_with_enumeration(seed):
    kb, evidence = small_case(random.Random(seed))
    truth, names = Enumeration(kb, evidence=evidence), list(kb.variables)
    if not truth.possible:
        with pytest.raises(ZeroProbability):
            sample(kb, evidence)
        return
    found = sample(kb, evidence)
    assert misses(found, names, [truth.marginal(name) for name in names]).max() < 2
    assert found.pairs("f0", names) == pytest.approx(np.array([truth.joint(["f0", n]) for n in names]), abs=0.04)


def test_chains_cover_exact_posteriors_and_find_a_good_question():
    priors, findings = generate(7, 80, 300, 2400)
    kb, evidence = as_base(priors, findings), as_evidence(*sample_case(priors, findings, 7, 9, 10))
    truth, found = BipartiteEngine(whole(kb)).condition(evidence), sample(kb, evidence)
    assert np.mean(misses(found, kb.hypotheses, truth.marginals(kb.hypotheses)) <= 1) > 0.95
    assert np.max(found.errors(kb.hypotheses)) < 0.05
    assert found.log_evidence == pytest.approx(truth.log_evidence, abs=1)
    questions = [name for name in kb.questions if name not in evidence]
    bits, true_bits = (each.bits(questions, kb.hypotheses, np.ones(len(questions))).bits for each in (found, truth))
    assert true_bits[bits.argmax()] > 0.9 * true_bits.max()
    assert bits == pytest.approx(true_bits, abs=0.1, rel=0.25)


def test_chains_cover_the_many_rival_readings_of_unrelated_findings():
    priors, findings = generate(8, 200, 80, 1000)
    kb = as_base(priors / 100, [(leak / 100, *links) for leak, *links in findings])
    ratios = []
    for start in range(0, 80, 20):
        evidence = as_evidence(range(start, start + 20))
        truths = BipartiteEngine(whole(kb)).condition(evidence).marginals(kb.hypotheses)
        doubtful = np.concatenate(truths).clip(0.05, 0.95) == np.concatenate(truths)
        ratios.extend(misses(sample(kb, evidence), kb.hypotheses, truths)[doubtful])
    assert len(ratios) > 50 and np.mean(np.array(ratios) <= 1) > 0.95


def test_chains_weigh_rivals_that_no_single_change_connects():
    kb = as_base([3e-9, 1e-9], [(0, [0, 1], [0.9, 0.9])] * 30)
    found = sample(kb, as_evidence(range(30)))
    assert found.marginals(["d0"])[0][0] == pytest.approx(0.75, abs=0.03)


def test_weighting_that_misses_a_rare_cause_says_so_with_its_bar():
    kb = as_base([1e-8], [(1e-4, [0], [0.9])] * 3)
    evidence = as_evidence(range(3))
    truth = Enumeration(kb, evidence=evidence).marginal("d0")
    found = sample(kb, evidence, "weighting")
    assert truth[0] > 0.99 and found.marginals(["d0"])[0][0] == 0
    assert found.errors(["d0"])[0][0] >= truth[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_value_never_sampled_has_a_bar(method):
    kb = as_base([1e-9], [(0.5, [0], [0.9])])
    assert sample(kb, {"f0": PRESENT}, method).errors(["d0"])[0].min() > 1e-6


@pytest.mark.parametrize("method", ["rejection", "weighting"])
def test_no_hit_is_not_called_impossible(method):
    with pytest.raises(Declined, match=r"none of .* samples agreed"):
        sample(as_base([1e-9], [(0, [0], [0.9])]), {"f0": PRESENT}, method)


@pytest.mark.parametrize("worlds", [0, 4096])
def test_evidence_is_called_impossible_only_where_it_is(worlds):
    proved = []
    for seed in range(80):
        rng = random.Random(seed)
        kb = random_base(rng, size=5)
        truth = Enumeration(kb, random_answers(rng, kb, 4, hedged=0))
        if truth.possible:
            sample(kb, truth.evidence, most_worlds=worlds)
        else:
            with pytest.raises((ZeroProbability, Declined)) as caught:
                sample(kb, truth.evidence, most_worlds=worlds)
            proved.append(caught.type is ZeroProbability)
    assert len(proved) > 10 and np.mean(proved) > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_results_depend_on_no_order_of_answers_or_of_queries(method):
    for kb, truth in possible_cases(6):
        names = list(kb.variables)
        first, second = (sample(kb, dict(order(truth.evidence.items())), method) for order in (list, reversed))
        one_by_one = [second.marginals([name])[0] for name in reversed(names)][::-1]
        assert np.concatenate(first.marginals(names)) == pytest.approx(np.concatenate(one_by_one), abs=1e-12)


def test_chains_cover_the_hidden_gates_of_a_network_of_tables():
    priors, findings = generate(7, 30, 8, 60)
    kb, evidence = as_gated_tables(priors, findings, random.Random(0)), as_evidence(range(6), [6])
    component = Subnetwork(kb, ProbabilityModel(kb).decomposition.unfolding.order)
    found, truth = (engine(component).condition(evidence) for engine in (GibbsSampler, BipartiteEngine))
    ratios = misses(found, component.variables, truth.marginals(component.variables))
    assert np.mean(ratios <= 1) > 0.95 and ratios.max() < 2
