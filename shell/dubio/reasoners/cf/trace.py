"""What EMYCIN did with each rule, as certainty factors, for explanations and analyses."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial

from dubio.model.answers import Answers
from dubio.model.conditions import Condition, Literal, variables_in
from dubio.model.rules import Rule
from dubio.reasoners.cf.calculus import (
    combine,
    condition_weight,
    literal_weight,
    revised,
    strength_weight,
    to_certainty,
)
from dubio.reasoners.cf.compiled import compile_base
from dubio.reasoners.cf.derived import DerivedRule
from dubio.reasoners.cf.emycin import BackwardChaining, use_rule
from dubio.reasoners.cf.evidence import WeightedAnswers
from dubio.reasoners.context import Context


class RuleOutcome(Enum):
    """Whether a rule fired, or why it did not."""

    FIRED = "fired"
    BELOW_THRESHOLD = "its `if` is not above the threshold"
    BLOCKED = "its `unless` is above the threshold"


@dataclass(frozen=True, slots=True)
class Attempt:
    """One rule tried on one value. All numbers are CFs."""

    rule: Rule
    value: int  # always yes for a yes/no variable
    outcome: RuleOutcome
    condition: float
    unless: float | None  # None where there is none, or `if` did not pass
    contribution: float  # negative against the value; 0 unless it fired
    total: float  # the value's CF with this rule counted; NaN once +1 has met -1
    circular: tuple[str, ...]  # the variables that counted as 0 because they were still being traced
    stage: int  # 0, unless the rule reads its own variable

    @property
    def derived(self) -> bool:
        return isinstance(self.rule, DerivedRule)

    @property
    def fired(self) -> bool:
        return self.outcome is RuleOutcome.FIRED


@dataclass(frozen=True, slots=True)
class VariableTrace:
    """How one variable got its CFs."""

    certainties: tuple[float, ...]  # one for each value; all 0 after a clash
    attempts: tuple[Attempt, ...]  # by stage: the file's rules in order, then any derived ones; none if it was answered
    answered: bool


class Trace(Mapping[str, VariableTrace]):
    """The record of a run of backward chaining, by variable. Later answers leave it as it is.

    A run keeps only its conclusions and their order. Looking up a variable replays its attempts from those.
    """

    def __init__(self, run: BackwardChaining) -> None:
        self._base = run.base
        self.kb = run.base.kb
        self.weights = run.weights
        self.finished = {name: place for place, name in enumerate(run.finished)}  # the order in which tracing ended
        self.answered = frozenset(run.answers.answered)
        self.implied = run.answers.implied  # those of the answered variables that other answers settle
        self.then_rules = run.base.then_rules
        self._before_stages = run.before_stages
        self.derivations = run.answers.derivations()
        self.clashes = self._shallowest_first(run.clashes) if run.clashes else []  # the first follows from no other

    def __iter__(self) -> Iterator[str]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, name: str) -> VariableTrace:
        return VariableTrace(tuple(map(to_certainty, self.weights[name])), self.attempts(name), name in self.answered)

    def attempts(self, name: str, values: Collection[int] | None = None) -> tuple[Attempt, ...]:
        """The rules tried on a variable, or on some of its values. All those on a yes/no variable are about yes."""
        if name in self.answered:
            return ()
        return tuple(self._attempts(name, None if self.kb.variables[name].yes_no else values))

    def fired(self, name: str) -> set[Rule]:
        """Those of a variable's `then` rules that fired."""
        rules = () if name in self.answered else self._by_stage(name, ())
        return {rule for stage, rule in rules if self._replay(rule, stage, {})[2] is not None}

    def certainty(self, condition: Condition, seen_by: Attempt | None = None) -> float:
        """A condition's CF at the end of the run, or as it was when an attempt was made."""

        def weigh(literal: Literal) -> float:
            if seen_by is None:
                return literal_weight(literal, self.weights[literal.variable])
            return self._weight_as_seen(seen_by.rule.conclusion.variable, seen_by.stage, {}, literal)

        return to_certainty(condition_weight(condition, weigh))

    def clashing(self, name: str) -> list[Attempt]:
        """The certain contributions that clash at a variable."""
        certain = self._certain_attempts(name)
        proved = {attempt.value for attempt in certain if attempt.contribution > 0}
        return [attempt for attempt in certain if attempt.value in proved]

    def grounds(self, attempts: Sequence[Attempt]) -> set[str]:
        """The answers from which these attempts' certainty comes."""
        seen: set[str] = set()
        pending = list(attempts)
        while pending:
            for name in set(variables_in(pending.pop().rule.condition)) - seen:
                seen.add(name)
                pending += self._certain_attempts(name)
        return seen & self.answered

    def _certain_attempts(self, name: str) -> list[Attempt]:
        return [attempt for attempt in self.attempts(name) if abs(attempt.contribution) == 1]

    def _shallowest_first(self, names: Sequence[str]) -> list[str]:
        """By depth of chaining, and then those on or after a cycle, in the order in which their tracing ended."""
        depths = self._base.depths
        acyclic = filter(set(names).__contains__, depths)
        return [*sorted(acyclic, key=depths.__getitem__), *(name for name in names if name not in depths)]

    def _attempts(self, name: str, values: Collection[int] | None) -> Iterator[Attempt]:
        variable = self.kb.variables[name]
        derived = [rule for derivation in self.derivations for rule in derivation.rules(variable, values)]
        totals: dict[int, float] = defaultdict(float)
        for stage, rule in self._by_stage(name, derived):
            named = [value for value in sorted(rule.conclusion.subject) if values is None or value in values]
            if not named:
                continue
            circular: dict[str, None] = {}
            premise, exception, contribution = self._replay(rule, stage, circular)
            for value in named:
                added = contribution or 0.0
                totals[value] = revised([totals[value]], [added])[0] if stage else combine([totals[value], added])
                yield Attempt(
                    rule,
                    value,
                    _outcome(exception, contribution),
                    condition=to_certainty(premise),
                    unless=None if exception is None else to_certainty(exception),
                    contribution=to_certainty(added),
                    total=to_certainty(totals[value]),
                    circular=tuple(circular),
                    stage=stage,
                )

    def _by_stage(self, name: str, derived: Sequence[Rule]) -> Iterator[tuple[int, Rule]]:
        """A variable's rules in the order of their use, each after its stage."""
        first, *later = self._base.stages.get(name) or [self.then_rules.get(name, ())]
        for stage, rules in enumerate([(*first, *derived), *later]):
            yield from ((stage, rule) for rule in rules)

    def _replay(self, rule: Rule, stage: int, circular: dict[str, None]) -> tuple[float, float | None, float | None]:
        """`use_rule`, with the weights as they were when the rule was tried."""
        strength = rule.weight if isinstance(rule, DerivedRule) else strength_weight(rule)
        weigh = partial(self._weight_as_seen, rule.conclusion.variable, stage, circular)
        return use_rule(rule, strength, weigh, self._base.threshold)

    def _weight_as_seen(self, goal: str, stage: int, circular: dict[str, None], literal: Literal) -> float:
        """A literal's weight when the goal's rules were used. Its variable joins `circular` if it was still open."""
        name = literal.variable
        if stage and name == goal:
            return literal_weight(literal, self._before_stages[name][stage - 1])
        if name in self.finished and self.finished[name] >= self.finished[goal]:
            circular[name] = None
            return 0.0
        return literal_weight(literal, self.weights[name])


def trace_answers(context: Context, answers: Answers, goals: Iterable[str] | None = None) -> Trace:
    """Runs EMYCIN on these answers. Raises `Problem` only if rules cannot be derived.

    With `goals`, it finds out only those, in that order, and a variable that they do not lead to must not be looked up.
    """
    base = compile_base(context)
    weighted = WeightedAnswers(base)
    weighted.update(answers)
    return Trace(BackwardChaining(base, weighted, base.goals if goals is None else goals))


def _outcome(exception: float | None, contribution: float | None) -> RuleOutcome:
    if contribution is not None:
        return RuleOutcome.FIRED
    return RuleOutcome.BELOW_THRESHOLD if exception is None else RuleOutcome.BLOCKED
