"""`dubio disagree`: the arguments of the search for the worst cases."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from dubio.cli.options import (
    Choices,
    Number,
    export_option,
    force_option,
    hypothesis_option,
    json_option,
    open_consultation,
)
from dubio.cli.output import remark, say, show, show_json, write_export
from dubio.cli.progress import progress_hidden
from dubio.disagreement.report import case_json, case_page, search_document, search_summary
from dubio.disagreement.worst_cases import SearchLimits, WorstCase, worst_cases
from dubio.formats.files import shell_command
from dubio.model.assignments import format_assignment
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import READINGS
from dubio.support.wording import plural

_USUAL = SearchLimits()


@click.command()
@click.argument("source", metavar="KB")
@hypothesis_option
@click.option("--derived", type=click.Choice(READINGS), help="How certainty factors are derived from probabilities.")
@click.option("--count", default=_USUAL.count, show_default=True, type=click.IntRange(1, 1000), help="Cases to report.")
@click.option(
    "--size", default=_USUAL.answers, show_default=True, type=click.IntRange(1), help="Most answers in a case."
)
@click.option(
    "--chance",
    default=_USUAL.chance,
    show_default=True,
    type=Number(0, 1),
    help="Least probability of a case's answers.",
)
@click.option(
    "--effort",
    default=1.0,
    show_default=True,
    type=Number(0, 1000, min_open=True),
    metavar="TIMES",
    help="How much to search; 1 takes a few seconds.",
)
@click.option("--open", "number", type=click.IntRange(1), metavar="N", help="Open case N in a consultation.")
@json_option
@export_option
@force_option
@click.pass_context
def command(
    ctx: click.Context,
    source: str,
    hypotheses: Sequence[str],
    derived: str | None,
    count: int,
    size: int,
    chance: float,
    effort: float,
    number: int | None,
    as_json: bool,
    export: Path | None,
    force: bool,
) -> None:
    """Search for the smallest plausible sets of answers on which the reasoners differ most.

    \b
    dubio disagree car
    dubio disagree car --open 2
    """
    if number and as_json:
        raise click.UsageError("choose one of --open and --json")
    choices = Choices(answers=(), reasoners=(), hypotheses=hypotheses, method=None, derived=derived)
    session, remarks = open_consultation(source, choices)
    snapshot = session.consultation.snapshot
    if snapshot.answers or snapshot.panel.past:
        raise InputError(f"the search starts from no answers; name the rules themselves, {session.source}")
    kb = snapshot.kb
    limits = SearchLimits(count, size, chance).with_effort(effort)
    found = worst_cases(snapshot, limits)
    commands = [_consult_command(source, hypotheses, derived, _assignments(kb, case)) for case in found.cases]
    remark(remarks)
    if export:
        write_export(search_document(kb, found, limits, commands), export, force)
    if as_json:
        show_json([case_json(kb, case, line) for case, line in zip(found.cases, commands, strict=True)])
        return
    for place, (case, line) in enumerate(zip(found.cases, commands, strict=True), 1):
        show(case_page(kb, place, case))
        say(f"  {line}\n")  # unwrapped, so that it can be copied
    say(search_summary(kb, found, limits))
    number = number or _offer_to_open(len(found.cases))
    if number > len(found.cases):
        raise InputError(f"there is no case {number}; the search found {plural(len(found.cases), 'case')}")
    if number:
        from dubio.cli.consult import command as consult

        answers = _assignments(kb, found.cases[number - 1])
        ctx.invoke(consult, source=source, answers=answers, reasoners=(), hypotheses=hypotheses, derived=derived)


def _offer_to_open(count: int) -> int:
    """The number of the case that a user at a terminal picks, or 0 for none."""
    if not (count and sys.stdin.isatty() and sys.stdout.isatty()):
        return 0
    prompt = f"Open a case (1 to {count}), or press Enter to leave"
    with progress_hidden():
        return int(click.prompt(prompt, 0, show_default=False, type=click.IntRange(0, count)))


def _assignments(kb: RuleBase, case: WorstCase) -> list[str]:
    """A case's answers as `-a` takes them."""
    return [format_assignment(kb.variables[name], answer) for name, answer in case.answers.items()]


def _consult_command(source: str, hypotheses: Sequence[str], derived: str | None, assignments: Sequence[str]) -> str:
    """The command line that opens a consultation with these answers, and the choices of this search."""
    words = ["dubio", "consult", source]
    for name in hypotheses:
        words += ["--hypothesis", name]
    if derived:
        words += ["--derived", derived]
    for assignment in assignments:
        words += ["-a", assignment]
    return shell_command(words)
