"""One thread for NumPy's matrix products while Dubio computes, and the program's own setting at all other times.

Dubio's matrices are small. On a busy machine, BLAS's threads wait on one another for longer than the work takes.
"""

import threading
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import Any


class _OneThread(AbstractContextManager[None]):
    """Blocks may nest, and overlap between threads. The setting is global, so the last to end restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open_blocks = 0
        self._limit = ExitStack()

    @cached_property
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController  # on first use, when NumPy has loaded its BLAS

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._open_blocks:
                self._limit.enter_context(self._libraries.limit(limits=1))
            self._open_blocks += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._open_blocks -= 1
            if not self._open_blocks:
                self._limit.close()


one_blas_thread = _OneThread()
