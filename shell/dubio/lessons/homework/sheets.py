"""The question sheet and the key. The sheet has no title of a lesson and no result, since either tells the answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dubio.lessons.homework.numbers import NumberPattern
from dubio.lessons.homework.variants import NoVariant, variant
from dubio.lessons.lesson import Study
from dubio.lessons.parts import LessonParts
from dubio.lessons.slides import retractions, row_workings, rule_diagram, sentences, topic_workings
from dubio.model.document import Block, Document, Grid, Heading, Item, Outline, Paragraph
from dubio.support.progress import progress

_BLANK = "." * 14
_CONVENTIONS = {  # by reasoner
    "bayes": "Probability: each rule fires by its strength, independently of the others. A prior that is not listed is "
    "0, or is that of something given.",
    "cf": "Certainty factors: as in EMYCIN. Where there are only “causes” rules or tables, each answer is a rule of "
    "its own, as strong as the change that it alone makes to the probability.",
    "default": "Default logic: say whether it holds in all, some or none of the extensions, or that there are none.",
}


class Homework(NamedTuple):
    sheet: Document
    key: Document
    remarks: Sequence[str]  # for the teacher, on any lesson that has kept its own numbers


def set_homework(studies: Sequence[Study], seed: int) -> Homework:
    """A problem for each lesson, with the numbers of this seed."""
    reasoners = {name for study in studies for name in study.reasoner_order}
    sheet: list[Block] = [Outline([Item(text) for name, text in _CONVENTIONS.items() if name in reasoners])]
    key: list[Block] = []
    remarks = []
    for number, study in enumerate(studies, 1):
        try:
            with progress(f"Drawing numbers for problem {number}"):
                drawn = variant(study, seed)
            moral = " ".join(filter(NumberPattern(study).keeps_true, sentences(study.lesson.moral)))
        except NoVariant as reason:
            drawn, moral = study, study.lesson.moral
            remarks.append(f"Problem {number} has the lesson's own numbers: {reason}.")
        parts = LessonParts(drawn, drawn.first_parameter)
        sheet += [Heading(f"Problem {number}"), *_problem(parts)]
        key += [Heading(f"Problem {number}: {study.title}"), *_solution(parts, number, moral)]
    return Homework(Document(f"Homework, sheet {seed}", sheet), Document(f"Key to sheet {seed}", key), remarks)


def _problem(parts: LessonParts) -> Iterator[Block]:
    study, report = parts.study, parts.study.steps[-1]
    yield from parts.story()
    yield rule_diagram(study)
    yield from parts.rules()
    if report.snapshot.answers:
        yield from parts.given()
    yield Paragraph(f"(a) {study.lesson.predict}")
    yield Paragraph("(b) Work out each entry, and show your steps:")
    yield Grid(
        ["", *(column.title for column in report.columns)],
        [[row.label, *[_BLANK] * len(report.columns)] for row in report.rows],
    )
    for topic in study.topics:
        tables = [block for block in topic.findings(report.snapshot) if isinstance(block, Grid)]
        for table in tables[-1:]:
            yield Grid(table.header, [[name, *[_BLANK] * len(cells)] for name, *cells in table.rows])
    yield Paragraph("(c) What do the results show, and why does it happen?")


def _solution(parts: LessonParts, number: int, moral: str) -> Iterator[Block]:
    study = parts.study
    yield from parts.result()
    if len(study.steps) > 1:
        yield from parts.history()
    yield from retractions(study)
    by_row = (working for row in study.steps[-1].rows for working in row_workings(study, row).values())
    for working in [*by_row, *topic_workings(study).values()]:
        yield Heading(f"Problem {number}, {working.title}")
        yield from working.blocks
    if moral:
        yield Heading(f"Problem {number}, what it shows")
        yield Paragraph(moral)
