"""Tick-lists: yes/no variables, called lines, that are asked together and can be answered together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from dubio.model.answers import UNKNOWN, Answer
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO, NONE_OF_THESE, YES, Variable
from dubio.support.graphs import reverse
from dubio.support.names import fold


def tick_list_line_name(tick_list: str, value: str) -> str:
    """The name of the yes/no variable for one value of a tick-list: `signs(ann)` and `rash` give `signs_rash(ann)`."""
    stem, bracket, arguments = tick_list.partition("(")
    return f"{stem}_{value}{bracket}{arguments}"


def tick_list_value(tick_list: str, line_name: str) -> str:
    """The value that one line of a tick-list stands for: `signs(ann)` and `signs_rash(ann)` give `rash`."""
    stem, bracket, arguments = tick_list.partition("(")
    return line_name.removeprefix(f"{stem}_").removesuffix(bracket + arguments)


def tick_list_lines(kb: RuleBase, name: str) -> list[Variable]:
    """The lines of the tick-list of this name, in any letter case. There are none if the base has no such list."""
    return [line for line in kb.variables.values() if line.group and fold(line.group) == fold(name)]


def parse_ticks(lines: Sequence[Variable], given: str | Iterable[str] | None) -> dict[str, Answer]:
    """An answer for each line of a tick-list: yes for the lines that are named, and no for the others.

    `given` lists labels, values or full names, or holds them in one text with commas between. It may also be `none`,
    or `unknown` (also None).
    """
    tick_list = lines[0].group or ""
    named = {fold(line.name): [line.name] for line in lines}
    named |= {fold(tick_list_value(tick_list, line.name)): [line.name] for line in lines}
    by_label = reverse({line.name: [fold(line.title)] for line in lines})
    named |= {label: names for label, names in by_label.items() if names}
    if given is None:
        return {line.name: Answer() for line in lines}
    words = list(_between_commas(given, named)) if isinstance(given, str) else [str(word) for word in given]
    if list(map(fold, words)) == [UNKNOWN] and UNKNOWN not in named:
        return parse_ticks(lines, None)
    ticked: set[str] = set()
    for word in words:
        if fold(word) not in named and fold(word) not in ("none", NONE_OF_THESE):
            choices = ", ".join(line.title for line in lines)
            raise InputError(f"'{tick_list}' has no value '{word.strip()}'; choose from {choices}, or none")
        ticked.update(named.get(fold(word), ()))
    return {line.name: Answer.certain(YES if line.name in ticked else NO) for line in lines}


def _between_commas(text: str, named: Mapping[str, list[str]]) -> Iterator[str]:
    """The parts of a text that commas separate. A name that holds commas of its own stays whole."""
    most_parts = 1 + max(name.count(",") for name in named)
    parts = [part for part in text.split(",") if part.strip()]
    while parts:
        count = next((n for n in range(most_parts, 1, -1) if fold(",".join(parts[:n])) in named), 1)
        yield ",".join(parts[:count])
        del parts[:count]
