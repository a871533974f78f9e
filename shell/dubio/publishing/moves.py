"""The replies that a page offers at each prompt: where each leads, and how much it deserves to be worked out."""

from collections.abc import Sequence
from typing import NamedTuple

from dubio.consultation.acting.repairs import Fault
from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import Ask, Conclude, Decide, Dialogue, NextStep, Prompt, RepairTried, TryRepair
from dubio.consultation.snapshot import Snapshot, step_number
from dubio.model.answers import Answer, parse_answer
from dubio.model.errors import InputError
from dubio.model.tick_lists import tick_list_lines
from dubio.model.variables import Variable
from dubio.publishing.chances import Chances, Values
from dubio.publishing.positions import Position, StageEnd
from dubio.report.document import offered_values
from dubio.report.repairs import still_broken

UNKNOWN_SHARE = 0.05  # of the questions, those that are answered "don't know"
MOST_STEPS = 5  # of time
# Users also do what no drawn case does. These weights put such replies on the page where many users pass.
_SLIP = 0.001  # shared among all the answers to a question
_OTHER_CHOICE = 0.2  # shared among a decision's choices
_CORRECTION = 0.02  # shared among the other answers to a question that is checked again
_NEXT_STEP = 0.5
# A user whose repair has failed has had some advice, and off the paths gets the list of the other repairs.
_AFTER_FAILURE = 0.05

# The names of moves, by which the page's script looks up where each leads. An answer's name is its `values_key`.
UNKNOWN_KEY = "unknown"
FIXED_KEY = "fixed"
FAILED_KEY = "failed"
NEXT_KEY = "next"
_CHECK_PREFIX = "check "


class Move(NamedTuple):
    """One reply to a prompt."""

    key: str
    to: Position
    chance: float  # that a drawn case gives this reply
    weight: float  # the chance, with an allowance for what users do and drawn cases do not
    remark: str = ""  # what the user is told on making it


class Moves:
    """The moves from one position, at which the consultation stands."""

    def __init__(self, position: Position, consultation: Consultation, chances: Chances) -> None:
        self._position = position
        self._consultation = consultation
        self._snapshot = consultation.snapshot
        self._chances = chances

    def at(self, prompt: Prompt) -> list[Move]:
        """The replies to the prompt that is due, and the corrections to an answer that is in doubt."""
        snapshot = self._snapshot
        match prompt:
            case Ask(variable):
                moves = self._answers(snapshot, asked_together(snapshot, variable))
            case Decide(decision):
                moves = self._choices(decision)
            case TryRepair(fault):
                moves = self._repair_results(fault)
            case Conclude() if snapshot.kb.temporal:
                moves = self._next_step()
            case _:
                moves = []
        if doubtful := snapshot.conclusion().doubtful:
            moves += self._corrections(snapshot.kb.variables[doubtful])
        return moves

    def _answers(self, snapshot: Snapshot, variables: Sequence[Variable]) -> list[Move]:
        outcomes = self._chances.of_answers(snapshot, variables)
        if variables[0].offers_none:
            outcomes.setdefault((offered_values(variables[0])[-1],), 0.0)
        moves = [self._giving(variables, values, chance * (1 - UNKNOWN_SHARE)) for values, chance in outcomes.items()]
        unknown = self._position.with_answers({variable.name: Answer() for variable in variables})
        return _with_allowance([*moves, Move(UNKNOWN_KEY, unknown, UNKNOWN_SHARE, UNKNOWN_SHARE)], _SLIP)

    def _giving(self, variables: Sequence[Variable], values: Values, chance: float) -> Move:
        answers = {variable.name: answer_of(variable, value) for variable, value in zip(variables, values, strict=True)}
        return Move(values_key(values), self._position.with_answers(answers), chance, chance)

    def _corrections(self, variable: Variable) -> list[Move]:
        """The answers to a question that is put again. A drawn case stands by its answer, which needs no move."""
        others = {name: answer for name, answer in self._snapshot.answers.items() if name != variable.name}
        return [
            Move(_CHECK_PREFIX + move.key, move.to, 0.0, move.weight * _CORRECTION)
            for move in self._answers(self._snapshot.supposing(others), [variable])
            if move.to != self._position
        ]

    def _choices(self, decision: Variable) -> list[Move]:
        """A decision's choices. A drawn case takes the best."""
        plan = self._snapshot.plan()
        assert plan is not None
        best = plan.choice(decision.name).best
        values = offered_values(decision)
        moves = [self._giving([decision], (value,), 1.0 if value == best else 0.0) for value in values]
        return _with_allowance(moves, _OTHER_CHOICE)

    def _next_step(self) -> list[Move]:
        """The move to the next step of time, if time can move on. Past the last step of a page, it has no weight."""
        try:
            Dialogue(self._consultation.fork()).reply(NextStep())
        except InputError:
            return []
        to = Position((*self._position.earlier, StageEnd(NextStep(), self._position.answers)))
        return [Move(NEXT_KEY, to, 0.0, _NEXT_STEP if step_number(self._snapshot) < MOST_STEPS else 0.0)]

    def _repair_results(self, fault: Fault) -> list[Move]:
        failure = RepairTried(*fault.named, worked=False)
        after = self._consultation.fork()
        reopened = Dialogue(after).reply(failure).reopened or ()
        works = self._chances.of_repair(self._snapshot, fault, after.snapshot)
        # Once a repair has worked, the page shows that repair alone, so all the paths to it share one state.
        fixed = Position((StageEnd(RepairTried(*fault.named, worked=True)),))
        failed = Position((*self._position.earlier, StageEnd(failure)), tuple(after.answers.items()))
        weight = max(1 - works, _SLIP) * _AFTER_FAILURE
        return [
            Move(FIXED_KEY, fixed, works, works),
            Move(FAILED_KEY, failed, 1 - works, weight, still_broken(after.snapshot, reopened)),
        ]


def asked_together(snapshot: Snapshot, variable: Variable) -> list[Variable]:
    """The variable or, if it is a line of a tick-list, all the lines that are still open."""
    if not variable.group:
        return [variable]
    return [line for line in tick_list_lines(snapshot.kb, variable.group) if line.name not in snapshot.answers]


def values_key(values: Values) -> str:
    return ",".join(map(str, values))


def answer_of(variable: Variable, value: int) -> Answer:
    """The answer that names this value. A band of one number is that number, as it is when the user types it."""
    return parse_answer(variable, variable.values[value]) if variable.range else Answer.certain(value)


def _with_allowance(moves: Sequence[Move], allowance: float) -> list[Move]:
    """The moves, each with an even share of the allowance in its weight."""
    return [move._replace(weight=(1 - allowance) * move.chance + allowance / len(moves)) for move in moves]
