"""Keeps Ctrl-C and the end of the program from striking inside clingo, which either would abort."""

from __future__ import annotations

import atexit
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import clingo


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Holds Ctrl-C back until the block ends. clingo ends the process if a KeyboardInterrupt meets its callbacks."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


class _Searches:
    """The searches that are under way on any thread, so that they can be ended before Python is.

    At exit Python kills a daemon thread as it next enters Python. One that clingo has called back is killed in the
    midst of C++, which aborts the process.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: set[clingo.Control] = set()
        self._closed_by: threading.Thread | None = None

    @contextmanager
    def running(self, control: clingo.Control) -> Iterator[None]:
        """Marks a search as under way. Once `close` is called, other threads get no further than this."""
        with self._changed:
            self._changed.wait_for(self._open_to_this_thread)
            self._running.add(control)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(control)
                self._changed.notify_all()
                self._changed.wait_for(self._open_to_this_thread)

    def close(self) -> None:
        """Interrupts every search, and waits until its thread has left clingo."""
        with self._changed:
            self._closed_by = threading.current_thread()
            for control in self._running:
                control.interrupt()
            self._changed.wait_for(lambda: not self._running)

    def _open_to_this_thread(self) -> bool:
        return self._closed_by in (None, threading.current_thread())


SEARCHES = _Searches()
atexit.register(SEARCHES.close)
