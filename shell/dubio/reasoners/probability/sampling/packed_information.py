"""What each question tells of the hypotheses, counted in packed samples.

A large base has too many pairs of a question and a hypothesis to count them all, and nearly all of those tell nothing.
There a question is paired only with the hypotheses near it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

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
_HUB = 16  # a variable that leads to more hypotheses does not make all that it leads to near to each other


def near_hypotheses(
    kb: RuleBase, order: Sequence[str], questions: Sequence[str], hypotheses: Sequence[str], evidence: Iterable[str]
) -> Mask:
    """For each hypothesis (the rows) and question, whether they are near. `order` has all variables, parents first.

    They are near if one leads to the other, if they share a cause, or if they are linked so to one answered variable.
    """
    parents = kb.parents
    own = {name: 1 << place for place, name in enumerate(hypotheses)}  # sets of hypotheses are the bits of a number
    below = dict.fromkeys(order, 0) | own
    for name in reversed(order):
        for parent in parents[name]:
            below[parent] |= below[name]
    hubs = {name for name, reached in below.items() if reached.bit_count() > _HUB}
    shared = below | {name: own.get(name, 0) for name in hubs}
    inherited = _passed_down(parents, order, shared)
    if answered := [name for name in evidence if parents[name]]:
        linked = dict.fromkeys(reachable(parents, answered), 0) | {name: inherited[name] for name in answered}
        for name in filter(linked.__contains__, reversed(order)):
            for parent in parents[name]:
                linked[parent] |= linked[name]
            if name not in hubs:
                shared[name] |= linked[name]
        inherited = _passed_down(parents, order, shared)
    size = len(hypotheses) // 8 + 1
    near = bytearray()
    for name in questions:
        reached = inherited[name] | below[name]
        for parent in parents[name]:
            reached |= below[parent]
        near += reached.to_bytes(size, "little")
    table = np.frombuffer(near, np.uint8).reshape(len(questions), size).T.copy()
    return np.unpackbits(table, axis=0, count=len(hypotheses), bitorder="little").view(bool)


def _passed_down(
    parents: Mapping[str, Collection[str]], order: Sequence[str], held: Mapping[str, int]
) -> dict[str, int]:
    """For each variable, the union of what it and its ancestors hold."""
    union: dict[str, int] = {}
    for name in order:
        gathered = held[name]
        for parent in parents[name]:
            gathered |= union[parent]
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
    bits = np.zeros(len(questions))
    for own, rows in zip(partners, hypotheses, strict=True):
        present = [row[::stride] for row in rows if np.count_nonzero(row)]
        if len(own) and len(present) > 1:
            places = layout.places(own)
            within = _counts(np.array(present))
            joint = _joint_counts(table, places, present[:-1])
            joint = np.concatenate([joint, totals[places, None] - joint.sum(1, keepdims=True)], 1)
            falls = entropies[own] - _entropies(joint, within, layout.counts[own]).sum(1)
            bits[own] += falls @ [-1, -1, 2] / size[-1]
    return np.maximum(bits, 0)


def _counts(rows: Row) -> Array:
    """For each row, in how many samples it holds: in the first half, in the second, and in all."""
    halves = np.bitwise_count(rows).reshape(len(rows), 2, -1).sum(2, dtype=np.uint32)
    return np.asarray(halves @ _HALVES_AND_WHOLE)


def _joint_counts(table: Row, places: Indices, others: Rows) -> Array:
    """`_counts` of each of these rows of the table together with each of the others."""
    joint = np.empty((len(places), len(others), 3))
    for batch in batches(len(places), BLOCK_WORDS // table.shape[1]):
        block = table[places[batch]]
        for column, other in enumerate(others):
            joint[batch, column] = _counts(block & other)
    return joint


def _entropies(counts: Array, totals: Array | Indices, sizes: Indices) -> Array:
    """Each variable's entropy times the number of samples. Its `sizes` rows count its values but the last."""
    starts = sizes.cumsum() - sizes
    last = totals - np.add.reduceat(counts, starts)
    return np.asarray(_n_log_n(totals) - np.add.reduceat(_n_log_n(counts), starts) - _n_log_n(last))


def _n_log_n(counts: Array | Indices) -> Array:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))
