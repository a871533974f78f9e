"""The JSON that `dubio run` prints."""

import math
from collections.abc import Mapping

from dubio.consultation.acting.decisions import DecisionPlan, due_decisions
from dubio.consultation.acting.repairs import Remedy
from dubio.consultation.consultation import Consultation
from dubio.consultation.forecast import forecast
from dubio.consultation.questions import Question
from dubio.consultation.saved_case import closure_json
from dubio.consultation.snapshot import Outcome, Snapshot, step_number
from dubio.formats.logs.reading import LogReading
from dubio.model.answers import Answer
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.model.tick_lists import tick_list_value
from dubio.model.variables import Variable
from dubio.reasoners.problem import Problem
from dubio.report.document import offered_values
from dubio.report.table import Report, ReportRow

_MOST_LEADERS = 20


def report_json(report: Report) -> dict[str, object]:
    """A report with every hypothesis and every open question."""
    snapshot, kb = report.snapshot, report.snapshot.kb
    content: dict[str, object] = {
        "title": kb.title,
        "answers": {name: answer.written(kb.variables[name]) for name, answer in snapshot.answers.items()},
        "given": [name for name, answer in snapshot.answers.items() if answer == kb.given.get(name)],
        "reasoners": {name: _outcome(outcome) for name, outcome in report.outcomes.items()},
        "leaders": [_leader(kb, row) for row in report.rows[:_MOST_LEADERS]],
        "at_first": _marginals(kb, report.prior_marginals),
        "at_first_errors": _marginals(kb, report.prior_errors),
        "disagreements": [disagreement.as_json() for disagreement in report.disagreements],
        "questions": [_question(kb, question) for question in snapshot.questions()],
        "conclusion": _conclusion(snapshot),
    }
    try:
        if plan := snapshot.plan():
            content["decisions"] = {name: _decision(plan, name) for name in due_decisions(plan)}
        if kb.temporal:
            content["step"] = step_number(snapshot)
            content["forecast"] = [_marginals(kb, marginals) for marginals in forecast(snapshot)]
    except Problem as problem:
        content["problem"] = str(problem)
    if remedy := snapshot.conclusion().remedy:
        content["repair"] = _repair(remedy)
    return content


def case_json(consultation: Consultation, reading: LogReading | None) -> dict[str, object]:
    """What a consultation holds besides its answers: the lines of logs, and how it was closed."""
    variables = consultation.kb.variables
    misfits = reading.misfits if reading else {}
    return {
        "quotes": consultation.quotes(),
        "conflicts": {
            name: [_quoted(variables[name], answer) for answer in shown]
            for name, shown in consultation.conflicts.items()
        },
        "misfits": {name: misfit._asdict() for name, misfit in misfits.items()},
        "closed": consultation.closure and closure_json(consultation.closure),
    }


def _quoted(variable: Variable, answer: Answer) -> dict[str, object]:
    return {"answer": answer.written(variable), "quote": answer.quote, "line_number": answer.line_number}


def _finite(number: float) -> float | None:
    """The number, or null in place of an infinity, which JSON lacks."""
    return number if math.isfinite(number) else None


def _marginals(kb: RuleBase, marginals: Mapping[str, Array]) -> dict[str, object]:
    return {name: dict(zip(kb.variables[name].values, p.tolist(), strict=True)) for name, p in marginals.items()}


def _outcome(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Problem):
        return {"problem": str(outcome), "withdraw": outcome.withdraw, **outcome.details}
    errors = {} if outcome.errors is None else {"errors": outcome.errors}
    return {"beliefs": outcome.beliefs, **outcome.details, **errors, "notes": outcome.notes}


def _leader(kb: RuleBase, row: ReportRow) -> dict[str, object]:
    return {
        "variable": row.variable,
        "value": kb.variables[row.variable].values[row.value],
        "label": row.label,
        "beliefs": {reasoner: cell.belief for reasoner, cell in row.cells.items()},
        "errors": {reasoner: cell.error for reasoner, cell in row.cells.items() if cell.error},
    }


def _question(kb: RuleBase, question: Question) -> dict[str, object]:
    content: dict[str, object] = {
        "variable": question.variable,
        **_wording(kb.variables[question.variable]),
        "bits": question.bits,
        "cost": question.cost,
        "exact": question.exact,
    }
    if question.opens is not None:
        content["opens"] = question.opens.variable
    if question.vpi is not None:
        content["vpi"] = question.vpi
    return content


def _wording(variable: Variable) -> dict[str, object]:
    """All that another program needs to put the question."""
    numbers = variable.range
    values = () if numbers else offered_values(variable)
    content: dict[str, object] = {
        "text": variable.prompt,
        "label": variable.title,
        "help": variable.help,
        "choices": [{"value": variable.value_name(value), "label": variable.value_title(value)} for value in values],
        "range": [float(numbers.low), float(numbers.high)] if numbers else None,
        "unit": numbers.unit if numbers else "",
    }
    if name := variable.group:
        content["tick_list"] = {"name": name, "text": variable.ask, "value": tick_list_value(name, variable.name)}
    return content


def _conclusion(snapshot: Snapshot) -> dict[str, object]:
    conclusion = snapshot.conclusion()
    found = [
        {
            "variable": candidate.variable.name,
            "value": candidate.variable.values[candidate.value],
            "belief": candidate.probability if candidate.belief is None else candidate.belief,
            "probability": _finite(candidate.probability),
            "exact": math.isnan(candidate.probability) or snapshot.exact,
            "error": candidate.error,
            "advice": candidate.advice,
        }
        for candidate in conclusion.found
    ]
    return {
        "lead": conclusion.lead,
        "stop": conclusion.stop or None,
        "reason": conclusion.reason.name.lower() if conclusion.reason else None,
        "headline": conclusion.headline,
        "found": found,
        "clear": conclusion.clear,
        "action": conclusion.action or None,
        "unexplained": conclusion.unexplained,
        "doubtful": conclusion.doubtful or None,
        "something_else": conclusion.something_else,
        "something_else_error": conclusion.something_else_error,
        "ruled_out": conclusion.ruled_out,
    }


def _decision(plan: DecisionPlan, name: str) -> dict[str, object]:
    values, choice = plan.kb.variables[name].values, plan.choice(name)
    return {
        "best": values[choice.best],
        "utilities": dict(zip(values, map(_finite, choice.utilities), strict=True)),
        "awaits": choice.awaits,
        "exact": plan.posterior.exact,
    }


def _repair(remedy: Remedy) -> dict[str, object]:
    variable, repair = remedy.fault.variable, remedy.fault.repair
    return {
        "variable": variable.name,
        "value": variable.values[repair.value],
        "action": repair.action,
        "cost": repair.cost,
        "probability": remedy.probability,
        "exact": remedy.exact,
        "error": remedy.error,
        "due": remedy.due,
    }
