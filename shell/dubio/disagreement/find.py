"""Where a reasoner parts from the probabilities. Marks are cheap; a cause is sought when it is first asked for."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from dubio.consultation.candidates import Candidate, rank_candidates, shown_values
from dubio.consultation.snapshot import Outcome, Snapshot
from dubio.disagreement import wording
from dubio.disagreement.assumed import resting_on_assumed_priors
from dubio.disagreement.causes import Cause, CauseCode, CauseLimits
from dubio.disagreement.crowds import Crowd, is_crowded
from dubio.disagreement.readings import implied_probability
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.support.progress import progress

if TYPE_CHECKING:
    from dubio.disagreement.counterfactuals import Counterfactuals
    from dubio.reasoners.beliefs import Belief, Beliefs
    from dubio.reasoners.cf.trace import Trace

GAP = 0.05  # in probability: the least that is marked
LIKELY = 0.6  # a hypothesis this likely should follow by default, and one this unlikely should not
SURE = 0.9  # a hypothesis this likely should not be left open between extensions
MOST = 10  # marks for each reasoner
_USUAL_LIMITS = CauseLimits()
_Seek = Callable[[], Sequence[Cause] | None]  # finds a mark's causes; None if that takes too long


@dataclass(frozen=True)
class Disagreement:
    """A mark on one value of a hypothesis, about which a reasoner parts from the probabilities."""

    variable: str
    value: int
    reasoner: str
    gap: float  # between the probability and the one that the reasoner's belief stands for
    claim: str  # the start of the sentence, which states the gap
    label: str  # of the hypothesis
    seek: _Seek = field(repr=False, compare=False)
    ranking: bool = False  # whether the reasoner puts another hypothesis first
    standing: str = ""  # of one among a crowd of values: a second sentence, on how the reasoners rank it
    error: float = 0.0  # how far the sampling of probabilities may have put the gap out

    @property
    def causes(self) -> Sequence[Cause]:
        """The largest first. Finding them takes reasoning."""
        return self._found or ()

    @property
    def explained(self) -> bool:
        """Whether the search for causes is over, so that `causes` and `sentence` take no reasoning."""
        return "_found" in vars(self)

    @property
    def sentence(self) -> str:
        return f"{wording.sentence(self.claim, self._found)} {self.standing}".rstrip()

    def as_json(self) -> dict[str, object]:
        return {
            "hypothesis": self.variable,
            "reasoner": self.reasoner,
            "gap": self.gap,
            "error": self.error,
            "ranking": self.ranking,
            "sentence": self.sentence,
            "causes": [cause.as_json() for cause in self.causes],
        }

    @cached_property
    def _found(self) -> Sequence[Cause] | None:
        from dubio.disagreement.paths import without_kind_rules

        with progress("Finding why the reasoners disagree"):
            causes = self.seek()
        return causes and [replace(cause, rules=without_kind_rules(cause.rules)) for cause in causes]


def find_disagreements(
    snapshot: Snapshot, outcomes: Mapping[str, Outcome], limits: CauseLimits = _USUAL_LIMITS
) -> Sequence[Disagreement]:
    """The marks, worst first. That one has its cause found already, since it is the one that a screen shows."""
    found = mark(snapshot, outcomes, limits)
    if found:
        _ = found[0].causes
    return found


def mark(
    snapshot: Snapshot, outcomes: Mapping[str, Outcome], limits: CauseLimits = _USUAL_LIMITS
) -> list[Disagreement]:
    """The marks, worst first, with no cause sought yet. `limits` bound the search for all their causes together."""
    if all(answer.unknown for answer in snapshot.answers.values()):
        return []
    marker = _Marker(snapshot, outcomes, limits)
    kinds = [marker.certainty_marks, marker.word_marks] if marker.bayes else []
    found: list[Disagreement] = []
    for marks in (*kinds, marker.order_marks):
        with suppress(Problem):
            found += map(marker.with_standing, _worst_first(marks())[:MOST])
    return _worst_first(found)


class _Marker:
    """Compares the verdicts on one snapshot."""

    def __init__(self, snapshot: Snapshot, outcomes: Mapping[str, Outcome], limits: CauseLimits) -> None:
        self._snapshot = snapshot
        self._reading = snapshot.panel.options.derived
        self._finder = _CauseFinder(snapshot, limits)
        # A plug-in may have taken a name, and nothing is known of what its beliefs mean.
        ours = {name: outcomes.get(name) for name, column in snapshot.panel.columns.items() if not column.plug_in}
        verdicts = {name: outcome for name, outcome in ours.items() if isinstance(outcome, Verdict)}
        self.bayes = verdicts.get("bayes")
        self._cf = verdicts.get("cf")
        self._default = verdicts.get("default")
        self._bayes_declined = isinstance(outcomes.get("bayes"), Problem)
        if self.bayes and not all(self.bayes.beliefs.values()):  # some hypotheses have no probabilities
            self.bayes = None
            self._bayes_declined = True
        self._bayes_exact = self.bayes is None or self.bayes.exact

    def certainty_marks(self) -> Iterable[Disagreement]:
        """CFs that stand for the wrong probability, and a highest CF that is not on the likeliest hypothesis.

        A probability that rests on assumed priors is no yardstick for a CF.
        """
        if self._cf is None:
            return ()
        judged = (candidate for candidate in self._candidates if candidate.variable.name not in self._unjudged)
        beliefs = ((candidate, _belief(self._cf, candidate)) for candidate in judged)
        certainties = [(candidate, belief) for candidate, belief in beliefs if isinstance(belief, float)]
        marks = {}
        for candidate, certainty in certainties:
            if found := self._certainty_mark(candidate, certainty, self._cf.exact):
                marks[found.variable, found.value] = found
        favoured = [(candidate, certainty) for candidate, certainty in certainties if certainty > GAP]
        if not favoured:
            return marks.values()
        likeliest, lower = favoured[0]
        favourite, higher = max(favoured, key=lambda pair: pair[1])
        gap = likeliest.probability - favourite.probability
        if higher - lower <= 0.01 or not self._exceeds(gap, GAP, favourite, likeliest):
            return marks.values()
        claim = wording.ranking_claim(self._with_bar(favourite), self._with_bar(likeliest), self._bayes_exact)
        too_high = self._excess(favourite, higher)
        too_low = -self._excess(likeliest, lower)
        if too_high + too_low < gap:  # read as changes, the CFs are in the right order
            seek = partial(self._finder.ranking_causes, favourite, likeliest)
            error = self._sampling_error(favourite) + self._sampling_error(likeliest)
            return [
                replace(self._mark_on(favourite, "cf", gap, claim, seek), ranking=True, error=error),
                *marks.values(),
            ]
        # A wrong CF is why, so its own mark says what it does to the ranking.
        wrong = favourite if too_high > too_low else likeliest
        key = wrong.variable.name, wrong.value
        if key in marks:
            marks[key] = replace(marks[key], claim=claim, ranking=True)
        return marks.values()

    def word_marks(self) -> Iterator[Disagreement]:
        """Default logic's words that do not fit the probability."""
        if self._default is None or not self._snapshot.kb.rules:  # with tables alone, its note says why it is silent
            return
        for candidate in self._candidates:
            word = _belief(self._default, candidate)
            gap, least = _word_gap(word, candidate)
            if gap > least + 1e-9 and self._exceeds(gap, least, candidate):
                claim = wording.word_claim(self._with_bar(candidate), str(word), self._bayes_exact)
                seek = partial(self._finder.word_causes, candidate, self._default.beliefs, str(word))
                yield self._mark_on(candidate, "default", gap, claim, seek)

    def order_marks(self) -> Iterator[Disagreement]:
        """Where no probability can judge them, the CFs that depend on the order in which a cycle is traced."""
        kb = self._snapshot.kb
        if not (self._cf and kb.looped and self._unjudged):
            return
        from dubio.disagreement.order import reorderings

        with self._snapshot.panel.column("cf").use() as reasoner:
            found = list(reorderings(reasoner.context, self._snapshot.answers))
        found.sort(key=lambda reordering: abs(reordering.certainty - reordering.otherwise))
        worst = {(reordering.variable, reordering.value): reordering for reordering in found}
        for name, value, certainty, otherwise, cause in worst.values():
            gap = abs(certainty - otherwise)
            if gap > GAP and name in self._unjudged and value in shown_values(kb, name, None):
                claim = wording.order_claim(kb.label(name, value), certainty, otherwise)
                yield Disagreement(name, value, "cf", gap, claim, kb.label(name, value), partial(list, [cause]))

    @cached_property
    def _unjudged(self) -> set[str]:
        """The hypotheses whose CFs no probability can judge: it is missing, or it rests on assumed priors."""
        hypotheses = set(self._snapshot.kb.hypotheses)
        if self.bayes:
            return hypotheses & resting_on_assumed_priors(self._snapshot.posterior())
        return hypotheses if self._bayes_declined else set()

    def with_standing(self, found: Disagreement) -> Disagreement:
        """The mark, with the ranks of its value if that is one of a crowd."""
        if not self.bayes or found.variable not in self._crowds:
            return found
        return replace(found, standing=self._crowds[found.variable].standing(found.reasoner, found.value))

    def _certainty_mark(self, candidate: Candidate, certainty: float, cf_exact: bool) -> Disagreement | None:
        excess = self._excess(candidate, certainty)
        if not self._exceeds(abs(excess), GAP if cf_exact else 2 * GAP, candidate):
            return None
        implied = implied_probability(candidate.prior_marginal, certainty, self._reading)
        claim = wording.certainty_claim(
            self._with_bar(candidate), certainty, implied, cf_exact=cf_exact, bayes_exact=self._bayes_exact
        )
        seek = partial(self._finder.certainty_causes, candidate)
        return self._mark_on(candidate, "cf", abs(excess), claim, seek)

    def _mark_on(self, candidate: Candidate, reasoner: str, gap: float, claim: str, seek: _Seek) -> Disagreement:
        name, error = candidate.variable.name, self._sampling_error(candidate)
        return Disagreement(name, candidate.value, reasoner, gap, claim, candidate.label, seek, error=error)

    def _with_bar(self, candidate: Candidate) -> Candidate:
        name = candidate.variable.name
        bars = self.bayes.errors.get(name, {}) if self.bayes and self.bayes.errors else {}
        return candidate._replace(error=bars.get(candidate.variable.values[candidate.value], 0.0))

    def _excess(self, candidate: Candidate, certainty: float) -> float:
        """How far the probability that a CF stands for lies above the true one."""
        return implied_probability(candidate.prior_marginal, certainty, self._reading) - candidate.probability

    def _exceeds(self, gap: float, margin: float, *candidates: Candidate) -> bool:
        """Whether a gap is beyond the margin by more than sampling could account for."""
        return gap > margin and gap > margin + sum(map(self._sampling_error, candidates))

    def _sampling_error(self, candidate: Candidate) -> float:
        """How far sampling may have put the probability out, now and before any answer."""
        prior = self._snapshot.panel.posterior({})
        if self._bayes_exact and prior.exact:
            return 0.0
        name = candidate.variable.name
        return sum(float(each.errors([name])[name][candidate.value]) for each in (self._snapshot.posterior(), prior))

    @cached_property
    def _candidates(self) -> Sequence[Candidate]:
        """The values that are judged, likeliest first."""
        snapshot = self._snapshot
        if not self._crowds:
            return snapshot.candidates()
        marginals = {name: p for name, p in snapshot.probabilities().items() if name not in self._crowds}
        others = rank_candidates(snapshot.kb, marginals, snapshot.panel.prior_marginals(snapshot.kb.hypotheses))
        candidates = [*others, *(leader for crowd in self._crowds.values() for leader in crowd.leaders())]
        return sorted(candidates, key=lambda candidate: -round(candidate.probability, 12))

    @cached_property
    def _crowds(self) -> dict[str, Crowd]:
        kb = self._snapshot.kb
        crowds = {}
        for name in kb.hypotheses:
            if is_crowded(kb.variables[name]):
                beliefs = (verdict.beliefs.get(name, {}) if verdict else {} for verdict in (self._cf, self._default))
                crowds[name] = Crowd(self._snapshot, name, *beliefs)
        return crowds


class _CauseFinder:
    """Seeks the causes of one snapshot's marks, for one thread at a time. Each method gives None if it must give up.

    It imports what it needs when it is used, so that a consultation without disagreements starts sooner.
    """

    def __init__(self, snapshot: Snapshot, limits: CauseLimits) -> None:
        self._snapshot = snapshot
        self._limits = limits
        self._lock = threading.Lock()

    def certainty_causes(self, candidate: Candidate) -> Sequence[Cause] | None:
        from dubio.disagreement.cf_assumptions import certainty_causes

        with self._lock, suppress(Problem), self._counterfactuals.budget.clock_running():
            return certainty_causes(self._counterfactuals, self._trace, candidate.variable.name, candidate.value)
        return None

    def word_causes(self, candidate: Candidate, beliefs: Beliefs, word: str) -> Sequence[Cause] | None:
        from dubio.disagreement.default_attribution import word_causes
        from dubio.disagreement.default_misfits import misfit_cause

        name, value = candidate.variable.name, candidate.value
        with self._lock, suppress(Problem):
            if cause := self._calibration_cause(candidate, word):
                return [cause]
            if is_crowded(candidate.variable) and (cause := misfit_cause(self._snapshot, name, value)):
                return [cause]
            with self._counterfactuals.budget.clock_running():
                return word_causes(self._counterfactuals, beliefs, name, value, word)
        return None

    def ranking_causes(self, *candidates: Candidate) -> Sequence[Cause] | None:
        from dubio.disagreement.cf_reasons import CertaintyReasons

        reasons = CertaintyReasons(self._snapshot.kb, self._snapshot.answers)
        reason = reasons.different_starts(candidate.prior_marginal for candidate in candidates)
        with self._lock, suppress(Problem):
            attempts = [a for each in candidates for a in self._trace.attempts(each.variable.name, [each.value])]
            fired = [attempt for attempt in attempts if attempt.fired]
            rules = list(dict.fromkeys(attempt.rule for attempt in fired if not attempt.derived))
            answers = self._counterfactuals.paths.grounds(attempt.rule for attempt in fired)
            return [Cause(CauseCode.RANKING, reason, rules, answers)]
        return None

    def _calibration_cause(self, candidate: Candidate, word: str) -> Cause | None:
        """The cause, if the word would get no mark against the probability that the rules alone give."""
        snapshot, name = self._snapshot, candidate.variable.name
        if snapshot.kb.calibration is None:
            return None
        uncalibrated = float(snapshot.posterior().uncalibrated().marginals([name])[name][candidate.value])
        gap, least = _word_gap(word, candidate._replace(probability=uncalibrated))
        if gap > least:
            return None
        reason = wording.ReasonWriter(snapshot.kb, snapshot.answers).calibrated(uncalibrated)
        return Cause(CauseCode.CALIBRATION, reason, (), sorted(snapshot.posterior().evidence))

    @cached_property
    def _counterfactuals(self) -> Counterfactuals:
        from dubio.disagreement.counterfactuals import Counterfactuals

        return Counterfactuals(self._snapshot, self._limits)

    @cached_property
    def _trace(self) -> Trace:
        from dubio.reasoners.cf.trace import trace_answers

        with self._snapshot.panel.column("cf").use() as reasoner:
            return trace_answers(reasoner.context, self._snapshot.answers)


def _word_gap(word: Belief | None, candidate: Candidate) -> tuple[float, float]:
    """How far default logic's word is from a probability, and how far it may be without a mark."""
    risen = candidate.probability > candidate.prior_marginal + GAP  # with no news, silence is no claim
    if word == "all":
        return 1 - candidate.probability, LIKELY
    if word == "none" and risen:
        return candidate.probability, LIKELY
    if word == "some" and risen:
        return candidate.probability - 0.5, SURE - 0.5
    return 0.0, 0.0


def _belief(verdict: Verdict, candidate: Candidate) -> Belief | None:
    beliefs = verdict.beliefs.get(candidate.variable.name)
    return beliefs.get(candidate.variable.values[candidate.value]) if beliefs else None


def _worst_first(marks: Iterable[Disagreement]) -> list[Disagreement]:
    return sorted(marks, key=lambda found: -round(found.gap, 9))
