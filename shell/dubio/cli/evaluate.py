"""`dubio evaluate`: scoring the reasoners on labelled cases."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.case_options import fair_sample_option, read_closed_cases
from dubio.cli.options import force_option, hypothesis_option, json_option, reasoner_option
from dubio.cli.output import remark, say, show, show_json, write_export
from dubio.cli.table_options import TableChoices, blank_option, chosen_options, table_options
from dubio.formats.files import refuse
from dubio.formats.loading import PHENOPACKET_SUFFIX, load
from dubio.formats.phenopackets import read_phenopackets
from dubio.formats.sheets.roles import TableOptions
from dubio.learning.case_log import CaseLog
from dubio.learning.case_table import CaseTable
from dubio.learning.closed_cases import saved_files
from dubio.learning.evaluation.figures import EvaluationFigures, evaluation_figures
from dubio.learning.evaluation.replay import ORDERS, ReplaySettings
from dubio.learning.evaluation.report import TABULATED_QUESTIONS, case_commands, evaluation_document
from dubio.learning.evaluation.running import evaluate
from dubio.learning.evaluation.sources import (
    CaseSource,
    ClosedCaseSource,
    DrawnSource,
    FoldSource,
    PatientSource,
    TableSource,
)
from dubio.learning.refitting.figures import LogFigures, log_figures
from dubio.learning.refitting.report import trial_notes
from dubio.learning.refitting.validation import RefitTrial
from dubio.learning.report import closed_case_notes
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import READINGS, Options
from dubio.reasoners.registry import choose
from dubio.render.writing import SUFFIXES
from dubio.support.names import fold
from dubio.support.progress import progress
from dubio.support.wording import listing

_DRAWN = 1000
_MANY_CASES = 1000  # from here on, more processes are worth starting
_INTERRUPTED = 130  # the exit status that shells give a Ctrl+C


class _CaseOptions(TableChoices):
    """The arguments that say where the cases come from."""

    cases: Sequence[str]
    blank: str
    folds: int | None
    fair_sample: bool
    draw: int | None
    given: int | None
    seed: int


@click.command("evaluate")
@click.argument("source", metavar="KB")
@click.argument("cases", nargs=-1)
@table_options
@blank_option
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Cross-validate: fit the base anew for each fold.")
@fair_sample_option
@click.option("--draw", type=click.IntRange(1), metavar="N", help=f"With no table: cases to draw (default: {_DRAWN}).")
@click.option("--given", type=click.IntRange(0), metavar="N", help="With no table: positive findings volunteered.")
@click.option("--questions", type=click.IntRange(0), metavar="N", help="The most to ask (default: 10).")
@click.option("--order", "orders", multiple=True, type=click.Choice(ORDERS), help="Ask in this order (default: all).")
@reasoner_option
@hypothesis_option
@click.option("--derived", default=READINGS[0], type=click.Choice(READINGS), help="How certainty factors are derived.")
@click.option("--lead", metavar="NAME", help="The reasoner that says when to stop.")
@click.option("--show", "examples", default=5, type=click.IntRange(0), metavar="N", help="Parting cases to list.")
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="For folds, draws and the random order.")
@click.option(
    "--jobs",
    type=click.IntRange(0, 1024),
    metavar="N",
    help=f"Processes; 0 for one a core, which is the default for {_MANY_CASES:,} cases or more.",
)
@json_option
@click.option(
    "--export",
    "exports",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write a .csv, .md or .tex file, or the plots as .svg or .png.",
)
@force_option
def command(
    source: str,
    questions: int | None,
    orders: Sequence[str],
    reasoners: Sequence[str],
    hypotheses: Sequence[str],
    derived: str,
    lead: str | None,
    examples: int,
    jobs: int | None,
    as_json: bool,
    exports: Sequence[Path],
    force: bool,
    **case_options: Unpack[_CaseOptions],
) -> None:
    """Replay a consultation for each case, and score each reasoner (by default bayes, naive, cf and default).

    CASES is a table like that of `dubio learn`. Without one, cases are drawn from the base itself. Ctrl+C prints
    the figures so far.

    CASES may be closed consultations: .dubio files, or folders of them. The report then begins with what a refit
    would gain, the cases that the base got wrong, and the faults that it lacks.

    CASES may also be phenopackets: .json files, or folders of them. Each volunteers all its observed findings and is
    asked nothing, unless --given or --questions says otherwise.

    \b
    dubio evaluate clinic.yaml new-visits.csv
    dubio evaluate clinic.yaml visits.csv --folds 10
    dubio evaluate car --given 1
    dubio evaluate pods closed-cases/
    dubio evaluate rare-diseases patients/ --given 2 --questions 20 --reasoner bayes
    """
    kb = load(source, hypotheses)
    _check_exports(exports, force, case_options["cases"])
    usual = _usual_settings(case_options)
    settings = replace(
        usual,
        reasoners=tuple(choose(reasoners or usual.reasoners)),
        orders=tuple(dict.fromkeys(orders or usual.orders)),
        most_questions=min(usual.most_questions if questions is None else questions, len(kb.questions)),
        seed=case_options["seed"],
        options=Options(derived=derived, lead=lead),
        tabulated=None if as_json else TABULATED_QUESTIONS,  # only JSON has every curve at every point
    )
    remark(kb.notes)
    cases = _case_source(kb, case_options)
    closed = _closed_figures(cases, case_options["fair_sample"]) if isinstance(cases, ClosedCaseSource) else None
    if jobs is None:
        jobs = 0 if cases.size >= _MANY_CASES else 1
    with progress("Consulting", cases.size) as advance:
        evaluation = evaluate(cases, settings, jobs, examples, advance)
    figures = evaluation_figures(evaluation, _open_command(source, settings, hypotheses))
    if closed:
        figures["closed_cases"] = closed
    title = f"Evaluation of {kb.title or source}"
    try:
        for path in exports:
            write_export(evaluation_document(title, figures), path, force)
    finally:  # a failed export must not cost the figures
        _print(title, figures, as_json)
    if evaluation.interrupted:
        sys.exit(_INTERRUPTED)


def _check_exports(exports: Sequence[Path], force: bool, cases: Sequence[str]) -> None:
    """Refuses a file that could not be exported to, before the long work and not after it."""
    for path in exports:
        if path.suffix.lower() not in SUFFIXES:
            raise refuse(path, f"the name must end in {listing(SUFFIXES, 'or')}")
        if any(path.resolve() == Path(name).resolve() for name in cases):
            raise refuse(path, "is the table of cases; choose another name")
        if path.exists() and not force:
            raise refuse(path, "exists already; choose another name, or pass --force to replace it", "exists")


def _closed_figures(source: ClosedCaseSource, fair_sample: bool) -> LogFigures:
    """What `dubio learn` would report on the closed cases."""
    log = CaseLog.of(source.kb, source.closed.cases)
    trial = RefitTrial(source.kb, log, fair_sample)
    return log_figures(log, trial) | {"notes": [*closed_case_notes(source.closed), *trial_notes(log, trial)]}


def _are_saved(cases: Sequence[str]) -> bool:
    return any(map(saved_files, cases))


def _are_phenopackets(cases: Sequence[str]) -> bool:
    if _are_saved(cases):
        return False
    return any(os.path.isdir(name) or Path(name).suffix.lower() == PHENOPACKET_SUFFIX for name in cases)


def _usual_settings(options: _CaseOptions) -> ReplaySettings:
    """What holds where no option says otherwise. Among an ontology's thousands of findings, only ranking pays."""
    if not _are_phenopackets(options["cases"]):
        return ReplaySettings()
    settings = ReplaySettings(reasoners=("bayes", "cf", "default"), orders=("entropy",), by_misfits=True)
    return replace(settings, most_questions=0) if options["given"] is None else settings


def _patient_source(kb: RuleBase, options: _CaseOptions) -> PatientSource:
    for folder in filter(Path.is_dir, map(Path, options["cases"])):
        if not any(path.suffix.lower() == PHENOPACKET_SUFFIX for path in folder.rglob("*")):
            raise refuse(folder, "holds no saved consultations (.dubio) and no phenopackets (.json)")
    if options["folds"] or options["draw"] or chosen_options(options) != TableOptions():
        raise click.UsageError("--target, --column, --ignore, --sheet, --folds and --draw do not apply to phenopackets")
    blank = fold(options["blank"])
    if blank not in ("", "unknown", "no"):
        raise click.UsageError("with phenopackets, --blank takes no or unknown")
    return PatientSource(kb, read_phenopackets(options["cases"]), options["given"], options["seed"], blank == "no")


def _case_source(kb: RuleBase, options: _CaseOptions) -> CaseSource:
    if _are_saved(options["cases"]):
        if options["draw"] or options["given"] is not None:
            raise click.UsageError("--draw and --given do not apply to saved consultations")
        closed = read_closed_cases(kb, options["cases"], options["blank"], chosen_options(options))
        return ClosedCaseSource(closed, options["folds"], options["seed"], options["fair_sample"])
    if options["fair_sample"] and not options["folds"]:
        raise click.UsageError("--fair-sample is for a refit, so it needs --folds or saved consultations")
    if _are_phenopackets(options["cases"]):
        return _patient_source(kb, options)
    if len(options["cases"]) > 1:
        raise click.UsageError("name one table of cases; only saved consultations and phenopackets may be several")
    if not options["cases"]:
        if options["folds"] or options["blank"] or chosen_options(options) != TableOptions():
            raise click.UsageError("--target, --column, --blank, --ignore, --sheet and --folds need a table of cases")
        return DrawnSource(kb, options["draw"] or _DRAWN, options["given"] or 0, options["seed"])
    if options["draw"] or options["given"] is not None:
        raise click.UsageError("--draw and --given are for drawn cases; a table has its column `given`")
    table = CaseTable(options["cases"][0], options["blank"], chosen_options(options), kb)
    if options["folds"] is None:
        return TableSource(kb, table)
    return FoldSource(kb, table, options["folds"], options["seed"], options["fair_sample"] or None)


def _open_command(source: str, settings: ReplaySettings, hypotheses: Sequence[str]) -> list[str]:
    """The words of the command that consults the base with the same reasoners and options."""
    words = ["dubio", source]
    for reasoner in settings.reasoners:
        words += ["--reasoner", reasoner]
    for hypothesis in hypotheses:
        words += ["--hypothesis", hypothesis]
    if settings.options.derived != READINGS[0]:
        words += ["--derived", settings.options.derived]
    if settings.options.lead:
        words += ["--lead", settings.options.lead]
    return words


def _print(title: str, figures: EvaluationFigures, as_json: bool) -> None:
    if as_json:
        show_json(figures)
        return
    show(evaluation_document(title, figures, with_commands=False))
    for text in case_commands(figures):
        say(text)
