"""Published cases, rounding and clashes, on every engine."""

from dataclasses import replace
from itertools import pairwise

import pytest

from dubio.formats.loading import load
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer, parse_typed_answer
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import YES, Variable
from dubio.reasoners.cf.engines import ENGINES
from tests.reasoners.cf.helpers import CASES, SURE, base, compiled, every_engine, lines, outcome


@pytest.mark.parametrize("name", ["cf-bacteria", "cf-edges", "cf-or", "nixon", "causes-sneeze"])
def test_published_cases(name):
    kb = load(CASES / f"{name}.yaml")
    expected = [(case, *pair) for case in kb.cases for pair in case.expect.beliefs.get("cf", {}).items()]
    assert expected
    for case, literal, certainty in expected:
        wanted = pytest.approx(certainty, abs=case.tolerance)
        assert compiled(kb).certainty(case.answers, literal) == wanted
        for engine in ENGINES:
            assert compiled(kb, engine).belief(case.answers, literal) == wanted


@every_engine
def test_strong_rules_never_add_up_to_a_certainty(engine):
    piled = ["{if: a, then: h, strength: 0.9}"] * 400
    against = ["{if: b, then: not h, strength: 0.9}"] * 399
    reasoner = compiled(base(piled + against), engine)
    assert 0.999 < reasoner.verdict({"a": SURE}, ["h"]).beliefs["h"]["yes"] < 1
    assert reasoner.verdict({"a": SURE, "b": SURE}, ["h"]).beliefs["h"]["yes"] == pytest.approx(0.9)
    passed_on = base(["{if: a, then: b, strength: 0.9}"] * 400 + ["{if: b, then: h}", "{if: a, then: not h}"])
    assert compiled(passed_on, engine).verdict({"a": SURE}, ["h"]).beliefs["h"]["yes"] == -1


@every_engine
@pytest.mark.parametrize(
    ("threshold", "rules", "expected"),
    [
        (0.2, ["{then: a, strength: 0.8}", "{then: not a, strength: 0.75}"], 0),
        (0.2, ["{if: b, then: a, strength: 0.8}", "{if: b, then: not a, strength: 0.7499}"], 0.2003),
        (0, ["{if: b, then: a, strength: 0.3}"] * 2 + ["{if: b, then: not a, strength: 0.51}"], 0),
        (0, ["{if: b, then: a, strength: 0.999}"] * 2 + ["{if: b, then: not a, strength: 0.999999}"], 0),
        (1, ["{if: b, then: a}"], 0),
    ],
)
def test_rounding_decides_no_test(engine, threshold, rules, expected):
    kb = replace(base([*rules, "{if: a, then: h}", "{if: not a, then: h}"]), cf_threshold=threshold)
    assert compiled(kb, engine).verdict({"b": SURE}, ["h"]).beliefs["h"]["yes"] == pytest.approx(
        expected, rel=1e-3, abs=0
    )


@every_engine
def test_weights_that_double_at_each_level_never_overflow_into_a_certainty(engine):
    chain = [Variable(f"v{index}") for index in range(1100)]
    rules = [Rule("r", below.literal(), above.literal()) for below, above in pairwise(chain) for _ in range(2)]
    reasoner = compiled(RuleBase({variable.name: variable for variable in chain}, tuple(rules)), engine)
    assert 0.999 < reasoner.verdict({"v0": Answer(((YES, 0.7),))}, ["v1099"]).beliefs["v1099"]["yes"] < 1


@every_engine
def test_a_clash_names_its_rules_and_the_ways_out(engine):
    rules = ["{id: pro, if: a, then: h}", "{id: con, if: b, then: not h}", "{id: mild, if: c, then: h, strength: 0.5}"]
    reasoner, answers = compiled(base(rules, "a b c h"), engine), {"a": SURE, "b": SURE, "c": SURE}
    message, withdraw = outcome(reasoner, answers)
    assert message == "Certainties clash: 'h' is certain by pro and 'not h' is certain by con."
    assert withdraw == [["a"], ["b"]]
    assert "pro: if a then h (1)" in lines(reasoner.explain(answers, "c", YES))
    assert outcome(compiled(base(["{then: h}", "{then: not h}"]), engine), {"a": SURE})[1] == []
    twice = base(["{then: h}", "{if: a or b, then: not h}"])
    assert outcome(compiled(twice, engine), {"a": SURE, "b": SURE})[1] == [["a", "b"]]


@every_engine
@pytest.mark.parametrize(("typed", "expected"), [("39", 0.5), ("38", 0), ("39@0.6, 41@0.3", 0.3), ("41@0.2", 0)])
def test_a_comparison_is_the_or_of_its_bands(engine, typed, expected):
    kb = parse("""
variables: {t: {range: [34, 43]}, h: {}, g: {}}
rules: [{if: t > 38, then: h, strength: 0.5}, {if: t > 40, then: g}]
""")
    answers = {"t": parse_typed_answer(kb.variables["t"], typed)}
    assert compiled(kb, engine).verdict(answers, ["h"]).beliefs["h"]["yes"] == pytest.approx(expected)
