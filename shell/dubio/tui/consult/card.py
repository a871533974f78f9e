"""The card: the one thing to attend to, be it a question, a repair, a decision or the verdict."""

import asyncio
from collections.abc import Sequence

from textual.message import Message

from dubio.consultation.dialogue import Reply
from dubio.model.document import Block
from dubio.render.terminal import DIM, Line
from dubio.tui.widgets.fitting import paragraph
from dubio.tui.widgets.keys import Hint, hint_lines, with_more
from dubio.tui.widgets.palette import Palette
from dubio.tui.widgets.text import TextPane

_TONES = ("primary", "success", "warning", "error")


class CardPrompt:
    """How one of the dialogue's prompts is drawn on the card, and how keys become a reply to it."""

    title = ""
    subtitle = ""
    tone = "primary"  # the theme's colour for the border
    variables: Sequence[str] = ()  # those that a reply to it answers
    is_verdict = False  # whether it names what was found, beside which the leading hypotheses must stay in sight

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        return [[]]

    def in_full(self) -> list[Block]:
        """Whatever of its text the card may have had to cut."""
        return []

    def claims(self, key: str) -> bool:
        """Whether this key is meant for the prompt, and not for a command."""
        return False

    def press(self, key: str) -> Reply | None:
        """Takes a key that it claims. Returns the reply, once that is complete."""
        return None


class Notice(CardPrompt):
    """Stands on the card while there is no prompt. It fills `least` lines, so that the panes below do not jump."""

    def __init__(self, title: str, text: str, least: int = 2) -> None:
        self.title = title
        self._text = text
        self._least = least

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        lines = paragraph(self._text, width, DIM, height)
        return lines + [[]] * (min(self._least, height) - len(lines))


def above_hints(text: list[Line], hints: Sequence[Hint], width: int, height: int, palette: Palette) -> list[Line]:
    """Text and then hints. Where both do not fit in the height, the text is cut."""
    keys = hint_lines(hints, width, palette)
    return with_more(text, width, max(height - len(keys), 1), palette) + keys


class Card(TextPane):
    """Shows a prompt, and posts `Answered` when the user's keys complete a reply to it."""

    class Answered(Message):
        """The user has replied. Whoever acts on the reply must then complete `handled`."""

        def __init__(self, reply: Reply) -> None:
            super().__init__()
            self.reply = reply
            self.handled: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def __init__(self) -> None:
        super().__init__()
        self.prompt = CardPrompt()
        self.is_current = False  # whether the prompt can be answered: it is no notice, and the answers are unchanged
        self.shown_at = 0.0  # by the clock that stamps the keys
        self._last_answered: Card.Answered | None = None

    def show(self, prompt: CardPrompt) -> None:
        self.shown_at = Message().time
        self.prompt = prompt
        self.is_current = not isinstance(prompt, Notice)
        self.border_title = prompt.title
        self.border_subtitle = prompt.subtitle
        for tone in _TONES:
            self.set_class(tone == prompt.tone, f"-{tone}")
        self.redraw()

    def expire(self) -> None:
        """The answers have changed. The prompt stays in sight until the next one comes, but takes no keys."""
        self.is_current = False

    def press(self, key: str) -> None:
        self.submit(self.prompt.press(key))

    def submit(self, reply: Reply | None) -> None:
        """Posts a reply. None means that the prompt has only changed its draft, and must be drawn again."""
        if reply is None:
            self.redraw()
        else:
            self._last_answered = self.Answered(reply)
            self.post_message(self._last_answered)

    async def until_handled(self) -> None:
        """Waits for the last reply to be acted on, so that a key which follows it, such as undo, cannot overtake it."""
        if self._last_answered and not self._last_answered.handled.done():
            ends = [self._last_answered.handled, self.task, self.screen.task]  # a crash ends the wait too
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)

    def lay_out(self, width: int, palette: Palette) -> Sequence[Line]:
        return self.prompt.lines(width, max(self.app.size.height * 3 // 8, 3), palette)
