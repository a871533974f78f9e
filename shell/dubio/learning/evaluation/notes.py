"""The sentences that go with an evaluation's figures: where its cases came from, and what may make it mislead."""

from collections.abc import Iterator

from dubio.learning.evaluation.running import CaseEvaluation
from dubio.learning.evaluation.sources import (
    CaseSource,
    ClosedCaseSource,
    DrawnSource,
    FoldSource,
    PatientSource,
    TableSource,
)
from dubio.learning.report import reading_notes
from dubio.support.wording import listing, percent, plural

_OFTEN_UNANSWERED = 0.2  # the share of unanswered questions that is worth a note


def origin(source: CaseSource) -> str:
    """Where the cases came from, as the end of a sentence that begins with their number."""
    if isinstance(source, DrawnSource):
        return f"drawn from the base itself, each with {plural(source.given, 'positive finding')} given"
    if isinstance(source, PatientSource):
        findings = "every observed finding" if source.given is None else plural(source.given, "observed finding")
        return f"from phenopackets, each with {findings} volunteered"
    if isinstance(source, ClosedCaseSource):
        in_folds = f", in {source.folds} folds, each on a base refitted without it" if source.folds else ""
        return f"from {listing(source.closed.sources)}{in_folds}"
    if isinstance(source, FoldSource):
        fitted = "learned afresh" if source.learns_afresh else "refitted"
        return f"from {source.table.file}, in {source.folds} folds, each on a base {fitted} without it"
    assert isinstance(source, TableSource)
    return f"from {source.table.file}"


def case_name(source: CaseSource, number: int) -> str:
    if isinstance(source, PatientSource):
        return source.packets[number].id
    if isinstance(source, ClosedCaseSource):
        return source.closed.cases[number].name
    return f"Case {number}" if isinstance(source, DrawnSource) else f"Line {number}"


def evaluation_notes(evaluation: CaseEvaluation) -> Iterator[str]:
    """What a reader must know to take the figures rightly."""
    sums = evaluation.sums
    if sums.approximate:
        yield f"Approximate: some beliefs were sampled in {plural(sums.approximate, 'case')}."
    for reasoner, problem in evaluation.totals.first_problems.items():
        cases = plural(int(sums.problems[evaluation.settings.reasoners.index(reasoner)]), "case")
        yield f"{reasoner} had no answer in {cases}, which count as misses. The first: {problem}"
    if sums.unanswered > _OFTEN_UNANSWERED * sums.asked:
        share = percent(sums.unanswered / sums.asked)
        yield f"The answer to {share} of the questions was unknown. {_on_silence(evaluation.source)}"
    if evaluation.settings.by_misfits and "default" in evaluation.settings.reasoners:
        yield "Default logic ranks the diagnoses by the fewest assumptions that each must give up."
    if isinstance(evaluation.source, TableSource):
        yield from _table_notes(evaluation.source)
    elif isinstance(evaluation.source, PatientSource):
        yield from _patient_notes(evaluation.source)
    elif isinstance(evaluation.source, ClosedCaseSource):
        if evaluation.source.skipped:
            yield f"Not replayed: {plural(evaluation.source.skipped, 'case')} in which nothing was wrong."
    else:
        yield "Drawn cases take the base's probabilities for the truth, so they favour the reasoner that uses them."


def _on_silence(source: CaseSource) -> str:
    if isinstance(source, ClosedCaseSource):
        return "A closed case knows only what it was asked, which favours the order in which it was asked."
    silence = "a record's silence" if isinstance(source, PatientSource) else "a blank cell"
    return f"If {silence} means more, say so with --blank."


def _patient_notes(source: PatientSource) -> Iterator[str]:
    patients = source.patients
    yield "With every answer, the excluded findings are given too."
    yield "A case whose own paper fed the base flatters it."
    if replaced := {term.id for patient in patients for term in patient.replaced}:
        yield f"Followed {plural(len(replaced), 'replaced term')}."
    if unknown := {term.id: str(term) for patient in patients for term in patient.unknown}:
        yield f"Left out {plural(len(unknown), 'term')} that the base lacks: {listing(unknown.values())}."
    if contradictory := sum(bool(patient.contradicted) for patient in patients):
        yield f"In {plural(contradictory, 'case')}, a finding is both excluded and observed. The observation stands."
    if strange := sum(not patient.diagnosis for patient in patients):
        yield f"The base lacks the diagnosis of {plural(strange, 'case')}. Such a case counts as a miss."
    if source.skipped:
        yield f"Left out {plural(source.skipped, 'case')} with no diagnosis to find."


def _table_notes(source: TableSource) -> Iterator[str]:
    cross_validated = isinstance(source, FoldSource)
    if source.seems_training_set and not cross_validated:
        yield "The base seems to have been learned from these very cases, which flatters it. Use --folds."
    yield from reading_notes(source.reader)
    if source.skipped:
        yield f"Left out {plural(source.skipped, 'case')} with no diagnosis to find."
    if cross_validated:
        yield "A case's command opens the whole base, whose beliefs may differ a little from its fold's."
