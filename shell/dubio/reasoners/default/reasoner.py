"""Default logic behind the reasoner protocol."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dubio.model.answers import Answers
from dubio.model.conditions import Literal, evaluate, literals
from dubio.model.document import Block
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Scale
from dubio.reasoners.context import Context
from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.incremental import IncrementalBeliefs
from dubio.reasoners.default.solvers.protocol import ExtensionSolver
from dubio.reasoners.default.stages import staged_base
from dubio.reasoners.default.tally.component import tally_of
from dubio.reasoners.default.translate import OriginKind
from dubio.reasoners.default.wording import OUT_OF_BUDGET_NOTE, given_up_notes, standing_notes, statement
from dubio.reasoners.protocol import Reasoner, Verdict


@dataclass(frozen=True, slots=True)
class GivenUp:
    """An assumption that some extension drops, since it conflicts with the facts or with other assumptions."""

    kind: OriginKind  # EFFECT was expected and is absent, CAUSE is an unexplained finding, HEDGE a hedged answer
    variable: str
    text: str  # the effect, the finding or the answer, as a condition writes it
    rule: Rule | None  # that led one to expect the effect
    extensions: str  # it is given up in "all" or in "some"


class DefaultLogic(Reasoner):
    """Tells of each value whether it holds in all of the rule base's extensions, in some, or in none.

    Each subtheory goes to the first of the `solvers` that applies to it; by default, to one of Dubio's own.
    The explanations are imported when they are asked for, which keeps the start short.
    """

    title = "Default logic"
    scale = Scale.WORD
    position = 30
    views: ClassVar[Mapping[str, str]] = {
        "extensions": "Extensions: the ways of seeing the case that the defaults allow",
        "lattice": "The ATMS's environments",
    }

    def __init__(self, context: Context, solvers: Sequence[ExtensionSolver] = ()) -> None:
        super().__init__(context)
        self.kb, self._rewritten = staged_base(context.kb)
        self._solvers = solvers
        self._current = IncrementalBeliefs(self.kb, solvers)
        self._standing_notes = standing_notes(self._current.translation)

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        current = self._current
        current.want(tuple(variables))
        current.solve(answers)
        notes = [*given_up_notes(self.kb, current.dropped_assumptions()), *self._standing_notes]
        if current.out_of_budget:
            notes.insert(0, OUT_OF_BUDGET_NOTE)
        if not current.extension_found:
            undecided = {name: dict.fromkeys(own, Acceptance.UNDECIDED.value) for name, own in current.beliefs.items()}
            return Verdict(undecided, notes, details={"extensions": None})
        return Verdict(current.beliefs.copy(), notes, details={"extensions": current.extension_count()})

    def belief(self, answers: Answers, literal: Literal) -> str:
        """`all`, `some`, `none` or `undecided`, for any literal, such as `x is not v` or a comparison."""
        self._current.solve(answers)
        return self._current.acceptance(literal).value

    def beliefs_in(self, answers: Answers, literals: Iterable[Literal]) -> Mapping[Literal, Acceptance]:
        self._current.solve(answers)
        return self._current.acceptances(literals)

    def given_up(self, answers: Answers) -> list[GivenUp]:
        """The assumptions that are dropped in some extension, or in all. Raises `Problem` if there is no extension."""
        self._current.solve(answers)
        return [
            GivenUp(origin.kind, origin.variable, statement(self.kb, origin), origin.rule, "all" if always else "some")
            for origin, always in self._current.dropped_assumptions()
        ]

    def misfits(self, answers: Answers, variable: str) -> Array | None:
        """For each value, the fewest assumptions that must be given up for it to hold: infinite if the facts deny it.

        None unless the variable is a hypothesis of many values whose component is tallied.
        """
        self._current.solve(answers)
        tally = tally_of(self._current.component(variable))
        return tally.misfits.copy() if tally and tally.links.fault.name == variable else None

    def explain(self, answers: Answers, variable: str, value: int) -> Sequence[Block]:
        from dubio.reasoners.default.explain import explain_belief
        from dubio.reasoners.default.failures import explain_failures

        self._current.update(answers)
        if failures := self._current.failures():
            return explain_failures(failures)
        literal = self.kb.variables[variable].literal(value)
        return explain_belief(self._current.component(variable), literal, self._current.acceptance(literal))

    def explain_rule(self, answers: Answers, rules: Sequence[Rule]) -> Sequence[Block]:
        from dubio.reasoners.default.explain_rule import explain_rule

        self._current.solve(answers)  # so that a problem names the file's own rules, and no probe
        kb = self.kb if self._rewritten else self.context.whole_kb
        return explain_rule(kb, answers, [self._rewritten.get(rule, rule) for rule in rules], self._solvers)

    def rules_used(self, answers: Answers, rules: Sequence[Rule]) -> Collection[Rule]:
        """The rules whose `if` is satisfied by the literals that hold in some extension."""
        conditions = {rule: self._rewritten.get(rule, rule).condition for rule in rules}
        words = self.beliefs_in(answers, (test for condition in conditions.values() for test in literals(condition)))
        return [rule for rule in rules if evaluate(conditions[rule], lambda test: words[test].in_some, all, any)]

    def view(self, name: str, answers: Answers, variables: Sequence[str]) -> Sequence[Block]:
        if name == "lattice":
            return self.lattice(answers, variables[0])
        return self.extensions(answers, variables)

    def extensions(self, answers: Answers, variables: Sequence[str]) -> Sequence[Block]:
        """The extensions of each independent subtheory, with what they believe of these variables."""
        from dubio.reasoners.default.explain import explain_extensions
        from dubio.reasoners.default.failures import explain_failures

        self._current.update(answers)
        if failures := self._current.failures():
            return explain_failures(failures)
        return explain_extensions(self._current, variables)

    def lattice(self, answers: Answers, variable: str) -> Sequence[Block]:
        """The ATMS's environments for the variable's subtheory, with the nogoods and the extensions marked."""
        from dubio.reasoners.default.explain import explain_lattice
        from dubio.reasoners.default.failures import explain_failures

        self._current.update(answers)
        if self._current.is_inconsistent(variable):
            return explain_failures(self._current.failures())
        return explain_lattice(self._current.component(variable), variable)
