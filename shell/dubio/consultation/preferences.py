"""The reasoners that the user has chosen to see of each rule base, kept from one consultation to the next."""

import json
from collections.abc import Sequence
from pathlib import Path

from dubio.consultation.folders import home
from dubio.formats.files import read_text, refuse, write_file
from dubio.reasoners.registry import installed


def remembered_reasoners(source: str) -> list[str] | None:
    """The user's choice for the base of this lasting name, less any that are no longer installed. None if none."""
    return [name for name in _read().get(source, ()) if name in installed()] or None


def remember_reasoners(source: str, reasoners: Sequence[str] | None) -> None:
    """Keeps the choice for later consultations on this base or, given None, forgets it. Raises `InputError`."""
    choices = _read()
    choices.pop(source, None)
    if reasoners:
        choices[source] = list(reasoners)
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise refuse(_path(), f"cannot be written: {error.strerror}") from None
    write_file(_path(), json.dumps(choices, indent=1), overwrite=True, private=True)


def _path() -> Path:
    return home() / "reasoners.json"


def _read() -> dict[str, list[str]]:
    """The choices by base. A file that is missing or damaged holds none, and is no reason to refuse a consultation."""
    try:
        choices = json.loads(read_text(_path()))
    except (ValueError, RecursionError):
        return {}
    if not isinstance(choices, dict):
        return {}
    return {source: list(map(str, names)) for source, names in choices.items() if isinstance(names, list)}
