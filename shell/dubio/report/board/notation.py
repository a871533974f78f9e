"""How the board writes values and probabilities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from dubio.model.conditions import Condition, Literal, any_of, substitute
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.loops.helpers import is_helper, owner
from dubio.reasoners.probability.worked.conditional import PartialWorld
from dubio.reasoners.probability.worked.factors import HedgeFactor, SummedFactor, WorkedFactor
from dubio.support.names import quote
from dubio.support.wording import listing

_MOST_ANSWERS_NAMED = 3  # on one side of a probability's bar


def probability_text(of: Iterable[str], given: Iterable[str] = ()) -> str:
    """Such as `P(alarm | burglary, not earthquake)`."""
    conditions = ", ".join(given)
    return f"P({', '.join(of)} | {conditions})" if conditions else f"P({', '.join(of)})"


class Notation:
    """Names the factors of one derivation. `known` has its certain answers."""

    def __init__(self, kb: RuleBase, known: PartialWorld) -> None:
        self.kb = kb
        self._known = known
        self._numbers: dict[WorkedFactor, int] = {}

    def name(self, variable: str) -> str:
        """A variable as conditions write it. A loop's helper is numbered, unless it has a name all of its own."""
        written = self.kb.variables[variable].written
        if is_helper(variable) and not (written and self._namesakes[written] == 1):
            return f"{written or self.name(owner(variable))}#{variable.split()[-1]}"
        return written or quote(variable)

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter(variable.written for variable in self.kb.variables.values())

    def value(self, variable: str, value: int) -> str:
        """Such as `not alarm`, or `oil is dry`."""
        return str(replace(self.kb.variables[variable], written=self.name(variable)).literal(value))

    def condition(self, condition: Condition) -> Condition:
        """The condition with its tests of helpers written by the helpers' names here."""
        return substitute(condition, lambda test: self._renamed(test) if is_helper(test.variable) else test)

    def if_answered(self, question: str, value: int) -> str:
        return f"If the answer is '{self.kb.variables[question].value_title(value)}'"

    def some_values(self, variable: str, values: frozenset[int]) -> str:
        """Some of a variable's values, such as `only 'oil is dry'` or `wet or soaking`."""
        names = self.kb.variables[variable].values
        if len(values) == len(names):
            return "any value"
        if len(values) == 1:
            return f"only '{self.value(variable, min(values))}'"
        return listing((names[value] for value in sorted(values)), "or", most=len(values))

    def _renamed(self, test: Literal) -> Condition:
        return any_of(*(replace(test, text=self.value(test.variable, value)) for value in sorted(test.values)))

    def values(self, names: Sequence[str], values: PartialWorld) -> list[str]:
        """Each variable with its answer, or with its value if it has one here, or else by its bare name."""
        answered = [name for name in names if name in self._known]
        if len(answered) > _MOST_ANSWERS_NAMED:
            return [*self.values([name for name in names if name not in answered], values), f"{len(answered)} answers"]
        settled = {name: self._known[name] for name in answered} | dict(values)
        return [self.value(name, settled[name]) if name in settled else self.name(name) for name in names]

    def factor(self, factor: WorkedFactor, values: PartialWorld) -> str:
        """One cell of a factor or, without any values, the factor as a whole."""
        if factor.is_probability:
            return probability_text(self.values(factor.heads, values), self.values(factor.tails, values))
        arguments = self.values(factor.scope, values)
        if isinstance(factor, HedgeFactor) and factor.with_prior:
            return probability_text(arguments, ["its answer"])
        if isinstance(factor, SummedFactor):
            letter = f"f{self._numbers.setdefault(factor, len(self._numbers) + 1)}"
        else:
            letter = "w" if isinstance(factor, HedgeFactor) else "c"
        return f"{letter}({', '.join(arguments)})"

    def product(self, factors: Iterable[WorkedFactor]) -> str:
        return " × ".join(self.factor(factor, {}) for factor in factors)
