"""A first pass over the YAML tree, for what must be known before any variable is made.

A number's values are the bands between the thresholds that conditions compare it with, so those are gathered first.
And placeholders can ground to more than memory holds, so they are counted first. Errors in the conditions are passed
over here, and reported when each is read in earnest.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from dubio.formats.rules.fields import bounded_number
from dubio.formats.rules.nodes import YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.sets import NamedSets
from dubio.formats.rules.syntax import VariableTest, parse_name, parse_tree, tests_in
from dubio.model.errors import InputError
from dubio.model.ranges import Threshold
from dubio.support.names import fold

GROUND_LIMITS = {"variables": 1_000_000, "rules": 1_000_000, "values": 10_000_000, "tests": 10_000_000}

_CONDITION_KEYS = frozenset(
    {"if", "unless", "assuming", "then", "causes", "when", "ask_if", "broken", "thresholds", "watch"}
)
_KEYED_BY_CONDITIONS = frozenset({"then", "causes", "expect"})  # under these, the keys of mappings are conditions
_COMPARISON_SIGN = re.compile("[<>≤≥]")


def mentioned_thresholds(roots: Iterable[YamlNode]) -> dict[str, set[Threshold]]:
    """The thresholds that the files' conditions compare numbers with, by the number's folded name without arguments."""
    comparisons = {text for root in roots for text in _condition_texts(root) if _COMPARISON_SIGN.search(text)}
    thresholds: dict[str, set[Threshold]] = {}
    for test in _tests(comparisons):
        if test.value and test.operator != "is":
            with suppress(InputError):
                threshold = Threshold.of(test.operator, bounded_number(test.value.text))
                thresholds.setdefault(fold(test.name.text), set()).add(threshold)
    return thresholds


class _GroundSize(NamedTuple):
    """How much one entry of a file makes when it is grounded."""

    entry: str  # as a message names it
    node: YamlNode
    counts: dict[str, int]  # by some of the keys of GROUND_LIMITS


def check_ground_size(
    sets: NamedSets, variables: Iterable[tuple[YamlScalar, YamlNode]], others: Iterable[tuple[str, YamlNode]]
) -> None:
    """Refuses a file that would ground past a limit, and points at the entry that makes the most.

    `others` are the rules, utilities and lone conditions, each with the words that name it in a message.
    """
    sizes = [
        _GroundSize(f"the variable '{key.text}'", key, _count_variable(sets, key, node)) for key, node in variables
    ]
    sizes += [_GroundSize(entry, node, _count_rule(sets, node)) for entry, node in others]
    for things, limit in GROUND_LIMITS.items():
        counts = [size.counts.get(things, 0) for size in sizes]
        if sum(counts) > limit:
            most = max(counts)
            largest = sizes[counts.index(most)]
            number = f"{most:,}" if most < 10**18 else "countless"
            message = f"{largest.entry} grounds to {number} {things}, and the limit for a whole base is {limit:,}"
            raise largest.node.error(f"{message}; use fewer placeholders or smaller sets", "limit")


def _count_variable(sets: NamedSets, key: YamlScalar, node: YamlNode) -> dict[str, int]:
    parsed_name = parse_name(key.text)
    name = [parsed_name] if parsed_name else []
    instances = sets.count_bindings(name)
    values = instances * _count_listed_values(sets, node)
    is_tick_list = isinstance(node, YamlMapping) and "multiple" in node.pairs
    return {
        "variables": values if is_tick_list else instances,
        "values": values,
        "tests": sum(_count_tests(sets, [*name, *_tests([text])]) for text in _condition_texts(node)),
    }


def _count_listed_values(sets: NamedSets, declaration: YamlNode) -> int:
    """How many `values` a variable lists, or 1 if it lists none."""
    values = declaration.get("values") if isinstance(declaration, YamlMapping) else None
    if isinstance(values, YamlScalar):
        name = sets.find_set(values.text)
        return 0 if name is None else len(sets.members[name])
    if isinstance(values, YamlList):
        return len(values.items)
    if isinstance(values, YamlMapping):
        return len(values.pairs)
    return 1


def _count_rule(sets: NamedSets, node: YamlNode) -> dict[str, int]:
    """A utility or a lone condition counts as a rule without a conclusion."""
    rules: list[list[VariableTest]]  # the tests of each
    if isinstance(node, YamlMapping):
        body = list(_tests(_texts_under(node, "if", "unless", "assuming", "when")))
        rules = [[*body, *_tests([head])] for head in _texts_under(node, "then", "causes")] or [body]
    elif isinstance(node, YamlScalar):
        rules = [list(_tests([node.text]))]
    else:
        rules = [[]]
    return {
        "rules": sum(sets.count_bindings(tests) for tests in rules),
        "tests": sum(_count_tests(sets, tests) for tests in rules),
    }


def _count_tests(sets: NamedSets, tests: list[VariableTest]) -> int:
    """How many tests these become when they are grounded together."""
    return sets.count_bindings(tests) * len(tests)


def _texts_under(mapping: YamlMapping, *keys: str) -> list[str]:
    return [text for key in keys for text in _condition_texts(mapping.get(key), key)]


def _condition_texts(node: YamlNode | None, key: str = "", keyed_by_conditions: bool = False) -> Iterator[str]:
    """Every text in a subtree that stands where the language expects a condition. `key` is the one above the node."""
    if isinstance(node, YamlScalar) and key in _CONDITION_KEYS:
        yield node.text
    elif isinstance(node, YamlList):
        for item in node.items:
            yield from _condition_texts(item, key)
    elif isinstance(node, YamlMapping):
        keyed_by_conditions = keyed_by_conditions or key in _KEYED_BY_CONDITIONS
        if keyed_by_conditions:
            yield from node.pairs
        for name, (_, value) in node.pairs.items():
            if name in _CONDITION_KEYS or not isinstance(value, YamlScalar):
                # A variable may be called `when`, and is no key of the language for that.
                yield from _condition_texts(value, "" if key == "variables" else name, keyed_by_conditions)


def _tests(texts: Iterable[str]) -> Iterator[VariableTest]:
    """The tests in those of the texts that parse."""
    for text in texts:
        with suppress(InputError):
            yield from tests_in(parse_tree(text))
