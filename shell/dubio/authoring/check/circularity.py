"""Circularity: cycles of rules, and defaults that defeat themselves through an odd loop."""

from collections.abc import Iterator, Mapping, Sequence

from dubio.authoring.check import messages
from dubio.authoring.check.findings import Finding
from dubio.authoring.check.index import RuleBaseIndex
from dubio.model.conditions import Literal, literals, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule, read_by
from dubio.model.variables import Variable
from dubio.reasoners.default.stages import staged_base
from dubio.reasoners.probability.loops.unfolding import refused_loops
from dubio.support.graphs import cycle_through, cycles, loops, strong_components

_SignedConclusion = tuple[Literal, bool]  # a conclusion, and whether an odd number of exceptions led to it


def circular_rules(index: RuleBaseIndex) -> Iterator[Finding]:
    """Each loop is reported once, for the first harm that it does. Causes that feed each other do none."""
    bayes, cf = index.view("bayes"), index.view("cf")
    reported: set[str] = set()
    for refusal in refused_loops(bayes):
        reported.update(refusal.variables)
        rules, at = _links(bayes, refusal.cycle)
        yield messages.cycle_without_probabilities(refusal.cycle, rules, at, refusal.obstacle)
    for cycle in cycles(_without_self(index.premises)):
        if reported.isdisjoint(cycle):
            reported.update(cycle)
            yield messages.cycle_of_certainties(cycle[::-1], *_links(cf, cycle[::-1]))
    for cycle in _mixed_cycles(bayes, reported):
        yield messages.cycle_both_ways(cycle, *_links(bayes, cycle))
    yield from _odd_loops(staged_base(index.view("default")).kb, reported)


def _without_self(parents: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The graph in which a rule that reads its own variable is no cycle."""
    return {name: [parent for parent in own if parent != name] for name, own in parents.items()}


def _mixed_cycles(kb: RuleBase, reported: set[str]) -> Iterator[list[str]]:
    """A cycle through a `then` rule from each loop that also has `causes` rules, and has not been reported."""
    for loop in loops(kb.parents):
        members = set(loop)
        graph = _without_self({name: [parent for parent in kb.parents[name] if parent in members] for name in loop})
        links = [(rule, p) for name in loop for rule in kb.rules_for(name) for p in read_by([rule]) if p in graph[name]]
        suggesting = [(rule.conclusion.variable, premise) for rule, premise in links if not rule.causal]
        if reported.isdisjoint(loop) and 0 < len(suggesting) < len(links):
            yield cycle_through(graph, *suggesting[0])[::-1]


def _links(kb: RuleBase, cycle: Sequence[str]) -> tuple[list[Rule], Rule | Variable]:
    """A rule for each arrow that no table makes, and the last of them in the file, which is the likeliest to be new."""
    rules = []
    for premise, conclusion in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
        linking = (rule for rule in kb.rules_for(conclusion) if premise in variables_in(rule.body))
        if rule := next(linking, None):
            rules.append(rule)
    return rules, max(rules, key=_place, default=None) or kb.variables[cycle[0]]


def _odd_loops(kb: RuleBase, reported: set[str]) -> Iterator[Finding]:
    if all(rule.unless is None for rule in kb.rules):
        return
    for component in loops(kb.parents):
        if reported.isdisjoint(component):
            rules = [rule for name in component for rule in kb.rules_for(name) if not rule.causal]
            if loop := _exceptions_on_odd_loop(rules):
                yield messages.odd_loop(loop)


def _exceptions_on_odd_loop(rules: Sequence[Rule]) -> list[Rule]:
    """The rules with an `unless` on a loop that has an odd number of them. Empty if there is no such loop.

    On such a loop a conclusion reaches itself with the other parity, so both share a component of the parity graph.
    """
    for component in strong_components(_parity_graph(rules)):
        conclusions = {conclusion for conclusion, _ in component}
        if len(conclusions) < len(component):
            return sorted((rule for rule in rules if rule.conclusion in conclusions and rule.unless), key=_place)
    return []


def _parity_graph(rules: Sequence[Rule]) -> dict[_SignedConclusion, list[_SignedConclusion]]:
    """Edges from each conclusion to those that meet its rules' tests. A test in an `unless` flips the parity."""
    concluded: dict[str, set[Literal]] = {}
    for rule in rules:
        concluded.setdefault(rule.conclusion.variable, set()).add(rule.conclusion)
    edges: dict[_SignedConclusion, list[_SignedConclusion]] = {}
    for rule in rules:
        tests = [(test, False) for test in literals(rule.condition)]
        if rule.unless:
            tests += [(test, True) for test in literals(rule.unless)]
        for test, flips in tests:
            sources = [source for source in concluded.get(test.variable, ()) if source.values <= test.values]
            for odd in (False, True):
                edges.setdefault((rule.conclusion, odd), []).extend((source, odd != flips) for source in sources)
    return edges


def _place(rule: Rule) -> tuple[object, ...]:
    return rule.location or ()
