"""The numbers of a rule base and of its answers, as parameters that can be changed one at a time.

Sensitivity analysis and the lessons both work by changing one and reasoning again.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from dubio.model.answers import Answer, Answers
from dubio.model.conditions import ALWAYS, all_of, variables_in
from dubio.model.errors import InputError, Location
from dubio.model.hierarchy import KindRule
from dubio.model.overrides import FlagRule, without_flags
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import DenseTable, RowTable
from dubio.model.variables import Variable
from dubio.support.wording import listing


@dataclass(frozen=True)
class Scenario:
    """A rule base and some answers, whose parameters may have been changed.

    A rule of strength 0 or an answer of certainty 0 is switched off. It keeps its place, so that it can be switched on.
    """

    kb: RuleBase
    answers: Answers

    def active_base(self) -> RuleBase:
        """The base without the rules that are off. The priors that were assumed from those stay as they were."""
        kb, probability_view = self.kb, self.kb.view("bayes")
        off = [rule for rule in kb.rules if not rule.strength]
        touched = variables_in(*(part for rule in off for part in (rule.body, rule.conclusion)))
        pinned = (replace(kb.variables[n], prior=probability_view.prior(n)) for n in touched if kb.assumed(n))
        return replace(kb.with_variables(*pinned), rules=tuple(rule for rule in kb.rules if rule.strength))

    def active_answers(self) -> dict[str, Answer]:
        """The answers, with `unknown` in place of those that are off."""
        return {
            name: answer if all(certainty for _, certainty in answer.certainties) else Answer()
            for name, answer in self.answers.items()
        }

    def with_variable(self, variable: Variable) -> Self:
        """A copy with this variable in place of its namesake."""
        return replace(self, kb=self.kb.with_variables(variable))


@dataclass(frozen=True)
class Parameter(ABC):
    """One number in [0, 1] that can be read from a scenario, and changed in a copy of it."""

    name: str  # a rule's id, or a variable
    subject: str  # what it is a number of, for people

    kind: ClassVar[str]
    switchable: ClassVar[bool] = False  # whether 0 means off

    @abstractmethod
    def read(self, scenario: Scenario) -> float:
        """Its value in this scenario."""

    def with_value(self, scenario: Scenario, value: float) -> Scenario:
        """A copy of the scenario in which it has this value."""
        if not 0 <= value <= 1:
            raise InputError(f"a {self.kind} lies between 0 and 1, and {value:g} does not")
        return self._with_value(scenario, value)

    @abstractmethod
    def _with_value(self, scenario: Scenario, value: float) -> Scenario: ...

    def variables(self, scenario: Scenario) -> Collection[str]:
        """The variables on which it acts directly."""
        return [self.name]

    @property
    def title(self) -> str:
        """How a sentence names it."""
        return f"{self.kind} of {self.subject}"

    @property
    def tag(self) -> str:
        """The word that stands before its subject in a list of parameters."""
        return self.kind

    def text(self, scenario: Scenario) -> str:
        """Its value in this scenario, for people."""
        value = self.read(scenario)
        return "off" if self.switchable and not value else f"{value:.4g}"


@dataclass(frozen=True)
class Strength(Parameter):
    """The strength that some rules of one entry of the file share."""

    rules: tuple[int, ...]  # their positions in the base
    kind = "strength"
    switchable = True

    @property
    def title(self) -> str:
        return f"strength of {self.name}"

    @property
    def tag(self) -> str:
        return self.name

    def read(self, scenario: Scenario) -> float:
        return scenario.kb.rules[self.rules[0]].strength

    def variables(self, scenario: Scenario) -> Collection[str]:
        return {scenario.kb.rules[position].conclusion.variable for position in self.rules}

    def _with_value(self, scenario: Scenario, value: float) -> Scenario:
        rules = list(scenario.kb.rules)
        for position in self.rules:
            rules[position] = replace(rules[position], strength=value)
        return replace(scenario, kb=replace(scenario.kb, rules=tuple(rules)))


@dataclass(frozen=True)
class Prior(Parameter):
    """The prior of one value of a variable, whether the file gives it or it is assumed."""

    value: int
    kind = "prior"

    def read(self, scenario: Scenario) -> float:
        return self._distribution(scenario)[self.value]

    def _with_value(self, scenario: Scenario, value: float) -> Scenario:
        prior = _covaried(self._distribution(scenario), self.value, value)
        return scenario.with_variable(replace(scenario.kb.variables[self.name], prior=prior))

    def _distribution(self, scenario: Scenario) -> tuple[float, ...]:
        return scenario.kb.view("bayes").prior(self.name)


@dataclass(frozen=True)
class RowTableEntry(Parameter):
    """The probability of one value in one row of a rule file's table."""

    row: int
    value: int
    kind = "chance"

    def read(self, scenario: Scenario) -> float:
        return self.table(scenario).rows[self.row].p[self.value]

    def _with_value(self, scenario: Scenario, value: float) -> Scenario:
        rows = list(self.table(scenario).rows)
        rows[self.row] = replace(rows[self.row], p=_covaried(rows[self.row].p, self.value, value))
        return scenario.with_variable(replace(scenario.kb.variables[self.name], table=RowTable(tuple(rows))))

    def table(self, scenario: Scenario) -> RowTable:
        table = scenario.kb.variables[self.name].table
        assert isinstance(table, RowTable)
        return table


@dataclass(frozen=True)
class DenseTableEntry(Parameter):
    """One probability in a network's table."""

    index: tuple[int, ...]  # the parents' values, then the variable's own
    kind = "chance"

    @classmethod
    def at(cls, kb: RuleBase, name: str, index: tuple[int, ...]) -> Self:
        """The entry at this index of a variable's table."""
        *parent_values, value = index
        subject = str(kb.variables[name].literal(value))
        if parent_values:
            parents = zip(kb.parents[name], parent_values, strict=True)
            subject += f" when {all_of(*(kb.variables[parent].literal(v) for parent, v in parents))}"
        return cls(name, subject, index)

    def read(self, scenario: Scenario) -> float:
        return float(self._table(scenario).p[self.index])

    def _with_value(self, scenario: Scenario, value: float) -> Scenario:
        table = self._table(scenario)
        p = table.p.copy()
        row = self.index[:-1]
        p[row] = _covaried(p[row].tolist(), self.index[-1], value)
        return scenario.with_variable(replace(scenario.kb.variables[self.name], table=DenseTable(table.parents, p)))

    def _table(self, scenario: Scenario) -> DenseTable:
        table = scenario.kb.variables[self.name].table
        assert isinstance(table, DenseTable)
        return table


@dataclass(frozen=True)
class Certainty(Parameter):
    """The certainty of an answer that names one value."""

    kind = "certainty"
    switchable = True

    def read(self, scenario: Scenario) -> float:
        _, certainty = scenario.answers[self.name].certainties[0]
        return certainty

    def _with_value(self, scenario: Scenario, value: float) -> Scenario:
        answer = scenario.answers[self.name]
        answered, _ = answer.certainties[0]
        hedged = replace(answer, certainties=((answered, value),))
        return replace(scenario, answers={**scenario.answers, self.name: hedged})


def _covaried(distribution: Sequence[float], index: int, value: float) -> tuple[float, ...]:
    """Proportional covariation: one probability is set, and the others share the rest in their old proportions.

    If they were all 0, they share it evenly.
    """
    rest = sum(p for other, p in enumerate(distribution) if other != index)
    shares = [p / rest if rest else 1 / (len(distribution) - 1) for p in distribution]
    return tuple(value if other == index else share * (1 - value) for other, share in enumerate(shares))


def find_parameters(scenario: Scenario) -> list[Parameter]:
    """Strengths, entries of row tables, the hypotheses' priors, the answers' certainties, and then the other priors."""
    kb = scenario.kb
    all_priors = list(priors(kb, kb.variables))
    return [
        *_strengths_by_entry(kb),
        *row_table_entries(kb),
        *(prior for prior in all_priors if kb.variables[prior.name].hypothesis),
        *_certainties(scenario),
        *(prior for prior in all_priors if not kb.variables[prior.name].hypothesis),
    ]


def priors(kb: RuleBase, of: Collection[str]) -> Iterator[Prior]:
    for name, variable in without_flags(kb).variables.items():
        if name in of and variable.table is None and not variable.decision:
            for value in _free_values(variable):
                yield Prior(name, str(variable.literal(value)), value)


def row_table_entries(kb: RuleBase) -> Iterator[RowTableEntry]:
    for name, variable in kb.variables.items():
        if isinstance(variable.table, RowTable):
            for position, row in enumerate(variable.table.rows):
                when = "otherwise" if row.when == ALWAYS else f"when {row.when}"
                for value in _free_values(variable):
                    yield RowTableEntry(name, f"{variable.literal(value)} {when}", position, value)


def strengths_as_written(kb: RuleBase, concluding: Collection[str]) -> Iterator[tuple[Strength, Rule]]:
    """A parameter for each strength that the file writes, with its first rule that concludes one of these variables.

    A strength with no such rule is left out.
    """
    written: dict[tuple[str, Location | None, float], list[int]] = {}
    for position, rule in enumerate(kb.rules):
        if not isinstance(rule, KindRule | FlagRule):
            written.setdefault((rule.id, rule.location, rule.strength), []).append(position)
    for positions in written.values():
        rules = (kb.rules[position] for position in positions)
        if first := next((rule for rule in rules if rule.conclusion.variable in concluding), None):
            subject = first.claim if len(positions) == 1 else f"{first.claim}, and others like it"
            yield Strength(first.id, subject, tuple(positions)), first


def _strengths_by_entry(kb: RuleBase) -> Iterator[Strength]:
    """A parameter for each different strength in each entry of the file."""
    entries: dict[tuple[str, float], list[int]] = {}
    for position, rule in enumerate(kb.rules):
        if not isinstance(rule, FlagRule):
            entries.setdefault((rule.id, rule.strength), []).append(position)
    for positions in entries.values():
        first, *others = (kb.rules[position] for position in positions)
        subject = listing(dict.fromkeys([first.claim, *(str(rule.conclusion) for rule in others)]), most=4)
        if first.only_for:
            subject += f" (for {listing(sorted(first.only_for))})"
        yield Strength(first.id, subject, tuple(positions))


def _certainties(scenario: Scenario) -> Iterator[Certainty]:
    for name, answer in scenario.answers.items():
        if len(answer.certainties) == 1:
            value, _ = answer.certainties[0]
            yield Certainty(name, str(scenario.kb.variables[name].literal(value)))


def _free_values(variable: Variable) -> range:
    """The values whose probabilities are parameters. Of two, the second's follows from the first's."""
    count = len(variable.values)
    return range(count if count > 2 else count - 1)
