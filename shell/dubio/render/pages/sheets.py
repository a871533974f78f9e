"""A document on sheets of A4, or as one picture for a slide."""

from collections.abc import Sequence
from dataclasses import replace

from dubio.model.document import Block, Document, Drawing, Heading, Paragraph
from dubio.render.pages.pagination import TextArea, paginate
from dubio.render.pages.splitting import shortened
from dubio.render.pages.typesetting import Chart
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.picture import MUTED, Picture, stacked, text_lines, text_picture

_A4_WIDTH, _A4_HEIGHT = 595, 842
_A4_MARGIN = 56
_A4_TEXT = TextArea(_A4_WIDTH - 2 * _A4_MARGIN, _A4_HEIGHT - 2 * _A4_MARGIN - 24, Font(10))
_FIGURE_WIDTH = 960
_FIGURE_MARGIN = 20
_FIGURE_TEXT = TextArea(_FIGURE_WIDTH - 2 * _FIGURE_MARGIN, 4000, Font(17))
_MOST_FIGURE_ROWS = 40  # of one block


def a4_pages(document: Document) -> list[Picture]:
    """The pages of a document, each under its title and above its number."""
    title_font = Font(13, bold=True)
    title = text_picture(document.title, title_font, _A4_TEXT.width)
    blocks = list(document.blocks)
    if title.height > title_font.leading:  # too long to head every page
        title = Picture(0, 0, [])
        blocks.insert(0, Heading(document.title))
    pages = paginate(blocks, _A4_TEXT)
    pictures = []
    for number, page in enumerate(pages, 1):
        folio = [f"{number} of {len(pages)}"]
        elements = [
            *title.placed(_A4_MARGIN, _A4_MARGIN - 12),
            *_A4_TEXT.picture(page).placed(_A4_MARGIN, _A4_MARGIN + 18),
            *text_lines(folio, _A4_TEXT.font, _A4_WIDTH / 2, _A4_HEIGHT - _A4_MARGIN + 6, "center", MUTED),
        ]
        pictures.append(Picture(_A4_WIDTH, _A4_HEIGHT, elements))
    return pictures


def figure_picture(document: Document) -> Picture:
    """A document's charts and drawings in one picture, as high as they need. What is left out is remarked on."""
    area = _FIGURE_TEXT
    blocks = list(shortened(_blocks_to_show(document.blocks), _MOST_FIGURE_ROWS))
    first, *others = paginate(blocks, area)
    parts = [text_picture(document.title, replace(area.font, size=24, bold=True), area.width), area.picture(first)]
    if others:
        parts.append(text_picture("The rest is not shown.", area.font, area.width))
    whole = stacked(parts, area.gap)
    return Picture(_FIGURE_WIDTH, whole.height + 2 * _FIGURE_MARGIN, whole.placed(_FIGURE_MARGIN, _FIGURE_MARGIN))


def _blocks_to_show(blocks: Sequence[Block]) -> Sequence[Block]:
    """The sections that have a chart or a drawing, under the words of the first section. All, if none has one."""
    if not _has_picture(blocks):
        return blocks
    sections: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Heading) or not sections:
            sections.append([])
        sections[-1].append(block)
    shown = [block for section in sections if _has_picture(section) for block in section]
    if _has_picture(sections[0]):
        return shown
    verdict = [block for block in sections[0] if isinstance(block, Heading | Paragraph)]
    return [*verdict, *shown]


def _has_picture(blocks: Sequence[Block]) -> bool:
    return any(isinstance(block, Chart | Drawing) for block in blocks)
