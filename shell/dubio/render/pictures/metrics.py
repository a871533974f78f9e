"""How much room text takes, worked out without any font at hand.

The widths are upper bounds for DejaVu Sans, which is wider than the type of Beamer or of a browser. So what fits by
this measure fits in every format.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from rich.cells import cell_len

from dubio.support.wording import printable

LEADING = 1.35  # from one baseline to the next, as a multiple of the size
_EMS = {
    "ijl'": 0.28,
    " .,:;|/\\IJf·’‘": 0.35,
    "tr()[]-!": 0.41,
    'cszk?*_"`“”': 0.56,
    "abdeghnopquvxy0123456789{}$EFLPSTY†": 0.635,
    "ABCDGHKNOQRUVXZ&": 0.79,
    "w+=<>#~^×÷−±≈≠≤≥→←✗": 0.84,
}
_EM_OF = {character: ems for characters, ems in _EMS.items() for character in characters}
_OTHER_LETTER_EMS = 0.8  # an average: the letters of a word in Cyrillic or Greek come to less
_BOLD_FACTOR = 1.15
_MONOSPACED_EMS = 0.603


@dataclass(frozen=True, slots=True)
class Font:
    size: float  # in points
    bold: bool = False
    monospaced: bool = False

    @property
    def leading(self) -> float:
        return self.size * LEADING

    def times(self, scale: float) -> Self:
        return replace(self, size=self.size * scale)

    def width(self, line: str) -> float:
        if self.monospaced:
            return cell_len(line) * _MONOSPACED_EMS * self.size
        return sum(map(_ems, line)) * self.size * (_BOLD_FACTOR if self.bold else 1)

    def widest(self, lines: list[str]) -> float:
        return max(map(self.width, lines), default=0.0)

    def wrap(self, text: str, width: float) -> list[str]:
        """Users' text, made printable, as lines that fit the width. Its own line breaks and indents are kept."""
        return [line for own in printable(text).split("\n") for line in self._wrap_line(own, width)] if text else []

    def _wrap_line(self, text: str, width: float) -> list[str]:
        """A line is broken at its last space or, if it has none, wherever it is full."""
        lines = []
        line, used = "", 0.0
        for character in text:
            used += self.width(character)
            if used > width + 1e-6 and line.strip() and character != " ":
                full, _, rest = line.rpartition(" ")
                if not full.strip():
                    full, rest = line, ""
                lines.append(full.rstrip())
                line = rest
                used = self.width(rest + character)
            line += character
        return [*lines, line.rstrip()]


@cache
def _ems(character: str) -> float:
    if character in _EM_OF:
        return _EM_OF[character]
    cells = cell_len(character)
    if cells == 0:
        return 0.0
    return _OTHER_LETTER_EMS if cells == 1 and character.isalpha() and not character.isascii() else 1.0
