"""A network as a tree of clusters, each small enough that all its cells are enumerated.

The variables with children are divided among the clusters. A cluster's *separator* has the variables further up the
tree that it needs, and its *cells* are the joint values of those and of its own. A childless variable needs no place
in the cells: it is a *member* of a cluster that has all its parents, as that cluster's own variables are too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, spans
from dubio.reasoners.probability.engine import Subnetwork, TooLarge
from dubio.reasoners.probability.exact.junction_tree.ordering import elimination_order
from dubio.reasoners.probability.factorise import LazyFactor, factorise, variable_sizes

_MOST_ORDERS = 3
_CELLS_WORTH_AN_ORDER = 8  # for each factor: what a few steps must cost to repay one more search


class ClusterLimits(NamedTuple):
    """How large the clusters grow."""

    overhead_cells: int = 48  # whose arithmetic takes as long as the interpreter does on one more cluster
    cells_per_variable: int = 200  # over all clusters. With more, a junction tree is quicker


class Cluster(NamedTuple):
    """A cluster's tables, each with a row for each cell. The cells that agree on the separator lie together."""

    separator_cells: int
    prior: Array  # P(own variables | their parents)
    members: dict[str, slice]  # each one's columns in `tables`
    tables: Array  # P(member | cell), side by side
    children: list[tuple[int, Indices]]  # each one's number, and the cell of its separator that each cell agrees with


@dataclass(eq=False)
class _Draft:
    """A cluster before its tables are made."""

    separator: set[str] = field(default_factory=set)
    own: list[str] = field(default_factory=list)
    factors: list[LazyFactor] = field(default_factory=list)
    children: list[_Draft] = field(default_factory=list)

    def cells(self, sizes: Mapping[str, int]) -> int:
        return math.prod([sizes[name] for name in (*self.separator, *self.own)])

    def absorb_children(self, sizes: Mapping[str, int], overhead_cells: int) -> None:
        """Takes in each child that costs less as a part of this cluster than by itself."""
        for child in sorted(self.children, key=lambda child: math.prod([sizes[name] for name in child.own])):
            cells = self.cells(sizes)
            if cells * math.prod([sizes[name] for name in child.own]) <= cells + child.cells(sizes) + overhead_cells:
                self.own += child.own
                self.factors += child.factors
                self.children.remove(child)
                self.children += child.children

    def in_preorder(self) -> Iterator[_Draft]:
        yield self
        for child in self.children:
            yield from child.in_preorder()


def make_clusters(component: Subnetwork, limits: ClusterLimits) -> list[Cluster]:
    """The clusters, root first, and each followed by all those below it. Raises `TooLarge` before making a table."""
    factors = [factor for name in component.variables for factor in factorise(component.kb, name, {})]
    sizes = variable_sizes(factors)
    most_cells = limits.cells_per_variable * len(component.variables)

    def total_cells(root: _Draft) -> int:
        return sum(draft.cells(sizes) for draft in root.in_preorder())

    best = _draft_tree(factors, sizes, limits.overhead_cells, most_cells, seed=0)
    for seed in range(1, _MOST_ORDERS):
        if total_cells(best) > _CELLS_WORTH_AN_ORDER * seed * len(factors):
            best = min(best, _draft_tree(factors, sizes, limits.overhead_cells, math.inf, seed), key=total_cells)
    if total_cells(best) > most_cells:
        raise TooLarge
    drafts = list(best.in_preorder())
    numbers = {draft: number for number, draft in enumerate(drafts)}
    variables = set(component.variables)
    return [_tabulated(draft, sizes, numbers, variables) for draft in drafts]


def _draft_tree(
    factors: Sequence[LazyFactor], sizes: Mapping[str, int], overhead_cells: int, most: float, seed: int
) -> _Draft:
    """The root of a tree that starts with a cluster for each variable, as its elimination would make one."""
    with_children = {name for factor in factors for name in factor.scope[:-1]}
    scopes = [[name for name in factor.scope if name in with_children] for factor in factors]
    places = {name: place for place, name in enumerate(elimination_order(scopes, sizes, most, seed=seed))}
    drafts = [_Draft(own=[name]) for name in places]
    drafts.append(_Draft())

    def first_to_go(names: Sequence[str] | set[str]) -> _Draft:
        draft = drafts[min(map(places.__getitem__, names), default=-1)]
        draft.separator.update(names)
        return draft

    for factor, scope in zip(factors, scopes, strict=True):
        first_to_go(scope).factors.append(factor)
    for draft in drafts:
        draft.separator.difference_update(draft.own)
        draft.absorb_children(sizes, overhead_cells)
        if draft is not drafts[-1]:
            first_to_go(draft.separator).children.append(draft)
    return drafts[-1]


def _tabulated(draft: _Draft, sizes: Mapping[str, int], numbers: Mapping[_Draft, int], variables: set[str]) -> Cluster:
    """A cluster's tables. Helper variables are not among the `variables`, and so are no members."""
    scope = [*sorted(draft.separator), *draft.own]
    cells = draft.cells(sizes)
    values = dict(zip(scope, np.indices([sizes[name] for name in scope]).reshape(len(scope), cells), strict=True))

    def agreeing(names: Sequence[str]) -> Indices:
        """For each cell, the place of its values in a flat table over these variables."""
        places = np.zeros(cells, np.intp)
        for name in names:
            places = places * sizes[name] + values[name]
        return places

    prior = np.ones(cells)
    tables = {name: np.eye(sizes[name])[values[name]] for name in draft.own if name in variables}
    for factor in draft.factors:
        *parents, child = factor.scope
        if child in values:
            prior *= factor.table.take(agreeing(factor.scope))
        else:
            tables[child] = factor.table.reshape(-1, sizes[child])[agreeing(parents)]
    return Cluster(
        separator_cells=math.prod([sizes[name] for name in draft.separator]),
        prior=prior,
        members=dict(zip(tables, spans(sizes[name] for name in tables), strict=True)),
        tables=np.concatenate([np.empty((cells, 0)), *tables.values()], axis=1),
        children=[(numbers[child], agreeing(sorted(child.separator))) for child in draft.children],
    )
