"""What backward chaining starts from: the answers, and what the rules derived from them contribute."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from dubio.model.answers import Answer, Answers, changed
from dubio.model.variables import NO, YES
from dubio.reasoners.cf.arrays import MANY_VALUES, combine_rows, multiply_each
from dubio.reasoners.cf.calculus import Weights, answer_weights, combine, multiply
from dubio.reasoners.cf.compiled import CompiledBase
from dubio.reasoners.cf.derived import Derivation, PerValue
from dubio.reasoners.implied import counted_answers, implied_answers, newly_implied

_CERTAIN = {Answer.certain(YES).certainties: (inf, -inf), Answer.certain(NO).certainties: (-inf, inf)}


class _Source(NamedTuple):
    """An answered value that is above the threshold, so that the rules derived from it fire."""

    value: int
    weight: float
    derivation: Derivation


class WeightedAnswers:
    """The answers as weights, with a running total of their derived rules for each variable.

    A derived rule reads only an answer, so it is fired once, when that answer comes. The totals never depend on the
    order of the answers. What an answer settles through `is_a` counts as answered, and derives no rule.
    """

    def __init__(self, base: CompiledBase) -> None:
        self.answered: dict[str, Weights] = {}  # with those that are implied, and without those that are `unknown`
        # By the variable concluded about, and then by the answered value: the contribution to each of its values.
        self.contributions: dict[str, dict[tuple[str, int], PerValue]] = {}
        self.implied: dict[str, Answer] = {}  # what other answers settle; replaced, and never altered
        self._kb = base.kb
        self._derived = base.derived
        self._threshold = base.threshold
        self._answers: dict[str, Answer] = {}  # without those that others settle
        self._given: Answers = {}  # with them
        self._sources: dict[str, list[_Source]] = {}
        self._totals: dict[str, list[float]] = {}
        self._postponed: set[str] = set()  # answers left without rules, since all their targets were answered too
        self._sampled: set[str] = set()  # answers whose rules are approximate

    def update(self, answers: Answers) -> set[str]:
        """Moves on to these answers, and returns the variables whose answer or derived total may have changed.

        Raises `Problem`, and alters nothing, if a rule cannot be derived.
        """
        implied, settled = self._implications(answers)
        counted = counted_answers(answers, implied) if implied else dict(answers)
        known = counted | implied if implied else counted
        resumed = [name for name in self._postponed if self._has_open_target(name, known)]
        weights = {name: self._weights(name, counted) for name in (*changed(self._answers, counted), *resumed)}
        sources = {name: self._derive(name, its_weights, known) for name, its_weights in weights.items()}
        touched = set(weights)
        for name in weights:
            touched.update(self._withdraw(name))
        touched |= self._settle(implied, settled)
        for name, its_weights in weights.items():
            if its_weights is not None:
                self.answered[name] = its_weights
                touched.update(self._fire(name, sources[name]))
                if self._derived.targets(name) and not self._has_open_target(name, known):
                    self._postponed.add(name)
        for name in touched:
            self._totals.pop(name, None)
        self._answers = counted
        self._given = dict(answers) if implied else counted
        return touched

    def derived_totals(self, name: str) -> Sequence[float]:
        """The combined weight that derived rules give each value of a variable, or only yes of a yes/no one."""
        if name not in self._totals:
            self._totals[name] = self._combined(name)
        return self._totals[name]

    def derivations(self) -> list[Derivation]:
        """The derived rules that fire, in the file's order of the answered variables."""
        names = filter(self._sources.__contains__, self._kb.variables)
        return [source.derivation for name in names for source in self._sources[name]]

    @property
    def uses_derived_rules(self) -> bool:
        """Whether a derived rule fires for some variable that has no answer."""
        return any(map(self._fires_for_unanswered, self._sources))

    @property
    def exact(self) -> bool:
        """False if a rule derived from sampled probabilities fires for some variable that has no answer."""
        return not any(map(self._fires_for_unanswered, self._sampled))

    @property
    def underived(self) -> list[str]:
        """The answers that lack some derived rules, since a loop has no probabilities."""
        incomplete = (name for name, own in self._sources.items() if not own[0].derivation.complete)
        return sorted(filter(self._fires_for_unanswered, incomplete))

    def _fires_for_unanswered(self, source: str) -> bool:
        return any(name not in self.answered for name in self._derived.targets(source))

    def _combined(self, name: str) -> list[float]:
        variable, contributions = self._kb.variables[name], self.contributions[name]
        if len(variable.values) >= MANY_VALUES:
            rows = [contributions[source] for source in sorted(contributions)]  # so that their order moves no digit
            totals: list[float] = combine_rows(list(map(np.asarray, rows))).tolist()
            return totals
        by_value = zip(*contributions.values(), strict=True)
        return [combine(next(by_value))] if variable.yes_no else list(map(combine, by_value))

    def _implications(self, answers: Answers) -> tuple[dict[str, Answer], Answers]:
        """All that the answers imply, and the part of it that may be new. Raises `Problem` on a yes below a no."""
        if not self._kb.hierarchy:
            return {}, {}
        added = newly_implied(self._kb, answers, self._given, self.implied)
        if added is not None:
            return self.implied | added, added
        implied = implied_answers(self._kb, answers)
        return implied, implied

    def _settle(self, implied: dict[str, Answer], settled: Answers) -> set[str]:
        """Puts these implied answers in place of the last ones, and returns the variables that they may differ on."""
        freed = self.implied.keys() - implied.keys() if settled is implied else set()
        for name in freed:
            self.answered.pop(name, None)
        self.answered.update({name: _CERTAIN[answer.certainties] for name, answer in settled.items()})
        self.implied = implied
        return freed.union(settled)

    def _weights(self, name: str, answers: Answers) -> Weights | None:
        answer = answers.get(name)
        return None if answer is None or answer.unknown else answer_weights(self._kb.variables[name], answer)

    def _has_open_target(self, source: str, answers: Answers) -> bool:
        """Whether some rule derived from this variable would conclude about one that has no answer."""
        return any(name not in answers or answers[name].unknown for name in self._derived.targets(source))

    def _derive(self, name: str, weights: Weights | None, answers: Answers) -> list[_Source]:
        if weights is None or not self._has_open_target(name, answers):
            return []
        passing = [value for value, weight in enumerate(weights) if weight > self._threshold]
        return [_Source(value, weights[value], self._derived.derive(name, value)) for value in passing]

    def _withdraw(self, name: str) -> Iterator[str]:
        """Forgets an answer, and yields each variable that loses a contribution."""
        self.answered.pop(name, None)
        self._postponed.discard(name)
        self._sampled.discard(name)
        for source in self._sources.pop(name, ()):
            for target in source.derivation.updates:
                del self.contributions[target][name, source.value]
                if not self.contributions[target]:
                    del self.contributions[target]
            yield from source.derivation.updates

    def _fire(self, name: str, sources: list[_Source]) -> Iterator[str]:
        """Fires the rules derived from an answer, and yields each variable that gains a contribution."""
        for value, premise, derivation in sources:
            self._sources[name] = sources
            if not derivation.exact:
                self._sampled.add(name)
            for target, (_, _, weights) in derivation.updates.items():
                if not isinstance(weights, list):
                    weights = multiply_each(premise, weights)
                elif premise < inf:
                    weights = [multiply(premise, weight) for weight in weights]
                self.contributions.setdefault(target, {})[name, value] = weights
            yield from derivation.updates
