"""Reading saved consultations as cases of one base. Whatever is not used is counted, for the report to tell."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dubio.consultation.acting.repairs import STILL_BROKEN, fault_named, mended_by
from dubio.consultation.closure import Closure, TrueFault
from dubio.consultation.consultation import Consultation
from dubio.consultation.history import Written
from dubio.consultation.saved_case import SavedCase, read_case
from dubio.formats.files import refuse
from dubio.formats.loading import SAVED_SUFFIX
from dubio.formats.sheets.cells import is_placeholder
from dubio.learning.case_log import LoggedCase
from dubio.model.answers import Answer, parse_answer
from dubio.model.errors import InputError
from dubio.model.faults import sound_value
from dubio.model.rulebase import RuleBase
from dubio.support.graphs import reachable
from dubio.support.names import fold
from dubio.support.progress import counted

_FIT_WITH_SAME_NAME = 0.5  # the share of a case's variables that the base must have, if it is named as the case's base
_FIT_WITH_OTHER_NAME = 0.9


class _File(NamedTuple):
    """A saved consultation, and its name from the folder that was given."""

    name: str
    case: SavedCase

    @property
    def first_answers(self) -> Written:
        """The answers that were given before any repair."""
        return self.case.earlier[0].answers if self.case.earlier else self.case.answers


@dataclass
class UnusedCases:
    """The files and answers that were left out, by the reason. Lists hold the files' names."""

    damaged: list[InputError] = field(default_factory=list)
    of_other_bases: list[str] = field(default_factory=list)  # the title of each one's base
    open: list[str] = field(default_factory=list)
    fixed_but_open: list[str] = field(default_factory=list)
    with_steps_of_time: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    unfit_answers: list[str] = field(default_factory=list)  # the variable of each that the base has no place for
    answers_after_repairs: int = 0
    unknown_answers: int = 0


def saved_files(source: str) -> list[Path]:
    """The saved consultations that a name stands for: the file itself, or the visible ones in and below a folder."""
    folder = Path(source)
    if not os.path.isdir(folder):
        return [folder] if folder.suffix.lower() == SAVED_SUFFIX else []
    found = (path for path in folder.rglob("*") if path.suffix.lower() == SAVED_SUFFIX and not path.is_dir())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


class ClosedCases:
    """The closed cases of a base among some files and folders, each once, as the system was before any repair."""

    def __init__(self, kb: RuleBase, sources: Sequence[str]) -> None:
        self.kb = kb
        self.sources = sources
        self.unused = UnusedCases()
        self.former_titles: list[str] = []  # under which the cases were saved, if none was under the base's own
        self._faults = Consultation(kb, ()).known_faults()
        self._no_fault = self._sound_answers()
        closed = self._without_copies(self._closed(self._of_this_base(list(self._read()))))
        self.cases = [self._logged(file, closure) for file, closure in closed]

    def _read(self) -> Iterator[_File]:
        names: dict[Path, str] = {}
        for source in self.sources:
            paths = saved_files(source)
            if not paths:
                raise refuse(source, f"holds no saved consultation, whose name ends in {SAVED_SUFFIX}")
            is_lone_folder = len(self.sources) == 1 and os.path.isdir(source)
            names |= {path: str(path.relative_to(source) if is_lone_folder else path) for path in paths}
        for path in counted("Reading cases", names):
            try:
                if not path.is_file():  # opening a pipe would wait for ever
                    raise refuse(path, "is missing, or is no ordinary file")
                yield _File(names[path], read_case(path))
            except InputError as error:
                self.unused.damaged.append(error)

    def _of_this_base(self, files: Sequence[_File]) -> list[_File]:
        """Those saved under the base's title or file. Failing any, the base may have been renamed since."""
        own_file = os.path.abspath(self.kb.files[0]) if self.kb.files else None
        belongs = [
            (fold(case.title) == fold(self.kb.title) or case.source == own_file)
            and self._fit([case]) >= _FIT_WITH_SAME_NAME
            for _, case in files
        ]
        if not any(belongs):
            by_title = defaultdict(list)
            for _, case in files:
                if case.answers:
                    by_title[case.title].append(case)
            self.former_titles = [title for title, own in by_title.items() if self._fit(own) >= _FIT_WITH_OTHER_NAME]
            belongs = [case.title in self.former_titles for _, case in files]
        self.unused.of_other_bases = [file.case.title for file, own in zip(files, belongs, strict=True) if not own]
        return [file for file, own in zip(files, belongs, strict=True) if own]

    def _fit(self, cases: Iterable[SavedCase]) -> float:
        """The share of the variables answered in these cases that the base has."""
        had = [name in self.kb.variables for case in cases for name in case.answers if name != STILL_BROKEN]
        return sum(had) / len(had) if had else 1.0

    def _closed(self, files: Iterable[_File]) -> Iterator[tuple[_File, Closure]]:
        for file in files:
            if file.case.closure is None:
                was_fixed = any(stage.worked for stage in file.case.earlier)
                (self.unused.fixed_but_open if was_fixed else self.unused.open).append(file.name)
            elif any(stage.tried is None for stage in file.case.earlier):
                self.unused.with_steps_of_time.append(file.name)
            else:
                yield file, file.case.closure

    def _without_copies(self, closed: Iterable[tuple[_File, Closure]]) -> list[tuple[_File, Closure]]:
        """Of files with the same ticket and no answer that differs, the one closed last. They come oldest first.

        Files without a ticket are copies only if they have the same answers, and were closed alike at the same time.
        """
        kept = []
        by_reference: defaultdict[str | Closure, list[Written]] = defaultdict(list)
        for file, closure in sorted(closed, key=lambda pair: pair[1].time)[::-1]:
            answers = file.first_answers
            ticket = _ticket(closure)
            others = by_reference[fold(ticket) or closure]
            if any(_agree(answers, other) if ticket else answers == other for other in others):
                self.unused.copies.append(file.name)
            else:
                others.append(answers)
                kept.append((file, closure))
        return kept[::-1]

    def _logged(self, file: _File, closure: Closure) -> LoggedCase:
        truth = {}
        new_faults = []
        written = [(fault.written, fault.label) for fault in closure.faults]
        for texts in (*written, *((text,) for text in closure.new_faults)):
            if fault := self._fault_named(texts):
                truth[fault.variable] = Answer.certain(self.kb.variables[fault.variable].index(fault.value))
            else:
                new_faults.append(texts[-1])
        if not new_faults:
            # Whoever names a cause need not name the faults that follow from it, so those stay unknown.
            following = reachable(self.kb.children, truth)
            truth |= {name: answer for name, answer in self._no_fault.items() if name not in following}
        answers = self._answers(file.case)
        late = answers.keys() - file.first_answers.keys()
        return LoggedCase(_ticket(closure) or file.name, answers | truth, new_faults, late)

    def _fault_named(self, texts: Iterable[str]) -> TrueFault | None:
        """Today's fault for the first of these names that has one. The base may have gained, lost or renamed it."""
        for text in texts:
            with suppress(InputError):
                return self._faults.named(text)
        return None

    def _sound_answers(self) -> dict[str, Answer]:
        """The value that a closure implies by not naming a variable: its one value that is no fault."""
        faulty = {(fault.variable, fault.value) for fault in self._faults.listed}
        answers = {}
        for name in dict.fromkeys(fault.variable for fault in self._faults.listed):
            variable = self.kb.variables[name]
            sound = [value for value, text in enumerate(variable.values) if (name, text) not in faulty]
            value = sound[0] if len(sound) == 1 else sound_value(variable, None)
            if value is not None:
                answers[name] = Answer.certain(value)
        return answers

    def _answers(self, case: SavedCase) -> dict[str, Answer]:
        """The answers, less those that a repair which was tried before them may have changed."""
        answers: dict[str, Answer] = {}
        before: Written = {}
        mended: set[str] = set()
        changed: set[str] = set()
        for stage_answers, tried in (*((stage.answers, stage.tried) for stage in case.earlier), (case.answers, None)):
            for name, written in stage_answers.items():
                if before.get(name) == written or name in mended or name == STILL_BROKEN:
                    continue
                if name in changed:
                    self.unused.answers_after_repairs += 1
                elif answer := self._parsed(name, written):
                    answers[name] = answer
            before = stage_answers
            if tried:
                mended |= self._mended(*tried)
                # What follows from a fault that the base has lost is not known, so any answer may have changed.
                is_known = mended <= self.kb.variables.keys()
                changed = reachable(self.kb.children, mended) if is_known else set(self.kb.variables)
        return answers

    def _mended(self, variable: str, value: str) -> set[str]:
        """The variables that the repair of this fault sets right."""
        try:
            return {fault.variable.name for fault in mended_by(self.kb, [fault_named(self.kb, variable, value)])}
        except InputError:
            return {variable}

    def _parsed(self, name: str, written: str | Mapping[str, float]) -> Answer | None:
        """The answer under today's base. None, and counted, if it is unknown or the base has no place for it."""
        try:
            answer = parse_answer(self.kb.variables[name], written)
        except (KeyError, InputError):
            self.unused.unfit_answers.append(name)
            return None
        if answer.unknown:
            self.unused.unknown_answers += 1
            return None
        return answer


def _ticket(closure: Closure) -> str:
    """The ticket's reference. Empty if there is none, or if it is a stand-in such as `n/a`."""
    return "" if is_placeholder(closure.ticket) else closure.ticket


def _agree(one: Written, other: Written) -> bool:
    return all(other.get(name, answer) == answer for name, answer in one.items())
