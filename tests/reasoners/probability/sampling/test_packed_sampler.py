import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from dubio.formats.loading import loads
from dubio.model.answers import Answer
from dubio.model.conditions import all_of
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable
from dubio.reasoners.probability.engine import Subnetwork
from dubio.reasoners.probability.exact.enumeration import EnumerationEngine
from dubio.reasoners.probability.exact.junction_tree.engine import JunctionTreeEngine
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.reasoners.probability.sampling import packed_sampler
from dubio.reasoners.probability.sampling.coins import SharedCoins
from dubio.reasoners.probability.sampling.packed import RowAlgebra, count, random_rows
from dubio.reasoners.probability.sampling.packed_sampler import PackedSampler
from tests.layered_bases import generate
from tests.random_bases import random_base
from tests.reasoners.probability.noisy_or_bases import ABSENT, PRESENT


def condition(engine, kb, evidence):
    return engine(Subnetwork(kb, ProbabilityModel(kb).decomposition.unfolding.order)).condition(evidence)


def misses(found, truth, names):
    """How far off each probability is, in error bars."""
    gaps = abs(np.concatenate(found.marginals(names)) - np.concatenate(truth.marginals(names)))
    return gaps / (np.concatenate(found.errors(names)) + 1e-9)


def yes_no(name, p, **keys):
    return Variable(name, prior=(p, 1 - p), **keys)


def base_of(variables, rules):
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


def chain_of_topics(length):
    """Each fault follows from its own question and the one before, and causes two signs."""
    questions = [yes_no(f"q{n}", 0.3) for n in range(length + 1)]
    faults = [yes_no(f"h{n}", 0.01, hypothesis=True) for n in range(length)]
    signs = [yes_no(f"s{n}", 0.05) for n in range(2 * length)]
    rules = [
        Rule("", all_of(*(q.literal() for q in questions[n : n + 2])), h.literal(), 0.7) for n, h in enumerate(faults)
    ]
    rules += [Rule("", faults[n // 2].literal(), sign.literal(), 0.8, True) for n, sign in enumerate(signs)]
    return base_of([*questions, *faults, *signs], rules)


def test_random_bits_come_up_with_their_chance():
    chances = np.array([0, 1e-4, 0.003, 0.02, 0.3, 0.5, 0.77, 1 - 1e-9, 1])
    counts = np.array([count(row) for row in random_rows(chances, 2**15, np.random.default_rng(0))])
    assert (abs(counts - 2**21 * chances) <= 4 * np.sqrt(2**21 * chances * (1 - chances))).all()


@pytest.mark.parametrize(("rules", "many_valued"), [(10, 0.5), (60, 0), (60, 0.7)])
def test_rules_that_clash_deny_and_prevent_are_drawn_as_the_model_defines_them(rules, many_valued):
    for seed in range(6):
        kb = random_base(random.Random(seed), size=4, rules=rules, many_valued=many_valued)
        found, truth = (condition(engine, kb, {}) for engine in (PackedSampler, EnumerationEngine))
        for joint, expected in zip(
            found.pairs("v3", list(kb.variables)), truth.pairs("v3", list(kb.variables)), strict=True
        ):
            assert (
                abs(joint - expected) <= 5 * np.sqrt(expected / found.effective) + 3 / found.effective * (expected > 0)
            ).all()


def test_many_unlikely_answers_in_a_row_are_filtered_to_the_truth(monkeypatch):
    monkeypatch.delattr(packed_sampler, "guided_sample")
    kb, ratios = chain_of_topics(8), []
    for seed in range(3):
        rng = random.Random(seed)
        evidence = {f"s{n}": rng.choice([PRESENT, PRESENT, ABSENT, np.array([1, 0.3])]) for n in range(16)}
        evidence |= {"q2": np.array([0.2, 1]), "h5": np.array([1, 0.1]), "q7": PRESENT}
        found, truth = (condition(engine, kb, evidence) for engine in (PackedSampler, JunctionTreeEngine))
        assert truth.log_evidence < -12
        assert abs(found.log_evidence - truth.log_evidence) < 2 * found.log_evidence_error < 0.2
        assert np.max(found.errors(kb.hypotheses)) < 0.02
        ratios.extend(misses(found, truth, [name for name in kb.variables if name not in evidence]))
    assert np.mean(np.array(ratios) <= 1) > 0.93 and max(ratios) < 2


def test_a_cause_too_rare_to_sample_is_found_behind_many_mild_findings():
    cause = yes_no("cause", 1e-7, hypothesis=True)
    states, signs = ([yes_no(f"{kind}{n}", 0.2) for n in range(20)] for kind in "ms")
    rules = [Rule("", cause.literal(), state.literal(), 0.95, True) for state in states]
    rules += [Rule("", state.literal(), sign.literal(), 0.9, True) for state, sign in zip(states, signs, strict=True)]
    kb, evidence = base_of([cause, *states, *signs], rules), {sign.name: PRESENT for sign in signs}
    found, truth = (condition(engine, kb, evidence) for engine in (PackedSampler, JunctionTreeEngine))
    assert truth.marginals(["cause"])[0][YES] > 0.9 and misses(found, truth, ["cause"]).max() < 2


def test_a_conclusion_too_rare_to_sample_is_found_by_its_signs(monkeypatch):
    monkeypatch.setattr(PackedSampler, "most_worlds", 0)
    premises = [yes_no(f"q{n}", 0.02) for n in range(4)]
    fault, signs = yes_no("h", 0, hypothesis=True), [yes_no(f"s{n}", 0.1) for n in range(8)]
    rules = [Rule("", all_of(*(premise.literal() for premise in premises)), fault.literal(), 0.9)]
    rules += [Rule("", fault.literal(), sign.literal(), 0.9, True) for sign in signs]
    kb, evidence = base_of([*premises, fault, *signs], rules), {sign.name: PRESENT for sign in signs}
    found, truth = (condition(engine, kb, evidence) for engine in (PackedSampler, JunctionTreeEngine))
    assert truth.marginals(["h"])[0][YES] > 0.8 and misses(found, truth, ["h"]).max() < 2


def test_the_hypotheses_near_a_question_give_nearly_all_its_bits(monkeypatch):
    monkeypatch.setattr(packed_sampler, "MOST_WORDS", 0)
    kb, evidence = chain_of_topics(20), {"s4": PRESENT, "s7": PRESENT, "s20": ABSENT}
    names = [name for name in kb.variables if name not in evidence]
    found, truth = (condition(engine, kb, evidence) for engine in (PackedSampler, JunctionTreeEngine))
    bits, true_bits = (each.bits(names, kb.hypotheses, np.ones(len(names))).bits for each in (found, truth))
    assert bits == pytest.approx(true_bits, rel=0.1, abs=0.005)


def test_coins_that_share_their_tosses_are_independent_within_a_sample():
    coins = SharedCoins([0.5, 0.2, 1] * 1100, RowAlgebra(256))
    for first, second, both in [(0, 1536, 0.25), (1536, 3072, 0.25), (1, 1537, 0.04), (2, 1536, 0.5)]:
        assert count(coins.row(first) & coins.row(second)) / 2**14 == pytest.approx(both, abs=0.015)


def test_a_variable_with_one_value_tells_nothing():
    kb = chain_of_topics(1)
    only = Variable("only", ("same",))
    kb = replace(
        kb.with_variables(only), rules=(*kb.rules, Rule("", only.literal(0), kb.variables["h0"].literal(), 0.1))
    )
    found = condition(PackedSampler, kb, {"s0": PRESENT})
    bits = found.bits(["only", "s1"], ["h0", "only"], np.ones(2)).bits
    assert bits[0] == pytest.approx(0, abs=1e-9) and bits[1] > 0.1


@pytest.mark.parametrize("shape", ["fed", "mixed"])
def test_no_history_and_no_other_thread_changes_a_result(shape):
    kb, rng = loads(generate(shape, 300, 1)).view("bayes"), random.Random(0)
    effects = [name for name in kb.questions if kb.parents[name] and kb.variables[name].yes_no]
    roots = [name for name in kb.questions if not kb.parents[name]]
    answers = {
        name: Answer.certain(rng.choice((YES, NO, NO))) for name in rng.sample(effects, 4) + rng.sample(roots, 3)
    }
    others = [name for name in kb.questions if name not in answers]

    def results(model, given):
        posterior = model.given(given)
        beliefs, errors = posterior.marginals(kb.hypotheses), posterior.errors(kb.hypotheses)
        return np.concatenate(
            [*beliefs.values(), *errors.values(), posterior.bits(others, kb.hypotheses).bits]
        ).tolist()

    fresh, used = results(ProbabilityModel(kb), answers), ProbabilityModel(kb)
    shuffled = rng.sample(list(answers.items()), len(answers))
    detours = [dict(shuffled[:3]), dict(shuffled[2:]), {}, answers | {effects[0]: Answer.certain(YES)}]
    used.given(answers).marginals(kb.hypotheses[:1])
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda given: results(used, given), [*detours, dict(shuffled)]))
    assert found[-1] == fresh == results(used, answers) and not used.given(answers).exact
