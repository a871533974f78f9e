"""Estimates and their error bars, from weighted samples in independent replicates."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, batches, spans
from dubio.reasoners.probability.d_separation import bayes_ball, certain_values
from dubio.reasoners.probability.engine import Evidence, Inference, QuestionBits
from dubio.reasoners.probability.information import information_terms

SEED = 0
REPLICATES = 16
_STUDENT_T = 2.602  # the 99% point of t: with skewed weights, the 97.5% point covers a little under 95%
_UNSEEN = 3.7  # what n samples never met may still have the probability _UNSEEN / n
_FEWEST_EFFECTIVE = 30  # samples, below which their own spread is no guide
_BLOCK_CELLS = 1 << 19  # variables times samples that are worked on at one time


class Estimates(Inference):
    """An inference from samples, which are worth `effective` independent ones. A subclass holds and counts them."""

    exact = False

    def __init__(self, kb: RuleBase, evidence: Evidence, effective: float, log_evidence: float) -> None:
        self.log_evidence = log_evidence
        self.effective = effective
        self._kb = kb
        self._evidence = dict(evidence)
        self._certain = certain_values(evidence)
        self._latest: tuple[Sequence[str], tuple[Array, Array]] | None = None

    @abstractmethod
    def _means_and_spreads(self, variables: Sequence[str]) -> tuple[Array, Array]:
        """For each value of each variable, its estimate, and half the interval that the samples' own spread gives."""

    @abstractmethod
    def _estimated_bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> Array:
        """The bits of questions that are not d-separated from the hypotheses."""

    def marginals(self, variables: Sequence[str]) -> Sequence[Array]:
        estimates, _ = self._counted(variables)
        return self._split(np.minimum(estimates, 1), variables)

    def errors(self, variables: Sequence[str]) -> Sequence[Array]:
        estimates, spreads = self._counted(variables)
        widths = np.maximum(estimates, 1 - estimates)  # which covers everything from 0 to 1
        if self.effective >= _FEWEST_EFFECTIVE:
            widths = np.minimum(spreads + _UNSEEN / self.effective, widths)
        errors = zip(variables, self._split(widths, variables), strict=True)
        return [np.zeros_like(error) if name in self._certain else error for name, error in errors]

    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        """A question that is d-separated from the hypotheses scores exactly 0. The others' bits are estimates."""
        connected = bayes_ball(self._kb.parents, self._kb.children, hypotheses, self._evidence, self._certain).connected
        is_connected = np.array([name in connected for name in questions], bool)
        bits = np.zeros(len(questions))
        if is_connected.any():
            names = [name for name in questions if name in connected]
            bits[is_connected] = self._estimated_bits(names, hypotheses, costs[is_connected])
        return QuestionBits(bits, exact=~is_connected)

    def _counted(self, variables: Sequence[str]) -> tuple[Array, Array]:
        """`_means_and_spreads`, of which the latest are kept, since the bars are asked for after the marginals."""
        if self._latest is None or self._latest[0] != list(variables):
            self._latest = list(variables), self._means_and_spreads(variables)
        return self._latest[1]

    def _spans(self, variables: Sequence[str]) -> list[slice]:
        """Each variable's rows, in a table with a row for each value of each."""
        return spans(len(self._kb.variables[name].values) for name in variables)

    def _split(self, rows: Array, variables: Sequence[str]) -> list[Array]:
        return [rows[span] for span in self._spans(variables)]


class SampledInference(Estimates):
    """Answers queries by weighted averages over samples. A subclass holds the samples, and gives `_chances`.

    The weights sum to 1, and have a row for each replicate.
    """

    def __init__(self, kb: RuleBase, evidence: Evidence, weights: Array, effective: float, log_evidence: float) -> None:
        super().__init__(kb, evidence, effective, log_evidence)
        self._weights = weights

    @abstractmethod
    def _chances(self, variables: Sequence[str], dtype: type[np.floating[Any]] = np.float64) -> Array:
        """The probability of each value of each variable (the rows) in each sample (the columns).

        A leaf has its distribution given the sample's other values (Rao-Blackwell), and the rest have 0 or 1.
        """

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        weighted = self._chances([pivot]) * self._weights.ravel()
        joints = []
        for block in self._blocks(variables):
            for name, rows in zip(block, self._split(self._chances(block) @ weighted.T, block), strict=True):
                joints.append(np.diag(rows.T.sum(1)) if name == pivot else rows.T)
        return joints

    def _means_and_spreads(self, variables: Sequence[str]) -> tuple[Array, Array]:
        sums = self._replicate_sums(variables)
        estimates = sums.sum(1)
        return estimates, self._half_interval(sums - np.outer(estimates, self._weights.sum(1)))

    def _half_interval(self, deviations: Array) -> Array:
        """A multiple of each estimate's standard error, from each replicate's weighted departure from it."""
        return np.asarray(_STUDENT_T * np.sqrt((deviations**2).sum(1) * REPLICATES / (REPLICATES - 1)))

    def _estimated_bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> Array:
        totals = dict.fromkeys(questions, 0.0)
        weights = self._weights.ravel()
        weights = np.where(weights > 1e-15, weights, 0).astype(np.float32)  # subnormal numbers are slow
        for some_hypotheses in self._blocks(hypotheses, 8 * _BLOCK_CELLS):
            weighted = self._chances(some_hypotheses, np.float32)
            weighted *= weights
            for block in self._blocks(questions):
                for name, bits in zip(block, self._jackknifed_bits(block, some_hypotheses, weighted), strict=True):
                    totals[name] += bits
        return np.maximum(list(totals.values()), 0)

    def _jackknifed_bits(self, questions: Sequence[str], hypotheses: Sequence[str], weighted: Array) -> Array:
        """The questions' bits, given the hypotheses' chances times the samples' weights.

        Noise looks like information, and twice as much so in half the samples. That difference is taken off.
        """
        rows = self._spans(questions)
        columns = self._spans(hypotheses)
        samples = zip(np.hsplit(self._chances(questions, np.float32), 2), np.hsplit(weighted, 2), strict=True)
        halves = [(of_questions @ of_hypotheses.T).astype(float) for of_questions, of_hypotheses in samples]
        for name in set(questions).intersection(hypotheses):  # a variable always agrees with itself
            with_itself = rows[questions.index(name)], columns[hypotheses.index(name)]
            for joint in halves:
                joint[with_itself] = np.diag(joint[with_itself].sum(1))

        def bits_times_weight(joint: Array) -> Array:
            marginals = joint[rows[0]].sum(0) / max(joint[rows[0], columns[0]].sum(), 1e-300)
            return np.asarray(information_terms(joint.T, marginals, [column.start for column in columns]).sum(0))

        first, second = halves
        terms = 2 * bits_times_weight(first + second) - bits_times_weight(first) - bits_times_weight(second)
        return np.add.reduceat(terms, [row.start for row in rows])

    def _replicate_sums(self, variables: Sequence[str]) -> Array:
        """The weight of each value of each variable (the rows) in each replicate (the columns)."""
        sums = [np.empty((0, REPLICATES))]
        for block in self._blocks(variables):
            chances = self._chances(block).reshape(-1, *self._weights.shape)
            sums.append(np.einsum("vrs,rs->vr", chances, self._weights))
        return np.concatenate(sums)

    def _blocks(self, variables: Sequence[str], cells: int = _BLOCK_CELLS) -> Iterator[Sequence[str]]:
        """The variables, a few at a time, so that their chances stay small."""
        return (variables[batch] for batch in batches(len(variables), cells // self._weights.size))


def resample(weights: Array, count: int, rng: np.random.Generator) -> Indices:
    """Systematic resampling: the positions of `count` equally weighted samples that stand for these weighted ones."""
    cumulative = weights.cumsum()
    lots = (np.arange(count) + rng.random()) / count * cumulative[-1]
    return np.asarray(np.searchsorted(cumulative[:-1], lots, "right"))


def effective_size(weights: Array) -> float:
    """How many equally weighted samples these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def log_mean_error(by_replicate: Array) -> float:
    """Half the 95% interval of the logarithm of the mean of some weights, from their sum in each replicate."""
    return float(_STUDENT_T * by_replicate.std(ddof=1) / (by_replicate.mean() * np.sqrt(len(by_replicate))))
