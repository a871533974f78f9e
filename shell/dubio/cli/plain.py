"""The dialogue line by line, in plain sentences, for pipes and screen readers."""

import io
import sys
from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from typing import assert_never

from dubio.cli.output import remark, say, show, write_export
from dubio.cli.progress import progress_hidden
from dubio.consultation.acting.repairs import Fault, faults
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.dialogue import (
    Appraisal,
    Ask,
    CheckAgain,
    ChooseLead,
    Conclude,
    Decide,
    Dialogue,
    Give,
    GoOn,
    NextStep,
    OfferWaysOut,
    Reply,
    TryRepair,
    Undo,
    appraise,
    parse_move,
)
from dubio.consultation.panel import Panel
from dubio.consultation.runner import PATIENCE
from dubio.consultation.saver import Saver
from dubio.consultation.saving import CASE_SUFFIXES, ConsultationFile
from dubio.consultation.snapshot import Snapshot, step_number
from dubio.consultation.stopping import StopReason
from dubio.model.answers import Answer, parse_typed_answer
from dubio.model.assignments import parse_assignments, parse_ticks
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import Variable
from dubio.reasoners.implied import settled_by
from dubio.report.decision_tree import decision_tree
from dubio.report.decisions import against_the_likeliest, utility_texts
from dubio.report.document import answers_given, as_document, offered_values
from dubio.report.how import belief_named, how_document, row_document
from dubio.report.lookup import Found, lookup_for
from dubio.report.repairs import still_broken
from dubio.report.table import full_report
from dubio.report.verdict import advice_sentences, doubt_sentence, lead_title, ruled_out_sentence
from dubio.report.why import why_document
from dubio.support.names import fold
from dubio.support.wording import listing

HELP = """Type an answer, or u if it is unknown. Hedge it like this: yes@0.8. Or type one of:
NAME=VALUE, to give or change any answer; find WORDS, for a NAME; answers; retract NAME; undo;
why; how NAME; more; lead REASONER; export FILE.md; help; quit."""
REPAIR_HELP = "Type repairs to list them. After one, type tried FAULT if it is still broken, or fixed FAULT."
DECISION_HELP = "Type tree for the decision tree."
TIME_HELP = "Type next to move on a step of time."
_MOST_FOUND = 20
_MOST_CHOICES = 300


def converse(saver: Saver) -> None:
    """Holds the consultation on standard input and output, until the user quits or the input ends."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    consultation = saver.file.consultation
    _warn_if_unsaved(saver)
    say(f"{consultation.base.title}\n{_help(consultation.panel)}")
    if consultation.snapshot.lead != "bayes":
        _say_lead(consultation.snapshot)
    _say_given(consultation.snapshot)
    if consultation.answers != consultation.kb.given or consultation.panel.past:
        _say_beliefs(consultation.snapshot)
    _read_lines(Dialogue(consultation), saver)


def _warn_if_unsaved(saver: Saver) -> None:
    if saver.failure:
        remark([f"Not saved: {saver.failure}"])


def _read_lines(dialogue: Dialogue, saver: Saver) -> None:
    consultation = dialogue.consultation
    while True:
        asked = _put_prompt(dialogue)
        with progress_hidden():
            line = sys.stdin.readline()
        if not line or (fold(line) in ("quit", "q") and not _is_value(asked, line)):
            break
        try:
            _obey(dialogue, saver, line.strip(), asked)
        except InputError as error:
            if not sys.stdin.isatty():  # the next lines were written for questions that will not now be asked
                raise
            say(f"Not taken: {error}")
    if asked and not asked.decision and consultation.answers:  # every other prompt has given the verdict
        _say_verdict(consultation.conclusion())


# Prompts, as sentences


def _put_prompt(dialogue: Dialogue) -> Variable | None:
    """Prints the next prompt, and returns the variable that a bare value would answer."""
    snapshot = dialogue.consultation.snapshot
    appraisal = appraise(snapshot)
    match prompt := dialogue.prompt(appraisal):
        case Ask(variable):
            _say_doubt(dialogue, appraisal)
            say(f"\n{variable.ask} ({_choices(snapshot.kb, variable)})")
            return variable
        case Decide(decision):
            _say_verdict(appraisal.conclusion)
            _say_utilities(snapshot, decision)
            say(f"What do you choose? ({_choices(snapshot.kb, decision)})")
            return decision
        case TryRepair():
            _say_verdict(appraisal.conclusion)
            _say_doubt(dialogue, appraisal)
            _say_moves(appraisal, "fixed if that worked", "tried if it did not")
        case Conclude() | OfferWaysOut():  # the ways out were said with the beliefs
            _say_verdict(appraisal.conclusion)
            _say_doubt(dialogue, appraisal)
            _say_moves(appraisal)
        case _:
            assert_never(prompt)
    return None


def _say_verdict(conclusion: Conclusion) -> None:
    say(f"\n{conclusion.status}: {conclusion.headline}. {conclusion.stop}".rstrip())
    if conclusion.action:
        say(conclusion.action)
    for advice in advice_sentences(conclusion):
        say(f"Advice for {advice}" if conclusion.clear else advice)
    if conclusion.ruled_out:
        say(ruled_out_sentence(conclusion))


def _say_doubt(dialogue: Dialogue, appraisal: Appraisal) -> None:
    if name := dialogue.doubtful(appraisal):
        say(f"{doubt_sentence(appraisal.snapshot, name)} Type check to answer it again.")


def _say_given(snapshot: Snapshot) -> None:
    """Says the answers that the rule file has given for the user, and how to take each back."""
    for name, answer in snapshot.kb.given.items():
        variable = snapshot.kb.variables[name]
        if snapshot.answers.get(name) == answer:
            say(f"Given: {variable.prompt} {answer.describe(variable)}. If that is wrong, type retract {name}.")


def _say_moves(appraisal: Appraisal, *first: str) -> None:
    """Says what can be typed while no question is open."""
    moves = list(first)
    if appraisal.snapshot.kb.temporal:
        moves.append("next for the next step")
    if appraisal.conclusion.reason is StopReason.HAND_ON:
        moves.append("export FILE.md for a ticket")
    if appraisal.can_go_on:
        moves.append("more to go on")
    say(f"Type {listing([*moves, 'undo', 'quit'], 'or')}.")


def _say_utilities(snapshot: Snapshot, decision: Variable) -> None:
    plan = snapshot.plan()
    assert plan is not None
    utilities = utility_texts(plan, decision.name)
    choices = "; ".join(f"{decision.value_title(value)} {utility}" for value, utility in enumerate(utilities))
    say(f"Expected utilities: {choices}. {against_the_likeliest(snapshot)}".rstrip())


def _say_beliefs(snapshot: Snapshot) -> None:
    """Says the three leading rows, the leader's belief first, and then the worst disagreement and any problems."""
    report = full_report(snapshot, patience=PATIENCE)
    columns = sorted(report.columns, key=lambda column: column.name != report.lead)
    for row in report.table_rows[:3]:
        cells = [(column.title.lower(), row.cells[column.name].text) for column in columns]
        beliefs = ", ".join(f"{title} {text}" for title, text in cells if text)
        say(f"{row.label}: {beliefs}." if beliefs else f"{row.label}.")
    if report.disagreements:
        say(report.disagreements[0].sentence)
    for name, problem in report.problems.items():
        say(f"{snapshot.panel.columns[name].title}: {problem}")
        if problem.withdraw:
            say(f"To take an answer back, type {listing((f'retract {way[0]}' for way in problem.withdraw), 'or')}.")


def _choices(kb: RuleBase, variable: Variable) -> str:
    """What may be typed in answer to a variable's question."""
    if variable.group:
        return f"any of {', '.join(member.title for member in _tick_list(kb, variable))}, with commas; or none"
    if variable.range:
        return f"{variable.range.low:f} to {variable.range.high:f} {variable.range.unit}".rstrip()
    if len(variable.listed) > _MOST_CHOICES:
        return f"one of {len(variable.listed):,} values"
    return ", ".join(
        f"{number} {variable.value_title(value)}".lstrip() for value, number in enumerate(_numbers(variable))
    )


def _help(panel: Panel) -> str:
    lines = [HELP]
    if panel.repairable:
        lines.append(REPAIR_HELP)
    if panel.kb.utilities:
        lines.append(DECISION_HELP)
    if panel.kb.temporal:
        lines.append(TIME_HELP)
    return "\n".join(lines)


# Lines, as replies


def _obey(dialogue: Dialogue, saver: Saver, line: str, asked: Variable | None) -> None:
    """Acts on one line. A value of the open question is an answer, even if it is also a command's name."""
    consultation = dialogue.consultation
    word, _, rest = line.partition(" ")
    command = None if _is_value(asked, line) or rest.startswith("=") else word.lower()
    if command == "" or _inform(saver.file, command, rest.strip(), asked):
        return
    reply: Reply
    match command:
        case "more":
            reply = GoOn()
        case "undo":
            reply = Undo()
        case "check":
            reply = CheckAgain()
        case "lead":
            reply = ChooseLead(rest.strip())
        case "retract":
            reply = Give({consultation.kb.variable(rest).name: None})
        case "next" | "tried" | "fixed":
            reply = parse_move(consultation, line)
        case _:
            reply = Give(_parse_answers(consultation.kb, line, asked))
    _send(dialogue, saver, reply)


def _send(dialogue: Dialogue, saver: Saver, reply: Reply) -> None:
    """Gives the reply to the dialogue, saves what it has changed, and says what follows."""
    effect = dialogue.reply(reply)
    snapshot = dialogue.consultation.snapshot
    if effect.remark:
        say(effect.remark)
    if effect.reopened is not None:
        say(still_broken(snapshot, effect.reopened))
    if isinstance(reply, ChooseLead):
        _say_lead(snapshot)
    if isinstance(reply, NextStep):
        say(f"\nStep {step_number(snapshot)}.")
    if effect.changed:
        saver.save()
        _warn_if_unsaved(saver)
        _say_beliefs(snapshot)


def _inform(file: ConsultationFile, command: str | None, argument: str, asked: Variable | None) -> bool:
    """Obeys a command that changes nothing, and says whether this was one."""
    snapshot = file.consultation.snapshot
    kb = snapshot.kb
    match command:
        case "help" | "?":
            say(_help(snapshot.panel))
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
        case "find":
            lines = [_found_line(snapshot, found) for found in lookup_for(kb).find(argument)[:_MOST_FOUND]]
            say("\n".join(lines) or "Nothing matches.")
        case "answers":
            lines = [f"{variable.name}: {variable.prompt} {said}" for variable, said in answers_given(snapshot)]
            say("\n".join(lines) or "None yet.")
        case "repairs":
            say("\n".join(map(_repair_line, faults(kb))) or "These rules have no repairs.")
        case "export" if argument:
            _export(file, Path(expanduser(argument)))
        case "lead" if not argument:
            _say_lead(snapshot)
        case _:
            return False
    return True


def _export(file: ConsultationFile, path: Path) -> None:
    """Writes the report or, to a file that ends in .dubio or .json, the case itself."""
    if path.suffix.lower() in CASE_SUFFIXES:
        file.export(path)
        remark([f"Wrote {path}"])
    else:
        write_export(as_document(full_report(file.consultation.snapshot, patience=PATIENCE)), path, force=False)


def _say_lead(snapshot: Snapshot) -> None:
    others = [f"lead {name}" for name in snapshot.panel.columns if name != snapshot.lead]
    change = f" To change that, type {listing(others, 'or')}." if others else ""
    say(f"{lead_title(snapshot, snapshot.lead)} leads.{change}")


def _found_line(snapshot: Snapshot, found: Found) -> str:
    variable = found.variable
    if found.value is not None:
        return f"{variable.name}={variable.values[found.value]}: {variable.value_title(found.value)}"
    line = f"{variable.name}: {found.text} ({_choices(snapshot.kb, variable)})"
    if settled := settled_by(snapshot.kb, snapshot.answers, variable.name):
        value, other = settled
        return f"{line} Settled as {variable.value_title(value)} by {other.title}."
    return line


def _repair_line(fault: Fault) -> str:
    name = "=".join(fault.named) if len(fault.variable.repairs) > 1 else fault.variable.name
    return f"{name}: {fault.repair.action} (cost {fault.repair.cost:g})"


def _parse_answers(kb: RuleBase, line: str, asked: Variable | None) -> Mapping[str, Answer]:
    """Reads `NAME=VALUE`, or an answer to the open question."""
    value, at, certainty = line.partition("@")
    if "=" in line and not _is_value(asked, value):
        return parse_assignments(kb, [line])
    if asked is None:
        raise InputError(f"no question is open for '{line}'; type more to go on, or NAME=VALUE")
    variables = _tick_list(kb, asked) if asked.group else [asked]
    if fold(line) == "u" and not _is_value(asked, line):
        return {variable.name: Answer() for variable in variables}
    if asked.group:
        return parse_ticks(variables, line)
    return {asked.name: parse_typed_answer(asked, _value_named(asked, value) + at + certainty)}


def _tick_list(kb: RuleBase, variable: Variable) -> list[Variable]:
    return [member for member in kb.variables.values() if member.group == variable.group]


def _is_value(variable: Variable | None, text: str) -> bool:
    return variable is not None and fold(text) in map(fold, variable.values)


def _numbers(variable: Variable) -> list[str]:
    """The number by which each offered value may be chosen: its place in the list, or 0 for "none of these".

    They are empty for yes and no, and where some value is itself a number.
    """
    if variable.yes_no or any(name.isdigit() for name in variable.listed):
        return [""] * len(offered_values(variable))
    return [str(value + 1) if value < len(variable.listed) else "0" for value in offered_values(variable)]


def _value_named(variable: Variable, typed: str) -> str:
    """The value whose label or number was typed. Any other text is returned as it is."""
    if variable.range is not None or _is_value(variable, typed) or not typed.strip():
        return typed
    numbers = _numbers(variable)
    for value in offered_values(variable):
        if fold(typed) in (fold(variable.value_title(value)), numbers[value]):
            return variable.value_name(value)
    return typed
