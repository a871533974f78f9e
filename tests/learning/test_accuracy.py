import itertools
import random

import pytest

from dubio.learning.accuracy import credit


@pytest.mark.parametrize("seed", range(30))
def test_credit_is_the_mean_over_all_ways_of_breaking_ties(seed):
    rng = random.Random(seed)
    scores = [rng.choice((-1.0, 0.0, 0.3)) for _ in range(rng.randint(2, 5))]
    truth = rng.sample(range(len(scores)), rng.randint(1, 2))
    rankings = [sorted(lot, key=lambda i: -scores[i]) for lot in itertools.permutations(range(len(scores)))]
    expected = [sum(not set(truth).isdisjoint(r[:first]) for r in rankings) / len(rankings) for first in (1, 3, 10)]
    assert credit(scores, truth) == pytest.approx(expected)


def test_rounding_noise_breaks_no_tie():
    assert credit([0.1 + 0.2, 0.3], [0]).top_1 == 0.5


def test_a_tie_across_the_tenth_place_shares_the_places_that_are_left():
    assert credit([2.0] * 8 + [1.0] * 5, [12]) == pytest.approx((0, 0, 2 / 5))
