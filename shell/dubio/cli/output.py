"""What the commands print: documents, JSON and remarks. Rich and the renderers are imported only when needed."""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path

import click

from dubio.model.document import Document, Heading, Lecture
from dubio.model.errors import InputError, Location
from dubio.support.wording import printable

# The controls, direction overrides and lone surrogates that `json.dumps` leaves unescaped.
_CONTROLS = re.compile(r"[\x80-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 120  # a pipe has no width of its own, and at 80 columns many tables would wrap


def show(document: Document, export: Path | None = None, force: bool = False) -> None:
    """Prints the document, and writes it to `export` first if that is given."""
    from rich.console import Console

    from dubio.render.terminal import render

    if export:
        write_export(document, export, force)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_WIDTH
    rendering = render([Heading(document.title), *document.blocks], whole_links=True)
    Console(width=width, highlight=False).print(rendering, crop=False)


def write_export(document: Document | Lecture, path: Path, force: bool) -> None:
    """Writes the document to a file, and says so on standard error."""
    from dubio.render.writing import export

    export(document, path, overwrite=force)
    remark([f"Wrote {path}"])


def reserve_for_json(context: click.Context, _: click.Parameter, wanted: bool) -> bool:
    """The callback of `--json`. It keeps standard output for `show_json`, and sends all else to standard error."""
    if wanted:
        context.meta["json"] = sys.stdout
        context.with_resource(redirect_stdout(sys.stderr))
    return wanted


def show_json(content: object) -> None:
    """Prints strict JSON on one line, on the standard output that `reserve_for_json` has kept."""
    click.echo(_json_line(content), file=click.get_current_context().meta["json"])


def show_json_error(error: InputError) -> None:
    """Prints the error that has ended a command as JSON, on standard output."""
    diagnostics = []
    for diagnostic in error.diagnostics:
        place: dict[str, object] = dict.fromkeys(Location._fields)
        if location := diagnostic.location:
            place |= location._asdict() if location.line else {"file": location.file}
        diagnostics.append({"message": diagnostic.message, "code": diagnostic.code, **place})
    click.echo(_json_line({"error": {"message": str(error), "diagnostics": diagnostics}}))


def _json_line(content: object) -> str:
    from dubio.reasoners.plugins import plain

    sys.set_int_max_str_digits(0)  # extensions are counted exactly, and may run to thousands of digits
    text = json.dumps(content, ensure_ascii=False, default=plain)
    if "NaN" in text or "Infinity" in text:  # JSON has neither
        text = json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    return _CONTROLS.sub(lambda found: json.dumps(found[0])[1:-1], text)


def say(text: str = "") -> None:
    """Prints a line on standard output, with any control characters spelled out."""
    click.echo(printable(text))


def remark(lines: Iterable[str]) -> None:
    """Prints lines on standard error, so that piped results stay clean."""
    for line in lines:
        click.echo(printable(line), err=True)
