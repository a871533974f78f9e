"""`dubio diff`"""

import math
import sys
from collections.abc import Sequence

import click

from dubio.authoring.diff import report
from dubio.authoring.diff.compare import SECONDS, SIMULATED_CASES, compare
from dubio.authoring.diff.versions import load_versions
from dubio.cli.options import Number, hypothesis_option, json_option, reasoner_option
from dubio.cli.output import say, show, show_json


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--git", is_flag=True, help="OLD is a git revision, at which NEW and its includes are read.")
@click.option(
    "--cases", type=click.IntRange(0, 100_000), help=f"How many cases to simulate (default: {SIMULATED_CASES})."
)
@click.option(
    "--seconds",
    type=Number(0, min_open=True),
    help=f"How long to compare simulated cases (default: {SECONDS:g}, or no limit with --cases or --fail-on-change).",
)
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0), help="Of the simulated cases.")
@click.option("--fail-on-change", is_flag=True, help="Exit with status 1 if any diagnosis changes.")
@reasoner_option
@hypothesis_option
@json_option
def command(
    old: str,
    new: str,
    git: bool,
    cases: int | None,
    seconds: float | None,
    seed: int,
    fail_on_change: bool,
    reasoners: Sequence[str],
    hypotheses: Sequence[str],
    as_json: bool,
) -> None:
    """Say which diagnoses an edit changes, over both files' cases and simulated ones.

    \b
    dubio diff before.yaml after.yaml
    dubio diff --git HEAD rules.yaml
    """
    before, after = load_versions(old, new, git, hypotheses)
    if seconds is None:  # a gate in CI must not pass because the machine was slow
        seconds = math.inf if fail_on_change or cases is not None else SECONDS
    diff = compare(before, after, SIMULATED_CASES if cases is None else cases, seed, reasoners or None, seconds)
    run_options = [*_repeated("--hypothesis", hypotheses), *_repeated("--reasoner", reasoners)]
    if as_json:
        show_json(report.as_json(diff, new, run_options))
    else:
        show(report.as_document(diff, old, new))
        for line in report.example_lines(diff, old, new, run_options):
            say(line)
    sys.exit(1 if fail_on_change and diff.changed else 0)


def _repeated(option: str, values: Sequence[str]) -> list[str]:
    """The words that give an option once for each value."""
    return [word for value in values for word in (option, value)]
