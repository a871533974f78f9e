"""Comparing two versions of a rule base: each case is run under both, and each reasoner's diagnoses are compared."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dubio.authoring.diff.cases import DiffCase, written_cases
from dubio.authoring.diff.diagnosis import (
    Assessment,
    Diagnosis,
    NamedValue,
    as_interval,
    assess,
    assess_decision,
    assess_verdict,
)
from dubio.authoring.diff.simulation import simulated_cases
from dubio.authoring.noise import belief_allowance
from dubio.consultation.candidates import shown_values
from dubio.consultation.consultation import Consultation
from dubio.consultation.lead import marginals_if_any
from dubio.model.changes import describe_changes
from dubio.model.rulebase import RuleBase
from dubio.reasoners.beliefs import Belief, Scale
from dubio.support.progress import counted, progress

SIMULATED_CASES = 200
SECONDS = 10.0  # of computing, after which the command compares no more simulated cases unless it is told to
NOTICEABLE = 0.0005  # a smaller move of a belief is none, as under a case's usual tolerance


class DiagnosisChange(NamedTuple):
    """A case that the two versions diagnose differently. None stands for a problem."""

    case: DiffCase
    before: Diagnosis | None
    after: Diagnosis | None

    @property
    def lost_and_gained(self) -> tuple[Diagnosis | None, Diagnosis | None]:
        """The two diagnoses without what they share."""
        if self.before is None or self.after is None:
            return self.before, self.after
        return self.before - self.after, self.after - self.before

    def concerns(self, candidate: NamedValue) -> bool:
        """Whether the candidate is lost or gained."""
        return any(candidate == named for side in self.lost_and_gained for named, _ in side or ())


class BeliefMove(NamedTuple):
    """A belief in one candidate that differs between the two versions, in one case."""

    case: DiffCase
    candidate: NamedValue
    before: Belief
    after: Belief
    errors: tuple[float | None, float | None] = (0.0, 0.0)  # None for an approximate belief with no bar

    @property
    def size(self) -> float:
        return max(abs(old - new) for old, new in zip(as_interval(self.before), as_interval(self.after), strict=True))


@dataclass
class ReasonerDiff:
    """What the edit did under one reasoner, over the cases added so far."""

    title: str
    scale: Scale
    changes: list[DiagnosisChange] = field(default_factory=list)
    moves: dict[NamedValue, BeliefMove] = field(default_factory=dict)  # the largest of each candidate
    sampled: int = 0  # cases with approximate beliefs
    too_close: int = 0  # cases whose diagnoses differ, but by no more than sampling could account for
    unanswered: int = 0  # cases in which nothing was compared: it was undecided, or had a problem under both versions

    def add(self, case: DiffCase, before: Assessment, after: Assessment) -> None:
        """Compares one more case. Where beliefs are sampled, what lies within the error bars does not count."""
        undecided = "undecided" in (*before.beliefs.values(), *after.beliefs.values())
        if undecided or (before.diagnosis is None and after.diagnosis is None):
            self.unanswered += 1
            return
        if not (before.exact and after.exact):
            self.sampled += 1
        change = None
        if before.diagnosis != after.diagnosis:
            change = _change_beyond_noise(case, before, after)
            if change:
                self.changes.append(change)
            else:
                self.too_close += 1
        for move in _noticeable_moves(case, before, after):
            # With no bar to go by, any move may be noise: a rare value's derived CF can swing from -1 to 0.
            if None in move.errors and not (change and change.concerns(move.candidate)):
                continue
            if move.candidate not in self.moves or move.size > self.moves[move.candidate].size:
                self.moves[move.candidate] = move

    def largest_moves(self) -> list[BeliefMove]:
        """The largest move of each candidate, largest first."""
        return sorted(self.moves.values(), key=lambda move: -move.size)

    def kinds_of_change(self) -> list[list[DiagnosisChange]]:
        """The changes grouped by what they lose and gain: the commonest kind first, with its shortest case first."""
        kinds: dict[tuple[Diagnosis | None, Diagnosis | None], list[DiagnosisChange]] = {}
        for change in sorted(self.changes, key=lambda change: len(change.case.answers)):
            kinds.setdefault(change.lost_and_gained, []).append(change)
        return sorted(kinds.values(), key=len, reverse=True)


@dataclass(frozen=True)
class RuleBaseDiff:
    """What an edit changed in a rule base, and in its diagnoses."""

    old: RuleBase
    new: RuleBase
    seed: int
    edits: Sequence[str]
    cases: Sequence[DiffCase]  # those that were compared
    left_over: int  # the simulated cases for which the time did not suffice
    reasoners: Mapping[str, ReasonerDiff]
    decision: ReasonerDiff | None  # the best decision, compared like one more reasoner where there are utilities
    verdict: ReasonerDiff | None  # the leaders' diagnoses, where the two versions have different leaders
    leads: tuple[str, str]  # the reasoner that leads each version, before any answer
    set_aside: Mapping[str, Counter[str]]  # for "old" and "new": in how many cases each variable's answer has no place

    @property
    def parts(self) -> list[ReasonerDiff]:
        """The comparison of the verdicts, those under each reasoner with the leader first, and that of the decision."""
        names = sorted(self.reasoners, key=lambda name: name != self.leads[1])
        parts = [self.verdict, *(self.reasoners[name] for name in names), self.decision]
        return [part for part in parts if part]

    @property
    def changed(self) -> int:
        """How many cases change under some reasoner, or in their best decision."""
        return len({id(change.case) for part in self.parts for change in part.changes})

    def example(self) -> DiffCase | None:
        """The shortest case of the commonest kind of change, or else the case of a largest move."""
        changing = (part.kinds_of_change()[0][0].case for part in self.parts if part.changes)
        moving = (part.largest_moves()[0].case for part in self.parts if part.moves)
        return next(changing, None) or next(moving, None)


def compare(
    old: RuleBase,
    new: RuleBase,
    count: int = SIMULATED_CASES,
    seed: int = 0,
    reasoners: Sequence[str] | None = None,
    seconds: float = math.inf,
) -> RuleBaseDiff:
    """Compares two versions over their own cases and up to `count` simulated ones.

    No simulated case is begun after `seconds` of computing.
    """
    deadline = time.process_time() + seconds
    before, after = Consultation(old, reasoners), Consultation(new, reasoners)
    cases = written_cases(old, new)
    if count:
        with progress("Drawing cases"):
            cases += simulated_cases(old, new, count, seed)
    columns = (column for column in after.panel.columns.values() if column.name in before.panel.columns)
    by_reasoner = {column.name: ReasonerDiff(column.title, column.scale) for column in columns}
    decision = ReasonerDiff("Best decision", Scale.WORD) if old.utilities or new.utilities else None
    leads = before.snapshot.lead, after.snapshot.lead
    verdict = None if leads[0] == leads[1] else ReasonerDiff(f"Verdict ({' → '.join(leads)})", Scale.WORD)
    old_candidates, new_candidates = _comparable_candidates(before, after)
    set_aside = {"old": Counter[str](), "new": Counter[str]()}
    compared: list[DiffCase] = []
    for case in counted("Comparing cases", cases):
        if case.simulated and compared and time.process_time() > deadline:
            break
        compared.append(case)
        for version, consultation in (("old", before), ("new", after)):
            consultation.restore(*case.starting_from(consultation.base))
            set_aside[version].update(consultation.unfit.keys())
        for name, part in by_reasoner.items():
            part.add(case, assess(before.snapshot, name, old_candidates), assess(after.snapshot, name, new_candidates))
        if verdict:
            verdict.add(
                case, assess_verdict(before.snapshot, old_candidates), assess_verdict(after.snapshot, new_candidates)
            )
        if decision:
            decision.add(case, assess_decision(before.snapshot), assess_decision(after.snapshot))
    edits, left_over = describe_changes(old, new), len(cases) - len(compared)
    return RuleBaseDiff(old, new, seed, edits, compared, left_over, by_reasoner, decision, verdict, leads, set_aside)


def _comparable_candidates(old: Consultation, new: Consultation) -> tuple[list[NamedValue], list[NamedValue]]:
    """The values that stand for each version's hypotheses.

    Of two values the rarer stands for a hypothesis, and an edit can change which that is. So where a hypothesis has
    the same values in both versions, both go by the new one.
    """
    before, after = _candidates(old), _candidates(new)
    for name in before:
        if name in after and old.kb.variables[name].values == new.kb.variables[name].values:
            before[name] = after[name]
    return [value for own in before.values() for value in own], [value for own in after.values() for value in own]


def _candidates(consultation: Consultation) -> dict[str, list[NamedValue]]:
    kb = consultation.kb
    prior_marginals = marginals_if_any(consultation.panel, {})
    candidates = {}
    for name in kb.hypotheses:
        variable = kb.variables[name]
        values = shown_values(kb, name, prior_marginals.get(name))
        candidates[name] = [(name, variable.values[value]) for value in values]
    return candidates


def _noticeable_moves(case: DiffCase, before: Assessment, after: Assessment) -> list[BeliefMove]:
    moves = []
    for candidate, old in before.beliefs.items():
        new = after.beliefs.get(candidate, old)
        if new != old:
            errors = before.errors.get(candidate, 0.0), after.errors.get(candidate, 0.0)
            move = BeliefMove(case, candidate, old, new, errors)
            if move.size > NOTICEABLE + sum(map(belief_allowance, errors)):
                moves.append(move)
    return moves


def _change_beyond_noise(case: DiffCase, before: Assessment, after: Assessment) -> DiagnosisChange | None:
    """The change between two different diagnoses, if any part of it holds for all beliefs within the error bars."""
    if before.diagnosis is None or after.diagnosis is None:
        return DiagnosisChange(case, before.diagnosis, after.diagnosis)
    lost, gained = before.sure - after.possible, after.sure - before.possible
    if not (lost or gained):
        return None
    # One that surely leads may have taken over from several that were too close to tell apart, or the reverse.
    lost = lost or before.diagnosis - after.possible
    gained = gained or after.diagnosis - before.possible
    kept = before.diagnosis & after.diagnosis
    return DiagnosisChange(case, kept | lost, kept | gained)
