"""The decision tree as an outline: the tests, choices and chances to come, with the expected utility of each."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dubio.consultation.acting.decisions import DecisionPlan, best_of
from dubio.consultation.acting.optional_tests import whole_plan
from dubio.consultation.acting.tree import NOT_TAKEN, DecisionTree
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Document, Item, Outline, Paragraph
from dubio.reasoners.problem import Problem
from dubio.support.wording import amount, listing, percent

_MOST_LEAVES = 120  # of a decision tree that is shown whole


def decision_tree(snapshot: Snapshot) -> Document:
    """The tests, decisions and observations to come as a tree, with the expected utility of each branch."""
    try:
        return Document("Decision tree", _tree_blocks(snapshot.plan()))
    except Problem as problem:
        return Document("Decision tree", [Paragraph(str(problem))])


def _tree_blocks(plan: DecisionPlan | None) -> list[Block]:
    if not plan or not plan.pending:
        return [Paragraph("There is no decision to take.")]
    tree, left_out = whole_plan(plan)
    root = _Position((NOT_TAKEN,) * len(tree.tests), (), 0.0)
    whole = math.prod(tree.chance.shape[len(tree.tests) :]) <= _MOST_LEAVES
    items = _Outliner(plan, tree, whole).below(root, _MOST_LEAVES)
    if whole and _count_leaves(items) > _MOST_LEAVES:
        whole = False
        items = _Outliner(plan, tree, whole).below(root, _MOST_LEAVES)
    worth = amount(tree.value, plan.posterior.exact)
    summary = f"The best plan is worth {worth}. □ is a choice, ■ the best one, and ○ is chance."
    if not whole:
        summary += " The tree is large, so only the best choices are followed."
    if left_out:
        titles = listing(plan.kb.variables[name].title for name in left_out)
        summary += f" It has no room to weigh {titles}, so a better plan may exist."
    return [Paragraph(summary), Outline(items)]


def _count_leaves(items: Sequence[Item]) -> int:
    return sum(_count_leaves(item.children) or 1 for item in items)


class _Position(NamedTuple):
    """A node of the tree, by the way that leads to it."""

    outcomes: tuple[int, ...]  # of each test
    path: tuple[int, ...]  # the values of the decisions and observations so far
    spent: float  # on the tests

    @property
    def index_in_level(self) -> tuple[int, ...]:
        return (*self.outcomes, *self.path)

    def then(self, value: int) -> "_Position":
        return self._replace(path=(*self.path, value))

    def tested(self, axis: int, outcome: int, cost: float) -> "_Position":
        return _Position((*self.outcomes[:axis], outcome, *self.outcomes[axis + 1 :]), self.path, self.spent + cost)


class _Outliner:
    """Writes a tree's branches: all of them if it is `whole`, and otherwise only those below the best choices."""

    def __init__(self, plan: DecisionPlan, tree: DecisionTree, whole: bool) -> None:
        self._variables, self._exact = plan.kb.variables, plan.posterior.exact
        self._tree, self._whole = tree, whole

    def below(self, node: _Position, leaves: float) -> list[Item]:
        """The branches below a node, cut short once they have used up their `leaves`."""
        depth = len(node.path)
        if depth == len(self._tree.order):
            return []
        if leaves < 1:
            return [Item("…")]
        name = self._tree.order[depth]
        if name in self._tree.decisions:
            return list(self._choices(node, leaves))
        return self._chances(name, [node.then(value) for value in range(len(self._variables[name].values))], leaves)

    def _choices(self, node: _Position, leaves: float) -> Iterator[Item]:
        """The tests that are worth their price here, and then the decision's values."""
        depth = len(node.path)
        decision, level = self._variables[self._tree.order[depth]], self._tree.levels[depth + 1]
        utilities = level.value[node.index_in_level].tolist()
        tests = self._paying_tests(node, max(utilities))
        best = best_of([*tests.values(), *utilities])
        for place, (axis, utility) in enumerate(tests.items()):
            name, cost, _ = self._tree.tests[axis]
            outcomes = [node.tested(axis, value, cost) for value in range(len(self._variables[name].values))]
            below = self._chances(name, outcomes, leaves) if place == best else []
            yield self._choice(
                f"Test {self._variables[name].title}, for {amount(cost)}", place == best, node, utility, below
            )
        for value, utility in enumerate(utilities):
            if math.isfinite(utility):
                is_best = len(tests) + value == best
                below = self.below(node.then(value), leaves) if is_best or self._whole else []
                yield self._choice(f"{decision.title}: {decision.value_title(value)}", is_best, node, utility, below)

    def _paying_tests(self, node: _Position, untested: float) -> dict[int, float]:
        """By its place, the value of each test that is worth more than deciding at once."""
        values = {
            axis: float(own[node.index_in_level])
            for axis, own in self._tree.levels[len(node.path)].by_test.items()
            if node.outcomes[axis] == NOT_TAKEN
        }
        return {axis: value for axis, value in values.items() if best_of([untested, value]) == 1}

    def _choice(self, label: str, is_best: bool, node: _Position, utility: float, below: Sequence[Item]) -> Item:
        return Item(f"{'■' if is_best else '□'} {label} → {amount(utility - node.spent, self._exact)}", below)

    def _chances(self, name: str, outcomes: Sequence[_Position], leaves: float) -> list[Item]:
        """A branch for each possible one of a variable's values, which lead to these nodes."""
        level, variable = self._tree.levels[len(outcomes[0].path)], self._variables[name]
        chances = {value: level.chance[node.index_in_level] for value, node in enumerate(outcomes)}
        possible = [value for value, chance in chances.items() if chance > 0]
        if len(possible) == 1:  # a foregone observation needs no line
            return self.below(outcomes[possible[0]], leaves)
        items = []
        for value in possible:
            node = outcomes[value]
            share = percent(chances[value] / sum(chances.values()), self._exact)
            utility = amount(level.value[node.index_in_level] - node.spent, self._exact)
            text = f"○ {variable.title}: {variable.value_title(value)} ({share}) → {utility}"
            items.append(Item(text, self.below(node, leaves / len(possible))))
        return items
