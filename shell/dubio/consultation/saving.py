"""A consultation's file: rewritten whole at every answer, private, and complete without the rule file."""

import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from dubio.consultation.base_copy import BaseCopy, Copier, written_out
from dubio.consultation.consultation import Consultation
from dubio.consultation.saved_case import MAX_SAVED_BYTES, SavedCase, decode_case, encode_case, read_case
from dubio.formats.drafts import locked
from dubio.formats.files import read_bytes, refuse, write_file
from dubio.formats.hpo.rare_diseases import release_of
from dubio.formats.loading import PHENOPACKET_SUFFIX, RARE_DISEASES, SAVED_SUFFIX, bundled, is_rare_diseases, load
from dubio.formats.phenopackets import write_phenopacket
from dubio.model.changes import describe_changes
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import Options
from dubio.reasoners.registry import installed

SUFFIX = SAVED_SUFFIX
CASE_SUFFIXES = (SUFFIX, PHENOPACKET_SUFFIX)  # the files that `ConsultationFile.export` writes


class SavedSummary(NamedTuple):
    """What a list of saved consultations shows of each."""

    path: Path
    title: str
    answered: int
    when: datetime


def home() -> Path:
    """The folder in which the user's consultations are kept."""
    return Path(os.environ.get("DUBIO_HOME") or user_state_path("dubio"))


class ConsultationFile:
    """A consultation together with the file that it is saved in."""

    def __init__(
        self,
        consultation: Consultation,
        source: str,
        hypotheses: Sequence[str] = (),
        path: Path | None = None,
        copier: Copier | None = None,
    ) -> None:
        """`source` and `hypotheses` are what the base was loaded with. Nothing is written until `save`."""
        self.consultation, self.hypotheses = consultation, tuple(hypotheses)
        self.source = _lasting_name(source)
        self.path = path or self._new_path()
        self._on_disk: bytes | None = None
        self._copier = copier or Copier(consultation.base)

    def reload(self) -> RuleBase:
        """The base as its file is now."""
        return load(self.source, self.hypotheses or None)

    def prepare(self) -> None:
        """Does the slow half of the first save, so that a background thread can do it beforehand."""
        self._content()

    def save(self) -> None:
        """Writes the file, or raises `InputError`. If another process has written it, `path` moves to a new one."""
        content = self._content()
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self.path.parent):  # or two consultations might both find the file unchanged
                if self.path.exists() and self.path.read_bytes() != self._on_disk:
                    self.path = self.path.with_name(self._new_path().name)
                write_file(self.path, content, overwrite=True, private=True, limit=MAX_SAVED_BYTES)
        except OSError as error:
            raise refuse(self.path, f"cannot be written: {error.strerror}") from None
        self._on_disk = content

    def export(self, path: Path, overwrite: bool = False) -> None:
        """Writes the consultation to a second private file, for someone else to go on with.

        A file whose name ends in .json gets a phenopacket.
        """
        as_phenopacket = path.suffix.lower() == PHENOPACKET_SUFFIX
        consultation = self.consultation
        content = write_phenopacket(consultation.kb, consultation.answers) if as_phenopacket else self._content()
        write_file(path, content, overwrite=overwrite, private=True, limit=MAX_SAVED_BYTES)

    @classmethod
    def resume(cls, path: Path) -> tuple["ConsultationFile", list[str]]:
        """Opens a saved consultation under today's rule file, or else under its own copy. Says what has changed."""
        content = read_bytes(path, MAX_SAVED_BYTES)
        case, copy = decode_case(content, path)
        copier, differences = _base_of(case, copy, path)
        missing = [name for name in case.reasoners if name not in installed()]
        differences += [f"The reasoner '{name}' is not installed here." for name in missing]
        options = {key.name: str(value) for key in fields(Options) if (value := case.options.get(key.name))}
        if options.get("lead") in missing:
            del options["lead"]
        reasoners = [name for name in case.reasoners if name not in missing]
        try:
            consultation = Consultation(copier.kb, reasoners or None, **options)
        except InputError as error:
            raise refuse(path, f"cannot be resumed: {error}") from None
        differences += consultation.restore(case.answers, case.earlier)
        consultation.closure = case.closure
        file = cls(consultation, case.source, case.hypotheses, path, copier)
        file._on_disk = content
        return file, differences

    def _new_path(self) -> Path:
        """A name after the base's, with no dot or other character that means something to some system."""
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*.]', "-", Path(self.source).stem[:40])
        return home() / f"{stem}-{datetime.now():%Y%m%d-%H%M}-{secrets.token_hex(3)}{SUFFIX}"

    def _base_copy(self) -> BaseCopy:
        if self.source == RARE_DISEASES:  # it is installed, and a copy would take seconds to write at each answer
            return BaseCopy(release=release_of(self.consultation.base))
        copier = self._copier
        if copier.kb is not self.consultation.base:
            copier = self._copier = Copier(self.consultation.base)
        return copier.copy()

    def _content(self) -> bytes:
        consultation = self.consultation
        panel = consultation.panel
        case = SavedCase(
            title=panel.kb.title,
            source=self.source,
            hypotheses=self.hypotheses,
            reasoners=list(panel.columns),
            options=asdict(panel.options),
            earlier=consultation.records(),
            answers=consultation.written(),
            closure=consultation.closure,
        )
        return encode_case(case, self._base_copy())


def _lasting_name(source: str) -> str:
    """What opens the same base from any folder: a bundled base's name, or else an absolute path."""
    if is_rare_diseases(source):
        return RARE_DISEASES
    return source if source in bundled() and not Path(source).is_file() else os.path.abspath(source)


def saved(most: int = 20) -> list[SavedSummary]:
    """The latest consultations in the user's own folder, newest first."""
    found = []
    for path in sorted(filter(os.path.isfile, home().glob(f"*{SUFFIX}")), key=os.path.getmtime, reverse=True)[:most]:
        when = datetime.fromtimestamp(path.stat().st_mtime)
        try:
            case = read_case(path)
            found.append(SavedSummary(path, case.title, len(case.answers), when))
        except InputError:  # listed all the same: opening it says what is wrong
            found.append(SavedSummary(path, path.name, 0, when))
    return found


def _base_of(case: SavedCase, copy: BaseCopy, path: Path) -> tuple[Copier, list[str]]:
    """The base to resume with, in its copier, and remarks on how it differs from the one that was saved."""
    if copy.release:
        kb = load(case.source, case.hypotheses or None)
        change = f"These answers were given under HPO's release {copy.release}, and this is {release_of(kb)}."
        return Copier(kb), [] if release_of(kb) == copy.release else [change]
    try:
        copier = Copier(load(case.source, case.hypotheses or None))
    except InputError as error:
        try:
            copier = Copier(copy.open(path, case.hypotheses), copy)
        except InputError as damage:
            message = f"needs {case.source}, which does not open, since its own copy of that is damaged"
            raise refuse(path, f"{message} ({damage.diagnostics[0].message})") from None
        if not os.path.exists(case.source):
            return copier, ["The rule file is not here, so this uses the copy saved with the answers."]
        return copier, [
            "The rule file is broken, so this uses the copy saved with the answers.",
            str(error.diagnostics[0]),
        ]
    try:
        changes = _changes_since(copy, copier, path, case.hypotheses)
    except InputError:
        return copier, ["The copy of the rules saved with the answers cannot be compared with the rule file."]
    return copier, ["The rule file has changed since these answers were given.", *changes] if changes else []


def _changes_since(copy: BaseCopy, today: Copier, path: Path, hypotheses: Sequence[str]) -> list[str]:
    """How today's base differs from a saved copy. Writing out changes a table's form, so like is compared with like."""
    if copy.same_content(today.copy()):
        return []
    before = copy.open(path, hypotheses)
    return describe_changes(before, today.kb if copy.files else written_out(today.kb).open(path, hypotheses))
