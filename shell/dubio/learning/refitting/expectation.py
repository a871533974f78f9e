"""The E step: how often each variable and its parents are expected to have had each combination of values.

A *family* is a variable and its parents. A *gap* is a set of variables that a case leaves unknown and that depend on
one another. All the cases with the same gap are eliminated together, as a batch, which asking the reasoner case by
case could not do.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.learning.columns import MISSING, Codes
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices, Mask, spans
from dubio.reasoners.probability.cpd import ValueArrays
from dubio.reasoners.probability.engine import TooLarge
from dubio.reasoners.probability.exact.junction_tree.ordering import elimination_order
from dubio.reasoners.probability.factor import Factor, eliminate, product
from dubio.support.graphs import connected_components
from dubio.support.wording import listing

_Names = tuple[str, ...]
_MOST_CLIQUE_CELLS = 2**16
_MOST_CELLS = 5e7  # of all the indices that are kept


@dataclass(slots=True)
class _Lookup:
    """Where in a variable's table some cases may lie, for each combination of what they leave unknown of its family.

    `entries` has an axis for the cases, and one for each unknown. At first a last axis spells out the family's
    values. Once the table's rows are numbered, one index into the flattened table takes its place.
    """

    variable: str
    unknown: _Names
    entries: Indices


class _Gap(NamedTuple):
    """The distinct cases that share a gap, and the families that it touches."""

    order: _Names  # the unknown variables, in the order of elimination
    cases: Indices
    places: Indices  # which of the distinct cases each of those is
    lookups: list[_Lookup]

    def factors(self, logs: Mapping[str, Array]) -> list[Factor]:
        """A factor for each family, with an axis for the distinct cases."""
        return [Factor(lookup.unknown, logs[lookup.variable].take(lookup.entries)) for lookup in self.lookups]


class ExpectationStep:
    """The E step on a fixed set of cases.

    A variable's *table* has a row for each of its `settings`: the values of its parents that a case may have had.
    """

    def __init__(self, kb: RuleBase, order: Sequence[str], cases: Mapping[str, Codes]) -> None:
        """`order` has each variable after its parents, and `cases` has a column for each."""
        self._kb = kb
        self._cases = cases
        self._case_count = len(cases[order[0]])
        self._cells = 0
        self._sizes = {name: len(kb.variables[name].values) for name in order}
        self._families = {name: (*kb.parents[name], name) for name in order}
        counted = self._counted_cases(order)
        gaps = [self._fully_known(name, counted[name]) for name in order]
        gaps += [self._gap(unknown, names, rows) for (unknown, names), rows in self._find_gaps(counted).items()]
        self._gaps = [gap for gap in gaps if len(gap.cases)]
        lookups: defaultdict[str, list[_Lookup]] = defaultdict(list)
        for gap in self._gaps:
            for lookup in gap.lookups:
                lookups[lookup.variable].append(lookup)
        self.settings = {name: self._number_rows(name, own) for name, own in lookups.items()}

    def by_gap(self, weights: Array) -> list[Array]:
        """The weight of each gap's distinct cases, given that of each case. A case of weight 0 is held out."""
        return [np.bincount(gap.places, weights[gap.cases]).astype(float) for gap in self._gaps]

    def counts(self, logs: Mapping[str, Array], weights_by_gap: Sequence[Array]) -> tuple[dict[str, Array], float]:
        """Given the logarithms of the tables: the expected count of each entry, and the cases' log likelihood."""
        counts = {name: np.zeros(table.shape) for name, table in logs.items()}
        log_likelihood = 0.0
        for gap, weights in zip(self._gaps, weights_by_gap, strict=True):
            if not weights.any():
                continue
            expected, log_evidence = _expected_counts(gap.factors(logs), gap.order, weights)
            log_likelihood += float(weights @ log_evidence)
            for lookup, own in zip(gap.lookups, expected, strict=True):
                np.add.at(counts[lookup.variable].reshape(-1), lookup.entries.ravel(), own.ravel())
        return counts, log_likelihood

    def log_likelihoods(self, logs: Mapping[str, Array]) -> Array:
        """Given the logarithms of the tables: each case's log likelihood."""
        total = np.zeros(self._case_count)
        for gap in self._gaps:
            total[gap.cases] += product(eliminate(gap.factors(logs), gap.order), ()).table[gap.places]
        return total

    def _counted_cases(self, order: Sequence[str]) -> dict[str, Mask]:
        """For each variable, the cases that know it or a descendant. The rest tell nothing, and would slow EM down."""
        counted: dict[str, Mask] = {}
        for name in reversed(order):
            counted[name] = self._cases[name] != MISSING
            for child in self._kb.children[name]:
                counted[name] |= counted[child]
        return counted

    def _fully_known(self, name: str, counted: Mask) -> _Gap:
        """The cases that know a variable's whole family, as a gap with nothing in it."""
        known = np.all([self._cases[member] != MISSING for member in self._families[name]], axis=0)
        return self._gap((), (name,), np.flatnonzero(counted & known).tolist())

    def _find_gaps(self, counted: Mapping[str, Mask]) -> dict[tuple[_Names, _Names], list[int]]:
        """The cases that have each gap, by its unknown variables and the variables whose families it touches."""
        unknown: defaultdict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))  # by case and family
        for name, family in self._families.items():
            for member in family:
                for row in np.flatnonzero(counted[name] & (self._cases[member] == MISSING)).tolist():
                    unknown[row][name].append(member)
        gaps = defaultdict(list)
        for row, families in unknown.items():
            edges: defaultdict[str, list[str]] = defaultdict(list)
            for members in families.values():
                for member in members:
                    edges[member].append(members[0])
            for gap in map(set, connected_components(edges)):
                names = tuple(name for name, members in families.items() if members[0] in gap)
                gaps[tuple(sorted(gap)), names].append(row)
        return gaps

    def _gap(self, unknown: _Names, names: _Names, rows: list[int]) -> _Gap:
        """The gap of these unknown variables in the families of `names`, in these cases."""
        members = list(dict.fromkeys(member for name in names for member in self._families[name]))
        distinct, places = distinct_rows(np.stack([self._cases[member][rows] for member in members], axis=1))
        columns = dict(zip(members, distinct.T, strict=True))
        scopes = [[member for member in self._families[name] if member in unknown] for name in names]
        try:
            order = tuple(elimination_order(scopes, self._sizes, _MOST_CLIQUE_CELLS))
        except TooLarge:
            raise _too_much_unknown(unknown) from None
        lookups = []
        for name, unordered in zip(names, scopes, strict=True):
            family = self._families[name]
            scope = tuple(sorted(unordered, key=order.index))
            shape = (len(distinct), *(self._sizes[member] for member in scope))
            self._cells += math.prod(shape) * len(family)
            if self._cells > _MOST_CELLS:
                raise _too_much_unknown(unknown or names)
            case, *axes = np.indices(shape, sparse=True)
            values = np.empty((*shape, len(family)), np.intp)
            for place, member in enumerate(family):
                values[..., place] = axes[scope.index(member)] if member in scope else columns[member][case]
            lookups.append(_Lookup(name, scope, values))
        return _Gap(order, np.array(rows, np.intp), places, lookups)

    def _number_rows(self, name: str, lookups: Sequence[_Lookup]) -> ValueArrays:
        """Lists a variable's settings, and turns its lookups' spelt-out values into indices into its table."""
        spelt_out = [lookup.entries.reshape(-1, len(self._families[name])) for lookup in lookups]
        values = np.concatenate(spelt_out)
        settings, rows = distinct_rows(values[:, :-1])
        indices = rows * self._sizes[name] + values[:, -1]
        for lookup, span in zip(lookups, spans(map(len, spelt_out)), strict=True):
            lookup.entries = indices[span].reshape(lookup.entries.shape[:-1])
        return dict(zip(self._kb.parents[name], settings.T, strict=True))


def _expected_counts(factors: Sequence[Factor], order: _Names, weights: Array) -> tuple[list[Array], Array]:
    """Each factor's posterior in each case, times the case's weight; and each case's log likelihood.

    Bucket elimination leaves P(variable | later variables) in each bucket. A pass back multiplies those together.
    """
    steps: list[tuple[list[Factor], Factor, Factor]] = []

    def remove_first(joined: Factor, bucket: list[Factor]) -> Factor:
        message, conditional = joined.split_off_first()
        steps.append((bucket, message, conditional))
        return message

    constants = eliminate(factors, order, remove_first)
    expected = dict.fromkeys(constants, Factor((), weights))
    for bucket, message, conditional in reversed(steps):
        joint = Factor(conditional.scope, conditional.table * expected[message].table[:, None])
        for factor in bucket:
            expected[factor] = joint.summed_to(factor.scope)
    return [expected[factor].table for factor in factors], product(constants, ()).table


def distinct_rows(rows: NDArray[np.integer]) -> tuple[NDArray[np.integer], Indices]:
    """The distinct rows, and which one each row is. Sorting one number a row is many times faster than `np.unique`."""
    keys = np.zeros(len(rows), np.int64)
    for column in rows.T:
        if keys.max(initial=0) > 2**40:  # renumber the keys before they overflow
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * (int(column.max(initial=0)) + 2) + (column - MISSING)
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], places


def _too_much_unknown(names: _Names) -> InputError:
    return InputError(
        f"the base cannot be refitted, since too much is unknown at once around {listing(names)}; "
        "record some of them in the cases, or use fewer cases"
    )
