"""The earlier stages of a consultation. One ends when time moves on a step, or when a repair is tried."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from dubio.consultation.acting.repairs import Fault
from dubio.model.answers import Answers
from dubio.model.tables import Array
from dubio.model.variables import Variable

Written = Mapping[str, str | Mapping[str, float]]  # answers as a file holds them


class StageRecord(NamedTuple):
    """A stage as a file holds it, in names, so that it outlives an edit of the rules."""

    answers: Written
    tried: tuple[str, str] | None = None  # the variable and its faulty value; None for a step of time
    worked: bool = False
    quotes: Mapping[str, str] = MappingProxyType({})  # by variable: the line of a log that answered it


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Stage:
    """A stage that has ended. It is linked to the one before it, so that adding one copies nothing."""

    before: Stage | None
    record: StageRecord
    answers: Answers
    steps: int  # of time, up to and including this stage
    fault: Fault | None = None
    carried: tuple[Variable, ...] = ()  # the `previous` variables that the next stage starts from
    approximate: bool = False  # whether those rest on sampling
    probabilities: Mapping[str, Array] = field(default_factory=dict)  # of the hypotheses, as a step of time ended


def latest_first(stage: Stage | None) -> Iterator[Stage]:
    """This stage and all those before it."""
    while stage is not None:
        yield stage
        stage = stage.before


def repairs_tried(stage: Stage | None) -> list[Fault]:
    """The faults whose repairs were tried up to and including this stage, first to last."""
    return [s.fault for s in latest_first(stage) if s.fault][::-1]
