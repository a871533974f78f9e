import math

import pytest

from dubio.report.queries import Queries
from tests.enumeration import Enumeration
from tests.random_bases import random_condition
from tests.report.consultations import random_case


@pytest.mark.parametrize("seed", range(25))
def test_probabilities_explanations_and_weights_match_brute_force(seed):
    rng, consultation, truth = random_case(seed)
    kb, queries = consultation.kb, Queries(consultation)
    condition = random_condition(rng, list(kb.variables.values()), 3)
    assert queries.probability(str(condition)) == (pytest.approx(truth.probability(condition)), True, 0)

    best, joint = queries.most_probable(), truth.joint(kb.hypotheses)
    assert best.probability == pytest.approx(joint.max())
    assert joint[tuple(kb.variables[n].index(v) for n, v in best.values.items())] == pytest.approx(joint.max())

    now = truth.marginal("v0")[0]
    for name, bits, without, *_ in queries.weights(str(kb.variables["v0"].literal(0))).weighed:
        before = Enumeration(kb, {n: a for n, a in consultation.answers.items() if n != name}).marginal("v0")[0]
        assert without == pytest.approx(before)
        if 1e-9 < now < 1 - 1e-9:
            assert bits == pytest.approx(math.log2(now / (1 - now) * (1 - before) / before), abs=1e-9)
