"""Dempster-Shafer belief and plausibility, with each variable's values as a frame of discernment.

Each rule and each answer is a mass function, and Dempster's rule combines those about one variable: it multiplies the
masses of every choice of focal sets, gives each product to their intersection, and discards what falls on the empty
set.

Masses are decimals, so that 0.99 and 0.01 leave no doubt over, and hundreds of rules do not underflow.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property, reduce
from itertools import accumulate
from math import prod
from operator import mul

from dubio.model.answers import Answer, Answers
from dubio.model.conditions import And, Condition, Literal
from dubio.model.document import Block, Paragraph
from dubio.model.rules import Rule
from dubio.model.value_sets import AllBut, ValueSet
from dubio.model.variables import Variable
from dubio.reasoners import dempster_steps
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.cf.arrays import MANY_VALUES
from dubio.reasoners.cf.derived import DerivedRule
from dubio.reasoners.chaining import ChainingReasoner, ChainResult, SeenRules, rules_with_results
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.support.wording import figure, listing, percent

FocalSet = ValueSet  # some of a variable's values
MassFunction = Mapping[FocalSet, Decimal]
ZERO, ONE = Decimal(0), Decimal(1)
_ROUNDING = Decimal("1e-12")  # thirds, written as floats, still sum to 1
_NOTABLE = 0.01  # the least conflict that gets a note
_FEW_RULES = 20  # up to this many, an explanation also shows the rules that gave no mass


@dataclass(frozen=True)
class CombinedMasses:
    """The combined evidence about a variable, not yet normalised.

    Evidence against single values is kept apart, as Barnett did, since multiplied out it has 2^n focal sets.
    """

    masses: MassFunction  # of all the other evidence
    not_denied: Sequence[Decimal]  # for each value, the mass that the evidence against it alone leaves

    @cached_property
    def agreement(self) -> Decimal:
        """All the mass that is not on the empty set."""
        return sum((mass * _either(self.not_denied[v] for v in focal) for focal, mass in self.masses.items()), ZERO)

    @property
    def conflict(self) -> float:
        """The mass on the empty set."""
        return float(max(ONE - self.agreement, ZERO))

    def belief(self, values: FocalSet) -> Decimal:
        """Bel: the share of the mass that is on non-empty subsets of these values."""
        within = ZERO
        for focal, mass in self.masses.items():
            some_remain = _either(self.not_denied[value] for value in focal & values)
            others_denied = prod(ONE - self.not_denied[value] for value in focal - values)
            within += mass * some_remain * others_denied
        return min(within / self.agreement, ONE)

    def interval(self, value: int) -> tuple[float, float]:
        """One value's belief and plausibility."""
        alone, allowing = self._masses_by_value
        share = self.not_denied[value] / self.agreement
        return float(min(alone[value] * share, ONE)), float(allowing[value] * share)

    @cached_property
    def _masses_by_value(self) -> tuple[list[Decimal], list[Decimal]]:
        """For each value, the mass on sets that hold it and whose other values are denied, and on all that hold it."""
        alone = [ZERO] * len(self.not_denied)
        allowing = [ZERO] * len(self.not_denied)
        for focal, mass in self.masses.items():
            others_denied = _products_of_others([ONE - self.not_denied[value] for value in focal])
            for value, denied in zip(focal, others_denied, strict=True):
                alone[value] += mass * denied
                allowing[value] += mass
        return alone, allowing


class DempsterShafer(ChainingReasoner[CombinedMasses]):
    """Gives each value the interval from its belief to its plausibility."""

    title = "Dempster-Shafer"
    scale = Scale.INTERVAL
    position = 50

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        chain = self.chain(answers, variables)
        conflicts = {name: state.conflict for name, state in chain.states.items() if state.conflict > _ROUNDING}
        notes = list(chain.notes)
        notable = [name for name, conflict in conflicts.items() if conflict >= _NOTABLE]
        if notable:
            notable.sort(key=conflicts.__getitem__, reverse=True)
            shares = (f"{_conflict_text(conflicts[name])} for {self.kb.variables[name].title}" for name in notable)
            notes.append(f"Conflict, which Dempster's rule discards: {listing(shares, most=3)}.")
        beliefs = self.beliefs(chain, variables, CombinedMasses.interval)
        return Verdict(beliefs, notes, details={**chain.details, "conflict": conflicts})

    def belief(self, answers: Answers, literal: Literal) -> tuple[float, float]:
        combined = self.chain(answers, [literal.variable]).states[literal.variable]
        return float(combined.belief(literal.values)), float(ONE - combined.belief(literal.others))

    def answered(self, variable: Variable, answer: Answer) -> CombinedMasses:
        return _combine(variable, [[(frozenset([value]), Decimal(str(c))) for value, c in answer.certainties]])

    def concluded(self, variable: Variable, stages: Sequence[SeenRules[CombinedMasses]]) -> CombinedMasses:
        """A stage that is in total conflict with the later ones gives way to them."""
        for first in range(len(stages)):
            combined = _combine(variable, (source for stage in stages[first:] for source in _sources(stage)))
            if combined.agreement:
                return combined
        rules, states = stages[-1]
        names = listing(dict.fromkeys(rule.id for rule in rules if _mass(rule, states)))
        raise Problem(f"The rules for {variable.title} are in total conflict ({names}): nothing is left to share.")

    def account(self, chain: ChainResult[CombinedMasses], variable: Variable, value: int) -> Sequence[Block]:
        combined = chain.states[variable.name]
        belief, plausibility = map(figure, combined.interval(value))
        tried = chain.tried(variable.name)
        if len(variable.values) >= MANY_VALUES:
            tried = [(rule, states) for rule, states in tried if value in rule.conclusion.subject]
        lines = []
        for rule, states in tried:
            mass = _mass(rule, states)
            if mass or len(tried) <= _FEW_RULES:
                support = float(_support(rule.condition, rule.unless, states))
                lines.append((rule, f"belief in its condition {figure(support)}, so a mass of {figure(float(mass))}"))
        blocks = [
            Paragraph(f"{variable.describe(value)} has belief {belief} and plausibility {plausibility}."),
            rules_with_results(self.kb, lines),
            *_worked(variable, value, chain.stages[variable.name]),
        ]
        if combined.conflict > _ROUNDING:
            conflict = f"{_conflict_text(combined.conflict)} of the combined mass falls on no value at all."
            blocks.append(Paragraph(f"{conflict} Dempster's rule discards this conflict and scales up the rest."))
        return blocks


def _worked(variable: Variable, value: int, stages: Sequence[SeenRules[CombinedMasses]]) -> list[Block]:
    """Dempster's rule step by step, where there are mass functions to combine and the later stages overrule none."""
    if len(variable.values) > dempster_steps.MOST_VALUES:
        return [dempster_steps.TOO_LONG]
    sources = [source for stage in stages for source in _sources(stage) if any(mass for _, mass in source)]
    if len(sources) < 2 or not _combine(variable, sources).agreement:
        return []
    everything = frozenset(range(len(variable.values)))
    completed = [_intersect({everything: ONE}, _with_rest(source, everything)) for source in sources]
    masses = [{frozenset(focal): float(mass) for focal, mass in own.items()} for own in completed]
    return dempster_steps.combination_blocks(variable, value, masses)


def _with_rest(source: Sequence[tuple[FocalSet, Decimal]], everything: FocalSet) -> list[tuple[FocalSet, Decimal]]:
    """A source, with the mass that it does not assign on the whole frame."""
    rest = ONE - sum(mass for _, mass in source)
    rounded_away = len(source) > 1 and rest <= _ROUNDING
    return [*source, (everything, ZERO if rounded_away else rest)]


def _sources(stage: SeenRules[CombinedMasses]) -> list[list[tuple[FocalSet, Decimal]]]:
    """The mass functions of one stage's rules, without the mass on the whole frame."""
    support = cache(lambda condition, unless: _support(condition, unless, stage.states))
    return [
        [(rule.conclusion.values, support(rule.condition, rule.unless) * _strength(rule)) for rule in source]
        for source in _witnesses(stage.rules)
    ]


def _witnesses(rules: Sequence[Rule]) -> list[list[Rule]]:
    """The rules in groups, each of which is one mass function.

    An entry of the file that shares out at most 1 among single values is one group. Any other rule stands alone.
    """
    entries: dict[object, list[Rule]] = {}
    for rule in rules:
        key = rule if isinstance(rule, DerivedRule) else (rule.id, rule.condition, rule.unless)
        entries.setdefault(key, []).append(rule)
    sources = []
    for entry in entries.values():
        singles = {rule.conclusion.values for rule in entry if len(rule.conclusion.values) == 1}
        one_witness = len(singles) == len(entry) and sum(rule.strength for rule in entry) < 1 + _ROUNDING
        sources += [entry] if one_witness else [[rule] for rule in entry]
    return sources


def _combine(variable: Variable, sources: Iterable[Sequence[tuple[FocalSet, Decimal]]]) -> CombinedMasses:
    """Dempster's rule, short of normalising. The mass that a source does not assign goes to the whole frame.

    Sources for or against a single value are pooled by value, so that the work is in step with their number.
    """
    size = len(variable.values)
    everything = frozenset(range(size))
    not_denied, not_backed = [ONE] * size, [ONE] * size
    masses: MassFunction = {everything: ONE}
    for source in sources:
        if len(source) == 1 and len(source[0][0]) == size - 1:
            [(focal, mass)] = source
            [denied] = focal.excluded if isinstance(focal, AllBut) else everything - focal
            not_denied[denied] *= ONE - mass
        elif len(source) == 1 and len(source[0][0]) == 1:
            [([backed], mass)] = source
            not_backed[backed] *= ONE - mass
        else:
            masses = _intersect(masses, _with_rest(source, everything))
    others_not_backed = _products_of_others(not_backed)
    singles = [(frozenset([value]), (ONE - not_backed[value]) * others_not_backed[value]) for value in range(size)]
    return CombinedMasses(_intersect(masses, [*singles, (everything, prod(not_backed, start=ONE))]), not_denied)


def _products_of_others(factors: Sequence[Decimal]) -> list[Decimal]:
    """For each factor, the product of all the others."""
    before = list(accumulate(factors, mul, initial=ONE))
    after = list(accumulate(reversed(factors), mul, initial=ONE))
    return list(map(mul, before[:-1], reversed(after[:-1])))


def _intersect(masses: MassFunction, source: Iterable[tuple[FocalSet, Decimal]]) -> MassFunction:
    """Two mass functions combined, without the mass that falls on the empty set."""
    product: dict[FocalSet, Decimal] = defaultdict(Decimal)
    for focal, mass in source:
        if not mass:
            continue
        for other, other_mass in masses.items():
            if common := focal & other:
                product[common] += mass * other_mass
    return product


def _mass(rule: Rule, states: Mapping[str, CombinedMasses]) -> Decimal:
    return _support(rule.condition, rule.unless, states) * _strength(rule)


def _strength(rule: Rule) -> Decimal:
    return Decimal(str(rule.strength))


def _support(condition: Condition, unless: Condition | None, states: Mapping[str, CombinedMasses]) -> Decimal:
    """How far a rule applies: Bel(if) × (1 - Bel(unless))."""
    premise = _belief(condition, states)
    return premise if unless is None else premise * (ONE - _belief(unless, states))


def _belief(condition: Condition, states: Mapping[str, CombinedMasses]) -> Decimal:
    """Bel of a condition. Sibling literals on one variable make one set, and all else is taken as independent."""
    if isinstance(condition, Literal):
        return states[condition.variable].belief(condition.values)
    conjunction = isinstance(condition, And)
    sets: dict[str, FocalSet] = {}
    beliefs = []
    for part in condition.parts:
        if isinstance(part, Literal):
            earlier = sets.get(part.variable, part.values)
            sets[part.variable] = earlier & part.values if conjunction else earlier | part.values
        else:
            beliefs.append(_belief(part, states))
    beliefs += [states[name].belief(values) for name, values in sets.items()]
    return prod(beliefs, start=ONE) if conjunction else _either(beliefs)


def _either(chances: Iterable[Decimal]) -> Decimal:
    """`1 - prod(1 - chance)`, in a form that keeps small chances."""
    return reduce(lambda some, chance: some + chance * (ONE - some), chances, ZERO)


def _conflict_text(conflict: float) -> str:
    """A conflict as a percentage, which is never shown as total."""
    return f"{min(conflict, 0.9999):.2%}" if conflict > 0.99 else percent(conflict)
