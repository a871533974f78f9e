"""A particle filter on packed bits, which takes the answers one by one.

It draws the ancestors of an answer, and rejects the samples that disagree with it. When few are left, it fills the
rows with copies of them, which then go their own ways. So the cost of unlikely answers adds up, where in plain
rejection sampling it multiplies. At the end, each survivor is traced back through the copies that it came from.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, batches
from dubio.reasoners.probability.d_separation import certain_values
from dubio.reasoners.probability.sampling.coins import Coins
from dubio.reasoners.probability.sampling.estimate import SEED, effective_size, resample
from dubio.reasoners.probability.sampling.groups import EvidenceGroup, GroupSample
from dubio.reasoners.probability.sampling.packed import (
    WORD,
    Row,
    RowAlgebra,
    Rows,
    count,
    evenly,
    packed,
    random_rows,
    samples_in,
    truths_at,
)
from dubio.reasoners.probability.sampling.packed_network import PackedNetwork

_REFILL_SHARE = 1 / 6  # of the samples. With fewer left, the rows are filled before the next answer
_RETRY_SHARE = 1 / 24  # if an answer leaves fewer, the rows are filled and it is tried again
_COPIED_SHARE = 1 / 8  # the most that are copied
_BLOCK_BYTES = 1 << 19  # that are unpacked at one time
_HEDGE = 3  # a purpose of random numbers


class _Generation(NamedTuple):
    """The variables that were drawn between two fillings of the rows."""

    drawn: dict[str, Rows]
    origins: Indices | None  # the samples of the generation before that were copied; None for the first
    copied_words: Indices | None  # for each word, which 64 of those it holds


class RejectionFilter:
    """The plan for one group of answers: *stages*, each of which draws some variables and tests the last."""

    def __init__(self, network: PackedNetwork, group: EvidenceGroup) -> None:
        self.network = network
        self.group = group
        self.certain = certain_values(group.evidence)
        self.stages = list(_stages(network, group))
        parents = network.kb.parents
        self.last_read = {
            parent: number for number, stage in enumerate(self.stages) for name in stage for parent in parents[name]
        }


class FilterRun:
    """One run of a filter. Unless `survivors` is empty, `log_evidence` estimates that of the group's answers."""

    def __init__(self, plan: RejectionFilter, coins: Coins) -> None:
        self._plan = plan
        self._coins = coins
        self._algebra = algebra = coins.algebra
        self._generations = [_Generation({}, None, None)]
        self._values: dict[str, Rows] = {}
        for name, distribution in plan.group.roots.items():
            if np.count_nonzero(distribution) == 1:
                self._values[name] = plan.network.draw_root(name, distribution, coins)
        self._alive = algebra.everything
        self._living = algebra.samples
        self.pass_rates: dict[str, float] = {}  # the share of the samples so far that agreed with each answer
        for number in range(len(plan.stages)):
            self._advance(number)
            if not self._living:
                break
        self.survivors = samples_in(self._alive)

    @property
    def log_evidence(self) -> float:
        return sum(map(math.log, self.pass_rates.values()))

    @cached_property
    def effective(self) -> float:
        """How many independent samples the survivors are worth at the least, by how many share each first ancestor."""
        if not len(self.survivors):
            return 0.0
        *_, (_, founders) = self._traced(self.survivors)
        return effective_size(np.bincount(founders).astype(float))

    def sample(self, words: int) -> dict[str, Row]:
        """Each drawn variable's rows but its last, in so many words of survivors. Relatives stay side by side."""
        chosen = self.survivors[evenly(len(self.survivors), WORD * words)]
        found: dict[str, Row] = {}
        for generation, samples in self._traced(chosen):
            found |= _selected(generation.drawn, samples, self._algebra)
        return found

    def _advance(self, number: int) -> None:
        samples = self._algebra.samples
        if self._living < _REFILL_SHARE * samples:
            self._refill(number)
        alive = self._try(number)
        if count(alive) < _RETRY_SHARE * samples and 2 * self._living < samples:
            for name in self._plan.stages[number]:
                self._values.pop(name)
                self._generations[-1].drawn.pop(name, None)
            self._refill(number)
            alive = self._try(number)
        living = count(alive)
        self.pass_rates[self._plan.stages[number][-1]] = living / self._living
        self._alive = alive
        self._living = living

    def _try(self, number: int) -> Row:
        """Draws a stage's variables, and returns the samples that agree with all the answers so far."""
        plan, algebra, values = self._plan, self._algebra, self._values
        network, roots = plan.network, plan.group.roots
        drawn = self._generations[-1].drawn
        for name in plan.stages[number]:
            if name in roots:
                values[name] = drawn[name] = network.draw_root(name, roots[name], self._coins)
            else:
                values[name] = drawn[name] = network.draw(name, values, self._coins)
        tested = plan.stages[number][-1]
        rows = values[tested]
        if tested not in plan.certain:
            return algebra.both(self._alive, self._agreeing(tested, plan.group.evidence[tested]))
        del drawn[tested]
        values[tested] = algebra.certain(len(rows), plan.certain[tested])
        return algebra.both(self._alive, rows[plan.certain[tested]])

    def _agreeing(self, name: str, likelihood: Array) -> Row:
        """A hedged answer keeps each sample with the likelihood of its value."""
        rng = self._coins.generator(_HEDGE, self._plan.network.places[name])
        kept = random_rows(likelihood, self._algebra.words, rng)
        return self._algebra.any_of(map(self._algebra.both, self._values[name], kept))

    def _refill(self, number: int) -> None:
        """Fills the rows that this stage or a later one reads with copies of the living samples."""
        algebra = self._algebra
        words = math.ceil(min(self._living, _COPIED_SHARE * algebra.samples) / WORD)
        origins = samples_in(self._alive)[evenly(self._living, WORD * words)]
        copied_words = evenly(words, algebra.words)
        needed = {name: rows for name, rows in self._values.items() if self._plan.last_read.get(name, -1) >= number}
        varying = {name: rows for name, rows in needed.items() if not any(row is algebra.everything for row in rows)}
        for name, leading in _selected(varying, origins, algebra).items():
            needed[name] = _completed(leading.take(copied_words, 1))
        self._values = needed
        self._generations.append(_Generation({}, origins, copied_words))
        self._alive = algebra.everything
        self._living = algebra.samples

    def _traced(self, samples: Indices) -> Iterator[tuple[_Generation, Indices]]:
        """Each generation from the last to the first, with these samples' ancestors in it."""
        for generation in reversed(self._generations):
            yield generation, samples
            if generation.origins is not None and generation.copied_words is not None:
                samples = generation.origins[generation.copied_words[samples >> 6] << 6 | samples & 63]


def pooled(runs: Iterable[FilterRun], words: int, length: int) -> GroupSample:
    """Rows of this length, from so many words of each run's survivors. A run counts by how likely it found the answers.

    Some run must have survivors.
    """
    parts, log_evidences, variances = [], [], []
    made = 0
    for run in runs:
        made += 1
        if run.effective:
            parts.append(run.sample(words))
            log_evidences.append(run.log_evidence)
            variances.append(1 / run.effective + 1 / (WORD * words))
    log_total = float(np.logaddexp.reduce(log_evidences))
    shares = np.exp(np.array(log_evidences) - log_total)
    copies = resample(np.repeat(shares, words), length, np.random.default_rng(SEED))
    values = {name: _completed(np.hstack([part[name] for part in parts]).take(copies, 1)) for name in parts[0]}
    variance = float(shares**2 @ variances)
    return GroupSample(values, log_total - math.log(made), variance, 1 / variance)


def _completed(leading: Row) -> Rows:
    """All of a variable's rows, from those of its values but the last."""
    taken = leading[0] if len(leading) == 1 else np.bitwise_or.reduce(leading)
    return [*leading, ~taken]


def _selected(values: Mapping[str, Rows], samples: Indices, algebra: RowAlgebra) -> dict[str, Row]:
    """Each variable's rows but its last, with only these samples."""
    rows = [row for own in values.values() for row in own[:-1]]
    chosen = np.zeros((len(rows), len(samples) // WORD), np.uint64)
    occupied = [place for place, row in enumerate(rows) if row is not algebra.nothing]
    for batch in batches(len(occupied), max(_BLOCK_BYTES // len(samples), 32)):
        chosen[occupied[batch]] = packed(truths_at([rows[place] for place in occupied[batch]], samples))
    found = {}
    start = 0
    for name, own in values.items():
        found[name] = chosen[start : start + len(own) - 1]
        start += len(own) - 1
    return found


def _stages(network: PackedNetwork, group: EvidenceGroup) -> Iterator[Sequence[str]]:
    """The group's variables, parents first, cut after each answer. Answers with the same ancestors come together.

    The next answer is the one with the largest share of its ancestors drawn, since copying makes those ever fewer.
    """
    parents = network.kb.parents
    ancestry: dict[str, int] = {}  # a bit for each ancestor, by its place in the group
    for place, name in enumerate(group.variables):
        ancestry[name] = 1 << place
        for parent in parents[name]:
            ancestry[name] |= ancestry.get(parent, 0)
    waiting = {name: ancestry[name].bit_count() for name in group.evidence}
    drawn = 0
    while waiting:
        nearest = max(waiting, key=lambda name: ((ancestry[name] & drawn).bit_count() / waiting[name], waiting[name]))
        new = ancestry[nearest] & ~drawn
        drawn |= new
        stage = []
        while new:
            lowest = new & -new
            new ^= lowest
            stage.append(group.variables[lowest.bit_length() - 1])
            if waiting.pop(stage[-1], None):
                yield stage
                stage = []
