"""Following `include` from one rule file to all that it needs."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dubio.formats.files import MAX_BYTES, read_text
from dubio.formats.rules import keys
from dubio.formats.rules.fields import Fields, as_integer, as_scalar
from dubio.formats.rules.nodes import ErrorLog, YamlMapping, YamlScalar, compose
from dubio.formats.rules.python_data import compose_data
from dubio.model.errors import suggest

MAX_INCLUDE_DEPTH = 32
RuleSource = str | Mapping[str, Any]  # a rule file's text, or Python data with the same keys
FetchText = Callable[[Path], str | None]  # gives a file's text, or None if there is no such file


def from_disk(path: Path) -> str | None:
    """A file's text, or None if there is no such file."""
    return read_text(path) if os.path.isfile(path) else None


class IncludeResolver:
    """Composes a rule file and, once each, all the files that it includes."""

    def __init__(self, errors: ErrorLog, fetch: FetchText = from_disk) -> None:
        self.files: dict[str, Fields] = {}  # each file's top-level keys, after those of the files that it includes
        self.included: dict[Path, Path] = {}  # from real paths to paths as written; unreadable files are here too
        self._errors = errors
        self._fetch = fetch
        self._total_length = 0

    def read(self, source: RuleSource, file: str, includers: tuple[Path, ...] = ()) -> None:
        """Adds a file and its includes to `files`. `includers` are the files that led here, outermost first.

        A file that cannot be read stops everything, since its variables would be missed everywhere.
        """
        if isinstance(source, str):
            self._total_length += len(source)
            root = compose(source, file, self._errors)
        else:
            root = compose_data(source, self._errors)
        if not isinstance(root, YamlMapping):
            raise root.error("this is not a rule file; one starts with 'variables:' and 'rules:'", "shape")
        _check_format(root)
        fields = Fields(root, keys.FILE, self._errors)
        for node in fields.each("include", as_scalar):
            self._include(node, Path(file).parent / node.text, (*includers, Path(file).resolve()))
        self.files[file] = fields

    def _include(self, node: YamlScalar, path: Path, includers: tuple[Path, ...]) -> None:
        if "\0" in node.text:
            raise node.error("no file's name holds U+0000; remove it", "include")
        real_path = Path(os.path.realpath(path))
        if real_path in includers:
            loop = " -> ".join(file.name for file in (*includers[includers.index(real_path) :], real_path))
            raise node.error(f"these files include each other: {loop}; remove one of the includes", "include")
        if real_path in self.included:
            return
        self.included[real_path] = path
        text = self._fetch(path)
        if text is None:
            neighbours = path.parent.glob("*.y*ml") if os.path.isdir(path.parent) else ()
            hint = suggest(path.name, (file.name for file in neighbours if file.resolve() != includers[-1]))
            raise node.error(f"there is no file '{path}'{hint or '; give its path from this file'}", "include")
        if len(includers) > MAX_INCLUDE_DEPTH or self._total_length + len(text) > MAX_BYTES:
            limits = f"{MAX_INCLUDE_DEPTH} levels or {MAX_BYTES >> 20} MiB in all"
            raise node.error(f"the includes pass the limit of {limits}; include less", "limit")
        self.read(text, str(path), includers)


def _check_format(root: YamlMapping) -> None:
    """Refuses a later version of the language, before its new keys can be reported as slips."""
    if node := root.get("format"):
        version = as_integer(node, least=1)
        if version > keys.FORMAT:
            raise node.error(f"this is format {version}, and Dubio reads {keys.FORMAT}; upgrade Dubio", "format")
