"""The cluster-tree engine, for networks so small that a junction tree's time would all go to the interpreter."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import ClassVar

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import LEAST_SAFE_TOTAL
from dubio.reasoners.probability.engine import (
    Declined,
    Engine,
    Evidence,
    Inference,
    QuestionBits,
    Subnetwork,
    TooLarge,
    count_extra_arrows,
)
from dubio.reasoners.probability.exact.cluster_tree.clusters import ClusterLimits, make_clusters
from dubio.reasoners.probability.exact.cluster_tree.tree import ClusterTree, Selection
from dubio.reasoners.probability.information import information_terms

_MOST_VALUES = 400  # of all variables together. The work on pairs grows with the square
_MOST_EXTRA_ARROWS = 100  # past these, an order that fits is too unlikely to look for


class ClusterTreeEngine(Engine):
    """Takes a narrow component of up to a hundred or two variables."""

    limits: ClassVar[ClusterLimits] = ClusterLimits()

    def __init__(self, component: Subnetwork) -> None:
        variables = [component.kb.variables[name] for name in component.variables]
        if sum(len(variable.values) for variable in variables) > _MOST_VALUES:
            raise TooLarge
        if count_extra_arrows(component.kb, component.variables) > _MOST_EXTRA_ARROWS:
            raise TooLarge
        self.tree = ClusterTree(make_clusters(component, self.limits))
        self.everything = Selection(self.tree.clusters, set(component.variables))
        self.select = lru_cache(maxsize=8)(partial(Selection, self.tree.clusters))
        self.questions = frozenset(variable.name for variable in variables if variable.ask is not None)
        self.hypotheses = frozenset(variable.name for variable in variables if variable.hypothesis)
        self._last_joint: tuple[Evidence, tuple[Selection, Selection], Array] | None = None

    def condition(self, evidence: Evidence) -> Inference:
        total = self.tree.enter(evidence)
        if total < LEAST_SAFE_TOTAL:
            raise Declined("plain products cannot tell the impossible from the very unlikely")
        return _ClusterTreeInference(self, evidence, math.log(total) if evidence else 0.0)

    def select_with(self, names: Collection[str], usual: frozenset[str]) -> Selection:
        """A selection that has these variables. It is the usual one where it can be, as that is worked out already."""
        return self.select(usual if usual.issuperset(names) else frozenset(names))

    def joint(self, evidence: Evidence, rows: Selection, columns: Selection) -> Array:
        """`ClusterTree.joint`. The last is kept, since the ranking of questions is followed by a look at the best."""
        last = self._last_joint
        if last is None or last[0] is not evidence or last[1] != (rows, columns):
            self.tree.enter(evidence)
            last = self._last_joint = evidence, (rows, columns), self.tree.joint(rows, columns)
        return last[2]


class _ClusterTreeInference(Inference):
    """Holds its evidence and the marginals. The tree is shared, so each query first enters the evidence in it."""

    def __init__(self, engine: ClusterTreeEngine, evidence: Evidence, log_evidence: float) -> None:
        self._engine = engine
        self._evidence = evidence
        self.log_evidence = log_evidence

    def marginals(self, variables: Sequence[str]) -> Sequence[Array]:
        places = self._engine.everything.places
        return [self._all_marginals[places[name]] for name in variables]

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        engine = self._engine
        rows = engine.select_with([pivot], engine.questions)
        columns = engine.select_with(variables, engine.hypotheses)
        with_pivot = engine.joint(self._evidence, rows, columns)[rows.places[pivot]]
        return [with_pivot[:, columns.places[name]] for name in variables]

    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        if not questions or not hypotheses:
            return QuestionBits.all_exact(np.zeros(len(questions)))
        engine = self._engine
        rows = engine.select_with(questions, engine.questions)
        columns = engine.select(frozenset(hypotheses))
        joint = engine.joint(self._evidence, rows, columns)
        marginals = joint[:, columns.places[hypotheses[0]]].sum(1)
        bits = dict(zip(rows.places, information_terms(joint, marginals, rows.starts).sum(1).tolist(), strict=True))
        return QuestionBits.all_exact(np.array([bits[name] for name in questions]))

    @cached_property
    def _all_marginals(self) -> Array:
        self._engine.tree.enter(self._evidence)
        return self._engine.tree.marginals()
