"""Two-layer noisy-OR bases, and an independent way to solve them."""

import math
from decimal import Decimal, localcontext
from operator import add

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import DenseTable
from dubio.model.variables import Variable

PRESENT, ABSENT = np.eye(2)


def as_base(priors, findings, negated=()):
    """From the diseases' priors, and (leak, causes, strengths) for each finding."""
    diseases = [Variable(f"d{d}", prior=(float(p), 1 - float(p)), hypothesis=True) for d, p in enumerate(priors)]
    tests = [disease.literal(int(d in negated)) for d, disease in enumerate(diseases)]
    variables, rules = list(diseases), []
    for f, (leak, causes, strengths) in enumerate(findings):
        variables.append(Variable(f"f{f}", prior=(float(leak), 1 - float(leak)), ask=f"Finding {f}?"))
        effect = variables[-1].literal()
        rules += [Rule(f"r{f}", tests[d], effect, float(s), True) for d, s in zip(causes, strengths, strict=True)]
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


def as_gated_tables(priors, findings, rng, values=("yes", "no"), on=0):
    """The same network as a file would have it: each finding is a random tree of tables with up to three parents."""

    def distribution(p_on):
        return np.stack([p_on, 1 - p_on] if on == 0 else [1 - p_on, p_on], -1)

    def noisy_or(name, leak, links, ask=None):
        parents, strengths = zip(*links, strict=True)
        states = np.indices([2] * len(links)) == on
        p_on = np.full(states.shape[1:], float(leak))
        for strength, state in zip(strengths, states, strict=True):
            p_on += (1 - p_on) * strength * state
        return Variable(name, values, table=DenseTable(parents, distribution(p_on)), ask=ask)

    variables = [
        Variable(f"d{d}", values, prior=tuple(distribution(np.array(p, float)).tolist()), hypothesis=True)
        for d, p in enumerate(priors)
    ]
    for f, (leak, causes, strengths) in enumerate(findings):
        links = [(f"d{d}", strength) for d, strength in zip(causes, strengths, strict=True)]
        while len(links) > 2:
            joined = [links.pop(rng.randrange(len(links))) for _ in range(rng.randint(2, 3))]
            variables.append(noisy_or(f"g{len(variables)}", 0, joined))
            links.append((variables[-1].name, 1))
        variables.append(noisy_or(f"f{f}", leak, links, f"Finding {f}?"))
    return RuleBase({variable.name: variable for variable in variables}, ())


def as_evidence(present, absent=()):
    return {f"f{f}": PRESENT for f in present} | {f"f{f}": ABSENT for f in absent}


def small_case(rng, diseases=4, findings=5):
    """A base with the awkward numbers, and evidence of every kind on it."""
    priors = rng.choices((0, 1e-6, 0.01, 0.01, 0.2, 0.2, 0.5, 0.9, 1), k=diseases)
    rows = []
    for _ in range(findings):
        causes = rng.choices(range(diseases), k=rng.randint(1, diseases + 1))
        rows.append((rng.choice((0, 0, 1e-5, 0.01, 0.3)), causes, rng.choices((0.1, 0.5, 0.9, 1), k=len(causes))))
    kb = as_base(priors, rows, {d for d in range(diseases) if rng.random() < 0.2})
    likelihoods = [PRESENT, PRESENT, PRESENT, ABSENT, np.array([40, 0.2]), np.array([0.1, 1.3]), np.array([0.5, 0.5])]
    return kb, {name: rng.choice(likelihoods) for name in kb.variables if rng.random() < (0.1, 0.6)[name[0] == "f"]}


def quickscore(priors, findings, present, absent):
    """log P(evidence) and the posteriors, by inclusion and exclusion with 90 digits to lose.

    Each subset of the positives is a cell of an array. A disease's factor spans only the axes of its own findings.
    """

    def exactly(number):
        return Decimal(float(number))

    def along(axis, second):
        return np.array([Decimal(1), second]).reshape([2 if a == axis else 1 for a in range(len(present))])

    with localcontext(prec=90):
        ons = [exactly(p) for p in priors]
        offs = [1 - p for p in ons]
        for place, f in enumerate([*present, *absent]):
            for d, strength in zip(*findings[f][1:], strict=True):
                silent = 1 - exactly(strength)
                ons[d] = ons[d] * (along(place, silent) if place < len(present) else silent)
        factors = {(): math.prod(1 - exactly(findings[f][0]) for f in absent)}  # multiplied out shape by shape
        for factor in [along(a, exactly(findings[f][0]) - 1) for a, f in enumerate(present)] + list(
            map(add, ons, offs)
        ):
            factors[np.shape(factor)] = factors.get(np.shape(factor), 1) * factor
        terms = Decimal(1)
        for axis in range(-1, len(present)):  # by last axis, so that most products are small
            ending = [f for shape, f in factors.items() if max(np.flatnonzero(np.equal(shape, 2)), default=-1) == axis]
            terms = terms * math.prod(sorted(ending, key=np.size))
        sums = {terms.shape: terms}

        def summed_to(shape):
            if shape not in sums:
                axis = shape.index(1)
                sums[shape] = summed_to((*shape[:axis], 2, *shape[axis + 1 :])).sum(axis, keepdims=True)
            return sums[shape]

        total = summed_to((1,) * len(present)).sum()
        shares = [on / (on + off) for on, off in zip(ons, offs, strict=True)]
        joints = [(summed_to(np.shape(share) or (1,) * len(present)) * share).sum() for share in shares]
        return float(total.ln()), np.array([float(joint / total) for joint in joints])
