"""What a log has answered, and where its lines conflict, in words."""

from collections.abc import Iterator

from dubio.consultation.consultation import Consultation
from dubio.consultation.dialogue import Settle, conflicts_of
from dubio.formats.logs.reading import LogReading
from dubio.model.answers import Answer
from dubio.model.variables import Variable
from dubio.support.wording import plural


def reading_sentences(consultation: Consultation, reading: LogReading) -> list[str]:
    """How much a log has answered, each of those answers with its line, and each line that could not be used."""
    variables = consultation.kb.variables
    summary = f"The log answers {plural(len(reading.answers), 'question')}."
    if not reading.answers:
        summary = "The log gives no new answer."
    if reading.conflicts:
        summary += f" It conflicts on {plural(len(reading.conflicts), 'question')}."
    sentences = [summary]
    for name, answer in reading.answers.items():
        sentences.append(f"{variables[name].title}: {with_quote(variables[name], answer)}")
    for misfit in reading.misfits.values():
        sentences.append(f"Not taken, from line {misfit.line_number:,}, “{misfit.quote}”: {misfit.reason}")
    return sentences


def with_quote(variable: Variable, answer: Answer) -> str:
    """An answer, followed by the line that showed it if it came from a log."""
    said = answer.describe(variable)
    if not answer.quote:
        return said
    place = f"line {answer.line_number:,}, " if answer.line_number else ""
    return f"{said}, from {place}“{answer.quote}”"


def conflict_sentence(conflict: Settle) -> str:
    """What differs from what."""
    if conflict.given and not conflict.given.unknown:
        return "The log differs from the answer that you have."
    return "The lines of the log differ."


def conflict_choices(conflict: Settle) -> list[str]:
    """The words for each of the conflict's `replies`."""
    variable, given = conflict.variable, conflict.given
    last = f"keep {with_quote(variable, given)}" if given else "leave it open"
    return [*(with_quote(variable, answer) for answer in conflict.shown), last]


def unsettled_sentences(consultation: Consultation) -> Iterator[str]:
    """Each conflict in full, for a report that cannot ask."""
    for conflict in conflicts_of(consultation):
        variable = conflict.variable
        shown = "; or ".join(with_quote(variable, answer) for answer in conflict.shown)
        kept = f"It stays {conflict.given.describe(variable)}" if conflict.given else "It is left open"
        yield f"The log conflicts on {variable.name}, and shows {shown}. {kept}."
