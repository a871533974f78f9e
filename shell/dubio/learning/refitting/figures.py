"""What a log of cases shows of a base, as plain data. This is what `--json` prints, and the report is drawn from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from dubio.learning.case_log import CaseLog, LoggedCase
from dubio.learning.refitting.scores import CaseScore
from dubio.learning.refitting.validation import HeldOutScore, RefitTrial
from dubio.support.names import fold_words

LogFigures = dict[str, Any]  # the whole JSON object, or any object within it
_MOST_TIED = 3  # a wider tie for first names no fault


def log_figures(log: CaseLog, trial: RefitTrial) -> LogFigures:
    """The scores before and after a refit, the cases that the base got wrong, and the faults that it lacks."""
    return {
        "cases": len(log) + len(log.with_new_faults),
        "before": _score(trial.before),
        "after": _score(trial.after),
        "effect": trial.effect.name.lower(),
        "wrong": _wrong(trial.log, trial.before.diagnosed),
        "new_faults": _new_faults(log.with_new_faults),
    }


def _score(score: HeldOutScore | None) -> LogFigures | None:
    if score is None or not len(score.log_losses):
        return None
    return {
        "cases": len(score.log_losses),
        "right": score.right if score.diagnosed else None,
        "log_loss": float(score.log_losses.mean()),
        "exact": all(case.exact for case in score.diagnosed),
    }


def _wrong(log: CaseLog, scores: Iterable[CaseScore]) -> list[LogFigures]:
    """The cases by their truth and what it was taken for, the commonest mistake first."""
    names = defaultdict(list)
    for score in scores:
        if score.right < 1:
            leaders = score.leaders if len(score.leaders) <= _MOST_TIED else ()
            names[tuple(score.truth), tuple(leaders)].append(log.names[score.case])
    commonest = sorted(names.items(), key=lambda entry: -len(entry[1]))
    return [{"truth": truth, "taken_for": leaders, "cases": own} for (truth, leaders), own in commonest]


def _new_faults(cases: Sequence[LoggedCase]) -> list[LogFigures]:
    """Each new fault in its commonest spelling, with its cases, the most frequent first."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    names = defaultdict(list)
    for case in cases:
        for key, text in {_fault_key(text): text for text in case.new_faults}.items():
            spellings[key][" ".join(text.split())] += 1
            names[key].append(case.name)
    commonest = sorted(names, key=lambda key: -len(names[key]))
    return [{"fault": spellings[key].most_common(1)[0][0], "cases": names[key]} for key in commonest]


def _fault_key(text: str) -> str:
    """The same for a fault in any letter case, with any spaces or hyphens, and with or without a full stop."""
    return fold_words(text).replace(" ", "")
