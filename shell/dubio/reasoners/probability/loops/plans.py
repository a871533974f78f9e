"""Which copies of a loop's variables to make, and which copies each of them reads. It looks at the graph alone."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from dubio.support.graphs import loops, strong_components

_SEARCHED_PER_ARROW = 10  # variables that a search may visit for the price of one arrow, so that a refusal is quick

Graph = Mapping[str, Sequence[str]]  # each variable of a loop, with its other parents on that loop


class PlannedCopy(NamedTuple):
    """A copy of a variable. A parent that it does not list has yet to get anything from the loop."""

    name: str
    parents: Mapping[str, Hashable]  # the key of the copy that it reads of each
    final: bool


Plan = Mapping[Hashable, PlannedCopy]  # by key, each after those that it reads


def arrows(graph: Graph, plan: Plan) -> int:
    """The size of a plan: how many arrows of the loop its copies repeat."""
    return sum(len(graph[copy.name]) for copy in plan.values())


def by_paths(graph: Graph, most_arrows: int) -> Plan | None:
    """Each variable reads its parents as they would be without it, and so on back. None past the limit.

    This is how ProbLog breaks cycles. A copy depends only on which variables can still reach it, and that is its key.
    """
    everything = frozenset(graph)
    pending = [(name, everything) for name in graph]
    plan: dict[tuple[str, frozenset[str]], PlannedCopy] = {}
    size = 0
    while pending:
        key = name, left = pending.pop()
        if key in plan:
            continue
        parents = {
            parent: (parent, _reaching(graph, parent, left - {name})) for parent in graph[name] if parent in left
        }
        plan[key] = PlannedCopy(name, parents, len(left) == len(graph))
        pending += parents.values()
        size += len(graph[name]) + sum(len(own) for _, own in parents.values()) // _SEARCHED_PER_ARROW
        if size > most_arrows:
            return None
    return {key: plan[key] for key in sorted(plan, key=lambda key: len(key[1]))}


def by_rounds(graph: Graph, most_arrows: int) -> Plan | None:
    """Every variable is worked out again and again, from the latest copies. None past the limit.

    It suits only a loop in which a conclusion, once drawn, stays. Each round but the last must then add to the
    variables at which the loop is cut, which bounds the number of rounds.
    """
    cut = _cut(graph, most_arrows // sum(map(len, graph.values())))
    if cut is None:
        return None
    rest = [name for (name,) in strong_components(_without(graph, cut))]
    sequence = [*rest, *cut] * len(cut) + rest
    latest: dict[str, int] = {}
    plan: dict[Hashable, PlannedCopy] = {}
    for place, name in enumerate(sequence):
        parents = {parent: latest[parent] for parent in graph[name] if parent in latest}
        plan[place] = PlannedCopy(name, parents, place >= len(sequence) - len(graph))
        latest[name] = place
    return plan


def _reaching(graph: Graph, goal: str, within: frozenset[str]) -> frozenset[str]:
    """The variables from which a path leads to the goal without leaving a set."""
    found = {goal}
    pending = [goal]
    while pending:
        new = within.intersection(graph[pending.pop()]) - found
        found |= new
        pending += new
    return frozenset(found)


def _cut(graph: Graph, most: int) -> list[str] | None:
    """Few variables without which no loop is left, the busiest first. None if they are more than `most`."""
    cut: list[str] = []
    while tangled := set(chain.from_iterable(loops(graph))):
        if len(cut) == most:
            return None
        graph = _without(graph, graph.keys() - tangled)
        children = Counter(chain.from_iterable(graph.values()))
        busyness = {name: len(parents) * children[name] for name, parents in graph.items()}
        cut.append(max(busyness, key=busyness.__getitem__))
        graph = _without(graph, cut[-1:])
    return cut


def _without(graph: Graph, names: Collection[str]) -> Graph:
    return {name: [p for p in parents if p not in names] for name, parents in graph.items() if name not in names}
