"""`dubio.save` and `dubio.resume`: a consultation's file, for a program that holds just the consultation."""

import warnings
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from dubio.consultation.base_copy import Copier
from dubio.consultation.consultation import Consultation
from dubio.consultation.saving import SUFFIX, ConsultationFile
from dubio.formats.files import refuse
from dubio.formats.hpo.rare_diseases import release_of
from dubio.formats.loading import RARE_DISEASES, bundled, load
from dubio.model.changes import describe_changes
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase


class _Stored(NamedTuple):
    """What a consultation's next save needs of its last."""

    source: str
    hypotheses: tuple[str, ...]
    copier: Copier
    content: bytes | None


_stored: WeakKeyDictionary[Consultation, _Stored] = WeakKeyDictionary()


def save(consultation: Consultation, path: str | Path, overwrite: bool = False) -> None:
    """Writes a `.dubio` file. Without `overwrite`, it replaces only what this consultation last saved or resumed."""
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise refuse(path, f"must end in {SUFFIX}")
    last = _stored.get(consultation) or _Stored(*_origin(consultation.base), Copier(consultation.base), None)
    if path.is_file() and not overwrite and path.read_bytes() != last.content:
        raise refuse(
            path, "holds another case or a later change; choose another name, or pass overwrite=True", "exists"
        )
    file = ConsultationFile(consultation, last.source, last.hypotheses, path, last.copier)
    file.export(path, overwrite=True)
    _stored[consultation] = last._replace(content=path.read_bytes())


def resume(path: str | Path) -> Consultation:
    """The consultation in a `.dubio` file. If its rules have changed or are gone, a warning says so."""
    file, remarks = ConsultationFile.resume(Path(path))
    if remarks:
        warnings.warn(" ".join(remarks), stacklevel=2)
    _stored[file.consultation] = _Stored(file.source, file.hypotheses, file.copier, file.on_disk)
    return file.consultation


def _origin(kb: RuleBase) -> tuple[str, tuple[str, ...]]:
    """The source and the hypotheses that load this base again. The source is empty if a program made or edited it."""
    names = {str(path): name for name, path in bundled().items()}
    if kb.files:
        source = names.get(kb.files[0], kb.files[0])
    elif release_of(kb):
        source = RARE_DISEASES
    else:
        return "", ()
    try:
        on_disk = load(source)
        hypotheses = () if on_disk.hypotheses == kb.hypotheses else kb.hypotheses
        if hypotheses:
            on_disk = load(source, hypotheses)
    except InputError:
        return "", ()
    return ("", ()) if describe_changes(on_disk, kb) else (source, hypotheses)
