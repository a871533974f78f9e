"""Keeping a page small: what its states have in common is written once."""

from collections.abc import Mapping

from dubio.support.wording import printable


class Pool:
    """Values, each kept once however often it occurs. Lists and records hold the places of their parts.

    A record is `{"k": the place of its list of keys, "v": the places of its values}`, and lacks its empty fields.
    """

    def __init__(self) -> None:
        self.entries: list[object] = []
        self._places: dict[object, int] = {}

    def add(self, value: object) -> int:
        """The place of this value. Control characters in text are spelled out."""
        if isinstance(value, str):  # most are, and have been met before
            known = self._places.get(value)
            return self._place(value, printable(value)) if known is None else known
        if isinstance(value, Mapping):
            fields = {key: part for key, part in value.items() if part}
            keys, parts = self.add(list(fields)), tuple(map(self.add, fields.values()))
            return self._place((keys, parts), {"k": keys, "v": parts})
        if isinstance(value, list):
            parts = tuple(map(self.add, value))
            return self._place(parts, parts)
        return self._place((type(value), value), value)

    def _place(self, identity: object, entry: object) -> int:
        if identity not in self._places:
            self._places[identity] = len(self.entries)
            self.entries.append(entry)
        return self._places[identity]
