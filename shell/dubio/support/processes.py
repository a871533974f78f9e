"""Doing the same work on many items in several processes, each of which prepares for it once."""

import pickle
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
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
    for results in Parallel(jobs or -1, return_as="generator", batch_size=1, **uninterrupted)(tasks):
        yield from results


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
