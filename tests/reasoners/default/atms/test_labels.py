import random
from itertools import product

from dubio.reasoners.default.atms.labels import ClauseLabels
from dubio.reasoners.default.bitsets import positions
from dubio.reasoners.default.clauses import satisfies
from tests.reasoners.default.brute_force import minimal
from tests.reasoners.default.random_theories import SEEDS, random_subtheory


def follows(worlds, formula):
    return all(satisfies(world, clause) for world in worlds for clause in formula)


def context(theory, worlds, environment):
    """The worlds that an environment leaves; none if it is nogood."""
    first = len(theory.assumptions)
    worlds = [w for w in worlds if follows([w], [theory.assumptions[n] for n in positions(environment) if n < first])]
    defaults = [theory.defaults[n - first] for n in positions(environment) if n >= first]
    for _, default in product(defaults, defaults):
        if follows(worlds, default.prerequisite):
            worlds = [world for world in worlds if satisfies(world, (default.consequent,))]
    return [] if any(follows(worlds, d.prerequisite + each) for d in defaults for each in d.exceptions) else worlds


def test_labels_are_complete_for_reasoning_by_cases():
    for seed in range(SEEDS):
        theory, goals = random_subtheory(random.Random(seed))
        everything = product(*([1 << n for n in positions(domain)] for domain in theory.domains))
        worlds = [world for world in everything if follows([world], theory.facts)]
        contexts = {e: context(theory, worlds, e) for e in range(1 << len(theory.assumptions) + len(theory.defaults))}
        labels = ClauseLabels(theory)
        assert sorted(labels.atms.nogoods) == minimal([e for e, left in contexts.items() if not left]), seed
        for goal in goals:
            expected = minimal([e for e, left in contexts.items() if left and follows(left, [goal])])
            assert sorted(labels.label(goal)) == expected, seed
        assert labels.complete
