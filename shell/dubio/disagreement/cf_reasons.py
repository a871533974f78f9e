"""The reasons for which a certainty factor parts from the probability, in words."""

from collections.abc import Iterable, Sequence

from dubio.disagreement.wording import ReasonWriter, brief_list, rule_names
from dubio.model.conditions import Literal
from dubio.model.rules import Rule
from dubio.reasoners.cf.trace import Attempt, RuleOutcome
from dubio.support.wording import amount, listing, percent


class CertaintyReasons(ReasonWriter):
    """One method for each reason. Answers and variables are given by name."""

    # Hedged answers

    def hedge_taken_as_it_stands(self, answer: str) -> str:
        return f"the hedge on {self._told([answer])} is taken as it stands, whatever the base rate"

    def hedge_spares_other_values(self, answer: str) -> str:
        return f"the hedged answer {self._told([answer])} takes nothing from the other values"

    def hedge_overrides(self, answer: str, others: Sequence[str]) -> str:
        return f"the hedged answer {self._told([answer])} overrides the evidence of {self._told(others)}"

    def hedge_on_the_way(self, hedged: Sequence[str], answer: str) -> str:
        return f"the hedged answer on {self._titles(*hedged)} overrides the evidence of {self._told([answer])}"

    def hedge_scales_rules(self, answer: str) -> str:
        return f"the hedge on {self._told([answer])} is applied by scaling the rules for a certain answer"

    def hedge_below_threshold(self, answer: str) -> str:
        hedge = f"the hedge on {self._told([answer])}"
        return f"{hedge} is not above the threshold of {self._kb.cf_threshold:g}, and so counts for nothing"

    # The threshold, and cycles

    def threshold(self, attempt: Attempt) -> str:
        rule = attempt.rule
        threshold = f"{self._kb.cf_threshold:g}"
        if attempt.outcome is RuleOutcome.BELOW_THRESHOLD:
            premise = f"'{rule.condition}', with a CF of {attempt.condition:.2g},"
            return f"{premise} is not above the threshold of {threshold}, which cuts off {rule_names([rule])}"
        exception = f"'{rule.unless}', with a CF of {attempt.unless or 0:.2g},"
        if attempt.outcome is RuleOutcome.BLOCKED:
            return f"{exception} is above {threshold}, and so blocks rule {rule.id} outright"
        return f"{exception} is not above {threshold}, and so takes nothing from rule {rule.id}"

    def counted_as_zero(self, names: Sequence[str]) -> str:
        return f"a cycle makes {self._titles(*names)} count as 0"

    def traced_too_late(self, name: str, cycle: Sequence[Rule]) -> str:
        return f"{self._titles(name)} is traced too late in the cycle of {rule_names(cycle)}"

    # Conditions

    def or_as_max(self, rule: Rule, parts: Sequence[Literal]) -> str:
        return f"'or' keeps only the strongest of {brief_list(parts)} (rule {rule.id})"

    def and_as_min(self, rule: Rule, parts: Sequence[Literal]) -> str:
        return f"'and' counts only the weakest of {brief_list(parts)} (rule {rule.id})"

    # Strengths and base rates

    def wrong_strength(self, rule: Rule, right: float) -> str:
        return f"rule {rule.id} has a strength of {rule.strength:g}, where the probabilities call for {right:.2f}"

    def netted_without_prior(self, pro: Sequence[Rule], contra: Sequence[Rule]) -> str:
        return f"{rule_names(pro)} and {rule_names(contra)} are set against each other without regard to the base rate"

    def usual_counted_as_news(self, rules: Sequence[Rule]) -> str:
        return f"the 'if' of {rule_names(rules)} is usually true, so the base rate allows for it already"

    def strength_without_base_rates(self, rules: Sequence[Rule]) -> str:
        return f"the strength of {rule_names(rules)} takes no account of the base rates"

    def failure_counts_for_nothing(self, doubted: Sequence[Literal], name: str, value: int, for_it: bool) -> str:
        failing = f"a rule for {self._label(name, value)} that fails takes nothing from its CF"
        if not for_it:
            failing = f"a rule against {self._label(name, value)} that fails adds nothing to its CF"
        return f"the answers tell against {brief_list(doubted)}, and {failing}"

    def absent_kinds_count_for_nothing(self, kinds: Sequence[str], name: str) -> str:
        general = self._titles(name)
        return f"the answers tell against {self._titles(*kinds)}, and an absent kind of {general} takes nothing from it"

    def different_starts(self, base_rates: Iterable[float]) -> str:
        return f"a CF measures change, and their base rates are {' and '.join(map(percent, base_rates))}"

    # Rival values

    def rival_rules_ignored(self, name: str, rules: Sequence[Rule]) -> str:
        through = f" ({rule_names(rules)})" if rules else ""
        return (
            f"only one value of {self._titles(name)} can hold, yet each CF ignores the evidence on the others{through}"
        )

    def loses_nothing_to_rival(self, name: str, rival: int, chance: float) -> str:
        label = f"'{self._kb.variables[name].value_title(rival)}' ({self._percent(chance)})"
        return f"each value of {self._titles(name)} is weighed alone, and so loses nothing to {label}"

    def ignores_doubt_of_rivals(self, name: str) -> str:
        return f"each value of {self._titles(name)} is weighed alone, and is unmoved by what tells against the others"

    # Combining, and independence

    def overrates(self, overrated: str, underrated: Sequence[str]) -> str:
        return f"combining the CFs gives {self._told([overrated])} too much weight against {self._told(underrated)}"

    def rise_counts_little(self, favouring: str, factor: float, rise: float, opposing: str, fall: float) -> str:
        backing = f"{self._told([favouring])} makes it {amount(float(f'{factor:.2g}'))} times as likely"
        certainties = f"for a CF of only {rise:+.2g}, while {self._told([opposing])} gives {fall:+.2f}"
        return f"a rise from so low a base rate hardly counts, and a fall counts in full: {backing} {certainties}"

    def adds_up(self, rules: Sequence[Rule], answers: Sequence[str]) -> str:
        return f"the CFs from {self._sources(rules, answers)} are added up, where evidence should multiply the odds"

    def weighed_one_by_one(self, rules: Sequence[Rule], answers: Sequence[str]) -> str:
        return f"{self._sources(rules, answers)} are weighed one by one, and together they mean something else"

    def counted_twice(self, fact: str, rules: Sequence[Rule], answers: Sequence[str]) -> str:
        count = len(rules) + len(answers)
        times = "twice" if count == 2 else f"{count} times"
        routes = f"through {self._sources(rules, [answer for answer in answers if answer != fact])}"
        if fact in answers:
            routes = f"as an answer and {routes}"
        return f"one fact, {self._titles(fact)}, is counted {times}, {routes}"

    # Answers that no rule carries to the variable

    def one_way(self, rules: Sequence[Rule], answer: str) -> str:
        return f"{rule_names(rules)} cannot run backwards from {self._told([answer])}, as probability does"

    def broken_chain(self, answer: str) -> str:
        return f"what {self._told([answer])} suggests stops at a causal link, which only an answer can cross"

    def matters_only_with_others(self, answers: Sequence[str]) -> str:
        return f"{self._told(answers)} can change what the other answers mean, which no one rule can say"

    def decision_changes_meaning(self, decision: str, value: int, findings: Sequence[str]) -> str:
        return f"no rule lets {self._label(decision, value)} change the meaning of {self._told(findings)}"

    def rival_backed(self, rival: str, value: int, backers: Sequence[str], findings: Sequence[str]) -> str:
        backing = "" if rival in backers else f", suggested by {self._told(backers)},"
        return f"no rule says that {self._label(rival, value)}{backing} explains away {self._told(findings)}"

    def rival_likely(self, rival: str, value: int, chance: float, findings: Sequence[str]) -> str:
        label = f"{self._label(rival, value)} ({self._percent(chance)})"
        return f"no rule says that {label} explains away {self._told(findings)}"

    def rival_ruled_out(self, rival: str, value: int) -> str:
        return f"no rule takes into account that a rival cause, {self._label(rival, value)}, is ruled out"

    def rival_weakened(self, rival: str, value: int, answers: Sequence[str]) -> str:
        label = self._label(rival, value)
        return f"no rule takes into account that a rival cause, {label}, is made less likely by {self._told(answers)}"

    def _sources(self, rules: Sequence[Rule], answers: Sequence[str]) -> str:
        parts = [rule_names(rules)] if rules else []
        if answers:
            parts.append(self._told(answers))
        return listing(parts)
