"""How far sampling may have put a number out, so that no report takes noise for an effect.

An error is half a 95% interval: 0 for an exact number, and None for an approximate one that comes with no bar. The
allowances stand in for a missing bar when two numbers are compared. They are rules of thumb, and are never shown.
"""

from dubio.model.rulebase import RuleBase
from dubio.reasoners.protocol import Verdict

_BELIEF_ALLOWANCE = 0.05
_UTILITY_ALLOWANCE = 0.02  # of the sum of the utilities' sizes


def sampling_error(verdict: Verdict, variable: str, value: str) -> float | None:
    """The error of one belief."""
    if verdict.errors:
        return verdict.errors.get(variable, {}).get(value, 0.0)
    return 0.0 if verdict.exact else None


def belief_allowance(error: float | None) -> float:
    """How far a belief with this error is taken to be out at most."""
    return _BELIEF_ALLOWANCE if error is None else error


def utility_allowance(kb: RuleBase) -> float:
    """How far an expected utility that rests on sampled probabilities is taken to be out at most."""
    return _UTILITY_ALLOWANCE * sum(abs(utility.amount) for utility in kb.utilities)
