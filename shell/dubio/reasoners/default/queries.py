"""Puts formulas to a simplified theory: each subtheory is asked its share, and the replies are combined."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from dubio.reasoners.default.acceptance import Acceptance, conjoin, disjoin
from dubio.reasoners.default.clauses import FALSE, Formula, Lit
from dubio.reasoners.default.simplify import SimplifiedTheory
from dubio.reasoners.default.solvers.protocol import Solution
from dubio.reasoners.default.subtheories import Subtheory, SubtheoryMap
from dubio.reasoners.default.translate import Origin

SolveSubtheory = Callable[[Subtheory, tuple[Formula, ...]], Solution]


class NoExtension(Exception):
    """The defaults of one subtheory leave it, and so the whole theory, without an extension."""

    def __init__(self, mapped: SubtheoryMap) -> None:
        self.mapped = mapped


class DroppedAssumption(NamedTuple):
    """An assumption that is given up in all extensions (`always`), or in some."""

    origin: Origin
    always: bool


@dataclass(slots=True)
class ExtensionSummary:
    """What solving a theory tells of its extensions, whatever was asked of them."""

    dropped: list[DroppedAssumption] = field(default_factory=list)
    counts: list[int | None] = field(default_factory=list)  # for each subtheory that has several; None if uncounted
    contested: set[int] = field(default_factory=set)  # the variables of those subtheories
    exists: bool = True  # False if the budget ran out before some subtheory was found to have an extension

    def note_assumption(self, origin: Origin, kept: Acceptance) -> None:
        """Records an assumption as dropped, if some extension is known not to keep it."""
        if kept in (Acceptance.CREDULOUS, Acceptance.REJECTED):
            self.dropped.append(DroppedAssumption(origin, always=kept is Acceptance.REJECTED))


def ask(
    theory: SimplifiedTheory, queries: Iterable[Formula], solve: SolveSubtheory
) -> tuple[list[Acceptance], ExtensionSummary]:
    """The acceptance of each query, which must be one clause or a conjunction of literals. May raise `NoExtension`."""
    # Shares are found again by position, since the masks of variables with many values hash badly.
    shares: dict[SubtheoryMap, list[Formula]] = {mapped: [] for mapped in theory.subtheories}
    acceptances: list[Acceptance] = []
    plans = []  # for the queries that simplifying has not settled
    for query in chain(queries, ((clause,) for clause, _ in theory.disputed_assumptions)):
        pruned = theory.prune(query)
        if pruned and pruned != FALSE:
            combine = disjoin if len(pruned) == 1 else conjoin
            plans.append((len(acceptances), combine, *_share_out(theory, pruned, shares)))
        acceptances.append(Acceptance.REJECTED if pruned else Acceptance.SCEPTICAL)
    summary = ExtensionSummary([DroppedAssumption(origin, True) for origin in theory.denied_assumptions])
    summary.contested.update(theory.selector_of)
    summary.counts += [selector.domain.bit_count() for selector in theory.free_selectors]
    replies = {mapped: _ask_subtheory(mapped, own, solve, summary) for mapped, own in shares.items()}
    for number, combine, places, known in plans:
        acceptances[number] = combine([*known, *(replies[mapped][place] for mapped, place in places)])
    asked = len(acceptances) - len(theory.disputed_assumptions)
    for (_, origin), kept in zip(theory.disputed_assumptions, acceptances[asked:], strict=True):
        summary.note_assumption(origin, kept)
    return acceptances[:asked], summary


def _share_out(
    theory: SimplifiedTheory, query: Formula, shares: dict[SubtheoryMap, list[Formula]]
) -> tuple[list[tuple[SubtheoryMap, int]], list[Acceptance]]:
    """Appends each subtheory's share of a pruned query to its list in `shares`.

    Returns where each went, and the acceptance of each test of a free selector, which needs no solver.
    """
    known = []
    lits: dict[SubtheoryMap, list[Lit]] = {}
    for clause in query:
        for variable, mask in clause:
            if mapped := theory.subtheory_of.get(variable):
                lits.setdefault(mapped, []).append((mapped.numbers[variable], mask))
            else:
                known.append(Acceptance.CREDULOUS)
    places = []
    for mapped, own in lits.items():
        places.append((mapped, len(shares[mapped])))
        shares[mapped].append((tuple(own),) if len(query) == 1 else tuple((lit,) for lit in own))
    return places, known


def _ask_subtheory(
    mapped: SubtheoryMap, queries: Sequence[Formula], solve: SolveSubtheory, summary: ExtensionSummary
) -> Sequence[Acceptance]:
    """Solves one subtheory and adds to the summary. Its assumptions are asked too, to learn which are given up."""
    assumptions = mapped.subtheory.assumptions
    place_of = {clause: place for place, clause in enumerate(dict.fromkeys(assumptions), len(queries))}
    solution = solve(mapped.subtheory, (*queries, *((clause,) for clause in place_of)))
    if solution.extensions == 0:
        raise NoExtension(mapped)
    if solution.extensions != 1:
        summary.counts.append(solution.extensions)
        summary.contested.update(mapped.numbers)
    summary.exists &= solution.exists
    for origin, clause in zip(mapped.assumption_origins, assumptions, strict=True):
        summary.note_assumption(origin, solution.acceptances[place_of[clause]])
    return solution.acceptances
