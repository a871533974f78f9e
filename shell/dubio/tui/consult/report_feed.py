"""Turning the reasoners' outcomes, as they come, into ever fuller reports for the table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from textual.message_pump import MessagePump

from dubio.consultation.panel import Column
from dubio.consultation.runner import PATIENCE, OnError, Runner
from dubio.consultation.snapshot import Outcome, Snapshot
from dubio.disagreement.find import Disagreement
from dubio.report.table import Report
from dubio.tui.worker import post_to, worker_for

GRACE = 0.12  # seconds for which quick work is waited for, so that the screen does not flicker


class ReportFeed:
    """Has the runner work on the latest snapshot, and hands over a fuller report as each reasoner finishes.

    A report's rows and its disagreements take reasoning too, so they are worked out in the background.
    `on_report` gets a report whose rows are ready, and `on_disagreements` follows.
    """

    def __init__(
        self,
        owner: MessagePump,
        on_report: Callable[[Report], object],
        on_disagreements: Callable[[Sequence[Disagreement]], object],
        on_error: OnError,
    ) -> None:
        self._owner = owner
        self._on_report = on_report
        self._on_disagreements = on_disagreements
        self._on_error = on_error
        self._runner = Runner(post_to(owner), PATIENCE)
        self._rows = worker_for(owner)
        self._disagreements = worker_for(owner)
        self._report: Report | None = None  # with the outcomes so far
        self._in_grace = False  # whether a report that lacks some outcome is still held back
        self._handed_over = False  # whether the complete report and its disagreements have been
        self._causes = worker_for(owner)
        self._sought: Sequence[Disagreement] = ()  # those whose causes were last asked for

    @property
    def finished(self) -> bool:
        """Whether all has been handed over: the complete report, its disagreements, and the causes asked for."""
        return self._handed_over and not self._causes.pending

    @property
    def is_working(self) -> bool:
        """Whether some outcome, the rows or the disagreements are still to come."""
        awaits_outcome = self._report is not None and not self._report.complete
        return awaits_outcome or self._rows.pending or self._disagreements.pending or self._causes.pending

    def start(self, snapshot: Snapshot) -> None:
        """Drops whatever is under way, and begins the report on this snapshot's hypotheses."""
        self.stop()
        if self._report and self._report.snapshot.panel is not snapshot.panel:
            self._disagreements = worker_for(self._owner)  # the old one may be waiting for a reasoner that hangs
        self._report = Report(snapshot, {}, snapshot.kb.hypotheses, advises=True)
        self._in_grace = True
        self._sought = ()
        self._owner.set_timer(GRACE, partial(self._end_grace, snapshot))
        columns = snapshot.panel.columns.values()
        self._runner.start(columns, lambda column: snapshot.outcome(column.name), self._add, self._on_error)

    def stop(self) -> None:
        if self._report:
            self._report.outdated.set()
        self._handed_over = False
        self._in_grace = False
        self._runner.cancel()
        self._rows.cancel()
        self._disagreements.cancel()
        self._causes.cancel()

    def explain(self, disagreements: Sequence[Disagreement], then: Callable[[], object]) -> None:
        """Seeks the causes that these still lack, in the background. Only those on show are worth the reasoning."""
        lacking = [found for found in disagreements if not found.explained]
        if lacking and lacking != self._sought and self._handed_over:
            self._sought = lacking
            self._causes.submit(lambda: [found.causes for found in lacking], lambda _: then(), self._on_error)

    def _add(self, column: Column, outcome: Outcome) -> None:
        assert self._report is not None
        self._report = replace(self._report, outcomes={**self._report.outcomes, column.name: outcome})
        if self._report.complete or not self._in_grace:
            self._work_out_rows(self._report)

    def _end_grace(self, snapshot: Snapshot) -> None:
        if self._in_grace and self._report and self._report.snapshot is snapshot:
            self._work_out_rows(self._report)

    def _work_out_rows(self, report: Report) -> None:
        self._in_grace = False
        self._rows.submit(lambda: report.table_rows[:1], lambda _: self._hand_over(report), self._on_error)

    def _hand_over(self, report: Report) -> None:
        self._on_report(report)
        self._disagreements.submit(lambda: report.disagreements, lambda _: self._finish(report), self._on_error)

    def _finish(self, report: Report) -> None:
        self._handed_over = report.complete
        self._on_disagreements(report.disagreements)
