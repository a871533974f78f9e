"""How each reasoner came to a belief."""

from functools import partial

from dubio.consultation.runner import run_within
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Document, Heading, Paragraph
from dubio.reasoners.problem import Problem
from dubio.report.board.sections import probability_section
from dubio.report.fit import fit_blocks
from dubio.report.query_labels import hypothesis_value
from dubio.report.table import SOMETHING_ELSE, ReportRow, full_label, full_report


def how_document(snapshot: Snapshot, name: str, value: int, patience: float | None = None) -> Document:
    """How the findings fit one value, and each reasoner's own account of its belief in it.

    A reasoner that takes more than `patience` seconds is left behind.
    """
    blocks: list[Block] = list(fit_blocks(snapshot, name, value))
    for reasoner, column in snapshot.panel.columns.items():
        account = run_within(column, partial(_account, snapshot, reasoner, name, value), patience)
        blocks.append(Heading(column.title))
        blocks += [Paragraph(str(account))] if isinstance(account, Problem) else account
    return Document(f"How: {full_label(snapshot.kb, name, value)}", blocks)


def _account(snapshot: Snapshot, reasoner: str, name: str, value: int) -> list[Block]:
    """A reasoner's own account, followed for the probability model by its arithmetic."""
    account = list(snapshot.explain(reasoner, name, value))
    return account + probability_section(snapshot, name, value) if reasoner == "bayes" else account


def row_document(snapshot: Snapshot, row: ReportRow, patience: float) -> Document:
    """The accounts of one row of the table, which may be that of something else."""
    if not row.variable:
        return _something_else_document(snapshot)
    return how_document(snapshot, row.variable, row.value, patience)


def _something_else_document(snapshot: Snapshot) -> Document:
    paragraphs = [
        "This is the probability that the fault is none that these rules know. It rises as the known faults are "
        "ruled out while the complaint stands. The other rows take it that the rules know every fault.",
        f"If it comes to lead, the case is handed on. {snapshot.kb.otherwise}".rstrip(),
    ]
    return Document(f"How: {SOMETHING_ELSE}", [Paragraph(text) for text in paragraphs])


def belief_named(snapshot: Snapshot, text: str, patience: float) -> tuple[str, int]:
    """The variable and value that `NAME=VALUE` names. A bare name stands for yes, or for the value that ranks first.

    A value of a hypothesis may also stand alone, by its name or its label.
    """
    if text not in snapshot.kb.variables and (alone := hypothesis_value(snapshot.kb, text)):
        return alone
    if text in snapshot.kb.variables:  # a name may itself hold an equals sign
        name, value = text, ""
    else:
        name, _, value = text.partition("=")
    variable = snapshot.kb.variable(name)
    if value or variable.yes_no:
        return variable.name, variable.index(value or "yes")
    report = full_report(snapshot, [variable.name], patience)
    leader = min(report.rows, key=report.rank)
    return variable.name, leader.value
