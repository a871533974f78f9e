"""Priors that the file does not give, and on which the probabilities of the hypotheses depend."""

from collections.abc import Iterator

from dubio.authoring.check import messages
from dubio.authoring.check.findings import Finding
from dubio.authoring.check.index import RuleBaseIndex
from dubio.authoring.check.messages import PriorUse
from dubio.model.rulebase import RuleBase
from dubio.model.variables import Variable


def assumed_priors(index: RuleBaseIndex) -> Iterator[Finding]:
    kb = index.view("bayes")
    for name, variable in kb.variables.items():
        matters = kb.assumed(name) and name in index.relevant_to_goals.requisite and name in index.moved_by_answers
        settled = name in kb.given and not kb.rules_for(name)  # a root's prior counts for nothing once it is answered
        if matters and not settled and (use := _use_of_prior(kb, variable)):
            yield messages.assumed_prior(variable, kb.prior(name), use)


def _use_of_prior(kb: RuleBase, variable: Variable) -> PriorUse | None:
    """What an assumed prior stands for. None where an author would have written the same."""
    if variable.range and variable.range.normal:
        return None
    if not variable.yes_no and max(kb.prior(variable.name)) == 1:
        return None  # it holds none of its values unless a rule fires
    rules = kb.rules_for(variable.name)
    merely_asked = (variable.ask is not None or variable.match) and not variable.hypothesis
    if variable.yes_no:
        if not rules:
            return PriorUse.UNANSWERED if merely_asked else PriorUse.BASE_RATE
        if variable.hypothesis:
            return PriorUse.NO_RULE_FIRES
        return PriorUse.LEAK if merely_asked else None  # an intermediate step holds only if one of its rules fires
    if any(rule.causal for rule in rules):
        return PriorUse.EVEN_LEAK
    if merely_asked:
        return None  # even odds suit a multiple-choice question
    return PriorUse.NO_RULE_FIRES if rules else PriorUse.BASE_RATE
