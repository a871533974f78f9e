"""What the rules from outside a loop do to one of its variables. That is the same for all its copies."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from dubio.model.conditions import ALWAYS, Condition, Literal, all_of, any_of
from dubio.model.rules import Rule
from dubio.model.value_sets import common_values, partition
from dubio.model.variables import YES, Variable
from dubio.reasoners.probability.cpd import RuleGroup, rule_groups
from dubio.reasoners.probability.loops.helpers import Helpers, certainly, outcome_values, restated

Firing = Mapping[RuleGroup, Condition]  # for each group of rules, that one of them fires


class OutsideRules(NamedTuple):
    """Which of the rules from outside fire."""

    firing: Firing
    may_clash: bool  # whether those that do can leave the variable no value


def can_clash(variable: Variable, groups: Collection[RuleGroup]) -> bool:
    """Whether these groups of rules leave the variable no value, should some of them fire together."""
    if not groups or common_values(group.allowed for group in groups):
        return False
    if not variable.yes_no:
        return True
    # A preventer cancels the weak rules for its variable, and so clashes only with the strict ones.
    return any(group.strict if YES in group.allowed else not group.prevents for group in groups)


def outside_rules(variable: Variable, rules: Sequence[Rule], has_preventer: bool, helpers: Helpers) -> OutsideRules:
    """Tests of which rules fire. Unless the variable has a preventer, clashes of weak ones are settled once for all."""
    groups = rule_groups(variable, rules)
    picked = sorted({min(group.allowed) for group in groups if len(group.allowed) == 1})
    may_clash = can_clash(variable, groups)
    picks: Mapping[int, Condition] = {}
    none_picked = ALWAYS
    if picked and may_clash and not has_preventer:
        picks, none_picked = _pick(variable, rules, picked, helpers)
        unsettled = [group for group in groups if group.strict], [group for group in groups if len(group.allowed) > 1]
        may_clash = any(can_clash(variable, own) for own in unsettled)
    firing = {}
    for group, own in groups.items():
        if group.strict:
            firing[group] = helpers.indicator(variable, any_of(*(rule.body for rule in own)))
        elif picks and len(group.allowed) == 1:
            firing[group] = picks[min(group.allowed)]
        else:
            firing[group] = all_of(none_picked, helpers.any_fires(variable, own))
    return OutsideRules(firing, may_clash)


def _pick(
    variable: Variable, rules: Sequence[Rule], picked: Sequence[int], helpers: Helpers
) -> tuple[Mapping[int, Condition], Condition]:
    """Tests of which of some values the rules pick, and that they pick none, once their clashes are discarded."""
    none = len(picked)
    pick = helpers.new(variable, outcome_values(none + 1), certainly(none, none + 1))
    own = []
    for rule in rules:
        allowed = rule.conclusion.values
        places = {place for place, value in enumerate(picked) if value in allowed}
        if len(allowed) > 1:
            places.add(none)
        if len(places) <= none:
            own.append(restated(rule, rule.body, Literal(pick.name, *partition(none + 1, frozenset(places)))))
    helpers.define(pick, own)
    return {value: pick.literal(place) for place, value in enumerate(picked)}, pick.literal(none)
