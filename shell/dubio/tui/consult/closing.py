"""Closing a case: choosing what the fault really was, and then giving the ticket and a note."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from dubio.consultation.closure import Closure, KnownFaults, TrueFault
from dubio.consultation.dialogue import Close
from dubio.model.errors import InputError
from dubio.report.closure import NOTHING_WRONG, closure_headline
from dubio.support.names import fold
from dubio.tui.consult.controller import Controller
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.widgets.dialogs import Dialog, Finder, ListEntry
from dubio.tui.widgets.keys import Hint

_MOST_RANKED = 50  # leading rows that stand first, each with its belief


def close_case(screen: ConsultationScreen) -> None:
    known = screen.controller.consultation.known_faults()
    screen.app.push_screen(FaultFinder(screen.controller, known, Close([]), "What was the fault really?"))


class FaultFinder(Finder):
    """Adds one fault to a draft. The likeliest come first, and what is typed can be taken for a new fault."""

    def __init__(self, controller: Controller, known: KnownFaults, draft: Close, title: str) -> None:
        self._controller = controller
        self._known = known
        self._draft = draft
        entries = [
            ListEntry(fault.label, detail, partial(self._go_on, [fault.written], []), fault.written)
            for fault, detail in _suggested_faults(controller, known).items()
            if fault.written not in draft.faults
        ]
        self._by_label = {fold(entry.label): entry for entry in entries}
        if not (draft.faults or draft.new_faults):
            entries.insert(1, ListEntry(NOTHING_WRONG, "", partial(self._go_on, [], []), "none no fault"))
            if closure := controller.consultation.closure:
                keep = partial(self._go_on, [fault.written for fault in closure.faults], closure.new_faults)
                entries.insert(0, ListEntry(closure_headline(closure), "as it is closed now", keep))
        super().__init__(title, entries)
        self.show_remark("For a fault that is not listed, type what it was.")

    def matches(self, typed: str) -> Sequence[ListEntry]:
        """After a slip of the keys, the nearest faults come before the offer to make a new one."""
        found = super().matches(typed)
        words = typed.strip()
        if not words:
            return found
        if not found:
            found = [self._by_label[label] for label in get_close_matches(fold(words), self._by_label)]
        return [*found, ListEntry(f"A new fault: {words}", "the base lacks it", partial(self._go_on, [], [words]))]

    def _go_on(self, faults: Sequence[str], new_faults: Sequence[str]) -> None:
        draft = self._draft
        draft = replace(draft, faults=[*draft.faults, *faults], new_faults=[*draft.new_faults, *new_faults])
        try:
            closure = self._known.closure(draft.faults, draft.new_faults, "", "")
        except InputError as error:
            self._controller.remark(f"The case is not closed: {error}")
        else:
            self.app.push_screen(CloseDialog(self._controller, self._known, draft, closure))


class CloseDialog(Dialog):
    """Shows the faults that have been chosen, takes the ticket and the note, and closes the case."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+n", "add_fault", priority=True)]
    DEFAULT_CSS = "CloseDialog Input { margin-top: 1; }"

    def __init__(self, controller: Controller, known: KnownFaults, draft: Close, closure: Closure) -> None:
        self._controller = controller
        self._known = known
        self._draft = draft
        before = controller.consultation.closure or closure
        self._ticket = Input(draft.ticket or before.ticket, placeholder="Ticket, if there is one")
        self._note = Input(draft.note or before.note, placeholder="Note, if you like", select_on_focus=False)
        hints = [Hint("enter", "close the case"), Hint("tab", "next field"), Hint("ctrl+n", "add a fault")]
        title = f"Close as: {closure_headline(closure)}"
        super().__init__(title, [self._ticket, self._note], [*hints, Hint("esc", "cancel")])

    def action_add_fault(self) -> None:
        self.action_close()
        self.app.push_screen(FaultFinder(self._controller, self._known, self._filled_in(), "What else was wrong?"))

    def action_accept(self) -> None:
        self.action_close()
        self._controller.reply(self._filled_in())

    def _filled_in(self) -> Close:
        return replace(self._draft, ticket=self._ticket.value, note=self._note.value)


def _suggested_faults(controller: Controller, known: KnownFaults) -> dict[TrueFault, str]:
    """Every fault, with why it stands where it does: the one that was mended, the table's leaders, and the rest."""
    details: dict[TrueFault, str] = {}
    if fixed := controller.consultation.fixed_fault():
        details[fixed] = "its repair worked"
    listed = set(known.listed)
    report = controller.report
    if report and report.snapshot is controller.snapshot:
        for row in report.rows[:_MOST_RANKED]:
            fault = known.of(*row.key)
            if fault in listed:
                cell = row.cells.get(report.lead or "")
                details.setdefault(fault, cell.text if cell else "")
    return details | {fault: "" for fault in known.listed if fault not in details}
