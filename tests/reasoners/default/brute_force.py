"""The manual's reading of a rule base, by brute force. It shares no code with the reasoner, not even `reiter.py`.

A formula is the set of worlds in which it holds.
"""

from functools import cache, reduce
from itertools import combinations, product
from math import prod
from operator import and_, or_

from dubio.model.conditions import NEVER, evaluate, literals
from dubio.model.variables import NO, YES


def subsets(items, size):
    return combinations(range(len(items)), size)


@cache
def worlds_with(sizes, column, value):
    """A bit for each world of variables with so many values, which is set where one of them has this value."""
    return int("".join("01"[world[column] == value] for world in product(*map(range, sizes)))[::-1], 2)


class BruteForce:
    """Sets of worlds are bit masks. Each assumption and default starts with a tag of (kind, variable, values, rule)."""

    def __init__(self, kb, answers):
        self.kb = kb
        sizes = tuple(len(variable.values) for variable in kb.variables.values())
        self.everything = (1 << prod(sizes)) - 1
        self.where = {
            (name, value): worlds_with(sizes, column, value)
            for column, (name, variable) in enumerate(kb.variables.items())
            for value in range(len(variable.values))
        }
        self.strict = self.everything
        self.assumptions = []
        self.defaults = []
        self.reported = {name for name, answer in answers.items() if answer.value == YES}
        self.certain = {name: self.where[name, a.value] for name, a in answers.items() if a.value is not None}
        for name, answer in answers.items():
            if answer.value is None and (top := max((c for _, c in answer.certainties), default=0)) > 0.2:
                values = frozenset(v for v, c in answer.certainties if c == top)
                self.assumptions.append((("hedge", name, values, None), self.among(name, values)))
                if values == {YES}:
                    self.reported.add(name)
        self.written = [rule for rule in kb.rules if rule.id != "is_a"]
        for rule in self.written:
            self.add_rule(rule)
        for name, variable in kb.variables.items():
            for general in variable.is_a:
                self.strict &= self.where[name, NO] | self.where[general, YES]
        self.answered_no = {name for name, answer in answers.items() if answer.value == NO}
        self.add_causes()
        self.add_normality()
        self.facts = self.meet([self.strict, *self.certain.values()])

    def meet(self, sets):
        return reduce(and_, sets, self.everything)

    def among(self, name, values):
        return reduce(or_, (self.where[name, value] for value in values), 0)

    def holds(self, condition):
        return evaluate(condition, lambda x: self.among(x.variable, x.values), self.meet, lambda s: reduce(or_, s, 0))

    def abnormal(self, name, values):
        if self.kb.variables[name].faults:
            return set(values) <= set(self.kb.variables[name].faults)
        return round(sum(self.kb.prior(name)[value] for value in values), 9) <= 0.5

    def soundness(self, rule):
        """What a rule of sound behaviour asks of the hypotheses. Empty for any other rule."""
        prior = self.kb.prior(rule.conclusion.variable)
        tests = [x for x in literals(rule.body) if self.kb.variables[x.variable].hypothesis]
        faulty = any(self.abnormal(x.variable, x.values) for x in tests)
        return tests if rule.causal and rule.strength > 0.5 and max(prior) == min(prior) and not faulty else []

    def add_rule(self, rule):
        about = rule.conclusion.variable, rule.conclusion.values, rule
        conclusion = self.holds(rule.conclusion)
        implication = self.everything & ~self.holds(rule.body) | conclusion
        written = rule.exceptions
        if written.assuming:
            justifications = [*map(self.holds, written.assuming), ~self.holds(written.unless or NEVER)]
            self.defaults.append((("rule", *about), self.holds(rule.condition), justifications, conclusion))
        elif rule.strength == 1 and (rule.causal or rule.unless is None):
            self.strict &= implication
        elif not rule.causal:
            justification = conclusion & ~(0 if rule.unless is None else self.holds(rule.unless))
            self.defaults.append((("rule", *about), self.holds(rule.condition), [justification], conclusion))
        elif rule.strength > 0.5:
            self.assumptions.append((("effect", *about), implication))

    def at_or_above(self, name):
        return {name}.union(*map(self.at_or_above, self.kb.variables[name].is_a))

    def at_or_below(self, name, absent=()):
        """Without those at or below a finding that is absent."""
        above = {kind: self.at_or_above(kind) for kind in self.kb.variables}
        return [kind for kind in above if name in above[kind] and above[kind].isdisjoint(absent)]

    def allowing(self, name, value, absent=(), reported=()):
        """The variables whose rules account for a value, and those rules."""
        names = {name}
        if value == YES:
            kinds = self.at_or_below(name, absent)
            names = self.at_or_above(name).union(kinds, *(self.at_or_above(k) for k in kinds if k in reported))
        return names, [r for r in self.written if r.conclusion.variable in names and value in r.conclusion.values]

    def is_caused(self, name, value):
        return any(rule.causal and not self.soundness(rule) for rule in self.allowing(name, value)[1])

    def add_causes(self):
        for (name, value), worlds in self.where.items():
            if self.is_caused(name, value) and self.abnormal(name, [value]) and not self.kb.variables[name].hypothesis:
                names, rules = self.allowing(name, value, self.answered_no, self.reported)
                behaviour = [rule for rule in self.written if rule.conclusion.variable in names]
                sound = self.meet(self.holds(x) for rule in behaviour for x in self.soundness(rule))
                causes = [self.holds(rule.body) for rule in rules]
                kinds = self.at_or_below(name, self.answered_no) if value == YES else []
                causes += [self.where[kind, YES] for kind in kinds if self.kb.variables[kind].hypothesis]
                caused = reduce(or_, causes, self.everything & ~(worlds & sound))
                self.assumptions.append((("cause", name, frozenset({value}), None), caused))

    def add_normality(self):
        causal = [rule for rule in self.kb.rules if rule.causal]
        mentioned = [x for rule in causal for x in (rule.conclusion, *literals(rule.condition))]
        for x in (x for rule in causal for x in literals(rule.body)):
            variable = self.kb.variables[x.variable]
            if variable.hypothesis and (variable.yes_no or variable.faults):
                mentioned += [x, x.negate()]
        mentioned += [x.negate() for rule in causal for x in self.soundness(rule)]
        read = {x.variable for rule in causal if self.soundness(rule) for x in literals(rule.body)}
        inputs = {name for name in read if self.kb.prior(name) == (0.5, 0.5)}
        for name, values in dict.fromkeys((x.variable, x.values) for x in mentioned):
            variable = self.kb.variables[name]
            root = variable.yes_no and name not in inputs and all(rule.conclusion.variable != name for rule in causal)
            root = root and not self.is_caused(name, YES)
            if variable.table is None and (variable.hypothesis or root) and self.abnormal(name, values):
                normal = self.everything & ~self.among(name, values)
                self.defaults.append((("normal", name, values, None), self.everything, [normal], normal))

    def largest(self):
        """Each largest consistent set of assumptions, as the worlds that it leaves."""
        for size in range(len(self.assumptions), -1, -1):
            sets = (
                self.meet([self.facts, *(self.assumptions[n][1] for n in c)]) for c in subsets(self.assumptions, size)
            )
            if found := [worlds for worlds in sets if worlds]:
                return found
        return []

    def closure(self, worlds, defaults):
        """What is left once the defaults have been applied, each after its prerequisite."""
        while True:
            after = self.meet([worlds, *(conclusion for _, needs, _, conclusion in defaults if not worlds & ~needs)])
            if after == worlds:
                return worlds
            worlds = after

    def extensions(self):
        """The fixed points of Reiter's operator."""
        found = set()
        for base in self.largest():
            candidates = {base}
            for *_, conclusion in self.defaults:
                candidates |= {worlds & conclusion for worlds in candidates}
            found |= {e for e in candidates if e and self.closure(base, self.unblocked(e)) == e}
        return found

    def unblocked(self, worlds):
        """The defaults of which each justification holds in one of these worlds."""
        return [default for default in self.defaults if all(worlds & each for each in default[2])]


def acceptance(extensions, worlds):
    held = {not extension & ~worlds for extension in extensions}
    if len(held) == 2:
        return "some"
    return "all" if True in held else "none"


def minimal(environments):
    """Those of the bit masks that contain no other."""
    return sorted(e for e in environments if not any(other != e and not other & ~e for other in environments))
