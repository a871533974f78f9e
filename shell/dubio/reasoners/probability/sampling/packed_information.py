"""What each question tells of the hypotheses, counted in packed samples.

A large base has too many pairs of a question and a hypothesis to count them all, and nearly all of those tell nothing.
There a question is paired only with the hypotheses near it.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, Mask, Ragged, batches
from dubio.reasoners.probability.sampling.packed import BLOCK_WORDS, WORD, Row, Rows
from dubio.support.graphs import reachable

MOST_WORDS = 2e7  # pairs of rows, times the words of each that are compared. Past this, only near pairs are
_MOST_NEAR_WORDS = 1e8  # past this, only some of the samples are
_FEWEST_WORDS = 32
_HALVES_AND_WHOLE = np.array([[1.0, 0, 1], [0, 1, 1]])
_JACKKNIFE = np.array([-1.0, -1, 2])  # of those three
_HUB = 16  # a variable that leads to more hypotheses does not make all that it leads to near to each other


class Neighbourhoods:
    """Which of some hypotheses are near each variable. `places` has all the variables in order, parents first.

    Two variables are near if one leads to the other, if they share a cause, or if an answered variable links them so.
    A set of hypotheses is held as the binary digits of a number.
    """

    def __init__(self, kb: RuleBase, places: Mapping[str, int], hypotheses: Sequence[str]) -> None:
        self._kb = kb
        self._places = places
        self._count = len(hypotheses)
        own = {name: 1 << place for place, name in enumerate(hypotheses)}
        below = self._passed_up(own, places)
        self._hubs = {name for name, reached in below.items() if reached.bit_count() > _HUB}
        self._inherited = self._passed_down(below | {name: own.get(name, 0) for name in self._hubs}, places)
        self._near = {}
        for name in places:
            self._near[name] = reduce(
                or_, map(below.__getitem__, kb.parents[name]), self._inherited[name] | below[name]
            )

    def near(self, questions: Sequence[str], evidence: Iterable[str]) -> Mask:
        """For each hypothesis (the rows) and question, whether they are near."""
        kb = self._kb
        answered = {name: self._inherited[name] for name in evidence if kb.parents[name]}
        linked = self._passed_up(answered, reachable(kb.parents, answered))
        linked = {name: reached for name, reached in linked.items() if name not in self._hubs}
        linked = self._passed_down(linked, reachable(kb.children, linked))
        size = self._count // 8 + 1
        near = b"".join([(self._near[name] | linked.get(name, 0)).to_bytes(size, "little") for name in questions])
        table = np.frombuffer(near, np.uint8).reshape(len(questions), size).T.copy()
        return np.unpackbits(table, axis=0, count=self._count, bitorder="little").view(bool)

    def _passed_up(self, held: Mapping[str, int], names: Iterable[str]) -> dict[str, int]:
        """For each of these variables, which include their parents, the union of what it and its descendants hold."""
        union = {name: held.get(name, 0) for name in names}
        for name in sorted(union, key=self._places.__getitem__, reverse=True):
            for parent in self._kb.parents[name]:
                union[parent] |= union[name]
        return union

    def _passed_down(self, held: Mapping[str, int], names: Iterable[str]) -> dict[str, int]:
        """For each of these variables, the union of what it and its ancestors among them hold."""
        union: dict[str, int] = {}
        for name in sorted(names, key=self._places.__getitem__):
            gathered = held.get(name, 0)
            for parent in self._kb.parents[name]:
                gathered |= union.get(parent, 0)
            union[name] = gathered
        return union


def counted_bits(questions: Sequence[Rows], hypotheses: Sequence[Rows], near: Mask) -> Array:
    """Each question's mutual information with the hypotheses near it, summed.

    Noise looks like information, and twice as much so in half the samples. That difference is taken off.
    """
    leading = [rows[:-1] or rows for rows in questions]  # a variable's last value has what the others leave
    layout = Ragged([len(rows) for rows in leading])
    partners = [np.flatnonzero(row) for row in near]
    pairs = sum(layout.counts[own].sum() * (len(rows) - 1) for own, rows in zip(partners, hypotheses, strict=True))
    stride = 1
    while pairs * len(questions[0][0]) > _MOST_NEAR_WORDS * stride and len(questions[0][0]) > _FEWEST_WORDS * stride:
        stride *= 2
    table = np.array([row[::stride] for rows in leading for row in rows])
    totals = _counts(table)
    size = np.array([1, 1, 2]) * (WORD * table.shape[1] // 2)
    entropies = _entropies(totals, size, layout.counts)
    asked, counts, within = [], [], []  # an entry for each value of each hypothesis
    for own, rows in zip(partners, hypotheses, strict=True):
        present = [row[::stride] for row in rows if np.count_nonzero(row)]
        if len(own) and len(present) > 1:
            places = layout.places(own)
            joint = _joint_counts(table, places, present[:-1])
            asked += [own] * len(present)
            counts += [*joint, totals[places] - joint.sum(0)]
            within += present
    if not asked:
        return np.zeros(len(questions))
    each = np.concatenate(asked)
    given = np.repeat(_counts(np.array(within)), [len(own) for own in asked], 0)
    # A hypothesis' values share the samples among them, so each takes its share of the question's own entropy.
    falls = entropies[each] * (given / size) - _entropies(np.concatenate(counts), given, layout.counts[each])
    return np.asarray(np.maximum(np.bincount(each, falls @ _JACKKNIFE, len(questions)) / size[-1], 0))


def _counts(rows: Row) -> Array:
    """For each row, in how many samples it holds: in the first half, in the second, and in all."""
    halves = np.bitwise_count(rows).reshape(len(rows), 2, -1).sum(2, dtype=np.uint32)
    return np.asarray(halves @ _HALVES_AND_WHOLE)


def _joint_counts(table: Row, places: Indices, others: Rows) -> Array:
    """`_counts` of each of the other rows together with each of these rows of the table."""
    joint = np.empty((len(others), len(places), 3))
    for batch in batches(len(places), BLOCK_WORDS // table.shape[1]):
        block = table[places[batch]]
        for column, other in enumerate(others):
            joint[column, batch] = _counts(block & other)
    return joint


def _entropies(counts: Array, totals: Array | Indices, sizes: Indices) -> Array:
    """Each variable's entropy times the number of samples. Its `sizes` rows count its values but the last."""
    starts = sizes.cumsum() - sizes
    last = totals - np.add.reduceat(counts, starts)
    return np.asarray(_n_log_n(totals) - np.add.reduceat(_n_log_n(counts), starts) - _n_log_n(last))


def _n_log_n(counts: Array | Indices) -> Array:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))
