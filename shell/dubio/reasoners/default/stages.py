"""Rules that read their own variable, for default logic: each stage but the last concludes about a variable of its own.

Read plainly, `heavy : medium / medium` could never be applied, since its prerequisite denies its justification. So it
reads the stage before, and a default carries that stage's conclusions over. The two compete as any two defaults do.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from dubio.model.conditions import ALWAYS, Condition, Literal, substitute, variables_in
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import ALMOST_STRICT, Rule
from dubio.model.self_reference import in_stages
from dubio.model.variables import Variable
from dubio.reasoners.default.abnormality import EXPECTED
from dubio.support.names import unused_names


class StagedBase(NamedTuple):
    """A base in which no `if` or `unless` of a `then` rule reads that rule's own variable."""

    kb: RuleBase
    rewritten: Mapping[Rule, Rule]  # what has become of each rule that had to change


def staged_base(kb: RuleBase) -> StagedBase:
    """The base with a variable for each earlier stage, or the very same base if it needs none."""
    variables: list[Variable] = []
    rewritten: dict[Rule, Rule] = {}
    added: list[Rule] = []
    for name, parents in kb.own_parents.items():
        if name in parents and any(map(_revises, kb.own_rules(name))):
            staging = _Staging(kb, name)
            variables += staging.variables[:-1]
            rewritten.update(staging.rewritten())
            added += staging.added()
    if not variables:
        return StagedBase(kb, {})
    rules = (*(rewritten.get(rule, rule) for rule in kb.rules), *added)
    priors = [replace(kb.variables[name], prior=kb.prior(name)) for name in {r.conclusion.variable for r in rewritten}]
    return StagedBase(replace(kb.with_variables(*priors, *variables), rules=rules), rewritten)


def _revises(rule: Rule) -> bool:
    """Whether it is a `then` rule that reads its own variable. An `assuming` keeps Reiter's meaning."""
    tested = variables_in(rule.condition, rule.exceptions.unless or ALWAYS)
    return not rule.causal and rule.conclusion.variable in tested


class _Staging:
    """The stages of one variable. Its causes and kinds go on bearing on the variable itself, which is the last."""

    def __init__(self, kb: RuleBase, name: str) -> None:
        rules = kb.own_rules(name)
        self._kept = [rule for rule in rules if rule.causal or isinstance(rule, KindRule)]
        self._stages = in_stages(list(filter(_revises, rules)))
        self._stages[0] = [rule for rule in rules if not _revises(rule) and rule not in self._kept]
        variable = kb.variables[name]
        names = islice(unused_names(f"{name} stage", kb.variables), len(self._stages) - 1)
        self.variables = [*(Variable(own, variable.values, kb.prior(name)) for own in names), variable]

    def rewritten(self) -> Iterator[tuple[Rule, Rule]]:
        for stage, rules in enumerate(self._stages):
            for rule in rules:
                moved = replace(rule, conclusion=self._at(stage, rule.conclusion))
                if stage:
                    earlier = partial(self._reading, stage - 1)
                    moved = replace(moved, condition=earlier(rule.condition)).with_exceptions_restated(earlier)
                yield rule, moved

    def added(self) -> Iterator[Rule]:
        """Rules by which causes and kinds reach the first stage, and the defaults that carry each stage over."""
        expected = [rule for rule in self._kept if rule.strength > EXPECTED]
        yield from (replace(rule, conclusion=self._at(0, rule.conclusion), causal=False) for rule in expected)
        for stage in range(1, len(self._stages)):
            for conclusion in dict.fromkeys(rule.conclusion for rule in chain(expected, *self._stages[:stage])):
                yield Rule("carried over", self._at(stage - 1, conclusion), self._at(stage, conclusion), ALMOST_STRICT)

    def _reading(self, stage: int, condition: Condition) -> Condition:
        own = self.variables[-1].name
        return substitute(condition, lambda test: self._at(stage, test) if test.variable == own else test)

    def _at(self, stage: int, literal: Literal) -> Literal:
        """The literal, said of the variable as a stage leaves it."""
        if stage == len(self._stages) - 1:
            return literal
        when = f" after stage {stage + 1}"
        return replace(
            literal,
            variable=self.variables[stage].name,
            text=literal.text + when,
            opposite_text=literal.opposite_text + when,
        )
