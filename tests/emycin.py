"""The slow, obvious reading of a rule base as certainty factors: EMYCIN's recursion, in exact fractions."""

from fractions import Fraction
from functools import reduce

from dubio.model.answers import Answer
from dubio.model.conditions import evaluate, variables_in
from dubio.model.rules import Rule
from dubio.model.self_reference import in_stages
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.support.graphs import cycles, reachable
from tests.enumeration import Enumeration


class Declines(Exception):
    pass


def exact(number):
    return number if isinstance(number, Fraction) else Fraction(str(number))


def combine(x, y):
    if x * y == -1:
        raise Declines("+1 meets -1")
    if x * y < 0:
        return (x + y) / (1 - min(abs(x), abs(y)))
    return x + y - x * y if x + y > 0 else x + y + x * y


def above(kb, name):
    return {general for direct in kb.variables[name].is_a for general in (direct, *above(kb, direct))}


def implied(kb, answers):
    """Yes for all above a certain yes, and no for all below a certain no."""
    certain = {name: answer.value for name, answer in answers.items()}
    yes = {general for name in answers if certain[name] == YES for general in above(kb, name)}
    no = {name for name in kb.variables if any(certain.get(general) == NO for general in above(kb, name))}
    if any(certain.get(name) == YES for name in no):
        raise Declines("a yes below a no")
    return dict.fromkeys(yes, Answer.certain(YES)) | dict.fromkeys(no, Answer.certain(NO))


def then_rules(kb):
    """The file's, and a strict one for each `is_a`: in a causal base, only those that pass on what rules conclude."""
    rules = [rule for rule in kb.rules if not rule.causal]
    kinds = {name for rule in rules for name in (rule.conclusion.variable, *above(kb, rule.conclusion.variable))}
    causal = any(rule.causal for rule in kb.rules) or any(variable.table for variable in kb.variables.values())
    for name, kind in kb.variables.items():
        if name in kinds or not causal:
            rules += [Rule("is_a", kind.literal(), kb.variables[general].literal()) for general in kind.is_a]
    return rules


def derivation_targets(kb, source):
    def read(rules, names):
        return variables_in(*(rule.body for rule in rules if rule.conclusion.variable in names))

    rules, causal = then_rules(kb), [rule for rule in kb.rules if rule.causal]
    if not causal and not any(variable.table for variable in kb.variables.values()):
        return []
    then = {name: read(rules, [name]) for name in kb.variables}
    causes = {name: [*read(causal, {name, *above(kb, name)})] for name in kb.variables}
    for name, variable in kb.variables.items():
        causes[name] += variable.table.parents if variable.table else ()
        causes[name] += [kind.name for kind in kb.variables.values() if name in kind.is_a]
    return [
        name
        for name in kb.variables
        if (name in kb.hypotheses or any(name in parents for parents in then.values()))
        and reachable(causes, [name]) & reachable(causes, [source])
        and source not in reachable(then, [name])
        and (name in above(kb, source) or not reachable(then, [name]) & above(kb, source))
    ]


def derived_strength(before, after, reading):
    if after == before:
        return 0
    if reading == "mycin":
        return (after - before) / (1 - before if after > before else before)
    given_h, given_other = after / before, (1 - after) / (1 - before)
    return (given_h - given_other) / max(given_h, given_other)


class Emycin:
    """Raises `Declines` on a clash."""

    def __init__(self, kb, answers, reading="mycin", model=Enumeration):
        self.kb, self.threshold, self.known = kb, exact(kb.cf_threshold), {}
        settled = implied(kb, answers)
        for name, answer in {**answers, **settled}.items():
            if not answer.unknown:
                self.known[name] = self._tally(name, [(value, exact(c)) for value, c in answer.certainties])
        self.rules = then_rules(kb)
        self.probabilities, self._model = None, model
        for source in [name for name in self.known if name not in settled]:
            for value, certainty in enumerate(self.known[source]):
                for target in derivation_targets(kb, source):
                    if certainty > self.threshold and target not in self.known:
                        self.rules += self._derive(source, value, target, reading)
        for name in (*kb.hypotheses, *kb.variables):
            self.trace(name)

    def trace(self, name):
        if name not in self.known:
            self.known[name] = [0] * len(self.kb.variables[name].values)
            contributions = []
            for stage in in_stages([rule for rule in self.rules if rule.conclusion.variable == name]):
                so_far = {name: self._tally(name, contributions)}
                added = [each for rule in stage for each in self._contributions(rule, so_far)]
                self._tally(name, added)
                if any(c == 1 for _, c in added):  # a later certainty replaces an earlier one
                    proved = next(value for value, c in added if c == 1)
                    rivals = [] if self.kb.variables[name].yes_no else range(len(so_far[name]))
                    contributions = [(value, -1) for value in rivals if value != proved]
                denied = {value for value, c in added if c == -1}
                contributions = [(value, c) for value, c in contributions if value not in denied] + added
            self.known[name] = self._tally(name, contributions)
        return self.known[name]

    def _contributions(self, rule, so_far):
        if (passing := self.certainty(rule.condition, so_far)) <= self.threshold:
            return []
        if rule.unless is not None and self.certainty(rule.unless, so_far) > self.threshold:
            return []
        sign = -1 if rule.conclusion.negated else 1
        return [(value, sign * passing * exact(rule.strength)) for value in rule.conclusion.subject]

    def certainty(self, condition, so_far=None):
        def leaf(literal):
            certainties = (so_far or {}).get(literal.variable) or self.trace(literal.variable)
            named = max(certainties[value] for value in literal.subject)
            return -named if literal.negated else named

        return evaluate(condition, leaf, lambda parts: min(parts, default=1), lambda parts: max(parts, default=-1))

    def _tally(self, name, contributions):
        variable = self.kb.variables[name]
        if variable.yes_no:
            total = reduce(combine, [-c if value else c for value, c in contributions], 0)
            return [total, -total]
        totals = [reduce(combine, [c for v, c in contributions if v == own], 0) for own in range(len(variable.values))]
        if totals.count(1) > 1:
            raise Declines("two values reach 1")
        return [1 if total == 1 else -1 for total in totals] if 1 in totals else totals

    def _derive(self, source, value, target, reading):
        if any(cycles(self.kb.parents)):  # enumeration knows no loops, which have tests of their own
            self.probabilities = self.probabilities or ProbabilityModel(self.kb.view("bayes")).given({})
            if source in self.probabilities.undefined or target in self.probabilities.undefined:
                return
        self.probabilities = self.probabilities or self._model(self.kb.view("bayes"))
        joint = [[Fraction(p) for p in row] for row in self.probabilities.joint([source, target])]
        variable, evidence = self.kb.variables[target], self.kb.variables[source].literal(value)
        for named in range(1 if variable.yes_no else len(variable.values)) if any(joint[value]) else ():
            before = sum(row[named] for row in joint) / sum(map(sum, joint))
            strength = derived_strength(before, joint[value][named] / sum(joint[value]), reading)
            if abs(strength) != 1:
                strength = Fraction(strength).limit_denominator(10**12)  # undoes the floats' rounding
            literal = variable.literal(named)
            yield Rule("derived", evidence, literal if strength > 0 else literal.negate(), abs(strength))
