from tests.cli.test_commands import dubio
from tests.tui.driver import DARK_LAMP, SHOP

MODEM = ["-aworks=no", "-alink=wifi", "-abrowsing=fail", "-aothers_work=no", "-aconnected=yes", "-amodem_light=no"]
NOISE = """\
variables:
  motor: {hypothesis: true, prior: 0.2}
  noise: {ask: "Which noise?", values: [quiet, hum, grind]}
rules:
  - {if: motor, causes: noise is grind, strength: 0.7}
"""


def test_a_repair_is_offered_fails_and_is_exported(tmp_path):
    ticket = tmp_path / "ticket.md"
    said = dubio("network", *MODEM, typed=f"tried\nfind line light\nanswers\nexport {ticket}\nfixed outage\n").stdout
    assert "Try: Restart the modem" in said and "Still broken after “Restart the modem”" in said
    assert "modem_light: Is the modem's" in said and "modem_hung: Modem has hung repaired" in said
    assert "Fixed: Provider outage" in said and "Before it: Modem's line light: no" in ticket.read_text()


def test_decisions_are_put_like_questions():
    said = dubio("wildcatter", typed="tree\nyes\nclosed\nyes\n").stdout
    assert "Expected utilities: yes 22.5; no 20." in said and "an expected utility of 77.5" in said


def test_more_goes_on_past_a_verdict(tmp_path):
    (path := tmp_path / "shop.yaml").write_text(SHOP)
    assert "Does it smell burnt?" not in dubio(path, typed="yes\n").stdout
    assert "Burnt motor: Rewind the motor." in dubio(path, typed="yes\nmore\nyes\n").stdout


def test_time_moves_on_and_undo_says_when_it_has_nothing_to_do():
    said = dubio("umbrella", typed="undo\nyes\nnext\nyes\n").stdout
    assert "There is nothing to undo." in said
    assert "probability 88%" in said.partition("Step 2.")[2]  # Russell and Norvig's figure


def test_none_of_these_is_offered_and_taken_by_number_or_by_name(tmp_path):
    (path := tmp_path / "noise.yaml").write_text(NOISE)
    for typed in ("0", "none", "None of these"):
        said = dubio(path, typed=f"{typed}\nanswers\n").stdout
        assert "(1 quiet, 2 hum, 3 grind, 0 none of these)" in said and "noise: Which noise? none of these" in said


def test_the_lead_is_said_and_changed():
    said = dubio("nixon", "-aquaker=yes", "-arepublican=no", typed="lead\nlead cf\n").stdout
    assert "Probability leads." in said and "Verdict: Pacifist (+0.80)" in said.partition("Certainty factor leads.")[2]


def test_a_given_answer_is_said_and_a_case_is_handed_on(tmp_path):
    (path := tmp_path / "lamp.yaml").write_text(DARK_LAMP)
    said = dubio(path, typed=f"no\nno\nexport {tmp_path / 'case.dubio'}\n").stdout
    assert "Given: Is it dark? yes. If that is wrong, type retract dark." in said
    assert "Hand on: Something else" in said and "Call an electrician.\nRuled out: Dead bulb and Blown fuse." in said
    assert "Hand on" in dubio("run", tmp_path / "case.dubio").stdout


def test_check_puts_a_doubtful_question_again(tmp_path):
    (path := tmp_path / "lamp.yaml").write_text(DARK_LAMP)
    said = dubio(path, "-arattle=no", "-asoot=yes", "-acold=yes", "-asilent=no", typed="check\nyes\nanswers\n").stdout
    assert said.count("“Rattle: no” does not fit") == 1 and "Does the bulb rattle? yes" in said


def test_the_choice_of_reasoners_is_remembered_for_this_base_until_it_is_undone():
    assert "Shown: bayes." in dubio("sneeze", typed="reasoners bayes\n").stdout
    assert "Shown: bayes." in dubio("sneeze", typed="reasoners\n").stdout
    assert "Shown: bayes, cf and default." in dubio("nixon", typed="reasoners\n").stdout
    assert "Certainty" in dubio("run", "sneeze").stdout
    dubio("sneeze", typed="reasoners usual\n")
    assert "Shown: bayes, cf and default." in dubio("sneeze", typed="reasoners\n").stdout
