"""Queries on many variables at once, by bucket elimination: their joint distribution, and its peak."""

from collections.abc import Mapping, Sequence

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import log
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.engine import Evidence, TooLarge, count_extra_arrows
from dubio.reasoners.probability.exact.junction_tree.ordering import elimination_order
from dubio.reasoners.probability.factor import Factor, eliminate, product
from dubio.reasoners.probability.factorise import factorise, variable_sizes

_MOST_CELLS = 2**22  # of one bucket's product
_MOST_EXTRA_ARROWS = 5000  # past these, even looking for an order takes too long


def joint_by_elimination(kb: RuleBase, evidence: Evidence, names: Sequence[str]) -> Array:
    """P(names | evidence), with an axis for each name. Raises `TooLarge`."""
    certain = certain_values(evidence)
    factors, order = _factors_and_order(kb, evidence, certain, names)
    left = eliminate(factors, [name for name in order if name not in names])
    left += [Factor((name,), log(evidence[name])) for name in names if name in certain]
    logs = product(left, tuple(names)).table
    joint = np.exp(logs - logs.max())
    return np.asarray(joint / joint.sum())


def most_probable_by_elimination(
    kb: RuleBase, evidence: Evidence, names: Sequence[str]
) -> tuple[dict[str, int], float]:
    """The most probable joint values of these variables, the others summed out, and their probability.

    Raises `TooLarge`.
    """
    values = certain_values(evidence)
    factors, order = _factors_and_order(kb, evidence, values, names)
    maximised = set(names)
    choices: list[tuple[tuple[str, ...], np.ndarray]] = []  # a scope, and its first variable's best value by the rest

    def remove_first(joined: Factor, bucket: list[Factor]) -> Factor:
        if joined.scope[0] not in maximised:
            return joined.sum_out_first()
        maximum, best = joined.max_out_first()
        choices.append((joined.scope, best))
        return maximum

    log_peak = product(eliminate(factors, order, remove_first), ()).table
    log_total = product(eliminate(factors, order), ()).table
    for (name, *later), best in reversed(choices):
        values[name] = int(best[tuple(values[other] for other in later)])
    return {name: values[name] for name in names}, min(float(np.exp(log_peak - log_total)), 1.0)


def _factors_and_order(
    kb: RuleBase, evidence: Evidence, certain: Mapping[str, int], names: Sequence[str]
) -> tuple[list[Factor], list[str]]:
    """The factors that bear on these variables, and an order of elimination that takes these last."""
    requisite = sorted(relevance(kb.parents, names, evidence, certain).requisite)
    if count_extra_arrows(kb, requisite) > _MOST_EXTRA_ARROWS:
        raise TooLarge
    lazy = [factor for name in requisite for factor in factorise(kb, name, certain)]
    sizes = variable_sizes(lazy)
    order = list(elimination_order([factor.scope for factor in lazy], sizes, _MOST_CELLS, last=set(names)))
    factors = [Factor(factor.scope, log(factor.table)) for factor in lazy]
    factors += [Factor((name,), log(likelihood)) for name, likelihood in evidence.items() if name in sizes]
    return factors, order
