"""Draws a variable in all samples at once, from its parents' packed bits.

It acts out what `cpd.py` says: a rule fires where its condition holds and its coin comes up, and the prior decides
where none does. The few samples in which rules that fire leave no value are drawn again, from the exact distribution.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dubio.model.conditions import And, Condition, Literal, evaluate
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.model.value_sets import ValueSet
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.arrays import Mask
from dubio.reasoners.probability.cpd import RuleGroup, resolve, rule_groups
from dubio.reasoners.probability.engine import Subnetwork
from dubio.reasoners.probability.sampling.coins import Coins
from dubio.reasoners.probability.sampling.packed import (
    Row,
    RowAlgebra,
    Rows,
    packed_values,
    random_rows,
    samples_in,
    truths_at,
    unpacked_values,
    with_values,
)
from dubio.reasoners.probability.sampling.tables import SampledCpd, SampleTable

PackedValues = Mapping[str, Rows]

_MOST_TABULATED_RULES = 12  # for which a variable's distribution is kept for each set of them that applies
_TABLE_WORK = 100  # a variable with a table is unpacked, which takes as long as so many operations on rows
_CLASH_WORK = 1500  # the same for drawing every sample again
_USUAL_CHANCE = 0.25  # of a part of a condition, as a guess
_LOTS, _ROOT = 1, 2  # purposes of random numbers


class PackedNetwork:
    """A component's variables, ready to be drawn. `chances` has that of each coin that they toss."""

    def __init__(self, component: Subnetwork, cpds: Mapping[str, SampledCpd]) -> None:
        self.kb = kb = component.kb
        self.places = {name: place for place, name in enumerate(component.variables)}
        self.chances: list[float] = []
        self._cpds = cpds
        self._ruled = {
            name: _RuledVariable(kb, name, self.chances) for name in self.places if kb.variables[name].table is None
        }

    def work(self, name: str) -> int:
        """About how many rows are made in drawing a variable."""
        own = self._ruled[name].work if name in self._ruled else _TABLE_WORK
        return own + len(self.kb.variables[name].values)

    def draw(self, name: str, values: PackedValues, coins: Coins) -> Rows:
        """A variable's rows, given those of its parents."""
        if name in self._ruled:
            return self._ruled[name].draw(values, coins, self.places[name])
        parents = {parent: unpacked_values(values[parent]) for parent in self.kb.parents[name]}
        drawn = self._cpds[name].given(parents).draw(coins.algebra.samples, coins.generator(_LOTS, self.places[name]))
        return packed_values(drawn, len(self.kb.variables[name].values))

    def draw_root(self, name: str, distribution: Array, coins: Coins) -> Rows:
        """The rows of a variable without parents, whose evidence has given it this distribution."""
        algebra = coins.algebra
        values, chances = _in_turn(distribution.tolist())
        if not chances:
            return algebra.certain(len(distribution), values[0])
        tosses = random_rows(np.array(chances), algebra.words, coins.generator(_ROOT, self.places[name]))
        return _first_to_come_up(len(distribution), values, list(tosses), algebra)


class _PackedRule(NamedTuple):
    """A rule's condition, as values that must all hold and whatever else it asks; and the number of its coin."""

    required: Sequence[tuple[str, int]]
    rest: Sequence[Condition]
    coin: int
    strength: float

    @classmethod
    def of(cls, rule: Rule, chances: list[float]) -> _PackedRule:
        body = rule.body
        required, rest = [], []
        for part in body.parts if isinstance(body, And) else (body,):
            if isinstance(part, Literal) and len(part.values) == 1:
                required.append((part.variable, min(part.values)))
            else:
                rest.append(part)
        chances.append(rule.strength)
        return cls(required, rest, len(chances) - 1, rule.strength)

    def applies(self, values: PackedValues, algebra: RowAlgebra) -> Row:
        row = algebra.everything
        for name, value in self.required:
            row = algebra.both(row, values[name][value])
        for condition in self.rest:
            row = algebra.both(row, holds_in(condition, values, algebra))
        return row


class _RuledVariable:
    """A variable whose distribution comes from its prior and any rules."""

    def __init__(self, kb: RuleBase, name: str, chances: list[float]) -> None:
        self._variable = kb.variables[name]
        self._prior = kb.prior(name)
        self._likely, prior_chances = _in_turn(self._prior)
        self._prior_coins = range(len(chances), len(chances) + len(prior_chances))
        chances += prior_chances
        groups = rule_groups(self._variable, kb.rules_for(name))
        self.rules = [(group, _PackedRule.of(rule, chances)) for group, own in groups.items() for rule in own]
        self.work = len(self.rules)
        if len({group.allowed for group in groups}) > 1:
            self.work += round(_CLASH_WORK * self._guessed_clashes())

    def _guessed_clashes(self) -> float:
        """A guess at the share of samples in which rules with different conclusions fire."""
        none_fire: dict[ValueSet, float] = {}
        for group, rule in self.rules:
            fires = rule.strength * _USUAL_CHANCE ** (len(rule.required) + len(rule.rest))
            none_fire[group.allowed] = none_fire.get(group.allowed, 1.0) * (1 - fires)
        first, *others = sorted(none_fire.values())
        return (1 - first) * (1 - math.prod(others))

    def draw(self, values: PackedValues, coins: Coins, place: int) -> Rows:
        algebra = coins.algebra
        tosses = [coins.row(coin) for coin in self._prior_coins]
        by_prior = _first_to_come_up(len(self._prior), self._likely, tosses, algebra)
        applying = [rule.applies(values, algebra) for _, rule in self.rules]
        live = [(*each, row) for each, row in zip(self.rules, applying, strict=True) if row is not algebra.nothing]
        if not live:
            return by_prior
        outcome = _yes_or_no if self._variable.yes_no else _one_of_many
        rows, undecided = outcome(by_prior, live, coins)
        if undecided is algebra.nothing or not np.count_nonzero(undecided):
            return rows
        samples = samples_in(undecided)
        distributions = self._distributions(truths_at(applying, samples) != 0)
        drawn = distributions.draw(len(samples), coins.generator(_LOTS, place))
        decided = ~undecided
        return with_values([row & decided for row in rows], samples, drawn)

    def _distributions(self, applying: Mask) -> SampleTable:
        """The distribution in some samples, from whether each rule (the rows) applies in each (the columns)."""
        if len(self.rules) > _MOST_TABULATED_RULES:
            return SampleTable(self._resolved(applying).T)
        digits = 1 << np.arange(len(self.rules))
        sets = (digits.astype(np.float32) @ applying.astype(np.float32)).astype(np.intp)  # faster than in integers
        table, known = self._by_rules_applying
        if not known[sets].all():
            new = np.unique(sets[~known[sets]])
            table[new] = self._resolved(digits[:, None] & new != 0)
            known[new] = True
        return SampleTable(table.take(sets, 0).T)

    @cached_property
    def _by_rules_applying(self) -> tuple[Array, Mask]:
        """A table with a row for each set of rules that may apply, and which of its rows have been worked out."""
        sets = 2 ** len(self.rules)
        return np.empty((sets, len(self._prior))), np.zeros(sets, bool)

    def _resolved(self, applying: Mask) -> Array:
        log_none_fire: dict[RuleGroup, Array] = {}
        for (group, rule), applies in zip(self.rules, applying, strict=True):
            log_miss = math.log1p(-rule.strength) if rule.strength < 1 else -math.inf
            log_none_fire[group] = log_none_fire.get(group, 0.0) + np.where(applies, log_miss, 0.0)
        return resolve(self._variable, np.array(self._prior), log_none_fire)


_LiveRules = Sequence[tuple[RuleGroup, _PackedRule, Row]]  # each with the samples in which it applies


def _yes_or_no(by_prior: Rows, rules: _LiveRules, coins: Coins) -> tuple[Rows, Row]:
    """The rows of a yes/no variable, and the samples in which rules fire both for and against it."""
    algebra = coins.algebra
    backed = proved = denied = prevented = algebra.nothing
    for group, rule, applies in rules:
        fires = algebra.both(applies, coins.row(rule.coin))
        if group.prevents:
            prevented = algebra.either(prevented, fires)
        elif YES not in group.allowed:
            denied = algebra.either(denied, fires)
        elif group.strict:
            proved = algebra.either(proved, fires)
        else:
            backed = algebra.either(backed, fires)
    backed = algebra.either(proved, algebra.both(backed, algebra.complement(prevented)))
    denied = algebra.either(denied, prevented)
    yes = algebra.either(backed, algebra.both(by_prior[YES], algebra.complement(denied)))
    rows = [yes, yes]
    rows[NO] = algebra.complement(yes)
    return rows, algebra.both(backed, denied)


def _one_of_many(by_prior: Rows, rules: _LiveRules, coins: Coins) -> tuple[Rows, Row]:
    """The rows of a many-valued variable, and the samples that they do not decide.

    Those are where rules that fire clash, or where one applies that denies a value which the prior may give.
    """
    algebra = coins.algebra
    picked: dict[int, Row] = {}
    denials = []
    for group, rule, applies in rules:
        fires = algebra.both(applies, coins.row(rule.coin))
        if len(group.allowed) == 1:
            (value,) = group.allowed
            picked[value] = algebra.either(picked.get(value, algebra.nothing), fires)
        else:
            denials.append((group.allowed, applies, fires))
    any_picked = undecided = algebra.nothing
    for row in picked.values():
        undecided = algebra.either(undecided, algebra.both(any_picked, row))
        any_picked = algebra.either(any_picked, row)
    likely = [value for value, row in enumerate(by_prior) if row is not algebra.nothing]
    for allowed, applies, fires in denials:
        if all(value in allowed for value in likely):
            denied = algebra.any_of(row for value, row in picked.items() if value not in allowed)
            undecided = algebra.either(undecided, algebra.both(fires, denied))
        else:
            undecided = algebra.either(undecided, applies)
    none_picked = algebra.complement(any_picked)
    rows = [algebra.both(row, none_picked) for row in by_prior]
    for value, row in picked.items():
        rows[value] = algebra.either(rows[value], row)
    return rows, undecided


def holds_in(condition: Condition, values: PackedValues, algebra: RowAlgebra) -> Row:
    """The samples in which a condition is true."""

    def test(literal: Literal) -> Row:
        rows = values[literal.variable]
        if len(literal.values) <= len(literal.others):
            return algebra.any_of(rows[value] for value in literal.values)
        return algebra.complement(algebra.any_of(rows[value] for value in literal.others))

    return evaluate(condition, test, algebra.all_of, algebra.any_of)


def _in_turn(distribution: Sequence[float]) -> tuple[list[int], list[float]]:
    """A distribution as coins that are tossed in turn: its possible values, and a chance for each but the last."""
    values = [value for value, p in enumerate(distribution) if p > 0]
    chances = []
    left = distribution[values[-1]]
    for value in reversed(values[:-1]):
        left += distribution[value]
        chances.append(distribution[value] / left)
    return values, chances[::-1]


def _first_to_come_up(size: int, values: Sequence[int], tosses: Rows, algebra: RowAlgebra) -> Rows:
    """The rows of a variable that takes the first of these values whose coin comes up, or else the last."""
    rows = [algebra.nothing] * size
    left = algebra.everything
    for value, heads in zip(values, tosses, strict=False):
        rows[value] = algebra.both(left, heads)
        left = algebra.both(left, algebra.complement(heads))
    rows[values[-1]] = left
    return rows
