"""Pictures as PDF, SVG or PNG files, by Matplotlib."""

import io
import re
import warnings
from collections.abc import Iterable
from functools import partial

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from dubio.model.errors import InputError
from dubio.render.pictures.picture import Curve, Lettering, Picture

_POINTS_PER_INCH = 72
_CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei",
    "WenQuanYi Zen Hei", "Noto Serif CJK SC", "Noto Serif CJK JP", "Malgun Gothic", "Arial Unicode MS",
)  # fmt: skip
_SETTINGS = {
    "text.parse_math": False,
    "pdf.fonttype": 42,  # TrueType, whose text can be searched and copied
    "svg.hashsalt": "0",  # with no date either, the same pictures give the same file
}


def to_image(pictures: Iterable[Picture], image_format: str) -> bytes:
    """A `pdf` with a page for each picture, or one picture as `svg` or `png`. Text that no font has is refused."""
    installed = set(font_manager.get_font_names())
    cjk = [name for name in _CJK_FONTS if name in installed]
    figures = map(partial(_figure, fallbacks=cjk[:1]), pictures)
    buffer = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as warned, style.context(["default", _SETTINGS]):
        if image_format == "pdf":
            with PdfPages(buffer, metadata={"CreationDate": None}) as pdf:
                for figure in figures:
                    pdf.savefig(figure)
        else:
            metadata = {"Date": None} if image_format == "svg" else None
            next(figures).savefig(buffer, format=image_format, dpi=144, metadata=metadata)
    # Matplotlib draws a box for a character that it has no font for, and only warns of it.
    if codes := re.findall(r"Glyph (\d+) .*missing", "\n".join(str(warning.message) for warning in warned)):
        sample = "".join(dict.fromkeys(chr(int(code)) for code in codes))[:8]
        advice = "install Noto Sans CJK for Chinese, Japanese or Korean, or else export as .md, .tex or .csv"
        raise InputError(f"a figure has no font for '{sample}'; {advice}")
    return buffer.getvalue()


def _figure(picture: Picture, fallbacks: list[str]) -> Figure:
    figure = Figure((picture.width / _POINTS_PER_INCH, picture.height / _POINTS_PER_INCH))
    to_figure = Affine2D().scale(1 / picture.width, -1 / picture.height).translate(0, 1) + figure.transFigure
    for order, element in enumerate(picture.elements):
        artist = _text(element, fallbacks) if isinstance(element, Lettering) else _patch(element)
        artist.set_transform(to_figure)
        artist.set_zorder(order)
        figure.add_artist(artist)
    return figure


def _text(lettering: Lettering, fallbacks: list[str]) -> Artist:
    """Matplotlib takes each character from the first font of the family that has it."""
    font = lettering.font
    family = ["DejaVu Sans Mono" if font.monospaced else "DejaVu Sans", *fallbacks, "DejaVu Sans"]
    weight = "bold" if font.bold else "normal"
    x, y = lettering.at
    return Text(
        x, y, lettering.text, color=lettering.colour, ha=lettering.anchor, size=font.size, weight=weight, family=family
    )


def _patch(curve: Curve) -> Artist:
    points, codes = [curve.start], [Path.MOVETO]
    for segment in curve.segments:
        points += segment
        codes += [Path.LINETO] if len(segment) == 1 else [Path.CURVE4] * 3
    if curve.fill:
        points.append(curve.start)
        codes.append(Path.CLOSEPOLY)
    return PathPatch(
        Path(points, codes),
        facecolor=curve.fill or "none",
        edgecolor=curve.colour,
        linewidth=curve.thickness,
        linestyle=(0, tuple(curve.dashes)) if curve.dashes else "solid",
        joinstyle="round",
    )
