"""A diagram as a picture.

Nodes stand in every other column, and the edges' labels in those between. An edge has a place of its own in each column
that it crosses, and bends only in the gaps, so it never runs through a node or through another's label.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import add

from dubio.model.document import Diagram, DiagramEdge, EdgeStyle
from dubio.render.pictures.layers import LayeredGraph, layer_numbers
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.nodes import NodeBox, wrap_words
from dubio.render.pictures.picture import (
    ACCENT,
    INK,
    MUTED,
    Curve,
    Element,
    Picture,
    Point,
    box,
    polygon,
    polyline,
    text_lines,
)

_LABEL_FONT = Font(19)
_LABEL_WIDTH = 215
_LEAST_GAP, _WIDEST_GAP = 28, 64  # between columns: the further the edges rise or fall there, the wider
_NODE_GAP = 22  # between nodes in a column
_EDGE_GAP = 14  # between edges, or their labels, in a column
_ROW_GAP = 24  # in a Hasse diagram
_HEAD = 11  # the length of an arrow's head
_BORDER = 2  # round the picture, for the thickness of its lines
_DASHES = {EdgeStyle.DASHED: (4.0, 2.5), EdgeStyle.DOTTED: (1.0, 2.0), EdgeStyle.DASH_DOTTED: (4.0, 2.0, 1.0, 2.0)}


def diagram_picture(diagram: Diagram) -> Picture:
    """The nodes and edges at their natural size, without the caption."""
    inner = _hasse(diagram) if diagram.hasse else _Columns(diagram).picture()
    return Picture(inner.width + 2 * _BORDER, inner.height + 2 * _BORDER, inner.placed(_BORDER, _BORDER))


def _hasse(diagram: Diagram) -> Picture:
    """Centred rows with the least element at the bottom, and straight lines between them."""
    boxes = [NodeBox.of(node) for node in diagram.nodes]
    rows = defaultdict(list)
    for node, level in zip(boxes, layer_numbers(len(boxes), _ends(diagram)), strict=True):
        rows[level].append(node)
    longest = max(map(len, rows.values()))
    pitch = max(node.width for node in boxes) + (_EDGE_GAP if longest > 4 else 4 * _NODE_GAP)
    row_height = max(node.height for node in boxes)
    gap = _ROW_GAP + 3 * longest  # the more lines run between two rows, the more room they need
    height = len(rows) * (row_height + gap) - gap
    for level, row in rows.items():
        for place, node in enumerate(row):
            node.x = pitch * (place + (longest - len(row) + 1) / 2)
            node.y = height - row_height / 2 - level * (row_height + gap)
    elements: list[Element] = []
    for edge in diagram.edges:
        lower, upper = boxes[edge.source], boxes[edge.target]
        ends = [(lower.x, lower.y - lower.height / 2), (upper.x, upper.y + upper.height / 2)]
        elements.append(polyline(ends, MUTED, 1.5))
    return Picture(longest * pitch, height, [*elements, *(element for node in boxes for element in node.elements())])


def _ends(diagram: Diagram) -> list[tuple[int, int]]:
    return [(edge.source, edge.target) for edge in diagram.edges]


@dataclass
class _Slot:
    """A place in a column: that of a node, or of an edge that crosses the column, perhaps with its label."""

    column: int
    width: float
    breadth: float  # up and down, with the gap round it
    label: Sequence[str] = ()
    y: float = 0.0


class _Columns:
    """A diagram laid out from left to right. The first slots are the nodes', in their order."""

    def __init__(self, diagram: Diagram) -> None:
        self._edges = diagram.edges
        self._boxes = [NodeBox.of(node) for node in diagram.nodes]
        layers = layer_numbers(len(self._boxes), _ends(diagram))
        self._slots = [
            _Slot(2 * layer, node.width, node.height + _NODE_GAP)
            for node, layer in zip(self._boxes, layers, strict=True)
        ]
        self._routes = [self._route(edge) for edge in diagram.edges]
        links = [link for route in self._routes for link in pairwise(sorted(set(route), key=self._column_of))]
        graph = LayeredGraph([slot.column for slot in self._slots], links)
        self._widths = [max((self._slots[slot].width for slot in column), default=0.0) for column in graph.layers]
        for slot, y in zip(self._slots, graph.positions([slot.breadth for slot in self._slots]), strict=True):
            slot.y = y
        self._gaps = [float(_LEAST_GAP)] * len(self._widths)  # the one to the right of each column
        for first, second in ((self._slots[a], self._slots[b]) for a, b in links):
            wanted = min(_LEAST_GAP + abs(first.y - second.y) / 2, _WIDEST_GAP)
            self._gaps[first.column] = max(self._gaps[first.column], wanted)
        self._lefts = list(accumulate(map(add, self._widths, self._gaps), initial=0.0))
        for node, slot in zip(self._boxes, self._slots, strict=False):
            node.x, node.y = self._centre(slot)

    def picture(self) -> Picture:
        elements: list[Element] = []
        ports = self._ports()
        for number, edge in enumerate(self._edges):
            elements += self._arrow(edge, self._routes[number], ports[number, 0], ports[number, -1])
        for slot in self._slots:
            elements += self._label(slot)
        for node in self._boxes:
            elements += node.elements()
        height = max((slot.y + slot.breadth / 2 for slot in self._slots), default=0.0)
        return Picture(max(self._lefts[-1] - _LEAST_GAP, 0), height, elements)

    def _column_of(self, slot: int) -> int:
        return self._slots[slot].column

    def _centre(self, slot: _Slot) -> Point:
        return self._lefts[slot.column] + self._widths[slot.column] / 2, slot.y

    def _route(self, edge: DiagramEdge) -> list[int]:
        """Makes the slots that an edge passes through, and returns them between those of its ends."""
        start, end = self._column_of(edge.source), self._column_of(edge.target)
        step = 1 if start <= end else -1
        columns = range(start + step, end, step) or [start + 1]  # a self-loop turns in the next column
        slots = [_Slot(column, 0, _EDGE_GAP) for column in columns]
        label = wrap_words(edge.label, _LABEL_FONT, _LABEL_WIDTH)
        height = len(label) * _LABEL_FONT.leading
        slots[0] = _Slot(columns[0], _LABEL_FONT.widest(label) + _EDGE_GAP if label else 0, height + _EDGE_GAP, label)
        first = len(self._slots)
        self._slots += slots
        return [edge.source, *range(first, len(self._slots)), edge.target]

    def _ports(self) -> dict[tuple[int, int], Point]:
        """Where each end of each edge, 0 or -1, meets its node. Those on one side are spread, and do not cross."""
        sides = defaultdict(list)
        for number, route in enumerate(self._routes):
            for end, neighbour in ((0, route[1]), (-1, route[-2])):
                direction = self._column_of(neighbour) - self._column_of(route[end])
                sides[route[end], direction].append((self._slots[neighbour].y, number, end))
        ports = {}
        for (node, direction), ends in sides.items():
            pitch = min(_EDGE_GAP, 0.9 * self._boxes[node].height / len(ends))
            for place, (_, number, end) in enumerate(sorted(ends)):
                ports[number, end] = self._boxes[node].side(direction, pitch * (place - (len(ends) - 1) / 2))
        return ports

    def _arrow(self, edge: DiagramEdge, route: Sequence[int], start: Point, tip: Point) -> Iterator[Element]:
        columns = list(map(self._column_of, route))
        heights = [start[1], *(self._slots[slot].y for slot in route[1:-1]), tip[1]]
        arriving = columns[-1] - columns[-2]
        neck = tip[0] - arriving * _HEAD
        segments: list[list[Point]] = []
        for (here, there), (y, next_y) in zip(pairwise(columns), pairwise(heights), strict=True):
            direction = there - here
            x = self._lefts[here] + (self._widths[here] if direction > 0 else 0)
            gap = self._gaps[min(here, there)]
            next_x = x + direction * (gap - _HEAD if there == columns[-1] else gap)
            middle = (x + next_x) / 2
            segments += [[(x, y)], [(middle, y), (middle, next_y), (next_x, next_y)]]
        thickness = 3.0 if edge.style is EdgeStyle.BOLD else 1.8
        yield Curve(start, [*segments, [(neck, tip[1])]], INK, thickness, _DASHES.get(edge.style, ()))
        yield polygon([tip, (neck, tip[1] - 0.42 * _HEAD), (neck, tip[1] + 0.42 * _HEAD)], INK)

    def _label(self, slot: _Slot) -> list[Element]:
        if not slot.label:
            return []
        x, y = self._centre(slot)
        height = len(slot.label) * _LABEL_FONT.leading
        lettering = text_lines(slot.label, _LABEL_FONT, x, y - height / 2, "center", ACCENT)
        return [box((x, y), slot.width, height, "#ffffff"), *lettering]
