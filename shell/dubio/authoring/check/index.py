"""What several checks need to know of a rule base, worked out once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, cached_property
from typing import TypeVar

from dubio.authoring.check.satisfiability import RuleConstraints
from dubio.model.conditions import Condition, literals, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import Variable
from dubio.reasoners.probability.d_separation import Relevance, relevance
from dubio.support.graphs import reverse, strong_components

T = TypeVar("T")


class RuleBaseIndex:
    """A rule base with the sets and graphs that the checks share. Each is computed when first asked for."""

    def __init__(self, kb: RuleBase) -> None:
        self.kb = kb
        self.view = cache(kb.view)
        self.constraints = RuleConstraints(kb)

    @cached_property
    def unfirable(self) -> frozenset[Rule]:
        """The rules that can never fire. One check reports them, and the others leave them alone."""
        can_hold = cache(self.constraints.can_hold)
        unsatisfiable = (rule for rule in self.kb.rules if can_hold(rule.body) is False)
        # Graded terms overlap, so fuzzy logic may fire a rule whose crisp reading contradicts itself.
        return frozenset(rule for rule in unsatisfiable if not any(test.term for test in literals(rule.body)))

    @cached_property
    def goals(self) -> tuple[str, ...]:
        """The variables that a consultation is for: the hypotheses, and those that a utility reads."""
        return (*self.kb.hypotheses, *variables_in(*(utility.when for utility in self.kb.utilities)))

    @cached_property
    def complaint(self) -> tuple[str, ...]:
        """The variables of `broken`, the condition that a repair must end."""
        return variables_in(self.kb.broken) if self.kb.broken else ()

    @cached_property
    def ask_ifs(self) -> Mapping[str, Condition]:
        """The `ask_if` of each question that has one."""
        conditions = ((name, self.kb.variables[name].ask_if) for name in self.kb.questions)
        return {name: condition for name, condition in conditions if condition is not None}

    @cached_property
    def awaited(self) -> Mapping[str, tuple[str, ...]]:
        """The variables that each one's `ask_if` reads."""
        awaited = {name: variables_in(ask_if) for name, ask_if in self.ask_ifs.items()}
        return {**dict.fromkeys(self.kb.variables, ()), **awaited}

    @cached_property
    def answerable(self) -> frozenset[str]:
        """The variables that may be given a value: by a question, a log, a decision, a repair or `given`."""
        known = (name for decision in self.kb.decisions for name in self.kb.variables[decision].knows)
        return frozenset(
            (*self.kb.questions, *self.kb.decisions, *self.complaint, *known, *self.kb.given, *self.logged)
        )

    @cached_property
    def logged(self) -> tuple[str, ...]:
        """The variables that a log can answer."""
        return tuple(name for name, variable in self.kb.variables.items() if variable.match)

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        """What each variable depends on, through any reasoner's rules or from one step of time to the next."""
        earlier = {name: (variable.previous,) for name, variable in self.kb.variables.items() if variable.previous}
        return {**self.kb.parents, **earlier}

    @cached_property
    def relevant_to_goals(self) -> Relevance:
        """What can bear on the goals, under some set of answers."""
        return self._relevance(self.goals)

    @cached_property
    def moved_by_answers(self) -> set[str]:
        """The variables that some answer can bear on."""
        return self._relevance(self.answerable).connected

    def _relevance(self, targets: Iterable[str]) -> Relevance:
        # Any answer may be hedged, so it opens the paths of explaining away and blocks no other.
        return relevance(self.parents, list(targets), self.answerable, (), self.kb.variables)

    @cached_property
    def then_rules(self) -> Mapping[str, list[Rule]]:
        """The `then` rules that certainty factors follow, by the variable that they conclude."""
        if self.kb.temporal:  # certainty factors decline such a base
            return {}
        rules: dict[str, list[Rule]] = {}
        for rule in self.view("cf").rules:
            if not rule.causal:
                rules.setdefault(rule.conclusion.variable, []).append(rule)
        return rules

    @cached_property
    def premises(self) -> Mapping[str, tuple[str, ...]]:
        """For each variable that certainty factors' `then` rules conclude, the variables that those rules read."""
        return {name: variables_in(*(rule.body for rule in rules)) for name, rules in self.then_rules.items()}

    @cached_property
    def chaining_order(self) -> list[list[str]]:
        """The strongly connected components of `premises`, each after those that it reads."""
        return list(strong_components(self.premises))

    @cached_property
    def causes(self) -> Mapping[str, tuple[str, ...]]:
        """The variables that each one's table or `causes` rules read, whichever reasoners the rules are for."""
        causes = dict(self.kb.own_parents)
        for name in {rule.conclusion.variable for rule in self.kb.rules if not rule.causal}:
            causes[name] = variables_in(*(rule.body for rule in self.kb.rules_for(name) if rule.causal))
        return causes

    @cached_property
    def effects(self) -> Mapping[str, list[str]]:
        """The reverse of `causes`."""
        return reverse(self.causes)

    def whole_entries(self, rules: Iterable[Rule]) -> list[Rule]:
        """Those of these faulty rules whose entry in the file makes no sound rule."""
        return _in_whole_groups(list(rules), self.kb.rules, lambda rule: rule.id)

    def whole_declarations(self, names: Iterable[str]) -> list[Variable]:
        """Those of these faulty variables whose declaration makes no sound one.

        An unused `met(ann, ann)` is no slip, since nobody can leave it out of `met(person, person')`.
        """
        variables = self.kb.variables
        return _in_whole_groups([variables[name] for name in names], variables.values(), _declaration)


def _declaration(variable: Variable) -> Hashable:
    """A key that the variables made from one declaration with placeholders share."""
    has_arguments = variable.name.endswith(")") and not variable.previous
    return variable.location if has_arguments and variable.location else variable.name


def _in_whole_groups(chosen: list[T], everything: Iterable[T], group: Callable[[T], Hashable]) -> list[T]:
    """The chosen items of whose group every member is chosen."""
    if not chosen:
        return []
    not_chosen = Counter(map(group, everything)) - Counter(map(group, chosen))
    return [item for item in chosen if group(item) not in not_chosen]
