"""What an inference costs, judged from the base alone, and the budget from which the search for causes pays.

Counted work, unlike seconds, gives the same result on any machine. A unit is about a millisecond on a modest one.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from weakref import WeakKeyDictionary

from dubio.disagreement.causes import CauseLimits
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.engine import TooLarge
from dubio.reasoners.probability.exact.junction_tree.ordering import binary_tree
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.problem import Problem

_SAMPLING = 100.0  # the least that is charged for sampling
_WIDE = 25.0  # the most that is charged for tables, since the engines prune a base that is wider
_MULTIPLICATIONS = 100_000  # to a unit
_LARGE = 2000  # variables and rules, past which planning a junction tree would itself take a while
_COSTS: WeakKeyDictionary[ProbabilityModel, float] = WeakKeyDictionary()


class WorkBudget:
    """What is left of the limits. Each task is paid for once, however often it comes up."""

    def __init__(self, limits: CauseLimits, cost_of_inference: float) -> None:
        self._work = limits.work
        self._seconds = limits.seconds
        self._unwanted = limits.unwanted
        self._cost_of_inference = cost_of_inference
        self._deadline = inf
        self._paid: set[object] = set()

    @contextmanager
    def clock_running(self) -> Iterator[None]:
        """Only time within such a block counts, and not that between one cause being read and the next."""
        self._deadline = time.thread_time() + self._seconds
        try:
            yield
        finally:
            self._seconds = self._deadline - time.thread_time()

    def spend(self, task: object, inferences: float = 1.0) -> None:
        """Pays for a task that is worth so many inferences. Raises `Problem` once the budget has gone."""
        if task in self._paid:
            return
        if self._work < 0 or time.thread_time() > self._deadline or self._unwanted():
            raise Problem("Finding the cause would take too long.")
        self._paid.add(task)
        self._work -= inferences * self._cost_of_inference


def inference_cost(model: ProbabilityModel, posterior: Posterior | None = None) -> float:
    """The work of one exact inference, or of one like that behind `posterior`, which may have been sampled."""
    network = model.decomposition.unfolding.network
    size = len(network.variables) + len(network.rules)
    if model not in _COSTS:
        tables = _table_cost(network) if size <= _LARGE else 0.0
        _COSTS[model] = 0.2 + min(size, 200) / 50 + size / 5000 + tables
    if posterior is None or posterior.exact:
        return _COSTS[model]
    return _COSTS[model] + max(_SAMPLING, size / 15)


def _table_cost(network: RuleBase) -> float:
    """The work of the multiplications in a junction tree of the whole base."""
    sizes = {name: len(variable.values) for name, variable in network.variables.items()}
    leaves = [scope for name in sizes for scope in ({name, *network.parents[name]}, {name})]
    try:
        return min(binary_tree(leaves, sizes, _WIDE * _MULTIPLICATIONS).work / _MULTIPLICATIONS, _WIDE)
    except TooLarge:
        return _WIDE
