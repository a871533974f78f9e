"""A document for a terminal. No meaning rests on colour, and none of the text is read as markup.

Grids and outlines are laid out here and not by Rich's `Table` and `Tree`, which are too slow for thousands of rows,
give a wrapped cell no hanging indent, and indent a deep tree until its text has no room.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from dubio.model.document import Bars, Block, Document, Drawing, Grid, Heading, Outline, Paragraph, Plot
from dubio.render import charts, layout
from dubio.render.braille import draw_axes, draw_legend
from dubio.support.links import split_links
from dubio.support.wording import printable

Line = list[Segment]
BOLD, DIM = Style(bold=True), Style(dim=True)
_GAP = "  "  # between columns
_NARROWEST = 8  # cells; a narrower window gets lines of this width
_WIDEST_BAR = 41


@dataclass(frozen=True, slots=True)
class Rendering:
    """Blocks as a Rich renderable, laid out for whatever width it is given."""

    blocks: Sequence[Block]
    plot_height: int
    whole_links: bool = False  # whether a web address that is longer than a line runs over the width

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in self.lines(options.max_width):
            yield from line
            yield Segment.line()

    def lines(self, width: int) -> Iterator[Line]:
        """The lines of all the blocks, with an empty one between blocks, except after a heading."""
        for index, block in enumerate(self.blocks):
            if index and not isinstance(self.blocks[index - 1], Heading):
                yield []
            yield from self._draw(block, max(width, _NARROWEST))

    def _draw(self, block: Block, width: int) -> Iterable[Line]:
        match block:
            case Heading(text):
                return styled(text, width, BOLD)
            case Paragraph(text):
                return styled(text, width, None, self.whole_links)
            case Outline():
                return _outline(block, width, self.whole_links)
            case Grid():
                return _grid(block, width)
            case Bars():
                return _bars(block, width)
            case Drawing():
                return _drawing(block, width)
            case Plot():
                return [*draw_axes(block, width, self.plot_height), *draw_legend(block, width)]


def render(blocks: Iterable[Block], plot_height: int = 11, whole_links: bool = False) -> Rendering:
    return Rendering(tuple(blocks), plot_height, whole_links)


def to_text(document: Document, width: int = 78) -> str:
    """What a terminal would show of a document, without styles."""
    lines = plain_lines([Paragraph(document.title), *document.blocks], width, whole_links=True)
    return "".join(f"{line}\n" for line in lines)


def plain_lines(blocks: Iterable[Block], width: int, whole_links: bool = False) -> list[str]:
    """The lines that a terminal would show of these blocks, without styles."""
    lines = render(blocks, whole_links=whole_links).lines(width)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def styled(text: str, width: int, style: Style | None = None, whole_links: bool = False) -> Iterator[Line]:
    """Users' text, made printable and wrapped, in one style. Its web addresses are links, even across lines."""
    text = printable(text)
    lines = wrap(text, width, whole_links)
    if "://" not in text:
        return ([Segment(line, style)] for line in lines)
    # Wrapping changes only the white space, so the other characters come in the same order before and after it.
    styles = _character_styles(text, style)
    return (_with_styles(line, styles, style) for line in lines)


def wrap(text: str, width: int, whole_links: bool = False) -> list[str]:
    """Text as lines of at most `width` cells. Its own line breaks, indents and steps are kept."""
    return [wrapped for line in text.split("\n") for wrapped in layout.wrap_step(line, width, whole_links)]


def _character_styles(text: str, style: Style | None) -> Iterator[Style | None]:
    """The style of each character that is not white space."""
    for span in split_links(text):
        own = Style(underline=True, link=span.text) if span.is_link else style
        yield from (own for character in span.text if not character.isspace())


def _with_styles(line: str, styles: Iterator[Style | None], usual: Style | None) -> Line:
    characters = [Segment(character, usual if character.isspace() else next(styles)) for character in line]
    return list(Segment.simplify(characters)) or [Segment("")]


def _drawing(drawing: Drawing, width: int) -> Iterator[Line]:
    for row in printable(drawing.text).split("\n"):
        for text in chop_cells(row, width) or [""]:
            yield [Segment(text)]


def _outline(outline: Outline, width: int, whole_links: bool) -> Iterator[Line]:
    guides: list[str] = []  # for each ancestor of the item, the guide that runs on below it
    for depth, item, last in layout.flatten(outline.items):
        if depth == 0:
            bullet, guide = "• ", "  "
        elif last:
            bullet, guide = "└ ", "  "
        else:
            bullet, guide = "├ ", "│ "
        del guides[depth:]
        indent = "".join(guides[: width // 6])  # a deep tree stops indenting, to leave its text room
        guides.append(guide)
        for index, line in enumerate(styled(item.text, width - len(indent) - len(bullet), None, whole_links)):
            yield [Segment(indent + (guide if index else bullet), DIM), *line]


def _grid(grid: Grid, width: int) -> Iterator[Line]:
    table = layout.cells(grid)
    header, *rows = table
    widths = layout.grid_widths(table, width - len(_GAP) * (len(header) - 1))
    numeric = layout.numeric_columns(table)
    if any(header):
        yield from _row(list(map(layout.wrap_line, header, widths)), widths, numeric, BOLD)
        yield [Segment(_GAP.join("─" * size for size in widths), DIM)]
    for row in rows:
        yield from _row(list(map(_hanging, row, widths)), widths, numeric)


def _bars(bars: Bars, width: int) -> Iterator[Line]:
    names = [layout.one_line(name) for name, _ in bars.bars]
    numbers = charts.bar_numbers(bars)
    widths = layout.fit_widths([layout.widest(names), layout.widest(numbers), _WIDEST_BAR], width - 2 * len(_GAP))
    yield from styled(bars.label, width, BOLD)
    for row in zip(names, numbers, charts.bar_shapes(bars, widths[2]), strict=True):
        yield from _row(list(map(_hanging, row, widths)), widths, numeric=(False, True, False))


def _row(
    cells: Sequence[Sequence[str]], widths: Sequence[int], numeric: Sequence[bool], style: Style | None = None
) -> Iterator[Line]:
    """One row of a table, given the lines of each of its cells."""
    for texts in zip_longest(*cells, fillvalue=""):
        yield [Segment(_GAP.join(map(_aligned, texts, widths, numeric)).rstrip(), style)]


def _hanging(text: str, width: int) -> list[str]:
    """A cell's lines. Where there is room, all but the first are indented, to tell them from the next row."""
    if cell_len(text) <= width:
        return [text]
    if width <= _NARROWEST:
        return layout.wrap_line(text, width)
    lines = layout.wrap_line(text, width - 1)
    return lines[:1] + [f" {line}" for line in lines[1:]]


def _aligned(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding
