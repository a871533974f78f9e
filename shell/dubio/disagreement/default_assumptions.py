"""Default logic's assumptions, each as an edit that makes the probability model share it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dubio.disagreement.causes import Cause, CauseCode
from dubio.disagreement.counterfactuals import Counterfactuals
from dubio.disagreement.default_firing import fired_rules
from dubio.disagreement.default_reasons import DefaultLogicReasons
from dubio.disagreement.paths import hidden_from, without_kind_rules
from dubio.model.answers import Answer
from dubio.model.conditions import NEVER, Literal, literals, simplify, variables_in
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.model.value_sets import ValueSet
from dubio.reasoners.beliefs import Beliefs
from dubio.reasoners.default.abnormality import ABNORMAL, EXPECTED, Abnormality
from dubio.reasoners.default.translate import HEDGE
from dubio.support.graphs import reachable

_SURE = 1 - 1e-6  # the strength of a rule that is taken never to fail
_COMMON = 0.1  # a base rate that may itself be what makes a thing likely
_RARE = 1e-3  # multiplies the prior of a value that is presumed false
_NEVER = 1e-9  # multiplies a leak
_MOST_RULES = 12  # listed in one cause


@dataclass(frozen=True, eq=False)
class AssumptionEdit:
    """One of default logic's assumptions, as an edit of the answers or of the model."""

    cause: Cause  # what to report if the edit closes the gap
    answers: Mapping[str, Answer] = field(default_factory=dict)
    strengths: Mapping[Rule, float] = field(default_factory=dict)  # 0 takes a rule out
    priors: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    @property
    def only_forgets(self) -> bool:
        """Whether it does no more than take answers back."""
        return not (self.strengths or self.priors) and all(answer.unknown for answer in self.answers.values())


class DefaultAssumptions:
    """The assumptions that could explain why the logic says `word` of one value of a hypothesis."""

    def __init__(self, counterfactuals: Counterfactuals, beliefs: Beliefs, name: str, value: int, word: str) -> None:
        self.counterfactuals = counterfactuals
        self.beliefs = beliefs  # the logic's
        self.name = name
        self.value = value
        self.word = word
        self.kb = counterfactuals.kb
        self.paths = counterfactuals.paths
        self.reasons = DefaultLogicReasons(self.kb, counterfactuals.snapshot.answers, counterfactuals.posterior.exact)
        self.ancestors = self.paths.ancestors(name)
        # The part of the base that bears on the hypothesis.
        self.answers = self.paths.answers_among(self.paths.relevant(name, counterfactuals.all_answers))
        self.names = reachable(self.kb.parents, [name, *self.answers])
        self.variables = [variable for variable in self.kb.variables.values() if variable.name in self.names]
        self.rules = self._rules_on(variable.name for variable in self.variables)

    @cached_property
    def fired(self) -> set[Rule]:
        """The rules about this part of the base that act in some extension."""
        self.counterfactuals.budget.spend((self.name, "fired"))
        return fired_rules(self.counterfactuals.snapshot, reachable(self.kb.hierarchy.generals, self.names))

    def edits(self) -> Iterator[AssumptionEdit]:
        """Likeliest first, each worked out when it is reached.

        Those that only take back answers lead: they are the more telling, and need no new model.
        """
        yield from self._unreadable_links()
        if self.word == "none":
            by_word = [
                self._weak_causes,
                self._minimal,
                self._base_rates,
                self._strengths,
                self._even_priors,
                self._leaks,
            ]
        elif self.word == "all":
            by_word = [self._leaks, self._weak_causes, self._strengths, self._even_priors]
        else:
            by_word = [self._even_priors, self._many_faults, self._weak_causes, self._strengths]
        first = self._hidden_rules, self._rounded_hedges, self._unasked
        last = self._presumptions, self._dropped_hedges, self._answered_hypotheses
        for assumption in (*first, *by_word, *last):
            if edit := assumption():
                yield edit

    def _unreadable_links(self) -> Iterator[AssumptionEdit]:
        """An answer is lost if it reaches the hypothesis along a link that the logic cannot follow."""
        lost: dict[CauseCode, dict[str, list[Rule]]] = {}
        for answer in self.answers:
            if obstacle := self._obstacle(answer):
                code, rules = obstacle
                lost.setdefault(code, {})[answer] = rules
        for code, by_answer in lost.items():
            rules = list(dict.fromkeys(rule for its_rules in by_answer.values() for rule in its_rules))
            if code is CauseCode.TABLE:
                reason = self.reasons.reads_no_tables(by_answer)
            elif code is CauseCode.PRIVATE_RULE:
                reason = self.reasons.link_hidden(rules, by_answer)
            else:
                reason = self.reasons.no_contraposition(rules, by_answer)
            yield AssumptionEdit(Cause(code, reason, rules, list(by_answer)), dict.fromkeys(by_answer, Answer()))

    def _obstacle(self, answer: str) -> tuple[CauseCode, list[Rule]] | None:
        """What keeps the logic from following an answer to the hypothesis, with the rules concerned."""
        trek = self.paths.trek(answer, self.name)
        if trek is None:
            return (CauseCode.TABLE, []) if self.kb.variables[answer].table else None
        if any(self.kb.variables[child].table for _, child in trek.to_answer + trek.to_subject):
            return CauseCode.TABLE, []
        backwards = without_kind_rules(self.paths.rules_along(trek.to_answer))  # the logic reads `is_a` both ways
        if hidden := hidden_from("default", backwards + self.paths.rules_along(trek.to_subject)):
            return CauseCode.PRIVATE_RULE, hidden
        if one_way := [rule for rule in backwards if not rule.causal]:
            return CauseCode.NO_CONTRAPOSITION, one_way
        return None

    def _hidden_rules(self) -> AssumptionEdit | None:
        """The rules that are `for` other reasoners do not exist."""
        rules = hidden_from("default", self.rules)
        if not rules:
            return None
        cause = self._cause(CauseCode.PRIVATE_RULE, self.reasons.rules_hidden(rules), rules)
        return AssumptionEdit(cause, strengths=dict.fromkeys(rules, 0.0))

    def _rounded_hedges(self) -> AssumptionEdit | None:
        """A hedged answer is either certain or not given."""
        rounded = {}
        for name in self.answers:
            value, certainty = self._surest(name)
            if self.counterfactuals.snapshot.answers[name].value is None:
                rounded[name] = Answer.certain(value) if certainty > HEDGE else Answer()
        if not rounded:
            return None
        cause = Cause(CauseCode.HEDGE, self.reasons.hedge_all_or_nothing(rounded), (), list(rounded))
        return AssumptionEdit(cause, rounded)

    def _dropped_hedges(self) -> AssumptionEdit | None:
        """A hedged answer is only an assumption, which an extension may give up."""
        dropped = []
        for name in self.answers:
            value, certainty = self._surest(name)
            word = self.beliefs.get(name, {}).get(self.kb.variables[name].values[value])
            if HEDGE < certainty < 1 and word in ("some", "none"):
                dropped.append(name)
        if not dropped:
            return None
        cause = Cause(CauseCode.HEDGE, self.reasons.hedge_given_up(dropped), (), dropped)
        return AssumptionEdit(cause, dict.fromkeys(dropped, Answer()))

    def _answered_hypotheses(self) -> AssumptionEdit | None:
        """Only findings need a cause. A hypothesis that is answered is taken as it comes."""
        others = [name for name in self.answers if name != self.name and self.kb.variables[name].hypothesis]
        effects = self.paths.descendants_among(others, self.name)
        if self.word != "none" or not effects:
            return None
        rules = self.paths.rules_from(self.name, effects)
        cause = Cause(CauseCode.MINIMAL, self.reasons.seeks_no_cause(effects), rules, effects)
        return AssumptionEdit(cause, dict.fromkeys(effects, Answer()))

    def _unasked(self) -> AssumptionEdit | None:
        """A default needs its condition proved and yields only to a proved exception, however likely either is."""

        def unprovable(literal: Literal) -> bool:
            name = literal.variable
            answered = name in self.counterfactuals.evidence or name in self.counterfactuals.certain
            return not answered and not self.kb.parents[name]

        def truth(literal: Literal) -> bool | None:
            return False if unprovable(literal) else None

        rules = [rule for rule in self.rules if not rule.causal and rule.conclusion.variable in self.ancestors]
        waiting = [rule for rule in rules if simplify(rule.condition, truth) == NEVER]
        awaited = [(rule, part) for rule in waiting for part in literals(rule.condition) if unprovable(part)]
        ignored = [(rule, part) for rule in rules if rule.unless for part in literals(rule.unless) if unprovable(part)]
        if not awaited and not ignored:
            return None
        now = self.counterfactuals.posterior.marginals(variables_in(*(rule.body for rule, _ in awaited + ignored)))

        def importance(rule: Rule, literal: Literal) -> float:
            others = [_chance(other, now) for other in literals(rule.condition) if other != literal]
            about_rival = rule.conclusion.variable == self.name and self.value not in rule.conclusion.subject
            return rule.strength * _chance(literal, now) * min(others, default=1.0) / (4 if about_rival else 1)

        rule, literal = max(awaited + ignored, key=lambda pair: importance(*pair))
        if (rule, literal) in awaited:
            reason = self.reasons.waits_for(rule, literal, _chance(literal, now))
        else:
            reason = self.reasons.ignores_exception(rule, literal, _chance(literal, now))
        priors = {part.variable: self._prior_without(part.variable, part.values) for _, part in ignored}
        return AssumptionEdit(self._cause(CauseCode.UNASKED, reason, [rule]), {}, dict.fromkeys(waiting, 0.0), priors)

    def _weak_causes(self) -> AssumptionEdit | None:
        """A weak cause can explain a finding, but predicts none, and so is not refuted when its effect is absent."""
        weak = [rule for rule in self.rules if is_weak_cause(rule) and rule in self.fired]
        rules = self._nearest_first([r for r in weak if self._refuted(r) or r.conclusion.variable in self.ancestors])
        if not rules:
            return None
        cause = self._cause(CauseCode.WEAK_CAUSE, self.reasons.weak_causes(rules), rules)
        return AssumptionEdit(cause, strengths=dict.fromkeys(rules, 0.0))

    def _strengths(self) -> AssumptionEdit | None:
        """Every rule that fires is as good as certain."""
        rules = self._nearest_first([rule for rule in self.rules if rule.strength < _SURE and rule in self.fired])
        if not rules:
            return None
        if failed := [rule for rule in rules if rule.causal and rule.strength > EXPECTED and self._refuted(rule)]:
            reason = self.reasons.ruled_out_by_absent_effect(failed[0])
            rules = list(dict.fromkeys(failed + rules))
        else:
            reason = self.reasons.strengths_unweighed(rules)
        # A weak cause is not expected to act, so its effect's absence must not come to refute it.
        strengths = {rule: 0.0 if is_weak_cause(rule) and self._refuted(rule) else _SURE for rule in rules}
        if self.word == "some":  # defaults that clash are not even counted
            strengths |= {rule: 1.0 for rule in rules if not rule.causal and rule.conclusion.variable == self.name}
        return AssumptionEdit(self._cause(CauseCode.STRENGTHS, reason, rules), strengths=strengths)

    def _leaks(self) -> AssumptionEdit | None:
        """No finding comes about without a cause."""
        leaky = self._leaky()
        blamed = self.paths.descendants_among(leaky, self.name) or leaky
        abnormal = filter(self._abnormal, self.answers)
        findings = [name for name in abnormal if not self.paths.ancestors(name).keys().isdisjoint(blamed)]
        if not findings:
            return None
        reason = self.reasons.needs_cause(findings, max(blamed, key=self._chance_of_leak))
        rules = self._rules_on(blamed)
        return AssumptionEdit(Cause(CauseCode.LEAK, reason, rules, findings), priors=self._without_leaks())

    def _minimal(self) -> AssumptionEdit | None:
        """No further fault is supposed where one that is believed already explains the findings."""
        findings = [name for name in self._abnormal_effects() if name != self.name]
        causes = {cause for finding in findings for cause in self.paths.ancestors(finding)} - {self.name, *findings}
        believed = [v.name for v in self.variables if v.name in causes and self._believed_abnormal(v.name)]
        if not believed:
            return None
        rules = [rule for rule in self._rules_on(findings) if self.name in variables_in(rule.body)]
        cause = Cause(CauseCode.MINIMAL, self.reasons.no_second_fault(believed, findings), rules, findings)
        priors = self._without_leaks() | self._rarer(self._presumed_normal(), _RARE)
        return AssumptionEdit(cause, priors=priors)

    def _many_faults(self) -> AssumptionEdit | None:
        """An extension stands as long as none of its faults can be spared, so a further fault costs it nothing."""
        faults = self._possible_faults()
        findings = self._abnormal_effects()
        if len(faults) <= 2 or not findings:
            return None
        cause = Cause(CauseCode.MINIMAL, self.reasons.keeps_every_explanation(findings), (), findings)
        return AssumptionEdit(cause, priors=dict.fromkeys(faults, (0.5, 0.5)))

    def _base_rates(self) -> AssumptionEdit | None:
        """What is neither answered nor derived is not believed, however common."""
        evidence = self.counterfactuals.evidence
        names = [name for name in self.ancestors if name not in evidence and not self.kb.variables[name].table]
        needed = [(self.name, self.value)] if self.name in names else []
        for name in names[1:]:
            values = range(len(self.kb.variables[name].values))
            needed += [(name, value) for value in values if self._leads_to_hypothesis(name, value)]
        common = {(name, value): self.kb.prior(name)[value] for name, value in needed}
        common = {pair: base_rate for pair, base_rate in common.items() if base_rate >= _COMMON}
        if not common:
            return None
        reason = self.reasons.base_rate_unweighed(*max(common, key=common.__getitem__))
        cause = Cause(CauseCode.BASE_RATE, reason, self._rules_on([self.name]), self.answers)
        return AssumptionEdit(cause, priors={name: self._prior_without(name, [value]) for name, value in common})

    def _even_priors(self) -> AssumptionEdit | None:
        """One fault is as abnormal as another, and one value as likely as another."""
        variable = self.kb.variables[self.name]
        if not variable.yes_no:
            size = len(variable.values)
            cause = self._cause(CauseCode.BASE_RATE, self.reasons.values_alike(self.name), ())
            return AssumptionEdit(cause, priors={self.name: (1 / size,) * size})
        faults = self._possible_faults()
        base_rates = {name: min(self.kb.prior(name)) for name in faults}
        if self.name not in faults or len(set(base_rates.values())) < 2:
            return None
        now = self.counterfactuals.posterior.marginals(faults)
        chances = {name: now[name][self.kb.prior(name).index(base_rates[name])] for name in faults if name != self.name}
        rival = max(chances, key=chances.__getitem__)
        reason = self.reasons.faults_alike({name: base_rates[name] for name in (self.name, rival)})
        mean = sum(base_rates.values()) / len(base_rates)
        priors = {name: (mean, 1 - mean) if self.kb.prior(name)[0] <= ABNORMAL else (1 - mean, mean) for name in faults}
        return AssumptionEdit(self._cause(CauseCode.BASE_RATE, reason, ()), priors=priors)

    def _presumptions(self) -> AssumptionEdit | None:
        """What is abnormal is presumed absent, even where it is common."""
        absent: dict[str, ValueSet] = {}
        for name, value_sets in Abnormality(self.kb).presumed_absent.items():
            if name in self.names and name not in self.counterfactuals.certain:
                absent[name] = frozenset().union(*value_sets)
        base_rates = {name: sum(self.kb.prior(name)[value] for value in values) for name, values in absent.items()}
        common = [name for name, base_rate in base_rates.items() if _COMMON <= base_rate < _SURE]
        if not common:
            return None
        now = self.counterfactuals.posterior.marginals(common)
        likeliest = max(common, key=lambda name: now[name][list(absent[name])].sum())
        reason = self.reasons.presumed_false(likeliest, absent[likeliest], base_rates[likeliest])
        priors = {name: self._prior_without(name, absent[name]) for name in common}
        return AssumptionEdit(self._cause(CauseCode.BASE_RATE, reason, ()), priors=priors)

    def _surest(self, answer: str) -> tuple[int, float]:
        """An answer's most certain value, with its certainty."""
        return max(self.counterfactuals.snapshot.answers[answer].certainties, key=lambda hedge: hedge[1])

    def _leaky(self) -> list[str]:
        """The variables, other than hypotheses, that have causal rules and so can also come about without them."""
        caused = reachable(self.kb.hierarchy.kinds, (rule.conclusion.variable for rule in self.rules if rule.causal))
        caused = reachable(self.kb.hierarchy.generals, caused)
        return [v.name for v in self.variables if not v.hypothesis and v.name in caused]

    def _without_leaks(self) -> dict[str, tuple[float, ...]]:
        """Priors with next to no leak. All the kinds of one general lose theirs, so that each keeps its share."""
        hierarchy = self.kb.hierarchy
        family = reachable(hierarchy.kinds, reachable(hierarchy.generals, self._leaky()))
        return self._rarer([name for name in family if not self.kb.variables[name].hypothesis], _NEVER)

    def _rules_on(self, names: Iterable[str]) -> list[Rule]:
        """The file's rules that bear on these variables, each once."""
        return without_kind_rules(dict.fromkeys(rule for name in names for rule in self.paths.rules_on(name)))

    def _chance_of_leak(self, name: str) -> float:
        """Roughly, the chance that a variable is abnormal now, and by its leak alone."""
        prior_marginal = self.counterfactuals.marginal(name).tolist()
        now = self.counterfactuals.marginal(name, self.counterfactuals.all_answers).tolist()
        chances = zip(self.kb.prior(name), prior_marginal, now, strict=True)
        return float(sum(leak * after / before for leak, before, after in chances if leak <= ABNORMAL and before))

    def _presumed_normal(self) -> list[str]:
        """The unanswered hypotheses and root variables, which the logic takes to be normal until it must not."""
        roots = (v for v in self.variables if v.hypothesis or not self.kb.parents[v.name])
        return [v.name for v in roots if not v.table and v.name not in self.counterfactuals.evidence]

    def _possible_faults(self) -> list[str]:
        return [name for name in self._presumed_normal() if self.kb.variables[name].yes_no]

    def _abnormal_effects(self) -> list[str]:
        """The abnormal answers that the hypothesis could explain."""
        return self.paths.descendants_among(filter(self._abnormal, self.answers), self.name)

    def _rarer(self, names: Collection[str], factor: float) -> dict[str, tuple[float, ...]]:
        """These variables' priors, with the chance of each abnormal value multiplied by `factor`."""
        return {name: _normalised([p * factor if p <= ABNORMAL else p for p in self.kb.prior(name)]) for name in names}

    def _prior_without(self, name: str, values: Collection[int]) -> tuple[float, ...]:
        """A variable's prior with these values made rare. No value becomes impossible."""
        prior = enumerate(self.kb.prior(name))
        return _normalised([chance * _RARE if value in values else chance + _NEVER for value, chance in prior])

    def _leads_to_hypothesis(self, name: str, value: int) -> bool:
        """Whether a rule by which an ancestor leads towards the hypothesis asks for this value of it."""
        parts = (part for rule in self.paths.rules_on(self.ancestors[name]) for part in literals(rule.condition))
        return any(part.variable == name and value in part.values for part in parts)

    def _abnormal(self, answer: str) -> bool:
        return self.kb.prior(answer)[int(self.counterfactuals.evidence[answer].argmax())] <= ABNORMAL

    def _believed_abnormal(self, name: str) -> bool:
        """Whether a variable has an abnormal value by its answer, or in some extension."""
        if name in self.counterfactuals.evidence:
            return self._abnormal(name)
        words = zip(self.beliefs.get(name, {}).values(), self.kb.prior(name), strict=False)
        return any(word in ("all", "some") and chance <= ABNORMAL for word, chance in words)

    def _refuted(self, rule: Rule) -> bool:
        """Whether a certain answer denies the rule's conclusion."""
        answer = self.counterfactuals.certain.get(rule.conclusion.variable)
        return answer is not None and answer not in rule.conclusion.values

    def _nearest_first(self, rules: list[Rule]) -> list[Rule]:
        """First the rules that apply and lead to the hypothesis, or that read it, so that a sentence names those."""
        now = self.counterfactuals.posterior.marginals(variables_in(*(rule.condition for rule in rules)))

        def nearness(rule: Rule) -> float:
            applies = min((_chance(part, now) for part in literals(rule.condition)), default=1.0)
            near = rule.conclusion.variable in self.ancestors or self.name in variables_in(rule.condition)
            return (applies + 0.1) * (11 if near else 1)

        return sorted(rules, key=nearness, reverse=True)

    def _cause(self, code: CauseCode, reason: str, rules: Sequence[Rule]) -> Cause:
        """A cause that rests on all the relevant answers."""
        return Cause(code, reason, rules[:_MOST_RULES], self.answers)


def is_weak_cause(rule: Rule) -> bool:
    """Whether it is a causal rule too weak for the logic to expect its effect."""
    return rule.causal and rule.strength <= EXPECTED


def _chance(literal: Literal, marginals: Mapping[str, Array]) -> float:
    return float(marginals[literal.variable][list(literal.values)].sum())


def _normalised(weights: Sequence[float]) -> tuple[float, ...]:
    total = sum(weights)
    return tuple(weight / total for weight in weights)
