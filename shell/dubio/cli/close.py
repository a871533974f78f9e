"""`dubio close`: records what the fault of a saved consultation really was."""

from collections.abc import Sequence
from pathlib import Path

import click

from dubio.authoring.cases.record import keep_case, suggested_name
from dubio.cli.options import force_option, json_option
from dubio.cli.output import remark, say, show_json, write_export
from dubio.consultation.closure import UnknownFault
from dubio.consultation.consultation import Consultation
from dubio.consultation.folders import find_case
from dubio.consultation.saved_case import closure_json
from dubio.consultation.saving import ConsultationFile
from dubio.model.errors import Diagnostic, InputError
from dubio.report.closure import closure_details, closure_headline, kept_sentence
from dubio.report.ticket import ticket as ticket_of

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("case")
@click.option("--fault", "faults", multiple=True, metavar="NAME", help="A fault of the base that was really there.")
@click.option("--new-fault", "new_faults", multiple=True, metavar="TEXT", help="A fault that the base lacks.")
@click.option("--no-fault", is_flag=True, help="Nothing was wrong.")
@click.option("--ticket", metavar="REFERENCE", help="The ticket that the case belongs to.")
@click.option("--note", metavar="TEXT", help="Anything else worth keeping.")
@click.option("--reopen", is_flag=True, help="Make a closed case an open one again.")
@click.option("--test", type=_FILE, metavar="RULES.yaml", help="Add a test that expects the true fault to this file.")
@click.option("--export", type=_FILE, metavar="FILE", help="Also write the ticket, as .md, .txt, .csv or .tex.")
@force_option
@json_option
def command(
    case: str,
    faults: Sequence[str],
    new_faults: Sequence[str],
    no_fault: bool,
    ticket: str | None,
    note: str | None,
    reopen: bool,
    test: Path | None,
    export: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Record what the fault really was.

    CASE is a saved consultation: its file, `last` for your latest, the letters that end its name, or its ticket once
    it has one. Without a fault, it is the one whose repair worked; a case that is closed already keeps its own.

    \b
    dubio close last --fault flat_battery --ticket T-1042
    dubio close case.dubio --new-fault "Mouse in the air filter"
    dubio close T-1042 --test car.yaml
    """
    if no_fault and (faults or new_faults):
        raise click.UsageError("--no-fault cannot go with a fault")
    if reopen and any((faults, new_faults, no_fault, ticket, note, test, export)):
        raise click.UsageError("--reopen takes no fault, ticket, note, test or export")
    file, remarks = ConsultationFile.resume(find_case(case))
    remark(remarks[:1])
    consultation = file.consultation
    before = consultation.closure
    if reopen:
        consultation.reopen()
    elif faults or new_faults or no_fault:
        _close(consultation, faults, new_faults, note, ticket)
    elif before:
        consultation.amend(note=note, ticket=ticket)
    elif fixed := consultation.fixed_fault():
        _close(consultation, [fixed.written], (), note, ticket)
    else:
        raise click.UsageError("say what was wrong, with --fault NAME, --new-fault TEXT or --no-fault")
    if consultation.closure != before:
        file.save()
    _say_record(file)
    if before and (reopen or faults or new_faults or no_fault):
        say(f"Until now it was closed as: {closure_headline(before)}")
    passes = None
    if test:
        passes = keep_case(test, suggested_name(consultation), consultation)
        say(kept_sentence(str(test), passes))
    if export and (document := ticket_of(consultation)):
        write_export(document, export, force)
    if as_json:
        closure = consultation.closure
        show_json({"file": str(file.path), "closed": closure and closure_json(closure), "test_passes": passes})


def _close(
    consultation: Consultation, faults: Sequence[str], new_faults: Sequence[str], note: str | None, ticket: str | None
) -> None:
    try:
        consultation.close(faults, new_faults, note=note, ticket=ticket)
    except UnknownFault as error:
        message = f"{error}\nFor a fault that the base lacks, use --new-fault."
        raise InputError(Diagnostic(message, code="unknown-fault")) from None


def _say_record(file: ConsultationFile) -> None:
    """Names the case too, since `last` or a ticket might have meant another."""
    closure = file.consultation.closure
    say(f"{file.consultation.base.title}: {file.path}")
    say("\n".join([f"Closed: {closure_headline(closure)}", *closure_details(closure)]) if closure else "It is open.")
