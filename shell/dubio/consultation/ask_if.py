"""`ask_if`: which questions must wait for other answers, and which those answers have ruled out."""

from collections.abc import Iterable
from typing import NamedTuple

from dubio.model.answers import Answers
from dubio.model.conditions import ALWAYS, NEVER, Condition, Literal, simplify, variables_in
from dubio.model.rulebase import CF_THRESHOLD, RuleBase


class ClosedQuestions(NamedTuple):
    """The questions whose `ask_if` does not hold."""

    waiting: dict[str, tuple[str, ...]]  # it may yet: each with the variables whose answers would settle it
    dropped: set[str]  # it cannot


def closed_questions(kb: RuleBase, answers: Answers, names: Iterable[str]) -> ClosedQuestions:
    """Those of the named questions that are unanswered, and that their `ask_if` keeps from being asked."""
    closed = ClosedQuestions({}, set())
    rests: dict[int, Condition] = {}  # by identity: many questions share a condition, and it is slow to hash
    for name in names:
        condition = kb.variables[name].ask_if
        if condition is None or name in answers:
            continue
        if id(condition) not in rests:
            rests[id(condition)] = simplify(condition, lambda literal: permits(answers, literal))
        rest = rests[id(condition)]
        if rest == NEVER:
            closed.dropped.add(name)
        elif rest != ALWAYS:
            closed.waiting[name] = variables_in(rest)
    return closed


def permits(answers: Answers, literal: Literal) -> bool | None:
    """Whether the answer leaves the literal possible, or None if there is no answer yet.

    An answer that is unknown, or hedged too weakly to count, rules nothing out.
    """
    if literal.variable not in answers:
        return None
    believed = [value for value, certainty in answers[literal.variable].certainties if certainty > CF_THRESHOLD]
    return not believed or not literal.values.isdisjoint(believed)
