"""Whether a lesson with other numbers still makes its point.

A lesson's point lies in how its results compare: one reasoner's with another's, one row with another, and the
first row with itself before each answer. So all those comparisons must come out as they did, and clearly.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from dubio.lessons.lesson import Study
from dubio.reasoners.beliefs import Scale

_EQUAL = 1e-9
_CLOSE = 0.02  # results this close are shown as about the same
_STILL_CLOSE = 0.04
_GAP_KEPT = 0.5  # the share of a clear gap that must remain


class _Place(NamedTuple):
    """Where a number stands among a lesson's results."""

    step: int
    column: str
    row: str
    is_belief: bool = True  # or else a topic's measure, whose columns are on different scales


def makes_same_point(original: Study, drawn: Study) -> bool:
    """Whether the words, the comparisons between the numbers, and the causes of disagreement are all as they were."""
    if list(_words(original)) != list(_words(drawn)):
        return False
    before, after = _numbers(original), _numbers(drawn)
    if before.keys() != after.keys():
        return False
    if any(_is_extreme(number) and not _equal(number, after[place]) for place, number in before.items()):
        return False
    pairs = (pair for pair in combinations(before, 2) if _are_compared(*pair))
    if not all(_gap_is_kept(before[a] - before[b], after[a] - after[b]) for a, b in pairs):
        return False
    return _causes(original) == _causes(drawn)


def results_differ(original: Study, drawn: Study) -> bool:
    """Whether some final result has moved enough that the lesson's own would be a wrong answer."""
    before, after = _numbers(original), _numbers(drawn)
    last = len(original.steps) - 1
    return any(abs(number - after[place]) >= 0.005 for place, number in before.items() if place.step == last)


def _words(study: Study) -> Iterator[object]:
    """All the results that are not numbers: default logic's verdicts, any refusals, and the topics' outcomes."""
    for report in study.steps:
        yield sorted(report.problems)
        yield [
            row.cells[column.name].belief
            for row in report.rows
            for column in report.columns
            if column.scale is Scale.WORD
        ]
        yield [topic.outcome(report.snapshot) for topic in study.topics]


def _numbers(study: Study) -> dict[_Place, float]:
    numbers = {}
    for step, report in enumerate(study.steps):
        for column in report.columns:
            for row in report.rows if report is study.steps[-1] else report.rows[:1]:
                if column.scale is not Scale.WORD and row.cells[column.name].belief is not None:
                    numbers[_Place(step, column.name, str(row.key))] = row.cells[column.name].strength
        for topic in study.topics:
            for label, measures in topic.measures(report.snapshot).items():
                numbers |= {_Place(step, label, name, False): number for name, number in measures.items()}
    return numbers


def _causes(study: Study) -> set[tuple[object, ...]]:
    """Each disagreement over the final results, with its chief cause."""
    found = study.steps[-1].disagreements
    return {(each.variable, each.value, each.reasoner, *(cause.code for cause in each.causes[:1])) for each in found}


def _are_compared(first: _Place, second: _Place) -> bool:
    """Whether two numbers are on one scale, and differ in just one of their step, their column and their row."""
    if first.column != second.column and not (first.is_belief and second.is_belief):
        return False
    return sum(a != b for a, b in zip(first, second, strict=True)) == 1


def _gap_is_kept(before: float, after: float) -> bool:
    if _equal(before, 0):
        return _equal(after, 0)
    if abs(before) < _CLOSE:
        return abs(after) < _STILL_CLOSE
    return after / before >= _GAP_KEPT


def _is_extreme(number: float) -> bool:
    return _equal(number, 0) or _equal(abs(number), 1)


def _equal(first: float, second: float) -> bool:
    return math.isclose(first, second, abs_tol=_EQUAL)
