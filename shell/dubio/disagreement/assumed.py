"""Which probabilities rest on priors that Dubio has assumed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dubio.support.graphs import reachable

if TYPE_CHECKING:
    from dubio.reasoners.probability.posterior import Posterior

_GUESS = "\0guess"  # no file can give a variable this name


def resting_on_assumed_priors(posterior: Posterior) -> set[str]:
    """The variables whose probabilities depend on an assumed prior, either before any answer or with these.

    The guesses are drawn as one more parent of the variables that they are about, and d-separation does the rest.
    """
    kb = posterior.kb
    if not kb.assumed_priors:
        return set()
    from dubio.reasoners.probability.d_separation import certain_values, relevance

    parents = {**kb.parents, _GUESS: ()} | {name: (*kb.parents[name], _GUESS) for name in kb.assumed_priors}
    evidence = posterior.evidence
    now = relevance(parents, [_GUESS], evidence, certain_values(evidence).keys() - kb.looped, kb.variables).connected
    return {*reachable(kb.children, kb.assumed_priors), *now} - {_GUESS}
