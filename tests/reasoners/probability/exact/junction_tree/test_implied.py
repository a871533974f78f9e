import math
import random

import numpy as np
import pytest

from dubio.reasoners.probability.engine import Subnetwork, ZeroProbability
from dubio.reasoners.probability.exact.junction_tree.engine import JunctionTreeEngine
from dubio.reasoners.probability.exact.junction_tree.implied import Implications
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from tests.benchmarks.noisy_or import generate
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base
from tests.reasoners.probability.checks import close
from tests.reasoners.probability.noisy_or_bases import as_evidence, as_gated_tables, quickscore


def test_implied_values_are_certain_by_brute_force():
    found = 0
    for seed in range(150):
        rng = random.Random(seed)
        kb = random_base(rng, size=5)
        truth = Enumeration(kb, random_answers(rng, kb, 3))
        try:
            completed = Implications(kb).completed(truth.evidence)
        except ZeroProbability:
            assert not truth.possible
            continue
        for name in completed.keys() - truth.evidence.keys() if truth.possible else ():
            close(completed[name], truth.marginal(name))
            found += 1
    assert found >= 10


def test_absent_findings_fall_apart_into_their_causes():
    """With its gates and tables left whole, this network's tree would not fit."""

    class Narrow(JunctionTreeEngine):
        settings = TreeSettings(most_cells=1e5, most_extra_arrows=-math.inf)

    priors, findings = generate(3, 40, 12, 200)
    present, absent = range(2), range(2, 12)
    log_evidence, posteriors = quickscore(priors, findings, present, absent)
    kb = as_gated_tables(priors, findings, random.Random(0))
    found = Narrow(Subnetwork(kb, list(kb.variables))).condition(as_evidence(present, absent))
    assert found.log_evidence == pytest.approx(log_evidence)
    close(np.array(found.marginals(kb.hypotheses))[:, 0], posteriors)
