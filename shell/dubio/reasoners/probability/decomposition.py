"""A rule base divided into its connected components, which are independent of each other."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from dubio.model.conditions import Condition
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.probability.cache import ComponentCache
from dubio.reasoners.probability.components import Component
from dubio.reasoners.probability.engines import SAMPLING_METHODS, EngineOrder
from dubio.reasoners.probability.loops.unfolding import Unfolding, unfold
from dubio.support.blas import one_blas_thread
from dubio.support.graphs import connected_components

INDICATOR = Variable("\0condition", prior=(0.0, 1.0))  # its name is one that no file can give


class ModelLock:
    """A re-entrant lock on a model. All inference runs under it, so it also keeps BLAS to one thread."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        one_blas_thread.__enter__()
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        one_blas_thread.__exit__()


class Decomposition:
    """What all the posteriors of one model share: the components, and caches by component. `lock` guards them."""

    def __init__(self, kb: RuleBase, method: str, engines: EngineOrder | None) -> None:
        self.kb = kb
        self.always_samples = method in SAMPLING_METHODS
        self.lock = ModelLock()
        self._method = method
        self._engines = engines
        self.marginal_cache = lru_cache(maxsize=1)(self.new_marginal_cache)
        self.bits_cache = lru_cache(maxsize=1)(self._new_bits_cache)
        self.with_indicator = lru_cache(maxsize=16)(self._with_indicator)

    @cached_property
    def unfolding(self) -> Unfolding:
        """The base as a network with no cycle, which is what the components divide."""
        return unfold(self.kb)

    @cached_property
    def components(self) -> Sequence[Component]:
        network = self.unfolding.network
        parents = {name: network.parents[name] for name in self.unfolding.order}
        return [Component(network, names, self._method, self._engines) for names in connected_components(parents)]

    @cached_property
    def component_of(self) -> Mapping[str, Component]:
        return {name: component for component in self.components for name in component.variables}

    def by_component(self, names: Iterable[str]) -> dict[Component, list[str]]:
        """These variables, grouped by their component. Raises `InputError` on an unknown name."""
        groups: dict[Component, list[str]] = {}
        for name in names:
            if name not in self.component_of:
                raise InputError(f"there is no variable '{name}'")
            groups.setdefault(self.component_of[name], []).append(name)
        return groups

    def new_marginal_cache(self, names: tuple[str, ...]) -> ComponentCache[str, Array]:
        return ComponentCache(self.by_component(names), dict.fromkeys(names, np.empty(0)))

    def _new_bits_cache(self, hypotheses: tuple[str, ...]) -> ComponentCache[str, float]:
        """A cache of bits by question. A question in a component with no hypothesis keeps its 0."""
        return ComponentCache(self.by_component(hypotheses), dict.fromkeys(self.kb.variables, 0.0))

    def _with_indicator(self, condition: Condition, names: frozenset[str]) -> Decomposition:
        """A network of these variables, which include their parents, and of an `INDICATOR` of the condition."""
        kb = self.unfolding.network.flattened(sorted(names)).with_variables(INDICATOR)
        kb = replace(kb, rules=(*kb.rules, Rule("", condition, INDICATOR.literal())))
        return Decomposition(kb, self._method, self._engines)
