import json
import random
import shlex

import pytest
from click.testing import CliRunner

from dubio.cli.main import main
from dubio.formats.loading import load
from dubio.learning.evaluation.replay import Replayer

FAULTS = """\
# Two faults.
variables:
  flat: {hypothesis: true, prior: 0.1}  # a guess
  empty: {hypothesis: true, prior: 0.1, label: No fuel}
  dim: {prior: 0.01, ask: "Dim?"}
  gauge: {prior: 0.01, ask: "Gauge low?"}
rules:
  - {if: flat, causes: dim, strength: 0.6}
  - {if: empty, causes: gauge, strength: 0.6}
"""


def dubio(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    return json.loads(dubio("evaluate", *arguments, "--json").stdout)


def top_1(found, when="all_answers"):
    return found["reasoners"]["bayes"][when]["top_1"]["value"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, rows = random.Random(0), ["diagnosis,given,发热,it's sore,rash"]
    for number in range(36):
        cells = [rng.choices(["yes", "no"], (4, 1) if number % 3 == place else (1, 4))[0] for place in range(3)]
        rows.append(",".join(["abc"[number % 3], "rash" if cells[2] == "yes" else "", *cells]))
    (tmp_path / "cases.csv").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "faults.yaml").write_text(FAULTS)
    assert dubio("learn", "cases.csv", "--target", "Diagnosis", "-o", "kb.yaml").exit_code == 0
    return tmp_path


def test_nothing_is_overwritten_unasked(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for call in (
        "learn cases.csv --target diagnosis -o faults.yaml",
        "learn cases.csv --base kb.yaml -o kb.yaml",
        "learn cases.csv --target diagnosis -o cases.csv --force",
        "evaluate kb.yaml cases.csv --export cases.csv --force",
    ):
        assert dubio(*call.split()).exit_code == 2
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_a_refit_keeps_the_text_and_reads_faults_from_one_column(folder):
    rows = ["flat,yes,no"] * 3 + ["flat,no,no", "No fuel|flat,yes,yes"] + ["none,no,no"] * 5
    (folder / "log.csv").write_text("\n".join(["fault,dim,gauge", *rows]))
    call = "learn log.csv --target fault --base faults.yaml -o faults.yaml --force --trust 0"
    assert dubio(*call.split()).exit_code == 0
    assert "flat: {hypothesis: true, prior: 0.5}  # a guess" in (folder / "faults.yaml").read_text()
    assert load("faults.yaml").rules[0].strength == pytest.approx(0.8, abs=0.002)


def test_figures_match_a_count_by_hand(folder):
    rows = ["flat,yes,no,x", "flat,no,yes,x", "empty,no,no,x", "flat,yes,maybe,x", "rust,yes,no,x", ",no,no,x"]
    (folder / "log.csv").write_text("\n".join(["fault,dim,gauge,note", *rows]))
    found = figures("faults.yaml", "log.csv", "--target", "fault")
    assert found["cases"] == 5 and top_1(found) == pytest.approx((1 + 0 + 0.5 + 1 + 0) / 5)
    assert {"truth": "rust", "taken_for": "flat", "cases": 1} in found["reasoners"]["bayes"]["confusions"]
    assert all(word in " ".join(found["notes"]) for word in ("'maybe'", "'rust'", "'note'", "1 case with no"))


def test_several_jobs_give_the_same_figures():
    call = ["kb.yaml", "cases.csv", "--folds", "2", "--reasoner", "bayes", "--reasoner", "cf"]
    assert figures(*call, "--jobs", 2) == figures(*call)


def test_cross_validation_finds_nothing_in_noise(folder):
    rng = random.Random(0)
    rows = [",".join(["ab"[n % 2], *rng.choices("uv", k=300)]) for n in range(40)]
    (folder / "noise.csv").write_text("\n".join([",".join(f"x{n}" for n in range(301)), *rows]))
    dubio("learn", "noise.csv", "--target", "x0", "-o", "noise.yaml")
    call = ["noise.yaml", "noise.csv", "--reasoner", "bayes", "--questions", "0"]
    assert top_1(figures(*call)) > 0.7 and top_1(figures(*call, "--folds", 4)) < 0.65


def test_a_written_base_is_refitted_for_each_fold(folder):
    (folder / "log.csv").write_text("\n".join(["fault,dim,gauge", *["flat,no,no"] * 8, *["empty,no,yes"] * 4]))
    call = ["faults.yaml", "log.csv", "--target", "fault", "--reasoner", "bayes"]
    assert top_1(figures(*call)) == pytest.approx(2 / 3) and top_1(figures(*call, "--folds", 2)) == 1


def test_a_parting_case_opens_as_it_was_scored(folder):
    rows = ["common,no"] * 60 + ["common,yes"] * 20 + ["rare,yes"] * 10
    (folder / "rare.csv").write_text("\n".join(["d,it's sore", *rows]))
    dubio("learn", "rare.csv", "--target", "d", "-o", "a base.yaml")
    parted = figures("a base.yaml", "rare.csv", "--reasoner", "bayes", "--reasoner", "cf")["parted"]
    case = parted["first"][0]
    assert (parted["cases"], case["case"], case["leaders"]) == (30, "Line 62", {"bayes": ["common"], "cf": ["rare"]})
    opened = json.loads(dubio("run", *shlex.split(case["command"])[1:], "--json").stdout)["reasoners"]
    assert opened["cf"]["beliefs"]["d"]["rare"] > 0 and 0.2 < opened["bayes"]["beliefs"]["d"]["rare"] < 0.5


def test_an_interrupted_run_prints_what_it_has(monkeypatch):
    replay = Replayer.replay

    def interrupted(self, case):
        if case.number == 6:
            raise KeyboardInterrupt
        return replay(self, case)

    monkeypatch.setattr(Replayer, "replay", interrupted)
    result = dubio("evaluate", "kb.yaml", "--jobs", 1)
    assert result.exit_code == 130 and "Interrupted after 5 cases" in result.stdout and "Calibration" in result.stdout


def test_drawn_cases_are_calibrated_and_exported(folder):
    found = figures("kb.yaml", "--draw", 500, "--reasoner", "bayes", "--order", "entropy", "--export", "out.csv")
    assert found["reasoners"]["bayes"]["calibration"]["error"] < 0.06
    assert f"{top_1(found):.3f}" in (folder / "out.csv").read_text(encoding="utf-8")


def test_soybean(data):
    dubio("learn", data / "cases/soybean.csv", "--target", "diagnosis", "-o", "soy.yaml")
    options = ["--folds", "10", "--questions", "12", "--reasoner", "bayes", "--order", "entropy"]
    found = figures("soy.yaml", data / "cases/soybean.csv", *options)
    assert top_1(found) >= 0.93 and top_1(found, "after_questions") >= 0.91
