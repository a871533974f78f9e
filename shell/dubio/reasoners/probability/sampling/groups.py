"""The evidence, divided into groups that share no uncertain ancestor, so that each can be sampled alone."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.cpd import conditional
from dubio.reasoners.probability.engine import Evidence, ZeroProbability
from dubio.reasoners.probability.sampling.packed import Rows
from dubio.support.graphs import connected_components, reachable


class EvidenceGroup(NamedTuple):
    """Evidence on variables that have parents, and all that it depends on."""

    variables: Sequence[str]  # the evidence and its ancestors, parents first, without the roots that are certain
    evidence: Evidence  # in that order
    roots: Mapping[str, Array]  # the distribution of each ancestor that has no parents, and evidence of its own

    @property
    def key(self) -> object:
        """The same for groups that have the same distribution."""
        return tuple((name, own.tobytes()) for part in (self.evidence, self.roots) for name, own in part.items())


class GroupSample(NamedTuple):
    """Equally weighted samples of a group's variables. Those that depend on each other lie side by side."""

    values: Mapping[str, Rows]
    log_evidence: float
    log_evidence_variance: float
    effective: float  # how many independent samples they are worth


class DividedEvidence:
    """Evidence on a root only changes its distribution. The rest falls into `groups`. May raise `ZeroProbability`."""

    def __init__(self, kb: RuleBase, places: Mapping[str, int], evidence: Evidence) -> None:
        self.roots: dict[str, Array] = {}
        self.log_evidence = 0.0  # of that on the roots
        below = []
        for name in sorted(evidence, key=places.__getitem__):
            if kb.parents[name]:
                below.append(name)
                continue
            weights = conditional(kb, name, {}) * evidence[name]
            if not weights.any():
                raise ZeroProbability
            self.roots[name] = weights / weights.sum()
            self.log_evidence += math.log(weights.sum())
        settled = {name for name, distribution in self.roots.items() if np.count_nonzero(distribution) == 1}
        ancestors = sorted(reachable(kb.parents, below) - settled, key=places.__getitem__)
        links = {name: [parent for parent in kb.parents[name] if parent not in settled] for name in ancestors}
        self.groups = [self._group(kb, names, evidence) for names in connected_components(links)]

    def _group(self, kb: RuleBase, names: Sequence[str], evidence: Evidence) -> EvidenceGroup:
        read = {parent for name in names for parent in kb.parents[name]}
        own = {name: evidence[name] for name in names if name in evidence and name not in self.roots}
        return EvidenceGroup(names, own, {name: self.roots[name] for name in self.roots if name in read})
