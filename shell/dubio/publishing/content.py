"""What the page shows in one state, in the words of the dialogue and the report.

The records here are those that `page.js` draws. Fields that are empty are left out of the file.
"""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dubio.consultation.acting.repairs import Fault, mended_by, ranked_faults
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.dialogue import Ask, Decide, OfferWaysOut, Prompt, TryRepair
from dubio.consultation.runner import TimedOut
from dubio.consultation.snapshot import Snapshot, step_number
from dubio.model.answers import Answer
from dubio.model.assignments import format_assignment
from dubio.model.errors import InputError
from dubio.model.variables import NO, YES, Variable
from dubio.publishing.moves import (
    FAILED_KEY,
    FIXED_KEY,
    NEXT_KEY,
    UNKNOWN_KEY,
    Move,
    answer_of,
    asked_together,
    values_key,
)
from dubio.reasoners.problem import Problem
from dubio.report.decisions import against_the_likeliest, utility_texts
from dubio.report.document import hypothesis_legend, leading_rows, offered_values
from dubio.report.table import Report, ReportRow, full_report
from dubio.report.verdict import advice_sentences, doubt_sentence, ruled_out_sentence
from dubio.support.links import split_links
from dubio.support.wording import printable

Content = Mapping[str, object]
_MOST_ROWS = 6
_MOST_REPAIRS = 5
_BAR_STEPS = 20


def state_content(snapshot: Snapshot, prompt: Prompt, moves: Sequence[Move], patience: float | None) -> Content:
    """The prompt that is due, with the verdict so far and the table of hypotheses.

    Raises `InputError` if a reasoner takes more than `patience` seconds.
    """
    conclusion = snapshot.conclusion()
    return {
        "status": conclusion.status,
        "headline": conclusion.headline,
        "prompt": _prompt(snapshot, prompt, moves),
        "repairs": _other_repairs(snapshot, prompt),
        "doubt": _doubt(snapshot, conclusion.doubtful) if conclusion.doubtful else None,
        "table": None if conclusion.fixed else _table(snapshot, patience),
        "step": f"Step {step_number(snapshot)}" if snapshot.kb.temporal else "",
    }


def linked(text: str) -> list[object]:
    """A text in parts, of which each web address is a record."""
    return [{"address": span.text} if span.is_link else span.text for span in split_links(text)]


def shell_word(word: str) -> str:
    """One word of a command for a POSIX shell. One with control characters, which a page cannot show, is escaped."""
    if printable(word) == word and "\n" not in word:
        return shlex.quote(word)
    escaped = (chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in word.encode(errors="replace"))
    return f"$'{''.join(escaped)}'"


# Prompts


def _prompt(snapshot: Snapshot, prompt: Prompt, moves: Sequence[Move]) -> Content:
    conclusion = snapshot.conclusion()
    match prompt:
        case Ask(variable):
            return _tick_list(asked_together(snapshot, variable)) if variable.group else _question(variable)
        case Decide(decision):
            return _decision(snapshot, decision)
        case TryRepair(fault):
            return _repair(conclusion, fault, moves)
        case OfferWaysOut(ways):
            suspects = dict.fromkeys(name for way in ways for name in way)
            return {"kind": "impossible", "stop": conclusion.stop, "suspects": list(suspects)}
        case _:
            return _verdict(conclusion, moves)


def _question(variable: Variable) -> Content:
    choices = [_value_choice(variable, value) for value in offered_values(variable)]
    number = None
    if span := variable.range:
        ends = [[f"{span.at(band[0]):f}", f"{span.at(band[-1]):f}"] for band in span.bands]
        number = {"unit": span.unit, "limits": f"{span.low:f} to {span.high:f} {span.unit}".rstrip(), "bands": ends}
    return {
        "kind": "question",
        "text": variable.prompt,
        "help": linked(variable.help),
        "choices": choices,
        "unknown": _unknown([variable]),
        "number": number,
    }


def _tick_list(lines: Sequence[Variable]) -> Content:
    helps = dict.fromkeys(line.help for line in lines if line.help)
    return {
        "kind": "ticks",
        "text": lines[0].ask or lines[0].group,
        "help": linked("\n".join(helps)),
        "lines": [
            {"label": line.title, "yes": _value_choice(line, YES), "no": _value_choice(line, NO)} for line in lines
        ],
        "unknown": _unknown(lines),
    }


def _decision(snapshot: Snapshot, decision: Variable) -> Content:
    plan, conclusion = snapshot.plan(), snapshot.conclusion()
    assert plan is not None
    best = plan.choice(decision.name).best
    choices = [
        {**_value_choice(decision, value), "detail": f"Expected utility {utility}", "best": value == best}
        for value, utility in enumerate(utility_texts(plan, decision.name))
    ]
    return {
        "kind": "decision",
        "text": decision.prompt,
        "help": linked(decision.help),
        "stop": f"{conclusion.stop} {against_the_likeliest(snapshot)}".strip(),
        "action": linked(conclusion.action),
        "advice": [linked(sentence) for sentence in advice_sentences(conclusion)],
        "choices": choices,
    }


def _repair(conclusion: Conclusion, fault: Fault, moves: Sequence[Move]) -> Content:
    own = fault.variable.advice_for(fault.repair.value)
    name = "=".join(fault.named)
    fixed = {"key": FIXED_KEY, "label": "it worked", "word": shell_word(f"fixed {name}")}
    failed = {
        "key": FAILED_KEY,
        "label": "still broken",
        "word": shell_word(f"tried {name}"),
        "remark": next(move.remark for move in moves if move.key == FAILED_KEY),
    }
    others = replace(conclusion, found=[found for found in conclusion.found if found.advice != own])
    return {
        "kind": "repair",
        "text": fault.repair.action,
        "help": linked(own),
        "stop": conclusion.stop,
        "action": linked(conclusion.action),
        "advice": [linked(sentence) for sentence in advice_sentences(others)] if conclusion.clear else [],
        "choices": [fixed, failed],
    }


def _other_repairs(snapshot: Snapshot, prompt: Prompt) -> list[Content]:
    """The repairs in the order in which to try them, for a user whose next reply leads off the page."""
    if not snapshot.panel.repairable or not isinstance(prompt, Ask | TryRepair):
        return []
    try:
        ranked = ranked_faults(snapshot.kb, snapshot.posterior())
    except Problem:
        return []
    done = {fault.key for fault in mended_by(snapshot.kb, [prompt.fault])} if isinstance(prompt, TryRepair) else set()
    left = [fault for fault, chance in ranked if chance > 0 and fault.key not in done]
    return [
        {"action": fault.repair.action, "cures": fault.label, "advice": linked(fault.variable.advice_for(fault.key[1]))}
        for fault in left[:_MOST_REPAIRS]
    ]


def _verdict(conclusion: Conclusion, moves: Sequence[Move]) -> Content:
    goes_on = any(move.key == NEXT_KEY for move in moves)
    return {
        "kind": "verdict",
        "clear": conclusion.clear and not conclusion.unexplained,
        "stop": conclusion.stop,
        "action": linked(conclusion.action),
        "advice": [linked(sentence) for sentence in advice_sentences(conclusion)],
        "ruledOut": ruled_out_sentence(conclusion),
        "choices": [{"key": NEXT_KEY, "label": "next step", "word": "next"}] if goes_on else [],
    }


def _doubt(snapshot: Snapshot, name: str) -> Content:
    variable = snapshot.kb.variables[name]
    return {
        "text": doubt_sentence(snapshot, name),
        "question": _question(variable),
        "standing": _assignment(variable, snapshot.answers[name]),
    }


def _value_choice(variable: Variable, value: int) -> Content:
    answers = [_assignment(variable, answer_of(variable, value))]
    return {"key": values_key((value,)), "label": variable.value_title(value), "answers": answers}


def _unknown(variables: Sequence[Variable]) -> Content:
    answers = [_assignment(variable, Answer()) for variable in variables]
    return {"key": UNKNOWN_KEY, "label": "don’t know", "answers": answers}


def _assignment(variable: Variable, answer: Answer) -> Content:
    return {"name": variable.name, "word": shell_word(format_assignment(variable, answer))}


# The table


def _table(snapshot: Snapshot, patience: float | None) -> Content | None:
    report = full_report(snapshot, patience=patience)
    for name, problem in report.problems.items():
        if isinstance(problem, TimedOut):  # it would hold up every state, and the page would depend on the machine
            raise InputError(f"the reasoner '{name}' is too slow for a page; name the others with --reasoner")
    rows = leading_rows(report, _MOST_ROWS)
    if not rows:
        return None
    return {
        "columns": [column.title for column in report.columns],
        "rows": [_row(report, row) for row in rows],
        "notes": report.notes,
        "legend": hypothesis_legend(report, rows),
    }


def _row(report: Report, row: ReportRow) -> list[object]:
    """The label, the length of the leader's bar from 0 to 1, and then each column's text."""
    leading = row.cells.get(report.lead or "")
    bar = round(max(leading.strength, 0) * _BAR_STEPS) / _BAR_STEPS if leading else 0
    return [row.label, bar, *(row.cells[column.name].text for column in report.columns)]
