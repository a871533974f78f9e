"""The commands that open a document: an explanation, a reasoner's view, the report or the help."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from dubio.consultation.runner import PATIENCE
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement.find import Disagreement
from dubio.disagreement.telling import statements
from dubio.model.document import Block, Document, Heading, Item, Outline, Paragraph
from dubio.model.errors import Location
from dubio.report.decision_tree import decision_tree
from dubio.report.document import as_document
from dubio.report.how import row_document
from dubio.report.logs import with_quote
from dubio.report.rule import rule_document
from dubio.report.table import full_report
from dubio.report.ticket import ticket_or_report
from dubio.report.why import why_document
from dubio.tui.consult.action_prompts import DecisionPrompt
from dubio.tui.consult.help import help_document
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.consult.workbench import edit_at
from dubio.tui.widgets.dialogs import Finder, ListEntry
from dubio.tui.widgets.documents import DocumentScreen
from dubio.tui.widgets.exporting import ExportDialog

SHORT_PATIENCE = 5.0  # seconds for which a document waits for a reasoner that may be hanging


def why(screen: ConsultationScreen) -> None:
    """Explains the question in view. For a decision that is the tree, and without a question it is the report."""
    snapshot = screen.controller.snapshot
    name = screen.variable_in_view
    if isinstance(screen.card.prompt, DecisionPrompt) and screen.focused is screen.table:
        tree(screen)
    elif name:
        if name in snapshot.answers:  # it is explained as though it were still open
            snapshot = snapshot.supposing({other: given for other, given in snapshot.answers.items() if other != name})
        _open(screen, partial(why_document, snapshot, name), about=name)
    elif screen.controller.outlook:
        report(screen)


def how(screen: ConsultationScreen) -> None:
    """Shows each reasoner's account of the selected hypothesis."""
    snapshot, shown = screen.controller.snapshot, screen.controller.report
    row = screen.table.selected
    if row is None or (row.variable and row.variable not in snapshot.kb.variables):
        return
    all_answered = shown and shown.snapshot is snapshot and shown.complete and not shown.problems
    patience = PATIENCE if all_answered else SHORT_PATIENCE
    _open(screen, partial(row_document, snapshot, row, patience), about=row.variable)


def choose_rule(screen: ConsultationScreen) -> None:
    """Lists the rules, to explain why one fired or did not."""
    from dubio.report.rule import rules_as_written

    rules = rules_as_written(screen.controller.consultation.base)
    entries = [ListEntry(rule.text, rule.id, partial(_why_fired, screen, rule.id)) for rule in rules]
    if entries:
        screen.app.push_screen(Finder("Why did which rule fire, or not?", entries))
    else:
        screen.controller.remark("This base has no rules, only priors and tables.")


def tree(screen: ConsultationScreen) -> None:
    _open(screen, partial(decision_tree, screen.controller.snapshot))


def sensitivity(screen: ConsultationScreen) -> None:
    from dubio.authoring.sensitivity.analysis import document

    _open(screen, partial(document, screen.controller.snapshot))


def extensions(screen: ConsultationScreen) -> None:
    """Shows the view named `extensions`, of every reasoner in use that has one."""
    _open(screen, partial(_extensions_document, screen.controller.snapshot))


def view_entries(screen: ConsultationScreen) -> Iterator[ListEntry]:
    """The command palette's entry for each view of each plug-in in use. No key is bound to those."""
    snapshot = screen.controller.snapshot
    for column in snapshot.panel.columns.values():
        if column.plug_in:
            for name, title in column.kind.views.items():
                make = partial(_view_document, snapshot, column.name, name)
                yield ListEntry(f"{column.title}: {title}", "", partial(_open, screen, make), f"{name} view")


def report(screen: ConsultationScreen) -> None:
    _open(screen, partial(_report_document, screen.controller.snapshot))


def export(screen: ConsultationScreen) -> None:
    controller = screen.controller
    make = partial(ticket_or_report, controller.consultation, SHORT_PATIENCE)
    screen.app.push_screen(ExportDialog(make, controller.snapshot.kb.title, controller.file))


def notes(screen: ConsultationScreen) -> None:
    """Shows all that the screen has no room for: the card's text, the lines of logs, the notes, the disagreements."""
    card = screen.card.prompt.in_full() if screen.card.is_current else []
    texts = [note.text for note in screen.notes.notes if not note.text.startswith("≠")]
    _open(screen, partial(_notes_document, screen.controller.snapshot, card, texts, screen.table.disagreements))


def show_help(screen: ConsultationScreen) -> None:
    _open(screen, partial(help_document, screen.controller.snapshot.panel, screen.controller.file.path))


def _open(screen: ConsultationScreen, make: Callable[[], Document], about: str | None = None) -> None:
    """Shows a document. On a line that speaks of no rule, `e` opens the variable that the document is `about`."""
    controller = screen.controller
    fallback = controller.snapshot.kb.variables[about].location if about else controller.watcher.error_location
    rule_at = {rule.location: rule.id for rule in controller.consultation.base.rules if rule.location}

    def edit(location: Location | None) -> None:
        edit_at(screen, location or fallback)

    def explainer(location: Location) -> Callable[[], None] | None:
        return partial(_why_fired, screen, rule_at[location]) if location in rule_at else None

    screen.app.push_screen(DocumentScreen(make, edit, explainer))


def _why_fired(screen: ConsultationScreen, rule_id: str) -> None:
    make = partial(rule_document, screen.controller.consultation.base, screen.controller.snapshot, rule_id)
    screen.app.push_screen(DocumentScreen(make, partial(edit_at, screen)))


def _report_document(snapshot: Snapshot) -> Document:
    return as_document(full_report(snapshot, patience=SHORT_PATIENCE))


def _notes_document(
    snapshot: Snapshot, card: Sequence[Block], notes: Sequence[str], disagreements: Sequence[Disagreement]
) -> Document:
    quoted = [(snapshot.kb.variables[name], answer) for name, answer in snapshot.answers.items() if answer.quote]
    from_log = [f"{variable.title}: {with_quote(variable, answer)}" for variable, answer in quoted]
    sections = {
        "From the log": from_log,
        "Notes": [text for text in notes if text not in from_log],
        "Where the reasoners disagree": statements(disagreements),
    }
    blocks = list(card)
    for heading, texts in sections.items():
        if texts:
            blocks += [Heading(heading), Outline([Item(text) for text in texts])]
    if snapshot.kb.description:
        blocks += [Heading("About this base"), Paragraph(snapshot.kb.description)]
    return Document("In full", blocks or [Paragraph("There is nothing to note.")])


def _view_document(snapshot: Snapshot, reasoner: str, name: str) -> Document:
    title = snapshot.panel.columns[reasoner].kind.views[name]
    return Document(str(title), snapshot.view(reasoner, name, snapshot.kb.hypotheses))


def _extensions_document(snapshot: Snapshot) -> Document:
    blocks: list[Block] = []
    for reasoner in snapshot.panel.columns:
        blocks += snapshot.view(reasoner, "extensions", snapshot.kb.hypotheses)
    absent = Paragraph("No reasoner in use has extensions. Default logic can be turned on in the command palette.")
    return Document("Extensions: the ways of seeing the case that the defaults allow", blocks or [absent])
