"""A subtheory as an answer-set program about what is believed, with unit propagation written out in its rules.

Where no variable needs case analysis, the program's stable models are the extensions. Elsewhere propagation may miss a
consequence, so the program may also guess that a clause is believed, and `cegar.py` checks the guesses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dubio.reasoners.default.bitsets import bits
from dubio.reasoners.default.clauses import Clause, Formula, Lit, by_variable, negate
from dubio.reasoners.default.solvers.clingo import ClingoSolver
from dubio.reasoners.default.solvers.protocol import Solution, Witnesses
from dubio.reasoners.default.subtheories import Subtheory

LONGEST_PROPAGATED = 16  # literals in a clause that guessing can stand in for, since its rules grow as the square


@dataclass(frozen=True)
class StableModelSolver:
    """Counts the program's stable models, and judges all queries by one search for its brave consequences."""

    most_counted: int = 1_000  # extensions

    def applies(self, theory: Subtheory) -> bool:
        return not theory.needs_case_analysis

    def solve(self, theory: Subtheory, queries: Sequence[Formula]) -> Solution:
        program = BeliefProgram(theory, queries)
        solver = program.solver
        outcomes = {  # an atom for each query being held, and one for its being lacked
            solver.define([[atom if held else -atom]], shown=True): (query, held)
            for query, atom in enumerate(program.query_atoms)
            for held in (True, False)
        }
        count = solver.count(self.most_counted)
        witnesses = Witnesses(queries)
        complete = True
        if outcomes and count != 0:
            possible, complete = solver.brave_consequences()
            for atom in possible:
                witnesses.note(*outcomes[atom])
        return Solution(count, witnesses.acceptances(None if complete else ()))


class BeliefProgram:
    """The program, in a solver of its own. A default is the rule `applied :- prerequisite, not exception`."""

    def __init__(self, theory: Subtheory, queries: Sequence[Formula], assumptions: Sequence[Clause] = ()) -> None:
        self.solver = ClingoSolver(theory.domains)
        self._theory = theory
        self._facts_by_variable = by_variable(theory.facts)
        # Each of these gives atoms, which say that:
        self._excluded: dict[Lit, int] = {}  # all the literal's values are ruled out
        self._concluded: dict[Lit, int] = {}  # the literal has been derived
        self.believed: dict[Clause, int] = {}  # the clause is in the extension
        self.guessed: dict[Clause, int] = {}  # the clause is guessed to be in it
        self.kept = [self.solver.choice() for _ in assumptions]  # the assumption is kept; then, the default is applied
        for fact in theory.facts:
            self._add_propagation(fact, [])
        for clause, kept in zip(assumptions, self.kept, strict=True):
            self._add_propagation(clause, [kept])
        for default in theory.defaults:
            prerequisite = self._believes(default.prerequisite)
            applied = self.solver.define([[prerequisite, *(-self._believes(each) for each in default.exceptions)]])
            self.kept.append(applied)
            self._add_propagation((default.consequent,), [applied])
        self.query_atoms = [self._believes(query) for query in queries]
        for variable, domain in enumerate(theory.domains):  # an extension is consistent
            self.solver.forbid([self._excludes((variable, domain))])

    def _excludes(self, lit: Lit) -> int:
        """The atom that says that all the literal's values are ruled out."""
        if lit not in self._excluded:
            variable, mask = lit
            bodies = []  # a single value gets its rules from propagation
            if mask.bit_count() > 1:
                bodies.append([self._excludes((variable, bit)) for bit in bits(mask)])
            self._excluded[lit] = self.solver.define(bodies)
        return self._excluded[lit]

    def _concludes(self, lit: Lit) -> int:
        """An atom that, once derived, rules out the variable's other values."""
        variable, others = negate(lit, self._theory.domains)
        if others.bit_count() <= 1:
            return self._excludes((variable, others))
        if lit not in self._concluded:
            self._concluded[lit] = self.solver.atom()
            for bit in bits(others):
                self.solver.derive(self._excludes((variable, bit)), [self._concluded[lit]])
        return self._concluded[lit]

    def _add_propagation(self, clause: Clause, provided: list[int]) -> None:
        """Adds the rules that derive each literal of the clause once the others are ruled out."""
        if len(clause) > LONGEST_PROPAGATED and clause[0][0] in self._theory.needs_case_analysis:
            return
        for lit in clause:
            others_excluded = [self._excludes(other) for other in clause if other is not lit]
            self.solver.derive(self._concludes(lit), provided + others_excluded)

    def _believes(self, formula: Formula) -> int:
        """The atom that says that the formula is in the extension."""
        for clause in formula:
            if clause not in self.believed:
                self.believed[clause] = self.solver.define(list(self._reasons_to_believe(clause)))
        if len(formula) == 1:
            return self.believed[formula[0]]
        return self.solver.define([[self.believed[clause] for clause in formula]])

    def _reasons_to_believe(self, clause: Clause) -> Iterator[list[int]]:
        """Rule bodies: one of its literals holds; or a fact has nothing left but several of them; or it is guessed."""
        for lit in clause:
            yield [self._excludes(negate(lit, self._theory.domains))]
        facts = (fact for variable, _ in clause[1:] for fact in self._facts_by_variable.get(variable, ()))
        for fact in dict.fromkeys(facts):
            outside = [lit for lit in fact if lit not in clause]
            if len(fact) - len(outside) > 1:
                yield [self._excludes(lit) for lit in outside]
        if any(variable in self._theory.needs_case_analysis for variable, _ in clause):
            self.guessed[clause] = self.solver.choice()
            yield [self.guessed[clause]]
