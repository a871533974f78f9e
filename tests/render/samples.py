"""Documents that put awkward text wherever a renderer must treat it as text."""

import math
from itertools import combinations

from dubio.model.document import (
    Bars,
    Diagram,
    DiagramEdge,
    DiagramNode,
    Document,
    Drawing,
    Grid,
    Heading,
    Item,
    NodeShape,
    Outline,
    Paragraph,
    Plot,
    Series,
)
from dubio.render.pictures.picture import Lettering

AWKWARD = ["[/var/log]", "[mV]", "<b>", "50%", "$x$", "a|b", "\x1b[31m", "=1+1", "_x_", "$\\frac$", "电池", "- 1. #"]


def everywhere(text):
    """The text in each of the twelve places where a document can hold one."""
    plot = Plot(text, text, [Series(text, [0, 0.5, 1], [0, math.nan, 1])], mark=0.5)
    words = [Heading(text), Paragraph(text), Outline([Item(text)]), Grid([text], [[text]])]
    return Document(text, [*words, Bars(text, [(text, 0.5)]), plot, Drawing(text)])


def diagram_of(text):
    """The text in each of the three places where a diagram can hold one."""
    return Diagram("", [DiagramNode(text), DiagramNode("b")], [DiagramEdge(0, 1, text)], caption=text)


def random_diagram(random, most_nodes):
    """A graph that may have cycles, self-loops, parallel edges and lone nodes."""
    count = random.randint(1, most_nodes)
    nodes = [
        DiagramNode(f"n{n} " + "word " * random.randint(0, 4), random.choice(list(NodeShape))) for n in range(count)
    ]
    ends = [(random.randrange(count), random.randrange(count)) for _ in range(random.randint(0, 2 * count))]
    return Diagram("", nodes, [DiagramEdge(*pair, f"e{number}") for number, pair in enumerate(ends)])


def lettering_boxes(picture):
    """Each line of a picture's text, with its left, top, right and bottom."""
    for each in picture.elements:
        if isinstance(each, Lettering):
            width = each.font.width(each.text)
            left = each.at[0] - width * {"left": 0, "center": 0.5, "right": 1}[each.anchor]
            yield (
                each.text,
                (left, each.at[1] - 0.76 * each.font.size, left + width, each.at[1] + 0.24 * each.font.size),
            )


def faults_of(picture):
    """The texts that are outside a picture, or that overlap."""
    boxes = list(lettering_boxes(picture))
    for text, (left, top, right, bottom) in boxes:
        if min(left, top, picture.width - right, picture.height - bottom) < -0.5:
            yield text
    for (first, a), (second, b) in combinations(boxes, 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
            yield first, second
