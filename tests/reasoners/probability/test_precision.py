"""Which of a sample and slower exact inference gives the beliefs, and what every inference runs under."""

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

import dubio
from dubio.reasoners.probability.exact.enumeration import EnumerationEngine
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.sampling.weighting import WeightingSampler
from dubio.reasoners.problem import Problem
from tests.enumeration import Enumeration
from tests.reasoners.probability.noisy_or_bases import as_base, as_evidence

KB, EVIDENCE = as_base([0.3], [(0.3, [0], [0.6])]), as_evidence([0])


def posterior(samples, *later):
    sampler = type("Sampler", (WeightingSampler,), {"most_samples": samples})
    return ProbabilityModel(KB, engines=[sampler, *later]).weighted(EVIDENCE)


def test_a_precise_sample_stands():
    assert 0 < posterior(4096, EnumerationEngine).errors(["d0"])["d0"].max() < 0.02


def test_a_rough_sample_gives_way_to_exact_inference():
    found = posterior(16, EnumerationEngine)
    assert found.marginals(["d0"])["d0"] == pytest.approx(Enumeration(KB, evidence=EVIDENCE).marginal("d0"))
    assert not found.errors(["d0"])["d0"].any() and found.log_evidence_error == 0


def test_a_rough_sample_is_better_than_nothing():
    found = posterior(16)
    assert 0.02 < found.errors(["d0"])["d0"].max() < 0.5
    assert abs(found.log_evidence - np.log(0.3 * 0.72 + 0.7 * 0.3)) < found.log_evidence_error


def test_a_useless_sample_is_not_kept():
    with pytest.raises(Problem, match="too few sampled cases"):
        posterior(1)


def test_a_consultation_infers_with_one_blas_thread(monkeypatch):
    blas, threads = ThreadpoolController().select(user_api="blas"), set()
    condition = EnumerationEngine.condition

    def watched(engine, evidence):
        threads.update(library["num_threads"] for library in blas.info())
        return condition(engine, evidence)

    monkeypatch.setattr(EnumerationEngine, "condition", watched)
    with blas.limit(limits=2):
        dubio.Consultation(dubio.load("burglary")).verdict("bayes")
    assert threads == {1}
