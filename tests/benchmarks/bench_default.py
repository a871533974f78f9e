"""A `default` step: one more answer, and the word for every hypothesis."""

import gc
import random
import statistics
import time
from collections import Counter
from itertools import combinations, product

import clingo

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.conditions import all_of
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable
from tests import layered_bases
from tests.benchmarks import noisy_or
from tests.benchmarks.harness import Result

SEEDS = (101, 102, 103)
LAYERED_SEEDS = (2001, 2002, 2003)
MOST_RACED = 20_000  # diamonds; clingo grows faster than they do, and takes minutes over 100,000
TUNED = ["--save-progress=0", "--restart-on-model"]  # without these it needs a model for each diamond


class Peer:
    """clingo, ground once with the answers as externals. Decoding its symbols is not charged to it."""

    def __init__(self, program, options=()):
        self.control = clingo.Control(["--models=0", "--warn=none", *options])
        self.control.add(program)
        self.control.ground()
        self.externals = {str(a.symbol): a.literal for a in self.control.symbolic_atoms if a.is_external}

    def answer(self, atom, truth=True):
        self.control.assign_external(self.externals[atom], truth)

    def consequences(self):
        found = []
        for mode in ("brave", "cautious"):
            self.control.configuration.solve.enum_mode = mode
            self.control.solve(on_last=lambda model: found.append(model.symbols(shown=True)))
        return found


def agree(beliefs, consequences, meanings):
    brave, cautious = ({meanings[symbol] for symbol in symbols} for symbols in consequences)
    for name, words in beliefs.items():
        for value, word in words.items():
            atom = name, value
            assert word == ("all" if atom in cautious else "some" if atom in brave else "none"), (atom, word)


def base(variables, rules):
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result


def step(consultation, name, value):
    consultation.answer(name, value)
    consultation.beliefs("default")
    return consultation.verdict("default")


def race(work, kb, program, given, steps, check=lambda verdict, answers: None):
    """The mean step of each. The peer, if it has a program, is timed under two configurations; the better counts."""
    consultation = dubio.Consultation(kb, reasoners=["default"])
    consultation.update({name: Answer.certain(YES) for name in given})
    first, _ = timed(consultation.beliefs, "default")
    ours = []
    for name, value in steps:
        ours.append(timed(step, consultation, name, value))
        check(ours[-1][1], consultation.answers)
    mean = statistics.mean(seconds for seconds, _ in ours)
    remark = f"the first verdict, with compiling, took {first:.2f} s"
    if program is None:
        return Result(work, mean, remark=f"{remark}; too large for clingo")
    theirs = []
    atoms = [(name, value) for name in kb.hypotheses for value in ("yes", "no")]
    meanings = {clingo.Function(value, [clingo.Function(name)]): (name, value) for name, value in atoms}
    for options in (TUNED, [*TUNED, "--heuristic=Vmtf"]):
        peer = Peer(program, options)
        for name in given:
            peer.answer(f"said(yes,{name})")
        peer.consequences()
        seconds = []
        for (name, value), (_, verdict) in zip(steps, ours, strict=True):
            peer.answer(f"said(yes,{name})", False)
            peer.answer(f"said({value},{name})")
            spent, consequences = timed(peer.consequences)
            seconds.append(spent)
            agree(verdict.beliefs, consequences, meanings)
        theirs.append(statistics.mean(seconds))
    return Result(work, mean, "clingo", min(theirs), remark=remark)


def diamonds(count, rng):
    variables, rules = [], []
    program = ["#show yes/1. #show no/1."]
    for n in range(count):
        quaker, republican = Variable(f"q{n}", ask="?"), Variable(f"r{n}", ask="?")
        pacifist = Variable(f"p{n}", hypothesis=True)
        variables += quaker, republican, pacifist
        rules.append(Rule(f"q{n}", quaker.literal(), pacifist.literal(), 0.8))
        rules.append(Rule(f"r{n}", republican.literal(), pacifist.literal(NO), 0.7))
        program.append(f"#external said(yes,q{n}). #external said(yes,r{n}).")
        program.append(f"yes(p{n}) :- said(yes,q{n}), not no(p{n}). no(p{n}) :- said(yes,r{n}), not yes(p{n}).")
    last = [f"r{n}" for n in rng.sample(range(count), 10)]
    given = [variable.name for variable in variables if variable.ask and variable.name not in last]

    def check(verdict, answers):
        torn = [f"r{n}" in answers for n in range(count)]
        assert verdict.details["extensions"] == 2 ** sum(torn)
        words = {"yes": "all", "no": "none"}, {"yes": "some", "no": "some"}
        assert verdict.beliefs == {f"p{n}": words[both] for n, both in enumerate(torn)}

    steps, raced = [(name, "yes") for name in last], "\n".join(program) if count <= MOST_RACED else None
    return race(f"default: {count:,} Nixon diamonds", base(variables, rules), raced, given, steps, check)


def hierarchy(count, rng, deep):
    """Each class is strictly a kind of another, and by default has or lacks a property, unless it is some subclass."""
    parents = [0] + [n - 1 if deep else rng.randrange(n) for n in range(1, count)]
    exceptions = {parent: n for n, parent in enumerate(parents) if n and rng.random() < 0.7}
    classes = [Variable(f"c{n}", ask="?") for n in range(count)]
    properties = [Variable(f"p{n}", hypothesis=True) for n in range(count // 10)]
    rules, program, owned = [], ["#show yes/1. #show no/1."], []
    for n, parent in enumerate(parents):
        overrides = n and exceptions.get(parent) == n and rng.random() < 0.8
        owned.append((owned[parent][0], 1 - owned[parent][1]) if overrides else (rng.choice(properties), YES))
        owner, value = owned[n]
        unless = classes[exceptions[n]].literal() if n in exceptions else None
        rules.append(Rule(f"d{n}", classes[n].literal(), owner.literal(value), 0.9, unless=unless))
        head, opposite = ("yes", "no") if value == YES else ("no", "yes")
        blocked = f", not is(c{exceptions[n]})" if unless else ""
        program.append(f"{head}({owner.name}) :- is(c{n}), not {opposite}({owner.name}){blocked}.")
        program.append(f"#external said(yes,c{n}). is(c{n}) :- said(yes,c{n}).")
        if n:
            rules.append(Rule(f"s{n}", classes[n].literal(), classes[parent].literal()))
            program.append(f"is(c{parent}) :- is(c{n}).")
    steps = [(f"c{n}", "yes") for n in sorted(rng.sample(range(count), 10))]
    work = f"default: {count:,} defaults with exceptions, in a {'chain' if deep else 'tree'} of classes"
    return race(work, base(classes + properties, rules), "\n".join(program), [], steps)


def consult(work, runs):
    """Each run is a base and its answers, given one by one. The first step compiles."""
    firsts, seconds, words, counted = [], [], Counter(), Counter()
    for kb, answers in runs:
        gc.collect()  # or a step would pay for clearing away the large bases before it
        consultation = dubio.Consultation(kb, reasoners=["default"])
        for number, (name, value) in enumerate(answers):
            spent, verdict = timed(step, consultation, name, value)
            (seconds if number else firsts).append(spent)
            words.update(word for values in verdict.beliefs.values() for word in values.values())
            counted[verdict.details["extensions"] is not None] += 1
    remark = (
        f"worst of {len(seconds)} steps {max(seconds) * 1e3:,.0f} ms; the first {max(firsts) * 1e3:,.0f} ms; "
        f"{words['undecided']:,} of {words.total():,} words undecided; {counted[True] / counted.total():.0%} counted"
    )
    return Result(work, statistics.mean(seconds), remark=remark)


def qmr(seed, scale):
    """Two patients. The second's absent findings are those of most causes, which leaves the most ties to settle."""
    priors, findings = noisy_or.generate(seed, 570 * scale, 4075 * scale, 45000 * scale)
    kb, rng = parse(noisy_or.as_yaml(priors, findings)), random.Random(seed)
    for widest in (False, True):
        positives, negatives = noisy_or.sample_case(priors, findings, seed + widest, 20, 400)
        negatives = sorted(negatives, key=lambda f: -len(findings[f][1]) * widest)[:20]
        answers = [(f"f{f}", "yes") for f in positives] + [(f"f{f}", "no") for f in negatives]
        rng.shuffle(answers)
        yield kb, answers


def dense(seed, causal):
    """300 rules, a third with two conditions, over 100 variables; and 30 answers of a case that the facts allow."""
    rng = random.Random(seed)
    if causal:
        variables = [Variable(f"v{n}", hypothesis=n < 30, ask="?" if n >= 50 else None) for n in range(100)]
    else:
        variables = [Variable(f"v{n}", hypothesis=n >= 70, ask="?" if n < 40 else None) for n in range(100)]
    rules = []
    for number in range(300):
        target = rng.randrange(30 if causal else 40, 100)
        sources = rng.sample(variables[: min(target, 50 if causal else 70)], rng.choice((1, 1, 2)))
        condition = all_of(*(v.literal(NO if not causal and rng.random() < 0.2 else YES) for v in sources))
        conclusion = variables[target].literal(NO if not causal and rng.random() < 0.4 else YES)
        rules.append(Rule(f"r{number}", condition, conclusion, rng.choice((0.2, 0.4, 0.5, 0.7, 0.9)), causal))
    asked = rng.sample([variable.name for variable in variables if variable.ask], 30)
    return base(variables, rules), [
        (name, "yes" if rng.random() < (0.3 if causal else 0.6) else "no") for name in asked
    ]


def mixed(seed, count=100):
    """300 rules of one condition, in one DAG, of which half are `causes`; and 8 answers."""
    rng = random.Random(seed)
    variables = [
        Variable(f"v{n}", hypothesis=n < count // 3, ask="?" if n >= count // 2 else None) for n in range(count)
    ]
    rules = []
    for number, (source, target) in enumerate(rng.sample(list(combinations(variables, 2)), 300)):
        causes = rng.random() < 0.5
        conclusion = target.literal(NO if not causes and rng.random() < 0.4 else YES)
        rules.append(Rule(f"r{number}", source.literal(), conclusion, rng.uniform(0.1, 0.95), causes))
    asked = rng.sample(variables[count // 2 :], 8)
    return base(variables, rules), [(variable.name, rng.choice(("yes", "no"))) for variable in asked]


def single_fault(seed, count):
    """One hypothesis of many values, each of which causes ten findings."""
    rng = random.Random(seed)
    fault = Variable("fault", tuple(f"v{n}" for n in range(count)), hypothesis=True)
    findings, rules = [Variable(f"f{n}", ask="?") for n in range(count // 2)], []
    for value in range(count):
        cause = fault.literal(value)
        rules += [Rule(f"r{value}", cause, f.literal(), rng.choice((0.3, 0.9)), True) for f in rng.sample(findings, 10)]
    answers = [(finding.name, rng.choice(("yes", "no", "no"))) for finding in rng.sample(findings, 20)]
    return base([fault, *findings], rules), answers


def layered(shape, size, seed):
    """A base shaped as people write them, and 30 answers, each value as likely, in as many topics as 300 rules have."""
    kb, rng = parse(layered_bases.generate(shape, size, seed)), random.Random(seed)
    near = [name for name in kb.questions if name.split("_")[0][1:] in ("", "0", "1", "2")]
    return kb, [(name, rng.choice(kb.variables[name].values)) for name in rng.sample(near, 30)]


def run(scale):
    rng = random.Random(SEEDS[0])
    yield diamonds(2_000 * scale, rng)
    yield diamonds(10_000 * scale, rng)
    yield hierarchy(10_000 * scale, rng, deep=False)
    yield hierarchy(10_000 * scale, rng, deep=True)
    runs = (run for seed in SEEDS[: 1 if scale > 1 else None] for run in qmr(seed, scale))
    yield consult(f"default: noisy-OR base of {45_000 * scale:,} links, to 20 positives and 20 negatives", runs)
    if scale == 1:  # these do not grow
        for size, shape in product((300, 3_000, 30_000), ("then", "fed", "mixed", "cycles")):
            runs = (layered(shape, size, seed) for seed in LAYERED_SEEDS)
            yield consult(f"default: {size:,} layered rules, `{shape}`", runs)
        yield consult("default: 300 dense `then` rules", (dense(seed, False) for seed in SEEDS))
        yield consult("default: 300 dense `causes` rules", (dense(seed, True) for seed in SEEDS))
        yield consult("default: 300 links at random, half `causes` and half `then`", map(mixed, SEEDS))
    runs = (single_fault(seed, 400 * scale) for seed in SEEDS)
    yield consult(f"default: one hypothesis of {400 * scale:,} values, {4_000 * scale:,} rules", runs)
