"""Reading the `rules` and `utilities` sections."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from dubio.formats.rules import keys
from dubio.formats.rules.conditions import ConditionReader
from dubio.formats.rules.fields import (
    Fields,
    as_float,
    as_fraction,
    as_reasoner_name,
    as_scalar,
    as_text,
    too_large_hint,
)
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.overrides import GroundEntry, named_in_overrides, read_priorities
from dubio.formats.rules.sets import UNBOUND, Binding
from dubio.model.chance_words import is_worded
from dubio.model.conditions import ALWAYS, NEVER, And, Condition, Literal, Or
from dubio.model.overrides import Priorities
from dubio.model.rules import Exceptions, Rule, Utility
from dubio.model.variables import Variable


def with_rule_ids(entries: Iterable[YamlNode]) -> list[tuple[str, YamlNode]]:
    """Each entry under `rules` with its `id`, which if absent is r1, r2 and so on by its place in the list."""
    identified = []
    for position, entry in enumerate(entries, 1):
        given = entry.get("id") if isinstance(entry, YamlMapping) else None
        rule_id = given.text if isinstance(given, YamlScalar) and given.text else f"r{position}"
        identified.append((rule_id, entry))
    return identified


def read_utilities(entries: Iterable[YamlNode], conditions: ConditionReader, errors: ErrorLog) -> Iterator[Utility]:
    """A utility for each entry and each binding of its placeholders, but for bindings that make its `when` false."""
    for entry in entries:
        fields = Fields(entry, keys.UTILITY, errors)
        amount = fields.require("utility", as_float) or 0.0
        for binding in conditions.sets.bindings(fields.get("when", conditions.placeholders) or ()):
            when = fields.get("when", conditions.condition, binding) or ALWAYS
            if not binding or when != NEVER:
                yield Utility(when, amount, entry.location)


class _Body(NamedTuple):
    """A ground rule's `if`, `unless` and `assuming`."""

    condition: Condition
    unless: Condition | None
    assuming: tuple[Condition, ...]


class RuleReader:
    """Makes a rule for each conclusion of each entry, and for each binding of its placeholders."""

    def __init__(self, conditions: ConditionReader, errors: ErrorLog) -> None:
        self._conditions = conditions
        self._errors = errors
        # A large base repeats the same few strengths and conclusions, so each text is read once.
        self._strengths: dict[str, float] = {}
        self._conclusions: dict[tuple[str, bool, bool], Literal] = {}  # by text, `negated` and `causal`
        self._entries: dict[str, YamlNode] = {}  # by id
        self._ranked: dict[str, GroundEntry] = {}  # those that override or are overridden

    def read(self, entries: Sequence[tuple[str, YamlNode]]) -> Iterator[Rule]:
        """The rules of these entries, which come with their ids. `priorities` has what their `overrides` add."""
        seen = self._entries
        ranked_ids = named_in_overrides(entries)
        for rule_id, entry in entries:
            if rule_id in seen:
                message = f"the rule at {seen[rule_id].location} is also called '{rule_id}'; rename one"
                self._errors.add(entry, message, "duplicate-id")
            seen[rule_id] = entry
            fields = Fields(entry, keys.RULE, self._errors)
            if rule_id in ranked_ids:
                self._ranked[rule_id] = GroundEntry(rule_id, entry, fields.each("overrides", as_scalar))
            yield from self._read_entry(rule_id, fields)

    def priorities(self, several_files: bool) -> Priorities | None:
        """The priorities among the rules that have been read. None if there are none, or they are in error."""
        if not self._ranked:
            return None
        names = self._conditions.symbols.variables
        return read_priorities(self._ranked, self._entries, several_files, names, self._errors)

    def _read_entry(self, rule_id: str, fields: Fields) -> Iterator[Rule]:
        fields.get("id", as_text)  # only to report a bad one
        causal = "causes" in fields
        if causal:
            fields.forbid(["then"], "does not go with 'causes'; keep one, or make two rules")
            fields.forbid(["assuming"], "goes only with 'then'; add it to the 'if', or give its opposite as 'unless'")
        only_for = frozenset(fields.each("for", as_reasoner_name)) if "for" in fields else None
        source = fields.text("source")
        placeholders = fields.get("if", self._conditions.placeholders) or []
        varies = bool(placeholders or fields.get("unless", self._conditions.placeholders))
        if "assuming" in fields and any(fields.each("assuming", self._conditions.placeholders)):
            varies = True
        fixed_body = None if varies else self._read_body(fields, UNBOUND)
        for place, head, strength_node in _heads(fields, "causes" if causal else "then"):
            signed_strength = self._read_strength(strength_node) if strength_node else 1.0
            negated = signed_strength < 0
            strength = abs(signed_strength)
            location = place.location
            instances: Iterable[tuple[_Body, Literal, Binding]]
            if fixed_body and (known := self._conclusions.get((head.text, negated, causal))):
                instances = [(fixed_body, known, UNBOUND)]
            elif fixed_body and not self._conditions.sets.members:
                read = self._errors.attempt(self._read_conclusion, head, UNBOUND, negated, causal)
                instances = [(fixed_body, read, UNBOUND)] if read else []
            else:
                instances = self._ground(fields, fixed_body, placeholders, head, negated, causal)
            for (condition, unless, assuming), conclusion, binding in instances:
                rule = Rule(rule_id, condition, conclusion, strength, causal, unless, only_for, source, location)
                if assuming:
                    rule = rule.with_exceptions(Exceptions(unless, assuming))
                if rule_id in self._ranked:
                    self._ranked[rule_id].add(rule, binding)
                yield rule

    def _ground(
        self,
        fields: Fields,
        fixed_body: _Body | None,
        if_placeholders: list[str],
        head: YamlScalar,
        negated: bool,
        causal: bool,
    ) -> Iterator[tuple[_Body, Literal, Binding]]:
        """The body and conclusion for each binding of the placeholders in the `if` and the head, if it can fire.

        `fixed_body` is the body if that has no placeholders. One that stands only in `unless` means "for some member".
        """
        head_placeholders = self._errors.attempt(self._conditions.placeholders, head) or []
        failures = self._errors.failures
        for binding in self._conditions.sets.bindings([*if_placeholders, *head_placeholders]):
            if self._errors.failures > failures:  # the other bindings would only repeat the error
                return
            body = fixed_body or self._read_body(fields, binding)
            if binding and (body.condition == NEVER or body.unless == ALWAYS or NEVER in body.assuming):
                continue
            if conclusion := self._errors.attempt(self._read_conclusion, head, binding, negated, causal):
                yield body, conclusion, binding

    def _read_body(self, fields: Fields, binding: Binding) -> _Body:
        unless = fields.get("unless", self._conditions.condition, binding)
        condition = fields.get("if", self._conditions.condition, binding) or ALWAYS
        assuming = self._read_justifications(fields, binding) if "assuming" in fields else ()
        return _Body(condition, None if unless == NEVER else unless, assuming)

    def _read_justifications(self, fields: Fields, binding: Binding) -> tuple[Condition, ...]:
        """The conditions under `assuming`. A placeholder that stands only there means "for each member"."""

        def for_each_member(node: YamlNode) -> list[Condition]:
            bindings = self._conditions.sets.bindings(self._conditions.placeholders(node), binding)
            return [self._conditions.condition(node, extended) for extended in bindings]

        node = fields.nodes["assuming"]
        if isinstance(node, YamlList) and not node.items:
            self._errors.add(node, "this assumes nothing; give a condition, or write `assuming: always`", "shape")
        return tuple(dict.fromkeys(chain.from_iterable(fields.each("assuming", for_each_member))))

    def _read_strength(self, node: YamlNode) -> float:
        """A bad strength is logged and counts as 1, so that the rest of its rule is still checked."""
        written = node.text if isinstance(node, YamlScalar) else ""
        if written not in self._strengths:
            strength = self._errors.attempt(_as_strength, node)
            if strength is None:
                return 1.0
            self._strengths[written] = strength
        return self._strengths[written]

    def _read_conclusion(self, head: YamlScalar, binding: Binding, negated: bool, causal: bool) -> Literal:
        """The literal that a head states, or its opposite if the strength is negative."""
        literal = self._conditions.condition(head, binding)
        if not isinstance(literal, Literal):
            raise head.error(_one_conclusion_hint(literal, "causes" if causal else "then"), "literal")
        if negated:
            literal = literal.negate()
        variable = self._conditions.symbols.variables[literal.variable]
        if reason := _why_not_concluded(variable, literal, causal):
            raise head.error(f"'{variable.name}' {reason}", "conclusion")
        if not binding:
            self._conclusions[head.text, negated, causal] = literal
        return literal


def _one_conclusion_hint(stated: And | Or, verb: str) -> str:
    """How to write a conjunction or a disjunction that stands where a conclusion should."""
    if not stated.parts or not all(isinstance(part, Literal) for part in stated.parts):
        return "a rule concludes one thing; write `x`, `not x`, `x is v` or `x is not v`"
    if isinstance(stated, And):
        strengths = ", ".join(f"{part}: 1" for part in stated.parts)
        return f"a rule concludes one thing; to conclude each of these, write '{verb}: {{{strengths}}}'"
    *others, last = stated.parts
    denied = And(tuple(part.negate() for part in others))
    return (
        f"a rule concludes one thing; to say that one of these holds, add '{denied}' to the 'if' and write "
        f"'{verb}: {last}'. With strength 1, default logic reads that as '{stated}'"
    )


def _why_not_concluded(variable: Variable, literal: Literal, causal: bool) -> str | None:
    """Why no rule may conclude this literal, in words that follow the variable's name, or None if one may."""
    if variable.table:
        return "has a table, so no rule may conclude it; remove the table or the rule"
    if variable.decision:
        return "is a decision, which is chosen; conclude what follows from it instead"
    if variable.previous:
        return "is past, so no rule may conclude it; remove 'previous'"
    if variable.range and not causal:
        return "is a number, which only 'causes' may conclude; write that in place of 'then'"
    if not literal.values:
        return "has no value that fits this conclusion; correct it, or widen the variable"
    return None


def _heads(fields: Fields, verb: str) -> list[tuple[YamlNode, YamlScalar, YamlNode | None]]:
    """For each conclusion under `then` or `causes`: the node that locates its rule, its own, and its strength's."""
    node = fields.nodes.get(verb)
    if isinstance(node, YamlMapping) and node.pairs:
        fields.forbid(["strength"], "has no effect beside a mapping of strengths; remove it")
        return [(head, head, strength) for head, strength in node.pairs.values()]
    if isinstance(node, YamlScalar):
        return [(fields.node, node, fields.nodes.get("strength"))]
    if isinstance(node, YamlList):
        fields.errors.add(node, "give each conclusion its strength; write {a: 0.8, b: 1}", "shape")
    elif fields.well_formed:
        fields.errors.add(fields.node, "this rule concludes nothing; add 'then' or 'causes'", "missing-key")
    fields.get("strength", _as_strength)  # only to report a bad one
    return []


def _as_strength(node: YamlNode) -> float:
    strength = as_fraction(node)
    if strength == 0 and is_worded(as_text(node)):
        message = "a rule that never fires says nothing; remove it, or conclude the opposite with 'not'"
        raise node.error(message, "strength")
    if strength == 0:
        raise node.error("a strength of 0 says nothing; remove the rule, or give it one", "strength")
    if not -1 <= strength <= 1:
        raise node.error(f"the strength {as_text(node)} is not between -1 and 1; {too_large_hint(node)}", "strength")
    return strength
