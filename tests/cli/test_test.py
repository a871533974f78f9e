from xml.etree import ElementTree

import pytest

from tests.authoring.commands import (
    CASE,
    RULES,
    dubio,
    scratch_folder,  # noqa: F401
    write,
)


def gaps(name):
    return [line.split(":")[1] for line in dubio("test", name, "--coverage").output.splitlines() if "not exer" in line]


def test_coverage_names_the_lines_that_no_case_exercises():
    assert "exercise 2 of 6 rules" in dubio("test", write("a.yaml", RULES + CASE)).output
    assert gaps("a.yaml") == ["14", "16", "7", "8"]
    more = "  - {answers: {winter: yes, rash: no, swab: no}, expect: {cf: {flu: -1, cold: 0}}, tolerance: 1}\n"
    assert gaps(write("a.yaml", RULES + CASE + more)) == ["7"]


@pytest.mark.parametrize(("bounds", "status"), [("[0.6, 1]", 0), ("[0.7, 1]", 1), ("[0, 0.6]", 1)])
def test_a_pair_bounds_a_number(bounds, status):
    assert dubio("test", write("a.yaml", RULES + CASE.replace("0.66", bounds))).exit_code == status


def test_a_case_that_expects_nothing_is_no_test():
    result = dubio("test", write("a.yaml", RULES + "cases: [{name: idle, answers: {fever: yes}, expect: {cf: {}}}]"))
    assert "idle: skipped, as it expects nothing" in result.output and "exercise 0 of" in result.output
    assert "0 passed, 0 failed, 1 skipped" in result.output


def test_a_folder_is_searched_for_rule_files():
    write("kb/main.yaml", ("include: part.yml\n" + RULES + CASE).replace("\n", "\r"))
    write("kb/part.yml", "rules: [{id: extra, if: cold, causes: rash, strength: 0.1}]")
    write("kb/mkdocs.yml", "site_name: Rules")
    write("kb/.gitlab-ci.yml", "variables: {A: b}")
    result = dubio("test", "kb")
    assert result.exit_code == 0 and len(result.output.splitlines()) == 2 and "1 passed" in result.output
    write("kb/broken.yaml", "variables: {a: [")
    write("empty/notes.txt", "")
    assert dubio("test", "kb").exit_code == dubio("test", "empty").exit_code == 2


def test_parts_are_tested_and_checked_in_the_base_that_includes_them():
    write("kb/main.yaml", "include: [rules.yaml, cases.yaml]")
    write("kb/rules.yaml", RULES)
    write("kb/cases.yaml", CASE.replace("0.66", "0.1"))
    assert dubio("test", "kb").stdout.startswith("kb/cases.yaml:2:5: hot: bayes: flu: expected 0.1, got 0.66")
    write("kb/rules.yaml", RULES + "  - {then: flue}")
    for arguments in ("test", "kb"), ("check", "kb"), ("check", "kb/cases.yaml", "kb/main.yaml", "kb/rules.yaml"):
        assert dubio(*arguments).output.count("there is no") == 1
    write("kb/rules.yaml", "include: main.yaml\n" + RULES)
    assert "include each other" in dubio("check", "kb").output


def test_junit_has_failures_errors_and_users_text():
    odd = '  - {name: "<b>&]]> \\e[2J \\uFFFF", answers: {fever: yes}, expect: {bayes: {flu: 0}}}\n'
    write("a.yaml", RULES + CASE + odd + "  - {name: hot}\n")
    for _ in range(2):
        assert dubio("test", "a.yaml", write("bad.yaml", "variables: {a: 3}"), "--junit", "out/r.xml").exit_code == 2
    root = ElementTree.parse("out/r.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    _, failing, skipped, bad = root.iter("testcase")
    assert (failing.get("name"), failing.get("line"), skipped.get("name")) == (
        r"<b>&]]> \x1b[2J \uffff",
        "19",
        "hot (2)",
    )
    assert "expected 0, got 0.66" in failing.find("failure").text and "bad.yaml:1:" in bad.find("error").text


@pytest.mark.parametrize("content", [RULES, "<BIF><testsuites/></BIF>"])
def test_junit_replaces_no_other_file(tmp_path, content):
    result = dubio("test", "nixon", "--junit", write("mine.xml", content))
    assert result.exit_code == 2 and (tmp_path / "mine.xml").read_text() == content


def test_a_case_may_expect_no_extension():
    text = """
variables: {calm: {}, sail: {hypothesis: true}}
rules: [{assuming: calm, then: sail}]
cases: [{answers: {sail: no}, expect: {extensions: 0}}]
"""
    assert dubio("test", write("a.yaml", text)).exit_code == 0
    assert "expected 1, got 0" in dubio("test", write("a.yaml", text.replace(": 0", ": 1"))).output
