"""How likely a rule is to apply, and what that does to its conclusion."""

from collections.abc import Iterator, Sequence
from functools import partial

from dubio.model.answers import Answers
from dubio.model.conditions import Condition
from dubio.model.document import Item
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.reasoners.probability.loops.helpers import reread
from dubio.reasoners.probability.loops.stages import reading_of
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.rule_outline import answer_text, by_premise, conclusion_item, premise_items
from dubio.support.graphs import reachable
from dubio.support.wording import percent


def rule_items(kb: RuleBase, posterior: Posterior, answers: Answers, rules: Sequence[Rule]) -> Iterator[Item]:
    """An outline for each premise among the rules, with the probability of each test in it and of each conclusion."""
    answered = [name for name, answer in answers.items() if not answer.unknown]
    # A variable with no answer and no hypothesis at or below it is barren: its rules change no belief that is shown.
    not_barren = reachable(posterior.kb.parents, [*answered, *kb.hypotheses])

    def as_tested(rule: Rule, condition: Condition) -> float:
        """A rule that reads its own variable tests it as the stage before left it."""
        reading = {} if posterior.undefined else reading_of(rule, posterior.kb, posterior.network)
        return posterior.probability(reread(condition, reading))

    def chance(rule: Rule, condition: Condition) -> str:
        return as_text(as_tested(rule, condition))

    def as_text(probability: float) -> str:
        return percent(round(probability, 12), posterior.exact)

    def effect(rule: Rule) -> str:
        name = rule.conclusion.variable
        if posterior.exact and as_tested(rule, rule.body) == 0:
            return "it cannot fire"
        belief = f"{as_text(posterior.probability(rule.conclusion))} now"
        if name not in not_barren and not kb.utilities:
            return f"{belief}; it moves no hypothesis until {name} or an effect of it is answered"
        answer = answer_text(kb, answers, name)
        return f"{belief} ({answer})" if answer else belief

    for group in by_premise(rules):
        first = group[0]
        head = f"It applies with probability {chance(first, first.body)}, and then its strength is its chance to fire."
        lines = premise_items(kb, answers, first, partial(chance, first))
        lines += [conclusion_item(rule, effect(rule)) for rule in group]
        yield Item(head, lines, first.location)
