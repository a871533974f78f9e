"""Forward sampling, which draws each variable given its parents, and what the samplers built on it share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import condition_rows
from dubio.reasoners.probability.engine import Declined, Engine, Evidence, Subnetwork
from dubio.reasoners.probability.sampling.estimate import (
    REPLICATES,
    SEED,
    SampledInference,
    effective_size,
    log_mean_error,
    resample,
)
from dubio.reasoners.probability.sampling.tables import MOST_ROWS, SampledCpd, SampledValues, SampleTable
from dubio.support.graphs import reachable

_WORK = 25_000_000  # samples, times the values and links that each visits
_FEWEST_SAMPLES = 32  # in a replicate


def forward_sample(
    kb: RuleBase, order: Iterable[str], count: int, rng: np.random.Generator
) -> dict[str, SampledValues]:
    """Each variable's value in `count` cases drawn from the base. Each variable comes after its parents in `order`."""
    values: dict[str, SampledValues] = {}
    most_rows = min(count, MOST_ROWS)  # a table with more rows than there are cases would not repay its making
    for name in order:
        values[name] = SampledCpd(kb, name, kb.parents[name], most_rows).given(values).draw(count, rng)
    return values


def scaled_weights(log_weights: Array) -> Array:
    """The samples' weights, of which the largest is 1. Raises `Declined` if all are 0."""
    peak = log_weights.max()
    if peak == -np.inf:
        raise Declined(
            f"none of {len(log_weights):,} samples agreed with the answers, which are impossible or very unlikely"
        )
    return np.asarray(np.exp(log_weights - peak))


class ForwardSampler(Engine):
    """An engine that draws the evidence's ancestors, parents first, and gives each sample a weight."""

    exact = False
    most_samples: ClassVar[int] = 4096  # in a replicate
    most_rows: ClassVar[int] = MOST_ROWS

    def __init__(self, component: Subnetwork) -> None:
        self.component = component
        self.kb = component.kb
        self.places = {name: place for place, name in enumerate(component.variables)}
        self.cpds = {
            name: SampledCpd(self.kb, name, self._ordered(self.kb.parents[name]), self.most_rows)
            for name in component.variables
        }

    def ancestors(self, names: Iterable[str]) -> list[str]:
        """These variables and their ancestors, each after its parents."""
        return self._ordered(reachable(self.kb.parents, names))

    def affordable(self, names: Iterable[str]) -> int:
        """How many samples of these variables each replicate gets."""
        kb = self.kb
        work = sum(len(kb.variables[name].values) + len(kb.parents[name]) + len(kb.rules_for(name)) for name in names)
        return min(max(_WORK // (REPLICATES * max(work, 1)), _FEWEST_SAMPLES), self.most_samples)

    def _ordered(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self.places.__getitem__)


class WeightedSamples(SampledInference):
    """Weighted values of the evidence's ancestors. Other variables are drawn when they are first needed."""

    def __init__(
        self, sampler: ForwardSampler, evidence: Evidence, values: dict[str, SampledValues], log_weights: Array
    ) -> None:
        weights = scaled_weights(log_weights).reshape(REPLICATES, -1)
        log_evidence = float(log_weights.max() + np.log(weights.mean()))
        effective = effective_size(weights)
        count = sampler.affordable(sampler.places)
        if count < weights.shape[1]:  # queries may draw all the variables, and can afford only so many samples
            rng = np.random.default_rng([SEED, 1])
            kept = np.concatenate([resample(row, count, rng) + number * len(row) for number, row in enumerate(weights)])
            values = {name: drawn[kept] for name, drawn in values.items()}
            weights = np.repeat(weights.sum(1, keepdims=True), count, 1)
        super().__init__(sampler.kb, evidence, weights / weights.sum(), min(effective, weights.size), log_evidence)
        self.log_evidence_error = log_mean_error(weights.sum(1))
        self._sampler = sampler
        self._values = values
        self._leaf_hypotheses: dict[str, SampleTable] = {}

    def _chances(self, variables: Sequence[str], dtype: type[np.floating[Any]] = np.float64) -> Array:
        count = self._weights.size
        for name in self._sampler.ancestors(variables):
            if name not in self._values and self._kb.children[name]:
                # With a seed of its own, a variable's draw is the same whatever was asked before.
                rng = np.random.default_rng([SEED, 2, self._sampler.places[name]])
                self._values[name] = self._sampler.cpds[name].given(self._values).draw(count, rng)
        places = self._spans(variables)
        chances = np.empty((places[-1].stop, count), dtype)
        for name, rows in zip(variables, places, strict=True):
            if self._kb.children[name]:
                values = self._values[name]
                chances[rows] = np.arange(rows.stop - rows.start, dtype=values.dtype)[:, None] == values
            else:
                leaf = self._leaf_hypotheses.get(name) or self._leaf_distribution(name)
                chances[rows] = leaf.by_sample(leaf.table.astype(dtype, copy=False))
        return chances

    def _leaf_distribution(self, name: str) -> SampleTable:
        """A childless variable's distribution in each sample, given its parents and its own evidence."""
        leaf = self._sampler.cpds[name].given(self._values)
        if name in self._evidence:
            leaf = leaf._replace(table=leaf.table.copy())
            condition_rows(leaf.table.T, self._evidence[name])
        if self._kb.variables[name].hypothesis:  # read for its belief, and again for the questions' bits
            self._leaf_hypotheses[name] = leaf
        return leaf
