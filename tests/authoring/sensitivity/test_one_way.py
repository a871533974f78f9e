import math
import random

import pytest

import dubio
from dubio.authoring.parameters import Certainty, Scenario, find_parameters
from dubio.authoring.sensitivity import bounds
from dubio.authoring.sensitivity.one_way import MOST_FACTOR, analyse
from dubio.formats.rules.reader import parse
from dubio.reasoners.context import Options
from tests.authoring.sensitivity.consultations import TWO_CAUSES, consult, log_odds, rivals
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base


def lead(scenario, contenders):
    world = Enumeration(scenario.kb, scenario.answers)
    first, *others = (world.marginal(name)[value] for name, value in contenders)
    return first - max(others)


@pytest.mark.parametrize("seed", [*range(40), 167, 189])  # in the last two, a move makes the answers impossible
def test_every_point_is_a_tie_by_brute_force_and_none_is_nearer(seed):
    rng = random.Random(seed)
    kb = random_base(rng, size=4, rules=5, causal=0.7)
    answers = {n: a for n, a in random_answers(rng, kb, 3).items() if not kb.variables[n].hypothesis}
    if not Enumeration(kb, answers).possible:
        answers = {}
    snapshot = consult(kb).supposing(answers)
    found, scenario, contenders = analyse(snapshot, 1000, 60), Scenario(kb, answers), rivals(snapshot)
    assert found.tied == (lead(scenario, contenders) < 1e-9) and not found.unexamined.total
    reported = {(point.kind, point.name, point.subject): point for point in (*found.flip_points, *found.certainties)}
    for parameter in () if found.tied else (p for p in find_parameters(scenario) if not isinstance(p, Certainty)):
        value, point = parameter.read(scenario), reported.pop((parameter.kind, parameter.name, parameter.subject), None)
        if point and abs(point.flips_at - point.value) > 1e-6:  # leaving a certainty can be a jump
            assert lead(parameter.with_value(scenario, point.flips_at), contenders) == pytest.approx(0, abs=1e-4)
        if 0 < value < 1:
            safe = math.log(point.factor if point else MOST_FACTOR)
            for share in (-0.98, -0.4, 0.4, 0.98):
                moved = 1 / (1 + math.exp(-log_odds(value) - share * safe))
                assert lead(parameter.with_value(scenario, moved), contenders) > -1e-9, (parameter, moved)
    assert not reported
    assert [point.factor for point in found.flip_points] == pytest.approx(
        sorted(point.factor for point in found.flip_points)
    )
    few = analyse(snapshot, 2, 60)
    assert [point.factor for point in few.flip_points] == pytest.approx(
        [point.factor for point in found.flip_points[:2]], rel=1e-3
    )


def test_equal_strengths_in_one_entry_are_two_numbers_with_their_own_places():
    found = analyse(consult(parse(TWO_CAUSES), "fever=yes"))
    points = {(point.kind, point.subject): point for point in found.flip_points}
    assert points["prior", "flu"].flips_at == pytest.approx(0.1) and points["prior", "flu"].factor == pytest.approx(
        2.25
    )
    # Flu alone against cold alone: 0.2 × 0.9 × s = 0.1 × 0.8 × 0.5.
    strength = points["strength", "if flu causes fever"]
    assert (strength.flips_at, strength.rival, strength.location.line) == (pytest.approx(2 / 9), "cold", 8)
    assert not any("rash" in subject for _, subject in points)


def test_a_strict_rule_that_decides_the_verdict_is_listed_apart():
    kb = parse(TWO_CAUSES + "  - {id: strict, if: flu, causes: rash}\n")
    (certainty,) = (
        point for point in analyse(consult(kb, "fever=yes", "rash=no")).certainties if point.name == "strict"
    )
    # 0.2 × 0.9 × 0.5 × 0.5 × (1 - s) = 0.1 × 0.8 × 0.5
    assert (certainty.flips_at, certainty.factor) == (pytest.approx(1 / 9), math.inf)


def test_the_best_decision_flips_where_the_expected_utilities_meet():
    found = analyse(consult(dubio.load("tests/cases/decide-printers.yaml")))
    # The colour printer is worth 10 - 20p, and the private one 3.
    assert found.decision and [point.flips_at for point in found.flip_points] == pytest.approx([0.35])


def sampled(text):
    consultation = dubio.Consultation(parse(text), ["bayes"])
    consultation.reconfigure(options=Options(method="weighting"))
    consultation.answer("fever", "yes")
    return analyse(consultation.snapshot, 100, 60)


def test_each_sampled_flip_is_a_true_one_between_the_values_given():
    exact = analyse(consult(parse(TWO_CAUSES), "fever=yes"), 100, 60)
    truth = {(point.subject, point.flips_at > point.value): point.flips_at for point in exact.flip_points}
    found = sampled(TWO_CAUSES)
    assert found.flip_points and all(found.errors)
    for point in found.flip_points:
        low, high = point.between
        assert low < truth[point.subject, point.flips_at > point.value] < high


def test_a_lead_within_the_bars_is_no_verdict():
    assert sampled(TWO_CAUSES.replace("prior: 0.1", "prior: 0.2")).tied


def test_numbers_beyond_the_reach_of_the_bounds_are_still_tried(monkeypatch):
    snapshot = consult(
        parse(TWO_CAUSES.replace("rules:", "  gout: {hypothesis: true, prior: 0.1}\nrules:")), "fever=yes"
    )
    bounded = analyse(snapshot, 100, 60)
    monkeypatch.setattr(bounds, "_MOST_VARIABLES", 0)
    monkeypatch.setattr(bounds, "_MOST_JOINT", 2)
    found = analyse(snapshot, 100, 60)
    assert {point.subject: point.flips_at for point in found.flip_points} == pytest.approx(
        {point.subject: point.flips_at for point in bounded.flip_points}
    )
    assert "gout" in {point.subject for point in found.flip_points}
