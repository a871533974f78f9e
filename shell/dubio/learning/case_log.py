"""Cases of an existing base, held in memory as columns. Tables and saved consultations are both read into this."""

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dubio.learning.case_reader import CaseReader
from dubio.learning.columns import MISSING, Codes
from dubio.model.answers import Answer, Answers
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.arrays import Indices


class LoggedCase(NamedTuple):
    """What is known of one case."""

    name: str  # its ticket, its file or its line in a table
    known: Answers  # the answers, and the hypotheses as they turned out
    new_faults: Sequence[str] = ()  # those that the base lacks, as they were written
    late: Collection[str] = ()  # the questions that were answered only after a repair was tried


@dataclass(frozen=True)
class CaseLog:
    """The cases that a base can describe, and apart from them those with a fault that it lacks."""

    names: Sequence[str]
    columns: Mapping[str, Codes]  # one for each variable of the base
    hedged: Mapping[int, Answers]  # by case: the answers that are no one listed value, and so are missing in `columns`
    late: Mapping[int, Collection[str]]  # by case
    with_new_faults: Sequence[LoggedCase] = ()

    @classmethod
    def of(cls, kb: RuleBase, cases: Iterable[LoggedCase]) -> "CaseLog":
        places = {name: place for place, name in enumerate(kb.variables)}
        names: list[str] = []
        hedged: dict[int, dict[str, Answer]] = {}
        late = {}
        with_new_faults = []
        flat = array("i")
        for case in cases:
            if case.new_faults:
                with_new_faults.append(case)
                continue
            row = [MISSING] * len(places)
            for name, answer in case.known.items():
                value = answer.value
                if value is not None and value < len(kb.variables[name].values):
                    row[places[name]] = value
                elif not answer.unknown:
                    hedged.setdefault(len(names), {})[name] = answer
            if case.late:
                late[len(names)] = case.late
            names.append(case.name)
            flat.extend(row)
        table = np.asarray(flat, np.int32).reshape(len(names), len(places))
        return cls(names, dict(zip(places, table.T, strict=True)), hedged, late, with_new_faults)

    def __len__(self) -> int:
        return len(self.names)

    def known(self, case: int) -> dict[str, Answer]:
        """All that one case knows."""
        values = ((name, codes.item(case)) for name, codes in self.columns.items())
        certain = {name: Answer.certain(value) for name, value in values if value != MISSING}
        return {**certain, **self.hedged.get(case, {})}

    def subset(self, cases: Indices) -> "CaseLog":
        """These of the cases that the base can describe."""
        chosen = cases.tolist()
        return CaseLog(
            [self.names[case] for case in chosen],
            {name: codes[cases] for name, codes in self.columns.items()},
            {place: self.hedged[case] for place, case in enumerate(chosen) if case in self.hedged},
            {place: self.late[case] for place, case in enumerate(chosen) if case in self.late},
        )


def table_cases(reader: CaseReader) -> Iterable[LoggedCase]:
    """The rows of a table. A diagnosis that the base lacks is a new fault."""
    for row in reader.table.rows():
        known = reader.answers(row)
        new_faults = [reader.label(row)] if reader.has_new_diagnosis(row, known) else []
        yield LoggedCase(f"Line {row.location.line}", known, new_faults)
