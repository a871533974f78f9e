"""Adding a case to a rule file, or changing its numbers, without rewriting the rest. Each edit is read back."""

from collections.abc import Iterator, Sequence
from math import isclose
from typing import NamedTuple

from dubio.formats.files import refuse
from dubio.formats.rules.emitter import flow_text
from dubio.formats.rules.nodes import YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.reader import NO_FILE, parse
from dubio.formats.rules.writer import RuleFileWriter, written_distribution
from dubio.formats.rules.yaml_editor import YamlEditor
from dubio.model.calibration import Calibration
from dubio.model.cases import Case
from dubio.model.errors import Diagnostic, InputError, Location
from dubio.model.rulebase import RuleBase
from dubio.model.tables import RowTable
from dubio.model.tick_lists import tick_list_value
from dubio.model.variables import YES


def add_case(text: str, kb: RuleBase, case: Case) -> str:
    """The text of a rule file with one more case at the end of its `cases`. `kb` is what the text reads as."""
    editor = _editor(text, kb)
    data = RuleFileWriter(kb).case(case)
    cases = editor.root.get("cases")
    if isinstance(cases, YamlList) and (cases.items or editor.root.flow):
        editor.append(cases, [data])
    else:
        editor.put(editor.root, "cases", [data])
    edited = editor.edited_text()
    read_back = _read_back(edited, editor.file).cases
    own_cases = [found for found in read_back if found.location and found.location.file == editor.file]
    if len(read_back) != len(kb.cases) + 1 or own_cases[-1].answers != dict(case.answers):
        message = f"a case cannot be added to it safely; add this by hand:\n  - {flow_text(data)}"
        raise refuse(editor.file, message, "edit")
    return edited


class _ParameterId(NamedTuple):
    """Which strength or distribution of a base is meant."""

    key: str  # as the rule language calls it: "strength", "prior", "initial" or, in a table's row, "p"
    variable: str
    position: int  # of the rule in the base, or of the row in its table; else 0


class _Parameter(NamedTuple):
    """The numbers of one strength or distribution, and the place of the rule, variable or row that has them."""

    numbers: Sequence[float]
    location: Location | None


def set_numbers(text: str, kb: RuleBase, refitted: RuleBase) -> str:
    """The text of a rule file with the priors, strengths, rows' probabilities and calibration of `refitted`.

    `kb` is what the text reads as, and `refitted` may differ from it in nothing but those numbers.
    """
    editor = _editor(text, kb)
    nodes = dict(_nodes_by_location(editor.root))
    old = dict(_parameters(kb))
    new = dict(_parameters(refitted))
    if old.keys() != new.keys():
        raise refuse(editor.file, "more than its numbers would change; write the new base to a file of its own", "edit")
    for parameter in sorted(new):
        location = old[parameter].location
        numbers = new[parameter].numbers
        if _same(old[parameter].numbers, numbers):
            continue
        if location is None or location not in nodes:
            raise _cannot_change(location, "stands in an included file")
        if parameter.key == "strength":
            flipped = kb.rules[parameter.position].conclusion != refitted.rules[parameter.position].conclusion
            _set_strength(editor, nodes[location], abs(numbers[0]), flipped)
        elif numbers:
            _set_distribution(editor, nodes[location], parameter, numbers, refitted)
        else:
            raise _cannot_change(location, "would have to be removed")
    if refitted.calibration != kb.calibration:
        _set_calibration(editor, refitted.calibration)
    edited = editor.edited_text()
    for parameter, found in _parameters(_read_back(edited, editor.file)):
        if not _same(found.numbers, new[parameter].numbers):
            reason = "is shared, through placeholders or an alias, by some that now differ"
            raise _cannot_change(old[parameter].location or found.location, reason)
    return edited


def _editor(text: str, kb: RuleBase) -> YamlEditor:
    return YamlEditor(text, kb.files[0] if kb.files else NO_FILE)


def _read_back(edited: str, file: str) -> RuleBase:
    try:
        return parse(edited, file)
    except InputError as error:
        reason = error.diagnostics[0].message
        raise refuse(file, f"cannot be changed safely ({reason}); make the change by hand", "edit") from None


def _parameters(kb: RuleBase) -> Iterator[tuple[_ParameterId, _Parameter]]:
    """Every distribution and strength of a base. A strength is negative where its conclusion is negated."""
    for name, variable in kb.variables.items():
        if isinstance(variable.table, RowTable):
            for position, row in enumerate(variable.table.rows):
                yield _ParameterId("p", name, position), _Parameter(row.p, row.location)
        else:
            key = "initial" if variable.previous else "prior"
            yield _ParameterId(key, name, 0), _Parameter(variable.prior or (), variable.location)
    for position, rule in enumerate(kb.rules):
        strength = -rule.strength if rule.conclusion.negated else rule.strength
        yield _ParameterId("strength", rule.conclusion.variable, position), _Parameter([strength], rule.location)


def _nodes_by_location(root: YamlMapping) -> Iterator[tuple[Location, YamlNode]]:
    """The node that holds the numbers of each variable, row and rule, by the location that the reader gives those."""
    variables = root.get("variables")
    if isinstance(variables, YamlMapping):
        for key, declaration in variables.pairs.values():
            yield key.location, declaration
            table = declaration.get("table") if isinstance(declaration, YamlMapping) else None
            if isinstance(table, YamlList):
                yield from ((row.location, row) for row in table.items)
    rules = root.get("rules")
    if isinstance(rules, YamlList):
        for rule in rules.items:
            yield rule.location, rule
            heads = (rule.get("then") or rule.get("causes")) if isinstance(rule, YamlMapping) else None
            if isinstance(heads, YamlMapping):
                yield from ((head.location, strength) for head, strength in heads.pairs.values())


def _set_strength(editor: YamlEditor, node: YamlNode, magnitude: float, flipped: bool) -> None:
    """Sets the strength of a rule's entry, or one in a mapping of strengths, where `node` is the number itself.

    The conclusion stays as it is written, and so does the sign unless the rule has `flipped` to the opposite.
    """
    old = node.get("strength") if isinstance(node, YamlMapping) else node
    negative = isinstance(old, YamlScalar) and old.text.startswith(("-", "−"))
    if flipped:
        negative = not negative
    strength = float(-magnitude if negative else magnitude)
    if isinstance(node, YamlMapping):
        editor.put(node, "strength", strength)
    else:
        editor.replace(node, strength)


def _set_distribution(
    editor: YamlEditor, node: YamlNode, parameter: _ParameterId, p: Sequence[float], refitted: RuleBase
) -> None:
    """Sets the distribution in a variable's entry or in a row. The lines of a tick-list share one mapping of priors."""
    variable = refitted.variables[parameter.variable]
    if variable.group and isinstance(node, YamlMapping) and "multiple" in node.pairs:
        priors = {
            tick_list_value(variable.group, line.name): line.prior[YES]
            for line in refitted.variables.values()
            if line.group == variable.group and line.prior
        }
        editor.put(node, parameter.key, priors)
    else:
        editor.put(node, parameter.key, written_distribution(variable, p))


def _set_calibration(editor: YamlEditor, calibration: Calibration | None) -> None:
    """Sets the file's calibration. A power of 1 stands for none, and overrules that of an included file."""
    powers = calibration.written if calibration else 1
    if old := editor.root.get("calibration"):
        editor.replace(old, powers)
    else:
        editor.put(editor.root, "calibration", powers)


def _same(first: Sequence[float], second: Sequence[float]) -> bool:
    return len(first) == len(second) and all(isclose(a, b, abs_tol=1e-14) for a, b in zip(first, second, strict=True))


def _cannot_change(location: Location | None, reason: str) -> InputError:
    message = f"this number cannot be changed in place, since it {reason}; write the new base to a file of its own"
    return InputError(Diagnostic(message, location, "edit"))
