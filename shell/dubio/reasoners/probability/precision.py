"""Whether a sample is precise enough to rank the leading hypotheses."""

import heapq

import numpy as np

from dubio.model.tables import Array
from dubio.model.variables import YES, Variable
from dubio.reasoners.probability.engine import Inference, Subnetwork

WIDEST_BAR = 0.02  # past this, slower exact inference is tried first
USELESS_BAR = 0.5  # from here, an interval may span everything from 0 to 1
_LEADERS = 5


def bar_of_leaders(component: Subnetwork, inference: Inference) -> float:
    """The widest error bar of the component's likeliest hypotheses. 0 if it has none."""
    variables = component.kb.variables
    names = [name for name in component.variables if variables[name].hypothesis]
    if not names:
        return 0.0
    marginals = dict(zip(names, inference.marginals(names), strict=True))
    errors = dict(zip(names, inference.errors(names), strict=True))
    in_doubt = [name for name in names if errors[name].any()]
    leaders = heapq.nlargest(_LEADERS, in_doubt, lambda name: _best_chance(variables[name], marginals[name]))
    return max((float(errors[name].max()) for name in leaders), default=0.0)


def _best_chance(variable: Variable, marginal: Array) -> float:
    """The probability of the likeliest value that could be a verdict."""
    if variable.yes_no:
        return float(marginal[YES])
    return float(np.max(marginal[: len(variable.listed)]))
