"""Every engine against exact fractions and against the textbook engine, and the choice between them."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

from dubio.model.answers import Answer
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import YES_NO, Variable
from dubio.reasoners.cf.compiled import compile_base
from dubio.reasoners.cf.engines import ENGINES, TextbookEngine, choose_engine
from dubio.reasoners.cf.vectorised.engine import VectorisedEngine
from dubio.reasoners.context import Context
from tests.emycin import Declines, Emycin
from tests.random_bases import random_answers, random_base, random_condition, random_literal
from tests.reasoners.cf.helpers import compiled, every_engine, outcome


@every_engine
@pytest.mark.parametrize(
    ("shape", "reading", "seeds"),
    [
        ({"size": 8, "rules": 16, "causal": 0, "tables": 0}, "mycin", 50),
        ({"size": 20, "rules": 30, "causal": 0, "tables": 0}, "mycin", 15),
        ({"size": 7, "rules": 14, "causal": 0, "tables": 0, "cyclic": True}, "mycin", 60),
        ({"cyclic": True, "causal": 0.2}, "mycin", 25),
        ({"size": 5}, "mycin", 40),
        ({"size": 5}, "heckerman", 20),
    ],
)
def test_a_changing_consultation_follows_exact_emycin(shape, reading, seeds, engine):
    for seed in (f"{engine.__name__} {number}" for number in range(seeds)):
        rng = random.Random(seed)
        kb = replace(random_base(rng, **shape), cf_threshold=rng.choice((0.2, 0.2, 0, 0.5)))
        kb = replace(kb, variables=dict(rng.sample(list(kb.variables.items()), len(kb.variables))))
        reasoner, answers = compiled(kb, engine, derived=reading), {}
        for _ in range(4):
            answers = {n: a for n, a in answers.items() if rng.random() < 0.7} | random_answers(rng, kb, 2)
            outcome(reasoner, random_answers(rng, kb, 1) | answers, rng.sample(list(kb.variables), 1))
            found = outcome(reasoner, answers)
            assert found == outcome(compiled(kb, engine, derived=reading), dict(reversed(answers.items()))), seed
            try:
                expected = Emycin(kb, answers, reading).known
            except Declines:
                assert isinstance(found, tuple), seed
                for way_out in found[1]:
                    Emycin(kb, {name: a for name, a in answers.items() if name not in way_out}, reading)
                continue
            for name, traced in reasoner.trace(answers).items():
                wanted = pytest.approx([float(certainty) for certainty in expected[name]], abs=1e-9)
                assert list(found.beliefs[name].values()) == wanted, seed
                totals = {attempt.value: attempt.total for attempt in traced.attempts}
                if 1 not in totals.values():
                    assert totals == pytest.approx({value: float(expected[name][value]) for value in totals}), seed


def wide_base(rng, inputs, many_valued, cyclic=False):
    """Three layers of 25 variables, and then two more variables, which may form a cycle."""
    shapes = [[YES_NO, ("a", "b", "c")][rng.random() < many_valued] for _ in range(inputs + 77)]
    variables = [Variable(f"v{index}", values) for index, values in enumerate(shapes)]
    layers = [variables[start:end] for start, end in pairwise((0, *range(inputs, inputs + 76, 25), None))]
    links = list(pairwise(layers))
    if cyclic:
        links.append((layers[-1], layers[-1]))
    rules = [
        Rule("r", random_condition(rng, below), random_literal(rng, variable), rng.choice((0.25, 0.6, 0.8, 0.995)))
        for below, layer in links
        for variable in layer * 4
    ]
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


@pytest.mark.parametrize("many_valued", [0, 0.3])
@pytest.mark.parametrize("cyclic", [False, True])
def test_a_wide_base_gets_arrays_even_if_it_has_a_cycle(many_valued, cyclic):
    rng = random.Random(1)
    kb = wide_base(rng, 4, many_valued, cyclic)
    assert choose_engine(compile_base(Context.alone(kb, "cf"))) is VectorisedEngine
    reasoner, answers = compiled(kb), {}
    for name in ("v0", "v1", "v40", "v2", "v3", "v0"):
        answers[name] = Answer(((rng.randrange(2), rng.choice((1.0, 0.9))),))
        found = outcome(reasoner, answers)
        assert found == outcome(compiled(kb), dict(reversed(answers.items())))
        for variable, expected in Emycin(kb, answers).known.items():
            assert list(found.beliefs[variable].values()) == pytest.approx(list(map(float, expected)), abs=1e-9)


def test_a_deep_chain_gets_no_arrays():
    chain = [Variable(f"v{index}") for index in range(500)]
    rules = [Rule("r", below.literal(), above.literal()) for below, above in pairwise(chain)]
    kb = RuleBase({variable.name: variable for variable in chain}, tuple(rules))
    assert choose_engine(compile_base(Context.alone(kb, "cf"))) is TextbookEngine


@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine is not TextbookEngine])
@pytest.mark.parametrize(
    "shape",
    [
        {"size": 30, "rules": 60, "causal": 0, "tables": 0},
        {"size": 20, "rules": 22, "causal": 0, "tables": 0, "cyclic": True},
        {"size": 7, "rules": 10},
    ],
)
def test_a_fast_engine_agrees_with_the_textbook_one(engine, shape):
    for seed in range(60):
        rng = random.Random(seed)
        kb = random_base(rng, **shape)
        fast, textbook, answers = compiled(kb, engine), compiled(kb, TextbookEngine), {}
        for _ in range(5):
            answers = {n: a for n, a in answers.items() if rng.random() < 0.8} | random_answers(rng, kb, 3)
            names = rng.sample(list(kb.variables), 5)
            found, expected = outcome(fast, answers, names), outcome(textbook, answers, names)
            if isinstance(expected, tuple):
                assert found == expected, seed
                continue
            for name in names:
                assert found.beliefs[name] == pytest.approx(expected.beliefs[name], abs=1e-12), seed
