"""The diagnoses that the reasoners are to rank, and each one's score in a verdict."""

from collections.abc import Sequence

from dubio.consultation.panel import Panel
from dubio.model.answers import Answers
from dubio.model.errors import InputError
from dubio.model.faults import fault_values, telling_prior
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Belief
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict

_WORD_SCORES = {"all": 1.0, "none": 0.0}  # any other word lies halfway


class RankedDiagnoses:
    """All the values of a lone hypothesis or, among several hypotheses, the values that stand for a fault.

    Elsewhere in an evaluation, a diagnosis is its index in these lists.
    """

    def __init__(self, panel: Panel) -> None:
        kb = panel.kb
        if not kb.hypotheses:
            raise InputError("the base has no hypothesis; mark one, or name it with --hypothesis")
        self.values = _diagnoses(panel)  # each a hypothesis and one of its values
        self.labels = [_label(kb, name, value) for name, value in self.values]
        self._indices: dict[tuple[str, int | None], int] = {pair: index for index, pair in enumerate(self.values)}
        self._value_names = [(name, kb.variables[name].values[value]) for name, value in self.values]

    def true_in(self, answers: Answers) -> list[int]:
        """The diagnoses that hold in a case."""
        held = ((name, answer.value) for name, answer in answers.items())
        return sorted(self._indices[diagnosis] for diagnosis in held if diagnosis in self._indices)

    def scores(self, verdict: Verdict) -> list[float]:
        """A number to rank each diagnosis by, whatever the scale of the beliefs."""
        beliefs = [verdict.beliefs[name][value] for name, value in self._value_names]
        return [belief if isinstance(belief, float) else _as_number(belief) for belief in beliefs]


def _diagnoses(panel: Panel) -> list[tuple[str, int]]:
    kb = panel.kb
    if len(kb.hypotheses) == 1:
        (name,) = kb.hypotheses
        return [(name, value) for value in range(len(kb.variables[name].listed))]
    try:
        priors = panel.prior_marginals(kb.hypotheses)
    except Problem:
        priors = {}
    return [(name, value) for name in kb.hypotheses for value in _faults(kb, name, priors.get(name))]


def _faults(kb: RuleBase, name: str, prior_marginal: Array | None) -> Sequence[int]:
    """The values of a hypothesis that stand for a fault. Unless marked, one that holds in most cases is none."""
    values, prior = fault_values(kb, name, prior_marginal), telling_prior(kb, name, prior_marginal)
    if len(values) == 1 or prior is None or kb.variables[name].faults:
        return values
    return [value for value in values if prior[value] <= 0.5]


def _label(kb: RuleBase, name: str, value: int) -> str:
    variable = kb.variables[name]
    if len(kb.hypotheses) == 1 and not variable.yes_no:
        return variable.value_title(value)
    return kb.label(name, value)


def _as_number(belief: Belief) -> float:
    if isinstance(belief, str):
        return _WORD_SCORES.get(belief, 0.5)
    if isinstance(belief, tuple):
        return sum(belief) / 2
    return belief
