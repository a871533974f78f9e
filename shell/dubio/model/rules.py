"""Rules and utilities."""

from collections.abc import Iterable
from dataclasses import dataclass

from dubio.model.conditions import ALWAYS, Condition, Literal, all_of
from dubio.model.errors import Location

ALMOST_STRICT = 1 - 1e-9  # a strength that shows as 1, and yet gives way to a strict rule


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """A rule with one conclusion. Those made from one entry of a file (a mapping, or placeholders) share its `id`."""

    id: str
    condition: Condition
    conclusion: Literal
    strength: float = 1.0  # in (0, 1]: a negative one has been turned into the opposite conclusion
    causal: bool = False
    unless: Condition | None = None
    only_for: frozenset[str] | None = None
    source: str = ""
    location: Location | None = None

    @property
    def body(self) -> Condition:
        """What must hold for the rule to apply: its `if`, and the negation of its `unless`."""
        return self.condition if self.unless is None else all_of(self.condition, self.unless.negate())

    @property
    def claim(self) -> str:
        """The rule as text, without its strength."""
        condition = "" if self.condition == ALWAYS else f"if {self.condition} "
        unless = "" if self.unless is None else f"unless {self.unless} "
        verb = "causes" if self.causal else "then"
        return f"{condition}{unless}{verb} {self.conclusion}"

    @property
    def text(self) -> str:
        return f"{self.claim} ({self.strength:g})"

    def __str__(self) -> str:
        return f"{self.id}: {self.text}"


@dataclass(frozen=True, slots=True)
class Utility:
    """An amount that is gained, or lost if negative, when a condition holds."""

    when: Condition
    amount: float
    location: Location | None = None


def read_by(rules: Iterable[Rule]) -> tuple[str, ...]:
    """The variables that these rules test, each once."""
    names: dict[str, None] = {}
    for rule in rules:
        _add_tested(rule.condition, names)
        if rule.unless is not None:
            _add_tested(rule.unless, names)
    return tuple(names)


def _add_tested(condition: Condition, names: dict[str, None]) -> None:
    if isinstance(condition, Literal):
        names[condition.variable] = None
    else:
        for part in condition.parts:
            _add_tested(part, names)
