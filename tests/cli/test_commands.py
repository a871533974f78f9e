import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from dubio import Problem, Queries
from dubio.cli.main import COMMANDS, main
from dubio.consultation.folders import saved
from dubio.formats.loading import bundled

SNEEZE = "tests/cases/causes-sneeze.yaml"
DUBIO = [sys.executable, "-c", "from dubio.cli.main import main; main()"]


def dubio(*arguments, typed=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)


@pytest.mark.parametrize("source", [*sorted(map(str, Path("tests/cases").glob("*.yaml"))), *bundled()])
def test_every_case_passes(source):
    result = dubio("test", source)
    assert result.exit_code == 0 and "\n0 passed" not in result.output, result.output


def test_a_failing_case_gives_1_and_a_bad_file_2(tmp_path):
    (path := tmp_path / "wrong.yaml").write_text(Path(SNEEZE).read_text().replace("0.6163", "0.7"))
    result = dubio("test", path)
    assert result.exit_code == 1 and "two explanations: bayes: cold: expected 0.7, got 0.616" in result.output
    assert dubio("test", path, tmp_path / "absent.yaml").exit_code == 2


def test_json_has_the_promised_shape():
    report = json.loads(dubio("run", "nixon", "-a", "quaker=yes", "-a", "Republican=YES", "--json").stdout)
    cf, default, bayes = (report["reasoners"][name] for name in ("cf", "default", "bayes"))
    assert cf["beliefs"] == {"pacifist": pytest.approx({"yes": 1 / 3, "no": -1 / 3})}
    assert (default["beliefs"], default["extensions"]) == ({"pacifist": {"yes": "some", "no": "some"}}, 2)
    assert (bayes["beliefs"]["pacifist"]["yes"], bayes["exact"]) == (pytest.approx(0.6136, abs=5e-5), True)
    urns = json.loads(dubio("run", "tests/cases/decide-urns.yaml", "--json").stdout)
    assert urns["decisions"]["guess"]["best"] == "u1"
    assert urns["decisions"]["guess"]["utilities"] == pytest.approx({"refuse": 0, "u1": 28, "u2": 16})
    assert (urns["questions"][0]["vpi"], urns["questions"][0]["cost"]) == (pytest.approx(7.2), 8)


def test_a_problem_costs_one_column_and_the_exit_status_is_0():
    result = dubio("run", "tests/cases/loop-through-negation.yaml", "-a", "a=yes", "--json")
    reasoners = json.loads(result.stdout)["reasoners"]
    assert result.exit_code == 0 and "beliefs" not in reasoners["bayes"] and "cycle" in reasoners["bayes"]["problem"]
    assert reasoners["cf"]["beliefs"]["q"]["yes"] == pytest.approx(0.6)


def test_the_table_the_accounts_and_the_export(tmp_path):
    output = dubio("run", SNEEZE, "-a", "sneezes=yes", "--export", tmp_path / "ticket.md").stdout
    assert ["cold", "10%", "62%", "+0.57", "some"] in [line.split()[:5] for line in output.splitlines()]
    assert "Is the patient sneezing?" in (tmp_path / "ticket.md").read_text()
    assert dubio("run", SNEEZE, "--export", tmp_path / "ticket.md").exit_code == 2
    assert "62%" in dubio("run", SNEEZE, "--why", "sneezes").stdout
    assert "derived" in dubio("run", SNEEZE, "-a", "sneezes=yes", "--how", "cold").stdout.lower()
    assert "■ Take soundings: yes → 22.5" in dubio("run", "wildcatter", "--tree").stdout


def test_steps_of_time_on_the_command_line():
    report = json.loads(
        dubio("run", "umbrella", "-a", "umbrella=yes", "-a", "next", "-a", "umbrella=yes", "--json").stdout
    )
    assert (report["step"], round(report["reasoners"]["bayes"]["beliefs"]["rain"]["yes"], 3)) == (2, 0.883)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nixn"], "nixon"),
        (["rnu", "nixon"], "did you mean 'run'"),
        (["run", "nixon", "--reasoner", "bays"], "did you mean 'bayes'"),
        (["run", "nixon", "-a", "quakr=yes", "-a", "republican=maybe"], "no value 'maybe'"),
        (["run", "nixon", "--timeout", "nan"], "not a number"),
        (["--resume"], "no saved consultation"),
    ],
)
def test_a_bad_call_gives_2_and_a_way_out(arguments, message):
    result = dubio(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_piped_consultation_is_saved_and_resumes():
    result = dubio(SNEEZE, typed="why\nno\nundo\nyes\n")
    assert "Is there a cat nearby? (yes, no)" in result.stdout and "cold: probability 62%" in result.stdout
    assert "cold: probability 12%" in dubio("--resume", typed="cat=yes\n").stdout
    assert [len(entry.case.answers) for entry in saved()] == [2]


def test_a_pipe_stops_at_a_bad_answer_rather_than_giving_the_next_to_the_wrong_question():
    result = dubio(SNEEZE, typed="perhaps\nyes\n")
    assert result.exit_code == 2 and not list(saved())


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_help(name):
    assert dubio(name, "--help").stdout.startswith(f"Usage: dubio {name}")


@pytest.mark.parametrize("arguments", [["--help"], ["check", "nixon"], ["run", "nixon"]])
def test_commands_without_a_screen_import_no_ui(arguments):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *DUBIO[1:], *arguments], capture_output=True, text=True
    )
    assert imports.returncode == 0 and "click" in imports.stderr and "textual" not in imports.stderr


@pytest.mark.parametrize("arguments", [["run", "car", "--all"], ["run", "car", "--json"], ["car"]])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*DUBIO, *arguments], stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert ended.stderr == b""


def test_ctrl_c_is_clean():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores Ctrl+C, and so would its children.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*DUBIO, "nixon"], text=True, preexec_fn=heed_ctrl_c, **pipes) as process:
        while "?" not in process.stdout.readline():
            pass
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, "")


PLUG_INS = """
import time
import dubio

class Tally(dubio.Reasoner):
    title = "Tally"
    def verdict(self, answers, variables):
        return dubio.Verdict({v: dict.fromkeys(self.kb.variables[v].values, len(answers) / 4) for v in variables})

class Crash(Tally):
    def verdict(self, answers, variables):
        raise SystemExit("boom")

class Hang(Tally):
    def verdict(self, answers, variables):
        time.sleep(600)
"""


def with_plug_ins(folder, *names):
    (folder / "outsider.py").write_text(PLUG_INS)
    (info := folder / "outsider-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outsider\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[dubio.reasoners]\n" + "".join(f"{n.lower()} = outsider:{n}\n" for n in names)
    )
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return lambda *arguments: subprocess.check_output([*DUBIO, *arguments], env=environment, text=True, timeout=60)


def test_a_plug_in_is_a_fourth_column(tmp_path):
    lines = with_plug_ins(tmp_path, "Tally")("run", "tests/cases/nixon.yaml", "-a", "quaker=yes").splitlines()
    assert any(line.rstrip().endswith("Tally") and "Default logic" in line for line in lines)
    assert ["+0.80", "all", "0.25"] in [line.split()[-3:] for line in lines]


def test_a_plug_in_that_crashes_hangs_or_is_missing_costs_only_its_column(tmp_path):
    run = with_plug_ins(tmp_path, "Crash", "Hang", "Missing")
    reasoners = json.loads(run("run", "nixon", "--json", "--timeout", "2"))["reasoners"]
    assert [name for name, outcome in reasoners.items() if "beliefs" in outcome] == ["bayes", "cf", "default"]
    assert "boom" in reasoners["crash"]["problem"] and "2 seconds" in reasoners["hang"]["problem"]


def test_json_spells_out_what_a_terminal_would_obey(tmp_path):
    (path := tmp_path / "odd.yaml").write_text('title: "\\x9b2J\\u202e"\nvariables: {h: {hypothesis: true}}')
    output = dubio("run", path, "--json").stdout
    assert output.isascii() and json.loads(output)["title"] == "\x9b2J\u202e"


def test_a_bare_query_still_weighs_the_evidence_where_the_explanation_is_too_hard(monkeypatch):
    def too_hard(*_):
        raise Problem("Too hard.")

    monkeypatch.setattr(Queries, "most_probable", too_hard)
    output = dubio("query", SNEEZE, "-a", "sneezes=yes").stdout
    assert "Too hard." in output and "The evidence for cold" in output
    assert dubio("query", SNEEZE, "--explain").exit_code == 2


def test_pipes_are_utf_8_whatever_the_code_page(tmp_path):
    (path := tmp_path / "zh.yaml").write_text("variables: {感冒: {hypothesis: true, ask: 有吗}}", "utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.check_output([*DUBIO, path], input="感冒=yes\nhow\n".encode(), env=environment)
    assert "感冒: probability 100%" in output.decode()


@pytest.mark.parametrize("arguments", [["run", "nixon", "--export"], ["new"], ["test", "nixon", "--junit"]])
def test_a_name_that_the_system_refuses_gives_2(arguments, tmp_path):
    result = dubio(*arguments, tmp_path / f"{'x' * 300}.md")
    assert result.exit_code == 2 and "too long" in result.stderr


def test_a_saved_consultation_is_not_read_as_rules(tmp_path, state_folder):
    dubio("nixon", "--save", path := tmp_path / "case.dubio", typed="")
    assert "is a saved consultation" in dubio("graph", path).stderr
    (state_folder / "gone.dubio").symlink_to(tmp_path / "absent")
    assert not list(saved())


def test_a_figure_has_few_enough_rows_for_a_slide(tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr("dubio.cli.run.write_export", lambda document, *_: written.append(document))
    dubio("run", "car", "-a", "starts=no", "--export", tmp_path / "slide.png")
    # Of the five rows, something else has a probability and no certainty factor.
    assert {len(block.bars) for block in written[0].blocks if hasattr(block, "bars")} == {5, 4}


def test_a_case_may_expect_a_denial_of_every_reasoner(tmp_path):
    (path := tmp_path / "denial.yaml").write_text("""
variables: {c: {hypothesis: true, values: [r, g, b]}}
rules: [{then: c is not r, strength: 0.5}]
cases: [{name: denial, expect: {default: {c is not r: all}, cf: {c is not r: 0.5}, bayes: {c is not r: 0.8333}}}]
""")
    assert dubio("test", path).exit_code == 0


def test_a_saved_consultation_opens_under_any_letter_case_and_a_damaged_one_says_where(tmp_path):
    text = Path("tests/consultation/saved/format-1-umbrella.dubio").read_text()
    (path := tmp_path / "CASE.DUBIO").write_text(text)
    assert json.loads(dubio("run", path, "--json").stdout)["step"] == 2
    path.write_text(text.replace('"title":', '"title"'))
    assert "damaged at line 3" in dubio("run", path).stderr
