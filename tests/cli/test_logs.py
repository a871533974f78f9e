import json
import os
import select

import pytest

from tests.cli.test_commands import DUBIO, dubio
from tests.tui.conftest import lamp  # noqa: F401

pytestmark = pytest.mark.usefixtures("lamp")
LOG = "supply 12 V\nfilament ok\nlater: filament open\n"


def test_run_reports_a_conflict_and_answers_nothing_by_it():
    result = dubio("run", "lamp.yaml", "--from", "-", "--json", typed=LOG)
    content = json.loads(result.stdout)
    assert (content["answers"], content["quotes"]) == ({"dark": "yes", "volts": "12"}, {"volts": "supply 12 V"})
    assert [(line["answer"], line["line_number"]) for line in content["conflicts"]["open"]] == [("no", 2), ("yes", 3)]
    assert "The log conflicts on open" in result.stderr


def test_questions_in_json_carry_their_wording_and_errors_are_json():
    questions = {each["variable"]: each for each in json.loads(dubio("run", "lamp.yaml", "--json").stdout)["questions"]}
    volts = questions["volts"]
    assert (volts["text"], volts["range"], volts["unit"]) == ("What is the voltage?", [0, 20], "V")
    assert [choice["value"] for choice in questions["open"]["choices"]] == ["yes", "no"]
    assert questions["marks_soot"]["tick_list"] == {"name": "marks", "text": "Which marks?", "value": "soot"}
    (missing,) = json.loads(dubio("run", "lamp.yaml", "--from", "no.log", "--json").stdout)["error"]["diagnostics"]
    assert (missing["file"], missing["line"], missing["code"]) == ("no.log", None, "file")


def test_line_by_line_a_conflict_is_put_to_the_user(tmp_path):
    (tmp_path / "lamp.log").write_text(LOG)
    said = dubio("lamp.yaml", typed="from lamp.log\n2\nanswers\n").stdout
    assert "1: no, from line 2, “filament ok”" in said
    assert "open: Is the circuit open? yes, from line 3, “later: filament open”" in said
    assert "Advice for Dead bulb:\n1. Switch off.\n2. Unscrew it.\n" in said


def test_after_a_piped_log_the_terminal_has_the_keyboard_and_a_paste_is_no_command():
    pty = pytest.importorskip("pty")
    process, terminal = pty.fork()
    if not process:
        os.execv("/bin/sh", ["sh", "-c", 'echo supply 12 V | "$@"', "sh", *DUBIO, "lamp.yaml", "--plain", "--from=-"])
    shown = b""
    try:
        for awaited, typed in ((b"or quit.", b"fixed\nquit\nsensor says filament open\n"), (b"line 3", b"quit\n")):
            while awaited not in shown:
                assert select.select([terminal], [], [], 30)[0], shown
                shown += os.read(terminal, 4096)
            os.write(terminal, typed)
    finally:
        os.close(terminal)
        os.waitpid(process, 0)
    assert "Voltage: 12 V, from line 1" in shown.decode() and "Open circuit: yes, from line 3" in shown.decode()
