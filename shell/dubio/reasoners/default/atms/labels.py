"""The problem solver over the ATMS: a subtheory's clauses become nodes, and resolution steps their justifications.

An ATMS chains Horn justifications only. Eliminating every variable by resolution (Davis and Putnam) hands it each
argument by cases as such a chain, so that the labels are complete for full propositional consequence.
"""

from collections.abc import Iterable, Sequence

from dubio.reasoners.default.atms.atms import ATMS, ATMSNode, Environment
from dubio.reasoners.default.bitsets import lowest_bit
from dubio.reasoners.default.clauses import (
    FALSE,
    Clause,
    Domains,
    Formula,
    by_variable,
    connected_variables,
    disjunction,
    negate,
)
from dubio.reasoners.default.reiter import Default
from dubio.reasoners.default.subtheories import Subtheory

MOST_STEPS = 30_000  # of resolution


class ClauseLabels:
    """The ATMS label of any clause. An environment has a bit for each assumption, and then for each default.

    A default gives its consequent once its prerequisite is derived, and is nogood with whatever derives an exception.
    """

    def __init__(self, theory: Subtheory) -> None:
        self.atms = ATMS()
        self._theory = theory
        self._steps_left = MOST_STEPS
        self._asserted: dict[Clause, ATMSNode] = {}  # says that a fact, an assumption or a default asserts the clause
        self._entailed: dict[Clause, ATMSNode] = {}  # says that the clause follows from those that are asserted
        for fact in theory.facts:
            self.atms.justify(self._node(self._asserted, fact), [])
        for clause in theory.assumptions:
            self.atms.justify(self._node(self._asserted, clause), [self.atms.assume(clause)])
        for default in theory.defaults:
            self._node(self._asserted, (default.consequent,))

        components = connected_variables(self._asserted)
        self._component_of = {variable: n for n, variables in enumerate(components) for variable in variables}
        self._clauses_of: dict[int, list[Clause]] = {}  # by component
        for clause in self._asserted:
            self._clauses_of.setdefault(self._component_of[clause[0][0]], []).append(clause)
        for component in self._clauses_of:
            self._refute((), [component], self.atms.contradiction)
        for default in theory.defaults:
            self._add_default(default)

    @property
    def complete(self) -> bool:
        """False once resolution or the ATMS has stopped at a cap."""
        return self.atms.complete and self._steps_left >= 0

    def label(self, clause: Clause) -> Sequence[Environment]:
        """The minimal consistent environments in which the clause follows."""
        return self._entailment_node(clause).label

    def _add_default(self, default: Default) -> None:
        applied = [self.atms.assume(default), *map(self._entailment_node, default.prerequisite)]
        denial: Formula = ((negate(default.consequent, self._theory.domains),),)
        for exception in default.exceptions:
            if exception not in (FALSE, denial):  # with either of those, resolution finds the nogoods anyway
                self.atms.justify(self.atms.contradiction, [*applied, *map(self._entailment_node, exception)])
        self.atms.justify(self._asserted[(default.consequent,)], applied)

    def _entailment_node(self, clause: Clause) -> ATMSNode:
        """The node that says that the clause follows, justified by every way of proving it."""
        if clause not in self._entailed:
            components = {self._component_of[variable] for variable, _ in clause if variable in self._component_of}
            self._refute(clause, components, self._node(self._entailed, clause))
        return self._entailed[clause]

    def _refute(self, denied: Clause, components: Iterable[int], goal: ATMSNode) -> None:
        """Justifies the goal by every refutation of these components' clauses that denying one clause allows."""
        if self._steps_left < 0:
            return
        domains = Domains(self._theory.domains, dict(negate(lit, self._theory.domains) for lit in denied))
        nodes: dict[Clause, ATMSNode] = {(): goal}  # each says that its clause holds, or else the denied one does
        clauses = [clause for component in components for clause in self._clauses_of[component]]
        self._steps_left -= len(clauses)
        for clause in clauses:
            if (left := domains.restrict(clause)) is not None:
                self.atms.justify(self._node(nodes, left), [self._asserted[clause]])
        buckets = by_variable(nodes)
        eliminated: set[int] = set()
        for variable in sorted(buckets, key=lambda variable: len(buckets[variable])):
            bucket = [clause for clause in buckets[variable] if eliminated.isdisjoint(other for other, _ in clause)]
            for resolvent in self._eliminate(variable, bucket, nodes, domains):
                for other, _ in resolvent:
                    buckets[other].append(resolvent)
            eliminated.add(variable)

    def _eliminate(
        self, variable: int, bucket: list[Clause], nodes: dict[Clause, ATMSNode], domains: Domains
    ) -> list[Clause]:
        """Resolves the bucket's clauses on the variable, and returns the new clauses in which it does not occur.

        Each chain of resolutions rules out the variable's values one by one, from the lowest.
        """
        allowed = {clause: dict(clause)[variable] for clause in bucket}  # the variable's values that satisfy each
        pending = [(clause, mask) for clause, mask in allowed.items() if not mask & lowest_bit(domains[variable])]
        resolvents = []
        while pending and self._steps_left >= 0:
            first, values = pending.pop()
            next_value = lowest_bit(values)
            for second in [clause for clause, mask in allowed.items() if not mask & next_value]:
                self._steps_left -= 1
                values_left = values & allowed[second]
                others = [lit for lit in first + second if lit[0] != variable]
                resolvent = disjunction([*others, (variable, values_left)], self._theory.domains)
                if resolvent is None or domains.restrict(resolvent) is None:
                    continue
                if resolvent not in nodes:
                    if values_left:
                        pending.append((resolvent, values_left))
                    else:
                        resolvents.append(resolvent)
                self.atms.justify(self._node(nodes, resolvent), [nodes[first], nodes[second]])
        return resolvents

    def _node(self, nodes: dict[Clause, ATMSNode], clause: Clause) -> ATMSNode:
        """The clause's node among these, which is made if it has none."""
        if clause not in nodes:
            nodes[clause] = self.atms.node(clause)
        return nodes[clause]
