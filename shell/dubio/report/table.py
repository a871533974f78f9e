"""The one report on a consultation, which the screen, plain text, JSON and every export draw."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.consultation.candidates import has_many_rivals
from dubio.consultation.panel import Column
from dubio.consultation.runner import TimedOut, run_within
from dubio.consultation.snapshot import Outcome, Snapshot
from dubio.consultation.troubleshooting import something_else
from dubio.disagreement.causes import CauseLimits
from dubio.disagreement.find import Disagreement, find_disagreements
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.beliefs import Belief, Scale, belief_strength, belief_text
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Verdict
from dubio.support.graphs import reachable
from dubio.support.lazy import LazySequence, Places
from dubio.support.wording import fine_percent, listing, percent

SOMETHING_ELSE = "Something else"
SOMETHING_ELSE_KEY = "", 0  # the `key` of its row
_SOMETHING_ELSE_PLACE = -1


class ReportCell(NamedTuple):
    """One reasoner's belief in one value."""

    text: str
    belief: Belief | None = None  # None while the reasoner works, and where it has a problem
    error: float = 0.0  # half the 95% interval of a belief that was sampled

    @property
    def strength(self) -> float:
        """The belief as one number, for ranking and for bars."""
        return belief_strength(self.belief or 0.0)


class ReportRow(NamedTuple):
    """One value of a variable, with every reasoner's belief in it."""

    variable: str  # empty for the row of something else
    value: int
    label: str
    cells: Mapping[str, ReportCell]  # by reasoner
    prior_marginal: float | None  # the probability before any answer
    assumed: bool  # whether `prior_marginal` rests on an assumed prior
    exact: bool  # whether `prior_marginal` is exact
    among_many: bool = False  # whether its variable has so many values that small percentages are told apart
    prior_error: float = 0.0  # half the 95% interval of a `prior_marginal` that was sampled

    @property
    def key(self) -> tuple[str, int]:
        """What identifies the row from one report to the next."""
        return self.variable, self.value

    @property
    def prior_text(self) -> str:
        """The probability before any answer, with `*` if it rests on an assumed prior."""
        if self.prior_marginal is None:
            return ""
        text = (fine_percent if self.among_many else percent)(self.prior_marginal, self.exact, self.prior_error)
        return f"{text}*" if self.assumed else text


@dataclass(frozen=True)
class Report:
    """The reasoners' beliefs in some variables, as a table with a column for each reasoner."""

    snapshot: Snapshot
    outcomes: Mapping[str, Outcome]  # of the reasoners that have finished
    variables: Sequence[str]
    advises: bool = False  # whether it goes with a verdict, and so has a leader and may have a row for something else
    outdated: threading.Event = field(default_factory=threading.Event, compare=False)  # ends the search for causes

    @property
    def complete(self) -> bool:
        """Whether every reasoner has finished."""
        return len(self.outcomes) == len(self.snapshot.panel.columns)

    @cached_property
    def columns(self) -> Sequence[Column]:
        """The reasoners shown. Where the rules speak of time, those that cannot follow it are left out, if any can."""
        every = list(self.snapshot.panel.columns.values())
        if not self.snapshot.kb.temporal:
            return every
        return [column for column in every if column.kind.temporal] or every

    @property
    def problems(self) -> Mapping[str, Problem]:
        """By reasoner, the problems of those shown."""
        outcomes = {column.name: self.outcomes.get(column.name) for column in self.columns}
        return {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Problem)}

    @property
    def notes(self) -> list[str]:
        """A line for each of the `problems`, and then the reasoners' notes, each under its reasoner's title."""
        every = self.snapshot.panel.columns
        lines = [f"{every[name].title}: {problem}" for name, problem in self.problems.items()]
        for column in self.columns:
            outcome = self.outcomes.get(column.name)
            if isinstance(outcome, Verdict):
                lines += [_under_title(column.title, note) for note in outcome.notes]
        if timeless := [column.title for column in every.values() if column not in self.columns]:
            lines.append(f"Left out, having no notion of time: {listing(timeless)}.")
        return lines

    @cached_property
    def prior_marginals(self) -> Mapping[str, Array]:
        """The variables' probabilities before any answer. Empty where the base has no probabilities."""
        try:
            return self.snapshot.panel.prior_marginals(self.variables)
        except Problem:
            return {}

    @cached_property
    def prior_errors(self) -> Mapping[str, Array]:
        """Half the 95% interval of each of the `prior_marginals`. Empty unless some were sampled."""
        return {} if self._prior_marginals_exact else self.snapshot.panel.posterior({}).errors(self.variables)

    @cached_property
    def lead(self) -> str | None:
        """The reasoner that ranks the rows. While probabilities are at work, they are taken not to decline."""
        if not self.advises:
            return None
        return (self.snapshot.panel.named_lead or "bayes") if self._awaits_probabilities else self.snapshot.lead

    @property
    def rows(self) -> Sequence[ReportRow]:
        """The hypotheses, ranked by the leader with ties left to the other columns, and then the other variables."""
        return LazySequence(self._row_at, self._order)

    @property
    def something_else(self) -> float | None:
        """The probability that the fault is none that the base knows. None unless a complaint stands."""
        return self._something_else_with_error[0] if self._something_else_with_error else None

    @cached_property
    def _something_else_with_error(self) -> tuple[float, float] | None:
        if not self.advises or self._awaits_probabilities:
            return None
        past = self.snapshot.panel.past
        if past and past.record.worked:  # the fault has been found and mended
            return None
        return something_else(self.snapshot.panel, self.snapshot.answers)

    @property
    def table_rows(self) -> Sequence[ReportRow]:
        """The `rows`, with one for something else before the first hypothesis that is less likely."""
        return LazySequence(self._row_at, self._table_order)

    def index_of(self, key: tuple[str, int]) -> int | None:
        """Where the row with this key stands among the `table_rows`. None if there is none."""
        name, value = key
        if not name:
            place = _SOMETHING_ELSE_PLACE
        elif value in self._shown.get(name, ()):
            place = self._starts[name] + self._shown[name].index(value)
        else:
            return None
        return next(iter(np.flatnonzero(self._table_order == place).tolist()), None)

    @cached_property
    def disagreements(self) -> Sequence[Disagreement]:
        """Where the reasoners disagree, worst first. This reasons, so a screen asks for it in the background."""
        return find_disagreements(self.snapshot, self.outcomes, CauseLimits(unwanted=self.outdated.is_set))

    # A row's place is where it stands before ranking: by variable, and then by value.

    @cached_property
    def _shown(self) -> Mapping[str, Sequence[int]]:
        """The values of each variable that have a row."""
        return self.snapshot.panel.shown_values(self.variables)

    @cached_property
    def _starts(self) -> Mapping[str, int]:
        """The place of each variable's first row."""
        return dict(zip(self._shown, accumulate(map(len, self._shown.values()), initial=0), strict=False))

    @cached_property
    def _names(self) -> Sequence[str]:
        """The variable of each place."""
        return [name for name, values in self._shown.items() for _ in values]

    @cached_property
    def _is_hypothesis(self) -> NDArray[np.bool_]:
        flags = np.array([self.snapshot.kb.variables[name].hypothesis for name in self._shown], bool)
        return flags.repeat([len(values) for values in self._shown.values()])

    @cached_property
    def _order(self) -> Places:
        """The places of the `rows`."""
        names = sorted((column.name for column in self.columns), key=lambda name: name != self.lead)
        keys = [np.where(self._is_hypothesis, -self._strengths(name).round(12), 0) for name in reversed(names)]
        return np.lexsort([*keys, ~self._is_hypothesis])

    @cached_property
    def _table_order(self) -> Places:
        """The places of the `table_rows`. To keep those instead would make a cycle, which is slow to be freed."""
        chance = self.something_else
        if chance is None:
            return self._order
        if chance > 0.5:
            index = 0
        elif self.lead == "bayes" and "bayes" in self.outcomes:
            index = int((self._strengths("bayes")[self._is_hypothesis] >= chance).sum())
        else:
            index = int(self._is_hypothesis.sum())
        return np.insert(self._order, index, _SOMETHING_ELSE_PLACE)

    def _strengths(self, reasoner: str) -> Array:
        """The strength of one reasoner's cell at each place."""
        outcome = self.outcomes.get(reasoner)
        if not isinstance(outcome, Verdict):
            return np.zeros(len(self._names))
        beliefs: list[Belief] = []
        for name, values in self._shown.items():
            value_names = map(self.snapshot.kb.variables[name].values.__getitem__, values)
            beliefs += map(outcome.beliefs[name].get, value_names, repeat(0.0))
        return np.fromiter(map(belief_strength, beliefs), float, len(beliefs))

    @cached_property
    def _made(self) -> dict[int, ReportRow]:
        return {}

    def _row_at(self, place: int) -> ReportRow:
        if place not in self._made:
            if place == _SOMETHING_ELSE_PLACE:
                self._made[place] = self._something_else_row(*self._something_else_with_error or (0.0, 0.0))
            else:
                name = self._names[place]
                self._made[place] = self.row(name, self._shown[name][place - self._starts[name]])
        return self._made[place]

    @cached_property
    def _assumed(self) -> set[str]:
        kb = self.snapshot.kb
        return reachable(kb.children, kb.assumed_priors) if kb.assumed_priors else set()

    @property
    def _awaits_probabilities(self) -> bool:
        if "bayes" not in self.snapshot.panel.columns:
            return False
        return "bayes" not in self.outcomes or isinstance(self.outcomes["bayes"], TimedOut)

    def _something_else_row(self, chance: float, error: float) -> ReportRow:
        """Only probabilities speak of it. Where their column is hidden, the number goes into the label."""
        exact = chance == 1 or self.snapshot.exact  # it is 1 where the answers leave the model no probabilities
        text = percent(chance, exact, error)
        cells = {column.name: ReportCell("") for column in self.columns}
        if "bayes" not in cells:
            return ReportRow("", 0, f"{SOMETHING_ELSE} ({text})", cells, None, False, True)
        return ReportRow("", 0, SOMETHING_ELSE, cells | {"bayes": ReportCell(text, chance, error)}, None, False, True)

    @cached_property
    def _prior_marginals_exact(self) -> bool:
        return not self.prior_marginals or self.snapshot.supposing({}).exact

    def rank(self, row: ReportRow) -> list[float]:
        """What rows are sorted by: the leader's belief, and then each column's."""
        leading = [cell for name, cell in row.cells.items() if name == self.lead]
        return [-round(cell.strength, 12) for cell in (*leading, *row.cells.values())]

    def row(self, name: str, value: int) -> ReportRow:
        kb = self.snapshot.kb
        cells = {
            column.name: _cell(self.outcomes.get(column.name), column.scale, kb.variables[name], value)
            for column in self.columns
        }
        marginal = self.prior_marginals.get(name)
        prior_marginal = None if marginal is None else float(marginal[value])
        assumed = name in self._assumed
        return ReportRow(
            name,
            value,
            kb.label(name, value),
            cells,
            prior_marginal,
            assumed,
            self._prior_marginals_exact,
            has_many_rivals(kb.variables[name]),
            float(self.prior_errors[name][value]) if self.prior_errors else 0.0,
        )


def full_label(kb: RuleBase, name: str, value: int) -> str:
    """A row's label. Among many rivals it is followed by the value's name, such as `OMIM:154700`, if that differs."""
    label, variable = kb.label(name, value), kb.variables[name]
    code = variable.value_name(value)
    return f"{label} ({code})" if has_many_rivals(variable) and code in variable.value_labels else label


def full_report(snapshot: Snapshot, variables: Sequence[str] | None = None, patience: float | None = None) -> Report:
    """The complete report on these variables (the hypotheses if None).

    Given `patience`, a reasoner that takes more seconds than that has a problem in place of its beliefs.
    """
    outcomes = {
        name: run_within(column, partial(snapshot.outcome, name, variables), patience)
        for name, column in snapshot.panel.columns.items()
    }
    for name, outcome in outcomes.items():
        if isinstance(outcome, TimedOut) and name == snapshot.panel.named_lead:  # or the verdict would wait for it anew
            snapshot.give_up_on(name, outcome)
    return Report(snapshot, outcomes, snapshot.kb.hypotheses if variables is None else variables, advises=True)


def _under_title(title: str, note: str) -> str:
    return note if note.startswith(f"{title} ") else f"{title}: {note}"


def _cell(outcome: Outcome | None, scale: Scale, variable: Variable, value: int) -> ReportCell:
    if not isinstance(outcome, Verdict):
        return ReportCell("…" if outcome is None else "problem")
    belief = outcome.beliefs[variable.name].get(variable.values[value])
    if belief is None:  # a plug-in left it out
        return ReportCell("?")
    error = outcome.errors.get(variable.name, {}).get(variable.values[value]) if outcome.errors else None
    if scale is Scale.PROBABILITY and isinstance(belief, float) and not error and has_many_rivals(variable):
        return ReportCell(fine_percent(belief, outcome.exact), belief)
    return ReportCell(belief_text(belief, scale, error, outcome.exact), belief, error or 0.0)
