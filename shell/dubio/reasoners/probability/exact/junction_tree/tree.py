"""Shenoy and Shafer's propagation on a binary join tree. Messages are sent on demand, and kept while they hold.

The factors sit at the leaves. The message along an edge is the product of the two messages that enter its near end,
summed down to the variables that the two sides of the edge share. A variable's marginal is read at its own leaf.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import Indices
from dubio.reasoners.probability.engine import Evidence, TooLarge, ZeroProbability
from dubio.reasoners.probability.exact.allocation import keep_freed_memory
from dubio.reasoners.probability.exact.junction_tree.leaves import BundleLeaf, FamilyLeaf, make_leaves
from dubio.reasoners.probability.exact.junction_tree.messages import (
    LOGARITHMS,
    PLAIN,
    POSSIBILITIES,
    Contraction,
    PivotWidths,
    Semiring,
    TreeMessage,
)
from dubio.reasoners.probability.exact.junction_tree.ordering import TreeShape, binary_tree
from dubio.reasoners.probability.exact.junction_tree.settings import TreeSettings
from dubio.reasoners.probability.factorise import LazyFactor, variable_sizes

_MEMBER_VALUE = "\0member"  # a variable that ranges over all the values of all the members of a bundle
_NO_PIVOTS: PivotWidths = {}
_CELLS_PER_MESSAGE_CELL = 4  # a message goes each way, and is rearranged on its way into a product
_CLIQUE_OVER_MESSAGE = 4  # a clique is never held whole, so it may have this many times the cells that fit
_MOST_ORDERS = 8
_MOST_SEARCH_GAIN = 4  # the factor by which further orders may be hoped to beat the first
_MOST_KEPT_INDICES = 2**18  # of a contraction. Larger ones would take three times the memory of the messages


class JunctionTree:
    """Holds one set of evidence at a time. Making one raises `TooLarge`, and allocates no table.

    Edges are directed and numbered: edge n leads up from node n, and edge n + the number of nodes leads down to it.
    """

    def __init__(self, factors: Sequence[LazyFactor], settings: TreeSettings, queries: int = 1) -> None:
        """The more `queries` are expected, the longer it looks for a good order."""
        self.settings = settings
        self.leaves = make_leaves(factors)
        self.leaf_of = {name: node for node, leaf in enumerate(self.leaves) for name in leaf.variables}
        self._sizes = variable_sizes(factors)
        self._shape = self._best_shape(queries)
        self._node_count = len(self._shape.scopes)
        self._link_nodes()
        keep_freed_memory()

        self._table_cells = sum(factor.cells for factor in factors)
        self._message_cells = sum(self._shape.cells)
        self._cells_with = dict.fromkeys(self._sizes, 0)  # in the messages that have each variable in their scope
        for scope, cells in zip(self._shape.scopes, self._shape.cells, strict=True):
            for name in scope:
                self._cells_with[name] += cells
        self._held_cells = self.cells()

        self._contractions: dict[int, Contraction] = {}  # by edge
        self._readers: dict[int, tuple[Contraction, Contraction]] = {}  # by leaf
        self._column_orders: dict[tuple[str, ...], Indices] = {}
        self._semiring = PLAIN
        self._widths = _NO_PIVOTS
        self._messages: dict[int, TreeMessage] = {}  # by edge, with no pivots
        self._pivot_messages: dict[int, TreeMessage] = {}  # by edge, with the pivots of `_widths`
        self._evidence: Evidence = {}
        self._total = math.nan  # the root's message, in the semiring's numbers; NaN while the tree holds no messages
        self._log_evidence: float | None = None

    def cells(self, pivots: Iterable[str] = ()) -> int:
        """About how many numbers a query with these pivots holds."""
        columns = sum([(self._sizes[name] - 1) * (self._message_cells - self._cells_with[name]) for name in pivots])
        return self._table_cells + _CELLS_PER_MESSAGE_CELL * self._message_cells + columns

    def seconds(self, cells: int) -> float:
        """The estimated time of a query that holds so many cells."""
        settings = self.settings
        overhead = settings.visit_leaf * len(self.leaves) + settings.make_entry * self._table_cells
        return overhead + cells * (settings.fill_cell + settings.multiply * self._shape.work / self._message_cells)

    @property
    def held_cells(self) -> int:
        """The cells that the tree keeps for its next query."""
        return 0 if math.isnan(self._total) else self._held_cells

    def enter(self, evidence: Evidence) -> float:
        """Replaces the evidence, and returns the logarithm of its probability. Raises `ZeroProbability`."""
        if evidence is not self._evidence:
            self._observe(evidence)
        if self._log_evidence is None:
            log_scale = sum([leaf.log_scale for leaf in self.leaves])
            self._log_evidence = log_scale + self._log_total()
        if self._log_evidence == -math.inf:
            raise ZeroProbability
        return self._log_evidence

    def read(self, targets: Sequence[str], widths: PivotWidths = _NO_PIVOTS) -> Array:
        """A row for each value of each target: its probability, and then its joint probability with pivots' values.

        The pivots' columns mean nothing for a target that is itself that pivot.
        """
        if widths and list(widths.items()) != list(self._widths.items()):
            self._widths = widths
            self._pivot_messages = {}
            self._column_orders = {}
            self._held_cells = self.cells(widths)
        blocks = {node: self._read_leaf(node, widths) for node in {self.leaf_of[name] for name in targets}}
        rows = []
        for name in targets:
            node = self.leaf_of[name]
            leaf = self.leaves[node]
            rows.append(blocks[node][leaf.columns[name]] if isinstance(leaf, BundleLeaf) else blocks[node])
        joint = np.concatenate(rows)
        return joint / self._total if self._semiring is PLAIN else np.exp(joint - self._total)

    def release(self) -> None:
        """Frees the messages and their plans, which the next query makes again."""
        self._contractions = {}
        self._readers = {}
        self._messages = {}
        self._pivot_messages = {}
        self._total = math.nan
        self._log_evidence = None

    def _best_shape(self, queries: int) -> TreeShape:
        """The cheapest tree from several orders. More are tried only while the arithmetic outweighs the search."""
        settings = self.settings

        def arithmetic_seconds(shape: TreeShape) -> float:
            return _CELLS_PER_MESSAGE_CELL * (settings.fill_cell * sum(shape.cells) + settings.multiply * shape.work)

        scopes = [leaf.scope for leaf in self.leaves]
        most = _CLIQUE_OVER_MESSAGE * settings.most_cells
        best = binary_tree(scopes, self._sizes, most)
        if arithmetic_seconds(best) > _MOST_SEARCH_GAIN * settings.belief_seconds:
            return best
        for seed in range(1, _MOST_ORDERS):
            if queries * arithmetic_seconds(best) < 3 * seed * settings.build_leaf * len(scopes):
                break
            with suppress(TooLarge):
                best = min(best, binary_tree(scopes, self._sizes, most, seed), key=arithmetic_seconds)
        return best

    def _link_nodes(self) -> None:
        """Notes each node's parent, the two edges whose messages make each edge's, and the scopes known so far."""
        down = self._node_count
        self._parent: dict[int, int] = {}
        self._inputs: dict[int, tuple[int, int]] = {}
        for node, (left, right) in enumerate(self._shape.children, len(self.leaves)):
            self._parent[left] = self._parent[right] = node
            self._inputs[node] = left, right
            self._inputs[down + left] = down + node, right
            self._inputs[down + right] = down + node, left
        root = self._node_count - 1
        self._edge_scopes = {node: leaf.scope for node, leaf in enumerate(self.leaves)} | {down + root: ()}

    def _observe(self, evidence: Evidence) -> None:
        """Gives the leaves their new evidence, and drops the messages that depend on a leaf that has changed."""
        old = self._evidence
        self._evidence = evidence
        differing = (name for name in {*old, *evidence} if old.get(name) is not evidence.get(name))
        changed = {self.leaf_of[name] for name in differing if name in self.leaf_of}
        if not changed:
            return
        above_changes: set[int] = set()
        for node in changed:
            self.leaves[node].observe(evidence)
            while node not in above_changes:
                above_changes.add(node)
                node = self._parent.get(node, node)
        # The messages down to a single changed leaf come from where nothing changed.
        sound_down = above_changes if len(changed) == 1 else set()
        self._messages = self._still_true(self._messages, above_changes, sound_down)
        self._pivot_messages = self._still_true(self._pivot_messages, above_changes, sound_down)
        self._log_evidence = None

    def _still_true(
        self, messages: dict[int, TreeMessage], stale_up: Collection[int], sound_down: Collection[int]
    ) -> dict[int, TreeMessage]:
        """The messages up from any node but the stale ones, and those down to the sound ones."""
        down = self._node_count
        return {
            edge: message
            for edge, message in messages.items()
            if (edge not in stale_up if edge < down else edge - down in sound_down)
        }

    def _log_total(self) -> float:
        """Collects to the root: in plain numbers where they are safe, else in logarithms if the evidence can happen."""
        if self._collect(PLAIN) > self.settings.least_plain_total:
            return math.log(self._total)
        if self._collect(POSSIBILITIES) == 0:
            return -math.inf
        return self._collect(LOGARITHMS)

    def _collect(self, semiring: Semiring) -> float:
        """The root's message in this semiring, which later messages use too."""
        if semiring is not self._semiring:
            self._semiring = semiring
            self._messages = {}
            self._pivot_messages = {}
        table, _ = self._message(self._node_count - 1, _NO_PIVOTS)
        self._total = table.item()
        return self._total

    def _message(self, wanted: int, widths: PivotWidths) -> TreeMessage:
        """The message along an edge, after those that it needs. A tree may be too deep for recursion."""
        sent = self._pivot_messages if widths else self._messages
        inputs = self._inputs
        stack = [] if wanted in sent else [wanted]
        while stack:
            edge = stack[-1]
            if edge not in inputs:
                sent[stack.pop()] = self._first_message(edge, widths)
                continue
            left, right = inputs[edge]
            if left not in sent:
                stack.append(left)
            elif right not in sent:
                stack.append(right)
            else:
                sent[stack.pop()] = self._send(edge, sent[left], sent[right], widths)
        return sent[wanted]

    def _first_message(self, edge: int, widths: PivotWidths) -> TreeMessage:
        """A message that needs no others: one up from a leaf, or the 1 that goes down to the root."""
        if edge < self._node_count:
            return self.leaves[edge].message(widths, self._semiring)
        return self._semiring.from_plain(np.ones((1, 1))), ()

    def _send(self, edge: int, left: TreeMessage, right: TreeMessage, widths: PivotWidths) -> TreeMessage:
        contraction = self._contractions.get(edge) or self._plan_edge(edge)
        left_table, left_pivots = left
        right_table, right_pivots = right
        if widths and (left_pivots or right_pivots or not widths.keys().isdisjoint(contraction.summed)):
            return contraction.with_pivots(left, right, widths, self._semiring)
        return self._messages.get(edge) or (contraction.without_pivots(left_table, right_table, self._semiring), ())

    def _plan_edge(self, edge: int) -> Contraction:
        left, right = self._inputs[edge]
        kept = self._shape.scopes[edge % self._node_count]
        contraction = Contraction(self._edge_scopes[left], self._edge_scopes[right], kept, self._sizes)
        if contraction.index_cells <= _MOST_KEPT_INDICES:
            self._contractions[edge] = contraction
        self._edge_scopes[edge] = contraction.scope
        return contraction

    def _read_leaf(self, node: int, widths: PivotWidths) -> Array:
        """The rows of `read` for all the variables of one leaf, not yet divided by the total."""
        leaf = self.leaves[node]
        semiring = self._semiring
        outside = self._message(self._node_count + node, widths)
        own = self._message(node, widths)
        product, reader = self._readers.get(node) or self._plan_reading(node)
        if isinstance(leaf, BundleLeaf):  # first the parents' joint distribution, then the members' tables
            _, own_pivots = own
            if own_pivots or leaf.informative:
                outside = product.with_pivots(outside, own, widths, semiring)
            own = semiring.from_plain(leaf.tables.reshape(-1, 1)), ()
        if not widths:
            return reader.without_pivots(outside[0], own[0], semiring)
        block, pivots = reader.with_pivots(outside, own, widths, semiring)
        if pivots not in self._column_orders:
            self._column_orders[pivots] = _column_order(pivots, widths)
        return block.take(self._column_orders[pivots], 1)

    def _plan_reading(self, node: int) -> tuple[Contraction, Contraction]:
        """The contractions of the message down to a leaf: with the leaf's own, and down to the leaf's variables."""
        leaf = self.leaves[node]
        outside = self._edge_scopes[self._node_count + node]
        product = Contraction(outside, leaf.scope, leaf.scope, self._sizes)
        if isinstance(leaf, FamilyLeaf):
            reader = Contraction(outside, leaf.scope, leaf.variables, self._sizes)
        else:
            sizes = {name: self._sizes[name] for name in outside} | {_MEMBER_VALUE: leaf.tables.shape[1]}
            reader = Contraction(outside, (*leaf.scope, _MEMBER_VALUE), [_MEMBER_VALUE], sizes)
        self._readers[node] = product, reader
        return product, reader


def _column_order(arrived: Sequence[str], widths: PivotWidths) -> Indices:
    """The index that puts a message's columns in the order of `widths`. A pivot that it lacks repeats column 0."""
    starts = dict(zip(arrived, accumulate([widths[name] for name in arrived], initial=1), strict=False))
    order = [0]
    for name, width in widths.items():
        order += range(starts[name], starts[name] + width) if name in starts else [0] * width
    return np.array(order)
