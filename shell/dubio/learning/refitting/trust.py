"""Fitting a base to some of a log's folds, with the trust in its own numbers chosen on those folds alone."""

from collections.abc import Collection

import numpy as np

from dubio.learning.case_log import CaseLog
from dubio.learning.columns import MISSING, Codes
from dubio.learning.refitting.em import CompiledCases, Em, Refit, fittable_model
from dubio.learning.refitting.selection import unlogged_cases
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.support.progress import counted, progress

TRUSTS = (16.0, 4.0, 1.0, 0.25)  # tried in this order, while held-out cases gain by it
# EM stops at a round that gains less than this in log likelihood, for each case.
_LEAST_GAIN = 1e-5
_LEAST_TRIAL_GAIN = 2e-3  # a rough fit is enough to compare two trusts
_MOST_TRIAL_ROUNDS = 20


class FoldedLog:
    """A log that is split into folds, and filled up with the sound cases that it leaves out."""

    def __init__(self, kb: RuleBase, log: CaseLog, fold_of_case: Codes, fair: bool | None) -> None:
        """`fair` says whether the log is a fair sample of all cases, the sound ones too. None leaves it to be seen."""
        self.fold_of_case = fold_of_case
        self.folds = frozenset(fold_of_case.tolist())
        with progress("Preparing the cases"):
            self.unlogged = unlogged_cases(fittable_model(kb), log.columns, fair)
            columns = log.columns
            if self.unlogged:
                unknown = np.full(len(self.unlogged.weights), MISSING, np.int32)
                added = self.unlogged.columns
                columns = {name: np.append(codes, added.get(name, unknown)) for name, codes in columns.items()}
            self._cases = CompiledCases(kb, columns)
        # By the folds that a trial is fitted to: its EM, and each case's log likelihood at each trust so far.
        self._trials: dict[frozenset[int], tuple[Em, list[Array]]] = {}

    def refit(self, without: Collection[int] = (), trust: float | None = None) -> tuple[Refit, Array]:
        """The base refitted without these folds, and each logged case's log likelihood under it."""
        folds = self.folds.difference(without)
        if trust is None:
            trust = self.best_trust(folds)
        em = Em(self._cases, self._weights(folds))
        refit = em.refit(trust, _LEAST_GAIN * len(self.fold_of_case))
        return refit, em.log_likelihoods[: len(self.fold_of_case)]

    def log_likelihoods(self) -> Array:
        """Each logged case's log likelihood under the base as it is."""
        return Em(self._cases, self._weights(())).log_likelihoods[: len(self.fold_of_case)]

    def best_trust(self, folds: frozenset[int]) -> float:
        """The trust under which each of these folds is likeliest, when the base is fitted to the others of them."""
        best_score = -np.inf
        for step in range(len(TRUSTS)):
            held_out = counted(f"Trying a trust of {TRUSTS[step]:g}", sorted(folds))
            score = sum(float(self._weights([fold]) @ self._trial(folds - {fold}, step)) for fold in held_out)
            if score <= best_score:
                return TRUSTS[step - 1]
            best_score = score
        return TRUSTS[-1]

    def _trial(self, folds: frozenset[int], step: int) -> Array:
        """Each case's log likelihood after a fit to these folds, at one of `TRUSTS`. It starts from the one before."""
        if folds not in self._trials:
            self._trials[folds] = Em(self._cases, self._weights(folds)), []
        em, results = self._trials[folds]
        while len(results) <= step:
            em.run(TRUSTS[len(results)], _LEAST_TRIAL_GAIN * len(self.fold_of_case), _MOST_TRIAL_ROUNDS)
            results.append(em.log_likelihoods)
        return results[step]

    def _weights(self, folds: Collection[int]) -> Array:
        """1 for each case in these folds and 0 for the other logged ones, then their share of the unlogged ones."""
        logged = np.isin(self.fold_of_case, list(folds)).astype(float)
        return np.append(logged, self.unlogged.weights * logged.sum()) if self.unlogged else logged
