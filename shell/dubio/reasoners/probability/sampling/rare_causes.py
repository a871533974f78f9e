"""Whether a cause that is too rare to be sampled might still be the best explanation of the answers.

A sampler that draws causes from their priors gives no sign of one that it never met, so this is checked apart.
"""

import math
from collections.abc import Mapping

from dubio.model.conditions import Literal, evaluate
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.sampling.groups import EvidenceGroup
from dubio.support.graphs import reachable

_SEEN = 10  # samples, in which a value must be expected for the sampler to weigh it
_NEGLIGIBLE = 0.02  # a share of the posterior


def may_miss_a_cause(
    kb: RuleBase, group: EvidenceGroup, pass_rates: Mapping[str, float], drawn: float, effective: float
) -> bool:
    """Whether some value is too rare for the samples, and yet would be likely if it made sure of the answers below it.

    `pass_rates` has the probability of each answer given those before it. A root is judged by all the answers below
    it and by the `effective` samples; any other variable by the answers on its children, and by all that were `drawn`.
    """
    children: dict[str, list[str]] = {}
    for name in group.variables:
        for parent in kb.parents[name]:
            children.setdefault(parent, []).append(name)
    chances = _RoughChances(kb, group)
    for name in group.variables:
        if kb.parents[name]:
            below, samples = set(children.get(name, ())), drawn
        elif any(0 < p * effective < _SEEN for p in chances[name]):
            below, samples = reachable(children, [name]), effective
        else:
            continue
        by_chance = math.prod(pass_rates[other] for other in sorted(below & pass_rates.keys()))
        least = _NEGLIGIBLE * by_chance
        if least * samples < _SEEN and any(least < p < _SEEN / samples for p in chances[name]):
            return True
    return False


class _RoughChances:
    """Roughly the most that each value's probability can be, given the evidence on the roots alone.

    Parents are taken to be independent, and rules against a value are left out.
    """

    def __init__(self, kb: RuleBase, group: EvidenceGroup) -> None:
        self._kb = kb
        self._known = {name: distribution.tolist() for name, distribution in group.roots.items()}
        self._places = {name: place for place, name in enumerate(group.variables)}

    def __getitem__(self, name: str) -> list[float]:
        if name not in self._known:
            missing = reachable(self._kb.parents, [name]) - self._known.keys()
            for ancestor in sorted(missing, key=self._places.__getitem__):
                self._known[ancestor] = self._from_parents(ancestor)
        return list(self._known[name])

    def _from_parents(self, name: str) -> list[float]:
        chances = list(self._kb.prior(name))
        for rule in self._kb.rules_for(name):
            allowed = rule.conclusion.values
            if len(allowed) == 1 or not any(chances[value] for value in allowed):
                applies = evaluate(rule.body, self._of_literal, _product, math.fsum)
                for value in allowed:
                    chances[value] = min(chances[value] + rule.strength * applies, 1)
        return chances

    def _of_literal(self, literal: Literal) -> float:
        chances = self._known[literal.variable]
        return float(min(sum(chances[value] for value in literal.values), 1))


def _product(chances: list[float]) -> float:
    return math.prod(chances)
