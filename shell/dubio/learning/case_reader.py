"""Reading the rows of a table of cases as answers to the variables of an existing base."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from dubio.formats.sheets.cells import cell_truth, is_placeholder, is_unknown, value_key, yes_no_marks
from dubio.learning.case_table import MOST_REMEMBERED, CaseRow, CaseTable, cell_decimal
from dubio.model.answers import Answer, Answers, parse_typed_answer
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO, YES, Variable
from dubio.support.names import fold

NO_FAULT = "none"  # the label of a case in which no hypothesis holds


class CaseReader:
    """Matches a table's columns to a base's variables by name, and turns rows into answers.

    Each hypothesis has its own column, or else the target column names those that hold, separated by `|`.
    A value that the base has never seen is read as unknown, and counted in `unseen`.
    """

    def __init__(self, table: CaseTable, kb: RuleBase) -> None:
        self.table = table
        self.kb = kb
        self.label_column = table.target
        self.variables = _variables_by_column(table, kb)
        self._unlisted = _unlisted_answers(table, kb, self.variables.values())
        self._marks = {column.index: yes_no_marks(column.values) for column in table.roles.columns}
        self.unseen: Counter[tuple[str, str]] = Counter()  # by name and cell
        self._diagnoses = _diagnoses_by_label(kb)
        self._parsed: dict[int, dict[str, Answer | None]] = {column: {} for column in self.variables}

    @property
    def unmatched_columns(self) -> list[str]:
        """The headings that name no variable of the base."""
        matched = {*self.variables, self.label_column}
        return [name for column, name in self.table.columns.items() if column not in matched]

    def answers(self, row: CaseRow) -> dict[str, Answer]:
        """Every answer that the row knows, the diagnosis included."""
        answers = self._unlisted | self._cell_answers(row)
        if self.label_column is None or self.label_column in self.variables:
            return answers
        return self._label_answers(self.table.columns[self.label_column], self.label(row)) | answers

    def label(self, row: CaseRow) -> str:
        """The diagnosis as written. Empty if it is unknown, or if no one column holds it."""
        cell = "" if self.label_column is None else row.cells[self.label_column]
        return "" if is_unknown(cell) else cell

    def has_new_diagnosis(self, row: CaseRow, known: Answers) -> bool:
        """Whether the row, whose answers are `known`, has a diagnosis that the base lacks."""
        label = self.label(row)
        return bool(label) and fold(label) != NO_FAULT and not any(name in known for name in self.kb.hypotheses)

    def _cell_answers(self, row: CaseRow) -> dict[str, Answer]:
        answers = {}
        for column, variable in self.variables.items():
            cell = row.cells[column]
            parsed = self._parsed[column]
            if cell not in parsed:
                if len(parsed) > MOST_REMEMBERED:
                    parsed.clear()
                blank = "" if column == self.label_column else self.table.blank  # a blank diagnosis is always unknown
                mark = self._marks.get(column, {}).get(cell, "") if variable.yes_no else ""
                parsed[cell] = self._parse(variable, mark or cell or blank)
            answer = parsed[cell]
            if answer is None:
                self._count_unseen(variable.name, cell or self.table.blank)
            elif answer.certainties:
                answers[variable.name] = answer
        return answers

    def _parse(self, variable: Variable, cell: str) -> Answer | None:
        """The answer in a cell, or None if the variable has no such value."""
        for text in (cell, value_key(cell)):
            with suppress(InputError):
                answer = parse_typed_answer(variable, text)
                is_unlisted = any(value == len(variable.values) for value, _ in answer.certainties)  # "none of these"
                return None if is_unlisted else answer
        if variable.range:
            with suppress(InputError):
                return parse_typed_answer(variable, f"{cell_decimal(cell):f}")
        elif (truth := cell_truth(cell)) is not None:
            return _answer_that_says(variable, truth)
        if variable.range and fold(cell) == fold(self.table.blank):
            return Answer()
        is_gap = is_placeholder(cell) if variable.range or variable.yes_no else is_unknown(cell)
        return Answer() if is_gap else None

    def _label_answers(self, heading: str, label: str) -> dict[str, Answer]:
        """The hypotheses that a label names hold, and every other yes/no hypothesis does not."""
        if not label:
            return {}
        names = [fold(label)] if fold(label) in self._diagnoses else [fold(name) for name in label.split("|")]
        if any(name not in self._diagnoses and name != NO_FAULT for name in names):
            self._count_unseen(heading, label)
            return {}
        values = {name: NO for name in self.kb.hypotheses if self.kb.variables[name].yes_no}
        values.update(self._diagnoses[name] for name in names if name in self._diagnoses)
        return {name: Answer.certain(value) for name, value in values.items()}

    def _count_unseen(self, name: str, cell: str) -> None:
        if (name, cell) not in self.unseen and len(self.unseen) >= MOST_REMEMBERED:
            cell = "…"
        self.unseen[name, cell] += 1


def _answer_that_says(variable: Variable, truth: bool) -> Answer | None:
    """The one value that means yes, or no, however the base and the table each write that."""
    values = [value for value, name in enumerate(variable.values) if cell_truth(name) is truth]
    is_two_valued = all(cell_truth(name) is not None for name in variable.listed)
    return Answer.certain(values[0]) if is_two_valued and len(values) == 1 else None


def _unlisted_answers(table: CaseTable, kb: RuleBase, matched: Iterable[Variable]) -> dict[str, Answer]:
    """Where rows list their findings, a no to each yes/no question that no row lists."""
    if not table.lists_findings:
        return {}
    named = {variable.name for variable in matched} | set(kb.hypotheses) | set(table.roles.sheet.header)
    return {name: Answer.certain(NO) for name in kb.questions if kb.variables[name].yes_no and name not in named}


def _variables_by_column(table: CaseTable, kb: RuleBase) -> dict[int, Variable]:
    variables = {}
    for column, name in table.columns.items():
        with suppress(InputError):
            variables[column] = kb.variable(name)
    for name, uses in Counter(variable.name for variable in variables.values()).items():
        if uses > 1:
            raise table.refuse(f"{uses} columns stand for the variable '{name}'; rename or remove all but one")
    return variables


def _diagnoses_by_label(kb: RuleBase) -> dict[str, tuple[str, int]]:
    """The hypothesis and value that each folded label stands for."""
    diagnoses = {}
    for name in kb.hypotheses:
        variable = kb.variables[name]
        if variable.yes_no:
            diagnoses[fold(variable.title)] = diagnoses[fold(name)] = name, YES
        if not variable.yes_no or len(kb.hypotheses) == 1:
            for value, value_name in enumerate(variable.listed):
                diagnoses[fold(value_name)] = name, value
    return diagnoses
