"""Findings that a verdict does not explain: abnormal answers that only other faults can cause."""

from collections.abc import Iterator, Mapping, Sequence

from dubio.consultation.candidates import Candidate
from dubio.consultation.panel import Panel
from dubio.model.answers import Answers
from dubio.model.conditions import ALWAYS, NEVER, Literal, literals, simplify
from dubio.model.faults import RARE, sound_value
from dubio.model.inheritance import is_heritable
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO, YES
from dubio.reasoners.problem import Problem

Value = tuple[str, int]  # a variable and one of its values


def unexplained_findings(
    panel: Panel, answers: Answers, found: Sequence[Candidate], candidates: Sequence[Candidate]
) -> Mapping[str, Sequence[Candidate]]:
    """Each abnormal answer that nothing `found` can lead to, with the other candidates that can."""
    kb = panel.kb
    if not found or len(kb.hypotheses) < 2:
        return {}
    known = {**answers, **kb.hierarchy.implied(answers)}
    found_values = {(candidate.variable.name, candidate.value) for candidate in found}
    unexplained = {}
    for name, value in _abnormal_answers(panel, answers):
        if _follows_from_answers(kb, known, name, value):
            continue
        if not found_values.isdisjoint(causes_of(kb, known, name, value)):
            continue
        causes = set(causes_of(kb, known, name, value))
        if suspects := [c for c in candidates if (c.variable.name, c.value) in causes and not c.ordinary]:
            unexplained[name] = suspects
    return unexplained


def _abnormal_answers(panel: Panel, answers: Answers) -> Iterator[Value]:
    """The answers to effects that were unlikely beforehand, and are not called normal. Without probabilities, none."""
    kb = panel.kb
    effects = [name for name in answers if kb.parents[name] and not kb.variables[name].hypothesis]
    try:
        prior_marginals = panel.prior_marginals(effects) if effects else {}
    except Problem:
        return
    for name in effects:
        # A table leads to every value of its variable, so there it takes more to tell the abnormal from the usual.
        unlikely = RARE if kb.variables[name].table else min(0.5, prior_marginals[name].max())
        sound = sound_value(kb.variables[name], prior_marginals[name])
        for value, certainty in answers[name].certainties:
            if certainty > 0.5 and prior_marginals[name][value] < unlikely and value != sound:
                yield name, value


def _follows_from_answers(kb: RuleBase, answers: Answers, name: str, value: int) -> bool:
    """Whether other answers are enough for a rule that gives the variable this value, or one of its kinds holds."""
    if value == YES and any(
        kind in answers and answers[kind].value == YES for kind in kb.hierarchy.kinds.get(name, ())
    ):
        return True
    rules = (rule for rule in kb.rules_for(name) if value in rule.conclusion.values)
    return any(simplify(rule.body, lambda literal: truth_by(answers, literal)) == ALWAYS for rule in rules)


def causes_of(kb: RuleBase, answers: Answers, name: str, value: int) -> Iterator[Value]:
    """The values from which rules, tables and kinds lead to this one, less the ways that the answers have closed."""
    seen = {(name, value)}
    pending = [(name, value)]
    while pending:
        for cause in _direct_causes(kb, answers, *pending.pop()):
            if cause not in seen:
                seen.add(cause)
                pending.append(cause)
                yield cause


def _direct_causes(kb: RuleBase, answers: Answers, name: str, value: int) -> Iterator[Value]:
    if kb.variables[name].table:
        for parent in kb.parents[name]:
            yield from ((parent, each) for each in range(len(kb.variables[parent].values)))
    rules = list(kb.own_rules(name))
    if value == YES and name in kb.hierarchy:
        kinds = kb.hierarchy.kinds[name]
        yield from ((kind, YES) for kind in kinds if kind not in answers or answers[kind].value != NO)
        rules += [rule for general in kb.hierarchy.above(name) for rule in kb.own_rules(general) if is_heritable(rule)]
    for rule in rules:
        gives_value = value in rule.conclusion.values
        if gives_value and simplify(rule.body, lambda literal: truth_by(answers, literal)) == NEVER:
            continue
        # A rule for another value is part of the cause by failing, as where a base tells how sound parts behave.
        for literal in literals(rule.body):
            yield from ((literal.variable, each) for each in (literal.values if gives_value else literal.others))


def truth_by(answers: Answers, literal: Literal) -> bool | None:
    """Whether the literal holds. None unless its variable has a certain answer."""
    answer = answers.get(literal.variable)
    return None if answer is None or answer.value is None else answer.value in literal.values
