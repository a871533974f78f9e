"""A report as a document, for the terminal, a ticket or a slide."""

from collections.abc import Iterator, Sequence
from itertools import islice

from dubio.consultation.history import repairs_tried
from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement.telling import statements
from dubio.model.answers import Answer
from dubio.model.document import Bars, Block, Document, Grid, Heading, Item, Outline, Paragraph
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Scale
from dubio.report.decisions import decision_blocks
from dubio.report.repairs import repair_blocks
from dubio.report.table import SOMETHING_ELSE_KEY, Report, ReportRow, full_label
from dubio.report.time import time_blocks
from dubio.report.verdict import advice_sentences, doubt_sentence, lead_title, ruled_out_sentence
from dubio.support.wording import amount, marked, plural

_DEFAULT_LEGEND = "all, some, none: in how many extensions it follows by default. Strengths and leaks are not weighed."
_SOMETHING_ELSE_LEGEND = "Something else is a fault that the rules lack; the other rows assume that there is none."
_MOST_DISAGREEMENTS = 5
_MOST_QUESTIONS = 5


def as_document(report: Report, most: int | None = 12, chart: bool = False) -> Document:
    """The whole report, with the `most` leading hypotheses, or all if None. `chart` adds bars for a figure."""
    snapshot, rows = report.snapshot, leading_rows(report, most)
    blocks: list[Block] = []
    if snapshot.answers or snapshot.kb.utilities or snapshot.panel.past:
        blocks += conclusion_blocks(snapshot)
    blocks += [Heading("Hypotheses"), *hypothesis_blocks(report, rows)]
    if chart:
        blocks += _bar_charts(report, rows)
    blocks += decision_blocks(snapshot)
    blocks += time_blocks(snapshot) if snapshot.kb.temporal else repair_blocks(snapshot)
    if report.disagreements:
        blocks.append(Heading("Where the reasoners disagree"))
        blocks += [Paragraph(f"≠ {text}") for text in statements(report.disagreements, _MOST_DISAGREEMENTS)]
    if report.notes:
        blocks += [Heading("Notes"), Outline([Item(note) for note in report.notes])]
    if snapshot.answers:
        blocks += [Heading("Answers"), answers_grid(snapshot)]
    if not snapshot.conclusion().fixed and (questions := _next_questions(snapshot)):
        blocks += [Heading("Next questions"), _questions_grid(snapshot, questions)]
    return Document(snapshot.kb.title, blocks)


def hypothesis_blocks(report: Report, rows: Sequence[ReportRow]) -> Iterator[Block]:
    """The table of these rows of a report, with a column for each reasoner, and then its legend if it needs one."""
    if not report.rows:
        yield Paragraph("Nothing is diagnosed. Give the faults `hypothesis: true`, or pass --hypothesis NAME.")
        return
    yield _hypothesis_grid(report, rows)
    legend = hypothesis_legend(report, rows)
    if report.prior_marginals and any(row.assumed for row in rows):
        legend.append("* rests on an assumed prior.")
    if legend:
        yield Paragraph(" ".join(legend))


def hypothesis_legend(report: Report, rows: Sequence[ReportRow]) -> list[str]:
    """The sentences that say how to read the reasoners' columns in these rows."""
    legend = []
    if hidden := len(report.table_rows) - len(rows):
        legend.append(f"{plural(hidden, 'more row')} not shown.")
    if report.lead and report.lead not in report.snapshot.panel.columns:
        legend.append("The verdict goes by probability, which is not shown.")
    elif report.lead and len(report.columns) > 1:
        legend.append(f"{lead_title(report.snapshot, report.lead)} leads.")
    if report.something_else is not None:
        legend.append(_SOMETHING_ELSE_LEGEND)
    if any(cell.belief in ("all", "some") for row in rows for cell in row.cells.values()):
        legend.append(_DEFAULT_LEGEND)
    return legend


def answers_given(snapshot: Snapshot, names: Sequence[str] | None = None) -> list[tuple[Variable, str]]:
    """The answered variables, among `names` if there are any, each with its answer as text.

    A fault that is known to be absent because its repair was tried reads "repaired", since the user did not say so.
    For the same reason, an answer that the rule file gives is marked.
    """
    faults = repairs_tried(snapshot.panel.past)
    absent = {fault.variable.name: Answer.certain(1 - fault.repair.value) for fault in faults if fault.removable}
    given = []
    for name in names or snapshot.answers:
        if name in snapshot.answers:
            variable, answer = snapshot.kb.variables[name], snapshot.answers[name]
            said = "repaired" if answer == absent.get(name) else answer.describe(variable)
            given.append((variable, f"{said} (given)" if answer == snapshot.kb.given.get(name) else said))
    return given


def answers_grid(snapshot: Snapshot, names: Sequence[str] | None = None) -> Grid:
    """The `answers_given` as a table, with the lines of the log that gave any of them."""
    given = answers_given(snapshot, names)
    rows = [[variable.prompt, said, snapshot.answers[variable.name].quote] for variable, said in given]
    columns = 3 if any(quote for _, _, quote in rows) else 2
    return Grid(["Question", "Answer", "From the log"][:columns], [row[:columns] for row in rows])


def offered_values(variable: Variable) -> range:
    """The values that a question offers: those that the file lists, and then "none of these" if it is worth showing."""
    count = len(variable.listed)
    return range(count + 1 if variable.offers_none else count)


def bits_text(question: Question) -> str:
    """The bits that a question is expected to tell, as text. Empty where there are no probabilities."""
    if question.bits is None:
        return ""
    return marked("<0.01" if 0 < question.bits < 0.005 else f"{question.bits:.2f}", question.exact)


def value_text(question: Question) -> str:
    """A question's value of perfect information, as text."""
    return amount(question.vpi or 0.0, question.exact)


def leading_rows(report: Report, most: int | None) -> Sequence[ReportRow]:
    """The `most` leading rows. That of something else is among them, wherever it ranks."""
    rows = report.table_rows
    other = report.index_of(SOMETHING_ELSE_KEY)
    if most is None or other is None or other < most:
        return rows[:most]
    return [*rows[: most - 1], rows[other]]


def conclusion_blocks(snapshot: Snapshot) -> Iterator[Block]:
    """The verdict, with why to stop, what to do and all the advice."""
    conclusion = snapshot.conclusion()
    yield Heading(f"{conclusion.status}: {conclusion.headline}")
    if conclusion.stop:
        yield Paragraph(conclusion.stop)
    if conclusion.action:
        yield Paragraph(conclusion.action)
    if advice := advice_sentences(conclusion):
        yield Outline([Item(text) for text in advice])
    if conclusion.doubtful:
        yield Paragraph(f"Check again: {doubt_sentence(snapshot, conclusion.doubtful)}")
    if conclusion.ruled_out:
        yield Paragraph(ruled_out_sentence(conclusion))


def _hypothesis_grid(report: Report, rows: Sequence[ReportRow]) -> Grid:
    columns = [["Hypothesis", *(_label(report, row) for row in rows)]]  # each with its heading first
    if report.prior_marginals:
        columns.append(["At first", *(row.prior_text for row in rows)])
    for column in report.columns:
        columns.append([column.title, *(row.cells[column.name].text for row in rows)])
    if disputed := {(found.variable, found.value) for found in report.disagreements}:
        columns.append(["", *("≠" if (row.variable, row.value) in disputed else "" for row in rows)])
    header, *body = map(list, zip(*columns, strict=True))
    return Grid(header, body)


def _label(report: Report, row: ReportRow) -> str:
    return full_label(report.snapshot.kb, *row.key) if row.among_many else row.label


def _bar_charts(report: Report, rows: Sequence[ReportRow]) -> Iterator[Bars]:
    """A chart for each reasoner that has given numbers."""
    for column in report.columns:
        if column.scale is Scale.WORD or column.name in report.problems:
            continue
        approximate = any("≈" in row.cells[column.name].text for row in rows)
        title = f"{column.title} (approximate)" if approximate else column.title
        lowest = -1.0 if column.scale is Scale.CHANGE else 0.0
        bars = [(row.label, row.cells[column.name].strength) for row in rows if row.cells[column.name].text]
        yield Bars(title, bars, (lowest, 1.0))


def _next_questions(snapshot: Snapshot) -> list[Question]:
    """The best few questions, leaving out those that are known to tell nothing."""
    useful = (q for q in snapshot.questions() if q.bits is None or q.worth > 0 or q.vpi)
    return list(islice(useful, _MOST_QUESTIONS))


def _questions_grid(snapshot: Snapshot, questions: Sequence[Question]) -> Grid:
    header = ["Question", "Name", "Bits", "Cost"]
    rows = [[snapshot.kb.variables[q.variable].prompt, q.variable, bits_text(q), f"{q.cost:g}"] for q in questions]
    if any(question.vpi is not None for question in questions):
        header.append("Value")
        for row, question in zip(rows, questions, strict=True):
            row.append(value_text(question))
    return Grid(header, rows)
