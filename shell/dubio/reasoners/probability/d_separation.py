"""D-separation (Pearl, 1988): which variables can bear on which, read from the network's graph alone.

A path is blocked at a variable whose value is certain, unless both arrows point into it. Such a *collider* blocks
the path while there is no evidence on it or on any of its descendants. Hedged evidence is that of a hidden child:
it opens colliders, and blocks nothing. Two variables are d-separated when every path between them is blocked.

`relevance` answers for all variables at once. `PathFinder` names the paths, for explanations.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from dubio.reasoners.probability.engine import Evidence
from dubio.support.graphs import reachable

_MOST_STEPS = 20_000  # of the search that lists paths, whose number can be exponential
_Visit = tuple[str, bool]  # a variable, and whether the path came to it from a parent


class Relevance(NamedTuple):
    """What matters to some target variables, given the evidence."""

    requisite: set[str]  # the variables whose distributions the targets' posterior depends on
    connected: set[str]  # those that are not d-separated from the targets


def certain_values(evidence: Evidence) -> dict[str, int]:
    """The value of each variable for which the evidence leaves only one."""
    possible = ((name, likelihood.nonzero()[0]) for name, likelihood in evidence.items())
    return {name: int(values[0]) for name, values in possible if len(values) == 1}


def relevance(
    parents: Mapping[str, Iterable[str]],
    targets: Collection[str],
    evidence: Collection[str],
    certain: Collection[str],
    candidates: Iterable[str] = (),
) -> Relevance:
    """Shachter's Bayes-Ball (1998): a ball starts at each target and travels every path that is not blocked.

    `evidence` names the variables with any evidence, and `certain` those of them whose value is known. Only the
    targets, the evidence, the `candidates` and their ancestors are tested for being connected.
    """
    return bayes_ball(parents, _children_among(parents, [*targets, *evidence, *candidates]), targets, evidence, certain)


def requisite_variables(
    parents: Mapping[str, Iterable[str]], targets: Collection[str], evidence: Collection[str], certain: Collection[str]
) -> set[str]:
    """The `requisite` part of `relevance`. That is quicker to find, as a ball comes back up only from evidence."""
    return bayes_ball(parents, _children_among(parents, evidence), targets, evidence, certain).requisite


def bayes_ball(
    parents: Mapping[str, Iterable[str]],
    children: Mapping[str, Iterable[str]],
    targets: Collection[str],
    evidence: Collection[str],
    certain: Collection[str],
) -> Relevance:
    """`relevance`, where the ball goes down to these children only. All the balls move one arrow at a time."""
    evidence, certain = set(evidence), set(certain)
    sent_up: set[str] = set()
    sent_down: set[str] = set()
    from_child = set(targets)
    from_parent: set[str] = set()
    while from_child or from_parent:
        going_up = ((from_child - certain) | (from_parent & evidence)) - sent_up
        going_down = (from_child | from_parent) - certain - sent_down
        sent_up |= going_up
        sent_down |= going_down
        from_child = set().union(*[parents[name] for name in going_up])
        from_parent = set().union(*[children.get(name, ()) for name in going_down])
    return Relevance(requisite=sent_up, connected=sent_down)


def _children_among(parents: Mapping[str, Iterable[str]], names: Iterable[str]) -> dict[str, list[str]]:
    """Each variable's children among these variables and their ancestors."""
    children: dict[str, list[str]] = {}
    for name in reachable(parents, names):
        for parent in parents[name]:
            children.setdefault(parent, []).append(name)
    return children


class NetworkPath(NamedTuple):
    """A path between two variables, whatever the directions of its arrows, and what blocks it."""

    variables: tuple[str, ...]
    forward: Sequence[bool]  # for each step, whether its arrow points to the later variable
    answered: Sequence[str]  # the variables at which a certain value blocks it
    colliders: Sequence[str]  # the colliders that block it, as there is no evidence on them or their descendants

    @property
    def open(self) -> bool:
        return not self.answered and not self.colliders


class PathFinder:
    """The paths of an acyclic network, given which variables have `evidence` and which of those are `certain`."""

    def __init__(
        self,
        parents: Mapping[str, Sequence[str]],
        children: Mapping[str, Sequence[str]],
        evidence: Iterable[str],
        certain: Collection[str],
    ) -> None:
        self._parents = parents
        self._children = children
        self._certain = certain
        self._open_colliders = reachable(parents, evidence)

    def open_path(
        self,
        start: str,
        goals: Collection[str],
        blockers: Collection[str] | None = None,
        open_colliders: Collection[str] | None = None,
    ) -> NetworkPath | None:
        """A shortest open path from `start` to one of the goals, or None if they are d-separated.

        To ask what would be open otherwise, pass the variables that block in place of the certain ones, or the
        colliders that let a path through. The path that comes back still lists all that really blocks it.
        """
        if blockers is None:
            blockers = self._certain
        if open_colliders is None:
            open_colliders = self._open_colliders
        if start in blockers:
            return None
        queue: list[_Visit] = [(start, False)]
        came_from: dict[_Visit, _Visit] = {}
        for visit in queue:
            name, from_parent = visit
            if name in goals and name not in blockers:
                return self._path(_retraced(visit, came_from))
            onward = [] if name in blockers else [(child, True) for child in self._children[name]]
            goes_up = name in open_colliders if from_parent else name not in blockers
            if goes_up:
                onward += [(parent, False) for parent in self._parents[name]]
            for following in onward:
                if following not in came_from and following[0] != start:
                    came_from[following] = visit
                    queue.append(following)
        return None

    def shortest_paths(self, start: str, goal: str, most: int) -> tuple[list[NetworkPath], bool]:
        """Up to `most` paths, open or blocked, the shortest first; and whether these are all that there are."""
        distance = self._distances(goal, start)
        if start not in distance:
            return [], True
        found: list[NetworkPath] = []
        # A* search. Among equally promising beginnings the longest goes first, so that paths get finished.
        heap: list[tuple[int, int, tuple[str, ...]]] = [(0, 0, (start,))]
        steps = 0
        while heap and steps < _MOST_STEPS:
            _, _, begun = heappop(heap)
            if begun[-1] == goal:
                if len(found) == most:
                    return found, False
                found.append(self._path(begun))
                continue
            for name in self._neighbours(begun[-1]):
                if name in distance and name not in begun:
                    heappush(heap, (len(begun) + distance[name], -len(begun), (*begun, name)))
                    steps += 1
        return found, not heap

    def _distances(self, goal: str, start: str) -> dict[str, int]:
        """The number of steps from each variable to the goal, by paths that do not pass through `start`."""
        distance = {goal: 0}
        queue = [goal]
        for name in queue:
            for neighbour in self._neighbours(name):
                if neighbour not in distance:
                    distance[neighbour] = distance[name] + 1
                    if neighbour != start:
                        queue.append(neighbour)
        return distance

    def _neighbours(self, name: str) -> Iterator[str]:
        yield from self._parents[name]
        yield from self._children[name]

    def _path(self, variables: tuple[str, ...]) -> NetworkPath:
        forward = [earlier in self._parents[later] for earlier, later in pairwise(variables)]
        answered, colliders = [], []
        for place, name in enumerate(variables):
            if 0 < place < len(forward) and forward[place - 1] and not forward[place]:
                if name not in self._open_colliders:
                    colliders.append(name)
            elif name in self._certain:
                answered.append(name)
        return NetworkPath(variables, forward, answered, colliders)


def _retraced(last: _Visit, came_from: Mapping[_Visit, _Visit]) -> tuple[str, ...]:
    """The variables that a search went through, from its start to the last visit."""
    visits = [last]
    while visits[-1] in came_from:
        visits.append(came_from[visits[-1]])
    return tuple(name for name, _ in reversed(visits))
