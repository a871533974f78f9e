import math
import random
from unittest.mock import patch

import numpy as np
import pytest

from dubio.formats.rules.reader import parse
from dubio.reasoners.probability.engine import TooLarge
from dubio.reasoners.probability.exact.junction_tree import planner
from dubio.reasoners.probability.exact.junction_tree.engine import JunctionTreeEngine
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from dubio.reasoners.probability.factorise import ChainPolicy
from dubio.reasoners.probability.model import ProbabilityModel
from tests.enumeration import Enumeration
from tests.layered_bases import generate
from tests.random_bases import random_base
from tests.reasoners.probability.checks import assert_follows_answers, assert_same

DIVIDED = {"most_extra_arrows": -math.inf, "build_variable": 0, "build_leaf": 0, "visit_leaf": 0}
CHAINS = {"chains": ChainPolicy(small_table=0, widest_condition=1, size_ratio=math.inf)}
ROUTES = {
    "whole": {},
    "divided": DIVIDED,
    "chains": CHAINS,
    "divided chains": DIVIDED | CHAINS,
    "logarithms": {"least_plain_total": 2},
}


@pytest.mark.parametrize("route", ROUTES)
def test_small_bases_match_enumeration_on_the_routes_meant_for_large_ones(route):
    class Routed(JunctionTreeEngine):
        settings = TreeSettings(**ROUTES[route])

    assert_follows_answers(route, [Routed])


def test_a_released_tree_answers_again():
    rng = random.Random(1)
    kb = random_base(rng, rules=12)
    model = ProbabilityModel(kb, engines=[JunctionTreeEngine])
    for evidence in ({"v5": np.linspace(1, 2, len(kb.variables["v5"].values))}, {}):
        assert_same(model.weighted(evidence), Enumeration(kb, evidence=evidence), rng)
        model.decomposition.component_of["v5"].compiled(JunctionTreeEngine).trees.whole.release()


def test_a_wide_base_is_refused_after_a_look_at_a_small_part_of_it():
    kb = parse(generate("then", 1000, 1)).view("bayes")
    component = max(ProbabilityModel(kb).decomposition.components, key=lambda found: len(found.variables))
    with patch.object(planner, "factorise", wraps=planner.factorise) as factorise, pytest.raises(TooLarge):
        JunctionTreeEngine(component).condition({}).marginals([n for n in component.variables if n in kb.hypotheses])
    assert factorise.call_count < len(component.variables) / 3
