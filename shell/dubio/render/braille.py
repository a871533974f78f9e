"""A plot for a terminal. Each series carries a symbol of its own, so the legend needs no colour."""

import math
from collections.abc import Iterator, Mapping

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from dubio.model.document import Plot
from dubio.render.canvas import Canvas
from dubio.render.charts import Extent, x_extent, y_extent
from dubio.render.layout import one_line, widest, wrap_line

_SYMBOLS = "●▲■◆○△□◇"
_COLOURS = [Style(color=name) for name in ("blue", "red", "green", "magenta", "cyan")]  # legible on light and dark
_TITLE, _AXIS = Style(bold=True), Style(dim=True)
_SYMBOL_SPACING = 12  # the least number of columns from a series' symbol to its next


def draw_axes(plot: Plot, width: int, height: int) -> Iterator[list[Segment]]:
    """The lines of a plot without its legend. `height` counts only the rows in which curves are drawn."""
    y_ticks = _y_ticks(y_extent(plot), height)
    margin = widest(list(y_ticks.values()))
    canvas = Canvas(max(width - margin - 1, 2), height, x_extent(plot), y_extent(plot))
    _draw_curves(plot, canvas)
    x_ticks = {canvas.column(x): f"{x:.4g}" for x in _x_ticks(x_extent(plot), canvas.width)}

    for text in wrap_line(one_line(plot.y_label), width):
        yield [Segment(text, _TITLE)]
    for row in range(height):
        y_axis = f"{y_ticks[row]}┤" if row in y_ticks else "│"
        yield [Segment(y_axis.rjust(margin + 1), _AXIS), *Segment.simplify(canvas.row(row))]
    x_axis = "".join("┬" if column in x_ticks else "─" for column in range(canvas.width))
    yield [Segment(" " * margin + "└" + x_axis, _AXIS)]
    for text in _x_captions(x_ticks, one_line(plot.x_label), canvas.width):
        yield [Segment(" " * (margin + 1) + text)]


def draw_legend(plot: Plot, width: int) -> Iterator[list[Segment]]:
    """Each series' symbol and name, and the marked x if there is one, as many to a line as fit."""
    entries = [(_symbol(index), one_line(series.name)) for index, series in enumerate(plot.series)]
    if plot.mark is not None:
        entries.append((Segment("┊"), f"{one_line(plot.x_label)} {plot.mark:.4g}".strip()))
    line: list[Segment] = []
    for symbol, name in entries:
        if line and Segment.get_line_length(line) + cell_len(f"  {symbol.text} {name}") > width:
            yield line
            line = []
        if line:
            line.append(Segment("  "))
        first, *rest = wrap_line(name, width - 2) or [""]
        line += [symbol, Segment(f" {first}")]
        for text in rest:
            yield line
            line = [Segment(f"  {text}")]
    yield line


def _symbol(index: int) -> Segment:
    return Segment(_SYMBOLS[index % len(_SYMBOLS)], _COLOURS[index % len(_COLOURS)])


def _draw_curves(plot: Plot, canvas: Canvas) -> None:
    if plot.mark is not None:
        canvas.draw_vertical(plot.mark)
    spacing = max(2 * len(plot.series), _SYMBOL_SPACING)
    for index, series in enumerate(plot.series):
        symbol = _symbol(index)
        cells = canvas.draw_curve(series, symbol.style)
        offset = index * spacing // len(plot.series)  # staggered, so that each series shows even where all coincide
        for cell in cells[offset::spacing] or cells[:1]:
            canvas.draw_symbol(cell, symbol)


def _y_ticks(extent: Extent, height: int) -> dict[int, str]:
    """The numbers of the y axis, by row. They cut it into equal parts, so that they are round and include its zero."""
    low, high = extent
    counts = (4, 2) if low == -high else (4, 5, 2)
    parts = next((count for count in counts if (height - 1) % count == 0 and height > 2 * count), 1)
    rows = range(0, height, (height - 1) // parts)
    return {row: f"{round(high - (high - low) * row / (height - 1), 12) + 0:.3g}" for row in rows}


def _x_ticks(extent: Extent, width: int) -> list[float]:
    """The ends of the x axis, and as many round numbers between them as have room."""
    low, high = extent
    cells_a_number = widest([f"{low:.4g}", f"{high:.4g}", "0.1"]) + 3
    least_step = (high - low) * cells_a_number / width
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    if high - low > 1:  # such an axis counts steps or questions
        step = max(step, 1.0)
    multiples = (step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [low, *(x for x in multiples if min(x - low, high - x) >= least_step * 0.99), high]


def _x_captions(ticks: Mapping[int, str], label: str, width: int) -> list[str]:
    """The lines under the x axis. A short label takes the middle of the numbers' line, and a long one goes below."""
    numbers = ""
    for column, text in ticks.items():
        numbers = numbers.ljust(min(column - len(text) // 2, width - len(text))) + text
    if not label:
        return [numbers]
    if cell_len(label) > width // 4:
        return [numbers, *(" " * ((width - cell_len(text)) // 2) + text for text in wrap_line(label, width))]
    start = (width - cell_len(label)) // 2
    end = start + cell_len(label)
    # A number that the label touches is left out whole.
    before = numbers[:start].rpartition(" ")[0]
    after = numbers[end:].partition(" ")[2]
    return [before.ljust(start) + label + after.rjust(width - end)]
