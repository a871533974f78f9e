"""A connected component of the network, which hands each query to the first of its engines that takes it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from typing import TypeVar

import numpy as np

from dubio.model.calibration import Calibration
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.engine import (
    MOST_INHERITED_RULES,
    Declined,
    Engine,
    Evidence,
    Inference,
    QuestionBits,
    Subnetwork,
    TooLarge,
    ZeroProbability,
)
from dubio.reasoners.probability.engines import SAMPLING_METHODS, EngineOrder, exact_engines, fallbacks
from dubio.reasoners.probability.loops.helpers import is_helper
from dubio.reasoners.probability.precision import USELESS_BAR, WIDEST_BAR, bar_of_leaders
from dubio.reasoners.problem import Problem
from dubio.support.wording import listing

T = TypeVar("T")
_DIGITS = 12  # of bits. Past them lies rounding noise, which must not break ties
_MOST_ESTIMATES = 16  # sampled queries whose results are kept
_NO_CASES = "Too few sampled cases of {} fit the answers, which are impossible or very unlikely. Try the method 'auto'."
TOO_MUCH_INHERITED = (
    f"The kinds in this base inherit over {MOST_INHERITED_RULES:,} rules. That allows only exact inference, with the "
    "one variable that causes the findings as the hypothesis, and few answers that have kinds in common."
)
_REFUSALS = {
    "exact": "Exact inference on {} would take too long. The method 'auto' samples instead.",
    "auto": "Exact inference on {} would take too long, and too few sampled cases fit the answers. Take one back.",
}


class Component(Subnetwork):
    """Variables that arrows join to each other and to no others. Each engine is compiled when it is first needed."""

    def __init__(self, kb: RuleBase, variables: Sequence[str], method: str, engines: EngineOrder | None) -> None:
        super().__init__(kb, variables)
        self.method = method
        self._chosen_engines = engines
        self._compiled: dict[type[Engine], Engine | None] = {}

    def engines(self) -> Iterator[type[Engine]]:
        """The engines to try, in turn."""
        yield from self._first_engines
        if not self._chosen_engines:
            yield from fallbacks(self.method)

    @cached_property
    def _first_engines(self) -> EngineOrder:
        return self._chosen_engines or exact_engines(self.method, self)

    @cached_property
    def may_be_exact(self) -> bool:
        """Whether anything is tried before a sampler."""
        return next(self.engines()).exact

    @cached_property
    def prior(self) -> ConditionedComponent:
        """The component with no evidence."""
        return ConditionedComponent(self, {})

    @cached_property
    def calibration(self) -> Calibration | None:
        """The base's calibration, if its hypothesis lies in this component."""
        calibration = self.kb.calibration
        return calibration if calibration and calibration.hypothesis in self.variables else None

    def given(self, evidence: Evidence) -> ConditionedComponent:
        """The component given likelihoods whose largest entries are 1. Raises `ZeroProbability`."""
        return ConditionedComponent(self, evidence) if evidence else self.prior

    @cached_property
    def inherits_too_much(self) -> bool:
        """Whether it has part of a hierarchy whose inherited rules are too many to write out."""
        kb = self.kb
        return kb.inherited_rule_count > MOST_INHERITED_RULES and any(name in kb.hierarchy for name in self.variables)

    def compiled(self, engine: type[Engine]) -> Engine | None:
        """The engine, compiled for this component. None if it does not apply, or if the component is too large."""
        if engine not in self._compiled:
            compiled = None
            if not (engine.reads_inherited_rules and self.inherits_too_much) and engine.applies(self):
                with suppress(TooLarge):
                    compiled = engine(self)
            self._compiled[engine] = compiled
        return self._compiled[engine]


class ConditionedComponent:
    """A component given some evidence. It remembers what it was asked, and raises `Problem` if every engine declines.

    Each likelihood's largest entry must be 1, and `log_scale` is the logarithm of what was divided out to make it so.
    The evidence is not exact where a hedged answer's likelihood rests on a sampled prior.
    Making one raises `ZeroProbability` on evidence that cannot happen.
    """

    def __init__(
        self, component: Component, evidence: Evidence, log_scale: float = 0.0, exact_evidence: bool = True
    ) -> None:
        self.component = component
        self.evidence = evidence
        self.likelihoods = evidence  # what the engines get: the evidence, with any correction for calibration
        self.errors: dict[str, Array] = {}  # of the marginals that were approximate when last asked for
        self.exact = exact_evidence and component.may_be_exact  # turns False once a sampler has answered
        self.log_scale = log_scale
        self.exact_evidence = exact_evidence
        self._inferences: dict[type[Engine], Inference | None] = {}
        self._bars: dict[Inference, float] = {}
        self._marginals: dict[str, Array] = {}  # those that are exact
        self._estimates: dict[tuple[str, ...], tuple[dict[str, Array], dict[str, Array]]] = {}  # with errors, by query
        self._last_bits: tuple[object, QuestionBits] | None = None
        self.log_evidence = log_scale
        self.log_evidence_error = 0.0
        if evidence:
            log_evidence, inference = self._ask(lambda inference: inference.log_evidence)
            self.log_evidence += log_evidence
            self.log_evidence_error = inference.log_evidence_error

    @property
    def uncalibrated(self) -> ConditionedComponent:
        """The component as the rules alone have it, given the same evidence."""
        return self

    def weighted(self, likelihoods: Evidence) -> ConditionedComponent:
        """This distribution given these likelihoods too, which may have any scale. They count in full."""
        evidence = dict(self.likelihoods)
        log_scale = self.log_scale
        for name, likelihood in likelihoods.items():
            weights = np.asarray(likelihood, float) * evidence.get(name, 1.0)
            peak = weights.max()
            if peak == 0:
                raise ZeroProbability
            evidence[name] = weights / peak
            log_scale += math.log(peak)
        return ConditionedComponent(self.component, evidence, log_scale, self.exact_evidence)

    def without(self, name: str) -> ConditionedComponent:
        """The component with the evidence on one variable taken back. Its `log_evidence` is not to scale."""
        evidence = {other: weights for other, weights in self.evidence.items() if other != name}
        if not evidence:
            return self.component.prior
        return ConditionedComponent(self.component, evidence, 0.0, self.exact_evidence)

    def leave_one_out(self, variable: str, answers: Sequence[str]) -> dict[str, Array]:
        """P(variable | all answers but a), for each answer a. Empty if the engine has no short cut."""
        inference = next(self._each_inference(self.component.engines()), None)
        if inference is None or not self.exact_evidence:
            return {}
        return inference.leave_one_out(variable, answers)

    def marginal(self, name: str) -> Array:
        return self.marginals([name])[name]

    def marginals(self, names: Sequence[str]) -> dict[str, Array]:
        """P(variable | evidence), for each variable. Those that are approximate get an entry in `errors`.

        A query is sampled as a whole or not at all, so that no estimate depends on what was asked before.
        """
        query = tuple(names)
        missing = [name for name in names if name not in self._marginals]
        if missing and query not in self._estimates:
            asked = missing if self.exact_evidence else names
            found, inference = self._ask(lambda inference: inference.marginals(asked))
            if inference.exact and self.exact_evidence:
                self._marginals.update(_by_name(missing, found))
            else:
                if len(self._estimates) >= _MOST_ESTIMATES:
                    self._estimates.clear()
                errors = dict(zip(names, inference.errors(names), strict=True))
                self._estimates[query] = _by_name(names, inference.marginals(names)), errors
        if query in self._estimates:
            estimates, errors = self._estimates[query]
            self.errors.update(errors)
            return dict(estimates)
        for name in self.errors.keys() & names if self.errors else ():
            del self.errors[name]
        return {name: self._marginals[name] for name in names}

    def pairs(self, pivot: str, names: Sequence[str]) -> dict[str, Array]:
        """P(pivot, variable | evidence) for each variable, with a row for each of the pivot's values."""
        return self.pairs_and_exactness(pivot, names)[0]

    def pairs_and_exactness(self, pivot: str, names: Sequence[str]) -> tuple[dict[str, Array], bool]:
        """The same as `pairs`, and whether these are exact, whatever else has been sampled."""
        if not names:
            return {}, True
        found, inference = self._ask(lambda inference: inference.pairs(pivot, names))
        return dict(zip(names, found, strict=True)), inference.exact and self.exact_evidence

    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        """What each question would tell of the hypotheses."""
        key = questions, hypotheses, costs.tobytes()
        if self._last_bits is None or self._last_bits[0] != key:
            exact_before = self.exact
            found, _ = self._ask(lambda inference: inference.bits(questions, hypotheses, costs))
            self.exact = exact_before  # approximate bits carry their own flags
            bits = np.where(found.bits > 10.0**-_DIGITS, found.bits.round(_DIGITS), 0.0)
            self._last_bits = key, QuestionBits(bits, found.exact & self.exact_evidence)
        return self._last_bits[1]

    def _ask(self, query: Callable[[Inference], T]) -> tuple[T, Inference]:
        """The result from the first engine that does not decline the query, and the inference that gave it."""
        for inference in self._each_inference(self.component.engines()):
            try:
                result = query(inference)
            except Declined:
                continue
            self.exact = self.exact and inference.exact
            return result, inference
        if self.component.inherits_too_much:
            raise Problem(TOO_MUCH_INHERITED)
        refusal = _REFUSALS.get(self.component.method, _NO_CASES)
        raise Problem(refusal.format(listing(filterfalse(is_helper, self.component.variables), most=4)))

    def _each_inference(self, engines: Iterator[type[Engine]]) -> Iterator[Inference]:
        """The inference of each of these engines that takes the evidence. None is made before its turn comes.

        A sample too rough to rank the leading hypotheses gives way to any exact engine still to come, and one that
        tells nothing of them is dropped.
        """
        for engine in engines:
            inference = self._inference(engine)
            if inference is None:
                continue
            if inference.exact or self.component.method in SAMPLING_METHODS or self._bar(inference) <= WIDEST_BAR:
                yield inference
            elif self._bar(inference) < USELESS_BAR:
                later = list(engines)
                yield from self._each_inference(other for other in later if other.exact)
                yield inference
                yield from self._each_inference(other for other in later if not other.exact)

    def _inference(self, engine: type[Engine]) -> Inference | None:
        if engine not in self._inferences:
            compiled = self.component.compiled(engine)
            try:
                self._inferences[engine] = None if compiled is None else compiled.condition(self.likelihoods)
            except Declined:
                self._inferences[engine] = None
        return self._inferences[engine]

    def _bar(self, inference: Inference) -> float:
        if inference not in self._bars:
            self._bars[inference] = bar_of_leaders(self.component, inference)
        return self._bars[inference]


Conditioning = Mapping[Component, ConditionedComponent]  # of the components that have evidence


def _by_name(names: Sequence[str], marginals: Sequence[Array]) -> dict[str, Array]:
    """The marginals by their variables. The only value left is certain, whatever a sum of floats has lost."""
    return {name: np.sign(p) if np.count_nonzero(p) == 1 else p for name, p in zip(names, marginals, strict=True)}
