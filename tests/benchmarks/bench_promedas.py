"""The Promedas diagnosis networks, held to their published marginals: from Python, and through `dubio run --all`."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import dubio
from tests.benchmarks.harness import DATA, Result, best_time, peak_memory

PROMEDAS = DATA / "promedus"
DUBIO = Path(sys.executable).with_name("dubio")
PUBLISHED_PRECISION = 1e-6  # the marginals have six digits


def diagnose(kb, evidence):
    consultation = dubio.Consultation(kb, reasoners=["bayes"])
    for name, value in evidence.items():
        consultation.answer(name, value)
    return consultation.verdict("bayes")


def largest_error(beliefs, published):
    return max(abs(p - published[name][value]) for name, own in beliefs.items() for value, p in own.items())


def run_command(path, evidence):
    """The report on every variable, and the command's CPU seconds, with its start and all three reasoners."""
    answers = [f"--answer={name}={value}" for name, value in evidence.items()]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ended = subprocess.run([DUBIO, "run", path, "--all", "--json", *answers], check=True, capture_output=True)
    return json.loads(ended.stdout), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(path):
    published = json.loads(path.with_suffix(".json").read_text())
    evidence, marginals = published["evidence"], published["marginals"]
    kb = dubio.load(path)
    verdict = diagnose(kb, evidence)
    report, command_seconds = run_command(path, evidence)
    reported = report["reasoners"]["bayes"]
    assert verdict.details["exact"] and reported["exact"] and reported["beliefs"].keys() == marginals.keys()
    error = max(largest_error(verdict.beliefs, marginals), largest_error(reported["beliefs"], marginals))
    assert error < PUBLISHED_PRECISION
    return Result(
        f"Diagnosis on {path.stem}: {len(kb.variables):,} variables, {len(evidence)} findings",
        best_time(lambda: diagnose(kb, evidence)),
        peak_bytes=peak_memory(lambda: diagnose(kb, evidence)),
        remark=f"exact, within {error:.0e} of the published; `dubio run --all`: {command_seconds:.1f} s",
    )


def run(scale):
    if not PROMEDAS.is_dir():
        print(f"Skipped Promedas: there is no {PROMEDAS}.", file=sys.stderr)
    for path in sorted(PROMEDAS.glob("*.bif")):
        yield measure(path)
