"""Reading a variable's `repair`. What a repair `includes` is read later, once all the variables are known."""

from dataclasses import replace

from dubio.formats.rules import keys
from dubio.formats.rules.conditions import ConditionReader
from dubio.formats.rules.distributions import read_by_value
from dubio.formats.rules.fields import Fields, as_non_negative, as_text
from dubio.formats.rules.nodes import ErrorLog, YamlMapping, YamlNode
from dubio.formats.rules.sets import Binding
from dubio.model.tick_lists import tick_list_line_name
from dubio.model.variables import YES, Repair, Variable


class RepairReader:
    """Call `read` as each variable is declared, and `with_includes` once all of them are."""

    def __init__(self, conditions: ConditionReader, errors: ErrorLog) -> None:
        self._conditions = conditions
        self._errors = errors
        self._fields: dict[tuple[str, int], Fields] = {}  # each repair's keys, by the variable and value that it cures

    def read(self, node: YamlNode, variable: Variable, binding: Binding) -> tuple[Repair, ...]:
        """One repair for a yes/no variable, or a repair for each of some values."""
        nodes: dict[int, YamlNode | None] = {YES: node}
        if isinstance(node, YamlMapping) and all(isinstance(item, YamlMapping) for _, item in node.pairs.values()):
            nodes = read_by_value(node, variable, lambda item: item, self._errors)
        elif not variable.yes_no:
            example = f"{{{variable.values[0]}: {{action: ..., cost: ...}}}}"
            raise node.error(f"say which value each repair cures; write {example}", "shape")
        return tuple(self._read_one(item, variable, value, binding) for value, item in nodes.items() if item)

    def for_line(self, tick_list: Variable, value: int) -> tuple[Repair, ...]:
        """The repair, if any, that passes from one value of a tick-list to the yes/no variable for that line."""
        repairs = tuple(replace(repair, value=YES) for repair in tick_list.repairs if repair.value == value)
        if repairs:
            line = tick_list_line_name(tick_list.name, tick_list.values[value])
            self._fields[line, YES] = self._fields[tick_list.name, value]
        return repairs

    def with_includes(self, variable: Variable, binding: Binding) -> tuple[Repair, ...]:
        """The variable's repairs, each with the other faults that it mends."""
        repairs = []
        for repair in variable.repairs:
            includes = self._fields[variable.name, repair.value].each("includes", self._read_fault, binding)
            repairs.append(replace(repair, includes=tuple(includes)))
        return tuple(repairs)

    def _read_one(self, node: YamlNode, variable: Variable, value: int, binding: Binding) -> Repair:
        fields = self._fields[variable.name, value] = Fields(node, keys.REPAIR, self._errors)
        cost = fields.get("cost", as_non_negative)
        action = self._conditions.sets.fill_in(fields.require("action", as_text) or "", binding)
        return Repair(value, action, 1.0 if cost is None else cost)

    def _read_fault(self, node: YamlNode, binding: Binding) -> tuple[str, int]:
        """The variable and value of a fault that has a repair."""
        literal = self._conditions.literal(node, binding)
        for repair in self._conditions.symbols.variables[literal.variable].repairs:
            if literal.values == {repair.value}:
                return literal.variable, repair.value
        raise node.error(f"'{literal}' has no repair of its own; give it one, or remove it here", "conflict")
