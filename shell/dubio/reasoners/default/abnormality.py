"""What default logic takes to be abnormal: the faults that it presumes absent, and the findings that need a cause."""

from collections.abc import Collection, Iterable, Sequence, Set
from functools import cache, cached_property
from typing import NamedTuple

from dubio.model.conditions import Condition, Literal, Or, literals, variables_in
from dubio.model.faults import sound_value
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.value_sets import ValueSet
from dubio.model.variables import YES
from dubio.support.graphs import reachable

ABNORMAL = 0.5 + 1e-9  # a literal whose prior is at most this is abnormal; the margin keeps rounding from deciding
EXPECTED = 0.5  # an effect is expected of a cause stronger than this


class AnsweredKinds(NamedTuple):
    """What the answers say of the findings in the hierarchy, as far as it bears on which causes account for which."""

    reported: Set[str] = frozenset()  # answered yes, hedged or not
    denied: Set[str] = frozenset()  # at or below a certain no


class Abnormality:
    """Reads what is abnormal off a rule base's fault marks, priors and `causes` rules."""

    def __init__(self, kb: RuleBase) -> None:
        self._kb = kb
        self.needing_cause = cache(self._needing_cause)
        self._named_faults = cache(self._find_named_faults)
        self._caused_through_hierarchy = cache(self._has_caused_relative)
        self._sound_rules: dict[str, dict[Rule, list[Literal]]] = {}

    def is_abnormal(self, name: str, values: Collection[int]) -> bool:
        """Whether these values are all faults or, where the variable has no named faults, are unlikely."""
        if faults := self._named_faults(name):
            return all(value in faults for value in values)
        return sum(self._kb.prior(name)[value] for value in values) <= ABNORMAL

    def sound_behaviour(self, name: str) -> dict[Rule, list[Literal]]:
        """The rules that give a variable of even prior its value while parts are sound, each with those parts' faults.

        An even prior calls every value abnormal. Were these rules the only causes of their values, a part would have to
        be sound to put out what it should, and no diagnosis could name it. So a faulty part may put out anything.
        """
        if name not in self._sound_rules:
            expected = [rule for rule in self._kb.rules_for(name) if rule.causal and rule.strength > EXPECTED]
            rules = expected if expected and self._is_even(name) else ()
            excluded = {rule: self._faults_excluded(rule) for rule in rules}
            self._sound_rules[name] = {rule: faults for rule, faults in excluded.items() if faults}
        return self._sound_rules[name]

    def _needing_cause(self, name: str) -> Sequence[int]:
        """The values that are assumed to have a cause: the abnormal ones that a `causes` rule allows.

        A hypothesis has none, since it may hold for no reason. A rule of sound behaviour asks for none.
        """
        if self._kb.variables[name].hypothesis:
            return []
        caused = self._caused_values(name)
        if name in self._kb.hierarchy and self._caused_through_hierarchy(name):
            caused |= {YES}
        return [value for value in sorted(caused) if self.is_abnormal(name, [value])]

    def own_causes(self, name: str, value: int) -> Condition:
        """That one of a variable's written rules allows a value, or that a fault ends its sound behaviour."""
        rules = (rule for rule in self._kb.rules_for(name) if not isinstance(rule, KindRule))
        bodies = [rule.body for rule in rules if value in rule.conclusion.values]
        return Or((*bodies, *self._faults_behind([name])))

    def sources(self, name: str, answered: AnsweredKinds) -> set[str]:
        """The findings whose causes account for this one: itself, all above it, and its kinds that are not denied.

        A kind that was reported accounts for it too, and so brings in all that lies above that kind.
        """
        hierarchy = self._kb.hierarchy
        kinds = hierarchy.below(name) - answered.denied
        return kinds | reachable(hierarchy.generals, {name, *(kinds & answered.reported)})

    def _caused_values(self, name: str) -> frozenset[int]:
        """The values that the variable's own `causes` rules allow, other than rules of sound behaviour."""
        if not (rules := self._kb.rules_for(name)):
            return frozenset()
        sound = self.sound_behaviour(name)
        return frozenset().union(*{rule.conclusion.values for rule in rules if rule.causal and rule not in sound})

    def _has_caused_relative(self, name: str) -> bool:
        """Whether a `causes` rule allows this member of the hierarchy, or a finding above it or below it."""
        return any(YES in self._caused_values(other) for other in self._kb.hierarchy.relatives(name))

    @cached_property
    def presumed_absent(self) -> dict[str, list[ValueSet]]:
        """The abnormal literals that get a default against them, as sets of values by variable."""
        causal = [rule for rule in self._kb.rules if rule.causal]
        effects = dict.fromkeys(rule.conclusion.variable for rule in causal)
        mentioned = [*self._mentioned(causal), *self._faults_behind(effects)]
        inputs = self._even_inputs(effects)
        absent: dict[str, list[ValueSet]] = {}
        for name, values in dict.fromkeys((literal.variable, literal.values) for literal in mentioned):
            variable = self._kb.variables[name]
            is_effect = name in effects or (name in self._kb.hierarchy and self._caused_through_hierarchy(name))
            is_root_cause = variable.yes_no and not is_effect and name not in inputs
            if variable.table is None and (variable.hypothesis or is_root_cause) and self.is_abnormal(name, values):
                absent.setdefault(name, []).append(values)
        return absent

    def _mentioned(self, rules: list[Rule]) -> list[Literal]:
        """The hypotheses that the rules conclude, the literals of their `if`, and both sides of each test in their
        bodies of a hypothesis that is yes/no or has named faults."""
        variables = self._kb.variables
        mentioned = [rule.conclusion for rule in rules if variables[rule.conclusion.variable].hypothesis]
        # The rules of one entry in a file share one condition object, which need be read only once.
        distinct = {id(rule.condition) if rule.unless is None else id(rule): rule for rule in rules}
        for rule in distinct.values():
            mentioned += literals(rule.condition)
            for literal in literals(rule.body):
                variable = variables[literal.variable]
                if variable.hypothesis and (variable.yes_no or self._named_faults(variable.name)):
                    mentioned += [literal, literal.negate()]
        return mentioned

    def _even_inputs(self, names: Iterable[str]) -> set[str]:
        """The variables of even prior that the sound behaviour of these reads. Presuming one may blame a sound part."""
        bodies = (rule.body for name in names for rule in self.sound_behaviour(name))
        return set(filter(self._is_even, variables_in(*bodies)))

    def _faults_behind(self, names: Iterable[str]) -> list[Literal]:
        """The faults of the parts whose sound behaviour gives these variables their values."""
        by_rule = (faults for name in names for faults in self.sound_behaviour(name).values())
        return list(dict.fromkeys(fault for faults in by_rule for fault in faults))

    def _faults_excluded(self, rule: Rule) -> list[Literal]:
        """The faults that a rule's body asks to be absent. Empty if it asks for a fault too, and so describes that."""
        tests = [test for test in literals(rule.body) if self._kb.variables[test.variable].hypothesis]
        if any(self.is_abnormal(test.variable, test.values) for test in tests):
            return []
        return [test.negate() for test in tests]

    def _find_named_faults(self, name: str) -> Collection[int]:
        """The values that the file marks as faults. Failing that, and a prior to go by, all but one such as `ok`."""
        variable = self._kb.variables[name]
        if variable.faults or not variable.hypothesis:
            return variable.faults
        sound = sound_value(variable, None)
        if sound is None or not self._is_even(name):
            return ()
        return set(range(len(variable.values))) - {sound}

    def _is_even(self, name: str) -> bool:
        """Whether the variable's prior is the same for each of its listed values, or for each step of its range."""
        variable = self._kb.variables[name]
        if variable.range and variable.prior is None:
            return not variable.range.normal
        return len(set(self._kb.prior(name)[: variable.none_value])) == 1
