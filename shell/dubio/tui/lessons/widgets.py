"""The parts of a lesson's screen that a consultation does not have."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message

from dubio.authoring.parameters import Parameter
from dubio.lessons.lesson import Study
from dubio.model.document import Block, Plot
from dubio.render.bars import bar
from dubio.render.braille import draw_axes, draw_legend
from dubio.render.terminal import BOLD, DIM, Line, render
from dubio.tui.lessons.stages import LessonStage
from dubio.tui.widgets.fitting import clipped, cut, fit, paragraph
from dubio.tui.widgets.hypotheses import HypothesesTable
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import TextPane

SLIDER_STEPS = 20  # a slider moves in twentieths
_PLOT_HEIGHTS = (21, 17, 13, 11, 9, 7, 6, 5, 4, 3)
_PLOT_GAP = 2
_LEAST_PLOT_WIDTH = 36


class SliderClicked(Message):
    """The user has clicked on a slider, at this value between 0 and 1."""

    def __init__(self, value: float) -> None:
        super().__init__()
        self.value = round(value * SLIDER_STEPS) / SLIDER_STEPS


def _slider(value: float, width: int, palette: Palette) -> Line:
    """A bar on a dotted track. Each cell's style holds the value that a click on it sets."""
    line = []
    for index, cell in enumerate(bar(value, width).replace(" ", "·")):
        style = DIM if cell == "·" else palette.accent
        line.append(Segment(cell, style + Style(meta={"slider": index / (width - 1)})))
    return line


class StageBar(TextPane):
    """The stages in a row, with the present one in brackets and each one's key underlined."""

    _stage = LessonStage.PREDICT

    def show(self, stage: LessonStage) -> None:
        self._stage = stage
        self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        line: Line = []
        for stage in LessonStage:
            name = stage.name.title()
            style = Style(meta={"key": stage.key})
            left, right = " ", " "
            if stage is self._stage:
                style += palette.accent + Style(bold=True, reverse=True)
                left, right = "[", "]"
            if line:
                line.append(Segment(" › ", DIM))
            line += [Segment(left, style), Segment(name[0], style + Style(underline=True))]
            line.append(Segment(name[1:] + right, style))
        return [line]


class WatchedTable(HypothesesTable, can_focus=False):
    """The rows that the lesson watches."""

    shows_legend = True

    def footing(self, width: int, palette: Palette) -> Sequence[Line]:
        return super().footing(width, palette) if self.shows_legend else ()


class GuessPane(TextPane):
    """The lesson's question, and a slider for the learner's guess if it has a subject."""

    _question = ""
    _subject = ""
    _value = 0.0
    _text = ""

    def show(self, question: str, subject: str, value: float, text: str) -> None:
        self._question = question
        self._subject = subject
        self._value = value
        self._text = text
        self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        question = paragraph(self._question, width, BOLD, most=4)
        if not self._subject:
            return question
        label = Segment(cut(f"Your guess for '{self._subject}'", width - 29) + "  ")
        gauge = [label, *_slider(self._value, SLIDER_STEPS + 1, palette), Segment(f" {self._text}", BOLD)]
        return [*question, gauge]

    def on_click(self, event: events.Click) -> None:
        if "slider" in event.style.meta:
            self.post_message(SliderClicked(event.style.meta["slider"]))


class ParameterList(LongList):
    """The numbers that the learner can change, each with a slider. `*` marks one that has been changed."""

    _study: Study | None = None
    _typed = ""

    def show(self, study: Study, selected: Parameter, typed: str) -> None:
        """What is being typed stands in for the selected parameter's number."""
        self._study = study
        self._typed = typed
        self.reset(len(study.parameters), study.parameters.index(selected))

    def row(self, index: int, width: int, palette: Palette) -> Line:
        study = self._study
        assert study is not None
        parameter = study.parameters[index]
        text = parameter.text(study.scenario)
        typing = bool(self._typed) and index == self.cursor
        slider_width = 11 if width < 100 else 21
        tag_width = min(max(cell_len(other.tag) for other in study.parameters), width // 5)
        subject_width = min(width - tag_width - slider_width - 11, 70)
        line = [
            Segment(fit(parameter.tag, tag_width) + " ", DIM),
            Segment(fit(parameter.subject, subject_width) + " ", Style(strike=text == "off")),
            *_slider(parameter.read(study.scenario), slider_width, palette),
            Segment(fit(f"{self._typed[-6:]}_" if typing else text, 7, right=True), Style(reverse=typing)),
        ]
        if text != parameter.text(study.original):
            line.append(Segment(" *", palette.warning))
        return line

    def on_click(self, event: events.Click) -> None:
        if "slider" in event.style.meta:
            clicked = SliderClicked(event.style.meta["slider"])
            self.call_later(self.post_message, clicked)  # after the cursor has come to this row


class SweepPlots(TextPane):
    """As many plots as fit side by side, as high as leaves the first remark whole. Other words take what is left."""

    _plots: Sequence[Plot] = ()
    _words: Sequence[Block] = ()

    def show(self, plots: Sequence[Plot], remarks: Sequence[Block], others: Sequence[Block]) -> None:
        self._plots = plots
        self._words = [*remarks[:1], *others, *remarks[1:]]
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        paragraphs = [list(render([block]).lines(width)) for block in self._words]
        for height in _PLOT_HEIGHTS:
            lines = self._draw_plots(width, height)
            wanted = paragraphs[: max(height // 4, 1)]  # the higher the plots, the more they yield to words
            if len(lines) + sum(map(len, wanted)) <= self.size.height:
                break
        for index, words in enumerate(paragraphs):
            if index == 0 or len(lines) + len(words) <= self.size.height:
                lines += words
        return clipped(lines, width, self.size.height)

    def _draw_plots(self, width: int, height: int) -> list[Line]:
        """The plots and their legends. The parameter's mark is explained once, and so are series that all share."""
        plots = self._plots[: max((width + _PLOT_GAP) // (_LEAST_PLOT_WIDTH + _PLOT_GAP), 1)]
        if not plots:
            return []
        each = (width + _PLOT_GAP) // len(plots) - _PLOT_GAP
        axes = _side_by_side([draw_axes(replace(plot, x_label=""), each, height) for plot in plots], each)
        if len({tuple(series.name for series in plot.series) for plot in plots}) == 1:
            return [*axes, *draw_legend(plots[0], width)]
        marked_once = [*(replace(plot, mark=None) for plot in plots[:-1]), plots[-1]]
        return [*axes, *_side_by_side([draw_legend(plot, each) for plot in marked_once], each)]


def _side_by_side(columns: Sequence[Iterable[Line]], width: int) -> Iterator[Line]:
    for parts in zip_longest(*columns):
        yield [segment for part in parts for segment in Segment.adjust_line_length(part or [], width + _PLOT_GAP)]
