import numpy as np
import pytest

import dubio
from dubio.reasoners.probability.engine import Declined, Subnetwork, TooLarge
from dubio.reasoners.probability.exact.cluster_tree.clusters import ClusterLimits
from dubio.reasoners.probability.exact.cluster_tree.engine import ClusterTreeEngine
from dubio.reasoners.probability.exact.junction_tree.engine import JunctionTreeEngine
from dubio.reasoners.probability.model import ProbabilityModel
from tests.benchmarks.noisy_or import generate
from tests.reasoners.probability.checks import assert_follows_answers, close
from tests.reasoners.probability.noisy_or_bases import as_base, as_evidence


def compiled(kb):
    return ClusterTreeEngine(Subnetwork(kb, list(kb.variables)))


def test_small_bases_in_many_clusters_match_enumeration_as_answers_come_and_go():
    class Scattered(ClusterTreeEngine):
        limits = ClusterLimits(overhead_cells=-(10**6), cells_per_variable=10**6)

    assert_follows_answers("clusters", [Scattered, JunctionTreeEngine])  # which tells what is impossible


def test_a_bundled_base_matches_the_junction_tree_while_two_posteriors_take_turns():
    kb = dubio.load("car").view("bayes")
    ours, theirs = (ProbabilityModel(kb, engines=[engine]) for engine in (ClusterTreeEngine, JunctionTreeEngine))
    cases, questions = ours.sample(2), kb.questions
    each = [
        {name: np.eye(len(kb.variables[name].values))[cases[name][case]] for name in questions[case::5]}
        for case in range(2)
    ]
    posteriors = [(ours.weighted(evidence), theirs.weighted(evidence)) for evidence in each]
    for ask in (
        lambda posterior: posterior.bits(questions, kb.hypotheses).bits,
        lambda posterior: np.concatenate(list(posterior.marginals(kb.variables).values())),
        lambda posterior: np.hstack(list(posterior.pairs(questions[2], kb.hypotheses[:5]).values())),
    ):
        for found, expected in posteriors:
            close(ask(found), ask(expected))


def test_evidence_that_underflows_is_declined():
    kb = as_base([0.5, 0.5], [(1e-9, [0, 1], [1e-9, 1e-9])] * 40)
    with pytest.raises(Declined):
        compiled(kb).condition(as_evidence(range(40)))


def test_a_wide_network_is_refused():
    with pytest.raises(TooLarge):
        compiled(as_base(*generate(0, 30, 12, 120)))
