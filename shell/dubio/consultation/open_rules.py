"""The questions that `then` rules still wait for: those on a way to a hypothesis that no answer has closed."""

from collections.abc import Collection, Sequence

from dubio.consultation.ask_if import closed_questions
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question, variables_asked
from dubio.model.answers import Answers
from dubio.model.conditions import ALWAYS, NEVER, Literal, simplify, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.variables import NO
from dubio.support.graphs import reachable, reverse, strong_components

_FEW_GOALS = 16


def still_to_ask(panel: Panel, answers: Answers, questions: Sequence[Question]) -> list[str]:
    """The open questions, and then those whose `ask_if` waits for one of them."""
    names = variables_asked(questions)
    waiting = closed_questions(panel.kb, answers, panel.gated).waiting
    opened = reachable(reverse(waiting), names)
    return names + [name for name in waiting if name in opened]


def awaited_questions(kb: RuleBase, answers: Answers, questions: Collection[str], goals: Collection[str]) -> list[str]:
    """Those of these questions that could make a `then` rule fire or fail, on the way to one of the goals.

    It errs on the side of naming too many, so that this holds under any reasoner.
    """
    awaited = reachable(_OpenRules(kb, answers, frozenset(questions), goals).waits_for, goals)
    return [name for name in questions if name in awaited]


def is_awaited(kb: RuleBase, answers: Answers, questions: Collection[str], name: str) -> bool:
    """Whether this one of the questions could make a `then` rule fire or fail, on the way to a hypothesis."""
    downstream = reachable(kb.children, [name])
    goals = [goal for goal in kb.hypotheses if goal in downstream]
    # A question that all of a large base reads is mostly awaited by the first few hypotheses, whose rules are few.
    samples = [goals[:_FEW_GOALS], goals] if len(goals) > _FEW_GOALS else [goals]
    return any(name in awaited_questions(kb, answers, questions, sample) for sample in samples)


def awaits_strict_rule(panel: Panel, answers: Answers, questions: Sequence[Question], names: Collection[str]) -> bool:
    """Whether these variables are leaves of a decision tree, of which no rule has fired yet though one still can.

    Probability and default logic may know the leaf sooner, by cases. Certainty factors need the rule to fire.
    """
    kb = panel.kb
    if not (kb.only_then_rules and kb.assumed_priors):
        return False
    leaves = [name for name in names if all(rule.strength == 1 for rule in kb.rules_for(name))]
    return bool(leaves and awaited_questions(kb, answers, still_to_ask(panel, answers, questions), leaves))


def findings_behind(kb: RuleBase, answers: Answers, names: Collection[str]) -> set[str]:
    """The answers that rules link to these variables, other than a plain no and those that the file gives."""
    linked = answers.keys() & (reachable(kb.parents, names) | reachable(kb.children, names))
    known = {name for name in linked if not answers[name].unknown and answers[name] != kb.given.get(name)}
    return {name for name in known if not (kb.variables[name].yes_no and answers[name].value == NO)}


def on_same_findings(kb: RuleBase, answers: Answers, names: Collection[str]) -> set[str]:
    """The other hypotheses whose rules read a finding on which these rest, as a more specific diagnosis does."""
    return downstream_hypotheses(kb, findings_behind(kb, answers, names)).difference(names)


def downstream_hypotheses(kb: RuleBase, names: Collection[str]) -> set[str]:
    """The other hypotheses to which rules lead from these variables."""
    return reachable(kb.children, names).intersection(kb.hypotheses).difference(names)


class _OpenRules:
    """Forward chaining in three values: a condition holds, fails, or waits for more answers."""

    def __init__(self, kb: RuleBase, answers: Answers, questions: frozenset[str], goals: Collection[str]) -> None:
        self._kb = kb
        self.waits_for: dict[str, list[str]] = {}  # by variable: what the undecided parts of its rules read
        self._established = {name: {answer.value} for name, answer in answers.items() if answer.value is not None}
        self._within_reach: dict[str, set[int]] = {}  # the values that a prior or some rule can still give
        needed = reachable(kb.parents, goals)
        for component in strong_components({name: own for name, own in kb.parents.items() if name in needed}):
            for name in component:
                if name not in self._established and kb.rules_for(name):
                    self._conclude(name, by_rules_alone=name not in answers and name not in questions)

    def _conclude(self, name: str, by_rules_alone: bool) -> None:
        rules = self._kb.rules_for(name)
        rests = {rule: simplify(rule.body, self._truth) for rule in rules if not rule.causal}
        self.waits_for[name] = list(variables_in(*rests.values()))
        if not by_rules_alone or len(rests) < len(rules):
            return
        values = {value for value, chance in enumerate(self._kb.prior(name)) if chance}
        self._within_reach[name] = values.union(*(rule.conclusion.values for rule in rules if rests[rule] != NEVER))
        for rule in rules:
            if rule.strength == 1 and rests[rule] == ALWAYS and len(rule.conclusion.values) == 1:
                self._established[name] = set(rule.conclusion.values)
                self.waits_for[name] = []

    def _truth(self, literal: Literal) -> bool | None:
        if literal.variable in self._established:
            return not literal.values.isdisjoint(self._established[literal.variable])
        # That nothing concludes a value does not make its denial hold: certainty factors call both unknown.
        if literal.variable in self._within_reach and literal.values.isdisjoint(self._within_reach[literal.variable]):
            return False
        return None
