"""Copies of a variable on a loop, which read different copies of its parents and share one run of luck.

Each copy alone has the distribution that `cpd.py` gives the variable. Together they are one throw of the dice: a rule
that fires in one copy fires in every other in which it applies. Where the rules that fire leave no value, the copy is
drawn anew from its whole distribution, which is how such outcomes are discarded. Copies in which the same rules apply
are always equal.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from dubio.model.conditions import NEVER, Condition, all_of, any_of
from dubio.model.rules import Rule, read_by
from dubio.model.variables import YES, Variable
from dubio.reasoners.probability.cpd import rule_groups
from dubio.reasoners.probability.loops.helpers import (
    NO_LEAK,
    Definition,
    Helpers,
    Reading,
    about,
    owner,
    reread,
    restated,
    strict,
)
from dubio.reasoners.probability.loops.outside import Firing, OutsideRules, can_clash, outside_rules


class _Copy(NamedTuple):
    variable: Variable
    applying: Sequence[Condition]  # for each rule of the loop, that it applies in this copy


class VariableCopier:
    """Makes the copies of one variable. Its rules that read any of the `varying` variables are those of the loop."""

    def __init__(self, definition: Definition, varying: Collection[str], helpers: Helpers) -> None:
        self.variable, rules, self._determined = definition
        self._helpers = helpers
        self._groups = rule_groups(self.variable, rules)
        self._can_clash = can_clash(self.variable, self._groups)
        self._has_preventer = any(group.prevents for group in self._groups)
        self._inside: list[Rule] = []
        self._outside: list[Rule] = []
        for rule in rules:
            if any(name in varying for name in read_by([rule])):
                self._inside.append(rule)
            elif self._can_clash:  # every copy repeats it, so its condition is tested once for all
                self._outside.append(restated(rule, self._indicator(rule.body), rule.conclusion))
            else:
                self._outside.append(rule)
        # Whether a copy can need luck of its own: to settle a clash, or to choose among the values left to it.
        self.draws_anew = self._can_clash or any(len(rule.conclusion.values) > 1 for rule in self._inside)
        self._drawn_anew: list[_Copy] = []

    def copy(self, reading: Reading, final: bool = False) -> Variable:
        """The variable as it is when its rules read these copies. The final one takes its name."""
        variable = self.variable if final else self._helpers.like(self.variable)
        applying = [reread(rule.body, reading) for rule in self._inside]
        if self._determined:
            self._helpers.define(variable, self._rules(variable, applying))
        elif final or any(condition != NEVER for condition in applying):
            self._define(variable, applying, self._base, self._can_clash)
        else:
            return self._base
        return variable

    @cached_property
    def _base(self) -> Variable:
        """The copy in which no rule of the loop applies."""
        base = self._helpers.like(self.variable, written=f"alone({owner(self.variable.name)})")
        applying = [NEVER] * len(self._inside)
        if self._from_outside.firing:
            self._define(base, applying, None, self._from_outside.may_clash)
        else:
            self._helpers.define(base, self._rules(base, applying))
        return base

    @cached_property
    def _from_outside(self) -> OutsideRules:
        """Nothing, where the value of the base copy says all that matters of the rules from outside."""
        if not (self.draws_anew or self._has_preventer):
            return OutsideRules({}, may_clash=False)
        return outside_rules(self.variable, self._outside, self._has_preventer, self._helpers)

    @cached_property
    def _coins(self) -> Mapping[Rule, Condition]:
        return {rule: self._helpers.coin(self.variable, rule) for rule in self._inside}

    def _define(self, copy: Variable, applying: Sequence[Condition], base: Variable | None, may_clash: bool) -> None:
        """Defines a copy from the base copy, or else defines that."""
        has_own_luck = may_clash if base is None else self.draws_anew
        if has_own_luck:
            applying = list(map(self._indicator, applying))
        inside, firing = self._firing(applying)
        rules = [strict(fires, about(copy, self._groups[group][0].conclusion)) for group, fires in firing.items()]
        if base is not None:
            rules += _unless_denied(base, copy, inside)
        if has_own_luck:
            rules = self._with_own_luck(_Copy(copy, applying), rules, _no_value_left(copy, firing))
        elif copy.yes_no and base is not None:  # as a plain `or`, at which every engine is quickest
            copy = replace(copy, prior=NO_LEAK)
            rules = [rule for rule in rules if YES in rule.conclusion.values]
        self._helpers.define(copy, rules)

    def _firing(self, applying: Sequence[Condition]) -> tuple[Firing, Firing]:
        """What fires and is not prevented: among the rules of the loop, and among all the rules."""
        fires = {rule: all_of(self._coins[rule], body) for rule, body in zip(self._inside, applying, strict=True)}
        groups = rule_groups(self.variable, self._inside)
        inside = {group: any_of(*map(fires.__getitem__, rules)) for group, rules in groups.items()}
        outside = self._from_outside.firing
        every = {group: any_of(inside.get(group, NEVER), outside.get(group, NEVER)) for group in self._groups}
        unprevented = all_of(*(condition.negate() for group, condition in every.items() if group.prevents))

        def effective(firing: Firing) -> Firing:
            return {
                group: all_of(condition, unprevented) if YES in group.allowed and not group.strict else condition
                for group, condition in firing.items()
            }

        return effective(inside), effective(every)

    def _with_own_luck(self, copy: _Copy, rules: list[Rule], clash: Condition) -> list[Rule]:
        """Rules by which a copy equals an earlier one, or else is drawn anew on a clash, or else follows `rules`."""
        variable = copy.variable
        alternatives = []
        if self._can_clash:
            alternatives.append((clash, self._helper_with(self._rules(variable, copy.applying))))
        for earlier in self._drawn_anew:
            pairs = zip(copy.applying, earlier.applying, strict=True)
            same = all_of(*(_equivalent(own, other) for own, other in pairs if own != other))
            alternatives.append((same, earlier.variable))
        self._drawn_anew.append(copy)
        for condition, alternative in alternatives:
            rules = _either(variable, self._indicator(condition), alternative, self._helper_with(rules))
        return rules

    def _rules(self, copy: Variable, applying: Sequence[Condition]) -> list[Rule]:
        """The variable's own rules, about a copy that is to share no luck."""
        bodies = (*applying, *(rule.body for rule in self._outside))
        pairs = zip((*self._inside, *self._outside), bodies, strict=True)
        return [restated(rule, body, about(copy, rule.conclusion)) for rule, body in pairs]

    def _helper_with(self, rules: Sequence[Rule]) -> Variable:
        """A new helper like the variable, about which these rules conclude instead."""
        helper = self._helpers.like(self.variable)
        self._helpers.define(helper, [restated(rule, rule.body, about(helper, rule.conclusion)) for rule in rules])
        return helper

    def _indicator(self, condition: Condition) -> Condition:
        return self._helpers.indicator(self.variable, condition)


def _either(copy: Variable, condition: Condition, if_so: Variable, otherwise: Variable) -> list[Rule]:
    """Rules by which a copy has the value of one variable where the condition holds, and else that of another."""
    return [
        strict(all_of(test, source.literal(value)), copy.literal(value))
        for test, source in ((condition, if_so), (condition.negate(), otherwise))
        for value in range(len(copy.values))
    ]


def _unless_denied(base: Variable, copy: Variable, firing: Firing) -> Iterator[Rule]:
    """Rules by which a copy has the value of the base copy, unless a rule that fires denies it."""
    for value in range(len(copy.values)):
        quiet = (condition.negate() for group, condition in firing.items() if value not in group.allowed)
        yield strict(all_of(base.literal(value), *quiet), copy.literal(value))


def _no_value_left(variable: Variable, firing: Firing) -> Condition:
    values = range(len(variable.values))
    deniers = dict.fromkeys(tuple(group for group in firing if value not in group.allowed) for value in values)
    return all_of(*(any_of(*map(firing.__getitem__, groups)) for groups in deniers))


def _equivalent(one: Condition, other: Condition) -> Condition:
    return any_of(all_of(one, other), all_of(one.negate(), other.negate()))
