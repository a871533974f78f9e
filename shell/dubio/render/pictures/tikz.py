"""A picture as TikZ."""

from collections.abc import Iterator

from dubio.render.latex_text import escape
from dubio.render.pictures.picture import Curve, Lettering, Picture, Point

_ANCHORS = {"left": "base west", "center": "base", "right": "base east"}
_TYPE_FACTOR = 1.1  # TeX's sans serif is narrow enough to be set this much larger in the room that was measured


def to_tikz(picture: Picture, scale: float) -> Iterator[str]:
    """The lines of a `tikzpicture`, in which each of the picture's points is `scale` of TeX's."""
    yield r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt, outer sep=0pt, line join=round]"
    yield rf"\useasboundingbox (0,0) rectangle {_point((picture.width * scale, picture.height * scale))};"
    for element in picture.placed(0, 0, scale):
        yield _node(element) if isinstance(element, Lettering) else _path(element)
    yield r"\end{tikzpicture}"


def _node(lettering: Lettering) -> str:
    size = f"{lettering.font.size * _TYPE_FACTOR:.1f}"
    font = rf"\sffamily\fontsize{{{size}}}{{{size}}}\selectfont" + (r"\bfseries" if lettering.font.bold else "")
    options = f"anchor={_ANCHORS[lettering.anchor]}, text={_colour(lettering.colour)}, font={font}"
    return rf"\node[{options}] at {_point(lettering.at)} {{{escape(lettering.text)}}};"


def _path(curve: Curve) -> str:
    options = []
    if curve.thickness:
        options += [f"draw={_colour(curve.colour)}", f"line width={curve.thickness:.2f}pt"]
    if curve.dashes:
        lengths = [f"{length * curve.thickness:.1f}pt" for length in curve.dashes]
        pairs = zip(lengths[::2], lengths[1::2], strict=True)
        options.append("dash pattern=" + " ".join(f"on {on} off {off}" for on, off in pairs))
    steps = [_point(curve.start)]
    for segment in curve.segments:
        *controls, end = map(_point, segment)
        steps.append(f".. controls {' and '.join(controls)} .. {end}" if controls else f"-- {end}")
    if curve.fill:
        options.append(f"fill={_colour(curve.fill)}")
        steps.append("-- cycle")
    return rf"\path[{', '.join(options)}] {' '.join(steps)};"


def _point(point: Point) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})"


def _colour(hexadecimal: str) -> str:
    red, green, blue = bytes.fromhex(hexadecimal.removeprefix("#"))
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
