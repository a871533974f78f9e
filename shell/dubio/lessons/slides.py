"""Lessons as a lecture. The question has a slide of its own, and no result comes before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from dubio.authoring.graph.diagrams import as_logic_diagram
from dubio.authoring.graph.rule_graph import RuleGraph
from dubio.authoring.parameters import Parameter
from dubio.lessons import pages
from dubio.lessons.arithmetic import account, arithmetic_sheets, lattice
from dubio.lessons.close_up import sweep_views
from dubio.lessons.lesson import Study, lesson_files
from dubio.lessons.parts import LessonParts, as_document, one_picture
from dubio.model.document import Block, Chapter, Diagram, Document, Heading, Lecture, Paragraph, Plot
from dubio.render.writing import Deck
from dubio.report.document import answers_given
from dubio.report.table import ReportRow
from dubio.support.wording import quoted

_COURSE_TITLE = "Pitfalls of reasoning under uncertainty"
_MOST_EDGES_RECALLED = 9  # in a graph that is shown again under the question
_SENTENCE_END = re.compile(r"(?<=[a-z\d%\")][.?!]) +(?=[A-Z])")


def as_lecture(studies: Sequence[Study]) -> Lecture:
    """A chapter for each lesson, in the order given."""
    return Lecture(_COURSE_TITLE, [_chapter(LessonParts(study, study.first_parameter)) for study in studies])


def as_deck(study: Study, swept: Parameter) -> Deck:
    """One lesson in every form that an export may take, with the learner's changes and the sweep of one parameter."""
    parts = LessonParts(study, swept)
    text = as_document(study, swept)
    return Deck(text.title, text.blocks, lambda: Lecture(study.title, [_chapter(parts)]), one_picture(parts))


def numbered_title(study: Study) -> str:
    """A lesson's title, after its number in the course if it is a bundled one."""
    numbers = {str(path): number for number, path in enumerate(lesson_files().values(), 1)}
    number = next((numbers[file] for file in study.original.kb.files[:1] if file in numbers), None)
    return f"{number}. {study.title}" if number else study.title


def rule_diagram(study: Study) -> Diagram:
    """The rules that are switched on, as a graph."""
    return as_logic_diagram(RuleGraph.of(study.scenario.active_base()))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def topic_workings(study: Study) -> dict[str, Document]:
    """The arithmetic of the lesson's topics, by subject."""
    documents = {}
    for sheet in arithmetic_sheets(study):
        if sheet.row is None:
            heading, *blocks = sheet.blocks()
            assert isinstance(heading, Heading)
            documents[sheet.title] = Document(heading.text, blocks)
    return documents


def row_workings(study: Study, row: ReportRow) -> dict[str, Document]:
    """Each reasoner's working of a row. Default logic has no arithmetic, so it is left to the lessons about it."""
    panel = study.steps[-1].snapshot.panel
    return {
        name: Document(f"{panel.column(name).title}: {row.label}", list(account(study, name, row)))
        for name in study.reasoner_order
        if name != "default" or _is_about_defaults(study)
    }


def retractions(study: Study) -> Iterator[Paragraph]:
    """In a lesson on default logic, a sentence for each answer that takes the first watched row back."""
    if not _is_about_defaults(study):
        return
    for before, after in pairwise(study.steps):
        beliefs = [step.rows[0].cells["default"].belief for step in (before, after)]
        if beliefs == ["all", "none"]:
            variable, said = answers_given(after.snapshot)[-1]
            yield Paragraph(
                f"{quoted([after.rows[0].label])} held in every extension. After “{variable.prompt} {said}” it holds "
                "in none: one more fact has withdrawn a conclusion."
            )


def _chapter(parts: LessonParts) -> Chapter:
    study = parts.study
    diagram = rule_diagram(study)
    reminder = [replace(diagram, caption="")] if len(diagram.edges) <= _MOST_EDGES_RECALLED else []
    slides = [
        Document("The story", _point_by_point(study.lesson.story)),
        Document("The rules", [diagram, *parts.rules(), *pages.changes(study)]),
        Document("Predict", [*parts.question(), *(parts.given() if _has_hedges(study) else []), *reminder]),
        *_answers_one_by_one(parts),
        *_result_and_arithmetic(parts),
        *_sweep(parts),
        Document("The moral", _point_by_point(study.lesson.moral)),
    ]
    return Chapter(numbered_title(study), [slide for slide in slides if slide.blocks])


def _point_by_point(prose: str) -> list[Block]:
    return [Paragraph(sentence) for sentence in sentences(prose) if sentence]


def _has_hedges(study: Study) -> bool:
    return any(certainty < 1 for answer in study.scenario.answers.values() for _, certainty in answer.certainties)


def _is_about_defaults(study: Study) -> bool:
    return "default" in study.lesson.reasoners


def _answers_one_by_one(parts: LessonParts) -> Iterator[Document]:
    """The table of what each answer does, where that tells more than the result."""
    study = parts.study
    if withdrawn := list(retractions(study)):
        yield Document("A conclusion is withdrawn", [*parts.history(), *withdrawn])
    elif len(study.steps) > 2 or (study.topics and len(study.steps) > 1):
        yield Document("The answers, one by one", parts.history())


def _result_and_arithmetic(parts: LessonParts) -> Iterator[Document]:
    """Where the point is that there are several extensions, those and their lattice come before any number."""
    study, report = parts.study, parts.study.steps[-1]
    by_topic = _chief_topic_workings(study)
    workings = by_topic or row_workings(study, report.rows[0])
    if drawn := lattice(study, report.rows[0]):
        yield Document("The extensions", list(account(study, "default", report.rows[0])))
        yield Document(report.snapshot.panel.column("default").kind.views["lattice"], drawn)
        workings.pop("default", None)
    yield Document("The result", parts.result())
    yield from workings.values()
    if not by_topic:
        yield from _rivals_workings(study)


def _rivals_workings(study: Study) -> Iterator[Document]:
    """The working of a row that the first is set against, by each reasoner that tells the two apart.

    Such a row is as likely as the first, or is wrongly ranked above it.
    """
    report = study.steps[-1]
    first, *others = report.rows
    misranked = {(found.variable, found.value) for found in report.disagreements if found.ranking}
    lead = report.columns[0].name
    for row in others:
        if row.variable != first.variable and (row.key in misranked or row.cells[lead].text == first.cells[lead].text):
            workings = row_workings(study, row)
            yield from (each for name, each in workings.items() if row.cells[name].text != first.cells[name].text)
            return


def _chief_topic_workings(study: Study) -> dict[str, Document]:
    """Of questions that are all worked alike, a lecture needs only the first and the best."""
    workings = topic_workings(study)
    best = {topic.outcome(study.steps[-1].snapshot) for topic in study.topics} & workings.keys()
    if not best:
        return workings
    first = next(iter(workings))
    return {subject: working for subject, working in workings.items() if subject == first or subject in best}


def _sweep(parts: LessonParts) -> Iterator[Document]:
    """The two chief plots, under what default logic says if the lesson is about it, and then any close-up."""
    study, swept = parts.study, parts.swept
    views = sweep_views(study, swept)
    words = study.sweep(swept).words() if _is_about_defaults(study) else []
    yield Document(f"Changing the {swept.title}", [*words, *map(_with_mark_named, views.main[:2])])
    yield Document(f"A closer look near {swept.text(study.scenario)}", list(map(_with_mark_named, views.close_up[:2])))


def _with_mark_named(plot: Plot) -> Plot:
    return replace(plot, x_label=f"{plot.x_label} (here {plot.mark:g})")
