"""A variable's distribution as factors. One with many parents becomes a chain of small factors over helper variables.

A noisy-OR of n causes has a table of 2^n rows. As a chain it takes n small tables, each of which says whether a rule
has fired so far. A long condition and a long table of rows are taken apart in the same way.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from dubio.model.conditions import Condition, Literal, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array, DenseTable, RowTable, TableRow
from dubio.model.value_sets import common_values
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.probability.arrays import grid
from dubio.reasoners.probability.cpd import (
    RuleGroup,
    ValueArrays,
    conditional,
    holds,
    log_p_none_fire,
    resolve,
    rule_groups,
)

ROUNDING = 1e-12  # the relative difference between two ways to one probability that floats can account for
_MOST_STATES = 1024  # of a helper variable
_MOST_SEPARATE_CHAINS = 4  # of strict rules. The factor that joins their ends doubles with each
_FIRED = -1e4  # log P(none fires) once a weak rule has fired: 0 to a float, yet a strict rule still overrides it


class ChainPolicy(NamedTuple):
    """When a table is worth taking apart."""

    small_table: int = 64  # a table with no more rows than this stays whole
    widest_condition: int = 3  # a condition on more unfixed variables than this gets helper variables
    size_ratio: float = 1  # a chain is used if its cells are fewer than this many times the whole table's


USUAL_CHAINS = ChainPolicy()


@dataclass(eq=False)
class LazyFactor:
    """A factor of plain probabilities, whose size is known before its table is made."""

    scope: tuple[str, ...]
    shape: tuple[int, ...]
    make: Callable[[], Array]
    child: str | None  # the last variable, if the factor is its distribution given the others

    @cached_property
    def table(self) -> Array:
        table = self.make()
        return table if table.shape == self.shape else np.broadcast_to(table, self.shape)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)


def variable_sizes(factors: Iterable[LazyFactor]) -> dict[str, int]:
    """The number of values of each variable in these factors, helper variables included."""
    return {name: size for factor in factors for name, size in zip(factor.scope, factor.shape, strict=True)}


def factorise(
    kb: RuleBase, name: str, fixed: Mapping[str, int], policy: ChainPolicy = USUAL_CHAINS
) -> list[LazyFactor]:
    """Factors whose product, summed over any helpers, is P(name | parents) with the fixed variables cut out."""
    variable = kb.variables[name]
    whole = _FactorBuilder(kb, variable, fixed, policy)
    whole.add(kb.parents[name], partial(conditional, kb, name), name)
    parents = whole.unfixed(kb.parents[name])
    if len(parents) < 2:
        return whole.factors
    if isinstance(variable.table, DenseTable):
        return _separated(whole.factors[0]) if name in fixed else whole.factors
    chain = _FactorBuilder(kb, variable, fixed, policy)
    if variable.table is None and chain.no_rule_fired():
        chain.add_unfired_rules()
        return chain.factors
    if math.prod(map(whole.size, parents)) <= policy.small_table:
        return whole.factors
    if isinstance(variable.table, RowTable):
        chain.add_rows(variable.table)
    elif not chain.add_rules():
        return whole.factors
    # The whole table's size may be too large for a float, so it is the chain's that is divided.
    shorter = sum(factor.cells for factor in chain.factors) / policy.size_ratio < whole.factors[0].cells
    return chain.factors if shorter else whole.factors


def _separated(factor: LazyFactor) -> list[LazyFactor]:
    """A factor for each variable if this one is their product, as the table of a noisy-OR is where it is false.

    Otherwise just this one.
    """
    table = factor.table
    peak = np.unravel_index(table.argmax(), table.shape)
    if table[peak] == 0:
        return [factor]
    first, *rest = [np.moveaxis(table, axis, -1)[peak[:axis] + peak[axis + 1 :]] for axis in range(table.ndim)]
    parts = [first, *(line / table[peak] for line in rest)]
    if (abs(reduce(np.multiply.outer, parts) - table) > ROUNDING * table).any():
        return [factor]
    return [LazyFactor((name,), part.shape, part.copy, None) for name, part in zip(factor.scope, parts, strict=True)]


def discards_nothing(variable: Variable, groups: Collection[RuleGroup]) -> bool:
    """Whether the weak rules can never clash. Then a chain need only record whether each group of rules has fired."""
    if variable.yes_no:
        return len({group.allowed for group in groups if not group.strict and not group.prevents}) < 2
    return not groups or bool(common_values(group.allowed for group in groups))


class _ChainStep(NamedTuple):
    """How some more rules take a chain's helper variable from one state to the next."""

    transitions: Callable[[], Array]  # makes P(next state | state, the rules' variables)
    log_none_fire: Array  # what each next state says of the rules so far


class _FactorBuilder:
    """Collects the factors of one variable, and names their helper variables."""

    def __init__(self, kb: RuleBase, variable: Variable, fixed: Mapping[str, int], policy: ChainPolicy) -> None:
        self.factors: list[LazyFactor] = []
        self._kb = kb
        self._variable = variable
        self._fixed = fixed
        self._policy = policy
        self._helper_sizes: dict[str, int] = {}

    def size(self, name: str) -> int:
        return self._helper_sizes.get(name) or len(self._kb.variables[name].values)

    def unfixed(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self._fixed)

    def add(self, parents: Sequence[str], table: Callable[[ValueArrays], Array], child: str | None = None) -> None:
        """Adds a factor whose table is a function of the parents' values. With a child, it gives its distribution."""
        value = None if child is None else self._fixed.get(child)
        scope = self.unfixed(parents if child is None else [*parents, child])

        def make() -> Array:
            made = table(self._grid(parents))
            return made if value is None else made[..., value]

        self.factors.append(LazyFactor(scope, tuple(map(self.size, scope)), make, child if value is None else None))

    def no_rule_fired(self) -> bool:
        """Whether the variable is fixed at a value that every rule denies, as an absent effect is."""
        value = self._fixed.get(self._variable.name)
        if value is None or any(value in group.allowed for group in self._groups):
            return False
        return self._discards_nothing

    def add_unfired_rules(self) -> None:
        """Adds the factors for where no rule fired. That bears on each cause separately, and so needs no chain."""
        name = self._variable.name
        self.add((), lambda _: np.array(self._kb.prior(name)[self._fixed[name]]))
        for names, rules in self._by_variables(self._kb.rules_for(name)).items():
            self.add(names, partial(_p_none_fire, rules))

    def add_rules(self) -> bool:
        """Adds a chain for each group of rules, and a factor that joins their ends. False if a chain is too wide."""
        ends: dict[RuleGroup, tuple[str, Array]] = {}  # each chain's last helper, and log P(none fires) by its state
        separate = self._groups
        if strict := self._strict_groups_to_join():
            ends = self._add_strict_rules(strict)
            separate = {group: rules for group, rules in separate.items() if group not in ends}
        for group, rules in separate.items():
            helper = None
            so_far = np.zeros(1)
            for names, own in self._by_variables(rules).items():
                log_none_fire = log_p_none_fire(own, self._grid(names))
                if group.strict or self._discards_nothing:
                    step = _fired_or_not(len(so_far), log_none_fire, group.strict)
                else:
                    step = _running_total(so_far, log_none_fire)
                so_far = step.log_none_fire
                if len(so_far) > _MOST_STATES:
                    return False
                helper = self._add_step(helper, names, step)
            assert helper is not None
            ends[group] = helper, so_far
        prior = np.array(self._kb.prior(self._variable.name))

        def table(values: ValueArrays) -> Array:
            by_group = {group: by_state[values[end]] for group, (end, by_state) in ends.items()}
            return resolve(self._variable, prior, by_group)

        self.add(list(dict.fromkeys(end for end, _ in ends.values())), table, self._variable.name)
        return True

    def add_rows(self, table: RowTable) -> None:
        """Adds a chain from the last row up. A row that matches draws the value anew; any other hands it on."""
        drawn = self._new_helper(len(self._variable.values))
        self.add((), lambda _: np.array(table.rows[-1].p), drawn)
        for number, row in reversed(list(enumerate(table.rows))):
            child = self._new_helper(len(row.p)) if number else self._variable.name
            self._add_row(row, drawn, child)
            drawn = child

    @cached_property
    def _groups(self) -> dict[RuleGroup, list[Rule]]:
        return rule_groups(self._variable, self._kb.rules_for(self._variable.name))

    @cached_property
    def _discards_nothing(self) -> bool:
        return discards_nothing(self._variable, self._groups)

    def _strict_groups_to_join(self) -> list[RuleGroup]:
        """The groups of strict rules that each pick one value, if they are too many to have a chain each."""
        strict = [group for group in self._groups if group.strict and len(group.allowed) == 1]
        return strict if len(strict) > _MOST_SEPARATE_CHAINS else []

    def _add_strict_rules(self, groups: Sequence[RuleGroup]) -> dict[RuleGroup, tuple[str, Array]]:
        """Adds one chain for groups that each pick a value, and gives each its end and log P(none fires) by state.

        The state says which group has fired. The last two states stand for none, and for several.
        """
        none, several = len(groups), len(groups) + 1
        states = np.arange(several + 1)
        state_of = {group.allowed: state for state, group in enumerate(groups)}

        def transitions(previous: str | None, rules: Sequence[Rule], values: ValueArrays) -> Array:
            state = values[previous] if previous else np.array(none)
            for rule in rules:
                own = state_of[rule.conclusion.values]
                once_fired = np.where((state == none) | (state == own), own, several)
                state = np.where(holds(rule.body, values), once_fired, state)
            return np.asarray(np.eye(len(states))[state])

        joined = [rule for rule in self._kb.rules_for(self._variable.name) if rule.strength == 1]
        end = None
        for names, rules in self._by_variables(r for r in joined if r.conclusion.values in state_of).items():
            previous, end = end, self._new_helper(len(states))
            self.add([previous, *names] if previous else names, partial(transitions, previous, rules), end)
        assert end is not None
        return {
            group: (end, np.where((states == own) | (states == several), -np.inf, 0.0))
            for own, group in enumerate(groups)
        }

    def _new_helper(self, size: int) -> str:
        name = f"{self._variable.name}\0{len(self._helper_sizes)}"  # no file can give a variable such a name
        self._helper_sizes[name] = size
        return name

    def _grid(self, names: Sequence[str]) -> ValueArrays:
        """The fixed variables' values, and every combination of the others, with an axis for each."""
        unfixed = self.unfixed(names)
        fixed = {name: np.array(self._fixed[name]) for name in names if name in self._fixed}
        return fixed | grid(unfixed, [self.size(name) for name in unfixed])

    def _add_row(self, row: TableRow, drawn_by_later_rows: str, child: str) -> None:
        when = self._narrowed(row.when)

        def table(values: ValueArrays) -> Array:
            handed_on = np.eye(len(row.p))[values[drawn_by_later_rows]]
            return np.where(holds(when, values)[..., None], row.p, handed_on)

        self.add([drawn_by_later_rows, *variables_in(when)], table, child)

    def _add_step(self, previous: str | None, names: Sequence[str], step: _ChainStep) -> str:
        """Adds a step to a chain, after its previous helper if it has one. Returns the new helper."""
        helper = self._new_helper(len(step.log_none_fire))
        if previous is None:
            self.add(names, lambda _: step.transitions()[0], helper)
        else:
            self.add([previous, *names], lambda _: step.transitions(), helper)
        return helper

    def _by_variables(self, rules: Iterable[Rule]) -> dict[tuple[str, ...], list[Rule]]:
        """The rules with their conditions narrowed, grouped by the variables that they then test."""
        groups: dict[tuple[str, ...], list[Rule]] = {}
        for rule in rules:
            body = rule.body
            narrow = self._narrowed(body)
            narrow_rule = rule if narrow is body else replace(rule, condition=narrow, unless=None)
            groups.setdefault(variables_in(narrow), []).append(narrow_rule)
        return groups

    def _narrowed(self, condition: Condition) -> Condition:
        """An equivalent condition on few variables. A wide one is built up from helpers, one operand at a time."""
        if isinstance(condition, Literal):
            return condition
        if len(self.unfixed(variables_in(condition))) <= self._policy.widest_condition:
            return condition
        connective = type(condition)
        first, *rest = condition.parts
        so_far = self._add_indicator(connective((self._narrowed(first),)))
        for operand in rest:
            so_far = self._add_indicator(connective((so_far, self._narrowed(operand))))
        return so_far

    def _add_indicator(self, condition: Condition) -> Literal:
        """Adds a yes/no helper that is true where the condition is, and returns the test of it."""
        helper = self._new_helper(2)

        def table(values: ValueArrays) -> Array:
            return np.where(holds(condition, values)[..., None], (1.0, 0.0), (0.0, 1.0))

        self.add(variables_in(condition), table, helper)
        return Literal(helper, frozenset([YES]), frozenset([NO]))


def _p_none_fire(rules: Iterable[Rule], values: ValueArrays) -> Array:
    return np.exp(log_p_none_fire(rules, values))


def _fired_or_not(states: int, log_none_fire: Array, strict: bool) -> _ChainStep:
    """The step of a noisy-OR, whose state is 1 once any rule has fired. The first step starts from one state."""

    def transitions() -> Array:
        table = np.zeros((states, *log_none_fire.shape, 2))
        table[0, ..., 0] = np.exp(log_none_fire)
        table[0, ..., 1] = -np.expm1(log_none_fire)
        table[1:, ..., 1] = 1
        return table

    return _ChainStep(transitions, np.array([0, -np.inf if strict else _FIRED]))


def _running_total(so_far: Array, log_none_fire: Array) -> _ChainStep:
    """The step where outcomes may be discarded, whose state is log P(none fires). Few strengths give few states."""
    totals = np.add.outer(so_far, log_none_fire)
    _, firsts, states = np.unique(totals.round(11), return_index=True, return_inverse=True)
    return _ChainStep(lambda: np.eye(len(firsts))[states.reshape(totals.shape)], totals.ravel()[firsts])
