"""Each code on a base that has the slip, and on its nearest neighbour that has not."""

import re
from pathlib import Path

import pytest

from dubio.authoring.check.checking import check
from dubio.authoring.check.findings import CODES
from dubio.formats.loading import bundled
from dubio.formats.rules.schema import starter
from tests.authoring.check.bases import C, D, G, K, M, T, base, codes

# The code, the entries that both bases have, the slip and its mend.
SLIPS = [
    ("cycle", [C, G], "if: c, then: g}\n  - {if: g, then: c", "if: c, then: g}\n  - {if: g, causes: c, for: [cf]"),
    ("cycle", [], "if: h, then: a, strength: 0.5, for: [cf]", "if: h, then: a, strength: 0.5, for: [default]"),
    ("odd-loop", [C], "if: c, assuming: not h, then: h, for: [default]", "if: c, unless: h, then: h, for: [default]"),
    ("never-fires", [C, "if: c, then: h, strength: 0.2"], "if: a and not a, then: h", "if: not a and not c, then: h"),
    ("never-fires", [C], "if: c and a, unless: a, then: not h", "if: c and a, unless: b, then: not h, strength: 0.5"),
    ("never-fires", [T], "if: t > 50, then: h", "if: t > 30, then: h"),
    ("never-fires", [T], "if: t > 30 and t < 10, then: h", "if: t > 30 or t < 10, then: h"),
    ("never-fires", [M, C, "if: m, causes: c", "if: h, causes: c"], "", "if: h, causes: m"),
    ("duplicate-rule", [], "if: a, then: h, strength: 0.3", "if: not a, then: h, strength: 0.3"),
    ("duplicate-rule", [C, "if: not (a or c), then: h"], "if: not c and not a, then: h", "if: c and not a, then: h"),
    ("duplicate-rule", [C, "if: c, then: h, for: [cf]"], "if: c, then: h", "if: c, then: h, for: [bayes]"),
    ("subsumed-rule", [T, "if: t > 10, then: h"], "if: t > 20, then: h, strength: 0.5", "if: t < 5, then: h"),
    ("subsumed-rule", [C], "if: a and c, then: h, strength: 0.5", "if: a and c, then: not h, strength: 0.5"),
    ("clashing-rules", [], "if: a, then: h, strength: -0.3", "if: not a, then: h, strength: -0.3"),
    ("clashing-rules", [C, D, "if: c, then: h"], "if: d, then: not h", "if: d, unless: c, then: not h"),
    ("clashing-rules", [C, D, "if: c, then: h"], "if: c and d, then: not h, strength: 0.9", "if: d, then: {h: -0.9}"),
    (
        "clashing-rules",
        [T, M, "n: {prior: 0}", "if: t < 10, then: m", "if: m, then: h", "if: n, then: not h"],
        "if: t > 5, then: n",
        "if: t > 30, then: n",
    ),
    ("below-threshold", [M, "if: m, then: h"], "if: a, then: m, strength: 0.2", "if: a, then: m, strength: 0.21"),
    ("below-threshold", ["m: {prior: 0.3}", "if: m, then: h"], "", "if: m, causes: b"),
    (
        "not-for-unless",
        [C, D, M, "if: d, then: m"],
        "if: c and not m, then: h, strength: 0.5",
        "if: c, unless: m, then: h, strength: 0.5",
    ),
    ("not-for-unless", [C, M, "if: c, then: m", "if: not m, then: h"], "", "if: not c, then: not m"),
    ("idle-question", [C], "", "if: c, causes: a"),
    ("idle-question", [C, "if: h, causes: d"], D, 'd: {ask: "D?", prior: 0.1, ask_if: c}'),
    ("idle-question", [C, D, "if: h, causes: d"], "", "if: c, causes: d"),
    ("unreachable-hypothesis", [G], "", "if: g, causes: a"),
    (
        "indistinguishable",
        [G, K, C, D, "if: g, causes: {c: 0.8, d: 0.5}"],
        "if: k, causes: {d: 0.5, c: 0.8}",
        "if: k, causes: c",
    ),
    ("indistinguishable", [G, K, C, "if: g or k, causes: c"], "", "if: k, causes: a"),
    (
        "indistinguishable",
        [G, K, C, M, "if: g, causes: {m: 0.5}", "if: k, causes: m", "if: m, causes: c"],
        "",
        "if: k, causes: a",
    ),
    (
        "indistinguishable",
        [
            C,
            "f: {hypothesis: true, values: [x, y, z], prior: {x: 0.2, y: 0.3, z: 0.5}}",
            "if: f is x, causes: {c: 0.7}",
        ],
        "if: f is y, causes: {c: 0.7}",
        "if: f is y, causes: {c: 0.2}",
    ),
    ("assumed-prior", ["if: g, causes: a"], "g: {hypothesis: true}", G),
    (
        "assumed-prior",
        ["if: h, causes: c is x"],
        'c: {ask: "C?", values: [x, y]}',
        'c: {ask: "C?", values: [x, y], prior: {y: 1}}',
    ),
    ("assumed-prior", ["if: h, causes: c"], 'c: {ask: "C?"}', C),
    (
        "double-counting",
        [C, D, M, "if: c, then: m, strength: 0.6", "if: m and d, then: h"],
        "if: m and not a, then: h",
        "if: m and not d, then: h",
    ),
    ("double-counting", [C, D, "if: h, causes: {m: 0.8}", "if: m, causes: {c: 0.9, d: 0.9}"], "m: {prior: 0.1}", M),
    ("mixed-chain", [C], "if: c, causes: a", "if: a, causes: c"),
    (
        "mixed-chain",
        [C, D, G, "if: g, causes: d, for: [bayes]", "if: c, then: d"],
        "if: d, then: g, for: [cf]",
        "if: d, unless: c, then: g, for: [cf]",
    ),
    (
        "never-asked",
        ["if: h, causes: c"],
        'c: {ask: "C?", prior: 0.1, ask_if: h}',
        'c: {ask: "C?", prior: 0.1, ask_if: h or a}',
    ),
    ("never-asked", ["if: h, causes: c"], 'c: {ask: "C?", prior: 0.1, ask_if: a and not a}', C),
    (
        "never-asked",
        ['d: {ask: "D?", prior: 0.1, ask_if: c}', "if: h, causes: {c: 0.5, d: 0.5}"],
        'c: {ask: "C?", prior: 0.1, ask_if: d}',
        'c: {ask: "C?", prior: 0.1, ask_if: a}',
    ),
    (
        "dead-row",
        [],
        'c: {ask: "C?", table: [{when: h, p: 0.9}, {when: h and a, p: 0.5}, {p: 0.1}]}',
        'c: {ask: "C?", table: [{when: h and a, p: 0.5}, {when: h, p: 0.9}, {when: not h, p: 0.1}, {p: 0}]}',
    ),
    ("impossible-answer", ["if: c, then: h, strength: 0.5"], 'c: {ask: "C?", prior: 0}', C),
    ("duplicate-question", ["if: h, causes: c"], 'c: {ask: "a?", prior: 0.1}', C),
    ("unknown-reasoner", [], "if: not a, then: h, for: [bays]", "if: not a, then: h, for: [Bayes]"),
    ("unused-variable", [], M, ""),
    ("unused-variable", ["if: h, causes: m"], M, 'm: {ask: "M?", prior: 0.1}'),
    (
        "swallowed-text",
        ["if: h, causes: c"],
        "c:\n    prior: 0.1\n    ask: Is LED #2 lit?",
        'c: {ask: "Is LED #2 lit?", prior: 0.1}',
    ),
    ("unknown-code", [], "# dubio: ignore[cycles]", "# dubio: ignore[cycle]"),
]


@pytest.mark.parametrize(("code", "common", "slip", "mend"), SLIPS)
def test_a_slip_is_found_and_its_mend_is_not(found, code, common, slip, mend):
    assert codes(found(base(*common, slip))).count(code) == 1
    after = found(base(*common, mend))
    assert code not in codes(after) and all(finding.severity != "error" for finding in after)


def test_every_code_is_tested_and_documented():
    tested_elsewhere = {"no-hypothesis", "no-question", "reader-note", "impossible-given"}
    assert {pair[0] for pair in SLIPS} | tested_elsewhere == set(CODES)
    assert set(
        re.findall(r"(?m)^\| `([a-z-]+)` \| (?:warning|remark)", Path("docs/write/checking.md").read_text())
    ) == set(CODES)


LESSONS = {
    "02-diamond": {"double-counting"},
    "03-rumour": {"double-counting"},
    "07-sprinkler": {"mixed-chain"},
    "09-cliff": {"below-threshold"},
    "11-cycle": {"cycle"},
    "14-penguin": {"odd-loop", "idle-question"},
}


@pytest.mark.parametrize("name", bundled())
def test_bundled_bases_are_clean_but_for_what_a_lesson_teaches(name):
    assert set(codes(check(name))) == LESSONS.get(name.removeprefix("pitfalls/"), set())


def test_the_starter_is_clean(found):
    assert found(starter()) == []


def test_networks_are_checked_too(data):
    assert check(data / "networks" / "alarm.bif") == []
    lone = [finding.subject for finding in check(data / "networks" / "andes.bif")]
    assert lone == ["SNode_14", "SNode_18", "SNode_19"]  # they have no arcs
    assert codes(check(data / "formats" / "genie_HeparII.xdsl")) == ["reader-note"]
