"""The lines that close a case, amend its record or reopen it."""

from dubio.consultation.closure import UnknownFault
from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import Amend, Close, Closing, Reopen
from dubio.model.errors import InputError
from dubio.support.names import fold

_FORMS = "close FAULT, close FAULT; FAULT for several, close new WORDS for one that the base lacks, or close none"


def closing_reply(consultation: Consultation, command: str, argument: str) -> Closing:
    """Reads `close ...`, `note TEXT`, `ticket REFERENCE` or `reopen`."""
    match command:
        case "note":
            return Amend(note=argument)
        case "ticket":
            return Amend(ticket=argument)
        case "reopen":
            return Reopen()
    if argument:
        return _close(consultation, argument)
    if fixed := consultation.fixed_fault():
        return Close([fixed.written])
    raise InputError(f"say what was wrong: {_FORMS}")


def _close(consultation: Consultation, argument: str) -> Close:
    """A name that the base has is that fault, even if it is `none` or starts with `new`."""
    known = consultation.known_faults()
    faults, new_faults = [], []
    for part in argument.split(";"):
        word, _, words = part.strip().partition(" ")
        try:
            faults.append(known.named(part.strip()).written)
        except UnknownFault as error:
            if fold(argument) == "none":
                return Close([])
            if fold(word) not in ("new", "new:"):
                raise InputError(f"{error}\nType {_FORMS}.") from None
            new_faults.append(words)
    return Close(faults, new_faults)
