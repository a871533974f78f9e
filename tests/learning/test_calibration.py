import numpy as np
import pytest

from dubio.formats.rules.reader import parse
from dubio.learning.calibration import HeldOut, Powers, fit_powers, rehearse
from dubio.learning.case_log import CaseLog
from dubio.learning.columns import MISSING
from dubio.learning.estimation import ValueAxis
from dubio.learning.refitting.validation import RefitTrial
from dubio.model.answers import Answer
from dubio.model.calibration import Calibration
from tests.enumeration import Enumeration


def drawn_with_powers(yes, no, fading, cases=8000, seed=0):
    """Random log likelihoods, and diagnoses drawn from the distribution that these powers give."""
    rng = np.random.default_rng(seed)
    log_prior = np.log([0.4, 0.3, 0.2, 0.1])
    counts = rng.choice([1, 4, 20], (cases, 2))
    others, noes = counts.T[..., None]
    log_rest, log_noes = rng.normal(0, np.sqrt([others, noes]), (2, cases, 4))
    yes, no = yes / others**fading, no / noes**fading
    truth = (log_prior + yes * log_rest + no * log_noes + rng.gumbel(size=(cases, 4))).argmax(1)
    return HeldOut(log_prior, log_rest, log_rest + log_noes, counts, truth)


@pytest.mark.parametrize("powers", [(0.4, 0.4, 0), (0.6, 0.1, 0), (1, 0, 0), (1, 1, 0.4), (1, 0.2, 0.3)])
def test_the_powers_behind_the_cases_are_recovered(powers):
    found = fit_powers(drawn_with_powers(*powers))
    assert found == pytest.approx(powers, abs=0.051)
    assert (found.yes == found.no) == (powers[0] == powers[1])


@pytest.mark.parametrize("seed", range(5))
def test_powers_stay_unless_the_cases_show_a_gain(seed):
    assert fit_powers(drawn_with_powers(1, 1, 0, 500, seed)) == (1, 1, 0)
    assert fit_powers(drawn_with_powers(0.43, 0.43, 0, 500, seed), Powers(0.43, 0.43)) == (0.43, 0.43, 0)


def test_a_rehearsal_asks_the_most_informative_questions():
    rng = np.random.default_rng(0)
    yes = rng.uniform(0.05, 0.95, (2, 6)).round(3)
    lines = [f"  f{i}: {{table: [{{when: h, p: {a}}}, {{p: {b}}}]}}" for i, (a, b) in enumerate(yes.T)]
    kb = parse("\n".join(["variables:", "  h: {prior: 0.3}", *lines]))
    codes = rng.integers(MISSING, 2, (6, 5))
    chances = np.stack([yes, 1 - yes], -1).reshape(2, -1)
    asked = rehearse(ValueAxis([2] * 6, [None] * 6), np.array([0.3, 0.7]), chances, list(codes))
    for case in range(5):
        answers = {}
        for _ in range(3):
            truth = Enumeration(kb, answers)
            _, best = max((truth.bits(f"f{i}", ["h"]), i) for i in range(6) if f"f{i}" not in answers)
            answers[f"f{best}"] = Answer() if codes[best, case] == MISSING else Answer.certain(int(codes[best, case]))
        assert {f"f{i}" for i in np.flatnonzero(asked[case, 0])} == answers.keys()
    assert asked[:, 1:].all()


def repeated_findings(copies, cases=600):
    """A diagnosis and three findings, each in so many identical columns. Naive Bayes counts each copy anew."""
    rng = np.random.default_rng(0)
    flu = rng.integers(2, size=cases, dtype=np.int32)
    columns = {"flu": flu}
    for finding in range(3):
        codes = np.where(rng.random(cases) < 0.75, flu, 1 - flu)
        columns |= {f"f{finding}_{copy}": codes for copy in range(copies)}
    return columns


def naive_base(columns, setting=""):
    findings = [name for name in columns if name != "flu"]
    variables = [f"  {name}: {{ask: Is it?, table: [{{when: flu, p: 0.6}}, {{p: 0.4}}]}}" for name in findings]
    return parse("\n".join([setting, "variables:", "  flu: {hypothesis: true, prior: 0.5}", *variables]))


def recalibrated(kb, columns):
    log = CaseLog([""] * len(columns["flu"]), columns, {}, {})
    return RefitTrial(kb, log, trust=2).result()[0].calibration


def as_lines(columns):
    return [
        ",".join(columns),
        *(",".join(["yes", "no"][code] for code in row) for row in zip(*columns.values(), strict=True)),
    ]


def test_findings_counted_three_times_get_about_a_third_of_their_weight(learned):
    columns = repeated_findings(3)
    kb, notes = learned(as_lines(columns))
    assert "calibrated" in notes
    for calibration in (kb.calibration, recalibrated(naive_base(columns), columns)):
        # Of all nine answers, four or five are yes in a typical case.
        assert calibration.yes == calibration.no
        assert calibration.yes / 4.5**calibration.fading == pytest.approx(1 / 3, abs=0.12)


def test_independent_findings_are_not_calibrated(learned):
    columns = repeated_findings(1)
    assert learned(as_lines(columns))[0].calibration is None
    assert recalibrated(naive_base(columns), columns) is None


def test_a_refit_drops_a_calibration_that_the_cases_refute():
    columns = repeated_findings(1)
    found = recalibrated(naive_base(columns, "calibration: 0.1"), columns)
    assert found is None or found.yes >= 0.85


def test_a_calibration_stays_where_the_cases_have_no_diagnosis():
    columns = repeated_findings(1)
    columns["flu"] = np.full(600, MISSING, np.int32)
    assert recalibrated(naive_base(columns, "calibration: 0.1"), columns) == Calibration("flu", 0.1, 0.1)
