"""The loop that puts a prompt, reads a line and obeys it."""

import io
import sys
from collections import deque
from collections.abc import Sequence
from os.path import expanduser
from pathlib import Path

from dubio.cli.output import remark, say
from dubio.cli.plain.answers import is_answer, is_value, names_a_value, parse_answers
from dubio.cli.plain.closing import closing_reply
from dubio.cli.plain.informing import help_text, inform
from dubio.cli.plain.keyboard import next_lines
from dubio.cli.plain.prompts import put_prompt, say_beliefs, say_given, say_lead, say_reasoners, say_verdict
from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import (
    Amend,
    Ask,
    CheckAgain,
    ChooseLead,
    Close,
    Decide,
    Dialogue,
    Give,
    GoOn,
    NextStep,
    Prompt,
    ReadLog,
    Reopen,
    Reply,
    Settle,
    Undo,
    parse_move,
)
from dubio.consultation.saver import Saver
from dubio.consultation.snapshot import step_number
from dubio.formats.logs.reading import read_log
from dubio.model.errors import InputError
from dubio.model.variables import Variable
from dubio.report.logs import reading_sentences
from dubio.report.repairs import still_broken
from dubio.support.names import fold
from dubio.support.pasting import reads_as_text

# The first words of the lines that are commands.
_COMMANDS = (
    "answers", "check", "close", "disagreements", "export", "find", "fixed", "from", "help", "how", "lead", "more",
    "next", "note", "quit", "reasoners", "reopen", "repairs", "retract", "test", "ticket", "tree", "tried", "undo",
    "why",
)  # fmt: skip


def converse(saver: Saver) -> None:
    """Holds the consultation on standard input and output, until the user quits or the input ends."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    consultation = saver.file.consultation
    _warn_if_unsaved(saver)
    say(f"{consultation.base.title}\n{help_text(consultation.panel)}")
    if consultation.snapshot.lead != "bayes":
        say_lead(consultation.snapshot)
    say_given(consultation.snapshot)
    if consultation.answers != consultation.kb.given or consultation.panel.past:
        say_beliefs(consultation.snapshot)
    _read_lines(Dialogue(consultation), saver)


def _warn_if_unsaved(saver: Saver) -> None:
    if saver.failure:
        remark([f"Not saved: {saver.failure}"])


def _read_lines(dialogue: Dialogue, saver: Saver) -> None:
    consultation = dialogue.consultation
    typed_ahead: deque[str] = deque()
    while True:
        prompt = put_prompt(dialogue)
        if not typed_ahead:
            typed_ahead += next_lines()
        try:
            if _is_paste(consultation, typed_ahead):
                pasted = "".join(typed_ahead)
                typed_ahead.clear()
                _send(dialogue, saver, ReadLog(pasted))
                continue
            line = typed_ahead.popleft()
            if not line or (fold(line) in ("quit", "q") and not is_value(_asked(prompt), line)):
                break
            _obey(dialogue, saver, line.strip(), prompt)
        except InputError as error:
            if not sys.stdin.isatty():  # the next lines were written for questions that will not now be asked
                raise
            say(f"Not taken: {error}")
    if isinstance(prompt, Ask | Settle) and consultation.answers:  # every other prompt has given the verdict
        say_verdict(consultation.conclusion())


def _is_paste(consultation: Consultation, lines: Sequence[str]) -> bool:
    """Whether lines that have come together are a log: one of them is running text, and neither command nor answer."""
    if len(lines) < 2:
        return False
    for line in lines:
        if reads_as_text(line) and line.split()[0] not in _COMMANDS and not is_answer(consultation.kb, line):
            return True
    return False


def _asked(prompt: Prompt) -> Variable | None:
    """The variable that a bare value would answer."""
    match prompt:
        case Ask(variable) | Decide(variable):
            return variable
    return None


def _obey(dialogue: Dialogue, saver: Saver, line: str, prompt: Prompt) -> None:
    """Acts on one line. A value of the open question is an answer, even if it is also a command's name."""
    consultation = dialogue.consultation
    asked = _asked(prompt)
    word, _, rest = line.partition(" ")
    rest = rest.strip()
    command = None if names_a_value(asked, line) or rest.startswith("=") else word.lower()
    if command == "" or inform(saver.file, command, rest, asked):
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
            reply = ChooseLead(rest)
        case "retract":
            reply = Give({consultation.kb.variable(rest).name: None})
        case "next" | "tried" | "fixed":
            reply = parse_move(consultation, line)
        case "from" if rest:
            reply = ReadLog(Path(expanduser(rest)))
        case "close" | "note" | "ticket" | "reopen":
            reply = closing_reply(consultation, command, rest)
        case "reasoners":
            _choose_reasoners(saver, rest)
            return
        case _:
            reply = _answering(consultation, line, prompt)
    _send(dialogue, saver, reply)


def _answering(consultation: Consultation, line: str, prompt: Prompt) -> Reply:
    """The reply that a line of answers gives. At a terminal, a line that is no answer may be a line of a log."""
    if isinstance(prompt, Settle) and line.isdecimal():
        if not 1 <= int(line) <= len(prompt.replies):
            raise InputError(f"type a number from 1 to {len(prompt.replies)}")
        return prompt.replies[int(line) - 1]
    asked = prompt.variable if isinstance(prompt, Settle) else _asked(prompt)
    try:
        return Give(parse_answers(consultation.snapshot, line, asked))
    except InputError:
        if sys.stdin.isatty() and consultation.base.has_phrases:
            reading = read_log(consultation.base, line)
            if reading.answers or reading.conflicts:
                return ReadLog(line)
        raise


def _choose_reasoners(saver: Saver, names: str) -> None:
    remark(saver.file.show_reasoners(None if fold(names) == "usual" else names.replace(",", " ").split()))
    if saver.has_file:
        saver.save()
        _warn_if_unsaved(saver)
    say_reasoners(saver.file.consultation.panel)


def _send(dialogue: Dialogue, saver: Saver, reply: Reply) -> None:
    """Gives the reply to the dialogue, saves what it has changed, and says what follows."""
    effect = dialogue.reply(reply)
    snapshot = dialogue.consultation.snapshot
    if effect.remark:
        say(effect.remark)
    if effect.reopened is not None:
        say(still_broken(snapshot, effect.reopened))
    if effect.reading:
        say("\n".join(reading_sentences(dialogue.consultation, effect.reading)))
    if isinstance(reply, ChooseLead):
        say_lead(snapshot)
    if isinstance(reply, NextStep):
        say(f"\nStep {step_number(snapshot)}.")
    if effect.changed:
        saver.save()
        _warn_if_unsaved(saver)
        if not isinstance(reply, Close | Amend | Reopen):
            say_beliefs(snapshot)
