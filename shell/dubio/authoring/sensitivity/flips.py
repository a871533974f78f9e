"""Finding the value at which one parameter flips the verdict, by reasoning again on edited copies of the base."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dubio.authoring.parameters import Parameter
from dubio.authoring.sensitivity.bounds import ParameterBound
from dubio.model.tables import Array

TIE = 1e-9  # a smaller lead is none
_EDGE = 1e-9  # how near to 0 and 1 a parameter is taken. At those, a rule would be off or strict
_STOPS = (0.5, 1.2, 2.2, 3.5, 5.0)  # the moves in log odds at which a parameter whose effect may turn back is tried
_STOPS_FROM_CERTAINTY = (0.01, 0.2, 0.6)  # the moves in probability for such a parameter that is 0 or 1
_SURE_BARS = 2  # the lead, in error bars, that is aimed at to confirm which side leads near a sampled tie
_MOST_STEPS = 60  # of narrowing a flip point down


class OutOfTime(Exception):
    """The search has used up its seconds."""


class Standing(NamedTuple):
    """The contenders' probabilities or expected utilities. The first is the one that leads with nothing changed."""

    scores: Array
    errors: Array  # the scores' bars, which are 0 where nothing was sampled
    log_evidence: float  # the logarithm of the answers' probability
    exact: bool

    @property
    def rival(self) -> int:
        """The position of the best contender other than the first."""
        return 1 + int(self.scores[1:].argmax())

    @property
    def lead(self) -> float:
        """The first contender's lead over its rival, relative to their scores. Negative once it is overtaken."""
        leader, rival = float(self.scores[0]), float(self.scores[self.rival])
        if not math.isfinite(rival):
            return 1.0
        return (leader - rival) / (max(abs(leader), abs(rival)) or 1)

    @property
    def holds(self) -> bool:
        """Whether the first contender leads by more than sampling could account for."""
        return self.tilted(-1).lead > TIE

    @property
    def flipped(self) -> bool:
        """Whether a rival leads by more than sampling could account for."""
        return self.tilted(1).lead < -TIE

    def tilted(self, bars: float) -> Standing:
        """The standing with the first score raised by so many of its bars, and the rivals' lowered."""
        shifts = -bars * self.errors
        shifts[0] = bars * self.errors[0]
        return self._replace(scores=self.scores + shifts)

    def changed(
        self, places: Sequence[int], scores: Sequence[float], errors: Sequence[float], log_evidence: float, exact: bool
    ) -> Standing:
        """The standing with other scores for the contenders in these places."""
        changed = Standing(self.scores.copy(), self.errors.copy(), log_evidence, self.exact and exact)
        changed.scores[places] = scores
        changed.errors[places] = errors
        return changed


class SearchPoint(NamedTuple):
    """A value of a parameter, and how the contenders stand there."""

    value: float
    standing: Standing


class Flip(NamedTuple):
    """The value at which a rival draws level."""

    value: float
    rival: int  # its position among the contenders
    between: tuple[float, float] | None  # if sampled: the nearest values, in order, at which each side surely leads


class FlipSearch:
    """Searches for flip points until the thread's clock passes a deadline. `standing_at` reasons on an edited base."""

    def __init__(
        self, unchanged: Standing, standing_at: Callable[[Parameter, float], Standing], deadline: float
    ) -> None:
        self.unchanged = unchanged
        self._standing_at = standing_at
        self._deadline = deadline

    @property
    def out_of_time(self) -> bool:
        return time.thread_time() > self._deadline

    def nearest_flip(self, bound: ParameterBound, reach: float) -> Flip | None:
        """The nearest value at which a rival draws level, within `reach` in log odds. Raises `OutOfTime`."""
        nearest = None
        for least, sign in sorted([(bound.down, -1), (bound.up, 1)]):
            if bound.proven and least >= reach:
                continue
            stops = _stops(bound, sign, least if bound.proven else 0.0, reach)
            if not self.unchanged.exact:  # sampling is too slow to look for a flip that comes and goes
                stops = stops[-1:]
            if flip := self._first_flip(bound, stops):
                nearest = flip
                reach = log_odds_distance(bound.value, flip.value)
        return nearest

    def _first_flip(self, bound: ParameterBound, stops: list[float]) -> Flip | None:
        """Tries the parameter at each stop in turn, and narrows down on the first flip that it passes."""
        held = SearchPoint(bound.value, self.unchanged)
        for value in stops:
            point = self._at(bound.parameter, value)
            if point.standing.flipped:
                return self._narrow_down(bound.parameter, held, point)
            if point.standing.holds or not point.standing.errors.any():
                held = point
        return None

    def _narrow_down(self, parameter: Parameter, held: SearchPoint, flipped: SearchPoint) -> Flip:
        """The tie between a point where the verdict holds and one where it has flipped, by false position.

        For a linear parameter the first step lands on it. Every third step bisects, so that any other converges too.
        """
        for step in range(_MOST_STEPS):
            if step % 3 == 2:
                value = _from_log_odds((_log_odds(held.value) + _log_odds(flipped.value)) / 2)
            else:
                value = _interpolated_tie(held, flipped)
            point = self._at(parameter, value)
            standing = point.standing
            sampled = any(each.standing.errors.any() for each in (held, point, flipped))
            if not sampled and abs(standing.lead) < 1e-7:
                return Flip(value, standing.rival, None)
            if sampled and not (standing.holds or standing.flipped):
                ends = self._sure_near(parameter, point, held), self._sure_near(parameter, point, flipped)
                return Flip(value, flipped.standing.rival, (min(ends), max(ends)))
            if standing.lead < 0:
                flipped = point
            else:
                held = point
            if log_odds_distance(held.value, flipped.value) < (0.1 if sampled else 1e-5):
                break
        ends = held.value, flipped.value
        return Flip(flipped.value, flipped.standing.rival, (min(ends), max(ends)) if sampled else None)

    def _sure_near(self, parameter: Parameter, tie: SearchPoint, sure: SearchPoint) -> float:
        """A value on the way from a sampled tie to a point where one side surely leads, at which it still does."""
        bars = -_SURE_BARS if sure.standing.holds else _SURE_BARS
        at_tie, at_sure = (SearchPoint(value, standing.tilted(bars)) for value, standing in (tie, sure))
        if at_tie.standing.lead * at_sure.standing.lead >= 0:
            return sure.value
        value = _interpolated_tie(*sorted([at_tie, at_sure], key=lambda point: -point.standing.lead))
        standing = self._at(parameter, value).standing
        same_side = standing.holds if sure.standing.holds else standing.flipped
        return value if same_side else sure.value

    def _at(self, parameter: Parameter, value: float) -> SearchPoint:
        if self.out_of_time:
            raise OutOfTime
        return SearchPoint(value, self._standing_at(parameter, value))


def log_odds_distance(first: float, second: float) -> float:
    """The natural logarithm of the factor between the odds of two probabilities."""
    return abs(_log_odds(first) - _log_odds(second))


def _stops(bound: ParameterBound, sign: int, least: float, reach: float) -> list[float]:
    """The values at which to try a parameter in one direction, nearest first, given the moves that may flip it.

    A linear one is tried only at the far end: if the verdict holds there, it holds all the way.
    """
    start = bound.value
    moves = [] if bound.linear else [move for move in _STOPS if least < move < reach]
    if 0 < start < 1:
        values = [_from_log_odds(_log_odds(start) + sign * move) for move in (*moves, reach)]
    else:
        on_the_way = _STOPS_FROM_CERTAINTY if moves else ()
        values = [abs(start - move) for move in (*on_the_way, 1 - _EDGE)]
    return [value for value in dict.fromkeys(values) if (value - start) * sign > 0]


def _interpolated_tie(held: SearchPoint, flipped: SearchPoint) -> float:
    """Where the first rival would draw level if each score, times the answers' probability, were linear."""
    scale = max(held.standing.log_evidence, flipped.standing.log_evidence)

    def margins(standing: Standing) -> Array:
        return np.asarray((standing.scores[0] - standing.scores[1:]) * math.exp(standing.log_evidence - scale))

    before, after = margins(held.standing), margins(flipped.standing)
    overtaking = (after < 0) & np.isfinite(before)
    share = float((before[overtaking] / (before[overtaking] - after[overtaking])).min(initial=1.0))
    value = held.value + max(share, 0.0) * (flipped.value - held.value)
    return min(max(value, 1e-300), 1 - 1e-15)


def _log_odds(p: float) -> float:
    if not 0 < p < 1:
        p = abs(p - _EDGE)  # just inside the interval
    return math.log(p) - math.log1p(-p)


def _from_log_odds(log_odds: float) -> float:
    p = 0.5 + math.tanh(log_odds / 2) / 2  # the logistic function, in a form that cannot overflow
    return min(max(p, _EDGE), 1 - _EDGE)
