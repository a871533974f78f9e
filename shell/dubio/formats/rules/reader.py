"""From the text of a rule file to a rule base, or to everything that is wrong with it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from dubio.formats.errors import AlreadyReported
from dubio.formats.rules import keys
from dubio.formats.rules.cases import CaseAndLessonReader
from dubio.formats.rules.fields import (
    Fields,
    as_float,
    as_integer,
    as_list,
    as_one_or_more,
    as_pairs,
    as_passage,
    as_probability,
    as_reasoner_name,
    as_scalar,
    as_text,
)
from dubio.formats.rules.includes import FetchText, IncludeResolver, RuleSource, from_disk
from dubio.formats.rules.nodes import ErrorLog, YamlMapping, YamlNode
from dubio.formats.rules.prescan import check_ground_size, mentioned_thresholds
from dubio.formats.rules.rules import RuleReader, read_utilities, with_rule_ids
from dubio.formats.rules.sets import read_sets
from dubio.formats.rules.variables import VariableReader
from dubio.model.calibration import MOST_POWER, NEUTRAL, Calibration
from dubio.model.errors import InputError, suggest
from dubio.model.none_of_these import with_implied_none
from dubio.model.rulebase import CF_THRESHOLD, RuleBase
from dubio.reasoners.registry import installed
from dubio.support.gc import collector_paused
from dubio.support.wording import listing

NO_FILE = "<text>"  # what messages call a text that comes from no file
T = TypeVar("T")


def parse(source: RuleSource, file: str = NO_FILE, fetch: FetchText = from_disk) -> RuleBase:
    """Reads a rule file's text or a mapping with its keys, or raises an InputError that lists all its errors.

    `file` names the text in messages, and its includes are looked for beside that. `fetch` reads those.
    """
    errors = ErrorLog()
    try:
        with collector_paused():
            kb = _read(source, file, fetch, errors)
            if not errors:
                return with_implied_none(kb)
    except InputError as fatal:
        raise InputError(*errors.diagnostics(), *fatal.diagnostics) from None
    raise InputError(*errors.diagnostics())


def _read(source: RuleSource, file: str, fetch: FetchText, errors: ErrorLog) -> RuleBase:
    """Runs the stages of reading. The result means nothing if any error was logged."""
    resolver = IncludeResolver(errors, fetch)
    resolver.read(source, file)
    files = list(resolver.files.values())
    *included, main = files
    variables = _section(files, "variables", as_pairs)
    rules = with_rule_ids(_section(files, "rules", as_list))
    utilities = _section(files, "utilities", as_list)
    if not variables:
        if errors:
            raise AlreadyReported
        hint = "declare some under 'variables:', or open the file that includes this one"
        raise main.node.error(f"there are no variables; {hint}", "empty")

    sets = read_sets(_section(files, "sets", as_pairs), errors)
    if sets.members:
        check_ground_size(sets, variables, _entries_with_conditions(files, rules, utilities))
    has_numbers = any(isinstance(node, YamlMapping) and "range" in node.pairs for _, node in variables)
    thresholds = mentioned_thresholds(fields.node for fields in files) if has_numbers else {}

    variable_reader = VariableReader(sets, thresholds, errors)
    conditions = variable_reader.read(variables)
    for fields in files:
        fields.each("thresholds", conditions.condition)  # only to report bad ones: the prescan has used the rest
    case_reader = CaseAndLessonReader(conditions, errors)
    cases = _section([main, *included], "cases", as_list)
    cf_threshold = _setting(files, "cf_threshold", as_probability)
    rule_reader = RuleReader(conditions, errors)
    kb = RuleBase(
        rules=tuple(rule_reader.read(rules)),
        utilities=tuple(read_utilities(utilities, conditions, errors)),
        broken=_setting(files, "broken", conditions.condition),
        given={name: answer for fields in files for name, answer in case_reader.read_given(fields).items()},
        cases=tuple(case_reader.read_case(node, position) for position, node in enumerate(cases, 1)),
        lesson=main.get("lesson", case_reader.read_lesson, [rule_id for rule_id, _ in rules]),
        variables=variable_reader.finish(),  # after every condition, since any may add a `previous` variable
        title=main.text("title") or _default_title(file),
        description=main.text("description"),
        cf_threshold=CF_THRESHOLD if cf_threshold is None else cf_threshold,
        horizon=_setting(files, "horizon", as_integer, 1),
        reasoners=_setting(files, "reasoners", _as_reasoners, errors) or (),
        lead=_setting(files, "lead", _as_installed_reasoner),
        otherwise=_setting(files, "otherwise", as_passage) or "",
        files=() if file == NO_FILE and not included else (file, *list(resolver.files)[:-1]),
    )
    if priorities := rule_reader.priorities(several_files=bool(included)):
        kb = priorities.applied_to(kb)
    calibration = _setting(files, "calibration", _as_calibration, kb.hypotheses, errors)
    return replace(kb, calibration=calibration) if calibration else kb


def _section(files: Iterable[Fields], key: str, read: Callable[[YamlNode], Collection[T]]) -> list[T]:
    """The entries under one key, from all the files in turn."""
    return [entry for fields in files for entry in fields.get(key, read) or ()]


def _setting(files: list[Fields], key: str, read: Callable[..., T], *arguments: Any) -> T | None:
    """The value under one key in the last file that has it, so that a file overrules those that it includes."""
    for fields in reversed(files):
        if key in fields:
            return fields.get(key, read, *arguments)
    return None


def _as_installed_reasoner(node: YamlNode) -> str:
    name = as_reasoner_name(node)
    if name not in keys.REASONERS and name not in installed():
        hint = suggest(name, [*keys.REASONERS, *installed()])
        raise node.error(f"there is no reasoner '{name}'{hint}", "unknown-reasoner")
    return name


def _as_reasoners(node: YamlNode, errors: ErrorLog) -> tuple[str, ...]:
    items = as_one_or_more(node)
    if not items:
        raise node.error("this is empty; name some reasoners, like [bayes, cf], or remove the key", "missing-value")
    names = (errors.attempt(_as_installed_reasoner, item) for item in items)
    return tuple(dict.fromkeys(filter(None, names)))


def _as_calibration(node: YamlNode, hypotheses: Sequence[str], errors: ErrorLog) -> Calibration | None:
    """The calibration, or None if its numbers change nothing."""
    if isinstance(node, YamlMapping):
        fields = Fields(node, keys.CALIBRATION, errors)
        read = {key: fields.get(key, _as_power, 1 if key == "fading" else MOST_POWER) for key in NEUTRAL}
        numbers = NEUTRAL | {key: number for key, number in read.items() if number is not None}
    else:
        numbers = NEUTRAL | dict.fromkeys(("yes", "no"), _as_power(node, MOST_POWER))
    if len(hypotheses) == 1:
        return None if numbers == NEUTRAL else Calibration(hypotheses[0], **numbers)
    if errors:  # a hypothesis may be among the variables that could not be read
        raise AlreadyReported
    found = f"has {listing(hypotheses, most=4)}; remove it" if hypotheses else "has none; mark one 'hypothesis: true'"
    raise node.error(f"'calibration' needs exactly one hypothesis, and this base {found}", "conflict")


def _as_power(node: YamlNode, most: int) -> float:
    power = as_float(node)
    if not 0 <= power <= most:
        raise node.error(f"{as_text(node)} will not do; write a power from 0 to {most}, like 0.5", "number")
    return power


def _entries_with_conditions(
    files: list[Fields], rules: list[tuple[str, YamlNode]], utilities: list[YamlNode]
) -> list[tuple[str, YamlNode]]:
    """Everything but the variables that may hold placeholders, each with the words that name it in a message."""
    entries = [(f"the rule '{rule_id}'", node) for rule_id, node in rules]
    entries += [("this utility", node) for node in utilities]
    entries += [("'broken'", fields.nodes["broken"]) for fields in files if "broken" in fields]
    entries += [("this threshold", node) for fields in files for node in fields.each("thresholds", as_scalar)]
    return entries


def _default_title(file: str) -> str:
    return "" if file == NO_FILE else Path(file).stem
