import json
import shlex
import subprocess

import pytest

from tests.authoring.commands import (
    CASE,
    RULES,
    dubio,
    scratch_folder,  # noqa: F401
    write,
)


def diff(*arguments):
    return json.loads(dubio("diff", *arguments, "--json", "--cases", 40).stdout)


def test_diff_finds_a_change_that_only_rare_cases_show():
    old, new = write("old.yaml", RULES), write("new file.yaml", RULES.replace("prior: 0.001", "prior: 0.004"))
    report = diff(old, new)
    assert report == diff(old, new) and report["edits"] == ["Variable changed: cold (prior 0.001 to 0.004)"]
    changes = report["reasoners"]["bayes"]["changes"]
    assert any((change["from"], change["to"]) == (["flu"], ["cold"]) for change in changes)
    assert not report["reasoners"]["default"]["changes"]
    for change in (change for change in changes if change["to"] == ["cold"]):
        beliefs = json.loads(dubio(*shlex.split(change["command"])[1:], "--json").stdout)["reasoners"]["bayes"][
            "beliefs"
        ]
        assert beliefs["cold"]["yes"] > beliefs["flu"]["yes"]
    assert (dubio("diff", old, new).exit_code, dubio("diff", old, new, "--fail-on-change").exit_code) == (0, 1)


def test_diff_runs_the_cases_of_both_files_and_gives_their_places():
    old, new = write("old.yaml", RULES + CASE), write("new.yaml", RULES.replace("fever: 0.5", "fever: 0.1"))
    output = dubio("diff", old, new, "--cases", 0).output
    assert "old.yaml:18:5: hot: flu → cold" in output and "dubio run new.yaml -a fever=yes" in output


def test_diff_reads_a_revision_with_the_includes_that_it_had(tmp_path):
    variables, rules = RULES.split("rules:")
    write("kb/main.yaml", "include: [../parts/rules.yaml]\n" + variables)
    write("parts/rules.yaml", "rules:" + rules)
    for words in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m first"):
        subprocess.run(["git", *words.split()], check=True, capture_output=True)
    write("parts/rules.yaml", "rules:" + rules.replace("fever: 0.5", "fever: 0.1"))
    report = diff("HEAD", tmp_path / "kb/main.yaml", "--git", "--cases", 20)
    assert report["edits"] == ["Strength changed: if flu causes fever (0.5 to 0.1)"] and report["changed"]
    for revision, name in ("v9", "kb/main.yaml"), ("HEAD", write("new.yaml", RULES)):
        result = dubio("diff", "--git", revision, name)
        assert result.exit_code == 2 and f"git has no such file at '{revision}'" in result.stderr


def test_a_new_label_changes_no_diagnosis():
    new = write("new.yaml", RULES.replace("flu: {hyp", "flu: {label: Influenza, hyp"))
    assert dubio("diff", write("old.yaml", RULES), new, "--fail-on-change").exit_code == 0


def test_diff_takes_added_and_removed_variables_and_values():
    text = "variables: {fault: {hypothesis: yes, values: [%s]}, %s: {ask: x}}\nrules: [{if: fault is %s, causes: %s}]"
    old = write("old.yaml", text % ("fuse, lamp", "dark", "fuse", "dark"))
    report = diff(old, write("new.yaml", text % ("lamp, wire, plug", "hot", "wire", "hot")))
    assert report["set_aside"]["old"].keys() == {"hot"} and report["set_aside"]["new"].keys() == {"dark"}
    changes = {str(change["answers"]): change for change in report["reasoners"]["bayes"]["changes"]}
    assert changes["{'hot': 'yes'}"]["to"] == ["fault: wire"] and changes["{'dark': 'yes'}"]["from"] == ["fault: fuse"]


def test_a_moved_threshold_changes_just_the_numbers_between():
    text = "variables:\n  ill: {hypothesis: true}\n  t: {range: [30, 50], ask: '?'}\nrules: [{if: t > %d, then: ill}]"
    changes = diff(write("old.yaml", text % 38), write("new.yaml", text % 44))["reasoners"]["cf"]["changes"]
    assert changes and all(38 < int(change["answers"]["t"]) <= 44 for change in changes)


def test_diff_tells_of_a_changed_decision_and_of_a_new_cycle():
    text = "variables:\n  wet: {hypothesis: true, prior: 0.3}\n  go: {decision: true}\ncases: [{}]\n"
    text += "utilities: [{when: go, utility: 2}, {when: go and wet, utility: %d}]"
    change = diff(write("old.yaml", text % -5), write("new.yaml", text % -10))["decision"]["changes"][0]
    assert (change["from"], change["to"]) == (["go: yes"], ["go: no"])
    looped = write("new.yaml", RULES + "  - {if: not fever, then: flu, strength: 0.5}")
    assert {change["to"] for change in diff(write("old.yaml", RULES), looped)["reasoners"]["bayes"]["changes"]} == {
        None
    }


@pytest.mark.parametrize("name", ["freezer", "tiger", "cultures", "spouses", "pitfalls/11-cycle"])
def test_a_base_does_not_differ_from_itself(name):
    report = diff(name, name)
    assert report["changed"] == 0 and report["cases"] >= 2 and not report["edits"]
    assert report["set_aside"] == {"old": {}, "new": {}}
