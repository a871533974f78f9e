"""How much work a junction-tree engine takes on, and how it estimates that work."""

from dataclasses import dataclass

from dubio.reasoners.probability.arrays import LEAST_SAFE_TOTAL
from dubio.reasoners.probability.factorise import USUAL_CHAINS, ChainPolicy


@dataclass(frozen=True, slots=True)
class TreeSettings:
    """All seconds here are estimates from fixed formulas, never from a clock, so every machine chooses alike."""

    belief_seconds: float = 0.5  # the most for a query of marginals or pairs
    ranking_seconds: float = 0.1  # less for bits, as sampled bits choose nearly as good a question
    most_cells: float = 3e7  # that a query may hold at once
    most_extra_arrows: float = 2000  # of a component for which one whole tree is tried
    least_plain_total: float = LEAST_SAFE_TOTAL  # for less likely evidence, the messages are logarithms
    chains: ChainPolicy = USUAL_CHAINS

    # The seconds that it takes to do each thing, fitted to a tree's first query on networks of many kinds.
    build_variable: float = 1.5e-4  # before its factors, and so the number of its leaves, are known
    build_leaf: float = 5e-5
    visit_leaf: float = 6e-5  # the interpreter's share of sending the messages
    make_entry: float = 5e-8  # of a factor's table
    fill_cell: float = 5e-9  # of a message
    multiply: float = 2e-10
