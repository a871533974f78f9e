"""Many conditions at once, as a circuit of min and max gates over one array.

The array, called `passing`, has a slot for each value of each variable, for its negation, and for each gate. A slot
holds its weight if that is above the threshold, and otherwise 0. That loses nothing: min and max commute with the
cut, and a premise at or below the threshold contributes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.model.conditions import And, Condition, Literal
from dubio.model.tables import Array
from dubio.model.value_sets import ValueSet
from dubio.model.variables import YES

SlotIndices = NDArray[np.intp]
FALSE, TRUE = 0, 1  # the slots of the two constant conditions


class VariableSlots(NamedTuple):
    """Where a variable's weights are in the array."""

    yes_no: bool  # if so, only yes has slots
    depth: int
    first: int  # the slot of its first value
    first_negated: int  # the slot of that value's negation

    def of_value(self, value: int) -> tuple[int, int]:
        """The slots of a value and of its negation."""
        if not self.yes_no:
            return self.first + value, self.first_negated + value
        return (self.first, self.first_negated) if value == YES else (self.first_negated, self.first)


class SlotLayout:
    """Hands out the slots of the array, and remembers each variable's."""

    def __init__(self) -> None:
        self.size = 2
        self.variables: dict[str, VariableSlots] = {}

    def reserve(self, count: int) -> slice:
        self.size += count
        return slice(self.size - count, self.size)


class MinMaxCircuit:
    """The conditions of one level's rules.

    Gates alike in height, kind and rough size form a bank, which one NumPy call evaluates.
    While the circuit is being built, gate number n has no slot yet, and goes by the negative number `~n`.
    """

    def __init__(self, layout: SlotLayout, conditions: Sequence[Condition]) -> None:
        self.depths_read: set[int] = set()
        self._layout = layout
        self._heights: list[int] = []  # by gate number
        self._inputs: dict[tuple[int, bool, int], dict[int, list[int]]] = {}  # by bank, and then by gate number
        self._literals: dict[tuple[str, ValueSet, bool], int] = {}  # the slot or gate of each
        outputs = [self._compile(condition) for condition in conditions]
        self._banks: list[tuple[np.ufunc, SlotIndices, slice]] = []
        gate_slots = np.zeros(len(self._heights) + 1, np.intp)
        for (_, conjunction, _), gates in sorted(self._inputs.items()):
            width = max(map(len, gates.values()))
            padded = np.array([inputs + inputs[:1] * (width - len(inputs)) for inputs in gates.values()])
            slots = layout.reserve(len(gates))
            self._banks.append((np.minimum if conjunction else np.maximum, _slots(padded, gate_slots).T.copy(), slots))
            gate_slots[list(gates)] = np.arange(slots.start, slots.stop)
        self._outputs = _slots(np.array(outputs, np.intp), gate_slots)
        del self._inputs, self._heights, self._literals

    def weigh(self, passing: Array) -> Array:
        """Each condition's weight, or 0 where it is not above the threshold."""
        for extreme, inputs, slots in self._banks:
            extreme.reduce(passing.take(inputs), axis=0, out=passing[slots])
        return passing.take(self._outputs)

    def _compile(self, condition: Condition) -> int:
        """The slot or gate that holds a condition's weight."""
        if not isinstance(condition, Literal):
            return self._gate(isinstance(condition, And), list(map(self._compile, condition.parts)))
        key = condition.variable, condition.values, condition.negated
        if (source := self._literals.get(key)) is None:
            source = self._literals[key] = self._literal(condition)
        return source

    def _literal(self, literal: Literal) -> int:
        """A literal is the `or` of the values that it names, or if negated, the `and` of their negations."""
        slots = self._layout.variables[literal.variable]
        self.depths_read.add(slots.depth)
        pairs = map(slots.of_value, literal.subject)
        return self._gate(literal.negated, [denial if literal.negated else own for own, denial in pairs])

    def _gate(self, conjunction: bool, inputs: list[int]) -> int:
        if not inputs:
            return TRUE if conjunction else FALSE
        if len(inputs) == 1:
            return inputs[0]
        height = 1
        if min(inputs) < 0:
            height += max(self._heights[~source] for source in inputs if source < 0)
        size_class = max(len(inputs) - 1, 3).bit_length()  # roughly the log of its size, so that padding wastes little
        number = len(self._heights)
        self._heights.append(height)
        self._inputs.setdefault((height, conjunction, size_class), {})[number] = inputs
        return ~number


def _slots(sources: SlotIndices, gate_slots: SlotIndices) -> SlotIndices:
    """The same sources, with each gate's slot in place of its negative number."""
    return np.where(sources < 0, gate_slots[np.maximum(~sources, 0)], sources)
