"""Steps past exact, and how often the error bars cover the exact answer."""

import statistics
import time

import numpy as np

from dubio.formats.loading import load
from dubio.reasoners.probability.engine import Declined
from dubio.reasoners.probability.engines import fallbacks
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem
from tests.benchmarks import layered
from tests.benchmarks.bench_dense import dense_base
from tests.benchmarks.bench_networks import NETWORKS, skip
from tests.benchmarks.bench_noisy_or import as_answers, large_base, last_step, timed_step
from tests.benchmarks.harness import Result, peak_memory
from tests.benchmarks.noisy_or import sample_case
from tests.reasoners.probability.noisy_or_bases import as_base, as_evidence

SEEDS = (0, 1, 2, 3, 4)
SMALLER = ("alarm", "andes", "hailfinder", "hepar2", "insurance", "pathfinder", "win95pts")


def network(name):
    return load(NETWORKS / f"{name}.bif")


def drawn_answers(kb, seed, count, patients=1):
    """Answers from one case of the base or, to make them unlikely together, each the rarest in several cases."""
    model = ProbabilityModel(kb)
    cases = model.sample(patients, seed)
    names = np.random.default_rng(seed).permutation(kb.questions)[:count].tolist()
    return {name: int(min(cases[name], key=list(cases[name]).count)) for name in names}


def steps(work, cases):
    seconds, verdicts, _ = zip(*(timed_step(kb, answers, 1) for kb, answers in cases), strict=True)
    sampled = [verdict.errors for verdict in verdicts if verdict.errors]
    widest = max((bar for errors in sampled for bars in errors.values() for bar in bars.values()), default=0)
    remark = f"slowest {max(seconds):.2f} s; {len(sampled)} of {len(cases)} sampled; widest bar {widest:.3f}"
    peak = peak_memory(last_step(*cases[int(np.argmax(seconds))]))
    return Result(f"A `bayes` step on {work}", statistics.median(seconds), peak_bytes=peak, remark=remark)


def worded(kb, values):
    """The base, and these value indices as the words that a consultation takes."""
    return kb, {name: kb.variables[name].values[value] for name, value in values.items()}


def with_truth(kb, evidence):
    """Each component that has evidence, with that evidence, its hypotheses and their exact posteriors."""
    model = ProbabilityModel(kb, "exact")
    for component, names in model.decomposition.by_component(evidence).items():
        hypotheses = [name for name in component.variables if kb.variables[name].hypothesis and name not in evidence]
        own = {name: evidence[name] for name in names}
        try:
            truth = model.weighted(own).marginals(hypotheses)
        except Problem:  # impossible, or too large
            continue
        if hypotheses:
            yield component, own, hypotheses, np.concatenate([truth[name] for name in hypotheses])


def certain(kb, values):
    return with_truth(kb, {name: np.eye(len(kb.variables[name].values))[value] for name, value in values.items()})


def coverage(work, cases, method):
    """How often the bars of a method's sampler hold the exact value."""
    times, found = [], []
    for component, evidence, hypotheses, truth in cases:
        sampler = next(e for e in fallbacks(method) if not e.exact and e.applies(component))
        began = time.process_time()
        try:
            estimate = sampler(component).condition(evidence)
        except Declined:
            continue
        estimates, bars = np.concatenate(estimate.marginals(hypotheses)), np.concatenate(estimate.errors(hypotheses))
        times.append(time.process_time() - began)
        found.append([truth, abs(estimates - truth), bars])
    if not found:
        return Result(f"Coverage of `{method}` on {work}", 0, remark=f"none of {len(cases)} cases had a sample")
    truth, gaps, bars = np.hstack(found)
    covered, doubtful = gaps <= bars + 1e-12, (truth > 0.05) & (truth < 0.95)
    remark = (
        f"{len(found)} of {len(cases)} cases answered; {covered.mean():.1%} of {len(truth):,} bars cover, and "
        f"{covered[doubtful].mean():.1%} of the {doubtful.sum():,} between 5% and 95%, whose median is "
        f"{np.median(bars[doubtful]):.3f}; worst miss {(gaps - bars).max(initial=0):.3f}"
    )
    return Result(f"Coverage of `{method}` on {work}", statistics.median(times), remark=remark)


def network_cases(seeds):
    bases = [network(name) for name in SMALLER]
    for work, patients in (("likely", 1), ("unlikely", 12)):
        answers = [(kb, drawn_answers(kb, seed, 15, patients)) for kb in bases for seed in seeds]
        yield f"seven networks, 15 {work} answers", [case for each in answers for case in certain(*each)]


def generated_cases(seeds):
    layered = {seed: dense_base(seed, True, (14, 12, 40), 200) for seed in seeds}
    answers = [(kb, drawn_answers(kb, seed, 25, n)) for seed, kb in layered.items() for n in (1, 3, 12)]
    yield "three layers of `causes` rules, 25 answers", [case for each in answers for case in certain(*each)]
    cases, strained = [], []
    for seed in seeds:
        priors, findings, kb = large_base(seed, 1)
        for positives in (10, 22):
            cases += with_truth(kb, as_evidence(*sample_case(priors, findings, seed, positives)))
        rare = as_base(priors / 100, [(leak / 100, *links) for leak, *links in findings])
        strained += with_truth(rare, as_evidence(np.random.default_rng(seed).permutation(len(findings))[:24]))
    yield "570 diseases, 10 and 22 positives", cases
    yield "570 diseases 100 times rarer, 24 unrelated positives", strained


def coverages(works):
    return (coverage(work, cases, method) for work, cases in works for method in ("auto", "weighting", "rejection"))


def on_networks():
    munin = network("munin1")
    for count in (8, len(munin.questions)):
        yield steps(f"munin1, {count} answers", [worded(munin, drawn_answers(munin, seed, count)) for seed in SEEDS])
    yield from coverages(network_cases(SEEDS))


def run(scale):
    """Only the steps on generated bases have a scale. The larger it is, the fewer seeds they get."""
    seeds = SEEDS[: max(len(SEEDS) // scale, 2)]
    bases = {seed: large_base(seed, scale) for seed in seeds}
    cases = [(kb, as_answers(*sample_case(*base, seed, 60))) for seed, (*base, kb) in bases.items()]
    yield steps(f"{570 * scale:,} diseases, 60 positives", cases)
    layers = (60 * scale, 60 * scale, 200 * scale)
    dense = {seed: dense_base(seed, True, layers, 1500 * scale) for seed in seeds}
    cases = [worded(kb, drawn_answers(kb, seed, 60)) for seed, kb in dense.items()]
    yield steps(f"{1500 * scale:,} `causes` rules in three layers, 60 answers", cases)
    if scale == 1:
        yield from coverages(generated_cases(SEEDS))
        yield from layered.run()
        if NETWORKS.is_dir():
            yield from on_networks()
        else:
            skip("munin1, and coverage on the published networks")
    large_base.cache_clear()
