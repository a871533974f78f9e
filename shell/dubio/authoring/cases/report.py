"""The results of a rule file's cases in words. They are put as a JUnit suite, from which the printed lines are made."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dubio.authoring.cases.coverage import RuleCoverage, WrittenRow
from dubio.authoring.cases.files import FileResult
from dubio.authoring.cases.run import (
    CaseFailure,
    CaseResult,
    ExtensionMismatch,
    Mismatch,
    MissingProblem,
    NoAnswer,
    NoSuchChoice,
)
from dubio.model.cases import Expected
from dubio.model.conditions import ALWAYS
from dubio.model.rules import Rule
from dubio.render.junit import JUnitCase, Suite
from dubio.support.wording import listing, marked, plural, with_bar


def as_suite(result: FileResult) -> Suite:
    """A file's results as a JUnit suite, whose output is the rules that no case exercises."""
    if result.error:
        diagnostics = result.error.diagnostics
        return Suite(result.source, [JUnitCase("loads", "error", list(map(str, diagnostics)), diagnostics[0].location)])
    if result.coverage is None:
        return Suite(result.source, [])
    properties = {"rules": str(result.coverage.total), "rules exercised": str(result.coverage.exercised)}
    return Suite(result.source, list(map(_junit_case, result.cases)), properties, list(_gaps(result.coverage)))


def as_lines(result: FileResult, most_gaps: int | None) -> Iterator[str]:
    """For a file that loads: its failures, up to `most_gaps` entries that are not exercised, and a summary."""
    coverage = result.coverage
    if coverage is None:
        yield f"{result.source}: no cases"
        return
    suite = as_suite(result)
    yield from (message for case in suite.outcomes for message in case.messages)
    yield from suite.output[:most_gaps]
    passed = sum(case.status == "passed" for case in suite.outcomes)
    summary = f"{result.source}: {passed} of {len(result.cases)} cases pass"
    if coverage.total:
        summary += f"; they exercise {coverage.exercised:,} of {plural(coverage.total, 'rule')}"
    yield summary


def totals(suites: Sequence[Suite], most_gaps: int | None) -> str:
    """The last line, which counts over all the files, and says so if `most_gaps` has hidden anything."""
    counts = Counter(case.status for suite in suites for case in suite.outcomes)
    line = f"{counts['passed']} passed, {counts['failure']} failed"
    if counts["skipped"]:
        line += f", {counts['skipped']} skipped"
    if counts["error"]:
        line += f", {plural(counts['error'], 'bad file')}"
    if most_gaps is not None and any(len(suite.output) > most_gaps for suite in suites):
        line += "; --coverage lists all the rules not exercised"
    return line


def failure_text(failure: CaseFailure) -> str:
    match failure:
        case Mismatch(key, subject, expected, _):
            what = key if subject is None else f"{key}: {subject}"
            return f"{what}: expected {_value_text(expected)}, got {_found_text(failure)}"
        case ExtensionMismatch(count, counted):
            return f"extensions: expected {count}, got {'no count' if counted is None else counted}"
        case MissingProblem(reasoner):
            return f"{reasoner}: expected a problem, and there is none"
        case NoSuchChoice(literal):
            return f"utilities: {literal} is no decision that is still to be weighed"
        case NoAnswer(error, reasoner):
            return f"there is no answer: {reasoner}: {error}" if reasoner else f"there is no answer: {error}"
        case _:
            return str(failure)


def _found_text(mismatch: Mismatch) -> str:
    found, expected, error = mismatch.found, mismatch.expected, mismatch.error
    if not (error and isinstance(found, float)):
        return marked(_value_text(found), exact=error == 0)
    if isinstance(expected, int | float) and abs(found - expected) <= error:
        return f"{with_bar(found, error)}, which may be sampling noise; give the case a 'tolerance' as wide as the bar"
    return with_bar(found, error)


def _value_text(value: Expected) -> str:
    if isinstance(value, tuple):
        return f"[{value[0]:.7g}, {value[1]:.7g}]"
    return value if isinstance(value, str) else f"{value:.7g}"


def _junit_case(result: CaseResult) -> JUnitCase:
    case = result.case
    prefix = f"{case.location}: {case.name}"
    if result.skipped:
        message = f"{prefix}: skipped, as it expects nothing; give it an 'expect'"
        return JUnitCase(case.name, "skipped", [message], case.location)
    messages = [f"{prefix}: {failure_text(failure)}" for failure in result.failures]
    return JUnitCase(case.name, "failure" if messages else "passed", messages, case.location, result.seconds)


def _gaps(coverage: RuleCoverage) -> Iterator[str]:
    """A line for each entry of the file that has conclusions that no case exercises, and for each such row."""
    entries: dict[str, list[Rule]] = {}
    for rule in coverage.unexercised_rules:
        entries.setdefault(rule.id, []).append(rule)
    for first, *others in entries.values():
        text = listing([first.claim, *(str(rule.conclusion) for rule in others)])
        yield f"{first.location}: not exercised: {first.id}: {text}"
    for row in coverage.unexercised_rows:
        yield f"{row.location}: not exercised: {row.name}: {_row_text(row)}"


def _row_text(row: WrittenRow) -> str:
    if row.when is None:
        return "its table"
    return "the row for all else" if row.when == ALWAYS else f"the row when {row.when}"
