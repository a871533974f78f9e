"""Plain data as YAML that a person would write: on one line where it fits, and quoted only where it must be."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from dubio.model.chance_words import WordedChance

WIDTH = 120
_MAX_ITEMS_ON_A_LINE = WIDTH // 3  # each takes at least a character, a comma and a space
_LONGEST_SIMPLE_KEY = 250  # YAML looks only so far for a key's colon, so a longer key needs a `?` before it
_SAFE_WITHOUT_QUOTES = re.compile(r"(?:\w|-\d)[\w ().%/'<>=+`°-]*(?<! )")
_UNCLOSED_BRACKET = re.compile(r"\([^)]*$")  # the reader would join such a text to the item after it
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


def flow_text(value: Any) -> str:
    """A value on one line, in YAML's flow style: `{a: [1, 2]}`."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow_key(key)}: {flow_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow_text, value)) + "]"
    return _scalar(value)


def block_lines(value: Mapping[str, Any] | list[Any], indent: int = 0, expand: bool = False) -> Iterator[str]:
    """A list or mapping in YAML's block style, with each item on one line if it fits there.

    With `expand`, the collections directly inside a mapping are in block style too, even if they would fit.
    """
    if isinstance(value, list):
        for item in value:
            yield from _list_item_lines(item, indent)
    else:
        for key, item in value.items():
            yield from _pair_lines(key, item, indent, expand)


def _list_item_lines(item: Any, indent: int) -> list[str]:
    dash = " " * indent + "-"
    if line := _on_one_line(dash, item):
        return [line]
    first, *rest = block_lines(item, indent + 2)
    return [f"{dash} {first.lstrip(' ')}", *rest]


def _pair_lines(key: str, value: Any, indent: int, expand: bool) -> Iterator[str]:
    margin = " " * indent
    head = f"{margin}{_scalar(key)}:"
    if len(head) > _LONGEST_SIMPLE_KEY:
        yield f"{margin}? {_scalar(key)}"
        head = f"{margin}:"
    if isinstance(value, str) and _suits_literal_style(value):
        yield f"{head} |" if value.endswith("\n") else f"{head} |-"
        for text in value.removesuffix("\n").split("\n"):
            yield f"{margin}  {text}" if text else ""
        return
    line = None if expand and _has_items(value) else _on_one_line(head, value)
    if line:
        yield line
    else:
        yield head
        yield from block_lines(value, indent + 2)


def _on_one_line(head: str, value: Any) -> str | None:
    """The head and the value on one line, or None for a collection that is too wide for that."""
    if not _has_items(value):
        return f"{head} {flow_text(value)}"
    if len(value) > _MAX_ITEMS_ON_A_LINE:
        return None
    line = f"{head} {flow_text(value)}"
    return line if len(line) <= WIDTH else None


def _has_items(value: Any) -> bool:
    return isinstance(value, Mapping | list) and bool(value)


def _suits_literal_style(text: str) -> bool:
    """Whether a text has several lines, and would read back unchanged from under a `|`."""
    body = text.removesuffix("\n")
    return "\n" in body and body == body.strip() and body.replace("\n", "").isprintable()


def _flow_key(key: object) -> str:
    text = _scalar(key)
    return text if len(text) <= _LONGEST_SIMPLE_KEY else f"? {text} "


def _scalar(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, WordedChance):
        return value.written
    if isinstance(value, float):
        return f"{value + 0.0:.15g}"  # adding 0.0 turns -0.0 into 0.0
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    if _SAFE_WITHOUT_QUOTES.fullmatch(text) and text != "null" and not _UNCLOSED_BRACKET.search(text):
        return text
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    """A character as it is written between double quotes."""
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if 0xD800 <= code <= 0xDFFF:  # YAML has no way to write a lone surrogate
        return "\\ufffd"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
