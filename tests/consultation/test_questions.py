import random

import pytest

from dubio import Consultation
from dubio.formats.rules.reader import parse
from tests.enumeration import Enumeration
from tests.random_bases import random_answers, random_base


def asked(consultation):
    return [question.variable for question in consultation.questions()]


def test_bits_and_their_order_match_enumeration():
    for seed in range(60):
        rng = random.Random(seed)
        kb = random_base(rng)
        answers = random_answers(rng, kb, rng.randint(0, 2))
        if not (oracle := Enumeration(kb, answers)).possible:
            continue
        consultation = Consultation(kb, ["bayes"])
        consultation.update(answers)
        expected = {name: oracle.bits(name, kb.hypotheses) for name in kb.questions if name not in answers}
        assert {q.variable: q.bits for q in consultation.questions()} == pytest.approx(expected, abs=1e-9)
        merits = [expected[name] / (kb.variables[name].cost or 1) for name in asked(consultation)]
        assert merits == pytest.approx(sorted(merits, reverse=True), abs=1e-8)


def test_free_questions_that_tell_anything_come_first_and_ties_keep_file_order():
    kb = parse("""
variables:
  fault: {hypothesis: true, prior: 0.3}
  idle: {ask: "?", cost: 0}
  twin_b: {ask: "?"}
  twin_a: {ask: "?"}
  faint: {ask: "?", cost: 0, prior: 0.5}
rules: [{if: fault, causes: {twin_a: 0.9, twin_b: 0.9, faint: 0.01}}]
""")
    assert asked(Consultation(kb)) == ["faint", "twin_b", "twin_a", "idle"]


GATED = """
variables:
  fault: {hypothesis: true, prior: 0.3}
  weak: {ask: "?", prior: 0.3}
  toolbox: {ask: "?", prior: 0.5}
  meter: {ask: "?", prior: 0.5, ask_if: toolbox}
  reading: {ask: "?", ask_if: meter}
rules: [{if: fault, causes: {weak: 0.3, reading: 0.99}}]
"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({}, ["toolbox", "weak"]),
        ({"toolbox": "yes"}, ["meter", "weak"]),
        ({"toolbox": "no"}, ["weak"]),
        ({"toolbox": "yes", "meter": "yes"}, ["reading", "weak"]),
        ({"toolbox": "yes", "meter": "unknown"}, ["reading", "weak"]),
        ({"toolbox": "yes", "meter": {"no": 0.8}}, ["weak"]),
        ({"reading": "no"}, ["weak", "toolbox"]),
    ],
)
def test_a_question_waits_for_its_gate_and_lends_it_its_rank(answers, expected):
    consultation = Consultation(parse(GATED))
    consultation.restore(answers)
    assert asked(consultation) == expected


def test_without_probabilities_questions_come_in_backward_chaining_order():
    kb = parse("""
variables:
  stray: {ask: "?"}
  c: {ask: "?"}
  b: {ask: "?"}
  a: {ask: "?"}
  p: {hypothesis: true}
  q: {}
rules:
  - {if: a and q, then: p, strength: 0.5}
  - {if: c, then: p, strength: 0.5}
  - {if: not p or b, then: q, strength: 0.5}
""")
    assert [(q.variable, q.bits) for q in Consultation(kb).questions()] == [(n, None) for n in ("a", "b", "c", "stray")]


def behind_a_gate(gate_cost, waiting):
    """Like faults, each with a like test. The first test costs 2, and the others cost 1 once the gate is passed."""
    numbers = range(waiting + 1)
    lines = [f"  fault{n}: {{hypothesis: true, prior: 0.3}}" for n in numbers]
    lines += [f"  gate: {{ask: '?', cost: {gate_cost}, prior: 0.999}}", "  test0: {ask: '?', cost: 2}"]
    lines += [f"  test{n}: {{ask: '?', cost: 1, ask_if: gate}}" for n in numbers[1:]]
    rules = [f"  - {{if: fault{n}, causes: test{n}}}" for n in numbers]
    return "\n".join(["variables:", *lines, "rules:", *rules])


@pytest.mark.parametrize(
    ("gate_cost", "waiting", "first"),
    [(3000, 1, "test0"), (0.9, 1, "gate"), (1.1, 1, "test0"), (2.9, 3, "gate"), (3.1, 3, "test0")],
)
def test_a_gate_costs_once_for_all_that_wait_on_it(gate_cost, waiting, first):
    assert asked(Consultation(parse(behind_a_gate(gate_cost, waiting))))[0] == first


@pytest.mark.parametrize(("gate_cost", "stops"), [(1, False), (1.2, True)])
def test_before_a_decision_a_test_must_pay_for_its_gate_too(gate_cost, stops):
    # Unseen, the private printer's 3 is best. Seeing the queue gives 0.7 * 3 + 0.3 * 10, which is 2.1 more.
    kb = parse(f"""
variables:
  walk: {{ask: "?", prior: 0.999, cost: {gate_cost}}}
  queue: {{hypothesis: true, prior: 0.7, ask: "?", cost: 1, ask_if: walk}}
  printer: {{decision: true, values: [colour, private]}}
utilities:
  - {{when: printer is colour and queue, utility: -10}}
  - {{when: printer is colour and not queue, utility: 10}}
  - {{when: printer is private, utility: 3}}
""")
    assert bool(Consultation(kb).conclusion().stopped) is stops


def test_the_kinds_of_an_unknown_finding_wait_behind_other_questions():
    kb = parse("""
variables:
  flu: {hypothesis: true, prior: 0.3}
  cough: {ask: "?", prior: 0.02}
  dry_cough: {ask: "?", prior: 0.03, is_a: cough}
  aches: {ask: "?", prior: 0.1}
rules: [{if: flu, causes: {dry_cough: 0.9, aches: 0.5}}]
""")
    consultation = Consultation(kb)
    before = {question.variable: question for question in consultation.questions()}
    assert asked(consultation).index("dry_cough") < asked(consultation).index("aches")
    consultation.answer("cough", "unknown")
    assert list(consultation.questions()) == [before["aches"], before["dry_cough"]]
