"""EMYCIN's certainty factors as a reasoner."""

from collections.abc import Collection, Sequence

from dubio.model.answers import Answers
from dubio.model.conditions import Condition
from dubio.model.document import Block, Outline, Paragraph
from dubio.model.rules import Rule
from dubio.reasoners.beliefs import Bounds, Scale
from dubio.reasoners.cf.bounds import certainty_bounds
from dubio.reasoners.cf.compiled import compile_base
from dubio.reasoners.cf.derived import APPROXIMATE, underived_note
from dubio.reasoners.cf.emycin import BackwardChaining
from dubio.reasoners.cf.engines import CertaintyEngine, choose_engine
from dubio.reasoners.cf.evidence import WeightedAnswers
from dubio.reasoners.cf.explain import CertaintyAccount, describe_clash
from dubio.reasoners.cf.explain_rule import rule_items
from dubio.reasoners.cf.trace import Trace
from dubio.reasoners.context import Context
from dubio.reasoners.implied import implying
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner, Verdict

_HECKERMAN = "Derived rules follow Heckerman's reading: their CFs stand for likelihood ratios."


class CertaintyFactors(Reasoner):
    """Beliefs come from the cheapest engine, unless one is given. Explanations always come from backward chaining."""

    title = "Certainty factor"
    scale = Scale.CHANGE
    position = 20

    def __init__(self, context: Context, engine: type[CertaintyEngine] | None = None) -> None:
        super().__init__(context)
        self._base = compile_base(context)
        self._answers = WeightedAnswers(self._base)
        self._engine = (engine or choose_engine(self._base))(self._base, self._answers)
        self._trace: Trace | None = None  # of the latest answers, once it has been asked for

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        self._update(answers)
        if self._engine.has_clash:
            raise self._clash(answers)
        details = {} if self._answers.exact else {"exact": False}
        return Verdict(self._engine.beliefs(variables), self._notes(), details=details)

    def bounds(self, answers: Answers, questions: Collection[str], variables: Sequence[str]) -> Bounds | None:
        self._update(answers)
        return certainty_bounds(self._base, self._answers.answered, questions, variables)

    def trace(self, answers: Answers) -> Trace:
        """Every rule tried, also where there is a clash. Raises `Problem` only if rules cannot be derived."""
        self._update(answers)
        if self._trace is None:
            self._trace = Trace(BackwardChaining(self._base, self._answers, self._base.goals))
        return self._trace

    def certainty(self, answers: Answers, condition: Condition) -> float:
        """The CF of a literal, or of any condition."""
        trace = self.trace(answers)
        if trace.clashes:
            raise self._clash(answers)
        return trace.certainty(condition)

    def explain(self, answers: Answers, variable: str, value: int) -> Sequence[Block]:
        try:
            trace = self.trace(answers)
        except Problem as problem:
            return [Paragraph(str(problem))]
        account = CertaintyAccount(trace, answers, self.context.options.derived)
        if trace.clashes:
            return account.of_clash(trace.clashes[0])
        return [*account.of_belief(variable, value), *map(Paragraph, self._notes())]

    def explain_rule(self, answers: Answers, rules: Sequence[Rule]) -> Sequence[Block]:
        return [Outline(rule_items(self.context.whole_kb, self.trace(answers), answers, rules))]

    def rules_used(self, answers: Answers, rules: Sequence[Rule]) -> Collection[Rule]:
        trace = self.trace(answers)
        names = {rule.conclusion.variable for rule in rules}
        fired = {rule for name in names for rule in trace.fired(name)}
        return [rule for rule in rules if rule in fired]

    def _update(self, answers: Answers) -> None:
        touched = self._answers.update(answers)
        self._engine.update(touched)
        if touched:
            self._trace = None

    def _notes(self) -> list[str]:
        notes = []
        if self.context.options.derived == "heckerman" and self._answers.uses_derived_rules:
            notes.append(_HECKERMAN)
        if not self._answers.exact:
            notes.append(APPROXIMATE)
        if underived := self._answers.underived:
            notes.append(underived_note(self.kb, underived))
        return notes

    def _clash(self, answers: Answers) -> Problem:
        trace = self.trace(answers)
        name = trace.clashes[0]
        grounds = trace.grounds(trace.clashing(name))
        grounds.update(*[implying(self.kb, answers, ground) for ground in grounds & trace.implied.keys()])
        return Problem(describe_clash(trace, name), self._ways_out(answers, grounds))

    def _ways_out(self, answers: Answers, suspects: Collection[str]) -> list[list[str]]:
        """Each suspect whose withdrawal ends the clash, or else one set of answers of which none can be spared."""

        def ends_clash(withdrawn: Collection[str]) -> bool:
            try:
                self._update({name: answer for name, answer in answers.items() if name not in withdrawn})
            except Problem:
                return False
            return not self._engine.has_clash

        names = [name for name in self.kb.variables if name in answers]
        if singles := [[name] for name in names if name in suspects and ends_clash({name})]:
            return singles
        if not ends_clash(answers):
            return []
        # Withdrawing an answer can also start a clash, by lifting an `unless`, so each is put back in turn.
        withdrawn = set(names)
        for name in names:
            if ends_clash(withdrawn - {name}):
                withdrawn.remove(name)
        return [[name for name in names if name in withdrawn]]
