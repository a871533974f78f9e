"""Troubleshooting: the repair to try, whether a test should go first, and when to hand the case on."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dubio.consultation.acting.repairs import Remedy, stated_complaint
from dubio.consultation.conclusion import NOTHING_FITS, SUSPECT, Conclusion
from dubio.consultation.doubtful import doubtful_answer
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question
from dubio.consultation.stopping import REPAIR_DUE, RIVAL, Stop, StopReason
from dubio.consultation.weighing import Weighing
from dubio.model.answers import Answers
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import SharedModel
from dubio.reasoners.problem import Problem
from dubio.support.memo import cached_weakly
from dubio.support.wording import introduced, listing, percent

if TYPE_CHECKING:
    from dubio.consultation.acting.something_else import Troubles

HAND_ON = Stop(StopReason.HAND_ON, "No fault that this base knows accounts for the answers.")
POOR_FIT = Stop(StopReason.NO_QUESTION_WORTH_ASKING, "The listed faults are told apart, but the answers fit poorly.")


def with_troubleshooting(
    conclusion: Conclusion, panel: Panel, answers: Answers, questions: Sequence[Question]
) -> Conclusion:
    """Adds the repair to try, the chance of a fault that the base lacks, and an answer to check again.

    Where there are repairs, money decides when the questions stop. Where something else leads, the case is handed on.
    """
    if not answers or panel.kb.temporal:
        return conclusion
    with suppress(Problem):  # without probabilities there is nothing to weigh, and the verdict stands
        if conclusion.ways_out:
            return _with_complaint_unexplained(conclusion, panel, answers)
        if panel.repairable or stated_complaint(panel.kb) is not None:
            conclusion = _weighed(conclusion, Weighing(_troubles(panel), answers), questions)
        if conclusion.lead == "bayes":
            conclusion = replace(conclusion, doubtful=_doubtful(conclusion, panel, answers))
            conclusion = _with_something_else_as_rival(conclusion, panel.posterior(answers).exact)
    complains = conclusion.something_else is not None or stated_complaint(panel.kb) is None
    nothing_left = conclusion.stopped and conclusion.headline == NOTHING_FITS and not conclusion.action
    if panel.kb.otherwise and complains and nothing_left:
        return replace(conclusion, stopped=HAND_ON, action=_handing_on(panel.kb))
    return conclusion


def something_else(panel: Panel, answers: Answers) -> tuple[float, float] | None:
    """The probability of a fault that the base lacks, with half its 95% interval, which is 0 unless it was sampled.

    None if no complaint stands, or there are no probabilities.
    """
    if panel.kb.temporal or not (panel.repairable or stated_complaint(panel.kb) is not None):
        return None
    try:
        other = _troubles(panel).something_else(answers)
    except Problem as problem:
        return (1.0, 0.0) if problem.withdraw and _troubles(panel).without_complaint(answers) is not None else None
    return (other.probability, other.error) if other else None


def _weighed(conclusion: Conclusion, weighing: Weighing, questions: Sequence[Question]) -> Conclusion:
    """The conclusion once the listed faults, their repairs and something else have been weighed."""
    if weighing.other:
        other = weighing.other
        conclusion = replace(conclusion, something_else=other.probability, something_else_error=other.error)
    if conclusion.action:  # a decision is due, and its utilities weigh everything
        return conclusion
    by_probability = conclusion.lead == "bayes"
    if weighing.something_else_leads and (by_probability or not conclusion.clear):
        return _led_by_something_else(conclusion, weighing, questions)
    remedy = weighing.remedy(questions)
    return _with_remedy(conclusion, remedy) if remedy else conclusion


def _with_remedy(conclusion: Conclusion, remedy: Remedy) -> Conclusion:
    """Adds the repair. The questions stop if it is due, and go on if a test pays, however clear the verdict."""
    fault = remedy.fault
    likely = f"{fault.label} is {remedy.chance} likely"
    if (conclusion.something_else or 0) >= SUSPECT:
        likely += " if the base lacks no fault"
    action = f"Try: {fault.repair.action} (cost {fault.repair.cost:g}; {likely})."
    stop = conclusion.stopped
    if remedy.due:
        stop = stop or REPAIR_DUE
    elif conclusion.lead == "bayes":
        stop = None
    return replace(conclusion, stopped=stop, action=action, remedy=remedy)


def _led_by_something_else(conclusion: Conclusion, weighing: Weighing, questions: Sequence[Question]) -> Conclusion:
    """Hands the case on, unless a listed fault is still a rival or a test may yet turn one up."""
    assert weighing.other is not None
    kb, probability = weighing.posterior.kb, weighing.other.probability
    chance = percent(probability, weighing.posterior.exact, weighing.other.error)
    if rival := weighing.rival():
        unclear = _unclear(conclusion, f"something else ({chance}) or {rival}")
        if remedy := weighing.remedy(questions):
            return _with_remedy(unclear, remedy)
        stop = None if weighing.deserves_second_look(questions) else unclear.stopped
        return replace(unclear, stopped=stop, action=_handing_on(kb, "If it is not that, hand the case on."))
    if probability <= 0.5 and not conclusion.stopped:  # it leads only because the rest is spread over many faults
        return conclusion
    other = Conclusion(f"Something else ({chance})", None, lead=conclusion.lead)
    other = replace(other, something_else=probability, something_else_error=weighing.other.error)
    if weighing.deserves_second_look(questions):
        return replace(other, action=_handing_on(kb, "Unless a test turns up a listed fault, hand the case on."))
    return replace(other, stopped=HAND_ON, action=_handing_on(kb), ruled_out=weighing.ruled_out())


def _with_something_else_as_rival(conclusion: Conclusion, exact: bool) -> Conclusion:
    """Keeps a verdict from being clear while a fault that the base lacks is likely too."""
    if not conclusion.clear or conclusion.something_else is None or conclusion.something_else < RIVAL:
        return conclusion
    found = listing(candidate.label for candidate in conclusion.found)
    chance = percent(conclusion.something_else, exact, conclusion.something_else_error)
    return _unclear(conclusion, f"{found}, or something else ({chance})")


def _unclear(conclusion: Conclusion, rivals: str) -> Conclusion:
    stop = POOR_FIT if conclusion.reason is StopReason.CLEAR_LEADER else conclusion.stopped
    return replace(conclusion, headline=f"No clear answer: {rivals}", stopped=stop, clear=False)


def _with_complaint_unexplained(conclusion: Conclusion, panel: Panel, answers: Answers) -> Conclusion:
    """Hands the case on if the answers are impossible only because no listed fault is left to cause the complaint."""
    if not (panel.repairable or stated_complaint(panel.kb) is not None):
        return conclusion
    troubles = _troubles(panel)
    rest = troubles.without_complaint(answers)
    if rest is None:
        return conclusion
    return Conclusion(
        f"Something else ({percent(1)})",
        HAND_ON,
        action=_handing_on(panel.kb),
        lead=conclusion.lead,
        something_else=1.0,
        ruled_out=Weighing(troubles, rest).ruled_out(),
    )


def _doubtful(conclusion: Conclusion, panel: Panel, answers: Answers) -> str:
    """The answer to check again before acting on a verdict, or before handing the case on."""
    acting = conclusion.reason is StopReason.HAND_ON or (conclusion.stopped and conclusion.clear)
    if not acting or not panel.posterior(answers).exact:  # sampling would take seconds, and misses rare answers
        return ""
    verdict = {found.variable.name: found.value for found in conclusion.found}
    symptoms = _troubles(panel).symptoms(answers)
    return doubtful_answer(panel.shared.get(), panel.posterior(answers), symptoms, verdict)


def _handing_on(kb: RuleBase, sentence: str = "Hand the case on.") -> str:
    return introduced(sentence, kb.otherwise)


def _troubles(panel: Panel) -> Troubles:
    return _troubles_in(panel.shared)


@cached_weakly
def _troubles_in(shared: SharedModel) -> Troubles:
    from dubio.consultation.acting.something_else import Troubles  # it imports the probability model, which is slow

    return Troubles(shared.get())
