"""Why a rule fired under certainty factors, or did not."""

from collections.abc import Sequence
from dataclasses import replace

from dubio.model.answers import Answers
from dubio.model.conditions import And, literals, variables_in
from dubio.model.document import Item
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.reasoners.cf.arrays import MANY_VALUES
from dubio.reasoners.cf.calculus import signed_strength
from dubio.reasoners.cf.explain import overriders
from dubio.reasoners.cf.trace import Attempt, RuleOutcome, Trace
from dubio.reasoners.rule_outline import answer_text, by_premise, conclusion_item, condition_text, premise_items
from dubio.support.graphs import reachable
from dubio.support.wording import figure, listing

MOST_DERIVED = 12  # derived rules shown in place of one causal rule


def rule_items(kb: RuleBase, trace: Trace, answers: Answers, rules: Sequence[Rule]) -> list[Item]:
    """What became of each of these rules. `kb` is the whole base, with the rules that are `for` other reasoners."""
    items = []
    for group in by_premise(rules):
        if group[0].causal:
            items.append(_causal_item(trace, group))
        else:
            items += [_then_item(kb, trace, answers, rule) for rule in group]
    if trace.clashes:
        items.append(Item(f"Certainties clash at {listing(trace.clashes)}, so this reasoner has no verdict."))
    return items


def _causal_item(trace: Trace, group: Sequence[Rule]) -> Item:
    """Causal rules with one premise, above the derived rules that run them backwards."""
    concluded = [rule.conclusion.variable for rule in group]
    effects = reachable(trace.kb.children, reachable(trace.kb.hierarchy.kinds, concluded))
    effects = reachable(trace.kb.hierarchy.generals, effects)
    lines = []
    for cause in variables_in(group[0].body):
        for attempt in trace.attempts(cause, _values_shown(trace, group[0], cause)):
            rule = attempt.rule
            if attempt.derived and attempt.fired and effects.issuperset(variables_in(rule.condition)):
                contribution = figure(abs(attempt.contribution))
                condition, conclusion = (condition_text(trace.kb, part) for part in (rule.condition, rule.conclusion))
                lines.append(Item(f"if {condition} then {conclusion}: fired, with {contribution}"))
    text = "It never fires: certainty factors cannot use a causal rule. Rules derived from its probabilities stand in"
    return Item(text + (":" if lines else "."), lines[:MOST_DERIVED], group[0].location)


def _values_shown(trace: Trace, rule: Rule, name: str) -> list[int] | None:
    """Of a variable with many values, only those that the rule names. None for all of them."""
    if len(trace.kb.variables[name].values) < MANY_VALUES:
        return None
    return sorted({value for test in literals(rule.body) if test.variable == name for value in test.subject})


def _then_item(kb: RuleBase, trace: Trace, answers: Answers, rule: Rule) -> Item:
    """What came of a `then` rule, above the CF that each part of its premise had when it was used."""
    name = rule.conclusion.variable
    attempts = trace.attempts(name, rule.conclusion.subject)
    attempt = next((attempt for attempt in attempts if attempt.rule is rule), None)
    if attempt is None:
        answer = answer_text(kb, answers, name)
        return conclusion_item(rule, f"not tried, since an answer replaces the rules ({name} was {answer})")

    lines = premise_items(kb, answers, rule, lambda condition: f"CF {figure(trace.certainty(condition, attempt))}")
    lines += [Item(f"{other} counted as 0, since it was still being traced (a cycle)") for other in attempt.circular]
    if attempt.stage:
        lines.append(Item(f"it reads {name} itself, and so saw only what the earlier rules had concluded"))
    return replace(conclusion_item(rule, _outcome_text(trace, attempt)), children=lines)


def _outcome_text(trace: Trace, attempt: Attempt) -> str:
    rule = attempt.rule
    threshold = trace.kb.cf_threshold
    if attempt.outcome is RuleOutcome.BLOCKED:
        if labels := overriders(trace, attempt):
            return f"did not fire: it was overridden by {listing(labels)}"
        return f"did not fire: its unless, at {figure(attempt.unless or 0)}, is above the threshold of {threshold:g}"
    if attempt.outcome is RuleOutcome.BELOW_THRESHOLD:
        text = f"did not fire: its if, at {figure(attempt.condition)}, is not above the threshold of {threshold:g}"
        parts = rule.condition.parts if isinstance(rule.condition, And) else ()
        failed = [str(part) for part in parts if trace.certainty(part, attempt) <= threshold + 1e-9]
        return f"{text}, for want of {listing(failed)}" if failed else text
    product = f"{figure(attempt.condition)} × {figure(signed_strength(rule))} = {figure(attempt.contribution)}"
    return f"fired: {product}; with all its rules, {rule.conclusion} is at {figure(trace.certainty(rule.conclusion))}"
