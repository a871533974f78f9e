"""Cutting a block in two, so that its rest can go on to the next page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from dubio.model.document import Bars, Block, Diagram, DiagramEdge, Drawing, Grid, Heading, Item, Outline, Paragraph
from dubio.render import layout
from dubio.support.graphs import connected_components

_MOST_ROWS = 120  # more than any page holds
_MOST_CHARACTERS = 12_000
_MOST_ANCESTORS = 3  # that are repeated above the rest of a tree


def cut_points(block: Block) -> int:
    """How many of a block's first units (characters, lines, rows or items) might fit on one page."""
    match block:
        case Heading(text) | Paragraph(text):
            return min(len(text), _MOST_CHARACTERS)
        case Outline(items):
            return len(list(islice(layout.flatten(items), _MOST_ROWS)))
        case Grid(_, rows) | Bars(_, rows):
            return min(len(rows), _MOST_ROWS)
        case Drawing(text) if not isinstance(block, Diagram):
            return min(text.count("\n") + 1, _MOST_ROWS)
    return 1


def cut(block: Block, count: int) -> tuple[Block, Block | None]:
    """The first `count` units of a block, or fewer where that is a better place to break, and any rest."""
    match block:
        case Heading(text) | Paragraph(text) if count < len(text):
            end = _last_break(text[:count])
            return replace(block, text=text[:end].rstrip()), replace(block, text=text[end:].lstrip())
        case Outline():
            return _cut_outline(block, count)
        case Grid(header, rows) if count < len(rows):
            return Grid(header, rows[:count]), Grid(header, rows[count:])
        case Bars(_, bars) if count < len(bars):
            return replace(block, bars=bars[:count]), replace(block, bars=bars[count:])
        case Drawing(text) if not isinstance(block, Diagram) and count <= text.count("\n"):
            lines = text.split("\n")
            return Drawing("\n".join(lines[:count])), Drawing("\n".join(lines[count:]))
    return block, None


def shortened(blocks: Iterable[Block], most_rows: int) -> Iterator[Block]:
    """The blocks, in which a table, a list or a chart with more rows than this is cut short, and says so."""
    for block in blocks:
        if isinstance(block, Heading | Paragraph) or cut_points(block) <= most_rows:
            yield block
        else:
            yield cut(block, most_rows)[0]
            yield Paragraph("Further rows are not shown.")


def as_prose(block: Block) -> Paragraph | None:
    """A block's words as a paragraph, which can be cut anywhere. None for a plot or a diagram."""
    match block:
        case Outline(items):
            return Paragraph("\n".join(item.text for _, item, _ in layout.flatten(items)))
        case Grid():
            header, *rows = layout.cells(block)
            cells = (pair for row in rows or [[""] * len(header)] for pair in zip(header, row, strict=True))
            return Paragraph("\n".join(": ".join(filter(None, pair)) for pair in cells))
        case Bars(label, bars):
            return Paragraph("\n".join([label, *(f"{name}: {value:.3g}" for name, value in bars)]))
        case Drawing(text) if not isinstance(block, Diagram):
            return Paragraph(text)
    return None


def halves(diagram: Diagram) -> list[Diagram]:
    """Two diagrams that have all the nodes and edges between them, or none if it cannot be divided.

    Nodes are repeated only if it is all of a piece. Then the edges that lead to one node stay together if they can.
    """
    targets: dict[int, list[int]] = {node: [] for node in range(len(diagram.nodes))}
    for edge in diagram.edges:
        targets[edge.source].append(edge.target)
    components = connected_components(targets)
    if len(components) > 1:
        middle = len(components) // 2
        sides = [set(chain(*components[:middle])), set(chain(*components[middle:]))]
        return [_part(diagram, side, [edge for edge in diagram.edges if edge.source in side]) for side in sides]
    onward = {edge.source: edge for edge in diagram.edges if diagram.nodes[edge.source].is_junction}

    def destination(edge: DiagramEdge) -> int:
        return onward.get(edge.target, edge).target

    edges = sorted((edge for edge in diagram.edges if edge.source not in onward), key=destination)
    if len(edges) < 2:
        return []
    breaks = [place for place in range(1, len(edges)) if destination(edges[place - 1]) != destination(edges[place])]
    middle = min(breaks, key=lambda place: abs(2 * place - len(edges)), default=len(edges) // 2)
    parts = []
    for half in (edges[:middle], edges[middle:]):
        junctions = dict.fromkeys(edge.target for edge in half if edge.target in onward)
        parts.append(_part(diagram, set(), [*half, *(onward[junction] for junction in junctions)]))
    return parts


def _part(diagram: Diagram, nodes: set[int], edges: Sequence[DiagramEdge]) -> Diagram:
    """These nodes, and these edges with their ends."""
    kept = sorted(nodes.union(*((edge.source, edge.target) for edge in edges)))
    place = {node: index for index, node in enumerate(kept)}
    moved = [replace(edge, source=place[edge.source], target=place[edge.target]) for edge in edges]
    return replace(diagram, nodes=[diagram.nodes[node] for node in kept], edges=moved)


def _last_break(text: str) -> int:
    """Where to end a text that goes on: after a line or a sentence in its second half, or else after a word."""
    for separator in ("\n", ". ", " "):
        if (place := text.rfind(separator, len(text) // 2)) > 0:
            return place + len(separator)
    return len(text)


def _cut_outline(outline: Outline, count: int) -> tuple[Outline, Outline | None]:
    """The break comes before a top item if one is near. Otherwise the rest stands under its ancestors again."""
    lines = [(depth, item.text) for depth, item, _ in layout.flatten(outline.items)]
    if count >= len(lines):
        return outline, None
    tops = [place for place in range(max(count // 2, 1), count + 1) if lines[place][0] == 0]
    count = max(tops, default=count)
    while count > 1 and lines[count][0] > lines[count - 1][0]:  # an item stays with its first child
        count -= 1
    ancestors = list(dict(lines[:count]).items())[: lines[count][0]]
    if len(ancestors) >= count:  # repeating them would get no further
        ancestors = []
    return _nested(lines[:count]), _nested([*ancestors[-_MOST_ANCESTORS:], *lines[count:]])


def _nested(lines: Sequence[tuple[int, str]]) -> Outline:
    """The outline of some lines, each with its depth. A line whose parent is missing moves up."""
    top: list[Item] = []
    open_items = [(-1, top)]
    for depth, text in lines:
        while open_items[-1][0] >= depth:
            open_items.pop()
        children: list[Item] = []
        open_items[-1][1].append(Item(text, children))
        open_items.append((depth, children))
    return Outline(top)
