"""The M step: better numbers for one variable's table, or for its prior and rules, given expected counts.

The file's own numbers act as a Dirichlet prior. A probability of one half counts as `trust` imagined cases, and a
probability p as trust / 4p(1 - p), so that the odds of every number are equally in doubt. With the same count for all,
a few cases without a rare fault would all but rule it out. A probability of 0 or 1 stays, unless a case contradicts it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dubio.learning.rounding import round_distribution, round_probability
from dubio.model.conditions import Condition
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array, DenseTable, RowTable
from dubio.model.variables import Variable
from dubio.reasoners.probability.cpd import ValueArrays, holds, resolve, rule_groups

_DOUBT = 0.05  # what a contradicted probability of 0 starts again from
_FINITE_DIFFERENCE = 1e-6
_LONGEST_STEP = 2.0  # in log odds
_MOST_HALVINGS = 10  # of a step that makes the fit worse
_RIDGE = 1e-7  # keeps the information matrix invertible where no case bears on a number
_LEAST_DOUBT = 1e-9  # how near to 0 or 1 a fitted number may come
_UNCHANGED = 1e-9  # a number that moved less than this is written as it was
_CHANCE_MOVE = 0.5  # in standard errors; a trusted number that moved less than this is also written as it was
_TINY = 1e-300


class FittedCpd(ABC):
    """One variable's conditional probability distribution (CPD), while EM fits its numbers."""

    table: Array  # a row for each setting of the parents that a case may have had, and a column for each value
    trust: float = 0.0

    @abstractmethod
    def maximise(self, counts: Array) -> None:
        """Moves the numbers so that `log_prior` plus the log likelihood of these counts does not fall."""

    @abstractmethod
    def log_prior(self) -> float:
        """The log likelihood of the imagined cases."""

    @abstractmethod
    def make_possible(self, entries: NDArray[np.bool_]) -> None:
        """Gives up the certainties that make these entries of the table 0."""

    @abstractmethod
    def rounded(self) -> tuple[Variable, Mapping[Rule, Rule]]:
        """The variable with its new numbers, and the replacement for each of its rules that has changed."""


def fitted_cpd(kb: RuleBase, name: str, settings: ValueArrays) -> FittedCpd:
    """A variable's CPD with the base's numbers, over these settings of its parents."""
    kind = _RuleCpd if kb.rules_for(name) else _TableCpd
    return kind(kb, name, settings)


class _TableCpd(FittedCpd):
    """A table, whose best rows are relative frequencies. A prior without rules is a table of one row."""

    def __init__(self, kb: RuleBase, name: str, settings: ValueArrays) -> None:
        self.variable = kb.variables[name]
        match self.variable.table:
            case RowTable(rows):
                self.original = np.array([row.p for row in rows])
                self.row_of_setting = np.array([_holds_in_each(row.when, settings) for row in rows]).argmax(0)
            case DenseTable(parents, p):
                self.original = p.reshape(-1, p.shape[-1])
                row_numbers = np.arange(len(self.original)).reshape(p.shape[:-1])
                self.row_of_setting = row_numbers[tuple(settings[parent] for parent in parents)].reshape(-1)
            case _:
                self.original = np.array([kb.prior(name)])
                self.row_of_setting = np.zeros(1, int)
        self._start_from(self.original)

    def maximise(self, counts: Array) -> None:
        observed = np.where(self.rows > 0, self._sum_by_row(counts), 0)
        weights = observed + self.trust * self.worth * self.imagined
        self.cases = weights.sum(1)
        has_cases = observed.any(1, keepdims=True)
        self._set_rows(np.divide(weights, weights.sum(1, keepdims=True), out=self.rows.copy(), where=has_cases))

    def log_prior(self) -> float:
        return _log_likelihood(self.trust * self.worth * self.imagined, self.rows)

    def make_possible(self, entries: NDArray[np.bool_]) -> None:
        self._start_from(_with_doubt(self.rows, self._sum_by_row(entries.astype(float)) > 0))

    def rounded(self) -> tuple[Variable, Mapping[Rule, Rule]]:
        fitted = self.rows
        if self.trust:
            chi_squared = self.cases * ((fitted - self.imagined) ** 2 / np.maximum(fitted, _TINY)).sum(1)
            fitted = np.where(chi_squared[:, None] < _CHANCE_MOVE**2, self.imagined, fitted)
        moved = ~np.isclose(fitted, self.original, rtol=_UNCHANGED, atol=0).all(1)
        if not moved.any():
            return self.variable, {}
        distributions = [
            round_distribution(new) if has_moved else tuple(old)
            for new, old, has_moved in zip(fitted, self.original.tolist(), moved, strict=True)
        ]
        variable = self.variable
        match variable.table:
            case RowTable(rows):
                changes = zip(rows, distributions, moved, strict=True)
                new_rows = tuple(replace(row, p=p) if has_moved else row for row, p, has_moved in changes)
                variable = replace(variable, table=RowTable(new_rows))
            case DenseTable(parents, p):
                variable = replace(variable, table=DenseTable(parents, np.reshape(distributions, p.shape)))
            case None if not variable.decision:
                variable = replace(variable, prior=distributions[0])
        return variable, {}

    def _start_from(self, rows: Array) -> None:
        """Takes these rows as the current and the imagined ones."""
        self.imagined = rows
        self.worth = _worth(rows.max(1, keepdims=True))
        self.cases = np.zeros(len(rows))  # real and imagined, behind each row at the last M step
        self._set_rows(rows)

    def _set_rows(self, rows: Array) -> None:
        self.rows = rows  # as the file has them, so several settings may share one
        self.table = rows[self.row_of_setting]

    def _sum_by_row(self, counts: Array) -> Array:
        totals = np.zeros(self.rows.shape)
        np.add.at(totals, self.row_of_setting, counts)
        return totals


class _RuleCpd(FittedCpd):
    """A prior and rules, whose best numbers have no closed form, so each M step is one step of Fisher scoring.

    The parameters are the log odds of the strengths, followed by the logarithms of the prior. Derivatives are finite
    differences of the probability model's own `resolve`, so every kind of rule is fitted as it will be read.
    """

    strengths: Array
    prior: Array

    def __init__(self, kb: RuleBase, name: str, settings: ValueArrays) -> None:
        self.variable = kb.variables[name]
        self.rules = kb.rules_for(name)
        self.applies = np.array([_holds_in_each(rule.body, settings) for rule in self.rules]).T  # by setting and rule
        self.original_prior = np.array(kb.prior(name))
        self._start_from(np.array([rule.strength for rule in self.rules]), self.original_prior)

    def maximise(self, counts: Array) -> None:
        counts = np.where(self.table > 0, counts, 0)
        step = self._scoring_step(counts)
        before = _log_likelihood(counts, self.table) + self.log_prior()
        for halvings in range(_MOST_HALVINGS):
            strengths, prior = self._after_step(step / 2**halvings)
            table = self._table(self._log_p_none_fire(strengths), prior)
            if _log_likelihood(counts, table) + self._log_prior_at(strengths, prior) >= before:
                self.strengths, self.prior, self.table = strengths, prior, table
                return

    def log_prior(self) -> float:
        return self._log_prior_at(self.strengths, self.prior)

    def make_possible(self, entries: NDArray[np.bool_]) -> None:
        # Strict rules that rule the values out are weakened first. The prior is blamed for what is still impossible.
        values = range(len(self.prior))
        rules_out = np.array([[value in rule.conclusion.others for rule in self.rules] for value in values])
        contradicted = ((entries @ rules_out) & self.applies).any(0) & (self.strengths == 1)
        self._start_from(np.where(contradicted, 1 - _DOUBT, self.strengths), self.prior)
        still_impossible = (entries & (self.table == 0)).any(0)
        self._start_from(self.strengths, _with_doubt(self.prior, still_impossible))

    def rounded(self) -> tuple[Variable, Mapping[Rule, Rule]]:
        strengths, prior = self._without_chance_moves() if self.trust else (self.strengths, self.prior)
        rules = {
            rule: replace(rule, strength=round_probability(strength))
            for rule, strength in zip(self.rules, strengths.tolist(), strict=True)
            if abs(strength - rule.strength) > _UNCHANGED
        }
        holds_none_by_default = self.variable.none_value is not None  # which a written prior would undo
        if holds_none_by_default or np.allclose(prior, self.original_prior, rtol=_UNCHANGED, atol=0):
            return self.variable, rules
        return replace(self.variable, prior=round_distribution(prior)), rules

    def _without_chance_moves(self) -> tuple[Array, Array]:
        """The strengths and the prior, each put back unless it has moved by more than chance would readily give."""
        count = len(self.rules)
        moves = _log_odds(self.strengths) - _log_odds(self.imagined_strengths)
        by_chance = moves**2 * self.information.diagonal()[:count] < _CHANCE_MOVE**2
        strengths = np.where(by_chance, self.imagined_strengths, self.strengths)
        move = np.log(np.maximum(self.prior, _TINY) / np.maximum(self.imagined_prior, _TINY))
        if move @ self.information[count:, count:] @ move < _CHANCE_MOVE**2:
            return strengths, self.imagined_prior
        return strengths, self.prior

    def _start_from(self, strengths: Array, prior: Array) -> None:
        """Takes these numbers as the current and the imagined ones. Rules are regrouped, as strict ones go apart."""
        self.strengths = self.imagined_strengths = strengths
        self.prior = self.imagined_prior = prior
        self.worth = _worth(np.append(strengths, np.full(len(prior), prior.max())))  # by parameter
        self.information = np.zeros((len(self.worth), len(self.worth)))  # Fisher's, at the last M step
        strength_worth = self.worth[: len(strengths)]
        self.imagined_counts = np.append(self.worth * np.append(strengths, prior), strength_worth * (1 - strengths))
        rules = [replace(rule, strength=s) for rule, s in zip(self.rules, strengths.tolist(), strict=True)]
        groups = rule_groups(self.variable, rules)
        self.groups = list(groups)
        self.in_group = np.array([[rule in members for rule in rules] for members in groups.values()])
        self.table = self._table(self._log_p_none_fire(strengths), prior)

    def _log_p_none_fire(self, strengths: Array) -> Array:
        """The log probability that no rule of a group fires, by group and setting."""
        strict = strengths == 1
        log_p_fails = np.log1p(-np.where(strict, 0, strengths))  # -inf would turn the product below into NaN
        weak_rules = np.where(self.in_group, log_p_fails, 0) @ self.applies.T
        return np.where((self.in_group & strict) @ self.applies.T, -np.inf, weak_rules)

    def _table(self, log_p_none_fire: Array, prior: Array) -> Array:
        return resolve(self.variable, prior, dict(zip(self.groups, log_p_none_fire, strict=True)))

    def _scoring_step(self, counts: Array) -> Array:
        """The change of the parameters that solves Fisher information × step = gradient, cut to a safe length."""
        jacobian = self._jacobian()
        probabilities = np.maximum(self.table, _TINY).ravel()
        cases_of_setting = counts.sum(1).repeat(len(self.prior))
        gradient = jacobian @ (counts.ravel() / probabilities)
        information = (jacobian * (cases_of_setting / probabilities)) @ jacobian.T

        imagined = np.append(self.imagined_strengths, self.imagined_prior)
        cases = self.trust * self.worth
        gradient += cases * (imagined - np.append(self.strengths, self.prior))
        information += np.diag(cases * np.append(self.strengths * (1 - self.strengths), self.prior) + _RIDGE)
        self.information = information
        step: Array = np.linalg.solve(information, gradient)
        step *= _LONGEST_STEP / max(_LONGEST_STEP, abs(step).max())
        return step

    def _jacobian(self) -> Array:
        """The derivatives of the flattened table, with a row for each parameter."""
        log_p_none_fire = self._log_p_none_fire(self.strengths)
        each_group_nudged = log_p_none_fire[:, None] - _FINITE_DIFFERENCE * np.eye(len(self.groups))[:, :, None]
        by_group = self._table(each_group_nudged, self.prior) - self.table
        # By the chain rule: where a weak rule applies, -log(1 - s) grows with the log odds of s at the rate s.
        rates = np.where(self.applies & (self.strengths < 1), self.strengths, 0)
        by_rule = by_group[self.in_group.argmax(0)] * rates.T[:, :, None]
        each_value_nudged = self.prior * (1 + _FINITE_DIFFERENCE * np.eye(len(self.prior)))
        by_prior = [self._table(log_p_none_fire, prior / prior.sum()) - self.table for prior in each_value_nudged]
        jacobian: Array = np.concatenate([by_rule, by_prior]) / _FINITE_DIFFERENCE
        return jacobian.reshape(-1, self.table.size)

    def _after_step(self, step: Array) -> tuple[Array, Array]:
        """The strengths and the prior once the parameters have changed by `step`. Certainties stay, and none is new."""
        odds_factors, prior_factors = np.split(np.exp(step), [len(self.rules)])
        scaled = self.strengths * odds_factors
        strengths = (scaled / (scaled + 1 - self.strengths)).clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
        prior = np.where(self.prior > 0, np.maximum(self.prior * prior_factors, _LEAST_DOUBT), 0)
        return np.where(self.strengths == 1, 1, strengths), prior / prior.sum()

    def _log_prior_at(self, strengths: Array, prior: Array) -> float:
        return _log_likelihood(self.trust * self.imagined_counts, np.concatenate([strengths, prior, 1 - strengths]))


def _worth(probabilities: Array) -> Array:
    """How many imagined cases each probability counts as, at a trust of 1. A certainty is not fitted, and gets 1."""
    variances = probabilities * (1 - probabilities)
    return np.asarray(0.25 / np.where(variances > 0, variances, 0.25))


def _log_odds(probabilities: Array) -> Array:
    return np.asarray(np.log(np.maximum(probabilities, _TINY)) - np.log(np.maximum(1 - probabilities, _TINY)))


def _holds_in_each(condition: Condition, settings: ValueArrays) -> NDArray[np.bool_]:
    """Whether the condition holds, for each setting of the parents. With no parents there is one setting."""
    return np.broadcast_to(holds(condition, settings), max(map(len, settings.values()), default=1))


def _log_likelihood(counts: Array, probabilities: Array) -> float:
    return float((counts * np.log(np.maximum(probabilities, _TINY))).sum())


def _with_doubt(distributions: Array, values: NDArray[np.bool_]) -> Array:
    """The distributions, with a little probability for each of these values that had none."""
    weights = np.where(values & (distributions == 0), _DOUBT, distributions)
    return np.asarray(weights / weights.sum(-1, keepdims=True))
