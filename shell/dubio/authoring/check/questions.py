"""Questions that are never asked, are asked twice, or offer an answer that is impossible."""

from collections.abc import Iterator

from dubio.authoring.check import messages
from dubio.authoring.check.findings import Finding
from dubio.authoring.check.index import RuleBaseIndex
from dubio.authoring.check.satisfiability import can_hold
from dubio.model.conditions import Condition, evaluate
from dubio.support.graphs import cycles, reverse
from dubio.support.names import fold


def never_asked(index: RuleBaseIndex) -> Iterator[Finding]:
    """Questions whose `ask_if` never comes true. Of a chain that waits in vain, only the first is reported."""
    variables = index.kb.variables
    waiting = _waiting_in_vain(index)
    for name, ask_if in index.ask_ifs.items():
        unasked = [other for other in waiting.get(name, ()) if other not in waiting]
        if can_hold(ask_if) is False:
            yield messages.unsatisfiable_ask_if(variables[name])
        elif unasked:
            yield messages.waits_for_unasked(variables[name], unasked)
    for circle in cycles(waiting):
        yield messages.waits_for_itself(variables[circle[0]], circle)


def _waiting_in_vain(index: RuleBaseIndex) -> dict[str, list[str]]:
    """The questions that no answers open, each with the variables that it waits for and that never get an answer."""
    kb, ask_ifs = index.kb, index.ask_ifs
    waits_for = index.awaited
    awaited_by = reverse(waits_for)
    carried_over = (name for name, variable in kb.variables.items() if variable.previous)
    answered = {*kb.questions, *kb.decisions, *carried_over}.difference(ask_ifs).union(kb.given, index.logged)
    agenda = list(ask_ifs)
    while agenda:
        name = agenda.pop()
        if name not in answered and evaluate(ask_ifs[name], lambda test: test.variable in answered, all, any):
            answered.add(name)
            agenda += awaited_by[name]
    closed = (name for name in ask_ifs if name not in answered)
    return {name: [other for other in waits_for[name] if other not in answered] for name in closed}


def duplicate_questions(index: RuleBaseIndex) -> Iterator[Finding]:
    """Questions with the same words and the same `ask_if` as an earlier one."""
    first_asked: dict[tuple[str, Condition | None], str] = {}
    for name in index.kb.questions:
        variable = index.kb.variables[name]
        first = first_asked.setdefault((fold(variable.prompt), variable.ask_if), name)
        if first != name:
            yield messages.duplicate_question(variable, first)


def impossible_answers(index: RuleBaseIndex) -> Iterator[Finding]:
    """Questions with a value that has a prior of 0 and that no rule concludes."""
    kb = index.view("bayes")
    for name in kb.questions:
        variable = kb.variables[name]
        if variable.table or variable.range:
            continue
        impossible = {value for value, probability in enumerate(kb.prior(name)) if not probability}
        if impossible:
            impossible.difference_update(*{rule.conclusion.values for rule in kb.rules_for(name)})
        if impossible:
            yield messages.impossible_answer(variable, (variable.values[value] for value in sorted(impossible)))
