"""The environments over a few assumptions, drawn as a lattice with the empty one at the bottom."""

from collections.abc import Collection, Sequence
from itertools import chain, combinations, pairwise

from dubio.model.document import Diagram, DiagramEdge, DiagramNode, NodeShape, Tint
from dubio.reasoners.default.atms.atms import Environment
from dubio.reasoners.default.bitsets import positions

LETTERS = "ABCDE"  # one for each assumption: with five, the widest row fills 76 columns
MOST_DRAWN = len(LETTERS)
MOST_JOINED = 3  # in characters: with more, the lines would hide more than they show
_GAP = 3  # rows of lines between two rows of environments
_PITCH = {1: 8, 2: 8, 3: 8, 4: 10, 5: 7}  # columns from one environment to the next, by the number of assumptions
_MARGIN = 4  # columns left of the centre of the widest row's first environment
_KEY = {
    "★": "an extension",
    "✗": "a nogood",
    "†": "contains a nogood",
    "○": "as large as consistency allows, yet no extension",
}
_TINTS = {"★": Tint.GREEN, "✗": Tint.RED, "†": Tint.GREY, "○": Tint.YELLOW, "": Tint.WHITE}


def draw(size: int, nogoods: Sequence[Environment], extensions: Collection[Environment]) -> Diagram:
    """The lattice of all environments over `size` assumptions, with a key to the marks that it uses."""
    marks = _marks(size, nogoods, extensions)
    rows = [
        [sum(1 << number for number in members) for members in combinations(range(size), count)]
        for count in range(size, -1, -1)
    ]
    key = [f"{mark} {meaning}" for mark, meaning in _KEY.items() if mark in marks.values()]
    text = "\n".join([*_in_characters(rows, marks), "", *key]).rstrip()
    places = {environment: place for place, environment in enumerate(chain(*rows))}
    nodes = [DiagramNode(_label(each, marks), NodeShape.ROUNDED, _TINTS[marks.get(each, "")]) for each in places]
    edges = [DiagramEdge(places[below], places[above]) for pair in pairwise(rows) for above, below in _covers(*pair)]
    return Diagram(text, nodes, edges, "; ".join(key), hasse=True)


def _covers(upper: Sequence[Environment], lower: Sequence[Environment]) -> list[tuple[Environment, Environment]]:
    """Each environment of a row with each of its subsets in the row below."""
    return [(above, below) for above in upper for below in lower if not below & ~above]


def _name(environment: Environment) -> str:
    return "".join(LETTERS[number] for number in positions(environment)) or "{}"


def _label(environment: Environment, marks: dict[Environment, str]) -> str:
    return f"{_name(environment)} {marks.get(environment, '')}".rstrip()


def _in_characters(rows: Sequence[Sequence[Environment]], marks: dict[Environment, str]) -> list[str]:
    """The lines of the lattice as a terminal shows it. The rows run from the top down."""
    size = len(rows) - 1
    columns = _columns(rows, _PITCH[size])
    lines = [_row_text(rows[0], columns, marks)]
    for upper, lower in pairwise(rows):
        edges = [(columns[above], columns[below]) for above, below in _covers(upper, lower)]
        lines += _edge_lines(edges) if size <= MOST_JOINED else [""]
        lines.append(_row_text(lower, columns, marks))
    return lines


def _marks(size: int, nogoods: Sequence[Environment], extensions: Collection[Environment]) -> dict[Environment, str]:
    """The mark of each environment that has one."""
    environments = range(1 << size)
    inconsistent = {each for each in environments if any(not nogood & ~each for nogood in nogoods)}
    marks = {}
    for environment in environments:
        one_larger = {environment | (1 << number) for number in range(size)} - {environment}
        if environment in extensions:
            marks[environment] = "★"
        elif environment in nogoods:
            marks[environment] = "✗"
        elif environment in inconsistent:
            marks[environment] = "†"
        elif one_larger <= inconsistent:
            marks[environment] = "○"
    return marks


def _columns(rows: Sequence[Sequence[Environment]], pitch: int) -> dict[Environment, int]:
    """The column on which each environment is centred, such that every row is centred on the widest."""
    middle = _MARGIN + (max(map(len, rows)) - 1) * pitch // 2
    return {
        environment: middle + (2 * place + 1 - len(row)) * pitch // 2
        for row in rows
        for place, environment in enumerate(row)
    }


def _row_text(row: Sequence[Environment], columns: dict[Environment, int], marks: dict[Environment, str]) -> str:
    line = ""
    for environment in row:
        line = line.ljust(columns[environment] - len(_name(environment)) // 2) + _label(environment, marks)
    return line


def _edge_lines(edges: Sequence[tuple[int, int]]) -> list[str]:
    """The lines of text between two rows. Each edge runs from a column of the upper row to one of the lower."""
    lines = []
    for step in range(1, _GAP + 1):
        cells: dict[int, str] = {}
        for top, bottom in edges:
            column = top + (bottom - top) * step // (_GAP + 1)
            cells[column] = "╳" if column in cells else _stroke(top, bottom)
        lines.append("".join(cells.get(column, " ") for column in range(max(cells) + 1)))
    return lines


def _stroke(top: int, bottom: int) -> str:
    if top == bottom:
        return "│"
    return "╲" if top < bottom else "╱"
