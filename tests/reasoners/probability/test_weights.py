import math
import random

from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.weights import weights_of_evidence
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base
from tests.reasoners.probability.checks import close


def test_weights_of_evidence_match_enumeration():
    for seed in range(40):
        rng = random.Random(seed)
        kb = random_base(rng, size=5)
        answers = random_answers(rng, kb)
        if not (truth := Enumeration(kb, answers)).possible:
            continue
        weights = weights_of_evidence(ProbabilityModel(kb), answers, "v0", 0)
        assert {weight.answer for weight in weights.weighed} == {n for n, a in answers.items() if not a.unknown}
        for name, bits, without, *_ in weights.weighed:
            before = Enumeration(kb, {n: a for n, a in answers.items() if n != name}).marginal("v0")[0]
            close(without, before)
            if math.isfinite(bits):
                close(before * 2**bits / (before * 2**bits + 1 - before), truth.marginal("v0")[0])
