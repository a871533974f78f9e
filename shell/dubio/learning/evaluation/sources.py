"""Where the cases of an evaluation come from: a table or its folds, closed cases, phenopackets, or the base itself."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dubio.consultation.consultation import Consultation
from dubio.formats.phenopackets import PatientReader, Phenopacket
from dubio.learning.case_log import CaseLog, LoggedCase, table_cases
from dubio.learning.case_reader import CaseReader
from dubio.learning.case_table import CaseRow, CaseTable, was_learned
from dubio.learning.closed_cases import ClosedCases
from dubio.learning.columns import Codes, read_training_set
from dubio.learning.cross_validation import FOLDS, stratified_folds
from dubio.learning.diagnoses import RankedDiagnoses
from dubio.learning.evaluation.replay import LabelledCase
from dubio.learning.naive_bayes import learn
from dubio.learning.refitting.trust import FoldedLog
from dubio.learning.refitting.validation import folds_by_diagnosis
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO, YES
from dubio.reasoners.problem import Problem
from dubio.support.names import fold
from dubio.support.wording import plural

CaseBatch = tuple[RuleBase, Iterator[LabelledCase]]
_DRAWS_AT_A_TIME = 1000
_MOST_DRAWS_PER_CASE = 200  # where usable cases are rarer than this, drawing gives up
_HEAD_START = 50  # usable cases that are taken on trust, so that drawing does not give up on early bad luck


class CaseSource(ABC):
    """A stream of labelled cases, with the base on which each is to be tried."""

    kb: RuleBase
    size: int  # the most cases that it can give

    @abstractmethod
    def batches(self) -> Iterator[CaseBatch]:
        """Each base, with the cases to try on it. Take one batch's cases before the next batch."""


class TableSource(CaseSource):
    """The rows of a table, all tried on the base as it is."""

    def __init__(self, kb: RuleBase, table: CaseTable) -> None:
        self.kb = kb
        self.table = table
        self.reader = CaseReader(table, kb)
        has_hypothesis_column = any(variable.hypothesis for variable in self.reader.variables.values())
        if self.reader.label_column is None and not has_hypothesis_column:
            raise table.refuse("no column is named after a hypothesis; name the column of diagnoses with --target")
        self.size = sum(1 for _ in table.rows())  # this also finds a broken row before the long work
        self.skipped = 0  # rows with no diagnosis to find

    @property
    def seems_training_set(self) -> bool:
        """Whether the base was learned from a file of the same name as this table."""
        return was_learned(self.kb) and self.kb.title == Path(self.table.file).stem

    def batches(self) -> Iterator[CaseBatch]:
        yield self.kb, self._cases(self.reader, self.table.rows())

    def _cases(self, reader: CaseReader, rows: Iterable[CaseRow]) -> Iterator[LabelledCase]:
        """The rows that have a diagnosis. One that the base lacks is kept, to count as a miss."""
        kb = reader.kb
        diagnoses = RankedDiagnoses(Consultation(kb, ()).panel)
        for row in rows:
            known = reader.answers(row)
            if reader.has_new_diagnosis(row, known) or diagnoses.true_in(known):
                given = [reader.variables[column].name for column in row.given if column in reader.variables]
                yield LabelledCase(row.location.line, known, given, reader.label(row))
            else:
                self.skipped += 1


class FoldSource(TableSource):
    """Cross-validation: the rows of each fold are tried on a base that was learned, or refitted, without them."""

    def __init__(self, kb: RuleBase, table: CaseTable, folds: int, seed: int, fair: bool | None = None) -> None:
        super().__init__(kb, table)
        if folds > self.size:
            raise table.refuse(f"{folds} folds need at least as many cases, and there are {self.size}")
        self.folds = folds
        self._fair = fair
        # The cases chose a learned base's rules too, so refitting only its numbers would flatter it.
        self.learns_afresh = was_learned(kb)
        _, labels = np.unique([fold(self.reader.label(row)) for row in table.rows()], return_inverse=True)
        self._fold_of_row = stratified_folds(labels.astype(np.int32), folds, seed)

    def batches(self) -> Iterator[CaseBatch]:
        bases = self._learned_bases() if self.learns_afresh else self._refitted_bases()
        for held_out, kb in enumerate(bases):
            # Each fold's base may have other values, so it needs its own reader. The unseen values add up.
            reader = CaseReader(self.table, kb)
            reader.unseen = self.reader.unseen
            self.reader = reader
            yield kb, self._cases(reader, compress(self.table.rows(), self._fold_of_row == held_out))

    def _learned_bases(self) -> Iterator[RuleBase]:
        """A new base for each fold, hyperparameters included, on the whole base's findings and with their costs."""
        original = self.kb.variables
        cases = read_training_set(self.table)
        cases = replace(cases, findings=[column for column in cases.findings if column.name in original])
        for held_out in range(self.folds):
            kb = learn(cases.subset(self._fold_of_row != held_out)).kb
            yield kb.with_variables(*(replace(kb.variables[name], cost=original[name].cost) for name in kb.questions))

    def _refitted_bases(self) -> Iterator[RuleBase]:
        reader = CaseReader(self.table, self.kb)  # not `self.reader`, or unseen values would count twice
        return _refitted_bases(self.kb, list(table_cases(reader)), self._fold_of_row, self.folds, self._fair)


class ClosedCaseSource(CaseSource):
    """Closed consultations, tried on the base as it is or, with `folds`, on a base that was refitted without each."""

    def __init__(self, closed: ClosedCases, folds: int | None, seed: int, fair: bool) -> None:
        self.kb = closed.kb
        self.closed = closed
        self.folds = folds
        self._seed = seed
        self._fair = fair
        diagnoses = RankedDiagnoses(Consultation(self.kb, ()).panel)
        self._scored = [bool(case.new_faults or diagnoses.true_in(case.known)) for case in closed.cases]
        self.size = sum(self._scored)
        self.skipped = len(closed.cases) - self.size
        if not self.size:
            raise InputError("no closed case has a fault to find")
        if folds and folds > self.size:
            raise InputError(f"{folds} folds need at least as many cases, and there are {self.size}")

    def batches(self) -> Iterator[CaseBatch]:
        cases = self.closed.cases
        if self.folds is None:
            yield self.kb, self._cases(range(len(cases)))
            return
        every_case = CaseLog.of(self.kb, (LoggedCase(case.name, case.known) for case in cases))
        fold_of_case = folds_by_diagnosis(self.kb, every_case, self.folds, self._seed)
        for held_out, kb in enumerate(_refitted_bases(self.kb, cases, fold_of_case, self.folds, self._fair)):
            yield kb, self._cases(np.flatnonzero(fold_of_case == held_out).tolist())

    def _cases(self, numbers: Iterable[int]) -> Iterator[LabelledCase]:
        for number in numbers:
            case = self.closed.cases[number]
            if self._scored[number]:
                yield LabelledCase(number, case.known, (), " + ".join(case.new_faults))


def _refitted_bases(
    kb: RuleBase, cases: Sequence[LoggedCase], fold_of_case: Codes, folds: int, fair: bool | None
) -> Iterator[RuleBase]:
    """For each fold, the base refitted without it, at a trust that is also chosen without it."""
    for held_out in range(folds):
        log = CaseLog.of(kb, compress(cases, fold_of_case != held_out))
        if len(log):
            yield FoldedLog(kb, log, folds_by_diagnosis(kb, log, FOLDS, seed=0), fair).refit()[0].kb
        else:
            yield kb


class PatientSource(CaseSource):
    """Phenopackets. Each volunteers all its observed findings, or `given` of them, drawn by lot."""

    def __init__(
        self,
        kb: RuleBase,
        packets: Sequence[Phenopacket],
        given: int | None = None,
        seed: int = 0,
        unrecorded_is_no: bool = False,
    ) -> None:
        """A question that a record does not settle is answered "unknown", unless `unrecorded_is_no`."""
        self.kb = kb
        self.packets = [packet for packet in packets if packet.diagnoses]
        if not self.packets:
            raise InputError("no phenopacket has a diagnosis to find, in its 'interpretations' or its 'diseases'")
        self.size = len(self.packets)
        self.skipped = len(packets) - self.size
        self.given = given
        self.patients = list(map(PatientReader(kb).answers, self.packets))
        self._seed = seed
        self._unrecorded = Answer.certain(NO) if unrecorded_is_no else Answer()

    def batches(self) -> Iterator[CaseBatch]:
        yield self.kb, self._cases()

    def _cases(self) -> Iterator[LabelledCase]:
        for number, (packet, patient) in enumerate(zip(self.packets, self.patients, strict=True)):
            observed = [name for name, answer in patient.findings.items() if answer.value == YES]
            if self.given is not None:
                observed = random.Random(f"{self._seed} {packet.id}").sample(observed, min(self.given, len(observed)))
            known = patient.findings | patient.diagnosis
            yield LabelledCase(number, known, observed, str(packet.diagnoses[0]), self._unrecorded)


class DrawnSource(CaseSource):
    """Cases sampled from the base's own probabilities. Each has a fault, and volunteers `given` positive findings."""

    def __init__(self, kb: RuleBase, size: int, given: int, seed: int) -> None:
        self.kb = kb
        self.size = size
        self.given = given
        self._seed = seed
        panel = Consultation(kb, ()).panel
        self._model = panel.shared.get()
        self._diagnoses = RankedDiagnoses(panel)
        self._findings = [name for name in kb.questions if name not in kb.hypotheses]
        try:
            self._model.sample(1)
        except Problem as problem:
            raise InputError(f"no cases can be drawn; give a table of them. {problem}") from None

    def batches(self) -> Iterator[CaseBatch]:
        yield self.kb, islice(self._cases(), self.size)

    def _cases(self) -> Iterator[LabelledCase]:
        """Usable cases without end, by rejection sampling."""
        rng = np.random.default_rng(self._seed)
        names = [*self._findings, *self.kb.hypotheses]
        most_values = max(len(self.kb.variables[name].values) for name in names)
        answer_for = [Answer.certain(value) for value in range(most_values)]
        normal_values = None
        number = 0
        for draws in count(_DRAWS_AT_A_TIME, _DRAWS_AT_A_TIME):
            drawn = self._model.sample(_DRAWS_AT_A_TIME, int(rng.integers(2**31)))
            if normal_values is None:
                normal_values = np.array([self._normal_value(name, drawn[name]) for name in self._findings], int)
            values = np.stack([drawn[name] for name in names], axis=1)
            positive = values[:, : len(self._findings)] != normal_values
            usable = self._has_fault(drawn) & (positive.sum(1) >= self.given)
            for row in np.flatnonzero(usable).tolist():
                number += 1
                known = {name: answer_for[value] for name, value in zip(names, values[row].tolist(), strict=True)}
                volunteered = rng.choice(np.flatnonzero(positive[row]), self.given, replace=False)
                yield LabelledCase(number, known, [names[index] for index in volunteered])
            if draws > _MOST_DRAWS_PER_CASE * (number + _HEAD_START):
                wanted = f"a fault and {plural(self.given, 'positive finding')}"
                raise InputError(
                    f"fewer than 1 in {_MOST_DRAWS_PER_CASE} drawn cases have {wanted}; give fewer, or a table of cases"
                )

    def _normal_value(self, name: str, drawn: NDArray[np.intp]) -> int:
        """A finding's likeliest value when no rule fires or, with a table, its commonest. Any other is positive."""
        return int(np.argmax(np.bincount(drawn) if self.kb.variables[name].table else self.kb.prior(name)))

    def _has_fault(self, drawn: Mapping[str, NDArray[np.intp]]) -> NDArray[np.bool_]:
        return np.asarray(np.any([drawn[name] == value for name, value in self._diagnoses.values], axis=0))
