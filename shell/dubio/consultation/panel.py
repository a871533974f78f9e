"""The reasoners compiled for one rule base."""

from __future__ import annotations

import copy
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from dubio.consultation.acting.time import unroll
from dubio.consultation.candidates import shown_values
from dubio.consultation.history import Stage
from dubio.model.answers import Answers
from dubio.model.errors import InputError, suggest
from dubio.model.none_of_these import answered_none, with_none
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.context import Context, Options, SharedModel
from dubio.reasoners.plugins import vetted_problem, vetted_verdict
from dubio.reasoners.problem import Problem
from dubio.reasoners.protocol import Reasoner, Verdict
from dubio.reasoners.registry import choose
from dubio.support.gc import collector_paused
from dubio.support.progress import progress

if TYPE_CHECKING:
    from dubio.reasoners.probability.posterior import Posterior

_MOST_KEPT = 16  # panels for the bases that failed repairs have left


class Column:
    """One reasoner: compiled on first use, used by one thread at a time, and unable to crash its caller."""

    def __init__(self, name: str, kind: type[Reasoner], kb: RuleBase, options: Options, shared: SharedModel) -> None:
        self.name, self.kind = name, kind
        self.title, self.scale = str(kind.title or name), kind.scale
        self.plug_in = not kind.__module__.startswith("dubio.")
        self._kb, self._options, self._shared = kb, options, shared
        self._timeless = kb.temporal and not kind.temporal
        self._reasoner: Reasoner | None = None
        self._lock = threading.RLock()

    @contextmanager
    def use(self) -> Iterator[Reasoner]:
        """The compiled reasoner, for as long as the block runs. Whatever goes wrong in it becomes a `Problem`."""
        if self._timeless:
            raise Problem("This reasoner has no notion of time, and the rules speak of previous steps.")
        with self._lock, progress(self.title):
            try:
                if self._reasoner is None:
                    self._reasoner = self.kind(Context(self._kb.view(self.name), self._options, self._shared))
                yield self._reasoner
            except Problem:
                raise
            except (Exception, SystemExit) as error:
                self._reasoner = None  # what it remembers may be half updated
                raise Problem(f"This reasoner crashed: {error!r}") from error

    def verdict(self, answers: Answers, variables: Sequence[str]) -> Verdict:
        """The reasoner's verdict. A plug-in's is vetted first, so that no later code need doubt its shape."""
        compiles = self._reasoner is None and not self.plug_in  # making many objects, of which few are garbage
        with collector_paused() if compiles else nullcontext(), self.use() as reasoner:
            if not self.plug_in:
                return reasoner.verdict(answers, variables)
            try:
                return vetted_verdict(reasoner.verdict(answers, variables), self._kb, variables)
            except Problem as problem:
                raise vetted_problem(problem, answers) from problem


class Panel:
    """A column for each reasoner in use, and the probability model that they and the ranking of questions share."""

    def __init__(self, kb: RuleBase, reasoners: Mapping[str, type[Reasoner]], options: Options) -> None:
        self.kb, self.reasoners, self.options = kb, reasoners, options
        self.past: Stage | None = None
        self.shared = SharedModel(kb, options)
        self.columns: dict[str, Column] = {}
        self.named_lead: str | None = None  # the reasoner that the user or the file has put in the lead
        self._make_columns()
        self._widened: dict[frozenset[str], Panel] = {}  # the latest panel that `admitting` made
        self._kept: dict[tuple[RuleBase, Options], Panel] = {}  # by `after_repairs`, the least recently used first

    def _make_columns(self) -> None:
        """Gives a column to each reasoner in use, and to a named leader. Those that there are already are kept."""
        named = self.options.lead or self.kb.lead
        leader = choose([named] if named else [])
        self.named_lead = next(iter(leader), None)
        self.columns = {
            name: self.columns.get(name) or Column(name, kind, self.kb, self.options, self.shared)
            for name, kind in {**self.reasoners, **leader}.items()
        }

    def at(self, kb: RuleBase, past: Stage | None) -> Panel:
        """The panel for another stage of the consultation. Nothing is compiled again unless its base differs."""
        panel = copy.copy(self) if kb is self.kb else Panel(kb, self.reasoners, self.options)
        panel.past = past
        panel._widened = {}
        panel._kept = self._kept
        return panel

    def after_repairs(self, kb: RuleBase, past: Stage | None) -> Panel:
        """As `at`, for a base that repairs have left. Many paths lead to the same few, so these stay compiled."""
        if kb is self.kb:
            return self.at(kb, past)
        key = kb, self.options
        panel = self._kept.pop(key) if key in self._kept else self.at(kb, None)
        self._kept[key] = panel
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        return panel.at(kb, past)

    def led_by(self, reasoner: str | None) -> Panel:
        """The panel with another leading reasoner. Nothing is compiled again."""
        panel = self.at(self.kb, self.past)
        panel.options = replace(self.options, lead=reasoner)
        panel._make_columns()
        return panel

    def admitting(self, answers: Answers) -> Panel:
        """The panel whose base has a value for each of these answers: this one, unless some are "none of these"."""
        names = answered_none(self.kb, answers)
        if not names:
            return self
        panel = self._widened.get(names) or self.at(with_none(self.kb, names), self.past)
        self._widened = {names: panel}
        return panel

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise InputError(f"this consultation has no reasoner '{name}'{suggest(name, self.columns)}")
        return self.columns[name]

    @cached_property
    def bayes(self) -> Column:
        """The column of `bayes`, which can lead even where it is not shown."""
        return self.columns.get("bayes") or Column(
            "bayes", choose("bayes")["bayes"], self.kb, self.options, self.shared
        )

    def posterior(self, answers: Answers) -> Posterior:
        """The probability model given these answers. Raises `Problem` if they are impossible."""
        return self.shared.get().given(answers)

    def prior_marginals(self, variables: Sequence[str]) -> Mapping[str, Array]:
        """Probabilities before any answer. Raises `Problem` where there are none."""
        if variables == self.kb.hypotheses:
            return self._hypotheses_prior_marginals
        return self.posterior({}).marginals(variables)

    @cached_property
    def _hypotheses_prior_marginals(self) -> Mapping[str, Array]:
        return self.posterior({}).marginals(self.kb.hypotheses)

    def shown_values(self, variables: Sequence[str]) -> Mapping[str, Sequence[int]]:
        """The values of each variable that get a row in a table."""
        return self._hypotheses_shown_values if variables == self.kb.hypotheses else self._shown_values(variables)

    @cached_property
    def _hypotheses_shown_values(self) -> Mapping[str, Sequence[int]]:
        return self._shown_values(self.kb.hypotheses)

    def _shown_values(self, variables: Sequence[str]) -> Mapping[str, Sequence[int]]:
        try:
            marginals = self.prior_marginals(variables)
        except Problem:
            marginals = {}
        return {name: shown_values(self.kb, name, marginals.get(name)) for name in variables}

    @cached_property
    def planning(self) -> SharedModel:
        """The model in which decisions are weighed: with steps of time, one that reaches to the horizon."""
        ahead = self.kb.temporal and (self.kb.horizon or 1) > 1
        return SharedModel(unroll(self.kb.view("bayes")), self.options) if ahead else self.shared

    @cached_property
    def repairable(self) -> bool:
        return any(variable.repairs for variable in self.kb.variables.values())

    @cached_property
    def gated(self) -> tuple[str, ...]:
        """The questions that have an `ask_if`."""
        return tuple(name for name in self.kb.questions if self.kb.variables[name].ask_if is not None)

    @cached_property
    def groups(self) -> Mapping[str, str]:
        """The tick-list of each question that is a line of one."""
        return {name: group for name in self.kb.questions if (group := self.kb.variables[name].group)}

    @cached_property
    def costs(self) -> Mapping[str, float]:
        """What each question costs. One without a price costs 1, or nothing where prices are weighed as utilities."""
        costs = {name: self.kb.variables[name].cost for name in self.kb.questions}
        usual = 0.0 if self.kb.utilities else 1.0
        return {name: usual if cost is None else cost for name, cost in costs.items()}
