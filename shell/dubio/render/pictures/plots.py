"""Plots and bar charts as pictures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dubio.model.document import Bars, Plot, Series
from dubio.render import charts
from dubio.render.layout import one_line
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.picture import (
    FAINT,
    INK,
    MUTED,
    Curve,
    Element,
    Picture,
    Point,
    box,
    polyline,
    stacked,
    text_lines,
    text_picture,
)

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000")  # Okabe and Ito's, for colour-blind eyes
_DASHES = ((), (3.0, 1.5), (1.0, 1.2), (4.0, 1.5, 1.0, 1.5))
_LEAST_AXES = 6  # the height of a plot's axes, as a multiple of the size of its type
_MOST_TICKS = 6


def plot_picture(plot: Plot, font: Font, width: float, height: float) -> Picture:
    """A plot under the name of its y axis. It is higher than `height` only if its words leave the axes too little."""
    small = font.times(0.9)
    title = text_picture(one_line(plot.y_label), Font(font.size, bold=True), width)
    x_label = text_picture(one_line(plot.x_label), small, width, "center")
    legend = _legend(plot.series, small, width)
    axes_height = max(height - title.height - x_label.height - legend.height, _LEAST_AXES * font.size)
    return stacked([title, _axes(plot, small, width, axes_height), x_label, legend])


def bars_picture(bars: Bars, font: Font, width: float) -> Picture:
    """A bar for each name, with its number to the left of it."""
    small = font.times(0.9)
    names = [one_line(name) for name, _ in bars.bars]
    numbers = charts.bar_numbers(bars)
    names_width = min(small.widest(names), 0.45 * width)
    numbers_end = names_width + font.size + small.widest(numbers)
    x = _Axis(charts.extent(bars.limits), numbers_end + font.size / 2, width)
    elements: list[Element] = []
    top = 0.0
    for name, number, (_, value) in zip(names, numbers, bars.bars, strict=True):
        lines = small.wrap(name, names_width)
        elements += [*text_lines(lines, small, 0, top), *text_lines([number], small, numbers_end, top, "right")]
        if math.isfinite(value):
            centre = (x(0) + x(value)) / 2, top + small.leading / 2
            elements.append(box(centre, abs(x(value) - x(0)), 0.9 * small.size, _COLOURS[1 if value < 0 else 0]))
        top += max(len(lines), 1) * small.leading
    elements.append(polyline([(x(0), 0), (x(0), top)], INK, 1))
    title = text_picture(one_line(bars.label), Font(font.size, bold=True), width)
    return stacked([title, Picture(width, top, elements)])


@dataclass(frozen=True)
class _Axis:
    """Turns a value into a place between `start` and `end`."""

    extent: charts.Extent
    start: float
    end: float

    def __call__(self, value: float) -> float:
        low, high = self.extent
        return self.start + (self.end - self.start) * charts.clamp((value - low) / (high - low), 0, 1)


def _ticks(extent: charts.Extent, most: int) -> dict[float, str]:
    """At most so many round numbers within an extent, each with its text."""
    low, high = extent
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (power * factor) < most - 1e-6)
    counts = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return {count * step: f"{count * step:.6g}" for count in counts}


def _axes(plot: Plot, font: Font, width: float, height: float) -> Picture:
    y = _Axis(charts.y_extent(plot), height - 1.3 * font.leading, font.leading / 2)
    y_ticks = _ticks(y.extent, max(min(_MOST_TICKS, int((y.start - y.end) / font.leading)), 3))
    x_ticks = _ticks(charts.x_extent(plot), _MOST_TICKS)
    overhang = font.widest(list(x_ticks.values())) / 2
    x = _Axis(charts.x_extent(plot), font.widest(list(y_ticks.values())) + font.size / 2, width - overhang)
    if 2.2 * overhang * len(x_ticks) > x.end - x.start:
        x_ticks = _ticks(x.extent, 3)
    elements: list[Element] = []
    for value, text in y_ticks.items():
        elements.append(polyline([(x.start, y(value)), (x.end, y(value))], FAINT, 1))
        elements += text_lines([text], font, x.start - font.size / 2, y(value) - font.leading / 2, "right")
    for value, text in x_ticks.items():
        elements.append(polyline([(x(value), y.start), (x(value), y.end)], FAINT, 1))
        elements += text_lines([text], font, x(value), y.start + 0.3 * font.leading, "center")
    elements.append(polyline([(x.start, y.end), (x.start, y.start), (x.end, y.start)], MUTED, 1))
    if plot.mark is not None:
        elements.append(polyline([(x(plot.mark), y.start), (x(plot.mark), y.end)], MUTED, font.size / 10))
    for index, series in enumerate(plot.series):
        for run in _unbroken(series):
            elements.append(_curve([(x(across), y(up)) for across, up in run], index, font))
    return Picture(width, height, elements)


def _unbroken(series: Series) -> Iterator[list[Point]]:
    """The stretches of a series between its gaps."""
    points = zip(series.x, series.y, strict=True)
    return (list(run) for finite, run in groupby(points, lambda point: all(map(math.isfinite, point))) if finite)


def _curve(points: Sequence[Point], index: int, font: Font) -> Curve:
    """A stretch of one series. A lone point is a dot, and the first series is thick, to show under any like it."""
    colour = _COLOURS[index % len(_COLOURS)]
    if len(points) == 1:
        return box(points[0], font.size / 2, font.size / 2, colour, radius=font.size / 4)
    return polyline(points, colour, font.size / (5.5 if index else 4), _DASHES[index % len(_DASHES)])


def _legend(series: Sequence[Series], font: Font, width: float) -> Picture:
    """Each series' name after a sample of its line, as many in a row as fit."""
    sample, gap = 1.8 * font.size, 0.4 * font.size
    elements: list[Element] = []
    left, top, bottom = 0.0, 0.0, 0.0
    for index, each in enumerate(series):
        lines = font.wrap(one_line(each.name), width - sample - gap) or [""]
        entry_width = sample + gap + font.widest(lines)
        if left + entry_width > width:
            left, top = 0.0, bottom
        middle = top + font.leading / 2
        elements.append(_curve([(left, middle), (left + sample, middle)], index, font))
        elements += text_lines(lines, font, left + sample + gap, top)
        left += entry_width + font.size
        bottom = max(bottom, top + len(lines) * font.leading)
    return Picture(width, bottom, elements)
