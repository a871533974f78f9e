"""`dubio learn`: a new rule base from labelled cases, or new numbers for an existing one."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import Number, force_option
from dubio.cli.output import remark, say
from dubio.cli.table_options import TableChoices, blank_option, chosen_options, table_options
from dubio.formats.convert.readback import check_opens
from dubio.formats.files import any_private, refuse, write_file
from dubio.formats.loading import RULE_SUFFIXES, load
from dubio.formats.rules.writer import dump
from dubio.learning import report
from dubio.learning.case_reader import CaseReader
from dubio.learning.case_table import CaseTable
from dubio.learning.em import TRUST, answer_columns, refit
from dubio.learning.new_base import learn_from_table
from dubio.learning.recalibration import recalibrate
from dubio.learning.rewriting import refitted_text
from dubio.model.rulebase import RuleBase
from dubio.support.progress import progress


@click.command("learn")
@click.argument("source", metavar="CASES")
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The rule file to write.")
@table_options
@blank_option
@click.option("--base", metavar="KB", help="Refit the numbers of this base, and keep its structure and text.")
@click.option(
    "--trust",
    type=Number(0, 1e9),
    metavar="CASES",
    help=f"How many cases each of the base's own numbers is worth (default: {TRUST:g}).",
)
@force_option
def command(
    source: str,
    output: Path,
    blank: str,
    base: str | None,
    trust: float | None,
    force: bool,
    **choices: Unpack[TableChoices],
) -> None:
    """Write a rule base from labelled cases, or refit the numbers of one.

    CASES is a .csv, .tsv, .xlsx or .arff table with a row for each case. It has a column for each finding, or lists
    the findings by name. A column named `given` lists those that were volunteered, separated by |. Columns that may
    identify people or cases are left out.

    \b
    dubio learn visits.csv --target diagnosis -o clinic.yaml
    dubio learn repairs.csv --base car.yaml -o car-refitted.yaml
    """
    if output.suffix.lower() not in RULE_SUFFIXES:
        raise refuse(output, "a rule file's name must end in .yaml")
    if output.exists() and not force:
        advice = "" if base else f", with --base {output} to refit only its numbers"
        raise refuse(output, f"exists already; choose another name, or pass --force to replace it{advice}", "exists")
    if base:
        kb = load(base)
        table = CaseTable(source, blank, chosen_options(choices), kb)
        _write_refitted_base(kb, table, TRUST if trust is None else trust, output, force)
    elif trust is None:
        _write_new_base(CaseTable(source, blank, chosen_options(choices)), output, force)
    else:
        raise click.UsageError("--trust is for a base to refit; name one with --base")


def _write_new_base(table: CaseTable, output: Path, force: bool) -> None:
    kb = learn_from_table(table)
    text = dump(kb)
    check_opens(text, output)
    write_file(output, text, overwrite=force)
    say(f"Wrote {output}: {report.learning_summary(kb)}")
    remark(kb.notes)


def _write_refitted_base(kb: RuleBase, table: CaseTable, trust: float, output: Path, force: bool) -> None:
    reader = CaseReader(table, kb)
    columns = answer_columns(kb, map(reader.answers, table.rows()))
    with progress("Refitting", None) as advance:
        refitted = refit(kb, columns, trust, advance)
        calibration = recalibrate(kb, columns, trust, advance)
    text, obstacle = refitted_text(kb, replace(refitted.kb, calibration=calibration), output)
    check_opens(text, output)
    write_file(output, text, overwrite=force, private=bool(kb.cases) and any_private(kb.files))
    say(f"Wrote {output}: {report.refit_summary(refitted)}")
    remark(report.reading_notes(reader))
    remark(report.refit_notes(refitted, obstacle))
    remark(report.calibration_notes(kb.calibration, calibration))
