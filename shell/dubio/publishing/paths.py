"""Working out the dialogue in advance, likeliest paths first.

A state is a set of answers, after some repairs or steps of time. The real `Dialogue` says what is put to the user in
it, and each reply leads to another state. Paths that come to the same state share it.
"""

from __future__ import annotations

import heapq
import random
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from dubio.model.errors import InputError
from dubio.publishing.limits import Budget
from dubio.publishing.moves import FIXED_KEY
from dubio.publishing.pool import Pool
from dubio.publishing.positions import Position
from dubio.publishing.visiting import Visit, Visitor
from dubio.support.graphs import strong_components
from dubio.support.progress import progress

_ALWAYS_WORKED = 1000  # states, so a dialogue that has no more is on its page whole
_ENOUGH = 0.995  # the share of cases at which a larger page stops growing
_BATCH_SHARE = 1 / 16  # of the states so far: so many more are visited at once
_NEGLIGIBLE = 1e-8  # a weight that would not change the order of the work
_TRIALS = 12  # cases that are followed before the rest is worked out
_TRIALS_TO_PASS = 3  # so many of them must come to some advice on a path that the page is likely to hold
_TRIALS_SHARE = 0.03  # of the budget, which is the most that they may spend


class Exit(NamedTuple):
    """A move, with the state that it leads to."""

    key: str
    to: State
    chance: float
    weight: float


@dataclass(eq=False, slots=True)
class State:
    """A place in the dialogue. It is worked out once it has its `content`."""

    position: Position
    route: tuple[int, ...]  # the number of each exit on the first path that led here
    weight: float = 0.0  # of all the known paths that lead here
    content: int | None = None  # its place in the pool
    advises: bool = False
    exits: list[Exit] = field(default_factory=list)

    @property
    def is_worked(self) -> bool:
        return self.content is not None

    @property
    def ends(self) -> bool:
        """Whether a drawn case is over here. With steps of time, it is over when its first step is."""
        return self.advises and not any(exit.chance for exit in self.exits)


class PageCoverage(NamedTuple):
    """The shares of drawn cases that stay on the page."""

    to_advice: float  # as far as their first verdict, repair or decision
    to_end: float  # through every repair and decision


class Paths:
    """The states of a consultation that have been worked out, and those that wait their turn."""

    def __init__(self, visitor: Visitor, budget: Budget) -> None:
        self.worked: list[State] = []  # the first is where the dialogue starts
        self.pool = Pool()
        self._visitor = visitor
        self._budget = budget
        self._start = State(visitor.start, ())
        self._states: dict[Hashable, State] = {visitor.start.identity: self._start}
        self._waiting: list[tuple[float, int, State]] = []  # a heap, with an entry for each weight that a state has had
        self._order = count()
        self._add_weight(self._start, 1.0)

    def work_out(self) -> None:
        """Works out the heaviest states until the budget is spent, or nearly all cases reach their end.

        Raises `InputError` early if the budget is the usual one, and would leave most cases without any advice.
        """
        if not self._budget.chosen and not self._is_promising():
            raise InputError(
                "this base is too large for a page: most cases would leave the paths that can be worked out in "
                "advance. Publish a smaller base, or ask for the likeliest paths all the same, as with --states 500"
            )
        # joblib warns of the work that an interruption leaves undone.
        quietly = warnings.catch_warnings(action="ignore", category=UserWarning)
        with quietly, progress("Working out states", self._budget.states_left()) as advance:
            while not self._has_enough() and (batch := self._heaviest()):
                self._work(batch, advance)

    def coverage(self) -> PageCoverage:
        return PageCoverage(self._share_reaching(attrgetter("advises")), self._share_reaching(attrgetter("ends")))

    def _share_reaching(self, is_goal: Callable[[State], bool]) -> float:
        onward = {state: [e.to for e in state.exits if e.chance and e.to.is_worked] for state in self.worked}
        shares: dict[State, float] = {}
        for (state,) in strong_components(onward):  # each comes after those that it leads to
            shares[state] = 1.0 if is_goal(state) else sum(e.chance * shares.get(e.to, 0.0) for e in state.exits)
        return min(shares[self._start], 1.0)

    def _has_enough(self) -> bool:
        if self._budget.chosen or len(self.worked) < _ALWAYS_WORKED:
            return False
        return self._share_reaching(attrgetter("ends")) >= _ENOUGH

    def _is_promising(self) -> bool:
        """Whether enough of a few drawn cases come to some advice on paths so likely that the budget reaches them."""
        rng = random.Random(0)
        tried = passed = 0
        with progress("Trying a few cases"):
            while tried < _TRIALS and passed < _TRIALS_TO_PASS and self._budget.states_left(_TRIALS_SHARE):
                tried += 1
                if self._passes_trial(rng):
                    passed += 1
        return passed > 0 and passed / tried >= _TRIALS_TO_PASS / _TRIALS

    def _passes_trial(self, rng: random.Random) -> bool:
        """Follows one drawn case to its first advice, for as long as its path is likely enough for the page."""
        state = self._start
        chance = 1.0
        while chance * self._budget.states() >= 1:
            if not state.is_worked:
                if not self._budget.states_left(_TRIALS_SHARE):
                    break
                self._work([state])
            if state.advises:
                return True
            (taken,) = rng.choices(state.exits, [exit.chance for exit in state.exits])
            state = taken.to
            chance *= taken.chance
        return False

    def _heaviest(self) -> list[State]:
        """The next batch. Neighbours stand together in it, since the reasoners redo only what an answer touches."""
        size = min(1 + int(len(self.worked) * _BATCH_SHARE), self._budget.states_left())
        batch: set[State] = set()
        while self._waiting and len(batch) < size:
            _, _, state = heapq.heappop(self._waiting)
            if not state.is_worked:
                batch.add(state)
        return sorted(batch, key=attrgetter("route"))

    def _work(self, states: Sequence[State], advance: Callable[[], None] = lambda: None) -> None:
        for state, visit in zip(states, self._visitor.visit_all([state.position for state in states]), strict=True):
            self._record(state, visit)
            advance()
        # Whoever is told to try a repair can always say that it worked.
        fixed = dict.fromkeys(exit.to for state in states for exit in state.exits if exit.key == FIXED_KEY)
        if unworked := [state for state in fixed if not state.is_worked]:
            self._work(unworked, advance)

    def _record(self, state: State, visit: Visit) -> None:
        """Keeps what the dialogue does in a state, and puts the states that follow in the queue."""
        state.content = self.pool.add(visit.content)
        state.advises = visit.advises
        self.worked.append(state)
        self._budget.spend(visit.work)
        for number, move in enumerate(visit.moves):
            to = self._states.setdefault(move.to.identity, State(move.to, (*state.route, number)))
            state.exits.append(Exit(move.key, to, move.chance, move.weight))
            self._add_weight(to, state.weight * move.weight)

    def _add_weight(self, first: State, weight: float) -> None:
        """Adds the weight of a path to the state that it leads to, and passes it on to those that follow."""
        arriving = [(first, weight)]
        while arriving:
            state, added = arriving.pop()
            state.weight += added
            if not state.is_worked and added:
                heapq.heappush(self._waiting, (-state.weight, next(self._order), state))
            elif added > _NEGLIGIBLE:
                arriving += [(exit.to, added * exit.weight) for exit in state.exits]
