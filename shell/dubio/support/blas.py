"""One thread for NumPy's matrix products while Dubio computes, and the program's own setting at all other times.

Dubio's matrices are small. On a busy machine, BLAS's threads wait on one another for longer than the work takes.
"""

import threading
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any


class _OneThread(AbstractContextManager[None]):
    """Blocks may nest, and overlap between threads. The setting is global, so the last to end restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open_blocks = 0
        self._settings: list[tuple[Any, int]] = []  # each library that was given one thread, and how many it had

    @cached_property
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController  # on first use, when NumPy has loaded its BLAS

        return ThreadpoolController().select(user_api="blas").lib_controllers

    def __enter__(self) -> None:
        with self._lock:
            if not self._open_blocks:
                # The controller's own `limit` takes ten times as long, and a step enters many blocks.
                settings = ((library, library.get_num_threads()) for library in self._libraries)
                self._settings = [(library, threads) for library, threads in settings if threads != 1]
                for library, _ in self._settings:
                    library.set_num_threads(1)
            self._open_blocks += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._open_blocks -= 1
            if not self._open_blocks:
                for library, threads in self._settings:
                    library.set_num_threads(threads)


one_blas_thread = _OneThread()
