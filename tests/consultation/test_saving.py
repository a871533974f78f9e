import errno
import json
import os
import random
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from dubio import Consultation, InputError, load
from dubio.consultation.closure import Closure, TrueFault
from dubio.consultation.folders import saved
from dubio.consultation.saved_case import read_case
from dubio.consultation.saving import ConsultationFile

SNEEZE = Path("tests/cases/causes-sneeze.yaml").read_text()
KEPT = Path(__file__).parent / "saved"  # never regenerated: these stand for the files that users have kept


@pytest.fixture
def rules(tmp_path):
    (path := tmp_path / "sneeze.yaml").write_text(SNEEZE)
    return path


def begin(source, **answers):
    journal = ConsultationFile(Consultation(load(source)), str(source))
    journal.consultation.restore(answers)
    journal.save()
    return journal


def test_a_consultation_resumes_whole_and_only_its_owner_can_read_it(rules):
    journal = begin(rules, sneezes="yes", cat={"yes": 0.9}, allergy="unknown")
    resumed, remarks = ConsultationFile.resume(journal.path)
    assert (resumed.consultation.answers, remarks) == (journal.consultation.answers, [])
    assert journal.path.stat().st_mode & 0o777 == 0o600
    assert [(entry.path, len(entry.case.answers)) for entry in saved()] == [(journal.path, 3)]


def test_steps_of_time_and_repairs_resume():
    journal = begin("umbrella", umbrella="yes")
    journal.consultation.next_step()
    journal.consultation.answer("umbrella", "yes")
    journal.save()
    assert ConsultationFile.resume(journal.path)[0].consultation.beliefs("bayes")["rain"]["yes"] == pytest.approx(
        0.883, abs=5e-4
    )
    journal = begin("car", starts="no", cranking="slow")
    journal.consultation.tried("flat_battery")
    journal.save()
    resumed = ConsultationFile.resume(journal.path)[0].consultation
    assert resumed.written() == {"starts": "no", "flat_battery": "no"}
    assert resumed.undo() and resumed.written() == {"starts": "no", "cranking": "slow"}


def test_a_changed_rule_file_is_used_and_the_changes_are_named(rules):
    journal = begin(rules, sneezes="yes", cat="yes")
    rules.write_text(SNEEZE.partition("cases:")[0].replace("0.75", "0.5").replace("cat", "dog"))
    resumed, remarks = ConsultationFile.resume(journal.path)
    assert {"Variable removed: cat", "Strength changed: if cold causes sneezes (0.75 to 0.5)"} <= set(remarks)
    resumed.save()
    assert json.loads(journal.path.read_text())["answers"] == {"sneezes": "yes", "cat": "yes"}


def test_without_its_rule_file_it_uses_its_own_copy(rules):
    journal = begin(rules, sneezes="yes")
    rules.unlink()
    resumed, (remark,) = ConsultationFile.resume(journal.path)
    assert "copy" in remark
    assert resumed.consultation.beliefs("bayes")["cold"]["yes"] == pytest.approx(0.6163, abs=5e-5)


def test_two_consultations_on_one_file_lose_nothing(rules):
    path = begin(rules, sneezes="yes").path
    one, other = ConsultationFile.resume(path)[0], ConsultationFile.resume(path)[0]
    for journal, name in ((one, "cat"), (other, "allergy"), (one, "cold")):
        journal.consultation.answer(name, "no")
        journal.save()
    kept = sorted(sorted(ConsultationFile.resume(entry.path)[0].consultation.answers) for entry in saved())
    assert kept == [["allergy", "sneezes"], ["cat", "cold", "sneezes"]]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_damages_nothing_and_the_next_save_catches_up(rules, monkeypatch, code):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    journal = begin(rules, sneezes="yes")
    before = journal.path.read_bytes()
    journal.consultation.answer("cat", "no")
    with monkeypatch.context() as patch, pytest.raises(InputError, match=os.strerror(code)):
        patch.setattr(os, "fsync", refuse)
        journal.save()
    assert journal.path.read_bytes() == before and list(journal.path.parent.iterdir()) == [journal.path]
    journal.save()
    assert list(ConsultationFile.resume(journal.path)[0].consultation.answers) == ["sneezes", "cat"]


SAVER = """
import sys, pathlib
from dubio.consultation.saving import ConsultationFile
journal = ConsultationFile.resume(pathlib.Path(sys.argv[1]))[0]
for count in range(1, 100_000):
    journal.consultation.answer("cat", "yes", count / 100_000)
    journal.save()
    print(count, flush=True)
"""


def test_a_kill_while_saving_loses_no_answer_that_was_confirmed(rules):
    rng = random.Random(0)
    for _ in range(5):
        path = begin(rules, sneezes="yes").path
        with subprocess.Popen([sys.executable, "-c", SAVER, path], stdout=subprocess.PIPE, text=True) as saver:
            first = saver.stdout.readline()
            time.sleep(rng.uniform(0, 0.02))
            saver.kill()
            confirmed = int((first + saver.stdout.read()).split()[-1])
        written = ConsultationFile.resume(path)[0].consultation.written()
        assert written["sneezes"] == "yes" and round(written["cat"]["yes"] * 100_000) in (confirmed, confirmed + 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "upgrade Dubio"),
        ({"answers": {"cat": [1]}}, "damaged"),
        ({"earlier": [{}]}, "damaged"),
        ({"closed": {"faults": ["cold"]}}, "its 'closed'"),
        ({"quotes": {"cat": 1}}, "damaged"),
        ({"title": None}, "its 'title'"),
        ({"options": {"method": "guess"}}, "dubio: cannot be resumed"),
        ({"source": "gone.yaml", "rules": "{"}, "needs gone.yaml"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_and_left_alone(rules, change, message):
    path = begin(rules).path
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        ConsultationFile.resume(path)
    assert path.read_text() == text


def test_files_saved_in_format_1_open_whole():
    sneeze = ConsultationFile.resume(KEPT / "format-1-sneeze.dubio")[0].consultation
    assert sneeze.written() == {"sneezes": "yes", "allergy": "unknown", "cat": {"yes": 0.9}} and not sneeze.unfit
    assert sneeze.beliefs("cf")["cold"]["yes"] == pytest.approx(0.5737, abs=5e-5)
    umbrella = ConsultationFile.resume(KEPT / "format-1-umbrella.dubio")[0].consultation
    assert umbrella.beliefs("bayes")["rain"]["yes"] == pytest.approx(0.883, abs=5e-4)


@pytest.mark.parametrize("name", sorted(path.name for path in KEPT.iterdir()))
def test_a_file_of_an_earlier_format_resumes_as_it_was_left_and_again_once_saved(tmp_path, name):
    """`car` and `network` give answers at the start, which these files lack or contradict."""
    left = json.loads((KEPT / name).read_bytes())
    (path := tmp_path / name).write_bytes((KEPT / name).read_bytes())
    for _ in range(2):
        file, _ = ConsultationFile.resume(path)
        assert file.consultation.written() == left["answers"] and not file.consultation.unfit
        assert file.consultation.panel.options.lead == left["options"].get("lead")
        assert read_case(path).answers == left["answers"] and read_case(path).closure is None
        file.save()
        now = json.loads(path.read_bytes())
        assert (now["format"], now["earlier"], now["reasoners"]) == (3, left["earlier"], left["reasoners"])


LAMP = """
given: {dark: yes}
otherwise: Call an electrician.
variables:
  bulb: {hypothesis: true, prior: 0.1}
  dark: {ask: "Is it dark?", prior: 0.01}
  glass: {values: [clear, black], ask: "How does the glass look?", prior: {clear: 0.99, black: 0.01}}
rules:
  - {if: bulb, causes: dark}
  - {if: bulb, causes: glass is black, strength: 0.6}
"""


@pytest.mark.parametrize("rule_file_stays", [True, False])
def test_a_given_answer_taken_back_none_of_these_and_the_lead_are_kept(tmp_path, rule_file_stays):
    (rules := tmp_path / "lamp.yaml").write_text(LAMP)
    file = ConsultationFile(Consultation(load(rules), lead="cf"), str(rules))
    file.consultation.retract("dark")
    file.consultation.answer("glass", "none of these")
    file.save()
    if not rule_file_stays:
        rules.unlink()
    resumed = ConsultationFile.resume(file.path)[0].consultation
    assert (resumed.written(), resumed.unfit) == ({"glass": "none of these"}, {})
    assert resumed.panel.options.lead == "cf"
    assert list(resumed.base.given) == ["dark"] and resumed.base.otherwise == "Call an electrician."


def test_a_lead_that_is_not_installed_is_dropped(rules):
    path = begin(rules).path
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"reasoners": ["cf", "oracle"], "options": {"lead": "oracle"}})
    )
    file, remarks = ConsultationFile.resume(path)
    assert file.consultation.panel.options.lead is None and remarks == ["The reasoner 'oracle' is not installed here."]


def test_a_file_with_a_byte_order_mark_is_saved_in_place(rules):
    path = begin(rules).path
    path.write_text(path.read_text(), encoding="utf-8-sig")
    file, _ = ConsultationFile.resume(path)
    file.save()
    assert file.path == path


@pytest.mark.parametrize("layout", [None, {"indent": 1, "sort_keys": True}, {}])
def test_a_closed_case_is_in_a_format_that_earlier_releases_refuse_and_reads_back_whole(rules, layout):
    file = begin(rules, sneezes="yes")
    time = datetime.fromisoformat("2026-03-01T09:30:00+05:30")
    closure = Closure(time, (TrueFault("cold", "yes", "A cold"),), ("dust",), 'a note,\n "rules": of two lines', "T-1")
    file.consultation.closure = closure
    file.save()
    record = json.loads(file.path.read_text())
    if layout is not None:
        file.path.write_text(json.dumps(record, **layout))
    assert (record["format"], record["closed"]["time"]) == (3, "2026-03-01T09:30:00+05:30")
    assert read_case(file.path).closure == ConsultationFile.resume(file.path)[0].consultation.closure == closure
    assert read_case(file.path).source == str(rules)
