"""The whole reasoner, from rules to verdicts, against brute force on seeded random bases."""

import random
from itertools import combinations

import pytest

from dubio.reasoners.context import Context
from dubio.reasoners.default import DefaultLogic
from dubio.reasoners.default.solvers.choose import SOLVERS
from dubio.reasoners.default.solvers.definition import DefinitionSolver
from dubio.reasoners.problem import Problem
from tests.random_bases import random_answers, random_literal
from tests.reasoners.default.brute_force import BruteForce, acceptance
from tests.reasoners.default.capped_solvers import CAPPED_SOLVERS
from tests.reasoners.default.random_theories import FAMILIES, SEEDS

SOLVER_LISTS = {
    "as it comes": (),
    "by the definition": (DefinitionSolver(most_work=20_000), *SOLVERS),
    "past every cap": CAPPED_SOLVERS,
}


def ways_out(worlds):
    found = []
    for size in range(len(worlds.certain) + 1):
        for way in map(set, combinations(worlds.certain, size)):
            rest = [where for name, where in worlds.certain.items() if name not in way]
            if worlds.meet([worlds.strict, *rest]) and not any(other <= way for other in found):
                found.append(way)
    return found


def check(reasoner, answers, rng, counted):
    kb = reasoner.kb
    worlds = BruteForce(kb, answers)
    names = rng.choice((kb.hypotheses, tuple(kb.variables)))
    if not (extensions := worlds.extensions()):
        with pytest.raises(Problem, match="no extension" if worlds.facts else "contradict") as raised:
            reasoner.verdict(answers, names)
        expected = [] if worlds.facts else ways_out(worlds)
        assert sorted(map(sorted, raised.value.withdraw)) == sorted(map(sorted, expected))
        return
    verdict = reasoner.verdict(answers, names)
    assert verdict.beliefs == {
        name: {
            value: acceptance(extensions, worlds.where[name, n]) for n, value in enumerate(kb.variables[name].values)
        }
        for name in names
    }
    assert verdict.details["extensions"] in ([len(extensions)] if counted else [len(extensions), None])
    literal = random_literal(rng, rng.choice(list(kb.variables.values()))).negate()
    assert reasoner.belief(answers, literal) == acceptance(extensions, worlds.holds(literal))
    kept = {(kind, name, rule): [] for (kind, name, _, rule), _ in worlds.assumptions}
    for (kind, name, _, rule), where in worlds.assumptions:
        kept[kind, name, rule].append(acceptance(extensions, where))
    dropped = {(*key, {"none": "all"}.get(w, w)) for key, words in kept.items() for w in words if w != "all"}
    assert {(g.kind.value, g.variable, g.rule, g.extensions) for g in reasoner.given_up(answers)} == dropped


@pytest.mark.parametrize("mode", SOLVER_LISTS)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_run_of_answers_matches_brute_force(family, mode):
    for seed in range(SEEDS):
        rng = random.Random(f"{family} {mode} {seed}")
        kb = FAMILIES[family](rng)
        reasoner = DefaultLogic(Context.alone(kb, "default"), SOLVER_LISTS[mode])
        answers = {}
        for step in range(4):
            more = random_answers(rng, kb, 2 if step % 2 else rng.randint(0, 4))
            answers = more | answers if step % 2 else more
            try:
                check(reasoner, answers, rng, counted=mode != "past every cap")
            except BaseException as error:
                error.add_note("\n".join(map(str, (f"seed {seed}", *kb.rules, answers))))
                raise


@pytest.mark.parametrize("family", FAMILIES)
def test_every_belief_and_every_problem_has_an_account(family):
    for seed in range(SEEDS // 2):
        rng = random.Random(f"{family} {seed}")
        kb = FAMILIES[family](rng)
        reasoner, answers = DefaultLogic(Context.alone(kb, "default")), random_answers(rng, kb)
        name = rng.choice(list(kb.variables))
        worlds = BruteForce(reasoner.kb, answers)
        if extensions := worlds.extensions():
            told = {"all": "holds in all", "some": "holds in some", "none": "holds in no"}
            opening = f"'{kb.variables[name].literal(0)}' {told[acceptance(extensions, worlds.where[name, 0])]}"
        else:
            opening = "There is no extension" if worlds.facts else "The facts contradict"
        assert reasoner.explain(answers, name, 0)[0].text.startswith(opening), seed
        assert reasoner.extensions(answers, kb.hypotheses)
        assert reasoner.lattice(answers, name)
