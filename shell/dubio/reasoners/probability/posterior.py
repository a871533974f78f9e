"""The model's distribution given some evidence, and the questions that can be put to it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, reduce

import numpy as np

from dubio.model.conditions import Condition, Literal, simplify, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.model.variables import YES
from dubio.reasoners.probability.arrays import grid
from dubio.reasoners.probability.cache import ComponentCache
from dubio.reasoners.probability.calibration import calibrated
from dubio.reasoners.probability.components import Component, ConditionedComponent, Conditioning
from dubio.reasoners.probability.cpd import holds
from dubio.reasoners.probability.d_separation import certain_values
from dubio.reasoners.probability.decomposition import INDICATOR, Decomposition
from dubio.reasoners.probability.engine import Evidence, QuestionBits, TooLarge, ZeroProbability
from dubio.reasoners.probability.exact.elimination import joint_by_elimination
from dubio.reasoners.probability.factor import Factor
from dubio.reasoners.probability.impossible import impossible_evidence
from dubio.reasoners.probability.loops.refusals import Losses
from dubio.reasoners.probability.most_probable import most_probable
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.wording import listing

_MOST_CELLS = 2**24  # of a joint distribution
_MOST_INFERENCES = 4096  # for a joint distribution that is found by conditioning
_FEW_INFERENCES = 4  # past these, or past _FEW_TESTED variables, a condition becomes a variable of its own
_FEW_TESTED = 12
_FEW_MARGINALS = 20  # a query for no more than these leaves the cache to larger ones


class Posterior:
    """The distribution given some evidence: the product of its components' distributions. Values are indices."""

    def __init__(self, decomposition: Decomposition, conditioning: Conditioning) -> None:
        self.kb = decomposition.kb
        self.conditioning = conditioning
        self._decomposition = decomposition
        self._lock = decomposition.lock
        self._sampled = decomposition.always_samples

    @property
    def network(self) -> RuleBase:
        """The base with its loops unfolded, and so with any helper variables."""
        return self._decomposition.unfolding.network

    @property
    def exact(self) -> bool:
        """False once the evidence, or any probability asked for so far, needed sampling. Bits have their own flags."""
        return not self._sampled and all(conditioned.exact for conditioned in self.conditioning.values())

    @property
    def log_evidence(self) -> float:
        """The natural logarithm of the answers' probability; with hedges, of the expected product of their weights."""
        if self._losses.any_refused:
            self._losses.require_probability(self.evidence)
        return sum(conditioned.log_evidence for conditioned in self.conditioning.values())

    @property
    def log_evidence_error(self) -> float:
        """Half the 95% interval of `log_evidence`, which is 0 where that is exact."""
        return math.hypot(*(conditioned.log_evidence_error for conditioned in self.conditioning.values()))

    @property
    def evidence(self) -> Evidence:
        """The likelihoods, each scaled so that its largest is 1."""
        return {name: own for conditioned in self.conditioning.values() for name, own in conditioned.evidence.items()}

    @cached_property
    def undefined(self) -> Collection[str]:
        """The variables that have no probabilities, since they depend on a loop that has none."""
        return self._losses.given(self.evidence) if self._losses.any_refused else ()

    def why_undefined(self, names: Sequence[str]) -> str:
        """A sentence on why these variables are `undefined`."""
        return self._losses.explanation(names, self.evidence)

    def defined(self, names: Sequence[str]) -> Sequence[str]:
        """Those of these variables that have probabilities. Raises `Problem` if there are some, and none has."""
        if not self.undefined:
            return names
        defined = [name for name in names if name not in self.undefined]
        if not defined:
            self._require(names)
        return defined

    def calibrated(self) -> Posterior:
        """The distribution with all its evidence taken as answers, to which the base's calibration applies."""
        with self._lock:
            return Posterior(self._decomposition, {c: calibrated(own) for c, own in self.conditioning.items()})

    def uncalibrated(self) -> Posterior:
        """The distribution as the rules alone have it, given the same answers."""
        if self.kb.calibration is None:
            return self
        return Posterior(self._decomposition, {c: own.uncalibrated for c, own in self.conditioning.items()})

    def conditioned(self, component: Component) -> ConditionedComponent:
        """One component, given its share of the evidence."""
        return self.conditioning.get(component) or component.prior

    def weighted(self, evidence: Evidence) -> Posterior:
        """This distribution given these likelihoods too, which count in full. Raises `ZeroProbability`."""
        with self._lock:
            conditioning = dict(self.conditioning)
            for component, names in self._decomposition.by_component(evidence).items():
                conditioning[component] = self.conditioned(component).weighted({name: evidence[name] for name in names})
            return Posterior(self._decomposition, conditioning)

    def marginals(self, names: Collection[str]) -> dict[str, Array]:
        """P(variable), for each variable."""
        self._require(names)
        with self._lock:
            if len(names) > _FEW_MARGINALS:
                cache = self._decomposition.marginal_cache(tuple(names))
            else:
                cache = self._decomposition.new_marginal_cache(tuple(names))
            for component in cache.stale(self.conditioning):
                conditioned = self.conditioned(component)
                marginals = conditioned.marginals(cache.variables[component])
                exact = conditioned.errors.keys().isdisjoint(marginals)
                cache.store(component, marginals, keep=exact)
                self._sampled = self._sampled or not exact
            return dict(cache.results)

    def errors(self, names: Collection[str]) -> dict[str, Array]:
        """Half the 95% interval of each marginal, which is 0 where that is exact."""
        with self._lock:
            return {
                name: self._around(name).errors.get(name, np.zeros_like(marginal))
                for name, marginal in self.marginals(names).items()
            }

    def pairs(self, pivot: str, names: Collection[str]) -> dict[str, Array]:
        """P(pivot, variable) for each variable, with a row for each of the pivot's values."""
        return self.pairs_and_exactness(pivot, names)[0]

    def pairs_and_exactness(self, pivot: str, names: Collection[str]) -> tuple[dict[str, Array], bool]:
        """The same as `pairs`, and whether these are exact, whatever else has been sampled."""
        self._require([pivot, *names])
        with self._lock:
            (component,) = self._decomposition.by_component([pivot])
            connected = self._decomposition.by_component(dict.fromkeys(names)).get(component, [])
            found, exact = self.conditioned(component).pairs_and_exactness(pivot, connected)
            if independent := [name for name in names if name not in found]:
                column = self.marginals([pivot])[pivot][:, None]
                found |= {name: column * marginal for name, marginal in self.marginals(independent).items()}
                exact = exact and not any(name in self._around(name).errors for name in (pivot, *independent))
            self._sampled = self._sampled or not exact
            return {name: found[name] for name in names}, exact

    def after_each(self, question: str, values: Sequence[int], names: Collection[str]) -> dict[str, Array]:
        """For each variable, what its marginal would become on each of these answers, which must be possible."""
        if self.kb.calibration is None:
            chances = self.marginals([question])[question][list(values), None]
            return {name: pair[list(values)] / chances for name, pair in self.pairs(question, names).items()}
        # An answer counts for less than its share of the joint distribution says, so each takes an inference.
        answers = ({question: np.eye(1, self._size(question), value)[0]} for value in values)
        after = [self.uncalibrated().weighted(answer).calibrated().marginals(names) for answer in answers]
        return {name: np.array([marginals[name] for marginals in after]) for name in names}

    def joint(self, names: Sequence[str]) -> Array:
        """The joint distribution of a few distinct variables, with an axis for each."""
        self._require(names)
        if math.prod(map(self._size, names)) > _MOST_CELLS:
            raise _joint_too_large(names)
        with self._lock:
            groups = [sorted(own, key=self._size) for own in self._decomposition.by_component(names).values()]
            table = reduce(np.multiply.outer, map(self._joint_in_component, groups), np.ones(()))
        scope = tuple(name for group in groups for name in group)
        return Factor(scope, np.asarray(table)).aligned(names)

    def probability(self, condition: Condition) -> float:
        """The probability that the condition holds."""
        with self._lock:
            evidence = self._likelihoods_on(self._decomposition.by_component(variables_in(condition)))
            certain = certain_values(evidence)

            def known_truth(literal: Literal) -> bool | None:
                return certain[literal.variable] in literal.values if literal.variable in certain else None

            undecided = simplify(condition, known_truth)
            names = variables_in(undecided)
            if len(names) > _FEW_TESTED or self._inferences_needed(names) > _FEW_INFERENCES:
                return self._probability_by_indicator(undecided, evidence)[0]
            joint = self.joint(names)
        return min(float(np.where(holds(undecided, grid(names, joint.shape)), joint, 0).sum()), 1.0)

    def estimate(self, condition: Condition) -> tuple[float, float]:
        """The probability that the condition holds, and half its 95% interval, which is 0 where that is exact."""
        names = variables_in(condition)
        with self._lock:
            components = self._decomposition.by_component(names)
            if len(names) > 2 and any(bars.any() for bars in self.errors(names).values()):
                return self._probability_by_indicator(condition, self._likelihoods_on(components))  # one sample will do
            probability = self.probability(condition)
            if self.exact and all(self.conditioned(component).exact for component in components):
                return probability, 0.0
            if isinstance(condition, Literal):
                errors = self.errors(names)[condition.variable]
                inside = errors[list(condition.values)].sum()
                return probability, float(min(inside, errors.sum() - inside))
            return self._probability_by_indicator(condition, self._likelihoods_on(components))

    def most_probable(self, names: Collection[str] | None = None) -> tuple[dict[str, int], float]:
        """The most probable joint values and their probability; by default, of all that no certain answer settles."""
        if names is None:
            certain = certain_values(self.evidence)
            names = [name for name in self.kb.variables if name not in certain]
        self._require(names)
        values: dict[str, int] = {}
        probability = 1.0
        for component, own in self._decomposition.by_component(names).items():
            try:
                with self._lock:
                    best, chance = most_probable(self.conditioned(component), own)
            except (TooLarge, Problem):
                raise Problem(
                    f"The most probable joint values of {listing(own)} are too hard to find. Ask about fewer variables."
                ) from None
            values.update(best)
            probability *= chance
        return {name: values[name] for name in names}, probability

    def bits(
        self, questions: Sequence[str], hypotheses: Sequence[str], costs: Sequence[float] | Array | None = None
    ) -> QuestionBits:
        """For each question, the expected fall in the sum of the hypotheses' entropies.

        The costs guide an engine that can score only a shortlist exactly. Hypotheses that are `undefined` are left
        out, and a question that is gets a 0 that is marked as inexact.
        """
        costs = np.ones(len(questions)) if costs is None else np.asarray(costs, float)
        found = self._bits(questions, self.defined(hypotheses), costs)
        if not self.undefined:
            return found
        scored = np.array([name not in self.undefined for name in questions], bool)
        return QuestionBits(np.where(scored, found.bits, 0.0), found.exact & scored)

    @property
    def _losses(self) -> Losses:
        return self._decomposition.unfolding.losses

    def _require(self, names: Iterable[str]) -> None:
        """Raises `Problem` if any of these variables is `undefined`."""
        if self.undefined and (lost := [name for name in names if name in self.undefined]):
            raise Problem(self.why_undefined(lost))

    def _bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        with self._lock:
            cache = self._decomposition.bits_cache(tuple(hypotheses))
            if questions and hypotheses and len(self._decomposition.components) == 1:
                (component,) = self._decomposition.components
                return self.conditioned(component).bits(tuple(questions), cache.variables[component], costs)
            return self._bits_by_component(cache, questions, costs)

    def _bits_by_component(
        self, cache: ComponentCache[str, float], questions: Sequence[str], costs: Array
    ) -> QuestionBits:
        """The questions' bits, from the cache where it has them. In the cache, NaN marks those not yet scored."""
        stale = set(cache.stale(self.conditioning))
        for component in stale:
            cache.results.update(dict.fromkeys(component.variables, math.nan))
        found = QuestionBits.all_exact(np.fromiter(map(cache.results.__getitem__, questions), float, len(questions)))
        unscored: dict[Component, list[int]] = {}
        for place in np.flatnonzero(np.isnan(found.bits)).tolist():
            unscored.setdefault(self._decomposition.component_of[questions[place]], []).append(place)
        # Estimated bits depend on what else is asked. So a component's questions are always scored together,
        # and are kept only if all are exact.
        if not stale.issuperset(unscored):
            cache.expire(unscored)
            return self._bits_by_component(cache, questions, costs)
        for component, places in unscored.items():
            own = tuple([questions[place] for place in places])
            bits, exact = self.conditioned(component).bits(own, cache.variables[component], costs[places])
            found.bits[places] = bits
            found.exact[places] = exact
            cache.store(component, dict(zip(own, bits.tolist(), strict=True)), keep=all(exact.tolist()))
        for component in stale.difference(unscored):
            cache.store(component, {})
        return found

    def _around(self, name: str) -> ConditionedComponent:
        """The component that a variable lies in, given its evidence."""
        return self.conditioned(self._decomposition.component_of[name])

    def _likelihoods_on(self, components: Collection[Component]) -> Evidence:
        each = (self.conditioned(component).likelihoods for component in components)
        return {name: likelihood for evidence in each for name, likelihood in evidence.items()}

    def _size(self, name: str) -> int:
        return len(self.network.variables[name].values)

    def _inferences_needed(self, names: Sequence[str]) -> int:
        """How many inferences `_joint_by_conditioning` would take, in the component that takes the most."""
        groups = self._decomposition.by_component(names).values()
        return max((math.prod(sorted(map(self._size, own))[:-2]) for own in groups), default=1)

    def _joint_in_component(self, names: Sequence[str]) -> Array:
        if len(names) > 2 and not self._decomposition.always_samples:
            with suppress(TooLarge):
                conditioned = self._around(names[0])
                return joint_by_elimination(conditioned.component.kb, conditioned.likelihoods, names)
        if self._inferences_needed(names) > _MOST_INFERENCES:
            raise _joint_too_large(names)
        return self._joint_by_conditioning(names)

    def _joint_by_conditioning(self, names: Sequence[str]) -> Array:
        """The chain rule: P(first, rest) = P(first) P(rest | first). The last two variables take one inference."""
        first, *rest = names
        if len(rest) == 1:
            return self.pairs(first, rest)[rest[0]]
        marginal = self.marginals([first])[first]
        if not rest:
            return marginal
        joint = np.zeros([self._size(name) for name in names])
        for value in np.flatnonzero(marginal).tolist():
            with suppress(ZeroProbability):
                given = self.weighted({first: np.eye(1, len(marginal), value)[0]})
                joint[value] = marginal[value] * given._joint_by_conditioning(rest)
                self._sampled = self._sampled or not given.exact
        return joint

    def _probability_by_indicator(self, condition: Condition, evidence: Evidence) -> tuple[float, float]:
        """A condition's probability and its bar, as the marginal of one more variable that holds where it does."""
        self._require(variables_in(condition))
        ancestors = reachable(self.network.parents, [*variables_in(condition), *evidence])
        prior = Posterior(self._decomposition.with_indicator(condition, frozenset(ancestors)), {})
        try:
            posterior = prior.weighted(evidence)
        except ZeroProbability:
            raise impossible_evidence(evidence) from None
        probability = posterior.marginals([INDICATOR.name])[INDICATOR.name][YES]
        self._sampled = self._sampled or not posterior.exact
        return float(probability), float(posterior.errors([INDICATOR.name])[INDICATOR.name][YES])


def _joint_too_large(names: Sequence[str]) -> Problem:
    return Problem(f"The joint distribution of {listing(names)} is too large. Ask about fewer variables.")
