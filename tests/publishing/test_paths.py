import random
from itertools import product

import pytest

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.errors import InputError
from tests.publishing.pages import PageData, broken_machines, published, reach

LAMP = """
broken: dark
variables:
  bulb: {hypothesis: true, prior: 0.2, repair: {action: Change the bulb, cost: 4}}
  fuse: {hypothesis: true, prior: 0.1, repair: {action: Change the fuse, cost: 3}}
  dark: {ask: "Is it dark?", prior: 0.01, cost: 0}
  rattle: {ask: "Does the bulb rattle?", prior: 0.1, cost: 0.1}
  others: {ask: "Are the other lamps out?", prior: 0.1, cost: 0.1}
rules:
  - {if: bulb, causes: {dark: 1, rattle: 0.7}}
  - {if: fuse, causes: {dark: 1, others: 0.8}}
"""


def test_a_small_dialogue_is_whole():
    paths, html = published(dubio.load("nixon"))
    page = PageData(html)
    assert len(paths.worked) == 1 + 3 + 9
    assert paths.coverage() == pytest.approx((1, 1))
    both = page.state(page.exits[page.exits[0]["0"]]["0"])
    assert both["table"]["rows"][0][2:] == ["61%", "+0.33", "some"]


def test_the_likeliest_path_comes_first_and_its_share_is_its_probability():
    paths, html = published(dubio.load("nixon"), states=3)
    assert PageData(html).exits == [{"1": 1}, {"1": 2}, {}]
    assert paths.coverage().to_end == pytest.approx((0.95 * 0.95) ** 2)


def test_the_estimated_shares_are_those_of_cases_that_show_the_complaint():
    kb = parse(LAMP)
    paths, html = published(kb, states=8)
    page, rng = PageData(html), random.Random(1)
    advised, ended = zip(*(reach(page, machine, rng) for machine in broken_machines(kb, 500, 1)), strict=True)
    assert 0.3 < sum(ended) / 500 < sum(advised) / 500 < 0.95
    assert paths.coverage() == pytest.approx((sum(advised) / 500, sum(ended) / 500), abs=0.05)


def test_paths_that_come_to_the_same_answers_share_a_state():
    page = PageData(published(parse(LAMP), states=60, reasoners=["bayes"])[1])
    for key in ("fixed", "failed"):
        targets = [exits[key] for exits in page.exits if key in exits]
        assert len(set(targets)) < len(targets)


def test_every_way_of_ticking_a_short_list_is_a_move():
    kb = parse("""
variables:
  flu: {hypothesis: true, prior: 0.3}
  signs: {multiple: true, values: [a, b, c], ask: "Which signs?", prior: 0.1}
rules: [{if: flu, causes: {signs is a: 0.9, signs is b: 0.6, signs is c: 0.3}}]
""")
    assert set(PageData(published(kb)[1]).exits[0]) == {"unknown", *map(",".join, product("01", repeat=3))}


def test_a_decision_is_followed_by_its_best_choice():
    paths, html = published(dubio.load("wildcatter"))
    prompts = [PageData(html).state(number)["prompt"] for number in range(len(paths.worked))]
    decisions = [prompt for prompt in prompts if prompt["kind"] == "decision"]
    assert {sum("best" in choice for choice in prompt["choices"]) for prompt in decisions} == {1}
    assert paths.coverage().to_end == pytest.approx(1)


def test_a_step_of_time_carries_the_beliefs_on():
    page = PageData(published(dubio.load("umbrella"), states=12)[1])
    number = 0
    for key in ("0", "next", "0"):
        number = page.exits[number][key]
    assert page.state(number)["headline"] == "Rain (88%)"  # Russell and Norvig's 0.883


def test_sampled_numbers_are_marked():
    kb = parse(LAMP)
    page = PageData(published(kb, states=2, reasoners=["bayes"], method="weighting")[1])
    cells = [row[2] for row in page.state(1)["table"]["rows"] if row[0] in kb.hypotheses]
    assert [cell[0] + cell.split()[1][0] for cell in cells] == ["≈±", "≈±"]


def test_a_dialogue_with_too_many_likely_paths_is_refused():
    variables = "\n".join(f"  q{n}: {{ask: 'Q{n}?', values: [a, b, c, d, e, f, g, h]}}" for n in range(12))
    rules = "\n".join(f"  - {{if: q{n} is a, then: h{n}, strength: 0.6}}" for n in range(12))
    hypotheses = "\n".join(f"  h{n}: {{hypothesis: true, prior: 0.01}}" for n in range(12))
    with pytest.raises(InputError, match="too large for a page"):
        published(parse(f"variables:\n{variables}\n{hypotheses}\nrules:\n{rules}"), reasoners=["bayes"])
