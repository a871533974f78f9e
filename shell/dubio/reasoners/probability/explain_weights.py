"""The weights of evidence in words: which answers moved a belief, and by how much."""

import math
from collections.abc import Iterable, Iterator

from dubio.model.answers import Answers
from dubio.model.document import Block, Grid, Heading, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.reasoners.probability.weights import EvidenceWeights
from dubio.support.wording import listing, precise_percent, signed

_MOST_ROWS = 10


def weight_blocks(kb: RuleBase, answers: Answers, weights: EvidenceWeights) -> Iterator[Block]:
    """A table of the answers that weigh most, and the names of the rest."""
    weighed = {weight.answer: weight for weight in weights.weighed}

    def size(name: str) -> tuple[float, float]:
        # Answers that repeat one another each weigh nothing among the others, so their weights alone count too.
        with_others = weighed[name].bits if name in weighed else 0
        return round(abs(with_others), 2), round(abs(weights.alone.get(name, 0)), 2)

    def row(name: str) -> list[str]:
        variable = kb.variables[name]
        answer = f"{variable.title}: {answers[name].describe(variable)}"
        alone = _bits_text(weights.alone[name], weights.exact) if name in weights.alone else ""
        if name not in weighed:
            return [answer, alone, "", ""]
        weight = weighed[name]
        without = precise_percent(weight.without, exact=weights.exact, error=weight.without_error)
        return [answer, alone, _bits_text(weight.bits, weights.exact, weight.bits_error), without]

    moving = sorted((name for name in [*weighed, *weights.unweighed] if any(size(name))), key=size, reverse=True)
    if moving:
        yield Heading("The answers that moved it most")
        yield Grid(["Answer", "Bits alone", "With the others", "Without it"], list(map(row, moving[:_MOST_ROWS])))
        yield Paragraph("One bit doubles the odds. An answer weighs less where the others already say the same.")
    for label, names in (
        ("Smaller weights", moving[_MOST_ROWS:]),
        ("Next to no weight", [name for name in weighed if not any(size(name))]),
        ("Not weighed with the others, to save time", weights.unweighed),
    ):
        if names:
            yield Paragraph(f"{label}: {titles(kb, names)}.")


def titles(kb: RuleBase, names: Iterable[str]) -> str:
    """The variables' titles, listed."""
    return listing(kb.variables[name].title for name in names)


def _bits_text(bits: float, exact: bool, error: float = 0.0) -> str:
    if exact and math.isinf(bits):
        return "proves it" if bits > 0 else "rules it out"
    return signed(bits, exact, error=error)
