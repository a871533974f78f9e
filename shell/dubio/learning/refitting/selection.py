"""Allowing for a log that holds only failures: the sound cases that never came in.

Such a log tells which failures are common, but not how often anything fails. Fitted as a fair sample, it would swell
the priors to their share among the tickets. So it is filled up with as many sound cases as the base expects. Nothing is
known of them but that they were sound. The likelihood is then that of each logged case given that it came in, times a
term that holds the overall rate of failure at the author's.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dubio.consultation.acting.repairs import stated_complaint
from dubio.learning.columns import MISSING, Codes
from dubio.learning.refitting.expectation import distinct_rows
from dubio.model.conditions import ALWAYS, NEVER, Condition, Literal, any_of, simplify, variables_in
from dubio.model.faults import fault_values, sound_value
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.probability.cpd import holds
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.support.graphs import reachable

_NEARLY_ALL = 0.8  # the share of failures from which a table is taken for a log of them
_DRAWN_VALUES = 4_000_000  # cases times variables, drawn to see what sound cases are like
_MOST_DRAWS = 100_000


class UnloggedCases(NamedTuple):
    """The sound cases that a log of failures leaves out."""

    columns: Mapping[str, Codes]  # the distinct ones, in the few variables that make them sound
    weights: Array  # how many of each there are for one logged case
    logged_share: float  # of failures
    expected_share: float


def unlogged_cases(model: ProbabilityModel, columns: Mapping[str, Codes], fair: bool | None) -> UnloggedCases | None:
    """The cases that make the log a fair sample, or None if it is one. If `fair` is None, its failures' share tells.

    A failure is a case with the base's complaint or, if the log does not record that, a case with a fault.
    """
    if fair:
        return None
    failure = stated_complaint(model.kb)
    if failure is None or _truths(failure, columns)[0] < _NEARLY_ALL:
        failure = _any_fault(model)
    failed, sound = _truths(failure, columns)
    if not failed:
        return None
    logged_share = failed / (failed + sound)
    if fair is None and logged_share < _NEARLY_ALL:
        return None
    expected_share = model.given({}).probability(failure)
    if not 0 < expected_share < logged_share:
        return None
    drawn, counts = _sound_cases(model, failure)
    if not len(counts):
        return None
    weights = counts / counts.sum() * (logged_share / expected_share - 1)
    return UnloggedCases(drawn, weights, logged_share, expected_share)


def _any_fault(model: ProbabilityModel) -> Condition:
    kb = model.kb
    priors = model.given({}).marginals(kb.hypotheses)
    if len(priors) == 1 and _is_choice_of_two(kb.variables[kb.hypotheses[0]]):
        return NEVER
    return any_of(
        *(kb.variables[name].literal(value) for name in priors for value in fault_values(kb, name, priors[name]))
    )


def _is_choice_of_two(hypothesis: Variable) -> bool:
    """Whether it has two values, such as `cold` and `flu`, and nothing says that either is the sound one."""
    is_marked = hypothesis.yes_no or hypothesis.faults or hypothesis.repairs
    return len(hypothesis.values) == 2 and not is_marked and sound_value(hypothesis, None) is None


def _truths(condition: Condition, columns: Mapping[str, Codes]) -> tuple[float, float]:
    """The shares of the cases in which the condition is known to hold, and known not to."""
    names = list(variables_in(condition))
    if not names:
        return 0.0, 0.0
    rows, places = distinct_rows(np.stack([columns[name] for name in names], axis=1))
    settled = [_given(condition, dict(zip(names, row, strict=True))) for row in rows.tolist()]
    shares = np.bincount(places) / len(places)
    return float(shares @ [own == ALWAYS for own in settled]), float(shares @ [own == NEVER for own in settled])


def _given(condition: Condition, values: Mapping[str, int]) -> Condition:
    def truth(literal: Literal) -> bool | None:
        value = values[literal.variable]
        return None if value == MISSING else value in literal.values

    return simplify(condition, truth)


def _sound_cases(model: ProbabilityModel, failure: Condition) -> tuple[dict[str, Codes], Array]:
    """Distinct cases that are no failure, drawn from the base, and how often each was drawn.

    They know the hypotheses behind the failure too, since the E step cannot hold dozens of unknown causes at once.
    """
    kb = model.kb
    tested = set(variables_in(failure))
    causes = reachable(kb.parents, tested)
    names = [name for name in kb.variables if name in tested or (name in causes and kb.variables[name].hypothesis)]
    drawn = model.sample(min(_DRAWN_VALUES // len(kb.variables) + 1, _MOST_DRAWS))
    sound = np.stack([drawn[name] for name in names], axis=1)[~holds(failure, drawn)].astype(np.int32)
    rows, places = distinct_rows(sound)
    return dict(zip(names, np.asarray(rows, np.int32).T, strict=True)), np.bincount(places).astype(float)
