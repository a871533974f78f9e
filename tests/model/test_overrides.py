"""`overrides` and `assuming` under each reasoner, against their definitions worked out on the rules as written."""

import random
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import and_

import pytest

import dubio
from dubio.formats.rules.conditions import parse_condition
from dubio.formats.rules.reader import parse
from dubio.formats.rules.writer import dump
from dubio.model.answers import Answer
from dubio.model.changes import describe_changes
from dubio.model.conditions import all_of, any_of
from dubio.reasoners.context import Context
from dubio.reasoners.default import DefaultLogic
from dubio.reasoners.problem import Problem
from tests.emycin import Emycin
from tests.enumeration import Enumeration, holds
from tests.reasoners.default.brute_force import BruteForce, acceptance
from tests.reasoners.default.random_theories import SEEDS
from tests.reasoners.default.test_against_brute_force import SOLVER_LISTS

INPUTS, OUTPUTS = ("a", "b", "c", "d"), ("x", "y")
VARIABLES = {name: {"prior": 0.4} for name in INPUTS} | {name: {"hypothesis": True, "prior": 0.2} for name in OUTPUTS}


def random_entries(rng, read=INPUTS, verbs=("then",), strengths=(0.4, 0.7, 0.9)):
    """Rules in any order, each of which may override those that were drawn before it.

    Only an `assuming` reads the rule's own variable: in an `if` or `unless`, that would make the rule a revision.
    """

    def literal(names):
        return rng.choice(("", "", "not ")) + rng.choice(names)

    def condition(without=None):
        names = [name for name in read if name != without]
        return rng.choice((" and ", " or ")).join(literal(names) for _ in range(rng.choice((1, 1, 2))))

    entries = []
    for number in range(rng.randint(2, 6)):
        verb, own = rng.choice(verbs), rng.choice(OUTPUTS)
        entry = {"id": f"e{number}", "if": condition(own), verb: literal([own]), "strength": rng.choice(strengths)}
        if rng.random() < 0.4:
            entry["unless"] = condition(own)
        if verb == "then" and rng.random() < 0.3:
            entry["assuming"] = [condition() for _ in range(rng.randint(1, 2))]
        if overridden := [other["id"] for other in entries if rng.random() < 0.4]:
            entry["overrides"] = overridden
        entries.append(entry)
    return rng.sample(entries, len(entries))


def bases(rng, entries):
    """The base, perhaps written out and read back, and the same rules without any exception."""
    kb = parse({"variables": VARIABLES, "rules": entries})
    copy = parse(dump(kb))
    assert describe_changes(kb, copy) == []
    bare = [{key: entry[key] for key in entry.keys() - {"unless", "assuming", "overrides"}} for entry in entries]
    return rng.choice((kb, copy)), parse({"variables": VARIABLES, "rules": bare})


def is_stopped(entry, entries, believed):
    """Whether an exception of the entry is believed, or one that overrides it applies."""
    exceptions = [entry.get("unless", "never"), *(f"not ({each})" for each in entry.get("assuming", ()))]
    above = [other for other in entries if entry["id"] in other.get("overrides", ())]
    return any(map(believed, exceptions)) or any(applies(other, entries, believed) for other in above)


def applies(entry, entries, believed):
    return believed(entry["if"]) and not is_stopped(entry, entries, believed)


def some_answers(rng, names, certainties=(1.0,)):
    return {name: Answer(((rng.randrange(2), rng.choice(certainties)),)) for name in names if rng.random() < 0.6}


def beliefs(kb, reasoner, answers):
    consultation = dubio.Consultation(kb, reasoners=[reasoner])
    consultation.update(answers)
    return [consultation.beliefs(reasoner)[name]["yes"] for name in OUTPUTS]


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_probability_counts_a_rule_in_just_the_worlds_where_it_applies(seed):
    rng = random.Random(seed)
    entries = random_entries(rng, verbs=("then", "causes"))
    kb, bare = bases(rng, entries)
    worlds = [dict(zip(INPUTS, values, strict=True)) for values in product(range(2), repeat=len(INPUTS))]

    def where_it_applies(entry):
        found = [w for w in worlds if applies(entry, entries, lambda text, w=w: holds(parse_condition(bare, text), w))]
        return any_of(*(all_of(*(bare.variables[name].literal(value) for name, value in w.items())) for w in found))

    rules = (replace(rule, condition=where_it_applies(entry)) for rule, entry in zip(bare.rules, entries, strict=True))
    answers = some_answers(rng, (*INPUTS[:2], "y"))
    expected = Enumeration(replace(bare, rules=tuple(rules)), answers)
    assert beliefs(kb, "bayes", answers) == pytest.approx([expected.marginal(name)[0] for name in OUTPUTS])


def test_a_certainty_factor_counts_just_the_rules_that_apply():
    for seed in range(SEEDS):
        rng = random.Random(seed)
        entries = random_entries(rng)
        kb, bare = bases(rng, entries)
        answers = some_answers(rng, INPUTS, (1.0, 0.6, 0.1))
        inputs = Emycin(bare, answers)

        def believed(text, inputs=inputs, bare=bare):
            return inputs.certainty(parse_condition(bare, text)) > 0.2

        rules = tuple(r for r, entry in zip(bare.rules, entries, strict=True) if applies(entry, entries, believed))
        expected = Emycin(replace(bare, rules=rules), answers).known
        assert beliefs(kb, "cf", answers) == pytest.approx([float(expected[name][0]) for name in OUTPUTS]), seed


def extensions_by_definition(entries, bare, answers):
    """The fixed points of Reiter's operator, where a candidate also stops each rule that it has overridden."""
    worlds = BruteForce(replace(bare, rules=()), answers)

    def models(text):
        return worlds.holds(parse_condition(bare, text))

    def unstopped(candidate):
        def believed(text):
            return not candidate & ~models(text)

        for entry in entries:
            denial = f"not ({entry['then']}) or ({entry.get('unless', 'never')})"
            if not is_stopped(entry, entries, believed) and ("assuming" in entry or not believed(denial)):
                yield None, models(entry["if"]), None, models(entry["then"])

    options = [(worlds.everything, models(name), models(f"not {name}")) for name in OUTPUTS]
    candidates = {reduce(and_, chosen, worlds.facts) for chosen in product(*options)}
    return worlds, [each for each in candidates if each and worlds.closure(worlds.facts, list(unstopped(each))) == each]


@pytest.mark.parametrize("mode", SOLVER_LISTS)
def test_the_extensions_are_those_of_the_definition(mode):
    for seed in range(SEEDS):
        rng = random.Random(f"{mode} {seed}")

        entries = random_entries(rng, read=("a", "b", *OUTPUTS))
        if any(entry["then"] in " ".join(entry.get("assuming", ())) for entry in entries if "overrides" in entry):
            continue  # an overriding rule that assumes its own conclusion is the next test's case
        kb, bare = bases(rng, entries)
        answers = some_answers(rng, ("a", "b", "x"))
        worlds, extensions = extensions_by_definition(entries, bare, answers)
        logic = DefaultLogic(Context.alone(kb, "default"), SOLVER_LISTS[mode])
        if not extensions:
            with pytest.raises(Problem, match="no extension") as raised:
                logic.verdict(answers, OUTPUTS)
            assert raised.value.details == {"extensions": 0}
            continue
        verdict = logic.verdict(answers, OUTPUTS)
        assert verdict.details["extensions"] in (len(extensions), None), seed
        for name, (value, word) in product(OUTPUTS, enumerate(("yes", "no"))):
            assert verdict.beliefs[name][word] == acceptance(extensions, worlds.where[name, value]), seed
        assert logic.explain_rule(answers, kb.rules)
        assert logic.explain(answers, "y", 0)


def test_an_assumed_conclusion_makes_no_cycle_and_does_not_weaken_a_priority():
    kb = parse(
        """
        variables: {a: {}, b: {}, x: {hypothesis: true}, y: {hypothesis: true}}
        rules:
          - {id: general, if: a, assuming: x, then: x, strength: 0.9}
          - {if: b, assuming: not x, then: not x, strength: 0.8, overrides: general}
        """
    )
    answers = {"a": Answer.certain(0), "b": Answer.certain(0)}
    assert [beliefs(kb, reasoner, answers)[0] for reasoner in ("cf", "default", "bayes")] == [-0.8, "none", 0]
