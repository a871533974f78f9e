"""Minimal sets to blame: facts that contradict each other or prove a literal, and defaults that leave no extension."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from dubio.reasoners.default.clauses import Lit
from dubio.reasoners.default.indexed import IndexedTheory
from dubio.reasoners.default.solvers.clingo import ClingoSolver
from dubio.reasoners.default.solvers.protocol import OutOfBudget
from dubio.reasoners.default.solvers.solve import solve
from dubio.reasoners.default.subtheories import Subtheory
from dubio.reasoners.default.translate import Origin
from dubio.support.subsets import minimal_subset

MOST_LISTED = 20  # nogoods, and sets of answers to withdraw
# Past these sizes a set is given as it is, and may name rules that it need not.
MOST_RULES_MINIMISED = 300
MOST_DEFAULTS_MINIMISED = 3_000
MOST_TRIES = 300  # subsets of the defaults that one pass of minimising solves


class Premises(NamedTuple):
    """Certain answers and strict rules that together prove a literal, or a contradiction."""

    answers: Sequence[Origin]
    rules: Sequence[Origin]


class FactConflicts(NamedTuple):
    """Why the facts are inconsistent, and how to mend that."""

    nogoods: list[Premises]
    withdrawals: list[list[Origin]]  # the minimal sets of answers without which the rest fit, the smallest first
    complete: bool  # whether both lists are whole


class FactProver:
    """Finds which of the certain answers and strict rules a conclusion needs. Each has a switch in a SAT solver."""

    def __init__(self, theory: IndexedTheory, answers: Sequence[tuple[Lit, Origin]]) -> None:
        solver = ClingoSolver(theory.full_domains)
        self._solver = solver
        self._answers = {solver.choice(): origin for _, origin in answers}  # by switch
        for switch, (lit, _) in zip(self._answers, answers, strict=True):
            solver.require((lit,), switch)
        rules = dict.fromkeys(origin for _, origin in theory.source.facts if origin)
        switches = {origin: solver.choice() for origin in rules}
        for clause, origin in theory.source.facts:
            if origin:
                solver.require(clause, switches[origin])
            else:
                solver.require(clause)
        self._rules = {switch: origin for origin, switch in switches.items()}

    def proof(self, lit: Lit) -> Premises | None:
        """Answers and rules that imply the literal, or None if the facts do not."""
        denial = self._solver.denial([lit])
        if self._solver.satisfiable([*denial, *self._rules, *self._answers]):
            return None
        return self._minimise_core(denial)

    def conflicts(self) -> FactConflicts:
        """The minimal inconsistent sets of answers, and the minimal sets to withdraw, by Liffiton's MARCO.

        A second solver proposes a maximal set of answers that contains no nogood and lies within no consistent set
        found so far. If it is consistent, the other answers are a set to withdraw; if not, it contains a new nogood.
        """
        proposer = ClingoSolver(())
        withdraws = {switch: proposer.choice() for switch in self._answers}
        for atom in withdraws.values():
            proposer.prefer_false(atom)
        nogoods: list[Premises] = []
        withdrawals: list[list[Origin]] = []
        complete = False
        with suppress(OutOfBudget):
            while proposal := proposer.find([], list(withdraws.values())):
                if withdrawals and max(len(nogoods), len(withdrawals)) == MOST_LISTED:
                    break
                kept = [switch for switch in self._answers if withdraws[switch] not in proposal.atoms]
                if self._solver.satisfiable([*self._rules, *kept]):
                    withdrawals.append([self._answers[s] for s in self._answers if withdraws[s] in proposal.atoms])
                    proposer.forbid(list(proposal.atoms))
                else:
                    nogood = self._minimise_core([])
                    nogoods.append(nogood)
                    proposer.forbid([-withdraws[s] for s in kept if self._answers[s] in nogood.answers])
            complete = proposal is None
        return FactConflicts(nogoods, sorted(withdrawals, key=len), complete)

    def _minimise_core(self, given: list[int]) -> Premises:
        """Reduces the unsatisfiable core of the search that has just failed: first its answers, then its rules."""
        solver = self._solver
        answers = sorted(self._answers.keys() & set(solver.core))
        answers = _minimise(answers, lambda fewer: not solver.satisfiable([*given, *self._rules, *fewer]))
        solver.satisfiable([*given, *answers, *self._rules])  # for the core that these answers leave
        rules = sorted(self._rules.keys() & set(solver.core))
        if len(rules) <= MOST_RULES_MINIMISED:
            rules = _minimise(rules, lambda fewer: not solver.satisfiable([*given, *answers, *fewer]))
        return Premises([self._answers[switch] for switch in answers], [self._rules[switch] for switch in rules])


def incoherent_defaults(theory: Subtheory) -> list[int]:
    """The numbers of some defaults that by themselves leave no extension, and of which none can be spared."""

    def leave_no_extension(numbers: Sequence[int]) -> bool:
        return solve(replace(theory, defaults=tuple(theory.defaults[n] for n in numbers)), ()).extensions == 0

    numbers = list(range(len(theory.defaults)))
    if len(numbers) > MOST_DEFAULTS_MINIMISED:
        return numbers
    # Adding a default can restore an extension, so the set is minimal only once a whole pass removes nothing.
    while (fewer := _minimise(numbers, leave_no_extension, MOST_TRIES)) != numbers:
        numbers = fewer
    return numbers


def _minimise(numbers: Iterable[int], enough: Callable[[Sequence[int]], bool], tries: float = math.inf) -> list[int]:
    """A minimal subset that is enough, in rising order. Where there is a choice, it keeps what is later in the file."""
    latest_first = sorted(numbers, reverse=True)
    return sorted(minimal_subset(latest_first, lambda subset: enough(sorted(subset)), tries))
