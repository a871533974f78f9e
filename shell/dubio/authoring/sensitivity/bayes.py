"""The verdict and its rivals under probability: the hypotheses, or the choices of the next decision."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from dubio.authoring.noise import utility_allowance
from dubio.authoring.parameters import Parameter, Scenario
from dubio.authoring.sensitivity.bounds import ParameterBound, ParameterBounds
from dubio.authoring.sensitivity.flips import Standing
from dubio.authoring.sensitivity.influence import Influence, restricted
from dubio.authoring.sensitivity.leader import NO_VERDICT
from dubio.consultation.acting.repairs import STILL_BROKEN
from dubio.consultation.candidates import Candidate, possible_verdicts, with_opposite
from dubio.consultation.panel import Panel
from dubio.consultation.snapshot import Snapshot
from dubio.model.conditions import variables_in
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.progress import progress

_MANY_HYPOTHESES = 50


class BayesContenders:
    """The verdict and its rivals, best first: the choices of the next decision if there is one, or the hypotheses."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        plan = snapshot.plan()
        self.decision = plan.pending[0] if plan and plan.pending else None
        self._ranked = possible_verdicts(snapshot.kb, snapshot.candidates())
        if len(self._ranked) == 1:  # a lone fault vies with its absence
            self._ranked = with_opposite(snapshot.kb, self._ranked[0])
        if plan and self.decision:
            variable, utilities = plan.kb.variables[self.decision], plan.choice(self.decision).utilities
            self._choices = sorted(range(len(utilities)), key=lambda choice: -utilities[choice])
            self.labels = [f"{variable.title}: {variable.value_title(choice)}" for choice in self._choices]
        else:
            self.labels = [candidate.label for candidate in self._ranked]
        if len(self.labels) < 2:
            raise Problem(NO_VERDICT)
        self._scenario, self.variables = _relevant_part(snapshot, deciding=self.decision is not None)
        self.errors: Sequence[float | None]  # of the first two scores
        if self.decision:
            self.unchanged = self._utilities(self._scenario, self.decision)
            self.errors = [0.0, 0.0] if self.unchanged.exact else [None, None]
        else:
            posterior = snapshot.posterior()
            scores, errors = _probabilities_and_errors(posterior, self._ranked)
            self.unchanged = Standing(np.array(scores), np.array(errors), posterior.log_evidence, not any(errors))
            self.errors = errors[:2]

    def bounds(self) -> ParameterBounds:
        """How far each parameter must move at the least."""
        if self.decision:
            return ParameterBounds(self._scenario, self._snapshot_of(self._scenario).posterior(), [])
        return ParameterBounds(self._scenario, self._snapshot.posterior(), self._ranked)

    def batches(self, bounds: ParameterBounds) -> Iterator[list[ParameterBound]]:
        """The parameters in the order of trying. Those that got no bounds are listed only when their turn comes."""
        with progress("Bounding the numbers"):
            near = bounds.nearest_first(self.variables & bounds.near)
        far = self.variables - bounds.near
        yield near if self.decision or (self.unchanged.exact and not far) else sorted(near, key=self._unpromising)
        if far:
            yield bounds.nearest_first(far)

    def _unpromising(self, bound: ParameterBound) -> tuple[bool, bool]:
        """Whether a parameter's trials are slow, and whether it leaves the leader and the runner-up alone."""
        hypotheses = self._influence.hypotheses(bound.parameter)
        leading = (candidate.variable.name for candidate in self._ranked[:2])
        return len(hypotheses) > _MANY_HYPOTHESES, hypotheses.isdisjoint(leading)

    def standing(self, parameter: Parameter, value: float) -> Standing:
        """The contenders' scores with the parameter at this value."""
        if self.decision:
            return self._utilities(parameter.with_value(self._scenario, value), self.decision)
        scenario, hypotheses = self._influence.trial(parameter, value)
        places = [place for place, candidate in enumerate(self._ranked) if candidate.variable.name in hypotheses]
        posterior = self._snapshot_of(scenario).posterior()
        scores, errors = _probabilities_and_errors(posterior, [self._ranked[place] for place in places])
        return self.unchanged.changed(places, scores, errors, posterior.log_evidence, not any(errors))

    @cached_property
    def _influence(self) -> Influence:
        return Influence(self._scenario, through_answers=True)

    def _snapshot_of(self, scenario: Scenario) -> Snapshot:
        """A snapshot with the probability model and no reasoner."""
        return Snapshot(Panel(scenario.kb, {}, self._snapshot.panel.options), scenario.answers)

    def _utilities(self, scenario: Scenario, decision: str) -> Standing:
        plan = self._snapshot_of(scenario).plan()
        assert plan is not None
        scores = np.array(plan.choice(decision).utilities)[self._choices]
        posterior = plan.posterior
        errors = np.full(len(scores), 0.0 if posterior.exact else utility_allowance(plan.kb))
        return Standing(scores, errors, posterior.log_evidence, posterior.exact)


def carried_over(snapshot: Snapshot) -> list[str]:
    """The variables whose distributions come from the step of time before."""
    past = snapshot.panel.past
    return [variable.name for variable in past.carried] if past else []


def _probabilities_and_errors(posterior: Posterior, candidates: Sequence[Candidate]) -> tuple[list[float], list[float]]:
    names = list(dict.fromkeys(candidate.variable.name for candidate in candidates))
    marginals, bars = posterior.marginals(names), posterior.errors(names)
    probabilities = [float(marginals[each.variable.name][each.value]) for each in candidates]
    errors = [float(bars[each.variable.name][each.value]) for each in candidates]
    return probabilities, errors


def _relevant_part(snapshot: Snapshot, deciding: bool) -> tuple[Scenario, set[str]]:
    """The base without what leads to no answer and no verdict, and the variables whose parameters can matter."""
    kb = snapshot.kb.view("bayes")
    answers = {name: answer for name, answer in snapshot.answers.items() if not answer.unknown}
    if deciding:
        known = (name for decision in kb.decisions for name in kb.variables[decision].knows)
        targets = [*kb.decisions, *known, *variables_in(*(utility.when for utility in kb.utilities))]
        whole = kb.temporal or kb.hierarchy or kb.calibration
        kept = set(kb.variables) if whole else reachable(kb.parents, [*answers, *targets])
        relevant = kept
    else:
        kept = reachable(kb.parents, [*answers, *kb.hypotheses])
        evidence = snapshot.posterior().evidence
        requisite = relevance(
            kb.parents, kb.hypotheses, evidence, certain_values(evidence).keys() - kb.looped
        ).requisite
        # A hedged answer is weighed against its variable's probability before any answer, so all behind that counts.
        hedged = [name for name, answer in answers.items() if answer.value is None]
        relevant = requisite | reachable(kb.parents, hedged)
    scenario = restricted(Scenario(kb, snapshot.answers), kept)
    if not deciding:
        scenario = replace(scenario, kb=replace(scenario.kb, utilities=()))
    return scenario, relevant - {*carried_over(snapshot), STILL_BROKEN}
