"""D-separation given a consultation's answers: whether two variables are independent, and the paths between them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Heading, Item, Outline, Paragraph
from dubio.model.errors import InputError
from dubio.reasoners.probability.d_separation import NetworkPath, PathFinder
from dubio.support.wording import listing

MOST_PATHS = 8


class WrittenPath(NamedTuple):
    """A path between two variables as a query reports it."""

    variables: Sequence[str]
    text: str  # with its arrows: `burglary → alarm ← earthquake`
    answered: Sequence[str]  # the variables at which an answer blocks it
    colliders: Sequence[str]  # the common effects that block it, since nothing is known of them or their effects
    open: bool


class Separation(NamedTuple):
    """Whether two variables are d-separated, with the paths that show it."""

    separated: bool
    paths: Sequence[WrittenPath]  # the shortest, open ones first. If they are not separated, one at least is open
    complete: bool  # whether there are no other paths


def path_finder(snapshot: Snapshot) -> PathFinder:
    """The paths of the probability model's network, given the answers. An answer on a loop blocks none."""
    kb = snapshot.panel.shared.get().kb
    evidence = [name for name, answer in snapshot.answers.items() if not answer.unknown]
    certain = {name for name, answer in snapshot.answers.items() if answer.value is not None}
    return PathFinder(kb.parents, kb.children, evidence, certain - kb.looped)


def separation(snapshot: Snapshot, first: str, second: str) -> Separation:
    """Whether two variables are d-separated given the answers."""
    if first == second:
        raise InputError(f"name two different variables; '{first}' is named twice")
    finder = path_finder(snapshot)
    paths, complete = finder.shortest_paths(first, second, MOST_PATHS)
    open_path = finder.open_path(first, {second})
    if open_path and open_path not in paths:
        paths = [open_path, *paths[: MOST_PATHS - 1]]
    paths.sort(key=lambda path: not path.open)
    return Separation(open_path is None, [_written(path) for path in paths], complete)


def _written(path: NetworkPath) -> WrittenPath:
    text = path.variables[0]
    for forward, name in zip(path.forward, path.variables[1:], strict=True):
        text += f" → {name}" if forward else f" ← {name}"
    return WrittenPath(path.variables, text, path.answered, path.colliders, path.open)


def separation_blocks(first: str, second: str, separation: Separation) -> Iterator[Block]:
    """Whether two variables are d-separated, and what blocks each path between them."""
    verdict = "d-separated, and so independent" if separation.separated else "not d-separated"
    yield Heading(f"Given the answers, {first} and {second} are {verdict}")
    if separation.paths:
        yield Outline([Item(f"{path.text}: {_obstacles(path) or 'open'}") for path in separation.paths])
    if not separation.complete:
        yield Paragraph("Longer paths are not listed.")
    elif not separation.paths:
        yield Paragraph("No path joins them.")


def _obstacles(path: WrittenPath) -> str:
    obstacles = []
    if path.answered:
        obstacles.append(f"blocked by the answer to {listing(path.answered)}")
    if path.colliders:
        obstacles.append(f"blocked at the common effect {listing(path.colliders)}, of which nothing is known")
    return listing(obstacles)
