"""The command palette's settings: the reading of derived certainty factors, the columns, and the theme."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dubio.consultation.consultation import usual_reasoners
from dubio.reasoners.context import READINGS, Options
from dubio.reasoners.registry import choose, installed
from dubio.tui.consult.controller import Controller
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.widgets.dialogs import ListEntry

_AUTHORS = {"mycin": "MYCIN", "heckerman": "Heckerman"}  # of each reading


def setting_entries(screen: ConsultationScreen) -> Iterator[ListEntry]:
    yield from _reading_entries(screen.controller)
    yield from _column_entries(screen.controller)
    yield ListEntry("Switch between light and dark", "", screen.app.action_toggle_dark, "theme colours")
    yield ListEntry("Reload the rule file", "", screen.controller.watcher.reload)


def _reading_entries(controller: Controller) -> Iterator[ListEntry]:
    options = controller.consultation.panel.options
    for reading in READINGS:
        if reading != options.derived:
            words = f"certainty factors by {_AUTHORS.get(reading, reading)}'s reading"
            change = partial(_change, controller, f"Now deriving {words}.", replace(options, derived=reading))
            yield ListEntry(f"Derive {words}", "", change, "cf")


def _column_entries(controller: Controller) -> Iterator[ListEntry]:
    """Showing each reasoner that is off, and then hiding each that is on, unless it is the only one or must lead."""
    panel = controller.consultation.panel
    in_use = set(panel.columns)
    kinds = choose(installed())
    for name in sorted(kinds, key=lambda name: (name in in_use, kinds[name].position)):
        title = kinds[name].title or name
        verb, state = ("Hide", "off") if name in in_use else ("Show", "on")
        reasoners = sorted(in_use ^ {name}, key=lambda other: (kinds[other].position, other))
        if reasoners and name != panel.named_lead:
            change = partial(
                _show, controller, f"{title} is {state}, in later consultations on this base too.", reasoners
            )
            yield ListEntry(f"{verb} the column: {title}", "", change, f"{name} reasoner")
    if list(panel.reasoners) != usual_reasoners(panel.kb):
        change = partial(_show, controller, "The usual reasoners are back.", None)
        yield ListEntry("Show the usual reasoners again", "", change, "columns reset default side by side")


def _show(controller: Controller, remark: str, reasoners: Sequence[str] | None) -> None:
    controller.reconfigured([remark, *controller.file.show_reasoners(reasoners)])


def _change(controller: Controller, remark: str, options: Options) -> None:
    controller.reconfigured([remark, *controller.consultation.reconfigure(options=options)])
