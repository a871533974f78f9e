import math
import random

import numpy as np
import pytest

import dubio
from dubio import Consultation
from dubio.consultation.acting.something_else import ODD, UNFORESEEN
from dubio.consultation.stopping import StopReason
from dubio.consultation.troubleshooting import something_else
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.variables import NO, YES
from tests.enumeration import Enumeration

LAMP = """
given: {dark: yes}
otherwise: Call an electrician.
variables:
  bulb: {hypothesis: true, prior: 0.1, repair: {action: Change the bulb, cost: 2}}
  fuse: {hypothesis: true, prior: 0.1, repair: {action: Change the fuse, cost: 10}}
  dark: {ask: "Dark?", prior: LEAK}
  rattle: {ask: "Does the bulb rattle?", prior: 0.01}
  silent: {ask: "Is the radio silent?", prior: 0.01}
rules:
  - {if: bulb or fuse, causes: dark}
  - {if: bulb, causes: rattle, strength: 0.99}
  - {if: fuse, causes: silent, strength: 0.99}
"""
PUMP = """
given: {dry: yes}
otherwise: Ring the maker.
variables:
  fault: {hypothesis: true, values: [seal, motor, valve], prior: {seal: 0.5, motor: 0.3, valve: 0.2}}
  dry: {ask: "Dry?", prior: 0.01}
  drips: {ask: "Drips?", prior: 0.01}
  hot: {ask: "Hot?", prior: 0.01}
  knocks: {ask: "Knocks?", prior: 0.01}
  noise: {ask: "Noise?", values: [hum, whine, none], prior: {hum: 0.9, whine: 0.05, none: 0.05}}
rules:
  - {if: fault is seal, causes: {dry: 0.9, drips: 0.99}}
  - {if: fault is motor, causes: {dry: 0.9, hot: 0.99, noise is whine: 0.8}}
  - {if: fault is valve, causes: {dry: 0.9, knocks: 0.99}}
"""


def consult(kb, **answers):
    consultation = Consultation(parse(kb) if "\n" in kb else dubio.load(kb), ["bayes"])
    for name, value in answers.items():
        consultation.answer(name, value)
    return consultation


def lamp(leak=0.01):
    return LAMP.replace("LEAK", str(leak))


def random_base(rng, many_valued):
    """A base whose complaint is `bad`, with its fault variables and the one value of each that is no fault."""
    if many_valued:
        lines = ["  f: {hypothesis: true, values: [ok, a, b], prior: {ok: 0.7, a: 0.2, b: 0.1}}"]
        causes, sound = ["f is a", "f is b"], {"f": 0}
    else:
        causes = ["f", "g", "h"]
        lines = [f"  {name}: {{hypothesis: true, prior: {rng.uniform(0.02, 0.3):.3f}}}" for name in causes]
        sound = dict.fromkeys(causes, NO)
    lines += [f"  {name}: {{ask: '?', prior: {rng.uniform(0.01, 0.2):.3f}}}" for name in ("bad", "x", "y", "z")]
    rules = [
        f"  - {{if: {cause}, causes: {effect}, strength: {rng.uniform(0.3, 0.99):.2f}}}"
        for cause in causes
        for effect in ("bad", "x", "y", "z")
        if effect == "bad" or cause == causes[0] or rng.random() < 0.5
    ]
    return "\n".join(["broken: bad", "variables:", *lines, "rules:", *rules]), sound


@pytest.mark.parametrize("many_valued", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_something_else_is_the_mixture_of_the_base_and_the_straw_model(seed, many_valued):
    rng = random.Random(seed)
    text, sound = random_base(rng, many_valued)
    given = {name: rng.choice(["yes", "no", {"yes": 0.7}]) for name in rng.sample("xyz", rng.randrange(4))}
    consultation = consult(text, bad="yes", **given)
    kb = consultation.kb
    complaint, case = Enumeration(kb, {"bad": Answer.certain(YES)}), Enumeration(kb, consultation.answers)
    under_base = (1 - UNFORESEEN) * case.evidence_probability / complaint.evidence_probability
    straw = {name: (1 - ODD) * complaint.marginal(name) + ODD / 2 for name in given}
    under_straw = UNFORESEEN * math.prod(np.dot(straw[name], case.evidence[name]) for name in given)
    faultless = case.joint(list(sound))[tuple(sound.values())]
    expected = (under_straw + under_base * faultless) / (under_straw + under_base)
    assert consultation.conclusion().something_else == pytest.approx(expected)
    assert something_else(consultation.panel, consultation.answers) == pytest.approx((expected, 0))


def test_there_is_no_something_else_without_the_complaint():
    assert consult(lamp(), dark="no").conclusion().something_else is None
    consultation = consult(lamp())
    consultation.retract("dark")
    assert something_else(consultation.panel, consultation.answers) is None


def test_a_case_is_handed_on_once_the_listed_faults_are_ruled_out():
    assert consult(lamp(), rattle="no").conclusion().remedy.fault.label == "fuse"
    conclusion = consult(lamp(), rattle="no", silent="no").conclusion()
    assert (conclusion.reason, conclusion.remedy) == (StopReason.HAND_ON, None)
    assert conclusion.action == "Hand the case on. Call an electrician."
    assert conclusion.ruled_out == []  # each is still over 2% likely, since the leak is rare
    assert consult(lamp(0.2), rattle="no", silent="no").conclusion().ruled_out == ["bulb", "fuse"]


@pytest.mark.parametrize("text", [lamp(), lamp(0), lamp(0).replace("given: {dark: yes}", "")])
def test_a_case_is_handed_on_once_every_repair_has_failed_even_where_the_base_has_no_leak(text):
    consultation = consult(text, dark="yes")
    consultation.tried("bulb")
    consultation.tried("fuse")
    conclusion = consultation.conclusion()
    assert (conclusion.reason, conclusion.ruled_out) == (StopReason.HAND_ON, ["bulb", "fuse"])
    assert conclusion.something_else == pytest.approx(1)


def test_answers_that_contradict_each_other_are_not_something_else():
    conclusion = consult(lamp().replace("rattle, strength: 0.99", "rattle"), bulb="yes", rattle="no").conclusion()
    assert conclusion.reason is StopReason.IMPOSSIBLE_ANSWERS


def test_one_many_valued_fault_is_not_forced_on_answers_that_fit_none_of_its_values():
    assert consult(PUMP, drips="yes", hot="no", knocks="no").conclusion().finding == ["fault: seal"]
    conclusion = consult(PUMP, drips="no", hot="no", knocks="no", noise="none").conclusion()
    assert conclusion.something_else > 0.25
    conclusion = consult(PUMP, drips="no", hot="no", knocks="no", noise="none of these").conclusion()
    assert (conclusion.reason, conclusion.found) == (StopReason.HAND_ON, ())
    assert conclusion.action.endswith("Ring the maker.")


def test_none_of_these_points_to_something_else_but_rules_nothing_out():
    conclusion = consult("network", browsing="none of these").conclusion()
    assert conclusion.something_else > 0.5 and not conclusion.doubtful
    assert conclusion.ruled_out == []
    assert consult("car", cranking="none of these").conclusion().something_else > 0.5


@pytest.mark.parametrize(
    "effect",
    [
        "{ask: '?', prior: 0.001}\nrules: [{if: cable and not wifi, causes: down}, {if: router, causes: down}]",
        "{ask: '?', table: [{when: router, p: 1}, {when: wifi, p: 0.001}, {when: cable, p: 1}, {p: 0.001}]}",
    ],
)
@pytest.mark.parametrize("broken", ["broken: down", ""])
def test_no_repair_is_offered_for_a_fault_that_the_circumstances_cut_off(effect, broken):
    text = f"""{broken}
variables:
  cable: {{hypothesis: true, prior: 0.3, repair: {{action: New cable, cost: 1}}}}
  router: {{hypothesis: true, prior: 0.1, repair: {{action: New router, cost: 100}}}}
  wifi: {{ask: '?', prior: 0.5}}
  down: {effect}
"""
    assert consult(text, down="yes", wifi="no").conclusion().remedy.fault.label == "cable"
    consultation = consult(text, down="yes", wifi="yes")
    assert consultation.conclusion().remedy.fault.label == "router"
    consultation.tried("router")
    assert consultation.conclusion().remedy is None


def test_no_repair_is_offered_for_a_fault_under_two_percent_however_cheap():
    text = lamp().replace("cost: 2", "cost: 0.001")
    consultation = consult(text, rattle="no", silent="yes")
    assert consultation.beliefs("bayes")["bulb"]["yes"] < 0.02
    assert consultation.conclusion().remedy.fault.label == "fuse"


def test_a_cheap_test_goes_before_a_dear_repair_above_95_percent():
    consultation = consult("car", cranking="chatter", charge_light="yes")
    assert consultation.beliefs("bayes")["alternator"]["yes"] > 0.95
    assert consultation.conclusion().stopped is None
    assert consultation.questions()[0].cost <= 2


def test_a_certain_fault_is_repaired_before_a_second_one_is_looked_for():
    answers = {"browsing": "fail", "modem_light": "no", "reported": "yes", "roadworks": "yes", "uses_vpn": "yes"}
    conclusion = consult("network", outage="yes", **answers).conclusion()
    assert conclusion.stopped and conclusion.remedy.fault.variable.name == "outage"


def test_an_answer_that_the_verdict_makes_very_unlikely_is_named():
    answers = {"cranking": "turns", "spark": "no", "rev_counter": "no", "fault_code": "crank"}
    assert consult("car", **answers).conclusion().doubtful == ""
    conclusion = consult("car", **answers | {"spark": "yes", "crank_sensor": "yes"}).conclusion()
    assert conclusion.doubtful == "spark"


@pytest.mark.parametrize("name", ["car", "network", "extruder"])
def test_a_bundled_base_does_not_ask_whether_there_is_trouble(name):
    consultation = consult(name)
    assert consultation.conclusion().something_else < 0.1
    assert consultation.questions()[0].variable not in consultation.base.given


def test_a_test_goes_first_if_it_may_prove_another_fault():
    # One time in six the motor is silent, and the clog's 15 is nearly always spared: about 2.2 saved for 1.
    text = """
given: {dry: yes}
variables:
  clog: {hypothesis: true, prior: 0.1, repair: {action: Clear the intake, cost: 15}}
  motor: {hypothesis: true, prior: 0.02, repair: {action: Fit a new motor, cost: 200}}
  dry: {ask: "Dry?", prior: 0.001}
  silent: {ask: "Silent?", prior: 0, cost: COST}
rules: [{if: clog or motor, causes: dry}, {if: motor, causes: silent}]
"""
    assert not consult(text.replace("COST", "1")).conclusion().remedy.due
    assert consult(text.replace("COST", "3")).conclusion().remedy.due


def test_a_verdict_is_not_clear_while_something_else_is_a_rival():
    conclusion = consult(PUMP, drips="no", hot="no", knocks="no", noise="hum").conclusion()
    assert 0.25 < conclusion.something_else < 0.5
    assert not conclusion.clear and "or something else" in conclusion.headline
