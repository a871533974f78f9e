"""Shrinks a theory, without changing its extensions, before any solver sees it.

The roots are solved, the facts and the certain answers propagated, and the first layer solved. Defaults that could
apply in no extension are dropped, and those that nothing could block are applied.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

from dubio.reasoners.default.clauses import FALSE, TRUE, Clause, Domains, Formula, Lit, disjunction
from dubio.reasoners.default.first_layer import solve_first_layer
from dubio.reasoners.default.indexed import IndexedTheory
from dubio.reasoners.default.reiter import Default, InconsistentFacts
from dubio.reasoners.default.roots import Selector, SolvedRoot
from dubio.reasoners.default.subtheories import split, supernormal
from dubio.reasoners.default.translate import AnnotatedTheory, Origin, OriginKind

ROUNDS = 4  # of applying unopposed defaults; a longer alternation of exceptions is quicker left to a solver


class SimplifiedTheory:
    """What is left of a theory under some answers: narrowed `domains`, and independent `subtheories`.

    With `apply_defaults` off, no root is solved and no default applied or merged with another, so that an explanation
    can show each one. Raises `InconsistentFacts` if unit propagation shows the facts to be so.
    """

    def __init__(self, theory: IndexedTheory, answers: Sequence[tuple[Lit, Origin]], apply_defaults: bool) -> None:
        self._theory = theory
        self._apply_defaults = apply_defaults
        roots = _solve_roots(theory, answers) if apply_defaults else []
        certain = [lit for lit, origin in answers if origin.kind is OriginKind.ANSWER]
        propagated = theory.propagate_answers(frozenset(certain).union(*(root.believed for root in roots)))
        self.domains = Domains(theory.full_domains, propagated.domains)
        if apply_defaults:
            triggered = [*propagated.prerequisite_free, *propagated.applicable.values()]
        else:
            triggered = theory.prerequisite_free + theory.triggered_by(self.domains, self.domains)

        hedges = [(lit, origin) for lit, origin in answers if origin.kind is OriginKind.HEDGE]
        self._assumptions = theory.source.assumptions + [((lit,), origin) for lit, origin in hedges]
        narrowed = self._propagate_hedges([lit for lit, _ in hedges])
        triggered += theory.triggered_by(narrowed, self.domains)
        self._facts = self._theory.facts_needing_cases
        if roots:
            self._replace_roots(roots, theory.root_of)
        self.denied_assumptions = [origin for root in roots for origin in root.denied]  # given up in all extensions
        self.disputed_assumptions = [assumption for root in roots for assumption in root.disputed]
        self._selectors = [selector for root in roots for selector in root.selectors]
        if apply_defaults and not hedges and theory.first_layer:
            triggered = self._solve_first_layer(triggered)
        self.selector_of = {variable: selector for selector in self._selectors for variable in selector.left}
        self.domains.update({selector.variable: selector.domain for selector in self._selectors})

        self._restrict_clauses()
        self._find_live_defaults(triggered)
        if apply_defaults:
            for _ in range(ROUNDS):
                if not self._apply_unopposed_defaults():
                    break
                self._restrict_clauses()
                self._find_live_defaults(list(self._live))  # applying defaults brings no others to life

        remainder = self._remainder()
        self.free_selectors = self._add_selections(remainder)  # no default reads these, so they are in no subtheory
        self.subtheories = split(remainder, self.domains, self._theory.needs_case_analysis)
        self.subtheory_of = {variable: mapped for mapped in self.subtheories for variable in mapped.numbers}

    def prune(self, formula: Formula) -> Formula:
        """A formula that is in just the same extensions, without what is settled or could never be established.

        It is `TRUE` if the formula holds already, and otherwise has only variables of the subtheories, and selectors.
        """
        domains = self.domains
        excludable = self._excludable
        kept: list[Clause] = []
        for clause in formula:
            if len(clause) == 1:  # the common case, spelled out for speed
                variable, mask = clause[0]
                domain = domains[variable]
                if to_exclude := domain & ~mask:
                    if to_exclude == domain or to_exclude & ~excludable.get(variable, 0):
                        return FALSE
                    kept.append(((variable, domain & mask),))
            elif (left := domains.restrict(clause)) is not None and not self._theory.binary_facts_imply(left):
                attainable = tuple([(v, mask) for v, mask in left if not domains[v] & ~mask & ~excludable.get(v, 0)])
                if not attainable:
                    return FALSE
                kept.append(attainable)
        return self._in_terms_of_selectors(kept) if kept and self.selector_of else tuple(kept)

    def informed_variables(self) -> set[int]:
        """The variables of which some extension may rule out a value."""
        return {*self.domains, *self._excludable}

    def denied(self, names: Container[str]) -> list[Origin]:
        """The assumptions about these variables that the facts deny, and the defaults that they trigger and block."""
        denied = [origin for origin in self.denied_assumptions if origin.variable in names]
        for default, (_, origin) in zip(self._theory.defaults, self._theory.source.defaults, strict=True):
            if origin.variable in names and not self.prune(default.prerequisite) and self._is_blocked(default):
                denied.append(origin)
        return denied

    def _in_terms_of_selectors(self, clauses: Iterable[Clause]) -> Formula:
        """The formula with each literal that a root's extensions differ on replaced by one about their selector."""
        selector_of = self.selector_of
        formula = []
        taken: dict[int, int] = {}  # by selector: the extensions that meet all the clauses about it alone
        for clause in clauses:
            lits = [selector_of[lit[0]].believing(lit) if lit[0] in selector_of else lit for lit in clause]
            if (merged := disjunction(lits, self.domains)) is None:
                continue
            if len(merged) == 1 and merged[0][0] < 0:
                selector, mask = merged[0]
                taken[selector] = taken.get(selector, mask) & mask
            else:
                formula.append(merged)
        if () in formula or 0 in taken.values():
            return FALSE
        return (*formula, *((lit,) for lit in taken.items()))

    def _replace_roots(self, roots: Sequence[SolvedRoot], in_roots: Container[int]) -> None:
        """Puts what solving has left of the roots' facts and assumptions in their place."""
        self._facts = [fact for fact in self._facts if fact[0][0] not in in_roots]
        self._assumptions = [each for each in self._assumptions if not each[0] or each[0][0][0] not in in_roots]
        for root in roots:
            self._facts += root.facts
            self._assumptions += root.assumptions

    def _solve_first_layer(self, applicable: Sequence[int]) -> list[int]:
        """Solves the first layer, given the applicable defaults. Returns the others, with those that it triggers."""
        theory = self._theory
        others = []
        consequents = []
        for number in applicable:
            consequent = theory.defaults[number].consequent
            if consequent[0] in theory.first_layer:
                consequents.append(consequent)
            else:
                others.append(number)
        self._selectors += solve_first_layer(consequents, self.domains)
        return others + theory.triggered_by(dict(consequents), self.domains)

    def _propagate_hedges(self, hedges: Sequence[Lit]) -> list[int]:
        """Treats the hedged answers among binary facts as facts, if they fit together. Returns the variables narrowed.

        Otherwise they stay assumptions, and the theory is indexed afresh, as their components then need case analysis.
        """
        theory = self._theory
        lits = [(v, mask) for v, mask in hedges if v not in theory.needs_case_analysis and self.domains[v] & mask]
        if not lits:
            return []
        if self._apply_defaults:
            trial = Domains(theory.full_domains, self.domains)
            if (narrowed := trial.propagate(lits, theory.facts_by_variable)) is not None:
                self.domains = trial
                return narrowed
        self._theory = IndexedTheory(replace(theory.source, assumptions=self._assumptions), theory.full_domains, theory)
        return []

    def _restrict_clauses(self) -> None:
        """Drops the facts and assumptions that the domains settle, and shortens the rest."""
        self._facts = [left for fact in self._facts if (left := self.domains.restrict(fact))]
        restricted = [(self.domains.restrict(clause), origin) for clause, origin in self._assumptions]
        self.denied_assumptions += [origin for left, origin in restricted if left == ()]
        self._assumptions = [(left, origin) for left, origin in restricted if left]

    def _find_live_defaults(self, triggered: list[int]) -> None:
        """Finds, erring towards too many, the values that some extension excludes and the defaults that one applies."""
        theory = self._theory
        domains = self.domains
        self._excludable: dict[int, int] = {}  # the values, by variable
        self._live: set[int] = set()  # the defaults, by number
        self._binary_facts_in_reach: set[Clause] = set()  # those through which a consequent could propagate
        for clause in self._facts + [clause for clause, _ in self._assumptions]:
            for variable, mask in clause:
                self._excludable[variable] = self._excludable.get(variable, 0) | (domains[variable] & ~mask)
        for variable, selector in self.selector_of.items():
            self._excludable[variable] = domains[variable] & ~reduce(and_, selector.left[variable])
        pending = triggered + self._triggered_by_marks(self._excludable)
        while pending:
            number = pending.pop()
            if number not in self._live and self._might_apply(theory.defaults[number]):
                self._live.add(number)
                if marked := self._mark_excludable(theory.defaults[number].consequent):
                    pending += self._triggered_by_marks(marked)

    def _triggered_by_marks(self, variables: Iterable[int]) -> list[int]:
        """The defaults that would be triggered if these variables lost every value that is marked as excludable."""
        left = {variable: self.domains[variable] & ~self._excludable[variable] for variable in variables}
        return self._theory.triggered_by(left, left)

    def _might_apply(self, default: Default) -> bool:
        """Whether the prerequisite could come to hold while no exception holds yet."""
        prerequisite, _, (variable, mask) = default
        if self._apply_defaults and not self.domains[variable] & ~mask:
            return False  # its consequent holds already
        if variable in self.selector_of:
            return False  # the selector stands in for it
        attainable = self.domains.entail(prerequisite) or self.prune(prerequisite) != FALSE
        return attainable and not self._is_blocked(default)

    def _is_blocked(self, default: Default) -> bool:
        return TRUE in map(self.prune, default.exceptions)

    def _is_unopposed(self, default: Default) -> bool:
        """Whether no extension could believe an exception, or deny the consequent."""
        variable, mask = default.consequent
        if not self.domains[variable] & mask & ~self._excludable.get(variable, 0):
            return False
        return all(self.prune(exception) == FALSE for exception in default.exceptions)

    def _mark_excludable(self, consequent: Lit) -> list[int]:
        """Marks the values that a consequent would exclude, itself or through binary facts.

        Returns the variables that have newly marked values.
        """
        pending = [consequent]
        marked = []
        while pending:
            variable, mask = pending.pop()
            before = self._excludable.get(variable, 0)
            excluded = self.domains[variable] & ~mask & ~before
            if not excluded:
                continue
            self._excludable[variable] = before | excluded
            marked.append(variable)
            if variable in self._theory.needs_case_analysis:
                continue  # whatever its clauses could exclude was marked at the start
            for fact in self._theory.facts_by_variable.get(variable, ()):
                if (variable, excluded) in fact and self.domains.restrict(fact) is not None:
                    self._binary_facts_in_reach.add(fact)
                    pending.append(fact[1] if fact[0][0] == variable else fact[0])
        return marked

    def _apply_unopposed_defaults(self) -> bool:
        """Applies each default whose prerequisite holds and that nothing could oppose. False if there is none."""
        theory = self._theory
        pending = list(self._live)
        applied = False
        while pending:
            number = pending.pop()
            if number not in self._live:
                continue
            default = theory.defaults[number]
            if self.domains.entail(default.prerequisite) and self._is_unopposed(default):
                self._live.remove(number)
                applied = True
                narrowed = self.domains.propagate([default.consequent], theory.facts_by_variable)
                if narrowed is None:
                    raise InconsistentFacts
                pending += theory.triggered_by(narrowed, self.domains)
        return applied

    def _pruned(self, default: Default) -> Default:
        variable, mask = default.consequent
        domain = self.domains[variable]
        prerequisite = self.prune(default.prerequisite)
        exceptions = tuple(map(self.prune, default.exceptions))
        if not prerequisite and exceptions[0] == FALSE and domain & ~mask and self._is_unopposed(default):
            return supernormal((variable, mask & domain), domain)  # which says the same, and suits quicker solvers
        return Default(prerequisite, exceptions, (variable, mask & domain))

    def _remainder(self) -> AnnotatedTheory:
        """The facts, assumptions and defaults that are left for the solvers. The facts' origins are not kept."""
        defaults = {}
        for number in sorted(self._live):
            pruned = self._pruned(self._theory.defaults[number])
            _, origin = self._theory.source.defaults[number]
            # Of rules that have come to say the same, one will do.
            key = pruned if self._apply_defaults and origin.rule else number
            defaults[key] = pruned, origin
        facts = self._facts + sorted(self._binary_facts_in_reach)
        return AnnotatedTheory([(fact, None) for fact in facts], self._assumptions, list(defaults.values()))

    def _add_selections(self, remainder: AnnotatedTheory) -> list[Selector]:
        """Adds the defaults of each selector that the remainder reads, and returns the other selectors."""
        if not self._selectors:
            return []
        read = {
            variable for default, _ in remainder.defaults for clause in default.conditions for variable, _ in clause
        }
        for selector in self._selectors:
            if selector.variable in read:
                remainder.defaults += selector.defaults()
        return [selector for selector in self._selectors if selector.variable not in read]


def _solve_roots(theory: IndexedTheory, answers: Sequence[tuple[Lit, Origin]]) -> list[SolvedRoot]:
    """Each of the theory's roots, under the answers to its variables."""
    own: dict[int, list[tuple[Lit, Origin]]] = {}
    for lit, origin in answers:
        if lit[0] in theory.root_of:
            own.setdefault(theory.root_of[lit[0]], []).append((lit, origin))
    return [root.solve(own.get(first, [])) for first, root in theory.roots.items()]
