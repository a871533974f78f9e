"""Reiter's default logic, with ATMS explanations.

`reiter.py` holds the formalism: read it first. A verdict then passes through these files, in this order:

    reasoner      the reasoner protocol
    incremental   redoes only the components whose answers changed
    components    one connected component of the rule base, with its answers
    abnormality   the faults that are presumed absent, and the findings that need a cause
    translate     rules and answers as facts, assumptions and defaults
    indexed       indexes them once, so that answers are quick to propagate
    roots         solves first the faults and findings that other defaults only read
    first_layer   solves the variables whose defaults read only the answers
    simplify      propagates the facts, and applies the defaults that nothing can oppose
    subtheories   splits what is left into independent subtheories
    queries       asks each subtheory its share of a formula
    solvers/      find a subtheory's extensions

Where one many-valued hypothesis causes all of a component's findings, `tally/` takes the place of the last eight.
"""

from dubio.reasoners.default.reasoner import DefaultLogic, GivenUp
from dubio.reasoners.default.translate import OriginKind

__all__ = ["DefaultLogic", "GivenUp", "OriginKind"]
