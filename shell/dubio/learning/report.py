"""What `dubio learn` says: a summary of the base that it wrote, and notes on how the cases were read."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dubio.formats.sheets.report import layout_notes
from dubio.learning.case_reader import CaseReader
from dubio.learning.case_table import CaseTable
from dubio.learning.closed_cases import ClosedCases
from dubio.learning.columns import TrainingSet
from dubio.learning.naive_bayes import LearnedBase
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.support.wording import listing, plural, quoted

_LONGEST_NAME = 40
_MOST_FILES = 3


def learning_summary(kb: RuleBase) -> str:
    """The size of a new base, and how it was made."""
    diagnoses = plural(len(kb.variables[kb.hypotheses[0]].values), "diagnosis", "diagnoses")
    sizes = [plural(len(kb.questions), "question"), plural(len(kb.rules), "rule"), plural(_table_count(kb), "table")]
    return f"{listing([diagnoses, *sizes])}.\n{kb.description}"


def learning_notes(table: CaseTable, cases: TrainingSet, learned: LearnedBase) -> Iterator[str]:
    """What a new base leaves out of its table of cases, and what not every reasoner will read."""
    yield from _table_notes(table)
    if cases.respelt_values:
        yield f"Read {short_names(cases.respelt_values)} in their commonest spelling."
    if cases.unlabelled:
        yield f"Left out {plural(cases.unlabelled, 'case')} with no '{cases.target.name}'."
    if constant := learned.constant_columns:
        yield f"Left out {plural(len(constant), 'column')} in which no two values differ: {short_names(constant)}."
    if learned.kb.calibration:
        yield f"It was too sure of held-out cases, so it is calibrated: {learned.kb.calibration.effect}."
    if _table_count(learned.kb):
        yield "Numbers, and findings with no normal value, got tables, which default logic does not read."


def closed_case_notes(cases: ClosedCases) -> Iterator[str]:
    """Which saved consultations, and which of their answers, were left out."""
    unused = cases.unused
    if cases.former_titles:
        yield f"No case was saved under this base's title, so those of {short_names(cases.former_titles)} were used."
    for names, noun, nouns in (
        (unused.open, "open case", ""),
        (unused.fixed_but_open, "case that a repair fixed, but is open", "cases that a repair fixed, but are open"),
        (unused.copies, "copy of another case", "copies of other cases"),
        (unused.with_steps_of_time, "case with steps of time", "cases with steps of time"),
    ):
        if names:
            yield f"Left out {plural(len(names), noun, nouns)}: {listing(names, most=_MOST_FILES)}."
    if others := Counter(unused.of_other_bases):
        titles = listing(f"'{title[:_LONGEST_NAME]}' ({count:,})" for title, count in others.most_common())
        yield f"Left out {plural(others.total(), 'case of another base', 'cases of other bases')}: {titles}."
    if unused.damaged:
        errors = listing(map(str, unused.damaged), most=_MOST_FILES)
        yield f"Left out {plural(len(unused.damaged), 'file')} that could not be read: {errors}."
    if unfit := Counter(unused.unfit_answers):
        names_asked = short_names(name for name, _ in unfit.most_common())
        yield f"Left out {plural(unfit.total(), 'answer')} that this version of the base cannot take, to {names_asked}."
    if unused.answers_after_repairs:
        yield f"Left out {plural(unused.answers_after_repairs, 'answer')} that an earlier repair may have changed."
    if unused.unknown_answers:
        yield f"Counted as not asked: {plural(unused.unknown_answers, 'answer')} of 'unknown'."


def no_closed_case(cases: ClosedCases) -> InputError:
    """The refusal of files among which no case can be used, with the reasons."""
    advice = f"found no closed case of '{cases.kb.title}'; close one with `dubio close CASE --fault NAME`."
    return InputError(" ".join([advice, *closed_case_notes(cases)]))


def reading_notes(reader: CaseReader) -> Iterator[str]:
    """What in a table of cases did not match the base, once its rows have been read."""
    yield from _table_notes(reader.table)
    if unmatched := reader.unmatched_columns:
        yield f"Left out {plural(len(unmatched), 'column')} that the base lacks: {short_names(unmatched)}."
    if reader.unseen:
        values = plural(reader.unseen.total(), "value")
        commonest = listing(
            f"{name} = '{cell[:_LONGEST_NAME]}' ({count:,})" for (name, cell), count in reader.unseen.most_common()
        )
        yield f"Counted as unknown: {values} that the base has never seen: {commonest}."


def _table_notes(table: CaseTable) -> Iterator[str]:
    yield from layout_notes(table.roles, "a table of cases")
    if table.has_only_ticks:
        yield "The table has ticks and never says no, so a blank was read as no; --blank unknown keeps it unknown."
    if table.given_without_column:
        yield f"Some findings that were volunteered have no column: {short_names(table.given_without_column)}."


def _table_count(kb: RuleBase) -> int:
    return sum(variable.table is not None for variable in kb.variables.values())


def short_names(names: Iterable[str]) -> str:
    """The first few names in quotes, each cut to a length that a note can hold."""
    return quoted(name[:_LONGEST_NAME] for name in names)
