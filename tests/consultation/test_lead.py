import random
from pathlib import Path

import pytest

import dubio
from dubio.formats.rules.reader import parse
from tests.decision_trees import STYLES, Tree, all_believe, names_only, play

ADVICE = Path(__file__).parent / "advice"
KETTLE = (ADVICE / "kettle.yaml").read_text()
KETTLE_WITH_PRIORS = KETTLE.replace('in?"', 'in?", prior: 0.9').replace('whole?"', 'whole?", prior: 0.9')


@pytest.mark.parametrize(
    ("source", "lead"),
    [
        (ADVICE / "tree.yaml", "cf"),  # only `then` rules, and assumed priors
        (ADVICE / "signs.yaml", "bayes"),  # only `then` rules, but every prior is given
        ("tests/cases/loop-through-negation.yaml", "cf"),  # no probabilities
        ("pitfalls/11-cycle", "bayes"),
        ("car", "bayes"),
        ("umbrella", "bayes"),
    ],
)
def test_who_leads_by_default(source, lead):
    assert dubio.Consultation(dubio.load(source)).conclusion().lead == lead


def test_the_option_overrules_the_file_and_a_named_leader_gets_a_column():
    kb = parse(f"lead: default\n{KETTLE}")
    assert dubio.Consultation(kb).snapshot.lead == "default"
    consultation = dubio.Consultation(kb, ["bayes"], lead="cf")
    assert consultation.snapshot.lead == "cf" and "cf" in consultation.panel.columns
    with pytest.raises(dubio.InputError, match="no reasoner 'fc'"):
        dubio.Consultation(kb, lead="fc")


@pytest.mark.parametrize("text", [KETTLE, KETTLE_WITH_PRIORS])
def test_the_prior_that_stands_in_for_clashing_rules_makes_no_verdict(text):
    by_default, by_bayes = dubio.Consultation(parse(text)), dubio.Consultation(parse(text), lead="bayes")
    for consultation in (by_default, by_bayes):
        consultation.answer("plugged", "no")
    assert by_default.conclusion().headline == "fix: plug-it-in (+1.00)"
    assert by_bayes.conclusion().headline.startswith("No clear answer") and not by_bayes.conclusion().found


@pytest.mark.parametrize("lead", ["cf", "bayes", "default"])
@pytest.mark.parametrize("style", STYLES)
def test_a_decision_tree_ends_at_the_right_leaf(style, lead):
    for seed in range(2):
        rng = random.Random(f"{style} {seed}")
        tree = Tree(rng, style, most_leaves=8)
        consultation = dubio.Consultation(parse(tree.text), lead=lead)
        for leaf in tree.leaves:
            play(consultation, tree, leaf, rng)
            assert names_only(consultation, leaf) and all_believe(consultation, leaf)


def test_a_tree_that_asks_for_what_was_not_concluded_is_led_by_probability():
    kb = parse("""
        variables:
          milk: {ask: "Does it give milk?"}
          flies: {ask: "Does it fly?"}
          mammal: {}
          animal: {hypothesis: true, values: [bat, cow, crow, snake]}
        rules:
          - {if: milk, then: mammal}
          - {if: mammal and flies, then: animal is bat}
          - {if: mammal and not flies, then: animal is cow}
          - {if: not mammal and flies, then: animal is crow}
          - {if: not mammal and not flies, then: animal is snake}
    """)
    consultation = dubio.Consultation(kb)
    while not consultation.conclusion().stop:
        name = consultation.questions()[0].variable
        consultation.answer(name, {"milk": "no", "flies": "yes"}[name])
    assert consultation.conclusion().headline == "animal: crow (100%)"


def test_a_tree_with_an_unknown_answer_does_not_say_that_nothing_fits():
    consultation = dubio.Consultation(dubio.load(ADVICE / "tree.yaml"))
    consultation.restore({"wheels": "yes", "pedals": "unknown"})
    assert consultation.conclusion().headline.startswith("No clear answer") and consultation.conclusion().stop
