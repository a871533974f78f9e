"""Repairs: the faults that have one, the complaint that they must end, and what a failed one leaves known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dubio.model.answers import Answer, Answers
from dubio.model.conditions import ALWAYS, And, Condition, Literal, Or, all_of, any_of, literals
from dubio.model.errors import InputError, suggest
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.model.variables import YES, Repair, Variable
from dubio.support.graphs import reachable
from dubio.support.memo import cached_weakly
from dubio.support.names import fold
from dubio.support.wording import percent

if TYPE_CHECKING:
    from dubio.reasoners.probability.posterior import Posterior

STILL_BROKEN = "still broken"  # the variable that stands for a complaint which no single answer states
_ROUNDING = 1e-9
_FEWEST_WORDS = 3  # a shorter action, such as "Replace it", means something different for each fault
_BETWEEN_CLAUSES = re.compile(r"[,;.]? (?:and then|and|then) |[,;.] (?!or )")

Key = tuple[str, int]  # a fault, by its variable's name and its value


class Fault(NamedTuple):
    """A value of a variable for which the file has a repair."""

    variable: Variable
    repair: Repair
    label: str

    @property
    def literal(self) -> Literal:
        return self.variable.literal(self.repair.value)

    @property
    def key(self) -> Key:
        return self.variable.name, self.repair.value

    @property
    def named(self) -> tuple[str, str]:
        """Its variable and value, as `Consultation.tried` takes them."""
        return self.variable.name, self.variable.values[self.repair.value]

    @property
    def removable(self) -> bool:
        """Whether the repair sets its variable right. Among many values it only shows whether this was the one."""
        return len(self.variable.values) == 2


class Remedy(NamedTuple):
    """The repair to try first."""

    fault: Fault
    probability: float  # that the fault is there
    cost_to_fix: float  # an estimate, for trying repairs in turn from now on
    saving: float  # what a test would save by coming before this repair, and not after it or never
    exact: bool = True
    error: float = 0.0  # half the 95% interval of a `probability` that was sampled

    @property
    def chance(self) -> str:
        return percent(self.probability, self.exact, self.error)

    @property
    def due(self) -> bool:
        """Whether no test should go before this repair."""
        return self.saving <= _ROUNDING * self.cost_to_fix


@cached_weakly
def faults(kb: RuleBase) -> Sequence[Fault]:
    return [Fault(v, repair, kb.label(name, repair.value)) for name, v in kb.variables.items() for repair in v.repairs]


def fault_named(kb: RuleBase, variable: str, value: str | None = None) -> Fault:
    """The fault that a person means. The value may be left out where the variable has one repair."""
    found = kb.variable(variable)
    if not found.repairs:
        raise InputError(f"'{found.name}' has no repair{suggest(found.name, (f.variable.name for f in faults(kb)))}")
    matches = [repair for repair in found.repairs if value is None or repair.value == found.index(value)]
    if len(matches) != 1:
        values = ", ".join(found.values[repair.value] for repair in found.repairs)
        raise InputError(f"'{found.name}' has repairs for {values}; name one, as in {found.name}=VALUE")
    return Fault(found, matches[0], kb.label(found.name, matches[0].value))


def complaint(kb: RuleBase) -> Condition:
    """What a repair must end: the complaint that the file states, or else that some repairable fault is present."""
    stated = stated_complaint(kb)
    return any_of(*(fault.literal for fault in faults(kb))) if stated is None else stated


@cached_weakly
def stated_complaint(kb: RuleBase) -> Condition | None:
    """The file's `broken`, or else the symptoms among the answers that it has `given`. None if it has neither."""
    if kb.broken is not None or not kb.given:
        return kb.broken
    effects = reachable(kb.children, kb.hypotheses).difference(kb.hypotheses)
    symptoms = [
        kb.variables[name].literal(answer.value)
        for name, answer in kb.given.items()
        if name in effects and answer.value is not None and _is_symptom(kb, name, answer.value)
    ]
    return all_of(*symptoms) if symptoms else None


def _is_symptom(kb: RuleBase, name: str, value: int) -> bool:
    """Whether the value may need a cause: it is not the one that the variable usually has when no rule fires."""
    return kb.variables[name].table is not None or kb.prior(name)[value] <= 0.5


def ranked_faults(kb: RuleBase, posterior: Posterior) -> list[tuple[Fault, float]]:
    """The faults with their probabilities, in the order in which to try their repairs."""
    options = faults(kb)
    marginals = posterior.marginals(list(dict.fromkeys(fault.variable.name for fault in options)))
    chances = np.array([marginals[fault.variable.name][fault.repair.value] for fault in options])
    order = by_efficiency(chances[:, None], np.array([fault.repair.cost for fault in options]))[:, 0]
    return [(options[place], chances.item(place)) for place in order.tolist()]


def by_efficiency(chances: Array, prices: Array) -> np.ndarray:
    """For each column of chances, the order of the repairs by falling probability over cost."""
    return np.argsort(-chances / np.maximum(prices, 1e-12)[:, None], axis=0, kind="stable")


@cached_weakly
def inclusions(kb: RuleBase) -> Mapping[Key, set[Key]]:
    """For each fault whose repair includes others, those others.

    A repair includes those that it names, and any no dearer whose action is its own, or a clause of its own.
    """
    options = faults(kb)
    by_action: dict[str, list[Fault]] = {}
    for fault in options:
        if len(fault.repair.action.split()) >= _FEWEST_WORDS:
            by_action.setdefault(_wording(fault), []).append(fault)
    direct = {}
    for fault in options:
        clauses = {_wording(fault), *_BETWEEN_CLAUSES.split(_wording(fault))}
        worded = (other for clause in clauses for other in by_action.get(clause, ()))
        direct[fault.key] = {*fault.repair.includes, *(f.key for f in worded if f.repair.cost <= fault.repair.cost)}
    included = {key: reachable(direct, [key]) - {key} for key in direct}
    return {key: others for key, others in included.items() if others}


def _wording(fault: Fault) -> str:
    return fold(fault.repair.action).strip(" .")


def mended_by(kb: RuleBase, tried: Sequence[Fault]) -> list[Fault]:
    """These faults, and all whose repairs theirs include."""
    own = [fault.key for fault in tried]
    others = reachable(inclusions(kb), own).difference(own)
    return [*tried, *(fault for fault in faults(kb) if fault.key in others)]


def after_failures(base: RuleBase, tried: Sequence[Fault]) -> tuple[RuleBase, dict[str, Answer]]:
    """The base and the answers which say that these faults were repaired and that the complaint still holds.

    Repairs that change the base in the same way give the very same object, which so need be compiled only once.
    """
    tried = mended_by(base, tried)
    # A repair sets a fault right whatever caused it, so it tells nothing of those causes.
    forced = frozenset(f.variable.name for f in tried if f.removable and base.parents[f.variable.name])
    kb = _without_causes(base, forced) if forced else base
    answers = {f.variable.name: Answer.certain(1 - f.repair.value) for f in tried if f.removable}
    known = all_of(complaint(base), *(fault.literal.negate() for fault in tried if not fault.removable))
    return stating(kb, known, answers)


def stating(kb: RuleBase, condition: Condition, answers: Answers) -> tuple[RuleBase, dict[str, Answer]]:
    """These answers with more, which say that the condition holds, and the base with any variable that they need."""
    stated, unstated = dict(answers), []
    for part in condition.parts if isinstance(condition, And) else (condition,):
        if isinstance(part, Literal) and len(part.values) == 1 and part.variable not in stated:
            stated[part.variable] = Answer.certain(min(part.values))
        else:
            unstated.append(part)
    rest = all_of(*unstated)
    if rest == ALWAYS:
        return kb, stated
    return _with_flag(kb, rest), stated | {STILL_BROKEN: Answer.certain(YES)}


@cached_weakly
def _with_flag(kb: RuleBase, condition: Condition) -> RuleBase:
    """The base with the variable `STILL_BROKEN`, which holds just where the condition does."""
    flag = Variable(STILL_BROKEN, prior=(0.0, 1.0), label="Still broken")
    rules = [rule for rule in kb.rules if rule.conclusion.variable != STILL_BROKEN]
    bodies = condition.parts if isinstance(condition, Or) else (condition,)
    rules += [Rule(STILL_BROKEN, body, flag.literal(), causal=True) for body in bodies]
    return replace(kb, rules=tuple(rules)).with_variables(flag)


@cached_weakly
def _without_causes(base: RuleBase, names: frozenset[str]) -> RuleBase:
    """The base in which these variables have no rules and no tables."""
    variables = [replace(v, table=None, prior=_unforced(base, v)) for v in map(base.variables.__getitem__, names)]
    rules = tuple(rule for rule in base.rules if rule.conclusion.variable not in names)
    return replace(base, rules=rules).with_variables(*variables)


def _unforced(base: RuleBase, variable: Variable) -> tuple[float, ...]:
    """A prior under which the fault can be absent, as its answer will say that it is."""
    prior = base.prior(variable.name)
    return prior if all(prior[repair.value] < 1 for repair in variable.repairs) else (0.5, 0.5)


def reopened(kb: RuleBase, answers: Answers, fault: Fault) -> list[str]:
    """The answers that the repair may have changed. A symptom that was absent stays so when a cause is removed."""
    mended = mended_by(kb, [fault])
    # Had one of many values been the one, the repair would have worked, so nothing follows from it.
    excluded = {other.variable.name for other in mended if not other.removable}
    # The values that each variable may move away from.
    leaves = {other.variable.name: {other.repair.value} for other in mended if other.removable}
    queue = list(leaves)
    while queue:
        for child in kb.children[queue.pop()]:
            if not (values := set(_unsettled(kb, child, leaves))) <= leaves.get(child, set()):
                leaves.setdefault(child, set()).update(values)
                queue.append(child)
    return [
        name
        for name, answer in answers.items()
        if name in excluded or any(value in leaves.get(name, ()) for value, _ in answer.certainties)
    ]


def _unsettled(kb: RuleBase, name: str, leaves: Mapping[str, set[int]]) -> Iterator[int]:
    """The values that a variable may move away from, if its parents move away from theirs in `leaves`."""
    if kb.variables[name].table:
        yield from range(len(kb.variables[name].values))
    for rule in kb.rules_for(name):
        for literal in literals(rule.body):
            moving = leaves.get(literal.variable, ())
            if not literal.values.isdisjoint(moving):  # the rule may stop firing
                yield from rule.conclusion.values
            if not literal.others.isdisjoint(moving):  # or start to
                yield from rule.conclusion.others
