"""How text is laid out in every renderer: wrapping, the alignment and widths of columns, and an outline's order."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells

from dubio.model.document import Grid, Item
from dubio.support.links import split_links
from dubio.support.wording import printable

# A number as reports write it, such as `-0.74`, `≈12% ±2%`, `0.2 to 0.6` or `64% (2%*)`.
_NUMERIC = re.compile(r"[≈<>≤≥~]?[+\-−]?\d[\d.,]*(e[+-]?\d+)?\s?%?\*?( ±[\d.]+%?| to [\d.]+%?| \(.?[\d.]+%?\*?\))?")
# What a line of help or advice opens with: its indent, and the number or the bullet of a step.
_OPENING = re.compile(r" *(?:(?:\d{1,3}[.)]|[-*•→]) +)*")
_ROWS_SAMPLED = 200  # to tell whether a column is numeric


def one_line(text: str) -> str:
    """Users' text made printable, with spaces for its line breaks."""
    return printable(text).replace("\n", " ")


def wrap_step(text: str, width: int, whole_links: bool = False) -> list[str]:
    """Like `wrap_line`, but an indent is kept, and the lines of a numbered or bulleted step hang under its text."""
    opening = text[: len(text) - len(_OPENING.sub("", text, count=1))]
    if cell_len(text) <= width or len(opening) > width // 2:
        return wrap_line(text, width, whole_links)
    first, *rest = wrap_line(text[len(opening) :], width - len(opening), whole_links) or [""]
    return [opening + first, *(" " * len(opening) + line for line in rest)]


def wrap_line(text: str, width: int, whole_links: bool = False) -> list[str]:
    """One line of text as lines of at most `width` cells, broken at spaces.

    A word that no line would hold, such as a sentence in Chinese, starts where the line has got to and is chopped.
    With `whole_links`, a web address runs over the width instead, so that it can still be copied.
    """
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    line, used = "", 0
    for word in text.split(" "):
        size = cell_len(word)
        if size > width and not (whole_links and any(span.is_link for span in split_links(word))):
            *full, line = chop_cells(f"{line} {word}".lstrip(), width)
            lines += full
            used = cell_len(line)
        elif used and used + 1 + size <= width:
            line += f" {word}"
            used += 1 + size
        else:
            if line:
                lines.append(line.rstrip())
            line, used = word, size
    if line:
        lines.append(line.rstrip())
    return lines


def cells(grid: Grid) -> list[list[str]]:
    """A grid's header and then its rows, padded to one length, with each cell on one line."""
    rows = [grid.header, *grid.rows]
    count = max(map(len, rows))
    return [[*map(one_line, row), *[""] * (count - len(row))] for row in rows]


def numeric_columns(table: Sequence[Sequence[str]]) -> list[bool]:
    """For each column, whether it holds mostly numbers below its header, and so is aligned on the right."""
    numeric = []
    for column in zip(*table[:_ROWS_SAMPLED], strict=True):
        filled = [cell for cell in column[1:] if cell]
        numbers = [cell for cell in filled if _NUMERIC.fullmatch(cell)]
        numeric.append(len(numbers) > len(filled) / 2)
    return numeric


def fit_widths(wanted: Sequence[int], room: int) -> list[int]:
    """Column widths that fit the room: the narrow columns get what they want, and the wide ones split the rest."""
    widths = list(wanted)
    narrowest_first = sorted(range(len(widths)), key=lambda index: wanted[index])
    for done, index in enumerate(narrowest_first):
        fair_share = room // (len(widths) - done)
        widths[index] = min(wanted[index], max(fair_share, 2))  # a Chinese character takes two cells
        room -= widths[index]
    return widths


def grid_widths(table: Sequence[Sequence[str]], room: int) -> list[int]:
    """The widths of a table's columns. Where the room is short, the headings wrap before the cells do."""
    columns = list(zip(*table, strict=True))
    with_headings_wrapped = [widest([*heading.split(), *body]) for heading, *body in columns]
    widths = fit_widths(with_headings_wrapped, room)
    for index, column in enumerate(columns):
        unwrapped = widest(column)
        if unwrapped - widths[index] <= room - sum(widths):
            widths[index] = unwrapped
    return widths


def widest(texts: Sequence[str]) -> int:
    """The width of the widest text, in terminal cells."""
    return max(map(cell_len, texts), default=0)


def flatten(items: Sequence[Item]) -> Iterator[tuple[int, Item, bool]]:
    """Each item of an outline in reading order, with its depth and whether it is the last of its siblings."""
    stack = [(0, item, index == 0) for index, item in enumerate(reversed(items))]
    while stack:  # a chain of rules may be deeper than Python's stack
        depth, item, last = stack.pop()
        yield depth, item, last
        stack += [(depth + 1, child, index == 0) for index, child in enumerate(reversed(item.children))]
