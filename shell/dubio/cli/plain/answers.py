"""Answers as they are typed on a line: by value, label or number."""

from collections.abc import Mapping

from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer, parse_typed_answer
from dubio.model.assignments import parse_assignments
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.tick_lists import parse_ticks, tick_list_lines
from dubio.model.variables import Variable
from dubio.report.document import offered_values
from dubio.support.names import fold

_MOST_CHOICES = 300


def choices(snapshot: Snapshot, variable: Variable) -> str:
    """What may be typed in answer to a variable's question."""
    if variable.group:
        return f"any of {', '.join(member.title for member in _open_lines(snapshot, variable))}, with commas; or none"
    if variable.range:
        return f"{variable.range.low:f} to {variable.range.high:f} {variable.range.unit}".rstrip()
    if len(variable.listed) > _MOST_CHOICES:
        return f"one of {len(variable.listed):,} values"
    return ", ".join(
        f"{number} {variable.value_title(value)}".lstrip() for value, number in enumerate(_numbers(variable))
    )


def parse_answers(snapshot: Snapshot, line: str, asked: Variable | None) -> Mapping[str, Answer]:
    """Reads `NAME=VALUE`, or an answer to the open question."""
    value, at, certainty = line.partition("@")
    if "=" in line and not is_value(asked, value):
        return parse_assignments(snapshot.kb, [line])
    if asked is None:
        raise InputError(f"no question is open for '{line}'; type more to go on, or NAME=VALUE")
    variables = _open_lines(snapshot, asked) if asked.group else [asked]
    if fold(line) == "u" and not is_value(asked, line):
        return {variable.name: Answer() for variable in variables}
    if asked.group:
        return parse_ticks(variables, line)
    return {asked.name: parse_typed_answer(asked, _value_named(asked, value) + at + certainty)}


def _open_lines(snapshot: Snapshot, variable: Variable) -> list[Variable]:
    """The lines of a question's tick-list, but for others that a log has answered, which must not be unticked."""
    lines = tick_list_lines(snapshot.kb, variable.group or "")
    return [line for line in lines if line.name == variable.name or not snapshot.answers.get(line.name, Answer()).quote]


def is_answer(kb: RuleBase, line: str) -> bool:
    """Whether a line is a sound NAME=VALUE, or a value of some question."""
    try:
        parse_assignments(kb, [line.strip()])
    except InputError:
        return any(names_a_value(kb.variables[name], line.strip()) for name in kb.questions)
    return True


def names_a_value(variable: Variable | None, text: str) -> bool:
    """Whether the text is the name or the label of one of the variable's values."""
    if variable is None:
        return False
    return is_value(variable, text) or fold(text) in map(fold, variable.value_labels.values())


def is_value(variable: Variable | None, text: str) -> bool:
    return variable is not None and fold(text) in map(fold, variable.values)


def _numbers(variable: Variable) -> list[str]:
    """The number by which each offered value may be chosen: its place in the list, or 0 for "none of these".

    They are empty for yes and no, and where some value is itself a number.
    """
    if variable.yes_no or any(name.isdigit() for name in variable.listed):
        return [""] * len(offered_values(variable))
    return [str(value + 1) if value < len(variable.listed) else "0" for value in offered_values(variable)]


def _value_named(variable: Variable, typed: str) -> str:
    """The value whose label or number was typed. Any other text is returned as it is."""
    if variable.range is not None or is_value(variable, typed) or not typed.strip():
        return typed
    numbers = _numbers(variable)
    for value in offered_values(variable):
        if fold(typed) in (fold(variable.value_title(value)), numbers[value]):
            return variable.value_name(value)
    return typed
