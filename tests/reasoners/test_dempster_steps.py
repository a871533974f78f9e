import random

import dubio
from tests.calculator import last_figure, printed_lines, redo, rounds_to
from tests.random_bases import random_answers, random_base


def test_the_products_of_random_bases_can_be_redone_and_come_to_the_interval_that_is_shown():
    worked = 0
    for seed in range(25):
        rng = random.Random(seed)
        kb = random_base(rng, size=3, rules=8, causal=0, tables=0)
        consultation = dubio.Consultation(kb, reasoners=["dempster"])
        consultation.update({name: a for name, a in random_answers(rng, kb, 3).items() if name != "v2"})
        lines = printed_lines(consultation.snapshot.explain("dempster", "v2", 0))
        if redo(lines):
            worked += 1
            interval = consultation.snapshot.belief("dempster", kb.variables["v2"].literal(0))
            results = [last_figure(line) for line in lines if line.startswith(("Belief,", "Plausibility,"))]
            assert all(rounds_to(*pair) for pair in zip(interval, results, strict=True))
    assert worked >= 5
