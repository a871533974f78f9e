"""The coins that decide, in each sample, whether a rule fires and what a prior gives.

They are tossed once and kept. So a variable's samples depend only on its parents', and not on what was asked before.
"""

from collections import Counter
from collections.abc import Sequence
from copy import copy

import numpy as np

from dubio.reasoners.probability.sampling.estimate import SEED
from dubio.reasoners.probability.sampling.packed import Row, RowAlgebra, random_rows

_TOSSED_WORDS = 4096  # that are tossed in one go
_MOST_WORDS = 1 << 24  # that are kept
_SHARING_DISTANCE = 512  # coins of one chance that lie between two that share their tosses
_RARE = 1 / 256  # a coin that comes up less often shows too few heads in one row to stand for its chance
_STRIDE = 1021  # a prime, by which the rows of different coins shift against each other


class Coins:
    """A row for each coin, by its number. With `spare` words, each run of a sampler can have other samples."""

    def __init__(self, chances: Sequence[float], algebra: RowAlgebra, spare: int = 0) -> None:
        self.algebra = algebra
        self._run = 0
        self._chances = chances
        self._spare = spare
        self._block = max(_TOSSED_WORDS // algebra.words, 1)
        self._tossed: dict[int, Row] = {}

    def in_run(self, run: int) -> "Coins":
        """The coins of another run. It pairs the same tosses differently, which is far cheaper than new ones."""
        other = copy(self)
        other._run = run
        return other

    def row(self, coin: int) -> Row:
        """The samples in which this coin comes up."""
        chance = self._chances[coin]
        if chance == 1:
            return self.algebra.everything
        if self._run and min(chance, 1 - chance) < _RARE:
            return np.asarray(random_rows(np.array([chance]), self.algebra.words, self.generator(0, coin))[0])
        if coin not in self._tossed:
            self._toss(coin - coin % self._block)
        shift = coin * self._run * _STRIDE % (self._spare + 1)
        return self._tossed[coin][shift : shift + self.algebra.words]

    def generator(self, *purpose: int) -> np.random.Generator:
        """Random numbers that are the same whenever they are asked for with this purpose."""
        return np.random.Generator(np.random.SFC64([SEED, self._spare, self._run, *purpose]))

    def _toss(self, first: int) -> None:
        if len(self._tossed) * self.algebra.words > _MOST_WORDS:
            self._tossed.clear()
        chances = np.array(self._chances[first : first + self._block])
        rows = random_rows(chances, self.algebra.words + self._spare, self.in_run(0).generator(0, first))
        self._tossed.update(enumerate(rows, first))


class SharedCoins(Coins):
    """Coins of which those that have the same chance, and lie far apart, use the same tosses for different samples.

    Within any one sample they are still independent.
    """

    def __init__(self, chances: Sequence[float], algebra: RowAlgebra) -> None:
        seen: Counter[float] = Counter()
        sources: dict[tuple[float, int], int] = {}
        self._shared: list[tuple[int, int]] = []  # for each coin, whose tosses it uses, and from which word on
        for chance in chances:
            shift, turn = divmod(seen[chance], _SHARING_DISTANCE)
            seen[chance] += 1
            self._shared.append((sources.setdefault((chance, turn), len(sources)), shift))
        super().__init__([chance for chance, _ in sources], algebra, max(shift for _, shift in self._shared))

    def row(self, coin: int) -> Row:
        source, shift = self._shared[coin]
        if self._chances[source] == 1:
            return self.algebra.everything
        if source not in self._tossed:
            self._toss(source - source % self._block)
        return self._tossed[source][shift : shift + self.algebra.words]
