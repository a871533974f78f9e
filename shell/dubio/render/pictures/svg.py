"""A picture as SVG, which needs no library and fetches nothing."""

from html import escape

from dubio.render.pictures.picture import Curve, Lettering, Picture, Point

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_NOT_IN_XML = dict.fromkeys([0xFFFE, 0xFFFF], "\N{REPLACEMENT CHARACTER}")


def to_svg(picture: Picture) -> str:
    """The picture on white, so that it can be read in a dark page too."""
    width, height = f"{picture.width:.1f}", f"{picture.height:.1f}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">',
        '<rect width="100%" height="100%" fill="#ffffff"/>',
        *(_text(each) if isinstance(each, Lettering) else _path(each) for each in picture.elements),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def _text(lettering: Lettering) -> str:
    x, y = lettering.at
    weight = "bold" if lettering.font.bold else "normal"
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" font-size="{lettering.font.size:.1f}" font-weight="{weight}"'
        f' text-anchor="{_ANCHORS[lettering.anchor]}" fill="{lettering.colour}">'
        f"{escape(lettering.text).translate(_NOT_IN_XML)}</text>"
    )


def _path(curve: Curve) -> str:
    steps = [f"M{_point(curve.start)}"]
    steps += [("L" if len(points) == 1 else "C") + " ".join(map(_point, points)) for points in curve.segments]
    if curve.fill:
        steps.append("Z")
    dashes = " ".join(f"{length * curve.thickness:.1f}" for length in curve.dashes) or "none"
    return (
        f'<path d="{"".join(steps)}" fill="{curve.fill or "none"}" stroke="{curve.colour}"'
        f' stroke-width="{curve.thickness:.1f}" stroke-dasharray="{dashes}"/>'
    )


def _point(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"
