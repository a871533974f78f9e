"""From the text of a condition to what it says about a base's variables.

Each distinct text is parsed once and compiled into a *grounder*: a function from a binding of its placeholders to a
`Condition`. A rule over large sets calls its grounders once for every combination of members.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from dubio.formats.rules.fields import as_scalar
from dubio.formats.rules.nodes import YamlNode, YamlScalar
from dubio.formats.rules.sets import UNBOUND, Binding
from dubio.formats.rules.symbols import SymbolTable, find_name
from dubio.formats.rules.syntax import (
    ConditionError,
    ConditionTree,
    Connective,
    Negation,
    Token,
    VariableTest,
    parse_tree,
    tests_in,
    with_arguments,
)
from dubio.model.conditions import ALWAYS, NEVER, And, Condition, Literal, all_of, any_of
from dubio.model.errors import Diagnostic, InputError, suggest
from dubio.model.rulebase import RuleBase
from dubio.support.names import KEYWORDS

_PLAIN_TEST = re.compile(r"(not )?(\w+)(?: is (\w+))?")
_Grounder = Callable[[Binding], Condition]


class _Compiled(NamedTuple):
    """A condition's grounder, and the placeholders that it needs bound."""

    ground: _Grounder
    placeholders: list[str]


def parse_condition(kb: RuleBase, text: str) -> Condition:
    """Reads a condition on a loaded base. A comparison must fall between two of the number's bands."""
    try:
        return ConditionReader(SymbolTable(dict(kb.variables))).parse(text)
    except ConditionError as error:
        raise InputError(Diagnostic(f"in '{text}': {error}", None, error.code)) from None


class ConditionReader:
    """Reads conditions on the variables of a symbol table. It caches its work, since large bases repeat themselves."""

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self.sets = symbols.sets
        self._compiled: dict[str, _Compiled] = {}  # by the condition's text
        self._plain_tests: dict[str, Literal] = {}  # by the text between two `and`s
        self._parsed_tests: dict[str, Condition] = {}  # likewise
        self._resolved: dict[tuple[str, str, str, bool], Condition] = {}  # by name, operator, value and `previous`

    def parse(self, text: str) -> Condition:
        """The condition that a text without placeholders states. Raises a ConditionError, which has no location."""
        return self._compile_text(text).ground(UNBOUND)

    def placeholders(self, node: YamlNode) -> list[str]:
        """The placeholders in the condition that a node holds."""
        return self._compile_node(as_scalar(node)).placeholders

    def condition(self, node: YamlNode, binding: Binding = UNBOUND) -> Condition:
        """The condition that a node holds. A placeholder that the binding leaves free means "for some member"."""
        scalar = as_scalar(node)
        ground, placeholders = self._compile_node(scalar)
        try:
            if not placeholders or all(map(binding.__contains__, placeholders)):
                return ground(binding)
            return _disjoin([ground(extended) for extended in self.sets.bindings(placeholders, binding)])
        except ConditionError as error:
            raise error.located_in(scalar) from None

    def literal(self, node: YamlNode, binding: Binding = UNBOUND) -> Literal:
        """The condition that a node holds, which must be one test with no free placeholder."""
        for placeholder in self.placeholders(node):
            if placeholder not in binding:
                raise node.error(f"'{placeholder}' stands for a whole set; name one of its members", "literal")
        condition = self.condition(node, binding)
        if not isinstance(condition, Literal):
            raise node.error("only one thing can stand here; write `x`, `not x`, `x is v` or `x is not v`", "literal")
        return condition

    def close(self) -> None:
        """Breaks the reference cycles through this reader, so that its memory is freed without the collector."""
        self._compiled.clear()
        self._resolved.clear()
        self.symbols.make_previous = None

    def _compile_node(self, node: YamlScalar) -> _Compiled:
        try:
            return self._compile_text(node.text)
        except ConditionError as error:
            raise error.located_in(node) from None

    def _compile_text(self, text: str) -> _Compiled:
        if text not in self._compiled:
            if conjunction := self._simple_conjunction(text):
                self._compiled[text] = _Compiled(lambda _: conjunction, [])
            else:
                tree = self._syntax_tree(text)
                self._compiled[text] = _Compiled(self._compile(tree), self.sets.placeholders(tests_in(tree)))
        return self._compiled[text]

    def _simple_conjunction(self, text: str) -> Condition | None:
        """A fast path for `a` and for `a and b and c`, since a large base joins the same tests in many ways.

        Each conjunct is read only the first time it is seen. Any other text, or any error, gives None.
        """
        if self.sets.members:
            return None
        conjuncts = text.split(" and ")
        if len(conjuncts) == 1:
            return self._plain_test(text)
        operands = []
        for conjunct in conjuncts:
            operand = self._plain_test(conjunct) or self._parsed_test(conjunct)
            if operand is None:
                return None
            operands.append(operand)
        return And(tuple(operands)) if all(type(operand) is Literal for operand in operands) else _conjoin(operands)

    def _plain_test(self, text: str) -> Literal | None:
        """`x`, `not x` or `x is v`, where each name is one word that is spelt as declared. It needs no parser."""
        if text in self._plain_tests:
            return self._plain_tests[text]
        found = _PLAIN_TEST.fullmatch(text)
        if found is None:
            return None
        negation, name, value = found.groups("")
        variable = self.symbols.variables.get(name)
        if variable is None or name in self.symbols.misdeclared or name.lower() in KEYWORDS:
            return None
        if not value and variable.yes_no:
            literal = variable.literal()
        elif value and value in variable.values and value.lower() not in KEYWORDS:
            literal = variable.literal(variable.values.index(value))
        else:
            return None
        self._plain_tests[text] = literal.negate() if negation else literal
        return self._plain_tests[text]

    def _parsed_test(self, text: str) -> Condition | None:
        """Any one test, by the grammar. None for a text that joins several, or that is in error."""
        if text not in self._parsed_tests:
            try:
                tree = parse_tree(text)
                if isinstance(tree, Connective):
                    return None
                self._parsed_tests[text] = self._trial_reading(tree, UNBOUND)
            except ConditionError:
                return None
        return self._parsed_tests[text]

    def _syntax_tree(self, text: str) -> ConditionTree:
        """Parses by the grammar, or else as one test whose names lack their backticks, like `pins and needles`."""
        verbatim = self._verbatim_test(text)
        if verbatim is None:
            return parse_tree(text)
        try:
            tree = parse_tree(text)
            any_binding = next(self.sets.bindings(self.sets.placeholders(tests_in(tree))))
            self._trial_reading(tree, any_binding)
        except ConditionError:
            return verbatim
        return tree

    def _verbatim_test(self, text: str) -> ConditionTree | None:
        """The text as `x`, `not x`, `x is v` or `x is not v`, if it spells those names exactly as they are declared."""

        def last_token(name: str) -> Token:
            return Token(name, len(text) - len(name), "quoted")

        variables = self.symbols.variables
        if text in variables:
            return VariableTest(last_token(text))
        name = text.removeprefix("not ")
        if name in variables:
            return Negation(VariableTest(last_token(name)))
        name, _, value = text.partition(" is ")
        if name not in variables:
            return None
        subject = Token(name, 0, "quoted")
        if value in variables[name].values:
            return VariableTest(subject, (), "is", last_token(value))
        value = value.removeprefix("not ")
        if value in variables[name].values:
            return Negation(VariableTest(subject, (), "is", last_token(value)))
        return None

    def _trial_reading(self, tree: ConditionTree, binding: Binding) -> Condition:
        """Grounds a tree for a caller that will discard any error."""
        with self.symbols.without_suggestions():
            return self._compile(tree)(binding)

    def _compile(self, tree: ConditionTree) -> _Grounder:
        if isinstance(tree, Negation):
            ground = self._compile(tree.operand)
            return lambda binding: ground(binding).negate()
        if isinstance(tree, Connective):
            grounders = [self._compile(operand) for operand in tree.operands]
            join = _conjoin if tree.keyword == "and" else _disjoin
            return lambda binding: join(_ground_each(grounders, binding))
        if not tree.arguments and (placeholder := self.sets.placeholder(tree.name)):
            return self._compile_equality(placeholder, tree)
        return self._compile_test(tree)

    def _compile_equality(self, placeholder: str, test: VariableTest) -> _Grounder:
        """`person is person'` and `person is ann` speak of no variable, so grounding makes them true or false."""
        if test.operator != "is" or test.value is None or test.previous:
            message = f"'{placeholder}' is a placeholder; use it as an argument, or write `{placeholder} is not ...`"
            raise ConditionError(message, test.name.offset)
        if other := self.sets.placeholder(test.value):
            return lambda binding: ALWAYS if binding[placeholder] == binding[other] else NEVER
        members = self.sets.domain(placeholder)
        member = find_name(test.value.text, members)
        if member is None:
            message = f"'{placeholder}' has no member '{test.value.text}'{suggest(test.value.text, members)}"
            raise ConditionError(message, test.value.offset, "unknown-value")
        return lambda binding: ALWAYS if binding[placeholder] == member else NEVER

    def _compile_test(self, test: VariableTest) -> _Grounder:
        arguments = [self._compile_token(token) for token in test.arguments]
        ground_value = self._compile_token(test.value) if test.value else None

        def ground(binding: Binding) -> Condition:
            name = test.name.text
            if arguments:
                name = with_arguments(name, [ground_argument(binding) for ground_argument in arguments])
            value = ground_value(binding) if ground_value else ""
            key = name, test.operator, value, test.previous
            if key not in self._resolved:
                self._resolved[key] = self.symbols.resolve(test, name, value)
            return self._resolved[key]

        return ground

    def _compile_token(self, token: Token) -> Callable[[Binding], str]:
        """A function that gives the member bound to a placeholder, or the text of any other token."""
        if placeholder := self.sets.placeholder(token):
            return lambda binding: binding[placeholder]
        return lambda _: token.text


def _ground_each(grounders: list[_Grounder], binding: Binding) -> list[Condition]:
    """Grounds every operand, even after a bad one, so that all the errors of a condition are reported together."""
    operands = []
    errors = []
    for ground in grounders:
        try:
            operands.append(ground(binding))
        except ConditionError as error:
            errors += [error, *error.later_errors]
    if errors:
        errors[0].later_errors = errors[1:]
        raise errors[0]
    return operands


def _conjoin(operands: list[Condition]) -> Condition:
    return NEVER if NEVER in operands else all_of(*operands)


def _disjoin(operands: list[Condition]) -> Condition:
    return ALWAYS if ALWAYS in operands else any_of(*operands)
