"""Simulated cases for comparing two versions of a rule base.

Most worlds drawn from a base are healthy, and few meet a given edit. So the worlds are drawn with faults made more
common, and the sample is stratified: each case comes from the worlds in which one fault holds or one edit applies.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.authoring.diff.cases import DiffCase
from dubio.consultation.candidates import shown_values
from dubio.consultation.history import Written
from dubio.model.changes import describe_changes
from dubio.model.conditions import variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.probability.cpd import conditional, holds
from dubio.reasoners.probability.loops.unfolding import refused_loops
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.support.graphs import reachable

_WORLDS = 2000  # drawn from each base
_MOST_FINDINGS = 5  # unusual answers in a case, and as many usual ones again
_TRIES_PER_CASE = 5  # before a small base is taken to have no more different cases
_HEAD_START = 0.7  # of the questions near a stratum's variable, in a random order with keys between 0 and 1


def simulated_cases(old: RuleBase, new: RuleBase, count: int, seed: int) -> list[DiffCase]:
    """Up to `count` different cases, drawn from each base in turn. Those at an edit come first, lest time run out."""
    from_new = _Simulator(new, old, seed).cases()
    from_old = _Simulator(old, new, seed + 1).cases()
    cases: dict[str, DiffCase] = {}
    for answers, at_edit in islice(chain.from_iterable(zip(from_new, from_old, strict=True)), _TRIES_PER_CASE * count):
        if answers:
            case = DiffCase(f"simulated case {len(cases) + 1}", answers, simulated=True, at_edit=at_edit)
            cases.setdefault(case.identity, case)
        if len(cases) == count:
            break
    return sorted(cases.values(), key=lambda case: not case.at_edit)


class _Stratum(NamedTuple):
    """The worlds in which one fault holds or one edit applies."""

    worlds: NDArray[np.intp]  # their numbers
    variable: str | None  # where the fault or edit takes effect
    must_answer: Sequence[str] = ()  # if they are questions


class _Simulator:
    """Draws cases from one version of a base, favouring what the other version lacks."""

    def __init__(self, kb: RuleBase, other: RuleBase, seed: int) -> None:
        self._kb = kb
        self._other = other
        self._random = random.Random(seed)
        model = _drawable_model(kb)
        self._frequencies = {
            name: np.bincount(values, minlength=len(kb.variables[name].values)) / len(values)
            for name, values in ProbabilityModel(model).sample(_WORLDS // 4, seed).items()
        }
        self._usual_value = {name: int(frequencies.argmax()) for name, frequencies in self._frequencies.items()}
        self._worlds = ProbabilityModel(_with_faults_common(model)).sample(_WORLDS, seed)
        self._questions = kb.questions or [name for name, v in kb.variables.items() if not (v.hypothesis or v.decision)]
        self._has_finding = np.zeros(_WORLDS, bool)
        for name in self._questions:
            self._has_finding |= self._is_unusual(name)

    def cases(self) -> Iterator[tuple[Written, bool]]:
        """Cases without end, for an edit (True) and for a fault by turns. Each comes round in a random order."""
        rounds = []
        for strata, at_edit in ((self._edit_strata(), True), (self._fault_strata(), False)):
            if inhabited := [stratum for stratum in strata if len(stratum.worlds)]:
                rounds.append((cycle(self._random.sample(inhabited, len(inhabited))), at_edit))
        if not rounds:
            rounds.append((cycle([_Stratum(np.arange(_WORLDS), None)]), False))
        for next_strata, at_edit in cycle(rounds):
            yield self._case(next(next_strata)), at_edit

    def _fault_strata(self) -> Iterator[_Stratum]:
        for name in self._kb.hypotheses:
            for value in shown_values(self._kb, name, self._frequencies[name]):
                yield self._stratum(self._worlds[name] == value, name)

    def _edit_strata(self) -> Iterator[_Stratum]:
        variables = self._kb.variables
        unchanged = {(rule.text, rule.only_for) for rule in self._other.rules}
        for rule in self._kb.rules:
            if (rule.text, rule.only_for) not in unchanged:
                must_answer = [name for name in variables_in(rule.body) if not variables[name].hypothesis]
                if rule.causal:
                    must_answer.append(rule.conclusion.variable)
                yield self._stratum(holds(rule.body, self._worlds), rule.conclusion.variable, must_answer)
        for name, variable in variables.items():
            if name not in self._other.variables or _differ(variable, self._other.variables[name]):
                yield self._stratum(self._is_unusual(name), name, [] if variable.hypothesis else [name])

    def _stratum(self, chosen: NDArray[np.bool_], variable: str, must_answer: Sequence[str] = ()) -> _Stratum:
        """Those of the chosen worlds in which some answer is unusual or, if there are none, all the chosen ones."""
        worlds = np.flatnonzero(chosen & self._has_finding)
        if not len(worlds):
            worlds = np.flatnonzero(np.broadcast_to(chosen, _WORLDS))
        return _Stratum(worlds, variable, must_answer)

    def _is_unusual(self, name: str) -> NDArray[np.bool_]:
        """For each world, whether the variable has other than its commonest value."""
        return np.asarray(self._worlds[name] != self._usual_value[name])

    def _case(self, stratum: _Stratum) -> Written:
        """The answers from one world of a stratum: a few unusual ones and a few usual ones, as a consultation has."""
        world = int(self._random.choice(stratum.worlds.tolist()))
        values = {name: int(self._worlds[name][world]) for name in self._questions}
        order = self._shuffled_questions(stratum.variable)
        unusual = (name for name in order if values[name] != self._usual_value[name])
        usual = (name for name in order if values[name] == self._usual_value[name])
        names = [name for name in stratum.must_answer if name in values]
        names += islice(unusual, self._random.randint(1, _MOST_FINDINGS))
        names += islice(usual, self._random.randint(0, _MOST_FINDINGS))
        names = [name for name in names if self._is_asked(name, world)]
        names += [name for name in self._kb.decisions if name in reachable(self._kb.parents, names)]
        return {name: self._answer(self._kb.variables[name], int(self._worlds[name][world])) for name in names}

    def _shuffled_questions(self, variable: str | None) -> list[str]:
        """The questions in a random order that favours a variable's ancestors and descendants.

        Those that ask for a hypothesis outright are left out, unless there are no others.
        """
        start = [variable] if variable else []
        near = reachable(self._kb.children, start) | reachable(self._kb.parents, start)
        order = sorted(self._questions, key=lambda name: self._random.random() - (_HEAD_START if name in near else 0))
        return [name for name in order if not self._kb.variables[name].hypothesis] or order

    def _is_asked(self, name: str, world: int) -> bool:
        ask_if = self._kb.variables[name].ask_if
        if ask_if is None:
            return True
        return bool(holds(ask_if, {other: self._worlds[other][world] for other in variables_in(ask_if)}))

    def _answer(self, variable: Variable, value: int) -> str:
        """A value's name. For a range it is a number within the band, since the other base may cut it elsewhere."""
        if variable.range is None:
            return variable.values[value]
        band = variable.range.bands[value]
        return f"{variable.range.at(self._random.randrange(band.start, band.stop)):f}"


def _differ(first: Variable, second: Variable) -> bool:
    return bool(describe_changes(RuleBase({first.name: first}), RuleBase({second.name: second})))


def _drawable_model(kb: RuleBase) -> RuleBase:
    """The base as probability sees it. If some loop has no probabilities, each variable stands on its own."""
    view = kb.view("bayes")
    if not refused_loops(view):
        return view
    return RuleBase({name: replace(variable, table=None, prior=None) for name, variable in kb.variables.items()})


def _with_faults_common(kb: RuleBase) -> RuleBase:
    """The base with the rare values of its hypotheses, and of its questions that have no parents, made more common."""
    premises = set(variables_in(*(rule.body for rule in kb.rules if not rule.causal)))
    floors = {}
    for name in kb.questions:
        if not kb.parents[name] and not kb.variables[name].hypothesis:
            floors[name] = 0.3 if name in premises else 0.1
    for name in kb.hypotheses:
        if not _is_concluded(kb, name):
            floors[name] = 1 / (len(kb.hypotheses) + 1)
    return kb.with_variables(*(_with_prior_raised(kb, kb.variables[name], floor) for name, floor in floors.items()))


def _is_concluded(kb: RuleBase, name: str) -> bool:
    """Whether a hypothesis follows from `then` rules or a table's parents, and so should hold only because of those."""
    table = kb.variables[name].table
    has_parents = table is not None and bool(table.parents)
    return has_parents or any(not rule.causal for rule in kb.rules_for(name))


def _with_prior_raised(kb: RuleBase, variable: Variable, floor: float) -> Variable:
    """The variable with a prior under which its rare values together have about `floor`. Impossible ones stay so."""
    prior: Array = conditional(kb, variable.name, {}) if variable.table else np.array(kb.prior(variable.name))
    floor_for_each = floor / max(len(prior) - 1, 1)
    raised = np.where(prior > 0, np.maximum(prior, floor_for_each), 0)
    return replace(variable, table=None, prior=tuple((raised / raised.sum()).tolist()))
