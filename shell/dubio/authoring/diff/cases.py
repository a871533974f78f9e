"""The cases over which two versions of a rule base are compared."""

from collections.abc import Sequence
from typing import NamedTuple

from dubio.consultation.history import StageRecord, Written
from dubio.model.answers import Answers
from dubio.model.cases import Earlier
from dubio.model.errors import Location
from dubio.model.rulebase import RuleBase


class DiffCase(NamedTuple):
    """A case as a file would write it, in names and numbers, which mean the same to both versions."""

    name: str
    answers: Written
    earlier: Sequence[StageRecord] = ()
    location: Location | None = None
    simulated: bool = False
    at_edit: bool = False  # whether it was drawn so that an edit applies

    @property
    def identity(self) -> str:
        """A key that cases with the same answers share."""
        return repr([sorted(self.answers.items()), self.earlier])

    def starting_from(self, kb: RuleBase) -> tuple[Written, Sequence[StageRecord]]:
        """Its last answers and its earlier stages, with the first of them laid over the base's `given` answers."""
        given = _as_written(kb, kb.given)
        if not self.earlier:
            return {**given, **self.answers}, ()
        first, *later = self.earlier
        return self.answers, [first._replace(answers={**given, **first.answers}), *later]


def written_cases(*bases: RuleBase) -> list[DiffCase]:
    """The cases in these bases. Of several with the same answers, the last gives the name and the place."""
    cases = {}
    for kb in bases:
        for case in kb.cases:
            earlier = [_stage_record(kb, stage) for stage in case.earlier]
            diff_case = DiffCase(case.name, _as_written(kb, case.answers), earlier, case.location)
            cases[diff_case.identity] = diff_case
    return list(cases.values())


def _as_written(kb: RuleBase, answers: Answers) -> Written:
    return {name: answer.written(kb.variables[name]) for name, answer in answers.items()}


def _stage_record(kb: RuleBase, stage: Earlier) -> StageRecord:
    fault = stage.tried
    tried = (fault.variable, kb.variables[fault.variable].values[min(fault.values)]) if fault else None
    return StageRecord(_as_written(kb, stage.answers), tried)
