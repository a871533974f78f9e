"""Doing the same work on many items in several processes, each of which prepares for it once."""

import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from multiprocessing import resource_tracker
from typing import Any

_ITEMS_PER_TASK = 16


def packed(prepare: Callable[..., Callable[[Any], object]], *arguments: object) -> bytes:
    """The work on one item, which `prepare(*arguments)` returns, as bytes by which a process knows it again."""
    return pickle.dumps(partial(prepare, *arguments))


def map_in_processes(batches: Iterable[tuple[bytes, Iterable[object]]], jobs: int) -> Iterator[Any]:
    """The results, in order, of each batch's `packed` work on its items, from `jobs` processes (0 for one a core)."""
    from joblib import Parallel, delayed

    tasks = (delayed(_work_on)(work, chunk) for work, items in batches for chunk in _chunks(items))
    # Ctrl+C is for the process that reports, which then ends the others.
    uninterrupted = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    first = list(islice(tasks, 1))  # making it may take long, and must not hold Ctrl+C back
    with Parallel(jobs or -1, return_as="generator", batch_size=1, **uninterrupted) as parallel:
        with _ctrl_c_held_back():
            each_tasks_results = parallel(chain(first, tasks))
        for results in each_tasks_results:
            yield from results


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes that start in the block inherit a mask, which keeps Ctrl+C from them until their initializer runs."""
    if sys.platform == "win32":  # which has no masks
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _chunks(items: Iterable[object]) -> Iterator[list[object]]:
    rest = iter(items)
    while chunk := list(islice(rest, _ITEMS_PER_TASK)):
        yield chunk


def _work_on(work: bytes, items: Sequence[object]) -> list[object]:
    return list(map(_prepared(work), items))


@lru_cache(maxsize=1)
def _prepared(work: bytes) -> Callable[[object], object]:
    prepared: Callable[[object], object] = pickle.loads(work)()
    return prepared
