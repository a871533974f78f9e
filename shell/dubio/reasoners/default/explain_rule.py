"""Explains one entry of a rule file: whether it is a fact, an assumption or a default, and where it applies."""

from collections.abc import Container, Sequence

from dubio.model.answers import Answers
from dubio.model.conditions import Condition, Literal
from dubio.model.document import Block, Outline
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.reasoners.default.abnormality import EXPECTED, Abnormality
from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.probes import RuleProbes
from dubio.reasoners.default.solvers.protocol import ExtensionSolver
from dubio.reasoners.default.translate import is_default
from dubio.reasoners.rule_outline import answer_text, by_premise, conclusion_item, premise_items
from dubio.support.wording import listing

_WHERE = {
    Acceptance.SCEPTICAL: "in all extensions",
    Acceptance.CREDULOUS: "in some extensions",
    Acceptance.REJECTED: "in no extension",
    Acceptance.UNDECIDED: "or not: the search ran out of its budget",
}


def explain_rule(
    whole_kb: RuleBase, answers: Answers, rules: Sequence[Rule], solvers: Sequence[ExtensionSolver]
) -> list[Block]:
    """An outline of where each of the rules' conditions is believed, and of the role that each rule plays."""
    kb = whole_kb.view("default")
    probes = RuleProbes(kb, answers, rules, solvers)
    settled = answers.keys() | kb.hierarchy.implied(answers).keys()
    items = []
    for group in by_premise(rules):
        items += premise_items(whole_kb, answers, group[0], lambda condition: _believed_text(probes, condition))
        for rule in group:
            if is_default(rule):
                role = _as_default(kb, answers, probes, rule)
            else:
                role = _as_implication(settled, probes, rule)
            items.append(conclusion_item(rule, role))
    return [Outline(items)]


def _believed_text(probes: RuleProbes, condition: Condition) -> str:
    return f"believed {_WHERE[probes.believed(condition)]}"


def _as_default(kb: RuleBase, answers: Answers, probes: RuleProbes, rule: Rule) -> str:
    """Where a default is applied, and what stops it elsewhere."""
    applied = probes.applied(rule)
    role = f"a default, applied {_WHERE[applied]}"
    if applied in (Acceptance.SCEPTICAL, Acceptance.UNDECIDED):
        return role
    prerequisite = probes.believed(rule.condition)
    if prerequisite is Acceptance.REJECTED:
        return f"{role}: its if is not believed"
    reasons = []
    if prerequisite is Acceptance.CREDULOUS:
        reasons.append("its if is believed in only some")
    exceptions = rule.exceptions
    blockers = [(f"{override.label} overrides it", override.applies) for override in exceptions.overridden_by]
    blockers += [(f"{each} cannot be assumed", each.negate()) for each in exceptions.assuming]
    for text, condition in blockers:
        if (believed := probes.believed(condition)) is not Acceptance.REJECTED:
            reasons.append(text if believed is Acceptance.SCEPTICAL else f"{text} in some")
    if exceptions.unless is not None and probes.believed(exceptions.unless) is not Acceptance.REJECTED:
        reasons.append(f"its unless blocks it, being {_believed_text(probes, exceptions.unless)}")
    opposite = rule.conclusion.negate()
    if not exceptions.assuming and probes.believed(opposite) is not Acceptance.REJECTED:
        source = _source(kb, answers, opposite)
        reasons.append(f"{opposite} blocks it, being {_believed_text(probes, opposite)}{source}")
    return f"{role}: {'; '.join(reasons) or 'what is believed implies its unless or the opposite conclusion'}"


def _source(kb: RuleBase, answers: Answers, literal: Literal) -> str:
    """A remark in brackets on where the belief in a literal may come from. Empty if nothing concludes it."""
    name = literal.variable
    if name in answers and not answers[name].unknown:
        return f" ({answer_text(kb, answers, name)})"
    if name in kb.hierarchy.implied(answers):
        return " (settled through is_a)"
    sources = list(dict.fromkeys(rule.id for rule in kb.rules_for(name) if rule.conclusion.values <= literal.values))
    if any(literal.others <= values for values in Abnormality(kb).presumed_absent.get(name, ())):
        sources.append("the default that nothing abnormal is believed without need")
    return f" (see {listing(sources, most=4)})" if sources else ""


def _as_implication(settled: Container[str], probes: RuleProbes, rule: Rule) -> str:
    """The role of a rule that is no default: a fact, an assumption, or a cause too weak to be either."""
    applies = f"it applies {_WHERE[probes.believed(rule.body)]}"
    if rule.strength <= EXPECTED:
        return f"too weak for its effect to be expected, but it can explain it; {applies}"
    role = "a fact" if rule.strength == 1 else "an assumption that the effect follows"
    if dropped := probes.dropped(rule):
        where = _WHERE[Acceptance.SCEPTICAL if dropped.always else Acceptance.CREDULOUS]
        return f"{role}, given up {where}: the effect was expected and is absent"
    opposite = rule.conclusion.negate()
    if opposite.variable in settled and probes.believed(opposite) is Acceptance.SCEPTICAL:
        return f"{role}; given {opposite}, it works backwards and denies its condition"
    return f"{role}; {applies}"
