"""Forward chaining for the formalisms that, like MYCIN, carry belief one way along `then` rules and derived ones."""

from abc import abstractmethod
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from dubio.model.answers import Answer, Answers
from dubio.model.document import Block, Item, Outline, Paragraph
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.self_reference import in_stages
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Belief, Beliefs
from dubio.reasoners.cf.derived import APPROXIMATE, Derivation, DerivedRule, DerivedRules, underived_note
from dubio.reasoners.context import Context
from dubio.reasoners.implied import counted_answers, implication_text, implied_answers
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner
from dubio.reasoners.rule_outline import condition_text
from dubio.support.graphs import cycles, reachable, strong_components
from dubio.support.wording import cycle_text, figure

S = TypeVar("S")  # a state: all that a formalism holds about one variable


class SeenRules(NamedTuple, Generic[S]):
    """The rules of one stage of a variable, and the states that they read."""

    rules: Sequence[Rule]
    states: Mapping[str, S]  # in which the variable itself is as the stage before left it


class ChainResult(NamedTuple, Generic[S]):
    """The state of each variable that was needed, and how it came about."""

    states: Mapping[str, S]
    stages: Mapping[str, Sequence[SeenRules[S]]]  # the rules tried for each variable that has no answer
    exact: bool  # False if a derived rule rests on sampled probabilities
    notes: Sequence[str]

    def tried(self, name: str) -> list[tuple[Rule, Mapping[str, S]]]:
        """Each rule that was tried for a variable, with the states that it read."""
        return [(rule, states) for rules, states in self.stages[name] for rule in rules]

    @property
    def details(self) -> dict[str, object]:
        return {} if self.exact else {"exact": False}


class ChainingReasoner(Reasoner, Generic[S]):
    """Works out each variable after those that its rules read. A subclass says what a variable's state is.

    An answer replaces a variable's rules, and so does one that `is_a` implies.
    Rules that read their own variable come after its others. It declines where what is asked for depends on a cycle.
    """

    optional = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._derived = DerivedRules(context)
        self._rules_from: dict[tuple[str, int], dict[str, Sequence[Rule]]] = {}  # by answered value, then by target

    @abstractmethod
    def answered(self, variable: Variable, answer: Answer) -> S:
        """The state that an answer gives a variable."""

    @abstractmethod
    def concluded(self, variable: Variable, stages: Sequence[SeenRules[S]]) -> S:
        """The state that the rules of these stages give a variable."""

    @abstractmethod
    def account(self, chain: ChainResult[S], variable: Variable, value: int) -> Sequence[Block]:
        """The explanation of the belief in one value of a variable that has no answer."""

    def chain(self, answers: Answers, variables: Sequence[str]) -> ChainResult[S]:
        """The states of these variables, and of all that they depend on. Raises `Problem` on a cycle."""
        kb = self.kb
        implied = implied_answers(kb, answers)
        counted = counted_answers(answers, implied)
        given = {name: counted[name] for name in kb.variables if name in counted and not counted[name].unknown}
        known = given | implied
        reads = {name: read for name, read in self._derived.then_parents.items() if name not in known}
        needed = reachable(reads, variables)
        parents = {name: [p for p in read if p != name] for name, read in reads.items() if name in needed}
        if cycle := next(cycles(parents), None):
            raise Problem(f"This reasoner cannot follow a cycle of rules: {cycle_text(cycle[::-1])}.")
        rules = {name: list(self._derived.then_rules.get(name, ())) for name in parents}
        derivations = self._add_derived(given, rules)
        exact = all(derivation.exact for derivation in derivations)
        notes = [] if exact else [APPROXIMATE]
        if underived := dict.fromkeys(each.evidence.variable for each in derivations if not each.complete):
            notes.append(underived_note(kb, underived))
        states = {name: self.answered(kb.variables[name], answer) for name, answer in known.items() if name in needed}
        states |= {name: self.answered(kb.variables[name], given[name]) for name in given.keys() - needed}
        stages: dict[str, list[SeenRules[S]]] = {}
        for (name,) in strong_components(parents):
            if name not in known:
                stages[name] = []
                for own in in_stages(rules[name]) if name in reads[name] else [rules[name]]:
                    seen = ChainMap({name: states[name]}, states) if stages[name] else states
                    stages[name].append(SeenRules(own, seen))
                    states[name] = self.concluded(kb.variables[name], stages[name])
        return ChainResult(states, stages, exact, notes)

    def beliefs(self, chain: ChainResult[S], variables: Sequence[str], read: Callable[[S, int], Belief]) -> Beliefs:
        """The belief in each value of these variables, as `read` takes it from a state."""
        beliefs = {}
        for name in variables:
            values = enumerate(self.kb.variables[name].values)
            beliefs[name] = {word: read(chain.states[name], value) for value, word in values}
        return beliefs

    def explain(self, answers: Answers, variable: str, value: int) -> Sequence[Block]:
        try:
            chain = self.chain(answers, [variable])
        except Problem as problem:
            return [Paragraph(str(problem))]
        subject = self.kb.variables[variable]
        if implication := implication_text(self.kb, answers, variable):
            return [Paragraph(f"{subject.title} is settled: that is {implication}.")]
        if variable not in chain.stages:
            return [Paragraph(f"{subject.title} was answered: {answers[variable].describe(subject)}.")]
        return [*self.account(chain, subject, value), *map(Paragraph, chain.notes)]

    def _add_derived(self, given: Answers, rules: dict[str, list[Rule]]) -> list[Derivation]:
        """Adds the rules derived from the answers to each variable's `rules`, and returns where they came from."""
        derivations = []
        self._rules_from = {source: kept for source, kept in self._rules_from.items() if source[0] in given}
        for name, answer in given.items():
            targets = [target for target in self._derived.targets(name) if target in rules]
            if not targets:
                continue
            for value, _ in answer.certainties:
                derivation = self._derived.derive(name, value)
                derivations.append(derivation)
                by_target = self._rules_from.setdefault((name, value), {})
                for target in targets:
                    if target not in by_target:
                        by_target[target] = derivation.rules(self.kb.variables[target])
                    rules[target] += by_target[target]
        return derivations


def rules_with_results(kb: RuleBase, lines: Sequence[tuple[Rule, str]]) -> Block:
    """An outline of rules, each above the text of what it gave."""
    items = [Item(_rule_text(kb, rule), [Item(text)], rule.location) for rule, text in lines]
    return Outline(items) if items else Paragraph("No rule bears on it.")


def _rule_text(kb: RuleBase, rule: Rule) -> str:
    condition, conclusion = condition_text(kb, rule.condition), condition_text(kb, rule.conclusion)
    if isinstance(rule, KindRule):
        return f"{condition} is a kind of {conclusion}"
    if isinstance(rule, DerivedRule):
        return f"derived: if {condition} then {conclusion} ({figure(rule.strength)})"
    return str(rule)
