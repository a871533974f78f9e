"""Reading the links in a table whose columns have their roles.

A *list* has a row for each link, or for several that share a name. A *grid* has a row for each hypothesis and a column
for each finding, or the other way round.
"""

from collections.abc import Sequence
from itertools import chain, product

from dubio.formats.sheets.cells import DASHES, cell_location, cell_truth, is_number, is_unknown, paired_marks
from dubio.formats.sheets.headings import corner_noun, says_only, says_percent, says_prior, without_percent
from dubio.formats.sheets.link_roles import Layout
from dubio.formats.sheets.link_table import LinkTable, SheetLink, SheetNames, SheetNumber
from dubio.formats.sheets.name_lists import split_names
from dubio.formats.sheets.profiles import ColumnProfile
from dubio.formats.sheets.roles import FINDING_ROLES, HYPOTHESIS_ROLES, STRENGTH_ROLES, Remark, Role, RoleTable
from dubio.model.errors import InputError, Location

_OF_HYPOTHESIS = (Role.PRIOR, Role.COUNT, Role.REPAIR_COST, Role.DESCRIPTION, Role.ADVICE, Role.REPAIR)
_OF_FINDING = (Role.COST, Role.QUESTION, Role.HELP)
_LIST_ROLES = (Role.HYPOTHESES, Role.FINDINGS)
_CURRENCY_SIGNS = "$€£¥₹ "
_AMOUNT_ROLES = (Role.COUNT, Role.REPAIR_COST, Role.COST)  # no word stands for these
_NUMBER_ROLES = (Role.PRIOR, *_AMOUNT_ROLES)


def read_link_table(columns: RoleTable, layout: Layout) -> LinkTable:
    """The table's links, with any errors in them."""
    table = LinkTable(errors=columns.failed_cells())
    is_list = layout in (Layout.LIST, Layout.HEADLESS_LIST)
    reader = _ListReader(columns, table) if is_list else _GridReader(columns, table)
    rows = columns.rows()
    if layout is Layout.HEADLESS_LIST:
        rows = chain([(columns.sheet.location, list(columns.sheet.header))], rows)
    elif named := columns.having(Role.HYPOTHESIS):
        table.hypothesis_heading = corner_noun(named[0].heading) or table.hypothesis_heading
    try:
        for row, cells in rows:
            reader.read_row(row, cells)
    except InputError as error:
        table.errors += [diagnostic for diagnostic in error.diagnostics if diagnostic not in table.errors]
    return table


class _RowReader:
    """What both layouts do with a cell."""

    def __init__(self, columns: RoleTable, table: LinkTable) -> None:
        self.columns = columns
        self.table = table
        self.of_hypothesis = columns.having(*_OF_HYPOTHESIS)
        self.of_finding = columns.having(*_OF_FINDING)
        self._has_several_advices = len(columns.having(Role.ADVICE)) > 1
        self._paired_marks = paired_marks(cell for column in columns.having(Role.STRENGTH) for cell in column.values)

    def link(self, column: ColumnProfile, cell: str, location: Location) -> SheetLink | None:
        """The link in a cell that is filled. None if it is in error."""
        may_be_mark = not is_number(cell) or self.columns.readings[column].remark is Remark.AS_TICKS
        if may_be_mark and (is_linked := self._paired_marks.get(cell, cell_truth(cell))) is not None:
            return SheetLink(None if is_linked else 0.0, location)
        strength = self.number(column, cell, location)
        return None if strength is None else SheetLink(strength, location)

    def number(self, column: ColumnProfile, cell: str, location: Location) -> float | None:
        if _is_blank(cell):
            return None
        role, remark, _ = self.columns.readings[column]
        return self.read_cell(role, cell, location, remark is Remark.IN_PERCENT)

    def read_cell(self, role: Role, cell: str, location: Location, in_percent: bool) -> float | None:
        read = self.table.read_number if role in _AMOUNT_ROLES else self.table.read_chance
        return read(cell, location, in_percent)

    def read_details(
        self, columns: Sequence[ColumnProfile], names: Sequence[str], row: Location, cells: Sequence[str]
    ) -> None:
        """Gives each of the names what the row has in these columns."""
        for column, name in product(columns, names):
            role = self.columns.readings[column].role
            cell = cells[column.index]
            if role in _NUMBER_ROLES:
                location = cell_location(row, column.index)
                if (number := self.number(column, cell.strip(_CURRENCY_SIGNS), location)) is not None:
                    self.table.add_number(role, name, SheetNumber(number, location))
            elif not _is_blank(cell):
                is_headed = role is Role.ADVICE and self._has_several_advices
                self.table.add_text(role, name, f"{column.heading}: {cell}" if is_headed else cell)


class _ListReader(_RowReader):
    def __init__(self, columns: RoleTable, table: LinkTable) -> None:
        super().__init__(columns, table)
        self._hypotheses = columns.having(*HYPOTHESIS_ROLES)
        self._findings = columns.having(*FINDING_ROLES)
        self._strengths = columns.having(*STRENGTH_ROLES)
        self._slots = [(self._findings, self._strengths)]  # columns of findings, with those of their strength
        if len(columns.having(Role.STRENGTH)) > 1:  # `Symptom 1, Weight 1, Symptom 2, Weight 2`
            self._slots = [([name], [strength]) for name, strength in zip(self._findings, self._strengths, strict=True)]
        self._absences = columns.having(Role.ABSENT)
        self._grouping = next(
            (c for c, reading in columns.readings.items() if reading.remark is Remark.WRITTEN_ONCE), None
        )
        self._group = ""  # the latest name in that column

    def read_row(self, row: Location, cells: list[str]) -> None:
        starts_group = self._grouping is not None and bool(cells[self._grouping.index])
        if self._grouping is not None:
            self._group = cells[self._grouping.index] = cells[self._grouping.index] or self._group
        hypotheses = self._names(self._hypotheses, self.table.hypotheses, row, cells)
        self.read_details(self.of_hypothesis, hypotheses, row, cells)
        has_findings = False
        for finding_columns, strengths in self._slots:
            findings = self._names(finding_columns, self.table.findings, row, cells)
            self.read_details(self.of_finding, findings, row, cells)
            has_findings = has_findings or bool(findings)
            if hypotheses and findings and (link := self._link(strengths, row, cells)):
                for hypothesis, finding in product(hypotheses, findings):
                    self.table.add_link(hypothesis, finding, link)
        if hypotheses and has_findings:
            return
        only_heads_group = starts_group and not any(cells[column.index] for column in self._strengths)
        lists_nothing = self.columns.role(self._findings[0]) is Role.FINDINGS and not self._strengths
        if not hypotheses and not only_heads_group:
            self._add_blank(self._hypotheses[0], row)
        elif not has_findings and not only_heads_group and not lists_nothing:
            self._add_blank(self._findings[0], row)

    def _names(self, columns: Sequence[ColumnProfile], names: SheetNames, row: Location, cells: list[str]) -> list[str]:
        found = []
        for column in columns:
            role, _, separators = self.columns.readings[column]
            cell = cells[column.index]
            for name in split_names(cell, separators) if role in _LIST_ROLES else [cell]:
                if name:
                    found.append(names.by_cell.get(name) or names.add(name, cell_location(row, column.index)))
        return found

    def _link(self, strengths: Sequence[ColumnProfile], row: Location, cells: Sequence[str]) -> SheetLink | None:
        link = self._presence_link(strengths, row, cells) if strengths else SheetLink(None, row)  # listed is ticked
        for column in self._absences:
            if_absent = self.number(column, cells[column.index], cell_location(row, column.index))
            link = link and link._replace(if_absent=if_absent or 0.0)
        return link

    def _presence_link(
        self, strengths: Sequence[ColumnProfile], row: Location, cells: Sequence[str]
    ) -> SheetLink | None:
        first = strengths[0]
        location = cell_location(row, first.index)
        if all(_is_blank(cells[column.index]) for column in strengths):
            self._add_blank(first, row)
            return None
        if self.columns.role(first) is Role.STRENGTH:
            return self.link(first, cells[first.index], location)
        certainty = 0.0
        for column in strengths:
            role = self.columns.role(column)
            measure = self.number(column, cells[column.index], cell_location(row, column.index)) or 0.0
            if not 0 <= measure <= 1:
                message = f"the {role} {measure:g} is not between 0 and 1; write 0.8 or 80%"
                self.table.add_error(message, cell_location(row, column.index), "strength")
                return None
            certainty += measure if role is Role.MB else -measure
        return SheetLink(round(certainty, 12), location)

    def _add_blank(self, column: ColumnProfile, row: Location) -> None:
        message = f"the {self.columns.role(column)} is blank; fill it in, or remove the row"
        self.table.add_error(message, cell_location(row, column.index), "blank")


class _GridReader(_RowReader):
    def __init__(self, columns: RoleTable, table: LinkTable) -> None:
        super().__init__(columns, table)
        self._name_column = columns.having(Role.HYPOTHESIS, Role.FINDING)[0]
        self._rows_are_findings = columns.role(self._name_column) is Role.FINDING
        self._row_names = table.findings if self._rows_are_findings else table.hypotheses
        self._details = self.of_finding if self._rows_are_findings else self.of_hypothesis
        column_names = table.hypotheses if self._rows_are_findings else table.findings
        self._names: dict[ColumnProfile, str] = {}  # "" for a column without a heading
        for column in columns.having(Role.STRENGTH):
            in_percent = columns.readings[column].remark is Remark.IN_PERCENT
            heading = without_percent(column.heading) if in_percent else column.heading
            self._names[column] = heading and column_names.add(heading, columns.location(column))

    def read_row(self, row: Location, cells: list[str]) -> None:
        heading = cells[self._name_column.index]
        if not any(cells[column.index] for column in chain(self._names, self._details)):
            self.table.rows_without_numbers.append(heading)
            return
        role = self._row_role(heading)
        name = ""
        if heading and role is Role.STRENGTH:
            name = self._row_names.add(heading, cell_location(row, self._name_column.index))
            self.read_details(self._details, [name], row, cells)
        for column, column_name in self._names.items():
            cell = cells[column.index]
            if _is_blank(cell):
                continue
            location = cell_location(row, column.index)
            if not heading or not column_name:
                message = f"'{cell[:40]}' belongs to no hypothesis or finding; name its row and column"
                self.table.add_error(message, location, "blank")
            elif role is not Role.STRENGTH:
                if (number := self.read_cell(role, cell, location, says_percent(heading))) is not None:
                    self.table.add_number(role, column_name, SheetNumber(number, location))
            elif link := self.link(column, cell, location):
                hypothesis, finding = (column_name, name) if self._rows_are_findings else (name, column_name)
                self.table.add_link(hypothesis, finding, link)

    def _row_role(self, heading: str) -> Role:
        """One row may hold the priors of the hypotheses above it, or the costs of the findings."""
        if self._rows_are_findings:
            return Role.PRIOR if says_prior(heading) else Role.STRENGTH
        return Role.COST if says_only(heading, "cost") else Role.STRENGTH


def _is_blank(cell: str) -> bool:
    return not cell or cell in DASHES or is_unknown(cell)
