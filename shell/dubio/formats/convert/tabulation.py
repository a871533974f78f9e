"""A rule base as a network of plain tables, which is all that other tools are sure to read.

A table grows exponentially with its parents. So a variable with many parents becomes a chain of small tables over
helper nodes, the same chain by which the `bayes` reasoner takes it apart (parent divorcing).
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from dubio.formats.convert.report import chaining_notes
from dubio.formats.networks.network import Network, NetworkNode, NodeKind, network_error
from dubio.model.conditions import variables_in
from dubio.model.faults import fault_values
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Utility
from dubio.model.tables import Array
from dubio.model.variables import Variable
from dubio.reasoners.probability.arrays import grid
from dubio.reasoners.probability.cpd import holds
from dubio.reasoners.probability.factorise import LazyFactor, factorise
from dubio.reasoners.probability.loops.helpers import is_helper, owner
from dubio.reasoners.probability.loops.unfolding import unfold
from dubio.reasoners.probability.model import ProbabilityModel
from dubio.support.graphs import cycles
from dubio.support.names import unused_names
from dubio.support.wording import listing

_UNFOLDED = "Rules that run in a circle are unfolded over helper nodes, which are named after their variables."


def as_network(kb: RuleBase) -> Network:
    """A network with the same probabilities, decisions and utilities as the base. Loops are unfolded."""
    unfolding = unfold(kb)
    if unfolding.refusals:
        refusal = unfolding.refusals[0]
        message = f"a network has no cycles, and {refusal}; remove a rule from it"
        raise network_error(message, kb.variables[refusal.cycle[0]].location, "cycle")
    network = _tabulated(unfolding.network)
    if unfolding.network is not kb:
        _name_loop_helpers(network)
        network.notes.append(_UNFOLDED)
    return network


def _name_loop_helpers(network: Network) -> None:
    """Names each helper node of a loop after the variable that it serves."""
    new_names = cache(lambda stem: unused_names(stem, network.nodes))
    names = {name: next(new_names(owner(name))) if is_helper(name) else name for name in network.nodes}
    for node in network.nodes.values():
        node.name = names[node.name]
        node.parents = tuple(map(names.__getitem__, node.parents))
    network.nodes = {node.name: node for node in network.nodes.values()}


def _tabulated(kb: RuleBase) -> Network:
    network = Network(title=kb.title, description=kb.description)
    network.nodes = {name: _node(variable) for name, variable in kb.variables.items()}
    for earlier, later in pairwise(kb.decisions):  # an influence diagram orders its decisions by arcs
        if earlier not in network.nodes[later].parents:
            network.nodes[later].parents += (earlier,)
    _refuse_cycles(kb, network)
    factors: dict[NetworkNode, LazyFactor] = {}  # every table is counted against the limits before any is made
    for variable in kb.variables.values():
        if not variable.decision:
            factors |= _add_chain(network, variable, factorise(kb, variable.name, {}))
    for node, factor in factors.items():
        node.table = _padded(factor.table, network.shape(node))
        _sum_out_root_helpers(kb, network, node)
    network.notes += chaining_notes(len(network.nodes) - len(kb.variables))
    _add_utilities(network, kb.utilities)
    for node in network.nodes.values():
        if node.table is not None:
            node.table = network.reordered_table(node)
    return network


def mark_faults(kb: RuleBase, network: Network) -> None:
    """Marks, in the base's network, the states that a verdict would take for faults."""
    prior_marginals = _prior_marginals(kb, [name for name in kb.hypotheses if not kb.variables[name].faults])
    for name in kb.hypotheses:
        node = network.nodes[name]
        states = node.states[node.value_order]
        node.faults = tuple(states[value] for value in fault_values(kb, name, prior_marginals.get(name)))


def _prior_marginals(kb: RuleBase, names: Sequence[str]) -> Mapping[str, Array]:
    """Each variable's distribution before any answer. Only one that has a table or rules calls for inference."""
    marginals = {name: np.array(kb.prior(name)) for name in names}
    if concluded := [name for name in names if kb.variables[name].table or kb.rules_for(name)]:
        marginals |= ProbabilityModel(kb).given({}).marginals(concluded)
    return marginals


def _node(variable: Variable) -> NetworkNode:
    """A variable's node, as yet without a table."""
    states = variable.spelling or variable.values
    values = {state: variable.values[variable.index(state)] for state in variable.spelling}
    labels = {state: variable.value_labels.get(values.get(state, state)) for state in states}
    return NetworkNode(
        variable.name,
        variable.location,
        NodeKind.DECISION if variable.decision else NodeKind.CHANCE,
        states,
        variable.knows,
        defined=variable.location,
        label=variable.label,
        help=variable.help,
        question=variable.ask or "",
        state_labels={state: label for state, label in labels.items() if label},
        target=variable.hypothesis,
        observed=variable.ask is not None and not variable.decision,
        cost=variable.cost,
    )


def _refuse_cycles(kb: RuleBase, network: Network) -> None:
    parents = {name: (*kb.parents[name], *node.parents) for name, node in network.nodes.items()}
    if cycle := next(cycles(parents), None):
        message = f"a network has no cycles, but {listing(cycle)} depend on one another; remove a rule among them"
        raise network_error(message, kb.variables[cycle[0]].location, "cycle")


def _add_chain(network: Network, variable: Variable, factors: Sequence[LazyFactor]) -> dict[NetworkNode, LazyFactor]:
    """Connects a node for each of a variable's factors, adding those of its helpers. Returns each node's factor."""
    new_names = unused_names(variable.name, network.nodes)
    helper_names: dict[str, str] = {}
    nodes = {}
    for factor in factors:
        *parents, child = factor.scope
        node = network.nodes[variable.name]
        if child != variable.name:
            states = tuple(f"s{state}" for state in range(max(2, factor.shape[-1])))  # GeNIe wants two at least
            node = NetworkNode(next(new_names), variable.location, states=states, defined=variable.location)
            network.nodes[node.name] = node
            helper_names[child] = node.name
        node.parents = tuple(helper_names.get(parent, parent) for parent in parents)
        network.reserve(node)
        nodes[node] = factor
    return nodes


def _padded(table: Array, shape: tuple[int, ...]) -> Array:
    """A table in which each helper with a single state has a second one, which never occurs."""
    if table.shape[-1] < shape[-1]:
        table = np.concatenate([table, np.zeros(table.shape)], -1)
    return np.broadcast_to(table, shape)


def _sum_out_root_helpers(kb: RuleBase, network: Network, node: NetworkNode) -> None:
    """Takes a helper without parents into the table of its one child, since it would pass for a hypothesis."""
    for name in node.parents:
        parent = network.nodes[name]
        if name not in kb.variables and not parent.parents:
            assert node.table is not None and parent.table is not None
            node.table = np.tensordot(parent.table, node.table, (0, node.parents.index(name)))
            node.parents = tuple(other for other in node.parents if other != name)
            del network.nodes[name]


def _add_utilities(network: Network, utilities: Sequence[Utility]) -> None:
    """Adds one utility node for each set of variables that utilities read."""
    groups: dict[frozenset[str], list[Utility]] = {}
    for utility in utilities:
        groups.setdefault(frozenset(variables_in(utility.when)), []).append(utility)
    for group, name in zip(groups.values(), unused_names("utility", network.nodes), strict=False):
        node = NetworkNode(name, kind=NodeKind.UTILITY, defined=group[0].location)
        network.nodes[name] = node
        node.parents = variables_in(group[0].when)
        shape = network.reserve(node)
        values = grid(node.parents, shape)
        node.table = np.zeros(shape)
        for utility in group:
            node.table += np.where(holds(utility.when, values), utility.amount, 0.0)
