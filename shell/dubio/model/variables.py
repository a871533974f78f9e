"""Variables, and the literals that speak of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from dubio.model.conditions import Condition, Literal
from dubio.model.errors import Diagnostic, InputError, Location, suggest
from dubio.model.phrases import Phrase
from dubio.model.ranges import Range, Threshold
from dubio.model.tables import Table
from dubio.model.value_sets import partition
from dubio.support.names import fold, quote

YES_NO = ("yes", "no")
YES, NO = 0, 1
NONE_OF_THESE = "none of these"
UNLISTED = 1e-6  # the prior of "none of these" as an answer: too small to show in any other number
MAX_VALUES = 20_000
_ONLY_YES, _ONLY_NO = partition(2, frozenset([YES]))
_SYNONYMS = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
_OPPOSED_WORDS = (
    {"true", "false"},
    {"t", "f"},
    {"0", "1"},
    {"present", "absent"},
    {"on", "off"},
    {"normal", "abnormal"},
)
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True, slots=True)
class Repair:
    """An action that cures a fault, at a cost."""

    value: int  # the faulty value that it cures
    action: str
    cost: float
    includes: tuple[tuple[str, int], ...] = ()  # the other faults that it also mends, each a variable and a value


@dataclass(frozen=True, slots=True, eq=False)
class Variable:
    """Something that has exactly one of its `values`. Elsewhere a value is its index among them."""

    name: str
    values: tuple[str, ...] = YES_NO  # a number's values are its bands
    prior: tuple[float, ...] | None = None  # as the file gives it; `RuleBase.prior` fills in the assumed ones
    table: Table | None = None
    range: Range | None = None
    hypothesis: bool = False
    ask: str | None = None
    cost: float | None = None
    ask_if: Condition | None = None
    label: str = ""
    help: str = ""
    advice: str | Mapping[str, str] = ""  # one text, or one for each value
    source: str = ""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    group: str | None = None  # the `multiple` variable of whose tick-list this is a line
    decision: bool = False
    knows: tuple[str, ...] = ()  # what is observed before this decision is taken
    repairs: tuple[Repair, ...] = ()
    previous: str | None = None  # the variable whose value one step earlier this one holds
    written: str = ""  # how conditions write it, where that is not just its name: `previous rain`, `quaker(nixon)`
    location: Location | None = None
    faults: tuple[int, ...] = ()  # the values that are faults; empty if the file does not say
    none_value: int | None = None  # the value "none of these", where one has been added after those of the file
    spelling: tuple[str, ...] = ()  # a yes/no variable's values as its file spells and orders them, such as No, Yes
    is_a: tuple[str, ...] = ()  # the yes/no variables of which this one is a kind
    synonyms: tuple[str, ...] = ()  # other words by which a search finds it
    match: tuple[Phrase, ...] = ()  # the phrases by which a log answers it

    def __post_init__(self) -> None:
        if len(self.values) > MAX_VALUES and len(self.listed) > MAX_VALUES:
            message = f"'{self.name}' has {len(self.values):,} values, and the limit is {MAX_VALUES:,}"
            raise InputError(
                Diagnostic(f"{message}; merge some, or make each a yes/no variable", self.location, "limit")
            )

    @property
    def yes_no(self) -> bool:
        return self.values == YES_NO

    @property
    def listed(self) -> tuple[str, ...]:
        """The values that the file lists: all but an added "none of these"."""
        return self.values[: self.none_value]

    @property
    def many_valued(self) -> bool:
        """Whether its values are a list of names: it is not yes/no, a number or a decision."""
        return not (self.yes_no or self.range or self.decision)

    @property
    def takes_none(self) -> bool:
        """Whether "none of these" is an answer beside the listed values. Its index is the one after theirs."""
        if self.none_value is not None:
            return True
        return self.many_valued and self.ask is not None and NONE_OF_THESE not in map(fold, self.values)

    @property
    def offers_none(self) -> bool:
        """Whether "none of these" is worth showing as a choice. It is not where two values plainly cover every case."""
        exhaustive = len(self.listed) == 2 and (self.table is not None or set(map(fold, self.listed)) in _OPPOSED_WORDS)
        return self.takes_none and not exhaustive

    def with_none_share(self, p: Iterable[float]) -> tuple[float, ...]:
        """A distribution over the listed values, extended to "none of these". Only a question gives that a share."""
        share = 0.0 if self.ask is None else UNLISTED
        return *(chance * (1 - share) for chance in p), share

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def prompt(self) -> str:
        """The question as it is put to the user. The lines of a tick-list share theirs, so each adds its own title."""
        return f"{self.ask} {self.title}" if self.ask and self.group else self.ask or self.title

    def value_name(self, value: int) -> str:
        """The name of a value, or of the answer "none of these", which a question may lack as a value."""
        return NONE_OF_THESE if value == len(self.values) else self.values[value]

    def value_title(self, value: int) -> str:
        name = self.value_name(value)
        return f"{name} {self.range.unit}".rstrip() if self.range else self.value_labels.get(name, name)

    def describe(self, value: int) -> str:
        """The variable having this value, for people."""
        return self.title if self.yes_no and value == YES else f"{self.title}: {self.value_title(value)}"

    def advice_for(self, value: int) -> str:
        return self.advice if isinstance(self.advice, str) else self.advice.get(self.value_name(value), "")

    def index(self, value: str) -> int:
        """The index of the value of this name, in any letter case. Raises `InputError` if there is none."""
        if value in self.values:
            return self.values.index(value)
        wanted = _SYNONYMS.get(fold(value), fold(value)) if self.yes_no else fold(value)
        matches = [index for index, name in enumerate(self.values) if fold(name) == wanted]
        if len(matches) != 1:
            raise InputError(f"'{self.name}' has no value '{value}'{suggest(value, self.values)}")
        return matches[0]

    def literal(self, value: int = YES) -> Literal:
        """`x is v`. For a yes/no variable that is `x` or `not x`."""
        name = self.written or quote(self.name)
        if self.yes_no:
            if value == YES:
                return Literal(self.name, _ONLY_YES, _ONLY_NO, False, name, f"not {name}")
            return Literal(self.name, _ONLY_NO, _ONLY_YES, True, f"not {name}", name)
        word = quote(self.values[value])
        return self._literal([value], f"{name} is {word}", f"{name} is not {word}")

    def comparison(self, operator: str, number: Decimal) -> Literal:
        """`x > number` and the like, for a threshold that the range was cut at."""
        assert self.range is not None
        above = self.range.above(Threshold.of(operator, number))
        bands = above if ">" in operator else frozenset(range(len(self.values))) - above
        name = self.written or quote(self.name)
        return self._literal(bands, f"{name} {operator} {number:f}", f"{name} {_OPPOSITE[operator]} {number:f}")

    def graded(self, term: str) -> Literal:
        """`x is high`, for one of the range's terms."""
        assert self.range is not None
        lower, upper = map(self.range.above, self.range.terms[term].thresholds)
        name = self.written or quote(self.name)
        return self._literal(lower - upper, f"{name} is {quote(term)}", f"{name} is not {quote(term)}", term)

    def _literal(self, values: Iterable[int], text: str, opposite: str, term: str | None = None) -> Literal:
        return Literal(self.name, *partition(len(self.values), frozenset(values)), False, text, opposite, term)
