"""The cases and the lesson that a rule file carries."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dubio.model.answers import Answers
from dubio.model.conditions import Literal
from dubio.model.errors import Location

DEFAULT_TOLERANCE = 0.0005  # by which a number may differ from the expected one
Expected = float | str | tuple[float, float]


@dataclass(frozen=True, slots=True)
class Expectation:
    """What a case expects of the reasoners, of the questions and of the decisions."""

    beliefs: Mapping[str, Mapping[Literal, Expected]] = field(default_factory=dict)  # by reasoner
    problems: tuple[str, ...] = ()  # the reasoners that should have no answer
    extensions: int | None = None
    next: str | None = None
    bits: Mapping[str, float] = field(default_factory=dict)
    utilities: Mapping[Literal, float] = field(default_factory=dict)
    vpi: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Earlier:
    """Answers given before time moved on a step or, if `tried` names a fault, before its repair failed."""

    answers: Answers
    tried: Literal | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """A test in a rule file: some answers, and what should follow from them."""

    name: str
    answers: Answers
    expect: Expectation = field(default_factory=Expectation)
    tolerance: float = DEFAULT_TOLERANCE
    earlier: tuple[Earlier, ...] = ()
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Lesson:
    """What the tour says around the file's first case, whose answers it reveals in order."""

    story: str
    predict: str
    moral: str
    watch: tuple[Literal, ...]
    sweep: str  # what is first offered for change: a rule's strength, a variable's prior or an answer's certainty
    reasoners: tuple[str, ...] = ()  # shown beside the usual ones and explained first; `default` brings its lattice
    compare: tuple[str, ...] = ()  # questions whose bits, costs and values are set side by side
    paths: tuple[str, ...] = ()  # two variables whose d-separation is followed, or none
