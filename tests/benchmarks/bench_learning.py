"""Learning from cases, refitting with EM beside pyAgrum's, and replaying consultations."""

import csv
import tempfile
from pathlib import Path

import numpy as np

import dubio
from dubio.formats.rules.writer import dump
from dubio.learning.case_log import CaseLog, table_cases
from dubio.learning.case_reader import CaseReader
from dubio.learning.case_table import CaseTable
from dubio.learning.evaluation.replay import ReplaySettings
from dubio.learning.evaluation.running import evaluate
from dubio.learning.evaluation.sources import DrawnSource, TableSource
from dubio.learning.new_base import learn_from_table
from dubio.learning.refitting.em import CompiledCases, Em
from dubio.reasoners.probability.model import ProbabilityModel
from tests.benchmarks.harness import DATA, Result, best_time, peak_memory

BAYES_ALONE = ReplaySettings(("bayes",), ("entropy",))


def learned(path, blank=""):
    return learn_from_table(CaseTable(path, blank))


def refitted(kb, path, trust=2.0):
    log = CaseLog.of(kb, table_cases(CaseReader(CaseTable(path, kb=kb), kb)))
    return Em(CompiledCases(kb, log.columns), np.ones(len(log))).refit(trust, 1e-6 * len(log))


def write_cases(kb, path, count, missing=0.0, hidden=()):
    drawn, rng = ProbabilityModel(kb).sample(count, 11), np.random.default_rng(12)
    names = [name for name in kb.variables if name not in hidden]
    columns = [np.where(rng.random(count) < missing, "?", np.array(kb.variables[n].values)[drawn[n]]) for n in names]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *zip(*columns, strict=True)])
    return path


def patients(folder, scale):
    train, test = (DATA / "cases" / f"mz10-{part}.csv" for part in ("train", "test"))
    yield Result("learn MZ-10", best_time(lambda: dump(learned(train, "unmentioned")), 1))
    kb = learned(train, "unmentioned")
    for what, settings in (("bayes, entropy ranking", BAYES_ALONE), ("4 reasoners, 3 orders", ReplaySettings())):
        seconds = best_time(
            lambda settings=settings: evaluate(TableSource(kb, CaseTable(test, "unmentioned", kb=kb)), settings), 1
        )
        yield Result(f"MZ-10's 811 consultations of 10 questions: {what}", seconds)
    many = write_cases(kb, folder / "many.csv", 10_000 * scale)
    seconds, peak = best_time(lambda: learned(many), 1), peak_memory(lambda: learned(many))
    yield Result(f"learn {10_000 * scale:,} cases of {len(kb.questions)} findings", seconds, peak_bytes=peak)


def streaming(folder, scale):
    kb = learned(DATA / "cases" / "lymphography.csv")
    for count in (300 * scale, 3000 * scale):
        path = write_cases(kb, folder / "stream.csv", count)

        def work(path=path):
            evaluate(TableSource(kb, CaseTable(path, kb=kb)), ReplaySettings(("bayes",), ("entropy",), 2))

        yield Result(f"replay {count:,} rows, 2 questions each", best_time(work, 1), peak_bytes=peak_memory(work))


def gaps(folder, scale):
    import pyagrum

    network, count = DATA / "networks" / "alarm.bif", 1000 * scale
    kb, peer = dubio.load(network), pyagrum.loadBN(str(network))
    path = write_cases(kb, folder / "alarm.csv", count, 0.2)
    found = refitted(kb, path, 0)
    fitted = []

    def theirs():
        learner = pyagrum.BNLearner(str(path), peer, ["?"])
        learner.setNumberOfThreads(1)
        learner.useSmoothingPrior(1e-6)
        learner.useEMWithDiffCriterion(1e-12, 0)
        learner.EMsetMaxIter(3)
        fitted.append(learner.learnParameters(peer))

    peer_seconds = best_time(theirs, 1) / 3
    assert abs(fitted[0].cpt("HYPOVOLEMIA")[0] - found.kb.variables["HYPOVOLEMIA"].prior[0]) < 0.01
    seconds = best_time(lambda: refitted(kb, path, 0), 1) / found.rounds
    yield Result(f"a round of EM: Alarm, {count:,} cases, a fifth missing", seconds, "pyAgrum", peer_seconds)


def run(scale):
    with tempfile.TemporaryDirectory() as name:
        folder, car = Path(name), dubio.load("car")
        hidden = set(car.variables).difference(car.questions, car.hypotheses)
        path = write_cases(car, folder / "car.csv", 2000 * scale, 0.3, hidden)
        yield Result(f"refit car to {2000 * scale:,} cases with gaps", best_time(lambda: refitted(car, path), 1))
        yield Result(
            "20 drawn cases of car, 4 reasoners",
            best_time(lambda: evaluate(DrawnSource(car, 20, 1, 3), ReplaySettings()), 1),
        )
        if DATA.is_dir():
            for group in (patients, streaming, gaps):
                yield from group(folder, scale)
