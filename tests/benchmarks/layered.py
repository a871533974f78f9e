"""Sampled beliefs and first questions on layered bases, beside a long run of plain likelihood weighting.

Exact inference is out of reach there. The long run shares only `cpd.py` and the drawing from tables with the sampler.
"""

import statistics
import time

import numpy as np

import dubio
from dubio.formats.loading import loads
from dubio.reasoners.probability.information import surprise
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.sampling.tables import SampledCpd
from tests.benchmarks.harness import Result
from tests.layered_bases import generate

SEEDS = (2000, 2001, 2002, 2003, 2004)
ANSWERS = 20
BATCHES, BATCH = 16, 32_768
FEWEST_EFFECTIVE = 5000  # of the long run, for a case to count
RANKED = 10  # questions whose true bits are worked out


def consult(kb, seed):
    """Answers the best question from the least ordinary of five drawn cases. Yields each step's time and snapshot."""
    model, consultation = ProbabilityModel(kb), dubio.Consultation(kb, ["bayes"])
    cases = model.sample(5, seed)
    case = np.argmax(sum(cases[name] == 0 for name in kb.hypotheses))
    for _ in range(ANSWERS + 1):
        began, snapshot = time.process_time(), consultation.snapshot
        snapshot.verdict("bayes")
        name = snapshot.questions()[0].variable
        yield time.process_time() - began, snapshot
        consultation.answer(name, kb.variables[name].values[cases[name][case]])


def long_run(kb, answers, questions):
    """Each hypothesis' joint weight with each question in each batch, and the number of effective samples."""
    cpds = [SampledCpd(kb, name, kb.parents[name]) for name in ProbabilityModel(kb).decomposition.unfolding.order]
    rng, sizes = np.random.default_rng(1), {name: len(variable.values) for name, variable in kb.variables.items()}
    joints = {(h, q): np.zeros((BATCHES, sizes[h], sizes[q])) for h in kb.hypotheses for q in questions}
    total = squares = 0
    for batch in range(BATCHES):
        values, weights = {}, np.ones(BATCH)
        for cpd in cpds:
            table = cpd.given(values)
            if cpd.name in answers:
                values[cpd.name] = np.full(BATCH, answers[cpd.name].value, np.uint8)
                weights = weights * table.by_sample(table.table[answers[cpd.name].value])
            else:
                values[cpd.name] = table.draw(BATCH, rng)
        for (h, q), joint in joints.items():
            joint[batch].flat = np.bincount(values[h] * sizes[q] + values[q], weights, joint[batch].size)
        total += weights.sum()
        squares += weights @ weights
    return {pair: joint / total for pair, joint in joints.items()}, total**2 / squares


def information(joint):
    return surprise(joint.sum(0)).sum() + surprise(joint.sum(1)).sum() - surprise(joint).sum()


def against_long_run(snapshot):
    """For each hypothesis' value its truth, the gap and the bar; and the first question's share of the best bits.

    The long run has an error of its own, which is added to the bar as independent errors add.
    """
    kb, questions = snapshot.kb, [question.variable for question in snapshot.questions()[:RANKED]]
    joints, effective = long_run(kb, snapshot.answers, questions)
    if effective < FEWEST_EFFECTIVE:
        return None
    sums = np.hstack([joints[name, questions[0]].sum(2) for name in kb.hypotheses])
    truth = sums.sum(0)
    doubt = 2 * np.sqrt(((sums - np.outer(sums.sum(1) / len(kb.hypotheses), truth)) ** 2).sum(0))
    posterior = snapshot.posterior()
    estimates = np.concatenate(list(posterior.marginals(kb.hypotheses).values()))
    bars = np.concatenate(list(posterior.errors(kb.hypotheses).values()))
    bits = [sum(information(joints[name, question].sum(0)) for name in kb.hypotheses) for question in questions]
    return [truth, abs(estimates - truth), np.hypot(bars, doubt)], bits[0] / max(bits) if max(bits) > 0.01 else 1


def widest_bar(snapshot):
    return max(float(bars.max()) for bars in snapshot.posterior().errors(snapshot.kb.hypotheses).values())


def measure(shape, rules, seeds):
    firsts, times, widths, checked = [], [], [], []
    for seed in seeds:
        for step, (seconds, snapshot) in enumerate(consult(loads(generate(shape, rules, seed)), seed)):
            (times if step else firsts).append(seconds)
            widths.append(widest_bar(snapshot))
            if rules <= 300 and step in (5, ANSWERS) and (found := against_long_run(snapshot)):
                checked.append(found)
    remark = f"slowest {max(times):.2f} s, first {max(firsts):.2f} s; widest bar {max(widths):.3f}"
    if checked:
        truth, gaps, bars = np.hstack([found for found, _ in checked])
        doubtful = (truth > 0.05) & (truth < 0.95)
        remark += (
            f"; in {len(checked)} cases, {np.mean(gaps <= bars + 1e-12):.1%} of {len(bars)} bars cover, and "
            f"{np.mean((gaps <= bars)[doubtful]):.1%} of the {doubtful.sum()} between 5% and 95%; "
            f"the first question has at least {min(share for _, share in checked):.0%} of the best one's bits"
        )
    return Result(f"A `bayes` step on {rules:,} `{shape}` rules", statistics.median(times), remark=remark)


def run(seeds=SEEDS):
    return (measure(shape, rules, seeds) for rules in (300, 3000) for shape in ("then", "fed", "mixed"))
