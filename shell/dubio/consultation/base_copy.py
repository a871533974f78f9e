"""The copy of its rule base that a saved consultation holds, to go on with where the rule file is gone or broken."""

import json
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from dubio.formats.files import MAX_BYTES, decode, read_bytes, refuse
from dubio.formats.loading import is_rule_file, load
from dubio.formats.rules.reader import parse
from dubio.formats.rules.writer import dump
from dubio.formats.rules.yaml_errors import check_text
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.model.tables import DenseTable, RowTable

LARGE = 10_000  # variables, rules and numbers in tables, past which writing a base out holds up the first save


@dataclass(frozen=True)
class BaseCopy:
    """Either `rules`, the base written out, or `files`: those it was read from, main file first, each packed.

    A base that is installed has neither, and only its `release` is recorded.
    """

    rules: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    release: str = ""

    @cached_property
    def json(self) -> bytes:
        """The copy as a member of a JSON object. It is most of a save, and the same in each."""
        if self.release:
            return f'"release": {json.dumps(self.release)}'.encode()
        key, content = ("files", self.files) if self.files else ("rules", self.rules)
        return f'"{key}": {json.dumps(content, ensure_ascii=False)}'.encode(errors="backslashreplace")

    def same_content(self, other: "BaseCopy") -> bool:
        """Whether the two hold the same texts, by whatever paths their files were opened."""
        return self.rules == other.rules and list(self.files.values()) == list(other.files.values())

    def open(self, saved_in: Path, hypotheses: Sequence[str]) -> RuleBase:
        """The base that was copied, or an InputError. `hypotheses` are those that it was loaded with."""
        if not self.files:
            return parse(self.rules, str(saved_in))
        contents = _unpacked(self.files, saved_in)
        main = next(iter(contents))
        if not is_rule_file(Path(main)):
            return replace(_open_network(main, contents[main], hypotheses), files=(str(saved_in),))
        texts = {name: decode(content, saved_in) for name, content in contents.items()}
        kb = parse(texts[main], main, lambda path: texts.get(path.as_posix()))
        return kb.diagnosing(hypotheses) if hypotheses else kb


class Copier:
    """Copies one base, once. It reads a large base's files at the start, since they may be edited or moved later."""

    def __init__(self, kb: RuleBase, copy: BaseCopy | None = None) -> None:
        """`copy` is given for a base that was itself opened from one."""
        self.kb = kb
        self._copy = copy
        self._contents = _contents_of(kb) if copy is None and _size(kb) > LARGE else {}

    def copy(self) -> BaseCopy:
        """The copy, which takes a while the first time. Raises InputError if none can be made that would open."""
        if self._copy is None:
            self._copy = self._make()
        return self._copy

    def _make(self) -> BaseCopy:
        """Written out, a base may be many times the size of its files. But they may hold cases, which are left out."""
        if self._contents and not self.kb.cases:
            return _packed(self._contents)
        try:
            return written_out(self.kb)
        except InputError:
            if contents := self._contents or _contents_of(self.kb):
                return _packed(contents)
            raise


def written_out(kb: RuleBase) -> BaseCopy:
    """The base as one rule file, without its cases and its lesson. Raises InputError if that is past the limits."""
    rules = dump(replace(kb, cases=(), lesson=None))
    name = "the copy of the rules"
    if len(rules.encode(errors="backslashreplace")) > MAX_BYTES:
        raise refuse(name, f"would be larger than the limit of {MAX_BYTES >> 20} MiB", "limit")
    check_text(rules, name)
    return BaseCopy(rules)


def _size(kb: RuleBase) -> int:
    size = len(kb.variables) + len(kb.rules) + len(kb.utilities)
    for variable in kb.variables.values():
        match variable.table:
            case DenseTable(_, p):
                size += p.size
            case RowTable(rows):
                size += len(rows) * len(variable.values)
    return size


def _contents_of(kb: RuleBase) -> dict[str, bytes]:
    """The base's files by name, or none if any of them cannot be read again, as a pipe cannot."""
    with suppress(InputError):
        if all(map(os.path.isfile, kb.files)):
            return {Path(name).as_posix(): read_bytes(Path(name)) for name in kb.files}
    return {}


def _packed(contents: Mapping[str, bytes]) -> BaseCopy:
    return BaseCopy(files={name: b64encode(zlib.compress(content, 1)).decode() for name, content in contents.items()})


def _unpacked(files: Mapping[str, str], saved_in: Path) -> dict[str, bytes]:
    """The files' contents. Together they may be twice `MAX_BYTES`: the limit on includes counts characters."""
    damaged = refuse(saved_in, "is damaged: its copy of the rules cannot be unpacked")
    contents = {}
    room = 2 * MAX_BYTES
    for name, packed in files.items():
        unpacker = zlib.decompressobj()
        try:
            contents[name] = unpacker.decompress(b64decode(packed), room + 1)
        except (ValueError, zlib.error):
            raise damaged from None
        room -= len(contents[name])
        if room < 0 or not unpacker.eof:
            raise damaged
    return contents


def _open_network(name: str, content: bytes, hypotheses: Sequence[str]) -> RuleBase:
    """The readers of networks take a file. Of its saved name only the endings are used, which pick the reader."""
    endings = "".join(suffix for suffix in PurePosixPath(name).suffixes[-2:] if suffix[1:].isalnum())
    with TemporaryDirectory(prefix="dubio-") as folder:
        path = Path(folder, f"network{endings}")
        path.write_bytes(content)
        kb = load(path, hypotheses or None)
    return replace(kb, title=PurePosixPath(name).stem) if kb.title == path.stem else kb
