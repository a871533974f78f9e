"""Every command on the layered bases, as a process of its own, in CPU time with start-up and loading.

As a script it prints a table with a column for each base: python -m tests.benchmarks.bench_commands SEED [WORD]...
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from dubio.formats.rules.reader import parse
from dubio.model.conditions import And, variables_in
from tests.benchmarks.harness import Result
from tests.layered_bases import generate

SHAPES = ("then", "fed", "mixed", "cycles")
SIZES = (300, 3000)
SEEDS = (2000, 2001, 2002)
MOST_SECONDS = 20  # after which a command is stopped
_DUBIO = [sys.executable, "-c", "from dubio.cli.main import main; main()"]
_CASES = 20


def firing(kb, rule):
    """Answers to questions that fire a `then` rule, through the first rule for each of its other premises, or None."""
    answers = {}
    for part in rule.condition.parts:
        variable = kb.variables[part.variable]
        if variable.ask:
            answers[variable.name] = variable.values[min(part.values)]
            continue
        backing = (firing(kb, own) for own in kb.rules_for(variable.name) if own.conclusion == part and _is_and(own))
        if (found := next(filter(None, backing), None)) is None:
            return None
        answers |= found
    return answers


def _is_and(rule):
    """Whether it is one of the layers' own rules. Those that cause signs or close loops read one variable."""
    return isinstance(rule.condition, And)


def options(answers):
    return [f"-a{name}={value}" for name, value in answers.items()]


def commands(folder, shape, size, seed):
    """The arguments of each command, by its name, for files that are written to the folder."""
    text = generate(shape, size, seed)
    kb = parse(text)
    rules = [rule for rule in kb.rules if _is_and(rule)]
    questions = set(kb.questions)
    first, second, *others = (firing(kb, rule) for rule in rules if questions >= set(variables_in(rule.condition)))
    concluding = (rule for rule in rules if rule.conclusion.variable in kb.hypotheses and not rule.conclusion.negated)
    deciding = next(filter(None, (firing(kb, rule) for rule in concluding if rule.unless is None)))
    leader, rival = (str(kb.variables[name].literal(1)) for name in kb.hypotheses[:2])
    reasoners = ["cf", "bayes"]
    expect = {reasoner: {leader: [-1 if reasoner == "cf" else 0, 1]} for reasoner in reasoners}
    cases = [{"name": f"case {n}", "answers": own, "expect": expect} for n, own in enumerate(others[:_CASES])]
    base, edited, tested = (str(folder / f"{name}.yaml") for name in ("base", "edited", "tested"))
    Path(base).write_text(text)
    Path(edited).write_text(text.replace("strength: 0.9}", "strength: 0.2}", 1))
    Path(tested).write_text(f"{text}cases: {json.dumps(cases)}\n")
    answered = [base, *options(first | second)]
    question = next(name for name in kb.questions if name not in first | second)
    return {
        "run": ["run", *answered],
        "run --all": ["run", *answered, "--all"],
        "run --how": ["run", *answered, "--how", kb.hypotheses[0]],
        "run --why": ["run", *answered, "--why", question],
        "run --rule": ["run", *answered, "--rule", kb.rules[0].id],
        "query": ["query", *answered],
        "query CONDITION": ["query", *answered, f"{leader} and {rival} or {kb.variables[question].literal(1)}"],
        "query --all": ["query", *answered, "--all"],
        "query --separated": ["query", *answered, "--separated", kb.hypotheses[0], question],
        "check": ["check", base],
        "test": ["test", tested],
        "diff": ["diff", base, edited],
        "sensitivity": ["sensitivity", base, *options(first | second | deciding)],
        "graph": ["graph", base],
        "convert": ["convert", base, str(folder / "base.xdsl"), "--force"],
        "disagree": ["disagree", base],
    }


def timed(arguments):
    """The command's CPU seconds, and a remark unless it ended as usual."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(
        [*_DUBIO, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    assert b"Traceback" not in ended.stderr, ended.stderr.decode()
    if ended.returncode < 0:
        return seconds, "stopped"
    return seconds, "refused" if ended.returncode == 2 else ""


def timings(shape, size, seed, words=()):
    """The timing of each command or, given `words`, of those that begin with one of them."""
    with tempfile.TemporaryDirectory() as folder:
        chosen = commands(Path(folder), shape, size, seed).items()
        return {name: timed(arguments) for name, arguments in chosen if not words or arguments[0] in words}


def run(scale):
    for size in SIZES:
        found = {(shape, seed): timings(shape, size * scale, seed) for shape in SHAPES for seed in SEEDS}
        for name in next(iter(found.values())):
            (seconds, remark), (shape, seed) = max((own[name], base) for base, own in found.items())
            worst = f"the slowest of {len(found)} bases: {shape}, seed {seed} {remark}"
            yield Result(f"`{name}`: {size * scale:,} rules", seconds, remark=worst.rstrip())


def main(seed, *words):
    found = {f"{shape} {size:,}": timings(shape, size, int(seed), words) for size in SIZES for shape in SHAPES}
    print(f"| Seconds | {' | '.join(found)} |\n|{'---|' * (len(found) + 1)}")
    for name in next(iter(found.values())):
        cells = ("{:.1f} {}".format(*own[name]).rstrip() for own in found.values())
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
