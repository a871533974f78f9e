"""Pastes, which must never act as keys, also where the terminal sends one as if it were typed."""

import asyncio
from collections.abc import Callable, Sequence

from textual import events

from dubio.support.pasting import reads_as_text

# Seconds of quiet that end a burst of keys. Each key that is typed waits for the first, so that is short.
_QUIET, _QUIET_IN_BURST = 0.006, 0.025
_OPEN_A_FIELD = ("/", ":", "#")  # the keys after which people type ahead in running text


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
    if any(isinstance(key, PastedText) for key in burst):  # this terminal marks its pastes
        return burst
    text = "".join(key.character or "" for key in burst).replace("\r", "\n")
    judged = text.partition("\n")[2] if in_field or text.startswith(_OPEN_A_FIELD) else text
    return [PastedText(text)] if reads_as_text(judged) else burst
