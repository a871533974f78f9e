"""The guided tour: the list of lessons, and one lesson after another."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen

from dubio.lessons.lesson import Study
from dubio.render.layout import one_line
from dubio.render.terminal import DIM, Line
from dubio.tui.lessons.screen import LessonScreen
from dubio.tui.shell import Shell
from dubio.tui.widgets.fitting import paragraph
from dubio.tui.widgets.keys import Hint, KeyBar
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.short_list import ShortList
from dubio.tui.widgets.text import Banner, TextPane


class Story(TextPane):
    """The opening of the selected lesson's story."""

    _text = ""

    def show(self, text: str) -> None:
        self._text = text
        self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        return paragraph(self._text, min(width, 100), DIM, most=3)


class ContentsScreen(Screen[None]):
    """The list of lessons, with a tick on each that the learner has finished."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "open", priority=True),  # the list's own Enter would let later keys overtake it
        Binding("escape,q", "app.quit"),
    ]

    def __init__(self, studies: Sequence[Study], cursor: int) -> None:
        super().__init__()
        self._studies = studies
        self._list = ShortList(*map(self._title, range(len(studies))))
        self._list.highlighted = cursor
        self._list.styles.max_height = len(studies)
        self._story = Story()

    def compose(self) -> ComposeResult:
        yield Banner("Pitfalls: where certainty factors, default logic and probability part ways")
        yield self._list
        yield self._story
        yield KeyBar(
            [Hint("↑↓", "move", "down"), Hint("enter", "start"), Hint("t", "light or dark"), Hint("q", "quit")]
        )

    def on_option_list_option_highlighted(self) -> None:
        self._story.show(self._studies[self._list.cursor].lesson.story)

    def on_option_list_option_selected(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        index = self._list.cursor
        heading = self._studies[index].title
        if len(self._studies) > 1:
            heading = f"{index + 1} of {len(self._studies)} · {heading}"
        self.app.push_screen(LessonScreen(self._studies[index], heading), self._lesson_ended)

    def _lesson_ended(self, finished: bool | None) -> None:
        if not finished:
            return
        index = self._list.cursor
        self._list.replace_option_prompt_at_index(index, Content.assemble(self._title(index), (" ✓", "$text-success")))
        if index + 1 < len(self._studies):
            self._list.highlighted = index + 1
            self.action_open()

    def _title(self, index: int) -> Content:
        return Content(f"{index + 1:2}  {one_line(self._studies[index].title)}")


class Tour(Shell):
    """The app for the lessons. It opens at the list, unless `start` is the index of a lesson."""

    CSS_PATH = "lesson.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "toggle_dark")]

    def __init__(self, studies: Sequence[Study], start: int | None = None) -> None:
        super().__init__()
        self._contents = ContentsScreen(studies, start or 0)
        self._start = start

    def get_default_screen(self) -> Screen[None]:
        return self._contents

    def action_toggle_dark(self) -> None:
        if not self.no_color:
            super().action_toggle_dark()

    def on_mount(self) -> None:
        if self._start is not None:
            self._contents.action_open()
