"""Bases too large to enumerate, with answers known in closed form."""

import math

import numpy as np
import pytest

from dubio.model.answers import Answer
from dubio.model.conditions import ALWAYS, all_of, any_of
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import RowTable, TableRow
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem

IS, IS_NOT = Answer.certain(YES), Answer.certain(NO)


def flags(prefix, count, p):
    return [Variable(f"{prefix}{n}", prior=(p, 1 - p), hypothesis=True) for n in range(count)]


def model(variables, rules=()):
    return ProbabilityModel(RuleBase({variable.name: variable for variable in variables}, tuple(rules)), "exact")


def chance(model, name, answers=None, value=YES):
    return model.given(answers or {}).marginals([name])[name][value]


def binomial(count, p):
    return np.array([math.comb(count, k) * p**k * (1 - p) ** (count - k) for k in range(count + 1)])


def test_an_effect_with_a_hundred_causes_and_preventers():
    causes, others, blocks, cures = (flags(prefix, 100, 0.1) for prefix in "abcd")
    effect = Variable("effect", prior=(0.01, 0.99))
    rules = [
        Rule("r", all_of(cause.literal(), other.literal(NO)), effect.literal(), 0.1, True, unless=block.literal())
        for cause, other, block in zip(causes, others, blocks, strict=True)
    ] + [Rule("p", cure.literal(), effect.literal(NO), 0.05, True) for cure in cures]
    wide = model([*causes, *others, *blocks, *cures, effect], rules)
    miss = 1 - 0.1 * 0.9 * 0.9 * 0.1
    assert chance(wide, "effect") == pytest.approx((1 - 0.99 * miss**100) * 0.995**100)
    expected = 0.1 * (1 - 0.99 * miss**99 * (1 - 0.9 * 0.9 * 0.1)) / (1 - 0.99 * miss**100)
    assert chance(wide, "a0", {"effect": IS}) == pytest.approx(expected)
    scores = wide.given({}).bits(["effect"], wide.kb.hypotheses)
    assert scores.exact.all() and scores.bits[0] > 0


def test_the_likeliest_of_sixty_causes():
    causes, effect = flags("c", 60, 0.01), Variable("effect")
    wide = model(
        [*causes, effect], [Rule("r", c.literal(), effect.literal(), 0.9 - n / 100, True) for n, c in enumerate(causes)]
    )
    values, probability = wide.given({"effect": IS}).most_probable()
    assert [name for name, value in values.items() if value == YES] == ["c0"]
    assert probability == pytest.approx(
        0.009 * 0.99**59 / (1 - math.prod(1 - (0.9 - n / 100) / 100 for n in range(60)))
    )


def test_a_many_valued_effect_with_a_hundred_rival_causes():
    causes, effect = flags("c", 100, 0.05), Variable("effect", ("a", "b", "none"), prior=(0, 0, 1))
    rules = [Rule("r", cause.literal(), effect.literal(n % 2), 0.4, True) for n, cause in enumerate(causes)]
    a, b = 0.6 ** np.indices((51, 51))
    expected = binomial(50, 0.05) @ ((1 - a) * b / (a + b - a * b)) @ binomial(50, 0.05)
    assert chance(model([*causes, effect], rules), "effect") == pytest.approx(expected)


def test_a_condition_on_a_hundred_variables():
    causes, effect = flags("c", 100, 0.01), Variable("effect")
    condition = any_of(*(cause.literal() for cause in causes))
    wide = model([*causes, effect], [Rule("r", condition, effect.literal(), 0.5)])
    assert chance(wide, "effect") == pytest.approx(0.5 * (1 - 0.99**100))
    assert wide.given({"effect": IS_NOT}).probability(condition) == pytest.approx((1 - 0.99**100) / (1 + 0.99**100))


def test_a_table_over_fifty_parents():
    causes = flags("c", 50, 0.05)
    rows = [TableRow(cause.literal(), (n / 50, 1 - n / 50)) for n, cause in enumerate(causes)] + [
        TableRow(ALWAYS, (0.5, 0.5))
    ]
    expected = sum(0.95**n * 0.05 * n / 50 for n in range(50)) + 0.95**50 * 0.5
    assert chance(model([*causes, Variable("x", table=RowTable(tuple(rows)))]), "x") == pytest.approx(expected)


@pytest.mark.parametrize("hidden", [False, True])
def test_hundreds_of_unlikely_answers_that_cancel_out(hidden):
    """Each half alone makes one value 10^900 times likelier than the other."""
    root = Variable("root", prior=(0.3, 0.7))
    copies = [Variable("left"), Variable("right")] if hidden else [root, root]
    rules = [Rule("r", root.literal(), copy.literal()) for copy in copies if hidden]
    findings = [
        Variable(
            f"f{n}",
            table=RowTable((TableRow(copies[n % 2].literal(n % 2), (0.1, 0.9)), TableRow(ALWAYS, (1e-4, 0.9999)))),
        )
        for n in range(600)
    ]
    posterior = model([root, *copies, *findings], rules).given({finding.name: IS for finding in findings})
    assert posterior.marginals(["root"])["root"] == pytest.approx([0.3, 0.7])
    assert posterior.log_evidence == pytest.approx(300 * math.log(1e-5))


def test_a_chain_far_deeper_than_the_stack():
    links = [Variable("x0", prior=(0.5, 0.5))] + [Variable(f"x{n}") for n in range(1, 2000)]
    rules = [Rule("r", links[n - 1].literal(), links[n].literal(), 0.999, True) for n in range(1, 2000)]
    chain, through = model(links, rules), 0.999**1999
    assert chance(chain, "x0", {"x1999": IS_NOT}) == pytest.approx((1 - through) / (2 - through))
    values, probability = chain.given({"x1999": IS}).most_probable()
    assert set(values.values()) == {YES} and probability == pytest.approx(1)


def test_independent_questions_tell_exactly_nothing():
    a, b, c = Variable("a", prior=(0.37, 0.63)), Variable("b", prior=(0.11, 0.89)), Variable("c")
    both = model([a, b, c], [Rule("r", cause.literal(), c.literal(), 0.7, True) for cause in (a, b)])
    assert both.given({}).bits(["b"], ["a"]).bits.tolist() == [0]


def test_a_cycle_is_named_in_the_direction_of_its_rules():
    a, b, c = flags("x", 3, 0.1)
    cyclic = model([a, b, c], [Rule("r", x.literal().negate(), y.literal()) for x, y in [(a, b), (b, c), (c, a)]])
    with pytest.raises(Problem, match="x0 → x1"):
        cyclic.given({}).marginals(["x0"])


def test_exact_inference_that_would_not_fit_is_refused():
    causes, effect = flags("c", 80, 0.3), Variable("effect", prior=(0.5, 0.5))
    rules = [Rule("r", cause.literal(), effect.literal(n % 2), 0.1 + n / 100) for n, cause in enumerate(causes)]
    wide = model([*causes, effect], rules)
    with pytest.raises(Problem, match="too long"):
        chance(wide, "effect")
    answers = {cause.name: IS_NOT for cause in causes[1:]}
    assert chance(wide, "effect", answers) == pytest.approx(0.5 + 0.3 * 0.05)
    with pytest.raises(Problem, match="fewer variables"):
        wide.given({}).most_probable()
