"""Recording a consultation as a case in its rule file, for `dubio test`.

The case expects what the reasoners say at present or, if the consultation is closed, what the fault really was.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dubio.authoring.cases.run import run_cases
from dubio.consultation.closure import Closure, KnownFaults, TrueFault
from dubio.consultation.consultation import Consultation
from dubio.consultation.runner import PATIENCE
from dubio.consultation.script import stages
from dubio.consultation.snapshot import Snapshot
from dubio.formats.files import read_text, refuse, write_file
from dubio.formats.loading import bundled, is_rule_file, load
from dubio.formats.rules.editing import add_case
from dubio.model.answers import Answer
from dubio.model.cases import Case, Earlier, Expectation, Expected
from dubio.model.changes import describe_changes
from dubio.model.conditions import Literal
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO
from dubio.reasoners.beliefs import Belief, Scale
from dubio.reasoners.context import Options
from dubio.reasoners.protocol import Verdict
from dubio.report.table import Report, full_report
from dubio.support.wording import listing

_MOST_EXPECTED = 3  # hypotheses; a case that pinned them all would fail at each small edit


def keep_case(path: Path, name: str, consultation: Consultation) -> bool:
    """Adds the consultation to a rule file as a case, and says whether it passes. Raises `InputError` if it cannot.

    The rest of the file stays as it is.
    """
    if not os.path.isfile(path) or not is_rule_file(path) or path.resolve() in map(Path.resolve, bundled().values()):
        raise refuse(path, "is no rule file of yours, and only such a file takes cases; `dubio convert` makes one")
    text = read_text(path)
    on_disk = load(path)
    if any(other.name == name for other in on_disk.cases):
        raise refuse(path, f"has a case named '{name}' already; choose another name")
    if consultation.closure:
        case = _case_of_truth(name, on_disk, consultation, consultation.closure)
    elif replace(consultation.panel.options, lead=None) != Options():  # who leads alters no belief
        raise InputError(
            "cases run with the usual method and with MYCIN's derived certainty factors; switch back first"
        )
    elif changes := describe_changes(on_disk, consultation.base):
        raise refuse(path, f"differs from the rules in use, so the case might not pass there ({changes[0]})")
    else:
        snapshot = consultation.snapshot
        case = record_case(name, consultation.base, snapshot, _expectation(snapshot))
    (result,) = run_cases(replace(on_disk, cases=(case,)))
    write_file(path, add_case(text, on_disk, case), overwrite=True)
    return not result.failures


def record_case(name: str, base: RuleBase, snapshot: Snapshot, expect: Expectation) -> Case:
    """A case that repeats the consultation up to this snapshot."""
    earlier: list[Earlier] = []
    answers: dict[str, Answer] = {}
    for added, stage in stages(base, snapshot):
        answers |= added
        fixed = stage and stage.fault and stage.record.worked  # in a case, that is an answer like any other
        if stage and not fixed:
            earlier.append(Earlier(answers, stage.fault.literal if stage.fault else None))
            answers = {}
    return Case(name, answers, expect, earlier=tuple(earlier))


def suggested_name(consultation: Consultation) -> str:
    """A name for a case: its ticket and its true fault, or else the first few certain answers other than `no`."""
    if closure := consultation.closure:
        reference = closure.ticket or f"{closure.time:%Y-%m-%d %H.%M}"
        return f"{reference}: {listing(closure.labels) or 'nothing was wrong'}"[:70]
    snapshot = consultation.snapshot
    findings = []
    for name, answer in snapshot.answers.items():
        variable = snapshot.kb.variables[name]
        if answer.value is not None and not (variable.yes_no and answer.value == NO):
            findings.append(variable.describe(answer.value))
    return listing(findings[:3])[:70] or f"case {len(snapshot.kb.cases) + 1}"


def _case_of_truth(name: str, kb: RuleBase, closed: Consultation, closure: Closure) -> Case:
    """A case for `kb` with what was known before the fault was mended, since the mending would give it away."""
    written, earlier = closed.written(), closed.records()
    named = {(fault.variable, fault.value) for fault in closure.faults}
    for place, stage in enumerate(earlier):
        if stage.worked or stage.tried in named:
            written, earlier = stage.answers, earlier[:place]
            break
    consultation = Consultation(kb)
    if misfits := consultation.restore(written, earlier):
        raise InputError(f"this case does not fit those rules. {misfits[0]}")
    faults = [fault.written for fault in closure.faults]
    true_faults = consultation.known_faults().closure(faults, closure.new_faults, "", "").faults
    for fault in true_faults:
        if kb.variables[fault.variable].ask is None:  # nobody could have seen it, so it was volunteered
            consultation.retract(fault.variable)
    return record_case(name, kb, consultation.snapshot, _expectation_of_truth(consultation.snapshot, true_faults))


def _expectation_of_truth(snapshot: Snapshot, faults: Sequence[TrueFault]) -> Expectation:
    """That the reasoner which leads finds each true fault, and none of the leading hypotheses that were not there."""
    kb = snapshot.kb
    reasoner = snapshot.lead
    if reasoner != "bayes" and snapshot.panel.column(reasoner).scale is Scale.CHANGE:
        lowest, threshold = -1.0, kb.cf_threshold
    else:
        reasoner = "bayes"
        lowest, threshold = 0.0, 0.5
    true = [(fault.variable, kb.variables[fault.variable].index(fault.value)) for fault in faults]
    report = full_report(snapshot, patience=PATIENCE)
    possible = {(fault.variable, fault.value) for fault in KnownFaults(kb, report.prior_marginals).listed}
    rivals = (row.key for row in report.rows if row.key not in true)
    if reasoner != "bayes" and true:  # the certainty factors of rivals do not fall as the leader's rises
        named = {(found.variable.name, found.value) for found in snapshot.conclusion().found}
        rivals = (key for key in rivals if key in named)
    false = ((name, value) for name, value in rivals if (name, kb.variables[name].value_name(value)) in possible)
    bounds = dict.fromkeys(true, (threshold, 1.0)) | dict.fromkeys(islice(false, _MOST_EXPECTED), (lowest, threshold))
    return Expectation({reasoner: {kb.variables[name].literal(value): pair for (name, value), pair in bounds.items()}})


def _expectation(snapshot: Snapshot) -> Expectation:
    """The reasoners' beliefs, and the problem of each that finds the answers impossible."""
    report = full_report(snapshot, patience=PATIENCE)
    beliefs = {reasoner: dict(_repeatable_beliefs(report, reasoner)) for reasoner in report.outcomes}
    problems = tuple(reasoner for reasoner, problem in report.problems.items() if problem.withdraw)
    return Expectation({reasoner: found for reasoner, found in beliefs.items() if found}, problems)


def _repeatable_beliefs(report: Report, reasoner: str) -> Iterator[tuple[Literal, Expected]]:
    """A reasoner's beliefs in the leading hypotheses, but for any that are sampled, undecided or about a number."""
    verdict = report.outcomes[reasoner]
    if not isinstance(verdict, Verdict) or not verdict.exact:
        return
    errors = verdict.errors or {}
    for row in report.rows[:_MOST_EXPECTED]:
        variable = report.snapshot.kb.variables[row.variable]
        belief = row.cells[reasoner].belief
        sampled = errors.get(variable.name, {}).get(variable.values[row.value])
        if belief is not None and belief != "undecided" and not sampled and not variable.range:
            yield variable.literal(row.value), _rounded(belief)


def _rounded(belief: Belief) -> Expected:
    if isinstance(belief, str):
        return belief
    if isinstance(belief, tuple):
        return round(belief[0], 4), round(belief[1], 4)
    return round(belief, 4) + 0.0  # adding 0 turns -0.0 into 0.0
