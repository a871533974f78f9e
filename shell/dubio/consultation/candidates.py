"""Which values of the hypotheses are candidates for a diagnosis, and how they rank."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.model.faults import (
    NEARLY_EVEN,
    RARE,
    affirming_value,
    candidate_values,
    goes_without_saying,
    sound_value,
    telling_prior,
)
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Belief
from dubio.support.lazy import LazySequence
from dubio.support.wording import fine_percent, percent

MANY_RIVALS = 100  # values of one variable, from which nobody reads them all, and the leader may be under 1%


class Candidate(NamedTuple):
    """One value of a hypothesis, with its probability now and before any answer: NaN where there is none."""

    variable: Variable
    value: int
    label: str
    probability: float
    prior_marginal: float
    ordinary: bool = False  # the absence of a fault, which calls for none of the fault's advice
    usual: bool = False  # the one of many values in which nothing is wrong
    belief: Belief | None = None  # that of the reasoner that leads, where it is no probability
    error: float = 0.0  # half the 95% interval of a `probability` that was sampled

    @property
    def advice(self) -> str:
        if self.ordinary and isinstance(self.variable.advice, str):
            return ""
        return self.variable.advice_for(self.value)


class Candidates(LazySequence[Candidate]):
    """Candidates, likeliest first. Their numbers are also arrays in that order, so that few need ever be made."""

    def __init__(self, candidate: Callable[[int], Candidate], now: Sequence[float], before: Sequence[float]) -> None:
        probabilities = np.array(now, float)
        super().__init__(candidate, np.argsort(-probabilities.round(12), kind="stable"))
        self.probabilities: Array = probabilities[self.order]
        self.prior_marginals: Array = np.array(before, float)[self.order]

    def where(self, chosen: NDArray[np.bool_]) -> Sequence[Candidate]:
        """Those for which an array in the same order is true."""
        return LazySequence(self.make, self.order[chosen])


def has_many_rivals(variable: Variable) -> bool:
    return variable.many_valued and len(variable.values) >= MANY_RIVALS


def chance_text(variable: Variable, probability: float, exact: bool, error: float = 0.0) -> str:
    """The probability of one of a variable's values: a whole percentage, or a finer one among many rivals."""
    return (fine_percent if has_many_rivals(variable) else percent)(probability, exact, error)


def shown_values(kb: RuleBase, name: str, prior_marginal: Array | None) -> Sequence[int]:
    """The values of a variable that get a row: its candidates, which stay the same from step to step."""
    return candidate_values(kb.variables[name], telling_prior(kb, name, prior_marginal))


def rank_candidates(
    kb: RuleBase,
    marginals: Mapping[str, Array],
    prior_marginals: Mapping[str, Array],
    errors: Mapping[str, Array] | None = None,
) -> Candidates:
    """The candidates among these variables, likeliest first. `errors` has the bars of marginals that were sampled."""
    priors = {name: telling_prior(kb, name, prior_marginals[name]) for name in marginals}
    names: list[str] = []
    values: list[int] = []
    now: list[float] = []
    before: list[float] = []
    for name, marginal in marginals.items():
        own = candidate_values(kb.variables[name], priors[name])
        names += [name] * len(own)
        values += own
        now += map(marginal.tolist().__getitem__, own)
        before += map(prior_marginals[name].tolist().__getitem__, own)

    def candidate(place: int) -> Candidate:
        name, value = names[place], values[place]
        usual = goes_without_saying(kb, name, value, priors[name])
        error = errors[name].item(value) if errors else 0.0
        label = kb.label(name, value)
        return Candidate(kb.variables[name], value, label, now[place], before[place], usual=usual, error=error)

    return Candidates(candidate, now, before)


def possible_verdicts(kb: RuleBase, candidates: Candidates) -> Candidates:
    """What a verdict may name, likeliest first.

    That is the candidates, less a many-valued variable's usual state, and with the opposite of a two-valued one
    where that would be news too.
    """
    several = len(kb.hypotheses) > 1 and not kb.temporal
    if not several and len(candidates) != 1:
        return candidates
    every = list(candidates)
    verdicts = [candidate for candidate in every if not (several and candidate.usual)]
    for candidate in every:
        variable = candidate.variable
        if len(variable.values) != 2 or variable.none_value is not None or variable.faults:
            continue
        if len(candidates) == 1 or (several and _opposite_is_favoured(candidate)):
            verdicts.append(_opposite(kb, candidate))
    return _likeliest_first(verdicts)


def with_opposite(kb: RuleBase, candidate: Candidate) -> Candidates:
    """A candidate and, if its variable has just one other value, that too. The likelier comes first."""
    two_valued = len(candidate.variable.values) == 2
    return _likeliest_first([candidate, _opposite(kb, candidate)] if two_valued else [candidate])


def _likeliest_first(candidates: Sequence[Candidate]) -> Candidates:
    now = [candidate.probability for candidate in candidates]
    return Candidates(candidates.__getitem__, now, [candidate.prior_marginal for candidate in candidates])


def _opposite(kb: RuleBase, candidate: Candidate) -> Candidate:
    variable, value = candidate.variable, 1 - candidate.value
    label = kb.label(variable.name, value)
    now, before = 1 - candidate.probability, 1 - candidate.prior_marginal
    return Candidate(variable, value, label, now, before, ordinary=True, error=candidate.error)


def _opposite_is_favoured(candidate: Candidate) -> bool:
    """Whether the answers favour the other of two values, where neither names nor prior tell which is the fault."""
    variable, prior = candidate.variable, candidate.prior_marginal
    if prior < RARE or variable.repairs or sound_value(variable, None) is not None:
        return False
    affirming = affirming_value(variable)
    unclear = prior >= NEARLY_EVEN if affirming is None else candidate.value != affirming
    return unclear and candidate.probability < prior - 1e-9
