"""The folders in which consultations are kept, the user's own and the team's, and finding a case in them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from dubio.consultation.saved_case import SavedCase, read_case
from dubio.formats.files import refuse
from dubio.formats.loading import SAVED_SUFFIX
from dubio.model.errors import InputError, suggest
from dubio.support.names import fold
from dubio.support.wording import listing

LATEST = "last"  # the name of the consultation that the user has saved most recently


class SavedSummary(NamedTuple):
    """What a list of saved consultations shows of each."""

    path: Path
    when: datetime  # it was last saved
    case: SavedCase | None  # None if the file cannot be read; opening it says why


def home() -> Path:
    """The user's own folder."""
    return Path(os.environ.get("DUBIO_HOME") or user_state_path("dubio"))


def team_folder() -> Path | None:
    """The folder that the user shares with a team, if there is one. Whoever may read it may read its cases."""
    named = os.environ.get("DUBIO_CASES")
    return Path(named).expanduser().absolute() if named else None


def is_shared(path: Path) -> bool:
    """Whether a file lies in the team's folder."""
    folder = team_folder()
    return folder is not None and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def saved() -> Iterator[SavedSummary]:
    """The consultations in the user's folder and in the team's, newest first. Each is read when its turn comes."""
    for path, status in _newest_first():
        try:
            case = read_case(path)
        except InputError:
            case = None
        yield SavedSummary(path, datetime.fromtimestamp(status.st_mtime), case)


def latest_saved() -> Path:
    """The consultation that this user, and not a colleague, has saved most recently."""
    user = os.getuid() if hasattr(os, "getuid") else 0  # Windows gives every file the owner 0
    for path, status in _newest_first():
        if status.st_uid == user or not is_shared(path):
            return path
    raise InputError("there is no saved consultation of yours yet")


def find_case(name: str) -> Path:
    """The file that a person means by a path, `last`, a ticket, a saved file's name, or the end of such a name."""
    if os.path.isfile(name):
        if not name.lower().endswith(SAVED_SUFFIX):
            raise refuse(name, f"is no saved consultation; those end in {SAVED_SUFFIX}")
        return Path(name)
    if fold(name) == LATEST:
        return latest_saved()
    names = {summary.path: _names_of(summary) for summary in saved()}
    found = [path for path, own in names.items() if fold(name) in map(fold, own)]
    if len(found) > 1:
        raise InputError(f"'{name}' could mean {listing((path.stem for path in found), 'or')}; name one of those")
    if not found:
        hint = suggest(name, (text for own in names.values() for text in own)) if len(names) > 3 else ""
        raise InputError(f"there is no case '{name}'{hint or f'; name its file or its ticket, or say {LATEST}'}")
    return found[0]


def _names_of(summary: SavedSummary) -> list[str]:
    path, closure = summary.path, summary.case and summary.case.closure
    names = [path.name, path.stem, path.stem.rpartition("-")[2]]
    return [*names, closure.ticket] if closure and closure.ticket else names


def _newest_first() -> list[tuple[Path, os.stat_result]]:
    folders = {os.path.realpath(folder): folder for folder in (home(), team_folder()) if folder}
    files = []
    for folder in folders.values():
        for path in filter(os.path.isfile, folder.glob(f"*{SAVED_SUFFIX}")):
            with suppress(OSError):  # a colleague may have moved it meanwhile
                files.append((path, path.stat()))
    return sorted(files, key=lambda file: file[1].st_mtime_ns, reverse=True)
