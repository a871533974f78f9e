"""Giving each column of a table of links its role, by what the user says, the heading says and the cells hold."""

import re
from dataclasses import replace
from enum import Enum
from itertools import pairwise

from dubio.formats.sheets.cells import is_number
from dubio.formats.sheets.detail_columns import (
    assign_grid_columns,
    assign_headed_details,
    assign_list_numbers,
    assign_list_texts,
)
from dubio.formats.sheets.headings import NUMBER_TOPICS, TEXT_TOPICS, mentions, says_only, says_percent
from dubio.formats.sheets.identifiers import holds_patients
from dubio.formats.sheets.name_columns import (
    assign_headed_names,
    assign_numbered_names,
    assign_unheaded_names,
    find_lists_in_cells,
    find_names_written_once,
    leave_out_codes,
)
from dubio.formats.sheets.name_lists import shares_names
from dubio.formats.sheets.roles import FINDING_ROLES, HYPOTHESIS_ROLES, STRENGTH_ROLES, Remark, Role, RoleTable
from dubio.model.chance_words import chance_of_word

_CONNECTIVE = re.compile(r"\S (AND|OR|DAN|ATAU) \S")
_LINK_ROLES = tuple(role for role in Role if role not in (Role.CATEGORY, Role.GIVEN))


class Layout(Enum):
    """How a table arranges its links. The values are as messages put it."""

    LIST = "a list of links"
    HEADLESS_LIST = "a list of links with no header"
    HYPOTHESIS_ROWS = "a grid with a row for each hypothesis"
    FINDING_ROWS = "a grid with a row for each finding"


def assign_link_roles(table: RoleTable, findings_first: bool) -> Layout:
    """Settles how each column is read. `findings_first` counts where nothing else says which names are which."""
    if len(table.columns) < 2:
        raise table.refuse("expected columns for hypothesis, finding and strength, or a grid of hypotheses by findings")
    table.columns = [replace(c, is_worded=True) if c.holds_chance_words else c for c in table.columns]
    table.start_reading(_LINK_ROLES, "a table of links")
    lacks_header = table.lacks_header or _starts_with_a_link(table)
    if not lacks_header:
        assign_headed_names(table)
    leave_out_codes(table)
    assign_numbered_names(table)
    if not lacks_header and not _is_list(table):
        assign_grid_columns(table, findings_first)
        _check_names(table)
        _find_units(table, is_grid=True)
        return Layout.FINDING_ROWS if table.having(Role.FINDING) else Layout.HYPOTHESIS_ROWS
    if not lacks_header:
        assign_headed_details(table)
    assign_unheaded_names(table, findings_first)
    _check_names(table)
    assign_list_numbers(table)
    assign_list_texts(table)
    find_lists_in_cells(table)
    _find_units(table, is_grid=False)
    find_names_written_once(table)
    return Layout.HEADLESS_LIST if lacks_header else Layout.LIST


def _check_names(table: RoleTable) -> None:
    """Refuses to take people, or the conditions of whole rules, for hypotheses or findings, unless the user says so."""
    for column in table.having(Role.HYPOTHESIS, Role.FINDING):
        if table.is_named(column):
            continue
        otherwise = f"If it does not, pass {table.option(column, table.readings[column].role)}"
        if holds_patients(column):
            problem = "seems to hold people or cases; add a column of diagnoses, and use `dubio learn`"
            raise table.refuse(f"{table.title(column)} {problem}. {otherwise}", column)
        if sum(bool(_CONNECTIVE.search(cell)) for cell in column.values) > len(column.values) / 3:
            problem = "seems to join findings with AND or OR, which a link cannot; write such rules in a rule file"
            raise table.refuse(f"{table.title(column)} {problem}. {otherwise}", column)


def _starts_with_a_link(table: RoleTable) -> bool:
    last = table.columns[-1]
    texts = [column for column in table.columns if column.holds_text or not column.values]
    if last.is_worded and chance_of_word(last.heading) is not None:
        return len(texts) >= 2
    has_one_number = sum(is_number(column.heading) for column in table.columns) == 1
    return is_number(last.heading) and len(texts) >= 2 and (has_one_number or not last.heading.isdigit())


def _is_list(table: RoleTable) -> bool:
    """A list has two columns of names and one strength. A grid has each name once, and may have a column of remarks."""
    names = table.having(*HYPOTHESIS_ROLES, *FINDING_ROLES)
    if table.having(Role.HYPOTHESES, Role.FINDINGS) or len(names) > 1:
        return True
    texts = [c for c in table.unread if c.holds_text and not mentions(c.heading, *TEXT_TOPICS[1:])]
    if len(names + texts) < 2:  # a column of help or advice may have to stand in for the other names
        has_strength = any(says_only(column.heading, "strength") for column in table.unread)
        return has_strength and sum(column.holds_text for column in table.columns) > 1
    if names and names[0].all_differ and any(shares_names(a, [b]) for a, b in pairwise(texts)):
        return False  # words such as `strong` stand where a grid's strengths do
    strengths = [c for c in table.unread if c.holds_shares and not says_only(c.heading, *NUMBER_TOPICS)]
    if len(strengths) < 2:
        return True
    return not any(column.all_differ and not column.is_written_once for column in names or texts)


def _find_units(table: RoleTable, is_grid: bool) -> None:
    """Marks the columns whose numbers are percentages, or only say yes and no."""
    strengths = table.having(Role.STRENGTH)
    for column in table.having(*STRENGTH_ROLES, Role.ABSENT, Role.PRIOR):
        if says_percent(column.heading) and not (is_grid and column in strengths):
            table.assign([column], table.readings[column].role, Remark.IN_PERCENT)
    # In a grid, the sign may belong to the finding: `humidity (%)` above 0.8.
    signed = [column for column in strengths if says_percent(column.heading)]
    if is_grid and any(number > 1 for column in signed for number in column.numbers.values()):
        table.assign(signed, Role.STRENGTH, Remark.IN_PERCENT)
    are_marks = all(column.holds_truths or not column.entries for column in strengths)
    are_headed = not is_grid and any(mentions(column.heading, "strength") for column in strengths)
    if are_marks and not are_headed and any(column.numbers for column in strengths):
        table.assign(strengths, Role.STRENGTH, Remark.AS_TICKS)
