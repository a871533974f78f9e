"""What `dubio convert` says: the size of the base, and what the other format could not hold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dubio.formats.loading import RULE_SUFFIXES
from dubio.formats.networks.network import Network, NodeKind
from dubio.model.overrides import without_flags
from dubio.model.rulebase import RuleBase
from dubio.support.wording import plural


def conversion_summary(kb: RuleBase) -> str:
    kb = without_flags(kb)
    hypotheses = plural(len(kb.hypotheses), "hypothesis", "hypotheses")
    return f"{plural(len(kb.variables), 'variable')}, with {hypotheses} and {plural(len(kb.questions), 'question')}."


def chaining_notes(added_variables: int) -> Iterator[str]:
    """A note on the variables that a network has beyond its base's, if there are any."""
    if added_variables:
        yield f"Added {plural(added_variables, 'variable')} to keep the tables small; no posterior changes."


def parent_order_notes(network: Network) -> Iterator[str]:
    """A note on pyAgrum, if it would misread this network's XDSL: it takes a table's parents in reverse."""
    if any(len(node.parents) > 1 for node in network.nodes_of_kind(NodeKind.CHANCE)):
        yield "The tables are in GeNIe's order, which pyAgrum 3.3 misreads; for pyAgrum, write a .bif."


def loss_notes(lost: Sequence[str]) -> Iterator[str]:
    """A note that names these losses, if there are any."""
    if lost:
        yield f"Not carried over: {'; '.join(lost)}."


def lost_in_rule_file(kb: RuleBase) -> list[str]:
    """What a base loses by being written out afresh as rules: nothing, unless it came from a rule file."""
    if any(Path(file).suffix.lower() in RULE_SUFFIXES for file in kb.files):
        return ["comments and layout. Includes and placeholders are written out"]
    return []


def lost_in_network(kb: RuleBase) -> list[str]:
    """The features of this base that no network format holds."""
    variables = kb.variables.values()
    features = {
        "the rules themselves (their probabilities are in the tables)": kb.rules,
        "overrides and assuming (their probabilities are in the tables)": any(r.parts_of_unless for r in kb.rules),
        "rules that are not for bayes": any(
            "bayes" not in rule.only_for for rule in kb.rules if rule.only_for is not None
        ),
        "is_a (its probabilities are in the tables)": kb.hierarchy,
        "synonyms": any(v.synonyms for v in variables),
        "match phrases": kb.has_phrases,
        "numeric ranges (their bands are states)": any(v.range for v in variables),
        "change over time (each previous value is a variable of its own)": kb.temporal,
        "ask_if": any(v.ask_if is not None for v in variables),
        "advice": any(v.advice for v in variables),
        "sources": any(v.source for v in variables),
        "repairs": any(v.repairs for v in variables),
        "tick-lists": any(v.group for v in variables),
        "calibration (the tables give the probabilities without it)": kb.calibration,
        "lead": kb.lead,
        "reasoners": kb.reasoners,
        "given": kb.given,
        "otherwise": kb.otherwise,
        "cases": kb.cases,
        "the lesson": kb.lesson,
    }
    return [feature for feature, present in features.items() if present]


def lost_in_bif(kb: RuleBase, network: Network) -> list[str]:
    """The features of a base and its network that XDSL holds and BIF does not."""
    nodes = network.nodes.values()
    kinds = {node.kind for node in nodes}
    features = {
        "decisions (each is an even chance, though XDSL keeps them)": NodeKind.DECISION in kinds,
        "utilities": NodeKind.UTILITY in kinds,
        "costs": any(node.cost is not None for node in nodes),
        "help and values' labels": network.description or any(node.help or node.state_labels for node in nodes),
        "the marks of hypothesis and question": any(node.target or node.observed for node in nodes),
        "the marks of faults": any(variable.faults for variable in kb.variables.values()),
    }
    return [feature for feature, present in features.items() if present]
