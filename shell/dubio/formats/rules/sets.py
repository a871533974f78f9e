"""Named sets of things, and the placeholders that range over them: `person`, `person'`, `person''`.

To *ground* a variable, rule or utility is to make a copy of it for each binding of its placeholders to members.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from dubio.formats.errors import AlreadyReported
from dubio.formats.rules.fields import as_labelled_names
from dubio.formats.rules.nodes import ErrorLog, YamlNode, YamlScalar
from dubio.formats.rules.syntax import Token, VariableTest
from dubio.support.names import fold, is_word

Binding = Mapping[str, str]  # from placeholders to the members that they stand for
UNBOUND: Binding = {}
_PLACEHOLDER_IN_BRACES = re.compile(r"\{([^{}\s]+)\}")


class NamedSets:
    """The sets of a rule file. Sets and members are looked up in any letter case, and come back as declared."""

    def __init__(self) -> None:
        self.members: dict[str, dict[str, str]] = {}  # by set: each member's label
        self._set_spellings: dict[str, str] = {}  # by folded name
        self._member_spellings: dict[str, str] = {}  # by folded name, and by exact name

    def declare(self, key: YamlScalar, node: YamlNode, errors: ErrorLog) -> None:
        """Adds one entry of the `sets` section."""
        name = key.text
        if not is_word(name):
            errors.add(key, f"'{name}' cannot be a placeholder; name the set with one plain word", "set")
        if fold(name) in self._set_spellings:
            errors.add(key, f"there is already a set '{name}'; keep one", "duplicate-key")
        self._set_spellings[fold(name)] = name
        members = errors.attempt(as_labelled_names, node, errors) or {}
        self.members[name] = members
        # Where members differ only in letter case, an exact match wins, and then the earlier set.
        self._member_spellings |= {fold(m): m for m in members if fold(m) not in self._member_spellings}
        self._member_spellings |= {member: member for member in members}

    def find_set(self, name: str) -> str | None:
        """The set of this name, if there is one."""
        return self._set_spellings.get(fold(name)) if self.members else None

    def find_member(self, name: str) -> str | None:
        """The member of this name in any set, if there is one."""
        return self._member_spellings.get(name) or self._member_spellings.get(fold(name))

    def placeholder(self, token: Token) -> str | None:
        """The placeholder that a token is, if it is one: a set's name, with any number of primes after it."""
        if not self.members or token.kind != "word":
            return None
        stem = token.text.rstrip("'")
        name = self.find_set(stem)
        return name + token.text.removeprefix(stem) if name else None

    def placeholders(self, tests: Iterable[VariableTest]) -> list[str]:
        """The placeholders in some tests, each once, from left to right."""
        if not self.members:
            return []
        tokens: list[Token] = []
        for test in tests:
            tokens += test.arguments or [test.name]
            if test.value:
                tokens.append(test.value)
        return list(dict.fromkeys(filter(None, map(self.placeholder, tokens))))

    def domain(self, placeholder: str) -> dict[str, str]:
        """The members that a placeholder ranges over, with their labels."""
        return self.members[placeholder.rstrip("'")]

    def count_bindings(self, tests: Iterable[VariableTest]) -> int:
        """In how many ways the placeholders in some tests can be bound."""
        return prod(len(self.domain(placeholder)) for placeholder in self.placeholders(tests))

    def bindings(self, placeholders: Iterable[str], bound: Binding = UNBOUND) -> Iterator[Binding]:
        """Every way to extend `bound` to all these placeholders. With none left to bind, there is one way."""
        free = [placeholder for placeholder in dict.fromkeys(placeholders) if placeholder not in bound]
        for members in product(*map(self.domain, free)):
            yield {**bound, **dict(zip(free, members, strict=True))}

    def spellings(self, text: str, binding: Binding) -> tuple[str, str]:
        """The two ways in which a log may spell a text with placeholders: with the members' names, and their labels."""
        return self.fill_in(text, binding, labelled=False), self.fill_in(text, binding)

    def fill_in(self, text: str, binding: Binding, labelled: bool = True) -> str:
        """Text for people, with the bound member's label, or else its name, in place of each `{person}`."""
        if not binding or "{" not in text:
            return text

        def label(braces: re.Match[str]) -> str:
            placeholder = self.placeholder(Token(braces[1], 0))
            if placeholder is None or placeholder not in binding:
                return braces[0]
            member = binding[placeholder]
            if not labelled:
                return member
            return self.domain(placeholder)[member] or member

        return _PLACEHOLDER_IN_BRACES.sub(label, text)


def read_sets(entries: Sequence[tuple[YamlScalar, YamlNode]], errors: ErrorLog) -> NamedSets:
    """Reads the `sets` section. An unreadable set stops everything, since each variable over it would be missed."""
    sets = NamedSets()
    for key, node in entries:
        sets.declare(key, node, errors)
    for key, node in entries:
        if clash := next(filter(sets.find_set, sets.members[key.text]), None):
            errors.add(node, f"the member '{clash}' is also the name of a set; rename one", "set")
    if not all(sets.members.values()):
        raise AlreadyReported
    return sets
