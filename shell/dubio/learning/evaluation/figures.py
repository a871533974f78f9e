"""The figures of an evaluation, as plain data. This is what `--json` prints, and the report is drawn from it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dubio.consultation.consultation import Consultation
from dubio.formats.files import shell_command
from dubio.learning.accuracy import Credit
from dubio.learning.evaluation.calibration import calibration_error, reliability
from dubio.learning.evaluation.intervals import paired_interval, wilson_interval
from dubio.learning.evaluation.notes import case_name, evaluation_notes, origin
from dubio.learning.evaluation.replay import ReplayResult
from dubio.learning.evaluation.running import CaseEvaluation
from dubio.learning.evaluation.totals import CaseSums
from dubio.model.tables import Array

EvaluationFigures = dict[str, Any]  # the whole JSON object, or any object within it
_MOST_CONFUSIONS = 10


def evaluation_figures(evaluation: CaseEvaluation, open_command: Sequence[str]) -> EvaluationFigures:
    """All the figures. `open_command` holds the words of a command that opens the base as it was evaluated."""
    settings, sums = evaluation.settings, evaluation.sums
    kb = evaluation.source.kb
    return {
        "cases": sums.cases,
        "most_values": max(len(kb.variables[name].listed) for name in kb.hypotheses),
        "origin": origin(evaluation.source),
        "interrupted": evaluation.interrupted,
        "exact": not sums.approximate,
        "questions": settings.most_questions,
        "priced": any(kb.variables[name].cost not in (None, 1) for name in kb.questions),
        "costs": dict(zip(settings.orders, (sums.costs / sums.cases).tolist(), strict=True)),
        "stopping": {"lead": _lead(evaluation), **_stopping(sums)} if settings.most_questions else None,
        "reasoners": {name: _reasoner_figures(evaluation, name) for name in settings.reasoners},
        "parted": {
            "cases": sums.disagreements,
            "first": [_disagreement(evaluation, result, open_command) for result in evaluation.totals.disagreements],
        },
        "notes": list(evaluation_notes(evaluation)),
    }


def _lead(evaluation: CaseEvaluation) -> str:
    """The reasoner that leads before any answer."""
    settings = evaluation.settings
    return Consultation(evaluation.source.kb, settings.reasoners, **asdict(settings.options)).snapshot.lead


def _stopping(sums: CaseSums) -> EvaluationFigures:
    return {
        "share": sums.stopped / sums.cases,
        "questions": sums.questions_at_stop / sums.cases,
        "cost": sums.cost_at_stop / sums.cases,
    }


def _reasoner_figures(evaluation: CaseEvaluation, reasoner: str) -> EvaluationFigures:
    settings, sums = evaluation.settings, evaluation.sums
    index = settings.reasoners.index(reasoner)
    cases = sums.cases
    curves = sums.curves[:, :, index]
    after_questions, with_all_answers = (
        {"difference": paired_interval(total, squares, cases)._asdict()}
        for total, squares in zip(
            sums.differences[index].tolist(), sums.squared_differences[index].tolist(), strict=True
        )
    )
    return {
        "after_questions": _accuracy(curves[0, -1], cases) | after_questions,
        "all_answers": _accuracy(sums.credit_with_all_answers[index], cases) | with_all_answers,
        "at_stop": _accuracy(sums.credit_at_stop[index], cases),
        "tied": float(sums.ties[index] / cases),
        "problems": int(sums.problems[index]),
        "curves": {
            order: dict(zip(Credit._fields, curve.T.tolist(), strict=True))
            for order, curve in zip(settings.orders, curves / cases, strict=True)
        },
        "calibration": _calibration(sums.calibration_bins[index]),
        "confusions": [
            {"truth": truth, "taken_for": leader, "cases": times}
            for (truth, leader), times in evaluation.totals.confusions[reasoner].commonest(_MOST_CONFUSIONS)
        ],
    }


def _accuracy(credit: Array, cases: int) -> EvaluationFigures:
    return {
        top: wilson_interval(hits, cases)._asdict() for top, hits in zip(Credit._fields, credit.tolist(), strict=True)
    }


def _calibration(bins: Array) -> EvaluationFigures | None:
    """None for a reasoner whose beliefs are no numbers."""
    points = [
        {"from": point.lower_edge, "cases": point.cases, "belief": point.mean_belief, "right": point.accuracy}
        for point in reliability(bins)
    ]
    return {"error": calibration_error(bins), "bins": points} if points else None


def _disagreement(evaluation: CaseEvaluation, result: ReplayResult, open_command: Sequence[str]) -> EvaluationFigures:
    words = list(open_command)
    for assignment in result.disagreement:
        words += ["-a", assignment]
    predictions = zip(evaluation.settings.reasoners, result.predictions, strict=True)
    return {
        "case": case_name(evaluation.source, result.number),
        "truth": result.truth,
        "leaders": {reasoner: prediction.leaders for reasoner, prediction in predictions},
        "command": shell_command(words),
    }
