"""The sampler for a network of any shape. It keeps its samples as packed bits, and redraws only what an answer reaches.

The ancestors of the evidence are sampled group by group: by `small_groups.py` if they are few, by `rejection_filter.py`
where that does well enough, and otherwise by `importance.py`. All other variables follow from them, by forward
sampling with coins that never change.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from typing import ClassVar

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import batches, spans
from dubio.reasoners.probability.engine import Declined, Evidence, Inference, Subnetwork
from dubio.reasoners.probability.exact.bipartite.network import is_bipartite_noisy_or
from dubio.reasoners.probability.sampling.coins import Coins, SharedCoins
from dubio.reasoners.probability.sampling.estimate import REPLICATES, SEED, Estimates
from dubio.reasoners.probability.sampling.forward import ForwardSampler
from dubio.reasoners.probability.sampling.groups import DividedEvidence, EvidenceGroup, GroupSample
from dubio.reasoners.probability.sampling.importance import guided_sample
from dubio.reasoners.probability.sampling.packed import BLOCK_WORDS, RowAlgebra, Rows
from dubio.reasoners.probability.sampling.packed_information import MOST_WORDS, Neighbourhoods, counted_bits
from dubio.reasoners.probability.sampling.packed_network import PackedNetwork, PackedValues
from dubio.reasoners.probability.sampling.rare_causes import may_miss_a_cause
from dubio.reasoners.probability.sampling.rejection_filter import FilterRun, RejectionFilter, pooled
from dubio.reasoners.probability.sampling.small_groups import enumerated_sample, uncertain_sizes
from dubio.support.gc import collector_paused
from dubio.support.graphs import reachable

_BATCHES = 32  # of samples that lie side by side, whose spread gives the bars
_STUDENT_T = 2.3  # the 98.5% point of t, as the 97.5% point covers a little under 95%
_WORDS_BY_WORK = 80_000  # over the root of the rows that a component needs, this is the length of each
_FEWEST_WORDS, _MOST_WORDS = 128, 2048
_MOST_OWN_COINS = 15_000  # past these, tossing each would be most of the wait for the first beliefs
_FILTER_WORDS = 4096
_SPARE_WORDS = 502  # one less than a prime, so that no two runs shift the coins alike
_MOST_FILTER_WORK = 12_000  # rows that one run of the filter may make at that length
_FILTER_BUDGET = 18_000  # rows that all runs on a group may make, or half those of the whole component
_MOST_RUNS = 32
_FEWEST_EFFECTIVE = 1000  # samples of the filter, below which importance sampling is tried too
_GUIDED_SHARE = 1 / 8  # of its samples that may be effective, on answers too hard for the filter
_TRACED_WORDS = 1 << 18  # rows of a group, times the words of survivors that are traced back for each
_FEWEST_TRACED_WORDS = 384


class PackedSampler(ForwardSampler):
    """Holds the coins, the latest samples with and without evidence, and the samples of the latest groups."""

    enough: ClassVar[float] = 7000  # effective samples, for bars within 0.02
    most_worlds: ClassVar[int] = 4096  # joint values of a group that is enumerated
    filters: ClassVar[bool] = True  # whether the filter is tried before importance sampling

    @classmethod
    def applies(cls, component: Subnetwork) -> bool:
        """It would work on any component, but leaves to `GibbsSampler` those on which that does better."""
        return not is_bipartite_noisy_or(component)

    def __init__(self, component: Subnetwork) -> None:
        with collector_paused():
            super().__init__(component)
            self.network = network = PackedNetwork(component, self.cpds)
        work = sum(map(network.work, self.places))
        words = _power_of_two(_WORDS_BY_WORK / math.sqrt(work))
        self._filter_budget = max(_FILTER_BUDGET, work // 2)
        kind = SharedCoins if len(network.chances) > _MOST_OWN_COINS else Coins
        self.coins = kind(network.chances, RowAlgebra(min(max(words, _FEWEST_WORDS), _MOST_WORDS)))
        self.without_evidence = _Samples(network, self.coins)
        self.with_evidence = _Samples(network, self.coins, self.without_evidence)
        self.neighbourhoods = lru_cache(maxsize=1)(partial(Neighbourhoods, self.kb, self.places))
        self._filter_coins: Coins | None = None
        self._recent: dict[object, GroupSample] = {}
        self._older: dict[object, GroupSample] = {}

    def condition(self, evidence: Evidence) -> Inference:
        return _PackedInference(self, evidence)

    def sample_groups(self, groups: Sequence[EvidenceGroup]) -> list[GroupSample]:
        """Samples of each group. Those of the last two calls are kept, since an answer changes one group at most."""
        known = self._older | self._recent
        found = {group.key: known.get(group.key) or self._sample(group) for group in groups}
        if found.keys() != self._recent.keys():
            self._older = self._recent
            self._recent = found
        return list(found.values())

    def _sample(self, group: EvidenceGroup) -> GroupSample:
        """Exact draws of a small group; else the filter's, or slow importance sampling's where that may do better."""
        if math.prod(uncertain_sizes(self.kb, group).values()) <= self.most_worlds:
            rng = np.random.default_rng([SEED, self.places[group.variables[-1]]])
            return enumerated_sample(self.kb, group, self.coins.algebra.samples, rng)
        hoped_of_guide = _GUIDED_SHARE * REPLICATES * self.affordable(group.variables)
        filtered = None
        if self.filters and not any(self.kb.variables[name].table for name in group.variables):
            filtered = self._filtered(group, min(_FEWEST_EFFECTIVE / 2, hoped_of_guide))
        if filtered is None:
            return guided_sample(self, group, self.coins.algebra.samples)
        if filtered.effective < min(_FEWEST_EFFECTIVE, hoped_of_guide):
            with suppress(Declined):
                guided = guided_sample(self, group, self.coins.algebra.samples)
                return max(filtered, guided, key=lambda sample: sample.effective)
        return filtered

    def _filtered(self, group: EvidenceGroup, fewest: float) -> GroupSample | None:
        """Samples from as many runs of the filter as are needed and affordable.

        None if the first run promises fewer than `fewest` effective samples in all, or if a rare cause may be missed.
        """
        plan = RejectionFilter(self.network, group)
        work = sum(map(self.network.work, group.variables))
        coins = self._coins_for_filter(work)
        first = FilterRun(plan, coins)
        affordable = min(max(self._filter_budget // work, 1), _MOST_RUNS)
        if affordable * first.effective < fewest:
            return None
        runs = min(math.ceil(self.enough / first.effective), affordable)
        samples = coins.algebra.samples
        while may_miss_a_cause(self.kb, group, first.pass_rates, runs * samples, runs * first.effective):
            if runs == affordable:
                return None
            runs = min(2 * runs, affordable)
        length = self.coins.algebra.words
        words = math.ceil(min(max(_TRACED_WORDS // work, _FEWEST_TRACED_WORDS), length) / runs)
        others = (FilterRun(plan, coins.in_run(number)) for number in range(1, runs))
        return pooled(chain([first], others), words, length)

    def _coins_for_filter(self, work: int) -> Coins:
        """Coins for as many samples as a group of this size has room for."""
        words = max(_power_of_two(_FILTER_WORDS * min(_MOST_FILTER_WORK / work, 1)), _FEWEST_WORDS)
        if self._filter_coins is None or self._filter_coins.algebra.words != words:
            self._filter_coins = Coins(self.network.chances, RowAlgebra(words), _SPARE_WORDS)
        return self._filter_coins


class _Samples:
    """The rows of a component's variables, of which some are given. Each of the rest is drawn when it is needed."""

    def __init__(self, network: PackedNetwork, coins: Coins, start: _Samples | None = None) -> None:
        """These samples begin as a copy of what `start` has drawn by their first use, in which nothing is given."""
        self._start = start
        self._network = network
        self._coins = coins
        self._given: PackedValues = {}
        self._values: dict[str, Rows] = {}

    def rows(self, given: PackedValues, names: Collection[str]) -> list[Rows]:
        """The rows of these variables, where those of some others are given. The given include all their ancestors."""
        kb, values = self._network.kb, self._values
        if self._start and not self._given:
            values.update(self._start._values)
        if given is not self._given:
            changed = [name for name in {*given, *self._given} if given.get(name) is not self._given.get(name)]
            for name in reachable(kb.children, changed):
                values.pop(name, None)
            values.update(given)
            self._given = given
        missing = {name for name in names if name not in values}
        pending = list(missing)
        while pending:
            for parent in kb.parents[pending.pop()]:
                if parent not in values and parent not in missing:
                    missing.add(parent)
                    pending.append(parent)
        for name in sorted(missing, key=self._network.places.__getitem__):
            values[name] = self._network.draw(name, values, self._coins)
        return [values[name] for name in names]


class _PackedInference(Estimates):
    """Holds the rows of the evidence and its ancestors. The others are the sampler's, which its inferences share."""

    def __init__(self, sampler: PackedSampler, evidence: Evidence) -> None:
        algebra = sampler.coins.algebra
        divided = DividedEvidence(sampler.kb, sampler.places, evidence)
        groups = sampler.sample_groups(divided.groups)
        effective = min([algebra.samples, *(group.effective for group in groups)])
        log_evidence = divided.log_evidence + sum(group.log_evidence for group in groups)
        super().__init__(sampler.kb, evidence, effective, log_evidence)
        self.log_evidence_error = _STUDENT_T * math.sqrt(sum(group.log_evidence_variance for group in groups))
        self._neighbourhoods = sampler.neighbourhoods
        self._algebra = algebra
        self._samples = sampler.with_evidence if evidence else sampler.without_evidence
        self._given = {name: sampler.network.draw_root(name, p, sampler.coins) for name, p in divided.roots.items()}
        for group in groups:
            self._given.update(group.values)
        for name, value in self._certain.items():
            self._given[name] = algebra.certain(len(evidence[name]), value)

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        own, *others = self._samples.rows(self._given, [pivot, *variables])
        rows = [row for each in others for row in each]
        joint = np.empty((len(own), len(rows)))
        for batch in batches(len(rows), BLOCK_WORDS // self._algebra.words):
            block = np.array(rows[batch])
            for value, row in enumerate(own):
                joint[value, batch] = np.bitwise_count(block & row).sum(1, dtype=np.uint32) / self._algebra.samples
        return [joint[:, span] for span in spans(map(len, others))]

    def _means_and_spreads(self, variables: Sequence[str]) -> tuple[Array, Array]:
        rows = [row for each in self._samples.rows(self._given, variables) for row in each]
        counts = np.empty((len(rows), _BATCHES))
        for batch in batches(len(rows), BLOCK_WORDS // self._algebra.words):
            block = np.bitwise_count(np.array(rows[batch]))
            counts[batch] = block.reshape(len(block), _BATCHES, -1).sum(2, dtype=np.uint32)
        shares = counts * (_BATCHES / self._algebra.samples)
        return shares.mean(1), _STUDENT_T * shares.std(1, ddof=1) / math.sqrt(_BATCHES)

    def _estimated_bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> Array:
        asked = self._samples.rows(self._given, questions)
        wanted = self._samples.rows(self._given, hypotheses)
        pairs = sum(len(rows) - 1 for rows in asked) * sum(len(rows) - 1 for rows in wanted)
        if pairs * self._algebra.words <= MOST_WORDS:
            near = np.ones((len(wanted), len(asked)), bool)
        else:
            near = self._neighbourhoods(tuple(hypotheses)).near(questions, self._evidence)
        return counted_bits(asked, wanted, near)


def _power_of_two(most: float) -> int:
    """The largest that is no more than this, or 1."""
    return 1 << max(math.floor(math.log2(most)), 0)
