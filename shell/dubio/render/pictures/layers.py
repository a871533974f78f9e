"""Sugiyama's layout of a graph in layers: which layer each node is in, their order there, and their positions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean

from dubio.support.graphs import connected_components, strong_components

NodePair = tuple[int, int]  # an edge, from one node's number to another's
_SWEEPS = 8


def layer_numbers(count: int, edges: Sequence[NodePair]) -> list[int]:
    """For each node its layer, such that the edges lead to later layers, except some that close a cycle."""
    forwards = _without_cycles(count, edges)
    earlier: dict[int, list[int]] = {node: [] for node in range(count)}
    later: dict[int, list[int]] = {node: [] for node in range(count)}
    for source, target in forwards:
        earlier[target].append(source)
        later[source].append(target)
    order = list(TopologicalSorter(earlier).static_order())
    layers = [0] * count
    for node in order:
        layers[node] = max((layers[source] + 1 for source in earlier[node]), default=0)
    for node in reversed(order):  # a node moves up to its targets wherever that shortens the edges
        if len(later[node]) > len(earlier[node]):
            layers[node] = min(layers[target] for target in later[node]) - 1
    return layers


def _without_cycles(count: int, edges: Sequence[NodePair]) -> list[NodePair]:
    """The edges without self-loops, and with those turned round that lead back in an order of depth-first search."""
    targets: dict[int, list[int]] = {node: [] for node in range(count)}
    for source, target in edges:
        targets[source].append(target)
    order = [node for component in reversed(list(strong_components(targets))) for node in component]
    place = {node: index for index, node in enumerate(order)}
    return [(a, b) if place[a] < place[b] else (b, a) for a, b in edges if a != b]


class LayeredGraph:
    """Nodes in layers, in which every edge joins one layer to the next."""

    def __init__(self, layer_of: Sequence[int], edges: Sequence[NodePair]) -> None:
        self._before: Mapping[int, list[int]] = defaultdict(list)
        self._after: Mapping[int, list[int]] = defaultdict(list)
        for first, second in edges:
            self._after[first].append(second)
            self._before[second].append(first)
        self.layers: list[list[int]] = [[] for _ in range(max(layer_of, default=-1) + 1)]
        self._component = {}
        components = connected_components({node: self._after[node] for node in range(len(layer_of))})
        for number, component in enumerate(components):
            for node in component:
                self._component[node] = number
                self.layers[layer_of[node]].append(node)
        self._untangle()

    def positions(self, breadths: Sequence[float]) -> list[float]:
        """Each node's centre along its layer, near its neighbours' and clear of all others. The least edge is at 0."""
        centres = [0.0] * len(breadths)
        sides = [self._before, self._after] * _SWEEPS
        for side in [*sides, None, None]:  # at the last, the neighbours on both sides count
            for layer in reversed(self.layers) if side is self._after else self.layers:
                wanted = []
                for node in layer:
                    neighbours = self._before[node] + self._after[node] if side is None else side[node]
                    wanted.append(fmean(centres[other] for other in neighbours or [node]))
                for node, centre in zip(layer, _spread(wanted, [breadths[node] for node in layer]), strict=True):
                    centres[node] = centre
        least = min((centre - breadth / 2 for centre, breadth in zip(centres, breadths, strict=True)), default=0)
        return [centre - least for centre in centres]

    def _untangle(self) -> None:
        """Sorts each layer by the mean place of its nodes' neighbours, to and fro, and keeps the best order met."""
        orders = [[list(layer) for layer in self.layers]]
        for side in [self._before, self._after] * (_SWEEPS // 2):
            for layer in reversed(self.layers) if side is self._after else self.layers:
                places = _places(self.layers)
                means = {node: fmean(places[other] for other in side[node] or [node]) for node in layer}
                layer.sort(key=lambda node: (self._component[node], means[node]))
            orders.append([list(layer) for layer in self.layers])
        self.layers = min(orders, key=self._crossings)

    def _crossings(self, layers: Sequence[Sequence[int]]) -> int:
        places = _places(layers)
        count = 0
        for layer in layers:
            edges = [(places[node], places[other]) for node in layer for other in self._after[node]]
            count += sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(edges, 2))
        return count


def _places(layers: Sequence[Sequence[int]]) -> dict[int, float]:
    """Each node's place in its layer, between 0 and 1."""
    return {node: (index + 0.5) / len(layer) for layer in layers for index, node in enumerate(layer)}


def _spread(wanted: Sequence[float], breadths: Sequence[float]) -> list[float]:
    """The centres nearest to those wanted that keep their order and do not overlap, by pooling adjacent violators."""
    offsets = [0.0]
    for first, second in pairwise(breadths):
        offsets.append(offsets[-1] + (first + second) / 2)
    pools: list[list[float]] = []
    for centre, offset in zip(wanted, offsets, strict=False):
        pools.append([centre - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [fmean(pool) for pool in pools for _ in pool]
    return [start + offset for start, offset in zip(starts, offsets, strict=False)]
