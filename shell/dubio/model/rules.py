"""Rules and utilities."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from dubio.model.conditions import ALWAYS, And, Condition, Literal, all_of, any_of
from dubio.model.errors import Location
from dubio.support.wording import listing

ALMOST_STRICT = 1 - 1e-9  # a strength that shows as 1, and yet gives way to a strict rule


class Override(NamedTuple):
    """Another rule that overrides this one."""

    label: str  # its id, followed by any members that its placeholders stand for
    condition: Condition  # its `if`
    applies: Condition  # what holds just where it applies


@dataclass(frozen=True, slots=True)
class Exceptions:
    """All that can stop a rule whose `if` holds, part by part."""

    unless: Condition | None = None  # as the file writes it
    assuming: tuple[Condition, ...] = ()  # Reiter's justifications, of which none may be denied
    overridden_by: tuple[Override, ...] = ()
    label: str = ""  # by which the rules that this one overrides know it

    def assumed_beyond(self, conclusions: Sequence[Literal]) -> tuple[Condition, ...]:
        """The justifications, without the conjuncts that one of these conclusions implies."""

        def is_implied(part: Condition) -> bool:
            return isinstance(part, Literal) and any(
                conclusion.variable == part.variable and conclusion.values <= part.values for conclusion in conclusions
            )

        conjuncts = (each.parts if isinstance(each, And) else (each,) for each in self.assuming)
        rest = (all_of(*(part for part in parts if not is_implied(part))) for parts in conjuncts)
        return tuple(each for each in rest if each != ALWAYS)

    def joined(self) -> Condition:
        """The one condition that any of the parts stops the rule."""
        own = () if self.unless is None else (self.unless,)
        denials = (each.negate() for each in self.assuming)
        return any_of(*own, *denials, *(override.applies for override in self.overridden_by))


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """A rule with one conclusion. Those made from one entry of a file (a mapping, or placeholders) share its `id`.

    `unless` holds every exception, with those from `assuming` and `overrides`, so a reasoner need read no other.
    """

    id: str
    condition: Condition
    conclusion: Literal
    strength: float = 1.0  # in (0, 1]: a negative one has been turned into the opposite conclusion
    causal: bool = False
    unless: Condition | None = None
    only_for: frozenset[str] | None = None
    source: str = ""
    location: Location | None = None
    parts_of_unless: Exceptions | None = None  # only where the file uses `assuming` or `overrides` for this rule

    @property
    def exceptions(self) -> Exceptions:
        return self.parts_of_unless or Exceptions(self.unless)

    def with_exceptions(self, exceptions: Exceptions) -> Self:
        """A copy with these exceptions. Assuming its own conclusion adds none, or the rule would read itself."""
        unless = exceptions.unless
        if exceptions.assuming or exceptions.overridden_by:
            unless = replace(exceptions, assuming=exceptions.assumed_beyond([self.conclusion])).joined()
        return replace(self, unless=unless, parts_of_unless=exceptions)

    def with_exceptions_restated(self, restate: Callable[[Condition], Condition]) -> Self:
        """A copy in which each condition among the exceptions has been put through a function."""
        if (parts := self.parts_of_unless) is None:
            return replace(self, unless=self.unless and restate(self.unless))
        overrides = (Override(label, restate(own), restate(applies)) for label, own, applies in parts.overridden_by)
        assuming = tuple(map(restate, parts.assuming))
        unless = parts.unless and restate(parts.unless)
        return self.with_exceptions(Exceptions(unless, assuming, tuple(overrides), parts.label))

    @property
    def body(self) -> Condition:
        """What must hold for the rule to apply: its `if`, and the negation of its `unless`."""
        return self.condition if self.unless is None else all_of(self.condition, self.unless.negate())

    @property
    def claim(self) -> str:
        """The rule as text, without its strength and without any rule's id."""
        if overrides := self.exceptions.overridden_by:
            return (
                f"{self._statement}, unless overridden where {any_of(*dict.fromkeys(o.condition for o in overrides))}"
            )
        return self._statement

    @property
    def text(self) -> str:
        if overrides := self.exceptions.overridden_by:
            others = listing((override.label for override in overrides), "or", most=4)
            return f"{self._statement} ({self.strength:g}), unless {others} overrides it"
        return f"{self._statement} ({self.strength:g})"

    @property
    def _statement(self) -> str:
        exceptions = self.exceptions
        words = [] if self.condition == ALWAYS else [f"if {self.condition}"]
        if exceptions.assuming:
            words.append(f"assuming {', '.join(map(str, exceptions.assuming))}")
        if exceptions.unless is not None:
            words.append(f"unless {exceptions.unless}")
        return " ".join([*words, "causes" if self.causal else "then", str(self.conclusion)])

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
