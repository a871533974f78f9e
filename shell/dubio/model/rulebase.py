"""A whole rule base, and each reasoner's view of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dubio.model.answers import Answers
from dubio.model.calibration import Calibration
from dubio.model.cases import Case, Lesson
from dubio.model.conditions import Condition, literals
from dubio.model.errors import InputError, suggest
from dubio.model.hierarchy import Hierarchy, KindRule
from dubio.model.inheritance import Inheritance, is_heritable
from dubio.model.rules import Rule, Utility, read_by
from dubio.model.variables import NO, NONE_OF_THESE, YES, Variable
from dubio.support.graphs import loops, reverse
from dubio.support.names import fold
from dubio.support.wording import listing

CF_THRESHOLD = 0.2  # EMYCIN's: a premise must be more certain than this for its rule to fire
ASSUMED_PRIOR = (0.05, 0.95)  # of a yes/no variable that no rule concludes
ASSUMED_LEAK = 0.001  # of one that rules conclude and that can be asked, so that no answer is impossible


@dataclass(frozen=True, eq=False, repr=False)
class RuleBase:
    """Variables and rules, with all else that a rule file holds. `dataclasses.replace` gives an edited copy."""

    variables: Mapping[str, Variable]  # in file order
    rules: tuple[Rule, ...] = ()
    title: str = ""
    description: str = ""
    cf_threshold: float = CF_THRESHOLD
    utilities: tuple[Utility, ...] = ()
    horizon: int | None = None  # how many steps a plan looks ahead
    broken: Condition | None = None  # the complaint that a repair must end
    cases: tuple[Case, ...] = ()
    lesson: Lesson | None = None
    files: tuple[str, ...] = ()  # what it was read from: the file itself, then its includes
    notes: tuple[str, ...] = ()  # what a reader could not carry over from another format
    lead: str | None = None  # the reasoner that gives the verdict, if the file names one
    given: Answers = field(default_factory=dict)  # the answers that a consultation starts with
    otherwise: str = ""  # what to do when the fault is none that the base knows
    calibration: Calibration | None = None  # how far the probabilities trust the answers; in full if None
    reasoners: tuple[str, ...] = ()  # those to show side by side, if the file names any
    seen_by: str | None = None  # the reasoner whose `view` this is, where that differs from the file's base

    def __repr__(self) -> str:
        return f"<RuleBase {self.title!r}: {len(self.variables)} variables, {len(self.rules)} rules>"

    @cached_property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(name for name, variable in self.variables.items() if variable.hypothesis)

    @cached_property
    def questions(self) -> tuple[str, ...]:
        return tuple(name for name, v in self.variables.items() if v.ask is not None and not v.decision)

    @cached_property
    def many_valued_questions(self) -> tuple[str, ...]:
        return tuple(name for name in self.questions if self.variables[name].many_valued)

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        return tuple(name for name, variable in self.variables.items() if variable.decision)

    @cached_property
    def has_phrases(self) -> bool:
        """Whether a log can answer anything, which it does by the variables' `match` phrases."""
        return any(variable.match for variable in self.variables.values())

    @cached_property
    def temporal(self) -> bool:
        """Whether some rule speaks of the previous step of time."""
        return any(variable.previous for variable in self.variables.values())

    @cached_property
    def only_then_rules(self) -> bool:
        """Whether the base has `then` rules, and no `causes` rule or table."""
        if any(variable.table for variable in self.variables.values()):
            return False
        return bool(self.rules) and not any(rule.causal for rule in self.rules)

    def variable(self, name: str) -> Variable:
        """The variable that a person means by this name, or else by this label or synonym, in any letter case."""
        if name in self.variables:
            return self.variables[name]
        matches = self._folded.get(_loosely(name))
        if matches is None and (meant := self._by_wording.get(fold(name))):
            if len(meant) > 1:
                choices = listing((f"{each} ({self.variables[each].title})" for each in meant), "or")
                raise InputError(f"'{name}' could mean {choices}; give the name")
            matches = meant
        if matches is None or len(matches) != 1:
            labels = (variable.label for variable in self.variables.values() if variable.label)
            hint = suggest(name, matches or self.variables) or suggest(name, labels)
            raise InputError(f"there is no variable '{name}'{hint}")
        return self.variables[matches[0]]

    def label(self, name: str, value: int) -> str:
        """How a row names this value. A diagnosis that reads well without its variable, and unmistakably, does so."""
        variable = self.variables[name]
        if variable.hypothesis and not variable.range:
            reads_well = variable.value_name(value) in variable.value_labels or len(variable.listed) > 8
            if reads_well and self._titles[variable.value_title(value)] == 1:
                return variable.value_title(value)
        return variable.describe(value)

    def rules_for(self, name: str) -> tuple[Rule, ...]:
        """The rules that conclude about a variable. In the view of `bayes`, kinds inherit some of theirs."""
        if self.seen_by == "bayes" and name in self.hierarchy:
            return self._inheritance.rules_for(name)
        return self._rules_by_conclusion.get(name, ())

    @cached_property
    def inherited_rule_count(self) -> int:
        """How many rules `rules_for` adds to `rules` in the view of `bayes`."""
        return self._inheritance.count() if self.hierarchy else 0

    def own_rules(self, name: str) -> tuple[Rule, ...]:
        """Those of `rules` that conclude about a variable, in file order."""
        return self._rules_by_conclusion.get(name, ())

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.variables)

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        """The variables that each one depends on: its `own_parents`, its kinds, and the causes that it inherits."""
        if self.seen_by == "bayes" and self.hierarchy:
            return self._inheritance.parents()
        if self.seen_by or not self.hierarchy:
            return self.own_parents
        parents = self.view("bayes").parents
        if self._has_private_rules:
            return {name: tuple(dict.fromkeys(own + parents[name])) for name, own in self.own_parents.items()}
        return parents

    @cached_property
    def own_parents(self) -> Mapping[str, tuple[str, ...]]:
        """The variables that each one's table or `own_rules` read."""
        return {
            name: v.table.parents if v.table else read_by(self.own_rules(name)) for name, v in self.variables.items()
        }

    @cached_property
    def children(self) -> Mapping[str, tuple[str, ...]]:
        """The variables of which each one is a parent."""
        return {name: tuple(children) for name, children in reverse(self.parents).items()}

    @cached_property
    def looped(self) -> frozenset[str]:
        """The variables that depend on themselves. An answer to one need not block the paths through it."""
        return frozenset(name for loop in loops(self.parents) for name in loop)

    def prior(self, name: str) -> tuple[float, ...]:
        """The distribution when no rule fires: the file's, or else the assumed one."""
        variable = self.variables[name]
        if variable.prior is not None:
            return variable.prior
        if name not in self._assumed_distributions:
            self._assumed_distributions[name] = self._assumed_distribution(name)
        return self._assumed_distributions[name]

    def _assumed_distribution(self, name: str) -> tuple[float, ...]:
        variable = self.variables[name]
        if variable.range is not None:
            return variable.range.prior()
        if NONE_OF_THESE in variable.values and self.only_concluded(name):
            return tuple(float(value == NONE_OF_THESE) for value in variable.values)
        if variable.none_value is not None:
            return variable.with_none_share([1 / len(variable.listed)] * len(variable.listed))
        if not variable.yes_no or variable.decision:
            return (1 / len(variable.values),) * len(variable.values)
        leak = 0.0 if variable.ask is None else ASSUMED_LEAK
        if any(YES in rule.conclusion.values for rule in self.own_rules(name)) or self._follows_by_kind(name):
            return leak, 1 - leak
        if any(rule.causal for rule in self.own_rules(name)):
            return 1 - leak, leak
        if variable.faults:  # what the file calls the fault is the rare value
            return ASSUMED_PRIOR if YES in variable.faults else ASSUMED_PRIOR[::-1]
        return ASSUMED_PRIOR[::-1] if name in self._tested_only_for_no else ASSUMED_PRIOR

    def only_concluded(self, name: str) -> bool:
        """Whether `then` rules give the variable values, and it has neither a prior nor a question."""
        if not self.assumed(name) or self.variables[name].ask is not None:
            return False
        return any(not rule.causal and not rule.conclusion.negated for rule in self.rules_for(name))

    def assumed(self, name: str) -> bool:
        """Whether the variable's prior counts and the file does not give it."""
        variable = self.variables[name]
        return variable.prior is None and variable.table is None and not variable.decision

    @cached_property
    def assumed_priors(self) -> tuple[str, ...]:
        """The variables whose priors are guesses: the file gives none, and it does not follow from the rules.

        It follows where strict rules define a variable that is not asked: unless one fires, their conclusions fail.
        """

        def defined(name: str) -> bool:
            return max(self.prior(name)) == 1 and all(rule.strength == 1 for rule in self.own_rules(name))

        return tuple(name for name in self.variables if self.assumed(name) and not defined(name))

    def view(self, reasoner: str) -> "RuleBase":
        """The base as one reasoner sees it: without the rules that are `for` others, and with rules for `is_a`.

        `bayes` gets one for every `is_a`. The others get those on which a hypothesis or another rule depends.
        """
        if self.seen_by == reasoner or not (self._has_private_rules or self.hierarchy):
            return self
        if reasoner not in self._views:
            rules = [rule for rule in self.rules if rule.only_for is None or reasoner in rule.only_for]
            added = self._kind_rules(reasoner) if self.hierarchy and self.seen_by is None else []
            if not added and len(rules) == len(self.rules):
                return self
            self._views[reasoner] = replace(self, rules=(*rules, *added), seen_by=reasoner)
        return self._views[reasoner]

    def flattened(self, names: Iterable[str]) -> "RuleBase":
        """These variables of a view as a plain base, with all their priors and rules written out, and no `is_a`.

        The names must include their parents.
        """
        variables = {name: replace(self.variables[name], prior=self.prior(name), is_a=()) for name in names}
        return RuleBase(variables, tuple(rule for name in variables for rule in self.rules_for(name)))

    def with_variables(self, *variables: Variable) -> "RuleBase":
        """A copy with these variables added, or in place of their namesakes."""
        return replace(self, variables={**self.variables, **{variable.name: variable for variable in variables}})

    def diagnosing(self, hypotheses: Iterable[str]) -> "RuleBase":
        """A copy with these hypotheses in place of the file's. A calibration holds for the file's alone."""
        chosen = {self.variable(name).name for name in hypotheses}
        differing = chosen.symmetric_difference(self.hypotheses)
        kb = self.with_variables(*(replace(self.variables[name], hypothesis=name in chosen) for name in differing))
        if differing and self.calibration:
            note = f"The calibration is left out: it is for {self.calibration.hypothesis} as the only hypothesis."
            return replace(kb, calibration=None, notes=(*self.notes, note))
        return kb

    def _kind_rules(self, reasoner: str) -> list[KindRule]:
        if reasoner == "bayes":
            return list(self.hierarchy.rules(self.variables))
        return list(self.hierarchy.rules(self._consulted))

    @cached_property
    def _consulted(self) -> set[str]:
        """The hypotheses, and the variables that some rule reads or denies."""
        denied = (rule.conclusion.variable for rule in self.rules if YES not in rule.conclusion.values)
        return {*self.hypotheses, *read_by(self.rules), *denied}

    @cached_property
    def _views(self) -> dict[str, "RuleBase"]:
        return {}

    @cached_property
    def _assumed_distributions(self) -> dict[str, tuple[float, ...]]:
        return {}

    def _follows_by_kind(self, name: str) -> bool:
        """Whether the variable has kinds, or is a kind of something that has a cause."""
        if name not in self.hierarchy:
            return False
        rules_above = (rule for general in self.hierarchy.above(name) for rule in self.own_rules(general))
        return bool(self.hierarchy.kinds[name]) or any(map(is_heritable, rules_above))

    @cached_property
    def _inheritance(self) -> Inheritance:
        return Inheritance(
            self.variables, self.hierarchy, self.own_rules, self.own_parents, lambda name: self.prior(name)[YES]
        )

    @cached_property
    def _titles(self) -> Counter[str]:
        """How many values go by each title."""
        present = [v for v in self.variables.values() if not v.previous]
        named = (v.value_title(value) for v in present for value in range(len(v.values)))
        return Counter(named) + Counter(v.title for v in present if v.yes_no)

    @cached_property
    def _folded(self) -> Mapping[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for name in self.variables:
            folded.setdefault(_loosely(name), []).append(name)
        return folded

    @cached_property
    def _by_wording(self) -> Mapping[str, list[str]]:
        """The variables that go by each folded label or, where it is no label, by each folded synonym."""
        present = [variable for variable in self.variables.values() if not variable.previous]
        labels = reverse({v.name: [fold(v.label)] for v in present if v.label})
        synonyms = reverse({v.name: set(map(fold, v.synonyms)) for v in present})
        return {text: names for by_text in (synonyms, labels) for text, names in by_text.items() if names}

    @cached_property
    def _rules_by_conclusion(self) -> Mapping[str, tuple[Rule, ...]]:
        rules: dict[str, list[Rule]] = {}
        for rule in self.rules:
            rules.setdefault(rule.conclusion.variable, []).append(rule)
        return {name: tuple(found) for name, found in rules.items()}

    @cached_property
    def _has_private_rules(self) -> bool:
        return any(rule.only_for is not None for rule in self.rules)

    @cached_property
    def _tested_only_for_no(self) -> frozenset[str]:
        """The variables that rules test only for being false, as with `not battery_ok`. They are usually true."""
        written = (rule for rule in self.rules if not isinstance(rule, KindRule))
        tests = [literal for rule in written for literal in literals(rule.condition)]
        return frozenset(t.variable for t in tests if NO in t.values) - {t.variable for t in tests if YES in t.values}


def _loosely(name: str) -> str:
    """A name in any letter case, and without the spaces between arguments, as in `married(ann, bob)`."""
    return fold(name).replace(", ", ",")
