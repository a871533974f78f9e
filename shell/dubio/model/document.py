"""What a reasoner or a report has to say, free of any layout. The screen and every export draw these.

All text is plain: no renderer reads markup in it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from dubio.model.errors import Location


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str


@dataclass(frozen=True, slots=True)
class Item:
    """A line of an outline. Its location is the rule that it speaks of, for an editor to open."""

    text: str
    children: Sequence["Item"] = ()
    location: Location | None = None


def capped(items: list[Item], most: int) -> list[Item]:
    """At most `most` items, of which the last counts those that are left out."""
    return items if len(items) <= most else [*items[: most - 1], Item(f"and {len(items) - most + 1:,} more")]


@dataclass(frozen=True, slots=True)
class Outline:
    """A list, or a tree where the items have children."""

    items: Sequence[Item]


@dataclass(frozen=True, slots=True)
class Grid:
    """A table of text."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Series:
    """One line of a plot."""

    name: str
    x: Sequence[float]
    y: Sequence[float]  # NaN leaves a gap


@dataclass(frozen=True, slots=True)
class Plot:
    """Lines over shared axes."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    y_range: tuple[float, float] | None = None
    mark: float | None = None  # the x of a vertical line


@dataclass(frozen=True, slots=True)
class Bars:
    """A bar chart: a name and a length for each bar."""

    label: str
    bars: Sequence[tuple[str, float]]
    limits: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True, slots=True)
class Drawing:
    """Text whose spacing matters."""

    text: str


class NodeShape(Enum):
    BOX = auto()
    ROUNDED = auto()
    OVAL = auto()
    HEXAGON = auto()
    DIAMOND = auto()


class Tint(Enum):
    """The colour of a node. Its shape or its text says the same, for those who cannot see colour."""

    WHITE = "#ffffff"
    YELLOW = "#fde9b8"
    BLUE = "#dcebfa"
    GREEN = "#c4ecd8"
    RED = "#f9cfbd"
    GREY = "#e4e4e4"


class EdgeStyle(Enum):
    SOLID = auto()
    DASHED = auto()
    DOTTED = auto()
    DASH_DOTTED = auto()
    BOLD = auto()


@dataclass(frozen=True, slots=True)
class DiagramNode:
    text: str
    shape: NodeShape = NodeShape.OVAL
    tint: Tint = Tint.WHITE
    is_junction: bool = False  # whether it only joins edges on their way to one node, and means nothing without it


@dataclass(frozen=True, slots=True)
class DiagramEdge:
    """An edge between two nodes, which are known by their places in the diagram's list."""

    source: int
    target: int
    label: str = ""
    style: EdgeStyle = EdgeStyle.SOLID


@dataclass(frozen=True, slots=True)
class Diagram(Drawing):
    """A graph, drawn with arrows from left to right. Where only characters can be shown, its `text` stands for it."""

    nodes: Sequence[DiagramNode]
    edges: Sequence[DiagramEdge]
    caption: str = ""  # how to read it
    hasse: bool = False  # whether it shows a partial order, in which each edge is a plain line that leads upwards


Block = Heading | Paragraph | Outline | Grid | Plot | Bars | Drawing


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True, slots=True)
class Chapter:
    """A part of a lecture. A slide that holds more than fits is continued on further ones."""

    title: str
    slides: Sequence[Document]


@dataclass(frozen=True, slots=True)
class Lecture:
    title: str
    chapters: Sequence[Chapter]
