"""Coverage asks each reasoner which rules it used, whether it is one of ours or a plug-in."""

from types import SimpleNamespace

import pytest

from dubio import Problem, Reasoner, Scale, Verdict
from dubio.authoring.cases.coverage import measure
from dubio.authoring.cases.run import run_cases
from dubio.formats.rules.reader import parse
from dubio.reasoners import registry

# Given `hot`, the rules `likely` and `cause` apply with probability 1, and `unlikely` with 0.01.
RULES = """
variables:
  ill: {hypothesis: true, prior: 0.1}
  hot: {ask: "Hot?", prior: 0.5}
  pale: {ask: "Pale?", prior: 0.01}
  damp: {ask: "Damp?", prior: 0.1}
  dizzy: {ask: "Dizzy?", table: [{p: 0.5}]}
rules:
  - {id: likely, if: hot, then: ill, strength: 0.5}
  - {id: unlikely, if: pale, then: ill, strength: 0.5}
  - {id: cause, if: hot, causes: damp, strength: 0.5}
%s
cases:
  - {answers: {hot: yes, damp: yes, dizzy: yes}, expect: {%s: {ill: 0.5}}}
"""
CYCLE = "  - {id: back, if: not ill, then: pale, strength: 0.1}"  # through a negation, so it has no probabilities


class Silent(Reasoner):
    def verdict(self, answers, variables):
        return Verdict({name: {"yes": 0.5, "no": 0.5} for name in variables})


class Recording(Silent):
    def rules_used(self, answers, rules):
        return [rule for rule in rules if rule.id != "likely"]


class UsingNone(Silent):
    def rules_used(self, answers, rules):
        return []


class Declining(Silent):
    def rules_used(self, answers, rules):
        raise Problem("It cannot tell.")


class InWords(Silent):
    scale = Scale.WORD


@pytest.fixture
def coverage_under(monkeypatch):
    def coverage_under(reasoner, more_rules=""):
        if not isinstance(reasoner, str):
            monkeypatch.setitem(registry.installed(), "outsider", SimpleNamespace(load=lambda: reasoner))
        kb = parse(RULES % (more_rules, reasoner if isinstance(reasoner, str) else "outsider"))
        return measure(kb, run_cases(kb))

    return coverage_under


@pytest.mark.parametrize(
    ("reasoner", "unexercised"),
    [
        ("bayes", ["unlikely"]),
        ("cf", ["unlikely"]),
        ("default", ["unlikely"]),
        (Silent, ["unlikely"]),
        (Recording, ["likely"]),
        (UsingNone, ["likely", "unlikely"]),
        (Declining, ["likely", "unlikely", "cause"]),
    ],
)
def test_a_record_judges_the_then_rules_and_probability_the_rest(coverage_under, reasoner, unexercised):
    assert [rule.id for rule in coverage_under(reasoner).unexercised_rules] == unexercised


def test_without_probabilities_a_record_judges_causal_rules_too(coverage_under):
    assert [rule.id for rule in coverage_under(Recording, CYCLE).unexercised_rules] == ["likely"]
    assert len(coverage_under(Silent, CYCLE).unexercised_rules) == 4


@pytest.mark.parametrize(("reasoner", "rows"), [("cf", []), (Silent, []), ("default", ["dizzy"]), (InWords, ["dizzy"])])
def test_a_reasoner_whose_beliefs_are_words_exercises_no_table(coverage_under, reasoner, rows):
    assert [row.name for row in coverage_under(reasoner).unexercised_rows] == rows
