"""Replaying the consultations of one case. They know what was volunteered and what they ask, and nothing else of it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dubio.consultation.ask_if import closed_questions
from dubio.consultation.consultation import Consultation
from dubio.consultation.questions import backward_chaining_order
from dubio.consultation.snapshot import Snapshot
from dubio.learning.accuracy import Credit, credit, leaders
from dubio.learning.diagnoses import RankedDiagnoses
from dubio.model.answers import Answer, Answers
from dubio.model.assignments import format_assignment
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.context import Options
from dubio.reasoners.problem import Problem

ORDERS = ("entropy", "mycin", "random")
REASONERS = ("bayes", "naive", "cf", "default")
_MOST_CACHED_ANSWER_SETS = 2000
_MOST_CACHED_SCORES = 200_000  # of each reasoner

_AnswerKey = tuple[tuple[str, Answer], ...]  # a set of answers, hashable and whatever order they came in


@dataclass(frozen=True)
class ReplaySettings:
    """Which reasoners are scored, and how their consultations ask."""

    reasoners: tuple[str, ...] = REASONERS
    orders: tuple[str, ...] = ORDERS  # of asking; the first is the *main order*, which the main figures are for
    most_questions: int = 10
    seed: int = 0  # of the random order
    options: Options = field(default_factory=Options)
    by_misfits: bool = False  # whether default logic ranks by the assumptions given up, and not by its three words


class LabelledCase(NamedTuple):
    """A case to be diagnosed, with its true diagnosis."""

    number: int  # its line in the table, or its place among the drawn cases or the phenopackets
    known: Answers  # every answer that could be given, and the diagnosis
    given: Sequence[str]  # the findings that were volunteered
    label: str = ""  # the diagnosis as written, which the base may never have seen
    unrecorded: Answer = Answer()  # the answer to a question that `known` does not settle


class Prediction(NamedTuple):
    """What a reasoner makes of a case once the questions are over."""

    leaders: Sequence[str] = ()  # the diagnoses that it ranks first
    confidence: float | None = None  # its belief in them, if that is a number
    problem: str = ""


class ReplayResult(NamedTuple):
    """How the reasoners did on one case. What is not given by order is for the main order."""

    number: int
    truth: Sequence[str]
    curves: Array  # credit, by order, number of questions, reasoner, and top 1, 3 or 10
    costs: Array  # of the questions so far, by order and number of questions
    credit_with_all_answers: Array  # by reasoner, and top 1, 3 or 10
    stopped_after: int | None  # the number of questions at which Dubio would have stopped, if within the limit
    predictions: Sequence[Prediction]
    disagreement: Sequence[str]  # the answers, as `-a` takes them, if two predictions have no leader in common
    asked: int
    unanswered: int
    exact: bool


class _Rankings(NamedTuple):
    """Each reasoner's scores for the diagnoses, or the text of its problem, given one set of answers."""

    scores: Sequence[list[float] | str]
    exact: bool

    def credits(self, truth: Sequence[int]) -> list[Credit]:
        return [Credit() if isinstance(scores, str) else credit(scores, truth) for scores in self.scores]


class _Turn(NamedTuple):
    """A consultation after some number of questions."""

    answers: Answers
    cost: float
    rankings: _Rankings
    would_stop: bool


class Replayer:
    """Replays cases on one base, which it compiles once."""

    def __init__(self, kb: RuleBase, settings: ReplaySettings) -> None:
        self.kb = kb
        self.settings = settings
        options = settings.options
        self._start = Consultation(kb, settings.reasoners, **asdict(options)).snapshot
        self._panel = self._start.panel
        self._diagnoses = RankedDiagnoses(self._panel)
        self._cf_view = kb.view("cf")
        self._askable = frozenset(kb.questions)
        # Answering any other question leaves the rest of MYCIN's order as it was.
        self._reordering_questions = {
            name for name in kb.questions if kb.children[name] or set(kb.parents[name]).difference(kb.hypotheses)
        }
        # Many consultations begin alike. Snapshots are large, so only what is read from them is kept for long.
        cached = lru_cache(min(_MOST_CACHED_ANSWER_SETS, _MOST_CACHED_SCORES // len(self._diagnoses.values)))
        self._snapshot = lru_cache(1)(lambda key: self._start.supposing(dict(key)))
        self._rankings = cached(lambda key: self._rank(self._snapshot(key)))
        self._best_question = cached(lambda key: next((q.variable for q in self._snapshot(key).questions()), None))
        self._would_stop = cached(lambda key: self._snapshot(key).conclusion().reason is not None)

    def replay(self, case: LabelledCase) -> ReplayResult:
        """Consults once in each order of asking, and once more with every answer."""
        settings = self.settings
        given = self._volunteered(case)
        truth = self._diagnoses.true_in(case.known)
        consultations = [list(self._consult(case, given, order)) for order in settings.orders]
        all_answers = {name: case.known[name] for name in self.kb.questions if name in case.known} | given
        with_all_answers = self._rank(self._start.supposing(all_answers))

        curves = np.empty(
            (len(settings.orders), settings.most_questions + 1, len(settings.reasoners), len(Credit._fields))
        )
        costs = np.empty(curves.shape[:2])
        for order, turns in enumerate(consultations):
            for asked, turn in enumerate(turns):
                # A consultation that runs out of questions keeps its last figures.
                curves[order, asked:] = turn.rankings.credits(truth)
                costs[order, asked:] = turn.cost

        main = consultations[0]
        answers = main[-1].answers
        predictions = list(map(self._prediction, settings.reasoners, main[-1].rankings.scores))
        return ReplayResult(
            case.number,
            [self._diagnoses.labels[index] for index in truth] or [case.label],
            curves,
            costs,
            np.array(with_all_answers.credits(truth)),
            stopped_after=next((asked for asked, turn in enumerate(main) if turn.would_stop), None),
            predictions=predictions,
            disagreement=self._assignments(answers) if _disagree(predictions) else (),
            asked=len(answers) - len(given),
            unanswered=sum(answer.unknown for answer in answers.values()),
            exact=with_all_answers.exact and all(turn.rankings.exact for turns in consultations for turn in turns),
        )

    def _volunteered(self, case: LabelledCase) -> dict[str, Answer]:
        """The answers known from the start: the file's `given` ones unless the case differs, and those volunteered.

        A hypothesis that cannot be asked about cannot be volunteered either.
        """
        names = [name for name in case.given if name in self._askable or name not in self.kb.hypotheses]
        return {**self.kb.given} | {name: case.known[name] for name in (*self.kb.given, *names) if name in case.known}

    def _consult(self, case: LabelledCase, given: Answers, order: str) -> Iterator[_Turn]:
        """The turn before any question, and the one after each. Only the main order asks whether it would stop."""
        would_stop = False
        for answers, cost in self._ask(case, given, order):
            key = _key(answers)
            rankings = self._rankings(key)
            if order == self.settings.orders[0] and self.settings.most_questions and not would_stop:
                would_stop = self._would_stop(key)
            yield _Turn(answers, cost, rankings, would_stop)

    def _ask(self, case: LabelledCase, answers: Answers, order: str) -> Iterator[tuple[Answers, float]]:
        """The answers before any question and after each, with the cost so far. A question left blank costs too."""
        queue: list[str] = []
        if order == "random":
            rng = random.Random(f"{self.settings.seed} {case.number}")
            queue = rng.sample(self.kb.questions, len(self.kb.questions))
        question = None
        cost = 0.0
        yield answers, cost
        known = {**self.kb.hierarchy.implied(case.known), **case.known}
        for _ in range(self.settings.most_questions):
            if order == "mycin" and (question is None or question in self._reordering_questions):
                queue = backward_chaining_order(self._cf_view, answers)
            question = self._best_question(_key(answers)) if order == "entropy" else self._first_open(queue, answers)
            if question is None:
                return
            answers = {**answers, question: known.get(question, case.unrecorded)}
            cost += self._panel.costs[question]
            yield answers, cost

    def _first_open(self, queue: Sequence[str], answers: Answers) -> str | None:
        """The first question in the queue that is neither answered nor settled, and that its `ask_if` allows."""
        waiting, dropped = closed_questions(self.kb, answers, self._panel.gated)
        settled = self.kb.hierarchy.implied(answers)
        for name in queue:
            if name not in answers and name not in settled and name not in waiting and name not in dropped:
                return name
        return None

    def _rank(self, snapshot: Snapshot) -> _Rankings:
        outcomes = [snapshot.outcome(reasoner) for reasoner in self.settings.reasoners]
        return _Rankings(
            [self._scores(snapshot, reasoner) for reasoner in self.settings.reasoners],
            exact=all(isinstance(outcome, Problem) or outcome.exact for outcome in outcomes),
        )

    def _scores(self, snapshot: Snapshot, reasoner: str) -> list[float] | str:
        outcome = snapshot.outcome(reasoner)
        if isinstance(outcome, Problem):
            return str(outcome)
        if self.settings.by_misfits and len(self.kb.hypotheses) == 1:
            with snapshot.panel.column(reasoner).use() as compiled:
                misfits = compiled.misfits(snapshot.answers, *self.kb.hypotheses)
            if misfits is not None:
                return list((1 / (1 + misfits[: len(self._diagnoses.values)])).tolist())
        return self._diagnoses.scores(outcome)

    def _prediction(self, reasoner: str, scores: list[float] | str) -> Prediction:
        if isinstance(scores, str):
            return Prediction(problem=scores)
        first = leaders(scores)
        labels = [self._diagnoses.labels[index] for index in first]
        if self._panel.column(reasoner).scale is Scale.WORD:
            return Prediction(labels)
        return Prediction(labels, confidence=max(scores[first[0]], 0.0))

    def _assignments(self, answers: Answers) -> list[str]:
        return [format_assignment(self.kb.variables[name], answer) for name, answer in answers.items()]


def _key(answers: Answers) -> _AnswerKey:
    return tuple(sorted(answers.items()))


def _disagree(predictions: Sequence[Prediction]) -> bool:
    """Whether two reasoners have no leader in common."""
    leader_sets = [set(prediction.leaders) for prediction in predictions if prediction.leaders]
    return any(first.isdisjoint(second) for first, second in combinations(leader_sets, 2))
