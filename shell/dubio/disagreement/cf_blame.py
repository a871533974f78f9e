"""Which cause a correction of a certainty factor reveals, and which rules are to blame for it."""

from collections.abc import Collection, Sequence

from dubio.disagreement.causes import Cause, CauseCode
from dubio.disagreement.cf_estimate import CertaintyEstimate
from dubio.disagreement.cf_reasons import CertaintyReasons
from dubio.disagreement.counterfactuals import Counterfactuals
from dubio.disagreement.crowds import is_crowded
from dubio.disagreement.paths import without_kind_rules
from dubio.disagreement.readings import certainty_of_change
from dubio.model.conditions import And, Condition, Literal, Or, literals
from dubio.model.rules import Rule
from dubio.reasoners.cf.calculus import to_certainty

_UNKNOWN = 0.05  # a literal whose CF is smaller than this counts as unknown
_WEIGHTY = 0.1  # the least weight of an answer that can be said to count for too much
_RARE = 0.01  # a base rate from which even a tenfold rise is a slight CF


class CertaintyBlame:
    """Names the causes at one value of one variable. `fired` are the variable's rules that did fire.

    A rule that did not fire is named only for what kept it from firing. Where none is left to blame, there is no cause.
    """

    def __init__(
        self, counterfactuals: Counterfactuals, estimate: CertaintyEstimate, name: str, fired: Collection[Rule]
    ) -> None:
        self._counterfactuals = counterfactuals
        self._estimate = estimate
        self._name = name
        self._fired = fired
        self._reasons = CertaintyReasons(
            counterfactuals.kb, counterfactuals.snapshot.answers, counterfactuals.posterior.exact
        )

    def threshold(self, rule: Rule) -> Cause:
        """For a rule that the threshold, or a cycle, has held back."""
        attempt = self._estimate.attempts[rule]
        if attempt.circular:
            return self._cause(CauseCode.ORDER, self._reasons.counted_as_zero(attempt.circular), [rule])
        return self._cause(CauseCode.THRESHOLD, self._reasons.threshold(attempt), [rule])

    def connective(self, rule: Rule, too_low: bool) -> Cause:
        """For a rule whose compound condition had too low a CF, or too high a one."""
        estimate, reasons = self._estimate, self._reasons
        parts = list(literals(rule.condition if too_low else rule.body))
        has_and, has_or = _contains(rule.body, And), _contains(rule.body, Or)
        unanswered = [part for part in parts if part.variable not in estimate.used]
        unknown = [part for part in unanswered if abs(estimate.inputs[part]) < _UNKNOWN]
        if too_low and has_and and unknown and estimate.premise(rule) < _UNKNOWN:
            chance = self._counterfactuals.chance(unknown[0], estimate.used)
            return self._cause(CauseCode.UNASKED, reasons.waits_for(rule, unknown[0], chance), [rule])
        if rule not in self._fired:
            return self.threshold(rule)
        if not too_low and rule.unless is not None and set(unknown) - set(literals(rule.condition)):
            chance = self._counterfactuals.chance(rule.unless, estimate.used)
            return self._cause(CauseCode.UNASKED, reasons.ignores_exception(rule, rule.unless, chance), [rule])
        if has_or and (too_low or not has_and):
            return self._cause(CauseCode.OR_AS_MAX, reasons.or_as_max(rule, parts), [rule])
        return self._cause(CauseCode.AND_AS_MIN, reasons.and_as_min(rule, parts), [rule])

    def private_rule(self, rule: Rule, after: float) -> Cause | None:
        """For a rule that the probability model is not shown. `after` is the value's probability given its body."""
        if rule not in self._fired:
            return None
        base_rate, sign = self._estimate.base_rate, self._estimate.sign(rule)
        if self._counterfactuals.paths.is_effect(rule.condition, self._name) and sign > 0:
            return self._cause(CauseCode.BASE_RATE, self._reasons.ignores_base_rate(rule, base_rate), [rule])
        right = sign * certainty_of_change(base_rate, after, self._counterfactuals.reading)
        return self._cause(CauseCode.PRIVATE_RULE, self._reasons.wrong_strength(rule, right), [rule])

    def supported_rules(self, rules: Sequence[Rule]) -> Cause | None:
        """For the value's own rules whose conditions the answers support, the most telling first."""
        fired = [rule for rule in rules if rule in self._fired]
        if not fired:
            return None
        pro = [rule for rule in fired if self._estimate.sign(rule) > 0]
        contra = [rule for rule in fired if self._estimate.sign(rule) < 0]
        if pro and contra:
            return self._cause(CauseCode.FOR_AND_AGAINST, self._reasons.netted_without_prior(pro, contra), fired)
        if usual := [rule for rule in fired if self._counterfactuals.chance(rule.body) >= 0.5]:
            return self._cause(CauseCode.BASE_RATE, self._reasons.usual_counted_as_news(usual), fired)
        return self._cause(CauseCode.BASE_RATE, self._reasons.strength_without_base_rates(fired), fired)

    def failed_rules(self, rules: Sequence[Rule]) -> Cause:
        """For the rules whose conditions the answers tell against, the most telling first."""
        estimate = self._estimate
        if rules[0] not in estimate.attempts:
            grounds = self._counterfactuals.paths.grounds(rule for rule in rules if rule not in estimate.attempts)
            return Cause(CauseCode.EXCLUSIVE, self._reasons.ignores_doubt_of_rivals(self._name), (), grounds)
        sign = estimate.sign(rules[0])
        alike = [rule for rule in rules if rule in estimate.attempts and estimate.sign(rule) == sign]
        doubted = [min(literals(rule.body), key=estimate.inputs.__getitem__) for rule in alike]
        if without_kind_rules(alike):
            reason = self._reasons.failure_counts_for_nothing(doubted, self._name, estimate.value, for_it=sign > 0)
        else:
            reason = self._reasons.absent_kinds_count_for_nothing([test.variable for test in doubted], self._name)
        return self._cause(CauseCode.ABSENT_EVIDENCE, reason, alike)

    def rival_rules(self, rules: Sequence[Rule]) -> Cause:
        """For the rules about other values whose conditions the answers support, the most telling first."""
        fired = [rule for rule in rules if rule in self._fired]
        grounds = self._counterfactuals.paths.grounds(fired or rules)
        return Cause(CauseCode.EXCLUSIVE, self._reasons.rival_rules_ignored(self._name, fired), fired, grounds)

    def combining(self, multiplied: float) -> Cause:
        """For sources that were added up, and that make the probability `multiplied` if they multiply the odds."""
        weights = self._estimate.weights
        rules, answers = self._sources()
        direction = 1 if multiplied > self._estimate.probability() else -1
        underrated = [answer for answer in answers if direction * weights.get(answer, 0.0) > 0]
        overrated = [answer for answer in answers if direction * weights.get(answer, 0.0) < -_WEIGHTY]
        if underrated and overrated and direction > 0 and self._rises_count_little():
            reason = self._rise_against_fall(underrated[0], overrated[0])
        elif underrated and overrated:
            reason = self._reasons.overrates(overrated[0], underrated)
        else:
            reason = self._reasons.adds_up([rule for rule in self._estimate.attempts if rule in self._fired], answers)
        return Cause(CauseCode.COMBINING, reason, rules, answers)

    def rival_values(self, too_high: bool, now: Sequence[float]) -> Cause:
        """For a value that was weighed without its rivals. `now` is the variable's distribution."""
        if not too_high:
            return Cause(CauseCode.EXCLUSIVE, self._reasons.ignores_doubt_of_rivals(self._name), *self._sources())
        listed = range(len(self._counterfactuals.kb.variables[self._name].listed))
        rival = max((value for value in listed if value != self._estimate.value), key=now.__getitem__)
        reason = self._reasons.loses_nothing_to_rival(self._name, rival, now[rival])
        return Cause(CauseCode.EXCLUSIVE, reason, *self._sources())

    def _rises_count_little(self) -> bool:
        """Whether the value is one of a crowd, and MYCIN's reading measures its rises against nearly all the doubt."""
        crowded = is_crowded(self._counterfactuals.kb.variables[self._name])
        return crowded and self._counterfactuals.reading == "mycin" and self._estimate.base_rate < _RARE

    def _rise_against_fall(self, favouring: str, opposing: str) -> str:
        estimate = self._estimate
        factor = estimate.alone[favouring][estimate.value] / estimate.base_rate
        rise, fall = (to_certainty(estimate.weights[answer]) for answer in (favouring, opposing))
        return self._reasons.rise_counts_little(favouring, factor, rise, opposing, fall)

    def _sources(self) -> tuple[list[Rule], list[str]]:
        """The rules and the answers that have been weighed alone, the weightiest first."""
        sources = sorted(self._estimate.alone, key=lambda source: -abs(self._estimate.weights.get(source, 0.0)))
        rules = [source for source in sources if isinstance(source, Rule) and source in self._fired]
        return rules, [source for source in sources if isinstance(source, str)]

    def _cause(self, code: CauseCode, reason: str, rules: Sequence[Rule]) -> Cause:
        return Cause(code, reason, rules, self._counterfactuals.paths.grounds(rules))


def _contains(condition: Condition, connective: type[And | Or]) -> bool:
    if isinstance(condition, Literal):
        return False
    return isinstance(condition, connective) or any(_contains(part, connective) for part in condition.parts)
