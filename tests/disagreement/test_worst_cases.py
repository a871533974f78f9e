import itertools
import json
import random
import shlex
import time

import pytest
from click.testing import CliRunner

import dubio
from dubio.cli.main import main
from dubio.disagreement.find import GAP
from dubio.disagreement.worst_cases import SearchLimits, worst_cases
from dubio.model.answers import Answer
from dubio.report.table import full_report
from tests.enumeration import Enumeration
from tests.random_bases import random_base


def run(*arguments, typed=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)


def every_gap(kb, limits):
    """By set of answers, and then by hypothesis, for every plausible set."""
    snapshot, joint = dubio.Consultation(kb).snapshot, Enumeration(kb)
    for size in range(1, limits.answers + 1):
        for names in itertools.combinations(kb.questions, size):
            for values in itertools.product(*(range(len(kb.variables[name].values)) for name in names)):
                if joint.joint(names)[values] >= limits.chance:
                    answers = dict(zip(names, map(Answer.certain, values), strict=True))
                    yield answers, joint.joint(names)[values], full_report(snapshot.supposing(answers)).disagreements


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_what_brute_force_does(seed):
    kb, limits = random_base(random.Random(seed), size=5, causal=seed % 3 / 2), SearchLimits(answers=3, chance=0.001)
    everything = list(every_gap(kb, limits))
    found = worst_cases(dubio.Consultation(kb).snapshot, limits)
    merits = [mark.gap - GAP * len(answers) for answers, _, marks in everything for mark in marks]
    assert found.exhaustive and found.relaxed == (not merits)
    if not merits:
        return
    assert max(case.disagreement.gap - GAP * len(case.answers) for case in found.cases) == pytest.approx(max(merits))
    gaps = [case.disagreement.gap for case in found.cases]
    assert gaps == sorted(gaps, reverse=True)
    for answers, chance, worst, _ in found.cases:
        assert chance == pytest.approx(next(p for given, p, _ in everything if given == answers))
        smaller = [
            m
            for given, _, ms in everything
            if given.items() < answers.items() and len(given) + 1 == len(answers)
            for m in ms
        ]
        same = (worst.variable, worst.value, worst.reasoner, worst.ranking)
        assert all(
            m.gap < worst.gap - GAP + 1e-9 for m in smaller if (m.variable, m.value, m.reasoner, m.ranking) == same
        )


def test_a_narrow_search_still_finds_explaining_away():
    found = worst_cases(dubio.Consultation(dubio.load("burglary")).snapshot, SearchLimits(tries=6))
    assert not found.exhaustive and "explaining-away" in {
        c.code for case in found.cases for c in case.disagreement.causes
    }


def test_the_search_counts_its_work_so_that_a_slow_machine_changes_nothing(monkeypatch):
    def search():
        found = worst_cases(dubio.Consultation(dubio.load("car")).snapshot, SearchLimits(count=3, work=200))
        return found.tried, [(case.answers, case.disagreement.sentence) for case in found.cases]

    tried, cases = search()
    for clock in ("process_time", "thread_time", "monotonic", "perf_counter"):
        monkeypatch.setattr(time, clock, itertools.count(step=100.0).__next__)
    assert cases and tried < 100 and search() == (tried, cases)


def test_cases_are_varied_and_respect_ask_if():
    kb = dubio.load("car")
    cases = worst_cases(dubio.Consultation(kb).snapshot, SearchLimits(answers=2, tries=150)).cases
    assert len({case.disagreement.causes[0].code for case in cases if case.disagreement.causes}) >= 4
    assert len({case.disagreement.variable for case in cases}) >= 5
    for answers, *_ in cases:
        assert "cranking" not in answers or answers.get("starts") != Answer.certain(0)


@pytest.mark.parametrize(
    "name", ["sneeze", "pitfalls/01-two-rules-or-one", "pitfalls/10-min-for-and", "pitfalls/11-cycle"]
)
def test_each_case_is_a_command_that_shows_it(name):
    cases = json.loads(run("disagree", name, "--json").stdout)
    assert cases and all(case["causes"] and case["answers"] for case in cases)
    for case in cases:
        report = json.loads(run("run", *shlex.split(case["command"])[2:], "--json").stdout)
        assert report["answers"] == case["answers"]
        assert (case["hypothesis"], case["sentence"]) in [
            (d["hypothesis"], d["sentence"]) for d in report["disagreements"]
        ]


def test_a_case_opens_in_a_consultation(tmp_path):
    result = run("disagree", "nixon", "--open", 1, "--export", tmp_path / "worst.md", typed="")
    assert "dubio consult nixon -a quaker=yes -a republican=yes" in (tmp_path / "worst.md").read_text()
    assert result.exit_code == 0 and result.output.count("is too high") == 2
    assert run("disagree", "nixon", "--open", 2).exit_code == 2


def test_a_base_with_time_has_nothing_to_compare():
    assert "notion of time" in run("disagree", "umbrella").output
    assert json.loads(run("disagree", "umbrella", "--json").stdout) == []
