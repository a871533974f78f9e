"""A connected component of a rule base, which no rule joins to any other, and what it believes under its answers."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import chain, islice
from typing import NamedTuple

from dubio.model.answers import Answer
from dubio.model.conditions import Literal, variables_in
from dubio.reasoners.default.abnormality import AnsweredKinds
from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.barren import expected_kinds, in_terms_of_causes
from dubio.reasoners.default.bitsets import bits
from dubio.reasoners.default.clauses import NO_BIT, YES_BIT, Clause, Formula, Lit
from dubio.reasoners.default.indexed import IndexedTheory
from dubio.reasoners.default.queries import ExtensionSummary, SolveSubtheory, ask
from dubio.reasoners.default.simplify import SimplifiedTheory
from dubio.reasoners.default.translate import Origin, OriginKind, Translation
from dubio.support.graphs import reachable


class ComponentBeliefs(NamedTuple):
    """The acceptance of each value, by variable. A variable about which nothing follows may be missing."""

    acceptances: dict[int, list[Acceptance]]
    summary: ExtensionSummary


class TheoryComponent:
    """The variables of one connected component, their answers, and the theory that their rules make.

    The theory leaves out each barren variable until it is *relevant*: answered or asked about, or an ancestor of one
    that is. In a hierarchy, so are the kinds that could make a relevant finding hold.
    """

    def __init__(self, translation: Translation, names: Sequence[str], barren: Set[str], solve: SolveSubtheory) -> None:
        self.translation = translation
        self.names = names
        self.has_rules = len(names) > 1 or bool(translation.kb.rules_for(names[0]))
        self.value_count = sum(len(translation.kb.variables[name].values) for name in names)
        self._barren = barren
        self._not_barren = [name for name in names if name not in barren]
        self._solve = solve
        self._answers: dict[str, tuple[Lit, Origin]] = {}
        self._by_value: dict[int, list[Formula]] = {}
        self._by_causes: dict[str, list[Formula] | None] = {}
        self._indexed: IndexedTheory | None = None
        self._indexed_barren: frozenset[str] = frozenset()  # the barren variables that `_indexed` includes
        self._indexed_kinds = AnsweredKinds()  # the answers in the hierarchy that it was made for

    def set_answer(self, name: str, answer: Answer | None) -> None:
        """Gives an answer, or with None takes it back."""
        if answer and (translated := self.translation.answer(name, answer)):
            self._answers[name] = translated
        else:
            self._answers.pop(name, None)

    def answers(self) -> list[tuple[Lit, Origin]]:
        """The certain and hedged answers in the variables' order, so that the order of answering cannot matter."""
        return sorted(self._answers.values(), key=lambda answer: answer[0])

    def certain_answers(self) -> list[tuple[Lit, Origin]]:
        return [(lit, origin) for lit, origin in self.answers() if origin.kind is OriginKind.ANSWER]

    def theory(self, including: Iterable[str] = ()) -> IndexedTheory:
        """The theory without its answers, in which these variables count as relevant."""
        relevant = self._relevant_barren([*including, *self._answers])
        answered = self._answered_kinds()
        if self._indexed is None or self._indexed_barren != relevant or self._indexed_kinds != answered:
            names = self._not_barren + sorted(relevant, key=self.translation.numbers.__getitem__)
            theory = self.translation.theory(names)
            if self.translation.kb.hierarchy:
                self.translation.assume_causes(theory, names, answered)
            self._indexed = IndexedTheory(theory, self.translation.domains, self._indexed)
            self._indexed_barren = relevant
            self._indexed_kinds = answered
        return self._indexed

    def simplified(self, including: Iterable[str] = (), apply_defaults: bool = True) -> SimplifiedTheory:
        """The theory under its answers, in which these variables count as relevant."""
        return SimplifiedTheory(self.theory(including), self.answers(), apply_defaults)

    def beliefs(self, wanted: Collection[int]) -> ComponentBeliefs:
        """Beliefs in some of the component's variables. May raise `InconsistentFacts` or `NoExtension`.

        Barren ones are read off their causes where possible, as that keeps the theory small.
        """
        theory = self.simplified()
        touched = theory.informed_variables().intersection(wanted)
        queries = {variable: self._each_value(variable) for variable in sorted(touched)}
        included = self._indexed_barren
        left_out = {}
        for variable in wanted:
            name = self.translation.names[variable]
            # A general finding may be included without the kinds that bear on it.
            if name not in self._barren or (name in included and name not in self.translation.kb.hierarchy):
                continue
            if (formulas := self._in_terms_of_causes(name, included)) is not None:
                queries[variable] = formulas
            else:
                left_out[name] = variable
        beliefs = self._ask_by_variable(theory, queries)
        if left_out:
            queries = {variable: self._each_value(variable) for variable in left_out.values()}
            beliefs.acceptances.update(self._ask_by_variable(self.simplified(left_out), queries).acceptances)
        return beliefs

    def literal_acceptances(self, literals: Sequence[Literal]) -> list[Acceptance]:
        """The acceptance of each literal, at the cost of one search."""
        clauses = [(self.translation.lit(literal),) for literal in literals]
        acceptances = self.acceptances(clauses, variables_in(*literals))
        return [acceptances[clause] for clause in clauses]

    def acceptance(self, lit: Lit) -> Acceptance:
        clause = (lit,)
        return self.acceptances([clause], [self.translation.names[lit[0]]])[clause]

    def acceptances(self, clauses: Sequence[Clause], names: Iterable[str]) -> dict[Clause, Acceptance]:
        """The acceptance of each clause, which may speak of the named variables and of their ancestors."""
        acceptances, _ = ask(self.simplified(names), ((clause,) for clause in clauses), self._solve)
        return dict(zip(clauses, acceptances, strict=True))

    def _relevant_barren(self, names: Iterable[str]) -> frozenset[str]:
        """The barren variables among these and their ancestors, and the kinds that could make relevant ones hold."""
        starts = [name for name in names if name in self._barren]
        relevant = reachable(self.translation.parents, starts) if starts else set()
        if self.translation.kb.hierarchy:
            not_known_to_hold = {*starts, *self._not_barren} - _answered(self.certain_answers(), YES_BIT)
            relevant |= expected_kinds(self.translation.kb, not_known_to_hold)
        return frozenset(self._barren & relevant)

    def _answered_kinds(self) -> AnsweredKinds:
        hierarchy = self.translation.kb.hierarchy
        if not hierarchy:
            return AnsweredKinds()
        reported = _answered(self._answers.values(), YES_BIT) & hierarchy.kinds.keys()
        denials = _answered(self.certain_answers(), NO_BIT) & hierarchy.kinds.keys()
        return AnsweredKinds(reported, reachable(hierarchy.kinds, denials))

    def _each_value(self, variable: int) -> list[Formula]:
        """A formula for each of a variable's values."""
        if variable not in self._by_value:
            self._by_value[variable] = [(((variable, bit),),) for bit in bits(self.translation.domains[variable])]
        return self._by_value[variable]

    def _in_terms_of_causes(self, name: str, included: frozenset[str]) -> list[Formula] | None:
        """A barren variable's values as formulas about its causes, if it has such and the theory has the causes."""
        if any(parent in self._barren and parent not in included for parent in self.translation.parents[name]):
            return None
        if name not in self._by_causes:
            self._by_causes[name] = in_terms_of_causes(self.translation, name)
        return self._by_causes[name]

    def _ask_by_variable(self, theory: SimplifiedTheory, queries: Mapping[int, Sequence[Formula]]) -> ComponentBeliefs:
        acceptances, summary = ask(theory, chain.from_iterable(queries.values()), self._solve)
        in_order = iter(acceptances)
        return ComponentBeliefs({v: list(islice(in_order, len(own))) for v, own in queries.items()}, summary)


def _answered(answers: Iterable[tuple[Lit, Origin]], bit: int) -> set[str]:
    """The variables to which these answers give this one value."""
    return {origin.variable for (_, mask), origin in answers if mask == bit}
