"""What a consultation has come to: the verdict so far, the repair or decision that is best, and whether to stop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dubio.consultation.acting.decisions import DecisionPlan, due_decisions
from dubio.consultation.acting.repairs import Fault, Remedy
from dubio.consultation.candidates import Candidate, Candidates, chance_text
from dubio.consultation.panel import Column
from dubio.consultation.questions import Question
from dubio.consultation.stopping import (
    NOTHING_LEFT,
    RIVAL,
    Stop,
    StopReason,
    stop_on_beliefs,
    stop_on_bits,
    stop_on_value,
)
from dubio.model.answers import Answers
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.problem import Problem
from dubio.support.wording import amount, listing

NOTHING_FITS = "Nothing here fits"
NEWS = 0.01  # the least move in probability that makes a finding
SUSPECT = 0.1  # the least probability at which a hypothesis that has risen is named in an unclear verdict
_MOST_NAMED = 4


@dataclass(frozen=True, slots=True)
class Conclusion:
    """The advice that follows from one set of answers."""

    headline: str
    stopped: Stop | None  # None while some question is worth asking
    found: Sequence[Candidate] = ()  # what the advice is for
    action: str = ""  # the repair or the decision that is best now
    remedy: Remedy | None = None  # that repair
    decision: str = ""  # or that decision, if it can be taken in this step of time
    clear: bool = False  # whether `found` is a verdict, rather than a list of suspects
    ways_out: Sequence[Sequence[str]] = ()  # where the answers cannot all be right: each set that may be taken back
    lead: str = "bayes"  # the reasoner whose verdict this is
    unexplained: Sequence[str] = ()  # the answered variables that what was found does not account for
    doubtful: str = ""  # an answered variable that is worth checking again
    something_else: float | None = None  # the probability of a fault that the base lacks, where a complaint stands
    something_else_error: float = 0.0  # its bar, if it was sampled
    ruled_out: Sequence[str] = ()  # the labels of the faults that need no second look, if the case is handed on

    @property
    def reason(self) -> StopReason | None:
        """Why nothing more need be asked. None while something does."""
        return self.stopped.reason if self.stopped else None

    @property
    def stop(self) -> str:
        """The `reason` as a sentence. Empty if there is none."""
        return self.stopped.sentence if self.stopped else ""

    @property
    def fixed(self) -> bool:
        return self.reason is StopReason.FIXED

    @property
    def status(self) -> str:
        """The word that introduces the headline."""
        if self.reason in (None, StopReason.REPAIR_DUE):
            return "So far"
        if self.reason is StopReason.HAND_ON:
            return "Hand on"
        if self.decision:
            return "To decide"
        return "Fixed" if self.fixed else "Verdict"

    @property
    def variables(self) -> set[str]:
        """The hypotheses of which a value was found."""
        return {candidate.variable.name for candidate in self.found}

    @property
    def finding(self) -> list[str]:
        """What was found, without its numbers. A user who goes on past a verdict is stopped when this changes."""
        return sorted(candidate.label for candidate in self.found)


def conclude(
    kb: RuleBase, candidates: Candidates, marginals: Mapping[str, Array], questions: Sequence[Question], exact: bool
) -> Conclusion:
    """The verdict among these candidates by their probabilities, before any repair or decision is weighed."""
    stop = stop_on_beliefs(candidates) or stop_on_bits(marginals, questions)
    now, before = candidates.probabilities, candidates.prior_marginals
    found = list(candidates.where(now > 0.5 + 1e-9))
    suspects = list(candidates.where((now >= SUSPECT) & (now >= before + NEWS)))
    if not kb.temporal:  # a fault is not found to be absent by the answers that have made it a suspect
        suspected = {c.variable.name for c in suspects if not c.ordinary}
        found = [c for c in found if not (c.ordinary and c.variable.name in suspected)]
    if len(marginals) > 1 and not kb.temporal:  # what the answers hardly bear on has not been found, however likely
        found = [c for c in found if _is_news(c)]
    unmoved = (abs(now - before) <= 1e-9 * before).all()
    if unmoved and not (kb.temporal and found):  # earlier steps are something to go on
        return Conclusion("Nothing to go on", stop)
    if found:
        return Conclusion(named(found, "and", exact), stop, found, clear=True)
    if suspects:
        return Conclusion(f"No clear answer: {named(suspects, 'or', exact)}", stop, suspects[:3])
    if some_is_likely(now):
        likeliest = candidates.where(now >= now[0] / 4)
        return Conclusion(f"No clear answer: {named(likeliest, 'or', exact)}", stop)
    return Conclusion(NOTHING_FITS, stop)


def some_is_likely(probabilities: Array) -> bool:
    """Whether one of the candidates with these probabilities may well hold, though none need stand out."""
    return bool(probabilities.sum() >= 0.5 or (probabilities >= RIVAL).any())


def with_unexplained(conclusion: Conclusion, kb: RuleBase, answers: Answers, names: Sequence[str]) -> Conclusion:
    """Adds the answered variables that the verdict does not account for."""
    if not names:
        return conclusion
    findings = []
    for name in names:
        value, _ = max(answers[name].certainties, key=lambda hedge: hedge[1])
        findings.append(kb.variables[name].describe(value))
    headline = f"{conclusion.headline}, which leaves {listing(findings, most=3)} unexplained"
    return replace(conclusion, headline=headline, unexplained=tuple(names))


def without_beliefs(problem: Problem, column: Column, questions: Sequence[Question]) -> Conclusion:
    """The conclusion where the reasoner that leads has a problem."""
    if problem.withdraw:
        stop = Stop(StopReason.IMPOSSIBLE_ANSWERS, str(problem))
        return Conclusion("These answers cannot all be right", stop, ways_out=problem.withdraw)
    lack = "There are no probabilities to go by" if column.name == "bayes" else f"{column.title} has no verdict"
    return Conclusion(f"{lack}: see the other columns", None if questions else NOTHING_LEFT)


def after_fix(fault: Fault) -> Conclusion:
    """The conclusion once this fault's repair has worked."""
    return Conclusion(fault.label, Stop(StopReason.FIXED, f"The repair worked: {fault.repair.action}"), clear=True)


def with_decision(conclusion: Conclusion, plan: DecisionPlan, questions: Sequence[Question] | None) -> Conclusion:
    """Adds the best choice for the next decision. If `questions` are given, their value decides when to stop."""
    if not plan.kb.decisions:
        return conclusion
    if not plan.pending:
        has_verdict = plan.kb.temporal or conclusion.clear
        headline = conclusion.headline if has_verdict else "Every decision is taken"
        action = f"The choices made have an expected utility of {amount(plan.tree.value, plan.posterior.exact)}."
        return replace(conclusion, headline=headline, action=action)
    decision, choice = plan.kb.variables[plan.pending[0]], plan.choice(plan.pending[0])
    utility = amount(choice.utilities[choice.best], plan.posterior.exact)
    action = f"Best choice for {decision.title}: {decision.value_title(choice.best)} (expected utility {utility})."
    stop = conclusion.stopped
    if questions is not None:
        stop = stop_on_value(questions, still_in_doubt=stop is None)
    if decision.name not in due_decisions(plan):
        return replace(conclusion, stopped=stop, action=action)
    headline = decision.title if stop else conclusion.headline
    return replace(conclusion, stopped=stop, headline=headline, action=action, decision=decision.name)


def named(candidates: Sequence[Candidate], conjunction: str, exact: bool) -> str:
    """The candidates with their probabilities, as in `pump (52%) or valve (40%)`."""
    texts = (f"{c.label} ({chance_text(c.variable, c.probability, exact, c.error)})" for c in candidates[:_MOST_NAMED])
    return listing(texts, conjunction, _MOST_NAMED, total=len(candidates))


def _is_news(candidate: Candidate) -> bool:
    """Whether the answers have moved the candidate by more than sampling could, or have removed all doubt in it."""
    now, before = candidate.probability, candidate.prior_marginal
    return abs(now - before) > NEWS + candidate.error or before < 1 - 1e-9 < now
