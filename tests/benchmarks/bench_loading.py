"""Reading and writing rule files, against PyYAML's C loader on the same text, and reading logs."""

import io
import math
import random
import string

import yaml

from dubio.formats.loading import load
from dubio.formats.logs.reading import read_log
from dubio.formats.rules.reader import parse
from dubio.formats.rules.writer import dump
from tests import layered_bases
from tests.benchmarks import noisy_or
from tests.benchmarks.harness import Result, best_time, peak_memory


def acquaintances(people):
    """One rule as written, and one ground rule and one variable for each ordered pair of people."""
    return f"""
sets: {{person: [{", ".join(f"p{number}" for number in range(people))}]}}
variables:
  met(person, person'): {{ask: "Has {{person}} met {{person'}}?", prior: 0.01}}
  ill(person): {{hypothesis: true, prior: 0.01}}
  exposed(person): {{}}
rules:
  - {{if: "ill(person) and met(person, person') and person is not person'", causes: exposed(person'), strength: 0.3}}
"""


def layered(seed):
    text = layered_bases.generate("mixed", 30_000, seed)
    peer_seconds = best_time(lambda: yaml.load(text, yaml.CSafeLoader), 1)
    seconds = best_time(lambda: parse(text).children, 1)
    return Result(f"Load 30,000 layered rules (seed {seed})", seconds, "PyYAML's C loader", peer_seconds)


def logs(seed, megabytes=50):
    """300 phrases, made of the very words that fill the log, so that many start to match and few finish."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(2000)]
    phrases = [" ".join(rng.sample(words, 3)) for _ in range(299)]
    variables = {f"q{number}": {"match": phrase} for number, phrase in enumerate(phrases)}
    variables["delay"] = {"range": [0, 10**9], "match": "took {} ms"}
    kb = load({"variables": variables, "thresholds": ["delay > 1000000"]})
    fillers = [" ".join(rng.choices(words, k=8)) for _ in range(5000)]
    for kind, ending, answered in [
        ("one phrase at its end", lambda _: "\n", 1),
        ("a phrase on every line", lambda line: f" {phrases[line % 299]}\n", 299),
        ("a new number on every line", lambda line: f" took {line} ms\n", 2),
        ("all on one line", lambda _: " ", 1),
    ]:
        log = io.BytesIO()
        line = 0
        while log.tell() < megabytes * 10**6:
            log.write(f"09:14:{line % 60:02} INFO  {fillers[line % 5000]}{ending(line)}".encode())
            line += 1
        log.write(phrases[0].upper().encode())

        def read(log=log, answered=answered):
            log.seek(0)
            assert len(read_log(kb, log).answers) == answered

        yield Result(f"Find 300 phrases in {megabytes} MB of log, {kind} (seed {seed})", best_time(read, 1))


def run(scale):
    for seed in range(2000, 2003):
        yield layered(seed)
        yield from logs(seed)
    repeats = 3 if scale == 1 else 1
    text = noisy_or.as_yaml(*noisy_or.generate(0, 570 * scale, 4075 * scale, 45000 * scale))
    peer_seconds = best_time(lambda: yaml.load(text, yaml.CSafeLoader), repeats)
    seconds = best_time(lambda: parse(text), repeats)
    peak = peak_memory(lambda: parse(text))
    kb, entries = parse(text), yaml.load(text, yaml.CSafeLoader)["rules"]
    assert [rule.strength for rule in kb.rules] == [s for entry in entries for s in entry["causes"].values()]
    yield Result(f"Load a noisy-OR base of {len(kb.rules):,} rules", seconds, "PyYAML's C loader", peer_seconds, peak)
    yield Result("Write that base", best_time(lambda: dump(kb), repeats))

    people = min(math.isqrt(100_000 * scale) + 1, 999)  # within the limit on ground variables
    text = acquaintances(people)
    kb = parse(text)
    assert len(kb.rules) == people * (people - 1)
    work = f"Ground {len(kb.rules):,} rules over {len(kb.variables):,} variables"
    kb = None
    yield Result(work, best_time(lambda: parse(text), repeats))
