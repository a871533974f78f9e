"""What each column of a sheet holds, as its cells show it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from dubio.formats.sheets import headings
from dubio.formats.sheets.cells import (
    FAILED_CELLS,
    MOST_ERRORS,
    cell_location,
    cell_number,
    cell_truth,
    is_number,
    is_placeholder,
    is_unknown,
)
from dubio.formats.sheets.reading import Sheet
from dubio.model.chance_words import chance_of_word
from dubio.model.errors import InputError, Location

_CHUNK_ROWS = 500
_MOST_FOOTERS = 3
_SAMPLE_ROWS = 5000  # the first rows, in which columns are compared with one another
_SAMPLE_CELLS = 500_000  # fewer rows are kept of a table so wide that they would hold more
_MOST_DISTINCT = 5000  # a column's cells are counted until so many differ, so that memory has a bound
_MANY_NUMBERS = 10  # among more, a rare word is a slip and no value
_SURE_RUN = 4  # so many numbers do not follow one another by chance
_CODE = re.compile(r"([^\W\d]{0,12}[-_ .:#/]?)(\d[-\d./]*)")


@dataclass(eq=False)
class ColumnProfile:
    """One column's heading and cells."""

    index: int
    heading: str
    counts: Counter[str] = field(default_factory=Counter)  # of each cell, blank ones included
    sample: list[str] = field(default_factory=list)  # the cells of the first rows
    failed: list[Location] = field(default_factory=list)  # the cells that hold a spreadsheet's error
    is_worded: bool = False  # words such as `usually` count as numbers here, as they never do in a table of cases

    @cached_property
    def values(self) -> dict[str, int]:
        """How often each cell occurs that says something."""
        return {cell: n for cell, n in self.counts.items() if not is_unknown(cell) and cell not in FAILED_CELLS}

    @cached_property
    def filled(self) -> int:
        return sum(self.values.values())

    @property
    def is_empty(self) -> bool:
        return not self.values and not self.failed

    @property
    def all_differ(self) -> bool:
        return len(self.values) == self.filled

    @cached_property
    def entries(self) -> list[str]:
        """The distinct cells, without what only fills a gap among numbers or marks."""
        return [cell for cell in self.values if not is_placeholder(cell)]

    @cached_property
    def holds_truths(self) -> bool:
        """Whether every cell says yes or no."""
        return bool(self.entries) and all(cell_truth(cell) is not None for cell in self.entries)

    @cached_property
    def holds_text(self) -> bool:
        """Whether most cells are words or codes, and not numbers, yes or no."""
        text = sum(self.values[cell] for cell in self.entries if _is_text(cell))
        return not self.is_worded and text > sum(self.values[cell] for cell in self.entries) / 2

    @property
    def holds_chance_words(self) -> bool:
        """Whether at least half of the cells that are text are words of the scale, such as `usually`."""
        texts = [cell for cell in self.entries if _is_text(cell)]
        worded = sum(self.values[cell] for cell in texts if chance_of_word(cell) is not None)
        return worded > 0 and worded >= sum(self.values[cell] for cell in texts) / 2

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether the cells are numbers, but perhaps for a few slips among many."""
        words = [cell for cell in self.entries if not is_number(cell)]
        if not words:
            return bool(self.entries)
        are_few = len(self.entries) > _MANY_NUMBERS and len(words) <= len(self.entries) / 10
        return are_few and not any(map(str.isdigit, words))

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The number in each distinct cell that has one."""
        numbers = {cell: _number(cell) for cell in self.entries}
        if self.is_worded:
            numbers |= {cell: chance_of_word(cell) for cell in self.entries if not is_number(cell)}
        return {cell: number for cell, number in numbers.items() if number is not None}

    @cached_property
    def holds_whole_numbers(self) -> bool:
        are_whole = all(number.is_integer() and "%" not in cell for cell, number in self.numbers.items())
        return are_whole and 0 < len(self.numbers) == len(self.entries)

    @property
    def holds_shares(self) -> bool:
        """Whether the cells could be strengths: numbers from -1 to 1, percentages or ticks."""
        if self.holds_text or self.is_empty:
            return False
        largest = 100 if headings.says_percent(self.heading) else 1
        return all(abs(number) <= largest for number in self.numbers.values())

    @cached_property
    def holds_codes(self) -> bool:
        """Whether each cell is a number, perhaps behind one of a few prefixes, as in `P001` or `case 12`."""
        matches = [_CODE.fullmatch(cell) for cell in self.entries]
        prefixes = {match[1] for match in matches if match}
        return bool(matches) and all(matches) and len(prefixes) <= max(1, len(matches) / 2)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the cells are whole numbers that go up by one from row to row."""
        if not self.holds_whole_numbers or not self.all_differ or self.filled < max(2, 0.6 * len(self.sample)):
            return False
        numbers = list(self.numbers.values())
        is_no_chance = numbers[0] == 1 or len(numbers) >= _SURE_RUN
        return is_no_chance and all(later == earlier + 1 for earlier, later in pairwise(numbers))

    @property
    def is_grouped(self) -> bool:
        """Whether some cells repeat, and equal ones always stand together."""
        runs = [cell for cell, _ in groupby(filter(None, self.sample))]
        return len(runs) == len(set(runs)) < len(self.sample)

    @cached_property
    def is_written_once(self) -> bool:
        """Whether each name stands only in the first row of its group, above blanks."""
        if not self.counts[""] or not self.sample[0]:
            return False
        return all(above != below for above, below in pairwise(filter(None, self.sample)))

    @cached_property
    def carried_sample(self) -> list[str]:
        """The sample, with a name that is written once repeated in each row of its group."""
        if not self.is_written_once:
            return self.sample
        carried: list[str] = []
        for cell in self.sample:
            carried.append(cell or carried[-1])
        return carried

    @property
    def holds_questions(self) -> bool:
        return sum(cell.endswith(("?", "？", "؟")) for cell in self.values) > len(self.values) / 2

    @property
    def words_per_cell(self) -> float:
        return sum(len(cell.split()) for cell in self.values) / max(len(self.values), 1)

    def determines(self, other: "ColumnProfile") -> bool:
        """Whether rows that agree in this column agree in the other, wherever that is filled."""
        pairs = {pair for pair in zip(self.carried_sample, other.sample, strict=True) if all(pair)}
        return len(pairs) == len({own for own, _ in pairs})

    def share_of_new_pairs(self, other: "ColumnProfile") -> float:
        """The share of rows whose cells in the two columns have not stood together before."""
        return len(set(zip(self.carried_sample, other.carried_sample, strict=True))) / max(len(self.sample), 1)


class SheetProfile(NamedTuple):
    """All the columns of a sheet, and the last rows if those only sum up the others."""

    columns: list[ColumnProfile]
    footers: dict[Location, str]  # each with its first cell


def profile_sheet(sheet: Sheet) -> SheetProfile:
    """Reads the whole sheet once. Rows that it cannot read are left for the next pass to report with all else."""
    columns = [ColumnProfile(index, heading) for index, heading in enumerate(sheet.header)]
    rows = (row for row in _readable_rows(sheet) if not _is_margin(next(filter(None, row[1]))))
    held = list(islice(rows, _MOST_FOOTERS))  # the latest rows, which may be footers
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        held += chunk
        _add_rows(columns, held[:-_MOST_FOOTERS])
        held = held[-_MOST_FOOTERS:]
    footers = []
    while held and _is_called_total(held[-1][1], columns):
        footers.append(held.pop())
    for row in held:
        if row is held[-1] and _holds_sums(row[1], columns):
            footers.append(row)
        else:
            _add_rows(columns, [row])
    return SheetProfile(columns, {location: next(filter(None, cells)) for location, cells in reversed(footers)})


@lru_cache(maxsize=_MOST_DISTINCT)
def _is_margin(first_cell: str) -> bool:
    """Whether a row holds a grid's costs or priors, which say nothing of what its columns hold."""
    return headings.says_only(first_cell, "cost") or headings.says_prior(first_cell)


def _readable_rows(sheet: Sheet) -> Iterator[tuple[Location, list[str]]]:
    try:
        yield from sheet.rows()
    except InputError as error:
        if any(diagnostic.code != "row" for diagnostic in error.diagnostics):
            raise


def _add_rows(columns: Sequence[ColumnProfile], rows: Sequence[tuple[Location, list[str]]]) -> None:
    is_sampled = len(columns[0].sample) < min(_SAMPLE_ROWS, _SAMPLE_CELLS / len(columns))
    for column, cells in zip(columns, zip(*(cells for _, cells in rows), strict=True), strict=True):
        if is_sampled:
            column.sample += cells
        if len(column.counts) < _MOST_DISTINCT:
            column.counts.update(cells)
        if len(column.failed) < MOST_ERRORS and not FAILED_CELLS.isdisjoint(cells):
            failed_rows = (row for (row, _), cell in zip(rows, cells, strict=True) if cell in FAILED_CELLS)
            column.failed += [cell_location(row, column.index) for row in failed_rows]


def _is_called_total(cells: Sequence[str], columns: Sequence[ColumnProfile]) -> bool:
    """Whether a row's first cell says `Total` or the like, and is no value of its column."""
    first = next(index for index, cell in enumerate(cells) if cell)
    is_new = cells[first] not in columns[first].counts
    return is_new and (cells[first] == "```" or headings.says_only(cells[first], "total"))


def _holds_sums(cells: Sequence[str], columns: Sequence[ColumnProfile]) -> bool:
    """Whether a row holds the sums of the rows above, under whatever name."""
    additions = 0  # a single one may well come out right by chance
    for column, cell in zip(columns, cells, strict=True):
        total = _number(cell)
        if total is None and cell and cell in column.counts:
            return False
        if total is not None:
            terms = [(number, times) for text, times in column.counts.items() if (number := _number(text))]
            if not math.isclose(total, sum(number * times for number, times in terms)):
                return False
            additions += max(sum(times for _, times in terms) - 1, 0)
    return additions >= 2


def _number(cell: str) -> float | None:
    if is_number(cell):
        with suppress(InputError):
            return cell_number(cell)
    return None


def _is_text(cell: str) -> bool:
    return not is_number(cell) and cell_truth(cell) is None and any(map(str.isalnum, cell))
