"""The usual page of each troubleshooting base: its time, its size, and how far drawn cases get on it."""

import random
import time

import dubio
from tests.benchmarks.harness import Result
from tests.publishing.pages import PageData, broken_machines, published, reach

BASES = ("car", "network", "extruder", "pods")
SEEDS = (2027, 2028, 2029)
CASES = 2000


def run(scale):
    for name in BASES:
        kb = dubio.load(name)
        began = time.process_time()
        paths, html = published(kb)
        seconds = time.process_time() - began
        estimate = paths.coverage()
        remark = (
            f"{len(paths.worked):,} states, {len(html.encode()) / 1e6:.2f} MB; {measured(kb, html, CASES * scale)}; "
            f"the command estimates {estimate.to_advice:.1%} and {estimate.to_end:.1%}"
        )
        yield Result(f"Publishing `{name}`, in one process", seconds, remark=remark)


def measured(kb, html, count):
    page, advised, ended = PageData(html), [], []
    for seed in SEEDS:
        rng = random.Random(seed)
        results = [reach(page, machine, rng) for machine in broken_machines(kb, count, seed)]
        advised.append(f"{sum(advice for advice, _ in results) / count:.1%}")
        ended.append(f"{sum(end for _, end in results) / count:.1%}")
    return f"by seed, {', '.join(advised)} to the first repair or verdict, and {', '.join(ended)} to the end"
