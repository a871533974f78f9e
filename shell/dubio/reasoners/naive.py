"""Naive Bayes: each answer moves the odds as it would if it were the only one.

    P(h | e1 ... en) is in proportion to P(h) * product of P(h | e) / P(h) over the answers e

By Bayes' rule each ratio is in proportion to the likelihood P(e | h). The shared probability model supplies them.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dubio.model.answers import Answer, Answers
from dubio.model.document import Block, Grid, Paragraph
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.context import Context
from dubio.reasoners.implied import counted_answers, implied_answers
from dubio.reasoners.probability.arrays import log, spans
from dubio.reasoners.probability.calibration import answer_counts, faded
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner, Verdict
from dubio.support.wording import figure, listing

_APPROXIMATE = "Approximate: the likelihoods rest on sampled probabilities."
_UNSEEN = 1e-6  # the chance of a value that no sample showed, which does not prove it impossible
_MOST_KEPT = 5_000_000  # probabilities, past which they are forgotten


class _LogMarginals(NamedTuple):
    """The logarithms of some variables' distributions, laid end to end, given one answer or none."""

    logs: Array
    exact: bool
    counts: tuple[int, int] = (0, 0)  # its answer, as `answer_counts` has it for the base's calibration


_ByAnswer = dict[tuple[tuple[str, Answer], ...], _LogMarginals]


class NaiveBayes(Reasoner):
    """Beliefs as probabilities, as if the answers were independent given each variable that is reported."""

    title = "Naive Bayes"
    scale = Scale.PROBABILITY
    position = 40
    optional = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._known: dict[tuple[str, ...], _ByAnswer] = {}
        self._kept = 0

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        if not variables:
            return Verdict({})
        known = self._known_about(variables)
        prior = self._given({}, variables, known)
        alone = self._given_each_alone(answers, variables, known)
        chances = iter(self._combine(variables, prior, alone).tolist())
        beliefs = {name: dict(zip(self.kb.variables[name].values, chances, strict=False)) for name in variables}
        if all(marginals.exact for marginals in (prior, *alone.values())):
            return Verdict(beliefs)
        return Verdict(beliefs, [_APPROXIMATE], details={"exact": False})

    def explain(self, answers: Answers, variable: str, value: int) -> Sequence[Block]:
        try:
            notes = self.verdict(answers, [variable]).notes
        except Problem as problem:
            return [Paragraph(str(problem))]
        known = self._known_about([variable])
        prior = self._given({}, [variable], known)
        rows = [["Before any answer", "", figure(float(np.exp(prior.logs[value])))]]
        counted = {}
        for name, marginals in self._given_each_alone(answers, [variable], known).items():
            counted[name] = marginals
            question = self.kb.variables[name]
            ratio = _likelihood_ratio_text(prior.logs, marginals.logs, value)
            so_far = self._combine([variable], prior, counted)[value]
            rows.append([f"{question.title}: {answers[name].describe(question)}", ratio, figure(so_far)])
        title = self.kb.variables[variable].describe(value)
        summary = f"{title}: each answer's likelihoods are multiplied in, as if the answers were independent given it."
        if self.kb.calibration:
            summary += f" Calibrated: {self.kb.calibration.effect}."
        grid = Grid(["Answer", "Likelihood ratio", "Probability so far"], rows)
        return [Paragraph(summary), grid, *map(Paragraph, notes)]

    def _known_about(self, variables: Sequence[str]) -> _ByAnswer:
        """These variables' marginals, as far as they have been kept from earlier steps."""
        if self._kept > _MOST_KEPT:
            self._known.clear()
            self._kept = 0
        return self._known.setdefault(tuple(variables), {})

    def _given_each_alone(
        self, answers: Answers, variables: Sequence[str], known: _ByAnswer
    ) -> dict[str, _LogMarginals]:
        """An answer that another implies through `is_a` is left out, since it is the same finding told again."""
        counted = counted_answers(answers, implied_answers(self.kb, answers))
        answered = [name for name in self.kb.variables if name in counted and not counted[name].unknown]
        return {name: self._given({name: answers[name]}, variables, known) for name in answered}

    def _given(self, answers: Answers, variables: Sequence[str], known: _ByAnswer) -> _LogMarginals:
        """The marginals of these variables given one answer or none, which join those that are `known`."""
        key = tuple(answers.items())
        if key in known:
            return known[key]
        posterior = self.context.probabilities.given(answers)
        marginals = posterior.marginals(variables)
        if not posterior.exact:
            marginals = {name: p if name in answers else p + _UNSEEN for name, p in marginals.items()}
        counts = 0, 0
        if calibration := self.kb.calibration:
            component = self.context.probabilities.decomposition.component_of[calibration.hypothesis]
            counts = answer_counts(posterior.conditioned(component), calibration.hypothesis)
        logs = log(np.concatenate([marginals[name] for name in variables]))
        self._kept += len(logs)
        known[key] = _LogMarginals(logs, posterior.exact, counts)
        return known[key]

    def _combine(self, variables: Sequence[str], prior: _LogMarginals, alone: Mapping[str, _LogMarginals]) -> Array:
        """The variables' distributions, end to end: P(h) times P(h | e) / P(h) for each answer e, normalised."""
        sizes = [len(self.kb.variables[name].values) for name in variables]
        places = spans(sizes)
        possible = prior.logs > -np.inf
        log_ratios = np.array([marginals.logs for marginals in alone.values()]).reshape(-1, len(possible))
        log_ratios -= np.where(possible, prior.logs, 0.0)
        calibration = self.kb.calibration
        if alone and calibration and calibration.hypothesis in variables:  # each has its power already, but no fading
            counts = np.array([marginals.counts for marginals in alone.values()])
            powers = faded(1, calibration.fading, counts @ counts.sum(0))
            log_ratios[:, places[variables.index(calibration.hypothesis)]] *= powers[:, None]
        logs = prior.logs + log_ratios.sum(0)
        starts = [place.start for place in places]
        peaks = np.maximum.reduceat(logs, starts)
        if peaks.min() == -np.inf:
            empty = int(peaks.argmin())
            ruling_out = compress(alone, (np.isinf(log_ratios) & possible)[:, places[empty]].any(1))
            raise Problem(
                f"Between them, the answers to {listing(ruling_out)} rule out every value of {variables[empty]}."
            )
        weights = np.exp(logs - np.repeat(peaks, sizes))
        return np.asarray(weights / np.repeat(np.add.reduceat(weights, starts), sizes))


def _likelihood_ratio_text(log_before: Array, log_after: Array, value: int) -> str:
    """The factor by which the odds of one value against all the others have changed. Empty if it is undefined."""

    def log_odds(logs: Array) -> float:
        return float(logs[value] - np.logaddexp.reduce(np.delete(logs, value)))

    with np.errstate(invalid="ignore", over="ignore"):
        ratio = np.exp(log_odds(log_after) - log_odds(log_before))
    return "" if np.isnan(ratio) else figure(ratio)
