"""One-way sensitivity analysis: how far each parameter can move, alone, before the verdict flips.

`bounds.py` says how far each must move at the least. They are tried in that order, and `flips.py` finds the point.
"""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dubio.authoring.parameters import Prior
from dubio.authoring.sensitivity.bayes import BayesContenders, carried_over
from dubio.authoring.sensitivity.bounds import ParameterBound
from dubio.authoring.sensitivity.flips import Flip, FlipSearch, OutOfTime, log_odds_distance
from dubio.authoring.sensitivity.leader import LeaderContenders
from dubio.consultation.snapshot import Snapshot
from dubio.model.errors import Location
from dubio.model.rulebase import RuleBase
from dubio.reasoners.beliefs import Belief, Scale
from dubio.reasoners.problem import Problem
from dubio.support.progress import counted, progress

MOST_LISTED = 10
MOST_FACTOR = 1000  # the verdict does not depend on a parameter whose odds must move further than this
SECONDS = 2.0  # of computing, after which the parameters that are left are reported as not examined


class FlipPoint(NamedTuple):
    """A parameter, and the nearest value at which a rival draws level with the verdict."""

    kind: str  # strength, prior or chance
    name: str  # the rule's id, or the variable
    subject: str
    location: Location | None
    value: float
    flips_at: float
    rival: str
    assumed: bool = False  # whether it is a prior that the file does not give
    exact: bool = True
    between: tuple[float, float] | None = None  # the values between which a sampled `flips_at` lies, if known

    @property
    def factor(self) -> float:
        """The factor by which the parameter's odds must move. Infinite for 0 and 1, which have no odds."""
        return math.exp(log_odds_distance(self.value, self.flips_at)) if 0 < self.value < 1 else math.inf


class Unexamined(NamedTuple):
    """The parameters for which the time did not suffice."""

    uncertain: int = 0  # how many lie between 0 and 1
    certain: int = 0  # how many are exactly 0 or 1
    least_factor: float = 1.0  # by which the odds of any of the uncertain ones is known to have to move

    @property
    def total(self) -> int:
        return self.uncertain + self.certain


@dataclass(frozen=True, slots=True)
class Sensitivity:
    """The verdict, and the parameters that flip it most easily. Where it is `tied`, none was examined."""

    labels: Sequence[str]  # the verdict, and then its nearest rival
    scores: Sequence[Belief]  # the leading reasoner's beliefs in them, or their expected utilities
    errors: Sequence[float | None]  # the scores' bars: 0 for an exact one, and None for a rough one that has none
    decision: str | None  # the decision whose best choice is the verdict
    exact: bool
    tied: bool = False  # also where the bars leave it open which of the two leads
    flip_points: Sequence[FlipPoint] = ()  # the nearest first
    certainties: Sequence[FlipPoint] = ()  # those of the parameters that are 0 or 1
    unexamined: Unexamined = field(default_factory=Unexamined)
    table_zeros: int = 0  # the zeros in the networks' tables that bear on the verdict, which are too many to try
    past_held_fixed: bool = False  # whether earlier steps of time have a part in the verdict
    lead: str = "bayes"  # the reasoner whose verdict it is
    scale: Scale = Scale.PROBABILITY  # of its beliefs


def analyse(snapshot: Snapshot, most: int = MOST_LISTED, seconds: float = SECONDS) -> Sensitivity:
    """The `most` parameters that are nearest to flipping the verdict. Raises `Problem` where there is no verdict.

    The `seconds` are of computing, and begin once the verdict is known.
    """
    has_bounds = snapshot.lead == "bayes" and not (snapshot.kb.hierarchy or snapshot.kb.calibration)
    if not has_bounds and not ((plan := snapshot.plan()) and plan.pending):
        return _analyse_leader(snapshot, most, seconds)
    contenders = BayesContenders(snapshot)
    now = contenders.unchanged
    search = FlipSearch(now, contenders.standing, time.thread_time() + seconds)
    verdict = Sensitivity(
        contenders.labels[:2], now.scores[:2].tolist(), contenders.errors, contenders.decision, now.exact
    )
    if not now.holds:
        return replace(verdict, tied=True)
    with progress("Bounding the numbers"):
        bounds = contenders.bounds()
    ranking = _Ranking(snapshot.kb, search, contenders.labels, most, has_bars=contenders.decision is None)
    return replace(
        ranking.completed(verdict, contenders.batches(bounds)),
        table_zeros=bounds.table_zeros(contenders.variables),
        past_held_fixed=bool(carried_over(snapshot)),
    )


def _analyse_leader(snapshot: Snapshot, most: int, seconds: float) -> Sensitivity:
    """The analysis where no bounds are known: under a reasoner other than `bayes`, with kinds, or with calibration."""
    contenders = LeaderContenders(snapshot)
    now, column = contenders.unchanged, contenders.column
    search = FlipSearch(now, contenders.standing, time.thread_time() + seconds)
    labels, beliefs = contenders.labels[:2], contenders.beliefs[:2]
    verdict = Sensitivity(labels, beliefs, contenders.errors, None, now.exact, lead=column.name, scale=column.scale)
    if not now.holds:
        return replace(verdict, tied=True)
    ranking = _Ranking(snapshot.kb, search, contenders.labels, most, has_bars=any(contenders.errors))
    return ranking.completed(verdict, [contenders.parameters()])


class _Ranking:
    """The nearest flip points so far. Once the list is full, a parameter is moved only as far as its last entry."""

    def __init__(self, kb: RuleBase, search: FlipSearch, labels: Sequence[str], most: int, has_bars: bool) -> None:
        self._kb = kb
        self._search = search
        self._labels = labels
        self._most = most
        self._left_over: list[ParameterBound] = []
        self._flip_points: list[FlipPoint] = []
        self._certainties: list[FlipPoint] = []
        self._exact = search.unchanged.exact
        self._has_bars = has_bars  # without them, the values around a sampled flip rest on an allowance

    def completed(self, verdict: Sensitivity, batches: Iterable[Sequence[ParameterBound]]) -> Sensitivity:
        """The verdict, with what is found by examining these parameters in turn."""
        for batch in batches:
            for bound in counted("Moving numbers", batch):
                self._examine(bound)
        certainties = sorted(self._certainties, key=lambda point: abs(point.value - point.flips_at))
        return replace(
            verdict,
            exact=self._exact,
            flip_points=self._flip_points,
            certainties=certainties[: self._most],
            unexamined=self._unexamined(),
        )

    def _examine(self, bound: ParameterBound) -> None:
        """Searches for one parameter's flip point, and ranks it if there is one."""
        if self._search.out_of_time and not bound.proven:  # a proven bound may yet rule it out
            self._left_over.append(bound)
            return
        factor = self._flip_points[-1].factor if len(self._flip_points) == self._most else MOST_FACTOR
        reach = math.log(factor) - 1e-6 if 0 < bound.value < 1 else math.inf
        try:
            flip = self._search.nearest_flip(bound, reach)
        except OutOfTime:
            self._left_over.append(bound)
        except Problem as problem:
            if not problem.withdraw:  # a move that makes the answers impossible has been examined, and is no flip
                self._left_over.append(bound)
        else:
            if flip:
                self._add(bound, flip)

    def _add(self, bound: ParameterBound, flip: Flip) -> None:
        parameter = bound.parameter
        found = FlipPoint(
            parameter.kind,
            parameter.name,
            parameter.subject,
            bound.location,
            bound.value,
            flips_at=flip.value,
            rival=self._labels[flip.rival],
            assumed=isinstance(parameter, Prior) and self._kb.assumed(parameter.name),
            exact=flip.between is None,
            between=flip.between if self._has_bars else None,
        )
        self._exact = self._exact and flip.between is None
        if found.factor == math.inf:
            self._certainties.append(found)
        else:
            self._flip_points = sorted([*self._flip_points, found], key=lambda p: round(p.factor, 6))[: self._most]

    def _unexamined(self) -> Unexamined:
        uncertain = [bound for bound in self._left_over if 0 < bound.value < 1]
        least_distance = min((bound.nearest if bound.proven else 0.0 for bound in uncertain), default=0.0)
        return Unexamined(len(uncertain), len(self._left_over) - len(uncertain), math.exp(least_distance))
