"""A lesson part by part, as blocks from which to make a handout, slides or a homework sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from dubio.authoring.parameters import Parameter
from dubio.lessons import pages
from dubio.lessons.arithmetic import arithmetic_sheets, lattice
from dubio.lessons.close_up import sweep_views
from dubio.lessons.lesson import Study
from dubio.model.document import Block, Document, Heading, Paragraph
from dubio.report.document import hypothesis_blocks
from dubio.report.table import Report
from dubio.support.wording import listing


@dataclass(frozen=True)
class LessonParts:
    """The parts of a lesson, with the learner's changes. Each is worked out when it is asked for.

    The story, the question and the moral are the file's prose. Every figure in the other parts comes from the study.
    """

    study: Study
    swept: Parameter

    def story(self) -> list[Block]:
        return [Paragraph(self.study.lesson.story)]

    def rules(self) -> list[Block]:
        """All the numbers that are needed to work the result out."""
        return [pages.rules_grid(self.study)]

    def question(self) -> list[Block]:
        return [Paragraph(self.study.lesson.predict)]

    def given(self) -> list[Block]:
        """A sentence that states the answers, with their certainties."""
        phrases = list(_answer_phrases(self.study.steps[-1]))
        return [Paragraph(f"Given {listing(phrases, most=len(phrases)) or 'nothing'}.")]

    def history(self) -> list[Block]:
        """The first watched row, and the topics, after each answer in turn."""
        return [pages.history(self.study, len(self.study.steps) - 1)]

    def result(self) -> list[Block]:
        """The table of the watched rows, the topics' findings, and why the reasoners disagree."""
        report = self.study.steps[-1]
        return [*hypothesis_blocks(report, report.rows), *pages.remarks(self.study, report)]

    def arithmetic(self) -> list[Document]:
        """The topics' sheets or, without any, a sheet for the first watched row of each variable."""
        sheets = arithmetic_sheets(self.study)
        firsts = {sheet.row.variable: sheet for sheet in reversed(sheets) if sheet.row}
        chosen = [s for s in sheets if s.row is None] or [s for s in sheets if s.row and firsts[s.row.variable] is s]
        return [Document(sheet.title, sheet.blocks()) for sheet in chosen]

    def plots(self) -> list[Block]:
        """The sweep of the parameter: its plots, and then a sentence for each reasoner that gives words."""
        study, sweep = self.study, self.study.sweep(self.swept)
        return [*sweep.plots(self.swept.read(study.scenario), study.reasoner_order), *sweep.words()]

    def moral(self) -> list[Block]:
        return [Paragraph(self.study.lesson.moral)]


def as_document(study: Study, swept: Parameter) -> Document:
    """A whole lesson as one text, with the learner's changes and the sweep of one parameter."""
    parts = LessonParts(study, swept)
    slides: dict[str, Sequence[Block]] = {
        "The story": parts.story(),
        "The rules": [*parts.rules(), *pages.changes(study)],
        "Predict": parts.question(),
        "The answers, one by one": parts.history(),
        "The result": [*parts.result(), *(block for sheet in parts.arithmetic() for block in sheet.blocks)],
        f"Changing the {swept.title}": parts.plots(),
        "The moral": parts.moral(),
    }
    blocks: list[Block] = []
    for heading, slide in slides.items():
        blocks += [Heading(heading), *slide]
    return Document(study.title, blocks)


def one_picture(parts: LessonParts) -> Document:
    """A lesson in one picture: the answers, the table of results, the main remark, and the lattice or the sweep."""
    study, report = parts.study, parts.study.steps[-1]
    table = next(hypothesis_blocks(report, report.rows))
    main_remark = islice(pages.remarks(study, report), 2 if study.topics else 1)
    drawn = [] if study.changed else lattice(study, report.rows[0])  # after a change, the sweep matters more
    drawn = drawn or [*sweep_views(study, parts.swept).main[:2], *study.sweep(parts.swept).words()]
    blocks = [*parts.given(), *pages.changes(study), table, *main_remark, *drawn]
    return Document(study.title, blocks)


def _answer_phrases(report: Report) -> Iterator[str]:
    for name, answer in report.snapshot.answers.items():
        for value, certainty in answer.certainties:
            literal = report.snapshot.kb.variables[name].literal(value)
            yield f"{literal} ({certainty:g})" if certainty < 1 else str(literal)
