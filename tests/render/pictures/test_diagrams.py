from random import Random

import pytest

from dubio.render.pictures.diagrams import diagram_picture
from dubio.render.pictures.layers import LayeredGraph, layer_numbers
from dubio.render.pictures.picture import Curve
from tests.render.samples import faults_of, lettering_boxes, random_diagram


def points_along(curve):
    start = curve.start
    for segment in curve.segments:
        for step in range(5):
            points = [start, *segment]
            while len(points) > 1:  # de Casteljau's algorithm
                points = [
                    [a + (b - a) * step / 4 for a, b in zip(points[n], points[n + 1], strict=True)]
                    for n in range(len(points) - 1)
                ]
            yield points[0]
        start = segment[-1]


@pytest.mark.parametrize("seed", range(15))
def test_no_text_overlaps_and_no_edge_runs_through_any_but_its_own_label(seed):
    diagram = random_diagram(Random(seed), 7)
    picture = diagram_picture(diagram)
    assert list(faults_of(picture)) == []
    boxes = list(lettering_boxes(picture))
    lines = [each for each in picture.elements if isinstance(each, Curve) and not each.fill]
    for edge, line in zip(diagram.edges, lines, strict=True):
        crossed = {text for x, y in points_along(line) for text, (a, b, c, d) in boxes if a < x < c and b < y < d}
        assert crossed <= {edge.label}


def test_edges_lead_to_later_layers_and_a_source_stands_next_to_its_target():
    assert layer_numbers(4, [(0, 1), (1, 2), (3, 2)]) == [0, 1, 2, 1]


def test_a_needless_crossing_is_undone():
    (left, right) = LayeredGraph([0, 0, 0, 1, 1], [(0, 4), (1, 3), (2, 4), (2, 3)]).layers
    assert left[1] == 2 and (left[0], right[0]) in [(0, 4), (1, 3)]
