"""Reading a variable's `match`: the phrases by which a log answers it."""

from collections.abc import Iterator

from dubio.formats.rules.distributions import read_by_value
from dubio.formats.rules.fields import as_scalar
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, is_blank
from dubio.formats.rules.sets import Binding, NamedSets
from dubio.model.answers import numbered_values, parse_answer
from dubio.model.errors import InputError
from dubio.model.phrases import ANY_NUMBER, MAX_PHRASE_LENGTH, Phrase, phrase_tokens
from dubio.model.variables import Variable

_QUOTE_HINT = "if this is a phrase that holds ': ', put it in quotes"


class PhraseReader:
    """Reads a phrase, a mapping from answers to their phrases, or a list of either."""

    def __init__(self, sets: NamedSets, errors: ErrorLog) -> None:
        self._sets = sets
        self._errors = errors

    def read(self, node: YamlNode, variable: Variable, binding: Binding) -> tuple[Phrase, ...]:
        """The phrases of one variable, each once."""
        phrases: dict[tuple[str, ...], Phrase] = {}
        for item, answer in self._with_answers(node, variable):
            text = self._errors.attempt(_read_text, item, variable, answer)
            for spelling in self._sets.spellings(text, binding) if text else ():
                first = phrases.setdefault(phrase_tokens(spelling), Phrase(spelling, answer))
                if first.answer != answer:
                    other = "the number in it" if first.answer is None else f"'{first.answer}'"
                    message = f"'{spelling}' already answers '{variable.name}' with {other}; keep one"
                    self._errors.add(item, message, "duplicate-phrase")
        return tuple(phrases.values())

    def read_by_line(self, node: YamlNode, tick_list: Variable, binding: Binding) -> dict[int, tuple[Phrase, ...]]:
        """The phrases of a tick-list, by the index of each line that has some."""
        if not isinstance(node, YamlMapping):
            raise node.error(f"say which line each phrase ticks; write {{{tick_list.values[0]}: ...}}", "shape")
        return {
            value: self.read(item, Variable(tick_list.name), binding)
            for value, item in read_by_value(node, tick_list, lambda item: item, self._errors).items()
            if item
        }

    def _with_answers(self, node: YamlNode, variable: Variable) -> Iterator[tuple[YamlNode, str | None]]:
        """The node of each phrase, with the answer that it gives."""
        for entry in _items(node):
            if not isinstance(entry, YamlMapping) or not entry.pairs:
                yield entry, "yes" if variable.yes_no else None
                continue
            for key, listed in entry.pairs.values():
                if answer := self._errors.attempt(_read_answer, key, variable):
                    yield from ((item, answer) for item in _items(listed))


def _items(node: YamlNode) -> list[YamlNode]:
    if isinstance(node, YamlList):
        return node.items
    return [node]


def _read_answer(key: YamlNode, variable: Variable) -> str:
    """The answer that a key names, in the variable's own spelling."""
    try:
        answer = parse_answer(variable, as_scalar(key).text)
    except InputError as error:
        raise key.error(f"{error} ({_QUOTE_HINT})", "unknown-value") from None
    if answer.unknown:
        raise key.error("a phrase must give an answer; name a value in place of 'unknown'", "unknown-value")
    return str(answer.written(variable))


def _read_text(node: YamlNode, variable: Variable, answer: str | None) -> str:
    if isinstance(node, YamlMapping):
        raise node.error("expected a phrase here; put it in quotes if it holds ': ' or {}", "shape")
    text = "" if is_blank(node) else as_scalar(node).text.strip()
    if not text.replace(ANY_NUMBER, "").strip():
        raise node.error("this would match any log; write some words, in quotes if they start with a symbol", "phrase")
    if len(text.splitlines()) > 1:
        raise node.error("a phrase is looked for within one line; list each line as a phrase of its own", "phrase")
    if len(text) > MAX_PHRASE_LENGTH:
        raise node.error(f"this is past the limit of {MAX_PHRASE_LENGTH} characters; keep its telling part", "limit")
    if answer is None and variable.range and ANY_NUMBER not in text:
        raise node.error(f"'{variable.name}' is a number; put {{}} where it stands in the phrase", "phrase")
    if answer is None and not variable.range and not (ANY_NUMBER in text and numbered_values(variable)):
        raise node.error(f"say which value this phrase shows; write {{{variable.values[0]}: ...}}", "phrase")
    return text
