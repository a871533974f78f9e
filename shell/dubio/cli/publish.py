"""`dubio publish`"""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import click

from dubio.cli.options import force_option, hypothesis_option, reasoner_option
from dubio.cli.output import remark, say
from dubio.formats.files import refuse, write_file
from dubio.formats.loading import load
from dubio.model.errors import InputError
from dubio.publishing.limits import Budget
from dubio.publishing.page import page_html
from dubio.publishing.paths import Paths
from dubio.publishing.report import coverage_sentences
from dubio.publishing.visiting import PageSetup, Visitor
from dubio.reasoners.context import METHODS
from dubio.support.wording import plural

_MOST_STATES = 200_000


@click.command()
@click.argument("source", metavar="KB")
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE.html", help="The page to write."
)
@click.option(
    "--states",
    type=click.IntRange(1, _MOST_STATES),
    metavar="N",
    help="Work out this many states of the dialogue, however long that takes.",
)
@reasoner_option
@click.option("--lead", metavar="NAME", help="Let this reasoner rank the rows, give the verdict and say when to stop.")
@hypothesis_option
@click.option("--method", type=click.Choice(METHODS), help="Force exact inference, or a way of sampling.")
@click.option("--jobs", default=0, type=click.IntRange(0, 1024), metavar="N", help="Processes; one a core by default.")
@force_option
def command(
    source: str,
    output: Path,
    states: int | None,
    reasoners: Sequence[str],
    lead: str | None,
    hypotheses: Sequence[str],
    method: str | None,
    jobs: int,
    force: bool,
) -> None:
    """Write the dialogue as one web page that works offline.

    The likeliest paths are worked out in advance, which may take a few minutes. Off them, the page gives the command
    that goes on.

    \b
    dubio publish car -o car.html
    dubio publish car -o draft.html --states 300
    """
    _check_output(output, force)
    kb = load(source, hypotheses or None)
    remark(kb.notes)
    if not kb.questions and not kb.decisions:
        raise InputError("this base has no questions to put on a page; give some variables an `ask`")
    setup = PageSetup(kb, reasoners or None, method or "auto", lead)
    paths = Paths(Visitor(setup, jobs), Budget(kb, states))
    paths.work_out()

    options = [("--reasoner", name) for name in reasoners] + [("--hypothesis", name) for name in hypotheses]
    options += [("--lead", lead or ""), ("--method", method or "")]
    words = [word for option, value in options if value for word in (option, value)]
    start = setup.consultation().snapshot
    page = page_html(start, paths, ["dubio", "consult", _name_for_readers(source), *words])
    write_file(output, page, overwrite=force, limit=None)
    say(f"Wrote {output}: {plural(len(paths.worked), 'state')}, {math.ceil(output.stat().st_size / 1000):,} kB.")
    say("\n".join(coverage_sentences(paths.coverage(), start)))


def _check_output(path: Path, force: bool) -> None:
    """Refuses, before the long work, a path that the page cannot be written to."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise refuse(path, "must end in .html")
    if not path.parent.is_dir():
        raise refuse(path, "cannot be written: there is no such folder")
    if path.exists() and not force:
        raise refuse(path, "exists already; choose another name, or pass --force to replace it", "exists")


def _name_for_readers(source: str) -> str:
    """A bundled base's name, or a file's name without its folder, which is no business of the page's readers."""
    if not os.path.exists(source) or os.path.isdir(source):
        return source
    name = Path(source).name
    return f"./{name}" if name.startswith("-") else name
