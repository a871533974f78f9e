"""What an edit did to a rule base, in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields

from dubio.model.overrides import without_flags
from dubio.model.rulebase import RuleBase
from dubio.model.tables import DenseTable, RowTable
from dubio.model.variables import YES, Variable
from dubio.support.wording import listing

_SETTINGS = ("cf_threshold", "horizon", "broken", "lead", "reasoners", "given", "otherwise", "calibration")


def describe_changes(old: RuleBase, new: RuleBase) -> list[str]:
    """A line for each difference. Layout, comments, cases and the numbering of rules do not count."""
    settings = [key for key in _SETTINGS if getattr(old, key) != getattr(new, key)]
    if [(u.when, u.amount) for u in old.utilities] != [(u.when, u.amount) for u in new.utilities]:
        settings.append("utilities")
    old, new = without_flags(old), without_flags(new)
    return [*_variables(old, new), *_rules(old, new), *(f"Changed: {key}" for key in settings)]


def _variables(old: RuleBase, new: RuleBase) -> Iterator[str]:
    yield from (f"Variable removed: {name}" for name in old.variables if name not in new.variables)
    for name, variable in new.variables.items():
        if name not in old.variables:
            yield f"Variable added: {name}"
            continue
        before, after = _content(old.variables[name]), _content(variable)
        if differing := [key for key in after if before[key] != after[key]]:
            was = old.variables[name]
            if "prior" in differing and was.yes_no and variable.yes_no and was.prior and variable.prior:
                differing[differing.index("prior")] = f"prior {was.prior[YES]:g} to {variable.prior[YES]:g}"
            yield f"Variable changed: {name} ({listing(differing)})"


def _content(variable: Variable) -> dict[str, object]:
    """The variable's fields, in forms that `==` compares, without its place in the file."""
    content = {field.name: getattr(variable, field.name) for field in fields(variable) if field.name != "location"}
    match variable.table:
        case RowTable(rows):
            content["table"] = [(row.when, row.p) for row in rows]
        case DenseTable(parents, p):
            content["table"] = parents, p.tobytes()
    return content


def _rules(old: RuleBase, new: RuleBase) -> Iterator[str]:
    before, after = (Counter((r.claim, r.only_for, f"{r.strength:g}") for r in kb.rules) for kb in (old, new))
    gone: dict[tuple[str, frozenset[str] | None], list[str]] = {}
    for claim, only_for, strength in before - after:
        gone.setdefault((claim, only_for), []).append(strength)
    added = []
    for claim, only_for, strength in after - before:
        if was := gone.get((claim, only_for)):
            yield f"Strength changed: {claim} ({was.pop(0)} to {strength})"
        else:
            added.append(f"Rule added: {claim} ({strength})")
    yield from (f"Rule removed: {claim} ({strength})" for (claim, _), left in gone.items() for strength in left)
    yield from added
