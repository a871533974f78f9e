"""The app on which both the consultation and the guided tour are built."""

import os
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType

from dubio.render.layout import one_line
from dubio.tui.pasting import KeyBursts, PastedText, with_paste_joined
from dubio.tui.widgets.dialogs import Dialog
from dubio.tui.widgets.text import ClickedKey

_MOST_PASTED = 2000  # characters, into a field


class Shell(App[None]):
    """An app that honours NO_COLOR, and finishes with each key before it looks at the next."""

    TITLE = "Dubio"
    ENABLE_COMMAND_PALETTE = False  # ours is a `Finder`, like every other list
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self) -> None:
        # Only with ANSI colours does Textual meet NO_COLOR by sending none. Otherwise it paints in greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._bursts = KeyBursts(lambda burst: self.call_later(self._take_burst, burst))
        if self.no_color:
            self.theme = "ansi-dark"

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and not event.is_forwarded:
            event = PastedText(event.text)
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif self.is_headless or isinstance(event, ClickedKey) or event.key == "ctrl+c":  # none of these is pasted
            await self.take_key(event)
        else:
            self._bursts.add(event)

    async def _take_burst(self, burst: Sequence[events.Key]) -> None:
        for key in with_paste_joined(burst, in_field=isinstance(self.screen, Dialog)):
            await self.take_key(key)

    async def take_key(self, event: events.Key) -> None:
        """Runs the key's binding, or types it into the open dialog.

        Textual would pass it through the widgets' queues. In a burst of typing, such as `/no`, later keys would then
        reach the screen that an earlier one is about to cover, and answer its question.
        """
        if active := self.screen.active_bindings.get(event.key):
            await self.run_action(active.binding.action, active.node)
        elif event.character and event.is_printable and isinstance(self.screen, Dialog):
            self.screen.type_text(event.character)
        elif isinstance(event, PastedText) and isinstance(self.screen, Dialog):
            self.screen.type_text(one_line(" ".join(event.text[:_MOST_PASTED].split())))
