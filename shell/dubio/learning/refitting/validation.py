"""Refitting a base only where held-out cases show a gain.

Each fold is scored on a base that was refitted without it, at a trust that was also chosen without it (nested
cross-validation). So the score after the refit owes nothing to the cases on which it is measured.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from dubio.learning.calibration import is_gain
from dubio.learning.case_log import CaseLog
from dubio.learning.columns import Codes
from dubio.learning.cross_validation import FOLDS, stratified_folds
from dubio.learning.refitting.em import Refit
from dubio.learning.refitting.expectation import distinct_rows
from dubio.learning.refitting.recalibration import recalibrate
from dubio.learning.refitting.scores import CaseScore, score_cases
from dubio.learning.refitting.selection import UnloggedCases
from dubio.learning.refitting.trust import FoldedLog
from dubio.model.calibration import Calibration
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices
from dubio.support.progress import counted, progress

FEWEST_CASES = 20  # with fewer, the test of a gain is not to be relied on
# By how much the log loss must fall. The folds' refits share most of their cases, so the scores vary more than their
# standard error says, and the usual 1.645 lets harmful refits through.
_STANDARD_ERRORS = 3.0
_MOST_TRIED = 3000  # of a larger log, so many are drawn for the cross-validation


class RefitEffect(Enum):
    """What the held-out cases say of a refit."""

    GAIN = auto()
    TOO_FEW_CASES = auto()
    NO_CLEAR_GAIN = auto()
    FEWER_RIGHT = auto()
    NOT_REFITTABLE = auto()


@dataclass(frozen=True)
class HeldOutScore:
    """How a base did on cases that it was not fitted to."""

    log_losses: Array  # by case: of its diagnosis or, if no case has one, of all its values
    diagnosed: Sequence[CaseScore]

    @property
    def right(self) -> float:
        return sum(score.right for score in self.diagnosed)


class RefitTrial:
    """The scores of a base before and after a refit to a log, by cross-validation."""

    def __init__(self, kb: RuleBase, log: CaseLog, fair: bool | None = None, trust: float | None = None) -> None:
        """`fair` says whether the log is a fair sample, and `trust` fixes the trust. Either is found if it is None."""
        self.kb = kb
        self.log = _sample(log)
        self.after: HeldOutScore | None = None
        self.unlogged: UnloggedCases | None = None  # the sound cases with which a log of failures was filled up
        self.obstacle: InputError | None = None  # why no refit could be tried
        self._whole_log = log
        self._fair = fair
        self._trust = trust
        self._folded: FoldedLog | None = None
        self._held_out: list[Indices] = []
        self._fold_bases: list[RuleBase] = []
        try:
            if len(log):
                self._folded = FoldedLog(kb, self.log, folds_by_diagnosis(kb, self.log, FOLDS, seed=0), fair)
        except InputError as error:
            self.obstacle = error
        if self._folded:
            self.unlogged = self._folded.unlogged
            self.after = self._cross_validate(self._folded)

    @cached_property
    def before(self) -> HeldOutScore:
        """The score of the base as it is."""
        scores = list(score_cases(self.kb, self.log, counted("Scoring cases", range(len(self.log)))))
        return _held_out_score(scores, self._folded.log_likelihoods() if self._folded else np.empty(0))

    @property
    def effect(self) -> RefitEffect:
        before, after = self.before, self.after
        if self.obstacle:
            return RefitEffect.NOT_REFITTABLE
        if after is None or len(before.log_losses) < FEWEST_CASES:
            return RefitEffect.TOO_FEW_CASES
        if not is_gain(before.log_losses - after.log_losses, _STANDARD_ERRORS):
            return RefitEffect.NO_CLEAR_GAIN
        lost = np.array([old.right - new.right for old, new in zip(before.diagnosed, after.diagnosed, strict=True)])
        # Near ties fall either way, so a loss within one standard error is no sign of harm.
        return RefitEffect.FEWER_RIGHT if lost.any() and lost.sum() >= np.linalg.norm(lost) else RefitEffect.GAIN

    def result(self) -> tuple[RuleBase, Refit | None]:
        """The base to go on with, and the refit to all the cases, if it shows a gain or its trust was fixed."""
        folded = self._folded
        if folded is None:
            return self.kb, None
        if self._trust is None and self.effect is not RefitEffect.GAIN:
            return replace(self.kb, calibration=self._calibration([self.kb] * len(self._held_out))), None
        trust = folded.best_trust(folded.folds) if self._trust is None else self._trust
        if len(self.log) < len(self._whole_log):
            folded = FoldedLog(self.kb, self._whole_log, np.zeros(len(self._whole_log), np.int32), self._fair)
        with progress("Refitting"):
            refit, _ = folded.refit(trust=trust)
        return replace(refit.kb, calibration=self._calibration(self._fold_bases)), refit

    def _cross_validate(self, folded: FoldedLog) -> HeldOutScore:
        log_likelihoods = np.empty(len(self.log))
        diagnosed: list[CaseScore] = []
        for fold in counted("Testing a refit, fold by fold", sorted(folded.folds)):
            cases = np.flatnonzero(folded.fold_of_case == fold)
            refit, by_case = folded.refit([fold], self._trust)
            self._held_out.append(cases)
            self._fold_bases.append(refit.kb)
            log_likelihoods[cases] = by_case[cases]
            diagnosed += score_cases(refit.kb, self.log, counted("Scoring cases", cases.tolist()))
        return _held_out_score(sorted(diagnosed), log_likelihoods)

    def _calibration(self, fold_bases: Sequence[RuleBase]) -> Calibration | None:
        columns = (self.log.subset(cases).columns for cases in self._held_out)
        return recalibrate(self.kb, zip(fold_bases, columns, strict=True))


def _sample(log: CaseLog) -> CaseLog:
    """The whole log or, if it is large, a fixed random sample of it."""
    if len(log) <= _MOST_TRIED:
        return log
    return log.subset(np.sort(np.random.default_rng(0).choice(len(log), _MOST_TRIED, replace=False)))


def folds_by_diagnosis(kb: RuleBase, log: CaseLog, folds: int, seed: int) -> Codes:
    """Each case's fold, with each diagnosis spread evenly over them."""
    labels = np.zeros(len(log), np.intp)
    if kb.hypotheses:
        _, labels = distinct_rows(np.stack([log.columns[name] for name in kb.hypotheses], axis=1))
    return stratified_folds(labels.astype(np.int32), folds, seed)


def _held_out_score(diagnosed: Sequence[CaseScore], log_likelihoods: Array) -> HeldOutScore:
    if diagnosed:
        return HeldOutScore(np.array([score.log_loss for score in diagnosed]), diagnosed)
    return HeldOutScore(-log_likelihoods, ())
