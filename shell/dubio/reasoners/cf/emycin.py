"""EMYCIN's backward chaining.

To find out a variable, take the user's answer if there is one. Otherwise use every rule that concludes about it, and
combine what they contribute. To use a rule, first find out the variables in its premise. Buchanan and Shortliffe call
the two procedures FINDOUT and MONITOR. All numbers here are weights of evidence, as `calculus` explains.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import inf, isnan

from dubio.model.conditions import Literal, variables_in
from dubio.model.rules import Rule
from dubio.reasoners.cf.calculus import Weights, combine, condition_weight, exclusive, literal_weight, multiply
from dubio.reasoners.cf.compiled import CompiledBase
from dubio.reasoners.cf.evidence import WeightedAnswers


def use_rule(
    rule: Rule, strength: float, weigh: Callable[[Literal], float], threshold: float
) -> tuple[float, float | None, float | None]:
    """A rule fires if its premise is above the threshold and its exception is not. It contributes premise × strength.

    Returns the premise, the exception (None if it was not tested) and the contribution (None if the rule did not fire).
    """
    premise = condition_weight(rule.condition, weigh)
    if premise <= threshold:
        return premise, None, None
    exception = None if rule.unless is None else condition_weight(rule.unless, weigh)
    if exception is not None and exception > threshold:
        return premise, exception, None
    return premise, exception, multiply(premise, strength)


class BackwardChaining:
    """One run of EMYCIN on one set of answers.

    Each variable is traced once, and counts as 0 until its tracing ends. So a cycle of rules does not loop.
    Variables whose weights are `known` already are not traced.
    """

    def __init__(
        self,
        base: CompiledBase,
        answers: WeightedAnswers,
        goals: Iterable[str],
        known: Mapping[str, Weights] | None = None,
    ) -> None:
        self.base = base
        self.answers = answers
        self.weights = {**base.no_news, **answers.answered, **(known or {})}
        self.finished: list[str] = []  # the traced variables, in the order in which their tracing ended
        self.clashes: list[str] = []  # those at which certainties contradict each other; they count as 0
        self._updated_by = base.updated_by
        self._untraced = {*base.updated_by, *answers.contributions}
        self._untraced.difference_update(answers.answered, known or ())
        for goal in filter(self._untraced.__contains__, goals):
            self.find_out(goal)

    def find_out(self, goal: str) -> None:
        """Traces a variable, depth first. The stack is our own, since chains can be deeper than Python's."""
        stack = [self._use_rules(goal)]
        while stack:
            for subgoal in stack[-1]:
                stack.append(self._use_rules(subgoal))
                break
            else:  # the variable on top has no subgoal left, and has been concluded
                stack.pop()

    def _use_rules(self, goal: str) -> Iterator[str]:
        """Uses a variable's rules in file order. It pauses to yield each subgoal that must be found out first."""
        untraced, threshold = self._untraced, self.base.threshold
        untraced.remove(goal)
        contributions = []
        for compiled in self._updated_by.get(goal, ()):
            rule = compiled.rule
            for subgoal in compiled.premise_variables:
                if subgoal in untraced:
                    yield subgoal
            if rule.unless is not None and condition_weight(rule.condition, self._weigh) > threshold:
                yield from filter(untraced.__contains__, variables_in(rule.unless))
            _, _, contribution = use_rule(rule, compiled.strength, self._weigh, threshold)
            contributions.append(contribution or 0.0)
        self._conclude(goal, contributions)

    def _weigh(self, literal: Literal) -> float:
        return literal_weight(literal, self.weights[literal.variable])

    def _conclude(self, goal: str, contributions: list[float]) -> None:
        """Combines the contributions of a variable's rules with those of the derived rules, and ends its tracing."""
        self.finished.append(goal)
        if not self.base.kb.variables[goal].yes_no:
            self._conclude_each_value(goal, contributions)
            return
        if goal in self.answers.contributions:
            contributions += self.answers.derived_totals(goal)
        total = combine(contributions)
        if isnan(total):
            self.clashes.append(goal)
        else:
            self.weights[goal] = total, -total

    def _conclude_each_value(self, goal: str, contributions: list[float]) -> None:
        """A many-valued variable has a total for each value, and at most one of them may be certain."""
        by_value: list[list[float]] = [[] for _ in self.weights[goal]]
        if goal in self.answers.contributions:
            by_value = [[total] for total in self.answers.derived_totals(goal)]
        for compiled, contribution in zip(self._updated_by.get(goal, ()), contributions, strict=True):
            for value in compiled.rule.conclusion.subject:
                by_value[value].append(contribution)
        totals = list(map(combine, by_value))
        if any(map(isnan, totals)) or totals.count(inf) > 1:
            self.clashes.append(goal)
        else:
            self.weights[goal] = exclusive(totals)
