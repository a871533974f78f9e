"""The reasons for which default logic parts from the probability, in words."""

from collections.abc import Iterable, Mapping, Sequence

from dubio.disagreement.wording import ReasonWriter, rule_names
from dubio.model.rules import Rule
from dubio.model.value_sets import ValueSet
from dubio.reasoners.default.abnormality import EXPECTED
from dubio.reasoners.default.wording import values_text
from dubio.support.wording import listing, percent, precise_percent


class DefaultLogicReasons(ReasonWriter):
    """One method for each reason. Answers and variables are given by name."""

    # What it cannot read

    def reads_no_tables(self, answers: Iterable[str]) -> str:
        return f"it reads no tables, and so learns nothing from {self._told(answers)}"

    def no_contraposition(self, rules: Sequence[Rule], answers: Iterable[str]) -> str:
        return f"it cannot argue back from {self._told(answers)} through {rule_names(rules)}"

    def rules_hidden(self, rules: Sequence[Rule]) -> str:
        return f"it is not shown {rule_names(rules)}"

    def rules_hidden_from_bayes(self, rules: Sequence[Rule]) -> str:
        return f"the probabilities are not shown {rule_names(rules)}"

    # Hedged and missing answers

    def hedge_all_or_nothing(self, answers: Iterable[str]) -> str:
        return f"it takes the hedge on {self._told(answers)} as all or nothing"

    def hedge_given_up(self, answers: Sequence[str]) -> str:
        return f"it may give up the hedged answer {self._told(answers)} to settle a clash, however sure"

    # Strengths

    def weak_causes(self, rules: Sequence[Rule]) -> str:
        return f"it expects no effect from a cause of strength {EXPECTED:g} or less, as in {rule_names(rules)}"

    def strengths_unweighed(self, rules: Sequence[Rule]) -> str:
        strengths: dict[str, dict[str, None]] = {}
        for rule in rules:
            strengths.setdefault(rule.id, {})[f"{rule.strength:.3g}"] = None
        shown = listing((f"{name} ({listing(own, most=3)})" for name, own in strengths.items()), most=3)
        subject = "strength of rule" if len(strengths) == 1 else "strengths of rules"
        return f"it does not weigh the {subject} {shown}"

    def ruled_out_by_absent_effect(self, rule: Rule) -> str:
        effect = f"'{rule.conclusion}', which follows only {percent(rule.strength)} of the time"
        return f"it rules out '{rule.condition}' for lack of {effect}"

    def avoids_clash(self, rules: Sequence[Rule]) -> str:
        subject = self._titles(rules[0].conclusion.variable)
        return f"it must avoid a clash on {subject} ({rule_names(rules)}), which probability just weighs"

    # Explanations

    def needs_cause(self, findings: Sequence[str], leaky: str) -> str:
        told = self._told(findings)
        if leaky in findings:
            return f"it must find a cause for {told}, which can also come about without one"
        return f"it must trace {told} back to a cause, though {self._titles(leaky)} can come about without one"

    def seeks_no_cause(self, hypotheses: Sequence[str]) -> str:
        return f"it seeks no cause for {self._told(hypotheses)}, which is itself a hypothesis"

    def no_second_fault(self, faults: Sequence[str], findings: Sequence[str]) -> str:
        return f"it adds no second fault where {self._titles(*faults)} can explain {self._told(findings)}"

    def keeps_every_explanation(self, findings: Sequence[str]) -> str:
        return f"it keeps each minimal explanation of {self._told(findings)}, however many faults that takes"

    def counts_misfits(self, name: str, own: int, rival: int, rivals: int, chance: float) -> str:
        label = f"'{self._kb.label(name, rival)}' ({self._percent(chance)})"
        return f"it counts misfits and does not weigh them: this has {own}, and {label} has {rivals}"

    def ignores_explaining_away(self, rule: Rule, answers: Sequence[str]) -> str:
        return f"rule {rule.id} takes no notice of {self._told(answers)}, which can explain its 'if' away"

    # Base rates

    def base_rate_unweighed(self, name: str, value: int) -> str:
        base_rate = percent(self._kb.prior(name)[value])
        return f"it gives no weight to the {self._prior_word(name)} of {self._label(name, value)} ({base_rate})"

    def values_alike(self, name: str) -> str:
        return f"it does not weigh the base rates of the values of {self._titles(name)}"

    def faults_alike(self, base_rates: Mapping[str, float]) -> str:
        shown = (f"{self._titles(name)} ({precise_percent(rate, digits=2)})" for name, rate in base_rates.items())
        word = "prior" if "prior" in map(self._prior_word, base_rates) else "base rate"
        return f"it does not weigh the {word}s of {' and '.join(shown)}"

    def presumed_false(self, name: str, values: ValueSet, base_rate: float) -> str:
        text = values_text(self._kb, name, values)
        return f"it presumes that '{text}' is false, though its {self._prior_word(name)} is {percent(base_rate)}"

    def ignores_zero_prior(self) -> str:
        return "it does not take a prior of 0 to rule a value out"

    def _prior_word(self, name: str) -> str:
        """A general finding's prior leaves out its kinds, and so is not its base rate."""
        return "prior" if self._kb.hierarchy.kinds.get(name) else "base rate"
