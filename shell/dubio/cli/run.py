"""`dubio run`: prints the report, or one explanation, for the answers on the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import (
    Choices,
    Number,
    chosen_patients,
    consultation_options,
    export_option,
    force_option,
    give_answers,
    give_log,
    json_option,
    log_option,
    open_consultation,
    patient_option,
    phenopackets_argument,
)
from dubio.cli.output import remark, say, show, show_json, write_export
from dubio.consultation.consultation import Consultation
from dubio.consultation.runner import PATIENCE
from dubio.consultation.saving import CASE_SUFFIXES
from dubio.model.document import Document
from dubio.report.closure import closure_headline
from dubio.report.decision_tree import decision_tree
from dubio.report.document import as_document
from dubio.report.json import case_json, report_json
from dubio.report.logs import reading_sentences, unsettled_sentences
from dubio.report.table import Report, full_report
from dubio.report.ticket import ticket

_MOST_ROWS = 12
_SLIDE_ROWS = 5


@click.command()
@click.argument("source", metavar="KB")
@phenopackets_argument
@patient_option
@consultation_options
@log_option
@click.option("--all", "everything", is_flag=True, help="Report every variable, not just the hypotheses.")
@click.option("--how", metavar="NAME[=VALUE]", help="Print each reasoner's account of this belief instead.")
@click.option("--why", metavar="NAME", help="Print what each answer to this question would do instead.")
@click.option("--rule", metavar="ID", help="Print why this rule fired, or did not, instead.")
@click.option("--tree", is_flag=True, help="Print the decision tree instead.")
@click.option(
    "--timeout",
    default=PATIENCE,
    show_default=True,
    type=Number(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="How long a reasoner may take.",
)
@json_option
@export_option
@force_option
def command(
    source: str,
    phenopackets: Sequence[str],
    patient: str | None,
    log: str | None,
    everything: bool,
    how: str | None,
    why: str | None,
    rule: str | None,
    tree: bool,
    timeout: float,
    as_json: bool,
    export: Path | None,
    force: bool,
    **choices: Unpack[Choices],
) -> None:
    """Give answers, and print each reasoner's beliefs and the next questions.

    KB is a rule file, a network, a saved consultation or a bundled name. A PHENOPACKET (.json, or a folder of them)
    gives a patient's findings, and each patient gets a report. To write one, --export to a .json file.

    \b
    dubio run nixon -a quaker=yes -a republican=yes
    dubio run sneeze -a sneezes=yes -a cat=yes@0.9 --how cold
    kubectl describe pod web | dubio run pods --from -
    dubio run rare-diseases patient.json
    """
    if sum(map(bool, (how, why, rule, tree, as_json))) > 1:
        raise click.UsageError("choose one of --how, --why, --rule, --tree and --json")
    packets = chosen_patients(phenopackets, patient)
    several = len(packets) > 1
    if (export or log) and several:
        raise click.UsageError(f"{'--export' if export else '--from'} takes one patient; choose with --patient")
    file, remarks = open_consultation(source, choices | {"answers": ()})
    remark(remarks)
    consultation = file.consultation
    if consultation.closure:
        remark([f"This case is closed: {closure_headline(consultation.closure)}"])
    start = consultation.written(), consultation.records()
    for packet in packets or (None,):
        if packet and several:
            consultation.restore(*start)
            say(f"\n# {packet.id}")
        remark(give_answers(consultation, packet, choices["answers"]))
        reading = give_log(consultation, log) if log else None
        if reading:
            remark([*reading_sentences(consultation, reading), *unsettled_sentences(consultation)])
        if export and export.suffix.lower() in CASE_SUFFIXES:
            file.export(export, force)
            remark([f"Wrote {export}"])
            export = None
        if tree:
            show(decision_tree(consultation.snapshot), export, force)
        elif how or why or rule:
            show(_explanation(consultation, how, why, rule, timeout), export, force)
        else:
            report = full_report(
                consultation.snapshot, tuple(consultation.kb.variables) if everything else None, timeout
            )
            if export:
                write_export(_for_export(consultation, report, export, everything), export, force)
            if as_json:
                patient_id = {"patient": packet.id} if packet else {}
                show_json({**patient_id, **report_json(report), **case_json(consultation, reading)})
            else:
                show(as_document(report, None if everything else _MOST_ROWS))


def _for_export(consultation: Consultation, report: Report, path: Path, everything: bool) -> Document:
    """The ticket of a case that is over, or else the report. A figure gets bars, and few enough rows for a slide."""
    figure = path.suffix.lower() in (".svg", ".png")
    if not (figure or everything) and (document := ticket(consultation)):
        return document
    most = _SLIDE_ROWS if figure else _MOST_ROWS
    return as_document(report, None if everything else most, chart=figure)


def _explanation(
    consultation: Consultation, how: str | None, why: str | None, rule: str | None, patience: float
) -> Document:
    """The document that `--how`, `--why` or `--rule` asks for."""
    from dubio.report.how import belief_named, how_document
    from dubio.report.rule import rule_document
    from dubio.report.why import why_document

    snapshot = consultation.snapshot
    if rule:
        return rule_document(consultation.base, snapshot, rule)
    if how:
        return how_document(snapshot, *belief_named(snapshot, how, patience), patience)
    return why_document(snapshot, snapshot.kb.variable(why or "").name)
