import math

import pytest

import dubio
from dubio.formats.rules.reader import parse

TWO_WAY = """
variables:
  crossed: {hypothesis: true, prior: 0.3}
  weather: {prior: 0.5, ask: "Is it raining?"}
  switch: {prior: 0.5, ask: "Is the switch up?"}
  lamp: {ask: "Is it lit?", table: [{when: switch and not crossed or crossed and not switch, p: 0.99}, {p: 0.01}]}
"""


def test_a_pair_that_tells_nothing_alone_is_still_asked():
    consultation = dubio.Consultation(parse(TWO_WAY), ["bayes"])
    first = consultation.questions()[0]
    assert (first.variable, first.bits, first.opens.variable) == ("switch", 0, "lamp")
    assert not consultation.snapshot.conclusion().stop


def test_an_input_that_is_only_read_from_a_gauge_opens_its_pair():
    gauged = TWO_WAY.replace(', ask: "Is the switch up?"', "") + (
        '  gauge: {ask: "Does the gauge say up?", table: [{when: switch, p: 1}, {p: 0}]}\n'
    )
    first = dubio.Consultation(parse(gauged), ["bayes"]).questions()[0]
    assert (first.variable, first.opens.variable) in {("gauge", "lamp"), ("lamp", "gauge")}

    def entropy(p):
        return -p * math.log2(p) - (1 - p) * math.log2(1 - p)

    assert first.opens.bits == pytest.approx(entropy(0.3 * 0.99 + 0.7 * 0.01) - entropy(0.01))
