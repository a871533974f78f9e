"""Hints: keys, shown with what they do. Each can be clicked too."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from dubio.render.terminal import BOLD, Line
from dubio.tui.widgets.fitting import clipped, cut
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import TextPane

_GAP, _TIGHT_GAP = 3, 2  # columns between hints
_TEXTUAL_NAMES = {
    "/": "slash",
    "?": "question_mark",
    "!": "exclamation_mark",
    "~": "tilde",
    ":": "colon",
    ">": "greater_than_sign",
    "%": "percent_sign",
    "#": "number_sign",
    "esc": "escape",
    "del": "delete",
}


def textual_name(key: str) -> str:
    """Textual's name for a key, from the way in which it is shown."""
    return _TEXTUAL_NAMES.get(key, key)


class Hint(NamedTuple):
    """A key as it is shown, and what it does."""

    key: str
    label: str
    presses: str = ""  # what a click sends, if that is not the key
    style: Style | None = None  # of the label

    @property
    def width(self) -> int:
        return cell_len(f"{self.key} {self.label}".strip())

    def draw(self, width: int, palette: Palette) -> Line:
        click = Style(meta={"key": self.presses or textual_name(self.key)})
        key = f"{self.key} " if self.key else ""
        label = cut(self.label, width - len(key))
        return [Segment(key, palette.accent + BOLD + click), Segment(label, click + self.style)]


def in_rows(hints: Iterable[Hint], width: int, gap: int = _GAP) -> list[list[Hint]]:
    """The hints in order, in as few rows of this width as hold them."""
    rows: list[list[Hint]] = []
    used = width
    for hint in hints:
        used += gap + hint.width
        if used > width:
            rows.append([])
            used = hint.width
        rows[-1].append(hint)
    return rows


def draw_row(hints: Iterable[Hint], width: int, palette: Palette, gap: int = _GAP) -> Line:
    return [segment for hint in hints for segment in (*hint.draw(width, palette), Segment(" " * gap))]


def hint_lines(hints: Iterable[Hint], width: int, palette: Palette) -> list[Line]:
    """The hints drawn on as many lines as they need."""
    return [draw_row(row, width, palette) for row in in_rows(hints, width)]


def with_more(lines: list[Line], width: int, most: int, palette: Palette) -> list[Line]:
    """The first `most` lines. If there were more, the last one kept ends in the key that shows them all."""
    if len(lines) <= most or most <= 0:
        return lines[: max(most, 0)]
    *kept, last = clipped(lines, width - len(" i more"), most, "… ")
    return [*kept, [*last, *Hint("i", "more").draw(width, palette)]]


class KeyBar(TextPane):
    """One line of hints. Where they do not fit, they are dropped from the right, but the last one stays."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; background: $panel; }"

    def __init__(self, hints: Sequence[Hint] = ()) -> None:
        super().__init__()
        self._hints = hints

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        hints = list(self._hints)
        while len(in_rows(hints, width, _TIGHT_GAP)) > 1:
            del hints[-2]
        gap = _GAP if len(in_rows(hints, width)) == 1 else _TIGHT_GAP
        return [draw_row(hints, width, palette, gap)]
