"""The calibration of a refitted base, whatever its structure: each fold's cases are tried on a refit without them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from dubio.learning.calibration import UNCALIBRATED, HeldOut, Powers, fit_powers, rehearse
from dubio.learning.columns import MISSING, Codes
from dubio.learning.estimation import ValueAxis
from dubio.model.calibration import Calibration
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.calibration import answer_counts, log_likelihoods
from dubio.reasoners.probability.engine import ZeroProbability
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.problem import Problem
from dubio.support.progress import progress

_FEWEST_CASES = 20  # with a diagnosis
_MOST_CASES = 1000  # each takes six inferences
_LEAST_CHANCE = 1e-12  # keeps a rehearsal going after an answer that no diagnosis allows


def recalibrate(kb: RuleBase, folds: Iterable[tuple[RuleBase, Mapping[str, Codes]]]) -> Calibration | None:
    """The calibration that held-out cases call for. It is the base's own unless they show a gain.

    Each fold is a base that was fitted without some cases, and the columns of those cases.
    """
    if len(kb.hypotheses) != 1:
        return kb.calibration
    (hypothesis,) = kb.hypotheses
    rng = np.random.default_rng(0)

    def held_out_cases() -> Iterator[HeldOut]:
        for fitted, columns in folds:
            rows = rng.permutation(np.flatnonzero(columns[hypothesis] != MISSING))[:_MOST_CASES]
            yield from _tried(replace(fitted, calibration=None), {name: codes[rows] for name, codes in columns.items()})

    try:
        with progress("Calibrating"):
            cases = list(islice(held_out_cases(), _MOST_CASES))
    except Problem:  # beyond exact inference
        return kb.calibration
    if len(cases) < _FEWEST_CASES:
        return kb.calibration
    own = kb.calibration
    start = Powers(own.yes, own.no, own.fading) if own else UNCALIBRATED
    return fit_powers(HeldOut.joined(cases), start).calibration(hypothesis)


def _tried(kb: RuleBase, columns: Mapping[str, Codes]) -> Iterator[HeldOut]:
    """What the base makes of each case, at each stage of a consultation. Impossible cases are passed over."""
    (hypothesis,) = kb.hypotheses
    model = ProbabilityModel(kb.view("bayes"), "exact")
    component = model.decomposition.component_of[hypothesis]
    connected = set(component.variables) - {hypothesis}
    findings = [name for name in kb.questions if name in connected and (columns[name] != MISSING).any()]
    if not findings:
        return
    axis = ValueAxis([len(kb.variables[name].values) for name in findings], [None] * len(findings))
    joints = np.concatenate(list(component.prior.pairs(hypothesis, findings).values()), axis=1)
    prior = component.prior.marginal(hypothesis)
    chances = axis.normalise(joints + _LEAST_CHANCE * np.where(prior > 0, prior, 1)[:, None])
    for case, stages in enumerate(rehearse(axis, prior, chances, [columns[name] for name in findings])):
        evidence = {
            name: np.eye(1, size, columns[name][case])[0]
            for name, size in zip(findings, axis.sizes.tolist(), strict=True)
            if columns[name][case] != MISSING
        }
        heard = ({name: evidence[name] for name in compress(findings, asked) if name in evidence} for asked in stages)
        try:
            conditioned = list(map(component.given, heard))
        except ZeroProbability:
            continue
        logs = [log_likelihoods(stage, hypothesis)[0] for stage in conditioned]
        counts = np.array([[answer_counts(stage, hypothesis) for stage in conditioned]], float)
        log_prior, log_rest, log_all = np.stack(logs, axis=1)[:, None]
        yield HeldOut(log_prior, log_rest, log_all, counts, columns[hypothesis][case : case + 1])
