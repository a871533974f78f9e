"""What one call of `dubio query` asks, and what it finds. The document and the JSON are both drawn from this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dubio.consultation.candidates import Candidates, rank_candidates
from dubio.consultation.snapshot import Snapshot
from dubio.reasoners.probability.weights import EvidenceWeights
from dubio.reasoners.problem import Problem
from dubio.report.queries import Chance, Explanation, Queries
from dubio.report.separation import Separation


class QueryRequest(NamedTuple):
    """The queries to make. Each field is false where its kind is not asked for."""

    conditions: Sequence[str]
    explain: bool  # the most probable values of the hypotheses
    explain_all: bool  # those of every variable that no certain answer settles
    weights_for: str | None
    separated: tuple[str, str] | None


class WeighedValue(NamedTuple):
    """A value as the user wrote it, its probability, and each answer's weight of evidence for it."""

    value: str
    chance: Chance
    weights: EvidenceWeights


class QueryResults(NamedTuple):
    """The result of each kind of query that was made."""

    conditions: Mapping[str, Chance]
    explanation: Explanation | Problem | None
    weights: WeighedValue | None
    separation: Separation | None


def run_queries(queries: Queries, request: QueryRequest) -> QueryResults:
    """The results asked for, or an overview if nothing is. Raises `Problem` where there are no probabilities."""
    if not any(request):
        return _overview(queries)
    conditions = {condition: queries.probability(condition) for condition in request.conditions}
    explanation = None
    if request.explain_all:
        explanation = queries.most_probable(_unsettled(queries.consultation.snapshot))
    elif request.explain:
        explanation = queries.most_probable()
    weights = _weigh(queries, request.weights_for) if request.weights_for else None
    separation = queries.separation(*request.separated) if request.separated else None
    return QueryResults(conditions, explanation, weights, separation)


def _overview(queries: Queries) -> QueryResults:
    """The most probable explanation and, once there are answers, the evidence for the likeliest open hypothesis."""
    snapshot = queries.consultation.snapshot
    leader = next((c for c in _candidates(snapshot) if c.variable.name not in snapshot.answers), None)
    explanation: Explanation | Problem
    try:
        explanation = queries.most_probable()
    except Problem as problem:  # too hard to find, which is no reason to withhold the evidence
        explanation = problem
    weights = None
    if leader and snapshot.answers:
        weights = _weigh(queries, str(leader.variable.literal(leader.value)))
    return QueryResults({}, explanation, weights, None)


def _candidates(snapshot: Snapshot) -> Candidates:
    """The hypotheses, likeliest first, but for any that a loop leaves without probabilities now or at first."""
    now, at_first = snapshot.posterior(), snapshot.panel.posterior({})
    names = at_first.defined(now.defined(snapshot.kb.hypotheses))
    return rank_candidates(snapshot.kb, now.marginals(names), snapshot.panel.prior_marginals(names))


def _unsettled(snapshot: Snapshot) -> list[str]:
    answers = snapshot.answers
    return [name for name in snapshot.kb.variables if name not in answers or answers[name].value is None]


def _weigh(queries: Queries, value: str) -> WeighedValue:
    weights = queries.weights(value)  # first, since it has the clearer message for what is no single value
    return WeighedValue(value, queries.probability(value), weights)
