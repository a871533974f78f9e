"""Reading the `overrides` of rules: which ground rules each one names, and the errors in that."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.sets import Binding
from dubio.model.conditions import literals
from dubio.model.errors import suggest
from dubio.model.overrides import Priorities
from dubio.model.rules import Rule
from dubio.support.graphs import cycles, strong_components

MOST_PAIRS = 200_000  # of a ground rule and one that overrides it
# What overrides a `causes` rule is written out in its exception, which must stay within these.
MOST_DEPTH = 12
MOST_TESTS = 1_000_000  # in the whole base


@dataclass(slots=True)
class GroundEntry:
    """An entry of the file that overrides or is overridden, with its rules for each binding of its placeholders."""

    id: str
    node: YamlNode
    overrides: Sequence[YamlScalar]
    bindings: dict[str, Binding] = field(default_factory=dict)  # by label
    rules: dict[str, list[Rule]] = field(default_factory=dict)  # likewise

    def add(self, rule: Rule, binding: Binding) -> None:
        label = f"{self.id}({', '.join(binding.values())})" if binding else self.id
        while self.bindings.setdefault(label, binding) != binding:  # two conclusions may bind different placeholders
            label += "'"
        self.rules.setdefault(label, []).append(rule)


def named_in_overrides(entries: Sequence[tuple[str, YamlNode]]) -> set[str]:
    """The ids of the entries that have `overrides`, and those that they name. Errors are left for the reader."""
    ids = set()
    for rule_id, entry in entries:
        if isinstance(entry, YamlMapping) and (node := entry.get("overrides")) is not None:
            ids.add(rule_id)
            items = node.items if isinstance(node, YamlList) else [node]
            ids.update(item.text for item in items if isinstance(item, YamlScalar))
    return ids


def read_priorities(
    entries: Mapping[str, GroundEntry],
    all_entries: Mapping[str, YamlNode],
    several_files: bool,
    taken: Container[str],
    errors: ErrorLog,
) -> Priorities | None:
    """The compiled priorities, or None if they are in error. `taken` has the names of the variables."""
    failures = errors.failures
    overridden: dict[str, dict[str, YamlScalar]] = {}  # by an entry's id: the ids that it names, and where
    for entry in entries.values():
        known = (name for name in entry.overrides if _is_known(name, all_entries, several_files, errors))
        overridden[entry.id] = {name.text: name for name in known}
    for circle in cycles(overridden):
        path = " overrides ".join([*circle, circle[0]])
        errors.add(overridden[circle[-1]][circle[0]], f"this makes a circle: {path}; remove one of these", "overrides")
    if errors.failures > failures:
        return None

    overriders: dict[str, list[str]] = {}
    pairs = 0
    for entry in entries.values():
        for name, node in overridden[entry.id].items():
            for upper, lower in _pairs(entry, entries[name]):
                overriders.setdefault(lower, []).append(upper)
                pairs += 1
                if pairs > MOST_PAIRS:
                    message = f"over {MOST_PAIRS:,} pairs of rules override each other; let the two share a placeholder"
                    raise node.error(message, "limit")
    groups = {label: rules for entry in entries.values() for label, rules in entry.rules.items()}
    nodes = {label: entry.node for entry in entries.values() for label in entry.rules}
    _check_causes(groups, overriders, nodes)
    return Priorities(groups, overriders, taken)


def _is_known(name: YamlScalar, entries: Mapping[str, YamlNode], several_files: bool, errors: ErrorLog) -> bool:
    """Whether an id names a rule, and will go on naming the same one. If not, that is logged."""
    entry = entries.get(name.text)
    if entry is None:
        hint = suggest(name.text, entries) or "; give the rule an 'id', and name that"
        errors.add(name, f"there is no rule '{name.text}'{hint}", "overrides")
        return False
    if several_files and isinstance(entry, YamlMapping) and "id" not in entry.pairs:
        message = f"'{name.text}' counts through all the included files; give the rule an 'id', and name that"
        errors.add(name, message, "overrides")
        return False
    return True


def _pairs(upper: GroundEntry, lower: GroundEntry) -> Iterator[tuple[str, str]]:
    """The labels of the two entries whose bindings agree on each placeholder that both have."""
    for upper_keys, upper_labels in _by_placeholders(upper).items():
        for lower_keys, lower_labels in _by_placeholders(lower).items():
            shared = [key for key in upper_keys if key in lower_keys]
            by_members: dict[tuple[str, ...], list[str]] = {}
            for label in upper_labels:
                by_members.setdefault(tuple(upper.bindings[label][key] for key in shared), []).append(label)
            for label in lower_labels:
                for other in by_members.get(tuple(lower.bindings[label][key] for key in shared), ()):
                    yield other, label


def _by_placeholders(entry: GroundEntry) -> dict[tuple[str, ...], list[str]]:
    labels: dict[tuple[str, ...], list[str]] = {}
    for label, binding in entry.bindings.items():
        labels.setdefault(tuple(binding), []).append(label)
    return labels


def _check_causes(
    groups: Mapping[str, Sequence[Rule]], overriders: Mapping[str, Sequence[str]], nodes: Mapping[str, YamlNode]
) -> None:
    """Refuses a `causes` rule whose overriders cannot be written out in one exception for all its reasoners."""
    depths: dict[str, int] = {}
    sizes: dict[str, int] = {}  # in tests
    readers: dict[str, set[frozenset[str] | None]] = {}  # the `for` of each rule, and of all that are above it
    total = 0
    for (label,) in strong_components(overriders):
        rule, above = groups[label][0], overriders.get(label, ())
        depths[label] = max((depths[other] + 1 for other in above), default=0)
        sizes[label] = min(len(list(literals(rule.body))) + 1 + sum(sizes[other] for other in above), MOST_TESTS + 1)
        readers[label] = {rule.only_for}.union(*(readers[other] for other in above))
        if not rule.causal:
            continue
        if not readers[label] <= {None, rule.only_for}:
            message = "a rule that is 'for' other reasoners overrides this 'causes' rule; give both the same 'for'"
            raise nodes[label].error(message, "overrides")
        total += sizes[label] * len(groups[label])
        if depths[label] > MOST_DEPTH or total > MOST_TESTS:
            limits = f"{MOST_DEPTH} deep, with {MOST_TESTS:,} tests in all"
            raise nodes[label].error(f"the rules that override 'causes' rules may be {limits}; use 'unless'", "limit")
