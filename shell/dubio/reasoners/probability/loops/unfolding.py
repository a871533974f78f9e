"""A rule base with loops, as an ordinary one that has the same probabilities and some helper variables.

A *loop* is a largest set of variables that all depend on each other. Its meaning is the least model: a variable holds
only if some chain of rules that fire leads to it from outside the loop, or from a prior. `plans.py` lays the chains out
as copies of the variables, and `copies.py` makes those. A variable that only reads itself is no loop; see `stages.py`.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dubio.model.conditions import Literal, literals
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.engine import MOST_INHERITED_RULES, TooLarge
from dubio.reasoners.probability.loops.copies import VariableCopier
from dubio.reasoners.probability.loops.helpers import MOST_RULES, Definition, Helpers, Reading
from dubio.reasoners.probability.loops.plans import Graph, Plan, arrows, by_paths, by_rounds
from dubio.reasoners.probability.loops.refusals import MOST_VALUES, Losses, Obstacle, Refusal
from dubio.reasoners.probability.loops.stages import staged
from dubio.reasoners.problem import Problem
from dubio.support.graphs import cycle_through, loops, strong_components

_PATHS_OVER_ROUNDS = 2  # paths make a narrower network than rounds, and are preferred up to this many times the size


class Unfolding(NamedTuple):
    """The network that the engines run. In it the variables of a refused loop are roots, whose numbers mean nothing."""

    network: RuleBase  # the base itself, if it has no cycle
    order: Sequence[str]  # the network's variables, each after its parents
    refusals: Sequence[Refusal]
    losses: Losses


def unfold(kb: RuleBase) -> Unfolding:
    """The network of a base, which must be as `bayes` sees it."""
    order: list[str] = []
    definitions: list[Definition] = []
    circular, refusals = [], []
    for names in strong_components(kb.parents):
        if len(names) == 1 and names[0] not in kb.parents[names[0]]:
            order += names
            continue
        circular.append(names)
        unfolded = _unfolded(kb, names)
        if isinstance(unfolded, Refusal):
            refusals.append(unfolded)
            unfolded = [_stand_in(kb, name) for name in names]
        definitions += unfolded
        order += (definition.variable.name for definition in unfolded)
    network = _with_definitions(kb, definitions) if definitions else kb
    return Unfolding(network, order, refusals, Losses(kb, refusals, circular))


def refused_loops(kb: RuleBase) -> list[Refusal]:
    """The loops that get no probabilities, of a base as `bayes` sees it."""
    unfolded = (_unfolded(kb, names) for names in loops(kb.parents))
    return [each for each in unfolded if isinstance(each, Refusal)]


def _unfolded(kb: RuleBase, names: Sequence[str]) -> Sequence[Definition] | Refusal:
    """The definitions that take the place of one loop, each after those that it reads."""
    members = set(names)
    graph = {name: [p for p in kb.parents[name] if p in members and p != name] for name in names}

    def refusal(obstacle: Obstacle, name: str, reader: str | None = None) -> Refusal:
        cycle = [name]
        if reader:
            cycle = cycle_through(graph, reader, name)
        elif graph[name]:
            cycle = cycle_through(graph, name, graph[name][0])
        return Refusal(names, cycle[::-1], obstacle)

    for name in names:
        if kb.variables[name].table:
            return refusal(Obstacle.TABLE, name)
        if len(kb.variables[name].listed) > MOST_VALUES:
            return refusal(Obstacle.VALUES, name)
    uses = _uses(kb, graph)
    for name, own in uses.items():
        if reader := _negated_by(own, kb.variables[name].yes_no):
            return refusal(Obstacle.NEGATION, name, reader)
    try:
        return _LoopUnfolder(kb, graph, uses).definitions()
    except TooLarge:
        return refusal(Obstacle.SIZE, names[0])


class _Uses(NamedTuple):
    """What the rules that link a loop's variables say of one of them."""

    tests: dict[Literal, str]  # each with a variable whose rule makes it
    conclusions: set[Literal]

    @property
    def one_way(self) -> bool:
        """Whether they all say the same."""
        return len({literal.values for literal in (*self.tests, *self.conclusions)}) == 1


def _uses(kb: RuleBase, graph: Graph) -> dict[str, _Uses]:
    uses = {name: _Uses({}, set()) for name in graph}
    for name in graph:
        for rule in kb.rules_for(name):
            for test in literals(rule.body):
                if test.variable in graph and test.variable != name:
                    uses[test.variable].tests[test] = name
                    uses[name].conclusions.add(rule.conclusion)
    return uses


def _negated_by(uses: _Uses, yes_no: bool) -> str | None:
    """A variable that reads this one by a test that the loop itself can undo, where that comes of a `not` or `unless`.

    Rival values of one variable are no negation: they compete, as they do outside a loop.
    """
    for test, reader in uses.tests.items():
        for conclusion in uses.conclusions:
            undoes = not (conclusion.values <= test.values or test.values <= conclusion.values)
            if undoes and (yes_no or test.negated or conclusion.negated):
                return reader
    return None


class _LoopUnfolder:
    """Makes the copies of one loop's variables, each of which may be a row of stages. Raises `TooLarge`."""

    def __init__(self, kb: RuleBase, graph: Graph, uses: Mapping[str, _Uses]) -> None:
        self._graph = graph
        self._helpers = helpers = Helpers()
        self._rows = {
            name: staged(replace(kb.variables[name], prior=kb.prior(name)), kb.rules_for(name), helpers)
            for name in graph
        }
        varying = {definition.variable.name for row in self._rows.values() for definition in row}
        self._copiers = {
            name: [VariableCopier(each, varying, helpers) for each in row] for name, row in self._rows.items()
        }
        self._one_way = {name for name in graph if uses[name].one_way and len(self._rows[name]) == 1}
        self._starts: dict[str, str] = {}

    def definitions(self) -> Sequence[Definition]:
        if len(self._graph) == 1:
            (row,) = self._rows.values()
            return row
        made: dict[Hashable, str] = {}
        for key, (name, parents, final) in self._plan().items():
            reading = {p: made[parents[p]] if p in parents else self._start(p) for p in self._graph[name]}
            made[key] = self._copy(name, reading, final)
        return self._helpers.definitions

    def _plan(self) -> Plan:
        graph = self._graph
        only_adds = all(name in self._one_way and not self._copiers[name][0].draws_anew for name in graph)
        rounds = by_rounds(graph, MOST_RULES) if only_adds else None
        most = MOST_RULES if rounds is None else min(MOST_RULES, _PATHS_OVER_ROUNDS * arrows(graph, rounds))
        if plan := by_paths(graph, most) or rounds:
            return plan
        raise TooLarge

    def _start(self, name: str) -> str | None:
        """The copy of a variable that has nothing from the loop.

        None where the loop only tests for what it concludes, since all that could then come back is an echo.
        """
        if name in self._one_way:
            return None
        if name not in self._starts:
            self._starts[name] = self._copy(name, dict.fromkeys(self._graph[name]), final=False)
        return self._starts[name]

    def _copy(self, name: str, reading: Reading, final: bool) -> str:
        reading = dict(reading)
        for copier in self._copiers[name]:
            own = copier.variable.name
            reading[own] = copier.copy(reading, final and own == name).name
        return reading[name] or name


def _stand_in(kb: RuleBase, name: str) -> Definition:
    """A variable of a refused loop, which may have any value."""
    size = len(kb.variables[name].values)
    return Definition(replace(kb.variables[name], prior=(1 / size,) * size, table=None), ())


def _with_definitions(kb: RuleBase, definitions: Sequence[Definition]) -> RuleBase:
    """The base with these variables added, or in place of their namesakes and of the rules about those."""
    if kb.inherited_rule_count > MOST_INHERITED_RULES:
        raise Problem(f"No cycle gets probabilities where kinds inherit over {MOST_INHERITED_RULES:,} rules.")
    plain = kb.flattened(kb.variables) if kb.hierarchy else kb
    defined = {variable.name: replace(variable, is_a=()) for variable, _, _ in definitions}
    # An assumed prior goes by the rules that test the variable, and those are about to change.
    tested = (parent for name in defined for parent in kb.parents.get(name, ()))
    written = {name: replace(plain.variables[name], prior=kb.prior(name)) for name in tested if kb.assumed(name)}
    rules = [rule for rule in plain.rules if rule.conclusion.variable not in defined]
    rules += (rule for definition in definitions for rule in definition.rules)
    return replace(kb, variables={**plain.variables, **written, **defined}, rules=tuple(rules))
