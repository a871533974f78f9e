"""What a lesson says: the pieces of its pages, on screen and in exports, and its JSON."""

from collections.abc import Iterator, Sequence

from dubio.authoring.parameters import Certainty, Prior, Scenario
from dubio.consultation.panel import Column
from dubio.disagreement.telling import by_cause, statement
from dubio.lessons.lesson import Study
from dubio.model.document import Block, Document, Grid, Heading, Paragraph
from dubio.reasoners.beliefs import Scale
from dubio.report.document import answers_given
from dubio.report.table import Report
from dubio.support.wording import amount, percent


def contents(studies: Sequence[Study]) -> Document:
    """The list of the bundled lessons."""
    rows = [[str(number), study.name.partition("-")[2], study.title] for number, study in enumerate(studies, 1)]
    return Document("Pitfalls", [Grid(["", "Name", "Lesson"], rows), Paragraph("Open one with: dubio pitfalls NAME")])


def as_json(study: Study) -> dict[str, object]:
    """A lesson as its file has it, without any result."""
    kb, lesson = study.original.kb, study.lesson
    return {
        "name": study.name,
        "title": study.title,
        "file": kb.files[0],
        "story": lesson.story,
        "predict": lesson.predict,
        "moral": lesson.moral,
        "answers": {name: answer.written(kb.variables[name]) for name, answer in study.original.answers.items()},
        "watch": [str(literal) for literal in lesson.watch],
        "compare": list(lesson.compare),
        "paths": list(lesson.paths),
    }


def rules_grid(study: Study) -> Grid:
    """The numbers that a learner predicts from: the rules, the tables, the priors that will count, and the prices."""
    scenario = study.scenario
    rows = []
    for parameter in study.parameters:
        if isinstance(parameter, Certainty):
            continue
        subject = parameter.subject
        if isinstance(parameter, Prior):
            if not _prior_counts(parameter, scenario):
                continue
            if scenario.kb.view("bayes").parents[parameter.name]:  # the prior of an effect is its leak
                subject += ", when no rule fires"
        rows.append([parameter.tag, subject, parameter.text(scenario)])
    if study.lesson.compare:
        costs = study.steps[0].snapshot.panel.costs
        rows += [["cost", name, amount(costs[name])] for name in study.lesson.compare]
    rows += [["utility", str(utility.when), amount(utility.amount)] for utility in scenario.kb.utilities]
    return Grid(["", "", ""], rows)


def changes(study: Study) -> Iterator[Block]:
    """A paragraph on what the learner has changed, if anything."""
    if study.changed:
        phrases = (f"{p.title} from {p.text(study.original)} to {p.text(study.scenario)}" for p in study.changed)
        yield Paragraph(f"Changed: {'; '.join(phrases)}.")


def history(study: Study, revealed: int) -> Grid:
    """A table of how each of the first answers has moved the first of the watched rows, and the lesson's topics."""
    steps = study.steps[: revealed + 1]
    last = steps[-1]
    answers = ["no answer", *(f"{variable.prompt} {text}" for variable, text in answers_given(last.snapshot))]
    rows = [
        [
            answer,
            *(cell.text for cell in step.rows[0].cells.values()),
            *(t.outcome(step.snapshot) for t in study.topics),
        ]
        for answer, step in zip(answers, steps, strict=True)
    ]
    titles = [*(column.title for column in last.columns), *(topic.title for topic in study.topics)]
    return Grid([f"{last.rows[0].label}, after", *titles], rows)


def remarks(study: Study, report: Report) -> Iterator[Block]:
    """The topics' findings. Then, for each reasoner, its disagreements with probability by cause, and its notes."""
    for topic in study.topics:
        yield from topic.findings(report.snapshot)
    places = {(row.variable, row.value): place for place, row in enumerate(report.rows)}
    in_row_order = sorted(report.disagreements, key=lambda d: places.get((d.variable, d.value), len(places)))
    groups = by_cause(sorted(in_row_order, key=lambda found: study.reasoner_order.index(found.reasoner)))
    for name in study.reasoner_order:
        causes_told = set()
        for group in groups:
            cause = group[0].causes[0].code if group[0].causes else None
            if group[0].reasoner == name and cause not in causes_told:
                causes_told.add(cause)
                yield Paragraph(f"≠ {statement(group)}")
        title = report.snapshot.panel.columns[name].title
        yield from (Paragraph(note) for note in report.notes if note.startswith(f"{title}: "))


def guess_text(guess: float, report: Report) -> str:
    """A learner's guess, on the scale of the column that it is compared with."""
    return percent(guess) if _guessed_column(report).scale is Scale.PROBABILITY else f"{guess:.2f}"


def score(study: Study, guess: float | None) -> Iterator[Block]:
    """The learner's guess, if any, beside the result of the lesson as written, for which it was made."""
    if guess is None:
        return
    report = (study.reset() if study.changed else study).steps[-1]
    row, column = report.rows[0], _guessed_column(report)
    title = f"{column.title} before your changes" if study.changed else column.title
    yield Heading(f"You guessed {guess_text(guess, report)} for '{row.label}'. {title}: {row.cells[column.name].text}.")


def _prior_counts(prior: Prior, scenario: Scenario) -> bool:
    """Whether a prior is worth listing: it is not zero, and not that of a root which an answer will override."""
    overridden = prior.name in scenario.answers and not scenario.kb.parents[prior.name]
    return not overridden and prior.read(scenario) > 0


def _guessed_column(report: Report) -> Column:
    """The column that a learner's guess is compared with: the first that has a number for the first row."""
    cells = report.rows[0].cells
    numeric = (c for c in report.columns if c.scale is not Scale.WORD and cells[c.name].belief is not None)
    return next(numeric, report.columns[0])
