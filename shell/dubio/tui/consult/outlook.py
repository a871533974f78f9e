"""All the reasoning that the card needs, done at once in the background so that drawing does none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dubio.consultation.acting.decisions import due_decisions
from dubio.consultation.acting.repairs import Fault, ranked_faults
from dubio.consultation.dialogue import Appraisal, appraise
from dubio.consultation.snapshot import Snapshot
from dubio.model.variables import Variable
from dubio.reasoners.problem import Problem
from dubio.report.decisions import against_the_likeliest, utility_texts, worth_waiting
from dubio.support.wording import percent


class WeighedDecision(NamedTuple):
    """A decision that is still to take, with the expected utility of each choice in words."""

    decision: Variable
    utilities: Sequence[str]
    best: int
    remark: str  # where it would pay to wait for more answers


@dataclass(frozen=True)
class Outlook(Appraisal):
    """The dialogue's appraisal, with the figures that the screen shows beside repairs and decisions."""

    repairs: Sequence[tuple[Fault, str]]  # in the order in which to try them, each with its chance
    decisions: Mapping[str, WeighedDecision]
    caution: str  # where the likeliest hypothesis suggests another choice, or the choices cannot be weighed


def outlook_of(snapshot: Snapshot) -> Outlook:
    appraisal = appraise(snapshot)
    try:
        snapshot.probabilities()
        repairs = _ranked_repairs(snapshot)
    except Problem:  # without probabilities there is nothing to weigh, and the table says why
        return Outlook(**vars(appraisal), repairs=(), decisions={}, caution="")
    try:
        decisions = _weighed_decisions(snapshot)
        caution = against_the_likeliest(snapshot) if decisions else ""
    except Problem as problem:
        decisions = {}
        caution = f"! {problem}"
    return Outlook(**vars(appraisal), repairs=repairs, decisions=decisions, caution=caution)


def _ranked_repairs(snapshot: Snapshot) -> list[tuple[Fault, str]]:
    if not snapshot.panel.repairable:
        return []
    posterior = snapshot.posterior()
    ranked = ranked_faults(snapshot.kb, posterior)
    errors = posterior.errors({fault.variable.name: None for fault, _ in ranked})
    return [
        (fault, percent(chance, posterior.exact, errors[fault.variable.name].item(fault.repair.value)))
        for fault, chance in ranked
    ]


def _weighed_decisions(snapshot: Snapshot) -> dict[str, WeighedDecision]:
    plan = snapshot.plan()
    if plan is None:
        return {}
    return {
        name: WeighedDecision(
            snapshot.kb.variables[name], utility_texts(plan, name), plan.choice(name).best, worth_waiting(plan, name)
        )
        for name in due_decisions(plan)
    }
