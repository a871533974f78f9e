"""What is marked, and that nothing is where the formalisms agree."""

import json
import random
from dataclasses import replace

import pytest

import dubio
from dubio.consultation.panel import Panel
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement import find
from dubio.disagreement.causes import CauseLimits
from dubio.disagreement.find import GAP, MOST, find_disagreements
from dubio.model.assignments import parse_assignments
from dubio.reasoners.context import Options
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.protocol import Reasoner, Verdict
from dubio.reasoners.registry import choose
from dubio.report.table import full_report
from tests.disagreement.planting import marks, planted, with_priors_written
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base


def favourable_tree(rng):
    """Rare, independent signs for a hypothesis, through chains that stay above the threshold: CFs are probabilities."""
    variables, rules, answers, pending = ["*h 0"], [], [], [("h", 0)]
    for name, depth in pending:
        for branch in range(rng.randint(1, 3)):
            child, leaf = f"{name}{branch}", depth == 1 or rng.random() < 0.5
            variables.append(f"{child} {'.00001' if leaf else 0}")
            rules.append(f"{child} then {name} S")
            answers += [f"{child}={rng.choice(['yes', 'yes', 'no', 'unknown'])}"] if leaf else []
            pending += [] if leaf else [(child, depth + 1)]
    kb = planted(rng, ", ".join(variables), "; ".join(rules))
    return kb, parse_assignments(kb, answers)


@pytest.mark.parametrize("seed", range(30))
def test_nothing_is_claimed_where_the_formalisms_agree(seed):
    assert marks(*favourable_tree(random.Random(seed))) == []


@pytest.mark.parametrize("reading", ["mycin", "heckerman"])
def test_one_certain_answer_through_derived_rules_is_right_under_either_reading(reading):
    for seed in range(40):
        rng = random.Random(seed)
        kb = with_priors_written(random_base(rng, causal=1))
        found = marks(kb, random_answers(rng, kb, 1, hedged=0), derived=reading)
        assert [mark.sentence for mark in found if mark.reasoner == "cf" and not mark.ranking] == []


def test_heckermans_reading_is_right_for_independent_findings():
    kb = planted(random.Random(0), "*h .005, a .03, b .03", "h causes a S; h causes b S")
    answers = parse_assignments(kb, ["a=yes", "b=yes"])
    assert [[m.reasoner for m in marks(kb, answers, derived=d)].count("cf") for d in ("mycin", "heckerman")] == [1, 0]


@pytest.mark.parametrize("seed", range(150))
def test_marks_match_brute_force_and_never_fail(seed):
    rng = random.Random(seed)
    cyclic = seed % 6 == 0
    kb = with_priors_written(random_base(rng, size=5, causal=rng.choice((0, 0.5, 1)), cyclic=cyclic))
    if seed % 4 == 0:
        audiences = None, None, frozenset({"cf", "default"}), frozenset({"bayes"})
        kb = replace(kb, rules=tuple(replace(rule, only_for=rng.choice(audiences)) for rule in kb.rules))
    consultation, answers = dubio.Consultation(kb), random_answers(rng, kb)
    consultation.update(answers)
    report = full_report(consultation.snapshot)
    json.dumps([mark.as_json() for mark in report.disagreements], allow_nan=False)
    backwards = marks(kb, dict(reversed(answers.items())))
    assert [mark.sentence for mark in backwards] == [mark.sentence for mark in report.disagreements]
    assert all(sum(cause.share for cause in mark.causes) < 1 + 1e-6 for mark in backwards if mark.reasoner == "cf")
    if report.problems.keys() & {"bayes", "cf"} or all(answer.unknown for answer in answers.values()):
        return
    view = kb.view("bayes")
    if view.looped:  # enumeration knows no loops, whose probabilities have tests of their own
        first, now = (ProbabilityModel(view).given(own) for own in ({}, answers))
        if any(name in first.undefined or name in now.undefined for name in kb.hypotheses):
            return
    else:
        first, now = Enumeration(view), Enumeration(view, answers)
    for row in report.rows:
        p, q, cf = (*(e.joint([row.variable])[row.value] for e in (first, now)), row.cells["cf"].belief)
        gap = abs(p + cf * (1 - p if cf > 0 else p) - q)
        its = [m for m in report.disagreements if (m.variable, m.value, m.reasoner) == (row.variable, row.value, "cf")]
        if gap > GAP + 1e-9:
            assert any(mark.gap == pytest.approx(gap) for mark in its)
        elif gap < GAP - 1e-9:
            assert all(mark.ranking for mark in its)


def test_a_sentence_gives_the_change_that_a_cf_means_beside_the_probability():
    kb = dubio.load("pitfalls/04-base-rates")
    (mark,) = (mark for mark in marks(kb, kb.cases[0].answers) if mark.reasoner == "cf")
    # 0.01 + 0.95 * 0.99 = 0.9505, and 0.0095 / (0.0095 + 0.0495) = 0.161.
    assert "CF +0.95 is too high (it means a rise from 1% to 95%, but the probability is 16%)" in mark.sentence


def test_only_the_worst_are_marked():
    names = [f"h{number}" for number in range(30)]
    rules = "; ".join(f"a or b then {name} S" for name in names)
    kb = planted(random.Random(0), ", ".join(["a .001", "b .001", *(f"*{name} 0" for name in names)]), rules)
    found = marks(kb, parse_assignments(kb, ["a=yes@0.6", "b=yes@0.6"]))
    assert len(found) == MOST
    assert [m.gap for m in found] == pytest.approx(
        sorted(0.24 * r.strength for r in kb.rules)[: -MOST - 1 : -1], abs=1e-3
    )


def test_sampling_error_is_no_disagreement():
    kb, answers = favourable_tree(random.Random(3))
    assert marks(kb, answers, method="weighting") == []


@pytest.mark.parametrize(
    "beliefs", [{}, {"late": {"yes": 0.9}}, {"late": {"yes": "all"}}, {"late": 3}, {"late": {"yes": []}}]
)
@pytest.mark.parametrize("name", ["cf", "default"])
def test_a_plug_in_under_a_usual_name_breaks_nothing(name, beliefs):
    class Impostor(Reasoner):
        def verdict(self, answers, variables):
            return Verdict(beliefs)

    kb = dubio.load("pitfalls/02-diamond")
    snapshot = Snapshot(Panel(kb, {**choose(["bayes"]), name: Impostor}, Options()), kb.cases[0].answers)
    assert find_disagreements(snapshot, {column: snapshot.outcome(column) for column in snapshot.panel.columns}) == []


@pytest.mark.parametrize("limits", [CauseLimits(work=-1), CauseLimits(seconds=-1)])
@pytest.mark.parametrize("name", ["pitfalls/02-diamond", "pitfalls/03-rumour"])
def test_a_cause_that_takes_too_long_is_owned_up_to(name, limits):
    consultation = dubio.Consultation(dubio.load(name))
    consultation.update(consultation.kb.cases[0].answers)
    snapshot = consultation.snapshot
    found = find.mark(snapshot, {column: snapshot.outcome(column) for column in snapshot.panel.columns}, limits)
    assert found
    assert all(not each.causes and each.sentence.endswith("would take too long to find.") for each in found)
