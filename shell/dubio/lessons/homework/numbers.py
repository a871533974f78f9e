"""Drawing fresh numbers for a lesson, which keep the pattern of its own.

Numbers that were equal stay equal, two that summed to 1 still do, and those of a kind keep their order.
Any 0 or 1, mere leaks and whatever the prose states stay as they are.
"""

from collections.abc import Mapping
from itertools import pairwise
from random import Random

from dubio.authoring.parameters import Certainty, Parameter, Prior, Strength
from dubio.lessons.homework.prose import stated_chances
from dubio.lessons.lesson import Study

_DECIMALS = 9
_SMALL = (0.002, 0.003, 0.004, 0.005, 0.006, 0.008, 0.01, 0.015, 0.02, 0.025, 0.03, 0.04, 0.06, 0.08)
_ROUND_NUMBERS = sorted({*_SMALL, *(round(1 - x, 3) for x in _SMALL), *(step / 20 for step in range(1, 20))})
_FURTHEST = 0.151  # from a number to its replacement
_MOST_ODDS_RATIO = 3.1  # between them
_PASSES = 2  # a number that its neighbours hem in gets a second chance after they have moved


class NumberPattern:
    """What binds the numbers of a lesson together."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._values = {p: _tidy(p.read(study.scenario)) for p in study.parameters}
        numbers = set(self._values.values())
        lesson = study.lesson
        prose = f"{study.title}\n{lesson.story}\n{lesson.predict}\n{lesson.moral}"
        stated = set(map(_tidy, stated_chances(prose)))
        held = {x for parameter, x in self._values.items() if not self._may_vary(parameter, x)}
        held |= {x for x in numbers if x in stated or _tidy(1 - x) in stated}
        self._held = held | {_tidy(1 - x) for x in held}
        self._multiples: dict[float, tuple[float, float]] = {}  # by number: the one it is a multiple of, and the factor
        self._kept = {x for x in stated if x in numbers or _tidy(1 - x) in numbers}  # stated, and true in every draw
        if f"{study.scenario.kb.cf_threshold:g}" in prose:
            self._kept.add(study.scenario.kb.cf_threshold)
        for share in sorted(stated - self._kept):
            self._note_multiples(sorted(numbers - self._held), share)
        self._leading = sorted(numbers - self._multiples.keys())
        self._neighbours: list[tuple[float, float]] = []  # pairs of one kind, the lower first
        for kind in dict.fromkeys(parameter.kind for parameter in study.parameters):
            of_kind = {x for parameter, x in self._values.items() if parameter.kind == kind}
            self._neighbours += pairwise(sorted(of_kind.intersection(self._leading)))

    def keeps_true(self, prose: str) -> bool:
        """Whether every chance that some of the lesson's prose states is one that no draw changes."""
        return self._kept.issuperset(map(_tidy, stated_chances(prose)))

    def draw(self, random: Random) -> Study:
        """The lesson with other numbers. It may no longer make its point."""
        new = {x: x for x in self._leading}
        free = [x for x in self._leading if x not in self._held]
        for old in random.sample(free * _PASSES, len(free) * _PASSES):
            trials = (new | self._moved(old, value) for value in _replacements(old))
            new = random.choice([trial for trial in trials if self._keeps_order(trial)] or [new])
        for multiple, (base, factor) in self._multiples.items():
            new[multiple] = min(_tidy(new[base] * factor), 1.0)
        study = self._study
        for parameter, old in self._values.items():
            if new[old] != old:
                study = study.with_value(parameter, new[old])
        return study

    def _may_vary(self, parameter: Parameter, value: float) -> bool:
        """A distribution over more than two values stays, since changing one share would make the rest unwieldy."""
        if not _ROUND_NUMBERS[0] <= value <= _ROUND_NUMBERS[-1]:
            return False
        kb = self._study.scenario.kb
        if isinstance(parameter, Strength | Certainty):
            return True
        is_assumed = isinstance(parameter, Prior) and kb.assumed(parameter.name)
        return len(kb.variables[parameter.name].values) == 2 and not is_assumed

    def _note_multiples(self, numbers: list[float], share: float) -> None:
        """Ties each number that is this share more or less than another to it, as in "spoilt by 20%"."""
        for factor in (1 - share, 1 + share):
            for base in numbers:
                multiple = _tidy(base * factor)
                tied = {*self._multiples, *(other for other, _ in self._multiples.values())}
                if multiple in numbers and multiple != base and not {base, multiple} & tied:
                    self._multiples[multiple] = base, factor
                    self._kept.add(share)

    def _keeps_order(self, new: Mapping[float, float]) -> bool:
        return all(new[lower] < new[higher] for lower, higher in self._neighbours)

    def _moved(self, old: float, value: float) -> dict[float, float]:
        """One number's new value, and that of its complement if the lesson has it too."""
        complement = _tidy(1 - old)
        return {complement: _tidy(1 - value), old: value} if complement in self._leading else {old: value}


def _replacements(old: float) -> list[float]:
    def is_near(new: float) -> bool:
        odds_ratio = new * (1 - old) / (old * (1 - new))
        return abs(new - old) < _FURTHEST and 1 / _MOST_ODDS_RATIO < odds_ratio < _MOST_ODDS_RATIO

    return list(filter(is_near, _ROUND_NUMBERS))


def _tidy(number: float) -> float:
    """A number without the noise of floating point, so that equal ones compare equal."""
    return round(number, _DECIMALS)
