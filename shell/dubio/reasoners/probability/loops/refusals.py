"""Loops that get no probabilities, and the beliefs that are lost with them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.engine import Evidence
from dubio.reasoners.probability.loops.helpers import MOST_RULES
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.wording import cycle_text, listing

MOST_VALUES = 1_000  # of a variable that is copied, since the table of a copy has their square
_UNKNOWN = "\0unknown"  # stands for the distributions that the refused loops lack


class Obstacle(Enum):
    """Why a loop gets no probabilities."""

    NEGATION = "runs through a negation"
    TABLE = "runs through a table"
    SIZE = f"unfolds into over {MOST_RULES:,} rules"
    VALUES = f"has a variable of over {MOST_VALUES:,} values"


class Refusal(NamedTuple):
    """A loop that gets no probabilities."""

    variables: Sequence[str]
    cycle: Sequence[str]  # some of them that show the obstacle. Each leads to the next, and the last to the first
    obstacle: Obstacle

    def __str__(self) -> str:
        return f"the cycle {cycle_text(self.cycle)} {self.obstacle.value}"


class Losses:
    """Finds the beliefs that would differ if the refused loops had one distribution or another.

    Each such loop is drawn as one unknown cause of all its variables, and d-separation does the rest. So an answer
    below a loop costs the beliefs in what feeds the loop, and an answer between a loop and a belief restores that.
    """

    def __init__(self, kb: RuleBase, refusals: Sequence[Refusal], loops: Iterable[Sequence[str]]) -> None:
        self._kb = kb
        self._refusals = refusals
        self._loops = list(loops)
        self.any_refused = bool(refusals)

    def given(self, evidence: Evidence) -> Collection[str]:
        """The variables that have no probabilities, given this evidence."""
        return self._lost(self._refusals, self._below, evidence)

    def require_probability(self, evidence: Evidence) -> None:
        """Raises `Problem` if the evidence itself has no probability."""
        if answered := [name for name in evidence if name in self._below]:
            raise Problem(self.explanation(answered, {}))

    def explanation(self, names: Sequence[str], evidence: Evidence) -> str:
        """A sentence on why these variables have no probabilities, which names a loop that is to blame."""
        kb = self._kb
        for refusal in self._refusals:
            below = reachable(kb.children, refusal.variables)
            if names[0] in below or names[0] in self._lost([refusal], below, evidence):
                break
        titles = listing((kb.variables[name].title for name in names), "or", most=3)
        sentence = f"There is no probability for {titles}, since {refusal}"
        if names[0] in below:
            return f"{sentence}."
        answered = listing((kb.variables[name].title for name in evidence if name in below), most=3)
        return f"{sentence}, and so the answer on {answered} cannot be weighed."

    @cached_property
    def _below(self) -> set[str]:
        return reachable(self._kb.children, (name for refusal in self._refusals for name in refusal.variables))

    @cached_property
    def _parents(self) -> Mapping[str, Sequence[str]]:
        """The graph in which each loop is one hidden cause of its variables, and has all their other parents."""
        parents = {**self._kb.parents, _UNKNOWN: ()}
        for loop in self._loops:
            outside = {parent for name in loop for parent in parents[name]}.difference(loop)
            parents[_cause(loop)] = tuple(outside)
            parents.update(dict.fromkeys(loop, (_cause(loop),)))
        return parents

    def _lost(self, refusals: Sequence[Refusal], below: set[str], evidence: Evidence) -> set[str]:
        if below.isdisjoint(evidence):
            return below
        certain = certain_values(evidence)
        # The weight of a hedge, and a calibration, are set by a probability before any answer.
        resting = [name for name in evidence if name not in certain]
        if self._kb.calibration:
            resting.append(self._kb.calibration.hypothesis)
        parents = dict(self._parents)
        for name in (*(_cause(refusal.variables) for refusal in refusals), *below.intersection(resting)):
            parents[name] = (*parents[name], _UNKNOWN)
        return relevance(parents, [_UNKNOWN], evidence, certain, self._kb.variables).connected


def _cause(loop: Sequence[str]) -> str:
    return f"{loop[0]}\0loop"
