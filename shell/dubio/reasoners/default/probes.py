"""Finds in which extensions a rule's conditions hold, and in which it is applied, by adding probes to the rule base.

A *probe* is a fresh variable with one rule that concludes it: from a condition, strictly, or from a default's own
prerequisite and with its exceptions. No rule reads a probe, so the other variables' beliefs stay as they are.
"""

from collections.abc import Sequence
from dataclasses import replace

from dubio.model.answers import Answers
from dubio.model.conditions import NEVER, Condition, Literal, any_of, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Exceptions, Rule
from dubio.model.variables import Variable
from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.incremental import IncrementalBeliefs
from dubio.reasoners.default.queries import DroppedAssumption
from dubio.reasoners.default.solvers.protocol import ExtensionSolver
from dubio.reasoners.default.translate import is_default
from dubio.reasoners.rule_outline import by_premise


class RuleProbes:
    """The beliefs of a rule base that has probes for some of its rules, and for every condition within them."""

    def __init__(
        self, kb: RuleBase, answers: Answers, rules: Sequence[Rule], solvers: Sequence[ExtensionSolver]
    ) -> None:
        self._literals: dict[Condition | Rule, Literal] = {}
        self._variables: list[Variable] = []
        self._rules: list[Rule] = []
        for group in by_premise(rules):
            exceptions = group[0].exceptions
            denials = (justification.negate() for justification in exceptions.assuming)
            overrides = (override.applies for override in exceptions.overridden_by)
            for condition in (group[0].body, group[0].condition, exceptions.unless or NEVER, *denials, *overrides):
                self._probe_condition(condition)
            for rule in filter(is_default, group):
                self._add_probe(rule, rule.condition, _with_conclusion_assumed(rule))
        # A prior that the file leaves out is assumed from how rules test the variable, which probes must not change.
        tested = variables_in(*(rule.condition for rule in self._rules))
        pinned = [replace(kb.variables[name], prior=kb.prior(name)) for name in tested if kb.assumed(name)]
        probed = replace(kb.with_variables(*pinned, *self._variables), rules=(*kb.rules, *self._rules))
        self._beliefs = IncrementalBeliefs(probed, solvers)
        self._beliefs.solve(answers)

    def believed(self, condition: Condition) -> Acceptance:
        """In which extensions a condition of the probed rules, or any literal, is believed."""
        return self._beliefs.acceptance(condition if isinstance(condition, Literal) else self._literals[condition])

    def applied(self, rule: Rule) -> Acceptance:
        """In which extensions a probed rule that is a default is applied."""
        return self._beliefs.acceptance(self._literals[rule])

    def dropped(self, rule: Rule) -> DroppedAssumption | None:
        """The rule's assumption that its effect follows, if some extension gives that up."""
        return next((each for each in self._beliefs.dropped_assumptions() if each.origin.rule is rule), None)

    def _probe_condition(self, condition: Condition) -> None:
        if not isinstance(condition, Literal) and condition not in self._literals:
            self._add_probe(condition, condition, None)
            for operand in condition.parts:
                self._probe_condition(operand)

    def _add_probe(self, subject: Condition | Rule, prerequisite: Condition, exceptions: Exceptions | None) -> None:
        probe = Variable(f"\0probe {len(self._variables)}")  # no file can give a variable this name
        self._variables.append(probe)
        self._literals[subject] = probe.literal()
        rule = Rule(probe.name, prerequisite, probe.literal())
        self._rules.append(rule if exceptions is None else rule.with_exceptions(exceptions))


def _with_conclusion_assumed(rule: Rule) -> Exceptions:
    """A default's exceptions, such that they mean the same in a rule with another conclusion."""
    exceptions = rule.exceptions
    if exceptions.assuming:
        return exceptions
    return replace(exceptions, unless=any_of(exceptions.unless or NEVER, rule.conclusion.negate()))
