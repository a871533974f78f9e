"""Fitting a calibration: the powers under which the probabilities best match the truth in held-out cases.

Overconfidence grows with the number of answers, so each case is scored at several *stages* of a rehearsed consultation.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dubio.learning.columns import MISSING, Codes
from dubio.learning.estimation import ValueAxis
from dubio.model.calibration import Calibration
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Mask, log
from dubio.reasoners.probability.calibration import faded, tempered
from dubio.reasoners.probability.information import surprise

_QUESTIONS = (3, 10)  # asked by each stage but the last, which has every answer
_STRIDES = (0.2, 0.1, 0.05)  # of the search
_STANDARD_ERRORS = 1.645  # by which a gain must exceed 0: a one-sided test at 5%
_LEAST_GAIN = 0.001  # in the mean Brier score


class Powers(NamedTuple):
    """The numbers of a `Calibration`."""

    yes: float = 1.0
    no: float = 1.0
    fading: float = 0.0

    def calibration(self, hypothesis: str) -> Calibration | None:
        """These powers for a hypothesis, or None if they would change nothing."""
        return None if self == UNCALIBRATED else Calibration(hypothesis, *self)


UNCALIBRATED = Powers()
_YES, _NO, _BOTH, _FADING = Powers(1, 0), Powers(0, 1), Powers(1, 1), Powers(0, 0, 1)  # the directions of the search
_VALLEY = Powers(2, 2, 1)  # higher powers that fade faster score much the same, so the search must move them together


class HeldOut(NamedTuple):
    """What a base makes of cases that it was not fitted to. The logarithms are by case, stage and diagnosis."""

    log_prior: Array
    log_rest: Array  # the likelihood of the answers other than "no"
    log_all: Array
    counts: Array  # by case and stage: how many answers are other than "no", and how many are "no"
    truth: Codes

    @classmethod
    def joined(cls, folds: Iterable["HeldOut"]) -> "HeldOut":
        """The cases of all these folds together."""
        return cls(*map(np.concatenate, zip(*folds, strict=True)))


def fit_powers(cases: HeldOut, start: Powers = UNCALIBRATED) -> Powers:
    """The powers and fading, each up to 1, with the least Brier score.

    The result is `start` unless the cases show a gain over that, and each further number must show a gain of its own.
    """

    @cache
    def scores(powers: Powers) -> Array:
        yes = faded(powers.yes, powers.fading, cases.counts[..., :1])
        no = faded(powers.no, powers.fading, cases.counts[..., 1:])
        return brier_scores(tempered(cases.log_prior, cases.log_rest, cases.log_all, yes, no), cases.truth)

    alone = [_descend(scores, UNCALIBRATED, [direction]) for direction in (_BOTH, _FADING)]
    candidates = [min(alone, key=lambda powers: scores(powers).sum())]
    candidates.append(_descend(scores, candidates[0], [_BOTH, _FADING, _VALLEY]))
    if cases.counts[..., 1].any():
        candidates.append(_descend(scores, candidates[0], [_YES, _NO, _BOTH]))
        candidates.append(_descend(scores, candidates[1], [_YES, _NO, _BOTH, _FADING, _VALLEY._replace(no=0)]))
    best = start
    for candidate in candidates:
        if is_gain(scores(best) - scores(candidate)):
            best = candidate
    return best


def brier_scores(log_joint: Array, truth: Codes) -> Array:
    """Each case's squared error over the diagnoses, which lie along the last axis; with stages, the mean over those."""
    chances = np.exp(log_joint - log_joint.max(-1, keepdims=True)).reshape(len(truth), -1, log_joint.shape[-1])
    chances /= chances.sum(-1, keepdims=True)
    chances[np.arange(len(truth)), :, truth] -= 1
    return np.asarray((chances**2).sum(-1).mean(-1))


def rehearse(axis: ValueAxis, prior: Array, chances: Array, findings: Sequence[Codes]) -> Mask:
    """Which findings have been asked, by case, stage and finding, if the most informative is always asked next.

    `chances` has each value's probability under each diagnosis, and the findings are taken as independent given that.
    """
    codes = np.stack(findings, axis=1)
    cases = np.arange(len(codes))
    noise = np.add.reduceat(surprise(chances), axis.starts, 1)
    log_belief = np.tile(log(prior), (len(cases), 1))
    asked = np.zeros(codes.shape, bool)
    stages = []
    for number in range(1, max(_QUESTIONS) + 1):
        belief = np.exp(log_belief - log_belief.max(1, keepdims=True))
        belief /= belief.sum(1, keepdims=True)
        bits = np.add.reduceat(surprise(belief @ chances), axis.starts, 1) - belief @ noise
        question = np.where(asked, -np.inf, bits).argmax(1)
        answer = codes[cases, question]
        heard = (answer != MISSING) & ~asked[cases, question]
        log_belief[heard] += log(chances.T[(axis.starts[question] + answer)[heard]])
        asked[cases, question] = True
        if number in _QUESTIONS:
            stages.append(asked.copy())
    return np.stack([*stages, np.ones_like(asked)], axis=1)


def _descend(scores: Callable[[Powers], Array], start: Powers, directions: Sequence[Powers]) -> Powers:
    """Pattern search: steps either way along these directions while that lowers the score, in ever shorter strides."""
    best = start
    for stride in _STRIDES:
        while True:
            steps = [way * np.array(direction) for direction in directions for way in (stride, -stride)]
            near = [Powers(*(abs(best + step).round(2)).tolist()) for step in steps if min(best + step) > -1e-9]
            allowed = [powers for powers in near if powers.yes > 0 and max(powers) <= 1]
            better = min([best, *allowed], key=lambda powers: scores(powers).sum())
            if better == best:
                break
            best = better
    return best


def is_gain(gains: Array, standard_errors: float = _STANDARD_ERRORS) -> bool:
    """Whether the cases' gains in score are worth having, and more than chance would give."""
    if len(gains) < 2:
        return False
    standard_error = gains.std(ddof=1) / math.sqrt(len(gains))
    return bool(gains.mean() > max(standard_errors * standard_error, _LEAST_GAIN))
