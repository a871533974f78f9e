"""Reiter's test as it is worked by hand: suppose that some defaults apply, and see whether just those then do."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dubio.model.document import Block, Grid, Heading, Outline, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.reasoners.default.atms.lattice import LETTERS
from dubio.reasoners.default.bitsets import positions
from dubio.reasoners.default.clauses import FALSE
from dubio.reasoners.default.reiter import BeliefSet, Theory, closure_of_facts, gamma
from dubio.reasoners.default.subtheories import SubtheoryMap
from dubio.reasoners.default.wording import origin_item
from dubio.support.wording import listing

_MOST_DEFAULTS = 4
_MOST_WORLDS = 256
_METHOD = (
    "Suppose that some defaults apply, and believe their conclusions. That may block some defaults. Then start again "
    "from the facts, and apply all that are not blocked, as their conditions come to hold. It is an extension if "
    "just the supposed ones apply."
)


def fixed_point_blocks(kb: RuleBase, mapped: SubtheoryMap, numbers: Sequence[int] | None = None) -> list[Block]:
    """The test of every set of a subtheory's defaults, or of those with these numbers.

    Empty where the defaults all simply apply, where they are too many, and where assumptions are in play.
    """
    whole = mapped.subtheory
    numbers = range(len(whole.defaults)) if numbers is None else numbers
    worlds = math.prod(domain.bit_count() for domain in whole.domains)
    if whole.assumptions or len(numbers) > _MOST_DEFAULTS or worlds > _MOST_WORLDS:
        return []
    theory = replace(whole, defaults=tuple(whole.defaults[number] for number in numbers))
    facts = closure_of_facts(theory)
    rows, contradictory = [], []
    for subset in sorted(range(1 << len(numbers)), key=int.bit_count):
        supposed = list(positions(subset))
        candidate = facts.adding(*((theory.defaults[place].consequent,) for place in supposed))
        if FALSE in candidate:
            contradictory.append(_letters(supposed))
            continue
        blocked, applied = _blocked_and_applied(theory, candidate)
        if applied == supposed and len(supposed) == len(numbers):
            return []
        rows.append([*map(_letters, (supposed, blocked, applied)), "yes" if applied == supposed else "no"])
    key = [origin_item(kb, mapped.default_origins[n], f"{LETTERS[place]} = ") for place, n in enumerate(numbers)]
    table = Grid(["Suppose", "Blocked", "Then apply", "An extension?"], rows)
    blocks: list[Block] = [Heading("Reiter's test"), Paragraph(_METHOD), Outline(key), table]
    if contradictory:
        blocks.append(Paragraph(f"Supposing {listing(contradictory, 'or', most=16)} gives a contradiction."))
    return blocks


def _blocked_and_applied(theory: Theory, candidate: BeliefSet) -> tuple[list[int], list[int]]:
    """The places of the defaults that a candidate blocks, and of those that Γ of the candidate applies."""
    defaults = dict(enumerate(theory.defaults))
    blocked = [place for place, default in defaults.items() if any(each in candidate for each in default.exceptions)]
    beliefs = gamma(theory, candidate)
    return blocked, [p for p, default in defaults.items() if p not in blocked and default.prerequisite in beliefs]


def _letters(places: Iterable[int]) -> str:
    return "".join(LETTERS[place] for place in places) or "none"
