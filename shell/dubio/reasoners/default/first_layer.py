"""The first layer of a theory: variables whose defaults read only what the facts and answers settle.

Such a variable is in no fact or assumption. Each of its defaults either cannot apply, or has come to say  : w / w. So
it is a root of one variable, whose extensions depend only on the set of those consequents. The properties in a
hierarchy of classes are of this kind, and so are the hypotheses that rules conclude straight from answers.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import and_, or_

from dubio.reasoners.default.bitsets import bits, minimal_sets, positions
from dubio.reasoners.default.clauses import Domains, Lit, negate
from dubio.reasoners.default.reiter import Default
from dubio.reasoners.default.roots import MOST_SELECTED, Selector


def variables_read(defaults: Iterable[Default], domains: Sequence[int]) -> dict[int, set[int]]:
    """For each variable that defaults conclude, all that they read apart from denying their own consequents.

    A variable counts as reading itself if it cannot be in the first layer, whatever else it reads.
    """
    read: dict[int, set[int]] = {}
    for default in defaults:
        concluded = default.consequent[0]
        own = read.setdefault(concluded, set())
        if concluded in own:
            continue
        denial = negate(default.consequent, domains)
        exception, *others = default.exceptions
        if others or domains[concluded].bit_length() > MOST_SELECTED:
            own.add(concluded)
        for clause in exception:
            if denial not in clause or len(clause) > 2:
                own.add(concluded)
            own.update([lit[0] for lit in clause if lit != denial])
        own.update([variable for clause in default.prerequisite for variable, _ in clause])
    return read


def solve_first_layer(consequents: Iterable[Lit], domains: Domains) -> list[Selector]:
    """Narrows the domains by these consequents of unblocked defaults. Returns a selector wherever they conflict."""
    by_variable: dict[int, set[int]] = {}
    for variable, mask in consequents:
        by_variable.setdefault(variable, set()).add(mask)
    selectors = []
    for variable, masks in by_variable.items():
        left = _extensions(domains[variable], frozenset(masks))
        domains[variable] = reduce(or_, left)
        if len(left) > 1:
            selectors.append(Selector(~variable, (1 << len(left)) - 1, {variable: left}))
    return selectors


@lru_cache(maxsize=1_024)
def _extensions(domain: int, consequents: frozenset[int]) -> Sequence[int]:
    """The values that each maximal consistent set of the consequents leaves."""
    masks = sorted(consequents)
    broken = (sum(1 << number for number, mask in enumerate(masks) if not mask & value) for value in bits(domain))
    everything = (1 << len(masks)) - 1
    kept = ([masks[number] for number in positions(everything ^ dropped)] for dropped in minimal_sets(broken))
    return sorted(reduce(and_, each, domain) for each in kept)
