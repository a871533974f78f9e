"""What every reasoner believes as one parameter is swept from 0 to 1: as plots or, where it gives words, in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Context
from itertools import groupby

from dubio.authoring.parameters import Parameter
from dubio.consultation.panel import Column
from dubio.lessons.topics import Measures
from dubio.model.document import Paragraph, Plot, Series
from dubio.reasoners.beliefs import Scale
from dubio.report.table import ReportRow
from dubio.support.wording import listing

# The values at which a slider stops. They are finer at the ends, where base rates and near certainties lie.
NOTCHES = (0.0, 0.0001, 0.001, 0.01, 0.02, *(step / 20 for step in range(1, 20)), 0.98, 0.99, 0.999, 1.0)
SWEPT_VALUES = frozenset([*NOTCHES, *(step / 40 for step in range(41))])


@dataclass(frozen=True)
class Sweep:
    """The rows of a report at each value of one parameter."""

    parameter: Parameter
    columns: Sequence[Column]
    rows: Mapping[float, Sequence[ReportRow]]  # by the parameter's value, rising; the same rows at each
    measures: Mapping[float, Measures]  # of the lesson's topics, by the parameter's value

    def plots(self, mark: float, reasoner_order: Sequence[str]) -> list[Plot]:
        """A plot for each measure of the topics and then for each numeric scale, with a vertical line at `mark`.

        A certainty factor is a change in belief, and never shares an axis with a probability. The first column's
        plot comes first, and the others follow in the order of the reasoners in `reasoner_order`.
        """
        first, *others = self.columns
        ordered = [first, *sorted(others, key=lambda column: reasoner_order.index(column.name))]
        scales = dict.fromkeys(column.scale for column in ordered if column.scale is not Scale.WORD)
        plots = [self._plot(scale, mark) for scale in scales]
        return [plot for plot in (*self._measure_plots(mark), *plots) if plot.series]

    def words(self) -> list[Paragraph]:
        """For each reasoner that gives words, and so has no plot, the values at which it changes its mind."""
        return [Paragraph(f"{c.title}: {self._summary(c)}.") for c in self.columns if c.scale is Scale.WORD]

    def _histories(self) -> list[tuple[ReportRow, ...]]:
        """For each row of the report, that row at each value of the parameter."""
        return list(zip(*self.rows.values(), strict=True))

    def _measure_plots(self, mark: float) -> Iterator[Plot]:
        for label in dict.fromkeys(label for measures in self.measures.values() for label in measures):
            points = [measures.get(label, {}) for measures in self.measures.values()]
            names = dict.fromkeys(name for point in points for name in point)
            series = [Series(name, list(self.measures), [p.get(name, math.nan) for p in points]) for name in names]
            highest = max((y for point in points for y in point.values()), default=0.0)
            yield Plot(self.parameter.title, label, series, (0.0, _round_limit(highest)), mark)

    def _plot(self, scale: Scale, mark: float) -> Plot:
        columns = [column for column in self.columns if column.scale is scale]
        series = [curve for curve in self._series(columns) if not all(map(math.isnan, curve.y))]
        lowest = -1.0 if any(y < -1e-9 for curve in series for y in curve.y) else 0.0
        label = listing(column.title for column in columns)
        if scale is Scale.INTERVAL:
            label += " belief"  # the lower end of the interval
        return Plot(self.parameter.title, label, series, (lowest, 1.0), mark)

    def _series(self, columns: Sequence[Column]) -> Iterator[Series]:
        """A curve for each row under each of these columns, named by whichever of the two tells it from the rest."""
        histories = self._histories()
        for column in columns:
            for history in histories:
                if len(columns) == 1:
                    name = history[0].label
                elif len(histories) == 1:
                    name = column.title
                else:
                    name = f"{history[0].label}, {column.title}"
                cells = [row.cells[column.name] for row in history]
                ys = [math.nan if cell.belief is None else cell.strength for cell in cells]
                yield Series(name, list(self.rows), ys)

    def _summary(self, column: Column) -> str:
        """Where a column gives each of its words. The rows are named only if they differ in that."""
        labels: dict[str, list[str]] = {}  # of the rows, by their summary
        for history in self._histories():
            words = {x: row.cells[column.name].text for x, row in zip(self.rows, history, strict=True)}
            labels.setdefault(_stretches(words), []).append(history[0].label)
        if len(labels) == 1:
            return next(iter(labels))
        return "; ".join(f"{listing(names)}: {summary}" for summary, names in labels.items())


def _round_limit(highest: float) -> float:
    """The top of an axis: the least number of one significant digit that is no lower than the highest point."""
    return float(Context(prec=1, rounding=ROUND_UP).create_decimal(f"{highest:.9g}")) or 1.0


def _stretches(words: Mapping[float, str]) -> str:
    """The word at each value of a parameter, put shortly: `none at 0, all at 1, some otherwise`."""
    runs = [(word, list(xs)) for word, xs in groupby(words, key=lambda x: words[x])]
    if len(runs) == 1:
        return f"{runs[0][0]} throughout"
    phrases, otherwise = [], []
    for word, xs in runs:
        if len(xs) == 1:
            phrases.append(f"{word} at {xs[0]:g}")
        elif xs[0] <= NOTCHES[1] and xs[-1] >= NOTCHES[-2]:  # everywhere but at the very ends
            otherwise.append(f"{word} otherwise")
        else:
            phrases.append(f"{word} from {xs[0]:g} to {xs[-1]:g}")
    return ", ".join(phrases + otherwise)
