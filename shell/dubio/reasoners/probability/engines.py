"""The inference engines, in the order in which they are tried. A query goes to the first that applies and takes it."""

from collections.abc import Sequence

from dubio.reasoners.probability.engine import Engine, Subnetwork, count_extra_arrows
from dubio.reasoners.probability.exact.bipartite.engine import BipartiteEngine, PatientBipartiteEngine
from dubio.reasoners.probability.exact.cluster_tree.engine import ClusterTreeEngine
from dubio.reasoners.probability.exact.decision_tree import DecisionTreeEngine
from dubio.reasoners.probability.exact.enumeration import EnumerationEngine
from dubio.reasoners.probability.exact.junction_tree.engine import (
    JunctionTreeEngine,
    LastResortJunctionTreeEngine,
    PatientJunctionTreeEngine,
)
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from dubio.reasoners.probability.exact.naive_bayes import NaiveBayesEngine
from dubio.reasoners.probability.exact.per_hypothesis import PerHypothesisEngine
from dubio.reasoners.probability.exact.single_fault.engine import SingleFaultEngine

EngineOrder = Sequence[type[Engine]]

ENGINES: EngineOrder = (
    SingleFaultEngine,
    NaiveBayesEngine,
    EnumerationEngine,
    DecisionTreeEngine,
    PerHypothesisEngine,
    ClusterTreeEngine,
    JunctionTreeEngine,
    BipartiteEngine,
)
ENGINES_FOR_DENSE: EngineOrder = (
    SingleFaultEngine,
    BipartiteEngine,
    DecisionTreeEngine,
    PerHypothesisEngine,
    ClusterTreeEngine,
    JunctionTreeEngine,
)
SAMPLING_METHODS = ("rejection", "weighting")

_FEW_EXTRA_ARROWS = 40  # up to here a junction tree is narrow, and it scores every question exactly
_MANY_EXTRA_ARROWS = 200  # past these, junction trees of rules are slow at best, where packed samples are quick


class BriefJunctionTreeEngine(JunctionTreeEngine):
    """Takes only what is about as quick as sampling, such as a query on a small corner of a large rule base."""

    settings = TreeSettings(belief_seconds=0.03, ranking_seconds=0.02, most_cells=3e5, most_extra_arrows=0)


def exact_engines(method: str, component: Subnetwork) -> EngineOrder:
    """The engines to try first on a component, under the user's `--method`."""
    if method in SAMPLING_METHODS:
        return ()
    kb = component.kb
    extra_arrows = count_extra_arrows(kb, component.variables)
    instead: dict[type[Engine], type[Engine]] = {}
    if method == "exact":
        instead = {JunctionTreeEngine: PatientJunctionTreeEngine, BipartiteEngine: PatientBipartiteEngine}
    elif extra_arrows > _MANY_EXTRA_ARROWS and not any(kb.variables[name].table for name in component.variables):
        instead = {JunctionTreeEngine: BriefJunctionTreeEngine}
    return [
        instead.get(engine, engine) for engine in (ENGINES if extra_arrows <= _FEW_EXTRA_ARROWS else ENGINES_FOR_DENSE)
    ]


def fallbacks(method: str) -> EngineOrder:
    """The engines to try where those decline. The samplers are slow to import, and most bases never need them."""
    if method == "exact":
        return ()
    from dubio.reasoners.probability.sampling.checked import CheckedWeightingSampler
    from dubio.reasoners.probability.sampling.gibbs import GibbsSampler
    from dubio.reasoners.probability.sampling.packed_sampler import PackedSampler
    from dubio.reasoners.probability.sampling.rejection import RejectionSampler

    if method == "rejection":
        return (RejectionSampler,)
    if method == "weighting":
        return (CheckedWeightingSampler,)
    return GibbsSampler, PackedSampler, LastResortJunctionTreeEngine
