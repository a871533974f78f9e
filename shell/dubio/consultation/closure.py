"""What a closed case records: what the fault really was, with a note, a ticket and the time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from dubio.model.errors import InputError, suggest
from dubio.model.faults import fault_values
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.support.names import fold, fold_words
from dubio.support.wording import listing


class TrueFault(NamedTuple):
    """A fault that the rule base knows. It is held by name, so that it outlives an edit of the rules."""

    variable: str
    value: str
    label: str  # as the base showed it when the case was closed

    @property
    def written(self) -> str:
        """The fault as a person may type it, with no doubt which is meant."""
        return f"{self.variable}={self.value}"


@dataclass(frozen=True, slots=True)
class Closure:
    """How a case ended. With neither `faults` nor `new_faults`, nothing was wrong."""

    time: datetime  # with its zone
    faults: tuple[TrueFault, ...] = ()
    new_faults: tuple[str, ...] = ()  # those that the base lacks, in the user's words
    note: str = ""
    ticket: str = ""

    @property
    def labels(self) -> list[str]:
        """What was wrong, for people. Empty if nothing was."""
        return [*(fault.label for fault in self.faults), *self.new_faults]


class UnknownFault(InputError):
    """The base has no fault of this name. It may be a slip, or a fault that the base lacks."""


class KnownFaults:
    """The faults with which a base's cases can be closed, and the names by which people call them."""

    def __init__(self, kb: RuleBase, prior_marginals: Mapping[str, Array]) -> None:
        self._kb = kb
        self.listed: list[TrueFault] = []  # in file order
        self._by_name: dict[str, dict[TrueFault, None]] = {}
        self._by_label: dict[str, dict[TrueFault, None]] = {}
        for name, variable in kb.variables.items():
            if not (variable.hypothesis or variable.repairs):
                continue
            faulty = dict.fromkeys(fault_values(kb, name, prior_marginals.get(name)) if variable.hypothesis else ())
            faulty |= dict.fromkeys(repair.value for repair in variable.repairs)
            for value, value_name in enumerate(variable.listed):
                fault = self.of(name, value)
                names, labels = [fault.written], [fault.label]
                if not variable.yes_no:
                    names.append(value_name)
                    labels.append(variable.value_title(value))
                if value in faulty:
                    self.listed.append(fault)
                    names.append(name)
                    labels.append(variable.title)
                for text in names:
                    self._by_name.setdefault(_loosely(text), {})[fault] = None
                for text in labels:
                    self._by_label.setdefault(_loosely(text), {})[fault] = None

    def of(self, variable: str, value: int) -> TrueFault:
        return TrueFault(variable, self._kb.variables[variable].value_name(value), self._kb.label(variable, value))

    def named(self, text: str) -> TrueFault:
        """The fault that goes by this name, NAME=VALUE, value or label. Raises `InputError` unless there is one."""
        exact = [fault for fault in self._meant(text) if text in (fault.written, fault.variable)]
        meant = exact or self._meant(text)
        if len(meant) > 1:
            raise InputError(f"'{text}' could mean {listing((fault.written for fault in meant), 'or')}; say which")
        if not meant:
            yes_no = {name for name, variable in self._kb.variables.items() if variable.yes_no}
            names = [fault.variable if fault.variable in yes_no else fault.value for fault in self.listed]
            hint = suggest(text, names) or suggest(text, (fault.label for fault in self.listed))
            raise UnknownFault(f"the base has no fault '{text}'{hint}")
        return meant[0]

    def closure(self, faults: Iterable[str], new_faults: Iterable[str], note: str, ticket: str) -> Closure:
        """A closure at the present time. A fault that is given as new, but that the base has, counts as the base's."""
        found = [self.named(text) for text in faults]
        new: dict[str, str] = {}
        for text in (" ".join(text.split()) for text in new_faults):
            if not text:
                raise InputError("a new fault needs a few words that say what it was")
            if self._meant(text):
                found.append(self.named(text))
            else:
                new.setdefault(fold(text), text)
        by_variable: dict[str, TrueFault] = {}
        for fault in found:
            if (other := by_variable.setdefault(fault.variable, fault)) != fault:
                raise InputError(f"'{other.label}' and '{fault.label}' exclude each other in this base; choose one")
        now = datetime.now().astimezone().replace(microsecond=0)
        return Closure(now, tuple(by_variable.values()), tuple(new.values()), note.strip(), ticket.strip())

    def _meant(self, text: str) -> list[TrueFault]:
        return list(self._by_name.get(_loosely(text)) or self._by_label.get(_loosely(text), {}))


def _loosely(name: str) -> str:
    """A name, or a NAME=VALUE, in any letter case and spacing."""
    return fold_words(name.replace("=", " = "))
