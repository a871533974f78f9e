import json
import subprocess
import sys

import pytest

from dubio.formats.rules.schema import starter
from tests.authoring.commands import (
    dubio,
    scratch_folder,  # noqa: F401
)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["nixon"], 0),
        (["pitfalls/02-diamond"], 0),
        (["nixon", "pitfalls/09-cliff"], 1),
        (["pitfalls/09-cliff", "--ignore", "cycle,below-threshold"], 0),
        (["missing.yaml", "pitfalls/09-cliff"], 2),
        (["nixon", "--ignore", "cycles"], 2),
        (["nixon", "--hypothesis", "nobody"], 2),
    ],
)
def test_the_exit_status_is_that_of_the_worst_finding(arguments, status):
    assert dubio("check", *arguments).exit_code == dubio("check", "--json", *arguments).exit_code == status


def test_every_error_is_a_line_and_a_json_record(tmp_path):
    (tmp_path / "kb.yaml").write_text(
        starter().replace("prior: very rare", "prior: 5").replace("if: paper_jam", "if: paperjam")
    )
    report = json.loads(dubio("check", "kb.yaml", "--json").output)
    assert (report["errors"], report["warnings"], report["remarks"]) == (2, 0, 0)
    lines = ["{file}:{line}:{column}: {severity} {code}: {message}".format(**found) for found in report["findings"]]
    assert dubio("check", "kb.yaml").output.splitlines() == [*lines, "kb.yaml: 2 errors"]
    assert "error unknown-variable" in lines[1] and "did you mean 'paper_jam'" in lines[1]


def test_a_flood_is_cut_short_but_counted(tmp_path):
    spare = "".join(f'  "x{number}\\e[2J\\n": {{}}\n' for number in range(25))
    (tmp_path / "kb.yaml").write_text(starter().replace("variables:\n", f"variables:\n{spare}"))
    lines = dubio("check", "kb.yaml").output.splitlines()
    assert lines[10:] == ["… and 15 more unused-variable warnings; --all shows them", "kb.yaml: 25 warnings"]
    assert "x0\\x1b[2J" in lines[0] and len(dubio("check", "kb.yaml", "--all").output.splitlines()) == 26


def test_check_imports_no_user_interface():
    code = "import sys, dubio.cli.check; sys.exit(bool({'textual', 'rich', 'clingo', 'dubio.tui'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
