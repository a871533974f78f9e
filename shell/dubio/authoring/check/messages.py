"""The code, severity and wording of each kind of finding. A check passes in the facts that it has established."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from dubio.authoring.check.findings import CODES, Finding, Severity, at_rule, at_variable
from dubio.model.conditions import Literal, all_of
from dubio.model.errors import Diagnostic, Location, suggest
from dubio.model.ranges import Range
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import TableRow
from dubio.model.variables import YES, Variable
from dubio.reasoners.probability.loops.refusals import Obstacle
from dubio.support.wording import cycle_text, listing, quoted

MOST_NAMED = 4  # in a list of variables or values


def _cite(rule: Rule, beside: Rule | Variable) -> str:
    """A rule's id, with as much of its place as is needed to find it from the place of the finding."""
    if rule.location is None or beside.location is None:
        return rule.id
    file, line, _ = rule.location
    if file != beside.location.file:
        return f"{rule.id} ({file}:{line})"
    return rule.id if line == beside.location.line else f"{rule.id} (line {line})"


# The file and its comments


def load_error(diagnostic: Diagnostic, source: str) -> Finding:
    return Finding(diagnostic.code, diagnostic.message, diagnostic.location or Location(source), "error")


def reader_note(kb: RuleBase, note: str) -> Finding:
    return Finding("reader-note", note, Location(kb.files[0]) if kb.files else None, "remark")


def ignore_without_code(location: Location) -> Finding:
    return Finding("unknown-code", "this silences nothing; name a code, as in '# dubio: ignore[cycle]'", location)


def ignore_with_unknown_code(code: str, location: Location) -> Finding:
    mend = suggest(code, CODES) or "; copy the code from the finding, but mend an error"
    return Finding("unknown-code", f"'{code}' is no code that can be silenced{mend}", location)


def swallowed_text(kept: str, comment: str, location: Location) -> Finding:
    left = f"just {kept!r}" if kept else "nothing"
    fault = f"YAML takes '{comment}' for a comment, which leaves {left}"
    return Finding("swallowed-text", f"{fault}; quote the text, or put two spaces before a comment", location)


# Circularity

_ONE_WAY = "remove a link, or state each one way only, from cause to effect"


def cycle_without_probabilities(
    variables: Sequence[str], rules: Sequence[Rule], at: Rule | Variable, obstacle: Obstacle
) -> Finding:
    return _cycle(variables, rules, at, f"that {obstacle.value}, so nothing that depends on it has a probability")


def cycle_of_certainties(variables: Sequence[str], rules: Sequence[Rule], at: Rule | Variable) -> Finding:
    return _cycle(variables, rules, at, "so certainty factors depend on the order of the file")


def cycle_both_ways(variables: Sequence[str], rules: Sequence[Rule], at: Rule | Variable) -> Finding:
    return _cycle(variables, rules, at, "so a 'then' rule adds to the evidence that a 'causes' rule already gives")


def _cycle(variables: Sequence[str], rules: Sequence[Rule], at: Rule | Variable, harm: str) -> Finding:
    """Each of the `variables` leads to the next by one of the `rules` or, where those are fewer, by a table."""
    links = list(dict.fromkeys(_cite(rule, at) for rule in rules))
    if len(rules) < len(variables):
        links.append("a table")
    message = f"{cycle_text(variables)} is a cycle, through {listing(links)}, {harm}; {_ONE_WAY}"
    return Finding("cycle", message, at.location, subject=variables[0], group=at.location)


def odd_loop(rules: Sequence[Rule]) -> Finding:
    last = rules[-1]
    names = listing(dict.fromkeys(_cite(rule, last) for rule in rules))
    fault = f"the exceptions of {names} form an odd loop, which can leave default logic no extension"
    return Finding("odd-loop", f"{fault}; remove or reword one of them", last.location, group=last.location)


# Rules that cannot fire


def always_blocked(rule: Rule) -> Finding:
    exceptions = rule.exceptions
    if exceptions.overridden_by:
        overriders = listing((override.label for override in exceptions.overridden_by), "or")
        why = f"it is blocked whenever its 'if' holds; narrow {overriders}, which overrides it, or its own exceptions"
    else:
        key = "assuming" if exceptions.assuming else "unless"
        why = f"its exception, '{rule.unless}', holds whenever its 'if' does; narrow or remove the '{key}'"
    return _never_fires(rule, why)


def outside_range(rule: Rule, literal: Literal, limits: Range) -> Finding:
    why = f"'{literal}' lies outside the range, {limits.low:f} to {limits.high:f}; correct one of them"
    return _never_fires(rule, why)


def self_contradictory(rule: Rule) -> Finding:
    why = f"'{rule.condition}' contradicts itself; correct it (was 'or' meant?), or remove the rule"
    return _never_fires(rule, why)


def excluded_literal(rule: Rule, literal: Literal) -> Finding:
    why = f"the prior and rules of '{literal.variable}' exclude '{literal}'; change them, or give it an 'ask'"
    return _never_fires(rule, why)


def excluded_body(rule: Rule) -> Finding:
    why = f"the rules for its variables never let '{rule.body}' hold; correct it, or remove the rule"
    return _never_fires(rule, why)


def _never_fires(rule: Rule, why: str) -> Finding:
    return at_rule(rule, "never-fires", f"{rule.id} can never fire: {why}")


def dead_row(name: str, row: TableRow) -> Finding:
    message = f"no case gets as far as this row of '{name}' and matches it; move it up, correct it or remove it"
    return Finding("dead-row", message, row.location, subject=name, group=row.location)


def for_no_reasoner(rule: Rule) -> Finding:
    return at_rule(rule, "unknown-reasoner", f"the 'for' of {rule.id} is empty, so no reasoner sees it; name one")


def for_unknown_reasoner(rule: Rule, name: str, installed: Iterable[str]) -> Finding:
    message = f"{rule.id} is for '{name}', and no such reasoner is installed{suggest(name, installed)}"
    return Finding("unknown-reasoner", message, rule.location, subject=rule.id, group=name)


# Redundancy, subsumption and conflict. A `general` rule applies whenever a `specific` one does.


def duplicate_rule(first: Rule, second: Rule) -> Finding:
    if max(first.strength, second.strength) < 1:
        effect = f"'{second.conclusion}' gets {_combined_strength(first, second)}"
    else:
        effect = f"'{second.conclusion}' is concluded twice"
    if first.id == second.id:
        message = f"{first.id} makes the same rule twice, so {effect}; make it say each thing once"
    else:
        message = f"{second.id} repeats {_cite(first, second)}, so {effect}; keep one"
    return at_rule(second, "duplicate-rule", message)


def subsumed_by_strict_rule(general: Rule, specific: Rule) -> Finding:
    why = f"whenever it applies, {_cite(general, specific)} says '{general.conclusion}' with strength 1"
    return at_rule(specific, "subsumed-rule", f"{specific.id} adds nothing: {why}; remove it, or weaken {general.id}")


def subsumed_by_weak_rule(general: Rule, specific: Rule) -> Finding:
    fault = f"whenever {specific.id} applies so does {_cite(general, specific)}"
    effect = f"'{specific.conclusion}' gets {_combined_strength(general, specific)}"
    mend = f"if that is not meant, give {specific.id} 'overrides: {general.id}'"
    return at_rule(specific, "subsumed-rule", f"{fault}, and {effect}; {mend}", "remark")


def _combined_strength(first: Rule, second: Rule) -> str:
    return f"{1 - (1 - first.strength) * (1 - second.strength):.3g} from {first.strength:g} and {second.strength:g}"


def conflict_on_same_condition(first: Rule, second: Rule) -> Finding:
    fault = f"{second.id} concludes '{second.conclusion}' and {_cite(first, second)} '{first.conclusion}'"
    return at_rule(second, "clashing-rules", f"{fault}, on the same condition; correct or remove one")


def overruled(general: Rule, specific: Rule) -> Finding:
    when = f"whenever {specific.id} concludes '{specific.conclusion}'"
    fault = f"{when}, {_cite(general, specific)} says '{general.conclusion}' with strength 1"
    mend = f"give {specific.id} 'overrides: {general.id}', or {general.id} a strength below 1"
    return at_rule(specific, "clashing-rules", f"{fault}; {mend}")


def strict_clash(rule: Rule, others: Sequence[Rule], missing: Sequence[Literal], as_exception: bool = False) -> Finding:
    """`missing` are the conditions that would keep the rule from applying with the others, if any were found."""
    rivals = listing((f"'{other.conclusion}' from {_cite(other, rule)}" for other in others), most=3)
    fault = f"'{rule.conclusion}' from {rule.id} can clash with {rivals}, each of strength 1"
    if not missing:
        mend = "add an 'unless'"
    elif as_exception:
        mend = f"{rule.id} lacks 'unless: {all_of(*missing).negate()}'; add that"
    else:
        mend = f"{rule.id} lacks the condition '{all_of(*missing)}'; add that to its 'if'"
    return at_rule(rule, "clashing-rules", f"{fault}; {mend}, or give one a strength below 1")


# Variables that play no part


def no_hypothesis(kb: RuleBase) -> Finding:
    return Finding("no-hypothesis", "nothing is diagnosed; give the faults 'hypothesis: true'", _first_line(kb))


def no_question(kb: RuleBase) -> Finding:
    return Finding("no-question", "nothing is asked; give what can be observed an 'ask'", _first_line(kb))


def _first_line(kb: RuleBase) -> Location | None:
    return Location(kb.files[0], 1) if kb.files else None


def idle_question(variable: Variable) -> Finding:
    fault = f"no answer to '{variable.name}' can bear on a hypothesis"
    return at_variable(variable, "idle-question", f"{fault}; link it to one by a rule, or remove it")


def unreachable_hypothesis(variable: Variable) -> Finding:
    fault = f"no question bears on '{variable.name}', so it stays at its prior"
    return at_variable(variable, "unreachable-hypothesis", f"{fault}; link it to one by a rule, or remove it")


def unused_conclusion(variable: Variable) -> Finding:
    fault = f"'{variable.name}' is concluded, but not asked, diagnosed or tested"
    return at_variable(variable, "unused-variable", f"{fault}; give it an 'ask' or a use, or remove it", "remark")


def unused_variable(variable: Variable) -> Finding:
    return at_variable(variable, "unused-variable", f"nothing uses '{variable.name}'; use it, or remove it")


# Questions


def impossible_answer(variable: Variable, values: Iterable[str]) -> Finding:
    fault = f"answering {quoted(values, 'or', MOST_NAMED)} to '{variable.name}' will be refused as impossible"
    message = f"{fault}, since its prior is 0 and no rule concludes it; give it a small prior"
    return at_variable(variable, "impossible-answer", message)


def impossible_given(variable: Variable, problem: str) -> Finding:
    fault = f"every consultation would begin by refusing the 'given' answer to '{variable.name}'"
    return at_variable(variable, "impossible-given", f"{fault}; correct it, or the rules and priors. {problem}")


def unsatisfiable_ask_if(variable: Variable) -> Finding:
    message = f"'{variable.name}' has an 'ask_if' that cannot be true, '{variable.ask_if}'; correct it"
    return at_variable(variable, "never-asked", message)


def waits_for_unasked(variable: Variable, unasked: Iterable[str]) -> Finding:
    fault = f"'{variable.name}' waits for {quoted(unasked, most=MOST_NAMED)}, which no question asks"
    return at_variable(variable, "never-asked", f"{fault}; 'ask_if' reads answers only, so test a question there")


def waits_for_itself(variable: Variable, circle: Sequence[str]) -> Finding:
    fault = f"'{variable.name}' waits for itself, in the circle {' → '.join([*circle, circle[0]])}"
    return at_variable(variable, "never-asked", f"{fault}; remove one 'ask_if'")


def duplicate_question(variable: Variable, other: str) -> Finding:
    fault = f"'{variable.name}' is asked in the same words as '{other}'"
    return at_variable(variable, "duplicate-question", f"{fault}; reword one, or make them one variable")


# Hypotheses and priors

_TELL_APART = "add a finding that one has and another lacks, or merge them"


def indistinguishable_hypotheses(first: Variable, names: Iterable[str]) -> Finding:
    fault = f"no question can tell {quoted(names, most=MOST_NAMED)} apart, since they show through the same rules"
    return at_variable(first, "indistinguishable", f"{fault}; {_TELL_APART}")


def indistinguishable_values(variable: Variable, values: Sequence[str]) -> Finding:
    fault = f"no question can tell the values {quoted(values, most=MOST_NAMED)} of '{variable.name}' apart"
    return at_variable(variable, "indistinguishable", f"{fault}; {_TELL_APART}", group=(variable.location, values[0]))


class _Effect(NamedTuple):
    text: str
    severity: Severity


class PriorUse(Enum):
    """What a variable's prior stands for, and so what assuming it does."""

    BASE_RATE = _Effect("as its base rate, which weighs on every diagnosis", "warning")
    EVEN_LEAK = _Effect("when no cause acts, which makes its abnormal values poor evidence", "warning")
    LEAK = _Effect("when no cause acts, which sets how much an answer proves", "remark")
    NO_RULE_FIRES = _Effect("when no rule fires", "remark")
    UNANSWERED = _Effect("until it is answered", "remark")


def assumed_prior(variable: Variable, prior: Sequence[float], use: PriorUse) -> Finding:
    assumed = f"{prior[YES]:g}" if variable.yes_no else "an even one"
    key = "initial" if variable.previous else "prior"
    fault = f"'{variable.previous or variable.name}' has no '{key}', so {assumed} is assumed {use.value.text}"
    return at_variable(variable, "assumed-prior", f"{fault}; give it one", use.value.severity, (use, key, assumed))


# Pitfalls of certainty factors


def below_threshold(rule: Rule, literal: Literal, ceiling: float, threshold: float) -> Finding:
    """`ceiling` is the highest certainty factor that the literal can reach."""
    never = f"{rule.id} never fires under certainty factors"
    if literal.negated and not ceiling:
        fault = f"{never}: '{literal}' must be shown, and no question or rule shows it"
        return at_rule(rule, "not-for-unless", f"{fault}; write 'unless: {literal.negate()}' in its place")
    if not ceiling:
        return at_rule(rule, "below-threshold", f"{never}: no question or rule gives '{literal}'; add one")
    fault = f"{never}: '{literal}' reaches {ceiling:.3g} at most, and must exceed {threshold:g}"
    return at_rule(rule, "below-threshold", f"{fault}; strengthen the rules behind it, or lower 'cf_threshold'")


def shared_premise(first: Rule, second: Rule, premise: str) -> Finding:
    fault = f"{second.id} and {_cite(first, second)} both rest on '{premise}', which is in doubt"
    effect = f"so certainty factors count it twice towards '{second.conclusion}'"
    message = f"{fault}, {effect}; join them with 'or', or give one an 'unless' for the other"
    return at_rule(second, "double-counting", message, "remark", group=second.conclusion)


def correlated_evidence(cause: Variable, questions: Iterable[str]) -> Finding:
    echo = f"{quoted(questions, most=MOST_NAMED)} all echo '{cause.name}'"
    mend = f"ask about '{cause.name}' itself, or trust only the probabilities here"
    message = f"{echo}, and certainty factors count each as fresh evidence; {mend}"
    return at_variable(cause, "double-counting", message, "remark")


def mixed_chain(predictive: Rule, diagnostic: Rule, cause: str, to_known_cause: bool) -> Finding:
    """A warning if the file shows that the second rule concludes another cause of the effect, and else a remark."""
    effect, conclusion = predictive.conclusion.variable, diagnostic.conclusion
    first_step = f"{_cite(predictive, diagnostic)} leads from '{cause}' to its effect '{effect}'"
    chain = f"{first_step}, and {diagnostic.id} from there to"
    if to_known_cause:
        fault = f"{chain} another cause, so '{cause}' counts as evidence for '{conclusion}'"
        mend = f"give {diagnostic.id} 'unless: {predictive.condition}', or use 'causes' only"
        return at_rule(diagnostic, "mixed-chain", f"{fault}; {mend}")
    fault = f"{chain} '{conclusion}', for which '{cause}' thus counts as evidence"
    mend = f"if '{conclusion.variable}' is another cause of '{effect}', turn {diagnostic.id} round and write 'causes'"
    return at_rule(diagnostic, "mixed-chain", f"{fault}; {mend}", "remark")
