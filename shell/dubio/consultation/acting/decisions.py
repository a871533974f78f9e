"""Expected utility: what each choice is worth, and the value of perfect information.

The probability model draws a decision not yet taken at even odds, so one joint distribution over the decisions and
the observations between them holds every branch of the tree.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dubio.consultation.acting.tree import DecisionTree, ratio
from dubio.model.answers import Answers
from dubio.model.conditions import Condition, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.cpd import holds
from dubio.reasoners.probability.factor import Factor
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.wording import listing

if TYPE_CHECKING:
    from dubio.reasoners.probability.model import ProbabilityModel

MAX_BRANCHES = 2**22


class DecisionValues(NamedTuple):
    """What each value of a decision is worth if it is chosen now and every other decision is taken at its best."""

    utilities: tuple[float, ...]  # minus infinity for a value that the answers rule out
    awaits: tuple[str, ...]  # what will be known by the time that it is due

    @property
    def best(self) -> int:
        return best_of(self.utilities)


class DecisionPlan:
    """The decisions still to take, given some answers. Raises `Problem` where they cannot be weighed."""

    def __init__(self, model: ProbabilityModel, answers: Answers) -> None:
        self.kb, self.answers, self.posterior = model.kb, answers, model.given(answers)
        self.pending = pending_decisions(self.kb, answers)
        self.order = tuple(_sequence(self.kb, answers, self.pending))  # as the file foresees them
        self._payoffs = _payoffs(self.kb)
        # What the next decision is meant to know is not known until it is asked, so it is weighed like any question.
        self._from_now = tuple(dict.fromkeys((*self.pending[:1], *self.order)))

    @cached_property
    def tree(self) -> DecisionTree:
        return self.grow(self.order)

    @cached_property
    def related(self) -> set[str]:
        """The variables that may tell something about a utility or an observation. The others are worth nothing."""
        read = [name for names in self._payoffs for name in names]
        return reachable(self.kb.children, reachable(self.kb.parents, [*self.answers, *self.order, *read]))

    def choice(self, decision: str) -> DecisionValues:
        """What each value of a decision is worth, if it is taken now."""
        first = self.tree.reordered(list(dict.fromkeys((decision, *self._from_now))))
        awaits = tuple(name for name in self.order[: self.order.index(decision)] if name not in self.pending)
        return DecisionValues(tuple(first.levels[1].value.tolist()), awaits)

    def vpi(self, questions: Sequence[str]) -> Array:
        """What it would add to the expected utility to learn each answer before anything is decided."""
        values = np.zeros(len(questions))
        if not self.pending:
            return values
        unseen = self.tree.reordered(self._from_now).value
        for place, name in enumerate(questions):
            if name in self.related:
                values[place] = self.grow(tuple(dict.fromkeys((name, *self._from_now)))).value - unseen
        noise = 1e-12 * sum(abs(utility.amount) for utility in self.kb.utilities)
        return np.where(values > noise, values, 0.0)

    def grow(self, order: tuple[str, ...]) -> DecisionTree:
        """The tree over these decisions and observations, with the expected utility at each leaf."""
        chance, earned = np.ones(()), np.zeros(())
        for names, payoff in self._payoffs.items():
            axes = tuple(dict.fromkeys((*order, *names)))
            _check_size(self.kb, axes)
            joint = self.posterior.joint(axes) if axes else np.ones(())
            rest = tuple(range(len(order), len(axes)))
            chance, earned = joint.sum(rest), earned + (joint * Factor(names, payoff).aligned(axes)).sum(rest)
        return DecisionTree(order, frozenset(self.pending), chance, ratio(earned, chance, 0.0))


def best_of(utilities: Sequence[float]) -> int:
    """The index of the highest utility. Of several that only rounding tells apart, the first."""
    return next(i for i, u in enumerate(utilities) if math.isclose(u, max(utilities), rel_tol=1e-11, abs_tol=1e-12))


def pending_decisions(kb: RuleBase, answers: Answers) -> tuple[str, ...]:
    return tuple(name for name in kb.decisions if name not in answers or answers[name].value is None)


def due_decisions(plan: DecisionPlan) -> list[str]:
    """The pending decisions, without the copies that stand for later steps of time."""
    steps = (plan.kb.horizon or 1) if plan.kb.temporal else 1
    this_step = plan.kb.decisions[: len(plan.kb.decisions) // steps]
    return [name for name in this_step if name in plan.pending]


def _sequence(kb: RuleBase, answers: Answers, pending: Sequence[str]) -> Iterator[str]:
    """The pending decisions in file order, each after the observations that it knows. Nothing known is forgotten."""
    met = set(answers).union(kb.decisions)
    for place, decision in enumerate(pending):
        knows = [name for name in dict.fromkeys(kb.variables[decision].knows) if name not in met]
        if early := sorted(reachable(kb.children, pending[place:]).intersection(knows)):
            raise Problem(f"{decision} cannot know {listing(early)}, which depends on it or on a later decision.")
        met.update(knows)
        yield from (*knows, decision)


def _payoffs(kb: RuleBase) -> Mapping[tuple[str, ...], Array]:
    """The utilities added up into one table for each set of variables that they read."""
    payoffs: dict[tuple[str, ...], Array] = {}
    for utility in kb.utilities:
        names = tuple(sorted(variables_in(utility.when)))
        _check_size(kb, names)
        payoffs[names] = payoffs.get(names, 0.0) + utility.amount * _truth(kb, utility.when, names)
    return payoffs


def _truth(kb: RuleBase, condition: Condition, names: Sequence[str]) -> Array:
    """1 where the condition holds and 0 elsewhere, with an axis for each name."""
    shape = tuple(len(kb.variables[name].values) for name in names)
    grid = dict(zip(names, np.indices(shape, sparse=True), strict=True))
    return np.broadcast_to(holds(condition, grid), shape).astype(np.float64)


def _check_size(kb: RuleBase, names: Sequence[str]) -> None:
    if len(names) > 60 or math.prod(len(kb.variables[name].values) for name in names) > MAX_BRANCHES:
        raise Problem(
            f"The decision tree over {listing(names)} has more than {MAX_BRANCHES:,} branches. Shorten the horizon, "
            "let the decisions know less, or give a utility's long condition a variable of its own."
        )
