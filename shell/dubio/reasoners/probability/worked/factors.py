"""Tables whose cells are calculations, and which remember the cells that a result has used."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.worked.conditional import PartialWorld, WorkedRow
from dubio.reasoners.probability.worked.limits import MOST_CELLS, TooLongToWork
from dubio.support.expressions import Expression, product_of, sum_of

Combination = tuple[int, ...]  # a value for each variable of a scope


@dataclass(eq=False, kw_only=True)
class WorkedFactor:
    """A function of its `scope`. If it `is_probability`, it is P(heads | tails), with the answered ones held fixed."""

    variable: str  # the one that it is about, or that it has summed out
    scope: tuple[str, ...]
    cells: Mapping[Combination, Expression]
    heads: tuple[str, ...] = ()
    tails: tuple[str, ...] = ()
    is_probability: bool = False
    used: set[Combination] = field(default_factory=set)

    def key(self, values: PartialWorld) -> Combination:
        return tuple(values[name] for name in self.scope)

    def at(self, values: PartialWorld) -> Expression:
        return self.cells[self.key(values)]

    def use(self, values: PartialWorld) -> None:
        self.used.add(self.key(values))


@dataclass(eq=False, kw_only=True)
class ConditionalFactor(WorkedFactor):
    """A variable's own distribution. If it is not answered, it is the last of the scope."""

    rows: Mapping[Combination, WorkedRow]  # by the values of the unanswered parents


@dataclass(eq=False, kw_only=True)
class HedgeFactor(WorkedFactor):
    """The weights that a hedged answer gives its variable's values. For a root, its prior is multiplied in."""

    with_prior: bool


@dataclass(eq=False, kw_only=True)
class SummedFactor(WorkedFactor):
    """The product of some factors, summed over one variable."""

    parts: Sequence[WorkedFactor]
    terms: Mapping[Combination, Sequence[PartialWorld]]  # for each cell, the values at which the parts are multiplied

    def use(self, values: PartialWorld) -> None:
        if self.key(values) not in self.used:
            super().use(values)
            for term, part in product(self.terms[self.key(values)], self.parts):
                part.use(term)


def combinations(kb: RuleBase, names: Sequence[str]) -> Iterator[dict[str, int]]:
    """Every way to give these variables values. Raises `TooLongToWork` if they are too many."""
    if cell_count(kb, names) > MOST_CELLS:
        raise TooLongToWork
    for values in product(*(range(len(kb.variables[name].values)) for name in names)):
        yield dict(zip(names, values, strict=True))


def cell_count(kb: RuleBase, names: Sequence[str]) -> int:
    return math.prod(len(kb.variables[name].values) for name in names)


def product_at(factors: Sequence[WorkedFactor], values: PartialWorld) -> Expression:
    return product_of(factor.at(values).result for factor in factors)


def joint_scope(factors: Sequence[WorkedFactor]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for factor in factors for name in factor.scope))


def summed_out(kb: RuleBase, parts: Sequence[WorkedFactor], name: str) -> SummedFactor:
    """The parts' product, summed over a variable. Terms that are 0 are left out, unless there are no others."""
    scope = tuple(other for other in joint_scope(parts) if other != name)
    cells, terms = {}, {}
    for values in combinations(kb, scope):
        every = [values | own for own in combinations(kb, [name])]
        kept = [term for term in every if all(part.at(term).value for part in parts)] or every
        key = tuple(values.values())
        terms[key] = kept
        cells[key] = sum_of(product_at(parts, term) for term in kept)
    heads = tuple(head for part in parts for head in part.heads if head != name)
    tails = tuple(dict.fromkeys(t for part in parts for t in part.tails if t != name and t not in heads))
    return SummedFactor(variable=name, scope=scope, cells=cells, heads=heads, tails=tails, parts=parts, terms=terms)
