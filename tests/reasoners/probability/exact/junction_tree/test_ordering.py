import math
import random
from itertools import combinations

import pytest

from dubio.reasoners.probability.engine import TooLarge
from dubio.reasoners.probability.exact.junction_tree.ordering import elimination_order


def fill_per_neighbour(name, edges):
    around = {other for edge in edges if name in edge for other in edge} - {name}
    return sum(frozenset(pair) not in edges for pair in combinations(around, 2)) / max(len(around), 1)


@pytest.mark.parametrize("seed", range(10))
def test_each_variable_in_turn_has_the_least_fill_for_each_neighbour(seed):
    rng = random.Random(seed)
    scopes = [rng.sample("abcdefghijklmn", rng.randint(1, 3)) for _ in range(22)]
    left = {name for scope in scopes for name in scope}
    edges = {frozenset(pair) for scope in scopes for pair in combinations(scope, 2)}
    for name in elimination_order(scopes, dict.fromkeys(left, 2), math.inf):
        assert fill_per_neighbour(name, edges) == min(fill_per_neighbour(other, edges) for other in left)
        left.remove(name)
        around = {other for edge in edges if name in edge for other in edge} - {name}
        edges = {edge for edge in edges if name not in edge} | set(map(frozenset, combinations(around, 2)))
    assert not left


def test_a_clique_past_the_limit_is_refused():
    triangle, sizes = ["ab", "bc", "ca"], {"a": 2, "b": 3, "c": 5}
    assert sorted(elimination_order(triangle, sizes, 30)) == ["a", "b", "c"]
    with pytest.raises(TooLarge):
        list(elimination_order(triangle, sizes, 29))
