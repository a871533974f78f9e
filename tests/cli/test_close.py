import json
import os

import pytest

from dubio.consultation.folders import saved
from dubio.consultation.saved_case import read_case
from tests.cli.test_commands import dubio
from tests.tui.conftest import lamp  # noqa: F401

pytestmark = pytest.mark.usefixtures("lamp")


def latest():
    return next(saved())


def test_a_case_is_named_in_any_way_closed_again_amended_and_reopened():
    dubio("lamp.yaml", typed="yes\n")
    path = latest().path
    refused = dubio("close", "last", "--fault", "blub")
    assert refused.exit_code == 2 and "did you mean 'bulb'" in refused.stderr and "--new-fault" in refused.stderr
    assert dubio("close", "last").exit_code == 2 and latest().case.closure is None
    dubio("close", path.stem[-6:], "--fault", "bulb", "--new-fault", "Loose wire", "--ticket", "T-1")
    assert read_case(path).closure.labels == ["Dead bulb", "Loose wire"]
    dubio("close", "t-1", "--note", "Twice now")
    closed = json.loads(dubio("close", path, "--no-fault", "--json").stdout)["closed"]
    assert (closed["faults"], closed["new_faults"], closed["ticket"], closed["note"]) == ([], [], "T-1", "Twice now")
    dubio("close", "T-1", "--reopen")
    assert [summary.case.closure for summary in saved()] == [None]
    assert "there is no case 'T-1'" in dubio("close", "T-1", "--no-fault").stderr


def test_a_repair_that_worked_is_the_fault_and_the_ticket_has_no_reasoning(tmp_path):
    dubio("lamp.yaml", "--from", "-", "-avolts=12", typed="filament open\n")
    dubio("--resume", typed="fixed\n")
    dubio("close", "last", "--ticket", "T-2", "--export", "ticket.md")
    ticket = (tmp_path / "ticket.md").read_text()
    for text in ("Closed: Dead bulb", "T-2", "Change the bulb (Dead bulb): it worked", "| yes | filament open |"):
        assert text in ticket
    assert "<https://example.org/bulb>" in ticket
    assert "%" not in ticket and "bits" not in ticket.lower()


@pytest.mark.parametrize(("fault", "passes"), [("bulb", True), ("fuse", False)])
def test_a_test_expects_the_true_fault_from_what_was_known_before_the_repair(tmp_path, fault, passes):
    dubio("lamp.yaml", "--from", "-", typed="filament open, token s3cret\n")
    dubio("--resume", typed=f"fixed {fault}\n")
    said = dubio("close", "last", "--note", "s3cret", "--test", "lamp.yaml").stdout
    assert ("It passes" in said) == passes == (dubio("test", "lamp.yaml").exit_code == 0)
    assert "s3cret" not in (tmp_path / "lamp.yaml").read_text()


def test_line_by_line_a_case_is_closed_and_a_slip_is_refused():
    assert dubio("lamp.yaml", typed="yes\nclose blub\n").exit_code == 2
    dubio("--resume", typed="close Dead bulb; new Loose wire, red\nticket T-3\nnote Seen before\n")
    closure = latest().case.closure
    assert (closure.labels, closure.ticket, closure.note) == (["Dead bulb", "Loose wire, red"], "T-3", "Seen before")
    assert "Closed: Nothing was wrong" in dubio("--resume", typed="close none\nreopen\n").stdout
    assert latest().case.closure is None


def test_only_the_teams_folder_holds_cases_that_others_may_read(tmp_path, monkeypatch):
    dubio("lamp.yaml", typed="yes\n")
    monkeypatch.setenv("DUBIO_CASES", str(tmp_path))
    usual = os.umask(0o007)
    try:
        dubio("lamp.yaml", typed="no\n")
        dubio("close", "last", "--fault", "fuse")
    finally:
        os.umask(usual)
    kept = {(summary.path.parent == tmp_path, summary.path.stat().st_mode & 0o777) for summary in saved()}
    assert kept == {(True, 0o660), (False, 0o600)}
