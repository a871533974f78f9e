"""The words on the nodes and arrows of the rule graph, which all its drawings share."""

from dubio.authoring.graph.rule_graph import Arrow
from dubio.model.conditions import Literal, evaluate, literals, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import YES
from dubio.support.names import quote
from dubio.support.wording import listing

_MOST_RULES = 4  # that are spelled out on one arrow


def node_label(kb: RuleBase, name: str) -> str:
    """A variable's title, or the name of the node for the utilities."""
    return kb.variables[name].title if name in kb.variables else name


def arrow_label(kb: RuleBase, arrow: Arrow) -> str:
    """What an arrow's rules ask of its source and say of its target, such as `if no: 0.8*`."""
    outcomes_by_premise: dict[str, list[str]] = {}
    for rule in arrow.rules[:_MOST_RULES]:
        outcomes_by_premise.setdefault(_premise(kb, rule, arrow.source), []).append(_outcome(kb, rule, arrow.source))
    parts = []
    for premise, outcomes in outcomes_by_premise.items():
        said = ", ".join(outcomes)
        parts.append(f"{premise}: {said}" if premise else said)
    if len(arrow.rules) > _MOST_RULES:
        parts.append(f"{len(arrow.rules) - _MOST_RULES} more")
    return "; ".join(parts)


def rule_labels(kb: RuleBase, rule: Rule, source: str) -> tuple[str, str]:
    """What a rule asks of one source, and what it says of its target, as two labels."""
    said = _conclusion(kb, rule, _strength(kb, rule))
    if rule.only_for is not None:
        said = f"{_audience(rule.only_for)}: {said}"
    return _asked(kb, rule, source), said


def _premise(kb: RuleBase, rule: Rule, source: str) -> str:
    """What a rule asks of the source, unless that is just yes, and the reasoners that it is for."""
    words = [_asked(kb, rule, source)]
    if rule.only_for is not None:
        words.append(_audience(rule.only_for))
    return " ".join(filter(None, words))


def _asked(kb: RuleBase, rule: Rule, source: str) -> str:
    condition = rule.unless if rule.unless and source not in variables_in(rule.condition) else rule.condition
    values = list(dict.fromkeys(_value(kb, test) for test in literals(condition) if test.variable == source))
    return "" if values == ["yes"] else f"if {listing(values, '/', most=3)}"


def _audience(reasoners: frozenset[str]) -> str:
    return f"for {', '.join(sorted(reasoners))}"


def _outcome(kb: RuleBase, rule: Rule, source: str) -> str:
    """A rule's strength, with its value or sign. A star marks a rule whose `if` the source cannot meet alone."""
    strength = _strength(kb, rule)
    if source not in variables_in(rule.condition):
        return f"blocks {strength if kb.variables[rule.conclusion.variable].yes_no else _value(kb, rule.conclusion)}"
    if not evaluate(rule.condition, lambda test: test.variable == source, all, any):
        strength += "*"
    return _conclusion(kb, rule, strength)


def _strength(kb: RuleBase, rule: Rule) -> str:
    denies = kb.variables[rule.conclusion.variable].yes_no and _value(kb, rule.conclusion) == "no"
    return f"-{rule.strength:g}" if denies else f"{rule.strength:g}"


def _conclusion(kb: RuleBase, rule: Rule, strength: str) -> str:
    return strength if kb.variables[rule.conclusion.variable].yes_no else f"{_value(kb, rule.conclusion)} ({strength})"


def _value(kb: RuleBase, literal: Literal) -> str:
    """A literal without its variable's name: `yes`, `slow` or `> 5`."""
    variable = kb.variables[literal.variable]
    if variable.yes_no:
        return "yes" if YES in literal.values else "no"
    return str(literal).removeprefix(variable.written or quote(variable.name)).strip().removeprefix("is ")
