"""Drives the app as a person would: a key, a wait for the screen to settle, and a look."""

import asyncio
import time
from contextlib import asynccontextmanager
from functools import wraps

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from dubio.cli.options import open_consultation
from dubio.consultation.saver import Opened, Saver
from dubio.tui.app import DubioApp
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.widgets.dialogs import Dialog
from dubio.tui.widgets.documents import DocumentScreen

SHOP = """\
title: Workshop
variables:
  fuse: {label: Blown fuse, hypothesis: true, prior: 0.1, advice: Fit a new fuse.}
  motor: {label: Burnt motor, hypothesis: true, prior: 0.05, advice: Rewind the motor.}
  lamp_off: {label: Lamp off, ask: "Is the lamp off?", prior: 0.002, help: It is under the lid.}
  smell: {label: Smell, ask: "Does it smell burnt?", prior: 0.001, cost: 2}
  volts: {label: Voltage, ask: "What is the voltage?", range: [0, 20.0], unit: V, cost: 50}
  noise: {ask: "Which noise?", values: [quiet, hum, grind], prior: {quiet: 0.9, hum: 0.05, grind: 0.05}, cost: 50}
  blinks: {ask: "How many blinks?", values: [0, 2, 3], cost: 50}
  code: {ask: "Which code?", values: [a, b, c, d, e, f, g, h, i, j, k, lima], cost: 50}
  marks: {ask: "Which marks?", values: [soot, rust, oil], multiple: true, cost: 50}
rules:
  # The lamp is the best sign.
  - {id: dark, if: fuse, causes: lamp_off, strength: 0.99}
  - {id: stink, if: motor, causes: smell, strength: 0.95}
  - {id: sag, if: fuse, causes: volts < 11.5, strength: 0.8}
  - {id: grinding, if: motor, causes: noise is grind, strength: 0.7}
"""
LAMP = """\
broken: not lit
variables:
  bulb: {hypothesis: true, prior: 0.1, repair: {action: Change the bulb, cost: 2}}
  fuse: {hypothesis: true, prior: 0.1, repair: {action: Change the fuse, cost: 10}}
  lit: {ask: "Is it lit?", prior: 1}
  rattle: {ask: "Does the bulb rattle?", prior: 0.01}
  radio: {ask: "Does the radio play?", prior: 0.9, cost: 50}
rules:
  - {if: bulb or fuse, causes: not lit}
  - {if: bulb, causes: rattle, strength: 0.95}
  - {if: fuse, causes: not radio, strength: 0.9}
"""
# A lamp that is known to be dark, and that may be so for a reason which the base lacks.
DARK_LAMP = """\
broken: dark
given: {dark: yes}
otherwise: Call an electrician.
variables:
  bulb: {label: Dead bulb, hypothesis: true, prior: 0.1, repair: {action: Change the bulb, cost: 60}}
  fuse: {label: Blown fuse, hypothesis: true, prior: 0.05, repair: {action: Change the fuse, cost: 90}}
  dark: {label: Dark, ask: "Is it dark?", prior: 0.005}
  rattle: {label: Rattle, ask: "Does the bulb rattle?", prior: 0.001}
  soot: {label: Soot, ask: "Is the glass black?", prior: 0.0001, cost: 5}
  cold: {label: Cold, ask: "Does the bulb stay cold elsewhere?", prior: 0.0001, cost: 5}
  silent: {label: Silent, ask: "Is the radio silent?", prior: 0.001}
rules:
  - {if: bulb, causes: {dark: 1, rattle: 0.9999, soot: 0.9, cold: 0.9}}
  - {if: fuse, causes: {dark: 1, silent: 0.9999}}
"""
# A lamp whose controller writes a log, with help and advice in steps.
LOGGED_LAMP = """\
title: Lamp
broken: dark
given: {dark: yes}
variables:
  bulb:
    label: Dead bulb
    hypothesis: true
    prior: 0.1
    repair: {action: Change the bulb, cost: 20}
    advice: "1. Switch off.\\n2. Unscrew it.\\nhttps://example.org/bulb"
  fuse: {label: Blown fuse, hypothesis: true, prior: 0.05, repair: {action: Change the fuse, cost: 90}}
  dark: {label: Dark, ask: "Is it dark?", prior: 0.001}
  open: {label: Open circuit, ask: "Is the circuit open?", prior: 0.01, match: {yes: filament open, no: filament ok}}
  volts: {label: Voltage, ask: "What is the voltage?", range: [0, 20], unit: V, cost: 5, match: "supply {} V"}
  marks: {ask: "Which marks?", values: {soot: Black soot, rust: Red rust}, multiple: true, cost: 50}
rules:
  - {if: bulb, causes: {dark: 1, open: 0.95}}
  - {if: fuse, causes: {dark: 1, volts < 1: 0.99}}
"""


def line_of(text):
    """The number of the line of `SHOP` that holds this text."""
    return next(number for number, line in enumerate(SHOP.splitlines(), 1) if text in line)


def in_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


def opener(answers=(), reasoners=()):
    choices = {"answers": answers, "reasoners": reasoners, "hypotheses": (), "method": None, "derived": None}

    def start(source):
        file, remarks = open_consultation(str(source), choices, interactive=True)
        return Opened(Saver(file), remarks)

    return start


@asynccontextmanager
async def consulting(source, answers=(), reasoners=(), size=(80, 24), settle=True):
    start = opener(answers, reasoners)
    app = DubioApp(start(source) if source else None, start)
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        if settle:
            await user.settle()
        yield user


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def main(self):
        return self.app.consultations[-1]

    @property
    def controller(self):
        return self.main.controller

    @property
    def answers(self):
        return self.controller.consultation.written()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    def line(self, text):
        return next(line for line in self.lines if text in line)

    def send(self, *keys):
        """All at once, as a burst of typing arrives."""
        for key in keys:
            character = key if len(key) == 1 else None
            self.app.post_message(events.Key(_character_to_key(key) if character else key, character))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.settle()

    async def type(self, text, *keys):
        self.send(*text, *keys)
        await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def jump(self, words):
        await self.type(f"/{words}", "enter")

    async def click(self, text, times=1):
        y = next(y for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(self.lines[y].index(text), y), times=times)
        await self.settle()

    async def resize(self, width, height):
        """Fails unless every line comes to fill the new width exactly."""
        await self.pilot.resize_terminal(width, height)
        await self.until(lambda: all(cell_len(line) == width for line in self.lines))

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(self._settled)
        painted = asyncio.Event()
        self.app.screen.call_after_refresh(painted.set)
        await self.pilot.pause(0)
        await self.until(painted.is_set)

    async def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    def _settled(self):
        screen = self.app.screen
        if self.app.message_queue_size or (self.app.keyboard and self.app.keyboard.queue):
            return False
        if isinstance(screen, ConsultationScreen):
            return screen.card.is_current and screen.controller.feed.finished
        if isinstance(screen, DocumentScreen):
            return screen.document is not None
        return isinstance(screen, Dialog) and not screen.remark.text.endswith("…")
