"""`dubio learn`: a new rule base from labelled cases, or new numbers for an existing one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

import click

from dubio.cli.case_options import fair_sample_option, read_closed_cases
from dubio.cli.options import Number, force_option, json_option
from dubio.cli.output import remark, say, show, show_json
from dubio.cli.table_options import TableChoices, blank_option, chosen_options, table_options
from dubio.formats.convert.readback import check_opens
from dubio.formats.files import any_private, refuse, write_file
from dubio.formats.loading import RULE_SUFFIXES, load
from dubio.formats.rules.writer import dump
from dubio.formats.sheets.roles import TableOptions
from dubio.learning.case_log import CaseLog, table_cases
from dubio.learning.case_reader import CaseReader
from dubio.learning.case_table import CaseTable
from dubio.learning.closed_cases import saved_files
from dubio.learning.new_base import learn_from_table
from dubio.learning.refitting import report
from dubio.learning.refitting.em import fittable_model
from dubio.learning.refitting.figures import log_figures
from dubio.learning.refitting.rewriting import refitted_text
from dubio.learning.refitting.validation import RefitTrial
from dubio.learning.report import closed_case_notes, learning_summary, reading_notes
from dubio.model.rulebase import RuleBase
from dubio.support.progress import progress
from dubio.support.wording import listing


class _Cases(NamedTuple):
    """The cases for a refit, as they were read."""

    log: CaseLog
    origin: str
    notes: Sequence[str]
    fair: bool | None  # whether they are a fair sample; None if they must show that themselves


@click.command("learn")
@click.argument("sources", metavar="CASES", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The rule file to write.")
@table_options
@blank_option
@click.option("--base", metavar="KB", help="Refit the numbers of this base, and keep its structure and text.")
@click.option(
    "--trust",
    type=Number(0, 1e9),
    metavar="CASES",
    help="Refit at this trust in the base's numbers, gain or no gain: how many cases a probability of 0.5 is worth.",
)
@fair_sample_option
@json_option
@force_option
def command(
    sources: Sequence[str],
    output: Path,
    blank: str,
    base: str | None,
    trust: float | None,
    fair_sample: bool,
    as_json: bool,
    force: bool,
    **choices: Unpack[TableChoices],
) -> None:
    """Write a rule base from labelled cases, or refit the numbers of one.

    CASES is a .csv, .tsv, .xlsx or .arff table with a row for each case. It has a column for each finding, or lists
    the findings by name. A column named `given` lists those that were volunteered, separated by |. Columns that may
    identify people or cases are left out.

    With --base, CASES may also be closed consultations: .dubio files, or folders of them. The numbers change only if
    held-out cases show a gain. The report names the cases that the base got wrong, and the faults that it lacks.

    \b
    dubio learn visits.csv --target diagnosis -o clinic.yaml
    dubio learn repairs.csv --base car.yaml -o car-refitted.yaml
    dubio learn closed-cases/ --base pods -o our-pods.yaml
    """
    if output.suffix.lower() not in RULE_SUFFIXES:
        raise refuse(output, "a rule file's name must end in .yaml")
    if output.exists() and not force:
        advice = "" if base else f", with --base {output} to refit only its numbers"
        raise refuse(output, f"exists already; choose another name, or pass --force to replace it{advice}", "exists")
    if len(sources) > 1 and not _are_saved(sources):
        raise click.UsageError("name one table of cases; only saved consultations may be several")
    if base:
        kb = load(base)
        fittable_model(kb)  # refuses before the cases are read
        cases = _read_cases(kb, sources, blank, chosen_options(choices), fair_sample)
        _write_refitted_base(kb, cases, trust, output, force, as_json)
    elif _are_saved(sources):
        raise click.UsageError("saved consultations refit the base that they were made with; name it with --base")
    elif trust is not None or fair_sample or as_json:
        raise click.UsageError("--trust, --fair-sample and --json are for a base to refit; name one with --base")
    else:
        _write_new_base(CaseTable(sources[0], blank, chosen_options(choices)), output, force)


def _are_saved(sources: Sequence[str]) -> bool:
    return any(os.path.isdir(source) or saved_files(source) for source in sources)


def _write_new_base(table: CaseTable, output: Path, force: bool) -> None:
    with progress("Learning"):
        kb = learn_from_table(table)
    text = dump(kb)
    check_opens(text, output)
    write_file(output, text, overwrite=force)
    say(f"Wrote {output}: {learning_summary(kb)}")
    remark(kb.notes)


def _read_cases(kb: RuleBase, sources: Sequence[str], blank: str, options: TableOptions, fair_sample: bool) -> _Cases:
    if _are_saved(sources):
        closed = read_closed_cases(kb, sources, blank, options)
        return _Cases(CaseLog.of(kb, closed.cases), listing(sources), list(closed_case_notes(closed)), fair_sample)
    with progress("Reading cases"):
        reader = CaseReader(CaseTable(sources[0], blank, options, kb), kb)
        log = CaseLog.of(kb, table_cases(reader))
    return _Cases(log, sources[0], list(reading_notes(reader)), fair_sample or None)


def _write_refitted_base(
    kb: RuleBase, cases: _Cases, trust: float | None, output: Path, force: bool, as_json: bool
) -> None:
    trial = RefitTrial(kb, cases.log, cases.fair, trust)
    if trial.obstacle:
        raise trial.obstacle
    result, refit = trial.result()
    text, obstacle = refitted_text(kb, result, output)
    check_opens(text, output)
    write_file(output, text, overwrite=force, private=bool(kb.cases) and any_private(kb.files))

    figures = log_figures(cases.log, trial) | {"notes": [*cases.notes, *report.trial_notes(cases.log, trial)]}
    if as_json:
        show_json(figures | {"refitted": refit is not None, "trust": refit and refit.trust})
    else:
        show(report.refit_document(f"Refit of {kb.title}", cases.origin, figures))
        say()
    say(f"Wrote {output}: {report.result_summary(kb, result, refit, len(cases.log))}")
    remark(report.refit_notes(refit) if refit else ())
    remark(report.rewriting_notes(obstacle))
    remark(report.calibration_notes(kb.calibration, result.calibration))
