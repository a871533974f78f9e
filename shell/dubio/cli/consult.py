"""`dubio consult`: holds a consultation, on the screen or line by line."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import (
    Choices,
    chosen_patients,
    consultation_options,
    give_log,
    log_option,
    open_consultation,
    patient_option,
    phenopackets_argument,
)
from dubio.cli.output import remark
from dubio.cli.progress import progress_hidden
from dubio.consultation.folders import latest_saved
from dubio.consultation.saver import Opened, Saver
from dubio.consultation.saving import SUFFIX
from dubio.formats.files import refuse, shell_command
from dubio.formats.loading import bundled_names
from dubio.model.errors import InputError
from dubio.report.logs import reading_sentences

_NOT_SAVED = 2  # the exit status, as for any file that cannot be written
_MOMENT = 0.4  # seconds


@click.command()
@click.argument("source", metavar="[KB]", required=False)
@phenopackets_argument
@patient_option
@consultation_options
@log_option
@click.option("--resume", is_flag=True, help="Go on with the latest consultation.")
@click.option(
    "--save", type=click.Path(path_type=Path), metavar="FILE.dubio", help="Keep the consultation in this file."
)
@click.option("--plain", is_flag=True, help="Ask line by line, for screen readers. A pipe does so by itself.")
def command(
    source: str | None,
    phenopackets: Sequence[str],
    patient: str | None,
    log: str | None,
    resume: bool,
    save: Path | None,
    plain: bool,
    **choices: Unpack[Choices],
) -> None:
    """Hold a consultation. Every answer is saved as it is given.

    KB is a rule file, a network, a saved consultation or a bundled name. Without it, you choose from a list.
    A PHENOPACKET (.json) gives one patient's findings to start from.

    \b
    dubio car
    kubectl describe pod web | dubio pods --from -
    """
    packets = chosen_patients(phenopackets, patient)
    if len(packets) > 1:
        raise InputError(f"there are {len(packets):,} patients; choose one, as with --patient {packets[0].id}")

    def start(name: str, log: str | None = None) -> Opened:
        """Opens a consultation, and saves it at once if the user has named its file or given answers."""
        packet = packets.pop() if packets else None  # a later consultation, from the list, is someone else's
        file, remarks = open_consultation(name, choices, packet, interactive=True)
        if log:
            remarks = [*reading_sentences(file.consultation, give_log(file.consultation, log)), *remarks]
        if new_files:
            file.path = new_files.pop()
            file.save()
        saver = Saver(file)
        if (choices["answers"] or packet or log) and file.path != save:
            saver.save()  # a failure is no reason to stop: these may be the very answers that a full disk refused
        return Opened(saver, remarks)

    atexit.register(gc.freeze)  # or Python would spend a second collecting a large base, just before it ends
    new_files = [_checked_as_new(save)] if save else []
    if resume and source:
        raise click.UsageError("--resume takes no KB; to resume a certain consultation, name its file alone")
    if resume:
        source = str(latest_saved())
    if log and not source:
        raise click.UsageError("--from needs a KB, or --resume")
    opened = start(source, log) if source and log else None  # before the screen, which needs standard input
    if log == "-":
        _take_keyboard_back()
    if not plain and sys.stdin.isatty() and sys.stdout.isatty():
        _hold_on_screen(opened or (_opening(partial(start, source)) if source else None), start)
    elif source:
        _hold_line_by_line(opened or start(source))
    else:
        names = [name for name in bundled_names() if "/" not in name]
        raise InputError(f"name a rule file, or one of: {', '.join(names)}")


def _take_keyboard_back() -> None:
    """Makes the terminal standard input again, once a log has been piped in. Without one, the input has ended."""
    if sys.stdout.isatty() and not sys.stdin.isatty():
        with suppress(OSError), open("CONIN$" if sys.platform == "win32" else "/dev/tty", "r+b", 0) as terminal:
            os.dup2(terminal.fileno(), 0)  # the screen and the editor both read this descriptor
            sys.stdin = open(0, closefd=False)  # noqa: SIM115


def _opening(start: Callable[[], Opened]) -> Opened | Future[Opened]:
    """The consultation if it opens in a moment, and otherwise its future, for which the screen waits."""
    import_module("dubio.tui.app")  # beside a thread that loads, an import would take many times as long
    opening: Future[Opened] = Future()

    def work() -> None:
        try:
            opening.set_result(start())
        except Exception as error:
            opening.set_exception(error)

    threading.Thread(target=work, daemon=True).start()  # an executor's thread would hold up the exit
    wait([opening], timeout=_MOMENT)
    return opening.result() if opening.done() else opening


def _hold_line_by_line(opened: Opened) -> None:
    from dubio.cli.plain.conversation import converse

    remark(opened.remarks)
    try:
        converse(opened.saver)
    finally:
        remark(opened.saver.farewell())
    if opened.saver.failure:
        sys.exit(_NOT_SAVED)


def _hold_on_screen(opened: Opened | Future[Opened] | None, start: Callable[[str], Opened]) -> None:
    from dubio.tui.app import DubioApp

    app = DubioApp(opened, start)
    with progress_hidden():
        app.run()
    if isinstance(opened, Future) and opened.done():
        opened.result()  # raises the error for which the screen has closed
    remark(app.farewells)
    savers = [screen.controller.saver for screen in app.consultations]
    for saver in savers:
        remark(saver.farewell())
    if app.return_code:  # Textual has printed the traceback
        sys.exit(app.return_code)
    if any(saver.failure for saver in savers):
        sys.exit(_NOT_SAVED)


def _checked_as_new(path: Path) -> Path:
    """Refuses a path that `--save` cannot use."""
    if path.suffix.lower() != SUFFIX:
        raise refuse(path, f"must end in {SUFFIX}")
    if path.exists():
        raise refuse(path, f"exists already; resume it with `{shell_command(['dubio', path])}`")
    return path
