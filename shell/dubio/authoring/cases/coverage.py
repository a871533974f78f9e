"""Rule coverage: which rules and table rows, as the file writes them, the cases exercise."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dubio.authoring.cases.run import CaseResult, reasoners_checked
from dubio.consultation.snapshot import Snapshot
from dubio.model.cases import Case
from dubio.model.conditions import ALWAYS, Condition, Literal, all_of, evaluate, variables_in
from dubio.model.errors import Location
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import RowTable
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.progress import counted

IN_PLAY = 0.1  # a condition this likely shapes a case's numbers, even where it is not the diagnosis


class WrittenRow(NamedTuple):
    """A row of a table, as the file writes it. A network's table counts as one row."""

    name: str  # of the variable, without the arguments that its placeholders stand for
    location: Location | None
    position: int  # in its table, where it has no location to tell it from the others
    when: Condition | None  # None for a network's table


class _Key(NamedTuple):
    """What the rules or rows that come from one place in the file share."""

    name: str
    location: Location | None
    position: int = 0


@dataclass(frozen=True, slots=True)
class RuleCoverage:
    """Each conclusion of a rule and each row of a table counts once, however many things its placeholders stand for."""

    total: int
    unexercised_rules: Sequence[Rule]
    unexercised_rows: Sequence[WrittenRow]

    @property
    def exercised(self) -> int:
        return self.total - len(self.unexercised_rules) - len(self.unexercised_rows)


def measure(kb: RuleBase, results: Iterable[CaseResult]) -> RuleCoverage:
    """The coverage of a base by the results of its cases."""
    unexercised: dict[_Key, Rule | WrittenRow] = {}
    for rule in kb.rules:
        unexercised.setdefault(_rule_key(rule), rule)
    for variable in kb.variables.values():
        for row in _written_rows(variable):
            unexercised.setdefault(_row_key(row), row)
    total = len(unexercised)
    for result in counted("Measuring coverage", list(results)):
        if unexercised and reasoners_checked(result.case):
            for key in set(_exercised(result.snapshot, result.case, unexercised)):
                del unexercised[key]
    rules = [rule for rule in unexercised.values() if isinstance(rule, Rule)]
    rows = [row for row in unexercised.values() if isinstance(row, WrittenRow)]
    return RuleCoverage(total, rules, rows)


def _rule_key(rule: Rule) -> _Key:
    return _Key(rule.id, rule.location)


def _row_key(row: WrittenRow) -> _Key:
    return _Key(row.name, row.location, row.position)


def _written_rows(variable: Variable) -> Iterator[WrittenRow]:
    name = variable.name.partition("(")[0] if variable.written else variable.name
    if isinstance(variable.table, RowTable):
        for position, row in enumerate(variable.table.rows):
            yield WrittenRow(name, row.location, 0 if row.location else position, row.when)
    elif variable.table:
        yield WrittenRow(name, variable.location, 0, None)


class _LikelyConditions:
    """Tells which conditions on some variables have a probability of at least `IN_PLAY`, given a case's answers."""

    def __init__(self, snapshot: Snapshot, variables: Sequence[str]) -> None:
        self._snapshot = snapshot
        self._variables = variables
        self._known: dict[Condition, bool] = {}

    def __contains__(self, condition: Condition) -> bool:
        """Raises `Problem` where there are no probabilities."""
        if condition not in self._known:
            self._known[condition] = self._is_likely(condition)
        return self._known[condition]

    def _is_likely(self, condition: Condition) -> bool:
        # The Fréchet bounds, from the marginals alone, settle most conditions and so save an inference for each.
        limit = IN_PLAY - 1e-9
        lower = evaluate(condition, self._probability, lambda ps: 1 - len(ps) + sum(ps), lambda ps: max([0, *ps]))
        if lower >= limit:
            return True
        upper = evaluate(condition, self._probability, lambda ps: min(ps, default=1.0), math.fsum)
        return upper >= limit and self._snapshot.posterior().probability(condition) >= limit

    def _probability(self, literal: Literal) -> float:
        return sum(self._marginals[literal.variable][value] for value in literal.values)

    @cached_property
    def _marginals(self) -> dict[str, list[float]]:
        return {name: p.tolist() for name, p in self._snapshot.posterior().marginals(self._variables).items()}


def _exercised(snapshot: Snapshot, case: Case, wanted: Collection[_Key]) -> Iterator[_Key]:
    """Those of the wanted rules and rows that one case exercises, under some reasoner that it checks."""
    kb, reasoners = snapshot.kb, reasoners_checked(case)
    variables = [name for name in _relevant_variables(snapshot, case) if name in kb.variables]
    rules = [rule for name in variables for rule in kb.rules_for(name) if _rule_key(rule) in wanted]
    likely = _LikelyConditions(snapshot, variables)
    for reasoner in reasoners:
        visible = [rule for rule in rules if rule.only_for is None or reasoner in rule.only_for]
        checked = {literal.variable for literal in case.expect.beliefs.get(reasoner, ())}
        yield from (_rule_key(rule) for rule in visible if _counts_against_cause(snapshot, rule, checked))
        with suppress(Problem):
            yield from map(_rule_key, _rules_in_play(snapshot, reasoner, visible, likely))
    # A table holds only numbers, which a reasoner whose beliefs are words does not read.
    if reasoners - {name for name, column in snapshot.panel.columns.items() if column.scale is Scale.WORD}:
        with suppress(Problem):
            for name in variables:
                yield from _rows_in_play(kb.variables[name], wanted, likely)


def _relevant_variables(snapshot: Snapshot, case: Case) -> set[str]:
    """The variables that lead to an answer or to what is expected. The rules for any other could be deleted."""
    kb, expect = snapshot.kb, case.expect
    names = [name for name, answer in snapshot.answers.items() if not answer.unknown]
    names += [literal.variable for beliefs in expect.beliefs.values() for literal in beliefs]
    names += [*expect.bits, *expect.vpi]
    if expect.next:
        names.append(expect.next)
    if expect.next or expect.bits or expect.problems or expect.extensions is not None:
        names += kb.hypotheses
    if expect.utilities or expect.vpi:
        names += variables_in(*(utility.when for utility in kb.utilities))
    if case.earlier or kb.horizon:
        names += [variable.previous for variable in kb.variables.values() if variable.previous]
    return reachable(kb.parents, names)


def _counts_against_cause(snapshot: Snapshot, rule: Rule, checked: set[str]) -> bool:
    """Whether a causal rule's effect is answered to be absent, and the case checks what that does to the cause."""
    answer = snapshot.answers.get(rule.conclusion.variable)
    absent = answer is not None and answer.value in rule.conclusion.others
    return rule.causal and absent and not checked.isdisjoint(variables_in(rule.condition))


def _rules_in_play(
    snapshot: Snapshot, reasoner: str, rules: Sequence[Rule], likely: _LikelyConditions
) -> Iterator[Rule]:
    """The rules that a reasoner says it used, and of those that it is not asked about, the ones likely to apply.

    It is asked about the `then` rules. A `causes` rule is mostly used backwards, from effect to cause, so it is asked
    about those only where there are no probabilities. Probability judges all the rules of one that keeps no record.
    """
    asked = [rule for rule in rules if not rule.causal]
    if len(asked) < len(rules) and not _has_probabilities(snapshot):
        asked = list(rules)
    installed = reasoner in snapshot.panel.columns
    used = snapshot.rules_used(reasoner, asked) if asked and installed else None
    if used is not None:
        yield from set(asked).intersection(used)
    yield from (rule for rule in rules if (used is None or rule.causal) and rule.body in likely)


def _has_probabilities(snapshot: Snapshot) -> bool:
    try:
        snapshot.probabilities()
    except Problem:
        return False
    return True


def _rows_in_play(variable: Variable, wanted: Collection[_Key], likely: _LikelyConditions) -> Iterator[_Key]:
    """The wanted rows of a variable's table that are likely to be the first to match."""
    none_above: list[Condition] = []
    for row in _written_rows(variable):
        when = ALWAYS if row.when is None else row.when
        if _row_key(row) in wanted and when in likely and all_of(when, *none_above) in likely:
            yield _row_key(row)
        none_above.append(when.negate())
