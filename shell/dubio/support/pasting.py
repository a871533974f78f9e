"""Telling a paste from typing ahead, where a terminal does not mark its pastes."""

import re

# Three words in a row, a capital inside or before a word, or a labelled value, as in `code: 137`.
_RUNNING_TEXT = re.compile(r"\w\w\S* +\S+ +\S*\w\w|[A-Z][a-z]{3}|[a-z][A-Z]|[A-Z]{4}|\w\w: +\S")
_FEWEST_CHARACTERS = 8


def reads_as_text(burst: str) -> bool:
    """Whether characters that have come all at once are running text, and not a run of short answers."""
    return len(burst) >= _FEWEST_CHARACTERS and _RUNNING_TEXT.search(burst) is not None
