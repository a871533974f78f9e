import numpy as np
import pytest

from dubio.formats.rules.reader import parse
from dubio.learning.case_log import CaseLog
from dubio.learning.columns import MISSING
from dubio.learning.refitting.trust import FoldedLog
from dubio.learning.refitting.validation import RefitEffect, RefitTrial
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.learning.desk import LAMP, TEXT

# The fuse and the bulb have changed places, and things fail as often as before.
OTHER = parse(
    TEXT.replace("prior: 0.05", "prior: 0.010").replace(
        "prior: 0.01, repair: {action: Fit a f", "prior: 0.05, repair: {action: Fit a f"
    )
)


def tickets(kb, count, seed=0, unrecorded=()):
    """Drawn cases in which the lamp is out. The radio is asked about only where the bulb does not rattle."""
    drawn = ProbabilityModel(kb).sample(count * 30, seed)
    cases = np.flatnonzero(drawn["lit"] == NO)[:count]
    columns = {name: drawn[name][cases].astype(np.int32) for name in kb.variables}
    columns["radio"][columns["rattles"] == YES] = MISSING
    for name in unrecorded:
        columns[name][:] = MISSING
    return CaseLog([""] * count, columns, {}, {})


def priors(kb):
    return [kb.prior(name)[YES] for name in kb.hypotheses]


@pytest.mark.parametrize("unrecorded", [(), ("lit",)])
def test_a_log_of_failures_gives_the_true_priors_and_not_their_share_among_the_tickets(unrecorded):
    trial = RefitTrial(LAMP, tickets(OTHER, 1500, unrecorded=unrecorded))
    refitted, _ = trial.result()
    assert trial.effect is RefitEffect.GAIN and priors(refitted) == pytest.approx(priors(OTHER), abs=0.004)
    assert Enumeration(refitted).marginal("lit") == pytest.approx(Enumeration(LAMP).marginal("lit"), abs=0.003)


def test_a_fair_sample_gives_its_own_frequencies():
    log = tickets(OTHER, 200)
    refitted, _ = RefitTrial(LAMP, log, fair=True, trust=0).result()
    assert priors(refitted) == pytest.approx([np.mean(log.columns[name] == YES) for name in LAMP.hypotheses], abs=0.001)


@pytest.mark.parametrize(("source", "count"), [(LAMP, 30), (LAMP, 300), (OTHER, 19), (OTHER, 1)])
def test_the_base_stays_where_the_cases_cannot_show_a_gain(source, count):
    kept, refit = RefitTrial(LAMP, tickets(source, count)).result()
    assert refit is None and (kept.variables, kept.rules) == (LAMP.variables, LAMP.rules)


def test_the_trust_follows_the_cases_and_owes_nothing_to_a_held_out_fold():
    folds = np.arange(400, dtype=np.int32) // 100
    far_off = parse(TEXT.replace("0.02", "0.5").replace("0.98", "0.5").replace("rattles: 0.5", "rattles: 0.99"))
    alike, other = tickets(LAMP, 400), tickets(far_off, 400)
    mixed = {name: np.where(folds == 3, other.columns[name], codes) for name, codes in alike.columns.items()}
    logs = alike, CaseLog(alike.names, mixed, {}, {}), other
    first, second, third = (FoldedLog(LAMP, log, folds, fair=False).refit(without=[3])[0] for log in logs)
    assert first.trust == second.trust > third.trust and priors(first.kb) == priors(second.kb)


def test_cases_without_a_diagnosis_are_judged_by_their_likelihood():
    kb = parse("variables: {a: {prior: 0.5}}")
    trial = RefitTrial(kb, CaseLog([""] * 100, {"a": np.int32([YES] * 90 + [NO] * 10)}, {}, {}))
    assert trial.before.log_losses == pytest.approx(np.log(2))
    assert trial.result()[0].prior("a")[YES] == pytest.approx(0.9, abs=0.02)
