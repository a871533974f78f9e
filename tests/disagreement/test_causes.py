"""Each cause is found where it was planted among unrelated rules."""

import random
from dataclasses import replace

import pytest

import dubio
from dubio.disagreement.causes import CauseCode
from dubio.formats.loading import bundled
from dubio.model.assignments import parse_assignments
from tests.disagreement.planting import marks, planted
from tests.random_bases import random_base

# The reasoner, the code, the variables' priors (a star marks a hypothesis; `h` is judged), the rules,
# the answers, and the rules at fault. Each `S`, `M` and `W` becomes a strong, middling or weak strength.
PLANTED = [
    (
        "cf",
        "counted-twice",
        "*h 0, a 0, b 0, f 0, e .001",
        "e then f M; f then a 1; f then b 1; a then h S; b then h S",
        "e=yes",
        "r3 r4",
    ),
    (
        "cf",
        "counted-twice",
        "*h .05, z .1, a .001, b .001, c .001",
        "h causes z S; z causes a S; z causes b S; z causes c S",
        "a=yes b=yes c=yes",
        "r1 r2 r3",
    ),
    ("cf", "or-as-max", "*h 0, a .001, b .001", "a or b then h S", "a=yes@0.6 b=yes@0.5", "r0"),
    (
        "cf",
        "and-as-min",
        "*h 0, a 0, b 0, e .001, f .001",
        "e then a M; f then b M; a and b then h S",
        "e=yes f=yes",
        "r2",
    ),
    ("cf", "and-as-min", "*h 0, g 0, a .001, b .001", "a and b then g S; g then h S", "a=yes@0.6 b=yes@0.6", "r0"),
    ("cf", "threshold", "*h 0, a 0, e .001", "e then a .19; a then h S", "e=yes", "r1"),
    ("cf", "threshold", "*h 0, a .001, e .001", "e unless a then h S", "e=yes a=yes@0.3", "r0"),
    ("cf", "threshold", "*h .01, e .0001", "h causes e S", "e=yes@0.2", "r0"),
    ("cf", "unasked", "*h 0, a .9, e .001", "e and a then h S", "e=yes", "r0"),
    ("cf", "absent-evidence", "*h .01, e .4", "e then h S", "e=no", "r0"),
    (
        "cf",
        "explaining-away",
        "*h .01, g .01, e .001, f .0001",
        "h causes e S; g causes e S; g causes f S",
        "e=yes f=yes",
        "r1",
    ),
    ("cf", "explaining-away", "*h .01, g .02, e .001", "h causes e S; g causes e S", "e=yes g=yes", "r1"),
    ("cf", "interaction", "*h 0, a .1, b .1", "a and not b causes h S; b and not a causes h S", "a=yes b=yes", ""),
    (
        "cf",
        "cause-as-evidence",
        "*h .1, w 0, e .01",
        "e then w S; w then h S cf,default; h causes w S bayes",
        "e=yes",
        "r0 r1",
    ),
    ("cf", "exclusive", "*h x|y|z, a .001, b .001", "a then h is x M; b then h is y S", "a=yes b=yes", "r1"),
    ("cf", "base-rate", "*h .005, e .05", "h causes e S bayes; e then h S cf,default", "e=yes", "r1"),
    ("cf", "ranking", "*h .01, *g .5, e .001", "e then h .6; e then g .5", "e=yes", "r0 r1"),
    ("cf", "one-way", "*h .1, e .01", "h then e S", "e=yes", "r0"),
    ("cf", "broken-chain", "*h 0, a 0, e .001", "e then a S; a causes h S", "e=yes", "r0 r1"),
    ("cf", "combining", "*h .005, a .03, b .03", "h causes a S; h causes b S", "a=yes b=yes", ""),
    ("cf", "for-and-against", "*h .5, a .001, b .001", "a then h .9; b then not h M", "a=yes b=yes", None),
    ("cf", "hedge", "*h .01, e .001", "e causes h S", "e=yes h=no@0.3", ""),
    ("cf", "private-rule", "*h 0, e .001", "e then h S bayes; e then h W cf", "e=yes", "r1"),
    ("cf", "order", "*g 0, *h 0, e .001", "e then h M; e then g M; h then g M; g then h M", "e=yes", "r3"),
    ("default", "strengths", "*h 0, a 0, e .001", "e then a M; a then h W", "e=yes", "r0 r1"),
    ("default", "strengths", "*h .1, e .0001, f .001", "h causes e S; h causes f M", "e=yes f=no", None),
    ("default", "leak", "*h .005, e .1", "h causes e S", "e=yes", "r0"),
    ("default", "base-rate", "*h .2, *g .001, e .0001", "h causes e S; g causes e S", "e=yes", ""),
    ("default", "unasked", "*h 0, a .95, e .001", "e and a then h S", "e=yes", "r0"),
    ("default", "unasked", "*h 0, a .9, e .001", "e unless a then h S", "e=yes", "r0"),
    ("default", "base-rate", "*h .49, e .55, f .55", "h causes e .5; h causes f .5", "e=yes f=yes", None),
    ("default", "base-rate", "*h .005, e .05", "h causes e S bayes; e then h S cf,default", "e=yes", "r1"),
    (
        "default",
        "cause-as-evidence",
        "*h .1, w 0, e .01",
        "e then w S; w then h S cf,default; h causes w S bayes",
        "e=yes",
        "r0 r1",
    ),
    ("default", "no-contraposition", "*h .1, e .001", "h then e S", "e=yes", "r0"),
    ("default", "table", "*h .1, e table", "", "e=yes", ""),
    (
        "default",
        "weak-cause",
        "*h 0, a .01, b .01, c .01",
        "a causes h .4; b causes h .4; c causes h .4",
        "a=yes b=yes c=yes",
        "r0 r1 r2",
    ),
    (
        "default",
        "minimal-explanation",
        "*h .2, *g .01, e .0001, f .0001",
        "h causes e S; g causes e .02; g causes f S",
        "e=yes f=yes",
        "r0",
    ),
    (
        "default",
        "minimal-explanation",
        "*h .01, *a .01, *b .01, e .00001, f .00001",
        "h causes e S; h causes f S; a causes e S; b causes f S",
        "e=yes f=yes",
        "",
    ),
    ("default", "hedge", "*h 0, e .001", "e then h S", "e=yes@0.3", ""),
    ("default", "hedge", "*h .3, e .5", "h then e 1", "h=yes@0.97 e=no@0.3", ""),
    ("default", "minimal-explanation", "*h .05, *g .001", "h causes g S", "g=yes", "r0"),
    (
        "default",
        "for-and-against",
        "*h .001, *a .05, *b .05, c x|y|z, e .0001, f .0001",
        "a causes e S; h causes e S; b causes f S; a causes c is x M; b causes c is y M",
        "e=yes f=yes",
        "r3 r4",
    ),
]


@pytest.mark.parametrize(("reasoner", "code", "variables", "rules", "answers", "at_fault"), PLANTED)
def test_a_planted_cause_is_found(reasoner, code, variables, rules, answers, at_fault):
    found = 0
    for seed in range(6):
        rng = random.Random(seed)
        kb, noise = planted(rng, variables, rules), random_base(rng, size=4, rules=4, causal=1)
        given = parse_assignments(kb, answers.split())
        noise = noise.diagnosing([])
        kb = replace(kb, variables={**noise.variables, **kb.variables}, rules=noise.rules + kb.rules)
        drawn = dubio.Consultation(noise).panel.shared.get().sample(1, seed)["v3"][0]
        given |= parse_assignments(kb, [f"v3={noise.variables['v3'].values[drawn]}"] * (reasoner == "cf"))
        for mark in marks(kb, given):
            if (mark.variable, mark.value, mark.reasoner) == ("h", 0, reasoner):
                cause = mark.causes[0]
                assert (cause.code, cause.share >= 0.5) == (code, True), mark.sentence
                assert at_fault is None or sorted(rule.id for rule in cause.rules) == at_fault.split(), mark.sentence
                assert all(rule.location for rule in cause.rules) and "v3" not in cause.answers
                assert cause.answers and set(cause.answers) <= set(given)
                found += 1
    assert found >= 3  # some draws of the strengths leave too small a gap to mark


def test_every_code_is_planted():
    planted_in_crowds = {CauseCode.MISFITS, CauseCode.CALIBRATION}  # see test_crowds.py
    assert {code for _, code, *_ in PLANTED} | planted_in_crowds == set(CauseCode)


LESSONS = "or-as-max counted-twice counted-twice base-rate ranking explaining-away cause-as-evidence exclusive "
LESSONS += "threshold and-as-min order private-rule for-and-against - exclusive - - -"


@pytest.mark.parametrize(("name", "code"), [*zip([n for n in bundled() if "/" in n], LESSONS.split(), strict=True)])
def test_each_lesson_gets_the_cause_that_it_teaches(name, code):
    kb = dubio.load(name)
    assert {m.causes[0].code for m in marks(kb, kb.cases[0].answers) if m.reasoner == "cf"} == {code} - {"-"}


def test_a_value_that_its_prior_rules_out_is_named():
    kb = planted(random.Random(0), "*h 1, e .001", "h causes e S")
    (mark,) = marks(kb, parse_assignments(kb, ["e=no"]))
    assert "prior of 0" in mark.sentence


def test_a_leak_is_named_where_it_is():
    kb = dubio.load("pitfalls/03-rumour")
    (mark,) = (m for m in marks(kb, kb.cases[0].answers) if m.reasoner == "default")
    assert "'agency' can come about without one" in mark.sentence
