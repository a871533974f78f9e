"""What a log answers: for each question, the line that shows its answer, or the lines that disagree."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple

from dubio.formats.logs.finder import PhraseFinder, PhraseMatch, Tokens
from dubio.formats.logs.windows import LogWindow, windows
from dubio.model.answers import Answer, numbered_values, parse_answer
from dubio.model.errors import InputError
from dubio.model.numbers import parse_number
from dubio.model.phrases import ANY_NUMBER, Phrase, phrase_tokens
from dubio.model.rulebase import RuleBase
from dubio.model.variables import Variable
from dubio.support.progress import progress


class Misfit(NamedTuple):
    """A line whose number can be no answer to its question, such as one outside the range."""

    reason: str
    quote: str
    line_number: int


@dataclass(frozen=True)
class LogReading:
    """What a log shows, by variable and in the log's order. Each answer quotes the first line that gives it."""

    answers: dict[str, Answer]  # where all the lines agree
    conflicts: dict[str, tuple[Answer, ...]]  # one for each value shown; only one if a misfit is all that differs
    misfits: dict[str, Misfit]  # the first of each variable


def read_log(kb: RuleBase, source: str | BinaryIO) -> LogReading:
    """Answers the questions whose `match` phrases stand in a text, or in a stream of UTF-8 of any length."""
    tally = _Tally(kb)
    finder = PhraseFinder(tally.meanings)
    with progress("Reading the log"):
        for window in windows(source):
            seen = set()
            for offset, matches in finder.find(window.folded, window.start, window.stop):
                if matches not in seen:
                    seen.add(matches)
                    tally.add(matches, window, offset)
    return tally.reading()


class _Question:
    """What the lines so far have shown of one variable."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.shown: dict[int | None, Answer] = {}  # by value
        self.misfit: Misfit | None = None
        self._met: set[str | int] = set()
        self._values = {} if variable.range else numbered_values(variable)
        self._edges = sorted(self._values)  # the numbers between two of these all give one answer
        if numbers := variable.range:
            self._edges = sorted({numbers.low, numbers.high, *(threshold.number for threshold in numbers.thresholds)})

    def is_news(self, phrase: Phrase, numeral: str) -> bool:
        """Whether a match may say what none has said before. That is far quicker to tell than what it says."""
        key = self._stretch_of(numeral) if phrase.answer is None else phrase.answer
        if key in self._met:
            return False
        self._met.add(key)
        return True

    def add(self, phrase: Phrase, numeral: str, line_number: int, quote: str) -> None:
        try:
            answer = parse_answer(self.variable, phrase.answer or self._answer_for(numeral))
        except InputError as error:
            self.misfit = self.misfit or Misfit(str(error), quote, line_number)
        else:
            self.shown.setdefault(answer.value, replace(answer, quote=quote, line_number=line_number))

    def _stretch_of(self, numeral: str) -> int:
        """Numbers each edge and each gap between edges. What is no number, such as 1.2.3, gets -1."""
        try:
            number = parse_number(numeral)
        except InputError:
            return -1
        return bisect_left(self._edges, number) + bisect_right(self._edges, number)

    def _answer_for(self, numeral: str) -> str:
        """A number that is none of a question's values is the answer "none of these"."""
        if self.variable.range:
            return numeral
        number = parse_number(numeral)
        if number in self._values:
            return self._values[number]
        return self.variable.value_name(len(self.variable.listed)) if self.variable.takes_none else numeral


class _Tally:
    """Gathers the matches of a log by question."""

    def __init__(self, kb: RuleBase) -> None:
        self.meanings: dict[Tokens, list[tuple[_Question, Phrase]]] = {}
        self._in_order: dict[str, _Question] = {}  # as the log first speaks of them
        for question in (_Question(variable) for variable in kb.variables.values() if variable.match):
            for phrase in question.variable.match:
                self.meanings.setdefault(phrase_tokens(phrase.text), []).append((question, phrase))

    def add(self, matches: tuple[PhraseMatch, ...], window: LogWindow, offset: int) -> None:
        """Notes the phrases that match one stretch of text."""
        for match in matches:
            for question, phrase in self.meanings[match.phrase]:
                is_overruled = len(matches) > 1 and question in self._with_closer_match(match, matches)
                if not is_overruled and question.is_news(phrase, match.numeral):
                    question.add(phrase, match.numeral, *window.line_at(offset))
                    self._in_order[question.variable.name] = question

    def _with_closer_match(self, match: PhraseMatch, matches: tuple[PhraseMatch, ...]) -> Iterator[_Question]:
        """The questions with a phrase that spells out more of the same text, as `code 1` does beside `code {}`."""
        for other in matches:
            if other.phrase.count(ANY_NUMBER) < match.phrase.count(ANY_NUMBER):
                yield from (question for question, _ in self.meanings[other.phrase])

    def reading(self) -> LogReading:
        reading = LogReading({}, {}, {})
        for name, question in self._in_order.items():
            answers = tuple(question.shown.values())
            if question.misfit:
                reading.misfits[name] = question.misfit
            if len(answers) == 1 and not question.misfit:
                reading.answers[name] = answers[0]
            elif answers:
                reading.conflicts[name] = answers
        return reading
