"""A posterior probability as one would derive it by hand.

Only the variables that bear on the result are kept. Some are summed out one at a time (variable elimination), until the
rest make a short joint table. The rows of that table are added up, and Bayes' rule divides by their total.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from dubio.model.answers import Answers
from dubio.model.conditions import ALWAYS, Condition, Literal, simplify, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.tables import RowTable
from dubio.reasoners.probability.d_separation import relevance
from dubio.reasoners.probability.worked.conditional import PartialWorld, worked_row
from dubio.reasoners.probability.worked.factors import (
    Combination,
    ConditionalFactor,
    HedgeFactor,
    SummedFactor,
    WorkedFactor,
    cell_count,
    combinations,
    joint_scope,
    product_at,
    summed_out,
)
from dubio.reasoners.probability.worked.limits import (
    FEW_FIGURES,
    FEW_ROWS,
    MOST_CELLS,
    MOST_CELLS_IN_ALL,
    MOST_EXAMINED,
    MOST_VARIABLES,
    TooLongToWork,
)
from dubio.support.expressions import ONE, Expression, number, sum_of
from dubio.support.graphs import reachable, strong_components


class JointRow(NamedTuple):
    """One row of the joint table."""

    values: PartialWorld
    weight: Expression


@dataclass(frozen=True)
class WorkedPosterior:
    """The steps to P(targets | answers), for the wanted combinations of the targets' values."""

    targets: tuple[str, ...]
    known: PartialWorld  # the certain answers
    used_answers: Sequence[str]
    earlier: Mapping[
        str, WorkedPosterior
    ]  # of each hedged variable with a table or rules: its distribution before any answer
    steps: Sequence[WorkedFactor]  # each after those that it uses
    factors: Sequence[WorkedFactor]  # those whose product is the joint table
    rows: Sequence[JointRow]
    sums: Mapping[Combination, Expression]  # of the rows of each wanted combination
    rest: Expression  # the sum of the other rows
    total: Expression | None  # of all the rows; None where it must be 1, so that Bayes' rule is not needed

    def probability(self, wanted: Combination) -> Expression:
        """The last calculation for one combination of the targets' values."""
        if self.total is None:
            return self.sums[wanted]
        return self.sums[wanted].result / (self.total if len(self.sums) == 1 else self.total.result)


def derive(
    kb: RuleBase,
    answers: Answers,
    targets: Sequence[str],
    wanted: Combination | None = None,
    weights: WorkedFactor | None = None,
) -> WorkedPosterior:
    """The derivation for one combination of the targets' values, or for all. Raises `TooLongToWork`.

    The base must be as `bayes` sees it, with no cycle, and no target may have a certain answer. `weights` is one more
    likelihood on a variable.
    """
    known = {name: answer.value for name, answer in answers.items() if answer.value is not None}
    evidence = {name for name, answer in answers.items() if not answer.unknown}
    parents = _relevant_parents(kb, targets, evidence | {weights.variable} if weights else evidence, known)
    scopes = ([each for each in (*own, name) if each not in known] for name, own in parents.items())
    if sum(cell_count(kb, scope) for scope in scopes) > MOST_CELLS_IN_ALL:
        raise TooLongToWork
    steps: list[WorkedFactor] = []
    earlier = {}
    for name in parents:
        if name in known or name not in evidence:
            steps.append(_conditional(kb, name, parents[name], known))
        elif kb.variables[name].table or kb.rules_for(name):
            earlier[name] = derive(kb, {}, [name])
            steps += [_conditional(kb, name, parents[name], known), _hedge(kb, answers, name, earlier[name])]
        else:
            steps.append(_hedged_root(kb, answers, name))
    needs_total = bool(earlier) or any(name in known for name in parents)
    if weights and weights.variable in parents:
        steps.append(weights)
        needs_total = True
    factors, worlds = _shortened(kb, tuple(steps), targets, wanted, needs_total)
    rows = [JointRow(world, product_at(factors, world)) for world in worlds]
    for world in worlds:
        for factor in factors:
            factor.use(world)
    keys = [wanted] if wanted else [tuple(values.values()) for values in combinations(kb, targets)]
    sums = {key: sum_of(row.weight.result for row in rows if _key(row.values, targets) == key) for key in keys}
    rest = sum_of(row.weight.result for row in rows if _key(row.values, targets) not in sums)
    total = sum_of(part.result for part in (*sums.values(), rest) if part.value) if needs_total else None
    if total and not total.value:  # the products have underflowed
        raise TooLongToWork
    read = {*parents, *(parent for own in parents.values() for parent in own)}
    used = [name for name in answers if name in evidence and name in read]
    steps += [summed for factor in factors for summed in _sums_below(factor)]
    return WorkedPosterior(tuple(targets), known, used, earlier, steps, factors, rows, sums, rest, total)


def _relevant_parents(
    kb: RuleBase, targets: Sequence[str], evidence: Collection[str], known: PartialWorld
) -> dict[str, tuple[str, ...]]:
    """The variables whose distributions bear on the targets, causes first, each with the parents that still count."""
    requisite = relevance(kb.parents, targets, evidence, known).requisite
    if len(requisite) > MOST_EXAMINED:
        raise TooLongToWork
    parents = {name: _live_parents(kb, name, known) for name in sorted(requisite)}
    graph = {parent: () for own in parents.values() for parent in own} | parents
    requisite = relevance(graph, targets, graph.keys() & evidence, known).requisite
    if len(requisite) > MOST_VARIABLES:
        raise TooLongToWork
    ordered = strong_components({name: graph[name] for name in (*targets, *graph)})
    return {name: parents[name] for (name,) in ordered if name in requisite}


def _live_parents(kb: RuleBase, name: str, known: PartialWorld) -> tuple[str, ...]:
    """A variable's parents, without the unanswered ones that only its settled rules or rows read."""

    def truth(literal: Literal) -> bool | None:
        return known[literal.variable] in literal.values if literal.variable in known else None

    table = kb.variables[name].table
    conditions: list[Condition]
    if isinstance(table, RowTable):
        whens = (simplify(row.when, truth) for row in table.rows)
        conditions = list(takewhile(lambda when: when != ALWAYS, whens))
    elif table:
        return table.parents
    elif len(rules := kb.rules_for(name)) > MOST_EXAMINED:
        raise TooLongToWork
    else:
        conditions = [simplify(rule.body, truth) for rule in rules]
    read = set(variables_in(*conditions))
    return tuple(parent for parent in kb.parents[name] if parent in read or parent in known)


def _conditional(kb: RuleBase, name: str, parents: Sequence[str], known: PartialWorld) -> ConditionalFactor:
    variable, prior, rules = kb.variables[name], kb.prior(name), kb.rules_for(name)
    free = tuple(parent for parent in parents if parent not in known)
    scope = free if name in known else (*free, name)
    if cell_count(kb, scope) > MOST_CELLS or len(variable.values) > MOST_CELLS:
        raise TooLongToWork
    fixed = {parent: known.get(parent, 0) for parent in kb.parents[name]}  # any value does for one that does not count
    rows = {tuple(row.values()): worked_row(variable, prior, rules, fixed | row) for row in combinations(kb, free)}
    if name in known:
        cells = {key: row.chances[known[name]] for key, row in rows.items()}
    else:
        cells = {(*key, value): chance for key, row in rows.items() for value, chance in enumerate(row.chances)}
    return ConditionalFactor(
        variable=name, scope=scope, cells=cells, heads=(name,), tails=tuple(parents), is_probability=True, rows=rows
    )


def _hedged_root(kb: RuleBase, answers: Answers, name: str) -> HedgeFactor:
    """P(v) becomes certainty(v) + doubt × prior(v)."""
    certainties, doubt = _certainties_and_doubt(answers, name)
    cells: dict[Combination, Expression] = {}
    for value, prior in enumerate(kb.prior(name)):
        share = doubt * number(prior)
        cells[(value,)] = certainties[value] + share if value in certainties else share
    return HedgeFactor(variable=name, scope=(name,), cells=cells, heads=(name,), with_prior=True)


def _hedge(kb: RuleBase, answers: Answers, name: str, before: WorkedPosterior) -> HedgeFactor:
    """The weight of a value v is doubt + certainty(v) / P(v), where P(v) is its probability before any answer."""
    certainties, doubt = _certainties_and_doubt(answers, name)
    cells: dict[Combination, Expression] = {(value,): doubt for value in range(len(kb.variables[name].values))}
    for value, certainty in certainties.items():
        chance = before.probability((value,))
        if not chance.value:  # too small to come through a subtraction from 1
            raise TooLongToWork
        cells[(value,)] = doubt + certainty / chance.result
    return HedgeFactor(variable=name, scope=(name,), cells=cells, with_prior=False)


def _certainties_and_doubt(answers: Answers, name: str) -> tuple[dict[int, Expression], Expression]:
    certainties = {value: number(certainty) for value, certainty in answers[name].certainties}
    doubt = ONE - sum_of(certainties.values())
    return certainties, doubt if doubt.value > 1e-12 else replace(doubt, value=0.0)


def _shortened(
    kb: RuleBase, factors: Sequence[WorkedFactor], targets: Sequence[str], wanted: Combination | None, every_row: bool
) -> tuple[Sequence[WorkedFactor], Sequence[PartialWorld]]:
    """The factors once enough variables are summed out for a short joint table, and the values in its rows."""
    chosen = dict(zip(targets, wanted, strict=True)) if wanted else {}
    fixed = {} if every_row else chosen
    terms = 0
    while hidden := [name for name in joint_scope(factors) if name not in targets]:
        worlds = _possible_worlds(kb, factors, fixed)
        short = len(worlds) <= FEW_ROWS or len(worlds) * len(factors) <= FEW_FIGURES
        # A probability of 0 has no row to show for itself, so it is summed until its zero stands in the table.
        if short and any(chosen.items() <= world.items() for world in worlds):
            return factors, sorted(worlds, key=lambda world: _key(world, targets))
        name = min(hidden, key=lambda name: cell_count(kb, joint_scope(_reading(factors, name))))
        parts = _reading(factors, name)
        terms += cell_count(kb, joint_scope(parts))
        if terms > MOST_CELLS_IN_ALL:
            raise TooLongToWork
        summed = summed_out(kb, parts, name)
        summed.is_probability = _is_probability(kb, summed)
        last = parts[-1]
        factors = [summed if factor is last else factor for factor in factors if factor is last or factor not in parts]
    return factors, [fixed] if fixed else list(combinations(kb, targets))


def _reading(factors: Sequence[WorkedFactor], name: str) -> list[WorkedFactor]:
    return [factor for factor in factors if name in factor.scope]


def _possible_worlds(kb: RuleBase, factors: Sequence[WorkedFactor], fixed: PartialWorld) -> list[PartialWorld]:
    """The values of the factors' variables at which no factor is 0. Empty if there are too many to look through."""
    worlds: list[PartialWorld] = [fixed]
    for factor in factors:
        more = list(combinations(kb, [name for name in factor.scope if name not in worlds[0]]))
        grown = ({**world, **values} for world in worlds for values in more)
        worlds = [world for world in grown if factor.at(world).value]
        if not 0 < len(worlds) <= MOST_CELLS:
            return []
    return worlds


def _is_probability(kb: RuleBase, summed: SummedFactor) -> bool:
    """Whether a sum is P(heads | tails), as it is unless it holds weights, or a tail descends from a head."""
    if not all(part.is_probability for part in summed.parts):
        return False
    heads = [*summed.heads, *(each.variable for each in _sums_below(summed))]
    return reachable(kb.parents, summed.tails).isdisjoint(heads)


def _sums_below(factor: WorkedFactor) -> Iterator[SummedFactor]:
    """The sums that went into a factor, each after its parts, and the factor itself if it is one."""
    if isinstance(factor, SummedFactor):
        for part in factor.parts:
            yield from _sums_below(part)
        yield factor


def _key(values: PartialWorld, names: Sequence[str]) -> Combination:
    return tuple(values[name] for name in names)
