"""The value "none of these", which is added to a many-valued variable that may hold none of its listed values.

A variable that only `then` rules give values holds it when no rule fires. A question holds it when it is so answered.
Once added it is a value like any other, so no reasoner needs a case for it.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from operator import is_

import numpy as np

from dubio.model.answers import Answers
from dubio.model.cases import Case
from dubio.model.conditions import ALWAYS, Condition, Literal
from dubio.model.rulebase import RuleBase
from dubio.model.rules import ALMOST_STRICT, Rule
from dubio.model.tables import DenseTable, RowTable, Table, TableRow
from dubio.model.value_sets import ValueSet
from dubio.model.variables import NONE_OF_THESE, Variable


def with_implied_none(kb: RuleBase) -> RuleBase:
    """The base with "none of these" for each variable that holds no value unless a `then` rule gives it one.

    A variable is left as it is if a table must find its value in a row, having no row for all other cases.
    """
    names = {name for name, variable in kb.variables.items() if variable.many_valued and kb.only_concluded(name)}
    for variable in kb.variables.values():
        if names and isinstance(variable.table, RowTable) and not _has_row_for_all(variable.table):
            names -= {kb.variables[parent].previous or parent for parent in variable.table.parents}
    return with_none(kb, names)


def answered_none(kb: RuleBase, answers: Answers) -> frozenset[str]:
    """The questions that are answered "none of these", and that lack such a value in this base."""
    return frozenset(
        name
        for name in answers.keys() & kb.many_valued_questions
        if any(value == len(kb.variables[name].values) for value, _ in answers[name].certainties)
    )


def with_none(kb: RuleBase, names: Collection[str]) -> RuleBase:
    """The base with "none of these" as the last value of these variables, at this step of time and the one before."""
    if not names:
        return kb
    lacking = {
        name: variable
        for name, variable in kb.variables.items()
        if (variable.previous or name) in names and NONE_OF_THESE not in variable.values
    }
    return _Widening(lacking).base(kb) if lacking else kb


def with_none_possible(kb: RuleBase) -> RuleBase:
    """The base in which no strict rule forbids a question to be "none of these".

    Such an answer shows that the rules leave something out. As a probability it is very unlikely, but never impossible.
    """
    unlisted = {name for name in kb.many_valued_questions if kb.variables[name].none_value is not None}
    if not unlisted:
        return kb

    def softened(rule: Rule) -> Rule:
        forbids = rule.strength == 1 and rule.conclusion.variable in unlisted and not rule.conclusion.negated
        return replace(rule, strength=ALMOST_STRICT) if forbids else rule

    return replace(kb, rules=tuple(map(softened, kb.rules)))


def restated(kb: RuleBase, literal: Literal) -> Literal:
    """The literal as this base must read it, if its variable has gained "none of these" since it was made."""
    variable = kb.variables[literal.variable]
    if variable.none_value is None or variable.none_value in literal.values | literal.others:
        return literal
    named = variable.literal(min(literal.subject))
    return named.negate() if literal.negated else named


def _has_row_for_all(table: RowTable) -> bool:
    return any(row.when == ALWAYS for row in table.rows)


class _Widening:
    """Gives some variables one more value, and restates all that speaks of them. What does not is kept as it is."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self._variables = variables
        self._widened_sets: dict[tuple[ValueSet, int], ValueSet] = {}  # shared, to save memory
        self._widened_literals: dict[tuple[str, str, bool, ValueSet], Literal] = {}

    def base(self, kb: RuleBase) -> RuleBase:
        return replace(
            kb,
            variables={name: self._variable(variable) for name, variable in kb.variables.items()},
            rules=tuple(map(self._rule, kb.rules)),
            utilities=tuple(replace(utility, when=self._condition(utility.when)) for utility in kb.utilities),
            broken=kb.broken and self._condition(kb.broken),
            cases=tuple(map(self._case, kb.cases)),
            lesson=kb.lesson and replace(kb.lesson, watch=tuple(map(self._literal, kb.lesson.watch))),
        )

    def _literal(self, literal: Literal) -> Literal:
        """`x is v` is false of the new value, and `x is not v` is true of it."""
        if literal.variable not in self._variables:
            return literal
        key = literal.variable, literal.text, literal.negated, literal.subject
        if key not in self._widened_literals:
            self._widened_literals[key] = self._widened(literal)
        return self._widened_literals[key]

    def _widened(self, literal: Literal) -> Literal:
        if literal.negated:
            return self._widened(literal.negate()).negate()
        none = len(self._variables[literal.variable].values)
        if (literal.others, none) not in self._widened_sets:
            self._widened_sets[literal.others, none] = literal.others | {none}
        return replace(literal, others=self._widened_sets[literal.others, none])

    def _condition(self, condition: Condition) -> Condition:
        """The very same object, if it speaks of none of the variables."""
        if isinstance(condition, Literal):
            return self._literal(condition)
        parts = tuple(map(self._condition, condition.parts))
        return condition if all(map(is_, parts, condition.parts)) else type(condition)(parts)

    def _rule(self, rule: Rule) -> Rule:
        condition = self._condition(rule.condition)
        unless = rule.unless and self._condition(rule.unless)
        conclusion = self._literal(rule.conclusion)
        unchanged = condition is rule.condition and unless is rule.unless and conclusion is rule.conclusion
        if unchanged and rule.parts_of_unless is None:
            return rule
        restated = replace(rule, condition=condition, conclusion=conclusion, unless=unless)
        return restated.with_exceptions_restated(self._condition) if rule.parts_of_unless else restated

    def _case(self, case: Case) -> Case:
        beliefs = {
            reasoner: {self._literal(literal): belief for literal, belief in expected.items()}
            for reasoner, expected in case.expect.beliefs.items()
        }
        earlier = tuple(replace(step, tried=step.tried and self._literal(step.tried)) for step in case.earlier)
        return replace(case, expect=replace(case.expect, beliefs=beliefs), earlier=earlier)

    def _variable(self, variable: Variable) -> Variable:
        if variable.ask_if is not None:
            variable = replace(variable, ask_if=self._condition(variable.ask_if))
        if variable.table and not self._variables.keys().isdisjoint(variable.table.parents):
            variable = replace(variable, table=self._for_wider_parents(variable.table))
        if variable.name not in self._variables:
            return variable
        return replace(
            variable,
            values=(*variable.values, NONE_OF_THESE),
            none_value=len(variable.values),
            prior=variable.prior and variable.with_none_share(variable.prior),
            table=variable.table and _with_none_column(variable, variable.table),
        )

    def _for_wider_parents(self, table: Table) -> Table:
        """Where a table says nothing of a parent's new value, the mean of what it does say stands in."""
        if isinstance(table, DenseTable):
            p = table.p
            for axis, parent in enumerate(table.parents):
                if parent in self._variables:
                    p = np.concatenate([p, p.mean(axis, keepdims=True)], axis)
            return DenseTable(table.parents, p)
        rows = [replace(row, when=self._condition(row.when)) for row in table.rows]
        if not _has_row_for_all(table):
            rows.append(TableRow(ALWAYS, tuple(np.mean([row.p for row in rows], axis=0).tolist())))
        return RowTable(tuple(rows))


def _with_none_column(variable: Variable, table: Table) -> Table:
    """A variable's own table, in which its new value is as likely in one row as in any other."""
    if isinstance(table, RowTable):
        return RowTable(tuple(replace(row, p=variable.with_none_share(row.p)) for row in table.rows))
    return DenseTable(table.parents, np.apply_along_axis(variable.with_none_share, -1, table.p))
