"""The sentences that go with a verdict, which the screen, `--plain` and every report share."""

from dubio.consultation.conclusion import Conclusion
from dubio.consultation.snapshot import Snapshot
from dubio.support.wording import introduced, listing


def lead_title(snapshot: Snapshot, lead: str) -> str:
    """The title of the reasoner that leads. Probabilities may lead although their column is hidden."""
    column = snapshot.panel.columns.get(lead)
    return column.title if column else "Probability"


def advice_sentences(conclusion: Conclusion) -> list[str]:
    """The advice for each hypothesis found, after its label. That for a mere suspect is conditional."""
    condition = "" if conclusion.clear else "If it is "
    return [introduced(f"{condition}{found.label}:", found.advice) for found in conclusion.found if found.advice]


def ruled_out_sentence(conclusion: Conclusion, most: int | None = None) -> str:
    """What whoever takes the case on need not look at again, cut short after `most` faults. Empty if nothing."""
    labels = conclusion.ruled_out
    return f"Ruled out: {listing(labels, most=most or len(labels))}." if labels else ""


def doubt_sentence(snapshot: Snapshot, name: str) -> str:
    """Names an answer that the verdict makes very unlikely."""
    variable = snapshot.kb.variables[name]
    rest = "the other answers" if len(snapshot.answers) > 1 else "the verdict"
    return f"“{variable.title}: {snapshot.answers[name].describe(variable)}” does not fit {rest}."
