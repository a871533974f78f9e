"""Forward chaining over levels, where a level is all the variables at one depth of chaining."""

from collections.abc import Collection, Sequence
from math import inf

import numpy as np

from dubio.reasoners.cf.calculus import certainties_by_value
from dubio.reasoners.cf.compiled import CompiledBase
from dubio.reasoners.cf.evidence import WeightedAnswers
from dubio.reasoners.cf.vectorised.circuit import TRUE, SlotLayout
from dubio.reasoners.cf.vectorised.level import ChainingLevel
from dubio.reasoners.cf.vectorised.traced import TracedVariables
from dubio.support.gc import collector_paused


class VectorisedEngine:
    """Weighs a level again only if one of its variables has new evidence, or a level that it reads has changed.

    What lies on or after a cycle has no depth, and is traced once the levels are weighed.
    """

    def __init__(self, base: CompiledBase, answers: WeightedAnswers) -> None:
        self._base = base
        self._answers = answers
        self._depths = {name: base.depths[name] for name in base.goals if name in base.depths}
        names_by_depth: dict[int, list[str]] = {}
        for name, depth in self._depths.items():
            names_by_depth.setdefault(depth, []).append(name)
        layout = SlotLayout()
        with collector_paused():
            self._levels = [ChainingLevel(base, names, layout) for _, names in sorted(names_by_depth.items())]
        self._traced = TracedVariables(base, answers, layout) if len(self._depths) < len(base.goals) else None
        self._passing = np.zeros(layout.size)
        self._passing[TRUE] = inf if base.threshold < inf else 0.0
        self._beliefs: dict[str, dict[str, float]] = {}
        self._last_asked: tuple[str, ...] = ()
        self._levels_asked: list[ChainingLevel] = []
        self._weigh(set(names_by_depth), ())

    @staticmethod
    def cost(base: CompiledBase) -> float:
        levels = 1 + max(base.depths.values(), default=0)
        traced = sum(len(rules) for name, rules in base.then_rules.items() if name not in base.depths)
        return 12.0 * levels + 0.012 * sum(map(len, base.then_rules.values())) + 1.4 * traced

    def update(self, touched: Collection[str]) -> None:
        answers = self._answers
        stale = set()
        for name in touched:
            if name in self._depths:
                derived = answers.derived_totals(name) if name in answers.contributions else None
                self._levels[self._depths[name]].tell(name, answers.answered.get(name), derived)
                stale.add(self._depths[name])
            else:
                self._beliefs.pop(name, None)
        self._weigh(stale, touched)

    @property
    def has_clash(self) -> bool:
        if self._traced and self._traced.has_clash:
            return True
        return any(level.has_clash for level in self._levels)

    def beliefs(self, names: Sequence[str]) -> dict[str, dict[str, float]]:
        known = self._beliefs
        for level in self._levels_of(tuple(names)):
            known.update(level.changed_beliefs())
        return {name: known.get(name) or self._unreported_belief(name) for name in names}

    def _weigh(self, stale: set[int], touched: Collection[str]) -> None:
        """Weighs the levels at these depths, each deeper one that the changes reach, and then what is traced."""
        changed: set[int] = set()
        for depth, level in enumerate(self._levels):
            if (depth in stale or not changed.isdisjoint(level.depths_read)) and level.weigh(self._passing):
                changed.add(depth)
        if self._traced and self._traced.update(self._passing, touched):
            for name in self._traced.names:
                self._beliefs.pop(name, None)

    def _levels_of(self, names: tuple[str, ...]) -> list[ChainingLevel]:
        """The levels that hold these variables. A consultation asks about the same ones at every step."""
        if names != self._last_asked:
            depths = {self._depths[name] for name in names if name in self._depths}
            self._last_asked = names
            self._levels_asked = [self._levels[depth] for depth in depths]
        return self._levels_asked

    def _unreported_belief(self, name: str) -> dict[str, float]:
        """The CFs of a variable that is in no level, or whose level has never reported it as other than 0."""
        weights = self._base.no_news[name]
        if self._traced and name in self._traced.names:
            weights = self._traced.weights[name]
        elif name not in self._depths:
            weights = self._answers.answered.get(name, weights)
        self._beliefs[name] = certainties_by_value(self._base.kb.variables[name], weights)
        return self._beliefs[name]
