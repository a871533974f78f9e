"""Refitting a spoiled base to closed cases, judged by its advice on fresh ones."""

import tempfile
import time
from pathlib import Path

import numpy as np

import dubio
from dubio.learning.case_log import CaseLog
from dubio.learning.closed_cases import ClosedCases
from dubio.learning.refitting.scores import score_cases
from dubio.learning.refitting.validation import RefitTrial
from tests.benchmarks.harness import Result
from tests.benchmarks.tickets import Workshop, spoiled

SEEDS = {"car": (2027, 2028, 2029), "extruder": (2027, 2028, 2029), "network": (2030,)}
FRESH_SEED = [2027, 2]
CLOSED = (30, 100, 1000)
FRESH = 1000


class Judge:
    """Fresh machines, the same for every base. The log loss is on the answers that the true base asks for."""

    def __init__(self, true, folder):
        self._true = true
        self._workshops = {id(true): (true, Workshop(true, true, FRESH, FRESH_SEED))}
        self._log = closed_log(true, self._workshop(true).close(folder / "fresh", FRESH))

    def figures(self, kb):
        """The share of right verdicts, the mean cost to a fix, and the log loss."""
        workshop = self._workshop(kb)
        losses = [score.log_loss for score in score_cases(kb, self._log, range(FRESH))]
        return workshop.right.mean(), workshop.costs.mean(), np.mean(losses)

    def _workshop(self, kb):
        if id(kb) not in self._workshops:
            self._workshops[id(kb)] = kb, Workshop(self._true, kb, FRESH, FRESH_SEED)
        return self._workshops[id(kb)][1]


def closed_log(kb, folder):
    return CaseLog.of(kb, ClosedCases(kb, [folder]).cases)


def worded(figures):
    right, cost, log_loss = figures
    return f"{right:.1%} right, cost {cost:.1f}, log loss {log_loss:.3f}"


def refits(name, true, kb, seed, judge, folder):
    """A row for each number of cases, which were closed on the advice of `kb`."""
    workshop = Workshop(true, kb, max(CLOSED), [seed, 1])
    before = worded(judge.figures(kb))
    for count in CLOSED:
        cases = workshop.close(folder / f"{name} {seed} {count}", count)
        began = time.process_time()
        result, refit = RefitTrial(kb, closed_log(kb, cases), fair=False).result()
        seconds = time.process_time() - began
        after = f"{worded(judge.figures(result))}, at trust {refit.trust:g}" if refit else "kept"
        yield Result(f"{name}, seed {seed}, {count:,} closed cases", seconds, remark=f"{before} → {after}")


def run(scale):
    for name, seeds in SEEDS.items():
        with tempfile.TemporaryDirectory() as temporary:
            true, folder = dubio.load(name), Path(temporary)
            judge = Judge(true, folder)
            for seed in seeds:
                yield from refits(f"`{name}` spoiled", true, spoiled(true, seed), seed, judge, folder)
                yield from refits(f"`{name}` unspoiled", true, true, seed, judge, folder)
