"""Reading the `variables` section, in two passes, since a variable may refer to one that is declared after it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from dubio.formats.rules import keys
from dubio.formats.rules.conditions import ConditionReader
from dubio.formats.rules.distributions import read_by_value, read_distribution, read_normal, read_value
from dubio.formats.rules.fields import (
    Fields,
    as_flag,
    as_labelled_names,
    as_non_negative,
    as_passage,
    as_probability,
    as_text,
)
from dubio.formats.rules.nodes import ErrorLog, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.phrases import PhraseReader
from dubio.formats.rules.ranges import read_range
from dubio.formats.rules.repairs import RepairReader
from dubio.formats.rules.sets import UNBOUND, Binding, NamedSets
from dubio.formats.rules.symbols import SymbolTable
from dubio.formats.rules.syntax import Token, parse_name, with_arguments
from dubio.formats.rules.tables import read_table
from dubio.model.errors import Location, suggest
from dubio.model.ranges import Threshold
from dubio.model.tick_lists import tick_list_line_name
from dubio.model.variables import YES, YES_NO, Variable
from dubio.support.graphs import cycles
from dubio.support.names import fold, quote

_DOMAIN_KEYS = ("values", "multiple", "range", "step", "unit", "terms")  # these settle what values a variable has
_REFERENCE_KEYS = frozenset({"table", "ask_if", "knows", "initial", "repair", "is_a"})  # these may name other variables


class _Declaration(NamedTuple):
    """One ground instance of an entry under `variables`."""

    name: str
    written: str  # how conditions write a name with arguments; empty for any other
    binding: Binding
    key: YamlScalar
    fields: Fields


class VariableReader:
    """Fills a symbol table from the `variables` section. Call `read`, then read all conditions, then `finish`."""

    def __init__(self, sets: NamedSets, thresholds: Mapping[str, set[Threshold]], errors: ErrorLog) -> None:
        self._sets = sets
        self._thresholds = thresholds
        self._errors = errors
        self._variables: dict[str, Variable] = {}
        self._symbols = SymbolTable(self._variables, sets, self._make_previous)
        self._conditions = ConditionReader(self._symbols)
        self._repairs = RepairReader(self._conditions, errors)
        self._phrases = PhraseReader(sets, errors)
        self._with_references: dict[str, _Declaration] = {}  # by variable, for the second pass

    def read(self, entries: Iterable[tuple[YamlScalar, YamlNode]]) -> ConditionReader:
        """Declares the variables, and returns the reader of conditions on them."""
        for declaration in self._declarations(entries):
            for variable in self._read_declaration(declaration):
                if variable.name in self._variables:
                    self._report_duplicate(declaration.key, variable.name, self._variables[variable.name].location)
                self._variables[variable.name] = variable
                if not _REFERENCE_KEYS.isdisjoint(declaration.fields.nodes):
                    self._with_references[variable.name] = declaration
        for name, declaration in self._with_references.items():
            self._variables[name] = self._read_references(self._variables[name], declaration)
        self._check_hierarchy()
        return self._conditions

    def finish(self) -> dict[str, Variable]:
        """The variables in file order, and then in the same order the `previous` ones that conditions have added."""
        present = {name: variable for name, variable in self._variables.items() if not variable.previous}
        past = {variable.previous: variable for variable in self._variables.values() if variable.previous}
        if not self._errors:  # else the `previous x` may be in a condition that could not be read
            self._report_unused_initials(past)
        self._conditions.close()
        return present | {past[name].name: past[name] for name in present if name in past}

    def _report_unused_initials(self, tested_as_previous: Iterable[str]) -> None:
        """The instances of one entry share its `initial`, which is in use if any of them is tested."""
        initials = {
            name: declaration.fields.nodes["initial"]
            for name, declaration in self._with_references.items()
            if "initial" in declaration.fields
        }
        used = {initials.get(name) for name in tested_as_previous}
        for node in set(initials.values()) - used:
            self._errors.add(node, "no condition tests this variable's previous value; remove 'initial'", "conflict")

    def _declarations(self, entries: Iterable[tuple[YamlScalar, YamlNode]]) -> Iterable[_Declaration]:
        """Grounds the entries. One for `quaker(nixon)` overrides that instance of an earlier `quaker(person)`."""
        declarations: dict[str, _Declaration] = {}
        for key, node in entries:
            for declaration in self._instances(key, Fields(node, keys.VARIABLE, self._errors)):
                earlier = declarations.get(declaration.name)
                if earlier is None:
                    declarations[declaration.name] = declaration
                elif earlier.binding and not declaration.binding:
                    _inherit(declaration.fields, earlier.fields)
                    declarations[declaration.name] = earlier._replace(key=key, fields=declaration.fields)
                else:
                    self._report_duplicate(key, declaration.name, earlier.key.location)
        return declarations.values()

    def _instances(self, key: YamlScalar, fields: Fields) -> Iterator[_Declaration]:
        """A declaration for each binding of the placeholders in an entry's key."""
        parsed = parse_name(key.text)
        name = parsed.name.text if parsed else key.text
        if parsed is None or not parsed.arguments:
            if self._sets.find_set(name):
                self._errors.add(key, f"'{name}' is also the name of a set; rename one", "set")
            if not key.text:
                self._errors.add(key, "a variable needs a name; add one before the colon", "missing-value")
            yield _Declaration(name, "", UNBOUND, key, fields)
            return
        placeholders = [self._sets.placeholder(token) for token in parsed.arguments]
        if repeated := [found for found in placeholders if found and placeholders.count(found) > 1]:
            self._errors.add(key, f"'{repeated[0]}' stands twice; write {repeated[0]}' for a second one", "set")
        arguments = [
            (placeholder, "" if placeholder else self._member(key, token))
            for placeholder, token in zip(placeholders, parsed.arguments, strict=True)
        ]
        for binding in self._sets.bindings(filter(None, placeholders)):
            members = [binding[placeholder] if placeholder else member for placeholder, member in arguments]
            written = with_arguments(quote(name), [quote(member) for member in members])
            yield _Declaration(with_arguments(name, members), written, binding, key, fields)

    def _member(self, key: YamlScalar, argument: Token) -> str:
        """The member that an argument names, as its set spells it. In a file without sets, any argument will do."""
        member = self._sets.find_member(argument.text)
        if member is None and self._sets.members:
            known = [*self._sets.members, *(name for members in self._sets.members.values() for name in members)]
            hint = suggest(argument.text, known) or "; add it under 'sets'"
            self._errors.add(key, f"'{argument.text}' is neither a set nor a member of one{hint}", "set")
        return member or argument.text

    def _report_duplicate(self, key: YamlScalar, name: str, first: Location | None) -> None:
        self._errors.add(key, f"'{name}' is already declared at {first}; keep one", "duplicate-variable")

    def _read_declaration(self, declaration: _Declaration) -> Iterable[Variable]:
        """The first pass: the variable, or a tick-list's lines, without what refers to other variables."""
        fields = declaration.fields
        domain = self._read_domain(declaration.name, fields)
        declared = partial(
            Variable, declaration.name, written=declaration.written, location=declaration.key.location, **domain
        )
        variable = declared()
        if not domain and fields.may_have_misspelt("values", "range"):
            self._symbols.misdeclared.add(variable.name)
        if "table" in fields:
            fields.forbid(["prior"], "has no effect beside a table; remove one of them")
        attributes = self._read_attributes(variable, fields, declaration.binding)
        if attributes["decision"]:
            fields.forbid(["table", "match"], "cannot settle a decision, which is chosen; remove it")
        else:
            fields.forbid(["knows"], "belongs to a decision; add 'decision: true'")
        if fields.get("multiple", as_flag):
            return self._tick_list_lines(declared(**attributes), fields, declaration.binding)
        if not variable.yes_no:
            fields.forbid(["group"], "is for yes/no variables; remove it")
        if variable.name not in self._symbols.misdeclared:
            attributes["prior"] = fields.get("prior", read_distribution, variable, self._errors)
            attributes["match"] = fields.get("match", self._phrases.read, variable, declaration.binding) or ()
        group = self._sets.fill_in(fields.text("group"), declaration.binding)
        return [declared(group=group or None, **attributes)]

    def _read_attributes(self, variable: Variable, fields: Fields, binding: Binding) -> dict[str, Any]:
        """The keys that any variable or tick-list may have, by the names of `Variable`'s fields."""
        question = fields.get("ask", as_text)
        return {
            "hypothesis": bool(fields.get("hypothesis", as_flag)),
            "decision": bool(fields.get("decision", as_flag)),
            "label": self._sets.fill_in(fields.text("label"), binding),
            "synonyms": tuple(self._sets.fill_in(word, binding) for word in fields.each("synonyms", as_text)),
            "help": self._sets.fill_in(fields.get("help", as_passage) or "", binding),
            "source": self._sets.fill_in(fields.text("source"), binding),
            "ask": None if question is None else self._sets.fill_in(question, binding),
            "cost": fields.get("cost", as_non_negative),
            "advice": fields.get("advice", self._read_advice, variable, binding) or "",
            "repairs": fields.get("repair", self._repairs.read, variable, binding) or (),
            "faults": self._read_faults(variable, fields),
        }

    def _read_faults(self, variable: Variable, fields: Fields) -> tuple[int, ...]:
        if variable.name in self._symbols.misdeclared:
            return ()
        return tuple(sorted(set(fields.each("fault", read_value, variable))))

    def _read_domain(self, name: str, fields: Fields) -> dict[str, Any]:
        """The range or the values, by the names of `Variable`'s fields. Empty if there is neither, or they are bad."""
        if fields.nodes.keys().isdisjoint(_DOMAIN_KEYS):
            return {}
        if "range" in fields:
            fields.forbid(["values", "multiple"], "does not go with 'range'; keep one")
            domain = self._range_domain(name, fields)
        else:
            fields.forbid(["step", "unit", "terms"], "belongs to a number; add a 'range'")
            if "values" not in fields:
                if fields.get("multiple", as_flag):
                    fields.forbid(["multiple"], "needs 'values'; add them")
                return {}
            domain = self._listed_domain(fields)
        if not domain:
            self._symbols.misdeclared.add(name)
            fields.nodes.pop("table", None)  # its rows cannot be checked without the values
        return domain

    def _range_domain(self, name: str, fields: Fields) -> dict[str, Any]:
        """Numbers that share a name before the bracket are all cut at the same thresholds."""
        stem = name.partition("(")[0]
        thresholds = self._thresholds.get(fold(stem), set()) | self._thresholds.get(fold(name), set())
        numbers = fields.get("range", read_range, fields, thresholds)
        if numbers is None:
            return {}
        numbers = replace(numbers, normal=fields.get("prior", read_normal, self._errors))
        return {"values": numbers.band_names(), "range": numbers}

    def _listed_domain(self, fields: Fields) -> dict[str, Any]:
        """Yes and no, in any letter case and order, make a yes/no variable."""
        values = fields.get("values", self._read_values)
        if not values:
            return {}
        labels = {value: label for value, label in values.items() if label}
        if len(values) == 2 and sorted(map(fold, values)) == sorted(YES_NO):
            labels = {fold(value): label for value, label in labels.items()}
            return {"value_labels": labels, "spelling": () if tuple(values) == YES_NO else tuple(values)}
        return {"values": tuple(values), "value_labels": labels}

    def _read_values(self, node: YamlNode) -> dict[str, str]:
        """Values with their labels, from a list, a mapping or the name of a set."""
        if isinstance(node, YamlScalar) and node.text:
            name = self._sets.find_set(node.text)
            if name is None:
                hint = suggest(node.text, self._sets.members) or "; list the values in brackets, like [low, high]"
                raise node.error(f"there is no set '{node.text}'{hint}", "set")
            return self._sets.members[name]
        values = as_labelled_names(node, self._errors)
        if self._sets.members and (clash := next(filter(self._sets.find_set, values), None)):
            raise node.error(f"the value '{clash}' is also the name of a set; rename one", "set")
        return values

    def _read_advice(self, node: YamlNode, variable: Variable, binding: Binding) -> str | Mapping[str, str]:
        """One text, or a text for each of some values."""
        if not isinstance(node, YamlMapping):
            return self._sets.fill_in(as_passage(node), binding)
        texts = read_by_value(node, variable, as_passage, self._errors)
        return {variable.values[value]: self._sets.fill_in(text or "", binding) for value, text in texts.items()}

    def _tick_list_lines(self, tick_list: Variable, fields: Fields, binding: Binding) -> Iterator[Variable]:
        """The yes/no variables that `multiple: true` is short for, one for each value."""
        fields.forbid(["table", "initial", "group"], "does not go with 'multiple'; declare each line with 'group'")
        if isinstance(fields.nodes.get("prior"), YamlMapping):
            priors = fields.get("prior", read_by_value, tick_list, as_probability, self._errors) or {}
        else:
            priors = dict.fromkeys(range(len(tick_list.values)), fields.get("prior", as_probability))
        phrases = fields.get("match", self._phrases.read_by_line, tick_list, binding) or {}
        written_arguments = tick_list.written.partition("(")[2]
        for index, value in enumerate(tick_list.values):
            name = tick_list_line_name(tick_list.name, value)
            stem = name.partition("(")[0]
            prior = priors.get(index)
            yield replace(
                tick_list,
                name=name,
                written=f"{quote(stem)}({written_arguments}" if tick_list.written else "",
                values=YES_NO,
                value_labels={},
                spelling=(),
                label=tick_list.value_title(index),
                group=tick_list.name,
                prior=None if prior is None else (prior, 1 - prior),
                advice=tick_list.advice_for(index),
                repairs=self._repairs.for_line(tick_list, index),
                faults=(YES,) if index in tick_list.faults else (),
                match=phrases.get(index, ()),
            )

    def _read_references(self, variable: Variable, declaration: _Declaration) -> Variable:
        """The second pass: adds what the variable says about others."""
        fields = declaration.fields
        binding = declaration.binding
        knows: list[str] = []
        for name in fields.each("knows", self._symbols.read_name, binding):
            knows += self._symbols.tick_lists.get(name, [name])
        return replace(
            variable,
            table=fields.get("table", read_table, variable, binding, self._conditions, self._errors),
            ask_if=fields.get("ask_if", self._conditions.condition, binding),
            knows=tuple(knows),
            is_a=self._read_generals(variable, fields, binding),
            repairs=self._repairs.with_includes(variable, binding),
        )

    def _read_generals(self, variable: Variable, fields: Fields, binding: Binding) -> tuple[str, ...]:
        if not variable.yes_no or variable.decision:
            fields.forbid(["is_a"], "is for yes/no variables that are observed; remove it")
            return ()
        return tuple(dict.fromkeys(fields.each("is_a", self._symbols.read_variable_name, binding)))

    def _check_hierarchy(self) -> None:
        """Reports each `is_a` that names what can have no kinds, and each loop."""
        generals = {name: self._variables[name].is_a for name in self._with_references}
        for name, own in generals.items():
            for general in map(self._variables.__getitem__, own):
                if not general.yes_no or general.decision:
                    self._report_is_a(name, f"'{general.name}' can have no kinds; name a yes/no finding")
                elif general.table:
                    self._report_is_a(name, f"'{general.name}' has a table, so it can have no kinds; give it rules")
        for loop in cycles(generals):
            path = " → ".join([*loop, loop[0]])
            self._report_is_a(loop[0], f"'{loop[0]}' would be a kind of itself ({path}); remove one 'is_a'")

    def _report_is_a(self, name: str, message: str) -> None:
        self._errors.add(self._with_references[name].fields.nodes["is_a"], message, "conflict")

    def _make_previous(self, variable: Variable) -> Variable:
        """The variable that holds another's value one step earlier. Its prior is the other's `initial`."""
        initial = None
        if declaration := self._with_references.get(variable.name):
            initial = declaration.fields.get("initial", read_distribution, variable, self._errors)
        return Variable(
            f"previous {variable.name}",
            variable.values,
            prior=initial,
            range=variable.range,
            label=f"{variable.label} (previous)" if variable.label else "",
            value_labels=variable.value_labels,
            previous=variable.name,
            written=f"previous {variable.written or quote(variable.name)}",
            location=variable.location,
        )


def _inherit(particular: Fields, general: Fields) -> None:
    """Gives the entry for one member each key of the general entry that it does not give itself."""
    particular.forbid(_DOMAIN_KEYS, "is the same for every member; give it where the placeholder stands")
    inherited = dict(general.nodes)
    if "prior" in particular or "table" in particular:  # either one replaces both
        inherited.pop("prior", None)
        inherited.pop("table", None)
    particular.nodes = inherited | particular.nodes
