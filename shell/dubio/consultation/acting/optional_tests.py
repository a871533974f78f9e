"""The whole plan: the decision tree with the questions that may be asked, at their price, before each decision."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.consultation.acting.decisions import DecisionPlan
from dubio.consultation.acting.tree import DecisionTree, OptionalTest, ratio
from dubio.consultation.ask_if import closed_questions, permits
from dubio.model.conditions import ALWAYS, Condition, Literal, evaluate, simplify
from dubio.model.tables import Array
from dubio.reasoners.probability.factor import Factor
from dubio.support.graphs import reachable

MOST_LEAVES = 2**16  # of a tree with tests, each of which multiplies them by one more than its number of outcomes


class WholePlan(NamedTuple):
    """The tree with its tests, and the questions that would have made it too large."""

    tree: DecisionTree
    left_out: Sequence[str]


def whole_plan(plan: DecisionPlan) -> WholePlan:
    """The best way to test and decide, found by trying the tests in every order. Raises `Problem`."""
    kb = plan.kb
    # The consultation asks what the next decision is meant to know only if that pays, and so does the tree.
    priced = {name for name in plan.choice(plan.pending[0]).awaits if kb.variables[name].cost and name in kb.questions}
    order = tuple(name for name in plan.order if name not in priced)
    depths = _depths_of_tests(plan, order)
    chosen = _most_valuable(plan, order, depths)
    left_out = [name for name in depths if name not in chosen]
    if not chosen and order == plan.order:
        return WholePlan(plan.tree, left_out)

    grown = plan.grow(tuple(dict.fromkeys((*order, *chosen))))
    chance = _with_test_axes(grown.chance, grown.order, chosen, order)
    earned = _with_test_axes(grown.chance * grown.utility, grown.order, chosen, order)
    tests = []
    for name in chosen:
        offered = {depth: _may_ask(plan, name, chosen, order[:depth]) for depth in depths[name]}
        tests.append(OptionalTest(name, kb.variables[name].cost or 0.0, offered))
    return WholePlan(DecisionTree(order, grown.decisions, chance, ratio(earned, chance, 0.0), tuple(tests)), left_out)


def _depths_of_tests(plan: DecisionPlan, order: Sequence[str]) -> dict[str, list[int]]:
    """For each question that may matter, the depths of the decisions before which it is neither known nor to come."""
    kb = plan.kb
    closed = closed_questions(kb, plan.answers, kb.questions)
    matters = reachable(closed.waiting, plan.related) - closed.dropped - plan.answers.keys() - set(kb.decisions)
    depths: dict[str, list[int]] = {}
    for place, decision in enumerate(plan.pending):
        depth = order.index(decision)
        open_now = matters - reachable(kb.children, plan.pending[place:]) - set(order[:depth])
        for name in filter(open_now.__contains__, kb.questions):
            depths.setdefault(name, []).append(depth)
    return depths


def _most_valuable(plan: DecisionPlan, order: Sequence[str], depths: Mapping[str, Sequence[int]]) -> list[str]:
    """As many of the tests as the tree has room for, each with the questions that its `ask_if` waits for."""
    kb = plan.kb

    def fit(tests: Sequence[str]) -> bool:
        sizes = [len(kb.variables[name].values) + 1 for name in tests]
        return math.prod(sizes) * math.prod(len(kb.variables[name].values) for name in order) <= MOST_LEAVES

    if fit(list(depths)):
        return list(depths)
    if not fit([]):
        return []
    # A test that must wait for a decision has no value of its own yet, and goes after those that are known to pay.
    now = [name for name, own in depths.items() if own[0] == order.index(plan.pending[0])]
    gains = {name: vpi - (kb.variables[name].cost or 0.0) for name, vpi in zip(now, plan.vpi(now), strict=True)}
    waiting = closed_questions(kb, plan.answers, depths).waiting
    chosen: list[str] = []
    for name in sorted(depths, key=lambda name: -gains.get(name, 0.0)):
        needed = reachable(waiting, [name]).union(chosen)
        if fit(wider := [test for test in depths if test in needed]):
            chosen = wider
    return chosen


def _with_test_axes(table: Array, axes: Sequence[str], tests: Sequence[str], order: Sequence[str]) -> Array:
    """A table of sums over `axes`, as one over each test's outcome or its not being taken, and then over `order`."""
    factor = Factor(tuple(axes), table)
    for name in tests:
        size = table.shape[axes.index(name)]
        reading = Factor((name, _axis_of(name)), np.hstack([np.eye(size), np.ones((size, 1))]))
        scope = (*factor.scope, _axis_of(name))
        factor = Factor(scope, factor.aligned(scope) * reading.aligned(scope))
        if name not in order:
            factor = factor.summed_to([other for other in scope if other != name])
    return factor.aligned((*map(_axis_of, tests), *order))


def _may_ask(plan: DecisionPlan, name: str, tests: Sequence[str], known: Sequence[str]) -> NDArray[np.bool_]:
    """Where a test's `ask_if` holds, among the nodes at which the `known` variables have values."""
    axes = (*map(_axis_of, tests), *known)

    def holds(literal: Literal) -> NDArray[np.bool_]:
        size = len(plan.kb.variables[literal.variable].values)
        if literal.variable in known:
            axis = literal.variable
        elif literal.variable in tests and literal.variable != name:
            axis, size = _axis_of(literal.variable), size + 1
        else:
            return np.array(False)
        return np.isin(np.arange(size), list(literal.values)).reshape([-1 if each == axis else 1 for each in axes])

    gate: Condition = simplify(plan.kb.variables[name].ask_if or ALWAYS, lambda literal: permits(plan.answers, literal))
    return evaluate(
        gate,
        holds,
        lambda parts: reduce(np.logical_and, parts, np.array(True)),
        lambda parts: reduce(np.logical_or, parts, np.array(False)),
    )


def _axis_of(test: str) -> str:
    """The name of a test's axis, which is not that of its variable's, since a later decision may know it anyway."""
    return f"{test}\0tested"
