"""A lesson's five stages, and what the page says at each."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from dubio.lessons import pages
from dubio.lessons.arithmetic import arithmetic_sheets
from dubio.lessons.lesson import Study
from dubio.model.document import Block, Heading, Paragraph
from dubio.report.table import Report


class LessonStage(IntEnum):
    """Guess the outcome, see the answers come in, read the arithmetic, change a number, and draw the moral."""

    PREDICT = 0
    REVEAL = 1
    ARITHMETIC = 2
    CHANGE = 3
    MORAL = 4

    @property
    def key(self) -> str:
        """The key that jumps to this stage: its initial."""
        return self.name[0].lower()


class Bookmark(NamedTuple):
    """Where the learner is in a lesson. This is all that decides what the page says."""

    study: Study
    stage: LessonStage = LessonStage.PREDICT
    revealed: int = 0  # how many of the answers
    sheet: int = 0  # of the arithmetic: the one that is shown
    guess: float | None = None


class StagePage(NamedTuple):
    """A page with all its reasoning done, so that showing it does none."""

    stage: LessonStage
    report: Report
    blocks: Sequence[Block]
    topic_sheets: int  # how many sheets of arithmetic come before those of the rows


def page_at(bookmark: Bookmark) -> StagePage:
    """This reasons, and so belongs in the background."""
    steps = bookmark.study.steps
    if bookmark.stage is LessonStage.PREDICT:
        report = steps[0]
    elif bookmark.stage is LessonStage.REVEAL:
        report = steps[bookmark.revealed]
    else:
        report = steps[-1]
    _ = report.rows, report.disagreements  # the report keeps them
    topic_sheets = len(arithmetic_sheets(bookmark.study)) - len(report.rows)
    return StagePage(bookmark.stage, report, list(_blocks(bookmark, report)), topic_sheets)


def _blocks(bookmark: Bookmark, report: Report) -> Iterator[Block]:
    study = bookmark.study
    match bookmark.stage:
        case LessonStage.PREDICT:
            yield Paragraph(study.lesson.story)
            yield pages.rules_grid(study)
            yield from pages.changes(study)
        case LessonStage.REVEAL:
            yield from pages.score(study, bookmark.guess if report is study.steps[-1] else None)
            yield pages.history(study, bookmark.revealed)
            yield from pages.remarks(study, report)
            yield from pages.changes(study)
            if coming := list(study.scenario.answers)[bookmark.revealed :]:
                yield Heading(f"Next: {study.scenario.kb.variables[coming[0]].prompt}")
        case LessonStage.ARITHMETIC:
            sheets = arithmetic_sheets(study)
            yield from sheets[bookmark.sheet % len(sheets)].blocks()
        case LessonStage.CHANGE:
            yield from pages.remarks(study, report)
        case LessonStage.MORAL:
            yield Paragraph(study.lesson.moral)
            yield from pages.changes(study)
            yield from pages.remarks(study, report)
