"""Every lesson's printed arithmetic is redone line by line, and held to brute force."""

import re

import pytest

from dubio.lessons.arithmetic import account, arithmetic_sheets
from dubio.lessons.lesson import lesson_files, open_lesson
from tests.calculator import last_figure, printed_lines, redo, rounds_to
from tests.enumeration import Enumeration


@pytest.mark.parametrize("name", lesson_files())
def test_a_student_can_redo_a_lesson(name):
    study = open_lesson(name)
    lines = [line for sheet in arithmetic_sheets(study) for line in printed_lines(sheet.blocks())]
    assert redo(lines) >= 2
    assert not re.search(r"\de-\d+%|\.0+[1-9]\d{3}|\.[1-8]\d{4}", "\n".join(lines))  # no false precision
    report = study.steps[-1]
    if name == "11-cycle":  # overheating comes of the smoke, or else by way of a short circuit
        marginals = {row.variable: [0.6 + 0.4 * 0.6 * 0.5] for row in report.rows}
    else:
        truth = Enumeration(report.snapshot.kb.view("bayes"), report.snapshot.answers)
        marginals = {row.variable: truth.marginal(row.variable) for row in report.rows}
    for row in report.rows:
        result = last_figure(printed_lines(account(study, "bayes", row))[-1])
        assert rounds_to(marginals[row.variable][row.value], result)


@pytest.mark.parametrize(
    ("name", "working"),
    [
        ("base-rates", "Bayes' rule: P(cancer | answers) = 0.0095 / (0.0095 + 0.0495) = 0.161"),
        ("ranking", "P(battery | blinks) = 1 - (1 - 0.45) × (1 - 0.5) = 0.725"),
        ("nixon", "They leave only 'pacifist': 0.8 × (1 - 0.7) = 0.24"),
        ("next-test", "H(gasket) = -(0.2963 × log2(0.2963) + 0.7037 × log2(0.7037)) = 0.8767"),
        ("value-of-information", "Value of the information = 280 - 280 = 0"),
    ],
)
def test_a_lesson_opens_its_arithmetic_with_its_point(name, working):
    assert working in printed_lines(arithmetic_sheets(open_lesson(name))[0].blocks())


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("nixon", ["none none AB no", "A B A yes", "B A B yes"]),
        ("penguin", ["none none ABC no", "A C AB no", "B A BC no", "C B AC no", "AB AC B no", "ABC ABC none no"]),
        ("zadeh", ["meningitis ∩ concussion nothing 0.99 × 0.99 = 0.9801"]),
    ],
)
def test_defaults_and_masses_are_worked_case_by_case(name, rows):
    lines = printed_lines(arithmetic_sheets(open_lesson(name))[0].blocks())
    assert set(rows) <= {" ".join(line.split()) for line in lines}
