"""Conditions in which labels, as reports print them, stand for names."""

import re
from collections.abc import Iterator
from contextlib import suppress

from dubio.formats.rules.syntax import Token, VariableTest, parse_tree, tests_in
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import Variable
from dubio.support.names import backticked, fold, quote


def with_names(kb: RuleBase, text: str) -> str:
    """The condition with a name for each label. Raises `InputError` for words that are neither, or are ambiguous.

    A label that the grammar would cut up, such as `Head and neck pain`, needs backticks unless it stands alone.
    """
    with suppress(InputError):
        return _subject(kb, text)
    replacements = [each for test in tests_in(parse_tree(text)) for each in _replacements(kb, test)]
    for token, name in reversed(replacements):
        text = text[: token.offset] + name + text[_end(text, token) :]
    return text


def hypothesis_value(kb: RuleBase, text: str) -> tuple[str, int] | None:
    """The value of a many-valued hypothesis that has this name or label, if just one has."""
    wanted = fold(text)
    matches = [
        (variable.name, value)
        for variable in map(kb.variables.__getitem__, kb.hypotheses)
        if variable.many_valued
        for value, name in enumerate(variable.values)
        if wanted in (fold(name), fold(variable.value_title(value)), fold(variable.describe(value)))
    ]
    return matches[0] if len(matches) == 1 else None


def _replacements(kb: RuleBase, test: VariableTest) -> Iterator[tuple[Token, str]]:
    """The tokens of one test, from left to right, with what the rule language calls them."""
    if test.arguments:
        return
    if not test.operator:
        yield test.name, _subject(kb, test.name.text)
        return
    variable = kb.variable(test.name.text)
    yield test.name, _written(variable)
    if test.operator == "is" and test.value and fold(test.value.text) not in map(fold, variable.values):
        for name, label in variable.value_labels.items():
            if fold(label) == fold(test.value.text):
                yield test.value, quote(name)
                return


def _subject(kb: RuleBase, words: str) -> str:
    """What words that stand alone mean: a variable, or else one value of a hypothesis."""
    try:
        return _written(kb.variable(words))
    except InputError:
        if found := hypothesis_value(kb, words):
            name, value = found
            return str(kb.variables[name].literal(value))
        raise


def _written(variable: Variable) -> str:
    return variable.written or quote(variable.name)


def _end(text: str, token: Token) -> int:
    """Where a name ends in the text, in which any space may lie between its words."""
    if token.kind == "quoted":
        return token.offset + len(backticked(token.text))
    words = re.compile(r"\s+".join(map(re.escape, token.text.split(" ")))).match(text, token.offset)
    assert words is not None
    return words.end()
