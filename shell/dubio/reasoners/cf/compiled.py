"""A rule base as the certainty-factor engines read it, worked out once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from weakref import WeakValueDictionary

from dubio.model.conditions import variables_in
from dubio.model.rules import Rule
from dubio.model.self_reference import in_stages
from dubio.reasoners.cf.calculus import Weights, strength_weight, threshold_weight
from dubio.reasoners.cf.derived import DerivedRules
from dubio.reasoners.context import Context
from dubio.support.graphs import strong_components


@dataclass(frozen=True, slots=True)
class CompiledRule:
    """A `then` rule, with what each use of it would otherwise work out again."""

    rule: Rule
    strength: float  # as a weight, negative against the value
    premise_variables: tuple[str, ...]


class CompiledBase:
    """The `then` rules indexed by their conclusions, and the derived rules. It holds no answers."""

    def __init__(self, context: Context) -> None:
        self.kb = context.kb
        self.threshold = threshold_weight(self.kb.cf_threshold)
        self.derived = DerivedRules(context)
        self.then_rules = self.derived.then_rules

    @cached_property
    def updated_by(self) -> Mapping[str, Sequence[CompiledRule]]:
        """EMYCIN's UPDATED-BY list: for each variable, the rules that conclude about it and do not read it."""
        first_stages = {name: stages[0] for name, stages in self.stages.items()}
        return {name: _compiled(rules) for name, rules in {**self.then_rules, **first_stages}.items()}

    @cached_property
    def stages(self) -> Mapping[str, Sequence[Sequence[Rule]]]:
        """For each variable that some of its own rules read, all its rules by stage."""
        parents = self.derived.then_parents
        return {name: in_stages(rules) for name, rules in self.then_rules.items() if name in parents[name]}

    @cached_property
    def later_stages(self) -> Mapping[str, Sequence[Sequence[CompiledRule]]]:
        """The `stages` after the first."""
        return {name: list(map(_compiled, stages[1:])) for name, stages in self.stages.items()}

    @cached_property
    def goals(self) -> Sequence[str]:
        """The variables that written or derived rules may conclude about: the hypotheses first, then in file order."""
        concluded = self.derived.wanted | self.then_rules.keys()
        return [name for name in dict.fromkeys((*self.kb.hypotheses, *self.kb.variables)) if name in concluded]

    @cached_property
    def no_news(self) -> dict[str, Weights]:
        """A weight of 0 for each value of each variable."""
        return {name: (0.0,) * len(variable.values) for name, variable in self.kb.variables.items()}

    @cached_property
    def depths(self) -> Mapping[str, int]:
        """The length of the longest chain of `then` rules to each variable.

        One is left out if it is on or after a cycle, or a variable that reads itself.
        """
        parents = self.derived.then_parents
        depths = {name: 0 for name, its_parents in parents.items() if not its_parents}

        def place(name: str) -> bool:
            deepest = 0
            for parent in parents[name]:
                if parent not in depths:
                    return False
                if depths[parent] > deepest:
                    deepest = depths[parent]
            depths[name] = deepest + 1
            return True

        # Only those that the file names before something that they read need sorting.
        early = {name: parents[name] for name in parents if name not in depths and not place(name)}
        for name in chain.from_iterable(strong_components(early)):
            if name in early:
                place(name)
        return depths


def _compiled(rules: Sequence[Rule]) -> list[CompiledRule]:
    return [CompiledRule(rule, strength_weight(rule), variables_in(rule.condition)) for rule in rules]


_IN_USE: WeakValueDictionary[Context, CompiledBase] = WeakValueDictionary()


def compile_base(context: Context) -> CompiledBase:
    """The compiled base for a context. While anyone holds it, others get the same one, and so derive no rule twice."""
    base = _IN_USE.get(context)
    if base is None:
        base = _IN_USE[context] = CompiledBase(context)
    return base
