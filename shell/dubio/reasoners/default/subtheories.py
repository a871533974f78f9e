"""Splits a theory into subtheories that share no variable. An extension of the whole takes one extension from each."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from dubio.reasoners.default.clauses import TRUE, Clause, Domains, Lit, connected_variables
from dubio.reasoners.default.reiter import Default, Theory
from dubio.reasoners.default.translate import AnnotatedTheory


@dataclass(frozen=True)
class Subtheory(Theory):
    """What a solver is given: a default theory, with the assumptions over which its extensions are pooled.

    Its variables are renumbered from 0, so that subtheories of one shape are equal and share a cached solution.
    """

    assumptions: tuple[Clause, ...]
    needs_case_analysis: frozenset[int]  # the variables about which unit propagation may miss a consequence

    @cached_property
    def supernormal(self) -> bool:
        """Whether every default is  : w / w, which applies wherever it consistently can."""
        return all(is_supernormal(default, self.domains) for default in self.defaults)


def supernormal(consequent: Lit, domain: int) -> Default:
    """The default  : w / w, for a consequent w whose variable has this domain."""
    variable, mask = consequent
    return Default(TRUE, ((((variable, domain & ~mask),),),), consequent)


def is_supernormal(default: Default, domains: Sequence[int]) -> bool:
    return default == supernormal(default.consequent, domains[default.consequent[0]])


class SubtheoryMap:
    """A subtheory, with what its variables, assumptions and defaults stand for in the whole theory."""

    def __init__(
        self, variables: Sequence[int], share: AnnotatedTheory, domains: Domains, needs_case_analysis: Container[int]
    ) -> None:
        self.numbers = {variable: number for number, variable in enumerate(variables)}  # the subtheory's, by variable
        self.assumption_origins = [origin for _, origin in share.assumptions]
        self.default_origins = [origin for _, origin in share.defaults]
        self.subtheory = Subtheory(
            domains=tuple([domains[variable] for variable in variables]),
            defaults=tuple([self._renumber_default(default) for default, _ in share.defaults]),
            facts=tuple([self.renumber(clause) for clause, _ in share.facts]),
            assumptions=tuple([self.renumber(clause) for clause, _ in share.assumptions]),
            needs_case_analysis=frozenset([n for v, n in self.numbers.items() if v in needs_case_analysis]),
        )

    def renumber(self, clause: Clause) -> Clause:
        """A clause of the whole theory, in the subtheory's numbering."""
        return tuple([(self.numbers[variable], mask) for variable, mask in clause])

    def _renumber_default(self, default: Default) -> Default:
        prerequisite, exceptions, (variable, mask) = default
        return Default(
            tuple(map(self.renumber, prerequisite)),
            tuple([tuple(map(self.renumber, exception)) for exception in exceptions]),
            (self.numbers[variable], mask),
        )


def split(theory: AnnotatedTheory, domains: Domains, needs_case_analysis: set[int]) -> list[SubtheoryMap]:
    """The theory's connected components, where a fact, an assumption or a default joins all its variables."""
    clauses = [clause for clause, _ in theory.facts] + [clause for clause, _ in theory.assumptions]
    components = connected_variables([*(_lits_of(default) for default, _ in theory.defaults), *clauses])
    shares = [AnnotatedTheory() for _ in components]
    share_of = {variable: share for variables, share in zip(components, shares, strict=True) for variable in variables}
    for clause, source in theory.facts:
        share_of[clause[0][0]].facts.append((clause, source))
    for clause, origin in theory.assumptions:
        share_of[clause[0][0]].assumptions.append((clause, origin))
    for default, origin in theory.defaults:
        share_of[default.consequent[0]].defaults.append((default, origin))
    # A variable that is left in no clause is beyond the reach of any case analysis.
    needs_case_analysis = needs_case_analysis & {variable for clause in clauses for variable, _ in clause}
    return [
        SubtheoryMap(variables, share, domains, needs_case_analysis)
        for variables, share in zip(components, shares, strict=True)
    ]


def _lits_of(default: Default) -> list[Lit]:
    return [default.consequent, *(lit for clause in default.conditions for lit in clause)]
