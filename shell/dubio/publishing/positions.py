"""A place in a consultation, as plain data that another process can take up."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from dubio.consultation.dialogue import NextStep, RepairTried
from dubio.model.answers import Answer

OrderedAnswers = tuple[tuple[str, Answer], ...]


class StageEnd(NamedTuple):
    """How an earlier stage ended, with those of its answers that later stages depend on."""

    reply: RepairTried | NextStep
    answers: OrderedAnswers = ()


class Position(NamedTuple):
    """All that the rest of the dialogue depends on."""

    earlier: tuple[StageEnd, ...]
    answers: OrderedAnswers = ()

    @property
    def identity(self) -> Hashable:
        """What is equal for two positions that differ only in the order of their answers."""
        return self.earlier, frozenset(self.answers)

    def with_answers(self, answers: Mapping[str, Answer]) -> "Position":
        return Position(self.earlier, tuple({**dict(self.answers), **answers}.items()))
