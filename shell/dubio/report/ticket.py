"""The ticket for a case that is over: what was found, what was done and what was seen, without the reasoning."""

from collections.abc import Sequence

from dubio.consultation.closure import Closure, TrueFault
from dubio.consultation.consultation import Consultation
from dubio.model.document import Block, Document, Heading, Item, Outline, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.report.closure import closure_details, closure_headline
from dubio.report.document import answers_grid, as_document
from dubio.report.repairs import repair_items
from dubio.report.table import full_report
from dubio.support.wording import introduced


def ticket(consultation: Consultation) -> Document | None:
    """The ticket of a case that is closed, or whose repair has worked. None for any other."""
    snapshot, closure, fixed = consultation.snapshot, consultation.closure, consultation.fixed_fault()
    blocks: list[Block]
    if closure:
        blocks = _closure_blocks(closure)
        faults = closure.faults
    elif fixed:
        blocks = [Heading(f"Fixed: {fixed.label}")]
        faults = (fixed,)
    else:
        return None
    if repairs := repair_items(snapshot):
        blocks += [Heading("What was done"), Outline(repairs)]
    # That the mended fault was present is the finding, and not something that was seen.
    if seen := [name for name in snapshot.answers if fixed is None or name != fixed.variable]:
        blocks += [Heading("What was found"), answers_grid(snapshot, seen)]
    if advice := _advice(snapshot.kb, faults):
        blocks += [Heading("Advice"), Outline(advice)]
    return Document(snapshot.kb.title, blocks)


def ticket_or_report(consultation: Consultation, patience: float) -> Document:
    """What an export holds: the ticket of a case that is over, or else the full report."""
    return ticket(consultation) or as_document(full_report(consultation.snapshot, patience=patience))


def _closure_blocks(closure: Closure) -> list[Block]:
    return [Heading(f"Closed: {closure_headline(closure)}"), *map(Paragraph, closure_details(closure))]


def _advice(kb: RuleBase, faults: Sequence[TrueFault]) -> list[Item]:
    """The advice for each of the faults that the base still has."""
    items = []
    for fault in faults:
        variable = kb.variables.get(fault.variable)
        if variable and fault.value in variable.values:
            advice = variable.advice_for(variable.index(fault.value))
            if advice:
                items.append(Item(introduced(f"{fault.label}:", advice)))
    return items
