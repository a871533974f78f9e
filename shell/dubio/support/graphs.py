"""Walks over a directed graph, given as a mapping from each node to its neighbours. None of them recurses."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
H = TypeVar("H", bound=Hashable)


def reverse(edges: Mapping[T, Iterable[T]]) -> dict[T, list[T]]:
    """The same graph with every edge turned round. Each node of the mapping is a key, in the same order."""
    turned: dict[T, list[T]] = {node: [] for node in edges}
    for node, neighbours in edges.items():
        for neighbour in neighbours:
            turned.setdefault(neighbour, []).append(node)
    return turned


def reachable(edges: Mapping[T, Iterable[T]], starts: Iterable[T]) -> set[T]:
    """The starts, and all the nodes that they lead to."""
    seen = set(starts)
    stack = list(seen)
    while stack:
        for node in edges.get(stack.pop(), ()):
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return seen


def strong_components(edges: Mapping[T, Iterable[T]]) -> Iterator[list[T]]:
    """Tarjan's algorithm. A component comes after all that it leads to, so over parents, causes come first."""
    number: dict[T, int] = {}
    low: dict[T, int] = {}
    pending: list[T] = []
    for root in edges:
        if root in number:
            continue
        number[root] = low[root] = len(number)
        path = [(root, iter(edges[root]), len(pending))]
        pending.append(root)
        while path:
            node, neighbours, start = path[-1]
            for neighbour in neighbours:
                if neighbour not in number:
                    number[neighbour] = low[neighbour] = len(number)
                    path.append((neighbour, iter(edges.get(neighbour, ())), len(pending)))
                    pending.append(neighbour)
                    break
                if neighbour in low and number[neighbour] < low[node]:
                    low[node] = number[neighbour]
            else:
                path.pop()
                if low[node] < number[node]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component = pending[start:]
                del pending[start:]
                for member in component:
                    del low[member]
                yield component


def loops(edges: Mapping[T, Iterable[T]]) -> Iterator[list[T]]:
    """The strong components that have a cycle."""
    for component in strong_components(edges):
        if len(component) > 1 or component[0] in edges.get(component[0], ()):
            yield component


def cycles(edges: Mapping[T, Iterable[T]]) -> Iterator[list[T]]:
    """One cycle from each component that has any. Each node leads to the next, and the last to the first."""
    for component in loops(edges):
        node = component[0]
        members = set(component)
        path: dict[T, int] = {}
        while node not in path:
            path[node] = len(path)
            node = next(neighbour for neighbour in edges[node] if neighbour in members)
        yield list(path)[path[node] :]


def cycle_through(edges: Mapping[T, Iterable[T]], node: T, neighbour: T) -> list[T]:
    """A shortest cycle that starts with the edge from a node to a neighbour. That edge must lie on one."""
    came_from = {neighbour: node}
    queue = [neighbour]
    for reached in queue:
        for following in edges[reached]:
            if following not in came_from:
                came_from[following] = reached
                queue.append(following)
    backwards = [node]
    while backwards[-1] != neighbour:
        backwards.append(came_from[backwards[-1]])
    return [node, *backwards[:0:-1]]


def connected_components(edges: Mapping[T, Iterable[T]]) -> list[list[T]]:
    """The groups of nodes that edges join, whatever their direction, each in the mapping's order (by union-find)."""
    leader = {node: node for node in edges}

    def find(node: T) -> T:
        while leader[node] != node:
            leader[node] = leader[leader[node]]  # halving the path keeps later finds short
            node = leader[node]
        return node

    for node, neighbours in edges.items():
        root = find(node)
        for neighbour in neighbours:
            leader[find(neighbour)] = root
    components: dict[T, list[T]] = {}
    for node in edges:
        components.setdefault(find(node), []).append(node)
    return list(components.values())


def gather(edges: Mapping[T, Iterable[T]], held: Mapping[T, Iterable[H]]) -> dict[T, tuple[H, ...]]:
    """For each node of a graph without cycles, all that is held by the other nodes that it leads to, each once."""
    gathered: dict[T, tuple[H, ...]] = {}
    for (node,) in strong_components(edges):
        items = (item for other in edges[node] for item in (*held.get(other, ()), *gathered[other]))
        gathered[node] = tuple(dict.fromkeys(items))
    return gathered
