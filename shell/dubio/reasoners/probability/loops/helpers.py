"""The helper variables of one loop, with their rules. Only the worked arithmetic shows them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from dubio.model.conditions import ALWAYS, NEVER, Condition, Literal, simplify, substitute
from dubio.model.rules import Rule
from dubio.model.variables import YES_NO, Variable
from dubio.reasoners.probability.engine import TooLarge

MOST_RULES = 20_000  # that one loop may unfold into
NO_LEAK = (0.0, 1.0)
_MARK = "\0copy"  # no file can put this in a name

Reading = Mapping[str, str | None]  # the variable to test in place of each. With None, every test of it fails


class Definition(NamedTuple):
    """A variable, with its prior written out, and all the rules that conclude about it."""

    variable: Variable
    rules: Sequence[Rule]
    determined: bool = False  # whether the rules are strict and never clash, so that nothing is left to chance


def helper_name(serves: str, tag: object) -> str:
    return f"{owner(serves)}{_MARK} {tag}"


def is_helper(name: str) -> bool:
    return _MARK in name


def owner(name: str) -> str:
    """The variable of the file that a helper serves. Any other variable is its own."""
    return name.partition(_MARK)[0]


def reread(condition: Condition, reading: Reading) -> Condition:
    """The condition with other variables tested in place of some, and without the parts that are then settled."""

    def renamed(test: Literal) -> Literal:
        return replace(test, variable=reading.get(test.variable) or test.variable)

    return substitute(simplify(condition, lambda test: None if reading.get(test.variable, True) else False), renamed)


def restated(rule: Rule, body: Condition, conclusion: Literal) -> Rule:
    """A rule of the same kind and strength, with another body and conclusion."""
    return Rule(rule.id, body, conclusion, rule.strength, rule.causal)


def about(variable: Variable, literal: Literal) -> Literal:
    """The same literal, said of another variable that has the same values."""
    return replace(literal, variable=variable.name)


def strict(condition: Condition, conclusion: Literal) -> Rule:
    return Rule("", condition, conclusion)


def outcome_values(size: int) -> tuple[str, ...]:
    """Names for the values of a helper that are known by their numbers alone."""
    return tuple(map(str, range(size)))


def certainly(value: int, size: int) -> tuple[float, ...]:
    """The distribution that gives one value all the probability."""
    return tuple(float(other == value) for other in range(size))


class Helpers:
    """Names helper variables, and collects definitions. Raises `TooLarge` once their rules pass the limit."""

    def __init__(self) -> None:
        self.definitions: list[Definition] = []
        self._numbers = count()
        self._rule_count = 0
        self._indicators: dict[Condition, Literal] = {}

    def new(
        self, serves: Variable, values: tuple[str, ...] = YES_NO, prior: tuple[float, ...] = NO_LEAK, written: str = ""
    ) -> Variable:
        """A helper that is yet to be defined. `written` is its name in worked arithmetic, if it has a plain meaning."""
        name = helper_name(serves.name, next(self._numbers))
        return Variable(name, values, prior, written=written, location=serves.location)

    def like(self, variable: Variable, written: str = "") -> Variable:
        """A helper with a variable's values and prior, which is yet to be defined."""
        assert variable.prior is not None
        return self.new(variable, variable.values, variable.prior, written)

    def define(self, variable: Variable, rules: Iterable[Rule]) -> None:
        """Adds a variable with those of these rules that can apply."""
        bodies = ((rule, reread(rule.body, {})) for rule in rules)
        live = [restated(rule, body, rule.conclusion) for rule, body in bodies if body != NEVER]
        self._rule_count += len(live)
        if self._rule_count > MOST_RULES:
            raise TooLarge
        self.definitions.append(Definition(variable, live))

    def coin(self, serves: Variable, rule: Rule) -> Condition:
        """A test that holds with the rule's strength, independently of all else."""
        if rule.strength == 1:
            return ALWAYS
        coin = self.new(serves, prior=(rule.strength, 1 - rule.strength), written=f"works({rule.id})")
        self.define(coin, ())
        return coin.literal()

    def any_fires(self, serves: Variable, rules: Iterable[Rule]) -> Literal:
        """A test of whether any of these rules fires."""
        flag = self.new(serves)
        self.define(flag, [restated(rule, rule.body, flag.literal()) for rule in rules])
        return flag.literal()

    def indicator(self, serves: Variable, condition: Condition) -> Condition:
        """An equivalent of the condition that tests one variable at most."""
        condition = reread(condition, {})
        if isinstance(condition, Literal) or condition in (ALWAYS, NEVER):
            return condition
        if condition not in self._indicators:
            flag = self.new(serves)
            self.define(flag, [strict(condition, flag.literal())])
            self._indicators[condition] = flag.literal()
        return self._indicators[condition]
