"""Saving that never ends a consultation, and the truth about it when the user leaves."""

from typing import NamedTuple

from dubio.consultation.closure import Closure
from dubio.consultation.folders import LATEST
from dubio.consultation.saving import ConsultationFile
from dubio.consultation.script import written_out
from dubio.formats.files import shell_command
from dubio.model.errors import InputError


class Saver:
    """Writes a consultation's file, and remembers whether the last try failed."""

    def __init__(self, file: ConsultationFile) -> None:
        self.file = file
        self.failure = ""  # why the last try failed
        self.has_file = file.path.is_file()  # however old it is

    def save(self) -> None:
        try:
            self.file.save()
        except Exception as error:  # whatever it is, the answers must outlive it
            self.failure = str(error) if isinstance(error, InputError) else repr(error)
        else:
            self.failure = ""
            self.has_file = True

    def farewell(self) -> list[str]:
        """Makes a last try, and says how to resume or, failing that, how to give the same answers again."""
        if self.failure:
            self.save()
        if self.failure:
            lines = [f"Not saved: {self.failure}", f"Go on with: {self._command_to_repeat()}"]
            closure = self.file.consultation.closure
            return [*lines, f"Then close it with: {_command_to_close(closure)}"] if closure else lines
        return [f"Saved. Resume with: {shell_command(['dubio', self.file.path])}"] if self.has_file else []

    def _command_to_repeat(self) -> str:
        options = [f"--hypothesis={name}" for name in self.file.hypotheses]
        if lead := self.file.consultation.panel.options.lead:
            options.append(f"--lead={lead}")
        for line in written_out(self.file.consultation):
            options += ["-a", line]
        return shell_command(["dubio", self.file.source or self.file.path, *options])


def _command_to_close(closure: Closure) -> str:
    options = [f"--fault={fault.written}" for fault in closure.faults]
    options += [f"--new-fault={text}" for text in closure.new_faults]
    texts = [f"--{key}={text}" for key, text in (("ticket", closure.ticket), ("note", closure.note)) if text]
    return shell_command(["dubio", "close", LATEST, *(options or ["--no-fault"]), *texts])


class Opened(NamedTuple):
    """A consultation that is ready for an interface to hold."""

    saver: Saver
    remarks: list[str]  # what the user should be told first
