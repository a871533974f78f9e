"""Reading the `cases` and `lesson` sections."""

from collections.abc import Callable, Collection
from typing import TypeVar

from dubio.formats.rules import keys
from dubio.formats.rules.conditions import ConditionReader
from dubio.formats.rules.fields import (
    Fields,
    as_float,
    as_fraction,
    as_integer,
    as_list,
    as_non_negative,
    as_one_or_more,
    as_pairs,
    as_probability,
    as_reasoner_name,
    as_text,
    unknown_key_message,
)
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.model.answers import UNKNOWN, Answer, parse_answer, parse_typed_answer
from dubio.model.cases import DEFAULT_TOLERANCE, Case, Earlier, Expectation, Expected, Lesson
from dubio.model.errors import InputError, suggest
from dubio.model.variables import NO, YES, Variable
from dubio.support.names import fold

K = TypeVar("K")
V = TypeVar("V")


class CaseAndLessonReader:
    """Reads test cases, and the lesson that is told around the first of them."""

    def __init__(self, conditions: ConditionReader, errors: ErrorLog) -> None:
        self._conditions = conditions
        self._symbols = conditions.symbols
        self._errors = errors

    def read_case(self, node: YamlNode, position: int) -> Case:
        """A case without a name is named after its position, which counts from 1."""
        fields = Fields(node, keys.CASE, self._errors)
        tolerance = fields.get("tolerance", as_non_negative)
        return Case(
            name=fields.text("name") or f"case {position}",
            answers=fields.get("answers", self._read_answers) or {},
            expect=fields.get("expect", self._read_expectation) or Expectation(),
            tolerance=DEFAULT_TOLERANCE if tolerance is None else tolerance,
            earlier=tuple(self._read_earlier(step) for step in fields.get("earlier", as_list) or ()),
            location=node.location,
        )

    def read_given(self, file: Fields) -> dict[str, Answer]:
        """The answers with which one file starts a consultation."""
        return file.get("given", self._read_answers) or {}

    def read_lesson(self, node: YamlNode, rule_ids: Collection[str]) -> Lesson:
        fields = Fields(node, keys.LESSON, self._errors)
        return Lesson(
            story=fields.text("story"),
            predict=fields.text("predict"),
            moral=fields.text("moral"),
            watch=tuple(fields.each("watch", self._conditions.literal)),
            sweep=fields.get("sweep", self._read_sweep, rule_ids) or "",
            reasoners=tuple(fields.each("reasoners", as_reasoner_name)),
            compare=tuple(dict.fromkeys(fields.each("compare", self._read_question))),
            paths=fields.get("paths", self._read_pair) or (),
        )

    def _read_question(self, node: YamlNode) -> str:
        name = self._symbols.read_variable_name(node)
        variable = self._symbols.variables[name]
        if variable.ask is None or variable.decision:
            raise node.error(f"'{name}' is no question; compare variables that have an `ask`", "shape")
        return name

    def _read_pair(self, node: YamlNode) -> tuple[str, ...]:
        names = tuple(map(self._symbols.read_variable_name, as_one_or_more(node)))
        if len(names) != 2 or names[0] == names[1]:
            raise node.error("name two different variables, like [sprinkler, rain]", "shape")
        return names

    def _read_sweep(self, node: YamlNode, rule_ids: Collection[str]) -> str:
        """The id of a rule, or else the name of a variable."""
        name = as_text(node)
        if name in rule_ids:
            return name
        try:
            return self._symbols.read_variable_name(node)
        except InputError:
            hint = suggest(name, [*rule_ids, *self._symbols.variables]) or "; give the rule that id"
            raise node.error(f"there is no rule or variable '{name}'{hint}", "unknown-variable") from None

    def _read_earlier(self, node: YamlNode) -> Earlier:
        fields = Fields(node, keys.EARLIER, self._errors)
        return Earlier(fields.get("answers", self._read_answers) or {}, fields.get("tried", self._conditions.literal))

    def _read_answers(self, node: YamlNode) -> dict[str, Answer]:
        """Answers by variable. An answer to one line of a tick-list overrules the answer to the whole list."""
        answers: dict[str, Answer] = {}
        for name, given in self._read_mapping(node, self._symbols.read_name, lambda value: value).items():
            if name in self._symbols.misdeclared:
                continue
            if name not in self._symbols.variables:
                ticks = self._errors.attempt(self._read_ticks, given, name) or {}
                for line, tick in ticks.items():
                    answers.setdefault(line, tick)
            elif answer := self._errors.attempt(_read_answer, given, self._symbols.variables[name]):
                answers[name] = answer
        return answers

    def _read_ticks(self, node: YamlNode, tick_list: str) -> dict[str, Answer]:
        """An answer for each line of a tick-list: yes for the values that are listed, and no for the others."""
        lines = self._symbols.tick_lists[tick_list]
        if isinstance(node, YamlScalar) and fold(as_text(node)) == UNKNOWN:
            return dict.fromkeys(lines, Answer())
        ticked = {self._symbols.tick_list_line(tick_list, as_text(item)).name for item in as_one_or_more(node)}
        return {line: Answer.certain(YES if line in ticked else NO) for line in lines}

    def _read_expectation(self, node: YamlNode) -> Expectation:
        """Any key that the language does not define is taken for the name of a reasoner, perhaps a plug-in."""
        beliefs = {}
        problems = []
        defined_pairs: dict[str, tuple[YamlScalar, YamlNode]] = {}
        for key, given in as_pairs(node):
            if key.text in keys.EXPECT:
                defined_pairs[key.text] = key, given
            elif isinstance(given, YamlMapping):
                beliefs[as_reasoner_name(key)] = self._read_mapping(given, self._conditions.literal, _read_belief)
            elif isinstance(given, YamlScalar) and fold(given.text) == "problem":
                problems.append(as_reasoner_name(key))
            elif as_reasoner_name(key) in keys.REASONERS:
                self._errors.add(given, "write the beliefs to expect, like {flu: 0.8}, or the word 'problem'", "shape")
            else:
                self._errors.add(key, unknown_key_message(key.text, [*keys.EXPECT, *keys.REASONERS]), "unknown-key")
        fields = Fields(YamlMapping(node.start, node.end, defined_pairs, flow=False), keys.EXPECT, self._errors)
        read_variable = self._symbols.read_variable_name
        return Expectation(
            beliefs=beliefs,
            problems=tuple(problems),
            extensions=fields.get("extensions", as_integer),
            next=fields.get("next", read_variable),
            bits=fields.get("bits", self._read_mapping, read_variable, as_float) or {},
            utilities=fields.get("utilities", self._read_mapping, self._conditions.literal, as_float) or {},
            vpi=fields.get("vpi", self._read_mapping, read_variable, as_float) or {},
        )

    def _read_mapping(
        self, node: YamlNode, read_key: Callable[[YamlNode], K], read_value: Callable[[YamlNode], V]
    ) -> dict[K, V]:
        """Reads both sides of a mapping. Bad entries are logged and left out, and two keys may not mean the same."""
        mapping: dict[K, V] = {}
        for key_node, value_node in as_pairs(node):
            key = self._errors.attempt(read_key, key_node)
            value = self._errors.attempt(read_value, value_node)
            if key in mapping:
                self._errors.add(key_node, f"'{key}' is given twice; keep one", "duplicate-key")
            if key is not None and value is not None:
                mapping[key] = value
        return mapping


def _read_answer(node: YamlNode, variable: Variable) -> Answer:
    """An answer as it would be typed, or a mapping from values to certainties."""
    given: str | dict[str, float]
    if isinstance(node, YamlMapping):
        given = {value.text: as_probability(certainty) for value, certainty in as_pairs(node)}
    else:
        given = as_text(node)
    try:
        return parse_typed_answer(variable, given) if isinstance(given, str) else parse_answer(variable, given)
    except InputError as error:
        raise node.error(str(error), "answer") from None


def _read_belief(node: YamlNode) -> Expected:
    """An expected belief: a number, a word such as `all`, or a pair of bounds."""
    if not isinstance(node, YamlList):
        text = as_text(node)
        return fold(text) if text[:1].isalpha() else as_fraction(node)
    bounds = [as_fraction(bound) for bound in node.items]
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise node.error("a pair is the lower number and then the higher; write it like [0.2, 0.7]", "shape")
    return bounds[0], bounds[1]
