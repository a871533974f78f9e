"""What counts as a reasoner's diagnosis of a case, in terms that mean the same to two versions of a rule base."""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from dubio.authoring.noise import belief_allowance, sampling_error, utility_allowance
from dubio.consultation.snapshot import Snapshot
from dubio.reasoners.beliefs import Belief, Scale
from dubio.reasoners.problem import Problem

LIKELY = 0.5  # a hypothesis above this probability is diagnosed, even beside a likelier one
REMOTE = 0.01  # one below this is not, even if it leads
_ROUNDING = 1e-9

NamedValue = tuple[str, str]  # a variable and one of its values, by name
Diagnosis = frozenset[tuple[NamedValue, str]]  # what is diagnosed, each with the reasoner's word if it has words


class Assessment(NamedTuple):
    """What one reasoner makes of one case under one version."""

    diagnosis: Diagnosis | None  # None where it has a problem
    beliefs: Mapping[NamedValue, Belief] = {}
    errors: Mapping[NamedValue, float | None] = {}  # of sampled beliefs; None where the reasoner gives no bar
    exact: bool = True
    doubtful: Diagnosis = frozenset()  # what other samples might have put into the diagnosis, or taken out of it

    @property
    def sure(self) -> Diagnosis:
        """What is diagnosed, wherever the beliefs lie within their bars."""
        return (self.diagnosis or frozenset()) - self.doubtful

    @property
    def possible(self) -> Diagnosis:
        """What is diagnosed for some beliefs within the bars."""
        return (self.diagnosis or frozenset()) | self.doubtful


def assess(snapshot: Snapshot, reasoner: str, candidates: Sequence[NamedValue]) -> Assessment:
    """A reasoner's beliefs in these candidates, and which of them it diagnoses."""
    verdict = snapshot.outcome(reasoner)
    if isinstance(verdict, Problem):
        return Assessment(None)
    given, scale = verdict.beliefs, snapshot.panel.column(reasoner).scale
    beliefs = {(name, value): given[name][value] for name, value in candidates if value in given.get(name, ())}
    if scale is Scale.WORD:
        believed = frozenset((candidate, str(word)) for candidate, word in beliefs.items() if word != "none")
        return Assessment(believed, beliefs, exact=verdict.exact)
    numbers = {candidate: as_interval(belief)[0] for candidate, belief in beliefs.items()}
    diagnosis = _leaders(numbers, numbers, scale)
    if verdict.exact and not verdict.errors:
        return Assessment(diagnosis, beliefs)
    errors = {candidate: sampling_error(verdict, *candidate) for candidate in beliefs}
    lowest = {candidate: number - belief_allowance(errors[candidate]) for candidate, number in numbers.items()}
    highest = {candidate: number + belief_allowance(errors[candidate]) for candidate, number in numbers.items()}
    doubtful = _leaders(highest, lowest, scale) - _leaders(lowest, highest, scale)
    return Assessment(diagnosis, beliefs, errors, False, doubtful)


def assess_verdict(snapshot: Snapshot, candidates: Sequence[NamedValue]) -> Assessment:
    """What the verdict names, whichever reasoner leads."""
    conclusion = snapshot.conclusion()
    found = conclusion.found if conclusion.clear else ()
    named = frozenset(((each.variable.name, each.variable.values[each.value]), "") for each in found)
    leader = assess(snapshot, snapshot.lead, candidates) if snapshot.lead in snapshot.panel.columns else None
    return Assessment(named, exact=leader.exact, doubtful=leader.doubtful) if leader else Assessment(named)


def assess_decision(snapshot: Snapshot) -> Assessment:
    """The best choice for the next decision, as a diagnosis. It is empty if this step of time has no decision left."""
    try:
        plan = snapshot.plan()
        if not plan or not plan.pending or plan.pending[0] not in snapshot.kb.variables:
            return Assessment(frozenset())
        decision = snapshot.kb.variables[plan.pending[0]]
        choice = plan.choice(decision.name)
    except Problem:
        return Assessment(None)
    entries = [((decision.name, value), "") for value in decision.values]
    best = frozenset([entries[choice.best]])
    if plan.posterior.exact:
        return Assessment(best)
    least = choice.utilities[choice.best] - 2 * utility_allowance(plan.kb)
    close = frozenset(entry for entry, utility in zip(entries, choice.utilities, strict=True) if utility >= least)
    return Assessment(best, exact=False, doubtful=frozenset() if close == best else close)


def as_interval(belief: Belief) -> tuple[float, float]:
    """The lower and the upper end of any belief. A word counts as 0."""
    if isinstance(belief, str):
        return 0.0, 0.0
    return belief if isinstance(belief, tuple) else (belief, belief)


def _leaders(own: Mapping[NamedValue, float], as_rivals: Mapping[NamedValue, float], scale: Scale) -> Diagnosis:
    """The candidates that are diagnosed, each with its `own` belief and the others with theirs `as_rivals`."""
    best_two = nlargest(2, as_rivals.items(), key=itemgetter(1))

    def least(candidate: NamedValue) -> float:
        rival = next((number for other, number in best_two if other != candidate), None)
        if scale is not Scale.PROBABILITY:
            return max((rival or 0.0) - _ROUNDING, _ROUNDING)
        if rival is None:  # a lone candidate leads whatever its probability
            return LIKELY + _ROUNDING
        return min(max(rival - _ROUNDING, REMOTE), LIKELY + _ROUNDING)

    floor = min((least(candidate) for candidate, _ in best_two), default=0.0)  # which spares most candidates the rest
    return frozenset(
        (candidate, "") for candidate, number in own.items() if number >= floor and number >= least(candidate)
    )
