import json
import subprocess

from tests.cli.test_commands import DUBIO, dubio
from tests.tui.driver import DARK_LAMP


def test_a_fault_does_not_turn_into_its_absence_as_time_goes_on():
    said = dubio("run", "freezer", *["-aalarm=yes", "-anext"] * 3, "-aalarm=no", "-athawing=yes").stdout
    assert "Cooling has failed" in said and "faulty: no" not in said and "Reseat" not in said


def test_earlier_steps_are_something_to_go_on():
    assert "Rain (63%)" in dubio("run", "umbrella", "-aumbrella=yes", "-anext", "-aumbrella=unknown").stdout


def test_a_rule_says_why_it_fired_or_that_a_repair_has_cut_it():
    assert "Rule quakers" in dubio("run", "nixon", "-aquaker=yes", "--rule", "quakers").stdout
    assert "was repaired" in dubio("run", "network", "-atried driver", "--rule", "bad-update").stdout


def test_json_says_who_leads_and_what_is_left_open(tmp_path):
    (path := tmp_path / "lamp.yaml").write_text(DARK_LAMP)
    report = json.loads(dubio("run", path, "-arattle=no", "-asilent=no", "--json").stdout)
    conclusion = report["conclusion"]
    assert (report["given"], conclusion["lead"], conclusion["reason"]) == (["dark"], "bayes", "hand_on")
    assert conclusion["something_else"] > 0.99 and conclusion["ruled_out"] == ["Dead bulb", "Blown fuse"]
    conclusion = json.loads(dubio("run", "nixon", "-aquaker=yes", "--lead", "cf", "--json").stdout)["conclusion"]
    assert (conclusion["lead"], conclusion["found"][0]["belief"]) == ("cf", 0.8)


def test_a_reasoner_that_is_left_behind_does_not_abort_the_exit(data):
    circuit = data / "circuits" / "c1908"
    answers = circuit.with_suffix(".answers").read_text().split()
    command = [*DUBIO, "run", circuit.with_suffix(".yaml"), *answers, "--timeout", "2", "--lead", "default"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "no answer within 2 seconds" in result.stdout


def test_a_theory_without_an_extension_counts_none(tmp_path):
    rules = "variables: {calm: {}, sail: {hypothesis: true}}\nrules: [{assuming: calm, then: sail}]"
    (path := tmp_path / "sail.yaml").write_text(rules)
    assert json.loads(dubio("run", path, "-asail=no", "--json").stdout)["reasoners"]["default"]["extensions"] == 0
