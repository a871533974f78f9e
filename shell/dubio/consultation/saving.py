"""A consultation's file: rewritten whole at every answer, and complete without the rule file.

Only its owner can read it, unless it lies in the team's folder.
"""

import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path

from dubio.consultation.base_copy import BaseCopy, Copier, written_out
from dubio.consultation.consultation import Consultation, usual_reasoners
from dubio.consultation.folders import home, is_shared, team_folder
from dubio.consultation.preferences import remember_reasoners
from dubio.consultation.saved_case import MAX_SAVED_BYTES, SavedCase, decode_case, encode_case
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
        self.on_disk: bytes | None = None  # the file's content when this last read or wrote it
        self.copier = copier or Copier(consultation.base)

    def reload(self) -> RuleBase:
        """The base as its file is now."""
        if not self.source:
            return self.consultation.base
        return load(self.source, self.hypotheses or None)

    def show_reasoners(self, reasoners: Sequence[str] | None) -> list[str]:
        """Shows these reasoners, or with None the base's usual ones, and does so in later consultations on it too."""
        consultation = self.consultation
        remarks = list(consultation.reconfigure(reasoners=reasoners or usual_reasoners(consultation.base)))
        try:
            remember_reasoners(self.source, list(consultation.panel.reasoners) if reasoners else None)
        except InputError as error:
            remarks.append(f"The choice holds for this consultation alone. {error}")
        return remarks

    def prepare(self) -> None:
        """Does the slow half of the first save, so that a background thread can do it beforehand."""
        self._content()

    def save(self) -> None:
        """Writes the file, or raises `InputError`. If another process has written it, `path` moves to a new one."""
        content = self._content()
        private = not is_shared(self.path)
        try:
            self.path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
            with locked(self.path.parent):  # or two consultations might both find the file unchanged
                if self.path.exists() and self.path.read_bytes() != self.on_disk:
                    self.path = self.path.with_name(self._new_path().name)
                write_file(self.path, content, overwrite=True, private=private, limit=MAX_SAVED_BYTES)
        except OSError as error:
            raise refuse(self.path, f"cannot be written: {error.strerror}") from None
        self.on_disk = content

    def export(self, path: Path, overwrite: bool = False) -> None:
        """Writes the consultation to a second file, for someone else to go on with.

        A file whose name ends in .json gets a phenopacket.
        """
        as_phenopacket = path.suffix.lower() == PHENOPACKET_SUFFIX
        consultation = self.consultation
        content = write_phenopacket(consultation.kb, consultation.answers) if as_phenopacket else self._content()
        write_file(path, content, overwrite=overwrite, private=not is_shared(path), limit=MAX_SAVED_BYTES)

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
        differences += consultation.restore(case.answers, case.earlier, case.quotes)
        consultation.closure = case.closure
        file = cls(consultation, case.source, case.hypotheses, path, copier)
        file.on_disk = content
        return file, differences

    def _new_path(self) -> Path:
        """A name after the base's, with no dot or other character that means something to some system."""
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*.]', "-", Path(self.source).stem[:40]) or "case"
        return (team_folder() or home()) / f"{stem}-{datetime.now():%Y%m%d-%H%M}-{secrets.token_hex(3)}{SUFFIX}"

    def _base_copy(self) -> BaseCopy:
        if self.source == RARE_DISEASES:  # it is installed, and a copy would take seconds to write at each answer
            return BaseCopy(release=release_of(self.consultation.base))
        copier = self.copier
        if copier.kb is not self.consultation.base:
            copier = self.copier = Copier(self.consultation.base)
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
            quotes=consultation.quotes(),
            closure=consultation.closure,
        )
        return encode_case(case, self._base_copy())


def _lasting_name(source: str) -> str:
    """What opens the same base from any folder: a bundled base's name, or else an absolute path.

    It is empty for a base that a program has made.
    """
    if not source:
        return ""
    if is_rare_diseases(source):
        return RARE_DISEASES
    return source if source in bundled() and not Path(source).is_file() else os.path.abspath(source)


def _base_of(case: SavedCase, copy: BaseCopy, path: Path) -> tuple[Copier, list[str]]:
    """The base to resume with, in its copier, and remarks on how it differs from the one that was saved."""
    if copy.release:
        kb = load(case.source, case.hypotheses or None)
        change = f"These answers were given under HPO's release {copy.release}, and this is {release_of(kb)}."
        return Copier(kb), [] if release_of(kb) == copy.release else [change]
    if not case.source:
        return Copier(copy.open(path, case.hypotheses), copy), []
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
