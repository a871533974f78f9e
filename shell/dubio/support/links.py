"""The web addresses in users' text, such as a question's help or a fault's advice."""

import re
from typing import NamedTuple

# It starts at a word's edge, and ends at a space, a control, an invisible mark, a quotation mark or CJK punctuation.
_ADDRESS = re.compile(
    r"(?<![a-z0-9])https?://[\w\[]"
    r"[^\s\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060-\u2069<>\"`\\“”‘’«»\u3000-\u303f\uff00-\uff65]*",
    re.IGNORECASE,
)
_OPENING = {")": "(", "]": "[", "}": "{"}
_PUNCTUATION = ".,;:!?'*…"


class TextSpan(NamedTuple):
    """A stretch of text, which is a web address if `is_link`."""

    text: str
    is_link: bool = False


def split_links(text: str) -> list[TextSpan]:
    """The text cut at its http and https addresses. Joined again, the spans are the text, which is not escaped."""
    spans = []
    done = 0
    while found := _ADDRESS.search(text, done):
        address = _within_brackets(found[0]).rstrip(_PUNCTUATION)
        spans += [TextSpan(text[done : found.start()]), TextSpan(address, is_link=True)]
        done = found.start() + len(address)
    spans.append(TextSpan(text[done:]))
    return [span for span in spans if span.text]


def _within_brackets(address: str) -> str:
    """The address up to the first closing bracket that it has not opened, which belongs to the sentence round it."""
    depth = dict.fromkeys(_OPENING.values(), 0)
    for place, character in enumerate(address):
        if character in depth:
            depth[character] += 1
        elif character in _OPENING:
            if not depth[_OPENING[character]]:
                return address[:place]
            depth[_OPENING[character]] -= 1
    return address
