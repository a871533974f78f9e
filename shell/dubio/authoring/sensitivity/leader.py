"""The verdict and its rivals where a reasoner other than `bayes` leads, and the parameters that may bear on them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dubio.authoring.noise import belief_allowance, sampling_error
from dubio.authoring.parameters import Parameter, Scenario, priors, row_table_entries, strengths_as_written
from dubio.authoring.sensitivity.bounds import ParameterBound, without_bound
from dubio.authoring.sensitivity.flips import Standing
from dubio.authoring.sensitivity.influence import Influence, restricted
from dubio.consultation.lead import marginals_if_any
from dubio.consultation.leaders import Contests, Entrant
from dubio.consultation.panel import Panel
from dubio.consultation.snapshot import Snapshot
from dubio.model.errors import Location
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.support.graphs import cycles, reachable

NO_VERDICT = "There is no verdict to flip: the rules have no hypothesis and no decision to take."


class LeaderContenders:
    """The value in which the leading reasoner believes most, and then its rivals, best first."""

    def __init__(self, snapshot: Snapshot) -> None:
        kb = snapshot.kb
        self.column = snapshot.panel.column(snapshot.lead)
        self._snapshot = snapshot
        self._options = replace(snapshot.panel.options, lead=snapshot.lead)
        self._contests = Contests(kb, marginals_if_any(snapshot.panel, {}), self.column.scale)
        verdict = snapshot.verdict(snapshot.lead)
        beliefs = verdict.beliefs
        contested = [contest for contest in self._contests.each if len(contest) > 1]
        if not contested:
            raise Problem(NO_VERDICT)
        contest = max(contested, key=lambda own: max(self._contests.strength(beliefs, entrant) for entrant in own))
        self._ranked = sorted(contest, key=lambda entrant: -self._contests.strength(beliefs, entrant))
        self.labels = [kb.label(*entrant) for entrant in self._ranked]
        self.beliefs = [beliefs[name].get(kb.variables[name].values[value], 0.0) for name, value in self._ranked]
        self.errors = [self._error(verdict, entrant) for entrant in self._ranked[:2]]
        scores, errors = self._scores_and_errors(verdict, self._ranked)
        self.unchanged = Standing(np.array(scores), np.array(errors), 0.0, verdict.exact)

        view = kb.view(snapshot.lead)
        self._scenario = Scenario(view, snapshot.answers)
        self._reads_strengths_alone = view.only_then_rules and self.column.name == "cf"
        self._influence = None
        if self._reads_strengths_alone and not (view.hierarchy or any(cycles(view.parents))):
            self._scenario = restricted(self._scenario, view.variables)
            self._influence = Influence(self._scenario, through_answers=False)

    def standing(self, parameter: Parameter, value: float) -> Standing:
        """The contenders' beliefs, as numbers, with the parameter at this value."""
        if self._influence:
            scenario, hypotheses = self._influence.trial(parameter, value)
        else:
            scenario = parameter.with_value(self._scenario, value)
            hypotheses = set(scenario.kb.hypotheses)
        places = [place for place, (name, _) in enumerate(self._ranked) if name in hypotheses]
        if not places:
            return self.unchanged
        panel = Panel(scenario.kb, {self.column.name: self.column.kind}, self._options)
        verdict = Snapshot(panel, scenario.answers).verdict(self.column.name)
        scores, errors = self._scores_and_errors(verdict, [self._ranked[place] for place in places])
        return self.unchanged.changed(places, scores, errors, 0.0, verdict.exact)

    def parameters(self) -> list[ParameterBound]:
        """The parameters to try, with nothing known of how far each must move.

        Those behind the first two contenders come first, and those of 0 or 1 last.
        """
        scenario = self._scenario
        near = reachable(scenario.kb.parents, (name for name, _ in self._ranked[:2]))
        bounds = [without_bound(each, location, each.read(scenario)) for each, location in self._parameters()]
        return sorted(
            bounds, key=lambda own: (not 0 < own.value < 1, near.isdisjoint(own.parameter.variables(scenario)))
        )

    def _scores_and_errors(self, verdict: Verdict, entrants: Sequence[Entrant]) -> tuple[list[float], list[float]]:
        scores = [self._contests.strength(verdict.beliefs, entrant) for entrant in entrants]
        return scores, [belief_allowance(self._error(verdict, entrant)) for entrant in entrants]

    def _error(self, verdict: Verdict, entrant: Entrant) -> float | None:
        name, value = entrant
        return sampling_error(verdict, name, self._snapshot.kb.variables[name].values[value])

    def _parameters(self) -> Iterator[tuple[Parameter, Location | None]]:
        kb = self._scenario.kb
        behind = reachable(kb.parents, [*self._scenario.answers, *(name for name, _ in self._ranked)])
        behind = reachable(kb.hierarchy.generals, behind)  # whose rules their kinds inherit
        yield from self._strengths(behind)
        if self._reads_strengths_alone:
            return
        for parameter in (*row_table_entries(kb), *priors(kb, behind)):
            if parameter.name in behind:
                yield parameter, kb.variables[parameter.name].location

    def _strengths(self, concluding: Collection[str]) -> Iterator[tuple[Parameter, Location | None]]:
        """Under certainty factors on a plain chain of rules, a rule that has not fired would not at any strength."""
        kb = self._scenario.kb
        fired = self._snapshot.rules_used(self.column.name, kb.rules) if self._influence else None
        for strength, rule in strengths_as_written(kb, concluding):
            if fired is None or any(kb.rules[position] in fired for position in strength.rules):
                yield strength, rule.location
