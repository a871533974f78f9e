"""The text of a refitted base: its own file with the numbers changed in place, wherever that can be done."""

from pathlib import Path
from typing import NamedTuple

from dubio.formats.files import read_text, refuse
from dubio.formats.loading import is_network
from dubio.formats.rules.editing import set_numbers
from dubio.formats.rules.writer import dump
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase


class RefittedText(NamedTuple):
    """A rule file's content, and the error that kept it from being edited in place, if there was one."""

    text: str
    obstacle: InputError | None = None


def refitted_text(kb: RuleBase, refitted: RuleBase, output: Path) -> RefittedText:
    """What to write to `output`. The base is written out afresh, losing its comments, only if it is not replaced."""
    path = Path(kb.files[0])
    try:
        if is_network(path):
            return RefittedText(dump(refitted))
        if len(kb.files) > 1 and output.resolve().parent != path.resolve().parent:
            raise refuse(path, "includes other files, which would not be found from another folder")
        return RefittedText(set_numbers(read_text(path), kb, refitted))
    except InputError as error:
        if output.exists() and any(map(output.samefile, kb.files)):
            raise
        return RefittedText(dump(refitted), error)
