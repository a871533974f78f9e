"""Phrases by which a log answers a question, and the tokens in which phrases and logs are compared."""

import re
import unicodedata
from typing import NamedTuple

ANY_NUMBER = "{}"
MAX_PHRASE_LENGTH = 200

# Thai, Lao, Chinese, Japanese and Korean do not set words apart, so each of their characters is a token of its own.
_UNSPACED = r"\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af"
WORD_CHARACTER = rf"[^\W{_UNSPACED}]"
OTHER_CHARACTER = rf"[\W{_UNSPACED}]"
# All of 1.5, 1,000 or 10.0.0.1 is one token, so that no phrase matches a part of it. In `pod-5` there is no sign.
NUMERAL = rf"(?:(?<!{WORD_CHARACTER})[-+])?\d{{1,40}}+(?:[.,]\d{{1,40}}+){{0,8}}+(?:e[-+]?\d{{1,3}}+)?+"
_TOKEN = re.compile(rf"{NUMERAL}|[^\W\d{_UNSPACED}]+|\{{\}}|.")
_SPACES = re.compile("  +")


class Phrase(NamedTuple):
    """Plain text that shows an answer if a log holds it. `{}` in it stands for any number."""

    text: str
    answer: str | None  # as it would be typed; None if the answer is the number at the first `{}`


def plain_spaced(text: str) -> str:
    """The text with one space for each run of spaces and tabs, and with one form of each letter and of the minus."""
    return _SPACES.sub(" ", unicodedata.normalize("NFKC", text).replace("\t", " ").replace("−", "-"))


def tokens(folded: str) -> list[str]:
    """The numerals, runs of letters, `{}` and other single characters of a text in lower case."""
    return _TOKEN.findall(folded)


def phrase_tokens(text: str) -> tuple[str, ...]:
    """The form in which a phrase is looked for. Two phrases are the same if this is."""
    return tuple(tokens(plain_spaced(text).strip().casefold()))
