"""The part of a base that a parameter can influence, so that trying a value costs no more in a large base."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from dubio.authoring.parameters import Parameter, Scenario
from dubio.support.graphs import reachable


class Trial(NamedTuple):
    """A scenario to reason on, and the hypotheses whose beliefs may differ there from those with nothing changed."""

    scenario: Scenario
    hypotheses: set[str]


class Influence:
    """Cuts a scenario down to what one parameter bears on.

    A parameter bears on what its variables lead to. Under probability it also acts `through_answers`: if it leads to
    an answer, it bears on the other causes of the answers, and on what those lead to.
    """

    def __init__(self, scenario: Scenario, through_answers: bool) -> None:
        self._scenario = scenario
        kb, answers = scenario.kb, scenario.answers
        self._behind_answers = reachable(kb.parents, answers if through_answers else ())
        certain = {name for name, answer in answers.items() if answer.value is not None}
        uncertain = self._behind_answers - (certain - kb.looped)
        self._hypotheses = set(kb.hypotheses)
        self._moved_through_answers = self._hypotheses & reachable(kb.children, uncertain)

    def hypotheses(self, parameter: Parameter) -> set[str]:
        """The hypotheses that the parameter can move."""
        own = parameter.variables(self._scenario)
        moved = self._hypotheses & reachable(self._scenario.kb.children, own)
        return moved if self._behind_answers.isdisjoint(own) else moved | self._moved_through_answers

    def trial(self, parameter: Parameter, value: float) -> Trial:
        """The scenario with the parameter at this value, and with only what its hypotheses need."""
        hypotheses = self.hypotheses(parameter)
        kept = reachable(self._scenario.kb.parents, hypotheses) | self._behind_answers
        return Trial(restricted(parameter.with_value(self._scenario, value), kept), hypotheses)


def restricted(scenario: Scenario, kept: Collection[str]) -> Scenario:
    """The scenario with only these variables. Assumed priors are written out, since they depend on rules that go."""
    kb = scenario.kb
    variables = {
        name: replace(variable, prior=kb.prior(name)) if kb.assumed(name) else variable
        for name, variable in kb.variables.items()
        if name in kept
    }
    rules = tuple(rule for rule in kb.rules if rule.conclusion.variable in kept)
    answers = {name: answer for name, answer in scenario.answers.items() if name in kept}
    return Scenario(replace(kb, variables=variables, rules=rules, cases=()), answers)
