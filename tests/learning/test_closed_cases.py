import shutil

from dubio.formats.rules.reader import parse
from dubio.learning.case_log import CaseLog
from dubio.learning.closed_cases import ClosedCases
from dubio.learning.refitting.scores import score_cases
from dubio.learning.report import closed_case_notes
from tests.learning.desk import LAMP, TEXT, consulted, save


def read(folder, kb=LAMP):
    closed = ClosedCases(kb, [str(folder)])
    written = {
        case.name: {name: answer.written(kb.variables[name]) for name, answer in case.known.items()}
        for case in closed.cases
    }
    return closed, written, " ".join(closed_case_notes(closed))


def test_several_faults_or_none_settle_every_hypothesis(tmp_path):
    save(tmp_path / "a.dubio", consulted(rattles="yes", radio="unknown"), ["bulb", "cord"], ticket="T-1")
    save(tmp_path / "sub" / "b.dubio", consulted(frayed={"yes": 0.7}), [])
    closed, written, notes = read(tmp_path)
    assert written == {
        "T-1": {"lit": "no", "rattles": "yes", "bulb": "yes", "fuse": "no", "cord": "yes"},
        "sub/b.dubio": {"lit": "no", "frayed": {"yes": 0.7}, "bulb": "no", "fuse": "no", "cord": "no"},
    }
    assert "1 answer of 'unknown'" in notes and len(CaseLog.of(LAMP, closed.cases).hedged) == 1


def test_every_file_that_is_not_used_is_counted(tmp_path):
    save(tmp_path / "good.dubio", consulted(rattles="yes"), "bulb")
    shutil.copy(tmp_path / "good.dubio", tmp_path / "good copy.dubio")
    save(tmp_path / "open.dubio", consulted())
    fixed = consulted()
    fixed.tried("bulb", worked=True)
    save(tmp_path / "fixed.dubio", fixed)
    save(tmp_path / "torch.dubio", consulted(parse(TEXT.replace("title: Lamp", "title: Torch"))), "bulb")
    (tmp_path / "cut.dubio").write_bytes((tmp_path / "good.dubio").read_bytes()[:90])
    (tmp_path / "gone.dubio").symlink_to("nowhere")
    _, written, notes = read(tmp_path)
    assert len(written) == 1
    for words in ("1 open case: open.dubio", "is open: fixed.dubio", "1 copy", "'Torch' (1)", "2 files that could not"):
        assert words in notes


def test_a_ticket_that_was_closed_again_counts_once_but_two_machines_on_one_ticket_count_twice(tmp_path):
    save(tmp_path / "z.dubio", consulted(rattles="no"), "bulb", ticket="T-1")
    save(tmp_path / "a.dubio", consulted(rattles="no", radio="no"), "fuse", hours_later=1, ticket="t-1")
    save(tmp_path / "b.dubio", consulted(rattles="yes"), "bulb", ticket="T-1")
    for hour in (1, 2):
        save(tmp_path / f"{hour}.dubio", consulted(), "cord", hours_later=hour, ticket="n/a")
    closed, _, _ = read(tmp_path)
    assert closed.unused.copies == ["z.dubio"] and len(closed.cases) == 4


def test_an_answer_that_a_repair_may_have_changed_is_left_out_and_no_later_one_is_scored(tmp_path):
    consultation = consulted(rattles="yes")
    consultation.tried("bulb")
    consultation.answer("rattles", "no")
    consultation.answer("radio", "no")
    consultation.tried("fuse", worked=True)
    save(tmp_path / "a.dubio", consultation, ["bulb", "fuse"])
    closed, written, notes = read(tmp_path)
    assert written["a.dubio"] == {
        "lit": "no",
        "rattles": "yes",
        "radio": "no",
        "bulb": "yes",
        "fuse": "yes",
        "cord": "no",
    }
    assert "1 answer that an earlier repair" in notes
    (score,) = score_cases(LAMP, CaseLog.of(LAMP, closed.cases), [0])
    assert score.leaders == ["Blown bulb"] and score.log_loss > 4  # the fuse is as unlikely as it was before the radio


def test_cases_are_read_under_a_later_version_of_the_base(tmp_path):
    save(tmp_path / "a.dubio", consulted(rattles="no", radio="yes"), [], ["wall  SWITCH"])
    save(tmp_path / "b.dubio", consulted(), "cord")
    later = parse(TEXT.replace("cord", "wall_switch").replace("radio", "kettle"))
    closed, written, notes = read(tmp_path, later)
    assert written["a.dubio"] == {"lit": "no", "rattles": "no", "bulb": "no", "fuse": "no", "wall_switch": "yes"}
    assert {case.name: case.new_faults for case in closed.cases} == {"a.dubio": [], "b.dubio": ["cord"]}
    assert "cannot take, to 'radio'" in notes


def test_a_base_with_a_new_title_still_finds_its_cases(tmp_path):
    save(tmp_path / "a.dubio", consulted(rattles="no"), "fuse")
    _, written, notes = read(tmp_path, parse(TEXT.replace("title: Lamp", "title: Desk lamp")))
    assert len(written) == 1 and "those of 'Lamp' were used" in notes


def test_a_fault_that_may_follow_from_the_named_one_stays_unknown(tmp_path):
    kb = parse(f"{TEXT}  - {{if: cord, causes: fuse, strength: 0.9}}\n")
    save(tmp_path / "a.dubio", consulted(kb), "cord")
    save(tmp_path / "b.dubio", consulted(kb), [], "moth")
    assert read(tmp_path, kb)[1] == {"a.dubio": {"lit": "no", "cord": "yes", "bulb": "no"}, "b.dubio": {"lit": "no"}}
