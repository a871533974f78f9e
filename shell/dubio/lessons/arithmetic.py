"""A probability worked as it would be on a blackboard, where the base is small enough for that."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Grid, Paragraph
from dubio.report.table import ReportRow

_MOST_SITUATIONS = 16  # combinations of the parents' values


def worked_probability(snapshot: Snapshot, row: ReportRow) -> Iterator[Block]:
    """A row's probability by Bayes' rule for a cause, or as a sum over its parents' values for an effect.

    Yields nothing where the working would be sampled, circular, long or trivial. May raise `Problem`.
    """
    if not snapshot.posterior().exact or row.variable in snapshot.kb.view("bayes").looped:
        return
    parents = snapshot.kb.view("bayes").parents[row.variable]
    if not parents:
        yield from _bayes_rule(snapshot, row)
    elif math.prod(len(snapshot.kb.variables[name].values) for name in parents) <= _MOST_SITUATIONS:
        yield from _total_probability(snapshot, row, parents)


def _bayes_rule(snapshot: Snapshot, row: ReportRow) -> Iterator[Block]:
    """P(h | e) = P(h) P(e | h) / (P(h) P(e | h) + P(not h) P(e | not h)), with the numbers filled in."""
    if any(answer.value is None and not answer.unknown for answer in snapshot.answers.values()):
        return  # a hedged answer is a likelihood ratio, and has no chance of its own
    prior = row.prior_marginal
    if prior is None or not 0 < prior < 1:
        return
    posterior = snapshot.posterior().uncalibrated().marginals([row.variable])[row.variable][row.value]
    evidence = math.exp(snapshot.posterior().log_evidence)
    if_true = evidence * posterior / prior
    if_false = evidence * (1 - posterior) / (1 - prior)
    numerator = f"{prior:.4g} × {if_true:.4g}"
    yield Paragraph(
        f"The answers have a chance of {if_true:.4g} given {row.label}, and of {if_false:.4g} otherwise. "
        f"By Bayes' rule:\n{numerator} / ({numerator} + {1 - prior:.4g} × {if_false:.4g}) = {posterior:.4g}"
    )
    if snapshot.kb.calibration:
        calibrated = snapshot.posterior().marginals([row.variable])[row.variable][row.value]
        yield Paragraph(f"Calibration makes that {calibrated:.4g}: {snapshot.kb.calibration.effect}.")


def _total_probability(snapshot: Snapshot, row: ReportRow, parents: Sequence[str]) -> Iterator[Block]:
    """P(x | e) = the sum of P(s | e) P(x | s, e) over each situation s of the parents, with a line for each term."""
    joint = snapshot.posterior().joint([*parents, row.variable])
    chances, terms = joint.sum(axis=-1), joint[..., row.value]
    if np.count_nonzero(chances) < 2 or not terms.any():
        return
    variables = [snapshot.kb.variables[name] for name in parents]
    lines = []
    for values in map(tuple, np.argwhere(terms > 0).tolist()):
        situation = ", ".join(str(variable.literal(value)) for variable, value in zip(variables, values, strict=True))
        chance, term = chances[values], terms[values]
        lines.append([situation, f"{chance:.4g} × {term / chance:.4g} = {term:.4g}"])
    if len(lines) > 1:
        lines.append(["in all", f"{terms.sum():.4g}"])
    yield Grid(["Situation", f"Its chance × that of {row.label} in it"], lines)
