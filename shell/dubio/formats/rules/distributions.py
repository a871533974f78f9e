"""Reading a distribution over a variable's values, and other mappings that are keyed by those values."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import TypeVar

from dubio.formats.errors import AlreadyReported
from dubio.formats.rules import keys
from dubio.formats.rules.fields import Fields, as_decimal, as_float, as_pairs, as_probability, as_text
from dubio.formats.rules.nodes import ErrorLog, YamlMapping, YamlNode, YamlScalar
from dubio.model.chance_words import WordedChance, shares_in_words
from dubio.model.errors import InputError
from dubio.model.variables import Variable

SUM_TOLERANCE = 0.01  # how far from 1 probabilities may sum, as three times 0.33 does
_UNKNOWN_VALUE = -1
T = TypeVar("T")


def read_by_value(
    node: YamlNode, variable: Variable, read: Callable[[YamlNode], T], errors: ErrorLog
) -> dict[int, T | None]:
    """Reads a mapping from some of a variable's values, and keys it by their indices.

    A bad entry is logged and leaves a None, which stands under the index -1 if the key is none of the values.
    """
    items: dict[int, T | None] = {}
    for key, item_node in as_pairs(node):
        value = errors.attempt(read_value, key, variable)
        if value in items:
            errors.add(key, f"'{variable.values[value]}' is given twice; keep one", "duplicate-key")
        item = errors.attempt(read, item_node)
        if value is None:
            items[_UNKNOWN_VALUE] = None
        else:
            items[value] = item
    return items


def read_value(node: YamlNode, variable: Variable) -> int:
    """The index of the value that a node names."""
    try:
        return variable.index(as_text(node))
    except InputError as error:
        raise node.error(str(error), "unknown-value") from None


def read_distribution(node: YamlNode, variable: Variable, errors: ErrorLog) -> tuple[float, ...]:
    """A probability for each value, from the probability of yes, a mapping by value, or a number's `mean` and `sd`."""
    if isinstance(node, YamlScalar) and variable.yes_no:
        yes = as_probability(node)
        # Subtracting in decimal keeps 1 - 0.9 from becoming 0.09999999999999998.
        exact = Decimal(str(yes)) if isinstance(yes, WordedChance) else as_decimal(node, allow_percent=True)
        return yes, float(1 - exact)
    if not isinstance(node, YamlMapping):
        example = "{mean: 37, sd: 0.5}" if variable.range else f"{{{variable.values[0]}: 0.7, ...}}"
        raise node.error(f"'{variable.name}' needs a probability for each value; write {example}", "shape")
    if variable.range and (normal := read_normal(node, errors)):
        return replace(variable.range, normal=normal).prior()
    given = read_by_value(node, variable, as_probability, errors)
    if None in given.values():
        raise AlreadyReported
    probabilities = [given.get(value) or 0.0 for value in range(len(variable.values))]
    if any(isinstance(probability, WordedChance) for probability in given.values()):
        probabilities = list(shares_in_words([given.get(value) for value in range(len(variable.values))]))
    total = math.fsum(probabilities)
    if abs(total - 1) > SUM_TOLERANCE + 1e-9:
        raise node.error(f"these probabilities sum to {total:g}; make them sum to 1", "sum")
    if abs(total - 1) < 1e-12:  # dividing would only disturb the digits that were written
        return tuple(probabilities)
    return tuple(probability / total for probability in probabilities)


def read_normal(node: YamlNode, errors: ErrorLog) -> tuple[float, float] | None:
    """The mean and standard deviation of a normal distribution, or None if the node gives neither."""
    if not isinstance(node, YamlMapping) or node.pairs.keys().isdisjoint(keys.NORMAL):
        return None
    fields = Fields(node, keys.NORMAL, errors)
    mean = fields.require("mean", as_float)
    deviation = fields.require("sd", as_float)
    if mean is None or deviation is None:
        raise AlreadyReported
    if deviation <= 0:
        raise fields.nodes["sd"].error("a standard deviation must be above 0; correct it", "number")
    return mean, deviation
