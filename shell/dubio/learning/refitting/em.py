"""Refitting the numbers of an existing base by expectation maximisation (EM; Dempster, Laird and Rubin, 1977).

Each round has an E step (`expectation.py`), which shares the cases' unknown values out by the current numbers, and
an M step (`maximisation.py`), which fits the numbers to those expected counts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dubio.learning.columns import MISSING, Codes
from dubio.learning.refitting.expectation import ExpectationStep
from dubio.learning.refitting.maximisation import FittedCpd, fitted_cpd
from dubio.model.errors import InputError
from dubio.model.overrides import without_flags
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.support.blas import one_blas_thread
from dubio.support.graphs import cycles
from dubio.support.wording import cycle_text

_MOST_ROUNDS = 500
_LEAST_MOVE = 1e-6  # a CPD whose probabilities move less than this is at its best for its counts
_LOG_ZERO = -200.0  # finite, so that the expected counts show where a case contradicts the base


@dataclass(frozen=True)
class Refit:
    """A base with new numbers, and how they were reached."""

    kb: RuleBase
    trust: float
    log_likelihoods: Sequence[float]  # of all the cases: before each round, and at the end
    out_of_rounds: bool
    hidden: Sequence[str]  # the variables that were fitted though no case knows them
    unfitted: Sequence[str]  # the variables on which no case bears
    contradicted: Sequence[str]  # the variables that lost a probability of 0 or 1

    @property
    def rounds(self) -> int:
        return len(self.log_likelihoods) - 1


class CompiledCases:
    """Cases made ready for the E step. That is done once, however many fits weigh them differently."""

    def __init__(self, kb: RuleBase, columns: Mapping[str, Codes]) -> None:
        self.kb = kb
        self.columns = columns
        self.written = without_flags(kb).variables.keys()  # the others are definitions, which no case can change
        self.e_step = ExpectationStep(kb.view("bayes"), fittable_model(kb).decomposition.unfolding.order, columns)
        if not self.e_step.settings:
            raise InputError("the cases say nothing about any variable of the base; name the columns after them")


class Em:
    """The base's numbers, as EM moves them towards weighted cases. Rules that `bayes` does not read stay."""

    def __init__(self, cases: CompiledCases, weights: Array) -> None:
        self._cases = cases
        self._e_step = cases.e_step
        self._weights = cases.e_step.by_gap(weights)
        view = cases.kb.view("bayes")
        self._cpds = {name: fitted_cpd(view, name, settings) for name, settings in cases.e_step.settings.items()}
        self._expect()
        self._contradicted = self._give_up_contradicted_certainties()

    @property
    def log_likelihoods(self) -> Array:
        """Each case's log likelihood under the present numbers, whatever its weight."""
        return self._e_step.log_likelihoods(_log_tables(self._cpds))

    def run(self, trust: float, least_gain: float, most_rounds: int = _MOST_ROUNDS) -> list[float]:
        """Alternates M and E steps until a round gains less than `least_gain`. A later run goes on from there.

        Returns the cases' log likelihood before each round, and at the end.
        """
        for cpd in self._cpds.values():
            cpd.trust = trust
        log_likelihoods = [self._log_likelihood]
        objective = self._objective()
        settled_counts: dict[str, Array] = {}  # for which a CPD can do no better, so that its M step can be skipped
        with one_blas_thread:
            for _ in range(most_rounds):
                self._maximise(settled_counts)
                self._expect()
                log_likelihoods.append(self._log_likelihood)
                previous, objective = objective, self._objective()
                if objective - previous < least_gain:
                    break
        return log_likelihoods

    def refit(self, trust: float, least_gain: float, most_rounds: int = _MOST_ROUNDS) -> Refit:
        """Runs, and gives the base with the numbers that are reached."""
        log_likelihoods = self.run(trust, least_gain, most_rounds)
        columns, written = self._cases.columns, self._cases.written
        return Refit(
            _with_new_numbers(self._cases.kb, self._cpds),
            trust,
            log_likelihoods,
            out_of_rounds=len(log_likelihoods) > most_rounds,
            hidden=[name for name in self._cpds if name in written and (columns[name] == MISSING).all()],
            unfitted=[name for name in written if name not in self._cpds],
            contradicted=self._contradicted,
        )

    def _expect(self) -> None:
        self._counts, self._log_likelihood = self._e_step.counts(_log_tables(self._cpds), self._weights)

    def _maximise(self, settled_counts: dict[str, Array]) -> None:
        for name, cpd in self._cpds.items():
            counts = self._counts[name]
            if name in settled_counts and np.array_equal(settled_counts[name], counts):
                continue
            before = cpd.table
            cpd.maximise(counts)
            if abs(cpd.table - before).max() < _LEAST_MOVE:
                settled_counts[name] = counts

    def _objective(self) -> float:
        return self._log_likelihood + sum(cpd.log_prior() for cpd in self._cpds.values())

    def _give_up_contradicted_certainties(self) -> list[str]:
        """Makes every case possible, since EM never moves a probability off 0. Returns the variables that yielded."""
        contradicted = []
        for name, cpd in self._cpds.items():
            impossible_yet_seen = (cpd.table == 0) & (self._counts[name] > 1e-9)
            if name in self._cases.written and impossible_yet_seen.any():
                cpd.make_possible(impossible_yet_seen)
                contradicted.append(name)
        if contradicted:
            self._expect()
        return contradicted


def fittable_model(kb: RuleBase) -> ProbabilityModel:
    """The base's probability model. Raises `InputError` if the base is of a kind that cannot be refitted."""
    if kb.hierarchy:
        raise InputError(
            "a base with 'is_a' cannot be refitted, since kinds share their general findings' rules; "
            "learn a new base from the cases, without --base"
        )
    if kb.temporal:
        raise InputError("a base with steps of time cannot be refitted, since a row holds no earlier step")
    view = kb.view("bayes")
    if cycle := next(cycles(view.parents), None):
        path = cycle_text(cycle[::-1])
        raise InputError(f"a base cannot be refitted where a variable depends on itself, as in the cycle {path}")
    return ProbabilityModel(view)


def _log_tables(cpds: Mapping[str, FittedCpd]) -> dict[str, Array]:
    return {
        name: np.log(cpd.table, out=np.full(cpd.table.shape, _LOG_ZERO), where=cpd.table > 0)
        for name, cpd in cpds.items()
    }


def _with_new_numbers(kb: RuleBase, cpds: Mapping[str, FittedCpd]) -> RuleBase:
    variables = dict(kb.variables)
    replacements: dict[Rule, Rule] = {}
    for name, cpd in cpds.items():
        variables[name], changed_rules = cpd.rounded()
        replacements.update(changed_rules)
    return replace(kb, variables=variables, rules=tuple(replacements.get(rule, rule) for rule in kb.rules))
