"""Likelihood weighting with honest error bars.

It can miss the likeliest cases with no sign of that in its weights. So each bar is widened until it holds the whole
interval that a better sampler finds.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.engine import Engine, Evidence, Inference
from dubio.reasoners.probability.sampling.forward import WeightedSamples
from dubio.reasoners.probability.sampling.gibbs import GibbsSampler
from dubio.reasoners.probability.sampling.packed_sampler import PackedSampler
from dubio.reasoners.probability.sampling.weighting import WeightingSampler


class CheckedWeightingSampler(WeightingSampler):
    """Gives the estimates of likelihood weighting, with bars that the `auto` method's sampler has checked."""

    @cached_property
    def reference(self) -> Engine:
        better = PackedSampler if PackedSampler.applies(self.component) else GibbsSampler
        return better(self.component)

    def condition(self, evidence: Evidence) -> WeightedSamples:
        return _CheckedSamples(self, evidence, *self._weighted_samples(evidence))


class _CheckedSamples(WeightedSamples):
    _sampler: CheckedWeightingSampler

    @cached_property
    def _reference(self) -> Inference:
        return self._sampler.reference.condition(self._evidence)

    def errors(self, variables: Sequence[str]) -> Sequence[Array]:
        own = self.marginals(variables), super().errors(variables)
        reference = self._reference.marginals(variables), self._reference.errors(variables)
        return [
            np.clip(abs(estimate - better) + better_error, error, np.maximum(estimate, 1 - estimate))
            for estimate, error, better, better_error in zip(*own, *reference, strict=True)
        ]
