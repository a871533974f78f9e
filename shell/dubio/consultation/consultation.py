"""A consultation: the answers so far, with the repairs tried and the steps of time gone by."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO, NamedTuple, Self

from dubio.consultation.acting import repairs, time
from dubio.consultation.acting.decisions import pending_decisions
from dubio.consultation.closure import Closure, KnownFaults, TrueFault
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.history import Stage, StageRecord, Written, latest_first, repairs_tried
from dubio.consultation.lead import marginals_if_any
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.formats.files import refuse
from dubio.formats.loading import load
from dubio.formats.logs.reading import LogReading, read_log
from dubio.model.answers import Answer, Answers, Typed, TypedCertainty, parse_answer
from dubio.model.errors import InputError
from dubio.model.none_of_these import with_none
from dubio.model.rulebase import RuleBase
from dubio.model.tick_lists import parse_ticks, tick_list_lines
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Beliefs
from dubio.reasoners.context import Options
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.reasoners.registry import choose
from dubio.support.wording import listing

Conflicts = Mapping[str, Sequence[Answer]]  # by variable: what the lines of a log show of it


class _Change(NamedTuple):
    """What undoing one change puts back."""

    answers: Mapping[str, Answer | None]
    conflicts: Conflicts
    closure: Closure | None


class Consultation:
    """Answers go in, in any order; beliefs and questions come out, computed when asked for."""

    def __init__(
        self,
        kb: RuleBase | str | Path | Mapping[str, Any],
        reasoners: Iterable[str] | None = None,
        *,
        method: str = "auto",
        derived: str = "mycin",
        lead: str | None = None,
    ) -> None:
        """`kb` is a base, or whatever `load` takes."""
        self.base = kb if isinstance(kb, RuleBase) else load(kb)  # as loaded
        chosen = usual_reasoners(self.base) if reasoners is None else reasoners
        self._panel = Panel(self.base, choose(chosen), Options(method, derived, lead))
        self.unfit: Written = {}  # answers for which the base, since edited, has no place; they return if it does
        self._answers: dict[str, Answer] = dict(self.base.given)
        self._undo: list[_Change | Stage] = []
        self._snapshot: Snapshot | None = None
        self._by_bits = False
        self.closure: Closure | None = None  # what the fault really was, once the case is closed
        self.conflicts: Conflicts = {}  # that logs have raised, until each is settled by an answer

    @property
    def panel(self) -> Panel:
        """The reasoners, compiled for the base in force."""
        return self._panel.admitting(self._answers)

    @property
    def kb(self) -> RuleBase:
        """The base in force, into which earlier steps of time, failed repairs and "none of these" are compiled."""
        return self.panel.kb

    @property
    def snapshot(self) -> Snapshot:
        """The present answers and all that follows from them. Each change makes a new one."""
        if self._snapshot is None:
            self._snapshot = Snapshot(self.panel, MappingProxyType(self._answers.copy()), self._by_bits)
        return self._snapshot

    @property
    def answers(self) -> Answers:
        return self.snapshot.answers

    def fork(self) -> Self:
        """A consultation that goes on from here on its own, with nothing to undo. The compiled reasoners are shared."""
        fork = copy.copy(self)
        fork._answers = dict(self._answers)
        fork._undo = []
        fork._snapshot = None
        return fork

    def answer(
        self,
        variable: str,
        value: Typed | Mapping[str, TypedCertainty] | Iterable[str] | None,
        certainty: TypedCertainty = 1.0,
    ) -> None:
        """Gives or changes an answer: a value, a number, a mapping from values to certainties, or "unknown".

        A tick-list takes the values that hold.
        """
        if lines := self._tick_list(variable):
            if certainty != 1 or isinstance(value, Mapping) or not isinstance(value, Iterable | None):
                raise InputError(f"'{variable}' is a tick-list; list the values that hold, or answer '{lines[0].name}'")
            self.update(parse_ticks(lines, value))
            return
        found = self.kb.variable(variable)
        if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
            raise InputError(f"'{found.name}' takes one value, or a mapping from values to certainties")
        self.update({found.name: parse_answer(found, value, certainty)})

    def retract(self, variable: str) -> None:
        """Takes an answer back, or all those of a tick-list."""
        self.update({each.name: None for each in self._tick_list(variable) or [self.kb.variable(variable)]})

    def update(self, changes: Mapping[str, Answer | None]) -> None:
        """Gives several answers as one step of undo. None takes one back."""
        for name, answer in changes.items():
            if self.kb.variables[name].decision and answer and not answer.unknown and answer.value is None:
                raise InputError(f"'{name}' is a decision, and cannot be hedged; choose one value")
        unsettled = {name: shown for name, shown in self.conflicts.items() if name not in changes}
        self._change(_Change(changes, unsettled, self.closure))

    def read_log(self, log: str | Path | BinaryIO) -> LogReading:
        """Gives the answers that a log shows, as one step of undo. The log is its text, its path or a binary stream.

        A question on which its lines differ, with each other or with an answer given, joins `conflicts` instead.
        Returns the new answers, those conflicts, and the lines whose numbers fit no answer.
        """
        if not self.base.has_phrases:
            raise InputError("no question here has `match:` phrases, so a log can answer none")
        reading = _reading_of(self.base, log)
        answers, conflicts = {}, dict(reading.conflicts)
        for name, answer in reading.answers.items():
            given = self._answers.get(name)
            if given is None or given.unknown:
                answers[name] = answer
            elif given.value != answer.value:
                conflicts[name] = (answer,)
        unsettled = {name: shown for name, shown in self.conflicts.items() if name not in answers}
        self._change(_Change(answers, unsettled | conflicts, self.closure))
        return LogReading(answers, conflicts, reading.misfits)

    def quotes(self) -> dict[str, str]:
        """For each answer that a log has given, the line that showed it."""
        return {name: answer.quote for name, answer in self._answers.items() if answer.quote}

    def undo(self) -> bool:
        """Reverses the last change, and says whether there was one."""
        if not self._undo:
            return False
        last = self._undo.pop()
        if isinstance(last, Stage):
            self._enter(last.before, last.answers)
            self.unfit = {name: given for name, given in last.record.answers.items() if name not in last.answers}
        else:
            self._apply(last)
        return True

    def next_step(self) -> None:
        """Moves time on. What the answers tell of the future is kept, and the questions open again."""
        if not self.base.temporal:
            raise InputError("these rules have no steps of time: none of them says `previous`")
        remembered = {variable.previous for variable in self.base.variables.values()}
        if undecided := [name for name in pending_decisions(self.kb, self._answers) if name in remembered]:
            raise InputError(f"the next step depends on {listing(undecided)}; decide that first")
        try:
            posterior, probabilities = self.snapshot.posterior(), self.snapshot.probabilities()
            carried = time.carry(self._with_none_as(self.kb.variables.values()), posterior)
        except Problem as problem:
            raise InputError(f"time cannot move on: {problem}") from None
        stage = self._ending(StageRecord(self.written(), quotes=self.quotes()))
        sampled = stage.approximate or not posterior.exact
        stage = replace(stage, steps=stage.steps + 1, carried=carried, probabilities=probabilities, approximate=sampled)
        self._end(stage, {})

    def tried(self, variable: str, value: str | None = None, *, worked: bool = False) -> Sequence[str]:
        """Records a repair. If it did not work, returns the answers that it may have changed, which are open again."""
        if self.base.temporal:
            raise InputError("in rules with steps of time, make the repair a decision")
        fault = repairs.fault_named(self.base, variable, value)
        stage = replace(self._ending(StageRecord(self.written(), fault.named, worked, self.quotes())), fault=fault)
        if worked:
            self._end(stage, {**self._answers, fault.variable.name: Answer.certain(fault.repair.value)})
            return []
        stale = repairs.reopened(self.kb, self._answers, fault)
        _, known = repairs.after_failures(self.base, repairs_tried(stage))
        standing = {name: answer for name, answer in self._answers.items() if name not in stale}
        self._end(stage, standing | known)
        return [name for name in stale if name not in known]

    def known_faults(self) -> KnownFaults:
        """The faults that the base knows, with which the case can be closed."""
        return KnownFaults(self.kb, marginals_if_any(self.panel, {}))

    def fixed_fault(self) -> TrueFault | None:
        """The fault whose repair has worked, if one has. That is what the case would be closed with."""
        fault = next((stage.fault for stage in latest_first(self.panel.past) if stage.record.worked), None)
        return TrueFault(*fault.named, fault.label) if fault else None

    def close(
        self,
        faults: str | Iterable[str],
        new_faults: str | Iterable[str] = (),
        *,
        note: str | None = None,
        ticket: str | None = None,
    ) -> Closure:
        """Records what the fault really was, in place of any earlier record. With no fault at all, nothing was wrong.

        `faults` are names or labels that the base knows, and `new_faults` are those that it lacks, in any words.
        A case that is closed again keeps its note and its ticket, unless others are given.
        """
        if note is None:
            note = self.closure.note if self.closure else ""
        if ticket is None:
            ticket = self.closure.ticket if self.closure else ""
        closure = self.known_faults().closure(_several(faults), _several(new_faults), note, ticket)
        self._change(_Change({}, {}, closure))
        return closure

    def amend(self, *, note: str | None = None, ticket: str | None = None) -> None:
        """Replaces a closed case's note or its ticket. Its faults and its time stay."""
        if self.closure is None:
            raise InputError("the case is still open; close it first")
        texts = {"note": note, "ticket": ticket}
        changes: dict[str, Any] = {key: text.strip() for key, text in texts.items() if text is not None}
        self._change(_Change({}, self.conflicts, replace(self.closure, **changes)))

    def reopen(self) -> None:
        """Makes a closed case an open one. The answers stay."""
        self._change(_Change({}, self.conflicts, None))

    def rank_by_bits(self, on: bool) -> None:
        """In a file with utilities, ranks and stops by entropy rather than by the value of information."""
        self._by_bits = on
        self._snapshot = None

    def choose_lead(self, reasoner: str | None) -> None:
        """Lets this reasoner give the verdict, or with None leaves the choice to the file. No answer is touched."""
        self._panel = self._panel.led_by(reasoner)
        self._snapshot = None

    def beliefs(self, reasoner: str, variables: Iterable[str] | None = None) -> Beliefs:
        """One reasoner's beliefs, by variable (the hypotheses if None) and value. Raises `Problem` if it has none."""
        return self.verdict(reasoner, variables).beliefs

    def verdict(self, reasoner: str, variables: Iterable[str] | None = None) -> Verdict:
        """The beliefs, with their notes and error bars."""
        names = None if variables is None else [self.kb.variable(name).name for name in _several(variables)]
        return self.snapshot.verdict(reasoner, names)

    def questions(self) -> Sequence[Question]:
        """The open questions, best first."""
        return self.snapshot.questions()

    def conclusion(self) -> Conclusion:
        """The verdict so far, what to do about it, and whether to stop asking."""
        return self.snapshot.conclusion()

    def written(self) -> Written:
        """The answers as a file holds them, with those that no longer fit the base."""
        given = {name: answer.written(self.kb.variables[name]) for name, answer in self._answers.items()}
        return {**self.unfit, **given}

    def records(self) -> list[StageRecord]:
        """The earlier stages, first to last."""
        return [stage.record for stage in latest_first(self.panel.past)][::-1]

    def restore(
        self, written: Written, earlier: Sequence[StageRecord] = (), quotes: Mapping[str, str] = MappingProxyType({})
    ) -> Sequence[str]:
        """Starts again from these stages and answers, and says which of them do not fit the base, and why."""
        self._undo = []
        self._enter(None, {})
        reasons = []
        for record in earlier:
            reasons += self._rewrite(record.answers, record.quotes)
            try:
                if record.tried:
                    self.tried(*record.tried, worked=record.worked)
                else:
                    self.next_step()
            except InputError as error:
                self._end(self._ending(record), {})
                reasons.append(f"An earlier stage is set aside: {error}")
        return list(dict.fromkeys(reasons + self._rewrite(written, quotes)))

    def reconfigure(
        self, kb: RuleBase | None = None, reasoners: Iterable[str] | None = None, options: Options | None = None
    ) -> Sequence[str]:
        """Keeps the answers under an edited base, other reasoners or other options. Says which no longer fit."""
        state = self.written(), self.records(), self.quotes()
        old = self.panel
        if kb and reasoners is None and list(old.reasoners) == usual_reasoners(self.base):
            reasoners = usual_reasoners(kb)  # the user has made no choice, so an edit of `reasoners:` shows
        chosen = old.reasoners if reasoners is None else choose(reasoners)
        self.base = kb or self.base
        self._panel = Panel(self.base, chosen, options or old.options)
        return self.restore(*state)

    def _tick_list(self, name: str) -> list[Variable]:
        return [] if name in self.kb.variables else tick_list_lines(self.kb, name)

    def _change(self, change: _Change) -> None:
        """Makes a change that can be undone, unless it changes nothing."""
        before = _Change({name: self._answers.get(name) for name in change.answers}, self.conflicts, self.closure)
        if before != change:
            self._undo.append(before)
            self._apply(change)

    def _apply(self, change: _Change) -> None:
        for name, answer in change.answers.items():
            if answer is None:
                self._answers.pop(name, None)
            else:
                self._answers[name] = answer
        if change.answers:
            self._snapshot = None
        self.conflicts = change.conflicts
        self.closure = change.closure

    def _rewrite(self, written: Written, quotes: Mapping[str, str]) -> list[str]:
        """Replaces the answers by these, and says which of them do not fit the base, and why."""
        self.update({name: None for name in self._answers if name not in written})
        unfit, reasons = {}, []
        for name, value in written.items():
            try:
                variable = self.kb.variable(name)
                self.update({variable.name: replace(parse_answer(variable, value), quote=quotes.get(name, ""))})
            except InputError as error:
                unfit[name] = value
                reasons.append(f"The answer for {name} is set aside: {error}")
        self.unfit = unfit
        return reasons

    def _with_none_as(self, variables: Iterable[Variable]) -> RuleBase:
        """The base as loaded, with the value "none of these" wherever these variables have it."""
        return with_none(self.base, {v.previous or v.name for v in variables if v.none_value is not None})

    def _ending(self, record: StageRecord) -> Stage:
        """The present stage as history, passing on what earlier steps of time have passed to it."""
        past = self.panel.past
        if past is None:
            return Stage(None, record, self.answers, 0)
        return Stage(past, record, self.answers, past.steps, carried=past.carried, approximate=past.approximate)

    def _end(self, stage: Stage, answers: Answers) -> None:
        """Ends the present stage, and starts the next with these answers."""
        self._undo.append(stage)
        self._enter(stage, answers)

    def _enter(self, past: Stage | None, answers: Answers) -> None:
        """Makes the stage after `past` the present one, under the base that its history compiles to."""
        if past and past.carried:
            self._panel = self._panel.at(self._with_none_as(past.carried).with_variables(*past.carried), past)
        elif failed := [s.fault for s in latest_first(past) if s.fault and not s.record.worked]:
            kb, _ = repairs.after_failures(self.base, failed)
            self._panel = self._panel.after_repairs(kb, past)
        else:
            self._panel = self._panel.at(self.base, past)
        self._answers = dict(answers)
        self.unfit = {}
        self.conflicts = {}
        self._snapshot = None


def usual_reasoners(kb: RuleBase) -> list[str]:
    """The reasoners that stand side by side unless the user chooses: the file's, or else all that are not optional."""
    return list(choose(kb.reasoners or None))


def _reading_of(kb: RuleBase, log: str | Path | BinaryIO) -> LogReading:
    if not isinstance(log, Path):
        return read_log(kb, log)
    try:
        with log.open("rb") as stream:
            return read_log(kb, stream)
    except OSError as error:
        raise refuse(log, f"cannot be read: {error.strerror}") from None


def _several(names: str | Iterable[str]) -> Iterable[str]:
    """One name stands for a list of one, and not for its letters."""
    return [names] if isinstance(names, str) else names
