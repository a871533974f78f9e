"""The ranked hypotheses, with a column for each reasoner, drawn by its scale and never by its name."""

from collections.abc import Mapping, Sequence

from rich.segment import Segment

from dubio.disagreement.find import Disagreement
from dubio.reasoners.beliefs import Scale
from dubio.render.bars import bar, signed_bar
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.table import Report, ReportCell, ReportRow, full_label
from dubio.tui.widgets.fitting import cut_inside, fit
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.table_layout import GAP, LEAST_BAR, ColumnLayout, TableLayout

_NOTICEABLE = 0.03  # a smaller change since the last answer gets no arrow
_MEASURED_AT_FIRST = 200  # rows to which the columns are fitted, until the user scrolls past them


class HypothesesTable(LongList):
    """A report's rows. Its disagreements take longer to find, so they are marked afterwards."""

    DEFAULT_CSS = "HypothesesTable { height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self.disagreements: Sequence[Disagreement] = ()
        self._table_layout: TableLayout | None = None
        self._worst_by_row: Mapping[tuple[str, int], Disagreement] = {}
        self._report_before: Report | None = None  # before the last change of the answers

    @property
    def selected(self) -> ReportRow | None:
        rows = self.report.table_rows if self.report else ()
        return rows[min(self.cursor, len(rows) - 1)] if rows else None

    @property
    def disagreement(self) -> Disagreement | None:
        """The selected row's disagreement or, if it has none, that of the best-ranked row that has one."""
        if not (self.report and self.selected and self._worst_by_row):
            return None
        if self.selected.key in self._worst_by_row:
            return self._worst_by_row[self.selected.key]
        by_index = {self.report.index_of(key): found for key, found in self._worst_by_row.items()}
        indices = [index for index in by_index if index is not None]
        return by_index[min(indices)] if indices else None

    def show(self, report: Report) -> None:
        """The cursor stays on the leader or, once the user has moved it off that, on its hypothesis."""
        followed = self.selected.key if self.selected and self.cursor else None
        if self.report and self.report.snapshot is not report.snapshot:
            self._report_before = self.report
            self.mark(())
        self.report = report
        self._table_layout = None
        self.screen.set_class(any(row.among_many for row in report.table_rows[:1]), "-many-rivals")
        index = report.index_of(followed) if followed else None
        self.reset(len(report.table_rows), index or 0)

    def mark(self, disagreements: Sequence[Disagreement]) -> None:
        """Puts `≠` on the rows of these disagreements, which come worst first."""
        self.disagreements = disagreements
        self._worst_by_row = {(found.variable, found.value): found for found in reversed(disagreements)}
        self.refresh()

    def keep_in_sight(self, hypotheses: int) -> None:
        """Claims the height for this many hypotheses and the row of something else. With 0, it claims none."""
        if not hypotheses or self.report is None:
            self.styles.min_height = None
            return
        rows = hypotheses if self.report.something_else is None else hypotheses + 1
        self.styles.min_height = self.virtual_size.height - max(self.count - rows, 0)

    def reset(self, count: int, cursor: int = 0) -> None:
        super().reset(count, cursor)
        self.styles.max_height = self.virtual_size.height  # a short table leaves its room to the other panes

    def heading(self, width: int, palette: Palette) -> Sequence[Line]:
        return self._layout_for(width).heading if self.report else [[Segment("Reasoning…", DIM)]]

    def footing(self, width: int, palette: Palette) -> Sequence[Line]:
        """Among many rivals, whose labels are mostly cut, the selected one is written out above the legend."""
        if self.report is None:
            return ()
        legend, row = self._layout_for(width).legend, self.selected
        if row is None or not row.among_many:
            return legend
        return [[Segment(cut_inside(full_label(self.report.snapshot.kb, *row.key), width), palette.accent)], *legend]

    def row(self, index: int, width: int, palette: Palette) -> Line:
        layout = self._layout_for(width)
        row = layout.report.table_rows[index]
        label = cut_inside(row.label, layout.label_width) if row.among_many else row.label
        line = [Segment(fit(label, layout.label_width))]
        for column in layout.columns:
            if column.reasoner is None:
                prior = fit(row.prior_text, GAP + column.text_width, right=True)
                line.append(Segment(fit(prior, GAP + column.width), DIM))
            else:
                arrow = self._arrow(row, column.reasoner) if column.scale is Scale.PROBABILITY else ""
                line.append(Segment(arrow.rjust(GAP), DIM))
                line += _draw_cell(row.cells[column.reasoner], column, palette)
        if row.key in self._worst_by_row:
            line.append(Segment(" ≠", palette.warning + BOLD))
        return line

    def _arrow(self, row: ReportRow, reasoner: str) -> str:
        """Which way the last change moved this reasoner's belief. Empty if it hardly did."""
        index = self._report_before.index_of(row.key) if self._report_before else None
        if self._report_before is None or index is None:
            return ""
        before = self._report_before.table_rows[index]
        if reasoner not in before.cells:
            return ""
        old, new = before.cells[reasoner], row.cells[reasoner]
        if old.belief is None or new.belief is None or abs(new.strength - old.strength) < _NOTICEABLE:
            return ""
        return "↑" if new.strength > old.strength else "↓"

    def _layout_for(self, width: int) -> TableLayout:
        assert self.report is not None
        rows = self.report.table_rows
        beyond = self.scroll_offset.y + self.size.height > _MEASURED_AT_FIRST
        measured = len(rows) if beyond else min(len(rows), _MEASURED_AT_FIRST)
        layout = self._table_layout
        if layout is None or layout.width != width or len(layout.rows) < measured:
            layout = self._table_layout = TableLayout(self.report, width, rows[:measured])
        return layout


def _draw_cell(cell: ReportCell, column: ColumnLayout, palette: Palette) -> Line:
    """A belief's text, with a bar after it if its scale has one and there is room."""
    if cell.belief is None:
        return [Segment(fit(cell.text, column.width), palette.bad if cell.text == "problem" else DIM)]
    if not column.has_bar or isinstance(cell.belief, str):
        return [Segment(fit(cell.text, column.width), DIM if cell.belief == "none" else None)]
    text = fit(cell.text, min(column.text_width, column.width), right=True)
    bar_width = column.width - column.text_width - 1
    if bar_width < LEAST_BAR:
        return [Segment(fit(text, column.width))]
    if column.scale is Scale.CHANGE:
        colour = palette.good if cell.strength > 0 else palette.bad
        left, axis, right = signed_bar(cell.strength, bar_width).partition("│")
        return [Segment(f"{text} "), Segment(left, colour), Segment(axis, DIM), Segment(right, colour)]
    shape = bar(cell.strength, bar_width)
    if isinstance(cell.belief, tuple):  # an interval is shaded from its lower bound up to its upper
        upper = round(min(cell.belief[1], 1) * bar_width)
        shape = fit(shape.rstrip().ljust(upper, "░"), bar_width)
    return [Segment(f"{text} "), Segment(shape, palette.accent)]
