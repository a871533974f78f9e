"""The knowledge engineer's commands: editing the rule in view, and keeping the consultation as a case."""

from collections.abc import Callable
from functools import partial
from os.path import expanduser
from pathlib import Path

from dubio.authoring.cases.record import keep_case, suggested_name
from dubio.consultation.saving import ConsultationFile
from dubio.formats.files import read_bytes, shell_command, write_file
from dubio.formats.loading import RARE_DISEASES, bundled, is_network
from dubio.model.errors import InputError, Location
from dubio.report.closure import kept_sentence
from dubio.support.wording import printable
from dubio.tui.consult.panes import VariableList
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.editor import open_editor
from dubio.tui.widgets.dialogs import LineDialog
from dubio.tui.worker import describe_error, worker_for

_NO_RULE_FILE = {  # by the base's source
    RARE_DISEASES: f"This base has no rule file. Make one with: dubio convert {RARE_DISEASES} {RARE_DISEASES}.yaml",
    "": "This base has no rule file: a program made it.",
}


def edit(screen: ConsultationScreen) -> None:
    """Opens the editor at the error to mend, or else at the question selected in a list, or else at the hypothesis."""
    row = screen.table.selected
    name = screen.variable_in_view if isinstance(screen.focused, VariableList) or row is None else row.variable
    variable = screen.controller.snapshot.kb.variables.get(name or "")
    edit_at(screen, screen.controller.watcher.error_location or (variable.location if variable else None))


def edit_at(screen: ConsultationScreen, location: Location | None) -> None:
    """Opens the editor here, or at the top of the rule file. A bundled base is copied first."""
    controller, file = screen.controller, screen.controller.file
    if file.source in _NO_RULE_FILE:
        screen.uncover()
        controller.remark(_NO_RULE_FILE[file.source])
        return
    if _is_bundled(file):
        screen.app.push_screen(CopyDialog(file, partial(_edit_copy, screen, location)))
        return
    if location is None or Path(location.file).suffix == file.path.suffix:  # the copy in a saved file is not edited
        location = Location(file.source)
    try:
        if not Path(file.source).exists():  # as where a case has been handed on
            raise InputError(f"The rule file {file.source} is not here, so there is nothing to edit.")
        open_editor(screen.app, location)
    except InputError as error:
        screen.uncover()
        controller.remark(str(error))
    controller.watcher.reload_if_changed()


def keep_as_case(screen: ConsultationScreen) -> None:
    """Adds the consultation to the rule file as a case, under a name that the user gives."""
    controller = screen.controller
    source = Path(controller.file.source)
    if is_network(source):
        command = shell_command(["dubio", "convert", source.name, "OUT.yaml"])
        controller.remark(f"A network file has no place for cases. Make a rule file: {command}")
    elif controller.file.source in _NO_RULE_FILE:
        controller.remark(_NO_RULE_FILE[controller.file.source])
    elif _is_bundled(controller.file):
        controller.remark("A bundled base stays as it is. Press e to work on a copy, which can take cases.")
    else:
        screen.app.push_screen(CaseDialog(screen))


class CopyDialog(LineDialog):
    """Moves the consultation to a copy of its bundled base, which belongs to the installation, and calls `then`."""

    def __init__(self, file: ConsultationFile, then: Callable[[], object]) -> None:
        self._file = file
        self._then = then
        self._original = bundled()[file.source]
        title = "This base comes with Dubio and stays as it is. Work on a copy of it, in which file?"
        super().__init__(title, self._original.name, "copy", "The answers carry over.")

    def action_accept(self) -> None:
        path = Path(expanduser(self.field.value.strip()))
        try:
            write_file(path, read_bytes(self._original))
        except InputError as error:
            self.show_error(describe_error(error).partition(", or pass --force")[0])
        else:
            self._file.source = str(path.absolute())
            self.action_close()
            self._then()


class CaseDialog(LineDialog):
    """Asks for a case's name, and writes the case in the background."""

    def __init__(self, screen: ConsultationScreen) -> None:
        self._controller = screen.controller
        self._notify = screen.app.notify
        self._source = Path(screen.controller.file.source)
        self._writer = worker_for(screen)  # which outlives this dialog, if the user closes it meanwhile
        name = suggested_name(screen.controller.consultation)
        expected = "what was really wrong" if screen.controller.consultation.closure else "what the reasoners say now"
        remark = f"It expects {expected}. Whoever can read {self._source.name} will see its answers."
        super().__init__("Keep this consultation as a case named:", name, "add", remark)

    def action_accept(self) -> None:
        name = self.field.value.strip()
        if name and not self._writer.pending:
            self.show_remark("Writing…")
            work = partial(keep_case, self._source, name, self._controller.consultation)
            self._writer.submit(work, self._added, self._fail)

    def _added(self, passes: bool) -> None:
        if self._controller.consultation.closure:
            self._notify(printable(kept_sentence(self._source.name, passes)), markup=False)
        self.action_close()
        self._controller.watcher.reload()

    def _fail(self, error: BaseException) -> None:
        if self.is_active:
            self.show_error(describe_error(error))
        else:
            self._controller.remark(describe_error(error))


def _is_bundled(file: ConsultationFile) -> bool:
    """A bundled base is known by its name, and any other by its absolute path."""
    return not Path(file.source).is_absolute()


def _edit_copy(screen: ConsultationScreen, location: Location | None) -> None:
    """Opens the new copy at the line that `location` names in the original."""
    copy = screen.controller.file.source
    edit_at(screen, location._replace(file=copy) if location else Location(copy))
    screen.controller.watcher.reload()
