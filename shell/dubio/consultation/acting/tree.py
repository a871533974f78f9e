"""A decision tree as arrays, averaged out and folded back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.model.tables import Array

NOT_TAKEN = -1  # the last place on a test's axis, after its outcomes


class OptionalTest(NamedTuple):
    """A question that may be asked, at its price, before a decision."""

    name: str
    cost: float
    offered: Mapping[int, NDArray[np.bool_]]  # by depth: the nodes at which it may be asked


class TreeLevel(NamedTuple):
    """The nodes at one depth. Their values leave out the price of the tests that led to them."""

    chance: Array
    value: Array
    by_test: Mapping[int, Array]  # by the place of a test that is offered here: the value of taking it next


@dataclass(frozen=True)
class DecisionTree:
    """The arrays have an axis for each test, and then for each decision and observation in the order that they come."""

    order: tuple[str, ...]
    decisions: frozenset[str]
    chance: Array  # of each leaf, with the decisions at even odds
    utility: Array  # expected at each leaf
    tests: tuple[OptionalTest, ...] = ()

    @cached_property
    def levels(self) -> Sequence[TreeLevel]:
        """The nodes at each depth, from the root down."""
        levels = [TreeLevel(self.chance, np.where(self.chance > 0, self.utility, -np.inf), {})]
        for depth, name in reversed(list(enumerate(self.order))):
            chance, value, _ = levels[-1]
            folded = value.max(-1) if name in self.decisions else _averaged(chance, value, -1)
            levels.append(self._with_best_tests(depth, chance.sum(-1), folded))
        return levels[::-1]

    @property
    def value(self) -> float:
        """The expected utility of the best plan."""
        return float(self.levels[0].value[(NOT_TAKEN,) * len(self.tests)])

    def reordered(self, order: Sequence[str]) -> DecisionTree:
        """The same tree, which must have no tests, with its decisions and observations in another order."""
        axes = [self.order.index(name) for name in order]
        return DecisionTree(tuple(order), self.decisions, self.chance.transpose(axes), self.utility.transpose(axes))

    def _with_best_tests(self, depth: int, chance: Array, value: Array) -> TreeLevel:
        """The level once each node's `value`, that of deciding at once, has been weighed against each test."""
        offered = {axis: test for axis, test in enumerate(self.tests) if depth in test.offered}
        by_test = {}
        for _ in offered:  # each round allows for one more test in a row
            for axis, test in offered.items():
                outcomes = (*[slice(None)] * axis, slice(NOT_TAKEN))
                untested = (*[slice(None)] * axis, slice(NOT_TAKEN, None))
                tested = np.expand_dims(_averaged(chance[outcomes], value[outcomes], axis), axis) - test.cost
                by_test[axis] = np.where(test.offered[depth], tested, -np.inf)
                value[untested] = np.maximum(value[untested], by_test[axis])
        return TreeLevel(chance, value, by_test)


def ratio(numerator: Array, denominator: Array, otherwise: float) -> Array:
    """The quotients, with `otherwise` wherever the denominator is 0."""
    return np.asarray(
        np.divide(numerator, denominator, out=np.full(np.shape(denominator), otherwise), where=denominator > 0)
    )


def _averaged(chance: Array, value: Array, axis: int) -> Array:
    """The expected value over an axis of outcomes. It is minus infinity where none of them is possible."""
    return ratio((chance * np.where(chance > 0, value, 0)).sum(axis), chance.sum(axis), -np.inf)
