import json

import pytest

from dubio.formats.loading import load
from tests.cli.test_learn_and_evaluate import dubio
from tests.learning.desk import TEXT, consulted, save


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lamp.yaml").write_text(TEXT)
    folder = tmp_path / "cases"
    save(folder / "a.dubio", consulted(rattles="yes"), "bulb", ticket="SECRET-1", note="secret note")
    save(folder / "b.dubio", consulted(rattles="no"), "fuse")
    for number, fault in enumerate(["Secret moth", "wall-switch", "Wall switch", " wall  SWITCH.", "Wall switch"]):
        save(folder / f"new{number}.dubio", consulted(), [], fault, ticket=f"N-{number}")
    return folder


def test_few_cases_leave_the_base_as_it_is_and_name_its_mistakes_and_gaps(tmp_path):
    found = json.loads(dubio("learn", "cases", "--base", "lamp.yaml", "-o", "new.yaml", "--json").stdout)
    assert (tmp_path / "new.yaml").read_text() == TEXT and not found["refitted"]
    assert (found["cases"], found["before"]["cases"], found["before"]["right"]) == (7, 2, 1)
    assert found["wrong"] == [{"truth": ["fuse"], "taken_for": ["Blown bulb"], "cases": ["b.dubio"]}]
    assert [(row["fault"], len(row["cases"])) for row in found["new_faults"]] == [
        ("Wall switch", 4),
        ("Secret moth", 1),
    ]
    evaluated = json.loads(dubio("evaluate", "lamp.yaml", "cases", "--json").stdout)
    assert evaluated["cases"] == 7 and evaluated["closed_cases"].items() <= found.items()


def test_a_refit_changes_numbers_alone_and_nothing_of_the_cases_enters_the_file(cases, tmp_path):
    for number in range(25):
        save(cases / f"{number}.dubio", consulted(rattles="no"), "fuse", ticket=f"SECRET-F{number}")
    result = dubio("learn", "cases", "--base", "lamp.yaml", "-o", "new.yaml")
    text, kb = (tmp_path / "new.yaml").read_text(), load("new.yaml")
    # The one blown bulb is held out from a refit that has seen nothing but fuses.
    assert " 1 of 27" in result.stdout and "26 of 27" in result.stdout and "Wall switch" in result.stdout
    assert "secret" not in text.lower() and all(kept in text for kept in ("# The lamp", "# a guess", "frayed: usually"))
    assert kb.prior("bulb")[0] < kb.prior("fuse")[0] < 0.08
    folded = json.loads(dubio("evaluate", "lamp.yaml", "cases", "--folds", 2, "--reasoner", "bayes", "--json").stdout)
    assert folded["reasoners"]["bayes"]["all_answers"]["top_1"]["value"] >= 26 / 32


def test_a_base_that_cannot_be_refitted_is_still_evaluated(tmp_path):
    (tmp_path / "lamp.yaml").write_text(f"{TEXT}  - {{if: rattles, then: bulb, strength: 0.5}}\n")
    result = dubio("evaluate", "lamp.yaml", "cases", "--reasoner", "cf")
    assert result.exit_code == 0 and "No refit was tried" in result.stdout and "Wall switch" in result.stdout


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("learn cases -o new.yaml", "name it with --base"),
        ("learn cases --base car -o new.yaml", "7 cases of other bases: 'Lamp' (7)"),
        ("learn cases lamp.yaml --base lamp.yaml -o new.yaml", "holds no saved consultation"),
        ("evaluate lamp.yaml empty", "holds no saved consultations"),
        ("evaluate lamp.yaml cases --blank no", "do not apply"),
    ],
)
def test_a_call_that_cannot_work_is_refused(call, words, tmp_path):
    (tmp_path / "empty").mkdir()
    result = dubio(*call.split())
    assert result.exit_code == 2 and words in result.stderr and not (tmp_path / "new.yaml").exists()
