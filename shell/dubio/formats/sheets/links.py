"""Making a rule base of a spreadsheet of links between hypotheses and findings."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from dubio.formats.files import refuse
from dubio.formats.rule_ids import numbered
from dubio.formats.sheets.case_roles import holds_cases
from dubio.formats.sheets.cells import single_spaced
from dubio.formats.sheets.labels import question_about, readable_label
from dubio.formats.sheets.layouts import read_link_table
from dubio.formats.sheets.link_roles import assign_link_roles
from dubio.formats.sheets.link_table import LinkTable
from dubio.formats.sheets.name_columns import is_failure_analysis
from dubio.formats.sheets.report import SheetAssumptions, assumption_notes, link_layout_notes, oddity_notes
from dubio.formats.sheets.roles import Role, RoleTable, TableOptions
from dubio.model.chance_words import WordedChance, shares_in_words
from dubio.model.conditions import Literal
from dubio.model.errors import Diagnostic, InputError, Location
from dubio.model.none_of_these import with_implied_none
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import NONE_OF_THESE, YES, YES_NO, Repair, Variable
from dubio.support.names import fold

_LEAK = 0.01  # high enough that one stray finding does not conjure up a fault
_ONE_FAULT_LEAK = 0.0001  # where exactly one fault holds none is conjured up, so this only keeps every answer possible
TICK_STRENGTH = 0.8  # of a link that has no number
_HIGHEST_ASSUMED_PRIOR = 0.1
_ROUNDING_EXCESS = 0.0101  # by which rounded priors may sum to more than 1
_NOTHING_LEFT = 1e-9
_REPAIR_COST = 1.0  # as in a rule file that gives none


class TableOfCasesError(InputError):
    """A table that was opened for its links has a row for each case, so a base must be learned from it."""


@dataclass(frozen=True)
class LinkOptions:
    """How a sheet of links is to be read: what it cannot say for itself."""

    # Whether a number is the chance that the hypothesis causes the finding, or else the finding's CF for it.
    # By default it is, unless the sheet has columns that only certainty factors have.
    causal: bool | None = None
    one_fault: bool | None = None  # exactly one hypothesis holds, as by default in an FMEA; else each is yes or no
    prior: float | None = None  # of each hypothesis for which the sheet gives none
    leak: float | None = None
    tick_strength: float = TICK_STRENGTH
    absence_counts: bool = False  # a finding's absence lends the opposite of its certainty factor
    findings_first: bool = False
    table: TableOptions = field(default_factory=TableOptions)

    def __post_init__(self) -> None:
        for name, probability in ("prior", self.prior), ("leak", self.leak):
            if probability is not None and not 0 <= probability < 1:
                raise InputError(f"a {name} is at least 0 and below 1, and {probability:g} is not")


class _Hypotheses(NamedTuple):
    """A sheet's hypotheses as variables, with what was assumed about their priors."""

    variables: Sequence[Variable]
    literals: Mapping[str, Literal]  # what says that each holds, by its name in the sheet
    no_fault_prior: float = 0.0


def read_links(path: Path | str, reading: LinkOptions | None = None) -> RuleBase:
    """A base with a rule for each link in the sheet, and notes on how it was read and all that was assumed."""
    reading = reading or LinkOptions()
    columns = RoleTable(path, reading.table)
    if holds_cases(columns):
        message = "has a row for each case, and no links; make a base of it with `dubio learn`"
        raise TableOfCasesError(Diagnostic(message, Location(str(path)), "cases"))
    layout = assign_link_roles(columns, reading.findings_first)
    causal = _is_causal(columns, reading)
    table = read_link_table(columns, layout)
    _check(table, path, causal)

    if reading.one_fault is None:
        reading = replace(reading, one_fault=is_failure_analysis(columns) and len(table.hypotheses.locations) > 1)
    default_prior = _default_prior(table, reading, causal)
    hypotheses = _one_fault(table, default_prior, causal) if reading.one_fault else _several(table, default_prior)
    leak = _leak(reading, causal)
    findings = _findings(table, leak, hypotheses.variables)
    assumed = SheetAssumptions(
        causal=causal,
        one_fault=bool(reading.one_fault),
        leak=leak,
        tick_strength=reading.tick_strength,
        absence_counts=reading.absence_counts,
        default_prior=default_prior,
        no_fault_prior=hypotheses.no_fault_prior,
    )
    assumptions = list(assumption_notes(table, assumed))
    finding_names = {name: variable.name for name, variable in findings.items()}
    title, _, subtitle = columns.sheet.title.partition("\n")
    kb = RuleBase(
        {variable.name: variable for variable in (*hypotheses.variables, *findings.values())},
        numbered(_rules(table, assumed, hypotheses.literals, findings)),
        title or Path(path).stem,
        "\n".join(filter(None, [subtitle, *assumptions])),
        files=(str(path),),
        notes=(
            *link_layout_notes(columns, layout, suggest_cf=causal and reading.causal is None),
            *assumptions,
            *oddity_notes(table, finding_names),
        ),
    )
    return with_implied_none(kb)


def _is_causal(columns: RoleTable, reading: LinkOptions) -> bool:
    of_certainty = columns.having(Role.MB, Role.MD, Role.ABSENT)
    if reading.causal and of_certainty:
        message = f"{columns.title(of_certainty[0])} holds certainty factors; pass --as cf, or --ignore the column"
        raise columns.refuse(message, of_certainty[0])
    if reading.causal and reading.absence_counts:
        raise InputError("--no-counts-against is for certainty factors; among causes, a no counts already")
    if reading.causal is None:
        return not of_certainty and not reading.absence_counts
    return reading.causal


def _check(table: LinkTable, path: Path | str, causal: bool) -> None:
    """Raises the table's errors, with one more for each number that is out of its range."""
    for strength, location, if_absent in table.links.values():
        largest = max(strength or 0, if_absent, key=abs)
        if abs(largest) > 1:
            table.add_error(f"the strength {largest:g} is past 1; write 0.8 or 80%", location, "strength")
        elif largest < 0 and causal:
            message = f"{largest:g} is no probability; correct it, or read certainty factors with --as cf"
            table.add_error(message, location, "strength")
    for prior, location in table.numbers[Role.PRIOR].values():
        if not 0 <= prior <= 1:
            table.add_error(f"the prior {prior:g} is not between 0 and 1; write 0.05 or 5%", location, "probability")
    for role in Role.COST, Role.REPAIR_COST, Role.COUNT:
        for number, location in table.numbers[role].values():
            if number < 0:
                table.add_error(f"the {role} {number:g} is negative; make it 0 or more", location, "cost")
    if table.errors:
        raise InputError(*sorted(table.errors, key=lambda error: (error.location is None, error.location or ())))
    if all(link.strength == 0 and not link.if_absent for link in table.links.values()):
        raise refuse(path, "holds no links; give each row a hypothesis, a finding and a strength", "empty")


def _default_prior(table: LinkTable, reading: LinkOptions, causal: bool) -> float | None:
    """Among several causes, the default is such that about one is expected, or fewer. Certainty factors need none."""
    if reading.prior is not None or reading.one_fault or not causal:
        return reading.prior
    return float(f"{min(1 / len(table.hypotheses.locations), _HIGHEST_ASSUMED_PRIOR):.2g}")


def _priors(table: LinkTable, default_prior: float | None) -> dict[str, float]:
    """The prior of each hypothesis that has one: its own, or else its share of the counted cases, or the default."""
    priors = {} if default_prior is None else dict.fromkeys(table.hypotheses.locations, default_prior)
    counts = {name: cell.number for name, cell in table.numbers[Role.COUNT].items() if cell.number}
    total = sum(counts.values())
    priors |= {name: count / total for name, count in counts.items()}
    return priors | {name: abs(cell.number) for name, cell in table.numbers[Role.PRIOR].items()}  # a cell may say -0


def _several(table: LinkTable, default_prior: float | None) -> _Hypotheses:
    """A yes/no variable for each hypothesis."""
    priors = _priors(table, default_prior)
    variables = [
        Variable(
            name,
            prior=(priors[name], 1 - priors[name]) if name in priors else None,
            hypothesis=True,
            label=readable_label(name),
            help=table.text(Role.DESCRIPTION, name),
            advice=table.text(Role.ADVICE, name),
            repairs=tuple(_repairs(table, {name: YES})),
            location=location,
        )
        for name, location in table.hypotheses.locations.items()
    ]
    return _Hypotheses(variables, {variable.name: variable.literal() for variable in variables})


def _one_fault(table: LinkTable, default_prior: float | None, causal: bool) -> _Hypotheses:
    """One variable, with a value for each hypothesis."""
    names = list(table.hypotheses.locations)
    location = table.hypotheses.locations[names[0]]
    given = _priors(table, default_prior)
    priors = _completed_priors(table, given, location.file)
    if len(priors) < 2 or sorted(map(fold, priors)) == sorted(YES_NO):
        raise refuse(location.file, "has too few hypotheses for one fault at a time; allow several")
    total = sum(priors.values())
    variable = Variable(
        single_spaced(table.hypothesis_heading),
        tuple(priors),
        tuple(prior / total for prior in priors.values()) if given or causal else None,
        hypothesis=True,
        help="\n".join(f"{name}: {table.text(Role.DESCRIPTION, name)}" for name in table.texts[Role.DESCRIPTION]),
        advice={name: table.text(Role.ADVICE, name) for name in table.texts[Role.ADVICE]} or "",
        value_labels={name: label for name in names if (label := readable_label(name))},
        repairs=tuple(_repairs(table, {name: value for value, name in enumerate(names)})),
        location=location,
    )
    literals = {name: variable.literal(value) for value, name in enumerate(names)}
    return _Hypotheses([variable], literals, sum(list(priors.values())[len(names) :]))


def _completed_priors(table: LinkTable, given: Mapping[str, float], file: str) -> dict[str, float]:
    """Hypotheses without a prior share what the others leave. If all have one, that is the prior of no fault."""
    names = table.hypotheses.locations
    if any(isinstance(prior, WordedChance) for prior in given.values()):  # words need not add up to 1
        shares = shares_in_words([given.get(name) for name in names])
        given = dict(zip(names, shares, strict=True))
    left = 1 - sum(given.values())
    without_prior = len(names) - len(given)
    if left < -_ROUNDING_EXCESS or (without_prior and left < _NOTHING_LEFT):
        message = f"its priors sum to {1 - left:g}, too much for one fault at a time; lower them, or allow several"
        raise refuse(file, message, "probability")
    priors = {name: given[name] if name in given else left / without_prior for name in names}
    if not without_prior and left > _NOTHING_LEFT:
        priors[_unused_name(NONE_OF_THESE, table.hypotheses.by_folded)] = left
    return priors


def _repairs(table: LinkTable, values: Mapping[str, int]) -> Iterator[Repair]:
    """The repairs of these hypotheses, each of which is given with its value in their variable."""
    for name, value in values.items():
        action = table.text(Role.REPAIR, name)
        cost = table.number(Role.REPAIR_COST, name)
        if action or cost is not None:
            yield Repair(value, action or f"Mend: {name}", _REPAIR_COST if cost is None else cost)


def _leak(reading: LinkOptions, causal: bool) -> float | None:
    if reading.leak is not None or not causal:
        return reading.leak
    return _ONE_FAULT_LEAK if reading.one_fault else _LEAK


def _findings(table: LinkTable, leak: float | None, hypotheses: Sequence[Variable]) -> dict[str, Variable]:
    """A question for each finding, by its name in the sheet. One that shares a hypothesis's name gets another."""
    hypothesis_names = {fold(variable.name) for variable in hypotheses}
    taken = hypothesis_names.union(table.findings.by_folded)
    findings = {}
    for name, location in table.findings.locations.items():
        findings[name] = Variable(
            _unused_name(f"{name} (finding)", taken) if fold(name) in hypothesis_names else name,
            prior=None if leak is None else (leak, 1 - leak),
            ask=table.text(Role.QUESTION, name) or question_about(name),
            cost=table.number(Role.COST, name),
            label=readable_label(name),
            help=table.text(Role.HELP, name),
            location=location,
        )
    return findings


def _unused_name(name: str, folded_names: Container[str]) -> str:
    while fold(name) in folded_names:
        name += "'"
    return name


def _rules(
    table: LinkTable, assumed: SheetAssumptions, hypotheses: Mapping[str, Literal], findings: Mapping[str, Variable]
) -> Iterator[Rule]:
    """A rule for each strength that is not 0: from hypothesis to finding among causes, or else the other way."""
    present = {name: variable.literal() for name, variable in findings.items()}
    for (hypothesis, finding), link in table.links.items():
        strength = assumed.tick_strength if link.strength is None else link.strength
        if assumed.causal:
            claims = [(hypotheses[hypothesis], present[finding], strength)]
        else:
            mirrored = -max(strength, 0) if assumed.absence_counts else 0
            claims = [
                (present[finding], hypotheses[hypothesis], strength),
                (present[finding].negate(), hypotheses[hypothesis], link.if_absent or mirrored),
            ]
        for condition, conclusion, signed_strength in claims:
            if signed_strength:
                concluded = conclusion if signed_strength > 0 else conclusion.negate()
                yield Rule("", condition, concluded, abs(signed_strength), assumed.causal, location=link.location)
