"""Default logic as Reiter (1980) defines it, for propositions.

A default  α : β₁, …, βₙ / w  reads "if α is believed, and each β is consistent with the beliefs, then believe w". A
default theory is a pair (D, W) of defaults and facts. For any set of formulas S, let Γ(S) be the smallest set such that

    D1  W ⊆ Γ(S)
    D2  Th(Γ(S)) = Γ(S), where Th is deductive closure
    D3  if  α : β₁, …, βₙ / w  is in D, α ∈ Γ(S) and no ¬β is in S, then w ∈ Γ(S)

E is an *extension* of the theory if Γ(E) = E. A theory may have one extension, several or none.

This file follows the definition to the letter, in exponential time. It solves the smallest theories, and every
solver in `solvers/` is tested against it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.bitsets import bits
from dubio.reasoners.default.clauses import FALSE, Clause, Formula, Lit, World, satisfies


class Default(NamedTuple):
    """α : β₁, …, βₙ / w. Each justification β is stored negated, since D3 asks only whether ¬β is believed."""

    prerequisite: Formula  # α
    exceptions: tuple[Formula, ...]  # each ¬β; there is at least one
    consequent: Lit  # w

    @property
    def conditions(self) -> list[Clause]:
        """The clauses of the prerequisite and of every exception."""
        return [clause for formula in (self.prerequisite, *self.exceptions) for clause in formula]


@dataclass(frozen=True)
class Theory:
    """A default theory (D, W) over variables that are numbered from 0."""

    domains: tuple[int, ...]  # the values that each variable can take
    defaults: tuple[Default, ...]  # D
    facts: Formula  # W


@dataclass(frozen=True)
class BeliefSet:
    """A deductively closed set of formulas, stored as its models: it contains what is true in all these worlds."""

    worlds: frozenset[World]

    def __contains__(self, formula: Formula) -> bool:
        return all(satisfies(world, clause) for world in self.worlds for clause in formula)

    def adding(self, *clauses: Clause) -> "BeliefSet":
        """Th(these beliefs ∪ the clauses)."""
        return BeliefSet(frozenset(w for w in self.worlds if all(satisfies(w, clause) for clause in clauses)))


def closure_of_facts(theory: Theory) -> BeliefSet:
    """Th(W)."""
    every_world = frozenset(product(*map(bits, theory.domains)))
    return BeliefSet(every_world).adding(*theory.facts)


def gamma(theory: Theory, candidate: BeliefSet) -> BeliefSet:
    """Γ(S), for the candidate S: what follows from the facts by the defaults that the candidate does not block."""
    beliefs = closure_of_facts(theory)  # D1 and D2
    while True:
        consequents = [  # D3
            (default.consequent,)
            for default in theory.defaults
            if default.prerequisite in beliefs and not any(map(candidate.__contains__, default.exceptions))
        ]
        grown = beliefs.adding(*consequents)
        if grown == beliefs:
            return beliefs
        beliefs = grown


def extensions(theory: Theory) -> set[BeliefSet]:
    """The fixed points of Γ. Each is Th(W ∪ some of the consequents), so only such sets need be tried."""
    candidates = {closure_of_facts(theory)}
    for default in theory.defaults:
        candidates |= {candidate.adding((default.consequent,)) for candidate in candidates}
    return {candidate for candidate in candidates if gamma(theory, candidate) == candidate}


def acceptance(formula: Formula, among: Collection[BeliefSet]) -> Acceptance:
    """Whether all of these extensions contain the formula, or some, or none."""
    contained = [formula in extension for extension in among]
    if not any(contained):
        return Acceptance.REJECTED
    return Acceptance.SCEPTICAL if all(contained) else Acceptance.CREDULOUS


class InconsistentFacts(Exception):
    """The facts contradict each other. Reiter's one extension then contains every formula; Dubio reports a problem."""


def pooled_extensions(theory: Theory, assumptions: Sequence[Clause]) -> set[BeliefSet]:
    """Dubio's one addition to Reiter: *assumptions*, which rank below the facts and above the defaults.

    Each largest set of them (by count) that is consistent with W is added to W in turn, and the extensions are pooled.
    """
    facts = closure_of_facts(theory)
    for size in range(len(assumptions), -1, -1):
        consistent = [kept for kept in combinations(assumptions, size) if FALSE not in facts.adding(*kept)]
        if consistent:
            theories = (Theory(theory.domains, theory.defaults, theory.facts + kept) for kept in consistent)
            return set().union(*map(extensions, theories))
    raise InconsistentFacts
