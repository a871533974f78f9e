"""What a sheet says about hypotheses and findings, whatever its layout: their links, numbers and texts."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from dubio.formats.sheets.cells import FAILED_CELLS, MOST_ERRORS, cell_number, single_spaced
from dubio.formats.sheets.roles import Role
from dubio.model.chance_words import is_worded, parse_chance_word
from dubio.model.errors import Diagnostic, InputError, Location
from dubio.support.names import fold

_MOST_LINKS = 1_000_000


class SheetLink(NamedTuple):
    """The cell that links a hypothesis to a finding."""

    strength: float | None  # None if the link is only ticked or listed
    location: Location
    if_absent: float = 0.0  # the certainty factor that the finding's absence lends


class SheetNumber(NamedTuple):
    """The cell that gives a prior, a count or a cost."""

    number: float
    location: Location


@dataclass
class SheetNames:
    """A sheet's hypotheses, or its findings. Spellings that differ only in letter case or spacing are one name."""

    locations: dict[str, Location] = field(default_factory=dict)  # where each name first stands
    by_cell: dict[str, str] = field(default_factory=dict)
    by_folded: dict[str, str] = field(default_factory=dict)

    def add(self, cell: str, location: Location) -> str:
        """The name in this cell, as the sheet first spelt it."""
        if cell not in self.by_cell:
            spelling = single_spaced(cell)
            name = self.by_folded.setdefault(fold(spelling), spelling)
            self.by_cell[cell] = name
            self.locations.setdefault(name, location)
        return self.by_cell[cell]


@dataclass
class LinkTable:
    """Filled in cell by cell. Errors are collected, so that one pass finds them all.

    Numbers and texts are kept by their column's role, and then by the name of the hypothesis or finding that has them.
    """

    hypothesis_heading: str = "hypothesis"  # what the sheet calls its hypotheses
    hypotheses: SheetNames = field(default_factory=SheetNames)
    findings: SheetNames = field(default_factory=SheetNames)
    links: dict[tuple[str, str], SheetLink] = field(default_factory=dict)  # by hypothesis and finding
    numbers: defaultdict[Role, dict[str, SheetNumber]] = field(default_factory=lambda: defaultdict(dict))
    texts: defaultdict[Role, dict[str, dict[str, None]]] = field(default_factory=lambda: defaultdict(dict))
    repeated_links: list[Location] = field(default_factory=list)
    rows_without_numbers: list[str] = field(default_factory=list)  # of a grid
    errors: list[Diagnostic] = field(default_factory=list)

    def add_link(self, hypothesis: str, finding: str, link: SheetLink) -> None:
        first = self.links.get((hypothesis, finding))
        if first is None:
            self.links[hypothesis, finding] = link
        else:
            if (first.strength, first.if_absent) != (link.strength, link.if_absent):
                self._add_conflict(f"the link from '{hypothesis}' to '{finding}'", first.location, link.location)
            self.repeated_links.append(link.location)
        if len(self.links) > _MOST_LINKS:
            raise InputError(Diagnostic(f"this is past the limit of {_MOST_LINKS:,} links", link.location, "limit"))

    def add_number(self, role: Role, name: str, number: SheetNumber) -> None:
        first = self.numbers[role].setdefault(name, number)
        if first.number != number.number:
            self._add_conflict(f"the {role} of '{name}'", first.location, number.location)

    def add_text(self, role: Role, name: str, text: str) -> None:
        self.texts[role].setdefault(name, {})[text] = None

    def number(self, role: Role, name: str) -> float | None:
        return self.numbers[role][name].number if name in self.numbers[role] else None

    def text(self, role: Role, name: str) -> str:
        """All the different texts that the name's rows give, a line each."""
        return "\n".join(self.texts[role].get(name, ()))

    def read_number(self, cell: str, location: Location, in_percent: bool = False) -> float | None:
        """None for a cell that has no number. If it has text, that is recorded as an error."""
        if cell in FAILED_CELLS:  # it has an error of its own
            return None
        try:
            return cell_number(f"{cell.removesuffix('%')}%" if in_percent and cell else cell)
        except InputError as error:
            self.add_error(
                f"{error}; write a plain one, such as 0.8 or 80%, or --ignore the column", location, "number"
            )
            return None

    def read_chance(self, cell: str, location: Location, in_percent: bool = False) -> float | None:
        """Like `read_number`, for a strength or a prior, which may also be a word such as `usually`."""
        if not is_worded(cell):
            return self.read_number(cell, location, in_percent)
        try:
            return parse_chance_word(cell)
        except InputError as error:
            self.add_error(str(error), location, "number")
            return None

    def add_error(self, message: str, location: Location, code: str) -> None:
        """Records an error, and gives up on the sheet if there are too many."""
        self.errors.append(Diagnostic(message, location, code))
        if len(self.errors) > MOST_ERRORS:
            raise InputError(*self.errors[:MOST_ERRORS], f"{location.file}: stopped after {MOST_ERRORS} errors")

    def _add_conflict(self, subject: str, first: Location, second: Location) -> None:
        self.add_error(f"{subject} has another value on line {first.line}; keep one", second, "duplicate")
