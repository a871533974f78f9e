"""A closed case in words, for the screen, `--plain` and the ticket."""

from dubio.consultation.closure import Closure
from dubio.support.wording import introduced, listing

NOTHING_WRONG = "Nothing was wrong"


def closure_headline(closure: Closure) -> str:
    """What was wrong. A fault that the base lacks is marked, so that a slip of the keys does not pass unseen."""
    labels = [*(fault.label for fault in closure.faults), *(f"{text} (new fault)" for text in closure.new_faults)]
    return listing(labels, most=len(labels)) if labels else NOTHING_WRONG


def closure_details(closure: Closure) -> list[str]:
    """The ticket and the time, and then the note if there is one."""
    when = f"{closure.time:%Y-%m-%d %H:%M %z}"
    lines = [f"Ticket {closure.ticket}, closed {when}." if closure.ticket else f"Closed {when}."]
    return [*lines, introduced("Note:", closure.note)] if closure.note else lines


def kept_sentence(file_name: str, passes: bool) -> str:
    """What to say once a case has been added to a rule file as a test."""
    outcome = "It passes." if passes else "It fails, and will until the rules find what was really wrong."
    return f"Added the test to {file_name}. {outcome}"
