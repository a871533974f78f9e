"""How much each answer counts for a value: Good's weight of evidence, log2(odds with the answer / odds without it)."""

import math
import time
from typing import NamedTuple

import numpy as np

from dubio.model.answers import Answers
from dubio.model.tables import Array
from dubio.reasoners.probability.calibration import calibrated
from dubio.reasoners.probability.components import ConditionedComponent
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem


class AnswerWeight(NamedTuple):
    """One answer's weight of evidence, with all the other answers in place."""

    answer: str  # its variable's name
    bits: float  # infinite where it settles the matter
    without: float  # the value's probability if this answer alone were taken back
    bits_error: float = 0.0  # half the 95% interval, where that was sampled
    without_error: float = 0.0


class EvidenceWeights(NamedTuple):
    """The weights of all the answers for one value."""

    weighed: list[AnswerWeight]  # the largest first. Answers that the others screen off weigh 0
    unweighed: list[str]  # those for which the time ran out, the most telling first
    exact: bool
    alone: dict[str, float]  # the bits of each as the only answer; empty where that is too hard


def weights_of_evidence(
    model: ProbabilityModel, answers: Answers, variable: str, value: int, seconds: float = math.inf
) -> EvidenceWeights:
    """The weight of each answer for one value of a variable. May raise `Problem`.

    An answer may take an inference of its own. The most telling go first, and none starts after `seconds`.
    """
    conditioned = model.given(answers).conditioned(model.decomposition.component_of[variable])
    belief, errors = _belief(model, conditioned, variable)
    exact = not errors.any()
    answered = [name for name, answer in answers.items() if not answer.unknown]
    try:
        with model.lock:
            alone = dict.fromkeys(answered, 0.0) | _weights_alone(conditioned, variable, value)
            exact = exact and conditioned.component.prior.exact
    except Problem:
        alone = {}
    relevant = _relevant_answers(conditioned, variable)
    with model.lock:
        ready = conditioned.leave_one_out(variable, [name for name in conditioned.evidence if name in relevant])
    weighed, unweighed = [], []
    deadline = time.monotonic() + seconds
    for name in sorted(answered, key=lambda name: -abs(alone.get(name, 0))):
        if name not in relevant:
            weighed.append(AnswerWeight(name, 0.0, float(belief[value]), 0.0, float(errors[value])))
            continue
        if name in ready:
            without, errors_without = ready[name], errors
        elif time.monotonic() > deadline:
            unweighed.append(name)
            continue
        else:
            with model.lock:
                without, errors_without = _belief(model, conditioned.without(name), variable)
            exact = exact and not errors_without.any()
        chance, error = float(without[value]), float(errors_without[value])
        bits_error = _bits_error(belief[value], errors[value]) + _bits_error(chance, error)
        weighed.append(AnswerWeight(name, _weight(without, belief, value), chance, bits_error, error))
    return EvidenceWeights(sorted(weighed, key=lambda weight: -abs(weight.bits)), unweighed, exact, alone)


def _belief(model: ProbabilityModel, conditioned: ConditionedComponent, variable: str) -> tuple[Array, Array]:
    """The variable's marginal, and its error bars, which are 0 where it is exact."""
    with model.lock:
        marginal = conditioned.marginal(variable)
        return marginal, conditioned.errors.get(variable, np.zeros_like(marginal))


def _bits_error(probability: float, error: float) -> float:
    """How far the log odds can move within a probability's bar. Without limit, if the bar reaches 0 or 1."""
    if not error:
        return 0.0
    near, far = sorted([probability, 1 - probability])
    if error >= near:
        return math.inf
    return math.log2(near / (near - error) * (far + error) / far)


def _weights_alone(conditioned: ConditionedComponent, variable: str, value: int) -> dict[str, float]:
    """The weight that each answer in the variable's component would have as the only one."""
    component = conditioned.component
    if component.calibration:
        before = component.prior.marginal(variable)
        each = ((name, calibrated(component.given({name: own}))) for name, own in conditioned.evidence.items())
        return {name: _weight(before, alone.marginal(variable), value) for name, alone in each}
    pairs = component.prior.pairs(variable, list(conditioned.evidence))
    return {name: _weight(pair.sum(1), pair @ conditioned.evidence[name], value) for name, pair in pairs.items()}


def _relevant_answers(conditioned: ConditionedComponent, variable: str) -> set[str]:
    """The variables whose answers the other answers do not screen off from this variable."""
    kb, evidence = conditioned.component.kb, conditioned.evidence
    if conditioned.component.calibration:  # a "no" counts at another power than the answers that it screens off
        return set(evidence)
    requisite = relevance(kb.parents, [variable], evidence, certain_values(evidence)).requisite
    return {variable, *requisite, *(parent for name in requisite for parent in kb.parents[name])}


def _weight(before: Array, after: Array, value: int) -> float:
    """The change in a value's log odds between two distributions, which need not sum to 1."""
    old = _log_odds(before, value)
    new = _log_odds(after, value)
    return 0.0 if old == new or abs(new - old) < 1e-12 else new - old


def _log_odds(distribution: Array, value: int) -> float:
    in_favour = float(distribution[value])
    against = float(distribution[:value].sum() + distribution[value + 1 :].sum())
    if in_favour == 0:
        return -math.inf
    if against == 0:
        return math.inf
    return math.log2(in_favour) - math.log2(against)
