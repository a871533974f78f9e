"""Samples as packed bits: a *row* says in which samples something holds, 64 samples to a word.

One machine instruction then tests a condition in hundreds of samples. A variable has a row for each of its values.
Rows are shared, and never altered.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, Mask
from dubio.reasoners.probability.sampling.tables import SampledValues

WORD = 64  # samples
BLOCK_WORDS = 1 << 16  # that are worked on at one time, to stay in the cache
Row = NDArray[np.uint64]
Rows = Sequence[Row]  # one for each of a variable's values

_DIGITS = 8  # binary digits of a probability that are drawn a word at a time


class RowAlgebra:
    """Boolean operations on rows of one length. Those on `nothing` and `everything` are free."""

    def __init__(self, words: int) -> None:
        self.words = words
        self.samples = WORD * words
        self.nothing: Row = np.zeros(words, np.uint64)
        self.everything: Row = ~self.nothing
        self.certain = cache(self._certain)

    def both(self, first: Row, second: Row) -> Row:
        if first is self.nothing or second is self.everything:
            return first
        if second is self.nothing or first is self.everything:
            return second
        return first & second

    def either(self, first: Row, second: Row) -> Row:
        if first is self.everything or second is self.nothing:
            return first
        if second is self.everything or first is self.nothing:
            return second
        return first | second

    def complement(self, row: Row) -> Row:
        if row is self.nothing:
            return self.everything
        return self.nothing if row is self.everything else ~row

    def all_of(self, rows: Iterable[Row]) -> Row:
        return reduce(self.both, rows, self.everything)

    def any_of(self, rows: Iterable[Row]) -> Row:
        return reduce(self.either, rows, self.nothing)

    def _certain(self, size: int, value: int) -> Rows:
        """The rows of a variable that has the same value in every sample."""
        return [self.everything if other == value else self.nothing for other in range(size)]


def random_rows(chances: Array, words: int, rng: np.random.Generator) -> Row:
    """A row for each chance, whose bits are set independently with exactly that chance.

    Fair bits give the chance's first binary digits. What those leave is so little that its bits are set one by one.
    """
    lesser = np.minimum(chances, 1 - chances)
    leading = (lesser * 2**_DIGITS).astype(np.uint64)
    rows = np.zeros((len(chances), words), np.uint64)
    for place in range(_DIGITS):  # each fair bit keeps what the later digits gave, or puts this digit in its place
        digits = -(leading >> np.uint64(place) & np.uint64(1))
        changes = rows ^ digits[:, None]
        changes &= rng.bit_generator.random_raw(rows.shape)
        rows ^= changes
    samples = WORD * words
    hazards = np.log1p(-(leading / 2**_DIGITS)) - np.log1p(-lesser)
    owners = np.repeat(np.arange(len(chances)), rng.poisson(samples * hazards))
    _set_bits(rows, owners, rng.integers(samples, size=len(owners)))
    rows[chances > 0.5] ^= ~np.uint64(0)
    return rows


def count(row: Row) -> int:
    """In how many samples the row holds."""
    return int(np.bitwise_count(row).sum())


def samples_in(row: Row) -> Indices:
    """The samples in which the row holds, in order."""
    words = row.nonzero()[0]
    places = np.unpackbits(row[words].view(np.uint8), bitorder="little").view(bool).nonzero()[0]
    return np.asarray(words[places >> 6] << 6 | places & 63)


def truths_at(rows: Rows, samples: Indices) -> NDArray[np.uint8]:
    """For each row and each of these samples, a byte that is 0 unless the row holds there."""
    places = samples >> 3
    found = np.empty((len(rows), len(samples)), np.uint8)
    for row, into in zip(rows, found, strict=True):
        row.view(np.uint8).take(places, out=into, mode="clip")  # the default mode would copy its output
    found &= np.uint8(1) << (samples & 7).astype(np.uint8)
    return found


def with_values(rows: Rows, samples: Indices, values: SampledValues) -> Rows:
    """A variable's rows, with these values in samples where it had none."""
    filled = np.array(rows)
    _set_bits(filled, values, samples)
    return list(filled)


def packed(truths: Mask | NDArray[np.uint8]) -> Row:
    """The rows of a table that has a column for each sample."""
    return np.packbits(truths, axis=-1, bitorder="little").view(np.uint64)


def packed_values(values: SampledValues, size: int) -> Rows:
    """The rows of a variable with so many values, from its value in each sample."""
    return [packed(values == value) for value in range(size)]


def unpacked_values(rows: Rows) -> SampledValues:
    """A variable's value in each sample."""
    values = np.zeros(WORD * len(rows[0]), np.min_scalar_type(len(rows)))
    for value, row in enumerate(rows[1:], 1):
        values += np.unpackbits(row.view(np.uint8), bitorder="little") * values.dtype.type(value)
    return values


def evenly(size: int, count: int) -> Indices:
    """`count` places among `size`, in order, with none taken more often than it must be."""
    return (2 * np.arange(count) + 1) * size // (2 * count)


def _set_bits(rows: Row, owners: SampledValues, samples: Indices) -> None:
    words = owners.astype(np.intp) * rows.shape[1] + (samples >> 6)
    np.bitwise_or.at(rows.reshape(-1), words, np.uint64(1) << (samples & 63).astype(np.uint64))
