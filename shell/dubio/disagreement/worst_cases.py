"""The search for the smallest plausible sets of answers on which the reasoners differ most.

Sets grow by one answer at a time. While they are few, all are tried. Past that, it is a beam search: the most promising
sets of each size are extended by the answers that are predicted to open the widest gap. Work is counted and never
timed, also in finding the causes by which cases are chosen, so every run agrees.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from dubio.consultation.ask_if import closed_questions
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement.causes import CauseLimits
from dubio.disagreement.crowds import is_crowded
from dubio.disagreement.find import GAP, Disagreement, mark
from dubio.disagreement.readings import certainty_of_change, implied_probability
from dubio.disagreement.work import inference_cost
from dubio.model.answers import Answer, Answers
from dubio.reasoners.cf.calculus import to_certainty, to_weight
from dubio.reasoners.problem import Problem
from dubio.support.progress import counted

HEDGE = 0.6  # the certainty of the answers that are tried where certain ones show nothing
_BEAM = 8  # sets extended for each of three kinds of promise
_SHORTLIST = 40  # sets whose causes are compared, so as to choose varied ones
_MOST_ALIKE = 3  # cases reported for one cause
_CAUSE_COST = 7  # the inferences that finding a cause is worth
_PREDICTION_COST = 5  # the inferences that ranking further answers is worth
_TRACED_PER_UNIT = 100  # rules for a unit of work, where cycles are traced in other orders
_UNTIMED = CauseLimits(seconds=math.inf)
_REASONERS = ("bayes", "cf", "default")

T = TypeVar("T")
_Assignment = tuple[str, int]  # a variable and a value
_Case = frozenset[_Assignment]  # a set of answers


@dataclass(frozen=True, slots=True)
class SearchLimits:
    """How far the search goes."""

    count: int = 10  # of cases reported
    answers: int = 4  # in one case
    chance: float = 1e-4  # the least probability of a case's answers
    tries: int = 400  # sets of each size
    work: float = 5000.0  # in the units of `inference_cost`

    def with_effort(self, effort: float) -> "SearchLimits":
        """With the tries and the work multiplied."""
        return SearchLimits(self.count, self.answers, self.chance, math.ceil(self.tries * effort), self.work * effort)


class WorstCase(NamedTuple):
    """A set of answers, and the disagreement that it shows."""

    answers: Answers
    chance: float | None  # of these answers; None where they are hedged, or there are no probabilities
    disagreement: Disagreement
    exact: bool  # whether the chance is


class WorstCases(NamedTuple):
    """What the search found, and how thorough it was."""

    cases: Sequence[WorstCase]  # worst first
    tried: int
    exhaustive: bool  # whether every plausible set within the limits was tried
    relaxed: bool  # whether no plausible set of certain answers showed anything, so that others were tried


class _Subject(NamedTuple):
    """What a disagreement is about, by which it is recognised under other answers."""

    variable: str
    value: int
    reasoner: str
    ranking: bool


class _Score(NamedTuple):
    """What one plausible set of answers shows."""

    chance: float | None
    gaps: Mapping[_Subject, float]
    rise: tuple[float, _Assignment] | None  # the hypothesis that has gained most, after its gain


def worst_cases(snapshot: Snapshot, limits: SearchLimits) -> WorstCases:
    """Searches plausible certain answers, and failing those rare ones, and then hedged ones.

    The snapshot gives the base and the reasoners. Its own answers play no part.
    """
    strictest = limits.chance, 1.0
    work = limits.work
    for least_chance, certainty in dict.fromkeys([strictest, (0.0, 1.0), (0.0, HEDGE)]):
        search = _Search(snapshot.supposing({}), limits, least_chance, certainty, work)
        search.run()
        cases = search.varied_cases()
        work = search.work_left
        if cases or work <= 0:
            break
    return WorstCases(cases, len(search.scores), search.exhaustive, relaxed=(least_chance, certainty) != strictest)


class _Search:
    """One pass of the search, over answers that all have one certainty."""

    def __init__(
        self, start: Snapshot, limits: SearchLimits, least_chance: float, certainty: float, work: float
    ) -> None:
        self.scores: dict[_Case, _Score | None] = {}  # None for a set that is not plausible
        self.exhaustive = True
        self.work_left = work
        self._start = start
        self._kb = kb = start.kb
        self._limits = limits
        self._least_chance = least_chance * (1 - 1e-9)
        self._certainty = certainty
        self._model = start.panel.shared.get()
        self._cost = inference_cost(self._model)  # of the latest inference
        self._options = [(name, value) for name in kb.questions for value in range(len(kb.variables[name].values))]
        self._places = {option: place for place, option in enumerate(self._options)}
        # Predicting gaps takes a table of each hypothesis against every question, which a crowd makes too large.
        self._crowded = any(is_crowded(kb.variables[name]) for name in kb.hypotheses)

    def run(self) -> None:
        """Scores sets of one answer, then of two, and so on."""
        plausible: list[_Case] = [frozenset()]
        sizes = min(self._limits.answers, len(self._kb.questions))
        for size in range(sizes):
            # A share of the work is kept for each later size, and two for finding the causes.
            reserve = self.work_left * (1 - 1 / (sizes - size + 2))
            cases = self._larger_cases(plausible, reserve)
            plausible = []
            for case in counted(f"Trying sets of {size + 1} of up to {sizes} answers", cases):
                if plausible and self.work_left < reserve:
                    self.exhaustive = False
                    break
                if self._score(case):
                    plausible.append(case)

    def varied_cases(self) -> list[WorstCase]:
        """The best case of each cause before a second of any, worst first. No set of answers comes twice."""
        so_far: Counter[object] = Counter()  # by kind of cause
        turns: list[tuple[int, WorstCase]] = []
        for case in sorted(self._best_cases(), key=lambda case: -_merit(case.disagreement.gap, len(case.answers))):
            reasoner = case.disagreement.reasoner
            if not any(case.answers == other.answers and reasoner == other.disagreement.reasoner for _, other in turns):
                turns.append((so_far[_kind(case.disagreement)], case))
                so_far[_kind(case.disagreement)] += 1
        turns.sort(key=lambda entry: entry[0])
        chosen = [case for turn, case in turns if turn < _MOST_ALIKE][: self._limits.count]
        return sorted(chosen, key=lambda case: -_rounded(case.disagreement.gap))

    def _best_cases(self) -> Iterable[WorstCase]:
        """The first case on the shortlist for each hypothesis and kind of cause."""
        best: dict[object, WorstCase] = {}
        for number, (subject, case) in enumerate(counted("Finding the causes", self._shortlist())):
            if number >= self._limits.count and self.work_left < 0:
                break
            self.work_left -= _CAUSE_COST * self._cost
            if found := self._worst_case(subject, self._pruned(subject, case)):
                best.setdefault((subject, _kind(found.disagreement)), found)
        return best.values()

    def _shortlist(self) -> list[tuple[_Subject, _Case]]:
        """For each hypothesis its best set of each size, with the reasoners and the sizes taking turns."""
        merits = []
        for case, score in self.scores.items():
            if score:
                merits += [(_merit(gap, len(case)), subject, case) for subject, gap in score.gaps.items()]
        groups: dict[object, dict[_Subject, _Case]] = {}
        for _, subject, case in sorted(merits, key=lambda entry: -entry[0]):
            groups.setdefault((subject.reasoner, subject.ranking, len(case)), {}).setdefault(subject, case)
        length = max(_SHORTLIST, 2 * self._limits.count)
        return list(islice(_in_turns(group.items() for group in groups.values()), length))

    def _pruned(self, subject: _Subject, case: _Case) -> _Case:
        """The set without the answers that add next to nothing to the gap."""

        def merit(some: _Case) -> float:
            score = self._score(some) if some else None
            return _merit(score.gaps[subject], len(some)) if score and subject in score.gaps else -math.inf

        smaller = max((case - {answer} for answer in sorted(case)), key=merit)
        return self._pruned(subject, smaller) if merit(smaller) >= merit(case) else case

    def _worst_case(self, subject: _Subject, case: _Case) -> WorstCase | None:
        snapshot = self._snapshot(case)
        score = self.scores[case]
        found = _marks(snapshot).get(subject)
        if not (found and score):
            return None
        return WorstCase(snapshot.answers, score.chance, found, score.chance is None or snapshot.exact)

    def _score(self, case: _Case) -> _Score | None:
        if case not in self.scores:
            self.scores[case] = self._judge(self._snapshot(case))
        return self.scores[case]

    def _judge(self, snapshot: Snapshot) -> _Score | None:
        """None if the answers break an `ask_if`, or are impossible or too unlikely."""
        for name in snapshot.answers:
            others = {other: answer for other, answer in snapshot.answers.items() if other != name}
            if closed_questions(self._kb, others, [name]).dropped:
                return None
        chance = rise = None
        self.work_left -= self._cost
        try:
            if self._certainty == 1:
                chance = math.exp(snapshot.posterior().log_evidence)
                if chance < self._least_chance:
                    return None
            rise = _greatest_rise(snapshot)
            self._cost = inference_cost(self._model, snapshot.posterior())
        except Problem as problem:
            if problem.withdraw:  # otherwise the base has no probabilities, and only its cycles can be marked
                return None
            self.work_left -= len(self._kb.rules) / _TRACED_PER_UNIT
        return _Score(chance, {subject: found.gap for subject, found in _marks(snapshot).items()}, rise)

    def _snapshot(self, case: _Case) -> Snapshot:
        ordered = sorted(case, key=self._places.__getitem__)
        return self._start.supposing({name: Answer(((value, self._certainty),)) for name, value in ordered})

    def _larger_cases(self, cases: Sequence[_Case], reserve: float) -> list[_Case]:
        """The sets with one more answer: all, or else as many as may be tried, the most promising first."""
        tries = self._limits.tries
        if len(cases) * len(self._options) <= 8 * tries:  # few enough to list; many will turn out to be the same
            every = dict.fromkeys(chain.from_iterable(_extended(case, self._options) for case in cases))
            if len(every) <= tries:
                return list(every)
        self.exhaustive = False
        ranked: list[Iterator[_Case]] = []
        halfway = (self.work_left + reserve) / 2
        for case, hypothesis in self._beam(cases):
            if not ranked or self.work_left > halfway:
                predicting = _PREDICTION_COST * self._cost + len(self._options) / 50
                self.work_left -= self._cost if self._crowded else predicting
                ranked.append(_extended(case, self._best_options(case, hypothesis)))
        return list(dict.fromkeys(islice(_in_turns(ranked), tries)))

    def _beam(self, cases: Sequence[_Case]) -> list[tuple[_Case, _Assignment | None]]:
        """The sets with each reasoner's widest gaps and with the greatest rises, each after its own hypothesis."""
        promises: dict[str, list[tuple[float, _Assignment, _Case]]] = {"cf": [], "default": [], "rise": []}
        for case in cases:
            if score := self.scores.get(case):
                for subject, gap in score.gaps.items():
                    promises[subject.reasoner].append((_rounded(gap), (subject.variable, subject.value), case))
                if score.rise:
                    promises["rise"].append((*score.rise, case))
        beams = []
        for scored in promises.values():
            best = {hypothesis: case for _, hypothesis, case in sorted(scored, key=lambda entry: entry[0])}
            leading = dict.fromkeys(hypothesis for _, hypothesis, _ in sorted(scored, key=lambda entry: -entry[0]))
            beams.append([(best[hypothesis], hypothesis) for hypothesis in islice(leading, _BEAM)])
        return [*dict.fromkeys(_in_turns(beams))] or [(case, None) for case in cases[: len(promises) * _BEAM]]

    def _best_options(self, case: _Case, hypothesis: _Assignment | None) -> Sequence[_Assignment]:
        """The further answers by their predicted gap, or where there is none, by how much their questions tell."""
        snapshot = self._snapshot(case)
        if hypothesis is not None and self._crowded and (effects := self._effects(*hypothesis)):
            return effects
        if hypothesis is not None and not self._crowded and "cf" in snapshot.panel.columns:
            with suppress(Problem):
                gaps = self._predicted_gaps(snapshot, *hypothesis)
                return sorted(gaps, key=lambda option: -_rounded(gaps[option]))
        bits = {question.variable: question.bits or 0.0 for question in snapshot.questions()}
        return sorted(self._options, key=lambda option: -bits.get(option[0], 0.0))

    def _effects(self, name: str, value: int) -> list[_Assignment]:
        """The answers that a value causes, the strongest first."""
        cause = self._kb.variables[name].literal(value)
        rules = [rule for rule in self._kb.rules if rule.causal and rule.condition == cause]
        rules.sort(key=lambda rule: -rule.strength)
        effects = ((rule.conclusion.variable, effect) for rule in rules for effect in sorted(rule.conclusion.values))
        return [effect for effect in effects if effect in self._places]

    def _predicted_gaps(self, snapshot: Snapshot, name: str, value: int) -> dict[_Assignment, float]:
        """The gap after each further answer, if it added only its derived rule. Two inferences give them all."""
        reading = snapshot.panel.options.derived
        questions = [other for other in self._kb.questions if other != name and other not in snapshot.answers]
        prior_joints = self._start.posterior().pairs(name, questions)
        joints = snapshot.posterior().pairs(name, questions)
        base_rate = float(self._start.probabilities()[name][value])
        certainty = snapshot.belief("cf", self._kb.variables[name].literal(value))
        weight = to_weight(certainty) if isinstance(certainty, float) else 0.0
        least_chance = self._least_chance / math.exp(snapshot.posterior().log_evidence)
        gaps = {}
        for question in questions:
            prior_chances = prior_joints[question].sum(0)
            chances = joints[question].sum(0)
            for answer in np.flatnonzero((chances > least_chance) & (prior_chances > 0)).tolist():
                alone = prior_joints[question][value, answer] / prior_chances[answer]
                total = weight + to_weight(certainty_of_change(base_rate, alone, reading))
                if not math.isnan(total):
                    probability = joints[question][value, answer] / chances[answer]
                    implied = implied_probability(base_rate, to_certainty(total), reading)
                    gaps[question, answer] = abs(implied - probability)
        return gaps


def _marks(snapshot: Snapshot) -> dict[_Subject, Disagreement]:
    outcomes = {name: snapshot.outcome(name) for name in _REASONERS if name in snapshot.panel.columns}
    found = mark(snapshot, outcomes, _UNTIMED)
    return {_Subject(each.variable, each.value, each.reasoner, each.ranking): each for each in found}


def _greatest_rise(snapshot: Snapshot) -> tuple[float, _Assignment] | None:
    """The unanswered hypothesis whose probability has gained most, after its gain."""
    unanswered = (each for each in snapshot.candidates() if each.variable.name not in snapshot.answers)
    rises = ((_rounded(c.probability - c.prior_marginal), (c.variable.name, c.value)) for c in unanswered)
    return max(rises, default=None)


def _kind(found: Disagreement) -> tuple[object, ...]:
    """What makes two cases teach the same thing: the reasoner, the kind of mark and the largest cause."""
    return found.reasoner, found.ranking, found.causes[0].code if found.causes else None


def _merit(gap: float, answers: int) -> float:
    """A case's gap, less what each answer must add to be worth its place."""
    return _rounded(gap - GAP * answers)


def _rounded(score: float) -> float:
    """The score without its last digits, which differ between machines and must break no tie."""
    return round(score, 9)


def _extended(case: _Case, options: Iterable[_Assignment]) -> Iterator[_Case]:
    answered = {name for name, _ in case}
    return (case | {option} for option in options if option[0] not in answered)


def _in_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each group, then the second of each, and so on."""
    return (item for row in zip_longest(*groups) for item in row if item is not None)
