"""A document as LaTeX. It compiles alone, and each block pastes into a Beamer frame as it stands."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from dubio.model.document import Bars, Block, Diagram, Document, Drawing, Grid, Heading, Outline, Paragraph, Plot
from dubio.render import charts, layout
from dubio.render.latex_text import escape, font_setup, monospaced, with_lines_and_links
from dubio.render.pages.typesetting import captioned_diagram
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.tikz import to_tikz
from dubio.support.wording import printable

_SLIDE_WIDTH = 66  # in characters
_SLIDE_ROWS = 14  # a longer table is cut into several
_MOST_LISTS = 3  # Beamer nests no more, so deeper items are only indented
_MOST_INDENTS = 8
_DIAGRAM_ROOM = (800, 700)  # in the points of a picture
_DIAGRAM_SCALE = 0.45  # which brings that within the width of an article
_BAR_AXIS = 0.35  # the share of the line that a bar chart's axis takes
_STROKES = ("blue!70!black", "orange!90!black, dashed", "green!50!black, dotted", "purple, dashdotted", "black")


def to_latex(document: Document) -> str:
    title = rf"\section*{{{escape(document.title)}}}" if document.title else ""
    texts = [title, *("\n".join(block_lines(block)) for block in document.blocks)]
    body = "\n\n".join(text for text in texts if text)
    engine, fonts = font_setup(body)
    preamble = [
        f"% !TEX program = {engine}",
        r"\documentclass[11pt]{article}",
        *fonts,
        r"\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\raggedright\raggedbottom",
        "% To paste a block into slides, give their preamble these lines:",
        r"\usepackage{array,booktabs}",
    ]
    if any(isinstance(block, Plot) for block in document.blocks):
        preamble.append(r"\usepackage{pgfplots}\pgfplotsset{compat=1.16}")
    if any(isinstance(block, Diagram) for block in document.blocks):
        preamble.append(r"\usepackage{tikz}")
    if r"\href{" in body:
        preamble.append(r"\usepackage{hyperref}")
    return "\n".join([*preamble, r"\begin{document}", "", body, "", r"\end{document}", ""])


def block_lines(block: Block, width: int = _SLIDE_WIDTH) -> Iterator[str]:
    """A block's lines of LaTeX, for a text of this width in characters.

    The first never starts with a brace, which a Beamer frame would take for its title.
    """
    match block:
        case Heading(text):
            yield rf"\subsection*{{{escape(text)}}}"
        case Paragraph(text):
            latex = with_lines_and_links(text)
            yield rf"\relax{latex}" if latex.startswith("{") else latex
        case Outline():
            yield from _outline(block)
        case Grid():
            yield from _grid(block, width)
        case Bars():
            yield from _bars(block)
        case Plot():
            yield from _plot(block)
        case Diagram():
            yield from to_tikz(captioned_diagram(block, Font(21), *_DIAGRAM_ROOM), _DIAGRAM_SCALE)
        case Drawing(text):
            yield r"\begingroup\ttfamily\footnotesize\setlength{\parskip}{0pt}"
            yield from (rf"\mbox{{{monospaced(line)}}}\par" for line in printable(text).split("\n"))
            yield r"\endgroup"


def _outline(outline: Outline) -> Iterator[str]:
    open_lists = 0
    for depth, item, _ in layout.flatten(outline.items):
        lists = min(depth + 1, _MOST_LISTS)
        if lists > open_lists:
            yield r"\begin{itemize}"
        for _ in range(open_lists - lists):
            yield r"\end{itemize}"
        open_lists = lists
        if lists == _MOST_LISTS:
            yield rf"\setlength{{\itemindent}}{{{1.5 * min(depth + 1 - lists, _MOST_INDENTS):g}em}}"
        yield r"\item " + with_lines_and_links(item.text)
    for _ in range(open_lists):
        yield r"\end{itemize}"


def _grid(grid: Grid, line_width: int) -> Iterator[str]:
    table = layout.cells(grid)
    wanted = [layout.widest(column) for column in zip(*table, strict=True)]
    if wanted:
        widths = layout.grid_widths(table, line_width - 2 * len(wanted))
        column_type = partial(_column_type, line_width=line_width)
        column_types = "".join(map(column_type, wanted, widths, layout.numeric_columns(table)))
        yield from _tabulars(column_types, [list(map(escape, row)) for row in table])


def _column_type(wanted: int, width: int, numeric: bool, line_width: int = _SLIDE_WIDTH) -> str:
    """The `tabular` type of a column that wants one width and gets another. It wraps if it gets too little."""
    if width >= wanted:
        return "r" if numeric else "l"
    ragged = r"\raggedleft" if numeric else r"\raggedright"
    return rf">{{{ragged}\arraybackslash}}p{{{width / line_width:.2f}\linewidth}}"


def _tabulars(column_types: str, table: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table of escaped cells, header first, as one `tabular` for each slide that it needs."""
    header, *rows = (" & ".join(row) + r" \\" for row in table)
    for start in range(0, max(len(rows), 1), _SLIDE_ROWS):
        yield rf"\begingroup\small\begin{{tabular}}{{@{{}}{column_types}@{{}}}}"
        yield r"\toprule"
        if any(table[0]):
            yield header
            yield r"\midrule"
        yield from rows[start : start + _SLIDE_ROWS]
        yield r"\bottomrule"
        yield r"\end{tabular}\par\endgroup"


def _bars(bars: Bars) -> Iterator[str]:
    table = [["", "", escape(bars.label)]]
    for (name, value), number in zip(bars.bars, charts.bar_numbers(bars), strict=True):
        table.append([escape(name), escape(number), _bar(value, *charts.extent(bars.limits))])
    names = _column_type(layout.widest([name for name, _ in bars.bars]), _SLIDE_WIDTH * 2 // 5, numeric=False)
    return _tabulars(f"{names}rl", table)


def _bar(value: float, low: float, high: float) -> str:
    """One bar on an axis from `low` to `high`: a box on either side of the line at zero, with a rule in one."""

    def length(span: float) -> str:
        return rf"{_BAR_AXIS * max(span, 0) / (high - low):.4f}\linewidth"

    zero = charts.clamp(0.0, low, high)
    end = charts.clamp(value, low, high) if math.isfinite(value) else zero
    left = rf"\makebox[{length(zero - low)}][r]{{\rule{{{length(zero - end)}}}{{1.4ex}}}}"
    right = rf"\makebox[{length(high - zero)}][l]{{\rule{{{length(end - zero)}}}{{1.4ex}}}}"
    return rf"{left}\vline{right}"


def _plot(plot: Plot) -> Iterator[str]:
    left, right = charts.x_extent(plot)
    low, high = charts.y_extent(plot)
    yield r"\begin{tikzpicture}"
    yield r"\begin{axis}[width=0.9\linewidth, height=5.5cm, grid=major, unbounded coords=jump,"
    yield f"  xmin={left:g}, xmax={right:g}, ymin={low:g}, ymax={high:g}, enlarge y limits=0.03,"
    yield f"  xlabel={{{escape(plot.x_label)}}}, ylabel={{{escape(plot.y_label)}}},"
    yield "  legend columns=3, legend style={at={(0.5,1.03)}, anchor=south, draw=none}]"
    for index, series in enumerate(plot.series):
        points = " ".join(f"({x:.6g},{y:.6g})" for x, y in zip(series.x, series.y, strict=True))
        yield rf"\addplot[very thick, {_STROKES[index % len(_STROKES)]}] coordinates {{{points}}};"
        yield rf"\addlegendentry{{{escape(series.name)}}}"
    if plot.mark is not None:
        yield rf"\draw[gray, thick] ({plot.mark:g},{low:g}) -- ({plot.mark:g},{high:g});"
    yield r"\end{axis}"
    yield r"\end{tikzpicture}"
