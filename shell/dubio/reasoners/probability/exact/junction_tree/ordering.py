"""The order in which to sum variables out, and the binary tree of products that follows from it."""

import heapq
import math
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from dubio.reasoners.probability.engine import TooLarge

_FEW_NODES = 8  # to join up to this many, every pair is tried


class TreeShape(NamedTuple):
    """A binary join tree, whose leaves come first and whose root comes last."""

    scopes: list[frozenset[str]]  # the variables that each node shares with the rest of the tree
    cells: list[int]  # of a table over each scope
    children: list[tuple[int, int]]  # of each node after the leaves
    work: int  # the multiplications of one pass towards the root


def elimination_order(
    scopes: Sequence[Collection[str]], sizes: Mapping[str, int], most: float, last: Collection[str] = (), seed: int = 0
) -> Iterator[str]:
    """A greedy order for factors with these scopes. Raises `TooLarge` on a clique of over `most` cells.

    A variable's *fill* is the number of pairs of its neighbours that its removal would join. Next always comes the one
    with the least fill for each neighbour, but those in `last` wait for the others. Ties go to the smaller clique.
    A seed other than 0 breaks ties and near ties by lot.
    """
    graph = _EliminationGraph(scopes, sizes)
    handicaps = dict.fromkeys(graph.neighbours, 1.0)
    if seed:
        lot = random.Random(seed).random
        handicaps = {name: 1 + lot() / 2 for name in sorted(handicaps)}

    def priority(name: str) -> tuple[bool, float, float, str]:
        handicap = handicaps[name]
        fill_per_neighbour = graph.fill[name] / (len(graph.neighbours[name]) or 1)
        return name in last, handicap * fill_per_neighbour, handicap * graph.log_cells[name], name

    priorities = {name: priority(name) for name in graph.neighbours}
    queue = sorted(priorities.values())
    while queue:
        entry = heapq.heappop(queue)
        name = entry[-1]
        if priorities.get(name) is not entry:  # a later entry has replaced it
            continue
        del priorities[name]
        if sizes[name] * math.prod(map(sizes.__getitem__, graph.neighbours[name])) > most:
            raise TooLarge
        yield name
        for other in graph.remove(name):
            priorities[other] = priority(other)
            heapq.heappush(queue, priorities[other])


class _EliminationGraph:
    """Which variables share a factor. Each variable's fill and clique size are kept up to date as others go."""

    def __init__(self, scopes: Sequence[Collection[str]], sizes: Mapping[str, int]) -> None:
        neighbours: dict[str, set[str]] = {}
        for scope in scopes:
            for name in scope:
                neighbours.setdefault(name, set()).update(scope)
        # The logarithms are whole numbers, so that the order in which a set adds them up cannot break a tie.
        self._log_sizes = {name: round(1000 * math.log2(sizes[name])) for name in neighbours}
        self.log_cells = {name: sum(map(self._log_sizes.__getitem__, own)) for name, own in neighbours.items()}
        for name, own in neighbours.items():
            own.remove(name)
        self.neighbours = neighbours
        self.fill = {}
        for name, own in neighbours.items():
            joined = sum([len(own & neighbours[other]) for other in own])
            self.fill[name] = (len(own) * (len(own) - 1) - joined) // 2

    def remove(self, name: str) -> set[str]:
        """Joins a variable's neighbours to each other and drops it. Returns those whose fill or clique has changed."""
        around = self.neighbours[name]
        changed = set(around)
        if self.fill[name]:
            for first in around:
                for second in around - self.neighbours[first]:
                    if second != first:
                        changed |= self._join(first, second)
        for other in around:
            self.fill[other] -= len(self.neighbours[other]) - len(around)
            self.neighbours[other].remove(name)
            self.log_cells[other] -= self._log_sizes[name]
        del self.neighbours[name]
        changed.discard(name)
        return changed

    def _join(self, first: str, second: str) -> set[str]:
        """Makes two variables neighbours, and returns the neighbours that they have in common."""
        fill = self.fill
        common = self.neighbours[first] & self.neighbours[second]
        for name in common:
            fill[name] -= 1
        for name, new in (first, second), (second, first):
            own = self.neighbours[name]
            fill[name] += len(own) - len(common)
            own.add(new)
            self.log_cells[name] += self._log_sizes[new]
        return common


def binary_tree(leaves: Sequence[Collection[str]], sizes: Mapping[str, int], most: float, seed: int = 0) -> TreeShape:
    """A join tree over leaves with these scopes, from `elimination_order`. Each variable must lie in two or more."""
    order = list(elimination_order(leaves, sizes, most, seed=seed))
    builder = _TreeBuilder(leaves, sizes)
    for name in order:
        builder.join(builder.holders[name])
    builder.join(builder.roots)
    return TreeShape(builder.scopes, builder.cells, builder.children, builder.work)


class _TreeBuilder:
    """A forest that starts as single leaves, and whose trees are joined two at a time."""

    def __init__(self, leaves: Sequence[Collection[str]], sizes: Mapping[str, int]) -> None:
        self._sizes = sizes
        self.scopes = [frozenset(leaf) for leaf in leaves]
        self.cells = [self._cells(scope) for scope in self.scopes]
        self.children: list[tuple[int, int]] = []
        self.work = 0
        self.roots = set(range(len(leaves)))
        self.holders: dict[str, set[int]] = {}  # the roots that have each variable in their scope
        for node, scope in enumerate(self.scopes):
            for name in scope:
                self.holders.setdefault(name, set()).add(node)

    def join(self, roots: Collection[int]) -> None:
        """Makes one tree of these. The small products come first, so that few are as large as the clique."""
        queue = sorted([(self.cells[node], node) for node in roots])
        while len(queue) > 1:
            if 2 < len(queue) <= _FEW_NODES:
                pair = min(combinations(queue, 2), key=self._product_cells)
                queue = [entry for entry in queue if entry not in pair]
            else:
                pair = heapq.heappop(queue), heapq.heappop(queue)
            (_, left), (_, right) = pair
            node = self._add_parent(left, right)
            heapq.heappush(queue, (self.cells[node], node))

    def _product_cells(self, pair: tuple[tuple[int, int], tuple[int, int]]) -> int:
        (_, left), (_, right) = pair
        return self._cells(self.scopes[left] | self.scopes[right])

    def _add_parent(self, left: int, right: int) -> int:
        """Joins two trees under a new root, which sums out the variables that no other tree has."""
        node = len(self.scopes)
        union = self.scopes[left] | self.scopes[right]
        for nodes in (self.roots, *[self.holders[name] for name in union]):
            nodes.discard(left)
            nodes.discard(right)
            nodes.add(node)
        self.scopes.append(frozenset([name for name in union if len(self.holders[name]) > 1]))
        self.cells.append(self._cells(self.scopes[node]))
        self.children.append((left, right))
        self.work += self._cells(union)
        return node

    def _cells(self, scope: frozenset[str]) -> int:
        return math.prod(map(self._sizes.__getitem__, scope))
