"""Running a rule file's cases, and comparing what the reasoners say with what each case expects."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dubio.authoring.noise import sampling_error
from dubio.consultation.consultation import Consultation
from dubio.consultation.snapshot import Snapshot
from dubio.model.cases import Case, Expected
from dubio.model.conditions import Literal
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.reasoners.problem import Problem
from dubio.reasoners.registry import installed
from dubio.support.progress import counted


class Mismatch(NamedTuple):
    """A result that differs from the expected one."""

    key: str  # under the case's `expect`: a reasoner, or such as `next` or `bits`
    subject: Literal | str | None  # what is expected of, where that key has several
    expected: Expected
    found: Expected
    error: float | None = 0.0  # the bar of what was found: 0 if it is exact, and None if it is rough but has none


class ExtensionMismatch(NamedTuple):
    """A count of default logic's extensions that differs from the expected one."""

    expected: int
    found: object  # None if they were not counted


class MissingProblem(NamedTuple):
    """A reasoner has a verdict, where the case expects it to have a problem."""

    reasoner: str


class NoSuchChoice(NamedTuple):
    """The case expects a utility of something that is no choice of a pending decision."""

    literal: Literal


class NoAnswer(NamedTuple):
    """What the case expects could not be worked out."""

    error: Problem | InputError
    reasoner: str = ""


CaseFailure = Mismatch | ExtensionMismatch | MissingProblem | NoSuchChoice | NoAnswer | InputError


@dataclass(frozen=True, slots=True)
class CaseResult:
    """How one case went. It has passed if it has no failures and is not `skipped`."""

    case: Case
    snapshot: Snapshot
    failures: tuple[CaseFailure, ...]  # just an `InputError` if its answers were refused
    seconds: float

    @property
    def skipped(self) -> bool:
        """Whether the case expects nothing, and so is no test."""
        return not self.failures and not reasoners_checked(self.case)


def reasoners_checked(case: Case) -> set[str]:
    """The reasoners of which a case expects something."""
    expect = case.expect
    checked = {reasoner for reasoner, beliefs in expect.beliefs.items() if beliefs}.union(expect.problems)
    if expect.extensions is not None:
        checked.add("default")
    if expect.next is not None or expect.bits or expect.vpi or expect.utilities:
        checked.add("bayes")
    return checked


def run_cases(kb: RuleBase) -> Iterator[CaseResult]:
    consultation = Consultation(kb, installed())  # a reasoner is compiled only if a case asks it
    for case in counted("Running cases", kb.cases):
        began = time.perf_counter()
        try:
            failures = tuple(_failures(replay(consultation, case), case))
        except InputError as error:
            failures = (error,)
        yield CaseResult(case, consultation.snapshot, failures, time.perf_counter() - began)


def replay(consultation: Consultation, case: Case) -> Snapshot:
    """Starts again from the `given` answers, and goes through the case's own, its steps of time and failed repairs."""
    consultation.restore({})
    consultation.update(consultation.base.given)
    for earlier in case.earlier:
        consultation.update(earlier.answers)
        if earlier.tried is None:
            consultation.next_step()
        else:
            variable = consultation.kb.variables[earlier.tried.variable]
            consultation.tried(variable.name, variable.values[min(earlier.tried.values)])
    consultation.update(case.answers)
    return consultation.snapshot


def _failures(snapshot: Snapshot, case: Case) -> Iterator[CaseFailure]:
    """Each kind of expectation is checked on its own, so a problem in one does not hide the failures of the next."""
    for reasoner in case.expect.beliefs:
        try:
            yield from _wrong_beliefs(snapshot, case, reasoner)
        except Problem as problem:
            yield NoAnswer(problem, reasoner)
        except InputError as error:
            yield NoAnswer(error)
    for check in (_missing_problems, _wrong_extensions, _wrong_questions, _wrong_utilities):
        try:
            yield from check(snapshot, case)
        except (Problem, InputError) as error:
            yield NoAnswer(error)


def _wrong_beliefs(snapshot: Snapshot, case: Case, reasoner: str) -> Iterator[CaseFailure]:
    for literal, expected in case.expect.beliefs[reasoner].items():
        found = snapshot.belief(reasoner, literal)
        if not _matches(found, expected, case.tolerance):
            yield Mismatch(reasoner, literal, expected, found, _sampling_error(snapshot, reasoner, literal))


def _sampling_error(snapshot: Snapshot, reasoner: str, literal: Literal) -> float | None:
    """The bar of the belief in a literal: those of the values that it names, added up."""
    outcome = snapshot.outcome(reasoner, [literal.variable])
    if isinstance(outcome, Problem):
        return 0.0
    values = snapshot.kb.variables[literal.variable].values
    errors = [sampling_error(outcome, literal.variable, values[value]) for value in literal.subject]
    return None if None in errors else sum(filter(None, errors))


def _missing_problems(snapshot: Snapshot, case: Case) -> Iterator[CaseFailure]:
    for reasoner in case.expect.problems:
        if not isinstance(snapshot.outcome(reasoner), Problem):
            yield MissingProblem(reasoner)


def _wrong_extensions(snapshot: Snapshot, case: Case) -> Iterator[CaseFailure]:
    if case.expect.extensions is not None:
        outcome = snapshot.outcome("default")
        if isinstance(outcome, Problem) and "extensions" not in outcome.details:
            raise outcome
        found = outcome.details.get("extensions")
        if found != case.expect.extensions:
            yield ExtensionMismatch(case.expect.extensions, found)


def _wrong_questions(snapshot: Snapshot, case: Case) -> Iterator[CaseFailure]:
    """Checks which question comes next, and what each is worth in bits or as value of perfect information."""
    expect = case.expect
    if expect.next is None and not expect.bits and not expect.vpi:
        return
    questions = snapshot.questions()
    first = questions[0].variable if questions else "none"
    if expect.next is not None and first != expect.next:
        yield Mismatch("next", None, expect.next, first)
    for key, expected_scores, scores in (
        ("bits", expect.bits, {question.variable: question.bits for question in questions}),
        ("vpi", expect.vpi, {question.variable: question.vpi for question in questions}),
    ):
        for name, expected in expected_scores.items():
            score = scores.get(name)
            found: Expected = "none" if score is None else score
            if not _matches(found, expected, case.tolerance):
                exact = all(question.exact for question in questions if question.variable == name)
                yield Mismatch(key, name, expected, found, 0.0 if exact else None)


def _wrong_utilities(snapshot: Snapshot, case: Case) -> Iterator[CaseFailure]:
    for literal, expected in case.expect.utilities.items():
        plan = snapshot.plan()
        if plan is None or literal.variable not in plan.pending:
            yield NoSuchChoice(literal)
            continue
        utilities = plan.choice(literal.variable).utilities
        found = max(utilities[value] for value in literal.values)
        if not _matches(found, expected, case.tolerance):
            yield Mismatch("utilities", literal, expected, found, 0.0 if plan.posterior.exact else None)


def _matches(found: Expected, expected: Expected, tolerance: float) -> bool:
    """Words must be equal, and numbers near. An expected pair is the ends of an interval, or bounds on a number."""
    if isinstance(found, str) or isinstance(expected, str):
        return found == expected
    if isinstance(found, tuple):
        return isinstance(expected, tuple) and all(
            _matches(end, expected_end, tolerance) for end, expected_end in zip(found, expected, strict=True)
        )
    nearest = min(max(found, expected[0]), expected[1]) if isinstance(expected, tuple) else expected
    return abs(found - nearest) <= tolerance + 1e-12
