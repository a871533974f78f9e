"""Asking the real dialogue what it does at some positions, in this process or in several."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import Ask, Dialogue, appraise
from dubio.consultation.runner import PATIENCE
from dubio.model.rulebase import RuleBase
from dubio.publishing.chances import Chances
from dubio.publishing.content import Content, state_content
from dubio.publishing.limits import work_of
from dubio.publishing.moves import Move, Moves
from dubio.publishing.positions import OrderedAnswers, Position, StageEnd
from dubio.support.processes import map_in_processes, packed

_MOST_STAGES = 64  # kept compiled
_TIMED_VISITS = 30  # a slow reasoner shows itself early, and to time one takes two threads
_FEWEST_SHARED = 32  # positions; fewer are not worth the start of other processes


class PageSetup(NamedTuple):
    """The consultation that a page holds."""

    kb: RuleBase
    reasoners: Sequence[str] | None = None
    method: str = "auto"
    lead: str | None = None

    def consultation(self) -> Consultation:
        return Consultation(self.kb, self.reasoners, method=self.method, lead=self.lead)


class Visit(NamedTuple):
    """What the dialogue does at one position."""

    content: Content
    moves: Sequence[Move]
    advises: bool  # whether it gives a verdict, a repair or a decision, and not a question
    work: float


class Visitor:
    """Visits positions. What it finds at one does not depend on where it has been, or on the process that looks."""

    def __init__(self, setup: PageSetup, jobs: int = 1) -> None:
        self._setup = setup
        self._visits = 0
        self._jobs = jobs  # 0 for one a core
        self._first = setup.consultation()
        self._chances = Chances(self._first.panel)
        self._stage = lru_cache(_MOST_STAGES)(self._new_stage)
        self.start = Position((), tuple(self._first.answers.items()))

    def visit(self, position: Position) -> Visit:
        consultation = _with_answers(self._stage(position.earlier), position.answers)
        snapshot = consultation.snapshot
        prompt = Dialogue(consultation).prompt(appraise(snapshot))
        moves = Moves(position, consultation, self._chances).at(prompt)
        work = work_of(snapshot, self._first.kb, len(moves))
        self._visits += 1
        content = state_content(snapshot, prompt, moves, PATIENCE if self._visits <= _TIMED_VISITS else None)
        return Visit(content, moves, not isinstance(prompt, Ask), work)

    def visit_all(self, positions: Sequence[Position]) -> Iterator[Visit]:
        if self._jobs == 1 or len(positions) < _FEWEST_SHARED:
            return map(self.visit, positions)
        return map_in_processes([(self._packed, positions)], self._jobs)

    @cached_property
    def _packed(self) -> bytes:
        return packed(_visit_function, self._setup)

    def _new_stage(self, earlier: tuple[StageEnd, ...]) -> Consultation:
        """A consultation that has been through these stages."""
        if not earlier:
            return self._first
        consultation = _with_answers(self._stage(earlier[:-1]), earlier[-1].answers)
        Dialogue(consultation).reply(earlier[-1].reply)
        return consultation


def _with_answers(consultation: Consultation, answers: OrderedAnswers) -> Consultation:
    """A fork of the consultation with these answers and no others."""
    fork = consultation.fork()
    fork.update(dict.fromkeys(consultation.answers))
    fork.update(dict(answers))
    return fork


def _visit_function(setup: PageSetup) -> Callable[[Position], Visit]:
    return Visitor(setup).visit
