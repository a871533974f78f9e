"""The printed arithmetic of *Why?* is redone line by line, and held to brute force."""

import pytest

from dubio.report.why import why_document
from tests.calculator import last_figure, printed_lines, redo
from tests.report.consultations import asking, random_case


def why_lines(consultation, name):
    lines = printed_lines(why_document(consultation.snapshot, name).blocks)
    redo(lines)
    return lines


def figure_after(lines, opening):
    return last_figure([line for line in lines if line.startswith(opening)][-1])


@pytest.mark.parametrize("seed", range(10))
def test_the_bits_of_random_questions_are_worked_to_the_brute_force_result(seed):
    _, consultation, truth = random_case(seed)
    for question in consultation.snapshot.questions():
        bits = truth.bits(question.variable, truth.kb.hypotheses)
        lines = why_lines(consultation, question.variable)
        if bits > 1e-9:
            assert figure_after(lines, ("Bits =", "Bits on")) == pytest.approx(bits, abs=2e-4)
            assert figure_after(lines, "Bits over cost") == pytest.approx(bits / question.cost, abs=2e-4)


def test_the_wildcatters_soundings_are_worth_what_raiffa_found():
    lines = why_lines(asking("wildcatter", test="yes"), "structure")
    assert "EU(drill) = -10 × 1 - 70 × 0.5 + 50 × 0.3 + 200 × 0.2 = 10" in lines
    assert "Value of the information = 22.5 - 10 = 12.5" in lines


def test_with_later_decisions_the_value_is_worked_from_the_tree():
    lines = why_lines(asking("tiger", action="listen"), "growl")
    assert any("from the decision tree" in line for line in lines)
    assert figure_after(lines, "Deciding after the answer") == 2.72  # Kaelbling, Littman and Cassandra's
