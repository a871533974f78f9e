import dubio
from dubio.authoring.sensitivity import analysis, report
from dubio.authoring.sensitivity.one_way import analyse
from dubio.formats.rules.reader import parse
from dubio.render.terminal import to_text
from tests.authoring.sensitivity.consultations import TWO_CAUSES, consult


def test_what_time_did_not_allow_is_said():
    found = analyse(consult(parse(TWO_CAUSES), "fever=yes"), seconds=1e-9)
    assert not found.flip_points and found.unexamined.total >= 4
    assert "Not examined" in (text := to_text(report.as_document(found))) and "that was examined" in text


def test_a_tie_and_a_cycle_are_told_in_words():
    assert "are level" in to_text(analysis.document(consult(parse(TWO_CAUSES.replace("0.2", "0.1")))))
    looped = dubio.Consultation(dubio.load("tests/cases/loop-through-negation.yaml"), lead="bayes")
    assert "cycle" in to_text(analysis.document(looped.snapshot))
