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
