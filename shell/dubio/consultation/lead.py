"""Which reasoner leads: it ranks the rows, gives the verdict and says when to stop."""

from collections.abc import Mapping

from dubio.consultation.candidates import rank_candidates
from dubio.consultation.panel import Panel
from dubio.model.answers import Answers
from dubio.model.conditions import literals
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.problem import Problem

_MOST_TESTED = 3  # leading hypotheses whose probabilities are tested for resting on a clash; each takes an inference


def choose_lead(panel: Panel, answers: Answers) -> str:
    """The reasoner that the user or the file names. Otherwise `bayes`, unless `cf` has more to go by."""
    if panel.named_lead:
        return panel.named_lead
    kb = panel.kb
    if "cf" not in panel.columns or kb.temporal:
        return "bayes"
    if kb.only_then_rules and panel.shared.view.assumed_priors and not _needs_closed_world(kb):
        return "cf"
    try:
        marginals = panel.posterior(answers).marginals(kb.hypotheses)
        # A verdict also needs the probabilities before any answer, which a loop may have cost.
        undefined = panel.posterior({}).undefined
        lacks_prior = bool(undefined) and any(name in undefined for name in kb.hypotheses)
        declines = lacks_prior or rests_on_clash(panel, answers, marginals)
    except Problem as problem:
        declines = not problem.withdraw  # impossible answers are a finding, which the user must see
    return "cf" if declines else "bayes"


def _needs_closed_world(kb: RuleBase) -> bool:
    """Whether the rules are all strict, and one asks for `not x` where x fails only by not being concluded.

    Certainty factors leave such an x unknown, and so could never reach the leaves of the tree that lie behind it.
    """
    if any(rule.strength < 1 for rule in kb.rules):
        return False
    denied = {rule.conclusion.variable for rule in kb.rules if rule.conclusion.negated}
    tested = {test.variable for rule in kb.rules for test in literals(rule.condition) if test.negated}
    return any(kb.variables[name].yes_no and kb.only_concluded(name) for name in tested - denied)


def rests_on_clash(panel: Panel, answers: Answers, marginals: Mapping[str, Array]) -> bool:
    """Whether a leading hypothesis has a likely value only because its prior stands in for strict rules that clash."""
    if not panel.shared.may_clash:
        return False
    candidates = rank_candidates(panel.kb, marginals, panel.prior_marginals(panel.kb.hypotheses))
    names = list(dict.fromkeys(candidate.variable.name for candidate in candidates))
    with panel.bayes.use() as bayes:
        for name in names[:_MOST_TESTED]:
            value, probability = int(marginals[name].argmax()), marginals[name].max()
            if probability > 0.5 and probability - bayes.fallback(answers, name, value) <= 0.5:
                return True
    return False


def marginals_if_any(panel: Panel, answers: Answers) -> Mapping[str, Array]:
    """The hypotheses' probabilities, for a leader that can do without them. Empty where there are none."""
    names = panel.kb.hypotheses
    try:
        return panel.posterior(answers).marginals(names) if answers else panel.prior_marginals(names)
    except Problem:
        return {}
