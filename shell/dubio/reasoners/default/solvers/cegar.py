"""Finds the extensions of any subtheory by counterexample-guided abstraction refinement (CEGAR).

The program of `asp.py` guesses a candidate: which soft clauses are kept, which clauses are believed, and one world
that satisfies them all. `Entailment` checks the candidate, and each kind of mistake teaches the program a lemma:

- A clause is believed but does not follow. Some small change to the world denies the clause and breaks nothing, so the
  clause is never to be believed where that change is harmless.
- A clause follows but is not believed. It is to be believed wherever the soft clauses that support it are kept.
- Some defaults' prerequisites rest only on each other's consequents. One of them needs support from outside the loop.
"""

from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from dubio.reasoners.default.clauses import NO_BIT, YES_OR_NO, Clause, Formula, World, by_variable, satisfies
from dubio.reasoners.default.solvers.asp import BeliefProgram
from dubio.reasoners.default.solvers.clingo import FEW_CONFLICTS, StableModel
from dubio.reasoners.default.solvers.entailment import MOST_LARGEST_SETS, Entailment
from dubio.reasoners.default.solvers.protocol import OutOfBudget, Solution, Witnesses
from dubio.reasoners.default.subtheories import Subtheory
from dubio.support.graphs import strong_components

WORK = 11_000_000  # the budget for one subtheory: conflicts, times the subtheory's size
SIZE_OVERHEAD = 200  # added to that size, for what a search costs however small the subtheory
LEAST_BUDGET = 600  # conflicts, however large the subtheory
# Each stage may spend this share of the budget that is left.
FIRST_LISTING_SHARE = 0.4
QUERY_SHARES = (0.02, 0.3)  # for one query, in two rounds: the brief one keeps hard queries from starving the others
COUNTING_SHARE = 0.1

WorldChange = dict[int, int]  # a new value for each of a few variables


@dataclass(frozen=True)
class CegarSolver:
    """Lists the extensions if they are very few. Otherwise it seeks witnesses for each query, and only then counts.

    The queries come before the count because extensions that are listed in turn differ too little to settle many.
    """

    first_listed: int = 2  # extensions, before any is sought for a query
    most_counted: int = 64
    most_largest_sets: int = MOST_LARGEST_SETS

    def applies(self, theory: Subtheory) -> bool:
        return True

    def solve(self, theory: Subtheory, queries: Sequence[Formula]) -> Solution:
        witnesses = Witnesses(queries)
        search = CegarSearch(theory, Entailment(theory, self.most_largest_sets), witnesses)
        if search.find_all(self.first_listed, FIRST_LISTING_SHARE):
            return Solution(search.found, witnesses.acceptances())
        settled = search.settle_open_queries()
        if search.find_all(self.most_counted, COUNTING_SHARE):
            return Solution(search.found, witnesses.acceptances())
        # A settled query was sought both ways, so if that met no extension there is none.
        count = 0 if settled and not search.found else None
        return Solution(count, witnesses.acceptances(settled), exists=search.found > 0)


class CegarSearch:
    """Finds extensions, none of them twice, and notes among the witnesses which queries each contains."""

    def __init__(self, theory: Subtheory, entailment: Entailment, witnesses: Witnesses) -> None:
        self.found = 0  # extensions
        self._theory = theory
        self._entailment = entailment
        self._witnesses = witnesses
        self._program = BeliefProgram(theory, witnesses.queries, list(entailment.weights))
        self._solver = self._program.solver
        self._conditions = list(dict.fromkeys(c for d in theory.defaults for c in d.conditions))
        self._asserted_by: dict[Clause, list[int]] = {}  # the soft clauses that assert each clause; none for a fact
        for soft, clause in enumerate(entailment.soft_clauses):
            self._asserted_by.setdefault(clause, []).append(soft)
        self._asserted_by.update({fact: [] for fact in theory.facts})
        self._clauses_by_variable = by_variable(self._asserted_by)
        self._conjunctions: dict[tuple[int, ...], int] = {}
        self._guess_sparingly = self._solver.choice()  # switches on the heuristic of guessing as little as possible
        self._constrain_candidates()
        self._favour_yes()
        size = sum(map(len, self._asserted_by)) + len(self._program.believed) + sum(map(int.bit_count, theory.domains))
        self._budget = self._spent + max(WORK // (size + SIZE_OVERHEAD), LEAST_BUDGET)
        self._stage_budget = self._budget

    def extensions(self) -> Iterator[set[int]]:
        """Each extension not found yet, as the soft clauses that it drops."""
        while (dropped := self._next_extension([], ())) is not None:
            yield dropped

    def find_all(self, most: int, share: float) -> bool:
        """Tries to find every extension. False if there are more than `most`, or this share of the budget runs out."""
        self._start_stage(share)
        with suppress(OutOfBudget):
            while self.found <= most:
                if self._next_extension([], ()) is None:
                    return True
        return False

    def settle_open_queries(self) -> set[int]:
        """Seeks the missing witnesses of each open query. Returns the queries for which that search got to the end."""
        settled: set[int] = set()
        for share in QUERY_SHARES:
            for query in self._witnesses.open_queries():
                if query in settled:
                    continue
                self._start_stage(share)
                with suppress(OutOfBudget):
                    self._settle(query)
                    settled.add(query)
        return settled

    def _settle(self, query: int) -> None:
        """Looks for an extension that contains the query, and for one that does not, unless such have been met."""
        atom = self._program.query_atoms[query]
        for wanted, witnessed in ((atom, self._witnesses.held), (-atom, self._witnesses.lacked)):
            while query not in witnessed:
                if self._next_extension([wanted], self._witnesses.queries[query]) is None:
                    break

    def _start_stage(self, share: float) -> None:
        self._stage_budget = self._spent + int((self._budget - self._spent) * share)

    @property
    def _spent(self) -> int:
        return self._solver.effort + self._entailment.solver.effort

    # Guessing

    def _constrain_candidates(self) -> None:
        """Requires a candidate's world to satisfy all that it believes, and its set of assumptions to be a largest."""
        solver = self._solver
        program = self._program
        for fact in self._theory.facts:
            solver.require(fact)
        for clause, kept in zip(self._entailment.soft_clauses, program.kept, strict=True):
            solver.require(clause, kept)
        for clause, believed in program.believed.items():
            solver.require(clause, believed)
        assumptions_kept = program.kept[: self._entailment.first_default]
        for clause, kept in zip(self._entailment.weights, assumptions_kept, strict=True):
            if clause in program.believed:
                solver.forbid([-program.believed[clause], kept])
        self._entailment.require_a_largest_set(solver, [-kept for kept in assumptions_kept])
        # A guessed prerequisite may rest on its own consequent, so those are the last resort.
        prerequisites = {clause for default in self._theory.defaults for clause in default.prerequisite}
        for clause, guessed in program.guessed.items():
            solver.prefer_false(guessed, 2 if clause in prerequisites else 1, [self._guess_sparingly])

    def _favour_yes(self) -> None:
        """Lets a yes/no variable be no in a candidate's world only where clauses drive it there.

        Any world of an extension will do. Left free, the solver picks one in which its guesses look forced, and so
        slips past the lemmas.
        """
        solver = self._solver
        domains = self._theory.domains
        driven = {variable: solver.atom() for variable in self._clauses_by_variable if domains[variable] == YES_OR_NO}
        for variable, atom in driven.items():
            solver.forbid([solver.lit((variable, NO_BIT)), -atom])
        for clause in self._asserted_by:
            negative = [(variable, mask) for variable, mask in clause if variable in driven and mask == NO_BIT]
            others_false = [driven.get(lit[0]) or -solver.lit(lit) for lit in clause if lit not in negative]
            for lit, in_force in product(negative, self._in_force(clause)):
                solver.derive(driven[lit[0]], [solver.lit(lit), *in_force, *others_false])

    def _in_force(self, clause: Clause, ignoring: Container[int] = ()) -> list[list[int]]:
        """Bodies of which one holds where a clause is asserted: always if a fact, else where a soft clause is kept."""
        if not self._asserted_by[clause]:
            return [[]]
        return [[self._program.kept[soft]] for soft in self._asserted_by[clause] if soft not in ignoring]

    def _guess(self, wanted: list[int], asked: list[int]) -> StableModel | None:
        """A candidate that has the wanted literals, or None if there is none.

        Guessing sparingly gives good candidates but, by its fixed order, long refutations. So it is tried only briefly.
        """
        with suppress(OutOfBudget), self._solver.budget(FEW_CONFLICTS):
            return self._solver.find([self._guess_sparingly, *wanted], asked)
        with self._solver.budget(max(self._stage_budget - self._spent, 1)):
            return self._solver.find([-self._guess_sparingly, *wanted], asked)

    # Checking

    def _next_extension(self, wanted: list[int], query: Formula) -> set[int] | None:
        """The soft clauses that a new extension drops, or None if no candidate with the wanted literals is left.

        The candidates' beliefs in the query's clauses are checked along with those in the defaults' conditions.
        """
        program = self._program
        clauses = list(dict.fromkeys([*self._conditions, *query]))
        asked = program.kept + [program.believed[clause] for clause in clauses]
        asked += [program.guessed[clause] for clause in clauses if clause in program.guessed]
        while candidate := self._guess(wanted, asked):
            if self._spent > self._stage_budget:
                raise OutOfBudget
            kept = {soft for soft, atom in enumerate(program.kept) if atom in candidate.atoms}
            not_entailed = self._check_beliefs(candidate, kept, clauses)
            if self._is_grounded(candidate, kept, not_entailed) and self._applies_the_applicable(kept, not_entailed):
                # Noting comes first: it may run out of budget, and no extension may be ruled out unnoted.
                self._note_witnesses(candidate.world, kept)
                dropped = set(range(len(program.kept))) - kept
                self._solver.forbid([-program.kept[soft] for soft in dropped])
                self.found += 1
                return dropped
        return None

    def _check_beliefs(self, candidate: StableModel, kept: set[int], clauses: Sequence[Clause]) -> set[Clause]:
        """Returns the clauses that do not follow from what is kept, and learns a lemma from each wrong belief."""
        believed = self._program.believed
        guessed = self._program.guessed
        world, atoms = candidate
        not_entailed = {clause for clause in clauses if believed[clause] not in atoms}
        # What propagation derived does follow, and what is false in the candidate's own world does not.
        doubtful = [
            clause
            for clause in clauses
            if clause in guessed and (guessed[clause] in atoms or clause in not_entailed) and satisfies(world, clause)
        ]
        countermodels = self._entailment.countermodels(kept, doubtful)
        for clause in doubtful:
            if clause in countermodels and clause not in not_entailed:
                change = self._denying_change(clause, world, countermodels[clause], kept)
                self._solver.forbid([believed[clause], *self._harmless(change)])
                not_entailed.add(clause)
            elif clause in not_entailed and clause not in countermodels:
                support = self._entailment.support(kept, clause)
                self._solver.forbid([-believed[clause], *(self._program.kept[soft] for soft in support)])
                not_entailed.remove(clause)
        return not_entailed

    def _applies_the_applicable(self, kept: set[int], not_entailed: set[Clause]) -> bool:
        """Whether the applied defaults are just those whose prerequisite follows and none of whose exceptions does."""
        for soft, default in enumerate(self._theory.defaults, self._entailment.first_default):
            blocked = any(map(not_entailed.isdisjoint, default.exceptions))
            applicable = not_entailed.isdisjoint(default.prerequisite) and not blocked
            if applicable != (soft in kept):
                return False
        return True

    def _is_grounded(self, candidate: StableModel, kept: set[int], not_entailed: set[Clause]) -> bool:
        """Whether the applied defaults can be applied one after another. Learns a lemma from any loop that cannot."""
        first = self._entailment.first_default
        waiting = {soft: self._theory.defaults[soft - first].prerequisite for soft in kept if soft >= first}
        if not all(map(not_entailed.isdisjoint, waiting.values())):
            return False
        guessed = self._program.guessed
        if all(guessed.get(clause) not in candidate.atoms for needed in waiting.values() for clause in needed):
            return True  # what a stable model derives without guessing is grounded
        while waiting := {soft: needed for soft, needed in waiting.items() if needed}:
            grounded = kept - waiting.keys()
            clauses = dict.fromkeys(clause for needed in waiting.values() for clause in needed)
            unmet = self._entailment.countermodels(grounded, clauses)
            waiting = {soft: tuple(clause for clause in needed if clause in unmet) for soft, needed in waiting.items()}
            if all(waiting.values()):  # none of them can be next
                changes = {
                    soft: self._denying_change(needed[0], candidate.world, unmet[needed[0]], grounded)
                    for soft, needed in waiting.items()
                }
                self._learn_loops(changes)
                return False
        return True

    def _note_witnesses(self, world: World, kept: set[int]) -> None:
        """Notes which of the open queries an extension contains, given one of its worlds and what it keeps."""
        queries = {query: self._witnesses.queries[query] for query in self._witnesses.open_queries()}
        clauses = dict.fromkeys(clause for formula in queries.values() for clause in formula)
        not_entailed = {clause for clause in clauses if not satisfies(world, clause)}
        asserted = {self._entailment.soft_clauses[soft] for soft in kept}
        doubtful = [clause for clause in clauses if clause not in not_entailed and clause not in asserted]
        not_entailed.update(self._entailment.countermodels(kept, doubtful))
        for query, formula in queries.items():
            self._witnesses.note(query, not_entailed.isdisjoint(formula))

    # Learning

    def _denying_change(self, clause: Clause, world: World, countermodel: World, kept: set[int]) -> WorldChange:
        """A few of the countermodel's values that, put into the world, deny the clause and break nothing kept."""
        change = {variable: countermodel[variable] for variable, _ in clause}
        changed_world = list(world)
        for variable, value in change.items():
            changed_world[variable] = value
        pending = list(change)
        while pending:
            for other in self._clauses_by_variable.get(pending.pop(), ()):
                asserters = self._asserted_by[other]
                in_force = not asserters or not kept.isdisjoint(asserters)
                if in_force and not satisfies(changed_world, other):
                    variable = next(variable for variable, mask in other if countermodel[variable] & mask)
                    changed_world[variable] = change[variable] = countermodel[variable]
                    pending.append(variable)
        return change

    def _at_risk(self, change: WorldChange) -> Iterator[Clause]:
        """The clauses that the change touches and does not itself satisfy."""
        touched = (clause for variable in change for clause in self._clauses_by_variable.get(variable, ()))
        for clause in dict.fromkeys(touched):
            if not any(change.get(variable, 0) & mask for variable, mask in clause):
                yield clause

    def _harmless(self, change: WorldChange, ignoring: Container[int] = ()) -> list[int]:
        """The body that says that the change, made to a candidate's world, breaks no fact and no kept soft clause."""
        breakages = []
        for clause in self._at_risk(change):
            rest_false = self._solver.denial(lit for lit in clause if lit[0] not in change)
            breakages += [self._conjunction(rest_false + in_force) for in_force in self._in_force(clause, ignoring)]
        return [-atom for atom in breakages]

    def _conjunction(self, body: list[int]) -> int:
        """One literal that holds just where the body does."""
        key = tuple(body)
        if key not in self._conjunctions:
            self._conjunctions[key] = body[0] if len(body) == 1 else self._solver.define([body])
        return self._conjunctions[key]

    def _learn_loops(self, changes: dict[int, WorldChange]) -> None:
        """Learns from ungrounded defaults, each with a change that denies its prerequisite and breaks only others."""
        rests_on = {
            soft: [other for clause in self._at_risk(change) for other in self._asserted_by[clause] if other in changes]
            for soft, change in changes.items()
        }
        for loop in strong_components(rests_on):
            if {other for soft in loop for other in rests_on[soft]} <= set(loop):
                self._learn_loop(loop, changes)

    def _learn_loop(self, loop: Collection[int], changes: dict[int, WorldChange]) -> None:
        """Forbids applying any default of a loop unless something outside it opposes one of their changes."""
        any_applied = self._solver.define([self._program.kept[soft]] for soft in loop)
        all_harmless = [literal for soft in loop for literal in self._harmless(changes[soft], ignoring=loop)]
        self._solver.forbid([any_applied, *all_harmless])
