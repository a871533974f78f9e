import json
from dataclasses import replace

import pytest

import dubio
from tests.tui.driver import LOGGED_LAMP


def test_a_base_from_text_is_saved_and_resumed_with_its_lines_and_its_closure(tmp_path):
    consultation = dubio.Consultation(dubio.loads(LOGGED_LAMP))
    consultation.read_log("password=hunter2\nfilament open\nsupply 12 V")
    consultation.tried("bulb")
    consultation.close("fuse", ticket="T-1")
    dubio.save(consultation, path := tmp_path / "case.dubio")
    resumed = dubio.resume(path)
    assert (resumed.written(), resumed.closure) == (consultation.written(), consultation.closure)
    assert resumed.quotes() == {"volts": "supply 12 V"} and "hunter2" not in path.read_text()
    assert resumed.records()[0].quotes == {"open": "filament open", "volts": "supply 12 V"}


def test_saving_replaces_only_what_the_consultation_has_seen(tmp_path):
    first = dubio.Consultation("sneeze")
    dubio.save(first, path := tmp_path / "case.dubio")
    second = dubio.resume(path)
    second.answer("cat", "yes", "probably")
    dubio.save(second, path)
    for other in (first, dubio.Consultation("nixon")):
        with pytest.raises(dubio.InputError, match="overwrite=True"):
            dubio.save(other, path)
    assert dubio.resume(path).written() == {"cat": {"yes": 0.8}}
    assert json.loads(path.read_text())["source"] == "sneeze"


def test_a_base_resumes_as_it_was_edited_or_as_its_file_now_is(tmp_path):
    (rules := tmp_path / "lamp.yaml").write_text(LOGGED_LAMP)
    dubio.save(dubio.Consultation(replace(dubio.load(rules), cf_threshold=0.4)), edited := tmp_path / "edited.dubio")
    dubio.save(dubio.Consultation(dubio.load(rules, ["fuse"])), loaded := tmp_path / "loaded.dubio")
    rules.write_text(LOGGED_LAMP.replace("0.95", "0.5"))
    assert dubio.resume(edited).base.cf_threshold == 0.4
    with pytest.warns(UserWarning, match="0.95 to 0.5"):
        assert dubio.resume(loaded).base.hypotheses == ("fuse",)
