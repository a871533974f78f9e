"""A certainty-factor step: against CLIPS on layered `then` rules, and alone where rules must be derived."""

import gc
import itertools
import random
import time
from collections.abc import Iterator
from dataclasses import replace

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.conditions import Or, all_of, any_of, variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import RowTable, TableRow
from dubio.model.variables import Variable
from dubio.reasoners.cf.calculus import signed_strength
from tests.benchmarks import noisy_or
from tests.benchmarks.harness import Result, peak_memory

RULES_EACH = 4
LEAST_ANSWERS = 100  # with fewer inputs than this, answers are changed until there have been so many
SHAPES: dict[str, dict[str, int]] = {
    "in 5 layers": {},
    "in 5 layers that every answer reaches": {"inputs": 5},
    "in 10 layers, with three literals each": {"depth": 10, "literals": 3},
    "in 20 layers, with one literal each": {"depth": 20, "literals": 1},
}

COMBINE = """
(deffunction combine (?x ?y)
  (if (< (* ?x ?y) 0) then (/ (+ ?x ?y) (- 1 (min (abs ?x) (abs ?y)))) else (- (+ ?x ?y) (* ?x (abs ?y)))))
"""


def layered(rng: random.Random, rules: int, depth: int = 5, literals: int = 2, inputs: int = 0) -> RuleBase:
    """Each rule reads variables from anywhere in the layer below. A fifth of the rules are against."""
    width = rules // depth // RULES_EACH
    layers = [[Variable(f"v0-{i}", ask="?") for i in range(inputs or width)]]
    layers += [[Variable(f"v{d}-{i}", hypothesis=d == depth) for i in range(width)] for d in range(1, depth + 1)]
    made = []
    for below, layer in itertools.pairwise(layers):
        for variable in layer * RULES_EACH:
            condition = rng.choice((all_of, any_of))(*(parent.literal() for parent in rng.sample(below, literals)))
            conclusion = variable.literal(int(rng.random() < 0.2))
            made.append(Rule(f"r{len(made)}", condition, conclusion, rng.uniform(0.3, 0.95)))
    return RuleBase({variable.name: variable for layer in layers for variable in layer}, tuple(made))


def layer_of(name: str) -> int:
    return int(name[1 : name.index("-")])


def extreme(rule: Rule, terms: list[str]) -> str:
    return f"({'max' if isinstance(rule.condition, Or) else 'min'} {' '.join(terms)})" if terms[1:] else terms[0]


class UsualClips:
    """CFs as CLIPS programs usually have them: each rule asserts a fact, and one more rule merges two into one.

    Salience finishes a layer before the next one reads it, without which the numbers are wrong.
    """

    title = "CLIPS, CFs as facts"

    def __init__(self, kb: RuleBase) -> None:
        import clips

        self.kb, self.environment = kb, clips.Environment()
        build = self.environment.build
        self.environment.eval("(set-fact-duplication TRUE)")
        build(COMBINE)
        build("(deftemplate belief (slot name) (slot cf))")
        build(
            "(defrule merge (declare (salience 1))"
            " ?a <- (belief (name ?name) (cf ?x)) ?b <- (belief (name ?name) (cf ?y)) (test (neq ?a ?b))"
            " => (retract ?a) (modify ?b (cf (combine ?x ?y))))"
        )
        for rule in kb.rules:
            build(f"(defrule {rule.id} (declare (salience -{layer_of(rule.conclusion.variable)})) {self._body(rule)})")

    def _body(self, rule: Rule) -> str:
        names = variables_in(rule.condition)

        def passes(name: str, cf: str, test: str = "") -> str:
            return f"(belief (name {name}) (cf {cf}&:(> {cf} {self.kb.cf_threshold}){test}))"

        def greatest(name: str) -> str:
            tests = {other: "&:(>= ?y ?x)" if other < name else "&:(> ?y ?x)" for other in names if other != name}
            rivals = " ".join(f"(not {passes(other, '?y', test)})" for other, test in tests.items())
            return f"(and {passes(name, '?x')} {rivals})"

        cfs = [f"?x{index}" for index in range(len(names))]
        patterns, weight = " ".join(map(passes, names, cfs)), extreme(rule, cfs)
        if isinstance(rule.condition, Or):  # it must fire once, with the greatest of its parts
            patterns, weight = f"(or {' '.join(map(greatest, names))})", "?x"
        contribution = f"(* {signed_strength(rule)} {weight})"
        return f"{patterns} => (assert (belief (name {rule.conclusion.variable}) (cf {contribution})))"

    def step(self, answers: dict[str, float]) -> dict[str, float]:
        self.environment.reset()
        template = self.environment.find_template("belief")
        facts = "".join(f"(belief (name {name}) (cf {certainty}))" for name, certainty in answers.items())
        self.environment.eval(f"(assert {facts})")
        self.environment.run()
        return dict.fromkeys(self.kb.hypotheses, 0.0) | {fact["name"]: fact["cf"] for fact in template.facts()}


class TunedClips:
    """The fastest encoding that we found: running totals are globals, so only a finished variable sets off matching."""

    title = "CLIPS, tuned"

    def __init__(self, kb: RuleBase) -> None:
        import clips

        self.kb, self.environment = kb, clips.Environment()
        build = self.environment.build
        build(COMBINE)
        for name in kb.variables:
            build(f"(deftemplate {name} (slot cf))")
            build(f"(defglobal ?*{name}* = 0.0)")
        for name in kb.variables:
            if kb.rules_for(name):
                salience = -2 * layer_of(name)
                build(f"(deftemplate touched-{name})")
                build(
                    f"(defrule close-{name} (declare (salience {salience - 1})) (touched-{name})"
                    f" => (if (> ?*{name}* {kb.cf_threshold}) then (assert ({name} (cf ?*{name}*)))))"
                )
                for rule in kb.rules_for(name):
                    build(f"(defrule {rule.id} (declare (salience {salience})) {self._body(rule)})")
        self.totals = {name: self.environment.find_global(name) for name in kb.hypotheses}

    def _body(self, rule: Rule) -> str:
        """Only a variable above the threshold has a fact. An `or` must fire once, with the greatest of its parts."""
        names = variables_in(rule.condition)
        name, strength = rule.conclusion.variable, signed_strength(rule)
        patterns = " ".join(f"({part})" for part in names)
        if isinstance(rule.condition, Or):
            absent = [f"(not ({part}))" for part in names]
            firsts = (f"(and ({part}) {' '.join(absent[:index])})" for index, part in enumerate(names))
            patterns = f"(or {' '.join(firsts)})"
        contribution = f"(* {strength} {extreme(rule, [f'?*{part}*' for part in names])})"
        return f"{patterns} => (bind ?*{name}* (combine ?*{name}* {contribution})) (assert (touched-{name}))"

    def step(self, answers: dict[str, float]) -> dict[str, float]:
        self.environment.reset()
        for name, certainty in answers.items():
            self.environment.find_global(name).value = certainty
            if certainty > self.kb.cf_threshold:
                self.environment.find_template(name).assert_fact(cf=certainty)
        self.environment.run()
        return {name: total.value for name, total in self.totals.items()}


def step(consultation, name: str, value: str, certainty: float = 1.0) -> tuple[float, dict]:
    began = time.process_time()
    consultation.answer(name, value, certainty)
    beliefs = consultation.beliefs("cf")
    return time.process_time() - began, beliefs


def answers_for(rng: random.Random, kb: RuleBase) -> list[tuple[str, float]]:
    """Every question in turn. An answer that is given again always differs from the last."""
    script: list[tuple[str, float]] = []
    while len(script) < LEAST_ANSWERS:
        given = dict(script)
        for name in rng.sample(kb.questions, len(kb.questions)):
            script.append((name, rng.choice([cf for cf in (1.0, 1.0, 0.8, 0.5, -1.0) if cf != given.get(name)])))
    return script


def consult(kb: RuleBase, script: list[tuple[str, float]], kept: range) -> tuple[float, dict[int, dict]]:
    """The mean step, and the beliefs after some of the steps."""
    consultation = dubio.Consultation(kb, reasoners=["cf"])
    consultation.beliefs("cf")
    gc.collect()  # what building the base left behind is no cost of a step
    total, found = 0.0, {}
    for index, (name, certainty) in enumerate(script):
        seconds, beliefs = step(consultation, name, "yes" if certainty > 0 else "no", abs(certainty))
        total += seconds
        if index in kept:
            found[index] = beliefs
    return total / len(script), found


def replay(peer: UsualClips | TunedClips, script: list[tuple[str, float]], found: dict[int, dict]) -> float:
    total = 0.0
    for index, beliefs in found.items():
        given = dict(script[: index + 1])
        began = time.process_time()
        expected = peer.step(given)
        total += time.process_time() - began
        assert all(abs(belief["yes"] - expected[name]) < 1e-9 for name, belief in beliefs.items())
    return total / len(found)


def against_clips(shape: str, kb: RuleBase, rng: random.Random, tuned: bool = True, replays: int = 20) -> Result:
    """The mean step of a whole consultation. CLIPS keeps nothing between steps, so it runs evenly spaced ones."""
    script = answers_for(rng, kb)
    gap = len(script) // replays
    ours, found = consult(kb, script, range(gap // 2, len(script), gap))
    work = f"cf step, {len(kb.rules):,} rules {shape}, mean of {len(script):,} answers"
    result = Result(work, ours, UsualClips.title, replay(UsualClips(kb), script, found))
    if tuned:
        best = replay(TunedClips(kb), script, found)
        result.remark = f"{TunedClips.title}: {best * 1e3:.3g} ms, {best / ours:.1f}x"
    return result


def deep_chain(length: int) -> Result:
    """The mean step where every answer runs down one long chain, which arrays cannot speed up."""
    chain = [Variable(f"v{i}", ask=None if i else "?", hypothesis=i == length) for i in range(length + 1)]
    rules = [Rule(f"r{i}", a.literal(), b.literal()) for i, (a, b) in enumerate(itertools.pairwise(chain))]
    kb = RuleBase({variable.name: variable for variable in chain}, tuple(rules))
    seconds, _ = consult(kb, answers_for(random.Random(0), kb), range(0))
    return Result(f"cf step, a chain of {length:,} rules", seconds)


def with_a_cycle(rules: int, layer: int) -> Result:
    """The mean step where two variables of one of the five layers support each other."""
    rng = random.Random(0)
    kb = layered(rng, rules)
    first, second = (kb.variables[f"v{layer}-{i}"].literal() for i in range(2))
    kb = replace(kb, rules=(*kb.rules, Rule("there", first, second, 0.6), Rule("back", second, first, 0.4)))
    seconds, _ = consult(kb, answers_for(rng, kb), range(0))
    return Result(f"cf step, {rules:,} rules in 5 layers, with a cycle in layer {layer}", seconds)


def with_derived_rules(work: str, kb: RuleBase, script: list[tuple[str, str]]) -> Result:
    """The mean step after the first, which compiles the probability model."""

    def steps() -> list[float]:
        consultation = dubio.Consultation(kb, reasoners=["cf"])
        return [step(consultation, name, value)[0] for name, value in script]

    first, *rest = steps()
    return Result(work, sum(rest) / len(rest), peak_bytes=peak_memory(steps), remark=f"first step {first:.2f} s")


def one_hypothesis(rng: random.Random, findings: int) -> RuleBase:
    fault = Variable("fault", tuple(f"d{value}" for value in range(10)), hypothesis=True)
    variables = [fault]
    for index in range(findings):
        chances = [rng.uniform(0.05, 0.95) for _ in fault.values]
        table = RowTable(tuple(TableRow(fault.literal(value), (p, 1 - p)) for value, p in enumerate(chances)))
        variables.append(Variable(f"f{index}", table=table, ask="?"))
    return RuleBase({variable.name: variable for variable in variables})


def run(scale: int) -> Iterator[Result]:
    for shape, options in itertools.islice(SHAPES.items(), None if scale == 1 else 1):
        rng = random.Random(0)
        # CLIPS takes minutes to load a larger base, and longest in the tuned encoding.
        yield against_clips(shape, layered(rng, 10_000 * scale, **options), rng, scale == 1, max(20 // scale, 5))
    yield from (with_a_cycle(10_000 * scale, layer) for layer in (1, 3, 5))
    yield deep_chain(2000 * scale)
    priors, findings = noisy_or.generate(0)
    present, absent = noisy_or.sample_case(priors, findings, 0)
    script = [(f"f{f}", "yes") for f in present] + [(f"f{f}", "no") for f in absent]
    yield with_derived_rules("cf step, 45,000 causal links", parse(noisy_or.as_yaml(priors, findings)), script)
    rng = random.Random(0)
    kb = one_hypothesis(rng, 350 * scale)
    script = [(name, rng.choice(("yes", "no"))) for name in kb.questions]
    yield with_derived_rules(f"cf step, 10 diseases and {len(script):,} tables", kb, script)
