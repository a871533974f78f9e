import pytest

import dubio
from dubio.authoring.sensitivity import leader, report
from dubio.authoring.sensitivity.one_way import analyse
from dubio.formats.rules.reader import parse
from tests.layered_bases import generate

RULES = """
variables: {rust: {hypothesis: true}, rot: {hypothesis: true}, limp: {ask: "Limp?"}, dust: {ask: "Dust?"}}
rules:
  - {id: limp-rust, if: limp, then: rust, strength: 0.5}
  - {id: dust-rust, if: dust, then: rust, strength: 0.6}
  - {id: limp-rot, if: limp, then: rot, strength: 0.7}
"""


def test_where_certainty_factors_lead_it_is_their_verdict_that_is_flipped():
    consultation = dubio.Consultation(parse(RULES))
    consultation.restore({"limp": "yes", "dust": "yes"})
    found = analyse(consultation.snapshot)
    assert report.as_json(found)["leader"] == {"label": "rust", "belief": pytest.approx(0.8), "error": 0}
    # 1 - 0.4 (1 - x) = 0.7 and 1 - 0.5 (1 - x) = 0.7. No prior has a part in it.
    flips = {point.name: point.flips_at for point in found.flip_points}
    assert flips == pytest.approx({"limp-rot": 0.8, "limp-rust": 0.25, "dust-rust": 0.4}, abs=1e-4)


def test_trying_the_fired_rules_on_parts_of_the_base_loses_no_flip(monkeypatch):
    consultation = dubio.Consultation(parse(generate("then", 40, 1)))
    kb = consultation.kb
    for rule in reversed(kb.rules[::3]):
        for part in rule.condition.parts:
            if not kb.variables[part.variable].hypothesis:
                consultation.answer(part.variable, kb.variables[part.variable].values[min(part.values)])
    found = analyse(consultation.snapshot, 100, 60)
    monkeypatch.setattr(leader, "cycles", lambda _: [["a cycle, on which every rule is tried on the whole base"]])
    assert found.flip_points and found == analyse(consultation.snapshot, 100, 60)
