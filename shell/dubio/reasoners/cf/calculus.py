"""EMYCIN's calculus of certainty factors (Buchanan and Shortliffe, Rule-Based Expert Systems, 1984).

A certainty factor (CF) runs from -1, certainly false, through 0, no news, to 1, certainly true.

- In a premise, `and` takes the least CF of its parts, `or` the greatest, and `not` changes the sign.
- A rule fires if its premise is above the threshold, 0.2 in MYCIN. It contributes the premise's CF times its own.
- Two contributions x and y to one value are merged by the combining function:

      x + y - xy                       if both are positive
      x + y + xy                       if both are negative
      (x + y) / (1 - min(|x|, |y|))    if their signs differ

All three cases are one addition. Call 1 - |x| the doubt that x leaves. The first two cases multiply the doubts, as
1 - (x + y - xy) = (1 - x)(1 - y), and the third divides the smaller doubt by the larger. So if a CF is held as a
*weight of evidence*, -log(doubt) with the CF's sign, combining adds the weights (Heckerman, 1986). Weights rise with
CFs, so least, greatest and the threshold carry over unchanged.

The functions here work on weights, because in floating point seventeen rules of 0.9 would combine to a CF of exactly 1.
A weight is infinite only for a true certainty, so rounding can neither make one nor cause a clash.
"""

from collections.abc import Callable, Sequence
from math import copysign, exp, expm1, fsum, inf, log1p, nan, nextafter

from dubio.model.answers import Answer
from dubio.model.conditions import And, Condition, Literal
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable

Weights = tuple[float, ...]  # one for each of a variable's values

TOLERANCE = 1e-9  # relative: weights that differ by less are the same weight, rounded differently
HEAVIEST = 1e300  # stacked diamonds double a weight at each level, which must not overflow into a certainty
STRONG = 0.99  # from here up, a product of CFs is worked out from their doubts, which keep more digits
ALMOST_CERTAIN = nextafter(1.0, 0.0)


def to_weight(certainty: float) -> float:
    """The weight of evidence of a CF: -log(1 - |CF|), with the CF's sign."""
    return copysign(inf if abs(certainty) >= 1 else log1p(-abs(certainty)), certainty)


def to_certainty(weight: float) -> float:
    """The CF that a weight stands for. It is exactly 1 only for a certainty."""
    if weight < 0:
        return -to_certainty(-weight)
    size = -expm1(-weight)
    if size > 0.001:
        size = round(size * 1e14) / 1e14  # gives back the 0.8 that a file wrote
    return ALMOST_CERTAIN if size == 1 and weight < inf else size + 0.0  # adding 0 turns -0.0 into 0.0


def combine(weights: Sequence[float]) -> float:
    """EMYCIN's combining function, for any number of contributions in any order. NaN where +1 meets -1."""
    if len(weights) == 1:
        return weights[0]
    try:
        total = fsum(weights)
    except ValueError:
        return nan
    size = abs(total)
    if not size or size < TOLERANCE * max(weights):  # only rounding has kept them from cancelling
        return 0.0
    return copysign(HEAVIEST, total) if HEAVIEST < size < inf else total


def multiply(premise: float, strength: float) -> float:
    """The weight of the product of two CFs, each given as a weight. The premise's is not negative."""
    if premise == inf:
        return strength
    size = abs(strength)
    if size == inf:
        return copysign(premise, strength)
    product = expm1(-premise) * expm1(-size)
    if product < STRONG:
        return copysign(log1p(-product), strength)
    low, high = (premise, size) if premise < size else (size, premise)
    return copysign(low - log1p(exp(low - high) - exp(-high)), strength)


def threshold_weight(threshold: float) -> float:
    """The weight that a premise must exceed. A CF that equals the threshold fails, however it was rounded."""
    return to_weight(threshold) * (1 + TOLERANCE)


def signed_strength(rule: Rule) -> float:
    """A rule's own CF, which is negative if the rule is against the value that it names."""
    return -rule.strength if rule.conclusion.negated else rule.strength


def strength_weight(rule: Rule) -> float:
    """The weight of a rule's own CF."""
    return to_weight(signed_strength(rule))


def condition_weight(condition: Condition, weigh: Callable[[Literal], float]) -> float:
    """The least weight among the parts of an `and`, or the greatest of an `or`. `weigh` gives each literal's."""
    if isinstance(condition, Literal):
        return weigh(condition)
    parts = [condition_weight(part, weigh) for part in condition.parts]
    return min(parts, default=inf) if isinstance(condition, And) else max(parts, default=-inf)


def literal_weight(literal: Literal, weights: Weights) -> float:
    """A literal's weight, from those of its variable's values. One that names several values is the `or` of them."""
    weight = -inf
    for value in literal.subject:
        if weights[value] > weight:
            weight = weights[value]
    return -weight if literal.negated else weight


def exclusive(weights: Sequence[float]) -> Weights:
    """The weights of a single-valued variable, where a value at 1 puts the others at -1."""
    if inf not in weights:
        return tuple(weights)
    return tuple(inf if weight == inf else -inf for weight in weights)


def revised(earlier: Sequence[float], later: Sequence[float]) -> list[float]:
    """Each value's total, once a later stage of rules has added to it. A later certainty replaces an earlier one."""
    if inf in later:
        return list(exclusive(later))
    return [new if new == -inf else combine([old, new]) for old, new in zip(earlier, later, strict=True)]


def answer_weights(variable: Variable, answer: Answer) -> Weights:
    """The weight that an answer gives each value. A yes/no answer hedged both ways is two contributions."""
    weights = [0.0] * len(variable.values)
    for value, certainty in answer.certainties:
        weights[value] = to_weight(certainty)
    if variable.yes_no:
        weight = combine([weights[YES], -weights[NO]])
        return weight, -weight
    return exclusive(weights)


def certainties_by_value(variable: Variable, weights: Sequence[float]) -> dict[str, float]:
    """The CF of each of a variable's values, by the value's name."""
    if variable.yes_no:
        certainty = to_certainty(weights[YES])
        return {"yes": certainty, "no": 0.0 - certainty}
    return dict(zip(variable.values, map(to_certainty, weights), strict=True))
