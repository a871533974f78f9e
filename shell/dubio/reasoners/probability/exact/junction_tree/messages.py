"""The product of two messages, summed down to a scope, as one batched matrix product.

A message has a row for each cell of its scope. Column 0 is the usual message. A *pivot* is a variable whose joint
distribution with others is wanted: where one is summed out, the message gains a column for each of its values,
holding the share of column 0 that has that value. One pass then carries every pivot to every target.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, log

TreeMessage = tuple[Array, tuple[str, ...]]  # its table, and the pivots whose columns follow column 0
PivotWidths = Mapping[str, int]  # how many of each pivot's first values get a column
_SMALL_INDEX = 2048  # indices up to this size are kept for all trees


class Semiring(NamedTuple):
    """The kind of number that messages hold: how to convert to it, and how to multiply its matrices."""

    from_plain: Callable[[Array], Array]
    from_log: Callable[[Array], Array]
    matmul: Callable[[Array, Array], Array]


def _log_matmul(left: Array, right: Array) -> Array:
    total = left[:, :, :1] + right[:, :1]
    for k in range(1, left.shape[2]):
        np.logaddexp(total, left[:, :, k, None] + right[:, None, k], out=total)
    return total


PLAIN = Semiring(np.asarray, np.exp, np.matmul)
LOGARITHMS = Semiring(log, np.asarray, _log_matmul)  # slow, but never underflows
POSSIBILITIES = Semiring(  # 1 for what can happen, and 0 for what cannot
    np.sign, lambda logs: np.isfinite(logs).astype(float), lambda left, right: np.sign(left @ right)
)


class Contraction:
    """Multiplies two messages and sums out the variables that are not kept, each of which must be in both.

    It is planned once, from the scopes alone. The result's variables are in the order of `scope`.
    """

    __slots__ = ("_inputs", "_keeping_pivot", "_left_index", "_right_index", "scope", "summed")

    def __init__(self, left: Sequence[str], right: Sequence[str], kept: Collection[str], sizes: Mapping[str, int]):
        shared = [name for name in left if name in right and name in kept]
        only_left = [name for name in left if name not in right]
        only_right = [name for name in right if name not in left]
        self.summed = [name for name in left if name not in kept]
        self.scope = (*shared, *only_left, *only_right)
        self._left_index = _index(left, (shared, self.summed, only_left), sizes)
        self._right_index = _index(right, (shared, self.summed, only_right), sizes)
        self._inputs = left, right, sizes
        self._keeping_pivot: dict[str, tuple[Contraction, Indices]] = {}

    @property
    def index_cells(self) -> int:
        """How many numbers the plan itself holds."""
        return self._left_index.size + self._right_index.size

    def without_pivots(self, left: Array, right: Array, semiring: Semiring) -> Array:
        """The result for two tables of one column, as a table of one column."""
        return semiring.matmul(left.take(self._left_index).mT, right.take(self._right_index)).reshape(-1, 1)

    def with_pivots(
        self, left: TreeMessage, right: TreeMessage, widths: PivotWidths, semiring: Semiring
    ) -> TreeMessage:
        """The result with columns for the pivots of the right message, of the left one, and those summed out here."""
        left_table, left_pivots = left
        right_table, right_pivots = right
        left_usual = left_table[:, 0] if left_pivots else left_table
        right_usual = right_table[:, 0] if right_pivots else right_table
        new_pivots = {
            name: self._by_value(name, left_usual, right_usual, semiring) for name in self.summed if name in widths
        }
        shape = *self._left_index.shape[::2], self._right_index.shape[2], -1  # shared, only left, only right, column
        blocks = []
        if new_pivots and not left_pivots and not right_pivots:  # a pivot's shares add up to column 0
            shares = next(iter(new_pivots.values()))
            ones = semiring.from_plain(np.ones((1, shares.shape[1], 1)))
            blocks.append(semiring.matmul(shares[None], ones).reshape(shape))
        elif right_pivots or not left_pivots:
            columns = right_table.take(self._right_index, 0)
            blocks.append(_times_columns(left_usual.take(self._left_index), columns, semiring))
        if left_pivots:
            columns = left_table.take(self._left_index, 0)
            block = _times_columns(right_usual.take(self._right_index), columns, semiring).swapaxes(1, 2)
            blocks.append(block[..., 1:] if right_pivots else block)  # column 0 comes only once
        blocks += [shares[:, : widths[name]].reshape(shape) for name, shares in new_pivots.items()]
        whole = np.concatenate(blocks, axis=3) if len(blocks) > 1 else blocks[0]
        return whole.reshape(-1, whole.shape[3]), (*right_pivots, *left_pivots, *new_pivots)

    def _by_value(self, pivot: str, left: Array, right: Array, semiring: Semiring) -> Array:
        """The result for two tables of one column, with a column for each value of a pivot instead of its sum."""
        if pivot not in self._keeping_pivot:
            left_scope, right_scope, sizes = self._inputs
            wider = Contraction(left_scope, right_scope, {*self.scope, pivot}, sizes)
            self._keeping_pivot[pivot] = wider, _index(wider.scope, (self.scope, [pivot]), sizes)
        wider, index = self._keeping_pivot[pivot]
        return wider.without_pivots(left, right, semiring).take(index)


def _times_columns(single: Array, columns: Array, semiring: Semiring) -> Array:
    """Multiplies (shared, summed, i) by (shared, summed, j, column), to give (shared, i, j, column)."""
    shared, summed, kept, width = columns.shape
    return semiring.matmul(single.mT, columns.reshape(shared, summed, -1)).reshape(shared, -1, kept, width)


def _index(scope: Sequence[str], groups: Sequence[Sequence[str]], sizes: Mapping[str, int]) -> Indices:
    """The index that rearranges a flat table over a scope so that each group of its variables becomes one axis."""
    shape = tuple([sizes[name] for name in scope])
    axes = tuple([tuple([scope.index(name) for name in group]) for group in groups])
    return _small_index(shape, axes) if math.prod(shape) <= _SMALL_INDEX else _large_index(shape, axes)


@lru_cache(maxsize=4096)
def _small_index(shape: tuple[int, ...], axes: tuple[tuple[int, ...], ...]) -> Indices:
    cells = np.arange(math.prod(shape)).reshape(shape).transpose([axis for group in axes for axis in group])
    return cells.copy().reshape([math.prod([shape[axis] for axis in group]) for group in axes])


def _large_index(shape: tuple[int, ...], axes: tuple[tuple[int, ...], ...]) -> Indices:
    """The same index as the sum of two halves' offsets, since NumPy is slow to transpose many short axes."""
    offsets = [np.arange(shape[axis]) * math.prod(shape[axis + 1 :]) for group in axes for axis in group]
    middle = len(offsets) // 2
    origin = np.zeros(1, np.intp)
    first, second = (reduce(np.add.outer, half, origin).ravel() for half in (offsets[:middle], offsets[middle:]))
    return np.add.outer(first, second).reshape([math.prod([shape[axis] for axis in group]) for group in axes])
