"""The consultation's commands, each with its keys, and the command palette that lists them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from dubio.consultation.panel import Panel
from dubio.tui.consult import explaining, steering, workbench
from dubio.tui.consult.closing import close_case
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.consult.settings import setting_entries
from dubio.tui.widgets.dialogs import Finder, ListEntry
from dubio.tui.widgets.keys import textual_name


class Prerequisite(NamedTuple):
    """Something that the rules must have for a command to apply."""

    name: str
    is_met: Callable[[Panel], bool]


_REPAIRS = Prerequisite("repairs", lambda panel: panel.repairable)
_DECISIONS = Prerequisite("decisions", lambda panel: bool(panel.kb.decisions))
_UTILITIES = Prerequisite("utilities", lambda panel: bool(panel.kb.utilities))
_TIME = Prerequisite("steps of time", lambda panel: panel.kb.temporal)


class Command(NamedTuple):
    """Something that the user can do by a key, or from the command palette."""

    key: str  # as it is shown
    action: Callable[[ConsultationScreen], object]
    label: str
    needs: Prerequisite | None = None
    other_key: str = ""

    def applies(self, panel: Panel) -> bool:
        return self.needs is None or self.needs.is_met(panel)

    def run(self, screen: ConsultationScreen) -> None:
        if self.needs and not self.applies(screen.controller.snapshot.panel):
            screen.controller.remark(f"These rules have no {self.needs.name}.")
        else:
            self.action(screen)


def open_palette(screen: ConsultationScreen) -> None:
    """Lists the settings, the plug-ins' views, and every other command that applies to these rules."""
    panel = screen.controller.snapshot.panel
    commands = [
        ListEntry(command.label, command.key, partial(command.run, screen))
        for command in COMMANDS
        if command.action is not open_palette and command.applies(panel)
    ]
    leave = ListEntry("Quit", "q", screen.app.exit)
    screen.app.push_screen(
        Finder("Commands", [*setting_entries(screen), *explaining.view_entries(screen), *commands, leave])
    )


COMMANDS = (
    Command("/", steering.find, "Add a finding, or change an answer"),
    Command("~", steering.hedge, "Answer, but not for sure", other_key="m"),
    Command("b", steering.take_back, "Take an answer back"),
    Command("z", steering.undo, "Undo", other_key="ctrl+z"),
    Command("!", steering.check_again, "Check the doubtful answer again"),
    Command("p", steering.pick_lead, "Pick the reasoner that leads"),
    Command("r", steering.repair, "Try a repair", _REPAIRS),
    Command("d", steering.decide, "Take a decision now", _DECISIONS),
    Command("t", explaining.tree, "Show the decision tree", _UTILITIES),
    Command("k", steering.switch_ranking, "Rank questions by bits, or by value", _UTILITIES),
    Command(">", steering.next_step, "Move on a step of time", _TIME),
    Command("w", explaining.why, "Why this question?"),
    Command("h", explaining.how, "How did the reasoners get there?"),
    Command("l", explaining.choose_rule, "Why did a rule fire, or not?"),
    Command("%", explaining.sensitivity, "Sensitivity: on which numbers does the verdict hang?"),
    Command("x", explaining.extensions, "Show the extensions of default logic"),
    Command("i", explaining.notes, "Show the help or the advice in full, and all notes and disagreements"),
    Command("v", explaining.report, "Show the full report"),
    Command("o", explaining.export, "Export the report, or hand the case on"),
    Command("#", close_case, "Close the case: record what the fault really was"),
    Command("e", workbench.edit, "Edit the rules"),
    Command("c", workbench.keep_as_case, "Keep this consultation as a test case"),
    Command("a", steering.open_another, "Open another consultation"),
    Command(":", open_palette, "All commands", other_key="ctrl+p"),
    Command("?", explaining.show_help, "Help", other_key="f1"),
)
BY_KEY = {textual_name(key): command for command in COMMANDS for key in (command.key, command.other_key) if key}
