"""A document as a fragment of HTML for a notebook. It has no script, and fetches nothing."""

import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape

from dubio.model.document import Bars, Block, Diagram, Document, Drawing, Grid, Heading, Outline, Paragraph, Plot
from dubio.render import layout
from dubio.render.pages.typesetting import typeset
from dubio.render.pictures.diagrams import diagram_picture
from dubio.render.pictures.metrics import Font
from dubio.render.pictures.svg import to_svg
from dubio.support.wording import printable

_FONT = Font(10)
_WIDTH = 400  # of a picture, in points, unless it is a diagram that needs more
_DIAGRAM_SCALE = 0.55
# By these classes, MathJax leaves users' dollar signs alone.
_OPENING = '<div class="dubio tex2jax_ignore mathjax_ignore">'


def to_html(document: Document) -> str:
    title = [f"<h3>{_text(document.title)}</h3>"] if document.title else []
    return "\n".join([_OPENING, *title, *map(_block, document.blocks), "</div>"])


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h4>{_text(text)}</h4>"
        case Paragraph(text):
            return f'<p style="white-space: pre-wrap">{_text(text)}</p>'
        case Outline():
            return "".join(_outline(block))
        case Grid():
            return _table(block)
        case Diagram(text):
            return _image(block, text, max(_DIAGRAM_SCALE * diagram_picture(block).width, _WIDTH))
        case Plot(_, label) | Bars(label):
            return _image(block, label, _WIDTH)
        case Drawing(text):
            return f"<pre>{_text(text)}</pre>"


def _text(text: str) -> str:
    return escape(printable(text))


def _image(block: Block, description: str, width: float) -> str:
    """As an image, unlike inline SVG, a picture is still shown in a notebook that is not trusted."""
    svg = to_svg(typeset(block, _FONT, width, math.inf))
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='backslashreplace')).decode()}"
    return (
        f'<div style="overflow-x: auto"><img style="max-width: none" alt="{_text(description)}" src="{source}"></div>'
    )


def _outline(outline: Outline) -> Iterator[str]:
    open_lists = 0
    for depth, item, _ in layout.flatten(outline.items):
        yield "<ul>" if depth == open_lists else "</li></ul>" * (open_lists - depth - 1) + "</li>"
        yield f'<li style="white-space: pre-wrap">{_text(item.text)}'
        open_lists = depth + 1
    yield "</li></ul>" * open_lists


def _table(grid: Grid) -> str:
    header, *rows = table = layout.cells(grid)
    sides = ["right" if numeric else "left" for numeric in layout.numeric_columns(table)]

    def row(tag: str, texts: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="text-align: {side}; padding: 2px 8px">{_text(text)}</{tag}>'
            for text, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{row('th', header)}</thead>" if any(header) else ""
    return f"<table>{head}<tbody>{''.join(row('td', texts) for texts in rows)}</tbody></table>"
