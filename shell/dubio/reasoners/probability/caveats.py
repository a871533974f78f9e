"""What a reader must know to take the probabilities rightly: priors that were assumed, and rules that clash."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from dubio.model.conditions import NEVER, Condition, all_of, any_of, variables_in
from dubio.model.rules import Rule
from dubio.model.self_reference import reads_own_variable
from dubio.model.value_sets import ValueSet, common_values
from dubio.reasoners.probability.cache import ComponentCache
from dubio.reasoners.probability.components import Component
from dubio.reasoners.probability.d_separation import certain_values, requisite_variables
from dubio.reasoners.probability.loops.helpers import owner
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.posterior import Posterior

_FEW_RULES = 12  # up to here, each rule is tested for its share in a clash


class StrictClash(NamedTuple):
    """Rules of strength 1 that between them may deny every value of their variable."""

    variable: str
    rules: Sequence[Rule]
    condition: Condition  # holds where they do


class _Relevant(NamedTuple):
    """For each variable with a caveat, whether the beliefs of one query depend on its distribution."""

    assumed: ComponentCache[str, bool]
    clashing: dict[str, bool]  # brought up to date along with that cache


class Caveats:
    """Finds the caveats on which the beliefs in some variables depend. The caller holds the model's lock."""

    def __init__(self, model: ProbabilityModel) -> None:
        self._model = model
        self._kb = model.kb
        self._assumed = frozenset(self._kb.assumed_priors)
        self._relevant = lru_cache(maxsize=3)(self._nothing_yet)
        self._with_caveats: dict[Component, tuple[list[str], list[str]]] = {}
        self._clashes: dict[str, StrictClash] = {}
        self._can_clash: dict[str, bool] = {}

    def on(self, posterior: Posterior, names: Sequence[str]) -> tuple[list[str], Iterator[StrictClash]]:
        """The variables whose priors were assumed, and the clashes that can still happen.

        Each clash takes an inference, which is put off until the iterator reaches it.
        """
        cache, clashing = self._relevant(tuple(names))
        for component in cache.stale(posterior.conditioning):
            own_assumed, own_clashing = self._caveats_in(component)
            requisite: set[str] = set()
            if own_assumed or own_clashing:
                requisite = self._requisite(posterior, component, cache.variables[component])
            cache.store(component, {name: name in requisite for name in own_assumed})
            for name in own_clashing:
                clashing[name] = name in requisite
        assumed = list(compress(cache.results, cache.results.values()))
        clashes = (self._clashes[name] for name in compress(clashing, clashing.values()))
        return assumed, (self._narrowed(posterior, clash) for clash in clashes if self._possible(posterior, clash))

    def clashes(self, posterior: Posterior, name: str) -> list[StrictClash]:
        """The clashes that can still happen, and on which the belief in one variable depends."""
        component = self._model.decomposition.component_of[name]
        _, clashing = self._caveats_in(component)
        if not clashing:
            return []
        requisite = self._requisite(posterior, component, [name])
        clashes = (self._clashes[other] for other in clashing if other in requisite)
        return [clash for clash in clashes if self._possible(posterior, clash)]

    def _requisite(self, posterior: Posterior, component: Component, names: Sequence[str]) -> set[str]:
        """The variables on whose distributions the beliefs in some variables of one component depend."""
        evidence = posterior.conditioned(component).evidence
        return set(map(owner, requisite_variables(component.kb.parents, names, evidence, certain_values(evidence))))

    def _nothing_yet(self, names: tuple[str, ...]) -> _Relevant:
        return _Relevant(ComponentCache(self._model.decomposition.by_component(names), {}), {})

    def _caveats_in(self, component: Component) -> tuple[list[str], list[str]]:
        """A component's variables that have assumed priors, and those whose strict rules may clash."""
        if component not in self._with_caveats:
            own = [name for name in component.variables if name in self._kb.variables]
            clashes = {name: clash for name in own if (clash := self._clash(name))}
            self._clashes.update(clashes)
            assumed = [name for name in own if name in self._assumed]
            self._with_caveats[component] = assumed, list(clashes)
        return self._with_caveats[component]

    def _clash(self, name: str) -> StrictClash | None:
        """The variable's strict rules, unless some value suits them all."""
        strict = [rule for rule in self._kb.own_rules(name) if rule.strength == 1 and not reads_own_variable(rule)]
        if not strict or common_values(rule.conclusion.values for rule in strict):
            return None
        if all(len(rule.conclusion.values) == 1 for rule in strict):
            bodies: dict[ValueSet, list[Condition]] = {}
            for rule in strict:
                bodies.setdefault(rule.conclusion.values, []).append(rule.body)
            return StrictClash(name, strict, _two_of([any_of(*own) for own in bodies.values()]))
        values = range(len(self._kb.variables[name].values))
        deniers = dict.fromkeys(tuple(r for r in strict if value not in r.conclusion.values) for value in values)
        return StrictClash(name, strict, all_of(*(any_of(*(rule.body for rule in rules)) for rules in deniers)))

    def _possible(self, posterior: Posterior, clash: StrictClash) -> bool:
        """Whether the rules can apply together. Those that never can are tested once, on the prior."""
        prior = self._model.given({})
        if prior.undefined and not {*prior.undefined, *posterior.undefined}.isdisjoint(variables_in(clash.condition)):
            return False
        if clash.variable not in self._can_clash:
            self._can_clash[clash.variable] = prior.probability(clash.condition) > 0 or not prior.exact
        return self._can_clash[clash.variable] and posterior.probability(clash.condition) != 0

    def _narrowed(self, posterior: Posterior, clash: StrictClash) -> StrictClash:
        """The clash with only the rules that can have a share in it, where they are few enough to test."""
        if not 2 < len(clash.rules) <= _FEW_RULES:
            return clash
        rules = [rule for rule in clash.rules if posterior.probability(all_of(rule.body, clash.condition)) > 0]
        return clash._replace(rules=rules)


def _two_of(conditions: Sequence[Condition]) -> Condition:
    """That two or more of the conditions hold. Halving keeps it short, where listing the pairs would not."""
    if len(conditions) < 2:
        return NEVER
    first, second = conditions[: len(conditions) // 2], conditions[len(conditions) // 2 :]
    return any_of(all_of(any_of(*first), any_of(*second)), _two_of(first), _two_of(second))
