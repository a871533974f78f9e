"""The variables on or after a cycle of rules. Their CFs depend on the order of tracing, so arrays cannot hold them."""

from collections.abc import Collection, Mapping

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.cf.calculus import Weights
from dubio.reasoners.cf.compiled import CompiledBase
from dubio.reasoners.cf.emycin import BackwardChaining
from dubio.reasoners.cf.evidence import WeightedAnswers
from dubio.reasoners.cf.vectorised.circuit import SlotLayout


class TracedVariables:
    """Traces them by backward chaining, again only when their evidence or a weight that they read has changed.

    No other variable depends on them, so they are traced in the same order as when the whole base is.
    """

    def __init__(self, base: CompiledBase, answers: WeightedAnswers, layout: SlotLayout) -> None:
        self.names = dict.fromkeys(name for name in base.goals if name not in base.depths)
        self._base = base
        self._answers = answers
        parents = (parent for name in self.names for parent in base.derived.then_parents[name])
        self._read: dict[str, Weights] = {name: base.no_news[name] for name in parents if name not in self.names}
        # Each value of a variable that is read has a cell, with the slots of its weight and of its negation's.
        self._owners: list[str] = []
        self._first_cells: dict[str, int] = {}
        slots = []
        for name, weights in self._read.items():
            self._first_cells[name] = len(self._owners)
            self._owners += [name] * len(weights)
            slots += [layout.variables[name].of_value(value) for value in range(len(weights))]
        self._slots = np.array(slots, np.intp).reshape(-1, 2).T
        self._weights = np.zeros(len(self._owners))
        self._run = BackwardChaining(base, answers, self.names, self._read)

    @property
    def weights(self) -> Mapping[str, Weights]:
        return self._run.weights

    @property
    def has_clash(self) -> bool:
        return bool(self._run.clashes)

    def update(self, passing: Array, touched: Collection[str]) -> bool:
        """Catches up with the array, and with new evidence for the touched variables. False if neither bears on it."""
        weights = passing.take(self._slots[0]) - passing.take(self._slots[1])
        changed = {self._owners[cell] for cell in np.flatnonzero(weights != self._weights).tolist()}
        if not changed and self.names.keys().isdisjoint(touched):
            return False
        self._weights = weights
        by_cell = weights.tolist()
        for name in changed:
            first = self._first_cells[name]
            self._read[name] = tuple(by_cell[first : first + len(self._read[name])])
        self._run = BackwardChaining(self._base, self._answers, self.names, self._read)
        return True
