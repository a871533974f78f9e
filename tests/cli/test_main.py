import json

import pytest
from click.testing import CliRunner

from dubio.cli.main import main


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["run", "nowhere.yaml"], "file"), (["run", "nixon", "--nope"], "usage"), (["qurey", "nixon"], "usage")],
)
def test_a_failure_is_told_in_json_too(arguments, code):
    result = CliRunner().invoke(main, [*arguments, "--json"])
    assert result.exit_code == 2 and result.stderr
    assert json.loads(result.stdout)["error"]["diagnostics"][0]["code"] == code


def test_an_error_in_unwinding_from_ctrl_c_is_still_ctrl_c(monkeypatch):
    def half_started(*_):
        try:
            raise KeyboardInterrupt
        finally:
            raise RuntimeError("cannot join thread before it is started")

    monkeypatch.setattr("dubio.cli.graph.load", half_started)
    result = CliRunner().invoke(main, ["graph", "nixon"], catch_exceptions=False)
    assert (result.exit_code, result.output.strip()) == (130, "")
