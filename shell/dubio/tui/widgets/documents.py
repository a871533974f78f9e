"""Any document on a screen of its own: an explanation, a report, the help."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from dubio.model.document import Block, Document, Heading, Item, Outline, Paragraph
from dubio.model.errors import Location
from dubio.render.layout import flatten
from dubio.render.terminal import BOLD, Line, render
from dubio.tui.widgets.exporting import ExportDialog
from dubio.tui.widgets.keys import Hint, KeyBar
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import Banner
from dubio.tui.worker import TICK, describe_error, waiting_text, worker_for

_BULLETS = ("• ", "├ ", "└ ")  # one of them starts each item of an outline
_WIDEST = 120  # longer lines are hard to read


class DocumentView(LongList):
    """A document's lines. Where some speak of rules, a cursor picks one. Otherwise the keys just scroll."""

    DEFAULT_CSS = "DocumentView { height: 1fr; }"
    _blocks: Sequence[Block] = ()
    _lines: Sequence[tuple[Line, Location | None]] = ()
    _drawn_width = 0
    _has_locations = False

    @property
    def location(self) -> Location | None:
        """The place in the rule file of which the line under the cursor speaks."""
        return self._lines[self.cursor][1] if self._lines else None

    @property
    def shows_cursor(self) -> bool:
        return self._has_locations

    def show(self, blocks: Sequence[Block]) -> None:
        """The cursor starts on the first page's first line that has a location."""
        self._blocks = blocks
        self._draw()
        located = (index for index, (_, location) in enumerate(self._lines[: self.page]) if location)
        self.reset(len(self._lines), next(located, 0))

    def on_resize(self) -> None:
        if self._drawn_width != self.row_width:
            self._draw()
            self.reset(len(self._lines), self.cursor)

    def row(self, index: int, width: int, palette: Palette) -> Line:
        line, _ = self._lines[index]
        return [Segment(part.text, palette.accent + BOLD) if part.style == BOLD else part for part in line]

    def action_step(self, rows: int) -> None:
        if self._has_locations:
            super().action_step(rows)
        else:
            self.scroll_to(y=self.scroll_offset.y + rows, animate=False)

    def _draw(self) -> None:
        self._drawn_width = self.row_width
        self._lines = list(_located_lines(self._blocks, min(self.row_width, _WIDEST)))
        self._has_locations = any(location for _, location in self._lines)


def _located_lines(blocks: Sequence[Block], width: int) -> Iterator[tuple[Line, Location | None]]:
    """Each line of the blocks, with the location of the outline's item that it belongs to."""
    for index, block in enumerate(blocks):
        if index and not isinstance(blocks[index - 1], Heading):
            yield [], None
        locations = _item_locations(block.items if isinstance(block, Outline) else ())
        location = None
        for line in render([block]).lines(width):
            if isinstance(block, Outline) and line[0].text.endswith(_BULLETS):
                location = next(locations)
            yield line, location


def _item_locations(items: Sequence[Item]) -> Iterator[Location | None]:
    """In the order of drawing, each item's own location, or else its nearest ancestor's."""
    path: list[Location | None] = [None]
    for depth, item, _ in flatten(items):
        path[depth + 1 :] = [item.location or path[depth]]
        yield path[-1]


class DocumentScreen(Screen[None]):
    """Shows the document that `make` returns, which it calls in the background.

    `edit` opens the rule file at a location. `why` gives the action that explains the rule there, if there is one.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,enter,backspace", "close"),
        Binding("e", "edit"),
        Binding("w", "why"),
        Binding("o", "export"),
    ]
    DEFAULT_CSS = "DocumentScreen > DocumentView { margin-top: 1; }"

    def __init__(
        self,
        make: Callable[[], Document],
        edit: Callable[[Location | None], object],
        why: Callable[[Location], Callable[[], object] | None] = lambda _: None,
    ) -> None:
        super().__init__()
        self._make = make
        self._edit = edit
        self._why = why
        self.document: Document | None = None  # None while it is being made
        self._banner = Banner("Working…")
        self.view = DocumentView()
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield from (self._banner, self.view, self._keys)

    def on_mount(self) -> None:
        self.set_focus(self.view)
        self._show_keys()
        worker_for(self).submit(self._make, self._show, self._fail)
        self.set_interval(TICK, partial(self._show_wait, time.monotonic()))

    def on_long_list_moved(self) -> None:
        self._show_keys()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_edit(self) -> None:
        self._edit(self.view.location)

    def action_why(self) -> None:
        location = self.view.location
        if location and (explain := self._why(location)):
            explain()

    def action_export(self) -> None:
        if document := self.document:
            self.app.push_screen(ExportDialog(lambda: document, document.title))

    def _show_wait(self, since: float) -> None:
        if self.document is None and (text := waiting_text(since)):
            self._banner.show(text)

    def _show(self, document: Document) -> None:
        self.document = document
        self._banner.show(document.title)
        self.view.show(document.blocks)
        self._show_keys()

    def _fail(self, error: BaseException) -> None:
        self._show(Document("There is nothing to show", [Paragraph(describe_error(error))]))

    def _show_keys(self) -> None:
        location = self.view.location
        hints = [Hint("↑↓", "move", "down")]
        if location and self._why(location):
            hints.append(Hint("w", "did it fire?"))
        hints.append(Hint("e", f"edit {Path(location.file).name[-30:]}:{location.line}" if location else "edit"))
        self._keys.show([*hints, Hint("o", "export"), Hint("esc", "back")])
