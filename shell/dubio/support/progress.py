"""A record of the work that is under way on any thread, for whoever shows it. Nothing here prints."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Activity:
    """One piece of work, with how many of its parts are done."""

    label: str
    total: int | None = None
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self) -> None:
        self.done += 1


_under_way: list[Activity] = []


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Records the block as under way, and gives the function to call after each of its `total` parts."""
    activity = Activity(label, total)
    _under_way.append(activity)
    try:
        yield activity.advance
    finally:
        _under_way.remove(activity)


def counted(label: str, items: Collection[T]) -> Iterator[T]:
    """The items, with the loop over them recorded as under way."""
    with progress(label, len(items)) as advance:
        for item in items:
            yield item
            advance()


def under_way() -> list[Activity]:
    """The work that has begun and not ended, oldest first."""
    return _under_way.copy()
