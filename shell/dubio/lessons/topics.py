"""What a lesson may follow besides beliefs: the choice among some questions, and the paths between two variables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from dubio.consultation.questions import Question
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer
from dubio.model.cases import Lesson
from dubio.model.document import Block, Grid, Heading, Paragraph
from dubio.reasoners.problem import Problem
from dubio.report.board.notation import probability_text
from dubio.report.board.sections import probability_section, question_sections
from dubio.report.document import bits_text, value_text
from dubio.report.separation import separation, separation_blocks
from dubio.support.wording import amount, figure, marked

Measures = Mapping[str, Mapping[str, float]]  # numbers to plot: by the label of the plot, then by that of the curve
_MOST_SUPPOSED = 6  # values of the variable at which the paths start


class Topic(Protocol):
    """One more thing that a lesson reveals, works out and plots."""

    @property
    def title(self) -> str:
        """The heading of its column in the table of the answers one by one."""

    def outcome(self, snapshot: Snapshot) -> str:
        """Its cell in that table."""

    def findings(self, snapshot: Snapshot) -> Iterator[Block]:
        """The result in full. The first block can stand alone."""

    def subjects(self, snapshot: Snapshot) -> Sequence[str]:
        """The things that have arithmetic to show, by name."""

    def arithmetic(self, snapshot: Snapshot, subject: str) -> Sequence[Block]:
        """The working of one of the `subjects`."""

    def measures(self, snapshot: Snapshot) -> Measures:
        """The numbers that a sweep plots."""


def topics_of(lesson: Lesson) -> list[Topic]:
    topics: list[Topic] = []
    if lesson.compare:
        topics.append(QuestionChoice(lesson.compare))
    if lesson.paths:
        topics.append(PathsBetween(*lesson.paths))
    return topics


@dataclass(frozen=True)
class QuestionChoice:
    """Which of some questions to ask: by bits over cost or, where there are utilities, by value less cost."""

    names: Sequence[str]
    title = "Best question"

    def outcome(self, snapshot: Snapshot) -> str:
        best = self._best(snapshot)
        return best.variable if best else "none"

    def findings(self, snapshot: Snapshot) -> Iterator[Block]:
        questions, best = self._open(snapshot), self._best(snapshot)
        valued = any(question.vpi is not None for question in questions)
        if best is None:
            yield Paragraph("None of these questions is worth asking.")
        else:
            merit = "adds most to the expected utility, after its cost" if valued else "tells most for its cost"
            yield Paragraph(f"The best question is {best.variable}: it {merit}.")
        rows = []
        for question in questions:
            cost = amount(question.cost)
            if valued:
                worth = [value_text(question), cost, amount((question.vpi or 0.0) - question.cost, question.exact)]
            else:
                worth = [cost, _ratio_text(question)]
            rows.append([question.variable, bits_text(question), *worth])
        if rows:
            header = ["Value", "Cost", "Value less cost"] if valued else ["Cost", "Bits over cost"]
            yield Grid(["Question", "Bits", *header], rows)

    def subjects(self, snapshot: Snapshot) -> Sequence[str]:
        return [question.variable for question in self._open(snapshot)]

    def arithmetic(self, snapshot: Snapshot, subject: str) -> Sequence[Block]:
        (question,) = (each for each in self._open(snapshot) if each.variable == subject)
        sections = question_sections(snapshot, question) or [Paragraph("No answer to it would move any hypothesis.")]
        return [Heading(f"{subject}: {snapshot.kb.variables[subject].prompt}"), *sections]

    def measures(self, snapshot: Snapshot) -> Measures:
        questions = self._open(snapshot)
        bits = {"Bits": {q.variable: q.bits or 0.0 for q in questions}}
        if snapshot.kb.utilities:
            return {"Value of information": {q.variable: q.vpi for q in questions if q.vpi is not None}} | bits
        return {"Bits over cost": {q.variable: (q.bits or 0.0) / q.cost for q in questions if q.cost}} | bits

    def _ranked(self, snapshot: Snapshot) -> list[Question]:
        return [q for q in snapshot.questions() if q.variable in self.names and q.bits is not None]

    def _open(self, snapshot: Snapshot) -> list[Question]:
        """Those of the questions that can be asked and have bits, in the lesson's order."""
        return sorted(self._ranked(snapshot), key=lambda question: self.names.index(question.variable))

    def _best(self, snapshot: Snapshot) -> Question | None:
        worthwhile = (q for q in self._ranked(snapshot) if (q.worth if q.vpi is None else q.gain) > 0)
        return next(worthwhile, None)


def _ratio_text(question: Question) -> str:
    if not question.cost:
        return "free"
    return bits_text(question._replace(bits=(question.bits or 0.0) / question.cost))


@dataclass(frozen=True)
class PathsBetween:
    """Whether two variables are d-separated, and so whether the first's value moves the probability of the second."""

    first: str
    second: str

    @property
    def title(self) -> str:
        return f"{self.first} and {self.second}"

    def outcome(self, snapshot: Snapshot) -> str:
        with suppress(Problem):
            return "separated" if separation(snapshot, self.first, self.second).separated else "connected"
        return ""

    def findings(self, snapshot: Snapshot) -> Iterator[Block]:
        with suppress(Problem):
            yield from separation_blocks(self.first, self.second, separation(snapshot, self.first, self.second))
        if chances := self._chances(snapshot):
            yield Grid(["", ""], [[label, marked(figure(p), snapshot.exact)] for label, p in chances.items()])

    def subjects(self, snapshot: Snapshot) -> Sequence[str]:
        return list(self._chances(snapshot))

    def arithmetic(self, snapshot: Snapshot, subject: str) -> Sequence[Block]:
        supposed = self._suppositions(snapshot)[subject]
        return [Heading(f"{subject}, with the other answers"), *probability_section(supposed, self.second, 0)]

    def measures(self, snapshot: Snapshot) -> Measures:
        return {f"{self.second}, by {self.first}": self._chances(snapshot)}

    def _suppositions(self, snapshot: Snapshot) -> dict[str, Snapshot]:
        """The snapshot with each value of the first variable as one more answer, by the probability that it gives."""
        first, second = snapshot.kb.variables[self.first], snapshot.kb.variables[self.second]
        return {
            probability_text([str(second.literal(0))], [str(first.literal(value))]): snapshot.supposing(
                {**snapshot.answers, self.first: Answer.certain(value)}
            )
            for value in range(min(len(first.values), _MOST_SUPPOSED))
        }

    def _chances(self, snapshot: Snapshot) -> dict[str, float]:
        """The probability of the second variable's first value, under each supposition that is possible."""
        if self.first in snapshot.answers and not snapshot.answers[self.first].unknown:
            return {}
        chances = {}
        for label, supposed in self._suppositions(snapshot).items():
            with suppress(Problem):
                chances[label] = float(supposed.posterior().marginals([self.second])[self.second][0])
        return chances
