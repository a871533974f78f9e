"""Rules that read their own variable: their stages, and what each reasoner makes of them."""

import random
from dataclasses import replace

import pytest

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.self_reference import in_stages
from dubio.render.terminal import to_text
from dubio.report.rule import rule_document

EVERY_REASONER = ["bayes", "cf", "default", "naive", "dempster", "fuzzy"]


def base(*rules):
    variables = "{x: {hypothesis: true, values: [a, b, c]}, y: {hypothesis: true}}"
    return parse(f"variables: {variables}\nrules: [{', '.join(f'{{{rule}}}' for rule in rules)}]")


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ("bc ab", ["ab", "bc"]),
        ("ab ba", ["ab ba"]),
        ("ab ba bc cb", ["ab cb", "ba bc"]),
        ("ab bc ca", ["ab bc ca"]),
        ("bc bb ab", ["ab", "bb", "bc"]),
    ],
)
def test_a_rule_waits_for_what_it_reads_but_not_for_its_opposite(links, expected):
    kb = base("then: x is a", *(f"id: {a}{b}, if: x is {a}, then: x is {b}" for a, b in links.split()))
    assert [" ".join(rule.id for rule in stage) for stage in in_stages(kb.rules)] == ["r1", *expected]


@pytest.mark.parametrize(
    ("rules", "name", "bayes", "cf", "default"),
    [
        # Opposites both read the first stage, so nothing echoes. Its probabilities are 0.48 / 0.68 and 0.08 / 0.68.
        (
            ["then: {x is a: 0.8, x is b: 0.4}", "if: x is a, then: {x is b: 0.5}", "if: x is b, then: {x is a: 0.5}"],
            "x", [0.28 / 0.68, 0.28 / 0.68], [0.84, 0.64], ["some", "some"],
        ),
        (["then: {x is a: 0.8}", "if: x is a, then: {x is a: -0.25}"], "x", [0.6, 0], [0.75, 0], ["some", "none"]),
        (["then: {x is a: 0.8}", "unless: x is a, then: {x is b: 0.5}"], "x", [0.8, 0.1], [0.8, 0], ["all", "none"]),
        (["then: {y: 0.6}", "if: y, then: {y: 0.5}"], "y", [0.6], [0.72], ["all"]),
        (["then: {y: 0.6}", "if: y, then: {y: -0.5}"], "y", [0.3], [0.3 / 0.7], ["some"]),
        (["then: y", "if: y, then: not y"], "y", [0], [-1], ["none"]),
        (["unless: y, then: {y: 0.5}"], "y", [0.5], [0.5], ["all"]),
    ],
)  # fmt: skip
def test_the_three_reasoners_run_them_last(rules, name, bayes, cf, default):
    consultation = dubio.Consultation(base(*rules))
    for reasoner, expected in (("bayes", bayes), ("cf", cf), ("default", default)):
        found = list(consultation.beliefs(reasoner)[name].values())[: len(expected)]
        assert found == pytest.approx(expected), reasoner


def test_the_order_of_the_rules_plays_no_part():
    kb = dubio.load("tests/cases/wine.yaml")
    outcomes = []
    for seed in range(3):
        consultation = dubio.Consultation(
            replace(kb, rules=tuple(random.Random(seed).sample(kb.rules, len(kb.rules)))), EVERY_REASONER
        )
        consultation.restore(kb.cases[0].answers)
        beliefs = (consultation.beliefs(reasoner)["wine"]["pinot"] for reasoner in EVERY_REASONER)
        outcomes.append([part for belief in beliefs for part in (belief if isinstance(belief, tuple) else [belief])])
    assert outcomes[1:] == [pytest.approx(outcomes[0])] * 2


def test_a_rule_is_explained_by_what_it_read():
    consultation = dubio.Consultation(base("then: {x is a: 0.8}", "if: x is a, then: {x is b: 0.5}"))
    text = to_text(rule_document(consultation.kb, consultation.snapshot, "r2"))
    assert "applies with probability 80%" in text and "0.8 × 0.5 = 0.4" in text
    assert "x is a after stage 1: believed in all extensions" in text
