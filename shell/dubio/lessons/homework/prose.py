"""The chances that a lesson's prose states, which fresh numbers must not make false."""

import re
from collections.abc import Iterator

_COUNTS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
    "twenty": 20, "fifty": 50, "hundred": 100, "thousand": 1000,
}  # fmt: skip
_COUNT = rf"\d[\d,]*|{'|'.join(_COUNTS)}"
_CHANCE = re.compile(
    rf"""
      (?P<percent> \d+(?:\.\d+)? | \b(?:{_COUNT}) ) \s* (?: % | per\s?cent )
    | \b (?P<some> {_COUNT} ) (?: (?:\s+[a-z]+)? \s+ (?:in|out\s+of) \s+ (?:a\s+|every\s+)? | / ) (?P<all> {_COUNT} ) \b
    | (?<![\d.]) (?P<fraction> 0?\.\d+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def stated_chances(prose: str) -> Iterator[float]:
    """Each number written as `0.05`, `5%`, `1/20` or `one in twenty`."""
    for found in _CHANCE.finditer(prose):
        if found["percent"]:
            yield _number(found["percent"]) / 100
        elif found["fraction"]:
            yield float(found["fraction"])
        elif _number(found["all"]):
            yield _number(found["some"]) / _number(found["all"])


def _number(text: str) -> float:
    return _COUNTS.get(text.lower()) or float(text.replace(",", ""))
