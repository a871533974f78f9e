"""A theory without its answers, indexed once so that each set of answers is quick to propagate.

The facts and assumptions join the variables into components. Where a component has only facts of at most two yes/no
literals (*binary facts*), unit propagation finds every literal that follows, once the failed literals are denied. The
variables of any other component *need case analysis*.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dubio.reasoners.default.bitsets import bits
from dubio.reasoners.default.clauses import (
    YES_OR_NO,
    Clause,
    Domains,
    Formula,
    Lit,
    TrialDomains,
    by_variable,
    connected_variables,
)
from dubio.reasoners.default.first_layer import variables_read
from dubio.reasoners.default.reiter import Default, InconsistentFacts
from dubio.reasoners.default.roots import Root
from dubio.reasoners.default.subtheories import is_supernormal
from dubio.reasoners.default.translate import AnnotatedTheory
from dubio.support.graphs import strong_components

_Triggers = dict[int, list[tuple[int, int]]]  # by variable: each of its masks in a prerequisite, with that default


class PropagatedAnswers(NamedTuple):
    """What follows from the facts and some certain answers. Defaults go by number, and blocked ones are left out."""

    answers: frozenset[Lit]
    domains: Domains
    prerequisite_free: list[int]
    applicable: dict[
        tuple[tuple[Formula, ...], Lit], int
    ]  # those whose prerequisite holds, by exceptions and consequent


class IndexedTheory:
    """A theory without answers, indexed so that simplifying it costs only as much as the answers reach.

    It takes over from an `earlier` index of the same variables whatever has not changed.
    """

    def __init__(
        self, source: AnnotatedTheory, full_domains: Sequence[int], earlier: IndexedTheory | None = None
    ) -> None:
        self.source = source
        self.full_domains = full_domains
        facts = [clause for clause, _ in source.facts]
        assumptions = [clause for clause, _ in source.assumptions]
        self.facts_by_variable = by_variable(facts)
        components = connected_variables(facts + assumptions)
        self._component_of = {variable: n for n, variables in enumerate(components) for variable in variables}
        hard = assumptions + [fact for fact in facts if not self._is_binary(fact)]
        hard_components = {self._component_of[clause[0][0]] for clause in hard if clause}
        self.needs_case_analysis = {variable for n in hard_components for variable in components[n]}
        self.facts_needing_cases = [fact for fact in facts if fact and fact[0][0] in self.needs_case_analysis]

        self._domains = Domains(full_domains)
        self._consistent = self._propagate_facts(facts)

        self.defaults = [default for default, _ in source.defaults]
        if earlier and earlier.source.defaults == source.defaults:
            self._triggers: _Triggers = earlier._triggers
            self._read: dict[int, set[int]] = earlier._read
        else:
            self._triggers = _triggers(self.defaults)
            self._read = variables_read(self.defaults, full_domains)
        self.first_layer = self._find_first_layer(components)
        if len(self.facts_needing_cases) < len(facts):
            self.defaults = list(map(self._without_implied_prerequisites, self.defaults))
        self.prerequisite_free = [number for number, default in enumerate(self.defaults) if not default.prerequisite]

        read = [components[n] for n in sorted(hard_components) if not self._triggers.keys().isdisjoint(components[n])]
        # Each root goes by its first variable.
        self.roots: dict[int, Root] = self._find_roots(read, earlier.roots if earlier else {})
        self.root_of = {variable: first for first, root in self.roots.items() for variable in root.variables}

        nothing = PropagatedAnswers(frozenset(), self._domains, self.prerequisite_free, {})
        self._unanswered = self._carry_on(nothing, frozenset(), self._domains, self._domains)
        self._latest = self._unanswered

    def propagate_answers(self, answers: frozenset[Lit]) -> PropagatedAnswers:
        """Propagates certain answers, carrying on from the latest call if none of its answers was taken back."""
        if not self._consistent:
            raise InconsistentFacts
        before = self._latest if self._latest.answers <= answers else self._unanswered
        domains = Domains(self.full_domains, before.domains)
        narrowed = domains.propagate(answers - before.answers, self.facts_by_variable)
        if narrowed is None:
            raise InconsistentFacts
        self._latest = self._carry_on(before, answers, domains, narrowed)
        return self._latest

    def triggered_by(self, variables: Iterable[int], left: Mapping[int, int]) -> list[int]:
        """The defaults with a literal in their prerequisite that holds of the values `left` to one of the variables."""
        triggers = self._triggers
        return [number for v in variables if v in triggers for mask, number in triggers[v] if not left[v] & ~mask]

    def _carry_on(
        self, before: PropagatedAnswers, answers: frozenset[Lit], domains: Domains, narrowed: Iterable[int]
    ) -> PropagatedAnswers:
        """Finds which defaults are applicable, once these variables have been narrowed."""
        applicable = {key: number for key, number in before.applicable.items() if not domains.entail_any(key[0])}
        for number in dict.fromkeys(self.triggered_by(narrowed, domains)):
            prerequisite, exceptions, consequent = self.defaults[number]
            if prerequisite and domains.entail(prerequisite) and not domains.entail_any(exceptions):
                earliest = applicable.setdefault((exceptions, consequent), number)
                if number < earliest:  # the first in the file is kept, so that the order of answering cannot matter
                    applicable[exceptions, consequent] = number
        unblocked = [number for number in before.prerequisite_free if not domains.entail_any(self.defaults[number][1])]
        return PropagatedAnswers(answers, domains, unblocked, applicable)

    def _find_first_layer(self, components: Sequence[Sequence[int]]) -> set[int]:
        """The variables in no clause whose defaults read nothing that a default or an assumption could bear on."""
        concluded = self._read.keys()
        unsettled = self.needs_case_analysis.union(concluded, *(c for c in components if not concluded.isdisjoint(c)))
        return {v for v, read in self._read.items() if v not in self._component_of and read.isdisjoint(unsettled)}

    def _find_roots(self, components: Sequence[Sequence[int]], earlier: Mapping[int, Root]) -> dict[int, Root]:
        """Those of the components that have only supernormal defaults. An earlier root that is the same is kept."""
        first_of = {variable: variables[0] for variables in components for variable in variables}
        shares = {variables[0]: AnnotatedTheory() for variables in components}
        if not shares:
            return {}
        for entry in self.source.defaults:
            default, _ = entry
            if (first := first_of.get(default.consequent[0])) in shares:
                if is_supernormal(default, self.full_domains):
                    shares[first].defaults.append(entry)
                else:
                    del shares[first]
        for clause, source in self.source.facts:
            if clause and (first := first_of.get(clause[0][0])) in shares:
                shares[first].facts.append((clause, source))
        for clause, origin in self.source.assumptions:
            if clause and (first := first_of.get(clause[0][0])) in shares:
                shares[first].assumptions.append((clause, origin))
        unchanged = {first: root for first, root in earlier.items() if root.theory == shares.get(first)}
        return {
            first: unchanged.get(first) or Root(variables, shares[first], self.full_domains)
            for variables in components
            if (first := variables[0]) in shares
        }

    def binary_facts_imply(self, clause: Clause) -> bool:
        """Whether the binary facts imply a clause through two of its literals, as `a implies b` does `not a or b`."""
        if len(clause) < 2:
            return False
        denial = [(v, ~mask) for v, mask in clause if v in self._component_of and v not in self.needs_case_analysis]
        two_are_connected = len({self._component_of[variable] for variable, _ in denial}) < len(denial)
        return two_are_connected and self._consequences(denial) is None

    def _is_binary(self, fact: Clause) -> bool:
        if len(fact) == 2:
            return all(self.full_domains[variable] == YES_OR_NO for variable, _ in fact)
        return len(fact) < 2

    def _without_implied_prerequisites(self, default: Default) -> Default:
        if not any(map(self.binary_facts_imply, default.prerequisite)):
            return default
        return default._replace(prerequisite=tuple(c for c in default.prerequisite if not self.binary_facts_imply(c)))

    def _consequences(self, lits: Sequence[Lit]) -> list[Lit] | None:
        """What unit propagation would derive from the literals, or None if they conflict with the facts."""
        trial = TrialDomains(self._domains)
        if trial.propagate(lits, self.facts_by_variable) is None:
            return None
        return list(trial.items())

    def _propagate_facts(self, facts: Sequence[Clause]) -> bool:
        """Narrows the domains by the facts alone. False if that shows them to be inconsistent."""
        if () in facts:
            return False
        units = [fact[0] for fact in facts if len(fact) == 1]
        if self._domains.propagate(units, self.facts_by_variable) is None:
            return False
        return self._deny_failed_literals([fact for fact in facts if fact[0][0] not in self.needs_case_analysis])

    def _deny_failed_literals(self, binary_facts: Sequence[Clause]) -> bool:
        """Denies each literal from which unit propagation reaches a conflict. False if its denial does too."""
        pairs = [left for fact in binary_facts if (left := self._domains.restrict(fact))]
        # No literal of a value can fail if giving every variable that value satisfies the facts, as in a hierarchy.
        may_fail = [bit for bit in bits(YES_OR_NO) if any(a != bit and b != bit for (_, a), (_, b) in pairs)]
        if not may_fail:
            return True
        implications: dict[Lit, list[Lit]] = {}
        for pair in pairs:
            for (variable, mask), other in (pair, pair[::-1]):
                implications.setdefault((variable, YES_OR_NO ^ mask), []).append(other)
        # Literals are tried before those that they imply, since all that a harmless one implies is harmless.
        harmless: set[Lit] = set()
        for equivalent in reversed(list(strong_components(implications))):
            variable, bit = equivalent[0]
            if bit not in may_fail or (variable, bit) in harmless:
                continue
            if (consequences := self._consequences([(variable, bit)])) is not None:
                harmless.update(consequences)
            elif self._domains.propagate([(variable, ~bit)], self.facts_by_variable) is None:
                return False
        return True


def _triggers(defaults: Sequence[Default]) -> _Triggers:
    triggers: _Triggers = {}
    for number, default in enumerate(defaults):
        for clause in default.prerequisite:
            for variable, mask in clause:
                triggers.setdefault(variable, []).append((mask, number))
    return triggers
