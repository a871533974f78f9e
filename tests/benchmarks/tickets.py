"""Spoiled bases, and broken machines that are played to the end on a base's advice and closed as tickets."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

import dubio
from dubio.consultation.acting.repairs import complaint
from dubio.consultation.base_copy import BaseCopy
from dubio.consultation.closure import Closure
from dubio.consultation.saved_case import SavedCase, encode_case
from dubio.model.answers import Answer
from dubio.reasoners.probability.cpd import holds
from tests.benchmarks.bench_repairs import best_ranked
from tests.benchmarks.machines import broken, worlds


def spoiled(kb, seed, spread=1.0):
    """The base with normal noise on the log odds of every strength and written prior. Certainties stay."""
    rng = np.random.default_rng([seed, 0])

    def strength(number):
        odds = number * np.exp(rng.normal(0, spread))
        return float(odds / (odds + (1 - number)))

    def prior(chances):
        weights = np.array(chances) * np.exp(rng.normal(0, spread / np.sqrt(2), len(chances)))
        return tuple((weights / weights.sum()).tolist())

    variables = {name: replace(v, prior=prior(v.prior)) if v.prior else v for name, v in kb.variables.items()}
    rules = tuple(replace(rule, strength=strength(rule.strength)) for rule in kb.rules)
    return replace(kb, variables=variables, rules=rules, cases=())


class Workshop:
    """Machines drawn from the `true` base, each asked and repaired as the base `kb` advises until it works.

    Machines that answer alike share one consultation. Where it would hand them on, the best-ranked repair is tried.
    """

    def __init__(self, true, kb, count, seed):
        drawn = [luck for luck, _ in broken(true, count, seed)]
        assert len(drawn) == count
        self._true = true
        self._luck = {name: np.array([luck[name] for luck in drawn]) for name in true.variables}
        self._at_first = worlds(true, self._luck, {})
        self.costs = np.zeros(count)  # of all the questions and repairs
        self.right = np.zeros(count, bool)  # whether the likeliest fault at the first stop was present
        self.endings = [None] * count  # the earlier stages, and the last answers
        consultation = dubio.Consultation(kb, ["bayes"])
        self._faults = consultation.known_faults()
        self._play(consultation, np.arange(count), self._at_first, {})

    def close(self, folder, count):
        """Saves the first cases in a new folder, each closed with the faults that it had."""
        folder.mkdir()
        for case, (earlier, answers) in enumerate(self.endings[:count]):
            present = [name for name in self._true.hypotheses if self._is_faulty(name, case)]
            closure = Closure(datetime.now(UTC), tuple(map(self._faults.named, present)), ticket=f"T-{case}")
            saved = SavedCase(self._true.title, "", (), ["bayes"], {}, earlier, answers, closure=closure)
            (folder / f"{case}.dubio").write_bytes(encode_case(saved, BaseCopy("left out")))
        return str(folder)

    def _is_faulty(self, name, cases):
        return self._at_first[name][cases] == self._true.variables[name].repairs[0].value

    def _play(self, consultation, cases, world, mended):
        conclusion = consultation.conclusion()
        if not conclusion.stopped:
            name = consultation.questions()[0].variable
            self.costs[cases] += consultation.panel.costs[name]
            values = np.broadcast_to(world[name], self.costs.shape)[cases]
            for value in np.unique(values).tolist():
                branch = consultation.fork()
                branch.update({name: Answer.certain(value)})
                self._play(branch, cases[values == value], world, mended)
            return
        if not mended:
            self.right[cases] = self._is_faulty(consultation.snapshot.candidates()[0].variable.name, cases)
        fault = conclusion.remedy.fault if conclusion.remedy else best_ranked(consultation)
        self.costs[cases] += fault.repair.cost
        mended = mended | {name: 1 - value for name, value in (fault.key, *fault.repair.includes)}
        world = worlds(self._true, self._luck, mended)
        still_broken = np.broadcast_to(holds(complaint(self._true), world), self.costs.shape)[cases]
        fixed = consultation.fork()
        fixed.tried(fault.variable.name, worked=True)
        for case in cases[~still_broken]:
            self.endings[case] = fixed.records(), fixed.written()
        if still_broken.any():
            consultation.tried(fault.variable.name)
            self._play(consultation, cases[still_broken], world, mended)
