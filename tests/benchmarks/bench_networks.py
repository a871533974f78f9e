"""A `bayes` step on published networks, beside pyAgrum at its best."""

import statistics
import sys

import numpy as np
import pyagrum as gum

import dubio
from tests.benchmarks import agrum
from tests.benchmarks.harness import DATA, Result, best_time, peak_memory

SEEDS = range(2000, 2005)
NETWORKS = DATA / "networks"


def skip(work):
    print(f"Skipped {work}: there is no {NETWORKS}.", file=sys.stderr)


def start(kb):
    """A fresh consultation, as a function that takes one step."""
    consultation = dubio.Consultation(kb, reasoners=["bayes"])

    def step(name, value):
        consultation.answer(name, value)
        return consultation.verdict("bayes"), consultation.questions()

    return step


def assert_agree(kb, peer, answers):
    ours = start(kb)
    for answer in answers:
        (verdict, questions), (marginals, bits) = ours(*answer), peer.step(*answer)
        assert verdict.details["exact"] and all(question.exact for question in questions)
        for name, marginal in marginals.items():
            np.testing.assert_allclose(list(verdict.beliefs[name].values()), marginal, atol=1e-5)
        found = {question.variable: question.bits for question in questions}
        np.testing.assert_allclose([found[name] for name in bits], list(bits.values()), atol=1e-5)


def both(name, seed):
    """A network as Dubio reads it and as pyAgrum does, and five answers drawn from it."""
    path = str(NETWORKS / f"{name}.bif")
    network = gum.loadBN(path)
    return dubio.load(path), network, agrum.sample_answers(network, 5, seed)


def step_times(name, seed):
    """Dubio's seconds for a step and pyAgrum's, once their results are seen to agree."""
    kb, network, answers = both(name, seed)
    assert_agree(kb, agrum.Consultation(network, *agrum.BEST[name]), answers)
    peer = agrum.step_time(lambda: agrum.Consultation(network, *agrum.BEST[name]).step, answers)
    return agrum.step_time(lambda: start(kb), answers), peer


def summary(work, times, peak_bytes=None, remark=""):
    """The geometric means over the seeds of Dubio's time and pyAgrum's, with the ratio on the worst seed."""
    ours, peer = map(statistics.geometric_mean, zip(*times, strict=True))
    worst = min(theirs / own for own, theirs in times)
    return Result(work, ours, "pyAgrum", peer, peak_bytes, f"worst of {len(times)} seeds: {worst:.1f}x{remark}")


def network_summary(name, times):
    kb, _, answers = both(name, SEEDS[0])

    def consult():
        step = start(kb)
        return [step(*answer) for answer in answers]

    first = best_time(lambda: start(kb)(*answers[0]))
    remark = f"; first step, with compiling: {first * 1e3:,.0f} ms"
    return summary(f"A `bayes` step on {name}", times, peak_memory(consult), remark)


def run(scale):
    if not NETWORKS.is_dir():
        skip("the published networks")
        return
    by_network = []
    for name in agrum.BEST:
        by_network.append([step_times(name, seed) for seed in SEEDS])
        yield network_summary(name, by_network[-1])
    yield summary("Their geometric mean", np.exp(np.log(by_network).mean(0)).tolist())
