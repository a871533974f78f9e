"""One lesson on screen: its keys, and keeping its panes in step with where the learner is."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from dubio.lessons import pages
from dubio.lessons.lesson import Study
from dubio.lessons.slides import as_deck
from dubio.lessons.sweep import NOTCHES, Sweep
from dubio.model.errors import InputError
from dubio.model.numbers import parse_number
from dubio.tui.lessons.stages import Bookmark, LessonStage, StagePage, page_at
from dubio.tui.lessons.widgets import (
    SLIDER_STEPS,
    GuessPane,
    ParameterList,
    SliderClicked,
    StageBar,
    SweepPlots,
    WatchedTable,
)
from dubio.tui.widgets.documents import DocumentView
from dubio.tui.widgets.exporting import ExportDialog
from dubio.tui.widgets.keys import Hint, KeyBar
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.text import Banner
from dubio.tui.worker import describe_error, worker_for

_NUMBER_KEYS = {digit: digit for digit in "0123456789"} | {"full_stop": ".", "comma": ",", "percent_sign": "%"}
_TYPING_HINTS = [Hint("", "From 0 to 1, such as 0.35 or 35%", "enter"), Hint("enter", "set"), Hint("esc", "cancel")]
_STAGE_HINTS = {
    LessonStage.PREDICT: [Hint("↑↓", "scroll", "down")],
    LessonStage.REVEAL: [Hint("b", "back"), Hint("↑↓", "scroll", "down")],
    LessonStage.ARITHMETIC: [Hint("↑↓", "scroll", "pagedown")],
    LessonStage.CHANGE: [
        Hint("↑↓", "pick", "down"),
        Hint("←→ 0-9", "change", "right"),
        Hint("x", "off"),
        Hint("z", "reset"),
    ],
    LessonStage.MORAL: [Hint("b", "back"), Hint("↑↓", "scroll", "down")],
}


class LessonScreen(Screen[bool]):
    """One lesson, stage by stage. It is dismissed with whether the learner has finished it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,enter,n", "onward"),
        Binding("backspace,b", "back"),
        Binding("left", "adjust(-1)"),
        Binding("right", "adjust(1)"),
        Binding("x", "switch"),
        Binding("z", "reset"),
        Binding("o", "export"),
        Binding("escape", "leave"),
        Binding("q", "app.quit"),
        *(Binding(key, f"type({character!r})") for key, character in _NUMBER_KEYS.items()),
        *(Binding(stage.key, f"stage({stage.value})") for stage in LessonStage),
    ]

    def __init__(self, study: Study, heading: str) -> None:
        super().__init__()
        self._bookmark = Bookmark(study)
        self._parameter = study.first_parameter  # the one that is swept, and that keys change
        self._typed = ""  # a number that has been begun
        self._page: StagePage | None = None
        self._sweep: Sweep | None = None
        self._paging = worker_for(self)
        self._sweeping = worker_for(self)
        self._banner = Banner(heading)
        self._stages = StageBar()
        self._table = WatchedTable()
        self._view = DocumentView()
        self._guess = GuessPane()
        self._parameters = ParameterList()
        self._plots = SweepPlots()
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield from (self._banner, self._stages, self._table, self._view, self._guess)
        yield from (self._parameters, self._plots, self._keys)

    def on_mount(self) -> None:
        self._go(self._bookmark)

    def on_slider_clicked(self, message: SliderClicked) -> None:
        self._set_number(message.value)

    def on_long_list_moved(self) -> None:
        self._follow_cursor()

    def on_long_list_clicked(self, message: LongList.Clicked) -> None:
        if message.rows is self._table and self._page:
            sheet = self._page.topic_sheets + self._table.cursor
            self._go(self._bookmark._replace(stage=LessonStage.ARITHMETIC, sheet=sheet))

    # Moving through the lesson

    def action_onward(self) -> None:
        here = self._bookmark
        if self._entering_number:
            self._enter_number()
        elif here.stage is LessonStage.REVEAL and here.revealed < len(here.study.scenario.answers):
            self._go(here._replace(revealed=here.revealed + 1))
        elif here.stage < LessonStage.MORAL:
            self.action_stage(here.stage + 1)
        elif self.is_active:
            self.dismiss(True)

    def action_back(self) -> None:
        here = self._bookmark
        if self._entering_number:
            self._show_typed(self._typed[:-1])
        elif here.stage is LessonStage.REVEAL and here.revealed:
            self._go(here._replace(revealed=here.revealed - 1))
        elif here.stage > LessonStage.PREDICT:
            self._go(
                here._replace(stage=LessonStage(here.stage - 1), revealed=len(here.study.scenario.answers), sheet=0)
            )

    def action_stage(self, stage: int) -> None:
        self._go(self._bookmark._replace(stage=LessonStage(stage), revealed=0, sheet=0))

    def action_leave(self) -> None:
        if self._entering_number:
            self._show_typed("")
        elif self.is_active:
            self.dismiss(False)

    def action_export(self) -> None:
        study = self._bookmark.study
        make = partial(as_deck, study, self._parameter)
        self.app.push_screen(ExportDialog(make, study.name))

    # Guessing, and changing a parameter

    def action_type(self, character: str) -> None:
        """A guess is a percentage, and counts at once. A parameter's number waits for Enter."""
        if self._bookmark.stage is LessonStage.CHANGE:
            self._follow_cursor()
            self._show_typed(self._typed + character)
        elif self._bookmark.stage is LessonStage.PREDICT and character.isdigit():
            continues = len(self._typed) == 1 or self._typed + character == "100"
            typed = self._typed + character if continues else character
            self._set_number(int(typed) / 100)
            self._typed = typed

    def action_adjust(self, direction: int) -> None:
        """Moves the guess, the sheet of arithmetic, or the parameter, by one notch."""
        here = self._bookmark
        if here.stage is LessonStage.PREDICT:
            self._set_number(_next_guess(here.guess, direction))
        elif here.stage is LessonStage.ARITHMETIC:
            self._go(here._replace(sheet=here.sheet + direction))
        elif here.stage is LessonStage.CHANGE:
            self._follow_cursor()
            now = self._parameter.read(here.study.scenario)
            self._set_number(_next_notch(now, self._parameter.read(here.study.original), direction))

    def action_switch(self) -> None:
        """Switches the selected rule or answer off, or on again."""
        study = self._bookmark.study
        if self._bookmark.stage is not LessonStage.CHANGE:
            return
        self._follow_cursor()
        if self._parameter.switchable:
            self._set_number(0.0 if self._parameter.read(study.scenario) else self._parameter.read(study.original))
        else:
            self.notify("Only a rule or an answer can be switched off.")

    def action_reset(self) -> None:
        self._go(self._bookmark._replace(study=self._bookmark.study.reset()))

    @property
    def _entering_number(self) -> bool:
        return self._bookmark.stage is LessonStage.CHANGE and bool(self._typed)

    def _enter_number(self) -> None:
        divisor = 100 if self._typed.endswith("%") else 1
        try:
            self._set_number(float(parse_number(self._typed.removesuffix("%")) / divisor))
        except InputError as error:
            self._show_typed("")
            self._fail(error)

    def _set_number(self, value: float) -> None:
        """Sets the guess or the selected parameter, whichever this stage has."""
        here = self._bookmark
        if here.stage is LessonStage.PREDICT and not here.study.topics:
            self._go(here._replace(guess=value))
        elif here.stage is LessonStage.CHANGE:
            self._follow_cursor()
            self._go(here._replace(study=here.study.with_value(self._parameter, value)))

    def _follow_cursor(self) -> None:
        """Selects the parameter under the cursor. Actions call it too, since a key can overtake the list's message."""
        under_cursor = self._bookmark.study.parameters[self._parameters.cursor]
        if self._bookmark.stage is LessonStage.CHANGE and self._parameter is not under_cursor:
            self._parameter = under_cursor
            self._show_typed("")
            self._start_sweep()

    # Drawing

    def _go(self, bookmark: Bookmark) -> None:
        """Shows this stage's panes at once, and their contents when those have been worked out."""
        self._bookmark = bookmark
        predicting = bookmark.stage is LessonStage.PREDICT
        changing = bookmark.stage is LessonStage.CHANGE
        self._stages.show(bookmark.stage)
        self._guess.display = predicting
        self._table.display = not predicting
        self._view.display = not changing
        self._parameters.display = changing
        self._plots.display = changing
        self.set_focus(self._parameters if changing else self._view)
        self._show_typed("")
        self._paging.submit(partial(page_at, bookmark), self._show_page, self._fail)
        if changing:
            self._start_sweep()

    def _start_sweep(self) -> None:
        self._sweeping.submit(partial(self._bookmark.study.sweep, self._parameter), self._show_sweep, self._fail)

    def _show_typed(self, text: str) -> None:
        self._typed = text
        self._parameters.show(self._bookmark.study, self._parameter, text)
        self._keys.show(_TYPING_HINTS if text else _hints(self._bookmark))

    def _show_page(self, page: StagePage) -> None:
        self._page = page
        here, rows = self._bookmark, page.report.rows
        self._table.shows_legend = page.stage is not LessonStage.CHANGE  # the plots need its line
        self._table.show(page.report)
        self._table.mark(page.report.disagreements)
        self._table.reset(len(rows), max(here.sheet % (page.topic_sheets + len(rows)) - page.topic_sheets, 0))
        self._view.show(page.blocks)
        text = "?" if here.guess is None else pages.guess_text(here.guess, page.report)
        subject = "" if here.study.topics else rows[0].label  # a question about a topic has no number for its answer
        self._guess.show(here.study.lesson.predict, subject, here.guess or 0.0, text)
        if self._sweep:
            self._show_sweep(self._sweep)

    def _show_sweep(self, sweep: Sweep) -> None:
        self._sweep = sweep
        study = self._bookmark.study
        remarks = self._page.blocks if self._page and self._page.stage is LessonStage.CHANGE else ()
        self._plots.show(
            sweep.plots(sweep.parameter.read(study.scenario), study.reasoner_order), remarks, sweep.words()
        )

    def _fail(self, error: BaseException) -> None:
        self.notify(describe_error(error), severity="error", markup=False)


def _hints(bookmark: Bookmark) -> list[Hint]:
    hints = [Hint("space", "next lesson" if bookmark.stage is LessonStage.MORAL else "next")]
    hints += _STAGE_HINTS[bookmark.stage]
    topics = bookmark.study.topics
    if bookmark.stage is LessonStage.PREDICT and not topics:
        hints.insert(1, Hint("←→ 0-9", "guess", "right"))
    if bookmark.stage is LessonStage.ARITHMETIC and (topics or len(bookmark.study.lesson.watch) > 1):
        hints.append(Hint("←→", "other working" if topics else "other row", "right"))
    return [*hints, Hint("o", "export"), Hint("q", "quit"), Hint("esc", "lessons")]


def _next_guess(guess: float | None, direction: int) -> float:
    """One step of the slider up or down. The first guess is one half."""
    if guess is None:
        return 0.5
    return min(max(round(guess * SLIDER_STEPS + direction) / SLIDER_STEPS, 0), 1)


def _next_notch(now: float, original: float, direction: int) -> float:
    """The nearest notch above or below. The file's own number is one too, so that the learner can get back to it."""
    beyond = [notch for notch in (*NOTCHES, original) if (notch - now) * direction > 1e-9]
    return min(beyond, key=lambda notch: abs(notch - now), default=now)
