"""A question's bits, worked on the board: each hypothesis' entropy before the answer, and after it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Grid, Heading, Item, Outline, Paragraph
from dubio.model.tables import Array
from dubio.model.variables import YES
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.worked.calibrated import worked_calibration
from dubio.reasoners.probability.worked.derivation import derive
from dubio.reasoners.probability.worked.factors import cell_count
from dubio.reasoners.probability.worked.limits import TooLongToWork
from dubio.report.board.notation import Notation, probability_text
from dubio.report.board.probability import CONVENTIONS, NotDerived, answers_word, require_match
from dubio.report.board.steps import Board, within_limit
from dubio.support.expressions import Expression, as_amount, carried_amount, difference, entropy_of, number, sum_of
from dubio.support.wording import figure

_MOST_CELLS = 64  # of the joint distributions of the question with each hypothesis, in all
_OPENING = "H is entropy, in bits. log2(x) is ln(x) / ln(2)."
_TOO_LONG = "The arithmetic of the bits is too long for the board."


def worked_bits(snapshot: Snapshot, question: Question) -> Sequence[Block]:
    """The steps to a question's bits and to its bits over cost. Raises `NotDerived`, or the model's `Problem`."""
    joints = _joints(snapshot, question.variable)
    entropies = {name: _EntropySteps(snapshot, name, question.variable, joint) for name, joint in joints.items()}
    if not question.exact:
        raise NotDerived("The bits are an estimate, so no arithmetic leads to them.")
    require_match(snapshot, sum(each.bits for each in entropies.values()), question.bits or 0.0, margin=1e-7)
    with suppress(TooLongToWork, NotDerived):
        return within_limit(_blocks(snapshot, question, entropies, Board(snapshot.posterior().network)))
    try:
        return within_limit(_blocks(snapshot, question, entropies, None))
    except TooLongToWork:
        raise NotDerived(_TOO_LONG) from None


def _joints(snapshot: Snapshot, question: str) -> dict[str, Array]:
    """P(hypothesis, question), for each hypothesis that the answer can move."""
    posterior = snapshot.posterior()
    kb, evidence = posterior.network, posterior.evidence
    if kb.calibration:
        evidence = {kb.calibration.hypothesis: np.ones(2), **evidence}
    connected = relevance(kb.parents, [question], evidence, certain_values(evidence), kb.hypotheses).connected
    names = [name for name in kb.hypotheses if name in connected]
    if sum(cell_count(kb, [name, question]) for name in names) > _MOST_CELLS:
        raise NotDerived(_TOO_LONG)
    joints = {name: joint.T for name, joint in posterior.pairs(question, names).items()}
    return {name: p for name, p in joints.items() if not np.allclose(p, np.outer(p.sum(1), p.sum(0)), 1e-9, 1e-15)}


class _EntropySteps:
    """What an answer is expected to remove from one hypothesis' entropy, given their joint distribution."""

    def __init__(self, snapshot: Snapshot, name: str, question: str, joint: Array) -> None:
        self.joint = joint
        self._name = name
        self._question = question
        self._notation = Notation(snapshot.posterior().network, {})
        self._given = answers_word(snapshot)
        self._chances = {answer: _sum(column) for answer, column in enumerate(joint.T) if column.any()}
        before = entropy_of(joint.sum(1).tolist())
        after = {a: entropy_of((joint[:, a] / chance.value).tolist()) for a, chance in self._chances.items()}
        expected = sum_of(chance.result * carried_amount(after[answer]) for answer, chance in self._chances.items())
        self._before = as_amount(before)
        self._after = {answer: as_amount(own) for answer, own in after.items()}
        self._expected = as_amount(expected)
        self.bits = before.value - expected.value
        self.removed = difference(before, expected)

    def outline(self) -> Outline:
        name = self._notation.name(self._name)
        now = [self._line(value, self._given, _sum(self.joint[value])) for value in self._values_shown(self.joint)]
        items = [Item("Before the answer", [*now, Item(f"H({name}) = {self._before.equation}")])]
        if self._name == self._question:
            items.append(Item("The answer settles it, and so leaves an entropy of 0"))
        else:
            items += map(self._after_item, self._chances)
            items.append(Item(f"Expected H afterwards = {self._expected.equation}"))
        return Outline([*items, Item(f"Bits on {name} = {self.removed.equation}")])

    def joint_grid(self) -> Grid:
        answers = [self._notation.value(self._question, answer) for answer in range(self.joint.shape[1])]
        rows = [[self._notation.value(self._name, v), *map(figure, row.tolist())] for v, row in enumerate(self.joint)]
        return Grid(["", *answers], rows)

    def _after_item(self, answer: int) -> Item:
        said, chance, column = (
            self._notation.value(self._question, answer),
            self._chances[answer],
            self.joint[:, answer],
        )
        lines = [Item(f"{probability_text([said], self._given)} = {chance.equation}")]
        for value in self._values_shown(column):
            lines.append(self._line(value, [said, *self._given], number(float(column[value])) / chance.result))
        lines.append(Item(f"H({self._notation.name(self._name)} | {said}) = {self._after[answer].equation}"))
        return Item(self._notation.if_answered(self._question, answer), lines)

    def _values_shown(self, weights: Array) -> list[int]:
        if self._notation.kb.variables[self._name].yes_no:
            return [YES]
        return [value for value, own in enumerate(weights) if own.any()]

    def _line(self, value: int, given: Sequence[str], chance: Expression) -> Item:
        return Item(f"{probability_text([self._notation.value(self._name, value)], given)} = {chance.equation}")


def _sum(cells: Array) -> Expression:
    return sum_of(number(cell) for cell in cells.tolist() if cell)


def _blocks(
    snapshot: Snapshot, question: Question, entropies: dict[str, _EntropySteps], board: Board | None
) -> Iterator[Block]:
    """The whole working. Without a `board` the joint distributions are stated, and not derived."""
    yield Paragraph(f"{_OPENING} {CONVENTIONS}")
    for name, steps in entropies.items():
        if len(entropies) > 1:
            yield Heading(f"What it tells about {snapshot.kb.variables[name].title}")
        if board:
            yield from _derived_joint(snapshot, board, name, question.variable, steps.joint)
        elif name != question.variable:
            yield Paragraph("Their joint probabilities, which would take too long to derive here:")
            yield steps.joint_grid()
        yield steps.outline()
    if len(entropies) > 1:
        yield Heading("In all")
    total = sum_of(steps.removed.result for steps in entropies.values())
    lines = [Item(f"Bits = {total.equation}")] if len(entropies) != 1 else []
    if question.cost:
        lines.append(Item(f"Bits over cost = {(total.result / number(question.cost)).equation}"))
    if lines:
        yield Outline(lines)


def _derived_joint(snapshot: Snapshot, board: Board, name: str, question: str, joint: Array) -> Iterator[Block]:
    posterior = snapshot.posterior()
    targets = list(dict.fromkeys([name, question]))
    calibration = worked_calibration(posterior, snapshot.answers, targets)
    worked = derive(posterior.network, snapshot.answers, targets, weights=calibration and calibration.correction())
    for key in worked.sums:
        require_match(snapshot, worked.probability(key).value, float(joint[key[0], key[-1]]), margin=1e-15)
    if calibration:
        yield from board.calibration(calibration)
    yield from board.derivation(worked, answers_word(snapshot))
