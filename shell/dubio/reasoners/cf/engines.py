"""The engines that compute certainty factors, and the choice between them. All give the same beliefs."""

from collections.abc import Collection, Sequence
from typing import Protocol

from dubio.reasoners.cf.arrays import MANY_VALUES
from dubio.reasoners.cf.calculus import certainties_by_value
from dubio.reasoners.cf.compiled import CompiledBase
from dubio.reasoners.cf.emycin import BackwardChaining
from dubio.reasoners.cf.evidence import WeightedAnswers
from dubio.reasoners.cf.vectorised.engine import VectorisedEngine


class CertaintyEngine(Protocol):
    """Keeps the CFs of a base up to date with a changing set of answers."""

    def __init__(self, base: CompiledBase, answers: WeightedAnswers) -> None: ...

    @staticmethod
    def cost(base: CompiledBase) -> float:
        """Roughly how many microseconds one answer takes. Only the ratios between engines matter."""

    def update(self, touched: Collection[str]) -> None:
        """Catches up after the answers or derived totals of these variables have changed."""

    @property
    def has_clash(self) -> bool:
        """Whether certainties contradict each other at some variable."""

    def beliefs(self, names: Sequence[str]) -> dict[str, dict[str, float]]:
        """The CF of each value of these variables."""


class TextbookEngine:
    """Backward chaining, run afresh for each set of answers."""

    def __init__(self, base: CompiledBase, answers: WeightedAnswers) -> None:
        self._base = base
        self._answers = answers
        self._run: BackwardChaining | None = None

    @staticmethod
    def cost(base: CompiledBase) -> float:
        rules = sum(map(len, base.then_rules.values()))
        sizes = (len(base.kb.variables[name].values) for name in base.goals)
        return 1.4 * rules + 1.5 * len(base.kb.hypotheses) + sum(size for size in sizes if size >= MANY_VALUES)

    def update(self, touched: Collection[str]) -> None:
        if touched:
            self._run = None

    @property
    def has_clash(self) -> bool:
        return bool(self._current_run().clashes)

    def beliefs(self, names: Sequence[str]) -> dict[str, dict[str, float]]:
        variables, weights = self._base.kb.variables, self._current_run().weights
        return {name: certainties_by_value(variables[name], weights[name]) for name in names}

    def _current_run(self) -> BackwardChaining:
        if self._run is None:
            self._run = BackwardChaining(self._base, self._answers, self._base.goals)
        return self._run


ENGINES: tuple[type[CertaintyEngine], ...] = (TextbookEngine, VectorisedEngine)


def choose_engine(base: CompiledBase) -> type[CertaintyEngine]:
    """The cheapest engine. Engines round differently, so the answers play no part in the choice."""
    return min(ENGINES, key=lambda engine: engine.cost(base))
