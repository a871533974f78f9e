"""A record of the work that is under way on any thread, for whoever shows it. Nothing here prints."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from dubio.support.wording import printable

T = TypeVar("T")
_FLEETING = 0.5  # seconds; the name of work that is younger would only flicker


@dataclass(eq=False, slots=True)
class Activity:
    """One piece of work, with how many of its parts are done."""

    label: str
    total: int | None = None
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self) -> None:
        self.done += 1

    def __str__(self) -> str:
        if self.total:
            return f"{self.label}: {self.done:,} of {self.total:,}"
        return f"{self.label}: {self.done:,}" if self.done else self.label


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


def describe_progress() -> str:
    """What is under way, oldest first and on one line, such as `Comparing cases: 37 of 200; Probability`."""
    activities, now = _under_way.copy(), time.monotonic()
    lasting = [activity for activity in activities if now - activity.started >= _FLEETING]
    texts = dict.fromkeys(map(str, lasting or activities[:1]))
    return printable("; ".join(texts)).replace("\n", " ") or "Working"
