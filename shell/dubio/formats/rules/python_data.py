"""Python's dictionaries and lists as the tree of nodes that a rule file gives, so that both are read in one way.

Such a node has no line. Its place in a message is the path that leads to it, such as `<mapping>['rules'][2]['if']`.
"""

from collections.abc import Mapping, Set
from datetime import date
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from dubio.formats.files import refuse
from dubio.formats.rules.nodes import ErrorLog, YamlList, YamlMapping, YamlNode, YamlScalar
from dubio.formats.rules.yaml_errors import MAX_DEPTH, MAX_LINES_AND_COMMAS

MAPPING_NAME = "<mapping>"


class _PathMark(NamedTuple):
    """Stands in for one of PyYAML's marks. Their lines count from 0, so -1 gives a location without a line."""

    name: str
    line: int = -1
    column: int = 0
    index: int = 0  # type: ignore[assignment]


def compose_data(data: Mapping[Any, Any], errors: ErrorLog) -> YamlNode:
    """The tree of a mapping that has the keys of a rule file. Raises past a limit, and logs lesser errors."""
    return _DataComposer(errors).node(data, MAPPING_NAME, 0)


class _DataComposer:
    def __init__(self, errors: ErrorLog) -> None:
        self._errors = errors
        self._items = 0

    def node(self, data: object, path: str, depth: int) -> YamlNode:
        self._items += 1
        if self._items > MAX_LINES_AND_COMMAS:
            raise refuse(MAPPING_NAME, f"has more than the limit of {MAX_LINES_AND_COMMAS:,} items", "limit")
        if depth > MAX_DEPTH:
            raise refuse(MAPPING_NAME, f"holds itself, or is nested past the limit of {MAX_DEPTH} levels", "limit")
        mark = _PathMark(path)
        if isinstance(data, np.ndarray | np.generic):
            data = data.tolist()
        if isinstance(data, Mapping):
            return self._mapping(data, mark, depth)
        if isinstance(data, Set):
            data = sorted(data, key=str)
        if isinstance(data, list | tuple | range):
            items = [self.node(item, f"{path}[{position}]", depth + 1) for position, item in enumerate(data)]
            return YamlList(mark, mark, items, flow=False)
        return self._scalar(data, mark)

    def _mapping(self, data: Mapping[object, object], mark: _PathMark, depth: int) -> YamlMapping:
        pairs: dict[str, tuple[YamlScalar, YamlNode]] = {}
        for key, value in data.items():
            path = f"{mark.name}[{key!r}]"
            key_node = self._scalar(key, _PathMark(path))
            if key_node.text in pairs:
                self._errors.add(key_node, f"'{key_node.text}' is given twice; keep one", "duplicate-key")
            pairs[key_node.text] = key_node, self.node(value, path, depth + 1)
        return YamlMapping(mark, mark, pairs, flow=False)

    def _scalar(self, data: object, mark: _PathMark) -> YamlScalar:
        """True and False are yes and no, which is also right for a mapping that a YAML library has made of a file."""
        if data is None:
            return YamlScalar(mark, mark, "", plain=True)
        if isinstance(data, bool):
            return YamlScalar(mark, mark, "yes" if data else "no", plain=False)
        if not isinstance(data, str | Number | date):
            message = f"a value of type {type(data).__name__} will not do; give text, a number, a list or a dict"
            raise refuse(mark.name, message, "shape")
        return YamlScalar(mark, mark, str(data), plain=False)
