import random
from dataclasses import replace

import numpy as np
import pytest

from dubio import Consultation, load
from dubio.consultation.acting.optional_tests import whole_plan
from dubio.formats.rules.reader import parse
from dubio.report.decision_tree import decision_tree
from dubio.report.decisions import worth_waiting
from dubio.support.graphs import reachable
from tests.consultation.acting.test_decisions import decision_base
from tests.enumeration import Enumeration, holds

PEEK = """
variables:
  ripe: {hypothesis: true, prior: 0.5, ask: "Peek: is it ripe?", cost: 1}
  buy: {decision: true}
utilities:
  - {when: buy and ripe, utility: 10}
  - {when: buy and not ripe, utility: -12}
"""


def best_total(kb, worlds, order, known):
    """The best plan's sum of chance times utility less prices, by trying every test before every decision."""
    if not worlds:
        return 0.0
    if not order:
        return sum(chance * u.amount for world, chance in worlds for u in kb.utilities if holds(u.when, world))

    def totals(name, rest):
        values = range(len(kb.variables[name].values))
        return [best_total(kb, [w for w in worlds if w[0][name] == v], rest, {*known, name}) for v in values]

    below = totals(order[0], order[1:])
    if not kb.variables[order[0]].decision:
        return sum(below)
    later = reachable(kb.children, [name for name in order if kb.variables[name].decision])
    mass = sum(chance for _, chance in worlds)
    tested = [sum(totals(q, order)) - kb.variables[q].cost * mass for q in set(kb.questions) - known - later]
    return max(len(below) * max(below), *tested, -np.inf)


def test_the_best_plan_matches_brute_force():
    paid = 0
    for seed in range(40):
        rng = random.Random(seed)
        kb = decision_base(rng)
        asked = rng.sample(kb.questions, min(2, len(kb.questions)))
        changes = {name: {"cost": rng.choice([0, 0.5, 2])} if name in asked else {"ask": None} for name in kb.questions}
        kb = kb.with_variables(*(replace(kb.variables[name], **own) for name, own in changes.items()))
        table = Enumeration(kb, {}).table
        worlds = [(dict(zip(kb.variables, w, strict=True)), p) for w, p in np.ndenumerate(table) if p]
        first, second = kb.decisions
        plan = Consultation(kb, ["bayes"]).snapshot.plan()
        expected = best_total(kb, worlds, [first, *kb.variables[second].knows, second], set())
        assert whole_plan(plan).tree.value == pytest.approx(expected, abs=1e-8)
        paid += expected > plan.tree.value + 1e-6
    assert paid > 3


def test_a_test_that_pays_is_the_first_branch():
    snapshot = Consultation(parse(PEEK)).snapshot
    summary, outline = decision_tree(snapshot).blocks
    assert summary.text.startswith("The best plan is worth 4.")
    assert [item.text for item in outline.items] == ["■ Test ripe, for 1 → 4", "□ buy: yes → -1", "□ buy: no → 0"]
    assert [item.text for item in outline.items[0].children] == ["○ ripe: yes (50%) → 9", "○ ripe: no (50%) → -1"]
    assert worth_waiting(snapshot.plan(), "buy").endswith("the whole plan is worth 4.")


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        ("cost: 6}", 0),
        ("cost: 1, ask_if: open}\n  open: {prior: 0.5, ask: 'Is the stall open?', cost: 0.5}", 0.5 * 4 - 0.5),
    ],
)
def test_a_dear_test_is_not_taken_and_a_gate_is_paid_for(changes, value):
    plan = Consultation(parse(PEEK.replace("cost: 1}", changes))).snapshot.plan()
    assert whole_plan(plan).tree.value == pytest.approx(value)


def test_what_the_next_decision_knows_is_paid_for():
    plan = Consultation(parse(PEEK.replace("decision: true", "decision: true, knows: [ripe]"))).snapshot.plan()
    assert whole_plan(plan).tree.value == pytest.approx(4)


def test_a_test_that_a_decision_opens_comes_after_it():
    kb = load("wildcatter")
    kb = kb.with_variables(replace(kb.variables["drill"], knows=()))
    assert whole_plan(Consultation(kb).snapshot.plan()).tree.value == pytest.approx(22.5)  # Raiffa's figure
