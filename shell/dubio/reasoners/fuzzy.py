"""Fuzzy min-max inference: `and` is min, `or` is max, and a number belongs to a graded term to a degree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from dubio.model.answers import Answer, Answers
from dubio.model.conditions import Condition, Literal, evaluate, literals
from dubio.model.document import Block, Paragraph
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.chaining import ChainingReasoner, ChainResult, SeenRules, rules_with_results
from dubio.reasoners.protocol import Verdict
from dubio.reasoners.rule_outline import condition_text
from dubio.support.wording import figure

_AND: Callable[[Iterable[float]], float] = partial(min, default=1.0)
_OR: Callable[[Iterable[float]], float] = partial(max, default=0.0)


class Grades(NamedTuple):
    """The strongest case for each value of a variable, and the strongest against it."""

    support: Sequence[float]
    denial: Sequence[float]
    answer: Answer = Answer()  # kept for the number that was typed, which graded terms need

    def degree(self, value: int) -> float:
        """How far a value holds: as far as it is supported and not denied."""
        return min(self.support[value], 1 - self.denial[value])

    def of_literal(self, literal: Literal) -> float:
        """The degree of its best value. A negation also holds as far as the values that it names are denied."""
        holds = _OR(map(self.degree, literal.values))
        if not literal.negated:
            return holds
        return max(holds, _AND(min(self.denial[value], 1 - self.support[value]) for value in literal.subject))


class Fuzzy(ChainingReasoner[Grades]):
    """A value holds as far as its strongest chain of rules, and a chain as far as its weakest link."""

    title = "Fuzzy"
    scale = Scale.DEGREE
    position = 60

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        chain = self.chain(answers, variables)
        return Verdict(self.beliefs(chain, variables, Grades.degree), chain.notes, details=chain.details)

    def belief(self, answers: Answers, literal: Literal) -> float:
        return self._grade(literal, self.chain(answers, [literal.variable]).states)

    def answered(self, variable: Variable, answer: Answer) -> Grades:
        certainties = dict(answer.certainties)
        size = len(variable.values)
        return Grades([certainties.get(value, 0.0) for value in range(size)], [0.0] * size, answer)

    def concluded(self, variable: Variable, stages: Sequence[SeenRules[Grades]]) -> Grades:
        support, denial = [0.0] * len(variable.values), [0.0] * len(variable.values)
        for rules, states in stages:
            for _, (first, *others) in groupby(rules, lambda rule: (rule.condition, rule.unless)):
                premise = min(self._limits(first, states)[:-1])  # the rules derived from one answer share it
                for rule in (first, *others):
                    side = denial if rule.conclusion.negated else support
                    for value in rule.conclusion.subject:
                        side[value] = max(side[value], min(premise, rule.strength))
        if variable.yes_no:
            support[NO], denial[NO] = denial[YES], support[YES]
        return Grades(support, denial)

    def account(self, chain: ChainResult[Grades], variable: Variable, value: int) -> Sequence[Block]:
        grades = chain.states[variable.name]
        summary = (
            f"{variable.describe(value)} holds to degree {figure(grades.degree(value))}: the lesser of its strongest "
            f"support, {figure(grades.support[value])}, and 1 minus its strongest denial, "
            f"{figure(grades.denial[value])}."
        )
        lines = [
            (rule, self._arithmetic(rule, states))
            for rule, states in chain.tried(variable.name)
            if variable.yes_no or value in rule.conclusion.subject
        ]
        return [Paragraph(summary), rules_with_results(self.kb, lines)]

    def _arithmetic(self, rule: Rule, states: Mapping[str, Grades]) -> str:
        read = [*literals(rule.condition), *(literals(rule.unless) if rule.unless else ())]
        texts = {literal: condition_text(self.kb, literal) for literal in read}
        grades = "".join(f"{text}: {figure(self._grade(literal, states))}; " for literal, text in texts.items())
        limits = self._limits(rule, states)
        return f"{grades}min({', '.join(map(figure, limits))}) = {figure(min(limits))}"

    def _limits(self, rule: Rule, states: Mapping[str, Grades]) -> list[float]:
        """The degree of its `if`, 1 less that of its `unless`, and its strength. A rule holds to the least of them."""
        unless = [] if rule.unless is None else [1 - self._degree(rule.unless, states)]
        return [self._degree(rule.condition, states), *unless, rule.strength]

    def _degree(self, condition: Condition, states: Mapping[str, Grades]) -> float:
        degree: float = evaluate(condition, lambda literal: self._grade(literal, states), _AND, _OR)
        return degree

    def _grade(self, literal: Literal, states: Mapping[str, Grades]) -> float:
        """A literal's degree. For a graded term and a typed number, that is the term's membership function."""
        grades = states[literal.variable]
        numeric = self.kb.variables[literal.variable].range
        if numeric is None or literal.term is None or not grades.answer.numbers:
            return grades.of_literal(literal)
        degrees = map(numeric.terms[literal.term].degree, grades.answer.numbers)
        hedges = zip(degrees, grades.answer.certainties, strict=True)
        return max(min(1 - degree if literal.negated else degree, certainty) for degree, (_, certainty) in hedges)
