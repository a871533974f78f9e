"""Beliefs, the scales that they are measured on, and how they read."""

from collections.abc import Mapping, Sequence
from enum import Enum

from dubio.support.wording import marked, percent

Belief = float | str | tuple[float, float]
Beliefs = Mapping[str, Mapping[str, Belief]]  # by variable, then by value
Bounds = Mapping[str, Sequence[tuple[float, float]]]  # by variable: the least and the greatest belief in each value
_WORD_STRENGTHS = {"all": 1.0, "some": 0.5, "undecided": 0.25}


class Scale(Enum):
    """What a reasoner's beliefs are, and so how they are drawn."""

    PROBABILITY = "probability"  # a float in [0, 1]
    CHANGE = "change"  # a float in [-1, 1], where 0 is no news
    DEGREE = "degree"  # a float in [0, 1] that is no probability
    INTERVAL = "interval"  # a lower and an upper bound in [0, 1]
    WORD = "word"


def belief_strength(belief: Belief) -> float:
    """A belief as one number to rank by, at most 1. An interval counts by its lower bound, and a strange word as 0."""
    if isinstance(belief, tuple):
        return belief[0]
    if isinstance(belief, str):
        return _WORD_STRENGTHS.get(belief, 0.0)
    return belief


def belief_text(belief: Belief, scale: Scale, error: float | None = None, exact: bool = True) -> str:
    """A belief as a table shows it. `error` is half the 95% interval of one that was sampled."""
    if isinstance(belief, str):
        text = belief
    elif isinstance(belief, tuple):
        text = f"{belief[0]:.2f} to {belief[1]:.2f}"
    elif scale is Scale.PROBABILITY:
        return percent(belief, exact, error or 0.0)
    elif not round(belief, 2):
        text = "0.00"
    else:
        text = f"{belief:+.2f}" if scale is Scale.CHANGE else f"{belief:.2f}"
    return marked(text, exact and not error)
