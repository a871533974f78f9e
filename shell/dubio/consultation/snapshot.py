"""One set of answers and all that follows from it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dubio.consultation.acting.decisions import DecisionPlan
from dubio.consultation.by_probability import ProbabilityLead
from dubio.consultation.by_rank import RankLead
from dubio.consultation.candidates import Candidates, rank_candidates
from dubio.consultation.conclusion import Conclusion, after_fix, with_decision, without_beliefs
from dubio.consultation.lead import choose_lead
from dubio.consultation.lookahead import with_awaited_first, with_pair_first
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question, rank_questions
from dubio.consultation.runner import PATIENCE, run_within
from dubio.consultation.troubleshooting import with_troubleshooting
from dubio.model.answers import Answers
from dubio.model.conditions import Literal
from dubio.model.document import Block, Paragraph
from dubio.model.none_of_these import restated
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Belief, Scale
from dubio.reasoners.plugins import vetted_account
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner, Verdict
from dubio.support.progress import progress

if TYPE_CHECKING:
    from dubio.reasoners.probability.posterior import Posterior

Outcome = Verdict | Problem


class Snapshot:
    """The consultation at one moment.

    Its answers never change, so any thread may work on it while the consultation moves on.
    Each result is computed when first asked for, and kept.
    """

    def __init__(self, panel: Panel, answers: Answers, by_bits: bool = False) -> None:
        self.panel = panel.admitting(answers)
        self.kb, self.answers, self.by_bits = self.panel.kb, answers, by_bits
        self._outcomes: dict[tuple[str, tuple[str, ...] | None], Outcome] = {}
        self._questions: Sequence[Question] | None = None
        self._lead: str | None = None
        self._plan: DecisionPlan | None = None
        self._conclusion: Conclusion | None = None

    def supposing(self, answers: Answers) -> Snapshot:
        """The same reasoners, given other answers."""
        return Snapshot(self.panel, answers, self.by_bits)

    @property
    def lead(self) -> str:
        """The name of the reasoner that ranks the rows, gives the verdict and says when to stop."""
        if self._lead is None:
            self._lead = choose_lead(self.panel, self.answers)
        return self._lead

    def outcome(self, reasoner: str, variables: Sequence[str] | None = None) -> Outcome:
        """A reasoner's verdict on these variables (the hypotheses if None), or its problem."""
        key = reasoner, None if variables is None else tuple(variables)
        if key not in self._outcomes:
            column = self.panel.column(reasoner)
            try:
                verdict = column.verdict(self.answers, self.kb.hypotheses if key[1] is None else key[1])
                self._outcomes[key] = _marked_approximate(verdict) if self._past_was_sampled else verdict
            except Problem as problem:
                self._outcomes[key] = problem
        return self._outcomes[key]

    def give_up_on(self, reasoner: str, problem: Problem) -> None:
        """Takes the problem for this reasoner's outcome on the hypotheses, so that nothing waits for it again."""
        self._outcomes.setdefault((reasoner, None), problem)

    def verdict(self, reasoner: str, variables: Sequence[str] | None = None) -> Verdict:
        outcome = self.outcome(reasoner, variables)
        if isinstance(outcome, Problem):
            raise outcome
        return outcome

    def belief(self, reasoner: str, literal: Literal) -> Belief:
        with self.panel.column(reasoner).use() as compiled:
            return compiled.belief(self.answers, restated(self.kb, literal))

    def explain(self, reasoner: str, variable: str, value: int) -> Sequence[Block]:
        """A reasoner's account of its belief in one value."""
        return self._account(reasoner, lambda compiled: compiled.explain(self.answers, variable, value))

    def explain_rule(self, reasoner: str, rules: Sequence[Rule]) -> Sequence[Block]:
        """A reasoner's account of why the rules of one entry fired, or did not."""
        return self._account(reasoner, lambda compiled: compiled.explain_rule(self.answers, rules))

    def view(self, reasoner: str, name: str, variables: Sequence[str]) -> Sequence[Block]:
        """One of a reasoner's `views`, such as its extensions. Empty if it has none of that name."""
        if name not in self.panel.column(reasoner).kind.views:
            return []
        return self._account(reasoner, lambda compiled: compiled.view(name, self.answers, variables))

    def rules_used(self, reasoner: str, rules: Sequence[Rule]) -> Collection[Rule] | None:
        """Those of these rules that the answers bring into play. None if the reasoner keeps no such record."""
        with self.panel.column(reasoner).use() as compiled:
            used = compiled.rules_used(self.answers, rules)
            return None if used is None else set(used)

    def _account(self, reasoner: str, ask: Callable[[Reasoner], Sequence[Block]]) -> Sequence[Block]:
        try:
            with self.panel.column(reasoner).use() as compiled:
                return vetted_account(list(ask(compiled)))
        except Problem as problem:
            return [Paragraph(str(problem))]

    def posterior(self) -> Posterior:
        """The probability model given the answers. Where there is none, it and all that uses it raise `Problem`."""
        return self.panel.posterior(self.answers)

    @property
    def exact(self) -> bool:
        """Whether the probabilities are exact: neither they nor those of an earlier step were sampled."""
        return self.posterior().exact and not self._past_was_sampled

    @property
    def _past_was_sampled(self) -> bool:
        return self.panel.past is not None and self.panel.past.approximate

    def probabilities(self) -> Mapping[str, Array]:
        """The marginal of each hypothesis."""
        return self.posterior().marginals(self.kb.hypotheses)

    def candidates(self) -> Candidates:
        """The hypotheses, likeliest first."""
        return rank_candidates(self.kb, self.probabilities(), self.panel.prior_marginals(self.kb.hypotheses))

    def plan(self) -> DecisionPlan | None:
        """The decisions weighed, in a file with utilities."""
        if self._plan is None and self.kb.utilities:
            self._plan = DecisionPlan(self.panel.planning.get(), self.answers)
        return self._plan

    def questions(self) -> Sequence[Question]:
        """The open questions, best first."""
        if self._questions is None:
            with progress("Ranking the questions"):
                self._questions = self._rank_questions()
        return self._questions

    def conclusion(self) -> Conclusion:
        if self._conclusion is None:
            with progress("Reaching a verdict"):
                self._conclusion = self._conclude()
        return self._conclusion

    def _rank_questions(self) -> Sequence[Question]:
        plan = self._workable_plan()
        ranked = rank_questions(self.panel, self.answers, plan, self.by_bits)
        if plan:
            return ranked
        return with_awaited_first(self.panel, self.answers, with_pair_first(self.panel, self.answers, ranked))

    def _workable_plan(self) -> DecisionPlan | None:
        """The plan, or None if the decisions cannot be weighed. Questions are then ranked by bits."""
        try:
            plan = self.plan()
            return plan if plan and plan.tree else None
        except Problem:
            return None

    def _conclude(self) -> Conclusion:
        past = self.panel.past
        if past and past.fault and past.record.worked:
            return replace(after_fix(past.fault), lead=self.lead)
        try:
            conclusion = self._leaders_conclusion()
            if plan := self._workable_plan():
                conclusion = with_decision(conclusion, plan, None if self.by_bits else self.questions())
        except Problem as problem:
            column = self.panel.bayes if self.lead == "bayes" else self.panel.column(self.lead)
            conclusion = without_beliefs(problem, column, self.questions())
        conclusion = replace(conclusion, lead=self.lead)
        advised = with_troubleshooting(conclusion, self.panel, self.answers, self.questions())
        if self.lead != "bayes" and advised.stopped and not conclusion.stopped:  # the leader says when to stop
            return replace(
                conclusion, something_else=advised.something_else, something_else_error=advised.something_else_error
            )
        return advised

    def _leaders_conclusion(self) -> Conclusion:
        """The verdict and the stop of the reasoner that leads. Raises its `Problem`."""
        panel, lead, questions = self.panel, self.lead, self.questions()
        if lead == "bayes":
            self.probabilities()  # only then is it known whether they are exact
            return ProbabilityLead(panel, lead, self.answers, questions, self.exact).conclusion()
        column = panel.column(lead)

        def by_column() -> Conclusion:
            verdict = self.verdict(lead)
            if column.scale is Scale.PROBABILITY:
                return ProbabilityLead(panel, lead, self.answers, questions, verdict.exact).conclusion()
            return RankLead(panel, column, verdict, self.answers, questions).conclusion()

        # Certainty factors take time in step with the rules. Any other reasoner may hang.
        result = run_within(column, by_column, None if lead == "cf" else PATIENCE)
        if isinstance(result, Problem):
            raise result
        return result


def step_number(snapshot: Snapshot) -> int:
    """Which step of time this is, counting from 1."""
    return 1 + (snapshot.panel.past.steps if snapshot.panel.past else 0)


def _marked_approximate(verdict: Verdict) -> Verdict:
    note = "An earlier step was sampled, so these are approximate, by more than any error bar shows."
    return replace(verdict, notes=[*verdict.notes, note], details={**verdict.details, "exact": False})
