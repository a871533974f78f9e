"""Calibration by hand: the hypothesis is derived with fewer answers and with all, and the ratios are tempered."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dubio.model.answers import Answers
from dubio.reasoners.probability.calibration import CalibratedComponent, answer_counts, is_no
from dubio.reasoners.probability.d_separation import certain_values, relevance
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.probability.worked.derivation import WorkedPosterior, derive
from dubio.reasoners.probability.worked.factors import WorkedFactor
from dubio.support.expressions import ZERO, Expression, number


class WorkedCalibration(NamedTuple):
    """The steps from the rules' own probabilities of the hypothesis to weights in proportion to the calibrated ones."""

    hypothesis: str
    stages: Sequence[WorkedPosterior]  # before the answers; with all but the noes, if those count apart; and with all
    powers: Sequence[Expression]  # of the ratio of each later stage to the one before it
    weights: Mapping[int, Expression]  # by value

    def correction(self) -> WorkedFactor:
        """The likelihood on the hypothesis through which calibration reaches other variables."""
        cells: dict[tuple[int, ...], Expression] = {}
        for value, weight in self.weights.items():
            raw = self.stages[-1].probability((value,)).result
            cells[(value,)] = weight.result / raw if raw.value else ZERO
        return WorkedFactor(variable=self.hypothesis, scope=(self.hypothesis,), cells=cells)


def worked_calibration(posterior: Posterior, answers: Answers, targets: Sequence[str]) -> WorkedCalibration | None:
    """None where calibration has no bearing on the targets. Raises `TooLongToWork`."""
    kb, calibration = posterior.network, posterior.kb.calibration
    raw = next((c.uncalibrated for c in posterior.conditioning.values() if isinstance(c, CalibratedComponent)), None)
    if calibration is None or raw is None:
        return None
    name, evidence = calibration.hypothesis, posterior.evidence
    if name not in relevance(kb.parents, targets, {*evidence, name}, certain_values(evidence)).connected:
        return None

    def power(full: float, count: int) -> Expression:
        fades = calibration.fading and count > 1
        return number(full) / number(count) ** number(calibration.fading) if fades else number(full)

    others, noes = answer_counts(raw, name)
    yes, no = power(calibration.yes, others), power(calibration.no, noes)
    own = [name] if name in raw.evidence else []
    rest = [each for each, likelihood in raw.evidence.items() if not is_no(kb.variables[each], likelihood)]
    given, powers = [own, list(raw.evidence)], [yes if others else no]
    if others and noes and yes.value != no.value:
        given, powers = [own, own + rest, list(raw.evidence)], [yes, no]
    stages = [derive(kb, {each: answers[each] for each in names}, [name]) for names in given]
    weights = {value: _tempered(stages, powers, value) for value in range(len(kb.variables[name].values))}
    return WorkedCalibration(name, stages, powers, weights)


def _tempered(stages: Sequence[WorkedPosterior], powers: Sequence[Expression], value: int) -> Expression:
    chances = [stage.probability((value,)).result for stage in stages]
    if not all(chance.value for chance in chances):
        return ZERO
    weight = chances[0]
    for before, after, power in zip(chances, chances[1:], powers, strict=False):
        weight = weight * (after / before) ** power.result
    return weight
