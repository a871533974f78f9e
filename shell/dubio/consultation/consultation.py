"""A consultation: the answers so far, with the repairs tried and the steps of time gone by."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Self

from dubio.consultation.acting import repairs, time
from dubio.consultation.acting.decisions import pending_decisions
from dubio.consultation.closure import Closure, KnownFaults
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.history import Stage, StageRecord, Written, latest_first, repairs_tried
from dubio.consultation.lead import marginals_if_any
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer, Answers, Typed, parse_answer
from dubio.model.errors import InputError
from dubio.model.none_of_these import with_none
from dubio.model.rulebase import RuleBase
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Beliefs
from dubio.reasoners.context import Options
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.reasoners.registry import choose
from dubio.support.wording import listing


class Consultation:
    """Answers go in, in any order; beliefs and questions come out, computed when asked for."""

    def __init__(
        self,
        kb: RuleBase,
        reasoners: Iterable[str] | None = None,
        *,
        method: str = "auto",
        derived: str = "mycin",
        lead: str | None = None,
    ) -> None:
        self.base = kb  # as loaded
        self._panel = Panel(kb, choose(reasoners), Options(method, derived, lead))
        self.unfit: Written = {}  # answers for which the base, since edited, has no place; they return if it does
        self._answers: dict[str, Answer] = dict(kb.given)
        self._undo: list[Mapping[str, Answer | None] | Stage] = []
        self._snapshot: Snapshot | None = None
        self._by_bits = False
        self.closure: Closure | None = None  # what the fault really was, once the case is closed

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

    def answer(self, variable: str, value: Typed | Mapping[str, float] | None, certainty: float = 1.0) -> None:
        """Gives or changes an answer: a value, a number, a mapping from values to certainties, or "unknown"."""
        found = self.kb.variable(variable)
        self.update({found.name: parse_answer(found, value, certainty)})

    def retract(self, variable: str) -> None:
        """Takes an answer back."""
        self.update({self.kb.variable(variable).name: None})

    def update(self, changes: Mapping[str, Answer | None]) -> None:
        """Gives several answers as one step of undo. None takes one back."""
        for name, answer in changes.items():
            if self.kb.variables[name].decision and answer and not answer.unknown and answer.value is None:
                raise InputError(f"'{name}' is a decision, and cannot be hedged; choose one value")
        before = {name: self._answers.get(name) for name in changes}
        if before != changes:
            self._undo.append(before)
            self._apply(changes)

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
        stage = self._ending(StageRecord(self.written()))
        sampled = stage.approximate or not posterior.exact
        stage = replace(stage, steps=stage.steps + 1, carried=carried, probabilities=probabilities, approximate=sampled)
        self._end(stage, {})

    def tried(self, variable: str, value: str | None = None, *, worked: bool = False) -> Sequence[str]:
        """Records a repair. If it did not work, returns the answers that it may have changed, which are open again."""
        if self.base.temporal:
            raise InputError("in rules with steps of time, make the repair a decision")
        fault = repairs.fault_named(self.base, variable, value)
        stage = replace(self._ending(StageRecord(self.written(), fault.named, worked)), fault=fault)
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

    def close(
        self, faults: str | Iterable[str], new_faults: str | Iterable[str] = (), *, note: str = "", ticket: str = ""
    ) -> Closure:
        """Records what the fault really was, in place of any earlier record. With no fault at all, nothing was wrong.

        `faults` are names or labels that the base knows, and `new_faults` are those that it lacks, in any words.
        """
        self.closure = self.known_faults().closure(_several(faults), _several(new_faults), note, ticket)
        return self.closure

    def reopen(self) -> None:
        """Makes a closed case an open one. The answers stay."""
        self.closure = None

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

    def restore(self, written: Written, earlier: Sequence[StageRecord] = ()) -> Sequence[str]:
        """Starts again from these stages and answers, and says which of them do not fit the base, and why."""
        self._undo = []
        self._enter(None, {})
        reasons = []
        for record in earlier:
            reasons += self._rewrite(record.answers)
            try:
                if record.tried:
                    self.tried(*record.tried, worked=record.worked)
                else:
                    self.next_step()
            except InputError as error:
                self._end(self._ending(record), {})
                reasons.append(f"An earlier stage is set aside: {error}")
        return list(dict.fromkeys(reasons + self._rewrite(written)))

    def reconfigure(
        self, kb: RuleBase | None = None, reasoners: Iterable[str] | None = None, options: Options | None = None
    ) -> Sequence[str]:
        """Keeps the answers under an edited base, other reasoners or other options. Says which no longer fit."""
        written, earlier, old = self.written(), self.records(), self.panel
        chosen = old.reasoners if reasoners is None else choose(reasoners)
        self.base = kb or self.base
        self._panel = Panel(self.base, chosen, options or old.options)
        return self.restore(written, earlier)

    def _apply(self, changes: Mapping[str, Answer | None]) -> None:
        for name, answer in changes.items():
            if answer is None:
                self._answers.pop(name, None)
            else:
                self._answers[name] = answer
        self._snapshot = None

    def _rewrite(self, written: Written) -> list[str]:
        """Replaces the answers by these, and says which of them do not fit the base, and why."""
        self.update({name: None for name in self._answers if name not in written})
        unfit, reasons = {}, []
        for name, value in written.items():
            try:
                self.answer(name, value)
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
        kb = self.base
        if past and past.carried:
            kb = self._with_none_as(past.carried).with_variables(*past.carried)
        elif failed := [s.fault for s in latest_first(past) if s.fault and not s.record.worked]:
            kb, _ = repairs.after_failures(kb, failed)
        self._panel = self._panel.at(kb, past)
        self._answers = dict(answers)
        self.unfit = {}
        self._snapshot = None


def _several(names: str | Iterable[str]) -> Iterable[str]:
    """One name stands for a list of one, and not for its letters."""
    return [names] if isinstance(names, str) else names
