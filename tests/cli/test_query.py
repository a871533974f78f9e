import json
import math

import pytest
from click.testing import CliRunner

from dubio.cli.main import main


def query(*arguments):
    return CliRunner().invoke(main, ["query", *arguments], catch_exceptions=False)


def test_the_command():
    asked = ["pitfalls/06-explaining-away", "burglary and earthquake", "-a", "alarm=yes", "--explain"]
    asked += ["--weights", "burglary", "--separated", "burglary", "radio"]
    reply = json.loads(query(*asked, "--json").stdout)
    # In millionths: both causes 96, a burglary alone 8911, an earthquake alone 5944, neither 980.
    assert reply["conditions"]["burglary and earthquake"]["probability"] == pytest.approx(96 / 15931, abs=1e-5)
    assert reply["explanation"]["values"] == {"burglary": "yes", "earthquake": "no"}
    assert reply["weights"]["answers"]["alarm"]["bits"] == pytest.approx(math.log2(9007 / 6924 * 99), abs=1e-3)
    assert not reply["separation"]["separated"]
    assert "burglary → alarm ← earthquake → radio: open" in query(*asked).output
    assert "The evidence for burglary" in query(asked[0], "-a", "alarm=yes").output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sneeze", "cold and"], "cold and"),
        (["sneeze", "colt"], "did you mean 'cold'"),
        (["sneeze", "temperature > warm"], "not a number"),
        (["sneeze", "--weights", "cold or cat"], "one value"),
        (["sneeze", "--separated", "cold", "Cold"], "two different"),
        (["tests/cases/loop-through-negation.yaml", "p"], "cycle"),
        (["pitfalls/02-diamond", "late", "-a", "frost=no", "-a", "late=yes"], "impossible"),
    ],
)
def test_a_bad_question_is_refused(arguments, message):
    result = query(*arguments)
    assert result.exit_code == 2 and message in result.output


LABELLED = """
variables:
  fault: {hypothesis: true, values: {a: Blown fuse, b: Wear and tear, c: Rust}, prior: {a: 0.5, b: 0.3, c: 0.2}}
  smoke: {label: Smoke or fumes, prior: 0.1}
  t: {label: Oil heat, range: [0, 99], step: 1}
  hum: {label: smoke, prior: 0.4}
  left: {label: Lamp, prior: 0.5}
  right: {label: Lamp, prior: 0.5}
"""


@pytest.mark.parametrize(
    ("condition", "probability"),
    [
        ("blown  FUSE", 0.5),
        ("Wear and tear", 0.3),
        ("fault: Wear and tear", 0.3),
        ("not `Smoke or fumes` and fault is Blown fuse", 0.9 * 0.5),
        ("Oil heat < 25 and Blown fuse", 0.25 * 0.5),
        ("smoke and Blown fuse", 0.1 * 0.5),  # a name wins over another's label
    ],
)
def test_labels_stand_for_names(tmp_path, condition, probability):
    (path := tmp_path / "labelled.yaml").write_text(LABELLED)
    reply = json.loads(query(str(path), condition, "--json").stdout)
    assert reply["conditions"][condition]["probability"] == pytest.approx(probability)
    assert "could mean left" in query(str(path), "Lamp").output


def test_each_sampled_number_has_a_bar_that_holds_the_exact_one():
    asked = ["pitfalls/06-explaining-away", "burglary", "burglary or radio", "-a", "alarm=yes", "-a", "radio=no"]
    asked += ["--weights", "burglary"]
    sampled = [*asked, "--method", "weighting"]
    truth, found = (json.loads(query(*words, "--json").stdout) for words in (asked, sampled))
    for condition, chance in found["conditions"].items():
        assert 0 < abs(chance["probability"] - truth["conditions"][condition]["probability"]) <= chance["error"]
    for name, weight in found["weights"]["answers"].items():
        for key in ("bits", "without"):
            assert abs(weight[key] - truth["weights"]["answers"][name][key]) <= weight[f"{key}_error"]
    text = query(*sampled).stdout
    assert text.count("≈") == text.count("±") == 7


def test_the_overview_passes_over_a_hypothesis_behind_a_loop_without_probabilities(tmp_path):
    (path := tmp_path / "loop.yaml").write_text("""
variables: {a: {hypothesis: true}, b: {}, c: {hypothesis: true, prior: 0.1}, r: {ask: "R?", prior: 0.1}}
rules: [{if: not a, then: b}, {if: b, then: a}, {if: c, causes: r, strength: 0.9}]
""")
    reply = json.loads(query(str(path), "-ar=yes", "--json").stdout)
    assert "negation" in reply["explanation"]["problem"]
    assert reply["weights"]["probability"] == pytest.approx(0.091 / (0.091 + 0.09))
