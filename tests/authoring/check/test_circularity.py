import random

import numpy as np
import pytest

import dubio
from dubio.authoring.check.checking import check_rule_base
from dubio.formats.rules.reader import parse
from tests.authoring.check.brute_force import subjects
from tests.random_bases import random_base


def test_a_cycle_of_then_rules_is_found_wherever_there_is_one():
    for seed in range(100):
        kb = random_base(random.Random(seed), rules=4, causal=0, tables=0, cyclic=True)
        step = np.array([[parent in kb.parents[name] for name in kb.variables] for parent in kb.variables], int)
        np.fill_diagonal(step, 0)  # a rule that reads its own variable is no cycle
        assert bool(subjects(kb, "cycle")) == np.linalg.matrix_power(step, len(step)).any()


@pytest.mark.parametrize(
    ("back", "harm"),
    [
        ("if: b, causes: a", None),
        ("if: not b, causes: a", "runs through a negation"),
        ("if: b, then: a", "adds to the evidence"),
    ],
)
def test_a_loop_of_causes_is_reported_only_for_the_harm_that_it_does(back, harm):
    kb = parse(f"variables: {{a: {{}}, b: {{}}}}\nrules: [{{if: a, causes: b}}, {{{back}}}]")
    found = [finding.message for finding in check_rule_base(kb) if finding.code == "cycle"]
    assert [harm in message for message in found] == ([True] if harm else [])


def test_the_wine_adviser_has_no_slips():
    assert list(check_rule_base(dubio.load("tests/cases/wine.yaml"))) == []
