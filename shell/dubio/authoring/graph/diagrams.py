"""The rule graph as a diagram, for Graphviz, Mermaid, slides and notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dubio.authoring.graph.labels import arrow_label, node_label, rule_labels
from dubio.authoring.graph.rule_graph import Arrow, ArrowKind, NodeRole, RuleGraph
from dubio.model.conditions import And, Literal, variables_in
from dubio.model.document import Diagram, DiagramEdge, DiagramNode, EdgeStyle, NodeShape, Tint
from dubio.model.rules import Rule

_MOST_SIDE_BY_SIDE = 3  # rules between two variables; more share one edge
_LOOKS = {
    NodeRole.HYPOTHESIS: (NodeShape.HEXAGON, Tint.YELLOW),
    NodeRole.QUESTION: (NodeShape.ROUNDED, Tint.BLUE),
    NodeRole.DECISION: (NodeShape.BOX, Tint.WHITE),
    NodeRole.OTHER: (NodeShape.OVAL, Tint.WHITE),
    NodeRole.UTILITY: (NodeShape.DIAMOND, Tint.WHITE),
}
_STYLES = {
    ArrowKind.CAUSES: EdgeStyle.SOLID,
    ArrowKind.THEN: EdgeStyle.DASHED,
    ArrowKind.TABLE: EdgeStyle.BOLD,
    ArrowKind.UTILITY: EdgeStyle.BOLD,
    ArrowKind.IS_A: EdgeStyle.DOTTED,
    ArrowKind.TIME: EdgeStyle.DASH_DOTTED,
}
_ROLE_KEY = {
    NodeRole.HYPOTHESIS: "Hexagon: hypothesis.",
    NodeRole.QUESTION: "Blue: question.",
    NodeRole.DECISION: "Box: decision.",
}
_ARROW_KEY = {
    ArrowKind.CAUSES: "Solid: “causes”.",
    ArrowKind.THEN: "Dashed: “then”.",
    ArrowKind.TABLE: "Bold: a table.",
    ArrowKind.IS_A: "Dotted: is a kind of.",
    ArrowKind.TIME: "Dash and dot: the next step.",
}


def as_diagram(graph: RuleGraph) -> Diagram:
    """A node for each variable, under its label, and an edge for each arrow."""
    nodes = [DiagramNode(node_label(graph.kb, name), *_LOOKS[role]) for name, role in graph.roles.items()]
    places = _places(graph)
    return _diagram(graph, nodes, [_edge(graph, arrow, places) for arrow in graph.arrows])


def as_logic_diagram(graph: RuleGraph) -> Diagram:
    """A diagram to read beside the rules: variables by name, an edge for each rule, and a gate for `and` or `or`."""
    nodes = [DiagramNode(name, *_LOOKS[role]) for name, role in graph.roles.items()]
    places = _places(graph)
    edges = []
    gates: dict[Rule, int] = {}
    for arrow in graph.arrows:
        if not 0 < len(arrow.rules) <= _MOST_SIDE_BY_SIDE:
            edges.append(_edge(graph, arrow, places))
            continue
        source, target, style = places[arrow.source], places[arrow.target], _STYLES[arrow.kind]
        for rule in arrow.rules:
            asked, said = rule_labels(graph.kb, rule, arrow.source)
            if arrow.source not in variables_in(rule.condition):
                edges.append(DiagramEdge(source, target, f"blocks {asked}".rstrip(), EdgeStyle.DOTTED))
            elif not _has_gate(rule):
                edges.append(_edge(graph, replace(arrow, rules=[rule]), places))
            else:
                if rule not in gates:
                    gates[rule] = len(nodes)
                    word = "and" if isinstance(rule.condition, And) else "or"
                    nodes.append(DiagramNode(word, tint=Tint.GREY, is_junction=True))
                    edges.append(DiagramEdge(gates[rule], target, said, style))
                edges.append(DiagramEdge(source, gates[rule], asked, style))
    return _diagram(graph, nodes, edges)


def _has_gate(rule: Rule) -> bool:
    """Whether a rule's `if` is one `and` or one `or`, over several variables."""
    condition = rule.condition
    if isinstance(condition, Literal) or not all(isinstance(part, Literal) for part in condition.parts):
        return False
    return len(variables_in(condition)) == len(condition.parts) > 1


def _places(graph: RuleGraph) -> dict[str, int]:
    return {name: place for place, name in enumerate(graph.roles)}


def _edge(graph: RuleGraph, arrow: Arrow, places: Mapping[str, int]) -> DiagramEdge:
    return DiagramEdge(places[arrow.source], places[arrow.target], arrow_label(graph.kb, arrow), _STYLES[arrow.kind])


def _diagram(graph: RuleGraph, nodes: Sequence[DiagramNode], edges: Sequence[DiagramEdge]) -> Diagram:
    lines = (f"{nodes[edge.source].text} → {nodes[edge.target].text}  {edge.label}".rstrip() for edge in edges)
    return Diagram("\n".join(lines), nodes, edges, " ".join(_key(graph, edges)))


def _key(graph: RuleGraph, edges: Sequence[DiagramEdge]) -> Iterator[str]:
    roles, kinds = set(graph.roles.values()), {arrow.kind for arrow in graph.arrows}
    yield from (meaning for role, meaning in _ROLE_KEY.items() if role in roles)
    yield from (meaning for kind, meaning in _ARROW_KEY.items() if kind in kinds)
    if any(edge.style is EdgeStyle.DOTTED and edge.label for edge in edges):
        yield "Dotted: a rule's exception."
    if any("*" in edge.label for edge in edges):
        yield "* With other conditions."
