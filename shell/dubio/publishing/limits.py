"""How much of a dialogue is worked out. The limit counts work, not seconds, so the same base gives the same page."""

from dubio.consultation.snapshot import Snapshot
from dubio.model.rulebase import RuleBase
from dubio.model.tables import DenseTable
from dubio.reasoners.problem import Problem

# The unit of work is one state of a small base.
_USUAL_WORK = 16_000
_SMALL_BASE = 200  # variables and rules
_CELLS_PER_RULE = 100  # of tables, which count as one rule
_GROWTH = 1.5  # the power of a larger base's size by which the work of a state grows
_SAMPLING = 30  # times the work of a state with exact probabilities
_COMPILING = 3  # times the work of a state, for one whose base a repair, a step or an answer has changed
_MOST_SUPPOSING = 10  # times the work of a state, under a leader that supposes answers to know when to stop
_MOVE = 0.005


class Budget:
    """The work that may go into a page: so many `states` if the user has chosen a number, or else the usual amount."""

    def __init__(self, kb: RuleBase, states: int | None = None) -> None:
        self.chosen = states is not None
        self._allowed = states or _USUAL_WORK
        self._first_guess = 1.0 if self.chosen else _work_by_size(kb)
        self._spent = 0.0
        self._worked = 0

    def spend(self, work: float) -> None:
        """Counts one state, which has taken this much work."""
        self._worked += 1
        self._spent += 1 if self.chosen else work

    def states(self, share: float = 1.0) -> int:
        """How many states this share of the budget pays for in all, if the rest are like those so far."""
        return int(share * self._allowed / (self._spent / self._worked if self._worked else self._first_guess))

    def states_left(self, share: float = 1.0) -> int:
        return max(self.states(share) - self._worked, 0)


def work_of(snapshot: Snapshot, base: RuleBase, moves: int) -> float:
    """The work that a state has taken."""
    work = _work_by_size(base)
    if _is_sampled(snapshot):
        work *= _SAMPLING
    if snapshot.lead != "bayes":
        work *= min(1 + len(snapshot.questions()), _MOST_SUPPOSING)
    if snapshot.kb is not base:
        work *= _COMPILING
    return work + _MOVE * moves


def _work_by_size(kb: RuleBase) -> float:
    cells = sum(variable.table.p.size for variable in kb.variables.values() if isinstance(variable.table, DenseTable))
    size = len(kb.variables) + len(kb.rules) + cells / _CELLS_PER_RULE
    return float(max(size / _SMALL_BASE, 1.0) ** _GROWTH)


def _is_sampled(snapshot: Snapshot) -> bool:
    try:
        return not snapshot.exact
    except Problem:
        return False
