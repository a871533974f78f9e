"""A lesson's arithmetic, once all its answers are in: a sheet for each subject of its topics, and one for each row."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from dubio.lessons.lesson import Study
from dubio.model.document import Block, Heading, Paragraph
from dubio.reasoners.problem import Problem
from dubio.report.board.probability import NotDerived, worked_probability
from dubio.report.table import ReportRow


class ArithmeticSheet(NamedTuple):
    """One piece of working. Nothing is worked out until its `blocks` are asked for."""

    title: str
    blocks: Callable[[], Sequence[Block]]
    row: ReportRow | None = None  # None for a topic's


def arithmetic_sheets(study: Study) -> list[ArithmeticSheet]:
    """The topics' sheets, and then those of the watched rows."""
    report = study.steps[-1]
    sheets = [
        ArithmeticSheet(subject, partial(topic.arithmetic, report.snapshot, subject))
        for topic in study.topics
        for subject in topic.subjects(report.snapshot)
    ]
    return sheets + [ArithmeticSheet(row.label, partial(_row_blocks, study, row), row) for row in report.rows]


def lattice(study: Study, row: ReportRow) -> Sequence[Block]:
    """The lattice of ATMS environments, if the lesson is about default logic and the row holds in some extensions."""
    if "default" in study.lesson.reasoners and row.cells["default"].belief == "some":
        return study.steps[-1].snapshot.view("default", "lattice", [row.variable])
    return []


def account(study: Study, reasoner: str, row: ReportRow) -> Iterator[Block]:
    """One reasoner's working of one row, without a heading. For probability, the steps replace the summary."""
    snapshot = study.steps[-1].snapshot
    if reasoner == "bayes":
        with suppress(Problem):  # the reasoner's own account tells of it
            try:
                yield from worked_probability(snapshot, row.variable, row.value)
                return
            except NotDerived as reason:
                yield Paragraph(str(reason))
    yield from snapshot.explain(reasoner, row.variable, row.value)


def _row_blocks(study: Study, row: ReportRow) -> list[Block]:
    panel = study.steps[-1].snapshot.panel
    blocks: list[Block] = []
    if drawn := lattice(study, row):
        blocks += [Heading(panel.column("default").kind.views["lattice"]), *drawn]
    for name in study.reasoner_order:
        blocks += [Heading(f"{panel.column(name).title}: {row.label}"), *account(study, name, row)]
    return blocks
