"""The app that holds consultations: the picker, and a screen for each consultation opened."""

import gc
from collections.abc import Callable
from concurrent.futures import Future

from textual import events

from dubio.consultation.saver import Opened
from dubio.tui.consult.keyboard import Keyboard, run_command
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.loading import LoadingScreen
from dubio.tui.shell import Shell
from dubio.tui.worker import worker_for

_TEARDOWN = 1.0  # seconds that a closed screen is given to be taken down


class DubioApp(Shell):
    """Shows `opened`, or else the picker. `start` opens a consultation on what the user picks.

    If `opened` is still loading, the app waits for it, and ends if that fails.
    """

    CSS_PATH = "dubio.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (56, "-usual"), (136, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (18, "-high"), (30, "-tall")]  # noqa: RUF012

    def __init__(self, opened: Opened | Future[Opened] | None, start: Callable[[str], Opened]) -> None:
        super().__init__()
        self._opened = opened
        self._start = start
        self.consultations: list[ConsultationScreen] = []  # any that could not be saved, and last the one on show
        self.farewells: list[str] = []  # how to resume those that have been left
        self.keyboard: Keyboard | None = None  # that of the consultation on show
        self._typed_ahead: list[events.Key] = []  # while the base loads

    def on_mount(self) -> None:
        if isinstance(self._opened, Future):
            self.push_screen(LoadingScreen())
            worker_for(self).submit(self._opened.result, self._consult, lambda _: self.exit())
        elif self._opened:
            self._consult(self._opened)
        else:
            self._pick()

    def on_consultation_screen_how_wanted(self) -> None:
        run_command(self.consultations[-1], "h")

    async def take_key(self, event: events.Key) -> None:
        self.app_focus = True
        if self.keyboard:
            await self.keyboard.take(event)
        elif not isinstance(self.screen, LoadingScreen):
            await super().take_key(event)
        elif event.key in ("q", "ctrl+c"):
            self.exit()
        else:
            self._typed_ahead.append(event)

    def _pick(self, current: str | None = None) -> None:
        from dubio.tui.picker import Picker  # not needed for the first screen of a consultation

        self.push_screen(Picker(self._start, self._consult, current))

    def _consult(self, opened: Opened) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self._let_go()
        self.consultations.append(ConsultationScreen(*opened, lambda: self._pick(opened.saver.file.source)))
        self.keyboard = Keyboard(self.consultations[-1], super().take_key)
        self.push_screen(self.consultations[-1])
        self.call_after_refresh(self._take_typed_ahead)

    async def _take_typed_ahead(self) -> None:
        while self._typed_ahead:
            await self.take_key(self._typed_ahead.pop(0))

    def _let_go(self) -> None:
        """Forgets the consultations that are safe on the disk, since each may hold hundreds of megabytes."""
        saved = [screen for screen in self.consultations if not screen.controller.saver.failure]
        for screen in saved:
            self.farewells += screen.controller.saver.farewell()
            self.consultations.remove(screen)
        if saved:
            self.set_timer(_TEARDOWN, gc.collect)  # screens are full of cycles
