"""Something else: the probability that no fault in the base is behind the complaint.

That can be so in two ways. The base's own leaks may have brought the complaint about, with no listed fault present.
Or the fault is one that the author never foresaw, of which the base says nothing. For that there is a straw model
(Laskey, 1991): each finding is drawn on its own, much as it is over all the base's cases with this complaint. Answers
that one listed fault ties together are far likelier under the base, and answers that conflict are likelier under the
straw. Bayes' rule weighs the two.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dubio.consultation.acting.reach import Reach
from dubio.consultation.acting.repairs import STILL_BROKEN, complaint, stated_complaint, stating
from dubio.model.answers import Answer, Answers
from dubio.model.conditions import ALWAYS, Literal, simplify, variables_in
from dubio.model.faults import fault_values
from dubio.model.tables import Array
from dubio.reasoners.probability.engine import ZeroProbability
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem

if TYPE_CHECKING:
    from dubio.reasoners.probability.posterior import Posterior

UNFORESEEN = 0.02  # the share of complaints that come from a fault which the author never foresaw
ODD = 0.1  # under such a fault, the chance that a symptom takes any of its values at even odds
NONE_RATIO = 200  # how much likelier such a fault makes "none of these" than the base does
_ROUNDING = 1e-9


@dataclass(frozen=True)
class SomethingElse:
    """The two ways in which no listed fault is behind the complaint, given some answers."""

    unforeseen: float  # the probability that the base does not describe this case
    leaked: float  # that it does, and that no listed fault which could cause the complaint is present
    troubles: Troubles
    faultless: Posterior | None  # the distribution in that second way
    error: float = 0.0  # how far sampling may have put the `probability` out

    @property
    def probability(self) -> float:
        return min(self.unforeseen + self.leaked, 1.0)

    def unforeseen_with(self, question: str) -> Array:
        """For each answer to a question, the probability of that answer together with an unforeseen fault."""
        return self.unforeseen * self.troubles.straw([question])[question]

    def leaked_with(self, question: str) -> Array | float:
        """For each answer to a question, the probability of that answer together with a complaint from the leaks."""
        return 0.0 if self.faultless is None else self.leaked * self.faultless.marginals([question])[question]


def _two_ways(log_odds: float, log_leaked: float) -> tuple[float, float]:
    """The chances of an unforeseen fault and of a leak, from the first's odds and the second's chance without it."""
    unforeseen = math.exp(-np.logaddexp(0, -log_odds))
    return unforeseen, (1 - unforeseen) * math.exp(min(log_leaked, 0))


class Troubles:
    """A base's complaint and its listed faults: all that troubleshooting needs and that no answer changes."""

    def __init__(self, model: ProbabilityModel) -> None:
        self.model = model
        self._kb = model.kb
        self.complaint = complaint(model.kb)
        self._stated = stated_complaint(model.kb)
        self._stated_by = {STILL_BROKEN, *variables_in(self.complaint)}
        self._straw: dict[str, Array] = {}
        self._latest: tuple[Posterior, SomethingElse | None] | None = None

    @cached_property
    def priors(self) -> Mapping[str, Array]:
        """The distribution, before any answer, of each hypothesis and of each other variable that has a repair."""
        names = [name for name, variable in self._kb.variables.items() if variable.hypothesis or variable.repairs]
        return self.model.given({}).marginals(names)

    @cached_property
    def faults(self) -> Mapping[str, Sequence[int]]:
        """The faulty values of each hypothesis, and of each other variable that has a repair."""
        kb = self._kb
        found = {name: set(fault_values(kb, name, self.priors[name])) for name in kb.hypotheses}
        for name, variable in kb.variables.items():
            if variable.repairs:
                found.setdefault(name, set()).update(repair.value for repair in variable.repairs)
        return {name: sorted(values) for name, values in found.items()}

    @cached_property
    def reach(self) -> Reach:
        return Reach(self._kb, self.faults.keys(), self.complaint)

    def symptoms(self, answers: Answers) -> dict[str, int]:
        """The values of the certain answers that a fault leads to, less those that were given or that repairs left."""
        apart = self._stated_by.union(self.faults, self._kb.given)
        return {
            name: answer.value
            for name, answer in self.among_listed(answers).items()
            if answer.value is not None and name in self.reach.effects and name not in apart
        }

    def among_listed(self, answers: Answers) -> Answers:
        """The answers other than "none of these"."""
        return {
            name: answer
            for name, answer in answers.items()
            if answer.value is None or answer.value != self._kb.variables[name].none_value
        }

    def is_sound(self, posterior: Posterior) -> bool:
        """Whether the file states a complaint, and the answers leave it impossible."""
        return self._stated is not None and posterior.probability(self._stated) == 0

    def without_complaint(self, answers: Answers) -> Answers | None:
        """The other answers, if these state the complaint and the others are possible. Otherwise None."""
        if not self._is_answered(answers):
            return None
        complaining = self._stated_by.difference(self.faults)
        rest = {name: answer for name, answer in answers.items() if name not in complaining}
        try:
            posterior = self.model.given(rest)
        except Problem:
            return None
        faultless = self._faultless(posterior, self.reach.cut_off(rest))
        # If a listed fault may be present, then the answers contradict each other about it.
        return rest if faultless and faultless.log_evidence - posterior.log_evidence > -_ROUNDING else None

    def _is_answered(self, answers: Answers) -> bool:
        """Whether the answers state the complaint outright. A repair that has failed does."""

        def truth(literal: Literal) -> bool | None:
            value = answers.get(literal.variable, Answer()).value
            return None if value is None else value in literal.values

        return STILL_BROKEN in answers or (self._stated is not None and simplify(self._stated, truth) == ALWAYS)

    def _is_implied(self, posterior: Posterior) -> bool:
        return self._stated is not None and posterior.probability(self._stated) > 1 - _ROUNDING

    def something_else(self, answers: Answers) -> SomethingElse | None:
        """The chance of a fault that the base lacks, if the complaint stands.

        The latest is kept, since both the conclusion and the table of hypotheses ask for it.
        """
        posterior = self.model.given(answers)
        latest = self._latest
        if latest is None or latest[0] is not posterior:
            latest = self._latest = posterior, self._something_else(answers, posterior)
        return latest[1]

    def _something_else(self, answers: Answers, posterior: Posterior) -> SomethingElse | None:
        if not (self.faults and (self._is_answered(answers) or self._is_implied(posterior))):
            return None
        evidence = posterior.evidence
        hedged = any(answers[name].value is None for name in evidence)
        log_base = (self.model.weighted(evidence) if hedged else posterior).log_evidence - self.typical.log_evidence
        straw = self.straw([name for name in evidence if name != STILL_BROKEN])
        with np.errstate(divide="ignore"):
            log_straw = np.log([chances @ evidence[name] for name, chances in straw.items()]).sum()
        log_odds = math.log(UNFORESEEN / (1 - UNFORESEEN)) + log_straw - log_base
        faultless = self._faultless(posterior, self.reach.cut_off(answers)) if self._sound_at_rest else None
        log_leaked = -math.inf if faultless is None else faultless.log_evidence - posterior.log_evidence
        unforeseen, leaked = _two_ways(log_odds, log_leaked)
        if posterior.exact and self.typical.exact and (faultless is None or faultless.exact):
            return SomethingElse(unforeseen, leaked, self, faultless)
        # Both logarithms are moved to the ends of their own bars.
        odds_error = math.hypot(posterior.log_evidence_error, self.typical.log_evidence_error)
        odds_error += self._log_straw_error(straw, evidence)
        leaked_error = math.hypot(posterior.log_evidence_error, faultless.log_evidence_error if faultless else 0.0)
        ends = (sum(_two_ways(log_odds + sign * odds_error, log_leaked + sign * leaked_error)) for sign in (-1, 1))
        return SomethingElse(unforeseen, leaked, self, faultless, max(abs(end - unforeseen - leaked) for end in ends))

    def _log_straw_error(self, straw: Mapping[str, Array], evidence: Mapping[str, Array]) -> float:
        """The bar of the logarithm of the evidence's probability under the straw model."""
        errors = self.typical.errors(list(straw))
        chances = {name: max(float(own @ evidence[name]), _ROUNDING) for name, own in straw.items()}
        return math.hypot(*(float(errors[name] @ evidence[name]) / chance for name, chance in chances.items()))

    def straw(self, names: Sequence[str]) -> dict[str, Array]:
        """Each variable's distribution under a fault that the author never foresaw."""
        if missing := [name for name in names if name not in self._straw]:
            for name, typical in self.typical.marginals(missing).items():
                self._straw[name] = self._under_unforeseen(name, typical)
        return {name: self._straw[name] for name in names}

    def _under_unforeseen(self, name: str, typical: Array) -> Array:
        if name in self.faults:  # a listed fault that is seen to be present is no unforeseen one
            chances = self.priors[name] * self._sound[name]
        elif name in self.reach.effects and name not in self._stated_by:
            chances = (1 - ODD) * typical + ODD / len(self._kb.variables[name].listed)
        else:
            chances = typical.copy()
        if (none := self._kb.variables[name].none_value) is not None:
            chances[none] = min(NONE_RATIO * typical[none], 1.0)
        return chances

    @cached_property
    def typical(self) -> Posterior:
        """The distribution given the complaint alone."""
        kb, answers = stating(self._kb, self.complaint, {})
        return (self.model if kb is self._kb else ProbabilityModel(kb, self.model.method)).given(answers)

    @cached_property
    def _sound_at_rest(self) -> bool:
        """Whether the complaint is unlikely without a fault. If not, the other values are diagnoses too."""
        faultless = self._faultless(self.model.given({}), ())
        return faultless is not None and faultless.probability(self.complaint) <= 0.5 + _ROUNDING

    def _faultless(self, posterior: Posterior, cut_off: Collection[str]) -> Posterior | None:
        """The distribution given also that no fault which could cause the complaint is present. None if one must be."""
        suspects = (self.reach.causes or set(self.faults)).difference(cut_off)
        try:
            return posterior.weighted({name: sound for name, sound in self._sound.items() if name in suspects})
        except ZeroProbability:
            return None

    @cached_property
    def _sound(self) -> Mapping[str, Array]:
        """For each variable that has faults: 1 for each value that is no fault, and 0 for each that is."""
        sound = {name: np.ones(len(self._kb.variables[name].values)) for name in self.faults}
        for name, values in self.faults.items():
            sound[name][list(values)] = 0
        return sound
