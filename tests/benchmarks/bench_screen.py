"""Start-up and the screen's response, in a real terminal. These are waits, so they are timed by the wall clock."""

import asyncio
import fcntl
import gc
import io
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import redirect_stdout
from pathlib import Path

from dubio.cli.main import COLLECT_AFTER
from dubio.cli.plain.prompts import put_prompt, say_beliefs
from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import Dialogue
from dubio.consultation.saver import Opened, Saver
from dubio.consultation.saving import ConsultationFile
from dubio.formats.loading import load
from dubio.tui.app import DubioApp
from tests import layered_bases
from tests.benchmarks import noisy_or
from tests.benchmarks.harness import Result

DUBIO = str(Path(sys.executable).with_name("dubio"))
NUMPY = [sys.executable, "-c", "import numpy"]
ROUNDS, KEYS, SEED = 7, 12, 11
LAYERED_SEEDS = (2001, 2002, 2003)


def run(scale):
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"DUBIO_HOME": folder, "PYTHONPYCACHEPREFIX": folder}  # an installed package has its bytecode
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        yield from start_up()
        yield from large_base(Path(folder), scale)
        yield from layered(Path(folder))


def start_up():
    rounds = [(to_exit(NUMPY), to_exit([DUBIO, "run", "nixon"]), to_first_screen()) for _ in range(ROUNDS)]
    numpy, printed, painted = map(min, zip(*rounds, strict=True))
    for work, seconds, limit in (("`dubio run nixon`", printed, 4), ("The first screen of `dubio nixon`", painted, 8)):
        yield Result(work, seconds, "importing NumPy", numpy, remark=f"{seconds / numpy:.1f}x of at most {limit}x")


def to_exit(command):
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def to_first_screen():
    """Until both the question and the table have been written to the terminal."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    began, written = time.perf_counter(), b""
    environment = os.environ | {"TERM": "xterm-256color"}
    with subprocess.Popen([DUBIO, "nixon"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            while not (b"Is he a" in written and b"none" in written):
                assert select.select([ours], [], [], 30)[0], written
                written += os.read(ours, 65536)
            return time.perf_counter() - began
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def large_base(folder, scale):
    priors, findings = noisy_or.generate(SEED, 570 * scale, 4075 * scale, 45000 * scale)
    path = folder / "large.yaml"
    path.write_text(noisy_or.as_yaml(priors, findings))
    file = ConsultationFile(Consultation(load(path)), str(path))
    present, absent = noisy_or.sample_case(priors, findings, SEED, positives=12)
    for numbers, value in ((present, "yes"), (absent, "no")):
        for number in numbers:
            file.consultation.answer(f"f{number}", value)
    usual = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)  # as the command does
    waits = asyncio.run(answer_questions(file))
    gc.set_threshold(*usual)
    works = (
        "the key is saved and shown",
        "the next question",
        "every column is filled",
        "the processor time of it all",
    )
    for work, seconds in zip(works, zip(*waits, strict=True), strict=True):
        title = f"The screen on {len(priors):,} diseases, 12 to 15 positives: {work}"
        yield Result(title, statistics.median(seconds), remark=f"median of {KEYS}; worst {max(seconds) * 1e3:.0f} ms")


def layered(folder):
    """A step on mixed layered rules, with what the table, the report and saving add to the reasoning."""
    gc.set_threshold(COLLECT_AFTER)
    for rules in (300, 3000, 30000):
        screen, plain = [], []
        for seed in LAYERED_SEEDS:
            path = folder / "layered.yaml"
            path.write_text(layered_bases.generate("mixed", rules, seed))
            screen.append(statistics.median(waits[2] for waits in asyncio.run(answer_questions(opened(path), 4))))
            plain.append(statistics.median(plain_steps(opened(path), 4)))
        for work, seconds in (("on the screen, until every column is filled", screen), ("in `--plain`", plain)):
            remark = f"median of {len(seconds)} seeds; worst {max(seconds) * 1e3:.0f} ms"
            yield Result(f"A step on {rules:,} mixed rules {work}", statistics.median(seconds), remark=remark)


def opened(path):
    return ConsultationFile(Consultation(load(path)), str(path))


def plain_steps(file, count):
    dialogue, waits = Dialogue(file.consultation), []
    with redirect_stdout(io.StringIO()):
        for step in range(count + 1):
            began = time.perf_counter()
            file.save()
            say_beliefs(file.consultation.snapshot)
            put_prompt(dialogue)
            waits.append(time.perf_counter() - began)
            variable = file.consultation.kb.variables[file.consultation.questions()[0].variable]
            file.consultation.answer(variable.name, variable.values[1 if step % 4 else 0])
    return waits[1:]  # the first compiles the reasoners


async def answer_questions(file, count=KEYS):
    app, waits = DubioApp(Opened(Saver(file), []), None), []
    async with app.run_test(size=(80, 24)):
        screen = app.screen
        await moments(lambda: screen.controller.feed.finished and screen.card.is_current)
        await asyncio.to_thread(file.prepare)
        for step in range(count):
            screen.action_go_on()  # past any verdict
            await asyncio.sleep(0.8)  # a person reads the question
            waits.append(await press(app, screen.card.prompt.keys[1 if step % 4 else 0]))
    return waits


async def press(app, key):
    screen, count = app.screen, len(app.screen.controller.snapshot.answers)

    def taken():
        return len(screen.answers.names) > count

    def filled():
        return screen.table.report.snapshot is screen.controller.snapshot and screen.table.report.complete

    began = time.process_time()
    app.simulate_key(key)
    waits = await moments(
        taken,
        lambda: taken() and screen.card.is_current,
        lambda: taken() and filled(),
        lambda: taken() and screen.controller.feed.finished,
    )
    return [*waits[:3], time.process_time() - began]


async def moments(*conditions):
    """How long each took to come true."""
    began, times = time.perf_counter(), [None] * len(conditions)
    while None in times:
        await asyncio.sleep(0.002)
        now = time.perf_counter() - began
        assert now < 300
        times = [then or (now if holds() else None) for then, holds in zip(times, conditions, strict=True)]
    return times
