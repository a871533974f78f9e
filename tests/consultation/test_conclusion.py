import pytest

import dubio
from dubio.formats.rules.reader import parse

LAMP = """
given: {lit: no}
variables:
  bulb: {hypothesis: true, prior: 0.2, repair: {action: Change the bulb, cost: 2}}
  fuse: {hypothesis: true, prior: 0.1, repair: {action: Change the fuse, cost: 10}}
  lit: {ask: "Is the lamp lit?", prior: 0.97}
  hum: {ask: "Does the fridge hum?", prior: 0.95}
rules:
  - {if: bulb or fuse, causes: not lit}
  - {if: fuse, causes: not hum}
"""


def test_each_sampled_number_of_a_conclusion_has_a_bar_that_holds_the_exact_one():
    def conclusion(method):
        consultation = dubio.Consultation(parse(LAMP), ["bayes"], method=method)
        consultation.answer("hum", "yes")
        return consultation.conclusion()

    exact, sampled = conclusion("exact"), conclusion("rejection")
    assert "±" not in exact.headline + exact.action
    assert "±" in sampled.headline and "±" in sampled.action
    assert sampled.found[0].probability == pytest.approx(0.2 / (0.2 + 0.8 * 0.03), abs=sampled.found[0].error)
    assert 0 < sampled.something_else_error < 0.05
    assert sampled.something_else == pytest.approx(exact.something_else, abs=sampled.something_else_error)
