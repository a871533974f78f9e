import random
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyagrum
import pytest

from dubio.formats.convert import tabulation
from dubio.formats.convert.conversion import convert
from dubio.formats.loading import load
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from dubio.reasoners.probability.factorise import USUAL_CHAINS, ChainPolicy, factorise
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.formats.networks.peer import load_with_pyagrum
from tests.formats.networks.pump import FAULTS
from tests.random_bases import random_base

TESTS = Path(__file__).parents[2]
SAMPLES = TESTS / "formats" / "networks" / "samples"


@pytest.fixture
def written(tmp_path):
    def write(kb, suffix):
        path = tmp_path / f"out{suffix}"
        path.write_text(convert(kb, path).text, encoding="utf-8")
        return path

    return write


def peer_posterior(path, name, evidence):
    engine = pyagrum.LazyPropagation(load_with_pyagrum(path, path.parent))
    engine.setNumberOfThreads(1)
    engine.setEvidence(evidence)
    return engine.posterior(name).toarray()


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
@pytest.mark.parametrize("policy", [ChainPolicy(1, 1, 1e9), USUAL_CHAINS], ids=["chained", "tabulated"])
def test_pyagrum_reads_any_base_with_the_same_posteriors(written, monkeypatch, suffix, policy):
    monkeypatch.setattr(tabulation, "factorise", partial(factorise, policy=policy))
    for seed in range(40):
        kb = random_base(random.Random(seed), size=4, rules=7, causal=0.7)
        path = written(kb, suffix)
        again = load(path)
        assert all(again.parents[helper] for helper in again.variables.keys() - kb.variables.keys()), seed
        assert all(len(variable.values) > 1 for variable in again.variables.values()), seed
        *names, last = kb.variables
        value = int(Enumeration(kb).marginal(last).argmax())
        truth = Enumeration(kb, {last: Answer.certain(value)})
        for name in names:
            assert peer_posterior(path, name, {last: value}) == pytest.approx(truth.marginal(name), abs=1e-6), seed


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
def test_a_hundred_causes_and_a_preventer_make_a_small_file(written, suffix):
    kb = parse(
        "variables:\n  y: {prior: 0.1}\n"
        + "".join(f"  c{i}: {{prior: 0.02}}\n" for i in range(101))
        + "rules:\n  - {if: c100, causes: not y, strength: 0.5}\n"
        + "".join(f"  - {{if: c{i}, causes: y, strength: 0.3}}\n" for i in range(100))
    )
    path = written(kb, suffix)
    assert path.stat().st_size < 200_000
    assert peer_posterior(path, "y", {})[0] == pytest.approx((1 - 0.9 * (1 - 0.006) ** 100) * 0.99, abs=1e-5)


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
def test_awkward_names_are_made_legal_and_reported(written, suffix):
    kb = parse("""
variables:
  a b: {values: ["<5", ">5", "5", "-5", table], prior: {"<5": 1}, label: "<b> & \\x01"}
  a_b: {prior: 0.2}
  发热: {prior: 0.3}
  咳嗽: {prior: 0.4}
""")
    assert "'a b' is a_b_1" in convert(kb, Path(f"x{suffix}")).notes[0]
    path = written(kb, suffix)
    assert pyagrum.loadBN(str(path)).size() == 4
    back = load(path)
    assert [v.prior[0] for v in back.variables.values()] == [1, 0.2, 0.3, 0.4]
    assert [v.title for v in back.variables.values()][1:] == ["a_b", "发热", "咳嗽"]
    assert list(back.variables)[2:] == (["发热", "咳嗽"] if suffix == ".xdsl" else ["x", "x_1"])


def test_xdsl_identifiers_may_be_in_any_script(written):
    kb = parse("variables: {तेज़ बुखार: {values: [très haut, высокая, 3度]}}")
    (node,) = ElementTree.parse(written(kb, ".xdsl")).iter("cpt")
    assert [element.get("id") for element in (node, *node.iter("state"))] == [
        "तेज़_बुखार",
        "très_haut",
        "высокая",
        "x_3度",
    ]


@pytest.mark.parametrize("suffixes", [[], [".xdsl"], [".yaml"], [".xdsl", ".yaml", ".bif", ".yaml"]], ids="".join)
def test_states_keep_their_spelling_and_order(written, suffixes):
    kb = load(FAULTS / "yesno.bif")
    for suffix in suffixes:
        kb = load(written(kb, suffix))
    text = written(kb, ".bif").read_text()
    assert all(part in text for part in ("{ No, Yes }", "{ True, False }", "table 0.9, 0.1", "(No) 0.2, 0.8"))


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
def test_states_that_are_no_identifiers_come_back_as_they_were(written, suffix):
    states = ("<5", "5-12", "12+", "0", "1e5", "a/b", 'a "b"; {c} // 10%25', "table", "高", "very high", "very_high")
    kb = parse("variables: {a: {values: [p, q], hypothesis: true, fault: q}}")
    kb = kb.with_variables(replace(kb.variables["a"], values=states))
    path = written(kb, suffix)
    assert pyagrum.loadBN(str(path)).variable(0).domainSize() == len(states)
    back = load(path)
    assert (back.variables["a"].values, back.variables["a"].value_labels, back.notes) == (states, {}, ())
    assert back.variables["a"].faults == ((1,) if suffix == ".xdsl" else ())


def test_noisy_ors_come_back_as_rules(written):
    kb = parse("""
variables: {a: {prior: 0.1}, b: {prior: 0.2}, c: {values: [p, q, r]}, y: {prior: 0.05}, z: {prior: 0.01}}
rules:
  - {if: a, causes: {y: 0.75, z: 0.5}}
  - {if: not b, causes: y, strength: 0.9}
  - {if: c is q, causes: y, strength: 0.3}
""")
    back = load(written(load(written(kb, ".bif")), ".yaml"))
    assert {(str(r.condition), str(r.conclusion), r.strength) for r in back.rules} == {
        (str(r.condition), str(r.conclusion), r.strength) for r in kb.rules
    }
    assert back.prior("y") == pytest.approx((0.05, 0.95))


def test_it_is_the_unusual_value_that_gets_a_cause(written):
    kb = parse("""
variables:
  ill: {prior: 0.1}
  film: {values: [clear, dark], table: [{when: ill, p: {clear: 0.02, dark: 0.98}}, {p: {clear: 0.95, dark: 0.05}}]}
""")
    (rule,) = load(written(load(written(kb, ".bif")), ".yaml")).rules
    assert (str(rule.condition), str(rule.conclusion)) == ("ill", "film is dark")


def test_a_table_that_is_nearly_a_noisy_or_stays_a_table(written):
    assert load(written(load(SAMPLES / "pump.bif"), ".yaml")).variables["noise"].table


def test_rule_files_made_of_networks_have_the_same_joint(written):
    for seed in range(30):
        network = load(written(random_base(random.Random(seed), size=4, rules=5, causal=0.9), ".bif"))
        back = load(written(network, ".yaml"))
        joint = Enumeration(back).joint(list(network.variables))
        assert np.allclose(joint, Enumeration(network).table, atol=1e-9), seed


@pytest.mark.parametrize("suffix", [".xdsl", ".yaml"])
@pytest.mark.parametrize("source", [SAMPLES / "workshop.xdsl", TESTS / "cases" / "decide-urns.yaml"])
def test_roles_costs_decisions_and_utilities_survive(written, source, suffix):
    kb = load(source)
    back = load(written(kb, suffix))
    for name, variable in kb.variables.items():
        for field in "hypothesis", "ask", "cost", "label", "help", "decision", "knows", "value_labels":
            assert getattr(back.variables[name], field) == getattr(variable, field)
    expected = [sum(u.amount * Enumeration(base).probability(u.when) for u in base.utilities) for base in (kb, back)]
    assert expected[0] == pytest.approx(expected[1])


def test_losses_are_named():
    kb = load(TESTS / "cases" / "decide-urns.yaml")
    (note,) = convert(kb, Path("x.bif")).notes
    assert all(word in note for word in ("cases", "decisions", "utilities", "costs"))
    assert convert(replace(kb, cases=()), Path("x.xdsl")).notes == ()


def test_a_cycle_through_a_negation_is_named():
    kb = parse("variables: {a: {}, b: {}}\nrules: [{if: a, then: b}, {if: not b, then: a}]")
    with pytest.raises(InputError, match="b → a → b runs through a negation"):
        convert(kb, Path("x.bif"))


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [("pitfalls/11-cycle", "short_a", 0.001 * 0.72), ("tests/cases/wine.yaml", "colour", 0.3)],
)
def test_rules_that_run_in_a_circle_are_unfolded(source, name, expected, suffix, written):
    network = load(written(load(source), suffix))
    assert ProbabilityModel(network).given({}).marginals([name])[name][0] == pytest.approx(expected)


def test_an_xdsl_has_plain_tables_in_genies_order(written):
    root = ElementTree.parse(written(load(SAMPLES / "pump.bif"), ".xdsl"))
    *_, noise = nodes = list(root.iter("cpt"))
    assert [node.get("id") for node in nodes] == ["worn", "load", "noise"]
    assert [child.tag for child in noise] == ["state", "state", "parents", "probabilities", "property"]
    assert noise.findtext("parents") == "worn load"
    assert noise.findtext("probabilities").split()[::2] == ["0.1", "0.2", "0.3", "0.6", "0.7", "0.9"]  # No, then Yes


def test_genies_own_file_is_written_back_with_its_tables_and_marks(written, data):
    def definitions(path):
        for node in ElementTree.parse(path).iter("cpt"):
            states = [(state.get("id"), state.get("fault")) for state in node.iter("state")]
            numbers = np.array(node.findtext("probabilities").split(), float)
            yield node.get("id"), (states, node.findtext("parents"), pytest.approx(numbers, abs=1e-6))

    source = data / "formats" / "genie_HeparII.xdsl"
    ours = dict(definitions(written(load(source), ".xdsl")))
    for name, (states, parents, numbers) in definitions(source):
        assert (states, parents, numbers.expected) == ours[name]


def fault_marks(path):
    nodes = ElementTree.parse(path).iter("cpt")
    return [(node.get("id"), state.get("id")) for node in nodes for state in node if state.get("fault")]


def test_only_faults_are_marked_and_no_two_nodes_share_a_name(written):
    path = written(load(FAULTS / "samelabel.yaml"), ".xdsl")
    assert fault_marks(path) == [("left", "yes"), ("right", "yes"), ("battery_ok", "no")]
    names = [name.text for name in ElementTree.parse(path).iter("name")]
    assert names == ["Pump failed (left)", "Pump failed (right)", "battery_ok", "s"]
    marked = written(load(FAULTS / "fault-marks.xdsl"), ".yaml")
    assert fault_marks(written(load(marked), ".xdsl")) == [("Seal", "worn"), ("Bearing", "dry"), ("Bearing", "broken")]


def test_none_of_these_is_a_state_and_no_fault(written):
    kb = parse("""
variables: {fur: {ask: "Fur?", prior: 0.3}, big: {ask: "Big?", prior: 0.5}, pet: {hypothesis: true, values: [cat, dog]}}
rules: [{if: fur and big, then: pet is dog}, {if: fur and not big, then: pet is cat}]
""")
    assert fault_marks(written(kb, ".xdsl")) == [("pet", "cat"), ("pet", "dog")]
    for suffix in ".bif", ".xdsl":
        path = written(kb, suffix)
        assert peer_posterior(path, "pet", {}) == pytest.approx([0.15, 0.15, 0.7])
        assert load(path).variables["pet"].values == ("cat", "dog", "none of these")


@pytest.mark.parametrize("suffix", [".bif", ".xdsl"])
def test_a_hundred_clashing_rules_make_a_small_file(written, suffix):
    kb = load(FAULTS / "then100.yaml")
    path = written(kb, suffix)
    assert path.stat().st_size < 2_000_000
    marginals = [ProbabilityModel(base).given({}).marginals(["a0_8", "a0_4"]) for base in (kb, load(path))]
    for name, marginal in marginals[0].items():
        assert marginals[1][name] == pytest.approx(marginal)


def test_a_decision_tree_with_forty_leaves_makes_a_small_file(written):
    leaves = range(40)
    paths = [" and ".join([*(f"not q{earlier}" for earlier in range(leaf)), f"q{leaf}"]) for leaf in leaves]
    kb = parse(
        f"variables:\n  animal: {{hypothesis: true, values: [{', '.join(f'a{leaf}' for leaf in leaves)}]}}\n"
        + "".join(f"  q{leaf}: {{ask: q, prior: 0.1}}\n" for leaf in leaves)
        + "rules:\n"
        + "".join(f"  - {{if: {path}, then: animal is a{leaf}}}\n" for leaf, path in enumerate(paths))
    )
    path = written(kb, ".bif")
    assert path.stat().st_size < 2_000_000
    answers = {f"q{leaf}": "yes" if leaf == 30 else "no" for leaf in leaves}
    assert peer_posterior(path, "animal", answers)[30] == pytest.approx(1)
