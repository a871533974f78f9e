"""A rule base as the text of a rule file. Sets are written out member by member, and includes in place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import groupby
from math import isclose
from typing import Any, NamedTuple

from dubio.formats.rules.conditions import ConditionReader
from dubio.formats.rules.emitter import block_lines
from dubio.formats.rules.symbols import SymbolTable
from dubio.formats.rules.syntax import parse_name
from dubio.model.answers import Answers
from dubio.model.cases import DEFAULT_TOLERANCE, Case, Expectation, Lesson
from dubio.model.chance_words import WordedChance, chance_of_word, shares_in_words
from dubio.model.conditions import ALWAYS, NEVER, Condition, Literal, all_of, simplify, substitute
from dubio.model.errors import InputError
from dubio.model.overrides import without_flags
from dubio.model.ranges import Threshold
from dubio.model.rulebase import CF_THRESHOLD, RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array, DenseTable, RowTable, TableRow
from dubio.model.variables import NO, YES, YES_NO, Variable
from dubio.support.names import backticked

YamlData = dict[str, Any]  # a mapping of the rule language, as plain lists, dictionaries and scalars
_AUTOMATIC_ID = re.compile(r"r\d+")
_COMPARISON_OR_PREVIOUS = re.compile("(?i)[<>≤≥]|previous")


def dump(kb: RuleBase) -> str:
    """The text of a rule file that reads back as this base. Rules without a name of their own are numbered afresh."""
    lines: list[str] = []
    for key, section in RuleFileWriter(kb).file().items():
        lines += block_lines({key: section}, expand=key != "thresholds")
    return "".join(f"{line}\n" for line in lines)


def written_distribution(variable: Variable, p: Sequence[float]) -> float | dict[str, float]:
    """A distribution as a rule file gives it: the probability of yes, or a mapping by value. Words stay words."""
    if words := _in_words(variable, p):
        return words["yes"] if variable.yes_no and list(words) == ["yes"] else words
    if variable.yes_no:
        would_lose_rare_no = p[NO] > 0 and round(p[YES], 15) > 0.999999  # the reader finds it as 1 - p[YES]
        if not would_lose_rare_no:
            return float(p[YES])
    if len(set(p)) == 1:  # reading scales the sum to 1, so even shares need few digits
        return dict.fromkeys(variable.values, float(f"{p[0]:.4g}"))
    return {value: float(share) for value, share in zip(variable.values, p, strict=True) if share}


def _in_words(variable: Variable, p: Sequence[float]) -> dict[str, float]:
    """The words of a distribution by value, if they alone read back as that distribution. Else nothing."""
    if not any(isinstance(share, WordedChance) for share in p):
        return {}
    words = [chance_of_word(share.word) if isinstance(share, WordedChance) else None for share in p]
    if not all(map(isclose, shares_in_words(words), p)):
        return {}
    return {value: word for value, word in zip(variable.values, words, strict=True) if word is not None}


class _RuleEntry(NamedTuple):
    """Neighbouring rules that differ only in conclusion and strength, and so are written as one entry."""

    first: Rule
    body: YamlData  # its `if`, `assuming` and `unless`
    strengths: dict[str, float]  # by conclusion


class RuleFileWriter:
    """Turns a rule base, or one case about it, into plain data with the keys of the rule language."""

    def __init__(self, kb: RuleBase) -> None:
        self._kb = kb = without_flags(kb)
        self._conditions = ConditionReader(SymbolTable(dict(kb.variables)))
        self._written_thresholds: set[tuple[str, Threshold]] = set()  # those in the conditions so far, by variable
        self._new_ids: dict[str, str] = {}  # by a rule's id in the base, the id that it will have in the file

    def file(self) -> YamlData:
        """The whole file."""
        kb = self._kb
        initials = {variable.previous: variable.prior for variable in kb.variables.values() if variable.previous}
        present = [variable for variable in kb.variables.values() if not variable.previous]
        sections = {
            "broken": self._optional_condition(kb.broken),
            "given": self._answers(kb.given),
            "otherwise": kb.otherwise,
            "variables": {
                _key(variable): self._variable(variable, initials.get(variable.name)) for variable in present
            },
            "rules": list(self._rules()),
            "utilities": [
                _given({"when": self._optional_condition(utility.when, ALWAYS), "utility": float(utility.amount)})
                for utility in kb.utilities
            ],
            "lesson": self._lesson(kb.lesson) if kb.lesson else None,
            "cases": [self.case(case) for case in kb.cases],
        }
        # These stand first in the file, but are made last: `thresholds` holds what no condition has mentioned.
        settings = {
            "title": kb.title,
            "description": kb.description,
            "reasoners": list(kb.reasoners),
            "lead": kb.lead,
            "cf_threshold": None if kb.cf_threshold == CF_THRESHOLD else kb.cf_threshold,
            "calibration": kb.calibration.written if kb.calibration else None,
            "horizon": kb.horizon,
            "thresholds": list(self._unwritten_thresholds()),
        }
        return _given(settings | sections)

    def case(self, case: Case) -> YamlData:
        """One entry under `cases`."""
        earlier = [
            _given({"answers": self._answers(step.answers), "tried": self._optional_condition(step.tried)})
            for step in case.earlier
        ]
        return _given(
            {
                "name": case.name,
                "earlier": earlier,
                "answers": self._answers(case.answers),
                "tolerance": None if case.tolerance == DEFAULT_TOLERANCE else case.tolerance,
                "expect": self._expectation(case.expect),
            }
        )

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Literal):
            return self._without_needless_backticks(self._respelt(condition))
        without_constants = simplify(condition, lambda _: None)
        return str(substitute(without_constants, self._respelt))

    def _optional_condition(self, condition: Condition | None, default: Condition | None = None) -> str | None:
        """A condition's text, or None if there is no condition, or it is what its key means when left out."""
        if condition is None:
            return None
        text = self._condition(condition)
        if default is None or text != str(default):
            return text
        is_a_variable = condition != default and text in self._kb.variables  # one may be called `always`
        return text if is_a_variable else None

    def _respelt(self, literal: Literal) -> Literal:
        """The literal with the text to write for it. The threshold of a comparison is noted as written.

        `not t > 3` keeps that form: to a certainty factor it is evidence against, which `t <= 3` is not.
        """
        if self._kb.variables[literal.variable].range is None or literal.term:
            return literal
        *_, operator, number = literal.text.split(" ")
        if operator in ("<", "<=", ">", ">="):
            self._written_thresholds.add((literal.variable, Threshold.of(operator, Decimal(number))))
        return replace(literal, text=f"not {literal.opposite_text}") if literal.negated else literal

    def _without_needless_backticks(self, literal: Literal) -> str:
        """The text of a lone literal, without its backticks if it reads back the same that way.

        That cannot be tried with a comparison or a `previous`, which may read in a file and not on a loaded base.
        """
        if "`" not in literal.text or _COMPARISON_OR_PREVIOUS.search(literal.text):
            return literal.text
        plain = literal.text.replace("`", "")
        with suppress(InputError):
            if self._conditions.parse(plain) == literal:
                return plain
        return literal.text

    def _unwritten_thresholds(self) -> Iterator[str]:
        """A comparison for each threshold that neither a term nor a condition written so far would bring back."""
        for name, variable in self._kb.variables.items():
            if variable.range is None or variable.previous:
                continue
            of_terms = {threshold for term in variable.range.terms.values() for threshold in term.thresholds}
            for threshold in sorted(variable.range.thresholds - of_terms):
                if (name, threshold) not in self._written_thresholds:
                    operator = ">=" if threshold.inclusive else ">"
                    yield variable.comparison(operator, threshold.number.normalize()).text

    def _variable(self, variable: Variable, initial: tuple[float, ...] | None) -> YamlData:
        if variable.none_value is not None and variable.prior and variable.prior[variable.none_value] == 1:
            variable = replace(variable, prior=None)  # reading gives it that prior again
        data = {
            "hypothesis": variable.hypothesis,
            "decision": variable.decision,
            "label": variable.label,
            "synonyms": list(variable.synonyms),
            "is_a": list(variable.is_a),
            "group": variable.group,
            **_domain(variable),
            "fault": _faults(variable),
            "prior": _prior(variable),
            "initial": written_distribution(variable, initial) if initial else None,
            "ask": variable.ask,
            "cost": None if variable.cost is None else float(variable.cost),
            "ask_if": self._optional_condition(variable.ask_if),
            "knows": list(variable.knows),
            "help": variable.help,
            "match": _phrases(variable),
            "advice": variable.advice,
            "repair": self._repairs(variable),
            "source": variable.source,
            "table": [self._row(variable, row) for row in self._rows(variable)],
        }
        # Even an empty `ask` makes a question.
        return {key: value for key, value in data.items() if _is_given(value) or (key == "ask" and value == "")}

    def _repairs(self, variable: Variable) -> YamlData:
        """The repairs by value or, for a yes/no variable, the one repair that cures yes."""
        by_value = {}
        for repair in variable.repairs:
            includes = [self._condition(self._kb.variables[name].literal(value)) for name, value in repair.includes]
            data = {"action": repair.action, "cost": float(repair.cost)}
            by_value[variable.values[repair.value]] = data | _given({"includes": includes})
        return by_value["yes"] if variable.yes_no and list(by_value) == ["yes"] else by_value

    def _row(self, variable: Variable, row: TableRow) -> YamlData:
        return _given({"when": self._optional_condition(row.when, ALWAYS), "p": written_distribution(variable, row.p)})

    def _rows(self, variable: Variable) -> Sequence[TableRow]:
        """The rows of a variable's table. A dense table's commonest distribution becomes a last row with no `when`."""
        match variable.table:
            case RowTable(rows):
                return rows
            case DenseTable(parents, p):
                leaves = list(_decision_tree_rows([self._kb.variables[name] for name in parents], p, ()))
                [(commonest, _)] = Counter(row.p for row in reversed(leaves)).most_common(1)
                return [*(row for row in leaves if row.p != commonest), TableRow(ALWAYS, commonest)]
        return ()

    def _rules(self) -> Iterator[YamlData]:
        entries = self._rule_entries()
        own_ids = _distinct_ids([entry.first.id for entry in entries], taken={rule.id for rule in self._kb.rules})
        ids, overridden = _with_overrides(entries, list(own_ids))
        for position, ((rule, body, strengths), rule_id) in enumerate(zip(entries, ids, strict=True), 1):
            self._new_ids.setdefault(rule.id, rule_id or f"r{position}")
            verb = "causes" if rule.causal else "then"
            head: YamlData = {verb: strengths}
            if len(strengths) == 1:
                [(conclusion, strength)] = strengths.items()
                head = {verb: conclusion, "strength": None if strength == 1 else strength}
            overrides = overridden.get(rule.exceptions.label)
            data = _given({"id": rule_id, **body, **head, "overrides": overrides, "source": rule.source})
            if rule.only_for is not None:  # an empty list hides the rule from every reasoner, so it is written too
                data["for"] = sorted(rule.only_for)
            yield data

    def _rule_entries(self) -> list[_RuleEntry]:
        """The rules, gathered into entries. Their order counts, so only neighbours are gathered."""
        swept = self._kb.lesson.sweep if self._kb.lesson else None
        entries: list[_RuleEntry] = []
        last_shared = None
        for rule in self._kb.rules:
            exceptions = rule.exceptions
            assuming = [self._condition(justification) for justification in exceptions.assuming]
            body = {
                "if": self._optional_condition(rule.condition, ALWAYS),
                "assuming": assuming[0] if len(assuming) == 1 else assuming,
                "unless": self._optional_condition(exceptions.unless, NEVER),
            }
            id_matters = not _AUTOMATIC_ID.fullmatch(rule.id) or rule.id == swept
            shared = body, rule.causal, rule.only_for, rule.source, exceptions.label, rule.id if id_matters else ""
            conclusion = self._condition(rule.conclusion)
            if shared != last_shared or conclusion in entries[-1].strengths:
                entries.append(_RuleEntry(rule, body, {}))
            entries[-1].strengths[conclusion] = (
                rule.strength if isinstance(rule.strength, WordedChance) else float(rule.strength)
            )
            last_shared = shared
        return entries

    def _answers(self, answers: Answers) -> YamlData:
        return {name: answer.written(self._kb.variables[name]) for name, answer in answers.items()}

    def _expectation(self, expect: Expectation) -> YamlData:
        beliefs = {
            reasoner: {
                self._condition(literal): list(belief) if isinstance(belief, tuple) else belief
                for literal, belief in expected.items()
            }
            for reasoner, expected in expect.beliefs.items()
        }
        others = {
            "extensions": expect.extensions,
            "next": expect.next,
            "bits": expect.bits,
            "utilities": {self._condition(choice): amount for choice, amount in expect.utilities.items()},
            "vpi": expect.vpi,
        }
        return beliefs | dict.fromkeys(expect.problems, "problem") | _given(others)

    def _lesson(self, lesson: Lesson) -> YamlData:
        """Call this after `_rules`, which may renumber the rule that the lesson sweeps."""
        return _given(
            {
                "story": lesson.story,
                "predict": lesson.predict,
                "moral": lesson.moral,
                "watch": [self._condition(literal) for literal in lesson.watch],
                "sweep": self._new_ids.get(lesson.sweep, lesson.sweep),
                "reasoners": list(lesson.reasoners),
                "compare": list(lesson.compare),
                "paths": list(lesson.paths),
            }
        )


def _is_given(value: Any) -> bool:
    """Whether a value is worth writing: None, False and anything empty are not, but the number 0 is."""
    return bool(value) or type(value) in (int, float, Decimal, WordedChance)


def _given(data: YamlData) -> YamlData:
    """The mapping without the keys that are not worth writing."""
    return {key: value for key, value in data.items() if _is_given(value)}


def _distinct_ids(rule_ids: list[str], taken: set[str]) -> Iterator[str]:
    """The `id` to write for each entry, which is empty for an automatic one.

    The ground rules of one entry share an id, so the later ones get `-2`, `-3` and so on, where those are not taken.
    """
    last_suffix: dict[str, int] = {}
    for rule_id in rule_ids:
        if not rule_id or _AUTOMATIC_ID.fullmatch(rule_id):
            yield ""
        elif rule_id not in last_suffix:
            last_suffix[rule_id] = 1
            yield rule_id
        else:
            distinct = rule_id
            while distinct in taken:
                last_suffix[rule_id] += 1
                distinct = f"{rule_id}-{last_suffix[rule_id]}"
            yield distinct


def _with_overrides(entries: Sequence[_RuleEntry], ids: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The ids to write, with one for each entry that is overridden, and the ids that each label overrides."""
    written = []
    overridden: dict[str, list[str]] = {}
    for position, (entry, rule_id) in enumerate(zip(entries, ids, strict=True), 1):
        overrides = entry.first.exceptions.overridden_by
        written.append(rule_id or (f"r{position}" if overrides else ""))
        for override in overrides:
            overridden.setdefault(override.label, []).append(written[-1])
    return written, overridden


def _key(variable: Variable) -> str:
    """A variable's key under `variables`. A name that only looks as if it had arguments goes in backticks."""
    if variable.written:
        return variable.written
    return backticked(variable.name) if parse_name(variable.name) else variable.name


def _domain(variable: Variable) -> YamlData:
    """The keys that say what values a variable has."""
    if numbers := variable.range:
        terms = {name: list(term) for name, term in numbers.terms.items()}
        return {"range": [numbers.low, numbers.high], "step": numbers.step, "unit": numbers.unit, "terms": terms}
    # Reading adds "none of these" again, but not to a variable that has been given numbers or a question since.
    implied = variable.prior is None and variable.table is None and variable.ask is None
    values = variable.listed if implied else variable.values
    labels = {value: variable.value_labels.get(value, "") for value in values}
    if variable.spelling:
        labels = {spelt: labels[values[variable.index(spelt)]] for spelt in variable.spelling}
    if any(labels.values()):
        return {"values": labels}
    return {} if tuple(labels) == YES_NO else {"values": list(labels)}


def _phrases(variable: Variable) -> Any:
    """A variable's `match`, in its shortest form. The order of the phrases is kept."""
    implied = "yes" if variable.yes_no else None
    items: list[Any] = []
    for answer, phrases in groupby(variable.match, lambda phrase: phrase.answer):
        texts = [phrase.text for phrase in phrases]
        listed = texts[0] if len(texts) == 1 else texts
        if answer is None or all(phrase.answer == implied for phrase in variable.match):
            items += texts
        elif items and isinstance(items[-1], dict) and answer not in items[-1]:
            items[-1][answer] = listed
        else:
            items.append({answer: listed})
    return items[0] if len(items) == 1 else items


def _faults(variable: Variable) -> str | list[str]:
    names = [variable.values[value] for value in variable.faults]
    return names[0] if len(names) == 1 else names


def _prior(variable: Variable) -> float | dict[str, float] | None:
    if variable.table:
        return None
    if variable.range and variable.range.normal and variable.prior in (None, variable.range.prior()):
        mean, deviation = variable.range.normal
        return {"mean": mean, "sd": deviation}
    return None if variable.prior is None else written_distribution(variable, variable.prior)


def _decision_tree_rows(parents: list[Variable], p: Array, path: tuple[Literal, ...]) -> Iterator[TableRow]:
    """A dense table as the leaves of a decision tree, which skips a parent wherever it makes no difference."""
    if not parents:
        yield TableRow(all_of(*path), tuple(p.tolist()))
    elif (p == p[0]).all():
        yield from _decision_tree_rows(parents[1:], p[0], path)
    else:
        for value, branch in enumerate(p):
            yield from _decision_tree_rows(parents[1:], branch, (*path, parents[0].literal(value)))
