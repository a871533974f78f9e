"""Importance sampling: draw from a proposal that heeds the evidence, and weigh each case by true over proposed chance.

The proposal is each variable's own distribution, bent by the advice of `guide.py`.
"""

import math
from collections.abc import Sequence

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import log
from dubio.reasoners.probability.cpd import conditional
from dubio.reasoners.probability.d_separation import certain_values
from dubio.reasoners.probability.engine import Evidence
from dubio.reasoners.probability.sampling.estimate import REPLICATES, SEED, effective_size, resample
from dubio.reasoners.probability.sampling.forward import ForwardSampler, scaled_weights
from dubio.reasoners.probability.sampling.groups import EvidenceGroup, GroupSample
from dubio.reasoners.probability.sampling.guide import LoopyGuide
from dubio.reasoners.probability.sampling.packed import packed_values
from dubio.reasoners.probability.sampling.tables import SampledValues, SampleTable
from dubio.reasoners.probability.sampling.weighting import draw_and_weigh, times_likelihood

_FIRST_ROUNDS = 3  # of the guide's propagation, before the first attempt
_ALL_ROUNDS = 8
_FIRST_SAMPLES = 1024  # in a replicate
_ENOUGH = 6000  # effective samples, for the first attempt to stand
_TOO_FEW = 300  # effective samples of the second attempt, which cannot rank the hypotheses
_LAST_EFFORT = 2  # times as many samples as it had
_DEFENSIVE_SHARE = 6  # how freely a sample defies the guide, shared among all its variables


def guided_sample(sampler: ForwardSampler, group: EvidenceGroup, count: int) -> GroupSample:
    """So many samples of a group. While an attempt has too few effective ones, up to twice, more are drawn afresh.

    Raises `ZeroProbability` on a proof that the evidence is impossible, and `Declined` if no sample agrees with it.
    """
    kb = sampler.kb
    order = sampler.ancestors(group.evidence)
    evidence = dict(group.evidence)
    for name, distribution in group.roots.items():  # a likelihood that turns the prior into this distribution
        prior = conditional(kb, name, {})
        evidence[name] = np.divide(distribution, prior, out=np.zeros(len(prior)), where=prior > 0)
    guide = LoopyGuide([sampler.cpds[name] for name in order], evidence)
    rng = np.random.default_rng([SEED, sampler.places[order[-1]]])
    affordable = sampler.affordable(order)
    attempts = [(_FIRST_ROUNDS, _FIRST_SAMPLES, _ENOUGH)] if affordable > 2 * _FIRST_SAMPLES else []
    attempts += [(_ALL_ROUNDS, affordable, _TOO_FEW), (_ALL_ROUNDS, _LAST_EFFORT * affordable, 0)]
    for rounds, samples, enough in attempts:
        guide.propagate(rounds)
        values, log_weights = _weighted_samples(sampler, evidence, order, guide, REPLICATES * samples, rng)
        if log_weights.max() > -np.inf and effective_size(scaled_weights(log_weights)) >= enough:
            break
    weights = scaled_weights(log_weights)
    kept = resample(weights, count, rng)
    rows = {name: packed_values(values[name][kept], len(kb.variables[name].values)) for name in group.variables}
    effective = effective_size(weights)
    variance = max(1 / effective - 1 / len(weights), 0)
    return GroupSample(rows, float(log_weights.max()) + math.log(weights.mean()), variance, effective)


def _weighted_samples(
    sampler: ForwardSampler,
    evidence: Evidence,
    order: Sequence[str],
    guide: LoopyGuide,
    count: int,
    rng: np.random.Generator,
) -> tuple[dict[str, SampledValues], Array]:
    """The values of the evidence's ancestors in each sample, and the samples' log weights."""
    certain = certain_values(evidence)
    values: dict[str, SampledValues] = {}
    log_weights = np.zeros(count)
    for name, advice in zip(order, guide.advice(values), strict=True):
        weights = times_likelihood(sampler.cpds[name], values, evidence)
        if advice and name not in certain:
            logs = weights._replace(table=log(weights.table))
            proposal = _proposal(logs, advice, _DEFENSIVE_SHARE / len(order))
            values[name] = proposal.draw(count, rng)
            log_weights += logs.at(values[name]) - log(proposal.at(values[name]) / proposal.table.sum(0))
        else:
            values[name], log_weight = draw_and_weigh(weights, certain.get(name), count, rng)
            log_weights += log_weight
    return values, log_weights


def _proposal(logs: SampleTable, advice: Sequence[SampleTable], defensive_share: float) -> SampleTable:
    """What to draw a variable from: its own weights times each child's advice, which both come as logarithms.

    A flattened copy is mixed in, so that values which the guide wrongly thinks unlikely are still drawn. Single
    precision will do, since each sample is weighed by the chance that it really had.
    """
    own = logs.by_sample(np.maximum(logs.table, -1e4).astype(np.float32))
    log_ratios = [each.by_sample(each.table) for each in advice]
    scores = np.empty((len(own), max(rows.shape[1] for rows in (own, *log_ratios))), np.float32)
    scores[:] = own
    for rows in log_ratios:
        scores[1:] += rows
    scores -= scores.max(0)
    weights = np.exp(np.maximum(scores, -80, out=scores), out=scores)
    weights /= weights.sum(0)
    weights += defensive_share * np.sqrt(np.sqrt(weights))
    return SampleTable(weights)
