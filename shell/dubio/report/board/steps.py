"""A derivation from its first number to its last, and the limit on how long one may be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from dubio.model.document import Block, Grid, Item, Outline, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.loops.helpers import is_helper
from dubio.reasoners.probability.worked.calibrated import WorkedCalibration
from dubio.reasoners.probability.worked.derivation import WorkedPosterior
from dubio.reasoners.probability.worked.factors import Combination, joint_scope
from dubio.reasoners.probability.worked.limits import TooLongToWork
from dubio.report.board.factors import factor_item
from dubio.report.board.notation import Notation, probability_text
from dubio.support.expressions import Expression, sum_of

MOST_LINES = 200
_UNROLLED = "Rules that run in a circle are unrolled, so that nothing supports itself."
_HELPERS = {  # by the mark in a helper's name
    "alone(": "alone(x) is x with no help from the circle.",
    "works(": "works(r) says that rule r fires if its condition holds.",
    "fires(": "fires(r) says that rule r fires.",
    "stage1(": "stage1(x) is x before any rule reads it.",
    "move(": "move(x) is what the rules that read x do to it.",
    "#": "Each x#n is a further step on the way to x.",
}


def within_limit(blocks: Iterable[Block]) -> list[Block]:
    """The blocks. Raises `TooLongToWork` as soon as they have more lines than a board holds."""
    kept, lines = [], 0
    for block in blocks:
        kept.append(block)
        if isinstance(block, Outline):
            lines += _item_count(block.items)
        elif isinstance(block, Grid):
            lines += len(block.rows)
        if lines > MOST_LINES:
            raise TooLongToWork
    return kept


def _item_count(items: Sequence[Item]) -> int:
    return sum(1 + _item_count(item.children) for item in items)


class Board:
    """Writes derivations one after another. A variable's own numbers are written once."""

    def __init__(self, kb: RuleBase) -> None:
        self._kb = kb
        self._written: list[Item] = []
        self._told_of_helpers = False

    def derivation(self, worked: WorkedPosterior, given: Sequence[str]) -> Iterator[Block]:
        """All the steps. `given` stands to the right of the bar in the results."""
        notation = Notation(self._kb, worked.known)
        for name, earlier in worked.earlier.items():
            yield Paragraph(
                f"The answer on {notation.name(name)} is hedged, so its chance before any answer is needed:"
            )
            yield from self.derivation(earlier, ())
        if worked.earlier:
            yield Paragraph("With the answers:")
        helpers = " ".join(notation.name(factor.variable) for factor in worked.steps if is_helper(factor.variable))
        if helpers and not self._told_of_helpers:
            self._told_of_helpers = True
            yield Paragraph(" ".join([_UNROLLED, *(meaning for mark, meaning in _HELPERS.items() if mark in helpers)]))
        items = [factor_item(notation, factor) for factor in worked.steps if factor.used]
        if new := [item for item in items if item not in self._written]:
            self._written += new
            yield Outline(new)
        only_targets = set(joint_scope(worked.factors)) == set(worked.targets)
        needs_table = len(worked.factors) > 1 or not only_targets
        if needs_table:
            yield from _joint_table(notation, worked)
        rows_are_results = only_targets and len(worked.sums) > 1
        if worked.total is not None or (needs_table and not rows_are_results):
            yield Outline(list(_results(notation, worked, given)))

    def calibration(self, worked: WorkedCalibration) -> Iterator[Block]:
        """The hypothesis with fewer answers and with all, and then the weights that calibration makes of those."""
        assert self._kb.calibration is not None
        notation = Notation(self._kb, {})
        yield Paragraph(f"The base is calibrated: {self._kb.calibration.effect}.")
        between = [('With all but the answers of "no":', ["those"])] * (len(worked.stages) - 2)
        stages = [("Before the answers:", []), *between, ("By the rules alone, with all the answers:", ["all"])]
        for (opening, given), stage in zip(stages, worked.stages, strict=True):
            yield Paragraph(opening)
            yield from self.derivation(stage, given)
        lines = [Item(f"Power = {power.equation}") for power in worked.powers if power.text != power.result.text]
        for value, weight in worked.weights.items():
            lines.append(Item(f"Weight of {notation.value(worked.hypothesis, value)} = {weight.equation}"))
        yield Outline([Item("Calibration raises each change in a probability to a power", lines)])

    def shares(self, name: str, weights: Mapping[int, Expression], value: int) -> Outline:
        """One value's probability as its share of all the weights."""
        total = sum_of(weight.result for weight in weights.values())
        label = probability_text([Notation(self._kb, {}).value(name, value)], ["answers"])
        share = weights[value].result / total.result
        return Outline([Item(f"All the weights: {total.equation}"), Item(f"{label} = {share.equation}")])


def _joint_table(notation: Notation, worked: WorkedPosterior) -> Iterator[Block]:
    names = list(dict.fromkeys([*worked.targets, *joint_scope(worked.factors)]))
    yield Paragraph(f"Multiply {notation.product(worked.factors)}:")
    rows = [[", ".join(notation.values(names, row.values)), row.weight.equation] for row in worked.rows]
    yield Grid(["Case", "Product"], rows)


def _results(notation: Notation, worked: WorkedPosterior, given: Sequence[str]) -> Iterator[Item]:
    """The sums of the joint table's rows and, where the answers call for it, Bayes' rule."""

    def values(key: Combination) -> list[str]:
        return notation.values(worked.targets, dict(zip(worked.targets, key, strict=True)))

    if worked.total is not None:
        for key, own in worked.sums.items():
            if own.text != own.result.text:
                yield Item(f"The cases with {', '.join(values(key))}: {own.equation}")
        if len(worked.sums) > 1:
            yield Item(f"All the cases: {worked.total.equation}")
        elif worked.rest.text != worked.rest.result.text:
            yield Item(f"The other cases: {worked.rest.equation}")
    opening = "" if worked.total is None else "Bayes' rule: "
    for key in worked.sums:
        yield Item(f"{opening}{probability_text(values(key), given)} = {worked.probability(key).equation}")
