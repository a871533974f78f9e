"""Changing values in the text of a YAML file, while its comments, layout and line endings stay as they are."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dubio.formats.files import refuse
from dubio.formats.rules.emitter import block_lines, flow_text
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar, compose, is_blank
from dubio.model.chance_words import chance_of_word
from dubio.support.names import fold

_LINE_ENDING = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class _Span(NamedTuple):
    """The stretch of text that an edit replaces. Edits are applied in the order of their spans."""

    start: int
    end: int
    order: float  # among insertions at one place
    inserted_key: str  # tells apart insertions at one place; any other edit of the same span overrules the earlier


class YamlEditor:
    """Gathers edits to the nodes under `root`. The nodes keep describing the original text."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._text = text
        first_ending = _LINE_ENDING.search(text)
        self._newline = first_ending[0] if first_ending else "\n"
        self._edits: dict[_Span, str] = {}
        root = compose(self._text, file, ErrorLog())
        if not isinstance(root, YamlMapping):
            raise refuse(file, "is not a rule file; convert it to one first", "edit")
        self.root = root

    def edited_text(self) -> str:
        """The text with all the edits made."""
        pieces = []
        copied_to = 0
        for span, replacement in sorted(self._edits.items()):
            pieces += [self._text[copied_to : span.start], replacement]
            copied_to = span.end
        return "".join([*pieces, self._text[copied_to:]])

    def put(self, mapping: YamlNode, key: str, value: Any) -> None:
        """Sets the value under a key. `mapping` may also be a blank node, which then becomes a mapping."""
        if not isinstance(mapping, YamlMapping):
            self.replace(mapping, {key: value})
            return
        old = mapping.get(key)
        if old is None:
            self.append(mapping, {key: value})
        elif isinstance(value, list) and not mapping.flow:
            self._fill_empty_list(mapping, old, value)
        elif isinstance(value, Mapping) and isinstance(old, YamlMapping) and old.pairs and "mean" not in old.pairs:
            self._update_distribution(old, value)
        else:
            self.replace(old, value)

    def replace(self, old: YamlNode, value: Any) -> None:
        """Writes a value, on one line, in place of a node. A word that already stands for that number stays."""
        if isinstance(old, YamlScalar) and isinstance(value, float) and chance_of_word(old.text) == value:
            return
        end = old.end
        if isinstance(old, YamlMapping) and not old.flow:  # its own end lies past any comments that follow it
            _, last_value = list(old.pairs.values())[-1]
            end = last_value.end
        space = " " if is_blank(old) else ""
        self._splice(old.start.index, end.index, space + flow_text(value))

    def append(self, collection: YamlList | YamlMapping, more: list[Any] | dict[str, Any]) -> None:
        """Adds items to the end of a list, or pairs to the end of a mapping, in the style that it is written in."""
        if not collection.flow:
            lines = block_lines(more, collection.start.column, expand=collection is self.root)
            self._insert_lines(collection, self._block_end(collection), lines)
            return
        if isinstance(collection, YamlList):
            values = collection.items
        else:
            values = [value for _, value in collection.pairs.values()]
        offset = max((value.end.index for value in values), default=0)
        if offset <= collection.start.index:  # it is empty, or holds only aliases of what stands above it
            offset = collection.end.index - 1
        comma = ", " if values else ""
        without_brackets = flow_text(more)[1:-1]
        self._splice(offset, offset, comma + without_brackets)

    def _fill_empty_list(self, parent: YamlMapping, empty: YamlNode, items: list[Any]) -> None:
        """Removes a `[]` or a null, and writes the items on lines of their own beneath its key."""
        after_colon = len(self._text[: empty.start.index].rstrip(" "))
        self._splice(after_colon, empty.end.index, "")
        rest_of_line = _LINE.match(self._text, empty.end.index)
        next_line = rest_of_line.end() if rest_of_line else empty.end.index
        self._insert_lines(parent, next_line, block_lines(items, parent.start.column + 2))

    def _update_distribution(self, old: YamlMapping, probabilities: Mapping[str, float]) -> None:
        """Changes each probability where it stands. The keys keep their spelling, and one that is left out gets 0."""
        spellings = {fold(key): key for key in old.pairs} | {key: key for key in old.pairs}
        updated = dict.fromkeys(old.pairs, 0.0)
        for value, probability in probabilities.items():
            updated[spellings.get(value) or spellings.get(fold(value)) or value] = probability
        for key, probability in updated.items():
            self.put(old, key, probability)

    def _block_end(self, collection: YamlNode) -> int:
        """The offset after the last line of a collection in block style.

        YAML ends it later than that, past the blank lines and comments that lead up to whatever follows.
        """
        blank_or_outer_comment = re.compile(rf"\s*$|[ ]{{0,{collection.start.column}}}#")
        lines = list(_LINE.finditer(self._text, collection.start.index, collection.end.index))
        return next(line.end() for line in reversed(lines) if not blank_or_outer_comment.match(line[0]))

    def _insert_lines(self, collection: YamlNode, offset: int, lines: Iterable[str]) -> None:
        text = "".join(line + self._newline for line in lines)
        if self._text[offset - 1] not in "\r\n":  # the file's last line has no ending
            text = self._newline + text
        self._splice(offset, offset, text, indent=collection.start.column)

    def _splice(self, start: int, end: int, replacement: str, indent: float = math.inf) -> None:
        """Records one edit. Of several insertions at one place, the most indented comes first."""
        inserted_key = replacement.partition(":")[0] if start == end else ""
        self._edits[_Span(start, end, -indent, inserted_key)] = replacement
