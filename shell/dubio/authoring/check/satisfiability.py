"""Whether conditions can hold, by a small tableau search.

The checks ask this thousands of times, of conditions too small to repay starting clingo.
"""

from collections.abc import Mapping
from functools import cache

from dubio.model.conditions import And, Condition, Literal, Or, substitute
from dubio.model.rulebase import RuleBase
from dubio.model.value_sets import ValueSet, common_values

ValueSets = Mapping[str, ValueSet]  # the values still open to some variables; any other variable is free
_Stack = tuple[Condition, "_Stack"] | None  # a linked list, so that the branches of a search can share its tail

_MOST_STEPS = 2000  # a search that takes longer proves nothing, and nothing is reported
_MOST_DEPTH = 2  # how many levels of rules behind a condition are taken into account
_MOST_RULES = 12  # a variable with more rules is taken to allow any value


class SearchGaveUp(Exception):
    """The search ran out of steps before it could tell."""


def witness(*conditions: Condition) -> ValueSets | None:
    """Values within which the conditions all hold, or None if there are none. Raises `SearchGaveUp`.

    A branch first narrows its values by every literal that it must meet, and only then splits on a disjunction.
    """
    branches: list[tuple[dict[str, ValueSet], _Stack, _Stack]] = [({}, (And(conditions), None), None)]
    steps = 0
    while branches:
        inherited, agenda, disjunctions = branches.pop()
        values = dict(inherited)
        consistent = True
        while agenda and consistent:
            steps += 1
            condition, agenda = agenda
            if isinstance(condition, Literal):
                remaining = condition.values & values.get(condition.variable, condition.values)
                values[condition.variable] = remaining
                consistent = bool(remaining)
            elif isinstance(condition, And):
                for part in condition.parts:
                    agenda = part, agenda
            else:
                disjunctions = condition, disjunctions
        if consistent:
            if not disjunctions:
                return values
            disjunction, disjunctions = disjunctions
            assert isinstance(disjunction, Or)
            branches += [(values, (part, None), disjunctions) for part in reversed(disjunction.parts)]
        if steps > _MOST_STEPS and branches:
            raise SearchGaveUp
    return None


def witness_or_nothing(condition: Condition) -> ValueSets:
    """Values within which the condition holds. Empty if there are none, or the search gave up."""
    try:
        return witness(condition) or {}
    except SearchGaveUp:
        return {}


def required_values(condition: Condition) -> ValueSets:
    """The values that a condition needs outright, leaving its disjunctions aside."""
    parts = condition.parts if isinstance(condition, And) else (condition,)
    return witness_or_nothing(And(tuple(part for part in parts if isinstance(part, Literal))))


def can_hold(*conditions: Condition) -> bool | None:
    """Whether the conditions can all hold at once. None where the search gave up."""
    try:
        return witness(*conditions) is not None
    except SearchGaveUp:
        return None


def implies(first: Condition, second: Condition) -> bool:
    """Whether the second condition is proved to hold wherever the first does."""
    return first == second or can_hold(first, second.negate()) is False


class RuleConstraints:
    """Satisfiability given what the rules allow of the variables that nobody answers.

    As in Clark's completion, a value of prior 0 holds only if some rule concludes it. And no value holds where a
    strict rule denies it.
    """

    def __init__(self, kb: RuleBase) -> None:
        self._kb = kb
        self._answered_in_file = {*kb.given, *(name for case in kb.cases for name in case.answers)}
        self._constrained_literal = cache(self._constrain_literal)

    def can_hold(self, *conditions: Condition) -> bool | None:
        """Whether the conditions can all hold at once, given the rules. None where the search gave up."""
        return can_hold(*(self._constrain(condition, _MOST_DEPTH) for condition in conditions))

    def follows_rules(self, name: str) -> bool:
        """Whether a variable gets its value only from its prior and from rules that every reasoner sees."""
        variable = self._kb.variables[name]
        if variable.ask is not None or variable.match or name in self._answered_in_file:
            return False
        if variable.table or variable.previous or name in self._kb.looped:
            return False
        return all(rule.only_for is None for rule in self._kb.rules_for(name))

    def _constrain(self, condition: Condition, depth: int) -> Condition:
        if not depth:
            return condition
        return substitute(condition, lambda literal: self._constrained_literal(literal, depth))

    def _constrain_literal(self, literal: Literal, depth: int) -> Condition:
        """The literal, and what must hold for the rules to allow it."""
        name = literal.variable
        if not self.follows_rules(name) or len(self._kb.rules_for(name)) > _MOST_RULES:
            return literal
        rules, prior = self._kb.rules_for(name), self._kb.prior(name)
        required: list[Condition] = []
        if not any(prior[value] for value in literal.values):
            required.append(Or(tuple(rule.body for rule in rules if rule.conclusion.values & literal.values)))
        strict = [rule for rule in rules if rule.strength == 1]
        # Where strict rules can conflict, none of them is sure to have its way.
        if strict and common_values(rule.conclusion.values for rule in strict):
            required += [rule.body.negate() for rule in strict if not rule.conclusion.values & literal.values]
        if not required:
            return literal
        return And((literal, self._constrain(And(tuple(required)), depth - 1)))
