"""A lecture as a run of slides of 16:9, on each of which everything fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dubio.model.document import Block, Diagram, Document, Grid, Lecture, Paragraph
from dubio.render.layout import one_line
from dubio.render.pages.pagination import SetBlock, TextArea, paginate
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.picture import ACCENT, MUTED, Picture, text_lines, text_picture

WIDTH, HEIGHT = 960, 540
_MARGIN = 48
_TITLE_TOP, _BODY_TOP, _FOOTER_TOP = 24, 84, 506
BODY = TextArea(WIDTH - 2 * _MARGIN, 412, Font(21))
_LARGE_BODY = replace(BODY, font=Font(27))  # for a slide of a few sentences, and perhaps a diagram
_TITLE_FONT = Font(27, bold=True)
_COVER_FONT = Font(40, bold=True)
_FOOTER_FONT = Font(13)
_NEARLY_EMPTY = 0.25  # as a share of a slide


@dataclass(frozen=True)
class Slide:
    """One slide. A cover has only its title, in the middle."""

    title: str
    footer: str = ""
    body: Sequence[SetBlock] = ()
    large_type: bool = False
    is_cover: bool = False


def slides_of(lecture: Lecture) -> Iterator[Slide]:
    """A cover for each chapter, and its slides. A lecture of several chapters opens with its title and contents."""
    if len(lecture.chapters) > 1:
        yield _cover(lecture.title)
        yield from _continued(Document("Contents", [Grid([""], [[each.title] for each in lecture.chapters])]), "")
    for chapter in lecture.chapters:
        yield _cover(chapter.title)
        footer = _shortened(chapter.title, _FOOTER_FONT, 0.9 * BODY.width)
        for document in chapter.slides:
            yield from _continued(document, footer)


def slide_picture(slide: Slide, number: int) -> Picture:
    if slide.is_cover:
        title = text_picture(slide.title, _COVER_FONT, BODY.width, "center", ACCENT)
        return Picture(WIDTH, HEIGHT, title.placed(_MARGIN, (HEIGHT - title.height) / 2))
    area = _LARGE_BODY if slide.large_type else BODY
    elements = [
        *text_lines([slide.title], _TITLE_FONT, _MARGIN, _TITLE_TOP, colour=ACCENT),
        *area.picture(slide.body).placed(_MARGIN, _BODY_TOP),
        *text_lines([slide.footer], _FOOTER_FONT, _MARGIN, _FOOTER_TOP, colour=MUTED),
        *text_lines([str(number)], _FOOTER_FONT, WIDTH - _MARGIN, _FOOTER_TOP, "right", MUTED),
    ]
    return Picture(WIDTH, HEIGHT, elements)


def _cover(title: str) -> Slide:
    return Slide(_shortened(title, _COVER_FONT, 5 * BODY.width), is_cover=True)


def _continued(document: Document, footer: str) -> Iterator[Slide]:
    """The slides that one slide's blocks turn out to need. A title too long for a line is given in full below it."""
    title = _shortened(document.title, _TITLE_FONT, BODY.width - _TITLE_FONT.width(" (10)"))
    blocks: list[Block] = list(document.blocks)
    if title != one_line(document.title):
        blocks.insert(0, Paragraph(document.title))
    if all(isinstance(block, Paragraph | Diagram) for block in blocks):
        first = paginate(blocks, _LARGE_BODY)[0]
        if [each.block for each in first] == blocks:
            yield Slide(title, footer, first, large_type=True)
            return
    for number, page in enumerate(_evenly(blocks), 1):
        yield Slide(f"{title} ({number})" if number > 1 else title, footer, page)


def _evenly(blocks: Sequence[Block]) -> list[list[SetBlock]]:
    """The blocks of each slide. Rather than leave a line or two for the last, the others are filled less."""
    pages = paginate(blocks, BODY)
    for share in (0.9, 0.8, 0.7):
        if len(pages) == 1 or BODY.picture(pages[-1]).height > _NEARLY_EMPTY * BODY.height:
            break
        looser = paginate(blocks, replace(BODY, height=share * BODY.height))
        if len(looser) > len(pages):
            break
        pages = looser
    return pages


def _shortened(text: str, font: Font, width: float) -> str:
    """Text on one line of this width, which ends in an ellipsis if it had to be cut."""
    text = one_line(text)
    return text if font.width(text) <= width else font.wrap(text, width - font.width("…"))[0] + "…"
