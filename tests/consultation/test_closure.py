from datetime import UTC, datetime, timedelta

import pytest

from dubio import Consultation, InputError
from dubio.formats.rules.reader import parse

PUMP = parse(
    """
variables:
  worn_seal: {hypothesis: true, prior: 0.1, label: The seal is worn}
  power_ok: {hypothesis: true, prior: 0.95}
  valve: {hypothesis: true, values: [normal, stuck, leaking], prior: {normal: 0.9, stuck: 0.05, leaking: 0.05}}
  hose: {hypothesis: true, values: [normal, kinked, leaking], prior: {normal: 0.9, kinked: 0.05, leaking: 0.05}}
  wet: {ask: "Is it wet?"}
rules:
  - {if: worn_seal, causes: wet}
""",
    "pump.yaml",
)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("worn_seal", "worn_seal=yes"),
        ("Worn seal", "worn_seal=yes"),
        ("the seal is WORN", "worn_seal=yes"),
        ("power_ok", "power_ok=no"),
        ("stuck", "valve=stuck"),
        ("hose = leaking", "hose=leaking"),
    ],
)
def test_a_fault_goes_by_its_name_its_value_or_its_label(typed, meant):
    assert [fault.written for fault in Consultation(PUMP).close(typed).faults] == [meant]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (["worn_seel"], "did you mean 'worn_seal'"),
        (["wet"], "no fault 'wet'"),
        (["leaking"], "valve=leaking or hose=leaking"),
        (["valve"], "valve=stuck or valve=leaking"),
        (["stuck", "valve=leaking"], "exclude each other"),
    ],
)
def test_a_slip_never_becomes_a_new_fault_and_leaves_the_record_as_it_was(faults, message):
    consultation = Consultation(PUMP)
    before = consultation.close("kinked")
    with pytest.raises(InputError, match=message):
        consultation.close(faults)
    assert consultation.closure == before


def test_a_case_is_closed_with_several_faults_again_with_none_and_reopened():
    consultation = Consultation(PUMP)
    closure = consultation.close(["kinked"], ["Cracked  housing", "cracked housing", "worn seal"], ticket=" T-1 ")
    assert (closure.labels, closure.ticket) == (["hose: kinked", "The seal is worn", "Cracked housing"], "T-1")
    assert closure.new_faults == ("Cracked housing",)
    assert abs(datetime.now(UTC) - closure.time) < timedelta(minutes=1)
    assert consultation.close([]).labels == []
    consultation.reopen()
    assert consultation.closure is None
