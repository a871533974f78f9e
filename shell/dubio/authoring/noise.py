"""How far sampling may have put a number out, so that no report takes noise for an effect."""

from dubio.model.rulebase import RuleBase
from dubio.reasoners.beliefs import Belief, Scale, belief_text
from dubio.reasoners.protocol import Verdict
from dubio.support.wording import precise_percent, signed, with_bar

ALLOWANCE = 0.05  # the bar that is assumed for an approximate belief to which its reasoner gives none
_UTILITY_ALLOWANCE = 0.02  # the share of the utilities' span that is assumed as the bar of a sampled expected utility


def sampling_error(verdict: Verdict, variable: str, value: str) -> float:
    """The bar of one belief, which is 0 if that is exact."""
    if verdict.errors:
        return verdict.errors.get(variable, {}).get(value, 0.0)
    return 0.0 if verdict.exact else ALLOWANCE


def utility_error(kb: RuleBase) -> float:
    """The bar of an expected utility that rests on sampled probabilities."""
    return _UTILITY_ALLOWANCE * sum(abs(utility.amount) for utility in kb.utilities)


def belief_with_bar(belief: Belief, scale: Scale, error: float) -> str:
    """A belief as a table shows it, with its bar if it has one."""
    if not error or not isinstance(belief, float):
        return belief_text(belief, scale, exact=not error)
    if scale is Scale.PROBABILITY:
        return precise_percent(belief, error=error)
    return signed(belief, error=error) if scale is Scale.CHANGE else with_bar(belief, error)
