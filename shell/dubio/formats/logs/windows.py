"""A log of any size as overlapping stretches of clean text, so that memory has a bound even on one endless line."""

import codecs
import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import BinaryIO

from dubio.model.errors import Diagnostic, InputError
from dubio.model.phrases import plain_spaced

CHUNK = 2**17  # characters or bytes that are read at a time
_BEHIND = 1024  # kept before a window's own part: more than a match takes
_AHEAD = 4096  # kept after a window's own part: more than a match, a quote or a terminal's code takes
_QUOTED_BEFORE = 60  # characters of a long line that are quoted before the match
_QUOTED = 200
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,200}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([0-B])")


class LogWindow:
    """A stretch of a log. Matches that start in `folded[start:stop]` are its own, and the rest is their context."""

    def __init__(self, text: str, start: int, stop: int, first_line: int) -> None:
        self._text = text
        self._first_line = first_line
        self.folded = text.casefold()
        self.start = len(text[:start].casefold())
        self.stop = len(self.folded) - len(text[stop:].casefold())

    def line_at(self, folded_offset: int) -> tuple[int, str]:
        """The number and text of the line at a place in `folded`. Of a long line, only the part round that place."""
        text = self._text
        offset = folded_offset
        if len(self.folded) != len(text):  # as where ß has become ss
            offset = bisect_left(range(len(text)), folded_offset, key=lambda end: len(text[:end].casefold()))
        begin = text.rfind("\n", 0, offset) + 1
        line = text[begin:].partition("\n")[0]
        skipped = max(offset - begin - _QUOTED_BEFORE, 0) if len(line) > _QUOTED else 0
        quote = line[skipped : skipped + _QUOTED].strip()
        if skipped:
            quote = f"…{quote}"
        if len(line) > skipped + _QUOTED:
            quote = f"{quote}…"
        return self._first_line + text.count("\n", 0, offset), quote


def windows(source: str | BinaryIO) -> Iterator[LogWindow]:
    """The log without its colour codes, with single spaces, and with a line feed for each kind of line ending."""
    text = "\n"  # so that something stands before the first word too
    start = 1
    first_line = 0
    for chunk in _chunks(source):
        # Cleaning what is left over once more catches a code or a run of spaces that the last chunk cut in two.
        text = text[:start] + plain_spaced(_TERMINAL_CODE.sub("", text[start:] + chunk))
        stop = len(text) - _AHEAD
        if stop > start:
            yield LogWindow(text, start, stop, first_line)
            dropped = max(stop - _BEHIND, 0)
            first_line += text.count("\n", 0, dropped)
            text = text[dropped:]
            start = stop - dropped
    yield LogWindow(text, start, len(text), first_line)


def _chunks(source: str | BinaryIO) -> Iterator[str]:
    if isinstance(source, str):
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        yield from (newlines.decode(source[at : at + CHUNK]) for at in range(0, len(source), CHUNK))
        return
    newlines = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), translate=True)
    content = source.read(CHUNK)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in content[:20]:
        raise InputError(Diagnostic("the log is UTF-16 text; save it as UTF-8", None, "encoding"))
    while content:
        yield newlines.decode(content)
        content = source.read(CHUNK)
