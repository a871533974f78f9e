"""Finding and opening a lesson, and reasoning about it as a learner changes its numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from dubio.authoring.parameters import Parameter, Scenario, find_parameters
from dubio.consultation.panel import Panel
from dubio.consultation.snapshot import Snapshot
from dubio.formats.files import refuse
from dubio.formats.loading import bundled, load
from dubio.lessons.sweep import SWEPT_VALUES, Sweep
from dubio.lessons.topics import Measures, Topic, topics_of
from dubio.model.cases import Lesson
from dubio.model.errors import InputError, suggest
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import Options
from dubio.reasoners.protocol import Reasoner
from dubio.reasoners.registry import choose
from dubio.report.table import Report, ReportRow
from dubio.support.names import fold

_FOLDER = "pitfalls/"


def lesson_files() -> dict[str, Path]:
    """The bundled lessons' files by name, such as `02-diamond`, in the order of the tour."""
    return {name.removeprefix(_FOLDER): path for name, path in bundled().items() if name.startswith(_FOLDER)}


def open_lesson(wanted: str) -> Study:
    """A lesson by its number, its name with or without the number, or the path of a rule file that has one."""
    files = lesson_files()
    for name, path in files.items():
        number, _, words = name.partition("-")
        if fold(wanted).removeprefix(_FOLDER) in (name, number, number.lstrip("0"), words):
            return Study.of(load(path))
    if not Path(wanted).suffix and not Path(wanted).exists():
        hint = suggest(wanted, (name.partition("-")[2] for name in files))
        advice = hint or f"; give a number from 1 to {len(files)}, or a file"
        raise InputError(f"there is no lesson '{wanted}'{advice}")
    return Study.of(load(wanted))


class LessonReport(Report):
    """A report whose rows are those that the lesson watches. They keep their places while the numbers move."""

    @cached_property
    def rows(self) -> list[ReportRow]:
        lesson = self.snapshot.kb.lesson
        assert lesson is not None
        return [self.row(literal.variable, value) for literal in lesson.watch for value in sorted(literal.values)]

    @property
    def table_rows(self) -> list[ReportRow]:
        return self.rows


@dataclass(frozen=True)
class Study:
    """A lesson with the learner's changes.

    A change makes a new study, so any thread may work on one. Each result is computed when first asked for, and kept.
    """

    lesson: Lesson
    original: Scenario  # as the file has it
    scenario: Scenario  # as the learner has it
    parameters: Sequence[Parameter]  # all that can be changed
    _sweeps: dict[Parameter, Sweep] = field(default_factory=dict)

    @classmethod
    def of(cls, kb: RuleBase) -> Study:
        """The lesson of a rule base, unchanged. Raises `InputError` if the base cannot serve as one."""
        file = kb.files[0] if kb.files else kb.title
        if kb.lesson is None or not any(literal.values for literal in kb.lesson.watch) or not kb.cases:
            raise refuse(file, "is no lesson; it needs a `lesson` with `watch`, and a case with the answers to reveal")
        if kb.temporal:
            raise refuse(file, "speaks of previous steps, and a lesson cannot move through time")
        scenario = Scenario(kb, {**kb.given, **kb.cases[0].answers})
        parameters = find_parameters(scenario)
        if not parameters:
            raise refuse(file, "has no strength, prior or table for the learner to change; add one")
        choose([*kb.reasoners, *kb.lesson.reasoners])  # an unknown one is refused now, before any screen opens
        return cls(kb.lesson, scenario, scenario, parameters)

    @property
    def title(self) -> str:
        return self.original.kb.title

    @property
    def name(self) -> str:
        """The name of the lesson's file, without its suffix."""
        return Path(self.original.kb.files[0]).stem if self.original.kb.files else "lesson"

    @property
    def first_parameter(self) -> Parameter:
        """The parameter that is first offered for change."""
        named = (parameter for parameter in self.parameters if parameter.name == self.lesson.sweep)
        return next(named, self.parameters[0])

    @property
    def reasoner_order(self) -> list[str]:
        """The reasoners in the order of their explanations: the lesson's own, certainty factors, and the rest."""
        shown = self._reasoners
        return [name for name in dict.fromkeys([*choose(self.lesson.reasoners), "cf", *shown]) if name in shown]

    @cached_property
    def topics(self) -> Sequence[Topic]:
        """What the lesson follows besides the beliefs in its watched rows."""
        return topics_of(self.lesson)

    @cached_property
    def _reasoners(self) -> dict[str, type[Reasoner]]:
        """The columns: those that the file names or else the usual ones, and then the lesson's own."""
        return choose(self.original.kb.reasoners or None) | choose(self.lesson.reasoners)

    @property
    def changed(self) -> list[Parameter]:
        """The parameters that the learner has changed."""
        return [p for p in self.parameters if abs(p.read(self.scenario) - p.read(self.original)) > 1e-12]

    def with_value(self, parameter: Parameter, value: float) -> Study:
        """A copy in which one parameter has this value."""
        still_valid = {parameter: self._sweeps[parameter]} if parameter in self._sweeps else {}
        return replace(self, scenario=parameter.with_value(self.scenario, value), _sweeps=still_valid)

    def reset(self) -> Study:
        """A copy without the learner's changes."""
        return replace(self, scenario=self.original, _sweeps={})

    @cached_property
    def steps(self) -> Sequence[Report]:
        """The report before any answer, and after each in turn."""
        snapshot = self._snapshot(self.scenario)
        answers = list(snapshot.answers.items())
        return [self._report(snapshot.supposing(dict(answers[:count]))) for count in range(len(answers) + 1)]

    def sweep(self, parameter: Parameter) -> Sweep:
        """The results, with all the answers in, as one parameter goes from 0 to 1 and the others stay as they are."""
        if parameter not in self._sweeps:
            values = sorted({*SWEPT_VALUES, parameter.read(self.scenario)})
            self._sweeps[parameter] = self.sweep_over(parameter, values)
        return self._sweeps[parameter]

    def sweep_over(self, parameter: Parameter, values: Sequence[float]) -> Sweep:
        """The results, with all the answers in, at these values of one parameter, in rising order."""
        reports = {x: self._report(self._snapshot(parameter.with_value(self.scenario, x))) for x in values}
        rows = {x: report.rows for x, report in reports.items()}
        measures = {x: self._measures(report.snapshot) for x, report in reports.items()}
        return Sweep(parameter, reports[values[0]].columns, rows, measures)

    def _measures(self, snapshot: Snapshot) -> Measures:
        return {label: own for topic in self.topics for label, own in topic.measures(snapshot).items()}

    def _snapshot(self, scenario: Scenario) -> Snapshot:
        panel = Panel(scenario.active_base(), self._reasoners, Options())
        return Snapshot(panel, scenario.active_answers())

    def _report(self, snapshot: Snapshot) -> Report:
        names = list(dict.fromkeys([*snapshot.kb.hypotheses, *(literal.variable for literal in self.lesson.watch)]))
        outcomes = {reasoner: snapshot.outcome(reasoner, names) for reasoner in snapshot.panel.columns}
        return LessonReport(snapshot, outcomes, names)
