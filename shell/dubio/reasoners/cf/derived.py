"""The rules that a perfectly calibrated expert would dictate in place of `causes` rules and tables.

MYCIN cannot run a causal rule backwards. So for an answered value e and a value h that it bears on, the rule
`if e then h` is derived, with the change from P(h) to P(h | e) as its CF.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

from dubio.model.conditions import Literal
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule, read_by
from dubio.model.tables import Array
from dubio.model.variables import MAX_VALUES, YES, Variable
from dubio.reasoners.cf.arrays import MANY_VALUES
from dubio.reasoners.cf.calculus import to_certainty, to_weight
from dubio.reasoners.context import Context
from dubio.reasoners.probability.arrays import sum_of_others
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable, reverse
from dubio.support.wording import listing

APPROXIMATE = "Approximate: the derived rules rest on sampled probabilities."
_NOISE = 1e-12  # what rounding leaves of the weight between independent variables
_SAMPLED_LIMIT = to_weight(0.999)  # that no sample showed a thing does not prove it impossible
_LEAST_SAMPLED = 2e-4  # a joint probability below this rests on a handful of samples, or on none
_MOST_KEPT = 1_000_000  # derived rules, past which the oldest are forgotten

PerValue = list[float] | Array  # a number for each of a variable's values; an array from `MANY_VALUES` up


class BeliefUpdate(NamedTuple):
    """What an answered value does to each value of another variable: its probabilities, and the change as a weight."""

    before: PerValue
    after: PerValue
    weights: PerValue


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class DerivedRule(Rule):
    """A rule from an answered value to a value that it bears on, with the probabilities that gave its strength."""

    weight: float  # its strength in full precision, negative against the value
    before: float  # the probability of the value that the rule names
    after: float  # the same, given the rule's `if` alone


@dataclass(frozen=True, slots=True)
class Derivation:
    """All the rules that are derived from one answered value."""

    evidence: Literal
    updates: Mapping[str, BeliefUpdate]  # by the variable concluded about
    exact: bool
    complete: bool = True  # False where a loop that has no probabilities has cost some of the rules

    @property
    def size(self) -> int:
        """How many values it speaks of."""
        return sum(len(update.weights) for update in self.updates.values())

    def rules(self, target: Variable, values: Iterable[int] | None = None) -> list[DerivedRule]:
        """Those that conclude about a variable, or only about these values: one for each that the evidence moves."""
        update = self.updates.get(target.name)
        if update is None:
            return []
        if values is None:
            values = [YES] if target.yes_no else range(len(target.values))
        return [self._rule(target, value, update) for value in values if update.weights[value]]

    def _rule(self, target: Variable, value: int, update: BeliefUpdate) -> DerivedRule:
        before, after, weight = (float(numbers[value]) for numbers in update)
        backing, denial = _conclusions(target, value)
        conclusion = backing if weight > 0 else denial
        strength = to_certainty(abs(weight))
        return DerivedRule("derived", self.evidence, conclusion, strength, weight=weight, before=before, after=after)


class DerivedRules:
    """The derived rules of a base, each worked out when it is first needed, and the `then` rules that they feed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._kb = kb = context.kb
        self._causal = any(rule.causal for rule in kb.rules) or any(v.table for v in kb.variables.values())
        self.then_rules: dict[str, list[Rule]] = {}  # by the variable concluded about: the file's, then each `is_a`
        written = [rule for rule in kb.rules if not rule.causal and not isinstance(rule, KindRule)]
        for rule in (*written, *self._kind_rules(written)):
            self.then_rules.setdefault(rule.conclusion.variable, []).append(rule)
        self.then_parents: dict[str, tuple[str, ...]] = dict.fromkeys(kb.variables, ())  # what those rules read
        for name, rules in self.then_rules.items():
            has_no_others = not kb.hierarchy and len(rules) == len(kb.own_rules(name))
            self.then_parents[name] = kb.own_parents[name] if has_no_others else read_by(rules)
        self._targets: dict[str, tuple[str, ...]] = {}
        self._derivations: dict[tuple[str, int], Derivation] = {}  # the oldest first
        self._rules_kept = 0

    def targets(self, source: str) -> tuple[str, ...]:
        """The variables about which an answer to `source` gets rules. This needs no probabilities.

        They share a causal ancestor with it, and no chain of `then` rules leads to them from it. Nor does one from
        its generals, unless they are among those.
        """
        if not self._causal:
            return ()
        if source not in self._targets:
            related = (reachable(self._effects, self._ancestors([source])) & self.wanted) - {source}
            if related:
                generals = self._kb.hierarchy.above(source)
                related -= reachable(self._then_children, [source])
                related -= reachable(self._then_children, generals) - generals
            self._targets[source] = tuple(sorted(related))
        return self._targets[source]

    def derive(self, source: str, value: int) -> Derivation:
        """The rules from one value of `source` to its targets. Raises `Problem` where there are no probabilities."""
        kept = self._derivations
        if (source, value) not in kept:
            while self._rules_kept > _MOST_KEPT:
                self._rules_kept -= kept.pop(next(iter(kept))).size
            kept[source, value] = self._derive(source, value)
            self._rules_kept += kept[source, value].size
        return kept[source, value]

    @cached_property
    def wanted(self) -> set[str]:
        """The variables that rules may be derived about: the hypotheses, and all that `then` rules read."""
        return set(self._kb.hypotheses).union(*map(self.then_parents.__getitem__, self.then_rules))

    def _kind_rules(self, written: Sequence[Rule]) -> list[Rule]:
        """The `is_a` links that fire as strict rules. They are the probability model's own, so the two can be compared.

        Where rules are derived, only a kind that `then` rules conclude needs one. Any other has its CF from answers
        that give its generals derived rules too, and those answers would count twice.
        """
        generals = self._kb.hierarchy.generals
        concluded = (rule.conclusion.variable for rule in written)
        kinds = reachable(generals, filter(generals.__contains__, concluded)) if self._causal else generals.keys()
        if not kinds:
            return []
        links = (rule for rule in self._context.shared.view.rules if isinstance(rule, KindRule))
        return [rule for rule in links if read_by([rule])[0] in kinds]

    def _derive(self, source: str, value: int) -> Derivation:
        try:
            prior = self._context.probabilities.given({})
            if source in prior.undefined:
                return Derivation(self._kb.variables[source].literal(value), {}, exact=True, complete=False)
            targets = [name for name in self.targets(source) if name not in prior.undefined]
            joints, exact = prior.pairs_and_exactness(source, targets)
        except Problem as problem:
            raise Problem(
                f"Causal rules and tables become certainty factors through probabilities. {problem}"
            ) from problem
        by_size: dict[int, list[str]] = {}  # targets with equally many values are worked out in one array
        for name, joint in joints.items():
            by_size.setdefault(joint.shape[1], []).append(name)
        updates: dict[str, BeliefUpdate] = {}
        for names in by_size.values():
            stacked = np.array([joints[name] for name in names])
            updates.update(zip(names, self._updates(stacked, value, exact), strict=False))
        complete = len(targets) == len(self.targets(source))
        return Derivation(self._kb.variables[source].literal(value), updates, exact, complete)

    def _updates(self, joints: Array, value: int, exact: bool) -> Iterable[BeliefUpdate]:
        """One for each `joints[target, source's value, target's value]`. None at all if the value is impossible."""
        chances = joints[:, value].sum(axis=1, keepdims=True)
        if not chances.all():
            return ()
        before = joints.sum(axis=1)
        after = joints[:, value] / chances
        limit = inf if exact else _SAMPLED_LIMIT
        weights = _weights(before, after, self._context.options.derived).clip(-limit, limit)
        if not exact:
            rarer_side = np.maximum(np.minimum(before, 1 - before), np.minimum(after, 1 - after))
            weights[chances * rarer_side < _LEAST_SAMPLED] = 0
        if joints.shape[2] >= MANY_VALUES:
            return map(BeliefUpdate, before, after, weights)
        return map(BeliefUpdate, before.tolist(), after.tolist(), weights.tolist())

    def _ancestors(self, names: Iterable[str]) -> set[str]:
        """These variables and their causal ancestors. A kind brings about its generals, and shares their causes."""
        hierarchy = self._kb.hierarchy
        found: set[str] = set()
        new = set(names)
        while new:
            new = reachable(hierarchy.kinds, new)
            found |= new
            new = set().union(*map(self._causes, reachable(hierarchy.generals, new))) - found
        return found

    def _causes(self, name: str) -> tuple[str, ...]:
        """What a variable's table or its own `causes` rules read."""
        kb = self._kb
        if (name in self.then_rules or kb.seen_by) and not kb.variables[name].table:
            return read_by(rule for rule in kb.own_rules(name) if rule.causal)
        return kb.own_parents[name]

    @cached_property
    def _effects(self) -> Mapping[str, list[str]]:
        """Each variable's effects, but only those on the way to a wanted one, so that no walk visits every finding."""
        hierarchy = self._kb.hierarchy
        causes = {}
        for name in self._ancestors(self.wanted):
            inherited = (cause for general in hierarchy.above(name) for cause in self._causes(general))
            causes[name] = {*self._causes(name), *inherited, *hierarchy.kinds.get(name, ())}
        return reverse(causes)

    @cached_property
    def _then_children(self) -> Mapping[str, list[str]]:
        return reverse({name: self.then_parents[name] for name in self.then_rules})


def underived_note(kb: RuleBase, sources: Iterable[str]) -> str:
    """That these answers lack some derived rules."""
    titles = listing((kb.variables[name].title for name in sources), most=3)
    return f"Not counted in full: {titles}. No rule is derived through a cycle that has no probabilities."


@lru_cache(maxsize=MAX_VALUES + 1)
def _conclusions(variable: Variable, value: int) -> tuple[Literal, Literal]:
    """The literals for and against a value, which the rules derived from all the answers share."""
    literal = variable.literal(value)
    return literal, literal.negate()


def _weights(before: Array, after: Array, reading: str) -> Array:
    """The weight of each change in probability.

    MYCIN's CF is the share of the doubt that goes, or for a fall, of the belief. Heckerman's weight is the log of the
    odds ratio.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        belief = np.log(after / before)
        doubt = np.log(sum_of_others(before) / sum_of_others(after))  # `1 - p` would round a small doubt to none
        odds = belief + doubt
    weights = odds if reading == "heckerman" else np.where(odds > 0, doubt, belief)
    return np.where(abs(odds) > _NOISE, weights, 0.0)
