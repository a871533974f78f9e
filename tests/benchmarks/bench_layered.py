"""Whole steps on layered rules: an answer, three reasoners' beliefs, the ranked questions and the conclusion.

Each consultation has a new process, and answers the best question from a drawn case. If DUBIO_RELEASE_PYTHON names the
Python of an earlier release, that gets the same bases and cases, in turn with this one.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

from dubio.formats.loading import loads
from dubio.reasoners.probability.model import ProbabilityModel
from tests.benchmarks.harness import Result
from tests.layered_bases import generate

SHAPES = ("then", "fed", "mixed", "cycles")
SEEDS = (2000, 2001, 2002)
STEPS = {300: 10, 3000: 6, 30000: 3}  # by the number of rules
SCRIPT = Path(__file__).with_name("whole_steps.py")
PEER = "the earlier release"


def run(scale):
    for rules in STEPS:
        for shape in SHAPES:
            yield from measure(shape, rules, os.environ.get("DUBIO_RELEASE_PYTHON"))


def measure(shape, rules, release):
    """A release may have no probabilities on cycles, and may take half a minute to start on the largest bases."""
    peer_seeds, peer_steps = (SEEDS[:1], 1) if rules == max(STEPS) else (SEEDS, STEPS[rules])
    ours, theirs = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            base = Path(folder, "layered.yaml")
            base.write_text(generate(shape, rules, seed))
            base.with_suffix(".json").write_text(json.dumps(drawn_case(shape, rules, seed)))
            ours.append(consult(sys.executable, base, STEPS[rules]))
            if release and shape != "cycles" and seed in peer_seeds:
                theirs.append(consult(release, base, peer_steps))
    title = f"{rules:,} `{shape}` rules"
    yield result(f"{title}, from the start to the first question", first_question, ours, theirs, peak(ours))
    yield result(f"A whole step on {title}", whole_step, ours, theirs)


def drawn_case(shape, rules, seed):
    """The least ordinary of five cases. Not all cycles can be drawn from, and without them the base is `mixed`."""
    kb = loads(generate("mixed" if shape == "cycles" else shape, rules, seed))
    cases = ProbabilityModel(kb).sample(5, seed)
    chosen = sum(cases[name] == 0 for name in kb.hypotheses).argmax()
    return {name: kb.variables[name].values[cases[name][chosen]] for name in kb.questions}


def consult(python, base, steps):
    command = [python, SCRIPT, base, base.with_suffix(".json"), str(steps)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def result(work, summary, ours, theirs, peak_bytes=None):
    seconds, remark = summary(ours)
    if not theirs:
        return Result(work, seconds, peak_bytes=peak_bytes, remark=remark)
    peer_seconds, peer_remark = summary(theirs)
    return Result(work, seconds, PEER, peer_seconds, peak_bytes, f"{remark}. The release: {peer_remark}")


def first_question(runs):
    times = [run["first"] for run in runs]
    return mean(times), f"mean of {len(times)}; worst seed {max(times):.2f} s and {peak(runs) / 1e6:,.0f} MB"


def whole_step(runs):
    times = [seconds for run in runs for seconds in run["steps"]]
    worst_seed = max(mean(run["steps"]) for run in runs)
    bar = max(bar for run in runs for bar in run["bars"])
    return mean(times), (
        f"mean of {len(times)}; median {median(times) * 1e3:,.0f} ms, worst seed {worst_seed * 1e3:,.0f} ms, "
        f"worst step {max(times) * 1e3:,.0f} ms; leaders' bars up to ±{bar:.3f}"
    )


def peak(runs):
    return max(run["peak"] for run in runs)
