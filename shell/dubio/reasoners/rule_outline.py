"""A rule as an outline, part by part, for reasoners to fill with what they believe of each part."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from dubio.model.answers import Answers
from dubio.model.conditions import ALWAYS, Condition, Literal
from dubio.model.document import Item
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Exceptions, Rule
from dubio.reasoners.implied import implication_text
from dubio.support.wording import listing


def by_premise(rules: Iterable[Rule]) -> list[list[Rule]]:
    """The rules in groups that share their `if` and their exceptions."""
    groups: dict[tuple[Condition, Exceptions], list[Rule]] = {}
    for rule in rules:
        groups.setdefault((rule.condition, replace(rule.exceptions, label="")), []).append(rule)
    return list(groups.values())


def premise_items(kb: RuleBase, answers: Answers, rule: Rule, belief_in: Callable[[Condition], str]) -> list[Item]:
    """The rule's `if` and exceptions as trees, with the belief in each part."""

    def tree(condition: Condition, prefix: str = "") -> Item:
        text = f"{prefix}{condition}: {belief_in(condition)}"
        if not isinstance(condition, Literal):
            return Item(text, [tree(part) for part in condition.parts])
        name = condition.variable
        answer = answer_text(kb, answers, name)
        if not answer and (sources := kb.rules_for(name)):
            ids = listing(dict.fromkeys(source.id for source in sources), most=4)
            return Item(f"{text} (not answered; see {ids})", location=sources[0].location)
        return Item(f"{text} ({answer or 'not answered'})", location=kb.variables[name].location)

    parts = [] if rule.condition == ALWAYS else [("if ", rule.condition)]
    return [tree(part, words) for words, part in (*parts, *exception_parts(rule))]


def exception_parts(rule: Rule) -> list[tuple[str, Condition]]:
    """Each condition that stops the rule, after the words that lead up to it."""
    exceptions = rule.exceptions
    parts = [(f"assuming {each}, so unless ", each.negate()) for each in exceptions.assuming if each != ALWAYS]
    if exceptions.unless is not None:
        parts.append(("unless ", exceptions.unless))
    return parts + [(f"unless overridden by {each.label}, where ", each.applies) for each in exceptions.overridden_by]


def conclusion_item(rule: Rule, outcome: str) -> Item:
    """The rule's conclusion and strength, followed by what came of it."""
    verb = "causes" if rule.causal else "then"
    return Item(f"{verb} {rule.conclusion} ({rule.strength:g}): {outcome}", location=rule.location)


def answer_text(kb: RuleBase, answers: Answers, name: str) -> str:
    """Such as `answered yes`. Empty if the variable has no answer, and no other answer settles it."""
    if implication := implication_text(kb, answers, name):
        return implication
    return f"answered {answers[name].describe(kb.variables[name])}" if name in answers else ""


def condition_text(kb: RuleBase, condition: Condition) -> str:
    """A condition as a rule writes it. In a base with `is_a`, where names may be codes, a literal goes by its label."""
    if not kb.hierarchy or not isinstance(condition, Literal) or len(condition.subject) != 1:
        return str(condition)
    variable = kb.variables[condition.variable]
    (value,) = condition.subject
    label = variable.label if variable.yes_no else variable.value_labels.get(variable.values[value])
    if not label:
        return str(condition)
    return f"not '{label}'" if condition.negated else f"'{label}'"
