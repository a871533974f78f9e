"""Names as people type them: how they are compared, when they need backticks, and new ones that clash with none."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import count

KEYWORDS = frozenset({"and", "or", "not", "is", "previous"})
_GAPS = re.compile(r"[\s_−-]+")


def fold(name: str) -> str:
    """The form in which names are compared where no name matches exactly."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def fold_words(text: str) -> str:
    """As `fold`, with one space wherever spaces, hyphens or underscores part the words, and no final full stop."""
    return _GAPS.sub(" ", fold(text).removesuffix(".")).strip()


def is_name_character(character: str) -> bool:
    # Marks count as letters: Devanagari and Thai cannot be written without them.
    return character.isalnum() or character in "_-" or unicodedata.category(character).startswith("M")


def is_word(text: str) -> bool:
    """Whether it may stand in a name without backticks. An apostrophe at its end would make a placeholder."""
    plain = text.isidentifier() or all(part and all(map(is_name_character, part)) for part in text.split("'"))
    return plain and text.lower() not in KEYWORDS


def quote(name: str) -> str:
    """A name as a condition must write it."""
    return name if all(map(is_word, name.split(" "))) else backticked(name)


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def unused_names(stem: str, taken: Container[str]) -> Iterator[str]:
    """`stem_1`, `stem_2` and so on without end, skipping each that is taken by the time it is asked for."""
    for number in count(1):
        name = f"{stem}_{number}"
        if name not in taken:
            yield name
