"""The answer-set solver clingo, given ground rules over many-valued variables.

Nothing else imports clingo. It is slow to import and many bases never need it, so even this file does so only on use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from dubio.reasoners.default.bitsets import bits, lowest_bit
from dubio.reasoners.default.clauses import Clause, Lit, World
from dubio.reasoners.default.solvers.interrupts import SEARCHES, ctrl_c_deferred
from dubio.reasoners.default.solvers.protocol import OutOfBudget

if TYPE_CHECKING:
    import clingo

    ModelReader = Callable[[clingo.Model], None]

CONFLICTS = 20_000  # the budget of one search; unlike seconds, this gives the same verdict on every machine
CONFLICTS_A_SEARCH = 2  # take as long as a search that meets none
FEW_CONFLICTS = 8  # take less time than reading clingo's statistics would
BRIEF_SEARCH = 4_000_000  # atoms times conflicts: up to this, a search ends within about a fifth of a second
PATIENCE = 0.05  # seconds between looks for Ctrl-C during a longer one
_OPTIONS = ["--heuristic=Domain", "--opt-strategy=usc", "--eq=0", "--warn=none"]


class StableModel(NamedTuple):
    """One model: the variables' values, and which of the atoms that were asked about are true."""

    world: World
    atoms: set[int]


class ClingoSolver:
    """A logic program that can grow between searches. Any search may raise `OutOfBudget`.

    An atom is a positive number, and its negation the negative one. A *body* is a conjunction of such literals.
    """

    def __init__(self, domains: Sequence[int]) -> None:
        import clingo

        self.effort = 0  # in conflicts: a few for each search, and those that searches within `budget` met
        self.core: Sequence[int] = ()  # the literals to blame, of those given to the last search that failed
        self._domains = domains
        self._atoms = 0
        self._conflicts = CONFLICTS  # the budget of the next search
        self._limit: int | None = None  # the conflicts that clingo has been told to stop at
        self._control = clingo.Control(_OPTIONS)
        self._settings: Any = self._control.configuration.solve
        self._mode: tuple[str, int, str] | None = None
        self._closer = ExitStack()
        self._open_backend: clingo.Backend | None = None
        self._literals: dict[Lit, int] = {}
        self._later_values: dict[int, list[tuple[int, int]]] = {}  # by variable: each value but the first, by literal
        self._shown: dict[clingo.Symbol, int] = {}

    # Building the program

    def atom(self, shown: bool = False) -> int:
        """A new atom, false until a rule derives it. Searches for many models report only those that are `shown`."""
        self._atoms += 1
        if not shown:
            return self._backend.add_atom()
        import clingo

        symbol = clingo.Function("a", [clingo.Number(len(self._shown))])
        atom = self._backend.add_atom(symbol)
        self._shown[symbol] = atom
        return atom

    def choice(self, shown: bool = False) -> int:
        """A new atom that is free to be true or false."""
        atom = self.atom(shown)
        self._backend.add_rule([atom], [], choice=True)
        return atom

    def derive(self, atom: int, body: Sequence[int]) -> None:
        """Adds the rule `atom :- body`."""
        self._backend.add_rule([atom], body)

    def define(self, bodies: Iterable[Sequence[int]], shown: bool = False) -> int:
        """A new atom that holds just where one of the bodies does."""
        atom = self.atom(shown)
        for body in bodies:
            self.derive(atom, body)
        return atom

    def forbid(self, body: Sequence[int]) -> None:
        """Rules out the models in which the body holds."""
        self._backend.add_rule([], body)

    def require(self, clause: Clause, *provided: int) -> None:
        """Makes the clause hold wherever all the `provided` literals do."""
        self.forbid([*self.denial(clause), *provided])

    def at_most(self, bound: int, weights: Sequence[tuple[int, int]]) -> None:
        """Bounds the total weight of those of these literals that are true."""
        self._backend.add_weight_rule([], bound + 1, weights)

    def prefer_false(self, atom: int, rank: int = 1, provided: Sequence[int] = ()) -> None:
        """Has every search try the atom false before it decides anything of lower rank."""
        import clingo

        self._backend.add_heuristic(atom, clingo.HeuristicType.False_, rank, 1, provided)

    def lit(self, lit: Lit) -> int:
        """The program's literal that holds where the variable has one of these values."""
        if lit in self._literals:
            return self._literals[lit]
        variable, mask = lit
        domain = self._domains[variable]
        if not mask:
            return self.define([])
        if mask == domain:
            return self.define([[]])
        if variable not in self._later_values:
            self._declare(variable)
        if lit not in self._literals:
            others = domain & ~mask
            if others.bit_count() < mask.bit_count():
                self._literals[lit] = -self.lit((variable, others))
            else:
                self._literals[lit] = self.define([self._literals[variable, bit]] for bit in bits(mask))
        return self._literals[lit]

    def denial(self, clause: Iterable[Lit]) -> list[int]:
        """The body that holds where the clause is false."""
        return [-self.lit(lit) for lit in clause]

    # Searching

    def satisfiable(self, given: Sequence[int]) -> bool:
        """Whether some model has all the given literals. If none has, `core` says which of them are to blame."""
        return bool(self._search(given=given).satisfiable)

    def find(self, given: Sequence[int], asked: Sequence[int] = ()) -> StableModel | None:
        """A model that has all the given literals, with the truth of the asked atoms. None if there is none."""
        found = []

        def read(model: clingo.Model) -> None:
            found.append(StableModel(self._world(model), set(filter(model.is_true, asked))))

        self._search(read, given)
        return found[0] if found else None

    @contextmanager
    def budget(self, conflicts: int) -> Iterator[None]:
        """Gives one search a smaller budget, and adds what it spends to the effort."""
        self._conflicts = min(conflicts, CONFLICTS)
        try:
            yield
        finally:
            self._conflicts = CONFLICTS
            if conflicts > FEW_CONFLICTS:
                self.effort += int(self._control.statistics["solving"]["solvers"]["conflicts"])

    def least_weight(self, weights: Sequence[tuple[int, int]]) -> int | None:
        """The least total weight of these literals in any model, or None if there is no model.

        From here on, `minimal_models` lists only the models of that weight.
        """
        self._backend.add_minimize(0, weights)
        costs: list[int] = []
        if not self._search(lambda model: costs.append(sum(model.cost)), models=0, opt_mode="opt").exhausted:
            raise OutOfBudget
        return min(costs, default=None)

    def minimal_models(self, limit: int) -> tuple[list[list[int]], bool]:
        """The minimal sets of shown atoms that models have, up to a limit, and whether that is all of them.

        The shown atoms must be preferred false above all others, unless no model's can lie within another's.
        """
        found: list[list[int]] = []

        def read(model: clingo.Model) -> None:
            if model.optimality_proven or not model.cost:
                atoms = [self._shown[symbol] for symbol in model.symbols(shown=True)]
                found.append(atoms)
                model.context.add_clause([-atom for atom in atoms])  # no later model may contain this one

        exhausted = self._search(read, enum_mode="record", models=limit + 1, opt_mode="optN").exhausted
        if not found and not exhausted:
            raise OutOfBudget
        return found[:limit], exhausted and len(found) <= limit

    def count(self, limit: int) -> int | None:
        """The number of models, or None if it is above the limit or the budget ran out."""
        count = 0

        def read(_: clingo.Model) -> None:
            nonlocal count
            count += 1

        exhausted = self._search(read, models=limit + 1).exhausted
        return count if exhausted and count <= limit else None

    def brave_consequences(self) -> tuple[set[int], bool]:
        """The shown atoms that hold in some model, and whether the search got to the end."""
        # Starting afresh after each model lets the next one differ in many places at once.
        strategy: Any = self._control.configuration.solver
        strategy.save_progress = 0
        strategy.restart_on_model = 1
        symbols: Sequence[clingo.Symbol] = ()

        def read(model: clingo.Model) -> None:
            nonlocal symbols
            symbols = model.symbols(shown=True)  # in this mode, the union over all the models so far

        exhausted = self._search(read, enum_mode="brave", models=0).exhausted
        return {self._shown[symbol] for symbol in symbols}, exhausted

    @property
    def _backend(self) -> clingo.Backend:
        """What rules are added through. It stays open until the next search."""
        if self._open_backend is None:
            self._open_backend = self._closer.enter_context(self._control.backend())
        return self._open_backend

    def _declare(self, variable: int) -> None:
        """Gives each of a variable's values a literal, such that exactly one of them holds."""
        values = list(bits(self._domains[variable]))
        if len(values) == 2:
            atom = self.choice()
            literals = [atom, -atom]
        else:
            literals = [self.choice() for _ in values]
            self.forbid([-atom for atom in literals])
            self.at_most(1, [(atom, 1) for atom in literals])
        self._literals.update({(variable, bit): literal for bit, literal in zip(values, literals, strict=True)})
        self._later_values[variable] = list(zip(literals[1:], values[1:], strict=True))

    def _world(self, model: clingo.Model) -> World:
        """The variables' values in a model. One that no rule mentions has its first value."""
        world = list(map(lowest_bit, self._domains))
        is_true = model.is_true
        for variable, values in self._later_values.items():
            for literal, bit in values:
                if is_true(literal):
                    world[variable] = bit
                    break
        return world

    def _search(
        self,
        read: ModelReader | None = None,
        given: Sequence[int] = (),
        enum_mode: str = "auto",
        models: int = 1,
        opt_mode: str = "ignore",
    ) -> clingo.SolveResult:
        """Runs clingo, and has each model read. The last three arguments are its settings; 0 models means all."""
        self.effort += CONFLICTS_A_SEARCH
        if self._mode != (enum_mode, models, opt_mode):  # changing a setting is slow
            self._mode = enum_mode, models, opt_mode
            self._settings.enum_mode = enum_mode
            self._settings.models = models
            self._settings.opt_mode = opt_mode
        brief = max(BRIEF_SEARCH // (self._atoms + 1), FEW_CONFLICTS)
        with SEARCHES.running(self._control):
            self._closer.close()
            self._open_backend = None
            if self._conflicts <= brief:
                result = self._solve(read, given, self._conflicts)
            elif models != 1:
                result = self._solve_interruptibly(read, given, self._conflicts)
            # Nearly every search for one model is over at once, and would take longer to hand to another thread.
            elif (result := self._solve(read, given, brief)).unknown and not result.interrupted:
                self.effort += brief
                result = self._solve_interruptibly(read, given, self._conflicts - brief)
        if result.unknown:
            raise OutOfBudget
        return result

    def _solve(self, read: ModelReader | None, given: Sequence[int], conflicts: int) -> clingo.SolveResult:
        self._stop_at(conflicts)
        with ctrl_c_deferred():
            return self._control.solve(given, on_model=read, on_core=self._keep_core)

    def _solve_interruptibly(
        self, read: ModelReader | None, given: Sequence[int], conflicts: int
    ) -> clingo.SolveResult:
        """Searches on a thread of clingo's, since Python sees no Ctrl-C until a call returns. Leaving cancels it."""
        self._stop_at(conflicts)
        with self._control.solve(given, on_model=read, async_=True) as handle:
            while not handle.wait(PATIENCE):
                pass
            result: clingo.SolveResult = handle.get()
            if result.unsatisfiable:
                self._keep_core(handle.core())
        return result

    def _stop_at(self, conflicts: int) -> None:
        if self._limit != conflicts:
            self._settings.solve_limit = self._limit = conflicts

    def _keep_core(self, core: Sequence[int]) -> None:
        self.core = list(core)
