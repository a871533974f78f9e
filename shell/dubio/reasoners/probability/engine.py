"""What the probability model asks of an inference engine. `engines.py` lists the engines, in the order of trying."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Mask

Evidence = Mapping[str, Array]  # a likelihood for each of a variable's values; one-hot for a certain answer

MOST_INHERITED_RULES = 200_000  # that can be written out one by one, as nearly every engine needs


class Declined(Exception):
    """This engine does not take this evidence or this query, so the next engine gets it."""


class TooLarge(Declined):
    """By an estimate made before allocating, the work would not finish in reasonable time or memory."""


class ZeroProbability(Exception):
    """The evidence cannot happen."""


@dataclass(eq=False)
class Subnetwork:
    """Some variables of a rule base that include all their parents, each after its parents."""

    kb: RuleBase
    variables: Sequence[str]


def count_extra_arrows(kb: RuleBase, variables: Iterable[str]) -> int:
    """Arrows less variables: about how many must go to leave a connected network with no undirected cycle."""
    return sum(len(kb.parents[name]) - 1 for name in variables)


class QuestionBits(NamedTuple):
    """For each question, the sum of its mutual information with each hypothesis, and whether that is exact."""

    bits: Array
    exact: Mask

    @classmethod
    def all_exact(cls, bits: Array) -> "QuestionBits":
        return cls(bits, np.ones(len(bits), bool))


class Inference(ABC):
    """A subnetwork's distribution given some evidence. Any query may raise `Declined`."""

    exact: ClassVar[bool] = True
    log_evidence: float  # the natural logarithm of the expected product of the likelihoods
    log_evidence_error: float = 0.0  # half its 95% interval

    @abstractmethod
    def marginals(self, variables: Sequence[str]) -> Sequence[Array]:
        """P(variable | evidence), for each variable."""

    @abstractmethod
    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        """P(pivot, variable | evidence) for each variable, with a row for each of the pivot's values."""

    @abstractmethod
    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        """What each question would tell. An engine that scores only a shortlist exactly picks it by bits over cost."""

    def errors(self, variables: Sequence[str]) -> Sequence[Array]:
        """Half the 95% interval of each marginal, which is 0 for an exact engine."""
        return [np.zeros_like(marginal) for marginal in self.marginals(variables)]

    def leave_one_out(self, variable: str, answers: Sequence[str]) -> dict[str, Array]:
        """P(variable | all answers but a), for each answer a. Empty if the engine has no short cut."""
        return {}


class Engine(ABC):
    """A way of inference, compiled for one component of the network and then conditioned on many sets of evidence."""

    exact: ClassVar[bool] = True
    reads_inherited_rules: ClassVar[bool] = True  # one by one, which limits how many there may be

    @classmethod
    def applies(cls, component: Subnetwork) -> bool:
        """Whether the component has the shape that this engine needs, whatever its size."""
        return True

    @abstractmethod
    def __init__(self, component: Subnetwork) -> None:
        """Compiles a component to which the engine applies. May raise `TooLarge`."""

    @abstractmethod
    def condition(self, evidence: Evidence) -> Inference:
        """Takes evidence in which each likelihood's largest entry is 1. May raise `Declined` or `ZeroProbability`."""
