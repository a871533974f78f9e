"""Answers: certain, hedged or unknown."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import compress
from operator import is_not

from dubio.model.chance_words import is_worded, parse_chance_word, shares_in_words
from dubio.model.errors import InputError
from dubio.model.numbers import parse_number
from dubio.model.variables import NONE_OF_THESE, Variable
from dubio.support.names import fold

UNKNOWN = "unknown"
Typed = str | bool | float | Decimal
TypedCertainty = float | str  # a number from 0 to 1, or a word such as `probably`
# One `value@certainty` of a list. A comma before digits is a decimal comma, unless those digits start the next value.
_HEDGE = re.compile(r"\s*([^@]+?)\s*@\s*([\d.]+(?:,\d+(?![^,]*@))?\s*%?|[^\W\d][^,@]*)\s*(?:,|$)")


@dataclass(frozen=True, slots=True)
class Answer:
    """What the user has said of one variable: one value for certain, some values with certainties, or nothing."""

    certainties: tuple[tuple[int, float], ...] = ()  # (value, certainty above 0) in the values' order; none if unknown
    numbers: tuple[Decimal, ...] = ()  # of a numeric variable: the number typed for each of those bands
    quote: str = field(default="", compare=False)  # the line of a log that showed it; empty if a person gave it
    line_number: int = field(default=0, compare=False)  # of that line, from 1

    @classmethod
    def certain(cls, value: int) -> "Answer":
        return cls(((value, 1.0),))

    @property
    def unknown(self) -> bool:
        return not self.certainties

    @property
    def value(self) -> int | None:
        """The value, if the answer is certain."""
        if not self.certainties:
            return None
        value, certainty = self.certainties[0]
        return value if certainty == 1 else None

    def written(self, variable: Variable) -> str | dict[str, float]:
        """The answer as a rule file's case writes it, which `parse_answer` reads back."""
        names = [f"{n:f}" for n in self.numbers] or [variable.value_name(value) for value, _ in self.certainties]
        if self.unknown:  # a hedge of 0 says the same where a value has taken the word
            return {variable.values[0]: 0.0} if _has_value(variable, UNKNOWN) else UNKNOWN
        if self.value is not None:
            return names[0]
        return {name: certainty for name, (_, certainty) in zip(names, self.certainties, strict=True)}

    def describe(self, variable: Variable) -> str:
        """The answer for people, with labels and units, such as `rod (0.6), coccus (0.3)`."""
        unit = variable.range.unit if variable.range else ""
        names = [f"{n:f} {unit}".rstrip() for n in self.numbers]
        names = names or [variable.value_title(value) for value, _ in self.certainties]
        parts = (n if c == 1 else f"{n} ({c:g})" for n, (_, c) in zip(names, self.certainties, strict=True))
        return ", ".join(parts) or UNKNOWN


Answers = Mapping[str, Answer]


def parse_answer(
    variable: Variable, given: Typed | Mapping[str, TypedCertainty] | None, certainty: TypedCertainty = 1.0
) -> Answer:
    """A value with its certainty, a mapping from values to certainties, or `unknown` (also None)."""
    if given is None or (isinstance(given, str) and fold(given) == UNKNOWN and not _has_value(variable, UNKNOWN)):
        return Answer()
    hedges: list[tuple[Typed, TypedCertainty]]
    hedges = list(given.items()) if isinstance(given, Mapping) else [(given, certainty)]
    found: dict[int, float] = {}
    numbers: dict[int, Decimal] = {}
    for (typed, _), weight in zip(hedges, _weights([hedge for _, hedge in hedges]), strict=True):
        value, number = _parse_value(variable, typed)
        if weight > 0:
            found[value] = found.get(value, 0.0) + float(weight)
            if number is not None:
                numbers.setdefault(value, number)
    if (total := sum(found.values())) > 1 + 1e-9:
        raise InputError(f"the certainties for '{variable.name}' sum to {total:g}; they may sum to 1 at most")
    certainties = tuple((value, min(found[value], 1.0)) for value in sorted(found))
    return Answer(certainties, tuple(numbers[value] for value in sorted(numbers)))


def parse_typed_answer(variable: Variable, text: str) -> Answer:
    """One line as a person types it: `yes`, `38.2 °C`, `yes@0.9`, `yes@probably` or `rod@0.6, coccus@0.3`."""
    if "@" not in text or _has_value(variable, text):
        return parse_answer(variable, text.strip())
    if _HEDGE.sub("", text):
        raise InputError(f"cannot read '{text}'; hedge an answer like this: {variable.values[0]}@0.8")
    parts = _HEDGE.findall(text)
    if len({value for value, _ in parts}) < len(parts):
        raise InputError(f"'{text}' names a value twice; give each once")
    return parse_answer(variable, dict(parts))


def numbered_values(variable: Variable) -> dict[Decimal, str]:
    """Those of a variable's values that are numbers, such as exit codes, by the number."""
    numbered: dict[Decimal, str] = {}
    for value in variable.values:
        with suppress(InputError):
            numbered.setdefault(parse_number(value), value)
    return numbered


def changed(old: Answers, new: Answers) -> list[str]:
    """The variables whose answer was given, altered or taken back: what an incremental reasoner must redo."""
    names = list(new)
    if names[: len(old)] == list(old):  # nothing was taken back, so one pass in step does without any look-up
        replaced = compress(names, map(is_not, old.values(), new.values()))
        return [name for name in replaced if old[name] != new[name]] + names[len(old) :]
    differing = [name for name, answer in new.items() if old.get(name) is not answer and old.get(name) != answer]
    return differing + [name for name in old if name not in new]


def parse_certainty(certainty: TypedCertainty) -> float:
    """A certainty from a number, or from a text such as `0.8`, `80%` or `probably`."""
    if not isinstance(certainty, str):
        weight = certainty
    elif is_worded(certainty):
        weight = parse_chance_word(certainty.strip())
    elif certainty.rstrip().endswith("%"):
        weight = float(parse_number(certainty.rstrip().removesuffix("%")) / 100)
    else:
        weight = float(parse_number(certainty))
    if not 0 <= weight <= 1:
        raise InputError(f"a certainty lies between 0 and 1, and {weight:g} does not")
    return weight


def _weights(certainties: list[TypedCertainty]) -> tuple[float, ...]:
    """The certainties of one answer as numbers. Words that add up to more than 1 are scaled down to fit."""
    weights = tuple(map(parse_certainty, certainties))
    return weights if len(weights) == 1 else shares_in_words([*weights, None])[:-1]


def _has_value(variable: Variable, text: str) -> bool:
    return fold(text) in map(fold, variable.values)


def _parse_value(variable: Variable, typed: Typed) -> tuple[int, Decimal | None]:
    """The index of the value that was typed and, for a numeric variable, the number itself."""
    if isinstance(typed, bool):
        typed = ("yes" if typed else "no") if variable.yes_no else str(typed)
    text = str(typed)
    if fold(text) in ("none", NONE_OF_THESE) and variable.takes_none and not _has_value(variable, text):
        return len(variable.listed), None
    if variable.range is None or (" to " in text and text in variable.values):
        return variable.index(text), None
    try:
        number = parse_number(fold(text).removesuffix(fold(variable.range.unit)))
        return variable.range.band(number), number
    except InputError as error:
        raise InputError(f"{variable.name}: {error}") from None
