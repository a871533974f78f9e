"""Rules that read their own variable, as in "heavy suggests medium". EMYCIN calls them self-referencing.

They are no cycle. A variable's rules run in *stages*: first all that do not read it, and then those that do. The rules
of one stage all read the variable as the stage before left it, so their order in the file plays no part.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dubio.model.conditions import literals
from dubio.model.rules import Rule, read_by
from dubio.support.graphs import strong_components


class _Link(NamedTuple):
    """The values of its own variable that a rule tests, and those that it concludes about."""

    tested: frozenset[int]
    concluded: frozenset[int]


def reads_own_variable(rule: Rule) -> bool:
    """Whether the rule's `if` or `unless` tests the variable that it concludes about."""
    return rule.conclusion.variable in read_by([rule])


def in_stages(rules: Sequence[Rule]) -> list[list[Rule]]:
    """One variable's rules by stage. The first stage has those that do not read it, and may be empty.

    A rule that reads it waits for those that conclude about a value which it tests, but not for its own opposite.
    Rules that would wait for each other share a stage.
    """
    links = {rule: _link(rule) for rule in rules if reads_own_variable(rule)}
    numbers = _stage_numbers(list(dict.fromkeys(links.values())))
    stages: list[list[Rule]] = [[] for _ in range(1 + max(numbers.values(), default=0))]
    for rule in rules:
        stages[numbers[links[rule]] if rule in links else 0].append(rule)
    return stages


def _link(rule: Rule) -> _Link:
    tests = (test for test in literals(rule.body) if test.variable == rule.conclusion.variable)
    return _Link(frozenset(value for test in tests for value in test.subject), frozenset(rule.conclusion.subject))


def _stage_numbers(links: Sequence[_Link]) -> dict[_Link, int]:
    concluding: dict[int, list[_Link]] = {}
    for link in links:
        for value in link.concluded:
            concluding.setdefault(value, []).append(link)
    waits_for = {}
    for link in links:
        sources = (source for value in link.tested for source in concluding.get(value, ()))
        waits_for[link] = [source for source in sources if source.tested.isdisjoint(link.concluded)]
    numbers: dict[_Link, int] = {}
    for together in strong_components(waits_for):
        earlier = (numbers.get(source, 0) for link in together for source in waits_for[link])
        numbers.update(dict.fromkeys(together, 1 + max(earlier, default=0)))
    return numbers
