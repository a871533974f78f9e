from types import SimpleNamespace

import pytest

from dubio import Scale, Verdict
from dubio.authoring.diff.cases import DiffCase
from dubio.authoring.diff.compare import ReasonerDiff, compare
from dubio.authoring.diff.diagnosis import Assessment, assess
from dubio.authoring.diff.report import as_document
from dubio.formats.rules.reader import parse

RULES = """
variables:
  cold: {hypothesis: true, prior: 0.6}
  plague: {hypothesis: true, prior: 0.001}
  fever: {ask: "Fever?", prior: 0.1}
rules: [{if: fever, then: {cold: 0.3, plague: 0.4}}]
cases: [{name: feverish, answers: {fever: yes}}]
"""


def test_another_leader_changes_the_verdict_though_no_belief_moves():
    diff = compare(parse(RULES), parse(f"lead: cf\n{RULES}"), count=0)
    assert diff.changed == 1 and not any(part.changes for part in diff.reasoners.values())
    (change,) = diff.verdict.changes
    assert (change.before, change.after) == ({(("cold", "yes"), "")}, {(("plague", "yes"), "")})


def test_each_version_starts_from_its_own_given_answers():
    unanswered = RULES.replace("{fever: yes}", "{}")
    diff = compare(parse(unanswered), parse(f"given: {{fever: yes}}\n{unanswered}"), count=0)
    assert [change.after for change in diff.reasoners["cf"].changes] == [{(("plague", "yes"), "")}]


def assessed(cold, flu, error):
    beliefs = {"cold": {"yes": cold}, "flu": {"yes": flu}, "mumps": {"yes": error}}
    verdict = Verdict(beliefs, errors={name: {"yes": error} for name in beliefs}, details={"exact": False})
    panel = SimpleNamespace(column=lambda _: SimpleNamespace(scale=Scale.PROBABILITY))
    return assess(SimpleNamespace(outcome=lambda _: verdict, panel=panel), "bayes", [(name, "yes") for name in beliefs])


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ((0.30, 0.29), (0.29, 0.30), 0),
        ((0.30, 0.10), (0.29, 0.30), 0),  # flu has surely risen, but not surely past cold
        ((0.90, 0.49), (0.70, 0.51), 0),  # cold has surely fallen, and flu may have stayed below a half
        ((0.30, 0.10), (0.30, 0.40), 1),
        ((0.90, 0.45), (0.90, 0.55), 1),
    ],
)
def test_a_sampled_change_counts_only_if_it_holds_throughout_the_bars(before, after, changes):
    part = ReasonerDiff("Probability", Scale.PROBABILITY)
    part.add(DiffCase("case", {}), assessed(*before, 0.02), assessed(*after, 0.02))
    assert (len(part.changes), part.too_close) == (changes, 1 - changes)


def test_out_of_time_it_still_runs_the_files_cases_and_says_what_is_left():
    diff = compare(parse(RULES), parse(RULES.replace("0.3", "0.9")), seconds=0)
    assert [case.name for case in diff.cases] == ["feverish"] and diff.left_over
    assert "The time ran out before" in str(as_document(diff, "old", "new").blocks)


def test_a_move_with_no_bar_is_listed_only_where_it_changes_the_diagnosis():
    def rough(cold, flu):
        beliefs = {("cold", "yes"): cold, ("flu", "yes"): flu}
        leaders = frozenset((candidate, "") for candidate, belief in beliefs.items() if belief > 0)
        return Assessment(leaders, beliefs, dict.fromkeys(beliefs), exact=False)

    part = ReasonerDiff("Certainty factor", Scale.CHANGE)
    part.add(DiffCase("case", {}), rough(0.0, -1.0), rough(0.8, 0.0))
    assert list(part.moves) == [("cold", "yes")]
