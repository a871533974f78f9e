"""One row of a variable's conditional distribution, as calculations. `cpd.py` says what the rules mean."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dubio.model.conditions import Condition, evaluate
from dubio.model.rules import Rule
from dubio.model.tables import DenseTable, RowTable
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.probability.cpd import rule_groups
from dubio.reasoners.probability.worked.limits import MOST_OUTCOMES, TooLongToWork
from dubio.support.expressions import ONE, ZERO, Expression, number, product_of, sum_of

PartialWorld = Mapping[str, int]  # the values of some variables


class WorkedRow(NamedTuple):
    """P(variable | its parents' values)."""

    chances: Sequence[Expression]  # of each value
    rules: Sequence[Rule] = ()  # those whose conditions hold
    left: Mapping[frozenset[int], Expression] = {}  # if worked apart: the chance that the rules leave just these values
    clash: bool = False  # whether strict rules leave no value, so that the prior holds


def worked_row(variable: Variable, prior: Sequence[float], rules: Sequence[Rule], parents: PartialWorld) -> WorkedRow:
    """The variable's distribution, from its table or else from its prior and rules. May raise `TooLongToWork`."""
    table = variable.table
    if isinstance(table, DenseTable):
        return WorkedRow(list(map(number, table.p[tuple(parents[name] for name in table.parents)].tolist())))
    if isinstance(table, RowTable):
        row = next((row for row in table.rows if _holds(row.when, parents)), table.rows[-1])
        return WorkedRow(list(map(number, row.p)))
    applying = [rule for rule in rules if _holds(rule.body, parents)]
    if not applying:
        return WorkedRow(list(map(number, prior)))
    if is_noisy_or(variable, applying):
        return WorkedRow(_noisy_or(prior[YES], applying), applying)
    return _by_outcomes(variable, prior, applying)


def is_noisy_or(variable: Variable, rules: Sequence[Rule]) -> bool:
    """Whether the variable is yes/no, and all of these rules are for it."""
    return variable.yes_no and all(YES in rule.conclusion.values for rule in rules)


def _holds(condition: Condition, values: PartialWorld) -> bool:
    return evaluate(condition, lambda literal: values[literal.variable] in literal.values, all, any)


def _noisy_or(leak: float, rules: Sequence[Rule]) -> list[Expression]:
    strengths = [rule.strength for rule in rules]
    if 1 in strengths:
        return [ONE, ZERO]
    chances = [leak, *strengths] if leak else strengths
    return [_any_fires(chances), _none_fires(chances)]


def _none_fires(chances: Sequence[float]) -> Expression:
    return product_of(ONE - number(chance) for chance in chances)


def _any_fires(chances: Sequence[float]) -> Expression:
    return number(chances[0]) if len(chances) == 1 else ONE - _none_fires(chances)


def _by_outcomes(variable: Variable, prior: Sequence[float], rules: Sequence[Rule]) -> WorkedRow:
    """Each value's share of the outcomes that leave it, over the chance of all the outcomes that leave any value."""
    outcomes, some_discarded = _outcomes(variable, rules)
    if not outcomes:
        return WorkedRow(list(map(number, prior)), rules, clash=True)
    worked_apart = len(rules) > 1
    left = {values: sum_of(chance for own, chance in outcomes if own == values) for values, _ in outcomes}
    carried = {values: chance.result if worked_apart else chance for values, chance in left.items()}
    chances = []
    for value in range(len(prior)):
        drawn = (_drawn(chance, prior, values, value) for values, chance in carried.items() if value in values)
        weight = sum_of(term for term in drawn if term.value)
        total = sum_of(carried.values())
        chances.append(weight / total if some_discarded and weight.value and total.value else weight)
    return WorkedRow(chances, rules, left if worked_apart else {})


def _outcomes(variable: Variable, rules: Sequence[Rule]) -> tuple[list[tuple[frozenset[int], Expression]], bool]:
    """The values left by each way in which the rules may fire, with its chance; and whether any way leaves none."""
    groups = rule_groups(variable, rules)
    preventers = [rule for group, own in groups.items() if group.prevents for rule in own]
    others = [rule for group, own in groups.items() if not group.prevents for rule in own]
    everything = frozenset(range(len(variable.values)))
    branches: list[tuple[frozenset[int], list[Expression], list[Rule]]] = [(everything, [], others)]
    if strengths := [rule.strength for rule in preventers]:
        uncancelled = [rule for rule in others if rule.strength == 1 and YES in rule.conclusion.values]
        branches = [
            (frozenset([NO]), [_any_fires(strengths)], uncancelled),
            (everything, [_none_fires(strengths)], others),
        ]
    outcomes, some_discarded = [], False
    for start, factors, remaining in branches:
        ways = [(start, factors)]
        for allowed, own in _strengths_by_conclusion(remaining).items():
            fired = [(values & allowed, [*so_far, _any_fires(own)]) for values, so_far in ways]
            quiet = [(values, [*so_far, _none_fires(own)]) for values, so_far in ways]
            some_discarded = some_discarded or not all(values for values, _ in fired)
            ways = [(values, so_far) for values, so_far in fired + quiet if values and so_far[-1].value]
            if len(ways) > MOST_OUTCOMES:
                raise TooLongToWork
        outcomes += [(values, product_of(so_far)) for values, so_far in ways]
    return [(values, chance) for values, chance in outcomes if chance.value], some_discarded


def _strengths_by_conclusion(rules: Sequence[Rule]) -> dict[frozenset[int], list[float]]:
    strengths: dict[frozenset[int], list[float]] = {}
    for rule in rules:
        strengths.setdefault(frozenset(rule.conclusion.values), []).append(rule.strength)
    return strengths


def _drawn(chance: Expression, prior: Sequence[float], left: frozenset[int], value: int) -> Expression:
    """The chance that these values are left, and that the prior then picks this one among them."""
    if len(left) == 1:
        return chance
    if len(left) == len(prior):
        return chance * number(prior[value])
    likely = [number(prior[other]) for other in sorted(left) if prior[other]]
    if not likely:
        return chance / number(len(left))
    return chance * number(prior[value]) / sum_of(likely) if prior[value] else ZERO
