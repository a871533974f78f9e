"""A rule base as a probability distribution, and answers as evidence on it."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dubio.model.answers import Answer, Answers, changed
from dubio.model.none_of_these import with_none_possible
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices
from dubio.reasoners.probability.calibration import calibrated
from dubio.reasoners.probability.components import Component, ConditionedComponent
from dubio.reasoners.probability.decomposition import Decomposition
from dubio.reasoners.probability.engine import MOST_INHERITED_RULES, Evidence, ZeroProbability
from dubio.reasoners.probability.engines import EngineOrder
from dubio.reasoners.probability.impossible import impossible_answers, impossible_evidence
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.probability.sampling.forward import forward_sample
from dubio.reasoners.problem import Problem
from dubio.support.blas import one_blas_thread

_RECENT_POSTERIORS = 6
_MOST_LIKELIHOODS = 50_000


class _Likelihood(NamedTuple):
    """An answer as a weight for each of its variable's values."""

    weights: Array  # divided by the largest
    log_scale: float  # the logarithm of that divisor
    exact: bool


class ProbabilityModel:
    """A rule base as a Bayesian network. Its components are compiled apart, each when it is first needed.

    `method` is the user's `--method`, which picks the inference engines unless `engines` lists the ones to try.
    Any thread may use the model and its posteriors. The arrays that they return are shared, so leave them unaltered.
    """

    def __init__(self, kb: RuleBase, method: str = "auto", engines: EngineOrder | None = None) -> None:
        self.kb = with_none_possible(kb)
        self.method = method
        self.decomposition = Decomposition(self.kb, method, engines)
        self.lock = self.decomposition.lock
        self._prior = Posterior(self.decomposition, {})
        self._recent: deque[tuple[dict[str, Answer], Posterior]] = deque(maxlen=_RECENT_POSTERIORS)
        self._last_refusal: tuple[dict[str, Answer], Problem] | None = None
        self._likelihoods: dict[tuple[str, object], _Likelihood] = {}

    def given(self, answers: Answers) -> Posterior:
        """The distribution given these answers. Raises `Problem` on answers that are impossible."""
        with self.lock:
            if not answers:
                return self._prior
            for known, posterior in self._recent:
                if len(known) == len(answers) and known == answers:
                    return posterior
            if self._last_refusal is None or self._last_refusal[0] != answers:
                try:
                    posterior = self._updated(answers)
                except ZeroProbability:
                    self._last_refusal = dict(answers), self._impossible(answers)
                else:
                    self._recent.appendleft((dict(answers), posterior))
                    return posterior
            _, problem = self._last_refusal
            raise Problem(str(problem), problem.withdraw)

    def weighted(self, evidence: Evidence) -> Posterior:
        """The distribution given answers in the form of likelihoods. Raises `Problem` as `given` does."""
        try:
            return self._prior.weighted(evidence).calibrated()
        except ZeroProbability:
            raise impossible_evidence(evidence) from None

    def sample(self, count: int, seed: int = 0) -> dict[str, Indices]:
        """Cases drawn from the base: for each variable, its value in each case."""
        if self.kb.inherited_rule_count > MOST_INHERITED_RULES:
            raise Problem(f"No cases can be drawn where kinds inherit over {MOST_INHERITED_RULES:,} rules.")
        network, order, refusals, _ = self.decomposition.unfolding
        if refusals:
            raise Problem(f"No cases can be drawn, since {refusals[0]}.")
        with one_blas_thread:
            cases = forward_sample(network, order, count, np.random.default_rng(seed))
        return {name: values.astype(np.intp) for name, values in cases.items() if name in self.kb.variables}

    def _updated(self, answers: Answers) -> Posterior:
        """The latest posterior, with those components redone whose answers differ."""
        known, latest = self._recent[0] if self._recent else ({}, self._prior)
        conditioning = dict(latest.conditioning)
        for component, names in self.decomposition.by_component(changed(known, answers)).items():
            before = conditioning.pop(component).evidence if component in conditioning else {}
            answered = [name for name in {*before, *names} if name in answers and not answers[name].unknown]
            if answered:
                conditioning[component] = calibrated(self._conditioned(component, sorted(answered), answers))
        return Posterior(self.decomposition, conditioning)

    def _conditioned(self, component: Component, names: Sequence[str], answers: Answers) -> ConditionedComponent:
        """A component given the answers to these of its variables. Raises `ZeroProbability`."""
        weights, log_scales, exact = zip(*[self._likelihood(name, answers[name]) for name in names], strict=True)
        return ConditionedComponent(component, dict(zip(names, weights, strict=True)), sum(log_scales), all(exact))

    def _likelihood(self, name: str, answer: Answer) -> _Likelihood:
        """The answer as evidence. The same answer gives the very same array, by which engines see what has changed."""
        key = name, answer.certainties
        if key not in self._likelihoods:
            if len(self._likelihoods) > _MOST_LIKELIHOODS:
                self._likelihoods.clear()
            if answer.value is None:
                self._likelihoods[key] = self._hedged_likelihood(name, answer)
            else:
                weights = np.zeros(len(self.kb.variables[name].values))
                weights[answer.value] = 1
                self._likelihoods[key] = _Likelihood(weights, 0.0, True)
        return self._likelihoods[key]

    def _hedged_likelihood(self, name: str, answer: Answer) -> _Likelihood:
        """The likelihood that, as the only evidence, moves each P(v) to certainty(v) + doubt * P(v).

        The doubt is what the answer's certainties leave of 1.
        """
        prior = self.decomposition.component_of[name].prior
        before = prior.marginal(name)
        if name in prior.errors:  # a value that no sample had need not be impossible
            before = np.where(before > 0, before, prior.errors[name] / 3)
        doubt = 1 - sum(certainty for _, certainty in answer.certainties)
        weights = np.full(len(before), doubt if doubt > 1e-12 else 0.0)
        for value, certainty in answer.certainties:
            if before[value] == 0:
                raise ZeroProbability
            weights[value] += certainty / max(before[value], 1e-300)
        return _Likelihood(weights / weights.max(), float(np.log(weights.max())), name not in prior.errors)

    def _impossible(self, answers: Answers) -> Problem:
        """The problem with answers that cannot all hold. Only the components that are to blame are searched."""
        by_component = self.decomposition.by_component

        @cache
        def possible_in(component: Component, names: frozenset[str]) -> bool:
            try:
                self._conditioned(component, sorted(names), answers)
            except ZeroProbability:
                return False
            return True

        def possible(names: Iterable[str]) -> bool:
            return all(possible_in(component, frozenset(own)) for component, own in by_component(names).items())

        groups = by_component(name for name, answer in answers.items() if not answer.unknown).values()
        suspects = {name: answers[name] for names in groups if not possible(names) for name in names}
        return impossible_answers(self.kb, suspects, possible)
