"""Seeded random rule bases and subtheories. SEEDS=5000 in the environment makes each test try many more."""

import os
from dataclasses import replace

from dubio.model.conditions import ALWAYS, Literal, all_of, any_of, substitute
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Exceptions, Rule
from dubio.model.variables import Variable
from dubio.reasoners.default.clauses import disjunction, negate
from dubio.reasoners.default.reiter import Default
from dubio.reasoners.default.subtheories import Subtheory
from tests.random_bases import random_base, random_condition, random_literal

SEEDS = int(os.environ.get("SEEDS", "50"))


def hierarchy(rng):
    """Strict rules of two literals, and defaults with exceptions."""
    variables = [Variable(f"v{n}", hypothesis=True) for n in range(8)]

    def literal():
        return random_literal(rng, rng.choice(variables))

    kb = random_base(rng, 8, rng.randint(2, 9), causal=0, tables=0, many_valued=0, cyclic=True)
    strict = [Rule(f"s{n}", literal(), literal()) for n in range(rng.randint(1, 8))]
    return replace(kb, rules=(*strict, *(replace(rule, strength=0.9) for rule in kb.rules)))


def rival_defaults(rng):
    """Defaults of single literals that oppose each other, directly and through strict rules."""
    variables = [Variable(f"v{n}", hypothesis=True) for n in range(6)]

    def literal():
        return random_literal(rng, rng.choice(variables))

    strict = [Rule(f"s{n}", literal(), literal()) for n in range(rng.randint(1, 4))]
    defaults = [
        Rule(f"r{n}", rng.choice((ALWAYS, literal())), literal(), 0.9, unless=rng.choice((None, literal())))
        for n in range(rng.randint(5, 9))
    ]
    return RuleBase({variable.name: variable for variable in variables}, (*strict, *defaults))


def two_layers(rng):
    """Faults that cause findings."""
    faults = [Variable(f"d{n}", hypothesis=True, prior=(0.1, 0.9)) for n in range(5)]
    findings = [Variable(f"f{n}", ask="?") for n in range(4)]
    links = [(fault, finding) for finding in findings for fault in rng.sample(faults, rng.randint(1, 4))]
    strengths = (0.3, 0.3, 0.3, 0.8, 0.8, 1.0)
    rules = [Rule(f"r{n}", a.literal(), b.literal(), rng.choice(strengths), True) for n, (a, b) in enumerate(links)]
    return RuleBase({variable.name: variable for variable in faults + findings}, tuple(rules))


def fed(rng):
    """Faults that cause findings, some through others, and `then` rules that read both and may defeat each other."""
    faults = [Variable(f"d{n}", hypothesis=True, prior=(0.1, 0.9)) for n in range(3)]
    findings = [Variable("f0", ("a", "b", "c"), ask="?"), Variable("f1", ask="?"), Variable("f2", ask="?")]
    above = [Variable(f"h{n}", hypothesis=True) for n in range(2)]

    def literal(variables):
        return random_literal(rng, rng.choice(variables))

    rules = []
    for n in range(rng.randint(3, 8)):
        cause = rng.choice([*faults, *faults, findings[1]]).literal()
        effect = rng.choice(findings)
        value = 0 if effect.yes_no else rng.randrange(3)
        rules.append(Rule(f"c{n}", cause, effect.literal(value), rng.choice((0.3, 0.3, 0.8, 0.8, 0.8, 1.0)), True))
    for n in range(rng.randint(2, 5)):
        condition = rng.choice((all_of, any_of))(
            *(literal(faults + findings + above) for _ in range(rng.randint(1, 2)))
        )
        unless = rng.choice((None, literal(faults + findings), literal(above)))
        rules.append(Rule(f"r{n}", condition, literal(above), 0.9, unless=unless))
    return RuleBase({variable.name: variable for variable in faults + findings + above}, tuple(rules))


def bands(rng):
    """Literals of any set of values, as comparisons are: even of none, or of all."""
    kb = random_base(rng, 5, rng.randint(4, 10), causal=rng.random(), many_valued=0.8, cyclic=rng.random() < 0.3)

    def widen(literal):
        everything = literal.values | literal.others
        values = frozenset(value for value in everything if rng.random() < 0.5)
        return literal if len(everything) == 2 else Literal(literal.variable, values, everything - values)

    rules = (replace(r, condition=substitute(r.condition, widen), conclusion=widen(r.conclusion)) for r in kb.rules)
    return replace(kb, rules=tuple(rules))


def wide_conditions(rng):
    """Conditions that would multiply out to too many clauses, and so get auxiliary variables."""
    kb = random_base(rng, 6, rng.randint(3, 6), causal=0.3, tables=0, many_valued=0, cyclic=True)

    def pair():
        return all_of(*(random_literal(rng, variable) for variable in rng.sample(list(kb.variables.values()), 2)))

    wide = replace(kb.rules[0], condition=any_of(*(pair() for _ in range(7))))
    return replace(kb, rules=(wide, *kb.rules[1:]))


def device(rng):
    """Parts that are known only by what they do when sound, joined by wires of even prior."""
    kinds = [
        {"prior": (0.01, 0.99)},
        {"prior": (0.9, 0.1)},
        {"values": ("ok", "broken"), "prior": (0.99, 0.01)},
        {"values": ("ok", "stuck", "open"), "faults": (1, 2)},
    ]
    wire_kinds = [{"prior": (0.5, 0.5)}, {"values": ("live", "dead")}, {"values": ("low", "mid", "high")}]
    parts = [Variable(f"p{n}", hypothesis=True, **rng.choice(kinds)) for n in range(3)]
    wires = [Variable(f"w{n}", ask="?", **rng.choice(wire_kinds)) for n in range(4)]
    rules = []
    for n, part in enumerate(parts, 1):
        source = rng.choice(wires[:n])
        for value in range(len(source.values)):
            if rng.random() < 0.8:
                output = wires[n].literal(rng.randrange(len(wires[n].values)))
                condition = all_of(sound(part), source.literal(value))
                rules.append(Rule(f"r{len(rules)}", condition, output, causal=True))
    return RuleBase({variable.name: variable for variable in parts + wires}, tuple(rules))


def sound(part):
    return part.literal(1 if part.prior == (0.01, 0.99) else 0)


def device_with_fault_models(rng):
    """A device whose sound behaviour may be unsure, and some of whose faults have effects of their own."""
    kb = device(rng)
    parts = [kb.variables[name] for name in kb.hypotheses]
    wires = [kb.variables[name] for name in kb.questions]
    rules = [replace(rule, strength=rng.choice((1, 1, 0.9, 0.4))) for rule in kb.rules if rng.random() < 0.7]
    for n in range(rng.randint(1, 3)):
        part = rng.choice(parts)
        condition = rng.choice((sound(part), sound(part).negate(), sound(part).negate()))
        rules.append(Rule(f"f{n}", condition, random_literal(rng, rng.choice(wires)), rng.choice((0.4, 0.9, 1)), True))
    return replace(kb, rules=tuple(rules))


def with_kinds(rng, kb, names):
    """Makes each of these yes/no variables a kind of up to two others, so that kinds are shared."""
    names = rng.sample(names, len(names))
    kinds = []
    for place, name in enumerate(names):
        later = names[place + 1 :]
        generals = rng.sample(later, min(len(later), rng.choice((0, 1, 1, 1, 2))))
        kinds.append(replace(kb.variables[name], is_a=tuple(generals)))
    return kb.with_variables(*kinds)


def kinds_anywhere(rng):
    """Any yes/no variable may be in the hierarchy: a hypothesis, or one that any rule reads, concludes or denies."""
    kb = random_base(rng, 7, rng.randint(2, 7), causal=rng.choice((0.3, 0.7, 1)), tables=0, many_valued=0.15)
    return with_kinds(rng, kb, [name for name, v in kb.variables.items() if v.yes_no and rng.random() < 0.85])


def kinds_of_findings(rng):
    """Yes/no faults, perhaps kinds of each other, that cause findings in a hierarchy."""
    faults = [Variable(f"d{n}", hypothesis=True, prior=(0.1, 0.9)) for n in range(3)]
    kb = causing_kinds(rng, faults, [fault.literal() for fault in faults])
    return with_kinds(rng, kb, list(kb.hypotheses)) if rng.random() < 0.3 else kb


def single_fault(rng):
    """One many-valued hypothesis, some of whose values no rule may mention, causes findings in a hierarchy."""
    fault = Variable("fault", tuple("abcde"), hypothesis=True, prior=(0.2,) * 5, faults=rng.choice(((), (0, 1, 2, 3))))
    return causing_kinds(rng, [fault], [fault.literal(value) for value in range(rng.randint(2, 5))])


def causing_kinds(rng, faults, causes):
    priors = (None, (0.01, 0.99), (0.01, 0.99), (0.5, 0.5), (0.7, 0.3))
    findings = [Variable(f"f{n}", ask="?", prior=rng.choice(priors)) for n in range(6)]
    rules = [
        Rule(f"r{n}", rng.choice(causes), rng.choice(findings).literal(), rng.choice((0.3, 0.3, 0.8, 0.8, 1.0)), True)
        for n in range(rng.randint(2, 8))
    ]
    kb = RuleBase({variable.name: variable for variable in faults + findings}, tuple(rules))
    return with_kinds(rng, kb, [finding.name for finding in findings])


def general_defaults(rng):
    """A base of another family, in which some `then` rules have justifications of their own."""
    kb = rng.choice((rival_defaults, hierarchy, fed, bands, FAMILIES["mixed"]))(rng)
    variables = list(kb.variables.values())

    def generalised(rule):
        if rule.causal or rng.random() < 0.6:
            return rule
        assuming = [random_condition(rng, variables, rng.randint(0, 1)) for _ in range(rng.randint(1, 2))]
        assuming[0] = rng.choice((assuming[0], assuming[0], ALWAYS, all_of(assuming[0], rule.conclusion)))
        return rule.with_exceptions(Exceptions(rule.unless, tuple(assuming)))

    return replace(kb, rules=tuple(map(generalised, kb.rules)))


FAMILIES = {
    "kinds anywhere": kinds_anywhere,
    "kinds of findings": kinds_of_findings,
    "single fault": single_fault,
    "device": device,
    "device with fault models": device_with_fault_models,
    "bands": bands,
    "mixed": lambda rng: random_base(rng, 6, rng.randint(4, 12), cyclic=rng.random() < 0.5),
    "causes": lambda rng: random_base(rng, 6, rng.randint(4, 10), causal=1, cyclic=rng.random() < 0.2),
    "then": lambda rng: random_base(rng, 6, rng.randint(6, 18), causal=0, tables=0, cyclic=True),
    "hierarchy": hierarchy,
    "rival defaults": rival_defaults,
    "two layers": two_layers,
    "fed": fed,
    "general defaults": general_defaults,
    "wide conditions": wide_conditions,
}


def random_subtheory(rng, domains=(0b11, 0b11, 0b11, 0b111, 0b1111), facts=5, assumptions=3, defaults=3, general=0):
    """A subtheory that no simplifying has shaped, and a few clauses to ask it about.

    `general` is the share of its defaults whose justifications need not imply their consequent.
    """

    def lit():
        variable = rng.randrange(len(domains))
        return variable, rng.randrange(1, domains[variable])

    def clauses(count, shortest=1, also=()):
        drawn = (disjunction([*also, *(lit() for _ in range(rng.randint(shortest, 3)))], domains) for _ in range(count))
        return tuple(clause for clause in drawn if clause is not None)

    def default():
        consequent = lit()
        exceptions = (clauses(1, 0, [negate(consequent, domains)]),)
        if general and rng.random() < general:
            exceptions = tuple(clauses(rng.randint(1, 2), 0) for _ in range(rng.randint(1, 2)))
        return Default(clauses(rng.randint(0, 1)), exceptions, consequent)

    theory = Subtheory(
        domains=domains,
        defaults=tuple(default() for _ in range(defaults)),
        facts=clauses(facts, 2),
        assumptions=clauses(assumptions),
        needs_case_analysis=frozenset(range(len(domains)) if facts or assumptions else ()),
    )
    return theory, clauses(4)
