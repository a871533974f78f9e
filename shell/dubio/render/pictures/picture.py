"""A picture: lettering and curves at fixed places. Lengths are in points, from the top left corner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dubio.render.pictures.metrics import LEADING, Font

Point = tuple[float, float]
Anchor = Literal["left", "center", "right"]
INK, MUTED, FAINT, ACCENT = "#1a1a1a", "#595959", "#dcdcdc", "#0b4f82"


@dataclass(frozen=True, slots=True)
class Lettering:
    """One line of text, which stands on its baseline."""

    at: Point
    text: str
    font: Font
    anchor: Anchor = "left"
    colour: str = INK


@dataclass(frozen=True, slots=True)
class Curve:
    """A line from `start`. A segment of one point is straight, and one of three is a cubic Bézier curve."""

    start: Point
    segments: Sequence[Sequence[Point]]
    colour: str = INK
    thickness: float = 1.0  # 0 for none
    dashes: Sequence[float] = ()  # the lengths of strokes and gaps, as multiples of the thickness
    fill: str | None = None  # a curve with a fill is closed


Element = Lettering | Curve


@dataclass(frozen=True, slots=True)
class Picture:
    width: float
    height: float
    elements: Sequence[Element]  # later ones cover earlier ones

    def placed(self, left: float, top: float, scale: float = 1.0) -> list[Element]:
        """The elements, scaled and then moved so that the picture's corner is at this place."""

        def moved(point: Point) -> Point:
            return left + point[0] * scale, top + point[1] * scale

        def place(element: Element) -> Element:
            if isinstance(element, Lettering):
                return replace(element, at=moved(element.at), font=element.font.times(scale))
            segments = [list(map(moved, segment)) for segment in element.segments]
            return replace(element, start=moved(element.start), segments=segments, thickness=element.thickness * scale)

        return list(map(place, self.elements))


def stacked(pictures: Iterable[Picture], gap: float = 0.0) -> Picture:
    """Pictures one below another, flush left."""
    elements: list[Element] = []
    width, top = 0.0, 0.0
    for picture in pictures:
        elements += picture.placed(0, top)
        width = max(width, picture.width)
        top += picture.height + gap
    return Picture(width, max(top - gap, 0), elements)


def text_lines(
    lines: Sequence[str], font: Font, x: float, top: float, anchor: Anchor = "left", colour: str = INK
) -> list[Element]:
    """Lines of text, one below another, that fill the band from `top` down."""
    first_baseline = top + font.size * (LEADING / 2 + 0.35)
    places = ((x, first_baseline + number * font.leading) for number in range(len(lines)))
    return [Lettering(at, line, font, anchor, colour) for at, line in zip(places, lines, strict=True) if line]


def text_picture(text: str, font: Font, width: float, anchor: Anchor = "left", colour: str = INK) -> Picture:
    """Text wrapped to a width."""
    lines = font.wrap(text, width)
    x = {"left": 0, "center": width / 2, "right": width}[anchor]
    return Picture(width, len(lines) * font.leading, text_lines(lines, font, x, 0, anchor, colour))


def polyline(points: Sequence[Point], colour: str, thickness: float, dashes: Sequence[float] = ()) -> Curve:
    return Curve(points[0], [[point] for point in points[1:]], colour, thickness, dashes)


def polygon(points: Sequence[Point], fill: str, thickness: float = 0.0) -> Curve:
    return replace(polyline(points, INK, thickness), fill=fill)


def box(centre: Point, width: float, height: float, fill: str, radius: float = 0.0, thickness: float = 0.0) -> Curve:
    """A rectangle, whose corners may be rounded."""
    x, y = centre
    left, right, top, bottom = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    if not radius:
        return polygon([(left, top), (right, top), (right, bottom), (left, bottom)], fill, thickness)
    near = 0.448 * radius  # from a corner to the control points that make a quarter of a circle
    segments = [
        [(right - radius, top)],
        [(right - near, top), (right, top + near), (right, top + radius)],
        [(right, bottom - radius)],
        [(right, bottom - near), (right - near, bottom), (right - radius, bottom)],
        [(left + radius, bottom)],
        [(left + near, bottom), (left, bottom - near), (left, bottom - radius)],
        [(left, top + radius)],
        [(left, top + near), (left + near, top), (left + radius, top)],
    ]
    return Curve((left + radius, top), segments, INK, thickness, fill=fill)
