"""The junction-tree engine: each query is planned as subqueries, and read from their trees."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import ClassVar

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import spans
from dubio.reasoners.probability.d_separation import certain_values
from dubio.reasoners.probability.engine import Engine, Evidence, Inference, QuestionBits, Subnetwork, TooLarge
from dubio.reasoners.probability.exact.junction_tree.implied import Implications
from dubio.reasoners.probability.exact.junction_tree.planner import QueryPlanner, Subquery, TreeStore
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from dubio.reasoners.probability.exact.junction_tree.tree import JunctionTree
from dubio.reasoners.probability.information import information_terms, surprise
from dubio.support.graphs import reachable


class JunctionTreeEngine(Engine):
    """Takes a component of any shape, and any query that is quick enough for a step on the screen."""

    settings: ClassVar[TreeSettings] = TreeSettings()

    def __init__(self, component: Subnetwork) -> None:
        variables = {name: component.kb.variables[name] for name in component.variables}
        self.trees = TreeStore(component, self.settings)
        self._implications = Implications(component.kb)
        self.sizes = {name: len(variable.values) for name, variable in variables.items()}
        self.questions = {name for name, variable in variables.items() if variable.ask is not None}
        self.hypotheses = {name for name, variable in variables.items() if variable.hypothesis}

    def condition(self, evidence: Evidence) -> Inference:
        self.trees.drop_unused()
        if evidence and not self.trees.cheap_whole:
            evidence = self._implications.completed(evidence)
        return _JunctionTreeInference(self, evidence)


class LastResortJunctionTreeEngine(JunctionTreeEngine):
    """Takes up to about two seconds, where sampling has failed or left wide bars."""

    settings = TreeSettings(belief_seconds=2, ranking_seconds=2, most_cells=6e7)


class PatientJunctionTreeEngine(JunctionTreeEngine):
    """Takes half a minute, where the user has ruled sampling out."""

    settings = TreeSettings(belief_seconds=30, ranking_seconds=30, most_cells=1e8)


class _JunctionTreeInference(Inference):
    """Holds only its evidence. The trees are shared, so each query first enters the evidence in those that it reads."""

    def __init__(self, engine: JunctionTreeEngine, evidence: Evidence) -> None:
        self._engine = engine
        self._settings = engine.settings
        self._trees = engine.trees
        self._parents = engine.trees.kb.parents
        self._evidence = evidence
        self._refused: set[str] = set()  # some variables whose marginals would take too long
        self.log_evidence = self._evidence_tree().enter(evidence) if evidence else 0.0

    def marginals(self, variables: Sequence[str]) -> Sequence[Array]:
        tree = self._evidence_tree() if self._evidence else self._trees.cheap_whole
        found = self._read(tree, [name for name in variables if name in tree.leaf_of]) if tree else {}
        found |= {name: self._evidence[name] for name in variables if name not in found and name in self._fixed}
        if rest := [name for name in variables if name not in found]:
            usual = [name for name in self._engine.hypotheses if self._parents[name]]
            try:
                subqueries = self._planner(self._settings.belief_seconds).subqueries(rest, (), usual, ())
            except TooLarge:
                self._refused = set(rest)
                raise
            for subquery in self._in_turn(subqueries):
                found |= self._read(subquery.tree, subquery.group)
        return [found[name] for name in variables]

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        found: dict[str, Array] = {}
        if pivot not in self._fixed and (unfixed := [name for name in variables if name not in self._fixed]):
            for subquery in self._in_turn(self._plan_pairs([pivot], unfixed, self._settings.belief_seconds)):
                names = subquery.group if subquery.swapped else subquery.others
                joint = subquery.tree.read(names, {pivot: self._engine.sizes[pivot]})[:, 1:]
                found |= {name: rows.T for name, rows in self._split(joint, names).items()}
        found.pop(pivot, None)
        if rest := [name for name in variables if name not in found]:  # the pivot, and what is independent of it
            own, *marginals = self.marginals([pivot, *rest])
            for name, marginal in zip(rest, marginals, strict=True):
                found[name] = np.diag(own) if name == pivot else np.outer(own, marginal)
        return [found[name] for name in variables]

    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        if self._refused and self._refused.issubset(hypotheses):
            raise TooLarge
        totals = dict.fromkeys(questions, 0.0)
        open_questions = self._uncertain(questions)
        open_hypotheses = self._uncertain(hypotheses)
        if open_questions and open_hypotheses:
            subqueries = self._plan_pairs(open_questions, open_hypotheses, self._settings.ranking_seconds)
            for subquery in self._in_turn(subqueries):
                for name, bits in self._subquery_bits(subquery).items():
                    totals[name] += bits
        return QuestionBits.all_exact(np.array([totals[name] for name in questions]))

    @cached_property
    def _fixed(self) -> dict[str, int]:
        return certain_values(self._evidence)

    def _evidence_tree(self) -> JunctionTree:
        """The quickest tree with all the evidence: the whole component's, or one of the evidence's ancestors alone."""
        if whole := self._trees.cheap_whole:
            return whole
        planner = self._planner(self._settings.belief_seconds)
        candidates = []
        if self._trees.whole:
            candidates.append(Subquery.of(self._trees.whole))
        else:
            planner.probe(self._evidence)
        with suppress(TooLarge):
            candidates.append(Subquery.of(self._trees.tree(reachable(self._parents, self._evidence), self._fixed)))
        fitting = list(filter(planner.fits, candidates))
        if not fitting:
            raise TooLarge
        return min(fitting, key=lambda subquery: subquery.seconds).tree

    def _planner(self, seconds: float) -> QueryPlanner:
        return QueryPlanner(self._trees, self._evidence, self._fixed, seconds)

    def _plan_pairs(self, first: Sequence[str], second: Sequence[str], seconds: float) -> list[Subquery]:
        """Subqueries for each variable of the first side with each of the second.

        The side with more ancestry is the one that is divided: the effects in diagnosis, and else the conclusions.
        """
        if self._trees.whole:
            whole = Subquery.of(self._trees.whole, first, second)
            if whole.cheap and whole.cells <= self._settings.most_cells:
                return [whole]
        planner = self._planner(seconds)
        questions, hypotheses = self._engine.questions, self._engine.hypotheses
        if self._arrows_above(first) >= self._arrows_above(second):
            return planner.subqueries(first, second, questions, hypotheses)
        subqueries = planner.subqueries(second, first, hypotheses, questions)
        return [subquery._replace(swapped=True) for subquery in subqueries]

    def _arrows_above(self, names: Sequence[str]) -> int:
        return sum(len(self._parents[name]) for name in reachable(self._parents, names))

    def _in_turn(self, subqueries: Sequence[Subquery]) -> Iterator[Subquery]:
        """Each subquery with the evidence entered. The trees keep their messages only if all of them fit at once."""
        crowded = sum(subquery.cells for subquery in subqueries) > self._settings.most_cells
        for subquery in subqueries:
            subquery.tree.enter(self._evidence)
            yield subquery
            if crowded:
                subquery.tree.release()

    def _uncertain(self, names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name not in self._fixed and self._engine.sizes[name] > 1]

    def _subquery_bits(self, subquery: Subquery) -> dict[str, float]:
        """What each question of a subquery tells of its hypotheses. The cheaper side serves as the pivots."""
        tree = subquery.tree
        questions = subquery.others if subquery.swapped else subquery.group
        hypotheses = subquery.group if subquery.swapped else subquery.others
        if tree.cells(hypotheses) <= tree.cells(questions):
            return dict(zip(questions, self._information(tree, questions, hypotheses).sum(1).tolist(), strict=True))
        pivots = self._with_answered(tree, questions)
        bits = dict(zip(pivots, self._information(tree, hypotheses, pivots).sum(0).tolist(), strict=True))
        return {name: bits[name] for name in questions}

    def _with_answered(self, tree: JunctionTree, questions: Sequence[str]) -> Sequence[str]:
        """The questions and, while they are few, the answered ones. Pivots that stay the same keep their messages."""
        answered = [name for name in self._evidence if name in self._engine.questions and name in tree.leaf_of]
        return self._trees.ordered({*questions, *answered}) if 2 * len(answered) <= len(questions) else questions

    def _read(self, tree: JunctionTree, names: Sequence[str]) -> dict[str, Array]:
        """The marginals of some variables of a tree."""
        if not names:
            return {}
        tree.enter(self._evidence)
        return self._split(tree.read(names)[:, 0], names)

    def _split(self, rows: Array, names: Sequence[str]) -> dict[str, Array]:
        """Each variable's share of a table that has a row for each value of each."""
        places = spans([self._engine.sizes[name] for name in names])
        return {name: rows[span] for name, span in zip(names, places, strict=True)}

    def _information(self, tree: JunctionTree, targets: Sequence[str], pivots: Sequence[str]) -> Array:
        """The mutual information of each target with each pivot, with a row for each target."""
        sizes = self._engine.sizes
        widths = {name: sizes[name] - 1 for name in pivots}  # a pivot's last value has what the others leave
        table = tree.read(targets, widths)
        row_starts = list(accumulate([sizes[name] for name in targets[:-1]], initial=0))
        column_starts = list(accumulate([widths[name] for name in pivots[:-1]], initial=0))
        marginals = table[:, 0]
        with_first_values = table[:, 1:]
        with_last_value = np.maximum(table[:, :1] - np.add.reduceat(with_first_values, column_starts, 1), 0)
        bits = np.add.reduceat(information_terms(with_first_values, marginals, row_starts), column_starts, 1)
        bits += information_terms(with_last_value, marginals, row_starts)
        for row, name in enumerate(targets):
            if name in widths:  # a variable tells its whole entropy of itself
                start = row_starts[row]
                bits[row, pivots.index(name)] = surprise(marginals[start : start + sizes[name]]).sum()
        return bits
