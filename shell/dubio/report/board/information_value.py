"""The value of a question's answer to a decision, worked on the board."""

import math
from collections.abc import Iterator, Sequence

from dubio.consultation.acting.decisions import DecisionPlan
from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer, Answers
from dubio.model.document import Block, Item, Outline, Paragraph
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.worked.limits import TooLongToWork
from dubio.report.board.notation import Notation
from dubio.report.board.probability import NotDerived, require_match
from dubio.report.board.steps import within_limit
from dubio.support.expressions import Expression, difference, number, weighted_sum

_MOST_BRANCHES = 32  # answers times choices
_MOST_UTILITIES = 16  # that are added up in a line
_TOO_LONG = "The arithmetic of its value is too long for the board."
_BY_UTILITIES = "EU is expected utility: each utility × the chance that it is earned."
_BY_TREE = "EU is expected utility, from the decision tree, with every later decision taken at its best."


def worked_value(snapshot: Snapshot, question: Question) -> Sequence[Block]:
    """The best choice now, the best after each answer, and what knowing adds. Raises `NotDerived`, or `Problem`."""
    plan, model = snapshot.plan(), snapshot.panel.planning.get()
    if plan is None or not plan.pending:
        raise NotDerived("No decision is left for the answer to change.")
    name, notation = question.variable, Notation(model.kb, {})
    chances = plan.posterior.marginals([name])[name].tolist()
    if len(chances) * len(model.kb.variables[plan.pending[0]].values) > _MOST_BRANCHES:
        raise NotDerived(_TOO_LONG)
    now, best_now = _choice(model, snapshot.answers, "Deciding now")
    items, terms = [now], []
    for answer, chance in enumerate(chances):
        if chance:
            heading = f"{notation.if_answered(name, answer)}, which has a chance of {number(chance).text}"
            item, best = _choice(model, {**snapshot.answers, name: Answer.certain(answer)}, heading)
            items.append(item)
            terms.append((best.value, chance))
    informed = weighted_sum(terms)
    margin = 1e-9 * sum(abs(utility.amount) for utility in model.kb.utilities)
    require_match(snapshot, informed.value - best_now.value, question.vpi or 0.0, margin)
    items += _gain(informed, best_now, question.cost)
    try:
        return within_limit([Paragraph(_BY_UTILITIES if _adds_up_in_a_line(plan) else _BY_TREE), Outline(items)])
    except TooLongToWork:
        raise NotDerived(_TOO_LONG) from None


def _adds_up_in_a_line(plan: DecisionPlan) -> bool:
    return len(plan.pending) == 1 and len(plan.kb.utilities) <= _MOST_UTILITIES


def _choice(model: ProbabilityModel, answers: Answers, heading: str) -> tuple[Item, Expression]:
    """The expected utility of each value of the next decision, and the highest of them."""
    plan = DecisionPlan(model, answers)
    decision, notation = plan.pending[0], Notation(model.kb, {})
    choice = plan.choice(decision)
    worth = {value: number(utility) for value, utility in enumerate(choice.utilities) if math.isfinite(utility)}
    if _adds_up_in_a_line(plan):
        worth = {value: _expected(model, {**answers, decision: Answer.certain(value)}) for value in worth}
    lines = [Item(f"EU({notation.value(decision, value)}) = {own.equation}") for value, own in worth.items()]
    return Item(f"{heading}, the best is: {notation.value(decision, choice.best)}", lines), worth[choice.best]


def _expected(model: ProbabilityModel, answers: Answers) -> Expression:
    posterior = model.given(answers)
    chances = [(utility.amount, posterior.probability(utility.when)) for utility in model.kb.utilities]
    return weighted_sum([(amount, chance) for amount, chance in chances if chance])


def _gain(informed: Expression, now: Expression, cost: float) -> Iterator[Item]:
    value = difference(informed, now)
    yield Item(f"Deciding after the answer: {informed.equation}")
    yield Item(f"Value of the information = {value.equation}")
    if cost:
        yield Item(f"Less its cost: {difference(value, number(cost)).equation}")
