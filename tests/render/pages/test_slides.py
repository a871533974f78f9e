import re
from random import Random

import pytest

from dubio.model.document import (
    Bars,
    Chapter,
    Diagram,
    DiagramEdge,
    DiagramNode,
    Document,
    Grid,
    Heading,
    Item,
    Lecture,
    Outline,
    Paragraph,
)
from dubio.render.pages.slides import slide_picture, slides_of
from dubio.render.pages.splitting import halves
from dubio.render.pictures.picture import Lettering
from tests.render.samples import faults_of, random_diagram

WORDS = [f"w{number}" for number in range(400)]
LONG = " ".join(WORDS)


def chain(words):
    return [Item(words[0], chain(words[1:]))] if words else []


def pictures(*blocks, title="Title"):
    slides = slides_of(Lecture("", [Chapter("Chapter", [Document(title, blocks)])]))
    return [slide_picture(slide, 1) for slide in slides]


def words_on(pictures):
    texts = (each.text for picture in pictures for each in picture.elements if isinstance(each, Lettering))
    return set(re.findall(r"\w+", " ".join(texts)))


@pytest.mark.parametrize(
    ("block", "count"),
    [
        (Paragraph(LONG), 400),
        (Heading(LONG), 400),
        (Outline([Item(LONG)]), 400),
        (Outline(chain(WORDS[:30])), 30),
        (Grid(["a", "b"], [[word, "1"] for word in WORDS[:40]]), 40),
        (Grid(["a", "b"], [["1", LONG]]), 400),
        (Bars("p", [(word, 0.5) for word in WORDS[:30]]), 30),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_does_not_fit_goes_on_and_nothing_is_lost(block, count):
    made = pictures(Paragraph("First:"), block, Paragraph("last"))
    assert len(made) > 2
    assert [fault for picture in made for fault in faults_of(picture)] == []
    assert words_on(made) >= {*WORDS[:count], "First", "last"}


def test_a_long_title_is_given_in_full():
    made = pictures(Paragraph("text"), title=" ".join(WORDS[:30]))
    assert words_on(made) >= set(WORDS[:30]) and not list(faults_of(made[1]))


@pytest.mark.parametrize("seed", [0, 5])
def test_a_large_graph_comes_in_parts_that_can_be_read(seed):
    diagram = random_diagram(Random(seed), 24)
    made = pictures(diagram)
    assert words_on(made) >= {node.text.split()[0] for node in diagram.nodes} | {edge.label for edge in diagram.edges}
    assert min(each.font.size for picture in made for each in picture.elements if isinstance(each, Lettering)) >= 13
    assert [fault for picture in made for fault in faults_of(picture)] == []


def test_a_junction_stays_between_its_sources_and_its_target():
    nodes = [DiagramNode(name, is_junction=name == "or") for name in ("a", "b", "x", "y", "or")]
    edges = [DiagramEdge(*ends) for ends in ((4, 2), (0, 3), (1, 3), (0, 4), (1, 4))]
    assert [part.nodes for part in halves(Diagram("", nodes, edges))] == [
        [*nodes[:3], nodes[4]],
        [*nodes[:2], nodes[3]],
    ]


def test_no_heading_is_left_at_the_foot_of_a_slide():
    rows = Grid([], [[word] for word in WORDS[:7]])
    _, first, second = pictures(rows, Heading("Outer"), Heading("Inner"), rows)
    assert "Outer" not in words_on([first]) and {"Outer", "Inner"} <= words_on([second])
