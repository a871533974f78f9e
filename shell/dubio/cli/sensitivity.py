"""`dubio sensitivity`"""

from pathlib import Path
from typing import Unpack

import click

from dubio.authoring.sensitivity import analysis, report
from dubio.authoring.sensitivity.one_way import MOST_LISTED, SECONDS
from dubio.cli.options import (
    Choices,
    Number,
    consultation_options,
    export_option,
    force_option,
    json_option,
    open_consultation,
)
from dubio.cli.output import remark, show, show_json, write_export
from dubio.support.progress import progress


@click.command()
@click.argument("source", metavar="KB")
@consultation_options
@click.option("--top", default=MOST_LISTED, show_default=True, type=click.IntRange(1), help="How many numbers to list.")
@click.option(
    "--seconds",
    default=SECONDS,
    show_default=True,
    type=Number(0, min_open=True),
    help="How long to search. Numbers that are left over are reported as not examined.",
)
@json_option
@export_option
@force_option
def command(
    source: str, top: int, seconds: float, as_json: bool, export: Path | None, force: bool, **choices: Unpack[Choices]
) -> None:
    """List the numbers on which the likeliest hypothesis, or the best decision, hangs.

    Each prior, strength and table entry is moved alone until a rival draws level. The most fragile come first.

    \b
    dubio sensitivity car -a starts=no -a cranking=chatter
    """
    if {name.lower() for name in choices["reasoners"]} - {"bayes"}:
        raise click.UsageError("sensitivity is worked out for probability alone; leave out --reasoner")
    file, remarks = open_consultation(source, choices)
    remark(remarks)
    with progress("Analysing the verdict"):
        outcome = analysis.outcome(file.consultation.snapshot, top, seconds)
    document = report.as_document(outcome)
    if export:
        write_export(document, export, force)
    if as_json:
        show_json(report.as_json(outcome))
    else:
        show(document)
