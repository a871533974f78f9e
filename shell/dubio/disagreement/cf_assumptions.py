"""From a certainty factor to the probability, by correcting one of the calculus's assumptions at a time.

After each correction there is an estimate: the probability that the CF would stand for with that assumption and all
the earlier ones corrected. The last estimate is the probability itself. A cause is credited with as much of the gap as
its correction closes and no later one reopens.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from dubio.disagreement.causes import MINOR, Cause, CauseCode, ranked
from dubio.disagreement.cf_blame import CertaintyBlame
from dubio.disagreement.cf_estimate import CertaintyEstimate
from dubio.disagreement.cf_reasons import CertaintyReasons
from dubio.disagreement.counterfactuals import Counterfactuals
from dubio.disagreement.dependence import Contribution, DependenceAnalysis
from dubio.disagreement.paths import NO_ANSWERS, AnswerSet, sees
from dubio.disagreement.readings import implied_probability
from dubio.model.answers import Answers
from dubio.model.conditions import Literal, all_of, literals, variables_in
from dubio.model.hierarchy import KindRule
from dubio.model.rules import Rule, read_by
from dubio.reasoners.cf.calculus import to_certainty
from dubio.reasoners.cf.trace import Trace
from dubio.reasoners.implied import implying

_DEEPEST = 30  # intermediate conclusions through which a wrong input is followed
_SLIGHT = 0.002  # a condition whose CF should be no larger than this has not moved


class Correction(NamedTuple):
    """One assumption corrected."""

    estimate: float
    # None if no rule that fired is to blame. A function where it takes more work, done only if the share is large.
    cause: Cause | Callable[[], list[Cause]] | None


def certainty_causes(counterfactuals: Counterfactuals, trace: Trace, name: str, value: int) -> list[Cause]:
    """Why a value's CF does not stand for its probability, largest cause first."""
    causes = ranked(GapAttribution(counterfactuals, trace, name, value, counterfactuals.all_answers).causes())

    def fired(rule: Rule) -> bool:
        """A `causes` rule is never fired: it acts through the rules that are derived from it."""
        return rule.causal or rule in trace.fired(rule.conclusion.variable)

    return [cause.without_idle_rules(fired) for cause in causes]


class GapAttribution:
    """Shares out the gap at one value of one variable. `downstream` are the variables whose gaps led here."""

    def __init__(
        self,
        counterfactuals: Counterfactuals,
        trace: Trace,
        name: str,
        value: int,
        answers: AnswerSet,
        downstream: tuple[str, ...] = (),
    ) -> None:
        self.counterfactuals = counterfactuals
        self.trace = trace
        self.name = name
        self.value = value
        self.answers = answers
        self.visited = (*downstream, name)
        self.kb = counterfactuals.kb
        self.variable = self.kb.variables[name]
        self.reasons = CertaintyReasons(self.kb, counterfactuals.snapshot.answers, counterfactuals.posterior.exact)
        self.dependence = DependenceAnalysis(counterfactuals, name, self.reasons)
        self.reaching = answers & _reaching(trace, counterfactuals.snapshot.answers, name)
        # Answers that do not bear on the variable may as well stay, which spares an inference.
        self.used = answers if counterfactuals.paths.relevant(name, answers) <= self.reaching else self.reaching
        self.certainty = to_certainty(trace.weights[name][value])
        self.fired = trace.fired(name)
        self.estimate = CertaintyEstimate(counterfactuals, trace, name, value, self.used)
        self.blame = CertaintyBlame(counterfactuals, self.estimate, name, self.fired)

    def causes(self) -> Iterator[Cause]:
        """A cause for each correction, with its share of the gap."""
        start = self.estimate.implied(self.certainty)
        calibration = self._calibration()
        gap = (calibration.estimate if calibration else self._probability(self.answers)) - start
        if abs(gap) < 1e-9:
            return
        corrections = [correction for correction in self._corrections() if not math.isnan(correction.estimate)]
        if calibration:
            corrections.append(calibration)
        closed = [min(max((correction.estimate - start) / gap, 0.0), 1.0) for correction in corrections]
        closed_for_good = list(accumulate(reversed(closed), min))[::-1]
        for (_, cause), (before, after) in zip(corrections, pairwise([0.0, *closed_for_good]), strict=True):
            share = after - before
            if isinstance(cause, Cause):
                yield replace(cause, share=share)
            elif cause and share >= MINOR / 2:
                yield from (replace(found, share=found.share * share) for found in cause())

    def _corrections(self) -> Iterator[Correction]:
        if self.name in self.trace.implied:  # only strict rules that clash with an `is_a` leave a gap here
            return
        if self.name in self.trace.answered:
            yield from self._hedged_answer()
            return
        if read := read_by(rule for rule in self.kb.own_rules(self.name) if not rule.causal):
            for answers in (NO_ANSWERS, self.used):  # asked for together, they take one inference
                self.counterfactuals.given(answers).marginals(read)
        yield from self._threshold()
        yield from self._inputs()
        yield from self._connectives()
        yield from self._private_rules()
        yield from self._derived_rules()
        contributions = self._contributions()
        yield from self._shared_rules(contributions)
        yield from self._combination()
        yield self._independence(contributions)
        for answers, cause in self.dependence.ignored_answers(self.used, self.answers):
            yield Correction(self._probability(answers), cause)

    def _calibration(self) -> Correction | None:
        """The last step, for a marked value of a calibrated base: to the probability that is shown."""
        if self.kb.calibration is None or len(self.visited) > 1:
            return None
        shown = float(self.counterfactuals.snapshot.probabilities()[self.name][self.value])
        reason = self.reasons.calibrated(self._probability(self.answers))
        return Correction(
            shown, Cause(CauseCode.CALIBRATION, reason, (), self.counterfactuals.paths.answers_among(self.answers))
        )

    def _hedged_answer(self) -> Iterator[Correction]:
        """An answer's certainty replaces the CF, where to probability it is one piece of evidence among others."""
        name, paths = self.name, self.counterfactuals.paths
        if self.certainty:
            cause = Cause(CauseCode.HEDGE, self.reasons.hedge_taken_as_it_stands(name), (), [name])
        else:
            cause = Cause(CauseCode.EXCLUSIVE, self.reasons.hedge_spares_other_values(name), (), [name])
        yield Correction(self._probability(self.used), cause)
        if others := paths.answers_among(paths.relevant(name, self.answers) - {name}):
            cause = Cause(CauseCode.HEDGE, self.reasons.hedge_overrides(name, others), (), [name, *others])
            yield Correction(self._probability(self.answers), cause)

    def _threshold(self) -> Iterator[Correction]:
        """Each rule fires as far as its premise holds, however little that is."""
        for rule in self.estimate.attempts:
            if self.estimate.refire(rule, self.estimate.premise(rule)):
                yield self._correction(self.blame.threshold(rule))

    def _inputs(self) -> Iterator[Correction]:
        """Each variable that the rules read gets the CF that its probability calls for."""
        estimate = self.estimate
        for name in variables_in(*estimate.inputs):
            if name in self.counterfactuals.certain and name in self.used:
                continue
            tests = [literal for literal in estimate.inputs if literal.variable == name]
            right = {literal: estimate.right_certainty(literal) for literal in tests}
            worst = max(right, key=lambda literal: abs(right[literal] - estimate.inputs[literal]))
            estimate.inputs.update(right)
            readers = [rule for rule in estimate.attempts if name in variables_in(rule.body)]
            changed = [rule for rule in readers if estimate.refire(rule, estimate.premise(rule))]
            if changed:
                yield Correction(estimate.probability(), partial(self._upstream_causes, worst))

    def _upstream_causes(self, literal: Literal) -> list[Cause]:
        """Why an input's own CF was wrong, at the value where it was most so."""
        name, counterfactuals = literal.variable, self.counterfactuals
        if name in self.visited or len(self.visited) > _DEEPEST:
            return []
        before = counterfactuals.marginal(name).tolist()
        after = counterfactuals.marginal(name, self.used).tolist()

        def error(value: int) -> float:
            certainty = to_certainty(self.trace.weights[name][value])
            return float(abs(implied_probability(before[value], certainty, counterfactuals.reading) - after[value]))

        worst = max(literal.subject, key=error)
        return list(GapAttribution(counterfactuals, self.trace, name, worst, self.used, self.visited).causes())

    def _connectives(self) -> Iterator[Correction]:
        """Each compound condition gets the CF that its probability calls for, in place of a min or a max."""
        estimate = self.estimate
        for rule in estimate.attempts:
            parts = list(literals(rule.body))
            if len(parts) > 1 and any(estimate.inputs[part] > 0 for part in parts):
                right = max(estimate.right_certainty(rule.body), 0.0)
                too_low = right > estimate.premise(rule)
                if estimate.refire(rule, right):
                    yield self._correction(self.blame.connective(rule, too_low))

    def _private_rules(self) -> Iterator[Correction]:
        """A rule that the probability model is not shown gets the strength that the model would give it."""
        estimate = self.estimate
        for rule in estimate.attempts:
            if sees("bayes", rule) or not estimate.weights[rule]:
                continue
            prior = self.counterfactuals.given(NO_ANSWERS)
            chance = prior.probability(rule.body)
            if not chance:
                continue
            after = prior.probability(all_of(rule.body, self.variable.literal(self.value))) / chance
            premise = abs(to_certainty(estimate.weights[rule])) / rule.strength
            probability = estimate.base_rate + premise * (after - estimate.base_rate)
            estimate.set_alone(rule, estimate.prior_with(probability))
            yield self._correction(self.blame.private_rule(rule, after))

    def _derived_rules(self) -> Iterator[Correction]:
        """A derived rule is right for a certain answer alone. For a hedged one it gets the true change instead."""
        estimate = self.estimate
        counterfactuals = self.counterfactuals
        for derivation in self.trace.derivations:
            answer = derivation.evidence.variable
            update = derivation.updates.get(self.name)
            if update is None or answer in estimate.alone or not any(update.weights):
                continue
            if answer in counterfactuals.certain and counterfactuals.snapshot.answers[answer].value is not None:
                estimate.alone[answer] = np.array(update.after)
                continue
            estimate.set_alone(answer, counterfactuals.marginal(self.name, AnswerSet([answer])))
            cause = Cause(CauseCode.HEDGE, self.reasons.hedge_scales_rules(answer), (), [answer])
            yield Correction(estimate.probability(), cause)

    def _shared_rules(self, contributions: Sequence[Contribution]) -> Iterator[Correction]:
        """The rules that both reasoners see become a noisy-OR of independent conditions.

        It learns of the answers in three steps: through the value's own rules that fired, through the rules whose
        conditions failed, and through the rules for rival values.
        """
        estimate = self.estimate
        rules = [rule for rule in self.kb.own_rules(self.name) if not rule.causal and sees("cf", rule)]
        chained = set(self.trace.then_rules.get(self.name, ()))  # derived rules stand in for any other `is_a`
        rules = [rule for rule in rules if rule in chained or not isinstance(rule, KindRule)]
        moves = {rule: estimate.right_certainty(rule.body) for rule in rules}
        own = [rule for rule in rules if rule in estimate.attempts]
        supported = [rule for rule in own if moves[rule] > _SLIGHT or estimate.weights[rule]]
        failed = [rule for rule in rules if moves[rule] < -_SLIGHT]
        rivals = [rule for rule in rules if rule not in estimate.attempts and moves[rule] > _SLIGHT]
        steps: list[tuple[list[Rule], Callable[[Sequence[Rule]], Cause | None]]] = [
            (supported, self.blame.supported_rules),
            (failed, self.blame.failed_rules),
            (rivals, self.blame.rival_rules),
        ]
        steps = [(group, blame) for group, blame in steps if group]
        # With nothing else in play, what the noisy-OR of independent conditions misses belongs to these rules too.
        excess = estimate.probability() - estimate.base_rate
        nothing_else = not estimate.alone and not self.dependence.dependence_cause(contributions, self.reaching, excess)

        gap = self._probability(self.used) - estimate.probability()

        def influence(rule: Rule) -> tuple[bool, float]:
            closes_gap = moves[rule] * estimate.sign(rule) * gap > 0
            return closes_gap, abs(moves[rule]) * rule.strength * (2 if rule in estimate.attempts else 1)

        informed: set[Rule] = set()
        for number, (group, blame) in enumerate(steps, 1):
            informed.update(group)
            estimate.weights.update(dict.fromkeys(rules, 0.0))
            if nothing_else and number == len(steps):
                estimate.set_alone(None, self.counterfactuals.marginal(self.name, self.used))
            else:
                estimate.set_alone(None, estimate.noisy_or(informed))
            group.sort(key=influence, reverse=True)
            yield self._correction(blame(group))

    def _combination(self) -> Iterator[Correction]:
        """Independent evidence multiplies the odds: of this value against the rest, and then of all the values."""
        if len(self.estimate.alone) < 2:
            return
        multiplied = self.estimate.multiplied()
        yield Correction(multiplied, self.blame.combining(multiplied))
        if len(self.variable.values) > 2:
            now = self.counterfactuals.marginal(self.name, self.answers).tolist()
            pooled = self.estimate.if_independent()
            yield Correction(pooled, self.blame.rival_values(too_high=pooled < multiplied, now=now))

    def _independence(self, contributions: Sequence[Contribution]) -> Correction:
        """The sources are no longer taken as independent, which leaves the probability given the used answers."""
        probability = self._probability(self.used)
        excess = self.estimate.if_independent() - probability

        def causes() -> list[Cause]:
            cause = self.dependence.dependence_cause(contributions, self.reaching, excess)
            return [cause] if cause else []

        return Correction(probability, causes)

    def _contributions(self) -> list[Contribution]:
        """What the answers, and the rules that fired, contribute as corrected so far."""
        contributions = []
        for source, weight in self.estimate.weights.items():
            if weight and isinstance(source, str):
                contributions.append(Contribution((source,), weight))
            elif weight and isinstance(source, Rule) and source in self.fired:
                contributions.append(Contribution(variables_in(source.body), weight, source))
        return contributions

    def _correction(self, cause: Cause | None) -> Correction:
        return Correction(self.estimate.probability(), cause)

    def _probability(self, answers: AnswerSet) -> float:
        return float(self.counterfactuals.marginal(self.name, answers)[self.value])


def _reaching(trace: Trace, answers: Answers, name: str) -> set[str]:
    """The answers from which some chain of rules, written or derived, leads to a variable, or that imply such a one."""
    seen = {name}
    pending = [name]
    while pending:
        concluded = pending.pop()
        if concluded in trace.answered:
            seen.update(implying(trace.kb, answers, concluded))
            continue
        read = set(read_by(trace.then_rules.get(concluded, ())))
        for derivation in trace.derivations:
            if concluded in derivation.updates and any(derivation.updates[concluded].weights):
                read.add(derivation.evidence.variable)
        pending += read - seen
        seen |= read
    return seen & trace.answered
