"""Pastes, which must never act as keys, also where the terminal sends one as if it were typed."""

import asyncio
from collections.abc import Callable, Sequence

from textual import events

from dubio.support.pasting import reads_as_text

# Seconds of quiet that end a burst of keys. Each key that is typed waits for the first, so that is short.
_QUIET, _QUIET_IN_BURST = 0.006, 0.025
_OPEN_A_FIELD = ("/", ":", "#")  # the keys after which people type ahead in running text
_ESCAPE_AS_KEYS = "^["  # how Textual types out the start of a terminal's code that it does not know


class PastedText(events.Key):
    """A paste. It takes its turn among the keys, but no binding has its name."""

    def __init__(self, text: str) -> None:
        super().__init__("paste", None)
        self.text = text


class KeyBursts:
    """Gathers the keys that come all at once, and hands them to `deliver` when the burst has ended."""

    def __init__(self, deliver: Callable[[Sequence[events.Key]], object]) -> None:
        self._deliver = deliver
        self._keys: list[events.Key] = []
        self._timer: asyncio.TimerHandle | None = None

    def add(self, key: events.Key) -> None:
        self._keys.append(key)
        if self._timer:
            self._timer.cancel()
        quiet = _QUIET if len(self._keys) < 3 else _QUIET_IN_BURST
        self._timer = asyncio.get_running_loop().call_later(quiet, self._end)

    def _end(self) -> None:
        keys = self._keys
        self._keys = []
        self._deliver(keys)


def with_paste_joined(burst: Sequence[events.Key], in_field: bool) -> Sequence[events.Key]:
    """The keys of a burst or, if they read as running text, one paste. A first line that goes to a field is typing."""
    text = "".join(key.character or "" for key in burst).replace("\r", "\n")
    marked = [key.text for key in burst if isinstance(key, PastedText)]
    if _ESCAPE_AS_KEYS in text:
        # Even from a marked paste, Textual takes what follows a colour code, and sends it ahead as keys.
        pieces = [text.replace(_ESCAPE_AS_KEYS, "\x1b["), *(rest.replace("\x1b", "\n") for rest in marked)]
        return [PastedText("\n".join(pieces))]
    judged = text.partition("\n")[2] if in_field or text.startswith(_OPEN_A_FIELD) else text
    return [PastedText(text)] if reads_as_text(judged) and not marked else burst
