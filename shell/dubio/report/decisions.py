"""Decisions in a report: each choice's expected utility."""

import math
from collections.abc import Iterator

from dubio.consultation.acting.decisions import DecisionPlan, due_decisions
from dubio.consultation.acting.optional_tests import whole_plan
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer
from dubio.model.document import Block, Grid, Heading, Paragraph
from dubio.model.variables import Variable
from dubio.reasoners.problem import Problem
from dubio.support.wording import amount, listing, percent


def decision_blocks(snapshot: Snapshot) -> list[Block]:
    """A report's section on the decisions that are due. Empty if none is left to take."""
    try:
        plan = snapshot.plan()
        if not plan or not plan.pending:
            return []
        blocks = [block for name in due_decisions(plan) for block in _choice_blocks(plan, name)]
        if remark := against_the_likeliest(snapshot):
            blocks.append(Paragraph(remark))
    except Problem as problem:
        blocks = [Paragraph(str(problem))]
    return [Heading("Decisions"), *blocks]


def utility_texts(plan: DecisionPlan, decision: str) -> list[str]:
    """The expected utility of each value of a decision, as text."""
    return [_utility_text(plan, utility) for utility in plan.choice(decision).utilities]


def worth_waiting(plan: DecisionPlan, decision: str) -> str:
    """A remark that a decision is better taken after tests, or after the observations that it awaits. Empty if not."""
    choice, whole = plan.choice(decision), whole_plan(plan).tree
    now = max(choice.utilities)
    if whole.value < now or math.isclose(now, whole.value, abs_tol=1e-9):
        return ""
    if choice.awaits and math.isclose(whole.value, plan.tree.value, abs_tol=1e-9):
        later = f"Waiting for {listing(plan.kb.variables[name].title for name in choice.awaits)}"
    else:
        later = "With the tests that are worth their price"
    return f"That is for choosing now. {later}, the whole plan is worth {_utility_text(plan, whole.value)}."


def against_the_likeliest(snapshot: Snapshot) -> str:
    """A remark that the best choice is not the one that the likeliest hypothesis would suggest. Empty if it is."""
    plan = snapshot.plan()
    if not plan or not plan.pending or not snapshot.candidates():
        return ""
    hypothesis, value, probability = _likeliest(snapshot)
    if probability == 0 or hypothesis.decision:
        return ""
    decision = plan.kb.variables[plan.pending[0]]
    best = plan.choice(decision.name).best
    supposed = snapshot.supposing({**snapshot.answers, hypothesis.name: Answer.certain(value)}).plan()
    assert supposed is not None
    if_true = supposed.choice(decision.name)
    if math.isclose(if_true.utilities[best], if_true.utilities[if_true.best]):
        return ""
    return (
        f"The likeliest hypothesis, {hypothesis.describe(value)} ({percent(probability, snapshot.exact)}), "
        f"would suggest “{decision.value_title(if_true.best)}”. With all the possibilities weighed, "
        f"“{decision.value_title(best)}” is better."
    )


def _utility_text(plan: DecisionPlan, utility: float) -> str:
    return amount(utility, plan.posterior.exact) if math.isfinite(utility) else "ruled out"


def _choice_blocks(plan: DecisionPlan, name: str) -> Iterator[Block]:
    decision, best = plan.kb.variables[name], plan.choice(name).best
    rows = [
        [decision.value_title(value), utility, "best" if value == best else ""]
        for value, utility in enumerate(utility_texts(plan, name))
    ]
    yield Grid([decision.title, "Expected utility", ""], rows)
    if remark := worth_waiting(plan, name):
        yield Paragraph(remark)


def _likeliest(snapshot: Snapshot) -> tuple[Variable, int, float]:
    """The leading hypothesis, its value and their probability. Of a lone hypothesis, any value may lead."""
    leader = snapshot.candidates()[0]
    marginal = snapshot.probabilities()[leader.variable.name]
    value = int(marginal.argmax()) if len(snapshot.kb.hypotheses) == 1 else leader.value
    return leader.variable, value, float(marginal[value])
