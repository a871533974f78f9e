"""Top-k accuracy on one case, where tied diagnoses share the credit."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_TIE_TOLERANCE = 1e-12  # scores this close, for their size, are equal


class Credit(NamedTuple):
    """The chance that a true diagnosis is ranked first, or among the first three or ten, if ties are broken by lot."""

    top_1: float = 0.0
    top_3: float = 0.0
    top_10: float = 0.0


def credit(scores: Sequence[float], truth: Sequence[int]) -> Credit:
    """What a ranking by these scores earns, where `truth` holds the indices of the true diagnoses."""
    if not truth:
        return Credit()
    best_true = max(scores[index] for index in truth)
    tolerance = _TIE_TOLERANCE * abs(best_true)
    low, high = best_true - tolerance, best_true + tolerance
    not_behind = [score for score in scores if score >= low]
    ahead = len([score for score in not_behind if score > high])
    tied = len(not_behind) - ahead
    return _credit_by_lot(ahead, tied, tied - len([index for index in truth if scores[index] >= low]))


@lru_cache(maxsize=4096)
def _credit_by_lot(ahead: int, tied: int, tied_and_wrong: int) -> Credit:
    """The credit where so many diagnoses rank ahead of the best true one, and so many tie with it, itself included."""

    def top(k: int) -> float:
        drawn = min(max(k - ahead, 0), tied)  # the places among the first k that are left for the tied
        return 1 - math.comb(tied_and_wrong, drawn) / math.comb(tied, drawn)

    return Credit(top(1), top(3), top(10))


def leaders(scores: Sequence[float]) -> list[int]:
    """The indices of the highest score and of all that tie with it."""
    best = max(scores)
    low = best - _TIE_TOLERANCE * abs(best)
    return [index for index, score in enumerate(scores) if score >= low]
