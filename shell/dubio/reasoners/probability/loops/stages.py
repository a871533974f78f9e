"""A variable whose rules read it, as a row of variables: one for each stage of `model/self_reference.py`.

A rule of a later stage that fires *moves* the variable to its conclusion. Where none does, it keeps its value.
"""

from collections.abc import Iterator, Sequence

from dubio.model.conditions import Condition, Literal, all_of, literals
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.self_reference import in_stages, reads_own_variable
from dubio.model.variables import Variable
from dubio.reasoners.probability.loops.helpers import (
    Definition,
    Helpers,
    Reading,
    about,
    certainly,
    helper_name,
    owner,
    reread,
    restated,
    strict,
)


def staged(variable: Variable, rules: Sequence[Rule], helpers: Helpers) -> list[Definition]:
    """Definitions of which each reads only those before it. The last is that of the variable itself."""
    if not any(map(reads_own_variable, rules)):
        return [Definition(variable, rules)]
    if _only_confirm(variable, rules):
        rules = [restated(rule, reread(rule.body, {variable.name: None}), rule.conclusion) for rule in rules]
        return [Definition(variable, rules)]
    first, *later = in_stages(rules)
    before = _after_stage(variable, 0)
    definitions = [Definition(before, [restated(rule, rule.body, about(before, rule.conclusion)) for rule in first])]
    for number, stage in enumerate(later, 1):
        after = variable if number == len(later) else _after_stage(variable, number)
        reading = {variable.name: before.name}
        own = [restated(rule, reread(rule.body, reading), about(after, rule.conclusion)) for rule in stage]
        definitions += _stage(before, after, own, helpers)
        before = after
    return definitions


def reading_of(rule: Rule, kb: RuleBase, network: RuleBase) -> Reading:
    """The helper in a base's network that a rule reads in place of its own variable. Empty unless there is just one."""
    if not reads_own_variable(rule):
        return {}
    name = rule.conclusion.variable
    for number, stage in enumerate(in_stages(kb.rules_for(name))[1:]):
        earlier = helper_name(name, f"stage {number}")
        if earlier in network.variables and any(own.claim == rule.claim for own in stage):
            return {name: earlier}
    return {}


def _after_stage(variable: Variable, number: int) -> Variable:
    name = helper_name(variable.name, f"stage {number}")
    written = f"stage{number + 1}({variable.name})"
    return Variable(name, variable.values, variable.prior, written=written, location=variable.location)


def _only_confirm(variable: Variable, rules: Sequence[Rule]) -> bool:
    """Whether all the rules conclude one value, and test for no other. Such a test adds nothing where it holds."""
    tests = [test for rule in rules for test in literals(rule.body) if test.variable == variable.name]
    values, *others = {literal.values for literal in (*tests, *(rule.conclusion for rule in rules))}
    return not others and len(values) == 1


def _stage(before: Variable, after: Variable, rules: Sequence[Rule], helpers: Helpers) -> Iterator[Definition]:
    """The rules that pick one value compete as in any variable, and then those that only confine it have their say."""
    confinements: list[tuple[Literal, Literal]] = []  # that a rule fires, and its conclusion
    for rule in rules:
        if len(rule.conclusion.values) > 1:
            fires = helpers.new(after, written=f"fires({rule.id})")
            yield Definition(fires, [restated(rule, rule.body, fires.literal())])
            confinements.append((fires.literal(), rule.conclusion))
    ways: list[tuple[Condition, int]] = [(before.literal(value), value) for value in range(len(before.values))]
    if picks := [rule for rule in rules if len(rule.conclusion.values) == 1]:
        picked = sorted({min(rule.conclusion.values) for rule in picks})
        stays = len(picked)
        moves = (*(f"to_{after.values[value]}" for value in picked), "stay")
        move = helpers.new(after, moves, certainly(stays, stays + 1), written=f"move({owner(after.name)})")
        moves_to = {value: move.literal(place) for place, value in enumerate(picked)}
        yield Definition(move, [restated(rule, rule.body, moves_to[min(rule.conclusion.values)]) for rule in picks])
        ways = [(all_of(move.literal(stays), held), value) for held, value in ways]
        ways += [(moved, value) for value, moved in moves_to.items()]
    own = [strict(fires, conclusion) for fires, conclusion in confinements]
    for way, value in ways:
        allowed = (fires.negate() for fires, conclusion in confinements if value not in conclusion.values)
        own.append(strict(all_of(way, *allowed), after.literal(value)))
    yield Definition(after, own, determined=not confinements)
