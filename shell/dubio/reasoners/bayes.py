"""The `bayes` reasoner: each value's probability, with the rules read as a Bayesian network.

`probability/cpd.py` says what the rules mean. This file turns a posterior into a verdict and its notes.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from dubio.model.answers import Answers
from dubio.model.conditions import all_of, any_of
from dubio.model.document import Block, Outline, Paragraph
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.model.variables import YES, Variable
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.context import Context
from dubio.reasoners.probability.cache import ComponentCache
from dubio.reasoners.probability.caveats import Caveats, StrictClash
from dubio.reasoners.probability.explain_rule import rule_items
from dubio.reasoners.probability.explain_weights import titles, weight_blocks
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.probability.weights import weights_of_evidence
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner, Verdict
from dubio.support.wording import listing, precise_percent

_MOST_CLASHES = 3  # that get a note each
_MOST_ASSUMED = 5  # priors that a note names
_WEIGHING_SECONDS = 1.5
_ByValue = dict[str, float]


class Bayes(Reasoner):
    """Beliefs as posterior probabilities, explained by the answers' weights of evidence."""

    title = "Probability"
    scale = Scale.PROBABILITY
    position = 10
    temporal = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.model = context.probabilities
        self._caveats = Caveats(self.model)
        self._cache = lru_cache(maxsize=3)(self._new_cache)

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        posterior = self.model.given(answers)
        defined = posterior.defined(variables)
        with self.model.lock:
            beliefs, errors = self._beliefs_and_errors(posterior, defined)
            assumed, clashes = self._caveats.on(posterior, defined)
            notes = self._clash_notes(clashes)
        if assumed and not errors and all(1 in by_value.values() for by_value in beliefs.values()):
            assumed = [name for name in assumed if 0 in self.kb.prior(name)]  # no other prior bears on a certainty
        if assumed:
            notes.append(self._assumed_note(assumed))
        if self.kb.calibration:
            notes.append(f"Calibrated: {self.kb.calibration.effect}.")
        if len(defined) < len(variables):
            notes.insert(0, posterior.why_undefined([name for name in variables if name not in beliefs]))
            beliefs = {name: beliefs.get(name, {}) for name in variables}
        return Verdict(beliefs, notes, errors or None, {"exact": not errors})

    def fallback(self, answers: Answers, variable: str, value: int) -> float:
        """The probability that the variable has the value while strict rules on which it depends clash."""
        posterior = self.model.given(answers)
        with self.model.lock:
            clashes = [clash.condition for clash in self._caveats.clashes(posterior, variable)]
        if not clashes:
            return 0.0
        return posterior.probability(all_of(self.kb.variables[variable].literal(value), any_of(*clashes)))

    def explain(self, answers: Answers, variable: str, value: int) -> Sequence[Block]:
        try:
            verdict = self.verdict(answers, [variable])
            weights = weights_of_evidence(self.model, answers, variable, value, _WEIGHING_SECONDS)
        except Problem as problem:
            blocks = [Paragraph(str(problem))]
            if problem.withdraw:
                ways_out = [titles(self.kb, way) for way in problem.withdraw]
                blocks.append(Paragraph(f"Take back {listing(ways_out, 'or')}."))
            return blocks
        subject = self.kb.variables[variable]
        word = subject.values[value]
        summary = f"The probability of {subject.describe(value)} is {_belief_text(verdict, variable, word)}."
        if weights.weighed or weights.unweighed:
            with suppress(Problem):  # answers may bring within reach what was too hard without them
                summary += f" Before any answer it was {_belief_text(self.verdict({}, [variable]), variable, word)}."
            summary += self._uncalibrated_text(answers, variable, value)
        return [Paragraph(summary), *weight_blocks(self.kb, answers, weights), *map(Paragraph, verdict.notes)]

    def explain_rule(self, answers: Answers, rules: Sequence[Rule]) -> Sequence[Block]:
        return [Outline(list(rule_items(self.context.whole_kb, self.model.given(answers), answers, rules)))]

    def _uncalibrated_text(self, answers: Answers, variable: str, value: int) -> str:
        """A sentence on what the rules alone would give, where the base is calibrated."""
        if self.kb.calibration is None:
            return ""
        raw = self.model.given(answers).uncalibrated()
        belief = precise_percent(float(raw.marginals([variable])[variable][value]), exact=raw.exact)
        return f" With every answer at its full weight it would be {belief}; the weights shown are the calibrated ones."

    def _new_cache(self, names: tuple[str, ...]) -> ComponentCache[str, _ByValue]:
        return ComponentCache(self.model.decomposition.by_component(names), {name: {} for name in names})

    def _beliefs_and_errors(
        self, posterior: Posterior, variables: Sequence[str]
    ) -> tuple[dict[str, _ByValue], dict[str, _ByValue]]:
        """The belief in each value of each variable, and the error bars of those that are approximate."""
        cache = self._cache(tuple(variables))
        errors: dict[str, _ByValue] = {}
        for component in cache.stale(posterior.conditioning):
            conditioned = posterior.conditioned(component)
            names = cache.variables[component]
            beliefs = {name: self._by_value(name, p) for name, p in conditioned.marginals(names).items()}
            approximate = [name for name in names if name in conditioned.errors]
            for name in approximate:
                errors[name] = self._by_value(name, conditioned.errors[name])
            cache.store(component, beliefs, keep=not approximate)
        return dict(cache.results), errors

    def _by_value(self, name: str, numbers: Array) -> _ByValue:
        return dict(zip(self.kb.variables[name].values, numbers.tolist(), strict=True))

    def _clash_notes(self, clashes: Iterator[StrictClash]) -> list[str]:
        notes = []
        for clash in islice(clashes, _MOST_CLASHES):
            rules = listing(dict.fromkeys(rule.id for rule in clash.rules))
            title = self.kb.variables[clash.variable].title
            notes.append(f"Rules {rules} have strength 1 and clash. Where they do, {title} follows its prior.")
        if next(clashes, None) is not None:
            notes.append("More rules of strength 1 clash.")
        return notes

    def _assumed_note(self, assumed: Sequence[str]) -> str:
        shown = []
        for name in assumed[:_MOST_ASSUMED]:
            variable = self.kb.variables[name]
            shown.append(f"{variable.title} ({_prior_text(variable, self.kb.prior(name))})")
        if len(assumed) > _MOST_ASSUMED:
            shown.append(f"{len(assumed) - _MOST_ASSUMED:,} more")
        return f"Assumed {'prior' if len(shown) == 1 else 'priors'}: {listing(shown)}."


def _prior_text(variable: Variable, prior: Sequence[float]) -> str:
    """An assumed prior in a word or a number."""
    if variable.yes_no:
        return f"{prior[YES]:g}"
    return variable.values[prior.index(1)] if 1 in prior else "even"


def _belief_text(verdict: Verdict, variable: str, value: str) -> str:
    """One probability, with its error bar if it has one."""
    belief = verdict.beliefs[variable][value]
    assert isinstance(belief, float)
    if verdict.errors and variable in verdict.errors:
        return precise_percent(belief, exact=False, error=verdict.errors[variable][value])
    return precise_percent(belief)
