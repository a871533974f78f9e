"""The values that evidence implies through the zeros of the tables, such as each input of an OR that is known false.

A variable whose value is implied can be cut out of a tree just as an answered one can. The method is arc consistency,
from each variable whose values have been narrowed up to its parents.
"""

import math
from functools import cache

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Mask, grid
from dubio.reasoners.probability.cpd import conditional
from dubio.reasoners.probability.engine import Evidence, ZeroProbability

_MOST_CELLS = 4096  # of a table that is searched for zeros


class Implications:
    """Holds where each table that it has met is 0."""

    def __init__(self, kb: RuleBase) -> None:
        self._kb = kb
        self._support = cache(self._find_support)
        self._certainty = cache(_certainty)  # the same array each time, by which a tree sees that nothing changed

    def completed(self, evidence: Evidence) -> Evidence:
        """The evidence, and a certain answer for other variables that it leaves one value. Raises `ZeroProbability`."""
        possible: dict[str, Mask] = {name: likelihood > 0 for name, likelihood in evidence.items()}
        narrowed_children: dict[str, set[str]] = {}
        waiting = set(evidence)
        while waiting:
            child = waiting.pop()
            if self._support(child) is None:
                continue
            for parent in self._kb.parents[child]:
                narrowed_children.setdefault(parent, set()).add(child)
            for name in self._narrow(child, possible):
                waiting.add(name)
                waiting.update(narrowed_children.get(name, ()))
        implied = {
            name: self._certainty(len(values), int(values.argmax()))
            for name, values in sorted(possible.items())
            if name not in evidence and np.count_nonzero(values) == 1
        }
        return {**evidence, **implied} if implied else evidence

    def _narrow(self, child: str, possible: dict[str, Mask]) -> list[str]:
        """Strikes out the values that no possible cell of one table has. Returns the variables that lost any."""
        family = (*self._kb.parents[child], child)
        cells = self._support(child)
        assert cells is not None
        for name, values in grid(family, cells.shape).items():
            if name in possible:
                cells = cells & possible[name][values]
        if not cells.any():
            raise ZeroProbability
        narrowed = []
        for name, size, values in zip(family, cells.shape, cells.nonzero(), strict=True):
            left = np.bincount(values, minlength=size) > 0
            if np.count_nonzero(left) < (np.count_nonzero(possible[name]) if name in possible else size):
                possible[name] = left
                narrowed.append(name)
        return narrowed

    def _find_support(self, name: str) -> Mask | None:
        """Where a variable's table is above 0. None if it is so everywhere, has no parents or is too large."""
        parents = self._kb.parents[name]
        shape = [len(self._kb.variables[member].values) for member in (*parents, name)]
        if not parents or math.prod(shape) > _MOST_CELLS:
            return None
        support = conditional(self._kb, name, grid(parents, shape[:-1])) > 0
        return None if support.all() else np.broadcast_to(support, shape)


def _certainty(size: int, value: int) -> Array:
    return np.eye(1, size, value).ravel()
