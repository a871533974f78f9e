"""Arithmetic that writes itself down, so that a printed line and its result cannot part ways."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce

from dubio.support.wording import figure, figure_decimals


class _Binding(IntEnum):
    """How tightly an expression holds together, which decides where it needs brackets."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


@dataclass(frozen=True, slots=True)
class Expression:
    """A calculation as text, with its value. Only the text is rounded."""

    value: float
    text: str
    binding: _Binding = _Binding.ATOM

    @property
    def result(self) -> Expression:
        """The value alone, to carry into another line."""
        return number(self.value)

    @property
    def equation(self) -> str:
        """The calculation and its result, such as `0.6 × 0.99 = 0.594`. A bare number stands alone."""
        result = figure(self.value)
        return result if self.text == result else f"{self.text} = {result}"

    def __add__(self, other: Expression) -> Expression:
        return self._joined("+", operator.add, other, _Binding.SUM)

    def __sub__(self, other: Expression) -> Expression:
        return self._joined("-", operator.sub, other, _Binding.SUM, right=_Binding.PRODUCT)

    def __mul__(self, other: Expression) -> Expression:
        return self._joined("×", operator.mul, other, _Binding.PRODUCT)

    def __truediv__(self, other: Expression) -> Expression:
        return self._joined("/", operator.truediv, other, _Binding.PRODUCT, right=_Binding.POWER)

    def __pow__(self, other: Expression) -> Expression:
        text = f"{self._within(_Binding.ATOM)}^{other._within(_Binding.ATOM)}"
        return Expression(math.pow(self.value, other.value), text, _Binding.POWER)

    def _joined(
        self,
        sign: str,
        operation: Callable[[float, float], float],
        other: Expression,
        binding: _Binding,
        right: _Binding | None = None,
    ) -> Expression:
        second = f"({other.text})" if other.text.startswith("-") else other._within(right or binding)
        return Expression(operation(self.value, other.value), f"{self._within(binding)} {sign} {second}", binding)

    def _within(self, binding: _Binding) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def number(value: float) -> Expression:
    return Expression(value, figure(value))


ZERO, ONE = number(0.0), number(1.0)


def sum_of(terms: Iterable[Expression]) -> Expression:
    return reduce(operator.add, list(terms) or [ZERO])


def product_of(factors: Iterable[Expression]) -> Expression:
    return reduce(operator.mul, list(factors) or [ONE])


def weighted_sum(terms: Sequence[tuple[float, float]]) -> Expression:
    """Amounts times their chances, added up. A loss is subtracted."""
    if not terms:
        return ZERO
    (first, chance), *others = terms
    total = number(first) * number(chance)
    for amount, chance in others:
        term = number(abs(amount)) * number(chance)
        total = total - term if amount < 0 else total + term
    cancelled = abs(total.value) < 1e-12 * max(abs(amount) for amount, _ in terms)
    return replace(total, value=0.0) if cancelled else total


def difference(first: Expression, second: Expression) -> Expression:
    """One result less another, with no more decimals than the larger of them shows."""
    exact = carried_amount(first) - carried_amount(second)
    return replace(exact, value=round(exact.value, figure_decimals(max(abs(first.value), abs(second.value)))))


def as_amount(expression: Expression) -> Expression:
    """The expression rounded as it is shown. Only a probability needs to keep its distance from 1."""
    return replace(expression, value=round(expression.value, figure_decimals(abs(expression.value))))


def carried_amount(expression: Expression) -> Expression:
    """The result as `as_amount` shows it, with all its digits kept for the next line."""
    return Expression(expression.value, as_amount(expression).result.text)


def entropy_of(probabilities: Iterable[float]) -> Expression:
    """The entropy of a distribution in bits, which is 0 where only one value is possible."""
    possible = [p for p in probabilities if p > 0]
    if len(possible) < 2:
        return ZERO
    total = sum_of(number(p) * Expression(math.log2(p), f"log2({figure(p)})") for p in possible)
    return Expression(-total.value, f"-({total.text})", _Binding.PRODUCT)
