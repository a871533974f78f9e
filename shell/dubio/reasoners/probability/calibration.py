"""Calibration: the answers move the hypothesis by a power of their likelihood, to undo a base's overconfidence.

With R for the answers other than "no", A for all of them, and the powers a and b,

    P'(h) is in proportion to P(h) P(R | h)^a P(A | R, h)^b

With `fading`, each power falls as its answers add up, since the more there are, the more they repeat one another.

Given the hypothesis, all else is as the rules have it. So the whole effect is one more likelihood on the hypothesis,
the *correction* P'(h) / P(h | A), and every engine and every query can take it as it takes an answer.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dubio.model.calibration import Calibration
from dubio.model.tables import Array
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.probability.arrays import log
from dubio.reasoners.probability.components import ConditionedComponent

_MOST_CORRECTION = 1e200  # past this, an engine's product of the correction and a likelihood could underflow


def tempered(log_prior: Array, log_rest: Array, log_all: Array, yes: float | Array, no: float | Array) -> Array:
    """The calibrated log probabilities of the hypothesis' values, which lie along the last axis.

    `log_rest` is the log likelihood of the answers other than "no", and `log_all` that of all. Each may be off by a
    constant. A value that is impossible stays so, even at the power 0.
    """
    possible = np.isfinite(log_prior + log_all)
    with np.errstate(invalid="ignore"):
        logs = np.where(possible, log_prior + yes * log_rest + no * (log_all - log_rest), -np.inf)
    logs -= logs.max(-1, keepdims=True)
    return np.asarray(logs - np.log(np.exp(logs).sum(-1, keepdims=True)))


def faded(power: float, fading: float, answers: int | Array) -> Array:
    """The power that holds for so many answers."""
    return np.asarray(power / np.maximum(answers, 1) ** fading)


def answer_counts(raw: ConditionedComponent, hypothesis: str) -> tuple[int, int]:
    """How many answers, but for one about the hypothesis itself, are other than "no", and how many are "no"."""
    variables = raw.component.kb.variables
    noes = [is_no(variables[name], own) for name, own in raw.evidence.items() if name != hypothesis]
    return noes.count(False), noes.count(True)


def calibrated(conditioned: ConditionedComponent) -> ConditionedComponent:
    """The component with the base's calibration, or just as it is if that has no bearing on it."""
    calibration = conditioned.component.calibration
    if calibration is None or conditioned.evidence.keys() <= {calibration.hypothesis}:
        return conditioned
    return CalibratedComponent(conditioned, calibration)


class CalibratedComponent(ConditionedComponent):
    """A component given some answers and the correction. Its `evidence` and `log_evidence` are the answers' alone."""

    def __init__(self, raw: ConditionedComponent, calibration: Calibration) -> None:
        super().__init__(raw.component, {}, raw.log_evidence, raw.exact_evidence)
        self._raw = raw
        self.log_evidence_error = raw.log_evidence_error
        self.evidence = raw.evidence
        name = calibration.hypothesis
        others, noes = answer_counts(raw, name)
        yes = faded(calibration.yes, calibration.fading, others)
        no = faded(calibration.no, calibration.fading, noes)
        (log_prior, log_rest, log_all), exact = log_likelihoods(raw, name, noes_apart=bool(yes != no))
        belief = np.exp(tempered(log_prior, log_rest, log_all, yes, no))
        before = raw.marginal(name)
        correction = np.divide(
            np.minimum(belief, before * _MOST_CORRECTION), before, out=np.zeros(len(before)), where=before > 0
        )
        correction *= raw.evidence.get(name, 1.0)
        self.likelihoods = {**raw.evidence, name: correction / correction.max()}
        self.log_scale = raw.log_scale + math.log(correction.max())
        if exact:
            self._marginals[name] = belief
        else:
            self.exact = self.exact_evidence = False

    @property
    def uncalibrated(self) -> ConditionedComponent:
        return self._raw

    def without(self, name: str) -> ConditionedComponent:
        return calibrated(self._raw.without(name))

    def leave_one_out(self, variable: str, answers: Sequence[str]) -> dict[str, Array]:
        return {}  # an engine's short cut would keep the correction, which changes with the answers


def log_likelihoods(raw: ConditionedComponent, hypothesis: str, noes_apart: bool = True) -> tuple[Array, bool]:
    """The three arrays that `tempered` takes, as rows, and whether they are exact.

    An answer about the hypothesis itself counts as part of its prior. Unless `noes_apart`, a "no" is like any answer.
    """
    component, evidence = raw.component, raw.evidence
    own = {hypothesis: evidence[hypothesis]} if hypothesis in evidence else {}
    rest = evidence
    if noes_apart:
        rest = {name: each for name, each in evidence.items() if not is_no(component.kb.variables[name], each)} | own
    stages = [component.given(own), raw if len(rest) == len(evidence) else component.given(rest), raw]
    beliefs = np.array([stage.marginal(hypothesis) for stage in stages])
    # A value that is possible given all the answers is possible given fewer, though a sample or a float may miss it.
    logs = log(np.where(beliefs > 0, beliefs, beliefs[-1]))
    logs[1:] -= np.where(np.isfinite(logs[0]), logs[0], 0)
    return logs, not any(hypothesis in stage.errors for stage in stages)


def is_no(variable: Variable, likelihood: Array) -> bool:
    """Whether an answer is a "no": one that speaks against a yes/no variable, with or without a hedge."""
    return variable.yes_no and bool(likelihood[NO] > likelihood[YES])
