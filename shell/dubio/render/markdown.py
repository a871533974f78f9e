"""A document as Markdown, in one file that a ticket or a wiki shows."""

import re

from dubio.model.document import Bars, Block, Diagram, Document, Drawing, Grid, Heading, Outline, Paragraph, Plot
from dubio.render import charts, layout
from dubio.render.pictures.graph_languages import to_mermaid
from dubio.support.links import split_links
from dubio.support.wording import printable

# Only what could be read as markup is escaped, since tickets often show the source: `<1%` and `low_fuel` stay.
_INLINE_MARKUP = re.compile(
    r"""
      [\\`*\[\]|$~^{]
    | < (?! =?[ ] | [\d.]+%?(?:[ ]|$) )  # a tag, as opposed to a comparison
    | & (?= \#?\w+; )                    # an entity
    | (?<![^\W_]) _ | _ (?![^\W_])       # an underscore that is not inside a word
    | (?<!\w) : (?= [\w+-]+: )           # the name of an emoji
    | \# (?= \#*$ )                      # the closing marks of a heading
    """,
    re.VERBOSE,
)
# What comes before the backslash that keeps a line from opening a list, a heading, a quotation or an underline.
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>:=]|[+-](?![\d.])))")
_PLOT_ROWS = 11
_BAR_WIDTH = 21


def to_markdown(document: Document) -> str:
    title = heading(document.title, 1) if document.title else ""
    texts = [title, *map(block_text, document.blocks)]
    return "\n\n".join(text for text in texts if text) + "\n"


def heading(text: str, level: int) -> str:
    return f"{'#' * level} {_escape(text)}"


def block_text(block: Block) -> str:
    match block:
        case Heading(text):
            return heading(text, 2)
        case Paragraph(text):
            return _lines(text)
        case Outline(items):
            return "\n".join(_item(item.text, depth) for depth, item, _ in layout.flatten(items))
        case Grid():
            return _table(block)
        case Plot():
            table = _table(_sampled_points(block))
            return f"**{_escape(block.y_label)}**\n\n{table}" if block.y_label else table
        case Bars():
            names = [name for name, _ in block.bars]
            rows = zip(names, charts.bar_numbers(block), charts.bar_shapes(block, _BAR_WIDTH), strict=True)
            return _table(Grid(["", block.label, ""], list(rows)), code_column=2)
        case Diagram():
            return f"```mermaid\n{to_mermaid(block)}```\n\n{_lines(block.caption)}".rstrip()
        case Drawing(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}text\n{printable(text)}\n{fence}"


def _item(text: str, depth: int) -> str:
    first, *rest = _lines(text).split("\n")
    indent = "  " * depth
    return "\n".join([f"{indent}- {first}", *(f"{indent}  {line}" for line in rest)])


def _lines(text: str) -> str:
    """Text as Markdown that shows it with its line breaks. Indents are no-break spaces, which make no code block."""
    lines = []
    for line in printable(text).strip().split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        lines.append("\N{NO-BREAK SPACE}" * indent + _escape_line(line))
    return "  \n".join(lines)


def _escape(text: str) -> str:
    """Text as Markdown that shows it, with its web addresses as links, for use within a line."""
    parts = []
    for span in split_links(layout.one_line(text).strip()):
        if span.is_link:
            parts.append(f"<{span.text.replace('|', '%7C')}>")  # a bar would end a table's cell
        else:
            parts.append(_INLINE_MARKUP.sub(r"\\\g<0>", span.text))
    return "".join(parts)


def _escape_line(text: str) -> str:
    """Text as Markdown that shows it at the start of a line, where more characters have a meaning."""
    return _BLOCK_MARKUP.sub(r"\1\\", _escape(text))


def _table(grid: Grid, code_column: int | None = None) -> str:
    """A grid as a pipe table. The cells of `code_column` are set as code, which keeps their spacing."""

    def cell(column: int, text: str) -> str:
        return f"`{text}`" if column == code_column and text.strip() else _escape(text)

    table = layout.cells(grid)
    header = [_escape(text) for text in table[0]]
    alignments = ["---:" if numeric else "---" for numeric in layout.numeric_columns(table)]
    body = [[cell(column, text) for column, text in enumerate(row)] for row in table[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *body))


def _sampled_points(plot: Plot) -> Grid:
    """A table that stands in for a plot, which Markdown lacks: evenly spaced points, and the marked one."""
    rows = charts.plot_rows(plot)
    if len(rows) > _PLOT_ROWS:
        low, high = charts.x_extent(plot)
        targets = [low + (high - low) * step / (_PLOT_ROWS - 1) for step in range(_PLOT_ROWS)]
        nearest = {min((row[0] for row in rows), key=lambda x: abs(x - target)) for target in targets}
        rows = [row for row in rows if row[0] in nearest or row[0] == plot.mark]
    return Grid(
        [plot.x_label, *(series.name for series in plot.series)],
        [[f"{x:.4g}", *map(charts.value_text, ys)] for x, *ys in rows],
    )
