"""Propagation on a tree of clusters, after Lauritzen and Spiegelhalter (1988).

A pass up the tree gives each cluster P(cell | separator, evidence), and a pass down gives its *belief*,
P(cell | evidence). Two variables are independent given the cell of the lowest cluster that has both in or below it:

    P(x, y | evidence) = the sum, over that cluster's cells, of belief * P(x | cell) * P(y | cell)

So one matrix product for each cluster gives the joint distribution of every question with every hypothesis.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import TINY, condition_rows, spans
from dubio.reasoners.probability.engine import Evidence
from dubio.reasoners.probability.exact.allocation import keep_freed_memory
from dubio.reasoners.probability.exact.cluster_tree.clusters import Cluster

_RESULTS_KEPT = 8  # for each cluster, on average

_Likelihoods = tuple[tuple[str, tuple[float, ...]], ...]  # evidence in a form that can be hashed


class Selection:
    """Some variables, with a place for each of their values. Those in and below any cluster lie together."""

    def __init__(self, clusters: Sequence[Cluster], names: Collection[str]) -> None:
        chosen = [{name: own for name, own in cluster.members.items() if name in names} for cluster in clusters]
        widths = {name: own.stop - own.start for members in chosen for name, own in members.items()}
        self.places = dict(zip(widths, spans(widths.values()), strict=True))
        self.starts = [own.start for own in self.places.values()]
        self.columns = [  # by cluster, in its tables
            np.array([column for own in members.values() for column in range(own.start, own.stop)], np.intp)
            for members in chosen
        ]
        *self.first_places, self.width = accumulate(map(len, self.columns), initial=0)


@dataclass(eq=False, slots=True)
class _Observed:
    """A cluster given the evidence on its own members."""

    weights: Array  # the prior of each cell, times the likelihood of that evidence
    tables: Array


class _Chances(NamedTuple):
    """The probability of each selected value in and below a cluster."""

    by_cell: Array
    by_separator: Array


@dataclass(eq=False, slots=True)
class _Collected:
    """A cluster given the evidence in and below it."""

    message: Array  # the probability of that evidence, by cell of the separator
    conditional: Array  # P(cell | separator, evidence), with a row for each cell of the separator
    chances: WeakKeyDictionary[Selection, _Chances]


class ClusterTree:
    """Holds one set of evidence at a time. New evidence redoes the clusters from those that it touches to the root.

    Their latest results are kept, since a step of troubleshooting goes back and forth between sets of evidence.
    """

    def __init__(self, clusters: Sequence[Cluster]) -> None:
        self.clusters = clusters
        self._home = {name: number for number, cluster in enumerate(clusters) for name in cluster.members}
        self._parent = {child: number for number, cluster in enumerate(clusters) for child, _ in cluster.children}
        self._evidence: Evidence = {}
        self._observed: dict[int, _Observed] = {}
        self._collected: dict[int, _Collected] = {}
        self._beliefs: list[Array] = []
        self._observe = lru_cache(_RESULTS_KEPT * len(clusters))(partial(_observe, clusters))
        self._collect = lru_cache(_RESULTS_KEPT * len(clusters))(partial(_collect, clusters))
        keep_freed_memory()

    def enter(self, evidence: Evidence) -> float:
        """Replaces the evidence, and returns its probability. Where that underflows, no other result is sound."""
        if evidence is not self._evidence:
            self._beliefs = []
            for name in {*self._evidence, *evidence}:
                if self._evidence.get(name) is not evidence.get(name):
                    self._forget(self._home[name])
            self._evidence = evidence
        for number in reversed(range(len(self.clusters))):
            if number not in self._collected:
                self._redo(number)
        return self._collected[0].message.item()

    def marginals(self) -> Array:
        """The probability of every value of every variable, in the places that a selection of all gives them."""
        return np.concatenate([belief @ self._observed[number].tables for number, belief in enumerate(self._believe())])

    def joint(self, rows: Selection, columns: Selection) -> Array:
        """The probability of each value of the first selection together with each of the second."""
        joint = np.empty((rows.width, columns.width))
        each = zip(self._believe(), self._chances(rows), self._chances(columns), strict=True)
        for number, (belief, of_rows, of_columns) in enumerate(each):
            if of_rows.size and of_columns.size:  # a lower cluster then overwrites the pairs that lie wholly below it
                top = rows.first_places[number]
                left = columns.first_places[number]
                block = of_rows.T @ (of_columns * belief[:, None])
                joint[top : top + block.shape[0], left : left + block.shape[1]] = block
        for name in rows.places.keys() & columns.places.keys():  # a variable is not independent of itself
            own = joint[rows.places[name], columns.places[name]]
            own[:] = np.diag(own.sum(1))
        return joint

    def _forget(self, number: int) -> None:
        """Drops all that depends on the evidence in one cluster."""
        self._observed.pop(number, None)
        self._collected.pop(number, None)
        while number in self._parent:
            number = self._parent[number]
            self._collected.pop(number, None)

    def _redo(self, number: int) -> None:
        """Brings one cluster up to date, once its children are."""
        cluster, evidence = self.clusters[number], self._evidence
        if number not in self._observed:
            own = [(name, tuple(evidence[name].tolist())) for name in cluster.members if name in evidence]
            self._observed[number] = self._observe(number, tuple(own))
        below = [self._collected[child] for child, _ in cluster.children]
        self._collected[number] = self._collect(number, self._observed[number], *below)

    def _believe(self) -> list[Array]:
        """Each cluster's belief."""
        if not self._beliefs:
            beliefs = [self._collected[number].conditional for number in range(len(self.clusters))]
            for number, cluster in enumerate(self.clusters):
                belief = beliefs[number] = beliefs[number].ravel()
                for child, places in cluster.children:
                    beliefs[child] = beliefs[child] * np.bincount(places, belief)[:, None]
            self._beliefs = beliefs
        return self._beliefs

    def _chances(self, selection: Selection) -> list[Array]:
        """For each cluster, P(value | cell, evidence) for the selected values in and below it."""
        found: dict[int, _Chances] = {}
        for number in reversed(range(len(self.clusters))):
            conditional, kept = self._collected[number].conditional, self._collected[number].chances
            chances = kept.get(selection)
            if chances is None:
                own = self._observed[number].tables.take(selection.columns[number], 1)
                below = [found[child].by_separator.take(places, 0) for child, places in self.clusters[number].children]
                by_cell = np.concatenate([own, *below], axis=1)
                by_separator = conditional[:, None] @ by_cell.reshape(*conditional.shape, by_cell.shape[1])
                chances = kept[selection] = _Chances(by_cell, by_separator[:, 0])
            found[number] = chances
        return [chances.by_cell for chances in reversed(found.values())]


def _observe(clusters: Sequence[Cluster], number: int, evidence: _Likelihoods) -> _Observed:
    cluster = clusters[number]
    weights = cluster.prior
    tables = cluster.tables.copy()
    for name, likelihood in evidence:
        weights = weights * condition_rows(tables[:, cluster.members[name]], np.array(likelihood))[:, 0]
    return _Observed(weights, tables)


def _collect(clusters: Sequence[Cluster], number: int, observed: _Observed, *children: _Collected) -> _Collected:
    cluster = clusters[number]
    weights = observed.weights
    for child, (_, places) in zip(children, cluster.children, strict=True):
        weights = weights * child.message[places]
    by_separator = weights.reshape(cluster.separator_cells, -1)
    message = np.add.reduce(by_separator, 1)
    return _Collected(message, by_separator / np.maximum(message, TINY)[:, None], WeakKeyDictionary())
