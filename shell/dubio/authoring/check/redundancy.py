"""Redundancy, subsumption and conflict among the rules for one variable.

A general rule subsumes a specific one if it applies whenever that does. Proving this for every pair would take
quadratic time, so bit sets first pick the candidates: a body can follow from another only if it holds in that one's
witness.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from dubio.authoring.check import messages
from dubio.authoring.check.bitsets import ConclusionIndex, ValueSetIndex, positions
from dubio.authoring.check.clashes import strict_clashes
from dubio.authoring.check.findings import Finding
from dubio.authoring.check.index import RuleBaseIndex
from dubio.authoring.check.satisfiability import ValueSets, implies, witness_or_nothing
from dubio.model.conditions import ALWAYS, Condition, Literal, literals
from dubio.model.rules import Rule
from dubio.model.self_reference import in_stages
from dubio.model.value_sets import ValueSet

_BLOCK = 4096  # a variable's rules are compared this many at a time, which keeps the cost linear
_MOST_FALSE_LEADS = 16  # candidates that may come to nothing for one rule


def redundancy_and_conflict(index: RuleBaseIndex) -> Iterator[Finding]:
    """Duplicate, subsumed and conflicting rules. Each rule is reported once at most."""
    witness_of = cache(witness_or_nothing)
    for rules in _rules_that_run_together(index):
        for start in range(0, len(rules) - 1, _BLOCK):
            block = rules[start : start + _BLOCK]
            subsumed = dict(_subsumed_rules(block, witness_of))
            yield from subsumed.values()
            yield from strict_clashes(index, [rule for rule in block if rule.strength == 1 and rule not in subsumed])


def _rules_that_run_together(index: RuleBaseIndex) -> Iterator[list[Rule]]:
    """Each variable's rules that can fire. Where some read the variable, each stage stands alone."""
    for name, parents in index.kb.own_parents.items():
        rules = [rule for rule in index.kb.rules_for(name) if rule not in index.unfirable]
        yield from in_stages(rules) if name in parents else [rules]


def _subsumed_rules(
    rules: Sequence[Rule], witness_of: Callable[[Condition], ValueSets]
) -> Iterator[tuple[Rule, Finding]]:
    """Each rule that is at fault beside one that subsumes it, with the finding about the first such one."""
    bodies = [rule.body for rule in rules]
    if _each_tests_its_own_variable(bodies):
        return
    witnesses = ValueSetIndex([witness_of(body) for body in bodies])
    conclusions = ConclusionIndex(rules)

    @cache
    def affected_by(conclusion: Literal, strict: bool) -> int:
        return conclusions.where(lambda other: _repeats_or_opposes(conclusion, strict, other))

    unreported = witnesses.all_rules
    for position, (general, body) in enumerate(zip(rules, bodies, strict=True)):
        candidates = unreported & affected_by(general.conclusion, general.strength == 1) & ~(1 << position)
        if not candidates:
            continue
        candidates &= witnesses.compatible(body, _always_passing_some_test(body).__contains__)
        false_leads = 0
        for other in positions(candidates):
            specific, finding = rules[other], None
            if _share_a_reasoner(general, specific) and implies(bodies[other], body):
                finding = _classify(general, specific, implies(body, bodies[other]), specific_is_later=other > position)
            if finding:
                unreported &= ~(1 << other)
                yield specific, finding
            else:
                false_leads += 1
                if false_leads == _MOST_FALSE_LEADS:
                    break


def _classify(general: Rule, specific: Rule, equivalent: bool, specific_is_later: bool) -> Finding | None:
    """What is wrong with a rule that another subsumes, if anything. Of two with `equivalent` bodies, the later is."""
    conclusion = specific.conclusion
    if conclusion.values.isdisjoint(general.conclusion.values):
        if equivalent and (conclusion.subject == general.conclusion.subject or specific.strength == 1):
            return messages.conflict_on_same_condition(general, specific) if specific_is_later else None
        if general.strength < 1:
            return None  # an exception to a rule of thumb
        if specific.strength == 1:
            return None  # left to the search for strict clashes, which names the missing condition
        return messages.overruled(general, specific)
    if equivalent and conclusion.values == general.conclusion.values:
        return messages.duplicate_rule(general, specific) if specific_is_later else None
    if _some_reasoner_sees_alone(specific, general):
        return None
    if general.strength == 1:
        return messages.subsumed_by_strict_rule(general, specific)
    if specific.strength == 1 or implies(ALWAYS, general.body):
        return None  # a sure sign beside a hint, or a hint beside a base rate
    return messages.subsumed_by_weak_rule(general, specific)


def _each_tests_its_own_variable(bodies: Sequence[Condition]) -> bool:
    """Whether each body is one literal that can fail, on a variable of its own, as in a plain noisy-OR."""
    return len({body.variable for body in bodies if isinstance(body, Literal) and body.others}) == len(bodies)


def _repeats_or_opposes(conclusion: Literal, strict: bool, other: Literal) -> bool:
    """Whether a rule with this conclusion could make one with the other redundant, or conflict with it."""
    if strict:
        return conclusion.values <= other.values or conclusion.values.isdisjoint(other.values)
    return conclusion.values == other.values or conclusion.subject == other.subject


def _always_passing_some_test(body: Condition) -> set[str]:
    """The variables that pass one of the body's tests whatever their value, as `x` does in `x or not x`.

    Any other variable that a witness leaves free can be given a value that fails all its tests.
    """
    failing_values: dict[str, ValueSet] = {}
    for test in literals(body):
        failing_values[test.variable] = test.others & failing_values.get(test.variable, test.others)
    return {name for name, values in failing_values.items() if not values}


def _share_a_reasoner(first: Rule, second: Rule) -> bool:
    if first.only_for is None or second.only_for is None:
        return True
    return not first.only_for.isdisjoint(second.only_for)


def _some_reasoner_sees_alone(rule: Rule, other: Rule) -> bool:
    """Whether some reasoner sees the rule and not the other."""
    if other.only_for is None:
        return False
    return rule.only_for is None or not rule.only_for <= other.only_for
