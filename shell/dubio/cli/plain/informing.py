"""The commands that leave the consultation as it is: help, explanations, lists and exports."""

from os.path import expanduser
from pathlib import Path

from dubio.authoring.cases.record import keep_case, suggested_name
from dubio.cli.output import remark, say, show, write_export
from dubio.cli.plain.answers import choices
from dubio.cli.plain.prompts import say_lead, say_reasoners
from dubio.consultation.acting.repairs import Fault, faults
from dubio.consultation.panel import Panel
from dubio.consultation.runner import PATIENCE
from dubio.consultation.saving import CASE_SUFFIXES, ConsultationFile
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement.telling import statements
from dubio.model.variables import Variable
from dubio.reasoners.implied import settled_by
from dubio.report.closure import kept_sentence
from dubio.report.decision_tree import decision_tree
from dubio.report.document import answers_given
from dubio.report.how import belief_named, how_document, row_document
from dubio.report.logs import with_quote
from dubio.report.lookup import Found, lookup_for
from dubio.report.table import full_report
from dubio.report.ticket import ticket_or_report
from dubio.report.why import why_document

HELP = """Type an answer, or u if it is unknown. Hedge it like this: yes@0.8 or yes@probably. Or type one of:
NAME=VALUE, to give or change any answer; find WORDS, for a NAME; answers; retract NAME; undo;
why; how NAME; disagreements; more; lead REASONER; reasoners; close FAULT; export FILE.md; help; quit."""
LOG_HELP = "Paste a log, or type from FILE, to answer what it shows."
REPAIR_HELP = "Type repairs to list them. After one, type tried FAULT if it is still broken, or fixed FAULT."
DECISION_HELP = "Type tree for the decision tree."
TIME_HELP = "Type next to move on a step of time."
_MOST_FOUND = 20


def help_text(panel: Panel) -> str:
    lines = [HELP]
    if panel.kb.has_phrases:
        lines.append(LOG_HELP)
    if panel.repairable:
        lines.append(REPAIR_HELP)
    if panel.kb.utilities:
        lines.append(DECISION_HELP)
    if panel.kb.temporal:
        lines.append(TIME_HELP)
    return "\n".join(lines)


def inform(file: ConsultationFile, command: str | None, argument: str, asked: Variable | None) -> bool:
    """Obeys a command that leaves the consultation as it is, and says whether this was one."""
    snapshot = file.consultation.snapshot
    kb = snapshot.kb
    match command:
        case "help" | "?":
            say(help_text(snapshot.panel))
        case "why" if argument:
            show(why_document(snapshot, kb.variable(argument).name))
        case "why" if asked:
            show(why_document(snapshot, asked.name))
        case "why":
            say("No question is open. Type how, or why NAME.")
        case "how" if argument:
            show(how_document(snapshot, *belief_named(snapshot, argument, PATIENCE), PATIENCE))
        case "how" if kb.hypotheses:
            show(row_document(snapshot, full_report(snapshot, patience=PATIENCE).table_rows[0], PATIENCE))
        case "tree":
            show(decision_tree(snapshot))
        case "disagreements":
            say("\n".join(statements(full_report(snapshot, patience=PATIENCE).disagreements)) or "There are none.")
        case "find":
            lines = [_found_line(snapshot, found) for found in lookup_for(kb).find(argument)[:_MOST_FOUND]]
            say("\n".join(lines) or "Nothing matches.")
        case "answers":
            lines = [_answer_line(snapshot, variable, said) for variable, said in answers_given(snapshot)]
            say("\n".join(lines) or "None yet.")
        case "repairs":
            say("\n".join(map(_repair_line, faults(kb))) or "These rules have no repairs.")
        case "export" if argument:
            _export(file, Path(expanduser(argument)))
        case "lead" if not argument:
            say_lead(snapshot)
        case "reasoners" if not argument:
            say_reasoners(snapshot.panel)
        case "test" if file.consultation.closure:
            _keep_as_test(file, argument)
        case _:
            return False
    return True


def _export(file: ConsultationFile, path: Path) -> None:
    """Writes the report or, to a file that ends in .dubio or .json, the case itself."""
    if path.suffix.lower() in CASE_SUFFIXES:
        file.export(path)
        remark([f"Wrote {path}"])
    else:
        write_export(ticket_or_report(file.consultation, PATIENCE), path, force=False)


def _keep_as_test(file: ConsultationFile, name: str) -> None:
    path = Path(file.source)
    say(kept_sentence(path.name, keep_case(path, name or suggested_name(file.consultation), file.consultation)))


def _answer_line(snapshot: Snapshot, variable: Variable, said: str) -> str:
    answer = snapshot.answers[variable.name]
    return f"{variable.name}: {variable.prompt} {with_quote(variable, answer) if answer.quote else said}"


def _found_line(snapshot: Snapshot, found: Found) -> str:
    variable = found.variable
    if found.value is not None:
        return f"{variable.name}={variable.values[found.value]}: {variable.value_title(found.value)}"
    line = f"{variable.name}: {found.text} ({choices(snapshot, variable)})"
    if settled := settled_by(snapshot.kb, snapshot.answers, variable.name):
        value, other = settled
        return f"{line} Settled as {variable.value_title(value)} by {other.title}."
    return line


def _repair_line(fault: Fault) -> str:
    name = "=".join(fault.named) if len(fault.variable.repairs) > 1 else fault.variable.name
    return f"{name}: {fault.repair.action} (cost {fault.repair.cost:g})"
