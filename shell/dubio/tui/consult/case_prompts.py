"""On the card: a conflict that a log has raised, and a case that is closed."""

from dubio.consultation.closure import Closure
from dubio.consultation.dialogue import Give, Reopen, Settle
from dubio.model.document import Block, Heading, Item, Outline, Paragraph
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.closure import closure_details, closure_headline
from dubio.report.logs import conflict_choices, conflict_sentence
from dubio.tui.consult.card import CardPrompt, above_hints
from dubio.tui.widgets.fitting import paragraph
from dubio.tui.widgets.keys import Hint
from dubio.tui.widgets.palette import Palette

_LEAVE = "0"
_MOST_SHOWN = 9  # each takes a digit; any other value can be given by search


class ConflictPrompt(CardPrompt):
    """What the lines of a log show of one question, with a digit for each, and 0 to leave the answer as it is."""

    title = "Which is right?"
    tone = "warning"

    def __init__(self, conflict: Settle) -> None:
        self._conflict = conflict
        self.variables = [conflict.variable.name]
        *shown, leave = zip(conflict_choices(conflict), conflict.replies, strict=True)
        self._choices = {str(place): choice for place, choice in enumerate(shown[:_MOST_SHOWN], 1)} | {_LEAVE: leave}

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        text = paragraph(self._conflict.variable.prompt, width, BOLD, most=2)
        text += paragraph(conflict_sentence(self._conflict), width, DIM)
        *shown, leave = (Hint(key, words) for key, (words, _) in self._choices.items())
        text += [hint.draw(width, palette) for hint in shown]
        return above_hints(text, [leave, Hint("i", "whole lines"), Hint("z", "undo")], width, height, palette)

    def in_full(self) -> list[Block]:
        choices = [Item(f"{key}: {words}") for key, (words, _) in self._choices.items()]
        return [Heading(self._conflict.variable.prompt), Outline(choices)]

    def claims(self, key: str) -> bool:
        return key in self._choices

    def press(self, key: str) -> Give:
        _, reply = self._choices[key]
        return reply


class ClosedPrompt(CardPrompt):
    """What the fault really was, with the ticket and the note."""

    title = "Closed"
    tone = "success"
    is_verdict = True

    def __init__(self, closure: Closure) -> None:
        self._closure = closure

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        text = paragraph(closure_headline(self._closure), width, BOLD, most=3)
        text += paragraph("\n".join(closure_details(self._closure)), width)
        hints = [Hint("o", "ticket"), Hint("c", "make a test"), Hint("#", "change"), Hint("g", "reopen")]
        return above_hints(text, [*hints, Hint("a", "another case")], width, height, palette)

    def in_full(self) -> list[Block]:
        return [Heading(closure_headline(self._closure)), *map(Paragraph, closure_details(self._closure))]

    def claims(self, key: str) -> bool:
        return key == "g"

    def press(self, key: str) -> Reopen:
        return Reopen()
