"""A node of a diagram with its size and its place: the outline round its text, and where an edge meets that."""

import math
from dataclasses import dataclass

from dubio.model.document import DiagramNode, NodeShape
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.picture import Element, Point, box, polygon, text_lines

NODE_FONT = Font(20)
_TEXT_WIDTH = 130  # at which a node's text wraps, unless a word is wider
_WIDEST_WORD = 260
_PADDING = 8
_OUTLINE = 1.5


@dataclass
class NodeBox:
    node: DiagramNode
    lines: list[str]
    width: float
    height: float
    x: float = 0.0  # of its centre
    y: float = 0.0

    @classmethod
    def of(cls, node: DiagramNode) -> "NodeBox":
        lines = wrap_words(node.text, NODE_FONT, _TEXT_WIDTH)
        width = NODE_FONT.widest(lines) + 2 * _PADDING
        height = max(len(lines), 1) * NODE_FONT.leading + _PADDING
        if node.shape is NodeShape.DIAMOND:
            return cls(node, lines, 1.6 * width, 2 * height)
        if node.shape in (NodeShape.OVAL, NodeShape.HEXAGON):
            width += height / 3
        return cls(node, lines, max(width, height), height)

    def side(self, direction: int, below_centre: float) -> Point:
        """A point of the outline, on the right if `direction` is 1 and on the left if it is -1."""
        if self._point:
            inset = self._point * abs(below_centre) / (self.height / 2)
        else:
            into_corner = max(abs(below_centre) - (self.height / 2 - self._radius), 0)
            inset = self._radius - math.sqrt(max(self._radius**2 - into_corner**2, 0))
        return self.x + direction * (self.width / 2 - inset), self.y + below_centre

    def elements(self) -> list[Element]:
        fill = self.node.tint.value
        if self._point:
            top, middle, bottom = -self.height / 2, 0, self.height / 2
            corners = [(1, top), (1, middle), (1, bottom), (-1, bottom), (-1, middle), (-1, top)]
            outline = polygon([self.side(*corner) for corner in corners], fill, _OUTLINE)
        else:
            outline = box((self.x, self.y), self.width, self.height, fill, self._radius, _OUTLINE)
        text_top = self.y - len(self.lines) * NODE_FONT.leading / 2
        return [outline, *text_lines(self.lines, NODE_FONT, self.x, text_top, "center")]

    @property
    def _point(self) -> float:
        """How far a pointed shape's ends stand out."""
        return {NodeShape.HEXAGON: self.height / 4, NodeShape.DIAMOND: self.width / 2}.get(self.node.shape, 0.0)

    @property
    def _radius(self) -> float:
        return {NodeShape.ROUNDED: 7.0, NodeShape.OVAL: min(self.height / 2, 24)}.get(self.node.shape, 0.0)


def wrap_words(text: str, font: Font, width: float) -> list[str]:
    """Text wrapped to about this width. It runs wider rather than break a word, or than grow taller than it is wide."""
    widest_word = min(font.widest(text.split()), _WIDEST_WORD)
    return font.wrap(text, max(width, widest_word, math.sqrt(2 * font.width(text) * font.leading)))
