"""A sensitivity analysis as a document and as JSON."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from dubio.authoring.sensitivity.one_way import MOST_FACTOR, FlipPoint, Sensitivity
from dubio.model.document import Block, Document, Heading, Item, Outline, Paragraph
from dubio.reasoners.beliefs import Scale, belief_text
from dubio.reasoners.problem import Problem
from dubio.support.wording import amount, marked, plural, significant

_NOTABLE_FACTOR = 1.1  # a smaller bound on the parameters that were not examined is not worth a sentence


def as_document(outcome: Sensitivity | Problem) -> Document:
    if isinstance(outcome, Problem):
        return Document("Sensitivity", [Paragraph(str(outcome))])
    return Document("Sensitivity", list(_blocks(outcome)))


def _blocks(found: Sensitivity) -> Iterator[Block]:
    leader, rival = _contender(found, 0), _contender(found, 1)
    if found.tied:
        level = "level" if all(error == 0 for error in found.errors) else "too close for sampling to tell apart"
        yield Paragraph(f"{leader} and {rival} are {level}, so there is no verdict to flip.")
        return
    yield Paragraph(f"{leader} leads {rival}.")
    if found.flip_points:
        yield Heading("The numbers on which that hangs, most fragile first")
        yield _outline(found.flip_points)
        yield Paragraph("Each number is moved alone. ×2 means that its odds must double, and ÷2 halve.")
    else:
        number = "number that was examined" if found.unexamined.total else "number"
        yield Paragraph(f"No single {number} changes that, even if its odds move {MOST_FACTOR:,} times.")
    if found.certainties:
        yield Heading("Certainties on which it hangs")
        yield _outline(found.certainties)
    yield from map(Paragraph, _notes(found))


def _contender(found: Sensitivity, rank: int) -> str:
    score, error = found.scores[rank], found.errors[rank]
    if found.decision and isinstance(score, float):
        return f"{found.labels[rank]} (expected utility {amount(score, exact=error == 0)})"
    return f"{found.labels[rank]} ({belief_text(score, found.scale, error, exact=error == 0)})"


def _outline(points: Sequence[FlipPoint]) -> Outline:
    return Outline([Item(_headline(p), [Item(_detail(p), (), p.location)], p.location) for p in points])


def _headline(point: FlipPoint) -> str:
    """Such as `×3.77  prior of flu`."""
    if point.kind == "strength":
        parameter = f"strength of {point.name} ({point.subject})"
    else:
        parameter = f"{point.kind} of {point.subject}"
    if point.assumed:
        parameter = f"assumed {parameter}"
    if point.factor == math.inf:
        return parameter
    sign = "×" if point.flips_at > point.value else "÷"
    factor = float(significant(point.factor, 3 if point.exact else 2))
    return f"{marked(f'{sign}{factor:,g}', point.exact)}  {parameter}"


def _detail(point: FlipPoint) -> str:
    """Such as `is 0.05; cold leads below 0.01 (rules.yaml:4)`."""
    now = _told_apart(point.value, point.flips_at)
    limit = marked(_told_apart(point.flips_at, point.value, 3 if point.exact else 2), point.exact)
    if point.between:
        low, high = point.between
        limit += f", a point between {_told_apart(low, high, 2)} and {_told_apart(high, low, 2)}"
    side = "above" if point.flips_at > point.value else "below"
    place = point.location
    where = f" ({Path(place.file).name}:{place.line})" if place and place.line else ""
    return f"is {now}; {point.rival} leads {side} {limit}{where}"


def _told_apart(p: float, other: float, figures: int = 3) -> str:
    """Some figures of a probability or, near 1, of its complement, and more if it would look like the other."""
    leading_nines = int(-math.log10(1 - p)) if 0.9 < p < 1 else 0
    for digits in range(figures + leading_nines, 12):
        if significant(p, digits) != significant(other, digits):
            return significant(p, digits)
    return significant(p, 12)


def _notes(found: Sensitivity) -> Iterator[str]:
    """What the analysis left out, or can say only roughly."""
    if found.tied:
        return
    uncertain, certain, least_factor = found.unexamined
    if uncertain:
        note = f"Not examined in the time allowed: {plural(uncertain, 'number')}."
        if least_factor >= _NOTABLE_FACTOR:
            note += f" None of them flips it by less than ×{math.floor(least_factor * 10) / 10:,g}."
        yield note
    if certain:
        yield f"Not examined in the time allowed: {plural(certain, 'number')} of exactly 0 or 1."
    if not found.exact:
        yield "The probabilities were sampled, so a flip is listed only where sampling noise cannot explain it."
    if found.table_zeros:
        yield f"Not examined: the {plural(found.table_zeros, 'zero')} in the tables that bear on it."
    if found.decision:
        yield "The utilities themselves were held fixed."
    if found.past_held_fixed:
        yield "What earlier steps of time have told was held fixed."


def as_json(outcome: Sensitivity | Problem) -> dict[str, object]:
    if isinstance(outcome, Problem):
        return {"problem": str(outcome)}
    leader, rival = _contender_json(outcome, 0), _contender_json(outcome, 1)
    return {
        "lead": outcome.lead,
        "leader": leader,
        "runner_up": rival,
        "decision": outcome.decision,
        "tied": outcome.tied,
        "exact": outcome.exact,
        "numbers": [_point_json(point) for point in (*outcome.flip_points, *outcome.certainties)],
        "unexamined": outcome.unexamined.total,
        "notes": list(_notes(outcome)),
    }


def _contender_json(found: Sensitivity, rank: int) -> dict[str, object]:
    measure = "probability" if found.scale is Scale.PROBABILITY else "belief"
    score = found.scores[rank]
    shown = _finite(score) if isinstance(score, float) else score
    return {"label": found.labels[rank], "utility" if found.decision else measure: shown, "error": found.errors[rank]}


def _point_json(point: FlipPoint) -> dict[str, object]:
    location = point.location._asdict() if point.location else None
    return {**point._asdict(), "location": location, "odds_factor": _finite(point.factor)}


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
