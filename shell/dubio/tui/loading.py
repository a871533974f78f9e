"""The screen that stands while a large base loads."""

import time

from textual.app import ComposeResult
from textual.screen import Screen

from dubio.tui.widgets.keys import Hint, KeyBar
from dubio.tui.widgets.text import Banner
from dubio.tui.worker import TICK, waiting_text


class LoadingScreen(Screen[None]):
    """Says what is under way, and for how long it has been."""

    def __init__(self) -> None:
        super().__init__()
        self._banner = Banner("Loading…")
        self._since = time.monotonic()

    def compose(self) -> ComposeResult:
        yield from (self._banner, KeyBar([Hint("q", "quit")]))

    def on_mount(self) -> None:
        self.set_interval(TICK, lambda: self._banner.show(waiting_text(self._since) or "Loading…"))
