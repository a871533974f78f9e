"""How well a base diagnoses logged cases, given the answers that each of them has."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from dubio.consultation.consultation import Consultation
from dubio.learning.accuracy import credit, leaders
from dubio.learning.case_log import CaseLog
from dubio.learning.diagnoses import RankedDiagnoses
from dubio.model.answers import Answer
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.problem import Problem

_LEAST_CHANCE = 1e-6  # given to a truth that the base rules out, so that one case cannot make the mean loss infinite
_LIKELY = 0.5
_MOST_REMEMBERED = 1000  # sets of answers; many logged cases have the same


class CaseScore(NamedTuple):
    """What a base makes of one case."""

    case: int
    truth: Sequence[str]  # empty if nothing was wrong
    leaders: Sequence[str]  # empty if the base has no answer, or rightly finds no fault likely
    right: float  # whether a true fault ranks first; ties share the credit
    log_loss: float  # minus the log probability of each hypothesis's true value, summed
    exact: bool


class _Beliefs(NamedTuple):
    """What a base makes of one set of answers."""

    scores: Sequence[float] = ()  # of the diagnoses, by the reasoner that leads; none if it has a problem
    probabilities: dict[str, Array] | None = None
    exact: bool = True


def score_cases(kb: RuleBase, log: CaseLog, cases: Iterable[int]) -> Iterator[CaseScore]:
    """The scores of those of these cases whose diagnosis is known.

    The base hears the answers from before any repair. That a later one was asked for at all would hint at the truth.
    """
    if not kb.hypotheses:
        return
    start = Consultation(kb).snapshot
    diagnoses = RankedDiagnoses(start.panel)
    heard = {*kb.questions, *kb.given}.difference(kb.hypotheses)

    @lru_cache(_MOST_REMEMBERED)
    def beliefs_given(answers: tuple[tuple[str, Answer], ...]) -> _Beliefs:
        snapshot = start.supposing({**kb.given, **dict(answers)})
        verdict = snapshot.outcome(snapshot.lead)
        scores = () if isinstance(verdict, Problem) else diagnoses.scores(verdict)
        try:
            return _Beliefs(scores, dict(snapshot.probabilities()), snapshot.exact)
        except Problem:
            return _Beliefs(scores)

    for case in cases:
        known = log.known(case)
        values = {name: value for name in kb.hypotheses if (value := known.get(name, Answer()).value) is not None}
        truth = diagnoses.true_in(known)
        if not truth and len(values) < len(kb.hypotheses):
            continue
        asked = heard.intersection(known).difference(log.late.get(case, ()))
        beliefs = beliefs_given(tuple((name, known[name]) for name in sorted(asked)))
        first, right = _ranked_first(beliefs.scores, truth)
        yield CaseScore(
            case,
            [diagnoses.labels[index] for index in truth],
            [diagnoses.labels[index] for index in first],
            right,
            _log_loss(beliefs.probabilities, values),
            beliefs.exact,
        )


def _ranked_first(scores: Sequence[float], truth: Sequence[int]) -> tuple[list[int], float]:
    """The leading diagnoses and their credit. Where nothing was wrong, it is right to find no fault likely."""
    if not scores:
        return [], 0.0
    if not truth and max(scores) <= _LIKELY:
        return [], 1.0
    return leaders(scores), credit(scores, truth).top_1


def _log_loss(probabilities: dict[str, Array] | None, values: dict[str, int]) -> float:
    if probabilities is None:
        return -math.log(_LEAST_CHANCE)
    return -sum(math.log(max(probabilities[name].item(value), _LEAST_CHANCE)) for name, value in values.items())
