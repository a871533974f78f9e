"""Answers written as NAME=VALUE, as on a command line."""

from collections.abc import Iterable

from dubio.model.answers import Answer, parse_typed_answer
from dubio.model.errors import Diagnostic, InputError
from dubio.model.rulebase import RuleBase
from dubio.model.tick_lists import parse_ticks, tick_list_lines
from dubio.model.variables import Variable


def parse_assignments(kb: RuleBase, texts: Iterable[str]) -> dict[str, Answer]:
    """The answers that these texts give. Raises `InputError` with every bad one at once.

    Their order does not matter, so two that differ on a variable are an error.
    """
    answers: dict[str, Answer] = {}
    errors: list[Diagnostic] = []
    for text in texts:
        try:
            for name, answer in _parse(kb, text).items():
                if answers.setdefault(name, answer) != answer:
                    raise InputError(f"'{name}' is answered twice; give it once, with several values as a@0.6,b@0.3")
        except InputError as error:
            errors += error.diagnostics
    if errors:
        raise InputError(*errors)
    return answers


def format_assignment(variable: Variable, answer: Answer) -> str:
    """The answer as NAME=VALUE, which `parse_assignments` reads back."""
    written = answer.written(variable)
    value = written if isinstance(written, str) else ",".join(f"{v}@{c:.12g}" for v, c in written.items())
    return f"{variable.name}={value}"


def _parse(kb: RuleBase, text: str) -> dict[str, Answer]:
    # Either side may hold an `=` of its own, as the state `>=7.5` does.
    splits = [(text[:at].strip(), text[at + 1 :]) for at, character in enumerate(text) if character == "="]
    if not splits:
        raise InputError(f"'{text}' has no value; write NAME=VALUE, as in {text}=yes")
    name, value = next((split for split in splits if split[0] in kb.variables), splits[0])
    if name not in kb.variables and (lines := tick_list_lines(kb, name)):
        return parse_ticks(lines, value)
    variable = kb.variable(name)
    return {variable.name: parse_typed_answer(variable, value)}
