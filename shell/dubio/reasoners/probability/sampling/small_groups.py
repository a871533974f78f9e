"""Independent samples of a group of answers whose causes have so few joint values that all can be listed."""

import math
from collections.abc import Mapping

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.arrays import grid, log
from dubio.reasoners.probability.cpd import conditional
from dubio.reasoners.probability.d_separation import certain_values
from dubio.reasoners.probability.engine import ZeroProbability
from dubio.reasoners.probability.sampling.groups import EvidenceGroup, GroupSample
from dubio.reasoners.probability.sampling.packed import packed_values


def uncertain_sizes(kb: RuleBase, group: EvidenceGroup) -> Mapping[str, int]:
    """The number of values of each of the group's variables that has no certain answer."""
    certain = certain_values(group.evidence)
    return {name: len(kb.variables[name].values) for name in group.variables if name not in certain}


def enumerated_sample(kb: RuleBase, group: EvidenceGroup, count: int, rng: np.random.Generator) -> GroupSample:
    """So many draws from the group's exact joint distribution. Raises `ZeroProbability`."""
    sizes = uncertain_sizes(kb, group)
    shape = tuple(sizes.values())
    certain = certain_values({**group.evidence, **group.roots})
    values = {name: np.array(value) for name, value in certain.items()} | grid(list(sizes), shape)
    log_joint = np.zeros(shape)
    for name in group.variables:
        weights = group.roots[name] if name in group.roots else conditional(kb, name, values)
        weights = np.broadcast_to(weights * group.evidence.get(name, 1.0), (*shape, weights.shape[-1]))
        own = np.broadcast_to(values[name], shape)[..., None]
        log_joint = log_joint + log(np.take_along_axis(weights, own, -1)[..., 0])
    peak = float(log_joint.max())
    if peak == -math.inf:
        raise ZeroProbability
    joint = np.exp(log_joint - peak).ravel()
    worlds = rng.permutation(np.repeat(np.arange(len(joint)), rng.multinomial(count, joint / joint.sum())))
    rows = {}
    for name, size in sizes.items():
        by_world = np.broadcast_to(values[name], shape).astype(np.min_scalar_type(size)).ravel()
        rows[name] = packed_values(by_world.take(worlds), size)
    return GroupSample(rows, peak + math.log(joint.sum()), 0.0, count)
