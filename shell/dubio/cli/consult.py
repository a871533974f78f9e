"""`dubio consult`: holds a consultation, on the screen or line by line."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import (
    Choices,
    chosen_patients,
    consultation_options,
    open_consultation,
    patient_option,
    phenopackets_argument,
)
from dubio.cli.output import remark
from dubio.cli.progress import progress_hidden
from dubio.consultation.saver import Opened, Saver
from dubio.consultation.saving import SUFFIX, saved
from dubio.formats.files import refuse, shell_command
from dubio.formats.loading import bundled_names
from dubio.model.errors import InputError

_NOT_SAVED = 2  # the exit status, as for any file that cannot be written


@click.command()
@click.argument("source", metavar="[KB]", required=False)
@phenopackets_argument
@patient_option
@consultation_options
@click.option("--resume", is_flag=True, help="Go on with the latest consultation.")
@click.option(
    "--save", type=click.Path(path_type=Path), metavar="FILE.dubio", help="Keep the consultation in this file."
)
@click.option("--plain", is_flag=True, help="Ask line by line, for screen readers. A pipe does so by itself.")
def command(
    source: str | None,
    phenopackets: Sequence[str],
    patient: str | None,
    resume: bool,
    save: Path | None,
    plain: bool,
    **choices: Unpack[Choices],
) -> None:
    """Hold a consultation. Every answer is saved as it is given.

    KB is a rule file, a network, a saved consultation or a bundled name. Without it, you choose from a list.
    A PHENOPACKET (.json) gives one patient's findings to start from.
    """
    packets = chosen_patients(phenopackets, patient)
    if len(packets) > 1:
        raise InputError(f"there are {len(packets):,} patients; choose one, as with --patient {packets[0].id}")

    def start(name: str) -> Opened:
        """Opens a consultation, and saves it at once if the user has named its file or given answers."""
        packet = packets.pop() if packets else None  # a later consultation, from the list, is someone else's
        file, remarks = open_consultation(name, choices, packet)
        if save:
            file.path = save
            file.save()
        saver = Saver(file)
        if (choices["answers"] or packet) and not save:
            saver.save()  # a failure is no reason to stop: these may be the very answers that a full disk refused
        return Opened(saver, remarks)

    if save:
        _check_new_file(save)
    if resume and source:
        raise click.UsageError("--resume takes no KB; to resume a certain consultation, name its file alone")
    if resume:
        source = _latest_saved()
    opened = start(source) if source else None
    if plain or not (sys.stdin.isatty() and sys.stdout.isatty()):
        if opened is None:
            names = [name for name in bundled_names() if "/" not in name]
            raise InputError(f"name a rule file, or one of: {', '.join(names)}")
        _hold_line_by_line(opened)
    else:
        _hold_on_screen(opened, start)


def _hold_line_by_line(opened: Opened) -> None:
    from dubio.cli.plain import converse

    remark(opened.remarks)
    try:
        converse(opened.saver)
    finally:
        remark(opened.saver.farewell())
    if opened.saver.failure:
        sys.exit(_NOT_SAVED)


def _hold_on_screen(opened: Opened | None, start: Callable[[str], Opened]) -> None:
    from dubio.tui.app import DubioApp

    app = DubioApp(opened, start)
    with progress_hidden():
        app.run()
    remark(app.farewells)
    savers = [screen.controller.saver for screen in app.consultations]
    for saver in savers:
        remark(saver.farewell())
    if app.return_code:  # Textual has printed the traceback
        sys.exit(app.return_code)
    if any(saver.failure for saver in savers):
        sys.exit(_NOT_SAVED)


def _check_new_file(path: Path) -> None:
    """Refuses a path that `--save` cannot use."""
    if path.suffix.lower() != SUFFIX:
        raise refuse(path, f"must end in {SUFFIX}")
    if path.exists():
        raise refuse(path, f"exists already; resume it with `{shell_command(['dubio', path])}`")


def _latest_saved() -> str:
    found = saved(most=1)
    if not found:
        raise InputError("there is no saved consultation to resume")
    return str(found[0].path)
