"""A closer look at a sweep whose curves do most of their moving at one end of the axis, beside the lesson's value."""

import math
from typing import NamedTuple

import numpy as np

from dubio.authoring.parameters import Parameter
from dubio.lessons.lesson import Study
from dubio.model.document import Plot

_NEAR_AN_END = 0.05
_STEEP = 0.4  # how far a curve must move within a short stretch, as a share of its axis
_POINTS = 31


class SweepViews(NamedTuple):
    """The plots of a sweep at the scales on which they can be read."""

    main: list[Plot]
    close_up: list[Plot]  # empty where the main ones show enough


def sweep_views(study: Study, swept: Parameter) -> SweepViews:
    """The plots from 0 to 1, and a close-up if the parameter's value is near an end at which a curve is steep.

    A peak at that value which is too sharp even for the close-up gets a still closer look, in place of both.
    """
    mark = swept.read(study.scenario)
    end = round(mark)

    def plots_between(first: float, last: float) -> list[Plot]:
        values = sorted(np.linspace(first, last, _POINTS).round(12).tolist())
        return study.sweep_over(swept, values).plots(mark, study.reasoner_order)

    whole = study.sweep(swept).plots(mark, study.reasoner_order)
    if not 0 < abs(mark - end) <= _NEAR_AN_END or not _is_steep(whole, end, abs(end - _NEAR_AN_END)):
        return SweepViews(whole, [])
    close_up = plots_between(end, end + 3 * (mark - end))
    beside = mark + (mark - end) / 10
    if _is_steep(close_up, mark, beside):
        return SweepViews(plots_between(mark, beside), [])
    return SweepViews(whole, close_up)


def _is_steep(plots: list[Plot], first: float, last: float) -> bool:
    """Whether any curve moves far between two values of the parameter."""
    low, high = min(first, last) - 1e-9, max(first, last) + 1e-9
    for plot in plots:
        bottom, top = plot.y_range or (0, 1)
        for series in plot.series:
            near = [y for x, y in zip(series.x, series.y, strict=True) if low <= x <= high and math.isfinite(y)]
            if near and max(near) - min(near) > _STEEP * (top - bottom):
                return True
    return False
