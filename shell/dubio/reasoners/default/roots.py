"""Roots of a theory: groups of faults and findings that other defaults read, and that no other default bears on.

A root can be solved before the rest, since a default theory splits at such a group (Turner, 1996). What all its
extensions believe is then as good as a fact. Where they differ, one new variable, a *selector*, says which of them is
taken. The defaults above then need no case analysis, and an answer has only its own root solved again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from dubio.reasoners.default.bitsets import bits
from dubio.reasoners.default.clauses import Clause, Domains, Lit, by_variable, negate
from dubio.reasoners.default.reiter import Default, InconsistentFacts
from dubio.reasoners.default.subtheories import Subtheory, SubtheoryMap, split, supernormal
from dubio.reasoners.default.translate import AnnotatedTheory, Origin, OriginKind

MOST_SELECTED = 64  # extensions that one selector chooses among
_SELECTION = Origin(OriginKind.SELECTION, "", frozenset())


class Selector(NamedTuple):
    """A variable with a value for each extension of one subtheory of a root. Its number is negative."""

    variable: int
    domain: int
    left: Mapping[int, Sequence[int]]  # for each variable that the extensions differ on, the values that each leaves

    def believing(self, lit: Lit) -> Lit:
        """The literal that one of the extensions is taken in which this literal is believed."""
        variable, mask = lit
        return self.variable, sum(1 << n for n, values in enumerate(self.left[variable]) if not values & ~mask)

    def defaults(self) -> list[tuple[Default, Origin]]:
        """The default  : v / v  for each value v, so that each extension of the whole takes exactly one."""
        return [(supernormal((self.variable, bit), self.domain), _SELECTION) for bit in bits(self.domain)]


@dataclass(slots=True)
class SolvedRoot:
    """What stands in for a root under its answers."""

    believed: list[Lit] = field(default_factory=list)  # in all its extensions
    selectors: list[Selector] = field(default_factory=list)
    denied: list[Origin] = field(default_factory=list)  # the assumptions that all its extensions give up
    disputed: list[tuple[Clause, Origin]] = field(default_factory=list)  # those that only some do
    # What is left for the solvers, as neither literals nor selectors can say it.
    facts: list[Clause] = field(default_factory=list)
    assumptions: list[tuple[Clause, Origin]] = field(default_factory=list)


class Root:
    """Variables that facts and assumptions join, and about which every default is  : w / w."""

    def __init__(self, variables: Iterable[int], theory: AnnotatedTheory, full_domains: Sequence[int]) -> None:
        self.variables = set(variables)
        self.theory = theory
        self._full_domains = full_domains
        self._answers: Sequence[tuple[Lit, Origin]] | None = None
        self._solved = SolvedRoot()

    def solve(self, answers: Sequence[tuple[Lit, Origin]]) -> SolvedRoot:
        """The root under the answers to its own variables. May raise `InconsistentFacts`."""
        if answers != self._answers:
            self._solved = self._solve(answers)
            self._answers = answers
        return self._solved

    def _solve(self, answers: Sequence[tuple[Lit, Origin]]) -> SolvedRoot:
        facts = [clause for clause, _ in self.theory.facts]
        facts += [(lit,) for lit, origin in answers if origin.kind is OriginKind.ANSWER]
        hedges = [((lit,), origin) for lit, origin in answers if origin.kind is OriginKind.HEDGE]
        assumptions = [*self.theory.assumptions, *hedges]
        consequents = [(default.consequent,) for default, _ in self.theory.defaults]

        # Most roots have nothing amiss: every assumption can be kept and every default applied.
        domains = Domains(self._full_domains)
        if _settle(domains, [*consequents, *facts, *(clause for clause, _ in assumptions)]) == []:
            return SolvedRoot(believed=list(domains.items()))

        domains = Domains(self._full_domains)
        if (open_facts := _settle(domains, facts)) is None:
            raise InconsistentFacts
        restricted = [(domains.restrict(clause), origin) for clause, origin in assumptions]
        remainder = AnnotatedTheory(
            facts=[(fact, None) for fact in open_facts],
            assumptions=[(left, origin) for left, origin in restricted if left],
            defaults=list(self._open_defaults(domains)),
        )
        solved = SolvedRoot(denied=[origin for left, origin in restricted if left == ()])
        solved.believed += domains.items()
        for mapped in split(remainder, domains, self.variables):
            _add_subtheory(solved, mapped)
        return solved

    def _open_defaults(self, domains: Domains) -> Iterable[tuple[Default, Origin]]:
        """The defaults whose consequents the domains neither assert nor deny."""
        for default, origin in self.theory.defaults:
            if left := domains.restrict((default.consequent,)):
                yield supernormal(left[0], domains[left[0][0]]), origin


class _Extension(NamedTuple):
    """An extension of a subtheory, as its models: the values left to each variable, and clauses that tie them."""

    left: Sequence[int]
    ties: Sequence[Clause]
    dropped: frozenset[int]  # the assumptions that it gives up


def _add_subtheory(solved: SolvedRoot, mapped: SubtheoryMap) -> None:
    """Adds one subtheory of a root: solved if literals and a selector can describe its extensions, else as it is."""
    theory = mapped.subtheory
    variables = list(mapped.numbers)

    def restored(clause: Clause) -> Clause:
        return tuple((variables[number], mask) for number, mask in clause)

    assumptions = list(zip(map(restored, theory.assumptions), mapped.assumption_origins, strict=True))
    extensions = _extensions(theory)
    if not extensions or (len(extensions) > 1 and any(extension.ties for extension in extensions)):
        solved.facts += map(restored, theory.facts)
        solved.assumptions += assumptions
        return
    solved.facts += map(restored, extensions[0].ties)
    left = dict(zip(variables, zip(*(extension.left for extension in extensions), strict=True), strict=True))
    solved.believed += [(variable, reduce(or_, values)) for variable, values in left.items()]
    if len(extensions) > 1:
        differing = {variable: values for variable, values in left.items() if len(set(values)) > 1}
        solved.selectors.append(Selector(~variables[0], (1 << len(extensions)) - 1, differing))
    for number in sorted(frozenset[int]().union(*(extension.dropped for extension in extensions))):
        clause, origin = assumptions[number]
        if all(number in extension.dropped for extension in extensions):
            solved.denied.append(origin)
        else:
            solved.disputed.append((clause, origin))


@lru_cache(maxsize=256)
def _extensions(theory: Subtheory) -> Sequence[_Extension]:
    """All the extensions of a supernormal subtheory. Empty if they are too many, or the budget runs out."""
    soft_clauses = [*theory.assumptions, *((default.consequent,) for default in theory.defaults)]
    domains = Domains(theory.domains)
    if _settle(domains, [*theory.facts, *soft_clauses]) == []:
        return [_Extension([domains[variable] for variable in range(len(theory.domains))], (), frozenset())]

    from dubio.reasoners.default.solvers.listing import list_extensions

    listed, complete = list_extensions(theory, MOST_SELECTED)
    extensions = []
    for dropped, applied in listed if complete else ():
        kept = set(range(len(theory.assumptions))) - dropped | {len(theory.assumptions) + n for n in applied}
        clauses = list(theory.facts)
        for number, clause in enumerate(soft_clauses):
            # What an extension does not keep it denies, or it would not be maximal.
            clauses += [clause] if number in kept else [(negate(lit, theory.domains),) for lit in clause]
        domains = Domains(theory.domains)
        ties = _settle(domains, clauses) or ()
        extensions.append(_Extension([domains[variable] for variable in range(len(theory.domains))], ties, dropped))
    return extensions


def _settle(domains: Domains, clauses: Sequence[Clause]) -> list[Clause] | None:
    """Narrows the domains by unit propagation. Returns what is left of the clauses, or None on a conflict."""
    if () in clauses or domains.propagate((clause[0] for clause in clauses if len(clause) == 1), {}) is None:
        return None
    # The units settle most clauses outright, so only the others are indexed.
    unsettled = [left for clause in clauses if (left := domains.restrict(clause)) is not None]
    if () in unsettled:
        return None
    units = (clause[0] for clause in unsettled if len(clause) == 1)
    if domains.propagate(units, by_variable(clause for clause in unsettled if len(clause) > 1)) is None:
        return None
    return [left for clause in unsettled if len(clause) > 1 and (left := domains.restrict(clause))]
