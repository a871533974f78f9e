"""How a certainty factor came about: its arithmetic, rule by rule."""

from collections.abc import Sequence
from math import inf, isnan

from dubio.model.answers import Answers
from dubio.model.conditions import And, Condition, Literal, literals
from dubio.model.document import Block, Item, Outline, Paragraph
from dubio.model.hierarchy import KindRule
from dubio.model.rules import Rule
from dubio.model.variables import YES
from dubio.reasoners.cf.calculus import signed_strength
from dubio.reasoners.cf.derived import DerivedRule
from dubio.reasoners.cf.trace import Attempt, RuleOutcome, Trace
from dubio.reasoners.implied import implication_text
from dubio.reasoners.rule_outline import condition_text
from dubio.support.wording import figure, listing, plural

DEEPEST = 6  # levels of intermediate conclusions that are spelled out
MOST_OPENED = 50  # intermediate conclusions that are spelled out
MOST_UNFIRED = 10  # rules shown for one value although they did not fire
_DERIVED = (
    "Certainty factors cannot use causal rules or tables. A derived rule stands in for them: "
    "its strength is the change that one answer, taken alone, makes to a probability."
)


def describe_clash(trace: Trace, name: str) -> str:
    """A sentence that names the rules whose certainties clash at a variable."""
    rules = [attempt.rule for attempt in trace.clashing(name)]
    sides: dict[str, list[str]] = {}
    for rule in rules:
        sides.setdefault(str(rule.conclusion), []).append(_rule_name(rule))
    claims = (f"'{conclusion}' is certain by {listing(labels)}" for conclusion, labels in sides.items())
    return f"Certainties clash: {listing(claims)}."


def overriders(trace: Trace, attempt: Attempt) -> list[str]:
    """The labels of the rules that applied, and so overrode the one that was attempted."""
    overrides = attempt.rule.exceptions.overridden_by
    return [each.label for each in overrides if trace.certainty(each.applies, attempt) > trace.kb.cf_threshold]


def _rule_name(rule: Rule) -> str:
    if isinstance(rule, KindRule):
        return f"its kind {rule.condition}"
    return f"the rule derived from {rule.condition}" if isinstance(rule, DerivedRule) else rule.id


class CertaintyAccount:
    """Writes one explanation from a trace. Each intermediate conclusion is spelled out once, where it is first met."""

    def __init__(self, trace: Trace, answers: Answers, reading: str) -> None:
        self._trace = trace
        self._answers = answers
        self._reading = reading
        self._opened: set[tuple[str, int]] = set()  # the variables and values that have been spelled out
        self._shows_derived = False

    def of_belief(self, name: str, value: int) -> list[Block]:
        """The rules behind one value's CF, down to the answers."""
        variable = self._trace.kb.variables[name]
        blocks: list[Block] = [Outline([self._literal(variable.literal(value), 0)])]
        if self._shows_derived:
            blocks += [Paragraph(_DERIVED), *self._uncounted()]
        return blocks

    def of_clash(self, name: str) -> list[Block]:
        """The rules that clash at a variable, down to the answers."""
        rules = [self._attempt(attempt, 0.0, 1) for attempt in self._trace.clashing(name)]
        return [Paragraph(describe_clash(self._trace, name)), Outline(rules)]

    def _uncounted(self) -> list[Block]:
        """The answers that get no derived rule because others imply them."""
        kb, answers = self._trace.kb, self._answers
        names = sorted(name for name in answers.keys() & self._trace.implied.keys() if not answers[name].unknown)
        items = [Item(f"{kb.variables[name].title}: {implication_text(kb, answers, name)}") for name in names]
        return (
            [Paragraph("These answers get no rule, or one finding would count twice:"), Outline(items)] if items else []
        )

    def _literal(self, literal: Literal, depth: int) -> Item:
        """A literal's CF, above the answer or the rules that gave it."""
        name = literal.variable
        variable = self._trace.kb.variables[name]
        head = f"{self._text(literal)}: CF {figure(self._trace.certainty(literal))}"
        if name in self._trace.implied:
            return Item(f"{head}, {implication_text(self._trace.kb, self._answers, name)}")
        if name in self._trace.answered:
            return Item(f"{head}, from the answer {self._answers[name].describe(variable)}")
        if variable.yes_no and literal.negated:
            head += f", the opposite of {self._text(literal.negate())}"
        values = {(name, value) for value in ([YES] if variable.yes_no else literal.subject)}
        if values <= self._opened:
            return Item(f"{head}, as above")
        if depth > DEEPEST or len(self._opened) > MOST_OPENED:
            return Item(f"{head}; its own account goes on from here")
        steps = [step for _, value in sorted(values) for step in self._steps(name, value, depth)]
        return Item(head if steps else f"{head}, with no answer and no rule", steps)

    def _steps(self, name: str, value: int, depth: int) -> list[Item]:
        """The rules tried on one value, and any certain rival."""
        weights = self._trace.weights[name]
        attempts = self._trace.attempts(name, [value])
        if attempts:
            self._opened.add((name, value))
        steps = self._running(attempts, depth)
        if weights[value] == -inf and not (attempts and attempts[-1].total == -1):
            proved = self._trace.kb.variables[name].literal(weights.index(inf))
            steps.append(Item("another value is certain, which puts this one at -1", [self._literal(proved, depth)]))
        return steps

    def _running(self, attempts: Sequence[Attempt], depth: int) -> list[Item]:
        """Some attempts on one value, each with the running total."""
        self._shows_derived |= any(attempt.derived for attempt in attempts)
        steps = []
        total = 0.0
        unfired = 0
        for attempt in attempts:
            if not attempt.fired:
                unfired += 1
            if attempt.fired or unfired <= MOST_UNFIRED:
                steps.append(self._attempt(attempt, total, depth + 1))
            total = attempt.total
        if unfired > MOST_UNFIRED:
            steps.append(Item(f"{plural(unfired - MOST_UNFIRED, 'more rule')} did not fire"))
        return steps

    def _attempt(self, attempt: Attempt, before: float, depth: int) -> Item:
        """A rule, above its premises and its arithmetic. `before` is the value's CF without it."""
        rule = attempt.rule
        condition, conclusion = self._text(rule.condition), self._text(rule.conclusion)
        if isinstance(rule, DerivedRule):
            text = f"derived: if {condition} then {conclusion} ({figure(rule.strength)})"
            lines = [Item(self._derivation(rule, attempt.value))]
        elif isinstance(rule, KindRule):
            text = f"{condition} is a kind of {conclusion}, which counts as a rule of strength 1"
            lines = []
        else:
            text = str(rule)
            lines = []
        lines += self._condition(rule.condition, attempt, depth)
        if rule.unless is not None and attempt.unless is not None:
            lines.append(Item(f"unless: CF {figure(attempt.unless)}", self._condition(rule.unless, attempt, depth)))
        lines += map(Item, self._arithmetic(attempt, before))
        return Item(text, lines, rule.location)

    def _text(self, condition: Condition) -> str:
        return condition_text(self._trace.kb, condition)

    def _condition(self, condition: Condition, attempt: Attempt, depth: int) -> list[Item]:
        return [self._premise(literal, attempt, depth) for literal in dict.fromkeys(literals(condition))]

    def _premise(self, literal: Literal, attempt: Attempt, depth: int) -> Item:
        """A literal's CF as a rule saw it."""
        name = literal.variable
        if name in attempt.circular:
            return Item(f"{literal}: counts as 0, since {name} was still being traced (a cycle)")
        if name != attempt.rule.conclusion.variable:
            return self._literal(literal, depth)
        head = f"{self._text(literal)}: CF {figure(self._trace.certainty(literal, attempt))} from the earlier rules"
        values = [value for value in sorted(literal.subject) if (name, value) not in self._opened]
        if depth > DEEPEST:
            return Item(head)
        earlier = ([own for own in self._trace.attempts(name, [v]) if own.stage < attempt.stage] for v in values)
        return Item(head, [step for attempts in earlier for step in self._running(attempts, depth)])

    def _arithmetic(self, attempt: Attempt, before: float) -> list[str]:
        rule = attempt.rule
        threshold = f"{self._trace.kb.cf_threshold:g}"
        condition = figure(attempt.condition)
        if attempt.outcome is RuleOutcome.BELOW_THRESHOLD:
            return [f"does not fire: its if, at {condition}, is not above {threshold}"]
        if attempt.outcome is RuleOutcome.BLOCKED:
            if labels := overriders(self._trace, attempt):
                return [f"does not fire: it is overridden by {listing(labels)}"]
            return [f"does not fire: its unless is above {threshold}"]
        pick = ""
        if not isinstance(rule.condition, Literal) and rule.condition.parts:
            pick = " (the least, for and)" if isinstance(rule.condition, And) else " (the greatest, for or)"
        strength = figure(signed_strength(rule))
        fires = f"fires: {condition}{pick} × {strength} = {figure(attempt.contribution)}"
        return [fires, _combination(before, attempt)] if before else [fires]

    def _derivation(self, derived: DerivedRule, value: int) -> str:
        """How a derived rule's strength follows from two probabilities."""
        subject = self._trace.kb.variables[derived.conclusion.variable].literal(value)
        before, after = figure(derived.before), figure(derived.after)
        if self._reading == "heckerman":
            formula = "1 - 1 / likelihood ratio" if derived.weight > 0 else "likelihood ratio - 1"
        else:
            formula = f"({after} - {before}) / " + (f"(1 - {before})" if derived.weight > 0 else before)
        strength = figure(signed_strength(derived))
        return f"alone, it moves P({self._text(subject)}) from {before} to {after}: {formula} = {strength}"


def _combination(before: float, attempt: Attempt) -> str:
    """The case of the combining function that applies, with its numbers filled in."""
    if isnan(attempt.total):
        return "so far: +1 has met -1"
    if before * attempt.contribution == -1:
        return f"so far: {figure(attempt.total)}, since a later certainty replaces an earlier one"
    x, y = figure(abs(before)), figure(abs(attempt.contribution))
    if before * attempt.contribution >= 0:
        formula = f"{x} + {y} - {x} × {y}" if before > 0 else f"-{x} - {y} + {x} × {y}"
    else:
        least = figure(min(abs(before), abs(attempt.contribution)))
        formula = f"({x} - {y}) / (1 - {least})" if before > 0 else f"(-{x} + {y}) / (1 - {least})"
    return f"so far: {formula} = {figure(attempt.total)}"
