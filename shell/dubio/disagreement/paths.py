"""The paths along which answers bear on a variable, in the probability model's graph."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dubio.model.answers import Answers
from dubio.model.conditions import Condition, variables_in
from dubio.model.hierarchy import KindRule
from dubio.model.inheritance import is_heritable
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.reasoners.implied import implying
from dubio.reasoners.probability.d_separation import relevance

AnswerSet = frozenset[str]  # some of the answers, by their variables' names
NO_ANSWERS = AnswerSet()


class Trek(NamedTuple):
    """Two directed paths that run down from one variable, each as (parent, child) edges. Either may be empty."""

    to_answer: list[tuple[str, str]]
    to_subject: list[tuple[str, str]]


class EvidencePaths:
    """The graph with some variables answered. A certain answer blocks a path, unless it is on a loop."""

    def __init__(self, kb: RuleBase, answered: AnswerSet, certain: Answers) -> None:
        """`certain` has the certain ones among the answers."""
        self._kb = kb
        self._answered = answered
        self._certain = {name: answer for name, answer in certain.items() if name not in kb.looped}
        self._ancestors: dict[tuple[str, str | None], dict[str, str]] = {}

    def relevant(self, name: str, answers: AnswerSet) -> AnswerSet:
        """Those of these answers that the others do not d-separate from a variable."""
        parents = self._kb.parents
        requisite = relevance(parents, [name], answers, answers.intersection(self._certain)).requisite
        return answers & {name, *requisite, *(parent for child in requisite for parent in parents[child])}

    def ancestors(self, start: str, stop: str | None = None) -> Mapping[str, str]:
        """A variable and its ancestors, nearest first, each with the child through which it was reached.

        The walk goes no higher than a certain answer, or than `stop`.
        """
        if (start, stop) not in self._ancestors:
            reached_through = {start: start}
            queue = [start]
            for child in queue:
                if child == start or (child not in self._certain and child != stop):
                    new = [parent for parent in self._kb.parents[child] if parent not in reached_through]
                    reached_through.update(dict.fromkeys(new, child))
                    queue += new
            self._ancestors[start, stop] = reached_through
        return self._ancestors[start, stop]

    def trek(self, answer: str, subject: str) -> Trek | None:
        """The way in which an answer bears on a variable with no help from the other answers, if it has one."""
        above_subject = self.ancestors(subject)
        for top in self.ancestors(answer):
            if top in above_subject and (top == answer or top not in self._certain):
                return Trek(self._descent(top, answer), self._descent(top, subject))
        return None

    def rules_along(self, edges: Iterable[tuple[str, str]]) -> list[Rule]:
        """The rules that make these (parent, child) edges."""
        return [r for parent, child in edges for r in self.rules_on(child) if parent in variables_in(r.body)]

    def rules_on(self, name: str) -> list[Rule]:
        """A variable's own rules, and the causes of its generals, as the file writes them."""
        kb = self._kb
        above = (rule for general in sorted(kb.hierarchy.above(name)) for rule in kb.own_rules(general))
        return [*kb.own_rules(name), *filter(is_heritable, above)]

    def rules_from(self, top: str, bottoms: Iterable[str]) -> list[Rule]:
        """The rules on a shortest way down from one variable to each of some others."""
        return self.rules_along(dict.fromkeys(edge for bottom in bottoms for edge in self._descent(top, bottom)))

    def descendants_among(self, names: Iterable[str], ancestor: str) -> list[str]:
        """Those of these variables that are `ancestor`, or follow from it."""
        return [name for name in names if ancestor in self.ancestors(name)]

    def is_effect(self, condition: Condition, name: str) -> bool:
        """Whether some part of the condition follows from the variable."""
        return any(name in self.ancestors(read) for read in variables_in(condition) if read != name)

    def grounds(self, rules: Iterable[Rule]) -> list[str]:
        """The answers that the rules' conditions rest on."""
        sources: set[str] = set()
        for name in variables_in(*(rule.body for rule in rules)):
            sources.update(
                implying(self._kb, self._certain, name) or ([name] if name in self._certain else self.ancestors(name))
            )
        return self.answers_among(sources)

    def answers_among(self, names: Iterable[str]) -> list[str]:
        """Those of these variables that are answered, in file order, so that the order of answering plays no part."""
        return sorted(self._answered.intersection(names), key=self._places.__getitem__)

    def _descent(self, top: str, bottom: str) -> list[tuple[str, str]]:
        """The edges of a shortest way down. Empty if there is none."""
        reached_through = self.ancestors(bottom)
        edges = []
        while top != bottom and top in reached_through:
            edges.append((top, reached_through[top]))
            top = reached_through[top]
        return edges

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {name: place for place, name in enumerate(self._kb.variables)}


def sees(reasoner: str, rule: Rule) -> bool:
    """False if the rule is `for` other reasoners only."""
    return rule.only_for is None or reasoner in rule.only_for


def hidden_from(reasoner: str, rules: Sequence[Rule]) -> list[Rule]:
    """Those of these rules that are `for` other reasoners only."""
    return [rule for rule in rules if not sees(reasoner, rule)]


def without_kind_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Those of these rules that the file has written, and not those that stand for an `is_a`."""
    return [rule for rule in rules if not isinstance(rule, KindRule)]
