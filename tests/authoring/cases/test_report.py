import pytest

from dubio.authoring.cases.report import failure_text
from dubio.authoring.cases.run import Mismatch, run_cases
from dubio.formats.rules.reader import parse

RULES = """
variables:
  ill: {hypothesis: true, prior: 0.5}
  hot: {ask: "Hot?", prior: 0}
  rest: {decision: true}
rules:
  - {if: ill, causes: hot}
utilities: [{when: rest and ill, utility: 4}]
cases:
  - {answers: {%s}, expect: {%s}}
"""


@pytest.mark.parametrize(
    ("answers", "expect", "text"),
    [
        ("hot: yes", "bayes: {ill: 0.25}", "bayes: ill: expected 0.25, got 1"),
        ("hot: yes", "bayes: {ill: [0, 0.5]}", "bayes: ill: expected [0, 0.5], got 1"),
        ("hot: yes", "bayes: problem", "bayes: expected a problem, and there is none"),
        ("hot: yes", "extensions: 3", "extensions: expected 3, got 1"),
        ("hot: yes", "next: hot", "next: expected hot, got none"),
        ("", "bits: {hot: 0.5}", "bits: hot: expected 0.5, got 1"),
        ("", "utilities: {rest: 3}", "utilities: rest: expected 3, got 2"),
        ("rest: no", "utilities: {rest: 2}", "utilities: rest is no decision that is still to be weighed"),
    ],
)
def test_a_failure_says_what_was_expected_and_what_was_found(answers, expect, text):
    (result,) = run_cases(parse(RULES % (answers, expect)))
    assert list(map(failure_text, result.failures)) == [text]


def test_a_problem_is_put_down_to_its_reasoner():
    (result,) = run_cases(parse(RULES % ("hot: yes, ill: no", "bayes: {ill: 0}")))
    (failure,) = result.failures
    assert failure_text(failure).startswith("there is no answer: bayes: ")


def test_a_sampled_result_is_shown_with_its_bar_or_as_rough():
    assert failure_text(Mismatch("bayes", "flu", 0.5, 0.61734, 0.008)).endswith("got ≈0.617 ±0.008")
    assert "may be sampling noise" in failure_text(Mismatch("bayes", "flu", 0.61, 0.61734, 0.008))
    assert failure_text(Mismatch("cf", "flu", 0.5, 0.25, None)).endswith("got ≈0.25")
