"""EMYCIN's backward chaining.

To find out a variable, take the user's answer if there is one. Otherwise use every rule that concludes about it, and
combine what they contribute. To use a rule, first find out the variables in its premise. Buchanan and Shortliffe call
the two procedures FINDOUT and MONITOR. All numbers here are weights of evidence, as `calculus` explains.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import inf, isnan

from dubio.model.conditions import Literal, variables_in
from dubio.model.rules import Rule
from dubio.model.variables import YES, Variable
from dubio.reasoners.cf.calculus import Weights, combine, condition_weight, exclusive, literal_weight, multiply, revised
from dubio.reasoners.cf.compiled import CompiledBase, CompiledRule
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
    Rules that read their own variable come after its others, and see what the stages before theirs concluded.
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
        self.before_stages: dict[str, list[Weights]] = {}  # a variable's weights as each later stage began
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
        """Uses a variable's rules, stage by stage. It pauses to yield each subgoal that must be found out first."""
        self._untraced.remove(goal)
        variable = self.base.kb.variables[goal]
        rules = self._updated_by.get(goal, ())
        contributions = yield from self._use_stage(rules, self._weigh)
        derived = self.answers.derived_totals(goal) if goal in self.answers.contributions else None
        totals = _totals(variable, rules, contributions, derived)
        for rules in self.base.later_stages.get(goal, ()):
            so_far = self.weights[goal] if totals is None else _weights(variable, totals)
            self.before_stages.setdefault(goal, []).append(so_far)
            contributions = yield from self._use_stage(rules, partial(self._weigh_own, goal, so_far))
            added = _totals(variable, rules, contributions, None)
            totals = None if totals is None or added is None else revised(totals, added)
        self.finished.append(goal)
        if totals is None:
            self.clashes.append(goal)
        else:
            self.weights[goal] = _weights(variable, totals)

    def _use_stage(
        self, rules: Sequence[CompiledRule], weigh: Callable[[Literal], float]
    ) -> Generator[str, None, list[float]]:
        """Uses some rules in file order, and returns what each contributes."""
        untraced, threshold = self._untraced, self.base.threshold
        contributions = []
        for compiled in rules:
            rule = compiled.rule
            for subgoal in compiled.premise_variables:
                if subgoal in untraced:
                    yield subgoal
            if rule.unless is not None and condition_weight(rule.condition, weigh) > threshold:
                yield from filter(untraced.__contains__, variables_in(rule.unless))
            _, _, contribution = use_rule(rule, compiled.strength, weigh, threshold)
            contributions.append(contribution or 0.0)
        return contributions

    def _weigh(self, literal: Literal) -> float:
        return literal_weight(literal, self.weights[literal.variable])

    def _weigh_own(self, goal: str, so_far: Weights, literal: Literal) -> float:
        """A literal's weight for a rule that reads its own variable."""
        return literal_weight(literal, so_far) if literal.variable == goal else self._weigh(literal)


def _totals(
    variable: Variable, rules: Sequence[CompiledRule], contributions: list[float], derived: Sequence[float] | None
) -> list[float] | None:
    """The contributions and any derived totals combined: for yes alone, or for each of many values. None on a clash."""
    if variable.yes_no:
        total = combine([*contributions, *derived] if derived else contributions)
        return None if isnan(total) else [total]
    by_value: list[list[float]] = [[] for _ in variable.values] if derived is None else [[total] for total in derived]
    for compiled, contribution in zip(rules, contributions, strict=True):
        for value in compiled.rule.conclusion.subject:
            by_value[value].append(contribution)
    totals = list(map(combine, by_value))
    return None if any(map(isnan, totals)) or totals.count(inf) > 1 else totals


def _weights(variable: Variable, totals: Sequence[float]) -> Weights:
    return (totals[YES], -totals[YES]) if variable.yes_no else exclusive(totals)
