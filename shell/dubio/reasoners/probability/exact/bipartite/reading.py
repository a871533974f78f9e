"""Recognises a two-layer noisy-OR network, however it is written: as rules or as tables, and with or without gates.

A table doubles with each parent, so network files write a finding with many causes as a tree of small tables.
Each inner variable of that tree is a *gate*: a noisy-OR of some of the causes, whose one child is certain to be on if
the gate is. The finding is then a noisy-OR of all the causes, and these may be summed in any order.
"""

from typing import NamedTuple

import numpy as np

from dubio.model.conditions import Literal
from dubio.model.rulebase import RuleBase
from dubio.model.tables import DenseTable
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.engine import Subnetwork
from dubio.reasoners.probability.factorise import ROUNDING


class NoisyOr(NamedTuple):
    """A variable that is on by its leak, or by the link from any parent that is on."""

    leak: float
    strengths: dict[str, float]  # by parent


class NoisyOrs(NamedTuple):
    """A component's variables, read as diseases, gates and findings."""

    children: dict[str, NoisyOr]  # the gates and the findings, each after its parents
    gates: set[str]
    on: dict[str, int]  # the value that counts as on, for each child and each of their parents


def read_noisy_ors(component: Subnetwork) -> NoisyOrs | None:
    """The component as two layers of noisy-OR, or None if it is anything else.

    All variables must have two values. Tables may take either the first or the second for on.
    """
    if any(len(component.kb.variables[name].values) != 2 for name in component.variables):
        return None
    return _read(component, YES) or _read(component, NO)


def _read(component: Subnetwork, on_in_tables: int) -> NoisyOrs | None:
    kb = component.kb
    found = NoisyOrs({}, set(), {})
    for name in component.variables:
        if not kb.parents[name]:
            continue
        table = kb.variables[name].table
        if table is None:
            child = _from_rules(kb, name, found.on)
        elif isinstance(table, DenseTable):
            child = _from_table(name, table, on_in_tables, found.on)
        else:
            return None
        if child is None:
            return None
        found.children[name] = child
        for gate in filter(found.children.__contains__, child.strengths):
            if gate in found.gates or child.strengths[gate] != 1:
                return None
            found.gates.add(gate)
    return None if found.gates and _repeats_a_cause(found) else found


def _from_rules(kb: RuleBase, name: str, on: dict[str, int]) -> NoisyOr | None:
    """A variable whose every rule leads from one parent's being on to `yes`. Adds to `on`, and must agree with it."""
    if not kb.variables[name].yes_no:
        return None
    on[name] = YES
    strengths: dict[str, float] = {}
    for rule in kb.rules_for(name):
        body = rule.body
        if not isinstance(body, Literal) or len(body.values) != 1 or YES not in rule.conclusion.values:
            return None
        (tested,) = body.values
        if on.setdefault(body.variable, tested) != tested:
            return None
        before = strengths.get(body.variable, 0.0)  # two rules from one parent make one stronger link
        strengths[body.variable] = before + (1 - before) * rule.strength
    return NoisyOr(kb.prior(name)[YES], strengths)


def _from_table(name: str, table: DenseTable, value: int, on: dict[str, int]) -> NoisyOr | None:
    """A table that is a noisy-OR where `value` is on for all its variables. Adds to `on`, and must agree with it."""
    if any(on.setdefault(member, value) != value for member in (name, *table.parents)):
        return None
    p = table.p if value == NO else np.flip(table.p)
    rows: list[list[float]] = p.reshape(-1, 2).tolist()  # P(off) and P(on). A row's bits say which parents are on
    quiet, leak = rows[0]
    if quiet == 0:
        return None
    strengths = {}
    for place, parent in enumerate(reversed(table.parents)):
        alone = 1 << place
        off_alone, on_alone = rows[alone]
        strength = strengths[parent] = (on_alone - leak) / quiet if off_alone else 1.0
        if not 0 <= strength <= 1:
            return None
        for (off_without, on_without), row in zip(rows[:alone], rows[alone : 2 * alone], strict=True):
            expected = off_without * off_alone / quiet, on_without + off_without * strength
            if any(abs(given - own) > ROUNDING * given for given, own in zip(row, expected, strict=True)):
                return None
    return NoisyOr(leak, strengths)


def _repeats_a_cause(network: NoisyOrs) -> bool:
    """Whether some disease leads to a finding by two ways."""
    finding_of: dict[str, str] = {}
    links = set()
    for name, child in reversed(network.children.items()):
        finding = finding_of.get(name, name)
        for parent in child.strengths:
            if parent in network.gates:
                finding_of[parent] = finding
            elif (parent, finding) in links:
                return True
            links.add((parent, finding))
    return False
