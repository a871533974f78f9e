"""A rule base and its answers as facts, assumptions and defaults. docs/theory/default.md has the table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, product
from math import prod
from typing import NamedTuple

from dubio.model.answers import Answer
from dubio.model.conditions import NEVER, And, Condition, Literal, Or
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.value_sets import AllBut, ValueSet
from dubio.model.variables import YES
from dubio.reasoners.default.abnormality import EXPECTED, Abnormality, AnsweredKinds
from dubio.reasoners.default.clauses import NO_BIT, TRUE, YES_BIT, YES_OR_NO, Clause, Formula, Lit, disjunction, negate
from dubio.reasoners.default.reiter import Default

HEDGE = 0.2  # a hedged answer is assumed above this certainty
MOST_CLAUSES = 32  # a disjunction that would multiply out to more gets auxiliary variables instead


class OriginKind(Enum):
    """What in a rule base or its answers gave rise to a fact, an assumption or a default."""

    STRICT = "strict"  # a fact: a rule that always holds
    ANSWER = "answer"  # a fact: a certain answer
    HEDGE = "hedge"  # an assumption: a hedged answer's strongest value
    EFFECT = "effect"  # an assumption: a strong cause has its effect
    CAUSE = "cause"  # an assumption: an abnormal finding has a cause
    RULE = "rule"  # a default: a `then` rule
    NORMAL = "normal"  # a default: nothing abnormal is believed without need
    SELECTION = "selection"  # a default: one extension of a part that was solved first is taken


class Origin(NamedTuple):
    """What a fact, an assumption or a default stands for: the values that it speaks of, and its rule if it has one."""

    kind: OriginKind
    variable: str
    values: ValueSet
    rule: Rule | None = None


@dataclass(slots=True)
class AnnotatedTheory:
    """Facts, assumptions and defaults, each with its origin. A fact that defines an auxiliary variable has none."""

    facts: list[tuple[Clause, Origin | None]] = field(default_factory=list)
    assumptions: list[tuple[Clause, Origin]] = field(default_factory=list)
    defaults: list[tuple[Default, Origin]] = field(default_factory=list)


def is_default(rule: Rule) -> bool:
    """Whether the rule becomes a default: it is a `then` rule that is uncertain or has an exception."""
    return not rule.causal and (rule.strength < 1 or rule.unless is not None)


class Translation:
    """Numbers a rule base's variables, and translates each variable's rules when they are first needed."""

    def __init__(self, kb: RuleBase) -> None:
        self.kb = kb
        self.names = list(kb.variables)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        # The domains of the base's variables. Those of auxiliary variables are appended as these are made.
        self.domains = [(1 << len(variable.values)) - 1 for variable in kb.variables.values()]
        # Default logic ignores tables, so a variable that has one depends on no other.
        self.parents = {name: () if variable.table else kb.own_parents[name] for name, variable in kb.variables.items()}
        for name, generals in kb.hierarchy.generals.items():
            self.parents[name] += generals
        self.abnormality = Abnormality(kb)
        self._masks: dict[ValueSet, int] = {}
        self._formulas: dict[tuple[str, ValueSet], Formula] = {}
        self._translated: dict[str, AnnotatedTheory] = {}
        self._causes: dict[str, _Causes] = {}  # of each finding in the hierarchy

    def lit(self, literal: Literal) -> Lit:
        return self.numbers[literal.variable], self.mask(literal.values)

    def formula(self, literal: Literal) -> Formula:
        """The formula of one literal. All the rules that test it share one."""
        key = literal.variable, literal.values
        if key not in self._formulas:
            clause = disjunction([self.lit(literal)], self.domains)
            self._formulas[key] = TRUE if clause is None else (clause,)
        return self._formulas[key]

    def negation(self, lit: Lit) -> Lit:
        return negate(lit, self.domains)

    def mask(self, values: ValueSet) -> int:
        if isinstance(values, AllBut):
            return (1 << values.size) - 1 - self.mask(values.excluded)
        if values not in self._masks:
            self._masks[values] = sum(1 << value for value in values)
        return self._masks[values]

    def answer(self, name: str, answer: Answer) -> tuple[Lit, Origin] | None:
        """The literal that an answer asserts: that one of its strongest values holds. None if it is too weak."""
        strongest = max((certainty for _, certainty in answer.certainties), default=0.0)
        if strongest <= HEDGE:
            return None
        values = frozenset(value for value, certainty in answer.certainties if certainty == strongest)
        origin = Origin(OriginKind.ANSWER if strongest == 1 else OriginKind.HEDGE, name, values)
        return (self.numbers[name], self.mask(values)), origin

    def theory(self, names: Iterable[str]) -> AnnotatedTheory:
        """The facts, assumptions and defaults that conclude about these variables, whatever the answers."""
        joined = AnnotatedTheory()
        for name in names:
            if name not in self._translated:
                self._translated[name] = _VariableTranslator(self).translate(name)
            own = self._translated[name]
            joined.facts += own.facts
            joined.assumptions += own.assumptions
            joined.defaults += own.defaults
        return joined

    def assume_causes(self, theory: AnnotatedTheory, names: Iterable[str], answered: AnsweredKinds) -> None:
        """Adds that each of these findings in the hierarchy has a cause. The answers decide which causes will do."""
        hierarchy = self.kb.hierarchy
        all_sources: set[str] = set()
        for name in names:
            if name not in hierarchy or name in answered.denied or YES not in self.abnormality.needing_cause(name):
                continue
            sources = self.abnormality.sources(name, answered)
            all_sources |= sources
            lits = [lit for source in sources for lit in self._causes_of(source).lits]
            kinds = hierarchy.below(name) & sources  # one that is a hypothesis may hold for no reason
            lits += [(self.numbers[kind], YES_BIT) for kind in kinds if self.kb.variables[kind].hypothesis]
            if (clause := disjunction([(self.numbers[name], NO_BIT), *lits], self.domains)) is not None:
                theory.assumptions.append((clause, Origin(OriginKind.CAUSE, name, frozenset({YES}))))
        theory.facts += [fact for name in sorted(all_sources) for fact in self._causes_of(name).definitions]

    def _causes_of(self, name: str) -> "_Causes":
        if name not in self._causes:
            self._causes[name] = _VariableTranslator(self).causes(name)
        return self._causes[name]


class _Causes(NamedTuple):
    """Literals of which one holds where a finding's own rules allow it, and the facts that define auxiliary ones."""

    lits: list[Lit]
    definitions: list[tuple[Clause, Origin | None]]


class _VariableTranslator:
    """Translates what concludes about one variable. It serves for one call."""

    def __init__(self, translation: Translation) -> None:
        self.theory = AnnotatedTheory()
        self._translation = translation
        self._auxiliary: dict[frozenset[Lit], Lit] = {}  # the literal that stands for each conjunction

    def translate(self, name: str) -> AnnotatedTheory:
        """The variable's theory, but for the assumption that a finding in the hierarchy has a cause."""
        kb = self._translation.kb
        abnormality = self._translation.abnormality
        for rule in kb.rules_for(name):
            if not isinstance(rule, KindRule):  # each link goes with its kind, so that unused kinds can be left out
                self._add_rule(rule)
        variable = kb.variables[name]
        for general in variable.is_a:
            self._add_rule(
                KindRule("is_a", variable.literal(), kb.variables[general].literal(), location=variable.location)
            )
        for value in abnormality.needing_cause(name):
            if value != YES or name not in kb.hierarchy:
                self._assume_a_cause(name, value)
        for values in abnormality.presumed_absent.get(name, ()):
            self._presume_absent(name, values)
        return self.theory

    def causes(self, name: str) -> _Causes:
        """The causes of a yes/no finding, with the literals of each variable merged into one."""
        masks: dict[int, int] = {}
        for variable, mask in self._disjuncts(self._translation.abnormality.own_causes(name, YES)):
            masks[variable] = masks.get(variable, 0) | mask
        return _Causes(list(masks.items()), self.theory.facts)

    def _add_rule(self, rule: Rule) -> None:
        conclusion = self._translation.lit(rule.conclusion)
        about = rule.conclusion.variable, rule.conclusion.values, rule
        if is_default(rule):
            default = Default(self._formula(rule.condition), self._exceptions(rule, conclusion), conclusion)
            self.theory.defaults.append((default, Origin(OriginKind.RULE, *about)))
        elif rule.strength == 1:
            implication = self._either(conclusion, rule.body.negate())
            self.theory.facts += [(clause, Origin(OriginKind.STRICT, *about)) for clause in implication]
        elif rule.strength > EXPECTED:
            self._assume([conclusion, *self._disjuncts(rule.body.negate())], Origin(OriginKind.EFFECT, *about))

    def _exceptions(self, rule: Rule, conclusion: Lit) -> tuple[Formula, ...]:
        """The denial of each of a default's justifications. Those for the rules that override it come last.

        Without `assuming`, the first justification is  conclusion and not unless.
        """
        denial = self._translation.negation(conclusion)
        if (parts := rule.parts_of_unless) is None:
            return (self._either(denial, rule.unless or NEVER),)
        if parts.assuming:
            own = [self._formula(justification.negate()) for justification in parts.assuming]
            own += [] if parts.unless is None else [self._formula(parts.unless)]
        else:
            own = [self._either(denial, parts.unless or NEVER)]
        return (*own, *(self._formula(override.applies) for override in parts.overridden_by))

    def _assume_a_cause(self, name: str, value: int) -> None:
        """Assumes that the value implies one of its causes."""
        translation = self._translation
        causes = self._disjuncts(translation.abnormality.own_causes(name, value))
        absent = translation.negation((translation.numbers[name], 1 << value))
        self._assume([absent, *causes], Origin(OriginKind.CAUSE, name, frozenset({value})))

    def _presume_absent(self, name: str, values: ValueSet) -> None:
        """Adds the default  : not present / not present."""
        present = self._translation.numbers[name], self._translation.mask(values)
        default = Default(prerequisite=(), exceptions=(((present,),),), consequent=self._translation.negation(present))
        self.theory.defaults.append((default, Origin(OriginKind.NORMAL, name, values)))

    def _assume(self, lits: Iterable[Lit], origin: Origin) -> None:
        if (clause := disjunction(lits, self._translation.domains)) is not None:
            self.theory.assumptions.append((clause, origin))

    def _either(self, lit: Lit, condition: Condition) -> Formula:
        """The formula `lit or condition`."""
        if condition is NEVER and 0 < lit[1] < self._translation.domains[lit[0]]:  # most rules have no `unless`
            return ((lit,),)
        return self._conjunction((lit, *clause) for clause in self._formula(condition))

    def _conjunction(self, disjunctions: Iterable[Iterable[Lit]]) -> Formula:
        """The formula that asserts each of the disjunctions, without tautologies or repeats."""
        clauses = (disjunction(lits, self._translation.domains) for lits in disjunctions)
        return tuple(dict.fromkeys(clause for clause in clauses if clause is not None))

    def _formula(self, condition: Condition) -> Formula:
        """The condition in conjunctive normal form."""
        if isinstance(condition, Literal):
            return self._translation.formula(condition)
        formulas = [self._formula(operand) for operand in condition.parts]
        if isinstance(condition, And):
            return tuple(chain.from_iterable(formulas))
        if prod(map(len, formulas)) > MOST_CLAUSES:
            return self._conjunction([self._disjuncts(condition)])
        return self._conjunction(chain.from_iterable(clauses) for clauses in product(*formulas))

    def _disjuncts(self, condition: Condition) -> list[Lit]:
        """Literals whose disjunction is equivalent to the condition."""
        if isinstance(condition, Or):
            return [lit for operand in condition.parts for lit in self._disjuncts(operand)]
        return [self._as_lit(condition)]

    def _as_lit(self, condition: Condition) -> Lit:
        """One literal that is equivalent to the condition."""
        if isinstance(condition, Literal):
            return self._translation.lit(condition)
        if isinstance(condition, Or):
            return self._translation.negation(self._as_lit(condition.negate()))
        conjuncts = frozenset(map(self._as_lit, condition.parts))
        if conjuncts not in self._auxiliary:
            self._auxiliary[conjuncts] = self._define(conjuncts)
        return self._auxiliary[conjuncts]

    def _define(self, conjuncts: frozenset[Lit]) -> Lit:
        """A new variable that holds just where all the conjuncts do. This, Tseitin's encoding, changes no extension."""
        variable = len(self._translation.domains)
        self._translation.domains.append(YES_OR_NO)
        implied_by_all = [(variable, YES_BIT), *map(self._translation.negation, conjuncts)]
        implies_each = [[(variable, NO_BIT), conjunct] for conjunct in sorted(conjuncts)]
        self.theory.facts += [(clause, None) for clause in self._conjunction([implied_by_all, *implies_each])]
        return variable, YES_BIT
