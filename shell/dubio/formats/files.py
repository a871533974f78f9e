"""Reading users' files, and writing files so that no failure damages what was there."""

import os
import re
import shlex
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from dubio.formats.drafts import replace_file
from dubio.model.errors import Diagnostic, InputError, Location

MAX_BYTES = 64 * 2**20
# A word that both of Windows' shells pass on as it is. PowerShell would cut `-ax=0.5` in two at the dot.
_PLAIN_ON_WINDOWS = re.compile(r"(?!-\w.*[.:])[\w\\/.:=+-]+")


def refuse(path: Path | str, message: str, code: str = "file") -> InputError:
    """An error about a file as a whole, for the caller to raise. The message is shown after the file's name."""
    return InputError(Diagnostic(message, Location(str(path)), code))


def refuse_other_sheets(path: Path) -> None:
    """Raises if the file's suffix is that of a spreadsheet format that Dubio does not read."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise refuse(path, "is a spreadsheet in a format that is not supported; save it as xlsx or CSV", "unsupported")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The content of a file or a pipe. One that is unreadable or longer than `limit` raises an InputError."""
    try:
        with _open_pipe(path) if path.is_fifo() else path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise refuse(path, f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise refuse(path, f"is larger than the limit of {limit >> 20} MiB", "limit")
    return content


def _open_pipe(path: Path) -> BinaryIO:
    """Opens a named pipe without waiting for a writer, so that one with no writer reads as empty."""
    if sys.platform == "win32":  # which has no O_NONBLOCK, and does not wait
        return path.open("rb")
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return open(descriptor, "rb")


def read_text(path: Path) -> str:
    """The content of a UTF-8 file, with its line endings as they are."""
    return decode(read_bytes(path), path)


def decode(content: bytes, path: Path) -> str:
    """UTF-8 as text, without any byte order mark. An error points at the first bad byte of the file at `path`."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        location = Location(str(path), before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
        raise InputError(Diagnostic("this is not UTF-8 text; save the file as UTF-8", location, "encoding")) from None


def write_file(
    path: Path, content: str | bytes, *, overwrite: bool = False, private: bool = False, limit: int | None = MAX_BYTES
) -> None:
    """Writes a file whole or not at all. Through a symbolic link, it writes the file that the link points to.

    Only its owner may read a `private` file. Any other keeps its permissions or, if it is new, gets the usual ones.
    `limit` is the most bytes that Dubio reads of such a file, and so the most it writes; None if it never reads one.
    """
    content = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if limit is not None and len(content) > limit:
        sizes = f"{len(content) / 2**20:,.1f} MiB, and Dubio opens no more than {limit >> 20} MiB"
        raise refuse(path, f"is not written: it would be {sizes}", "limit")
    refuse_to_replace(path, overwrite)
    try:
        replace_file(Path(os.path.realpath(path)), content, private)
    except OSError as error:
        raise refuse(path, f"cannot be written: {error.strerror}") from None


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    """Raises `InputError` if something is at this path, unless it is a regular file and `overwrite` is set."""
    target = Path(os.path.realpath(path))
    exists = os.path.lexists(target)
    if exists and not target.is_file():
        raise refuse(path, "is not a regular file; choose another name")
    if exists and not overwrite:
        raise refuse(path, "exists already; choose another name, or pass --force to replace it", "exists")


def any_private(files: Iterable[str]) -> bool:
    """Whether any of these files is closed to other users, as whatever repeats its cases must then be too."""
    return any(os.path.isfile(file) and not os.stat(file).st_mode & stat.S_IROTH for file in files)


def shell_command(words: Iterable[str | Path]) -> str:
    """A command as the user would type it in this system's shell, with each word quoted if it needs to be."""
    quote = _quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quoted_for_windows(word: str) -> str:
    """Double quotes serve in PowerShell and in cmd alike. Where no quoting serves both, it is PowerShell's."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if re.search(r'[$`"]', word):
        return "'" + word.replace("'", "''") + "'"
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'
