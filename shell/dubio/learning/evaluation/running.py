"""Running an evaluation, on one core or many. Results come in the cases' order, so the figures are the same."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dubio.learning.evaluation.replay import LabelledCase, Replayer, ReplayResult, ReplaySettings
from dubio.learning.evaluation.sources import CaseSource
from dubio.learning.evaluation.totals import CaseSums, EvaluationTotals
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.support.processes import map_in_processes, packed


@dataclass(frozen=True)
class CaseEvaluation:
    """The totals of at least one replayed case, with where the cases came from and how they were replayed."""

    source: CaseSource
    settings: ReplaySettings
    totals: EvaluationTotals
    interrupted: bool

    @property
    def sums(self) -> CaseSums:
        assert self.totals.sums is not None
        return self.totals.sums


def evaluate(
    source: CaseSource,
    settings: ReplaySettings,
    jobs: int = 1,
    examples: int = 5,
    after_case: Callable[[], object] = lambda: None,
) -> CaseEvaluation:
    """Replays every case, or those before a Ctrl+C, in `jobs` processes (0 for one a core).

    Of the cases on which the reasoners disagree, the first `examples` are kept.
    """
    totals = EvaluationTotals(settings, examples)
    interrupted = False
    # joblib warns of the work that an interruption leaves undone.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            for result in _replay_all(source, settings, jobs):
                totals.add(result)
                after_case()
        except KeyboardInterrupt:
            if totals.sums is None:
                raise
            interrupted = True
    if totals.sums is None:
        raise InputError("no case has a diagnosis to find; name the column of diagnoses with --target")
    return CaseEvaluation(source, settings, totals, interrupted)


def _replay_all(source: CaseSource, settings: ReplaySettings, jobs: int) -> Iterator[ReplayResult]:
    if jobs == 1:
        for kb, cases in source.batches():
            yield from map(Replayer(kb, settings).replay, cases)
        return
    batches = ((packed(_replay_function, kb, settings), cases) for kb, cases in source.batches())
    yield from map_in_processes(batches, jobs)


def _replay_function(kb: RuleBase, settings: ReplaySettings) -> Callable[[LabelledCase], ReplayResult]:
    return Replayer(kb, settings).replay
