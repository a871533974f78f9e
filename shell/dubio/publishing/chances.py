"""How likely each reply is, in a case that is drawn from the base and that shows its complaint."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from heapq import nlargest
from itertools import product
from operator import itemgetter

from dubio.consultation.acting.repairs import STILL_BROKEN, Fault, complaint, mended_by, stated_complaint, stating
from dubio.consultation.panel import Panel
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer
from dubio.model.conditions import any_of, variables_in
from dubio.model.variables import Variable
from dubio.reasoners.context import SharedModel
from dubio.reasoners.probability.posterior import Posterior
from dubio.reasoners.problem import Problem

MOST_OUTCOMES = 256  # of one question; the less likely ones lead off the page
_MOST_JOINT_LINES = 10  # the lines of a longer tick-list are taken to be independent

Values = tuple[int, ...]  # one for each variable that a question asks for


class Chances:
    """The chances of the replies in one base. Where it has no probabilities, all replies are equally likely."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    def of_answers(self, snapshot: Snapshot, variables: Sequence[Variable]) -> dict[Values, float]:
        """The likeliest joint values of a question's variables, with the probability of each."""
        names = [variable.name for variable in variables]
        try:
            posterior = self._posterior(snapshot)
            if 1 < len(names) <= _MOST_JOINT_LINES and posterior.exact:
                joint = posterior.joint(names)
                return _likeliest({values: joint.item(values) for values in product(*map(range, joint.shape))})
            marginals = posterior.marginals(names)
            return _independent([marginals[name].tolist() for name in names])
        except Problem:
            return _independent([[1 / len(variable.listed)] * len(variable.listed) for variable in variables])

    def of_repair(self, snapshot: Snapshot, fault: Fault, failed: Snapshot) -> float:
        """The probability that a repair works: it mends a fault that is there, and nothing else keeps the complaint up.

        `failed` holds the answers that outlast the repair. Only they are taken to tell of a second cause.
        """
        kb = snapshot.kb
        try:
            present = self._posterior(snapshot).probability(any_of(*(f.literal for f in mended_by(kb, [fault]))))
        except Problem:
            return 0.5
        if not fault.removable:  # its variable has one value, so no rival is there as well
            return present
        stated = stated_complaint(kb)
        complaining = {STILL_BROKEN, *(() if stated is None else variables_in(stated))}
        lasting = {name: answer for name, answer in failed.answers.items() if name not in complaining}
        try:
            return present * (1 - snapshot.supposing(lasting).posterior().probability(complaint(kb)))
        except Problem:
            return present

    def _posterior(self, snapshot: Snapshot) -> Posterior:
        """The distribution given the answers and, though they may not state it yet, the complaint."""
        if self._complaining and snapshot.panel.past is None and snapshot.kb is self._panel.kb:
            model, complaint_answers = self._complaining
            known = {name: answer for name, answer in snapshot.answers.items() if not answer.unknown}
            if not complaint_answers.keys() <= known.keys():
                with suppress(Problem):  # the answers deny the complaint
                    return model.get().given(complaint_answers | known)
        return snapshot.posterior()

    @cached_property
    def _complaining(self) -> tuple[SharedModel, dict[str, Answer]] | None:
        """A model, and the answers that state the complaint in it. None if the base has no complaint."""
        panel = self._panel
        if panel.kb.temporal or not (panel.repairable or stated_complaint(panel.kb) is not None):
            return None
        kb, answers = stating(panel.kb, complaint(panel.kb), {})
        return (panel.shared if kb is panel.kb else SharedModel(kb, panel.options)), answers


def _independent(marginals: Sequence[Sequence[float]]) -> dict[Values, float]:
    """The likeliest joint values of independent variables."""
    outcomes: dict[Values, float] = {(): 1.0}
    for marginal in marginals:
        pairs = product(outcomes.items(), enumerate(marginal))
        outcomes = _likeliest({(*values, value): chance * own for (values, chance), (value, own) in pairs})
    return outcomes


def _likeliest(outcomes: dict[Values, float]) -> dict[Values, float]:
    return dict(nlargest(MOST_OUTCOMES, outcomes.items(), key=itemgetter(1)))
