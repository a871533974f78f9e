"""The rules that stand in for causal rules and tables."""

from dataclasses import replace

import pytest
import yaml

from dubio.formats.loading import load
from dubio.model.answers import Answer
from dubio.model.variables import YES
from dubio.reasoners.cf import CertaintyFactors
from dubio.reasoners.cf.trace import trace_answers
from dubio.reasoners.context import Context
from tests.reasoners.cf.helpers import CASES, SURE, compiled, lines


def test_a_derived_rule_shows_its_probabilities():
    shown = lines(compiled(load(CASES / "causes-sneeze.yaml")).explain({"sneezes": SURE}, "cold", YES))
    assert "derived: if sneezes then cold (0.5737)" in shown
    assert any("P(cold) from 0.1 to 0.6163" in line for line in shown)


def test_sampled_probabilities_are_owned_up_to():
    kb = load(CASES / "causes-sneeze.yaml")
    verdict = compiled(kb, method="weighting").verdict({"sneezes": SURE}, ["cold"])
    assert verdict.details == {"exact": False}
    assert "Approximate" in verdict.notes[0]
    assert verdict.beliefs["cold"]["yes"] == pytest.approx(0.5737, abs=0.05)
    assert not compiled(kb).verdict({"sneezes": SURE}, ["cold"]).notes


def test_no_rule_is_derived_about_a_value_too_rare_for_the_samples():
    text = """
    variables:
      cold: {hypothesis: true, prior: 0.2}
      rare: {hypothesis: true, prior: 0.00005}
      cough: {ask: "Cough?", prior: 0.01}
    rules:
      - {if: cold, causes: cough, strength: 0.5}
      - {if: rare, causes: cough, strength: 0.01}
    """
    reasoner = compiled(load(yaml.safe_load(text)), method="weighting")
    beliefs = reasoner.verdict({"cough": SURE}, ["cold", "rare"]).beliefs
    assert beliefs["cold"]["yes"] > 0.8 and beliefs["rare"]["yes"] == 0


def test_no_model_is_compiled_where_no_derived_rule_could_fire():
    context = replace(Context.alone(load(CASES / "causes-sneeze.yaml"), "cf"), shared=None)
    for answers in ({}, {"sneezes": Answer(((YES, 0.2),))}, {"sneezes": SURE, "cold": SURE, "cat": SURE}):
        assert CertaintyFactors(context).verdict(answers, ["allergy"]).beliefs["allergy"]["yes"] == 0


def test_a_trace_beside_a_reasoner_derives_no_rule_again():
    context = Context.alone(load(CASES / "causes-sneeze.yaml"), "cf")
    reasoner, answers = CertaintyFactors(context), {"sneezes": SURE}
    (derivation,) = reasoner.trace(answers).derivations
    assert trace_answers(context, answers).derivations[0] is derivation
