import io
import random
import re

import pytest

from dubio.formats.loading import load, loads
from dubio.formats.logs import windows
from dubio.formats.logs.reading import read_log
from dubio.formats.rules.writer import dump
from dubio.model.errors import InputError

KB = loads("""
sets: {service: {db: The database}}
variables:
  ready: {match: {yes: Ready, no: [Not Ready, "Ready: False"]}}
  oom: {match: ["Reason: OOMKilled", 内存不足, "[oom]", Straße gesperrt]}
  code: {values: [0, 1, 137], ask: "Code?", match: "Exit Code: {}"}
  kind: {values: [one, other], match: {one: "kind 1", other: "kind {}"}}
  restarts: {range: [-5, 100], match: ["Restart Count: {}", "{} restarts in {}s", {0: never restarted}]}
  events: {multiple: true, values: [pull, mount], match: {pull: Failed to pull, mount: {yes: FailedMount, no: mounted}}}
  warned: {match: Warning Failed}
  down(service): {match: "{service} is down"}
thresholds: [restarts > 2]
""")


def shown(source, kb=KB):
    return {name: answer.written(kb.variables[name]) for name, answer in read_log(kb, source).answers.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("READY", {"ready": "yes"}),
        ("already ready2 ready_set readyness", {}),
        ("node is not  ready.", {"ready": "no"}),
        ("Ready:\tFalse", {"ready": "no"}),
        ("not\nready", {"ready": "yes"}),
        ("  Reason:  \t  OOMKilled\r\n", {"oom": "yes"}),
        ("\x1b[1;31mReason:\x1b[0m \x1b[K OOMKilled", {"oom": "yes"}),
        ("错误内存不足了", {"oom": "yes"}),
        ("x[OOM]y", {"oom": "yes"}),
        ("STRASSE GESPERRT", {"oom": "yes"}),
        ("Exit Code: 137", {"code": "137"}),
        ("Exit Code: 1.", {"code": "1"}),
        ("Exit Code: 13", {"code": "none of these"}),
        ("Exit Code: 0x1f", {}),
        ("kind 1", {"kind": "one"}),
        ("kind 1.5", {"kind": "other"}),
        ("kind 12", {"kind": "other"}),
        ("Restart Count: 7\nRestart Count: 9", {"restarts": "7"}),
        ("saw -3 restarts in 20s", {"restarts": "-3"}),
        ("saw 1-3 restarts in 20s", {"restarts": "3"}),
        ("v2 restarts in 20s, .5 restarts in 2s", {}),
        ("never restarted", {"restarts": "0"}),
        ("Warning  Failed to pull; mounted", {"warned": "yes", "events_pull": "yes", "events_mount": "no"}),
        ("db is down", {"down(db)": "yes"}),
        ("the database is down", {"down(db)": "yes"}),
    ],
)
def test_what_a_text_shows(text, expected):
    assert shown(text) == shown(io.BytesIO(b"\xff\xc3 " + text.encode() + b" \xe9")) == expected


def test_lines_that_differ_are_a_conflict_with_their_places():
    reading = read_log(KB, "ßß\r\nExit Code:   1\rExit Code: 1\n  Exit Code: 137\nRestart Count: 2\nRestart Count: 3")
    assert not reading.answers
    places = {name: [(a.line_number, a.quote) for a in answers] for name, answers in reading.conflicts.items()}
    assert places == {
        "code": [(2, "Exit Code: 1"), (4, "Exit Code: 137")],
        "restarts": [(5, "Restart Count: 2"), (6, "Restart Count: 3")],
    }


@pytest.mark.parametrize(("number", "reason"), [("101", "outside the range"), ("1,234", "ambiguous")])
def test_a_number_that_fits_no_answer_is_reported_and_keeps_others_from_answering(number, reason):
    reading = read_log(KB, f"Restart Count: 1\nRestart Count: {number}")
    assert reason in reading.misfits["restarts"].reason and reading.misfits["restarts"].line_number == 2
    assert not reading.answers and len(reading.conflicts["restarts"]) == 1


def test_a_long_line_is_quoted_round_the_match():
    answer = read_log(KB, "ß " * 100_000 + "not ready" + " y" * 100_000).answers["ready"]
    assert answer.line_number == 1 and "not ready" in answer.quote and len(answer.quote) < 210


def test_utf_16_is_refused():
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_log(KB, io.BytesIO("ready".encode("utf-16")))


def first_lines_by_brute_force(phrases, lines):
    first = {}
    for number, line in enumerate(lines, 1):
        words = line.split()
        spans = [
            (start, start + len(phrase), name)
            for name, phrase in phrases.items()
            for start in range(len(words) - len(phrase) + 1)
            if all(p == w or (p == "{}" and w.isdigit()) for p, w in zip(phrase, words[start:], strict=False))
        ]
        for start, end, name in spans:
            if not any(a <= start and end <= b and b - a > end - start for a, b, _ in spans):
                first.setdefault(name, number)
    return first


@pytest.mark.parametrize("seed", range(10))
def test_matches_agree_with_brute_force_wherever_the_chunks_are_cut(seed, monkeypatch):
    monkeypatch.setattr(windows, "CHUNK", 37)
    monkeypatch.setattr(windows, "_AHEAD", 60)
    monkeypatch.setattr(windows, "_BEHIND", 40)
    rng = random.Random(seed)
    words = ["a", "ab", "b", "1", "12", "#", "é"]
    phrases = {f"q{n}": [*rng.choices([*words, "{}"], k=rng.randint(0, 3)), rng.choice(words)] for n in range(25)}
    kb = load({"variables": {name: {"match": " ".join(phrase)} for name, phrase in phrases.items()}})
    lines = [" ".join(rng.choices(words, k=rng.choice([0, 3, 60]))) for _ in range(20)]
    text = re.sub(" ", lambda _: rng.choice([" ", " \t ", " \x1b[0m"]), "\r\n".join(lines).upper())
    found = {name: answer.line_number for name, answer in read_log(kb, io.BytesIO(text.encode())).answers.items()}
    assert found == first_lines_by_brute_force(phrases, lines)


def test_phrases_are_written_back():
    assert [v.match for v in loads(dump(KB)).variables.values()] == [v.match for v in KB.variables.values()]


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("{match: {yes: up, no: ' UP'}}", "already answers 'x' with 'yes'"),
        ("{match: [Reason: OOMKilled]}", "put it in quotes"),
        ("{match: '{}'}", "would match any log"),
        ('{match: "a\\nb"}', "within one line"),
        ("{match: up, values: [a, b]}", "say which value"),
        ("{match: 'up {}', values: [a, b]}", "say which value"),
        ("{match: up, range: [0, 1]}", "put {} where"),
        ("{match: up, values: [a, b], multiple: true}", "say which line"),
        ("{match: up, decision: true}", "cannot settle a decision"),
        (f"{{match: {'a' * 201}}}", "limit of 200"),
    ],
)
def test_bad_phrases_are_refused(declaration, message):
    with pytest.raises(InputError, match=re.escape(message)):
        loads(f"variables: {{x: {declaration}}}")
