import math
import random
from dataclasses import replace

import numpy as np
import pytest

from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import DenseTable
from dubio.model.variables import Variable
from dubio.reasoners.probability.engine import Declined, Subnetwork, ZeroProbability
from dubio.reasoners.probability.exact.bipartite.engine import BipartiteEngine
from dubio.reasoners.probability.model import ProbabilityModel
from tests.benchmarks.noisy_or import generate
from tests.enumeration import Enumeration
from tests.reasoners.probability.noisy_or_bases import ABSENT, PRESENT, as_evidence, as_gated_tables, quickscore


def whole(kb):
    return Subnetwork(kb, list(kb.variables))


def close(expected):
    return pytest.approx(np.array(expected), abs=1e-9)


def gated_rules(into_finding=1, second_finding=None, also_direct="c"):
    """Two causes of a gate with a leak, which causes a finding, as does one more cause."""
    named = {name: Variable(name, prior=(0.2, 0.8)) for name in ["a", "b", "c", "gate", "finding", "other"]}
    links = [("a", "gate", 0.5), ("b", "gate", 0.7), ("gate", "finding", into_finding), (also_direct, "finding", 0.3)]
    links.append((second_finding or "a", "other", 1))
    return RuleBase(named, tuple(Rule("r", named[x].literal(), named[y].literal(), s, True) for x, y, s in links))


@pytest.mark.parametrize("seed", range(30))
def test_tables_with_gates_agree_with_enumeration(seed):
    rng = random.Random(seed)
    priors = rng.choices((0, 0.001, 0.2, 0.2, 0.5, 1), k=4)
    findings = [
        (rng.choice((0, 0.03)), rng.sample(range(4), count), rng.choices((0.1, 0.5, 0.9, 1), k=count))
        for count in (4, 3, 2)
    ]
    kb = as_gated_tables(priors, findings, rng, *rng.choice([(("yes", "no"), 0), (("0", "1"), 1)]))
    likelihoods = [PRESENT, PRESENT, ABSENT, np.array([1, 0.2])]
    evidence = {name: rng.choice(likelihoods) for name in ["d0", *kb.questions] if rng.random() < 0.7}
    truth, names = Enumeration(kb, evidence=evidence), list(kb.variables)
    if not truth.possible:
        with pytest.raises(ZeroProbability):
            BipartiteEngine(whole(kb)).condition(evidence)
        return
    found = BipartiteEngine(whole(kb)).condition(evidence)
    assert found.log_evidence == pytest.approx(math.log(truth.evidence_probability))
    assert found.marginals(names) == close([truth.marginal(name) for name in names])
    assert found.pairs("f0", names) == close([truth.joint(["f0", name]) for name in names])
    bits = found.bits(kb.questions, kb.hypotheses, np.ones(3)).bits
    assert bits == close([truth.bits(name, kb.hypotheses) for name in kb.questions])


def test_gates_in_any_order_are_exact_where_a_junction_tree_is_too_wide():
    priors, findings = generate(3, 100, 14, 600)
    present, absent = range(10), range(10, 14)
    _, posteriors = quickscore(priors, findings, present, absent)
    kb = as_gated_tables(priors, findings, random.Random(0))
    posterior = ProbabilityModel(kb).weighted(as_evidence(present, absent))
    marginals = posterior.marginals(kb.variables)
    assert [marginals[name][0] for name in kb.hypotheses] == close(posteriors) and posterior.exact


def test_rules_may_make_a_gate_with_a_leak_and_an_answer_on_it_is_declined():
    kb, evidence = gated_rules(), {"finding": PRESENT, "other": PRESENT}
    engine, truth = BipartiteEngine(whole(kb)), Enumeration(kb, evidence=evidence)
    assert engine.condition(evidence).marginals(truth.names) == close([truth.marginal(name) for name in truth.names])
    with pytest.raises(Declined):
        engine.condition({"gate": PRESENT})


@pytest.mark.parametrize("change", [{"into_finding": 0.9}, {"second_finding": "gate"}, {"also_direct": "a"}])
def test_what_only_looks_like_a_gate_is_not_taken(change):
    assert not BipartiteEngine.applies(whole(gated_rules(**change)))


def test_a_table_that_is_nearly_a_noisy_or_is_not_taken():
    kb = as_gated_tables([0.1, 0.2], [(0.03, [0, 1], [0.5, 0.6])], random.Random(0))
    finding = kb.variables["f0"]
    p = finding.table.p.copy()
    p[0, 0] += 1e-7, -1e-7
    nearly = kb.with_variables(replace(finding, table=DenseTable(finding.table.parents, p)))
    assert BipartiteEngine.applies(whole(kb)) and not BipartiteEngine.applies(whole(nearly))
