"""Replaying the consultations of one case. They know what was volunteered and what they ask, and nothing else of it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import combinations, islice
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
_MOST_CACHED_ANSWER_SETS = 10_000
_MOST_CACHED_ORDERS = 64
_MOST_CACHED_SCORES = 200_000  # of each reasoner


@dataclass(frozen=True)
class ReplaySettings:
    """Which reasoners are scored, and how their consultations ask."""

    reasoners: tuple[str, ...] = REASONERS
    orders: tuple[str, ...] = ORDERS  # of asking; the first is the *main order*, which the main figures are for
    most_questions: int = 10
    seed: int = 0  # of the random order
    options: Options = field(default_factory=Options)
    by_misfits: bool = False  # whether default logic ranks by the assumptions given up, and not by its three words
    # In an order other than the main one, a reasoner other than the first is scored only after these numbers of
    # questions, and at the end. None stands for every number.
    tabulated: tuple[int, ...] | None = None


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
    curves: Array  # credit, by order, number of questions, reasoner, and top 1, 3 or 10; NaN where it is not scored
    costs: Array  # of the questions so far, by order and number of questions
    credit_with_all_answers: Array  # by reasoner, and top 1, 3 or 10
    stopped_after: int | None  # the number of questions at which Dubio would have stopped, if within the limit
    predictions: Sequence[Prediction]
    disagreement: Sequence[str]  # the answers, as `-a` takes them, if two predictions have no leader in common
    asked: int
    unanswered: int
    exact: bool


@dataclass(slots=True)
class _Turn:
    """One set of answers, and what has been worked out from it so far. Cases and orders that reach it share that."""

    answers: Answers
    scores: list[list[float] | str] = field(default_factory=list)  # of the first reasoners, or each one's problem
    exact: list[bool] = field(default_factory=list)  # by those reasoners
    would_stop: bool | None = None
    best_questions: list[str] | None = None  # the one that tells most, or none if none is left


class _Course(NamedTuple):
    """How one consultation went."""

    curves: Array  # credit, by number of questions, reasoner, and top 1, 3 or 10
    costs: Array
    stopped_after: int | None
    last_turn: _Turn
    answers: Answers  # in the order in which they came
    exact: bool


class Replayer:
    """Replays cases on one base, which it compiles once."""

    def __init__(self, kb: RuleBase, settings: ReplaySettings) -> None:
        self.kb = kb
        self.settings = settings
        self._snapshot = Consultation(kb, settings.reasoners, **asdict(settings.options)).snapshot
        self._start = self._snapshot
        self._panel = self._start.panel
        self._diagnoses = RankedDiagnoses(self._panel)
        self._cf_view = kb.view("cf")
        self._askable = frozenset(kb.questions)
        # Answering one of these leaves the rest of MYCIN's order as it was.
        self._plain_findings = {
            name for name in kb.questions if not kb.children[name] and set(kb.parents[name]).issubset(kb.hypotheses)
        }
        # Many consultations begin alike. Snapshots are large, so only what is read from them is kept for long.
        cached = lru_cache(min(_MOST_CACHED_ANSWER_SETS, _MOST_CACHED_SCORES // len(self._diagnoses.values)))
        self._turn = cached(lambda answers: _Turn(dict(sorted(answers))))
        self._mycin_order = lru_cache(_MOST_CACHED_ORDERS)(
            lambda answered: backward_chaining_order(self._cf_view, dict.fromkeys(answered, Answer()))
        )

    def replay(self, case: LabelledCase) -> ReplayResult:
        """Consults once in each order of asking, and once more with every answer."""
        settings = self.settings
        given = self._volunteered(case)
        truth = self._diagnoses.true_in(case.known)
        consultations = [self._consult(case, given, truth, order) for order in settings.orders]
        with_all_answers = _Turn({name: case.known[name] for name in self.kb.questions if name in case.known} | given)
        credit_with_all_answers = self._credits(with_all_answers, len(settings.reasoners), truth)
        main = consultations[0]
        predictions = list(map(self._prediction, settings.reasoners, main.last_turn.scores))
        return ReplayResult(
            case.number,
            [self._diagnoses.labels[index] for index in truth] or [case.label],
            np.array([consultation.curves for consultation in consultations]),
            np.array([consultation.costs for consultation in consultations]),
            np.array(credit_with_all_answers),
            main.stopped_after,
            predictions=predictions,
            disagreement=self._assignments(main.answers) if _disagree(predictions) else (),
            asked=len(main.answers) - len(given),
            unanswered=sum(answer.unknown for answer in main.answers.values()),
            exact=all(with_all_answers.exact) and all(consultation.exact for consultation in consultations),
        )

    def _consult(self, case: LabelledCase, given: Answers, truth: Sequence[int], order: str) -> _Course:
        """One consultation, scored at each turn. Only the main order asks whether it would stop."""
        settings = self.settings
        is_main = order == settings.orders[0]
        everyone = len(settings.reasoners)
        curves = np.full((settings.most_questions + 1, everyone, len(Credit._fields)), np.nan)
        costs = np.empty(len(curves))
        exact = True
        stopped_after = None
        for asked, (turn, answers, cost) in enumerate(self._ask(case, given, order)):  # noqa: B007 (the last is kept)
            scored = everyone if is_main or settings.tabulated is None or asked in settings.tabulated else 1
            curves[asked, :scored] = self._credits(turn, scored, truth)
            costs[asked:] = cost
            exact = exact and all(turn.exact[:scored])
            if is_main and stopped_after is None and self._would_stop(turn):
                stopped_after = asked
        # A consultation that runs out of questions keeps its last figures.
        curves[asked:] = self._credits(turn, everyone, truth)
        return _Course(curves, costs, stopped_after, turn, answers, exact and all(turn.exact))

    def _volunteered(self, case: LabelledCase) -> dict[str, Answer]:
        """The answers known from the start: the file's `given` ones unless the case differs, and those volunteered.

        A hypothesis that cannot be asked about cannot be volunteered either.
        """
        names = [name for name in case.given if name in self._askable or name not in self.kb.hypotheses]
        return {**self.kb.given} | {name: case.known[name] for name in (*self.kb.given, *names) if name in case.known}

    def _ask(self, case: LabelledCase, answers: Answers, order: str) -> Iterator[tuple[_Turn, Answers, float]]:
        """The turn before any question and after each, with the answers as they came and the cost so far.

        A question that the case leaves blank costs too.
        """
        known = {**self.kb.hierarchy.implied(case.known), **case.known}
        queue: list[str] = []
        if order == "random":
            rng = random.Random(f"{self.settings.seed} {case.number}")
            queue = rng.sample(self.kb.questions, len(self.kb.questions))
        items = frozenset(answers.items())
        turn = self._turn(items)
        question = None
        cost = 0.0
        yield turn, answers, cost
        for _ in range(self.settings.most_questions):
            if order == "mycin" and question not in self._plain_findings:
                queue = self._mycin_order(frozenset(answers))
            question = self._best_question(turn) if order == "entropy" else self._first_open(queue, answers)
            if question is None:
                return
            answer = known.get(question, case.unrecorded)
            answers = {**answers, question: answer}
            items |= {(question, answer)}
            turn = self._turn(items)
            cost += self._panel.costs[question]
            yield turn, answers, cost

    def _best_question(self, turn: _Turn) -> str | None:
        if turn.best_questions is None:
            turn.best_questions = [question.variable for question in islice(self._at(turn).questions(), 1)]
        return next(iter(turn.best_questions), None)

    def _first_open(self, queue: Sequence[str], answers: Answers) -> str | None:
        """The first question in the queue that is neither answered nor settled, and that its `ask_if` allows."""
        settled = self.kb.hierarchy.implied(answers)
        for name in queue:
            if name not in answers and name not in settled and not any(closed_questions(self.kb, answers, [name])):
                return name
        return None

    def _at(self, turn: _Turn) -> Snapshot:
        """The turn's snapshot. The latest one is kept, since a turn's beliefs, stop and next question share much."""
        if self._snapshot.answers is not turn.answers:
            self._snapshot = self._start.supposing(turn.answers)
        return self._snapshot

    def _would_stop(self, turn: _Turn) -> bool:
        if turn.would_stop is None:
            turn.would_stop = bool(self.settings.most_questions) and self._at(turn).conclusion().reason is not None
        return turn.would_stop

    def _credits(self, turn: _Turn, count: int, truth: Sequence[int]) -> list[Credit]:
        """What each of the first `count` reasoners earns at this turn."""
        for reasoner in self.settings.reasoners[len(turn.scores) : count]:
            snapshot = self._at(turn)
            outcome = snapshot.outcome(reasoner)
            turn.scores.append(self._scores(snapshot, reasoner))
            turn.exact.append(isinstance(outcome, Problem) or outcome.exact)
        return [Credit() if isinstance(scores, str) else credit(scores, truth) for scores in turn.scores[:count]]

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


def _disagree(predictions: Sequence[Prediction]) -> bool:
    """Whether two reasoners have no leader in common."""
    leader_sets = [set(prediction.leaders) for prediction in predictions if prediction.leaders]
    return any(first.isdisjoint(second) for first, second in combinations(leader_sets, 2))
