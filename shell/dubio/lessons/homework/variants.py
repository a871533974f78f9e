"""A lesson's variant for one seed: numbers are drawn until they make the lesson's point."""

from random import Random

from dubio.lessons.homework.numbers import NumberPattern
from dubio.lessons.homework.pitfall import makes_same_point, results_differ
from dubio.lessons.lesson import Study

_MOST_DRAWS = 300


class NoVariant(Exception):
    """A lesson must keep its own numbers. The message says why."""


def variant(study: Study, seed: int) -> Study:
    """The lesson with other numbers, which depend on nothing but the lesson and the seed. Raises `NoVariant`."""
    pattern = NumberPattern(study)
    if not pattern.keeps_true(f"{study.title}\n{study.lesson.story}\n{study.lesson.predict}"):
        raise NoVariant("its story states a chance that is not in its rules, and other numbers could make that false")
    random = Random(f"{seed} {study.title}")
    tried = set()
    for _ in range(_MOST_DRAWS):
        drawn = pattern.draw(random)
        numbers = tuple(parameter.read(drawn.scenario) for parameter in study.parameters)
        if numbers not in tried and makes_same_point(study, drawn) and results_differ(study, drawn):
            return drawn
        tried.add(numbers)
    raise NoVariant("no others that were tried make the same point")
