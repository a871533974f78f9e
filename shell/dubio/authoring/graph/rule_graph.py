"""The rule graph: variables, and an arrow wherever a rule or a table reads one to conclude another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Self

from dubio.model.conditions import Literal, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import Variable
from dubio.support.graphs import strong_components


class ArrowKind(Enum):
    """What makes an arrow's target depend on its source."""

    CAUSES = "causes"
    THEN = "then"
    TABLE = "table"
    UTILITY = "utility"
    IS_A = "is a"
    TIME = "next step"


class NodeRole(Enum):
    """The part that a node plays in a consultation."""

    HYPOTHESIS = "hypothesis"
    QUESTION = "question"
    DECISION = "decision"
    OTHER = "other"
    UTILITY = "utility"


@dataclass(eq=False, slots=True)
class Arrow:
    """All the links of one kind from one node to another."""

    source: str
    target: str
    kind: ArrowKind
    rules: list[Rule] = field(default_factory=list)

    @property
    def strength(self) -> float:
        """The greatest strength among its rules, or 1 if it has none."""
        return max((rule.strength for rule in self.rules), default=1.0)


@dataclass(frozen=True)
class RuleGraph:
    """A node for each variable and, as in an influence diagram, one for all the utilities."""

    kb: RuleBase
    roles: Mapping[str, NodeRole]  # of its nodes, in file order
    arrows: Sequence[Arrow]

    @classmethod
    def of(cls, kb: RuleBase) -> Self:
        """The graph of a whole rule base."""
        roles = {name: _role(variable) for name, variable in kb.variables.items()}
        arrows = _rule_arrows(kb)
        for name, variable in kb.variables.items():
            if variable.table:
                arrows += [Arrow(parent, name, ArrowKind.TABLE) for parent in variable.table.parents]
            arrows += [Arrow(name, general, ArrowKind.IS_A) for general in variable.is_a]
            if variable.previous:
                arrows.append(Arrow(variable.previous, name, ArrowKind.TIME))
        if kb.utilities:
            node = "utility"
            while node in roles:  # a variable may have that name
                node += "'"
            roles[node] = NodeRole.UTILITY
            sources = variables_in(*(utility.when for utility in kb.utilities))
            arrows += [Arrow(source, node, ArrowKind.UTILITY) for source in sources]
        return cls(kb, roles, arrows)

    @cached_property
    def leaving(self) -> Mapping[str, list[Arrow]]:
        """The arrows from each node."""
        arrows: dict[str, list[Arrow]] = {name: [] for name in self.roles}
        for arrow in self.arrows:
            arrows[arrow.source].append(arrow)
        return arrows

    @cached_property
    def entering(self) -> Mapping[str, list[Arrow]]:
        """The arrows to each node."""
        arrows: dict[str, list[Arrow]] = {name: [] for name in self.roles}
        for arrow in self.arrows:
            arrows[arrow.target].append(arrow)
        return arrows

    def degree(self, name: str) -> int:
        """How many arrows enter or leave a node."""
        return len(self.entering[name]) + len(self.leaving[name])

    def around(self, names: Sequence[str], depth: int) -> "RuleGraph":
        """The part that leads to these variables, and that they lead to, within so many arrows."""
        kept = _arrows_within(self.entering, names, depth) | _arrows_within(self.leaving, names, depth)
        nodes = _ends(kept).union(names)
        roles = {name: role for name, role in self.roles.items() if name in nodes}
        return RuleGraph(self.kb, roles, [arrow for arrow in self.arrows if arrow in kept])

    def first_arrows(self, count: int) -> "RuleGraph":
        """The part that has the first so many arrows, in file order."""
        nodes = _ends(self.arrows[:count])
        return RuleGraph(
            self.kb, {name: role for name, role in self.roles.items() if name in nodes}, self.arrows[:count]
        )

    def on_cycle(self, arrow: Arrow) -> bool:
        """Whether an arrow is on a cycle that probability meets. Rules `for` different reasoners may run both ways."""
        return arrow.kind is not ArrowKind.TIME and self._component[arrow.source] == self._component[arrow.target]

    @cached_property
    def _component(self) -> Mapping[str, int]:
        """The number of each node's strongly connected component."""
        edges = dict.fromkeys(self.roles, ()) | dict(self.kb.view("bayes").parents)
        return {name: number for number, component in enumerate(strong_components(edges)) for name in component}


def _role(variable: Variable) -> NodeRole:
    if variable.decision:
        return NodeRole.DECISION
    if variable.hypothesis:
        return NodeRole.HYPOTHESIS
    return NodeRole.OTHER if variable.ask is None else NodeRole.QUESTION


def _rule_arrows(kb: RuleBase) -> list[Arrow]:
    arrows: dict[tuple[str, str, bool], Arrow] = {}
    for rule in kb.rules:
        body, target = rule.body, rule.conclusion.variable
        sources = (body.variable,) if isinstance(body, Literal) else variables_in(body)  # a short cut, for large bases
        for source in sources:
            key = source, target, rule.causal
            if key not in arrows:
                arrows[key] = Arrow(source, target, ArrowKind.CAUSES if rule.causal else ArrowKind.THEN)
            arrows[key].rules.append(rule)
    return list(arrows.values())


def _arrows_within(arrows_at: Mapping[str, list[Arrow]], starts: Iterable[str], depth: int) -> set[Arrow]:
    """The arrows that a breadth-first search follows in so many steps."""
    followed: set[Arrow] = set()
    frontier = set(starts)
    seen = set(frontier)
    while frontier and depth > 0:
        step = [arrow for name in frontier for arrow in arrows_at[name]]
        followed.update(step)
        frontier = _ends(step) - seen
        seen |= frontier
        depth -= 1
    return followed


def _ends(arrows: Iterable[Arrow]) -> set[str]:
    return {end for arrow in arrows for end in (arrow.source, arrow.target)}
