"""The verdict and the stop, where the reasoner that leads gives probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from dubio.consultation.candidates import Candidate, possible_verdicts, rank_candidates
from dubio.consultation.conclusion import Conclusion, conclude, named, with_unexplained
from dubio.consultation.lead import rests_on_clash
from dubio.consultation.leaders import Contests
from dubio.consultation.open_rules import awaited_questions, awaits_strict_rule, on_same_findings, still_to_ask
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question
from dubio.consultation.stopping import CLEAR, StopReason, are_worthwhile_together, is_too_soon, stop_on_bits
from dubio.consultation.unexplained import unexplained_findings
from dubio.model.answers import Answers
from dubio.model.conditions import all_of
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Beliefs, Scale, belief_strength

_MOST_COMPARED = 4  # likely hypotheses, of which each pair takes an inference to tell whether they are rivals
_RIVALRY = 0.05  # rivals are at least this much less likely together than if they were independent


class ProbabilityLead:
    """Draws the conclusion from the probabilities of `bayes`, or of another reasoner on that scale."""

    def __init__(self, panel: Panel, lead: str, answers: Answers, questions: Sequence[Question], exact: bool) -> None:
        self._panel, self._kb, self._lead = panel, panel.kb, lead
        self._answers, self._questions, self._exact = answers, questions, exact
        self._marginals = self._marginals_given(answers)
        self._prior_marginals = self._marginals_given({})
        errors = None if exact else self._errors()
        ranked = rank_candidates(self._kb, self._marginals, self._prior_marginals, errors)
        self._candidates = possible_verdicts(self._kb, ranked)

    def conclusion(self) -> Conclusion:
        """The verdict by the hypotheses' probabilities, before any repair or decision is weighed."""
        conclusion = conclude(self._kb, self._candidates, self._marginals, self._questions, self._exact)
        if self._lead == "bayes":
            conclusion = self._with_rivals_apart(self._without_fallback(conclusion))
        conclusion = self._with_second_fault_sought(conclusion)
        if conclusion.stopped and self._questions and self._must_ask_on(conclusion):
            return replace(conclusion, stopped=None)
        return conclusion

    def _marginals_given(self, answers: Answers) -> Mapping[str, Array]:
        panel, names = self._panel, self._kb.hypotheses
        if self._lead == "bayes":  # which leads even without a column
            return panel.posterior(answers).marginals(names) if answers else panel.prior_marginals(names)
        return self._as_arrays(panel.column(self._lead).verdict(answers, names).beliefs)

    def _errors(self) -> Mapping[str, Array]:
        """Half the 95% interval of each of the hypotheses' probabilities."""
        names = self._kb.hypotheses
        if self._lead == "bayes":
            return self._panel.posterior(self._answers).errors(names)
        return self._as_arrays(self._panel.column(self._lead).verdict(self._answers, names).errors or {})

    def _as_arrays(self, beliefs: Beliefs) -> Mapping[str, Array]:
        """An array for each hypothesis, with 0 for the values that are left out."""
        arrays = {}
        for name in self._kb.hypotheses:
            own = beliefs.get(name, {})
            arrays[name] = np.array([belief_strength(own.get(value, 0.0)) for value in self._kb.variables[name].values])
        return arrays

    def _beliefs_given(self, answers: Answers) -> Beliefs:
        marginals = self._marginals_given(answers).items()
        return {name: dict(zip(self._kb.variables[name].values, p.tolist(), strict=True)) for name, p in marginals}

    def _without_fallback(self, conclusion: Conclusion) -> Conclusion:
        """Takes back a verdict, or an early stop, that needs the probability which stands in for clashing rules."""
        if not self._panel.shared.may_clash:
            return conclusion
        on_bits = stop_on_bits(self._marginals, self._questions)
        if rests_on_clash(self._panel, self._answers, self._marginals):
            return Conclusion("No clear answer: rules of strength 1 clash", on_bits)
        if conclusion.reason is StopReason.CLEAR_LEADER:
            with self._panel.bayes.use() as bayes:
                for found in conclusion.found:
                    if found.probability - bayes.fallback(self._answers, found.variable.name, found.value) < CLEAR:
                        return replace(conclusion, stopped=on_bits)
        return conclusion

    def _with_rivals_apart(self, conclusion: Conclusion) -> Conclusion:
        """Joins by "or" those of the likely hypotheses that are each an alternative to another."""
        doubtful = [found for found in conclusion.found if found.probability < CLEAR][:_MOST_COMPARED]
        pairs = combinations(doubtful, 2) if conclusion.clear else ()
        in_rivalry = {candidate.label for pair in pairs if self._are_rivals(*pair) for candidate in pair}
        if not in_rivalry:
            return conclusion
        rivals = [found for found in conclusion.found if found.label in in_rivalry]
        others = [found for found in conclusion.found if found.label not in in_rivalry]
        either = named(rivals, "or", self._exact)
        if others:
            return replace(conclusion, headline=f"{named(others, 'and', self._exact)}, and either {either}")
        return replace(conclusion, headline=f"No clear answer: {either}", clear=False)

    def _are_rivals(self, one: Candidate, other: Candidate) -> bool:
        if one.probability + other.probability > 1.5:  # then they are more likely than not to hold together
            return False
        both = all_of(one.variable.literal(one.value), other.variable.literal(other.value))
        together = self._panel.posterior(self._answers).probability(both)
        return together <= 0.5 and together < one.probability * other.probability - _RIVALRY

    def _with_second_fault_sought(self, conclusion: Conclusion) -> Conclusion:
        """Names what the verdict leaves unexplained, and asks on while the answers point to some cause of that."""
        if not conclusion.clear or len(self._kb.hypotheses) < 2:
            return conclusion
        unexplained = unexplained_findings(self._panel, self._answers, conclusion.found, self._candidates)
        conclusion = with_unexplained(conclusion, self._kb, self._answers, list(unexplained))
        suspects = {c.variable.name for own in unexplained.values() for c in own if c.probability > c.prior_marginal}
        if suspects and conclusion.reason is StopReason.CLEAR_LEADER:
            return replace(conclusion, stopped=stop_on_bits(self._marginals, self._questions))
        return conclusion

    def _must_ask_on(self, conclusion: Conclusion) -> bool:
        """Whether it is too soon to stop, whatever the probabilities say."""
        if is_too_soon(self._kb, self._answers, self._questions):
            return True
        by_bits = conclusion.reason is StopReason.NO_QUESTION_WORTH_ASKING
        adds_up = by_bits and not self._kb.hierarchy  # a finding and its kinds tell much the same
        if adds_up and not conclusion.found and are_worthwhile_together(self._marginals, self._questions):
            return True
        if all(rule.causal for rule in self._kb.rules):
            return False
        leaves = conclusion.variables | on_same_findings(self._kb, self._answers, conclusion.variables)
        if awaits_strict_rule(self._panel, self._answers, self._questions, leaves):
            return True
        # A question that `then` rules read may tell few bits only because its decisive answer is rare,
        # and where its prior is assumed, so is the 95% at which a leader seems clear.
        view = self._kb.view(self._lead)
        questions = still_to_ask(self._panel, self._answers, self._questions)
        awaited = awaited_questions(view, self._answers, questions, self._kb.hypotheses)
        contests = Contests(self._kb, self._prior_marginals, Scale.PROBABILITY)
        # Where the file gives the priors, a verdict stands unless answers are found that would change it.
        untried = conclusion.clear and contests.are_too_many(awaited, ())
        if (untried or not by_bits) and not any(map(view.assumed, awaited)):
            return False
        if self._exact and all(first.strength >= 1 for first in contests.leaders(self._beliefs_given(self._answers))):
            return False
        return bool(awaited) and contests.could_change(self._beliefs_given, self._answers, awaited, ())
