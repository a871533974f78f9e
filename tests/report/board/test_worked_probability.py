"""The printed arithmetic of *How?* is redone line by line, and held to brute force."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import dubio
from dubio.model.calibration import Calibration
from dubio.model.conditions import all_of
from dubio.report.board.probability import NotDerived, worked_probability
from dubio.report.how import how_document
from tests.calculator import last_figure, printed_lines, redo, rounds_to, unsourced
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base
from tests.reasoners.probability.loops.least_models import least_model_joint, supporting_base
from tests.report.consultations import asking


def snapshot_of(kb, answers):
    consultation = dubio.Consultation(kb)
    consultation.update(answers)
    return consultation.snapshot


def worked_lines(snapshot, name, value=0):
    lines = printed_lines(worked_probability(snapshot, name, value))
    redo(lines)
    return lines


def result_of(lines, literal):
    """The figure on the last line that gives this literal's probability."""
    return last_figure([line for line in lines if re.search(rf"P\({re.escape(str(literal))}( \||\))", line)][-1])


def check_labels(kb, lines):
    """Each line that claims to be P(a | b) in the base is that."""
    prior = Enumeration(kb)
    literals = {str(v.literal(n)): v.literal(n) for v in kb.variables.values() for n in range(len(v.values))}
    for line in lines:
        if (found := re.match(r"P\((.*?)(?: \| (.*?))?\) = ", line)) and "answer" not in found[0]:
            heads, tails = ([literals[text] for text in (side or "").split(", ") if text] for side in found.groups())
            if below := prior.probability(all_of(*tails)):
                assert rounds_to(prior.probability(all_of(*heads, *tails)) / below, last_figure(line)), line


@pytest.mark.parametrize("seed", range(16))
def test_random_bases_are_worked_to_the_brute_force_result(seed):
    rng = random.Random(seed)
    kb = random_base(rng, size=5, rules=7)
    while not (truth := Enumeration(kb, answers := random_answers(rng, kb, rng.randint(0, 3)))).possible:
        pass
    snapshot = snapshot_of(kb, answers)
    given = [p for name in answers for p in (*kb.prior(name), *(c for _, c in answers[name].certainties))]
    open_names = [name for name in kb.variables if name not in answers or answers[name].value is None]
    for name in open_names:
        value = rng.randrange(len(kb.variables[name].values))
        lines = worked_lines(snapshot, name, value)
        assert rounds_to(truth.marginal(name)[value], result_of(lines, kb.variables[name].literal(value)))
        assert not list(unsourced(lines, [*given, 2, 3]))
        if name == open_names[-1]:
            check_labels(kb, lines)


@pytest.mark.parametrize("name", ["cold", "allergy"])
@pytest.mark.parametrize(("yes", "no", "fading"), [(0.5, 0.5, 0), (0.8, 0.3, 0.5)])
def test_calibration_is_worked(name, yes, no, fading):
    kb = dubio.load("sneeze").diagnosing(["cold"])
    answers = asking(kb, sneezes="yes", temperature=38.2, scratches="no").snapshot.answers
    lines = worked_lines(snapshot_of(replace(kb, calibration=Calibration("cold", yes, no, fading)), answers), name)
    rest = Enumeration(kb, {each: answer for each, answer in answers.items() if each != "scratches"}).marginal("cold")
    full, prior = Enumeration(kb, answers), np.array([0.1, 0.9])
    weights = prior * (rest / prior) ** (yes / 2**fading) * (full.marginal("cold") / rest) ** no
    expected = weights / weights.sum() @ (full.joint(["cold", name])[:, 0] / full.marginal("cold"))
    assert rounds_to(expected, result_of(lines, name))


def test_the_second_day_starts_from_the_first():
    consultation = asking("umbrella", umbrella="yes")
    consultation.next_step()
    consultation.answer("umbrella", "yes")
    lines = worked_lines(consultation.snapshot, "rain")
    assert "From the step before: P(previous rain) = 0.8182" in lines
    assert result_of(lines, "rain") == pytest.approx(0.883, abs=5e-4)  # Russell and Norvig's


def test_kinds_and_priorities_are_worked_as_the_rules_that_they_compile_to(tmp_path):
    path = tmp_path / "base.yaml"
    path.write_text("""
variables:
  flu: {hypothesis: true, prior: 0.1}
  jab: {ask: Jab, prior: 0.4}
  old: {prior: 0.3}
  cough: {ask: Cough, prior: 0.02}
  dry: {ask: Dry, is_a: cough, prior: 0.01}
rules:
  - {id: coughing, if: flu, causes: cough, strength: 0.8}
  - {id: frail, if: old, then: flu, strength: 0.3}
  - {id: protected, if: jab, unless: old, then: not flu, strength: 0.6, overrides: frail}
""")
    snapshot = asking(dubio.load(path), dry="yes", jab="yes").snapshot
    truth = Enumeration(snapshot.kb.view("bayes"), snapshot.answers)
    assert rounds_to(truth.marginal("flu")[0], result_of(worked_lines(snapshot, "flu"), "flu"))


def test_a_network_is_worked(data):
    snapshot = asking(dubio.load(data / "networks" / "asia.bif"), xray="yes", dysp="yes").snapshot
    expected = Enumeration(snapshot.kb, snapshot.answers).marginal("lung")[0]
    assert rounds_to(expected, result_of(worked_lines(snapshot, "lung"), "lung"))


def test_an_answer_cuts_a_long_chain_down_to_a_corner_that_can_be_worked(tmp_path):
    path = tmp_path / "chain.yaml"
    variables = "".join(f"  x{n}: {{prior: 0.1, ask: x}}\n" for n in range(60))
    rules = "".join(f"  - {{if: x{n}, causes: x{n + 1}, strength: 0.5}}\n" for n in range(59))
    path.write_text(f"variables:\n{variables}rules:\n{rules}")
    consultation = asking(dubio.load(path), x0="yes")
    assert "The arithmetic is too long for the board." in printed_lines(
        how_document(consultation.snapshot, "x59", 0).blocks
    )
    consultation.answer("x57", "yes")
    lines = worked_lines(consultation.snapshot, "x59")
    assert any(line.startswith("The answer on x0 cannot change it") for line in lines)
    assert result_of(lines, "x59") == pytest.approx(0.55 * 0.55 + 0.45 * 0.1)


def test_a_hedge_on_a_variable_with_an_unconditional_rule_starts_from_that_rule(tmp_path):
    path = tmp_path / "base.yaml"
    path.write_text("variables: {x: {prior: 0.2, ask: x}}\nrules: [{then: x, strength: 0.5}]\n")
    assert result_of(worked_lines(asking(dubio.load(path), x={"yes": 0.5}).snapshot, "x"), "x") == 0.5 + 0.5 * 0.6


@pytest.mark.parametrize("seed", range(6))
def test_a_loop_is_worked_to_its_least_model(seed):
    kb = supporting_base(random.Random(seed), size=2, rules=4)
    joint, snapshot = least_model_joint(kb), snapshot_of(kb, {})
    name = list(kb.variables)[-1]
    lines = worked_lines(snapshot, name)
    assert "\\x00" not in "".join(lines)
    assert rounds_to(joint[..., 0].sum(), result_of(lines, name))


def test_a_sampled_figure_gets_no_steps():
    consultation = dubio.Consultation(dubio.load("burglary"), method="weighting")
    consultation.answer("john", "yes")
    with pytest.raises(NotDerived, match="sampling"):
        worked_probability(consultation.snapshot, "burglary", 0)


def test_the_calculator_catches_a_wrong_last_digit():
    assert redo(["P(x) = 1 - (1 - 0.3) × (1 - 0.4) = 0.58"]) == 1
    with pytest.raises(AssertionError):
        redo(["P(x) = 1 - (1 - 0.3) × (1 - 0.4) = 0.5803"])
