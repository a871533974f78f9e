import pytest

from dubio import Consultation
from dubio.formats.rules.reader import parse

LAMP = """
broken: not lit
variables:
  surge: {hypothesis: true, prior: 0.2}
  bulb: {hypothesis: true, prior: 0.1, repair: {action: Change the bulb, cost: 2}}
  fuse: {hypothesis: true, prior: 0.1, repair: {action: Change the fuse, cost: 10}}
  lit: {ask: "Lit?", prior: 1}
  rattle: {ask: "Does the bulb rattle?", prior: 0.01, cost: COST}
  soot: {ask: "Soot on the glass?", prior: 0.01, cost: 50}
  radio: {ask: "Does the radio play?", prior: 0.9, cost: 50}
rules:
  - {if: surge, causes: bulb, strength: 0.5}
  - {if: bulb or fuse, causes: not lit}
  - {if: bulb, causes: {rattle: 0.95, soot: 0.5}}
  - {if: fuse, causes: not radio}
"""
ONE_FAULT = """
variables:
  fault:
    hypothesis: true
    values: [cable, card, driver]
    prior: {cable: 0.5, card: 0.3, driver: 0.2}
    repair: {cable: {action: Swap it, cost: 10}, card: {action: Swap it, cost: 3}, driver: {action: Update, cost: 8}}
  link: {ask: "Link light?", cost: COST, table: [{when: fault is cable, p: 0}, {p: 1}]}
  card_seated: {prior: 0.5}
"""


def consult(text, cost, answers):
    consultation = Consultation(parse(text.replace("COST", str(cost))))
    consultation.restore(answers)
    return consultation


@pytest.mark.parametrize(("cost", "due"), [(3.4, False), (3.6, True)])
def test_a_repair_is_due_when_no_test_pays_for_itself(cost, due):
    # Card, cable, driver cost 3 + 0.7 * 10 + 0.2 * 8 = 11.6. After the light: 0.5 * 10 + 0.5 * 3 + 0.2 * 8 = 8.1.
    remedy = consult(ONE_FAULT, cost, {"card_seated": "yes"}).conclusion().remedy
    assert (str(remedy.fault.literal), remedy.due) == ("fault is card", due)
    assert (remedy.cost_to_fix, remedy.saving) == pytest.approx((11.6, 3.5 - cost))


def test_a_cheap_repair_comes_before_a_test_that_can_wait():
    # Blind: 1 + 0.7 * 100 + 0.2 * 100 = 91. The light first: 10 + 0.5 * 100 + 0.5 * 1 + 0.2 * 100 = 80.5, so it pays.
    # But the card first, and the light only if that fails: 1 + 0.7 * (10 + 100) = 78.
    text = ONE_FAULT.replace("cost: 10", "cost: 100").replace("cost: 8", "cost: 100").replace("cost: 3", "cost: 1")
    remedy = consult(text, 10, {"card_seated": "yes"}).conclusion().remedy
    assert remedy.due and (remedy.cost_to_fix, remedy.saving) == pytest.approx((91, 78 - 80.5))


def test_a_failed_repair_rules_out_one_value_of_many():
    consultation = consult(ONE_FAULT, 1, {})
    consultation.tried("fault", "card")
    assert consultation.beliefs("bayes")["fault"] == pytest.approx({"cable": 5 / 7, "card": 0, "driver": 2 / 7})


def test_a_failed_repair_is_evidence_and_reopens_only_what_it_may_have_changed():
    before = {"lit": "no", "rattle": "yes", "soot": "no", "radio": "unknown"}
    consultation = consult(LAMP, 1, before)
    assert consultation.conclusion().remedy.fault.repair.action == "Change the bulb"
    assert consultation.tried("bulb") == ["rattle"]
    assert consultation.written() == {"lit": "no", "soot": "no", "radio": "unknown", "bulb": "no"}
    beliefs = consultation.beliefs("bayes")
    assert beliefs["fuse"]["yes"] == pytest.approx(1)
    assert beliefs["surge"]["yes"] == pytest.approx(0.2)  # a bulb that was made good says nothing of surges
    assert consultation.beliefs("default")["fuse"]["yes"] == "all"
    consultation.undo()
    assert consultation.written() == before


def test_a_repair_that_works_ends_the_consultation():
    consultation = consult(LAMP, 1, {"lit": "no"})
    consultation.tried("bulb", worked=True)
    assert consultation.conclusion().stop == "The repair worked: Change the bulb"


def test_nothing_is_offered_for_what_works():
    assert consult(LAMP, 1, {"lit": "yes"}).conclusion().remedy is None


@pytest.mark.parametrize(
    ("repair", "included"),
    [
        ("{action: Fit a new lamp, cost: 10, includes: bulb}", True),
        ("{action: 'Change the fuse, and change the bulb', cost: 10}", True),
        ("{action: Change the bulb, cost: 10}", True),
        ("{action: Change the bulb holder, cost: 10}", False),
        ("{action: 'Change the fuse, or change the bulb', cost: 10}", False),
    ],
)
def test_a_failed_repair_rules_out_those_that_it_included(repair, included):
    consultation = consult(LAMP.replace("{action: Change the fuse, cost: 10}", repair), 1, {"lit": "no"})
    consultation.tried("fuse")
    assert (consultation.written().get("bulb") == "no") is included
    assert (consultation.conclusion().remedy is None) is included


def test_a_short_action_includes_no_other():
    consultation = consult(ONE_FAULT, 1, {})
    consultation.tried("fault", "cable")
    assert consultation.conclusion().remedy.fault.named == ("fault", "card")


def test_forks_that_try_the_same_repair_share_its_compiled_base_but_not_their_leader():
    start = Consultation("car")
    first, second, third = start.fork(), start.fork(), start.fork()
    second.tried("terminals")
    third.choose_lead("cf")
    for fork in (first, second, third):
        fork.tried("flat_battery")
    assert first.kb is not start.kb and first.panel.shared is second.panel.shared
    assert first.panel.past.before is None and second.panel.past.before.record.tried == ("terminals", "yes")
    assert (first.snapshot.lead, third.snapshot.lead) == ("bayes", "cf")
