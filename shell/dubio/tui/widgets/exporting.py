"""Asking where to export a document, and writing it there."""

import re
from collections.abc import Callable
from datetime import datetime
from os.path import expanduser
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from dubio.consultation.saving import CASE_SUFFIXES, SUFFIX, ConsultationFile
from dubio.formats.hpo.rare_diseases import release_of
from dubio.model.document import Document
from dubio.model.errors import InputError
from dubio.render.writing import SUFFIXES, export
from dubio.support.wording import listing, printable
from dubio.tui.widgets.dialogs import LineDialog
from dubio.tui.worker import describe_error, worker_for


class ExportDialog(LineDialog):
    """Writes the document that `make` returns, in the background. A file that exists is replaced only by Ctrl-R.

    Given `consultation`, that file itself can be handed on too.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "replace")]

    def __init__(self, make: Callable[[], Document], name: str, consultation: ConsultationFile | None = None) -> None:
        stem = re.sub(r"\W+", "-", name.lower())[:40].strip("-") or "report"
        remark = f"The ending picks the form: {listing(SUFFIXES, 'or', most=len(SUFFIXES))}."
        if consultation:
            remark += f" With {SUFFIX}, it is the case itself, for someone else to go on with."
            if release_of(consultation.consultation.base):
                remark += " With .json, it is a phenopacket of the certain answers."
        super().__init__("Export to which file?", f"{stem}-{datetime.now():%Y%m%d-%H%M}.md", "write", remark)
        self._make = make
        self._consultation = consultation
        self._writer = worker_for(self)
        self._existing: Path | None = None  # the file that the user has been told is there already

    def action_accept(self, overwrite: bool = False) -> None:
        if self._writer.pending or not self.field.value.strip():
            return
        path = self._path()
        self.show_remark("Writing…")
        self._writer.submit(
            lambda: self._write(path, overwrite),
            lambda _: self._wrote(path),
            lambda error: self._fail(path, error),
        )

    def action_replace(self) -> None:
        self.action_accept(overwrite=self._existing == self._path())

    def _path(self) -> Path:
        """The path typed, with `.md` added if it has no ending."""
        path = Path(expanduser(self.field.value.strip()))
        return path if path.suffix or not path.name else path.with_suffix(".md")

    def _write(self, path: Path, overwrite: bool) -> None:
        if self._consultation and path.suffix.lower() in CASE_SUFFIXES:
            self._consultation.export(path, overwrite)
        else:
            export(self._make(), path, overwrite=overwrite)

    def _wrote(self, path: Path) -> None:
        self.app.notify(printable(f"Wrote {path.absolute()}"), markup=False)
        self.action_close()

    def _fail(self, path: Path, error: BaseException) -> None:
        if isinstance(error, InputError) and error.diagnostics[0].code == "exists":
            self._existing = path
            self.show_error(f"{path} exists already. Type another name, or press Ctrl-R to replace it.")
        else:
            self.show_error(describe_error(error))
