"""Seeded bases with loops, and two other readings of them: brute force over the coins, and ProbLog."""

import itertools
import math
from dataclasses import replace

import numpy as np

from dubio.model.conditions import ALWAYS, all_of, any_of, evaluate
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable
from tests.enumeration import holds
from tests.random_bases import STRENGTHS, random_condition, random_literal


def supporting_base(rng, size=4, rules=6):
    """Yes/no variables that support each other and themselves at random. Two roots also block and prevent."""
    roots = [Variable(f"r{i}", prior=(p, 1 - p), ask="?") for i, p in enumerate((0.3, 0.6))]
    leaks = [rng.choice((0.0, 0.0, 0.1, 0.4)) for _ in range(size)]
    inner = [Variable(f"v{i}", prior=(p, 1 - p), hypothesis=True, ask="?") for i, p in enumerate(leaks)]

    def test():
        return rng.choice(inner).literal() if rng.random() < 0.8 else random_literal(rng, rng.choice(roots))

    made = [Rule("seed", roots[0].literal(), inner[0].literal(), 0.7)]
    for number in range(rules):
        condition = rng.choice((all_of, any_of))(*(test() for _ in range(rng.choice((1, 1, 2)))))
        unless = random_literal(rng, rng.choice(roots)) if rng.random() < 0.15 else None
        conclusion = rng.choice(inner).literal()
        made.append(Rule(f"r{number}", condition, conclusion, rng.choice(STRENGTHS), rng.random() < 0.5, unless))
    return RuleBase({variable.name: variable for variable in (*roots, *inner)}, tuple(made))


def least_model_joint(kb):
    """The joint distribution of a base of supporting rules, with an axis for each variable."""
    names = list(kb.variables)
    chances = [kb.prior(name)[YES] for name in names] + [rule.strength for rule in kb.rules]
    tosses = [[side for side in ((True, p), (False, 1 - p)) if side[1]] for p in chances]
    joint = np.zeros([2] * len(names))
    for outcome in itertools.product(*tosses):
        coins, weights = zip(*outcome, strict=True)
        world = {name: YES if coin else NO for name, coin in zip(names, coins, strict=False)}
        rules = list(itertools.compress(kb.rules, coins[len(names) :]))
        while new := [r for r in rules if world[r.conclusion.variable] == NO and holds(r.body, world)]:
            world[new[0].conclusion.variable] = YES
        joint[tuple(world.values())] += math.prod(weights)
    return joint


def by_problog(kb, values):
    """P(yes) of each variable, given the values of some."""
    from problog import get_evaluatable
    from problog.program import PrologString

    def goal(condition):
        def atom(test):
            return test.variable if YES in test.values else f"\\+{test.variable}"

        return evaluate(condition, atom, lambda p: f"({', '.join(p) or 'true'})", lambda p: f"({'; '.join(p)})")

    lines = [f"{kb.prior(name)[YES]}::{name}. query({name})." for name in kb.variables]
    lines += [f"{rule.strength}::{rule.conclusion.variable} :- {goal(rule.body)}." for rule in kb.rules]
    lines += [f"evidence({name}, {str(value == YES).lower()})." for name, value in values.items()]
    found = get_evaluatable("ddnnf").create_from(PrologString("\n".join(lines))).evaluate()
    return {str(term): probability for term, probability in found.items()}


def cut_loop(rng, size=3):
    """An acyclic base with clashes, rival values and exceptions; and the same with rules back that can never apply.

    Those need `switch`, whose prior is 0.
    """
    switch = Variable("switch", prior=(0.0, 1.0))
    roots = [Variable("r0", prior=(0.4, 0.6)), Variable("r1", prior=(0.7, 0.3))]
    inner = [Variable(f"v{i}", *rng.choice(_KINDS)) for i in range(size)]

    def supported(variable):
        return variable.literal(YES if variable.yes_no else rng.randrange(3))

    rules = []
    for place, variable in enumerate(inner):
        for _ in range(rng.randint(1, 3)):
            condition = random_condition(rng, roots, 1) if rng.random() < 0.7 else ALWAYS
            unless = random_literal(rng, rng.choice(roots)) if rng.random() < 0.2 else None
            conclusion = random_literal(rng, variable)
            rules.append(Rule("in", condition, conclusion, rng.choice(STRENGTHS), rng.random() < 0.3, unless))
        for source in [inner[place - 1], rng.choice(inner[:place])][: rng.randint(1, 2)] if place else ():
            condition = rng.choice((all_of, all_of, any_of))(supported(source), rng.choice(roots).literal())
            rules.append(Rule("on", condition, supported(variable), rng.choice(STRENGTHS)))
    back = [
        Rule("back", all_of(switch.literal(), supported(inner[-1])), supported(target), rng.choice(STRENGTHS))
        for target in (inner[0], rng.choice(inner[:-1]))
    ]
    acyclic = RuleBase({variable.name: variable for variable in (switch, *roots, *inner)}, tuple(rules))
    return acyclic, replace(acyclic, rules=(*rules, *back))


_KINDS = [
    (("yes", "no"), (0.0, 1.0)),
    (("yes", "no"), (0.2, 0.8)),
    (("a", "b", "c"), (0.5, 0.3, 0.2)),
    (("a", "b", "c", "d"), (0.0, 0.0, 0.0, 1.0)),
]
