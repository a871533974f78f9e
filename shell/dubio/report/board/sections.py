"""The worked arithmetic as sections of *How?* and *Why?*."""

from collections.abc import Callable, Sequence
from functools import partial

from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Heading, Paragraph
from dubio.reasoners.problem import Problem
from dubio.report.board.entropy import worked_bits
from dubio.report.board.information_value import worked_value
from dubio.report.board.probability import NotDerived, worked_probability


def probability_section(snapshot: Snapshot, name: str, value: int) -> list[Block]:
    """One probability step by step, or a line on why it is not. Empty where there is no probability."""
    return _section("The probability, step by step", partial(worked_probability, snapshot, name, value))


def question_sections(snapshot: Snapshot, question: Question) -> list[Block]:
    """A question's bits and, where there are utilities, its value, each step by step or with a line on why not."""
    blocks = []
    if question.bits or question.vpi:
        blocks += _section("The bits, step by step", partial(worked_bits, snapshot, question))
    if question.vpi is not None:
        blocks += _section("The value of the information, step by step", partial(worked_value, snapshot, question))
    return blocks


def _section(heading: str, work: Callable[[], Sequence[Block]]) -> list[Block]:
    try:
        return [Heading(heading), *work()]
    except NotDerived as reason:
        return [Paragraph(str(reason))]
    except Problem:  # the reasoner's own account tells of it
        return []
