"""The dialogue with the user: which prompt comes next, and what each reply does.

The screen and `--plain` share it. An interface only draws prompts, and turns keys or lines into replies.
A new kind of prompt is a class here, a branch in `Dialogue.prompt` and a drawing in each interface.
A new kind of reply is a class here and a case in `Dialogue.reply`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, assert_never

from dubio.consultation.acting.repairs import Fault
from dubio.consultation.closure import Closure
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.consultation import Consultation
from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.consultation.stopping import StopReason
from dubio.formats.logs.reading import LogReading
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from dubio.model.variables import Variable

# Prompts: what is put to the user.


@dataclass(frozen=True)
class Ask:
    """Asks for a variable's value."""

    variable: Variable
    requested: bool = False  # whether the user chose this question, and not the ranking
    past_verdict: bool = False  # whether it is asked only because the user has gone on


@dataclass(frozen=True)
class Decide:
    """Asks for a decision's choice."""

    decision: Variable


@dataclass(frozen=True)
class TryRepair:
    """Asks the user to repair a fault, and to say whether that worked."""

    fault: Fault
    requested: bool = False  # whether the user chose this repair; if not, it is the recommended one


@dataclass(frozen=True)
class OfferWaysOut:
    """Says that the answers cannot all be right. Each way out names answers whose retraction would do."""

    ways: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Conclude:
    """Gives the verdict."""

    conclusion: Conclusion


@dataclass(frozen=True)
class Settle:
    """Asks which is right, where the lines of a log differ with each other or with the answer given."""

    variable: Variable
    shown: Sequence[Answer]  # by the log, each with its line
    given: Answer | None

    @property
    def replies(self) -> list["Give"]:
        """The reply that takes each of the answers shown and, last, the one that leaves things as they are."""
        return [Give({self.variable.name: answer}) for answer in (*self.shown, self.given)]


@dataclass(frozen=True)
class Closed:
    """Says how the case has ended."""

    closure: Closure


Prompt = Ask | Decide | TryRepair | OfferWaysOut | Conclude | Settle | Closed

# Replies: what the user does. Any reply may follow any prompt.


@dataclass(frozen=True)
class Give:
    """Gives answers, and takes back those that are None, as one step to undo."""

    answers: Mapping[str, Answer | None]


@dataclass(frozen=True)
class Undo:
    """Reverses the last change."""


@dataclass(frozen=True)
class NextStep:
    """Moves time on."""


@dataclass(frozen=True)
class RepairTried:
    """Says whether repairing a fault worked. The value may be left out where the variable has one repair."""

    variable: str
    value: str | None
    worked: bool


@dataclass(frozen=True)
class GoOn:
    """Asks for more questions in place of the verdict, the repair or the decision."""


@dataclass(frozen=True)
class Request:
    """Takes a detour: this prompt comes before the one that is due."""

    prompt: Prompt


@dataclass(frozen=True)
class GoBack:
    """Leaves the detour or, if there is none, returns to the verdict that the user has gone on from."""


@dataclass(frozen=True)
class CheckAgain:
    """Takes a detour to the question whose answer is in doubt."""


@dataclass(frozen=True)
class ChooseLead:
    """Lets this reasoner give the verdict. None leaves the choice to the rule file, or else to Dubio."""

    reasoner: str | None


@dataclass(frozen=True)
class ReadLog:
    """Gives the answers that a log shows: its text, or its file."""

    log: str | Path


@dataclass(frozen=True)
class Close:
    """Records what the fault really was: faults that the base knows, by name, and new ones in any words."""

    faults: Sequence[str]
    new_faults: Sequence[str] = ()
    note: str | None = None  # None keeps that of a case which is closed already
    ticket: str | None = None  # likewise


@dataclass(frozen=True)
class Amend:
    """Replaces a closed case's note or its ticket."""

    note: str | None = None
    ticket: str | None = None


@dataclass(frozen=True)
class Reopen:
    """Makes a closed case an open one."""


Closing = Close | Amend | Reopen
Reply = Give | Undo | NextStep | RepairTried | GoOn | Request | GoBack | CheckAgain | ChooseLead | ReadLog | Closing


class ReplyEffect(NamedTuple):
    """What a reply has done."""

    changed: bool  # whether the consultation must be saved and reasoned about again
    remark: str = ""  # why the reply could do nothing
    reopened: Sequence[str] | None = None  # after a repair that failed: the answers that are open again
    reading: LogReading | None = None  # after a log: what it has answered, and what it has not


@dataclass(frozen=True)
class Appraisal:
    """The results of reasoning on which the next prompt depends."""

    snapshot: Snapshot
    questions: Sequence[Question]
    conclusion: Conclusion

    @property
    def can_go_on(self) -> bool:
        """Whether a question could still be asked."""
        return bool(self.questions) and self.conclusion.reason is not StopReason.FIXED


def appraise(snapshot: Snapshot) -> Appraisal:
    """Ranks the questions and draws the conclusion. This can be slow, and any thread may do it."""
    return Appraisal(snapshot, snapshot.questions(), snapshot.conclusion())


class Dialogue:
    """A consultation, and where the user stands in it: on a detour, past a verdict, or at the prompt that is due."""

    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation
        self._detour: tuple[Snapshot, Prompt] | None = None
        self._passed: Conclusion | None = None  # the conclusion that the user has gone on from
        self._checked: set[tuple[str, Answer]] = set()  # the doubtful answers that the user has looked at again

    @property
    def detour(self) -> Prompt | None:
        """The prompt that the user has requested. It lapses when the answers or the rules change."""
        if self._detour is None:
            return None
        snapshot, prompt = self._detour
        return prompt if snapshot is self.consultation.snapshot else None

    @property
    def can_go_back(self) -> bool:
        return self.detour is not None or self._passed is not None

    def doubtful(self, appraisal: Appraisal) -> str:
        """The variable whose answer the user is invited to check again. Empty if there is none, or if that is done."""
        name = appraisal.conclusion.doubtful
        return name if name and (name, appraisal.snapshot.answers[name]) not in self._checked else ""

    def prompt_without_reasoning(self) -> Prompt | None:
        """The prompt that is due whatever the reasoners say, if there is one."""
        consultation = self.consultation
        if self.detour:
            return self.detour
        if conflicts := conflicts_of(consultation):
            return conflicts[0]
        return Closed(consultation.closure) if consultation.closure else None

    def prompt(self, appraisal: Appraisal) -> Prompt:
        """What to put to the user now, given the appraisal of the present snapshot. It does no reasoning itself."""
        conclusion = appraisal.conclusion
        variables = appraisal.snapshot.kb.variables
        if conclusion.reason is None:
            self._passed = None  # the verdict is in doubt again, so the user is stopped if it comes back
        if due := self.prompt_without_reasoning():
            return due
        past_verdict = self._passed is not None and _same_finding(conclusion, self._passed)
        if appraisal.can_go_on and (conclusion.reason is None or past_verdict):
            return Ask(variables[appraisal.questions[0].variable], past_verdict=past_verdict)
        if conclusion.ways_out:
            return OfferWaysOut(conclusion.ways_out)
        if conclusion.remedy:
            return TryRepair(conclusion.remedy.fault)
        if conclusion.decision:
            return Decide(variables[conclusion.decision])
        return Conclude(conclusion)

    def reply(self, reply: Reply) -> ReplyEffect:
        """Does what the user says. Raises `InputError`, and changes nothing, if the consultation refuses it."""
        match reply:
            case Give(answers):
                self.consultation.update(answers)
                self._detour = None  # even if the answers are those that it had
                return ReplyEffect(changed=True)
            case Undo():
                if not self.consultation.undo():
                    return ReplyEffect(changed=False, remark="There is nothing to undo.")
                return ReplyEffect(changed=True)
            case NextStep():
                self.consultation.next_step()
                self._passed = None
                return ReplyEffect(changed=True)
            case RepairTried(variable, value, worked):
                reopened = self.consultation.tried(variable, value, worked=worked)
                self._passed = None
                return ReplyEffect(changed=True, reopened=None if worked else reopened)
            case ChooseLead(reasoner):
                self.consultation.choose_lead(reasoner)
                self._passed = None
                return ReplyEffect(changed=True)
            case ReadLog(log):
                reading = self.consultation.read_log(log)
                self._detour = None
                return ReplyEffect(changed=bool(reading.answers or reading.conflicts), reading=reading)
            case Close() | Amend() | Reopen():
                self._record(reply)
                self._detour = None
                return ReplyEffect(changed=True)
            case CheckAgain():
                return self._check_again()
            case GoOn():
                conclusion = self.consultation.conclusion()
                if conclusion.reason is not None and self.consultation.questions():
                    self._passed = conclusion
                    self._detour = None
            case Request(prompt):
                self._detour = self.consultation.snapshot, prompt
            case GoBack():
                if self.detour is None:
                    self._passed = None
                self._detour = None
            case _:
                assert_never(reply)
        return ReplyEffect(changed=False)

    def _record(self, reply: Closing) -> None:
        consultation = self.consultation
        match reply:
            case Close(faults, new_faults, note, ticket):
                consultation.close(faults, new_faults, note=note, ticket=ticket)
            case Amend(note, ticket):
                consultation.amend(note=note, ticket=ticket)
            case Reopen():
                consultation.reopen()

    def _check_again(self) -> ReplyEffect:
        snapshot = self.consultation.snapshot
        name = snapshot.conclusion().doubtful
        if not name:
            return ReplyEffect(changed=False, remark="No answer is in doubt.")
        self._checked.add((name, snapshot.answers[name]))
        return self.reply(request(snapshot.kb.variables[name]))


def request(variable: Variable) -> Request:
    """The reply that turns to this variable's question, or to its choice if it is a decision."""
    return Request(Decide(variable) if variable.decision else Ask(variable, requested=True))


def conflicts_of(consultation: Consultation) -> list[Settle]:
    """A prompt for each conflict that a log has raised, and that no answer has settled since."""
    variables, answers = consultation.kb.variables, consultation.answers
    return [Settle(variables[name], shown, answers.get(name)) for name, shown in consultation.conflicts.items()]


def parse_move(consultation: Consultation, line: str) -> NextStep | RepairTried:
    """Reads `next`, `tried FAULT` or `fixed FAULT`. Without a fault, the last two mean the recommended repair."""
    word, _, fault = line.strip().partition(" ")
    if word.lower() == "next":
        return NextStep()
    variable, _, value = fault.strip().partition("=")
    if not variable:
        remedy = consultation.conclusion().remedy
        if remedy is None:
            raise InputError(f"no repair is recommended; name the fault, as in `{word} FAULT`")
        variable, value = remedy.fault.named
    return RepairTried(variable, value or None, worked=word.lower() == "fixed")


def _same_finding(one: Conclusion, other: Conclusion) -> bool:
    """Whether both name the same hypotheses. Impossible answers name none, but are news after any verdict."""
    if StopReason.IMPOSSIBLE_ANSWERS in (one.reason, other.reason):
        return one.reason is other.reason
    return one.finding == other.finding
