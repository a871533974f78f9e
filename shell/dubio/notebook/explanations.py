"""*How?* and *Why?* for a program or a notebook."""

from dubio.consultation.consultation import Consultation
from dubio.model.document import Document
from dubio.model.errors import InputError
from dubio.render.terminal import to_text
from dubio.report.how import belief_named, how_document
from dubio.report.why import why_document

_PATIENCE = 60.0  # seconds, for each reasoner


class PrintableDocument(Document):
    """A document that prints as the text that a terminal would show."""

    def __str__(self) -> str:
        return to_text(self).rstrip()

    def __repr__(self) -> str:
        return f"<PrintableDocument {self.title!r}>"


def how(consultation: Consultation, variable: str, value: str | None = None) -> PrintableDocument:
    """How each reasoner came to its belief in a value. Without one, that is yes, or the value that ranks first."""
    snapshot = consultation.snapshot
    if value is None:
        name, index = belief_named(snapshot, variable, _PATIENCE)
    else:
        found = snapshot.kb.variable(variable)
        name, index = found.name, found.index(value)
    document = how_document(snapshot, name, index, _PATIENCE)
    return PrintableDocument(document.title, document.blocks)


def why(consultation: Consultation, question: str | None = None) -> PrintableDocument:
    """Why a question is worth asking, or why it no longer is. Without one, that is the best open question."""
    if question is None:
        if not consultation.questions():
            raise InputError("no question is open; name the one to explain")
        question = consultation.questions()[0].variable
    document = why_document(consultation.snapshot, consultation.kb.variable(question).name)
    return PrintableDocument(document.title, document.blocks)
