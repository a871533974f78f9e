"""Blocks as pictures of a given width, from which a page is stacked."""

from collections.abc import Sequence
from dataclasses import replace

from dubio.model.document import Bars, Block, Diagram, Drawing, Grid, Heading, Outline, Paragraph, Plot
from dubio.render import layout
from dubio.render.pictures.diagrams import diagram_picture
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.nodes import NODE_FONT
from dubio.render.pictures.picture import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    Element,
    Picture,
    polyline,
    stacked,
    text_lines,
    text_picture,
)
from dubio.render.pictures.plots import bars_picture, plot_picture

Chart = Plot | Bars
_PLOT_HEIGHT = 18  # at most, as a multiple of the size of the type
_LARGEST_DIAGRAM = 1.3  # the size of a diagram's type, as a multiple of that of the text
_MOST_INDENTS = 8


def typeset(block: Block, font: Font, width: float, height: float) -> Picture:
    """A block as a picture. A chart or a diagram tries to keep to `height`, and text takes what it needs."""
    match block:
        case Heading(text):
            return text_picture(text, Font(font.size, bold=True), width, colour=ACCENT)
        case Paragraph(text):
            return text_picture(text, font, width)
        case Outline():
            return _outline(block, font, width)
        case Grid():
            return _table(block, font, width)
        case Plot():
            return plot_picture(block, font, width, min(height, _PLOT_HEIGHT * font.size))
        case Bars():
            return bars_picture(block, font, width)
        case Diagram():
            return captioned_diagram(block, font, width, height)
        case Drawing(text):
            return text_picture(text, Font(0.85 * font.size, monospaced=True), width)


def abreast(charts: Sequence[Chart], font: Font, width: float, height: float) -> Picture:
    """Charts side by side, in equal shares of the width."""
    gap = 1.5 * font.size
    share = (width + gap) / len(charts)
    pictures = [typeset(chart, font, share - gap, height) for chart in charts]
    elements = [element for place, picture in enumerate(pictures) for element in picture.placed(place * share, 0)]
    return Picture(width, max(picture.height for picture in pictures), elements)


def captioned_diagram(diagram: Diagram, font: Font, width: float, height: float) -> Picture:
    """A diagram above its caption, centred, and as large as the room allows."""
    natural = diagram_picture(diagram)
    caption = _caption(diagram, font, width)
    scale = _scale(natural, font, width, height - caption.height)
    centred = natural.placed((width - scale * natural.width) / 2, 0, scale)
    return stacked([Picture(width, scale * natural.height, centred), caption])


def diagram_type_size(diagram: Diagram, font: Font, width: float, height: float) -> float:
    """The size that a diagram's type would have in this room."""
    return NODE_FONT.size * _scale(
        diagram_picture(diagram), font, width, height - _caption(diagram, font, width).height
    )


def _caption(diagram: Diagram, font: Font, width: float) -> Picture:
    text = text_picture(diagram.caption, font.times(0.8), width, "center", MUTED)
    return stacked([Picture(width, font.size / 3, []), text])


def _scale(natural: Picture, font: Font, width: float, height: float) -> float:
    return min(width / natural.width, height / natural.height, _LARGEST_DIAGRAM * font.size / NODE_FONT.size)


def _outline(outline: Outline, font: Font, width: float) -> Picture:
    step, gap = 1.3 * font.size, 0.25 * font.size
    elements: list[Element] = []
    top = 0.0
    for depth, item, _ in layout.flatten(outline.items):
        left = step * (min(depth, _MOST_INDENTS) + 1)
        lines = font.wrap(item.text, width - left) or [""]
        elements += text_lines(["◦" if depth else "•"], font, left - 0.8 * step, top, colour=ACCENT)
        elements += text_lines(lines, font, left, top)
        top += len(lines) * font.leading + gap
    return Picture(width, max(top - gap, 0), elements)


def _table(grid: Grid, font: Font, width: float) -> Picture:
    table = layout.cells(grid)
    if not table[0]:
        return Picture(width, 0, [])
    font = _table_font(table, font, width)
    gap, padding = font.size, 0.15 * font.size
    widths = _column_widths(table, font, width - gap * (len(table[0]) - 1))
    numeric = layout.numeric_columns(table)
    right_edge = sum(widths) + gap * (len(widths) - 1)
    elements: list[Element] = []
    top = 0.0
    for number, row in enumerate(table):
        is_header = number == 0
        cells = [font.wrap(text, room) for text, room in zip(row, widths, strict=True)]
        left = 0.0
        for lines, room, right in zip(cells, widths, numeric, strict=True):
            x = left + room if right else left
            elements += text_lines(
                lines, font, x, top + padding, "right" if right else "left", ACCENT if is_header else INK
            )
            left += room + gap
        if any(row):
            top += max(map(len, cells)) * font.leading + 2 * padding
        elements.append(polyline([(0, top), (right_edge, top)], MUTED if is_header else FAINT, font.size / 20))
    return Picture(width, top, elements)


def _table_font(table: Sequence[Sequence[str]], font: Font, width: float) -> Font:
    """A table's type, which is up to a quarter smaller than the text's if its columns' longest words need that."""
    needed = sum(_longest_word(column, font) + font.size for column in zip(*table, strict=True))
    return replace(font, size=font.size * max(min(0.95, width / needed), 0.75))


def _longest_word(column: Sequence[str], font: Font) -> float:
    return font.widest([word for text in column for word in text.split()])


def _column_widths(table: Sequence[Sequence[str]], font: Font, room: float) -> list[float]:
    """Every column gets room for its longest word if it can, then for its cells, and last for its heading."""
    columns = list(zip(*table, strict=True))
    widths = [0] * len(columns)
    for_words = [_longest_word(column, font) for column in columns]
    for_cells = [font.widest(list(column[1:])) for column in columns]
    for_all = [font.widest(list(column)) for column in columns]
    for wanted in (for_words, for_cells, for_all):
        lacking = [max(int(want) + 1 - has, 0) for want, has in zip(wanted, widths, strict=True)]
        if (left := int(room) - sum(widths)) > 2 * len(columns):
            widths = [has + more for has, more in zip(widths, layout.fit_widths(lacking, left), strict=True)]
    return [max(float(width), 1.0) for width in widths]
