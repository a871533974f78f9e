"""The report on a log of cases: whether a refit gains, what the base got wrong, and what it lacks."""

from collections.abc import Iterator, Sequence

from dubio.learning.case_log import CaseLog
from dubio.learning.refitting.em import Refit
from dubio.learning.refitting.figures import LogFigures
from dubio.learning.refitting.validation import FEWEST_CASES, RefitTrial
from dubio.learning.report import short_names
from dubio.model.calibration import Calibration
from dubio.model.document import Block, Document, Grid, Heading, Item, Outline, Paragraph
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.support.wording import amount, listing, marked, percent, plural

_MOST_ROWS = 10
_MOST_CASES_NAMED = 4  # in a row
_EFFECTS = {
    "gain": "A refit does better, by more than chance.",
    "too_few_cases": f"It takes at least {FEWEST_CASES} cases to show that a refit does better.",
    "no_clear_gain": "These cases do not show that a refit does better.",
    "fewer_right": "A refit has the lower log loss, but gets fewer cases right.",
    "not_refittable": "",
}


def refit_document(title: str, origin: str, figures: LogFigures) -> Document:
    """The whole report of `learn --base`. `origin` names where the cases came from."""
    opening = Paragraph(f"{plural(figures['cases'], 'case')} from {origin}.")
    return Document(title, [opening, *log_blocks(figures)])


def log_blocks(figures: LogFigures) -> Iterator[Block]:
    """The notes, the scores, the mistakes and the new faults."""
    if figures["notes"]:
        yield Outline([Item(note) for note in figures["notes"]])
    yield from _scores(figures)
    if wrong := figures["wrong"]:
        yield Heading("Cases that the base got wrong")
        rows = [
            [listing(row["truth"]) or "No fault", listing(row["taken_for"], "or") or "No answer", *_cases(row)]
            for row in wrong
        ]
        yield from _commonest(["Truth", "Taken for", "Cases", "Which"], rows)
    if new_faults := figures["new_faults"]:
        yield Heading("Faults that the base lacks")
        yield from _commonest(["Fault", "Cases", "Which"], [[row["fault"], *_cases(row)] for row in new_faults])


def _scores(figures: LogFigures) -> Iterator[Block]:
    before, after = figures["before"], figures["after"]
    if before is None:
        return
    yield Heading("On held-out cases")
    rows = [[name, *_score_cells(score)] for name, score in (("As it is", before), ("Refitted", after)) if score]
    if before["right"] is None:
        yield Grid(["Base", "Log loss of a whole case"], rows)
    else:
        yield Grid(["Base", "Likeliest fault right", "Log loss"], rows)
    if effect := _EFFECTS[figures["effect"]]:
        yield Paragraph(effect)


def _score_cells(score: LogFigures) -> list[str]:
    log_loss = marked(f"{score['log_loss']:.3f}", score["exact"])
    if score["right"] is None:
        return [log_loss]
    share = percent(score["right"] / score["cases"])
    return [f"{amount(score['right'], score['exact'])} of {score['cases']:,} ({share})", log_loss]


def _cases(row: LogFigures) -> list[str]:
    return [f"{len(row['cases']):,}", listing(row["cases"], most=_MOST_CASES_NAMED)]


def _commonest(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    yield Grid(header, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        yield Paragraph(f"And {plural(len(rows) - _MOST_ROWS, 'more row')}; --json lists every case.")


def trial_notes(log: CaseLog, trial: RefitTrial) -> Iterator[str]:
    """How the cases were used."""
    if log.with_new_faults:
        cases = plural(len(log.with_new_faults), "case")
        yield f"Left out of the refit and its scores: {cases} with a fault that the base lacks."
    if hedged := sum(map(len, log.hedged.values())):
        yield f"Scored, but not fitted to: {plural(hedged, 'answer')} hedged or 'none of these'."
    if len(trial.log) < len(log):
        yield f"The scores and the wrong cases are of {len(trial.log):,} cases, drawn at random."
    if trial.before.diagnosed and (undiagnosed := len(trial.log) - len(trial.before.diagnosed)):
        yield f"Fitted to, but not scored: {plural(undiagnosed, 'case')} with no known diagnosis."
    if unlogged := trial.unlogged:
        yield (
            f"Taken as a log of failures: {percent(unlogged.logged_share)} of the cases failed, where the base expects "
            f"{percent(unlogged.expected_share)}. A refit keeps that overall rate, unless you pass --fair-sample."
        )
    if trial.obstacle:
        yield f"No refit was tried: {str(trial.obstacle).rstrip('.')}."


def result_summary(kb: RuleBase, result: RuleBase, refit: Refit | None, cases: int) -> str:
    """What became of the base's numbers."""
    if refit:
        changed = sum(old != new for old, new in zip(kb.rules, result.rules, strict=True))
        changed += sum(variable is not kb.variables[name] for name, variable in result.variables.items())
        numbers = plural(changed, "strength, prior or table", "strengths, priors and tables")
        return f"refitted to {plural(cases, 'case')} at a trust of {refit.trust:g}, which changed {numbers}."
    if result.calibration != kb.calibration:
        return "the base's numbers as they were, with another calibration."
    return "the base as it was, with no number changed."


def refit_notes(refit: Refit) -> Iterator[str]:
    """Which new numbers need a second look."""
    if refit.hidden:
        yield f"Hidden in every case, so fitted through their effects alone: {short_names(refit.hidden)}."
    if refit.unfitted:
        yield f"The cases say nothing about {short_names(refit.unfitted)}, whose numbers stay."
    if refit.contradicted:
        names = short_names(refit.contradicted)
        yield f"Some cases contradict a probability of 0 or 1, which was therefore refitted, for {names}."
    if refit.out_of_rounds:
        yield f"The numbers were still moving after {plural(refit.rounds, 'round')}; refit the result to go on."
    if refit.kb.cases:
        yield "The base's own tests may expect its old numbers; `dubio test` tells."


def rewriting_notes(obstacle: InputError | None) -> Iterator[str]:
    """What kept the file from being edited in place, if anything did."""
    if obstacle:
        reason, _, _advice_already_taken = str(obstacle).partition("; write")
        yield f"Written out afresh, without the comments: {reason}."


def calibration_notes(old: Calibration | None, new: Calibration | None) -> Iterator[str]:
    """What a refit did about the calibration."""
    if new and new != old:
        yield f"Calibrated on held-out cases: {new.effect}."
    elif new:
        yield f"The cases show no better calibration, so it stays: {new.effect}."
    elif old:
        yield "Held-out cases do better without the calibration, so answers count in full."
