"""The cells of one factor that a derivation uses, under a line that says where they come from."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dubio.model.conditions import variables_in
from dubio.model.document import Item
from dubio.model.hierarchy import KindRule
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.loops.helpers import is_helper
from dubio.reasoners.probability.worked.conditional import is_noisy_or
from dubio.reasoners.probability.worked.factors import (
    Combination,
    ConditionalFactor,
    HedgeFactor,
    SummedFactor,
    WorkedFactor,
)
from dubio.report.board.notation import Notation, probability_text
from dubio.support.wording import figure

_LEAST_ALIKE = 3  # rows with the same numbers, for them to be written once
_NEARLY_CERTAIN = 0.99  # above this, subtracting a rounded figure from 1 would lose too many digits


def factor_item(notation: Notation, factor: WorkedFactor) -> Item:
    """A factor's heading, with a line below it for each cell. A single plain number goes on the heading's line."""
    name = notation.name(factor.variable)
    location = notation.kb.variables[factor.variable].location
    if isinstance(factor, ConditionalFactor):
        heading, lines = _conditional(notation, factor)
        if len(lines) == 1 and not factor.tails:
            return Item(f"{heading}: {lines[0].text}", location=location)
        return Item(heading, lines, location)
    if isinstance(factor, SummedFactor):
        heading = f"Sum over {name} of {notation.product(factor.parts)}"
    elif not isinstance(factor, HedgeFactor):
        heading = f"Calibration's correction to {name}: each weight, over the probability that the rules give"
    elif factor.with_prior:
        heading = f"The hedged answer on {name}: its certainty + its doubt × the prior"
    else:
        heading = f"The hedged answer on {name} weighs each value: its doubt + its certainty / the chance before"
    return Item(heading, [_cell(notation, factor, key) for key in _cells_shown(notation, factor)], location)


def _cell(notation: Notation, factor: WorkedFactor, key: Combination) -> Item:
    return Item(f"{notation.factor(factor, dict(zip(factor.scope, key, strict=True)))} = {factor.cells[key].equation}")


def _cells_shown(notation: Notation, factor: WorkedFactor) -> list[Combination]:
    """The cells that are used, without each P(not x) that is plainly 1 - P(x)."""
    adds_up = factor.is_probability or (isinstance(factor, HedgeFactor) and factor.with_prior)
    head, *others = factor.heads or ("",)
    if not adds_up or others or head not in factor.scope or not notation.kb.variables[head].yes_no:
        return sorted(factor.used)
    place = factor.scope.index(head)

    def follows(key: Combination) -> bool:
        opposite = (*key[:place], YES, *key[place + 1 :])
        if key[place] != NO or opposite not in factor.used:
            return False
        chance = factor.cells[opposite].value
        return chance <= _NEARLY_CERTAIN or abs(float(figure(chance)) - chance) < 1e-15

    return [key for key in sorted(factor.used) if not follows(key)]


def _conditional(notation: Notation, factor: ConditionalFactor) -> tuple[str, list[Item]]:
    """The heading of a variable's own distribution, and below it the rules that apply and then the rows."""
    answered = factor.variable not in factor.scope
    shown: dict[Combination, list[Combination]] = {}  # the cells, by row
    for key in _cells_shown(notation, factor):
        shown.setdefault(key if answered else key[:-1], []).append(key)
    usual = _usual_rows(factor, list(shown))
    if usual:  # "otherwise" must cover nothing else, so every other row is shown in full
        shown = {row: [key for key in factor.cells if key[: len(row)] == row] for row in factor.rows}
        if not answered and notation.kb.variables[factor.variable].yes_no:
            shown = {row: keys[:1] for row, keys in shown.items()}
    rules = list(dict.fromkeys(rule for row in shown for rule in factor.rows[row].rules))
    lines = [Item(_rule_text(notation, rule), location=rule.location) for rule in rules]
    for row, keys in shown.items():
        if row not in usual:
            lines += _row(notation, factor, row, keys)
    for key in shown[usual[0]] if usual else ():
        value = notation.values(factor.heads, {} if answered else {factor.variable: key[-1]})
        lines.append(Item(f"otherwise, {probability_text(value)} = {factor.cells[key].equation}"))
    return _source(notation, factor, rules), lines


def _usual_rows(factor: ConditionalFactor, shown: Sequence[Combination]) -> list[Combination]:
    """The rows that read as most of those shown do, if writing them once saves lines."""
    texts = {key: tuple(c.text for c in row.chances) for key, row in factor.rows.items() if not row.left}
    counts = Counter(texts[row] for row in shown if row in texts)
    if not counts:
        return []
    ((text, count),) = counts.most_common(1)
    usual = [row for row in texts if texts[row] == text and not factor.rows[row].clash]
    return usual if count >= _LEAST_ALIKE and len(factor.rows) - len(usual) < len(shown) - 1 else []


def _row(notation: Notation, factor: ConditionalFactor, row: Combination, keys: list[Combination]) -> Iterator[Item]:
    """The lines for one combination of the parents' values, after the rules' outcomes if those are worked apart."""
    worked = factor.rows[row]
    cells = [_cell(notation, factor, key) for key in keys]
    if worked.clash:
        yield Item("Rules of strength 1 clash here, so the prior holds", cells)
        return
    outcomes = [
        Item(f"They leave {notation.some_values(factor.variable, values)}: {chance.equation}")
        for values, chance in worked.left.items()
    ]
    if outcomes and len(factor.rows) > 1:
        parents = notation.values(factor.scope[: len(row)], dict(zip(factor.scope, row, strict=False)))
        yield Item(f"With {', '.join(parents)}", [*outcomes, *cells])
    else:
        yield from (*outcomes, *cells)


def _source(notation: Notation, factor: ConditionalFactor, rules: Sequence[Rule]) -> str:
    """Where a variable's own distribution comes from."""
    kb, name = notation.kb, notation.name(factor.variable)
    variable, prior = kb.variables[factor.variable], kb.prior(factor.variable)
    assumed = factor.variable in kb.assumed_priors
    if variable.previous:
        return "From the step before"
    if variable.decision:
        return "Not yet decided, and so at even odds"
    if variable.table:
        return f"The table of {name}"
    if not rules:
        source = "Assumed prior" if assumed else "Prior"
        return f"{source} of {name}, since no rule applies" if factor.tails else source
    shared = ". Kinds share the strengths of their causes" if factor.variable in kb.hierarchy else ""
    if is_noisy_or(variable, rules):
        leak = f"{'an assumed' if assumed else 'a'} leak of {figure(prior[YES])}" if prior[YES] else "no leak"
        return f"The noisy-OR for {name}, with {leak}{shared}"
    chances = figure(prior[YES]) if variable.yes_no else ", ".join(map(figure, prior))
    return (
        f"The rules for {name}. Each fires by its strength, and outcomes that leave no value are discarded. "
        f"The {'assumed ' if assumed else ''}prior ({chances}) picks among the values left{shared}"
    )


def _rule_text(notation: Notation, rule: Rule) -> str:
    if isinstance(rule, KindRule):
        return f"{rule.condition} is a kind of {rule.conclusion} (1)"
    claim = rule.claim
    if any(map(is_helper, variables_in(rule.body, rule.conclusion))):
        claim = f"if {notation.condition(rule.body)} then {notation.condition(rule.conclusion)}"
    return f"{rule.id}: {claim} ({figure(rule.strength)})".removeprefix(": ")
