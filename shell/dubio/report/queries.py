"""Queries to the probability model: `dubio.Queries`, and the work behind `dubio query`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dubio.consultation.consultation import Consultation
from dubio.consultation.snapshot import Snapshot
from dubio.formats.rules.syntax import ConditionError
from dubio.model.answers import Answers
from dubio.model.conditions import Condition, Literal
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.weights import EvidenceWeights, weights_of_evidence
from dubio.report.query_labels import with_names
from dubio.report.separation import Separation, separation
from dubio.report.thresholds import parse_with_new_thresholds


class Chance(NamedTuple):
    """A probability that says whether it was sampled."""

    probability: float
    exact: bool
    error: float = 0.0  # half its 95% interval

    def __float__(self) -> float:
        return self.probability


class Explanation(NamedTuple):
    """The most probable joint values of some variables."""

    values: Mapping[str, str]  # by variable
    probability: float  # that all of them hold
    exact: bool


class Queries:
    """Queries given a consultation's answers as they stand. Each raises `Problem` where there are no probabilities."""

    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation

    def probability(self, condition: str) -> Chance:
        """The probability of any condition in the rule language, such as `cold and temperature > 38.2`."""
        snapshot = self.consultation.snapshot
        model, posterior = snapshot.panel.shared.get(), snapshot.posterior()
        parsed, kb, answers = _read(condition, model.kb, snapshot.answers)
        if kb is not model.kb:
            posterior = ProbabilityModel(kb, model.method).given(answers)
        probability, error = posterior.estimate(parsed)
        return Chance(probability, not error and _has_exact_evidence(snapshot), error)

    def most_probable(self, variables: Iterable[str] | None = None) -> Explanation:
        """The likeliest joint values of these variables (the hypotheses if None), with the others summed out."""
        snapshot = self.consultation.snapshot
        names = snapshot.kb.hypotheses if variables is None else [snapshot.kb.variable(name).name for name in variables]
        values, probability = snapshot.posterior().most_probable(list(dict.fromkeys(names)))
        written = {name: snapshot.kb.variables[name].values[value] for name, value in values.items()}
        return Explanation(written, probability, _has_exact_evidence(snapshot))

    def weights(self, value: str) -> EvidenceWeights:
        """Each answer's weight of evidence for one value, such as `cold` or `organism is e-coli`, in bits."""
        snapshot = self.consultation.snapshot
        literal, kb, _ = _read(value, snapshot.kb, snapshot.answers)
        if kb is not snapshot.kb or not isinstance(literal, Literal) or len(literal.values) != 1:
            raise InputError(
                f"evidence is weighed for one value, and '{value}' is not one; write `x`, `not x` or `x is v`"
            )
        return weights_of_evidence(snapshot.panel.shared.get(), snapshot.answers, literal.variable, min(literal.values))

    def separation(self, first: str, second: str) -> Separation:
        """Whether two variables are d-separated given the answers, with the paths between them."""
        snapshot = self.consultation.snapshot
        return separation(snapshot, snapshot.kb.variable(first).name, snapshot.kb.variable(second).name)


def _has_exact_evidence(snapshot: Snapshot) -> bool:
    """False where an earlier step of time was sampled, or the prior against which a hedged answer is weighed."""
    past = snapshot.panel.past
    if past is not None and past.approximate:
        return False
    return all(conditioned.exact_evidence for conditioned in snapshot.posterior().conditioning.values())


def _read(text: str, kb: RuleBase, answers: Answers) -> tuple[Condition, RuleBase, Answers]:
    """As `parse_with_new_thresholds`. Only where the text means nothing as names may its words be labels."""
    try:
        return parse_with_new_thresholds(text, kb, answers)
    except InputError as refusal:
        try:
            named = with_names(kb, text)
        except ConditionError:
            raise refusal from None
    return parse_with_new_thresholds(named, kb, answers)
