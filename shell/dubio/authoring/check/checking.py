"""Running every check, on a rule base or on a file that may not even load."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dubio.authoring.check import (
    cf_pitfalls,
    circularity,
    given,
    indistinguishable,
    messages,
    priors,
    questions,
    redundancy,
    threshold,
    unfirable,
    unreachable,
)
from dubio.authoring.check.comments import IgnoreComments, swallowed_text
from dubio.authoring.check.findings import Finding, merge_groups
from dubio.authoring.check.index import RuleBaseIndex
from dubio.formats.files import read_text
from dubio.formats.folders import files_of
from dubio.formats.loading import is_rule_file, load
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.support.progress import counted

# Findings at one place are listed in this order.
_CHECKS = (
    circularity.circular_rules,
    unfirable.unfirable_rules,
    unfirable.dead_rows,
    questions.impossible_answers,
    given.impossible_given,
    unfirable.unknown_reasoners,
    redundancy.redundancy_and_conflict,
    unreachable.unreachable_variables,
    questions.never_asked,
    questions.duplicate_questions,
    indistinguishable.indistinguishable_hypotheses,
    priors.assumed_priors,
    threshold.weak_rules,
    cf_pitfalls.shared_premises,
    cf_pitfalls.correlated_evidence,
    cf_pitfalls.mixed_chains,
)


def check(source: str | Path, hypotheses: Iterable[str] | None = None, ignore: Collection[str] = ()) -> list[Finding]:
    """A file's errors or, if it loads, its likely slips, in the order of the file.

    Its comments are checked either way. The codes in `ignore`, and what its comments silence, are left out.
    """
    errors: list[Finding] = []
    slips: list[Finding] = []
    try:
        kb = load(source, hypotheses)
    except InputError as error:
        errors = [messages.load_error(diagnostic, str(source)) for diagnostic in error.diagnostics]
        files = files_of(source)
    else:
        slips = list(check_rule_base(kb))
        files = list(kb.files)
    comments = {}
    for file, text in _rule_file_texts(files).items():
        comments[file] = IgnoreComments(text, file)
        slips += [*swallowed_text(text, file), *comments[file].findings]
    kept = [slip for slip in slips if slip.code not in ignore and not _is_silenced(slip, comments)]
    return merge_groups([*errors, *kept])


def check_rule_base(kb: RuleBase) -> Iterator[Finding]:
    """Every likely slip in a loaded base, one for each ground rule or variable, with none merged or silenced."""
    for note in kb.notes:
        yield messages.reader_note(kb, note)
    index = RuleBaseIndex(kb)
    for find in counted("Running the checks", _CHECKS):
        yield from find(index)


def _rule_file_texts(files: Iterable[str]) -> dict[str, str]:
    texts = {}
    for file in files:
        path = Path(file)
        if is_rule_file(path) and path.is_file():  # a pipe cannot be read a second time
            with suppress(InputError):  # loading has reported it already
                texts[file] = read_text(path)
    return texts


def _is_silenced(finding: Finding, comments: Mapping[str, IgnoreComments]) -> bool:
    place = finding.location
    return place is not None and place.file in comments and comments[place.file].silences(finding.code, place.line)
