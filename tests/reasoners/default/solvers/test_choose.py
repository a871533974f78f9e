"""Each solver against `reiter.py`, on every random subtheory that it accepts."""

import random
import subprocess
import sys
from contextlib import suppress
from functools import cache

import pytest

from dubio.reasoners.context import Context
from dubio.reasoners.default import DefaultLogic, reiter
from dubio.reasoners.default.solvers.choose import SOLVERS
from dubio.reasoners.default.solvers.listing import list_extensions
from dubio.reasoners.default.solvers.solve import solve
from dubio.reasoners.problem import Problem
from tests.random_bases import random_answers
from tests.reasoners.default.capped_solvers import CAPPED_SOLVERS
from tests.reasoners.default.random_theories import FAMILIES, SEEDS, random_subtheory

SHAPES = (
    {},
    {"domains": (0b11,) * 5, "assumptions": 0, "defaults": 5},
    {"facts": 0, "assumptions": 0, "defaults": 6},
    {"general": 0.6},
    {"domains": (0b11,) * 5, "facts": 2, "assumptions": 0, "general": 0.6},
    {"facts": 0, "assumptions": 0, "defaults": 4, "general": 0.6},
)


class Recorder:
    """A solver that keeps what it is asked, and leaves the work to the real ones."""

    def __init__(self):
        self.asked = {}

    def applies(self, theory):
        return True

    def solve(self, theory, queries):
        self.asked[theory, queries] = None
        return solve(theory, queries)


def extensions_by_definition(theory):
    """None if the facts are inconsistent."""
    with suppress(reiter.InconsistentFacts):
        return reiter.pooled_extensions(theory, theory.assumptions)


@cache
def examples():
    """Subtheories with queries and extensions: those that random rule bases give rise to, and some drawn directly."""
    recorder = Recorder()
    for seed in range(SEEDS):
        for family, draw in FAMILIES.items():
            rng = random.Random(f"solvers {family} {seed}")
            kb = draw(rng)
            reasoner = DefaultLogic(Context.alone(kb, "default"), [recorder])
            for _ in range(2):
                with suppress(Problem):
                    reasoner.verdict(random_answers(rng, kb), list(kb.variables))
    # The definition tries every world, and each auxiliary variable doubles their number.
    asked = [(theory, queries) for theory, queries in recorder.asked if len(theory.domains) <= 10]
    for seed in range(SEEDS):
        rng = random.Random(seed)
        for shape in SHAPES:
            theory, clauses = random_subtheory(rng, **shape)
            asked.append((theory, [(clause,) for clause in clauses]))
    return [(theory, queries, extensions_by_definition(theory)) for theory, queries in asked]


def check(solver, counts_may_be_missing):
    accepted = [example for example in examples() if solver.applies(example[0])]
    assert len(accepted) >= SEEDS // 2
    for theory, queries, extensions in accepted:
        if extensions is None:
            with pytest.raises(reiter.InconsistentFacts):
                solver.solve(theory, queries)
            continue
        solution = solver.solve(theory, queries)
        if not (counts_may_be_missing and extensions and solution.extensions is None):
            assert solution.extensions == len(extensions), theory
        if extensions:
            assert solution.acceptances == [reiter.acceptance(query, extensions) for query in queries], theory


@pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: type(solver).__name__)
def test_each_solver_agrees_with_the_definition(solver):
    check(solver, counts_may_be_missing=False)


@pytest.mark.parametrize("solver", CAPPED_SOLVERS, ids=lambda solver: type(solver).__name__)
def test_past_its_caps_a_solver_loses_only_the_count(solver):
    check(solver, counts_may_be_missing=True)


def test_the_listed_extensions_are_those_of_the_definition():
    for theory, _, extensions in examples():
        if extensions is None:
            continue
        listed, complete = list_extensions(theory, limit=100)
        facts = reiter.closure_of_facts(theory)
        generated = {
            facts.adding(
                *(clause for number, clause in enumerate(theory.assumptions) if number not in dropped),
                *((theory.defaults[number].consequent,) for number in applied),
            )
            for dropped, applied in listed
        }
        assert (generated, len(listed), complete) == (extensions, len(extensions), True), theory


def test_a_small_base_is_solved_without_importing_clingo():
    program = (
        "import sys, dubio\n"
        "consultation = dubio.Consultation(dubio.load('nixon'), reasoners=['default'])\n"
        "consultation.answer('quaker', 'yes')\n"
        "consultation.answer('republican', 'yes')\n"
        "print(consultation.verdict('default').details['extensions'], 'clingo' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["2", "False"]
