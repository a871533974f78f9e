"""Dempster's rule as it is worked by hand: a product for every choice of one focal set from each mass function."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

from dubio.model.document import Block, Grid, Item, Outline, Paragraph
from dubio.model.variables import Variable
from dubio.support.expressions import Expression, number, product_of, sum_of
from dubio.support.wording import listing

MOST_PRODUCTS = 16
MOST_VALUES = 12
TOO_LONG = Paragraph("The arithmetic of Dempster's rule is too long for the board.")
Masses = Mapping[frozenset[int], float]  # by focal set; they sum to 1


def combination_blocks(variable: Variable, value: int, sources: Sequence[Masses]) -> list[Block]:
    """The table of products, and from it one value's belief and plausibility. The conflict must not be total."""
    if math.prod(map(len, sources)) > MOST_PRODUCTS:
        return [TOO_LONG]
    rows = []
    agreeing: list[tuple[frozenset[int], Expression]] = []
    for choice in product(*(source.items() for source in sources)):
        focal_sets = [focal for focal, _ in choice]
        common, mass = frozenset.intersection(*focal_sets), product_of(number(mass) for _, mass in choice)
        rows.append(
            [" ∩ ".join(_text(variable, focal) for focal in focal_sets), _text(variable, common), mass.equation]
        )
        if common:
            agreeing.append((common, mass.result))
    agreement = sum_of(mass for _, mass in agreeing)
    if not agreement.value:  # the products are too small for a float
        return []
    belief = sum_of(mass for common, mass in agreeing if common == {value}) / agreement.result
    plausibility = sum_of(mass for common, mass in agreeing if value in common) / agreement.result
    lines = [
        f"Mass that is not conflict: {agreement.equation}",
        f"Belief, from the mass on {variable.values[value]} alone: {belief.equation}",
        f"Plausibility, from all the mass that allows it: {plausibility.equation}",
    ]
    return [
        Paragraph("Each source leaves its spare mass on any value. Multiply one mass from each, in every way:"),
        Grid(["Sets", "In common", "Product"], rows),
        Outline([Item(line) for line in lines]),
    ]


def _text(variable: Variable, values: frozenset[int]) -> str:
    if len(values) == len(variable.values):
        return "any"
    return listing((variable.values[value] for value in sorted(values)), "or") or "nothing"
