"""Typed values from YAML nodes.

Each `as_...` function reads a node as one type, or raises an InputError that points at the node. `Fields` applies them
to the values of a mapping: `fields.get("cost", as_non_negative)`.
"""

from collections.abc import Callable, Collection
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeVar

from dubio.formats.rules.keys import REASONERS, KeyTable
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar, is_blank
from dubio.model.chance_words import is_worded, parse_chance_word
from dubio.model.errors import InputError, suggest
from dubio.model.numbers import parse_number
from dubio.support.names import fold

MAX_EXPONENT = 100
MAX_DIGITS = 400
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
T = TypeVar("T")


class Fields:
    """A mapping whose keys must come from a table in `keys`.

    An unknown key or a bad value is logged and then counts as absent, so that reading goes on.
    """

    def __init__(self, node: YamlNode, known_keys: KeyTable, errors: ErrorLog) -> None:
        self.node = node
        self.errors = errors
        self.nodes: dict[str, YamlNode] = {}  # the value under each known key
        pairs = errors.attempt(as_pairs, node)
        self.well_formed = pairs is not None  # the node is a mapping, and all its keys are known
        for key, value in pairs or ():
            if key.text in known_keys:
                self.nodes[key.text] = value
            else:
                self.well_formed = False
                errors.add(key, unknown_key_message(key.text, known_keys), "unknown-key")

    def __contains__(self, key: str) -> bool:
        return key in self.nodes

    def get(self, key: str, read: Callable[..., T], *arguments: Any) -> T | None:
        """`read(value, *arguments)` for the value under a key, or None if that is absent or bad."""
        return self.errors.attempt(read, self.nodes[key], *arguments) if key in self.nodes else None

    def require(self, key: str, read: Callable[..., T], *arguments: Any) -> T | None:
        """Like `get`, but an absent key is an error, unless a misspelt key has been reported that may be this one."""
        if key not in self.nodes and self.well_formed:
            self.errors.add(self.node, f"'{key}' is missing here; add it", "missing-key")
        return self.get(key, read, *arguments)

    def text(self, key: str) -> str:
        """The text under a key, which is empty if the key is absent."""
        return (self.get(key, as_optional_text) or "") if key in self.nodes else ""

    def each(self, key: str, read: Callable[..., T], *arguments: Any) -> list[T]:
        """Reads each item of the list under a key, and leaves out the bad ones. A lone item needs no brackets."""
        if key not in self.nodes:
            return []
        items = (self.errors.attempt(read, node, *arguments) for node in self.get(key, as_one_or_more) or ())
        return [item for item in items if item is not None]

    def forbid(self, keys: Collection[str], reason: str) -> None:
        """Reports and removes any of these keys. The reason is the rest of a sentence that starts with the key."""
        for key in keys:
            if key in self.nodes:
                self.errors.add(self.nodes.pop(key), f"'{key}' {reason}", "conflict")

    def may_have_misspelt(self, *keys: str) -> bool:
        """Whether the author may have meant to give one of these keys, in something that could not be read."""
        if self.well_formed:
            return False
        if not isinstance(self.node, YamlMapping):
            return True
        return any(get_close_matches(fold(written), keys) for written in self.node.pairs if written not in self.nodes)


def unknown_key_message(key: str, known_keys: Collection[str]) -> str:
    if ":" in key:
        return f"unknown key '{key}'; put a space after the colon"
    hint = suggest(key, known_keys) or f"; the keys here are {', '.join(known_keys)}"
    return f"unknown key '{key}'{hint}"


def as_pairs(node: YamlNode) -> Collection[tuple[YamlScalar, YamlNode]]:
    """A mapping's keys and values. YAML's null counts as an empty mapping."""
    if isinstance(node, YamlMapping):
        return node.pairs.values()
    if _is_null(node):
        return ()
    raise node.error("expected a mapping here; write {key: value}, or one 'key: value' a line with no dash", "shape")


def as_list(node: YamlNode) -> list[YamlNode]:
    """A list's items. YAML's null counts as an empty list."""
    if isinstance(node, YamlList):
        return node.items
    if _is_null(node):
        return []
    raise node.error("expected a list here; write [a, b], or start each item's line with '- '", "shape")


def _is_null(node: YamlNode) -> bool:
    return isinstance(node, YamlScalar) and node.plain and node.text in ("", "~", "null")


def as_one_or_more(node: YamlNode) -> list[YamlNode]:
    """A list's items, or a lone scalar as a list of one."""
    if isinstance(node, YamlScalar) and not is_blank(node):
        return [node]
    return as_list(node)


def as_scalar(node: YamlNode) -> YamlScalar:
    """The node itself, which must be a scalar and not left blank."""
    if not isinstance(node, YamlScalar):
        raise node.error("expected one word or text here; put it in quotes if it has brackets or ': '", "shape")
    if node.plain and not node.text:
        raise node.error("nothing is given here; add a value, in quotes if it starts with # ! or &", "missing-value")
    return node


def as_text(node: YamlNode) -> str:
    return as_scalar(node).text


def as_optional_text(node: YamlNode) -> str:
    """Text that may be left blank."""
    return "" if is_blank(node) else as_text(node)


def as_passage(node: YamlNode) -> str:
    """Text that may be left blank or run over several lines, without the line break that YAML leaves at its end."""
    return as_optional_text(node).rstrip("\n")


def as_flag(node: YamlNode) -> bool:
    word = fold(as_text(node))
    if word not in FLAGS:
        raise node.error(f"'{as_text(node)}' is neither true nor false; write one of those", "flag")
    return FLAGS[word]


def as_reasoner_name(node: YamlNode) -> str:
    """A built-in reasoner's name in any letter case, or a plug-in's as it is written."""
    name = as_text(node)
    return fold(name) if fold(name) in REASONERS else name


def as_labelled_names(node: YamlNode, errors: ErrorLog) -> dict[str, str]:
    """Names with their labels, from a mapping, or from a list of distinct names whose labels are then empty."""
    labels: dict[str, str] = {}
    if isinstance(node, YamlMapping):
        labels = {as_text(key): as_optional_text(label) for key, label in as_pairs(node)}
    else:
        for item in as_list(node):
            name = as_text(item)
            if name in labels:
                errors.add(item, f"'{name}' is listed twice; keep one", "duplicate-value")
            labels[name] = ""
    if not labels:
        raise node.error("this is empty; list some names, like [low, high]", "missing-value")
    return labels


@lru_cache(maxsize=4096)
def bounded_number(written: str) -> Decimal:
    """The number that a text spells, if it is within the language's limits. Its errors have no place."""
    try:
        number = parse_number(written)
    except InputError as error:
        has_hint = ";" in str(error)
        raise InputError(str(error) if has_hint else f"{error}; write one like 0.25 or 1e-3") from None
    if number.adjusted() > MAX_EXPONENT or len(written) > MAX_DIGITS:
        limits = f"1e{MAX_EXPONENT}, or of {MAX_DIGITS} digits"
        raise InputError(f"this number is past the limit of {limits}; use another unit")
    return number


def as_decimal(node: YamlNode, allow_percent: bool = False) -> Decimal:
    """A number exactly as written, without a float's rounding."""
    written = as_text(node)
    try:
        if allow_percent and written.endswith("%"):
            return bounded_number(written[:-1]) / 100
        return bounded_number(written)
    except InputError as error:
        raise node.error(str(error), "number") from None


def as_float(node: YamlNode) -> float:
    return float(as_decimal(node))


def as_non_negative(node: YamlNode) -> float:
    number = as_float(node)
    if number < 0:
        raise node.error(f"{as_text(node)} is negative; write 0 or more", "number")
    return number


def as_integer(node: YamlNode, least: int = 0) -> int:
    number = as_decimal(node)
    if number < least or number != int(number):
        raise node.error(f"{as_text(node)} will not do; write a whole number, {least} or more", "number")
    return int(number)


def as_fraction(node: YamlNode) -> float:
    """A number that may be written as a percentage, or as a word of the scale of chances."""
    if is_worded(as_text(node)):
        try:
            return parse_chance_word(as_text(node))
        except InputError as error:
            raise node.error(str(error), "number") from None
    return float(as_decimal(node, allow_percent=True))


def as_probability(node: YamlNode) -> float:
    fraction = as_fraction(node)
    if not 0 <= fraction <= 1:
        hint = too_large_hint(node) if fraction > 0 else "correct it"
        raise node.error(f"{as_text(node)} is not between 0 and 1; {hint}", "probability")
    return fraction


def too_large_hint(node: YamlNode) -> str:
    """How to mend a fraction beyond 1, which is often a percentage that lacks its sign."""
    if "%" not in as_text(node) and abs(as_fraction(node)) <= 100:
        return f"for a percentage, write {as_text(node)}%"
    return "correct it"
