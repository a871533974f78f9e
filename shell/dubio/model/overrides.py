"""Priorities between rules, compiled into the overridden rules' exceptions, which every reasoner already runs.

A rule overrides others wherever it *applies*: its `if` holds, no exception of its own does, and no rule that overrides
it applies. For most rules that is just their `if`. Otherwise it cannot be written as a condition, since certainty
factors and default logic apply a rule whose exception is merely unknown. Such a rule gets a *flag*: a variable that it
concludes with certainty wherever it applies. A `causes` rule is read classically by all, and needs no flag.

Rules go by *label*: an entry's id, followed by the members that its placeholders stand for, as in `birds(tweety)`.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from dubio.model.conditions import Condition, all_of
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Exceptions, Override, Rule
from dubio.model.variables import Variable
from dubio.support.graphs import reachable, strong_components


@dataclass(frozen=True, slots=True, eq=False)
class FlagRule(Rule):
    """Concludes that an overriding rule applies. It has that rule's id, and stands in no file."""


def without_flags(kb: RuleBase) -> RuleBase:
    """Only the variables and rules that the file has. This is for writing and comparing: no reasoner can run it."""
    flags = {rule.conclusion.variable for rule in kb.rules if isinstance(rule, FlagRule)}
    if not flags:
        return kb
    variables = {name: variable for name, variable in kb.variables.items() if name not in flags}
    return replace(kb, variables=variables, rules=tuple(rule for rule in kb.rules if not isinstance(rule, FlagRule)))


class Priorities:
    """Compiles `overriders`, which gives the labels that override each label and must have no circle.

    `groups` has the rules of each label, and `taken` the names that a flag must not have.
    """

    def __init__(
        self, groups: Mapping[str, Sequence[Rule]], overriders: Mapping[str, Sequence[str]], taken: Container[str]
    ) -> None:
        self._replacements: dict[Rule, Rule] = {}
        self._flags: dict[str, Variable] = {}
        self._flag_rules: list[FlagRule] = []
        self._groups = groups
        self._overriders = overriders
        self._taken = taken
        self._as_believed: dict[str, Override] = {}  # for the `then` rules that each label overrides
        self._as_classical: dict[str, Override] = {}  # for the `causes` rules

        above_then = (other for label in overriders if not groups[label][0].causal for other in overriders[label])
        believed = reachable(overriders, above_then)
        for (label,) in strong_components({label: overriders.get(label, ()) for label in groups}):
            if label in believed:
                self._as_believed[label] = self._believed(label)
            for rule in groups[label]:
                overrides = map(self._classical if rule.causal else self._as_believed.__getitem__, self._above(label))
                exceptions = replace(rule.exceptions, overridden_by=tuple(overrides), label=label)
                self._replacements[rule] = rule.with_exceptions(exceptions)

    def applied_to(self, kb: RuleBase) -> RuleBase:
        """The base that has the rules of the groups, with those compiled, and with the flags."""
        rules = (*(self._replacements.get(rule, rule) for rule in kb.rules), *self._flag_rules)
        return replace(kb, variables={**kb.variables, **self._flags}, rules=rules)

    def _above(self, label: str) -> Sequence[str]:
        return self._overriders.get(label, ())

    def _own_exceptions(self, label: str) -> Exceptions:
        """What the file says stops these rules, less the justifications that only repeat their conclusions."""
        exceptions = self._groups[label][0].exceptions
        conclusions = [rule.conclusion for rule in self._groups[label]]
        return replace(exceptions, assuming=exceptions.assumed_beyond(conclusions))

    def _classical(self, label: str) -> Override:
        """The override whose condition is true just where the rule applies, given that each test is true or false."""
        if label not in self._as_classical:
            condition = self._groups[label][0].condition
            exceptions = replace(
                self._own_exceptions(label), overridden_by=tuple(map(self._classical, self._above(label)))
            )
            self._as_classical[label] = Override(label, condition, all_of(condition, exceptions.joined().negate()))
        return self._as_classical[label]

    def _believed(self, label: str) -> Override:
        """The override whose condition is believed just where the rule applies: its `if`, or else a new flag."""
        rule = self._groups[label][0]
        overrides = tuple(self._as_believed[other] for other in self._above(label))
        exceptions = replace(self._own_exceptions(label), overridden_by=overrides)
        if exceptions == Exceptions() and rule.only_for is None:
            return Override(label, rule.condition, rule.condition)
        return Override(label, rule.condition, self._add_flag(label, exceptions))

    def _add_flag(self, label: str, exceptions: Exceptions) -> Condition:
        rule = self._groups[label][0]
        name = f"{label} applies"
        while name in self._taken or name in self._flags:
            name += "'"
        flag = self._flags[name] = Variable(name, prior=(0.0, 1.0), written=name, location=rule.location)
        flag_rule = FlagRule(rule.id, rule.condition, flag.literal(), only_for=rule.only_for, location=rule.location)
        self._flag_rules.append(flag_rule.with_exceptions(exceptions))
        return flag.literal()
