"""Saying on standard error what a command is doing, whenever it has been silent for a while.

`main.py` runs every command inside `progress_shown`. The words come from `support/progress.py`.
"""

import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO, cast

import click

from dubio.support.progress import describe_progress

TERMINAL_DELAY = 1.0  # seconds of silence before a terminal is told
LOG_DELAY = 10.0  # seconds before a pipe or a log is told, and between lines that are not redrawn
_TICK = 0.2  # seconds between looks at the work
_USUAL_WIDTH = 80


class ProgressLine:
    """A line that is redrawn in place and wiped before any output or, where it cannot be redrawn, a line at times."""

    def __init__(self, stream: TextIO, plain: bool) -> None:
        self._stream = stream
        self._redraws = stream.isatty() and not plain and os.environ.get("TERM") != "dumb"
        self._delay = TERMINAL_DELAY if stream.isatty() else LOG_DELAY
        self._lock = threading.Lock()
        self._hiders = 0
        self._drawn = False
        self._silent_since = time.monotonic()
        self._due = self._silent_since + self._delay

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Wipes the line, and keeps it away until the block has ended and a new silence has passed."""
        with self._lock:
            self._hiders += 1
            if self._drawn:
                self._drawn = False
                self._draw("")
        try:
            yield
        finally:
            with self._lock:
                self._hiders -= 1
                self._silent_since = time.monotonic()
                self._due = self._silent_since + self._delay

    def update(self) -> None:
        """Says what is under way, if that is due."""
        with self._lock:
            now = time.monotonic()
            if self._hiders or now < self._due:
                return
            text = f"{describe_progress()} ({now - self._silent_since:.0f} s)"
            if self._redraws:
                self._drawn = True
                self._draw(text)
            else:
                self._due = now + LOG_DELAY
                self._write(f"dubio: {text}\n")

    def _draw(self, text: str) -> None:
        """Fills the line, and leaves the cursor at its start, where the echo of a key cannot make it wrap."""
        from rich.cells import set_cell_size

        width = _USUAL_WIDTH
        with suppress(OSError):
            width = os.get_terminal_size(self._stream.fileno()).columns or width
        self._write(f"\r{set_cell_size(text, width - 1)}\r")

    def _write(self, text: str) -> None:
        with suppress(OSError):  # a log that is closed or full must not cost the result
            self._stream.write(text)
            self._stream.flush()


class _Output(io.TextIOBase):
    """A standard stream that hides the progress line while it is written to."""

    def __init__(self, stream: TextIO, line: ProgressLine) -> None:
        self._stream = stream
        self._line = line

    def write(self, text: str) -> int:
        with self._line.hidden():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._line.hidden():  # a pager may hold this up for as long as its user reads
            self._stream.flush()

    def close(self) -> None:
        """Leaves the stream open, and unflushed, when this wrapper is collected."""

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding


@contextmanager
def progress_shown(plain: bool) -> Iterator[None]:
    """Shows the progress of the block. With `plain`, no line is redrawn, since a screen reader would repeat it."""
    line = ProgressLine(sys.stderr, plain)
    click.get_current_context().meta["progress"] = line
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_TICK):
            line.update()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    output, errors = (cast(TextIO, _Output(stream, line)) for stream in (sys.stdout, sys.stderr))
    try:
        with redirect_stdout(output), redirect_stderr(errors):
            yield
    finally:
        with line.hidden():
            ended.set()


@contextmanager
def progress_hidden() -> Iterator[None]:
    """Shows no progress during the block, in which the command waits for its user or a screen has the terminal."""
    context = click.get_current_context(silent=True)
    line = context.meta.get("progress") if context else None
    if line is None:
        yield
        return
    with line.hidden():
        yield
