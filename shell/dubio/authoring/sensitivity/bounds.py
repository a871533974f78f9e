"""Lower bounds on how far each parameter must move before the leading hypothesis could change.

A parameter reweights only the worlds in which its rule or row applies, and by no more than its odds move (Chan and
Darwiche's bound). So a few marginals bound every parameter at once, and most need never be tried.

Only the worlds that tell the leader from a rival count. The *mass* of an event is an upper bound on its probability
within those. It is an array whose last two axes are the side (`_LEADER`: the leader holds and the rival does not, or
`_RIVAL`: the reverse) and the rival.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from dubio.authoring.parameters import (
    DenseTableEntry,
    Parameter,
    Scenario,
    priors,
    row_table_entries,
    strengths_as_written,
)
from dubio.consultation.candidates import Candidate
from dubio.model.conditions import ALWAYS, Condition, Literal, all_of, evaluate
from dubio.model.errors import Location
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array, DenseTable, RowTable
from dubio.model.variables import Variable
from dubio.reasoners.probability.posterior import Posterior
from dubio.support.graphs import reachable

_LEADER, _RIVAL = 0, 1
_MOST_JOINT = 4  # the leading hypotheses whose joint probabilities are worked out; the others share one looser bound
_MOST_VARIABLES = 2000  # past these, only what lies behind the answers and the leading hypotheses gets bounds
_ROUNDING = 1e-14  # what subtracting probabilities may lose
_FEW_ROWS = 12  # in a table no longer than this, a row's bound allows for the rows above it


class ParameterBound(NamedTuple):
    """How far a parameter must move, at the least. Distances are in log odds, and infinite means that none will do."""

    parameter: Parameter
    location: Location | None
    value: float  # the parameter's, before any move
    down: float
    up: float
    proven: bool  # if not, the distances are a guess, good only for choosing what to try first
    linear: bool  # whether each contender's joint probability with the answers is linear in the parameter

    @property
    def nearest(self) -> float:
        return min(self.down, self.up)


def without_bound(
    parameter: Parameter, location: Location | None, value: float, linear: bool = False
) -> ParameterBound:
    """The entry of a parameter of which nothing is known, and which is tried after those that have bounds."""
    return ParameterBound(parameter, location, value, math.inf, math.inf, proven=False, linear=linear)


class ParameterBounds:
    """The bounds for one scenario. `candidates` has the leader first, and is empty if the verdict is a decision."""

    def __init__(self, scenario: Scenario, posterior: Posterior, candidates: Sequence[Candidate]) -> None:
        self._scenario = scenario
        self._kb = kb = scenario.kb
        self._is_linear = cache(partial(_is_linear, kb))
        names = list(kb.variables)
        if candidates and len(names) > _MOST_VARIABLES:
            near = reachable(kb.parents, [*scenario.answers, *_leading_hypotheses(candidates)])
            names = [name for name in names if name in near]
        self.near = set(names)  # the variables whose parameters get bounds
        if candidates:
            self._total, self._masses = _masses(posterior, names, candidates)
        else:  # expected utility has no such bound; these masses put first the parameters that apply most often
            self._total = np.array([[1.0], [0.5]])
            self._masses = {name: p[:, None, None] * self._total for name, p in posterior.marginals(names).items()}
        self._exact = posterior.exact  # only now, since the masses may have needed sampling
        # A hedged answer is weighed against its variable's probability before any answer, which the parameters move.
        hedged = [name for name, answer in scenario.answers.items() if not answer.unknown and answer.value is None]
        # On a loop, a rule may have applied though its condition does not hold in the end.
        self._unbounded = set(names) if kb.utilities else reachable(kb.parents, hedged) | kb.looped

    def nearest_first(self, variables: Collection[str]) -> list[ParameterBound]:
        """A bound for each parameter of these variables, but for those that are proven never to change the leader."""
        bounds = [*self._of_strengths(variables), *self._of_row_tables(variables), *self._of_priors(variables)]
        for variable, table in self._dense_tables(variables):
            bounds += self._of_dense_table(variable, table)
        possible = (bound for bound in bounds if bound.nearest < math.inf or not bound.proven)
        return sorted(possible, key=lambda bound: bound.nearest)

    def table_zeros(self, variables: Collection[str]) -> int:
        """How many zeros the dense tables of these variables have. Those get no bound, and are not tried."""
        return sum(int(np.count_nonzero(table.p == 0)) for _, table in self._dense_tables(variables))

    def _dense_tables(self, variables: Collection[str]) -> Iterator[tuple[Variable, DenseTable]]:
        for name, variable in self._kb.variables.items():
            if name in variables and isinstance(variable.table, DenseTable):
                yield variable, variable.table

    def _of_strengths(self, variables: Collection[str]) -> Iterator[ParameterBound]:
        for strength, rule in strengths_as_written(self._kb, variables):
            if len(strength.rules) == 1:
                yield self._bound(strength, rule.location, rule.body, rule.conclusion)
            else:  # several rules can reweight one world again and again
                yield ParameterBound(strength, rule.location, rule.strength, 0.0, 0.0, proven=False, linear=False)

    def _of_row_tables(self, variables: Collection[str]) -> Iterator[ParameterBound]:
        for entry in row_table_entries(self._kb):
            if entry.name in variables:
                table = entry.table(self._scenario)
                favoured = self._kb.variables[entry.name].literal(entry.value)
                yield self._bound(entry, table.rows[entry.row].location, _where_row_counts(table, entry.row), favoured)

    def _of_priors(self, variables: Collection[str]) -> Iterator[ParameterBound]:
        """Those of the hypotheses come first, which is how ties are listed."""
        for prior in sorted(
            priors(self._kb, variables), key=lambda prior: not self._kb.variables[prior.name].hypothesis
        ):
            variable = self._kb.variables[prior.name]
            yield self._bound(prior, variable.location, ALWAYS, variable.literal(prior.value))

    def _bound(
        self, parameter: Parameter, location: Location | None, applies: Condition, favoured: Literal
    ) -> ParameterBound:
        """The bound of a parameter that, where it `applies`, makes the `favoured` literal likelier as it rises."""
        value = parameter.read(self._scenario)
        bounded = favoured.variable not in self._unbounded
        linear = self._is_linear(favoured.variable)
        if not 0 < value < 1 or favoured.variable not in self.near:  # 0 and 1 have no odds to bound
            return without_bound(parameter, location, value, bounded and linear)
        scope = evaluate(applies, self._mass, self._mass_of_all, self._mass_of_any)
        gaining = np.minimum(scope, self._mass(favoured))
        losing = np.minimum(scope, self._mass(favoured.negate()))
        down, up = map(float, self._distances(np.array(value), gaining, losing, linear))
        return ParameterBound(parameter, location, value, down, up, bounded and self._exact, bounded and linear)

    def _of_dense_table(self, variable: Variable, table: DenseTable) -> Iterator[ParameterBound]:
        """As `_bound`, for all the entries of a table at once, since a network may have a hundred thousand."""
        free = (table.p > 0) & (table.p < 1) & (np.count_nonzero(table.p, axis=-1, keepdims=True) > 1)
        if len(variable.values) == 2:
            free[..., 1] = False  # it follows from the first
        entries = free.nonzero()
        bounded = variable.name not in self._unbounded
        if variable.name not in self.near:
            for index in map(tuple, np.argwhere(free).tolist()):
                entry = DenseTableEntry.at(self._kb, variable.name, index)
                yield without_bound(entry, variable.location, float(table.p[index]), bounded)
            return
        *parent_values, own_values = entries
        scope = self._mass_of_all(self._masses[p][v] for p, v in zip(table.parents, parent_values, strict=True))
        of_value = self._masses[variable.name]
        of_other_values = np.tensordot(1 - np.eye(len(of_value)), of_value, axes=1)
        gaining = np.minimum(scope, of_value[own_values])
        losing = np.minimum(scope, of_other_values[own_values])
        downs, ups = self._distances(table.p[entries], gaining, losing, linear=True)
        proven = bounded and self._exact
        for at in np.flatnonzero((np.minimum(downs, ups) < np.inf) | (not bounded)).tolist():
            index = tuple(int(axis[at]) for axis in entries)
            entry = DenseTableEntry.at(self._kb, variable.name, index)
            yield ParameterBound(entry, variable.location, float(table.p[index]), downs[at], ups[at], proven, bounded)

    def _mass(self, literal: Literal) -> Array:
        return np.asarray(np.minimum(self._masses[literal.variable][list(literal.values)].sum(axis=0), self._total))

    def _mass_of_all(self, masses: Iterable[Array]) -> Array:
        return np.asarray(reduce(np.minimum, masses, self._total))

    def _mass_of_any(self, masses: Iterable[Array]) -> Array:
        return np.asarray(reduce(np.add, masses, np.zeros_like(self._total)))

    def _distances(self, value: Array, gaining: Array, losing: Array, linear: bool) -> tuple[Array, Array]:
        """The least moves down and up, given the masses of the worlds that gain and that lose as the parameter rises.

        At worst a rival has all the gain and the leader all the loss. The nearest rival decides.
        """
        margins = self._total[_LEADER] - self._total[_RIVAL]
        leader_gaining, rival_gaining = gaining[..., _LEADER, :], gaining[..., _RIVAL, :]
        leader_losing, rival_losing = losing[..., _LEADER, :], losing[..., _RIVAL, :]
        p = value[..., None]
        with np.errstate(all="ignore"):  # a mass of 0 gives an infinite distance
            if linear:  # the worlds that gain weigh in proportion to p, and those that lose to 1 - p
                down = -_log_odds_change(p, p - margins / (rival_losing / (1 - p) + leader_gaining / p))
                up = _log_odds_change(p, p + margins / (rival_gaining / p + leader_losing / (1 - p)))
            else:
                down = np.log1p(margins / (rival_losing + leader_gaining))
                up = np.log1p(margins / (rival_gaining + leader_losing))
        return np.fmin.reduce(down, axis=-1, initial=np.inf), np.fmin.reduce(up, axis=-1, initial=np.inf)


def _masses(
    posterior: Posterior, names: Sequence[str], candidates: Sequence[Candidate]
) -> tuple[Array, dict[str, Array]]:
    """The mass of all worlds, and for each variable the masses of its values.

    The rivals are those among the leading hypotheses, whose joint probabilities with every variable are worked out,
    and then the likeliest other one. It stands for all the rest, so nothing is assumed of the worlds in which it holds.
    """
    joint = {name: posterior.pairs(name, names) for name in _leading_hypotheses(candidates)}
    leader, *near = [candidate for candidate in candidates if candidate.variable.name in joint]
    far = [candidate for candidate in candidates if candidate.variable.name not in joint][:1]

    def together(candidate: Candidate, name: str) -> Array:
        """P(the candidate holds, and the variable has each of its values)."""
        return np.asarray(joint[candidate.variable.name][name][candidate.value])

    both_hold = np.array([together(leader, rival.variable.name)[rival.value] for rival in near] + [0.0 for _ in far])
    of_rivals = np.array([rival.probability for rival in (*near, *far)])
    total = np.array([leader.probability - both_hold, of_rivals - both_hold]).clip(0) + _ROUNDING
    masses = {}
    for name, marginal in posterior.marginals(names).items():  # below, a row is a value and a column is a rival
        with_near = [together(rival, name) for rival in near]
        unknown = [marginal for _ in far]
        with_rival = np.column_stack([*with_near, *unknown])
        without_rival = np.column_stack([*(marginal - p for p in with_near), *unknown])
        with_leader = together(leader, name)[:, None]
        without_leader = marginal[:, None] - with_leader
        sides = np.minimum(with_leader, without_rival), np.minimum(with_rival, without_leader)
        masses[name] = np.minimum(np.stack(sides, axis=1).clip(0) + _ROUNDING, total)
    return total, masses


def _leading_hypotheses(candidates: Sequence[Candidate]) -> list[str]:
    return list(dict.fromkeys(candidate.variable.name for candidate in candidates))[:_MOST_JOINT]


def _log_odds_change(start: Array, end: Array) -> Array:
    end = end.clip(0, 1)
    return np.asarray(np.log(end) - np.log1p(-end) - np.log(start) + np.log1p(-start))


def _is_linear(kb: RuleBase, name: str) -> bool:
    """Whether a variable's distribution is linear in each of its parameters.

    It is not where it is renormalised: where rules can conflict, or confine a variable with many values.
    """
    rules = kb.rules_for(name)
    if not rules:
        return True
    return kb.variables[name].yes_no and all(rule.conclusion.values == rules[0].conclusion.values for rule in rules)


def _where_row_counts(table: RowTable, position: int) -> Condition:
    """A condition that holds wherever this row is the first to match."""
    above = table.rows[:position] if len(table.rows) <= _FEW_ROWS else ()
    return all_of(table.rows[position].when, *(row.when.negate() for row in above))
