"""Propositional formulas over many-valued variables, in conjunctive normal form, and unit propagation on them.

A variable is a number. A set of its values is a bit mask, and its *domain* is the set of those that it can take.
"""

from collections.abc import Iterable, Mapping, Sequence

from dubio.support.graphs import connected_components

Lit = tuple[int, int]  # a literal: the variable has one of these values
Clause = tuple[Lit, ...]  # one of these literals holds; no variable comes twice
Formula = tuple[Clause, ...]  # all of these clauses hold
World = Sequence[int]  # one value for each variable, as a mask of one bit
TRUE: Formula = ()
FALSE: Formula = ((),)
YES_BIT = 0b01
NO_BIT = 0b10
YES_OR_NO = YES_BIT | NO_BIT


def satisfies(world: World, clause: Clause) -> bool:
    return any(world[variable] & mask for variable, mask in clause)


def negate(lit: Lit, domains: Sequence[int]) -> Lit:
    """The literal that gives the variable any other value of its domain."""
    variable, mask = lit
    return variable, domains[variable] & ~mask


def disjunction(lits: Iterable[Lit], domains: Sequence[int] | Mapping[int, int]) -> Clause | None:
    """The clause that says that one of the literals holds, or None if that is a tautology."""
    masks: dict[int, int] = {}
    for variable, mask in lits:
        if mask:
            masks[variable] = masks.get(variable, 0) | mask
            if masks[variable] == domains[variable]:
                return None
    return tuple(sorted(masks.items()))


def by_variable(clauses: Iterable[Clause]) -> dict[int, list[Clause]]:
    """The clauses in which each variable occurs."""
    occurrences: dict[int, list[Clause]] = {}
    for clause in clauses:
        for variable, _ in clause:
            occurrences.setdefault(variable, []).append(clause)
    return occurrences


def connected_variables(clauses: Iterable[Sequence[Lit]]) -> list[list[int]]:
    """The connected components of the clauses' variables, where a clause joins all those that occur in it."""
    edges: dict[int, list[int]] = {}
    for clause in clauses:
        for variable, _ in clause:
            edges.setdefault(variable, [])
            edges[clause[0][0]].append(variable)
    return connected_components(edges)


class Domains(dict[int, int]):
    """The values left to each variable. It stores only the variables that have lost some of their `full` domain."""

    def __init__(self, full: Sequence[int], narrowed: Mapping[int, int] | None = None) -> None:
        super().__init__(narrowed or ())
        self.full = full

    def __missing__(self, variable: int) -> int:
        return self.full[variable]

    def restrict(self, clause: Clause) -> Clause | None:
        """The clause without the values that are ruled out, or None if it already holds."""
        left = []
        for variable, mask in clause:
            domain = self[variable]
            if not domain & ~mask:
                return None
            if domain & mask:
                left.append((variable, domain & mask))
        return tuple(left)

    def entail(self, formula: Formula) -> bool:
        """Whether each clause has a literal that holds for all the values that are left."""
        for clause in formula:
            for variable, mask in clause:
                if not self[variable] & ~mask:
                    break
            else:
                return False
        return True

    def entail_any(self, formulas: Iterable[Formula]) -> bool:
        return any(map(self.entail, formulas))

    def propagate(self, lits: Iterable[Lit], occurrences: Mapping[int, Sequence[Clause]]) -> list[int] | None:
        """Unit propagation: asserts the literals, and then the last literal of any clause that has only one left.

        `occurrences` are the clauses by variable. Returns the variables that lost values, or None on a conflict.
        """
        pending = list(lits)
        narrowed = []
        while pending:
            lit = pending.pop()
            variable, mask = lit
            domain = self[variable]
            if not domain & mask:
                return None
            if not domain & ~mask:
                continue
            self[variable] = domain & mask
            narrowed.append(variable)
            for clause in occurrences.get(variable, ()):
                if lit not in clause and (left := self.restrict(clause)) is not None and len(left) < 2:
                    if not left:
                        return None
                    pending.append(left[0])
        return narrowed


class TrialDomains(Domains):
    """Narrows other domains without copying or changing them. It stores only the variables that it narrows itself."""

    def __init__(self, base: Domains) -> None:
        super().__init__(base.full)
        self._base = base

    def __missing__(self, variable: int) -> int:
        return self._base[variable]
