"""Name resolution: from the names in a rule file to its variables, and from one parsed test to a literal."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from dubio.formats.rules.fields import as_scalar, bounded_number
from dubio.formats.rules.nodes import YamlNode
from dubio.formats.rules.sets import UNBOUND, Binding, NamedSets
from dubio.formats.rules.syntax import ConditionError, VariableTest, parse_name, with_arguments
from dubio.model.conditions import ALWAYS, NEVER, Condition, Literal
from dubio.model.errors import InputError, suggest
from dubio.model.ranges import Threshold
from dubio.model.tick_lists import tick_list_line_name, tick_list_value
from dubio.model.variables import Variable
from dubio.support.names import fold, quote

MAX_NAMES_COMPARED = 200_000  # for all of a file's "did you mean" hints together, since the search is slow
_CONSTANTS = {"always": ALWAYS, "never": NEVER}


def find_name(name: str, known: Collection[str]) -> str | None:
    """The known name that matches exactly, or else the first that matches in another letter case."""
    if name in known:
        return name
    return next((other for other in known if fold(other) == fold(name)), None)


class SymbolTable:
    """The variables and tick-lists that a rule file may name. Declare them all before looking any up.

    The variable for `previous x` is added when a condition first mentions it, by `make_previous(x)`. Without that
    function, as on a base that is already loaded, a new `previous x` is an error.
    """

    def __init__(
        self,
        variables: dict[str, Variable],
        sets: NamedSets | None = None,
        make_previous: Callable[[Variable], Variable] | None = None,
    ) -> None:
        self.variables = variables
        self.sets = sets or NamedSets()
        self.make_previous = make_previous
        self.misdeclared: set[str] = set()  # variables whose values are unknown, so that tests of them go unchecked
        self._names_compared = 0

    @cached_property
    def tick_lists(self) -> dict[str, list[str]]:
        """The names of each tick-list's lines."""
        lines: dict[str, list[str]] = {}
        for variable in self.variables.values():
            if variable.group is not None:
                lines.setdefault(variable.group, []).append(variable.name)
        return lines

    def read_name(self, node: YamlNode, binding: Binding = UNBOUND) -> str:
        """The declared name of the variable or tick-list that a node names."""
        scalar = as_scalar(node)
        name = scalar.text
        if name not in self.variables and (parsed := parse_name(name)):
            members = [binding.get(self.sets.placeholder(token) or "", token.text) for token in parsed.arguments]
            name = with_arguments(parsed.name.text, members)
        try:
            return self._look_up(name, 0)
        except ConditionError as error:
            raise error.located_in(scalar) from None

    def read_variable_name(self, node: YamlNode, binding: Binding = UNBOUND) -> str:
        """The declared name of the variable that a node names. A whole tick-list will not do."""
        name = self.read_name(node, binding)
        if name not in self.variables:
            raise node.error(f"'{name}' is a tick-list; name one line, like '{self.tick_lists[name][0]}'", "literal")
        return name

    def tick_list_line(self, tick_list: str, value: str, offset: int = 0) -> Variable:
        """The line of a tick-list that is named by its value, or by its own full name."""
        wanted = tick_list_line_name(tick_list, value)
        lines = self.tick_lists[tick_list]
        if wanted in lines:
            return self.variables[wanted]
        matches = [line for line in lines if fold(line) in (fold(wanted), fold(value))]
        if len(matches) != 1:
            hint = suggest(value, [tick_list_value(tick_list, line) for line in lines])
            raise ConditionError(f"'{tick_list}' has no value '{value}'{hint}", offset, "unknown-value")
        return self.variables[matches[0]]

    def resolve(self, test: VariableTest, name: str, value: str) -> Condition:
        """The literal or constant that a test means. `name` and `value` are the test's own, with placeholders bound."""
        is_bare = not test.operator and not test.previous
        if is_bare and name not in self.variables and name.lower() in _CONSTANTS:
            return _CONSTANTS[name.lower()]
        name = self._look_up(name, test.name.offset)
        operator = test.operator
        offset = (test.value or test.name).offset
        if name in self.misdeclared:
            raise ConditionError("", offset)  # the declaration has been reported
        if name in self.variables:
            variable = self.variables[name]
        elif operator == "is":  # `signs is rash` means the bare `signs_rash`
            variable = self.tick_list_line(name, value, offset)
            operator = ""
        else:
            raise ConditionError(f"'{name}' has several values; write `{name} is ...`", offset, "needs-value")
        if test.previous:
            variable = self._previous(variable, test.name.offset)
        return _literal(variable, operator, value, offset)

    @contextmanager
    def without_suggestions(self) -> Iterator[None]:
        """Skips the slow search for a similar name, in a trial reading whose errors nobody will see."""
        names_compared = self._names_compared
        self._names_compared = MAX_NAMES_COMPARED
        try:
            yield
        finally:
            self._names_compared = names_compared

    def _previous(self, variable: Variable, offset: int) -> Variable:
        name = f"previous {variable.name}"
        if name not in self.variables and self.make_previous:
            self.variables[name] = self.make_previous(variable)
        if name not in self.variables or self.variables[name].previous != variable.name:
            message = f"the base does not keep the previous '{variable.name}'; use it in a rule, and in no other name"
            raise ConditionError(message, offset, "unknown-variable")
        return self.variables[name]

    def _look_up(self, name: str, offset: int) -> str:
        """The declared name of a variable or tick-list. Letter case counts only where it tells two names apart."""
        if name in self.variables or name in self.tick_lists:
            return name
        matches = self._by_folded_name.get(fold(name), [])
        if len(matches) == 1:
            return matches[0]
        raise ConditionError(f"there is no variable '{name}'{self._hint(name, matches)}", offset, "unknown-variable")

    def _hint(self, name: str, ambiguous_matches: list[str]) -> str:
        """The end of the message about an unknown name."""
        self._names_compared += len(self.variables)
        if " " in name and all(word in self.variables for word in name.split(" ")):
            return "; put 'and' or 'or' between two variables"
        candidates = ambiguous_matches
        if not candidates and self._names_compared <= MAX_NAMES_COMPARED:
            candidates = [*self.variables, *self.tick_lists]
        return suggest(name, map(self._as_written, candidates)) or "; declare it under 'variables'"

    def _as_written(self, name: str) -> str:
        """How a condition must write a declared name."""
        if name in self.variables and self.variables[name].written:
            return self.variables[name].written
        return quote(name)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in dict.fromkeys([*self.variables, *self.tick_lists]):
            names.setdefault(fold(name), []).append(name)
        return names


def _literal(variable: Variable, operator: str, value: str, offset: int) -> Literal:
    """The literal for `x is v`, for a comparison or, with no operator, for a bare `x`."""
    try:
        if operator == "is":
            return _value_or_term(variable, value)
        if operator:
            return _comparison(variable, operator, bounded_number(value))
    except InputError as error:
        raise ConditionError(str(error), offset, "unknown-value" if operator == "is" else "comparison") from None
    if not variable.yes_no:
        name = variable.written or quote(variable.name)
        example = f"{name} > {variable.range.low:f}" if variable.range else variable.literal()
        raise ConditionError(f"'{variable.name}' is not yes/no; write a test like `{example}`", offset, "needs-value")
    return variable.literal()


def _value_or_term(variable: Variable, value: str) -> Literal:
    if variable.range is None or value in variable.values:
        return variable.literal(variable.index(value))
    term = find_name(value, variable.range.terms)
    if term is None:
        hint = suggest(value, variable.range.terms) or "; compare it with <, <=, > or >=, or give it 'terms'"
        raise InputError(f"'{variable.name}' is a number, and has no term '{value}'{hint}")
    return variable.graded(term)


def _comparison(variable: Variable, operator: str, number: Decimal) -> Literal:
    """A comparison must fall between two bands, since it would be neither true nor false of a band that it cuts."""
    if variable.range is None:
        raise InputError(f"'{variable.name}' is not a number; test it with 'is', or give it a 'range'")
    literal = variable.comparison(operator, number)
    threshold = Threshold.of(operator, number)
    if threshold not in variable.range.thresholds:
        finer = replace(variable.range, thresholds=variable.range.thresholds | {threshold})
        if finer.bands != variable.range.bands:
            bands = ", ".join(variable.values)
            raise InputError(f"{number:f} is inside a band ({bands}); add `thresholds: [{literal}]` to the file")
    return literal
