import json
import random

import pytest

import dubio
from dubio import Consultation, InputError, loads
from dubio.formats.rules.reader import parse
from tests.random_bases import random_answers, random_base
from tests.tui.driver import LOGGED_LAMP

FAULTS = """
variables:
  pump: {hypothesis: true, prior: 0.05, advice: Replace the pump.}
  valve: {hypothesis: true, prior: 0.05, advice: Free the valve.}
  hum: {ask: "Hum?", prior: 0.001}
  drip: {ask: "Drip?", prior: 0.001}
  smoke: {ask: "Smoke?", prior: 0.01}
  colour: {ask: "Red?", prior: 0.5}
rules:
  - {if: pump, causes: hum, strength: 0.99}
  - {if: valve, causes: drip, strength: 0.99}
"""


def outcomes(consultation):
    found = [consultation.snapshot.outcome(name) for name in consultation.panel.columns]
    plain = [None if isinstance(outcome, dubio.Problem) else outcome.beliefs for outcome in found]
    return json.loads(json.dumps(plain), parse_float=lambda text: round(float(text), 9))


def test_order_never_matters_and_taking_back_is_never_having_given():
    for seed in range(40):
        rng = random.Random(seed)
        kb = random_base(rng, cyclic=seed % 4 == 0)
        answers, detours = random_answers(rng, kb), random_answers(rng, kb)
        direct, winding = dubio.Consultation(kb), dubio.Consultation(kb)
        direct.update(answers)
        for name, answer in [*detours.items(), *((name, None) for name in detours), *reversed(answers.items())]:
            winding.update({name: answer})
            outcomes(winding)
        assert outcomes(winding) == outcomes(direct)


def test_undo_reverses_each_change():
    consultation = dubio.Consultation(parse(FAULTS))
    consultation.answer("HUM", True)
    consultation.answer("hum", "no", certainty=0.5)
    consultation.retract("hum")
    seen = []
    while consultation.undo():
        seen.append(consultation.written())
    assert seen == [{"hum": {"no": 0.5}}, {"hum": "yes"}, {}]


def test_an_answer_that_an_edit_has_no_place_for_returns_with_its_variable():
    consultation = dubio.Consultation(parse(FAULTS))
    consultation.restore({"smoke": "yes", "hum": "no"})
    (reason,) = consultation.reconfigure(parse(FAULTS.replace("smoke", "fumes")))
    assert "smoke" in reason and list(consultation.answers) == ["hum"]
    assert consultation.reconfigure(parse(FAULTS)) == [] and set(consultation.answers) == {"smoke", "hum"}


@pytest.mark.parametrize(
    ("answers", "headline", "stop"),
    [
        ({}, "Nothing to go on", ""),
        ({"hum": "yes"}, "pump (98%)", "pump is at least 95% likely."),
        ({"hum": "yes", "drip": "yes"}, "pump (98%) and valve (98%)", "pump and valve are at least 95% likely."),
        ({"hum": "no", "drip": "no", "smoke": "yes"}, "Nothing here fits", "The answers leave all"),
        ({"hum": "unknown", "drip": "unknown"}, "Nothing to go on", "No open question bears"),
    ],
)
def test_it_knows_when_to_stop_and_says_why(answers, headline, stop):
    consultation = dubio.Consultation(parse(FAULTS))
    consultation.restore(answers)
    conclusion = consultation.conclusion()
    assert conclusion.headline == headline  # 0.05 * 0.99 / (0.05 * 0.99 + 0.95 * 0.001) = 0.98
    assert conclusion.stop.startswith(stop) and bool(conclusion.stop) == bool(stop)


def test_impossible_answers_are_a_result_that_names_them():
    consultation = dubio.Consultation(dubio.load("tests/cases/tables-sneeze.yaml"))
    consultation.restore({"sneeze": "yes", "cold": "no", "allergy": "no", "cat": "no"})
    with pytest.raises(dubio.Problem) as raised:
        consultation.beliefs("bayes")
    assert {name for way in raised.value.withdraw for name in way} == {"sneeze", "cold", "allergy"}
    assert consultation.conclusion().headline == "These answers cannot all be right"


def test_a_lone_hypothesis_that_is_ruled_out_is_an_answer_and_gets_no_advice():
    consultation = dubio.Consultation(parse(FAULTS).diagnosing(["pump"]))
    consultation.answer("hum", "no")
    conclusion = consultation.conclusion()
    assert conclusion.headline == "pump: no (>99%)" and [c.advice for c in conclusion.found] == [""]


def test_a_log_answers_what_it_shows_and_leaves_conflicts_to_the_user():
    consultation = Consultation(loads(LOGGED_LAMP))
    consultation.answer("open", "no")
    reading = consultation.read_log("boot\n  filament OPEN at 3\nsupply 12 V\nsupply 11.5 V\n")
    assert consultation.written() == {"dark": "yes", "open": "no", "volts": "12"}
    assert consultation.quotes() == {"volts": "supply 12 V"} and list(reading.answers) == ["volts"]
    assert [answer.quote for answer in consultation.conflicts["open"]] == ["filament OPEN at 3"]
    consultation.answer("open", "no")
    assert not consultation.conflicts
    assert consultation.undo() and list(consultation.conflicts) == ["open"]
    assert consultation.undo() and consultation.written() == {"dark": "yes", "open": "no"}
    assert not consultation.conflicts


def test_a_tick_list_is_answered_and_taken_back_by_its_name():
    consultation = Consultation(loads(LOGGED_LAMP))
    consultation.answer("marks", ["rust"])
    assert consultation.written() == {"dark": "yes", "marks_soot": "no", "marks_rust": "yes"}
    for name, value in (("marks", True), ("marks", ["mould"]), ("open", ["yes"])):
        with pytest.raises(InputError):
            consultation.answer(name, value)
    consultation.retract("marks")
    assert consultation.written() == {"dark": "yes"}


def test_the_files_reasoners_stand_unless_others_are_chosen():
    kb = loads(f"reasoners: [bayes]\n{LOGGED_LAMP}")
    assert list(Consultation(kb).panel.columns) == ["bayes"]
    assert list(Consultation(kb, ["cf"]).panel.columns) == ["cf"]
    assert list(Consultation("sneeze").panel.columns) == ["bayes", "cf", "default"]
