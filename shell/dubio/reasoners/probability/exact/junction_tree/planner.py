"""Which junction trees answer a query: the whole component's where that is cheap, else one for each subquery.

A query pairs each of a *group* of variables with each of some *others*, and is divided by halving the group.
A subquery's tree holds only what bears on it given the evidence, with the answered variables cut out. That is often
narrow where the whole is hopeless. Every choice rests on estimates, never on a clock or on what is cached.
"""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from dubio.reasoners.probability.d_separation import relevance
from dubio.reasoners.probability.engine import Subnetwork, TooLarge, count_extra_arrows
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from dubio.reasoners.probability.exact.junction_tree.tree import JunctionTree
from dubio.reasoners.probability.factorise import LazyFactor, factorise

_WHOLE_TREE_QUERIES = 100  # that a whole component's tree is expected to serve
_MOST_RECENT_CELLS = 4e7  # in the trees that are kept for reuse; the older ones may hold as many again
_MOST_RECENT_TREES = 500
_MOST_DIVISIONS = 50
_WORTH_DIVIDING = 3  # a subquery's seconds over those of building its tree, past which its halves are tried
_EXTRA_ARROWS_WORTH_PROBING = 200  # with fewer, trying the whole tree costs little more
_PROBES = 3  # variables of a query that are tried alone before the query is planned


class Subquery(NamedTuple):
    """A tree that has the joint distribution of each of `group` with each of `others`, and the cost of reading it."""

    tree: JunctionTree
    group: Sequence[str]
    others: Sequence[str]
    seconds: float
    cells: int
    swapped: bool = False  # whether `group` is from the second side of the query

    @classmethod
    def of(cls, tree: JunctionTree, group: Sequence[str] = (), others: Sequence[str] = ()) -> "Subquery":
        cells = min(tree.cells(group), tree.cells(others))  # either side can be the pivots
        return cls(tree, group, others, tree.seconds(cells), cells)

    @property
    def building_seconds(self) -> float:
        return self.tree.settings.build_leaf * len(self.tree.leaves)

    @property
    def cheap(self) -> bool:
        """Whether a whole component's tree, which outlasts any answer, is too quick for smaller ones to beat it."""
        return self.seconds <= 2 * _WORTH_DIVIDING * self.building_seconds


class _NoTree(Enum):
    """Why a subquery has no tree."""

    INDEPENDENT = auto()  # the group is d-separated from all the others
    TOO_WIDE = auto()


class TreeStore:
    """The trees of one component, built on demand and kept while they are in use."""

    def __init__(self, component: Subnetwork, settings: TreeSettings) -> None:
        self.kb = component.kb
        self.settings = settings
        self.places = {name: place for place, name in enumerate(component.variables)}
        self.divisions: dict[object, list[Sequence[str]]] = {}  # how groups divide before any answer
        self._recent: dict[object, JunctionTree | None] = {}  # None for one that is too wide
        self._older: dict[object, JunctionTree | None] = {}
        self._latest_factors: dict[str, tuple[object, list[LazyFactor]]] = {}

    @cached_property
    def whole(self) -> JunctionTree | None:
        """The whole component's tree, if it fits. It takes any evidence, and redoes only what an answer touches."""
        extra_arrows = count_extra_arrows(self.kb, self.places)
        if extra_arrows > self.settings.most_extra_arrows:
            return None
        if extra_arrows > _EXTRA_ARROWS_WORTH_PROBING:
            try:
                list(self.hardest([name for name in self.places if not self.kb.children[name]], {}))
            except TooLarge:
                return None
        return self._new_tree(self.places, {}, _WHOLE_TREE_QUERIES)

    @cached_property
    def cheap_whole(self) -> JunctionTree | None:
        """The whole component's tree, if marginals from it are cheap."""
        return self.whole if self.whole and Subquery.of(self.whole).cheap else None

    def tree(self, names: Collection[str], fixed: Mapping[str, int]) -> JunctionTree:
        """The tree of these variables' distributions, with the fixed variables cut out. Raises `TooLarge`."""
        parents = self.kb.parents
        cut_out = {member: fixed[member] for name in names for member in (name, *parents[name]) if member in fixed}
        key = frozenset(names), frozenset(cut_out.items())
        if key not in self._recent:
            held = sum(tree.held_cells for tree in self._recent.values() if tree)
            if len(self._recent) > _MOST_RECENT_TREES or held > _MOST_RECENT_CELLS:
                self.drop_unused()
            self._recent[key] = self._older[key] if key in self._older else self._new_tree(names, fixed)
        tree = self._recent[key]
        if tree is None:
            raise TooLarge
        return tree

    def hardest(self, names: Iterable[str], fixed: Mapping[str, int]) -> Iterator[JunctionTree]:
        """For the few variables with the most unfixed parents, a tree of each and its ancestors. Raises `TooLarge`.

        Any tree for a variable holds those ancestors, up to the fixed ones. So these show a query to be hopeless at a
        cost that does not grow with the network, and that is not paid again until an answer lands among them.
        """
        parents = self.kb.parents
        for name in heapq.nlargest(_PROBES, names, lambda name: (len(set(parents[name]).difference(fixed)), name)):
            yield self.tree({name, *relevance(parents, parents[name], (), fixed).requisite}, fixed)

    def ordered(self, names: Iterable[str]) -> list[str]:
        """The variables in the component's order, which is topological."""
        return sorted(names, key=self.places.__getitem__)

    def drop_unused(self) -> None:
        """Drops the trees that have not been used since the last call."""
        self._older = self._recent
        self._recent = {}

    def _new_tree(self, names: Iterable[str], fixed: Mapping[str, int], queries: int = 1) -> JunctionTree | None:
        """The tree of these variables' distributions, or None if it is too wide."""
        try:
            return JunctionTree(self._factors(names, fixed), self.settings, queries)
        except TooLarge:
            return None

    def _factors(self, names: Iterable[str], fixed: Mapping[str, int]) -> list[LazyFactor]:
        """The variables' factors. Each variable keeps its latest, until a fixed value in its family changes."""
        factors = []
        for name in self.ordered(names):
            key = [fixed.get(member) for member in (name, *self.kb.parents[name])]
            if name not in self._latest_factors or self._latest_factors[name][0] != key:
                self._latest_factors[name] = key, factorise(self.kb, name, fixed, self.settings.chains)
            factors += self._latest_factors[name][1]
        return factors


class QueryPlanner:
    """Plans one query within so many seconds, or within what a few passes over a large component take anyway."""

    def __init__(self, trees: TreeStore, evidence: Collection[str], fixed: Mapping[str, int], seconds: float) -> None:
        self._trees = trees
        self._evidence = evidence
        self._fixed = fixed
        self._build_variable = trees.settings.build_variable
        self._limit = max(seconds, 4 * self._build_variable * len(trees.places))
        self._seconds_left = self._limit
        self._seconds_building = 0.0

    def fits(self, subquery: Subquery) -> bool:
        """Whether the subquery alone is within the limits of time and memory."""
        in_time = subquery.seconds <= self._limit + subquery.building_seconds
        return in_time and subquery.cells <= self._trees.settings.most_cells

    def probe(self, names: Iterable[str]) -> None:
        """Raises `TooLarge` if one of the hardest few of these variables is too hard even alone."""
        if not all(self.fits(Subquery.of(tree)) for tree in self._trees.hardest(names, self._fixed)):
            raise TooLarge

    def subqueries(
        self, group: Sequence[str], others: Sequence[str], usual_group: Collection[str], usual_others: Collection[str]
    ) -> list[Subquery]:
        """Subqueries that cover the query, but for pairs that are independent. Raises `TooLarge`.

        The usual group and others are the two sides as they are before any answer. Every step of a consultation
        starts from the way that those divide, so that it finds most of its trees already built.
        """
        whole = Subquery.of(self._trees.whole, group, others) if self._trees.whole else None
        if not whole:
            self.probe(group)
        try:
            if len(group) > 1:
                division = self._division({*group, *usual_group}, usual_others if len(others) > 1 else ())
            else:
                division = [group]
            wanted = set(group)
            subgroups = [[name for name in names if name in wanted] for names in division]
            divided = self._divide_each([names for names in subgroups if names], others)
        except TooLarge:
            if whole and self.fits(whole):
                return [whole]
            raise
        if whole and self.fits(whole) and whole.seconds < _seconds_with_building(divided):
            return [whole]
        return divided

    def _division(self, group: Collection[str], others: Collection[str]) -> list[Sequence[str]]:
        """How a group divides before any answer."""
        divisions = self._trees.divisions
        key = frozenset(group), frozenset(others), self._limit
        if key not in divisions:
            if len(divisions) > _MOST_DIVISIONS:
                divisions.clear()
            names = self._trees.ordered(group)
            against = self._trees.ordered(others)
            unanswered = QueryPlanner(self._trees, (), {}, 2 * self._limit)
            try:
                if not self._trees.whole:
                    unanswered.probe(names)
                found = unanswered._divide(names, against, unanswered._subquery(names, against))
                grouped = {name for subquery in found for name in subquery.group}
                independent = [name for name in names if name not in grouped]
                divisions[key] = [*(subquery.group for subquery in found), independent]
            except TooLarge:
                parents = self._trees.kb.parents  # the hardest first, as one refusal settles the query
                divisions[key] = [[name] for name in sorted(names, key=lambda name: -len(parents[name]))]
        return divisions[key]

    def _divide_each(self, groups: Sequence[Sequence[str]], others: Sequence[str]) -> list[Subquery]:
        """The subqueries of each group. Gives up once the trees so far show that building all would take too long."""
        found = []
        for done, group in enumerate(groups, 1):
            found += self._divide(group, others, self._subquery(group, others))
            if self._seconds_building * len(groups) > 1.5 * self._limit * done:
                raise TooLarge
        return found

    def _divide(self, group: Sequence[str], others: Sequence[str], undivided: Subquery | _NoTree) -> list[Subquery]:
        """The group's own subquery or, if that does not fit or costs more, those of its halves."""
        if undivided is _NoTree.INDEPENDENT:
            return []
        fitting = undivided if isinstance(undivided, Subquery) and self.fits(undivided) else None
        if len(group) > 1 and not (fitting and fitting.seconds <= _WORTH_DIVIDING * fitting.building_seconds):
            middle = len(group) // 2
            halves = [(half, self._subquery(half, others)) for half in (group[:middle], group[middle:])]
            built = [subquery for _, subquery in halves if isinstance(subquery, Subquery)]
            if fitting is None or _seconds_with_building(built) < _seconds_with_building([fitting]):
                return [smaller for half, subquery in halves for smaller in self._divide(half, others, subquery)]
        if fitting is None:
            raise TooLarge
        self._spend(fitting.seconds * _chance_of_redoing(fitting, others))
        return [fitting]

    def _subquery(self, group: Sequence[str], others: Sequence[str]) -> Subquery | _NoTree:
        """One tree for the group, and for those of the others that the evidence does not separate from it."""
        parents = self._trees.kb.parents
        requisite, connected = relevance(parents, group, self._evidence, self._fixed, others)
        dependent = [name for name in others if name in connected]
        if others and not dependent:
            return _NoTree.INDEPENDENT
        if not requisite.issuperset(dependent):
            requisite = relevance(parents, [*group, *dependent], self._evidence, self._fixed).requisite
        if self._build_variable * len(requisite) / 2 > self._seconds_left:
            raise TooLarge
        try:
            subquery = Subquery.of(self._trees.tree(requisite, self._fixed), group, dependent)
        except TooLarge:
            self._spend(self._build_variable * len(requisite))
            return _NoTree.TOO_WIDE
        seconds = subquery.building_seconds * _chance_of_redoing(subquery, others)
        self._seconds_building += seconds
        self._spend(seconds)
        return subquery

    def _spend(self, seconds: float) -> None:
        self._seconds_left -= seconds
        if self._seconds_left < 0:
            raise TooLarge


def _seconds_with_building(subqueries: Iterable[Subquery]) -> float:
    return sum(subquery.seconds + subquery.building_seconds for subquery in subqueries)


def _chance_of_redoing(subquery: Subquery, others: Sequence[str]) -> float:
    """Roughly the chance that a step has to redo this subquery, which is small if few of the others bear on it."""
    return max(len(subquery.others) / len(others), 0.2) if others else 1
