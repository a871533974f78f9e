import json
from pathlib import Path

import pytest

from tests.authoring.commands import (
    RULES,
    dubio,
    scratch_folder,  # noqa: F401
    write,
)

NEGATION = str(Path(__file__).parents[1] / "cases" / "loop-through-negation.yaml")


def test_sensitivity_prints_places_and_json():
    assert "(a.yaml:2)" in dubio("sensitivity", write("a.yaml", RULES), "-a", "fever=yes").output
    report = json.loads(dubio("sensitivity", "nixon", "-a", "quaker=yes", "-a", "republican=yes", "--json").stdout)
    assert {number["name"]: number["flips_at"] for number in report["numbers"]} == pytest.approx(
        {"quakers": 0.7, "republicans": 0.8}
    )
    declined = dubio("sensitivity", NEGATION, "--lead", "bayes", "--json")
    assert "cycle" in json.loads(declined.stdout)["problem"]
