"""Keeping a function's results for as long as the object that they are about lives."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

Subject = TypeVar("Subject", bound=Hashable)
Others = TypeVarTuple("Others")
Result = TypeVar("Result")


def cached_weakly(function: Callable[[Subject, *Others], Result]) -> Callable[[Subject, *Others], Result]:
    """Like `functools.cache`, but results go when their first argument does. So they must not refer to it."""
    kept: WeakKeyDictionary[Subject, dict[tuple[*Others], Result]] = WeakKeyDictionary()

    @wraps(function)
    def cached(subject: Subject, /, *others: *Others) -> Result:
        results = kept.setdefault(subject, {})
        if others not in results:
            results[others] = function(subject, *others)
        return results[others]

    return cached
