"""One probability, worked on the board."""

import math
from collections.abc import Iterator, Sequence

from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Paragraph
from dubio.reasoners.probability.worked.calibrated import worked_calibration
from dubio.reasoners.probability.worked.derivation import derive
from dubio.reasoners.probability.worked.limits import TooLongToWork
from dubio.report.board.steps import Board, within_limit
from dubio.support.wording import listing

CONVENTIONS = "P(not x) is 1 - P(x), terms that are 0 are left out, and figures are rounded."


class NotDerived(Exception):
    """There are no steps to show. The message says why, in one line."""


def worked_probability(snapshot: Snapshot, name: str, value: int) -> Sequence[Block]:
    """The steps from the base's numbers to one probability. Raises `NotDerived`, or the model's `Problem`."""
    if name in snapshot.answers and snapshot.answers[name].value is not None:
        raise NotDerived("It was answered for certain, so there is nothing to work out.")
    shown = float(snapshot.posterior().marginals([name])[name][value])
    try:
        blocks, result = _steps(snapshot, name, value)
    except TooLongToWork:
        raise NotDerived("The arithmetic is too long for the board.") from None
    require_match(snapshot, result, shown)
    return blocks


def require_match(snapshot: Snapshot, result: float, shown: float, margin: float = 0.0) -> None:
    """Raises `NotDerived` unless the steps come to the number that is shown elsewhere."""
    if not snapshot.exact:
        raise NotDerived("This figure rests on sampling, so no arithmetic leads to it.")
    if not math.isclose(result, shown, rel_tol=1e-6, abs_tol=margin):
        raise NotDerived("This figure cannot be worked out in steps on a calculator.")


def answers_word(snapshot: Snapshot) -> list[str]:
    """What stands to the right of the bar in a probability that is given the answers: nothing, if there are none."""
    return ["answers"] if any(not answer.unknown for answer in snapshot.answers.values()) else []


def _steps(snapshot: Snapshot, name: str, value: int) -> tuple[list[Block], float]:
    posterior = snapshot.posterior()
    board = Board(posterior.network)
    calibration = worked_calibration(posterior, snapshot.answers, [name])
    blocks = list(board.calibration(calibration)) if calibration else []
    if calibration and calibration.hypothesis == name:
        worked = calibration.stages[-1]
        result = calibration.weights[value].value / sum(weight.value for weight in calibration.weights.values())
        blocks.append(board.shares(name, calibration.weights, value))
    else:
        worked = derive(posterior.network, snapshot.answers, [name], (value,), calibration and calibration.correction())
        result = worked.probability((value,)).value
        blocks += board.derivation(worked, answers_word(snapshot))
    used = [*worked.used_answers, *(calibration.stages[-1].used_answers if calibration else ())]
    return within_limit([Paragraph(" ".join([*_left_out(snapshot, used), CONVENTIONS])), *blocks]), result


def _left_out(snapshot: Snapshot, used: Sequence[str]) -> Iterator[str]:
    unused = [name for name, answer in snapshot.answers.items() if not answer.unknown and name not in used]
    if unused:
        yield f"The {'answer' if len(unused) == 1 else 'answers'} on {listing(unused, most=4)} cannot change it here."
