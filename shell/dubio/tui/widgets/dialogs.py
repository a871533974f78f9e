"""Dialogs over a screen: a line to type, and a list to search."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from dubio.render.terminal import DIM, Line
from dubio.support.search import Search, Searchable
from dubio.tui.widgets.fitting import fit
from dubio.tui.widgets.keys import Hint, KeyBar
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import PlainText


class Dialog(ModalScreen[None]):
    """A box with a title, a body, a remark and hints. Escape closes it, and Enter calls `action_accept`."""

    DEFAULT_CSS = """
    Dialog { align: center top;
        & > Vertical { width: 100; max-width: 100%; height: auto; max-height: 100%; margin-top: 1; padding: 0 1;
            border: round $primary; background: $background; }
        & #title { max-height: 3; text-style: bold; }
        & #remark { max-height: 3; text-style: dim; }
        & #remark.-error { max-height: 8; text-style: none; color: $text-error; }
        & KeyBar { background: $background; padding: 0; margin-top: 1; }
        & Input, & Input:focus { height: 1; border: none; padding: 0 1; background: $panel; }
        & Input:nocolor > .input--cursor, & Input:nocolor > .input--selection { text-style: reverse; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close"), Binding("enter", "accept", priority=True)]

    def __init__(self, title: str, body: Sequence[Widget], hints: Sequence[Hint], remark: str = "") -> None:
        super().__init__()
        self._title = PlainText(title, id="title")
        self._body = body
        self.remark = PlainText(remark, id="remark")
        self._keys = KeyBar(hints)

    def compose(self) -> ComposeResult:
        yield Vertical(self._title, *self._body, self.remark, self._keys)

    def on_mount(self) -> None:
        self.set_focus(self._body[0])

    def show_remark(self, text: str) -> None:
        self.remark.remove_class("-error").show(text)

    def show_error(self, text: str) -> None:
        self.remark.add_class("-error").show(f"! {text}")

    def type_text(self, text: str) -> None:
        """Types into the field at once, where the field's own queue would let a later Enter overtake the text."""
        if isinstance(self.focused, Input):
            self.focused.replace(text, *self.focused.selection)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_accept(self) -> None:
        raise NotImplementedError


class LineDialog(Dialog):
    """Asks for one line of text. `verb` says what Enter does with it."""

    def __init__(self, title: str, suggestion: str, verb: str, remark: str = "") -> None:
        self.field = Input(suggestion)
        super().__init__(title, [self.field], [Hint("enter", verb), Hint("esc", "cancel")], remark)


class ListEntry(NamedTuple):
    """Something that a `Finder` offers."""

    label: str
    detail: str  # shown at the right
    choose: Callable[[], object]
    keywords: str = ""  # searched too, and not shown


class EntryList(LongList, can_focus=False):
    """The entries that match a `Finder`'s search. There may be thousands."""

    entries: Sequence[ListEntry] = ()

    def show(self, entries: Sequence[ListEntry], cursor: int = 0) -> None:
        self.entries = entries
        self.reset(len(entries), cursor)

    def row(self, index: int, width: int, palette: Palette) -> Line:
        entry = self.entries[index]
        detail_width = min(cell_len(entry.detail), width * 2 // 5)
        detail = fit(entry.detail, detail_width, right=True)
        return [Segment(fit(entry.label, width - detail_width - 1)), Segment(f" {detail}", DIM)]

    def footing(self, width: int, palette: Palette) -> Sequence[Line]:
        return () if self.entries else [[Segment("Nothing matches.", DIM)]]


class Finder(Dialog):
    """A list to choose from. Typing narrows it to the entries that hold every word. `escape` labels that key."""

    DEFAULT_CSS = "Finder EntryList { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", priority=True),  # or the field takes them, to scroll by
        Binding("down", "step(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]

    def __init__(self, title: str, entries: Sequence[ListEntry], typed: str = "", escape: str = "cancel") -> None:
        self.field = Input(typed, placeholder="Type to search", select_on_focus=False)
        self.list = EntryList()
        hints = [Hint("↑↓", "move", "down"), Hint("enter", "choose"), Hint("esc", escape)]
        super().__init__(title, [self.field, self.list], hints)
        self._entries = entries
        self._index = _index_of(entries)
        self._searched: str | None = None

    def on_mount(self) -> None:
        self.field.cursor_position = len(self.field.value)
        self._show_entries()

    def offer(self, entries: Sequence[ListEntry]) -> None:
        """Replaces the entries. What has been typed stays."""
        self._entries = entries
        self._index = _index_of(entries)
        self._show_entries()

    def matches(self, typed: str) -> Sequence[ListEntry]:
        """The entries that hold every word, the best match first."""
        return [self._entries[match.item] for match in self._index.find(typed)]

    def choose(self, entry: ListEntry) -> None:
        self.dismiss()
        entry.choose()

    def on_input_changed(self) -> None:
        self._search()

    def on_long_list_clicked(self) -> None:
        self.action_accept()

    def action_step(self, rows: int) -> None:
        self._search()
        self.list.action_step(rows)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * self.list.page)

    def action_accept(self) -> None:
        self._search()
        if self.list.entries and self.is_active:
            self.choose(self.list.entries[self.list.cursor])

    def _show_entries(self) -> None:
        self._searched = self.field.value
        self.list.styles.max_height = max(len(self.matches("")), 3)
        self.list.show(self.matches(self._searched), self.list.cursor)

    def _search(self) -> None:
        """Brings the list up to date. Actions call it too, since a key can overtake the field's message of a change."""
        if self._searched != self.field.value:
            self._searched = self.field.value
            self.list.show(self.matches(self._searched))


def _index_of(entries: Sequence[ListEntry]) -> Search:
    return Search(Searchable([entry.label], f"{entry.keywords} {entry.detail}") for entry in entries)
