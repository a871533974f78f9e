"""Dealing blocks out to pages. What does not fit goes on to the next page, and type is never made small to fit."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

from dubio.model.document import Block, Diagram, Grid, Heading, Paragraph
from dubio.render.pages.splitting import as_prose, cut, cut_points, halves
from dubio.render.pages.typesetting import Chart, abreast, diagram_type_size, typeset
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.picture import Picture, stacked

_LEAST_DIAGRAM_TYPE = 0.72  # as a share of the size of the text
_COMFORTABLE_DIAGRAM_TYPE = 0.85
_MOST_IN_DIAGRAM = 80  # nodes and edges; more are never legible on a page, and slow to lay out
_KEPT_WHOLE = 9  # a block of up to so many lines goes on to the next page rather than be cut
_LEAST_BEGUN = 6  # the fewest lines of room in which a block or a section is begun that will not end there


class SetBlock(NamedTuple):
    """A block and its picture. Charts that stand side by side have one picture, and the first stands for them."""

    block: Block
    picture: Picture

    @property
    def is_drawn(self) -> bool:
        """Whether every format shows the picture, rather than set the block in its own way."""
        return isinstance(self.block, Chart | Diagram)


@dataclass(frozen=True)
class TextArea:
    """The part of a page that its blocks fill."""

    width: float
    height: float
    font: Font

    @property
    def gap(self) -> float:
        """The space between two blocks."""
        return 0.65 * self.font.size

    def picture(self, page: Sequence[SetBlock]) -> Picture:
        return stacked((each.picture for each in page), self.gap)


def paginate(blocks: Sequence[Block], area: TextArea) -> list[list[SetBlock]]:
    """The blocks of each page. There is always at least one page."""
    pages: list[list[SetBlock]] = [[]]
    waiting = deque(_bands(blocks, area))
    while waiting:
        page = pages[-1]
        room = area.height - sum(each.picture.height + area.gap for each in page)
        can_move_on = not all(_introduces(each.block) for each in page) or room < area.height / 2
        band = waiting.popleft()
        if isinstance(band[0], Heading) and can_move_on and _wants_fresh_page(chain([band], waiting), area, room):
            pages.append(_take_introduction(page, area))
            waiting.appendleft(band)
            continue
        if isinstance(band[0], Diagram) and waiting:
            room = _room_beside(band[0], waiting[0][0], area, room)
        placed, rest = _fit(band, area, room, can_move_on)
        waiting.extendleft(reversed(rest))
        if placed:
            page.append(placed)
        if rest and (placed or can_move_on):
            pages.append(_take_introduction(page, area))
    return pages


def _bands(blocks: Sequence[Block], area: TextArea) -> Iterator[Sequence[Block]]:
    """What stands side by side: charts in pairs, and all else alone. A diagram too large to be read comes in parts."""
    for are_charts, group in groupby(blocks, lambda block: isinstance(block, Chart)):
        run = list(group)
        if are_charts:
            yield from (run[start : start + 2] for start in range(0, len(run), 2))
        else:
            yield from ([part] for block in run for part in _legible_parts(block, area))


def _legible_parts(block: Block, area: TextArea) -> list[Block]:
    if not isinstance(block, Diagram) or block.hasse or _is_legible(block, area, area.height):
        return [block]
    return [part for half in halves(block) for part in _legible_parts(half, area)] or [block]


def _is_legible(diagram: Diagram, area: TextArea, room: float, least: float = _LEAST_DIAGRAM_TYPE) -> bool:
    if len(diagram.nodes) + len(diagram.edges) > _MOST_IN_DIAGRAM and not diagram.hasse:
        return False
    return diagram_type_size(diagram, area.font, area.width, room) >= least * area.font.size


def _wants_fresh_page(bands: Iterable[Sequence[Block]], area: TextArea, room: float) -> bool:
    """Whether the section that these bands start would be whole only on a new page, or could hardly be begun here."""
    height = -area.gap
    for number, (block, *_) in enumerate(bands):
        if number and isinstance(block, Heading):
            break
        height += _height(block, area) + area.gap
        if height > area.height:
            return room < _LEAST_BEGUN * area.font.leading
    return height > room


def _height(block: Block, area: TextArea) -> float:
    """A block's height, or that of more than a page of it."""
    return typeset(cut(block, max(cut_points(block), 1))[0], area.font, area.width, area.height).height


def _room_beside(diagram: Diagram, following: Block, area: TextArea, room: float) -> float:
    """The room for a diagram, which leaves enough for a table after it if it can still be read with ease."""
    if not isinstance(following, Grid):
        return room
    left = room - area.gap - _height(following, area)
    return left if _is_legible(diagram, area, left, _COMFORTABLE_DIAGRAM_TYPE) else room


def _fit(
    band: Sequence[Block], area: TextArea, room: float, can_move_on: bool
) -> tuple[SetBlock | None, list[Sequence[Block]]]:
    """As much of a band as goes in the room that is left on a page, and the bands that are then still to be set."""
    block = band[0]
    if isinstance(block, Diagram):
        if can_move_on and not _is_legible(block, area, room):
            return None, [band]
        return SetBlock(block, typeset(block, area.font, area.width, room)), []
    if len(band) > 1:
        picture = abreast([chart for chart in band if isinstance(chart, Chart)], area.font, area.width, room)
        if picture.height <= room + 0.01:
            return SetBlock(block, picture), []
        return None, [band] if can_move_on else [[chart] for chart in band]
    return _fit_by_cutting(block, area, room, can_move_on)


def _fit_by_cutting(
    block: Block, area: TextArea, room: float, can_move_on: bool
) -> tuple[SetBlock | None, list[Sequence[Block]]]:
    def height(count: int) -> float:
        return typeset(cut(block, count)[0], area.font, area.width, room).height

    most = max(cut_points(block), 1)
    whole = height(most)
    if whole <= room + 0.01:
        count = most
    elif can_move_on and (whole <= _KEPT_WHOLE * area.font.leading or room < _LEAST_BEGUN * area.font.leading):
        return None, [[block]]
    else:
        count = bisect_right(range(1, most + 1), room, key=height)
    if count == 0 and can_move_on:
        return None, [[block]]
    head, rest = cut(block, max(count, 1))
    after: list[Sequence[Block]] = [[rest]] if rest else []
    if count == 0 and (prose := as_prose(head)):  # one row or item is more than a page
        return None, [[prose], *after]
    return SetBlock(head, typeset(head, area.font, area.width, room)), after


def _introduces(block: Block) -> bool:
    return isinstance(block, Heading) or (isinstance(block, Paragraph) and block.text.endswith(":"))


def _take_introduction(page: list[SetBlock], area: TextArea) -> list[SetBlock]:
    """Takes a heading or a lead-in off the foot of a page, to stand above what it introduces."""
    taken: list[SetBlock] = []
    while len(page) > 1 and _introduces(page[-1].block) and len(taken) < 2:
        if page[-1].picture.height > 2 * area.font.leading + 0.01:
            break
        taken.insert(0, page.pop())
    return taken
