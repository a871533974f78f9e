"""Where a key goes: to the card, to a list, or to a command. Keys act in order, as if each had been typed slowly."""

import asyncio
from collections.abc import Awaitable, Callable

from textual import events
from textual.message import Message

from dubio.consultation.dialogue import Give
from dubio.tui.consult.key_queue import KeyQueue
from dubio.tui.consult.panes import VariableList
from dubio.tui.consult.question_prompts import ChoicePrompt
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.pasting import PastedText
from dubio.tui.widgets.text import ClickedKey

# These mean the same whatever the next prompt is, so a slow step does not hold them up.
_PROMPTLESS_KEYS = frozenset([*"/:?>abpqz", "ctrl+p", "ctrl+z", "f1", "escape", "tab", "shift+tab", "up", "down"])
_LOOK_AGAIN = 0.01  # seconds between looks at whether a key that waits can act
_LONG_WAIT = 2.0  # seconds, after which the user is told that keys wait


class Keyboard:
    """Takes every key that is typed during a consultation. Those that it has no use for go to `pass_on`."""

    def __init__(self, screen: ConsultationScreen, pass_on: Callable[[events.Key], Awaitable[None]]) -> None:
        self._screen = screen
        self._pass_on = pass_on
        self.queue = KeyQueue(lambda: screen.controller.remark("A key was held down, and counted once."))

    async def take(self, event: events.Key) -> None:
        if event.key == "ctrl+c":  # it must quit even if the keys before it wait for ever
            await self._pass_on(event)
        elif event.key == "q" and self._has_waited_long():
            self._screen.app.exit()
        elif not self._is_stale_click(event):
            self.queue.add(event)
            if len(self.queue) == 1:
                await self._advance()

    async def _advance(self) -> None:
        """Acts on one key, if it can. The next gets a message of its own, so that a dialog has opened by then."""
        app = self._screen.app
        now = Message().time  # by the clock that stamps the keys
        event = self.queue.first(now)
        if event and not self._awaits_prompt(event):
            await self._act(event)
            if self.queue:
                app.call_later(self._advance)
        elif self.queue:
            if event and now - event.time > _LONG_WAIT:
                self._screen.controller.remark("Your keys will act once the next question is here. ctrl+c quits.")
            asyncio.get_running_loop().call_later(_LOOK_AGAIN, app.call_later, self._advance)

    async def _act(self, event: events.Key) -> None:
        screen, controller = self._screen, self._screen.controller
        before = controller.snapshot, controller.dialogue.detour
        if not (screen.app.screen is screen and _route(screen, event)):
            await self._pass_on(event)
        await screen.card.until_handled()
        self.queue.acted_on_first(changed_prompt=before != (controller.snapshot, controller.dialogue.detour))

    def _awaits_prompt(self, event: events.Key) -> bool:
        screen = self._screen
        prompt_is_coming = not screen.card.is_current and screen.controller.is_choosing
        return screen.app.screen is screen and prompt_is_coming and _as_typed(event) not in _PROMPTLESS_KEYS

    def _has_waited_long(self) -> bool:
        """Whether the user has been told of a wait. Then `q` quits at once, ahead of any keys that wait too."""
        screen = self._screen
        return screen.app.screen is screen and screen.controller.is_choosing and bool(screen.controller.wait)

    def _is_stale_click(self, event: events.Key) -> bool:
        """A click is aimed at what is in sight, so it must not answer a prompt that comes later."""
        if not isinstance(event, ClickedKey):
            return False
        return self._awaits_prompt(event) or event.time < self._screen.card.shown_at


def _route(screen: ConsultationScreen, event: events.Key) -> bool:
    """Gives the key to a list, the card or a command, and says whether one took it. If not, the bindings get it."""
    key = _as_typed(event)
    in_list = isinstance(screen.focused, VariableList)
    if isinstance(event, PastedText):
        screen.paste(event.text)
    elif in_list and key in ("delete", "backspace"):
        _retract_selected(screen)
    elif _is_answer(screen, key) and not (in_list and key == "enter"):
        _answer(screen, key)
    elif key == "enter":
        _open_selected(screen)
    else:
        return event.key not in screen.active_bindings and run_command(screen, event.key)
    return True


def run_command(screen: ConsultationScreen, key: str) -> bool:
    """Runs the command that has this key, by Textual's name for it, and says whether there is one."""
    from dubio.tui.consult.commands import BY_KEY  # not needed for the first screen

    if key in BY_KEY:
        BY_KEY[key].run(screen)
    return key in BY_KEY


def _as_typed(event: events.Key) -> str:
    """The key's character if that can be seen, or else its name."""
    return event.character if event.character and event.is_printable and event.key != "space" else event.key


def _is_answer(screen: ConsultationScreen, key: str) -> bool:
    prompt = screen.card.prompt
    opens_list = isinstance(prompt, ChoicePrompt) and prompt.opens_list(key)
    return screen.card.is_current and (prompt.claims(key) or opens_list)


def _answer(screen: ConsultationScreen, key: str) -> None:
    prompt = screen.card.prompt
    if prompt.claims(key):
        screen.set_focus(screen.table)
        screen.card.press(key)
    elif isinstance(prompt, ChoicePrompt) and prompt.opens_list(key):
        from dubio.tui.consult.steering import list_values  # not needed for the first screen

        list_values(screen, prompt, typed="" if key == "space" else key)


def _open_selected(screen: ConsultationScreen) -> None:
    """Enter explains the selected hypothesis, or puts a list's selected question on the card."""
    if not isinstance(screen.focused, VariableList):
        run_command(screen, "h")
    elif screen.focused.selected:
        screen.ask_about(screen.focused.selected)


def _retract_selected(screen: ConsultationScreen) -> None:
    if screen.focused is screen.answers and screen.answers.selected:
        screen.controller.reply(Give({screen.answers.selected: None}))
