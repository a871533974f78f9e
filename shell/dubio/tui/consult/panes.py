"""The consultation screen's smaller panes: the title, the notes, the offers under the card, and the two lists."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from dubio.consultation.questions import Question, variables_asked
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import UNKNOWN
from dubio.model.variables import Variable
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.document import answers_given, bits_text, value_text
from dubio.report.verdict import doubt_sentence
from dubio.support.lazy import LazySequence
from dubio.tui.consult.outlook import Outlook
from dubio.tui.widgets.fitting import cut, fit, paragraph
from dubio.tui.widgets.keys import Hint, draw_row, with_more
from dubio.tui.widgets.long_list import LongList
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import TextPane

_FIGURES = 11  # the width of a question's worth and cost


class TitleBar(TextPane):
    """The base's title, and at the right how many answers there are and whether they are saved."""

    _title = ""
    _status = ""

    def show(self, title: str, status: str) -> None:
        if (title, status) != (self._title, self._status):
            self._title = title
            self._status = status
            self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        status = cut(f" {self._status}", width * 2 // 3)
        return [[Segment(fit(self._title, width - cell_len(status)), BOLD), Segment(status)]]


class Note(NamedTuple):
    """A line under the table."""

    text: str
    tone: Literal["bad", "accent", "warning", "dim"] = "dim"


class Notes(TextPane):
    """As many of the notes as the screen's height allows. An error or a remark earns them one more line."""

    notes: Sequence[Note] = ()
    _crowded = False

    def show(self, notes: Sequence[Note], crowded: bool) -> None:
        """Under a card that leaves the table `crowded`, the notes give up a line."""
        if (notes, crowded) != (self.notes, self._crowded):
            self.notes = notes
            self._crowded = crowded
            self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        taken = 16 if self._crowded else 12
        height = max((self.app.size.height - taken) // 4, 1)
        if any(note.tone in ("bad", "accent") for note in self.notes):
            height += 1
        styles = {"bad": palette.bad, "accent": palette.accent, "warning": palette.warning, "dim": DIM}
        lines = [line for note in self.notes[: height + 1] for line in paragraph(note.text, width, styles[note.tone])]
        return with_more(lines, width, height, palette)


class Offers(TextPane):
    """What the user could do in place of answering: check a doubtful answer, try the best repair, or decide."""

    _hints: Sequence[Hint] = ()

    def show(self, outlook: Outlook, doubtful: str, acting: bool) -> None:
        """No repair or decision is offered while the user is `acting` on one."""
        self._hints = []
        if doubtful:
            self._hints.append(Hint("!", f"Check again: {doubt_sentence(outlook.snapshot, doubtful)}"))
        if not acting and (action := _action_hint(outlook)):
            self._hints.append(action)
        self.display = bool(self._hints)
        self.redraw()

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        lines = []
        for hint in self._hints:
            first, *rest = paragraph(hint.label, width - 2, most=2)
            lines.append(draw_row([hint._replace(label=first[0].text)], width, palette))
            lines += [[Segment("  "), *line] for line in rest]
        return lines


def _action_hint(outlook: Outlook) -> Hint | None:
    if remedy := outlook.conclusion.remedy:
        repair = remedy.fault.repair
        return Hint("r", f"Or try now: {cut(repair.action, 90)} ({remedy.chance}, cost {repair.cost:g})")
    if weighed := outlook.decisions.get(outlook.conclusion.decision):
        decision = weighed.decision
        choices = [f"{cut(decision.value_title(value), 30)} {text}" for value, text in enumerate(weighed.utilities)]
        best = choices.pop(weighed.best)
        return Hint("d", f"{cut(decision.title, 30)}: {' · '.join([f'{best} (best)', *choices])}")
    return None


class VariableList(LongList):
    """A list with a variable on each row. Its cursor shows only while it has the focus."""

    names: Sequence[str] = ()

    @property
    def selected(self) -> str | None:
        return self.names[self.cursor] if self.names else None

    @property
    def shows_cursor(self) -> bool:
        return self.has_focus


class AnswerList(VariableList):
    """The answers given, latest first. One from a log has a second row, with the line that showed it."""

    _given: list[tuple[Variable, str]]

    def show(self, snapshot: Snapshot) -> None:
        self._given = []
        for variable, said in reversed(answers_given(snapshot)):
            self._given.append((variable, said))
            if quote := snapshot.answers[variable.name].quote:
                self._given.append((variable, quote))
        self.names = [variable.name for variable, _ in self._given]
        self.reset(len(self.names), self.cursor if self.has_focus else 0)

    def heading(self, width: int, palette: Palette) -> Sequence[Line]:
        return [[Segment("Answers", BOLD)]]

    def footing(self, width: int, palette: Palette) -> Sequence[Line]:
        return () if self.names else paragraph("None yet. Press / to add a finding.", width, DIM)

    def row(self, index: int, width: int, palette: Palette) -> Line:
        variable, said = self._given[index]
        if index and self.names[index - 1] == variable.name:
            return [Segment(cut(f"  “{said}”", width), DIM)]
        label = variable.label or variable.prompt
        style = DIM if said == UNKNOWN else BOLD
        said = cut(said, max(width // 2, width - cell_len(label) - 2))
        return [Segment(fit(label, width - cell_len(said) - 1)), Segment(f" {said}", style)]


class QuestionList(VariableList):
    """The open questions that are not on the card, best first. A tick-list stands here once, for its best line."""

    _questions: Sequence[Question] = ()
    _variables: Mapping[str, Variable]
    _by_value = False  # whether they are ranked by value less cost, and not by bits

    def show(self, snapshot: Snapshot, questions: Sequence[Question], on_card: Sequence[str]) -> None:
        variables = snapshot.kb.variables
        names = variables_asked(questions)
        wanted = ~np.fromiter(map(set(on_card).__contains__, names), bool, len(names))
        groups = snapshot.panel.groups
        groups_shown: set[str] = set()
        for place, name in enumerate(names if groups else ()):
            if wanted[place] and name in groups:
                wanted[place] = groups[name] not in groups_shown
                groups_shown.add(groups[name])
        shown = np.flatnonzero(wanted)
        self._variables = variables
        self._questions = LazySequence(questions.__getitem__, shown)
        self._by_value = bool(questions) and questions[0].vpi is not None and not snapshot.by_bits
        self.names = LazySequence(names.__getitem__, shown)
        self.reset(len(self.names))

    def heading(self, width: int, palette: Palette) -> Sequence[Line]:
        if not self.names:
            return []
        return [[Segment(_columns("Other questions", "value" if self._by_value else "bits", "cost", width), BOLD)]]

    def row(self, index: int, width: int, palette: Palette) -> Line:
        question = self._questions[index]
        variable = self._variables[question.variable]
        label = variable.ask or variable.title
        if cell_len(label) > width - _FIGURES and variable.label and not variable.group:
            label = variable.label
        if self._by_value:
            worth = value_text(question)
            worthless = question.gain <= 0
        else:
            worth = bits_text(question)
            worthless = question.bits is not None and not question.worth
        return [Segment(_columns(label, worth, f"{question.cost:g}", width), DIM if worthless else None)]


def _columns(label: str, worth: str, cost: str, width: int) -> str:
    figures = f" {worth:>5} {cost:>4}"
    return fit(label, width - len(figures)) + figures
