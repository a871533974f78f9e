"""A claim says what a CF means without seeming to contradict itself."""

from types import SimpleNamespace

import pytest

from dubio.disagreement.wording import certainty_claim


@pytest.mark.parametrize(
    ("before", "certainty", "implied", "change"),
    [
        (0.3, 0.0, 0.3, "no change from 30%"),
        (0.3, -0.5, 0.15, "a fall from 30% to 15%"),
        (0.001, 0.8, 0.005, "a rise from 0.1% to 0.5%"),
        (0.0, -0.5, 0.0, "a fall that still leaves 0%"),
    ],
)
def test_the_change_that_a_cf_means(before, certainty, implied, change):
    candidate = SimpleNamespace(error=0.0, label="Flu", prior_marginal=before, probability=0.9)
    claim = certainty_claim(candidate, certainty, implied, cf_exact=True, bayes_exact=True)
    assert claim.endswith(f"is too low (it means {change}, but the probability is 90%)")
