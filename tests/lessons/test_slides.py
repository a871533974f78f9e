from functools import cache

import pytest

from dubio.lessons.lesson import open_lesson
from dubio.lessons.slides import as_lecture
from dubio.model.document import Diagram, Document, Plot
from dubio.render.pages.slides import slide_picture, slides_of
from dubio.render.terminal import to_text
from tests.render.samples import faults_of

NAMES = ["ranking", "nixon", "penguin", "zadeh"]


@cache
def lecture(name):
    return as_lecture([open_lesson(name)])


def slides(name):
    return {slide.title: slide for slide in lecture(name).chapters[0].slides}


@pytest.mark.parametrize("name", NAMES)
def test_the_question_comes_before_any_result_and_all_fits(name):
    titles = list(slides(name))
    assert titles[:3] == ["The story", "The rules", "Predict"] and titles[-1] == "The moral"
    assert isinstance(slides(name)["The rules"].blocks[0], Diagram)
    assert "%" not in "".join(to_text(slides(name)[title]) for title in titles[:3])
    assert [fault for slide in slides_of(lecture(name)) for fault in faults_of(slide_picture(slide, 1))] == []


def test_both_ranked_hypotheses_are_worked():
    assert "= 0.725" in to_text(slides("ranking")["Probability: Flat battery"])
    assert "= 0.604" in to_text(slides("ranking")["Probability: Dead board"])


def test_nixon_has_its_extensions_and_lattice_before_the_numbers():
    titles = list(slides("nixon"))
    assert titles.index("The extensions") < titles.index("The ATMS's environments") < titles.index("The result")
    lattice = slides("nixon")["The ATMS's environments"].blocks[-1]
    assert [node.text for node in lattice.nodes] == ["AB ✗", "A ★", "B ★", "{}"] and len(lattice.edges) == 4


def test_the_penguin_withdraws_a_conclusion():
    last = slides("penguin")["A conclusion is withdrawn"].blocks[-1]
    assert "After “Is Tweety a penguin? yes” it holds in none" in to_text(Document("", [last]), 200)


def test_zadehs_peak_is_spread_over_its_plot():
    plots = [
        block for block in slides("zadeh")["Changing the strength of first-opinion"].blocks if isinstance(block, Plot)
    ]
    tumour = plots[1].series[0]
    # The first doctor's spare mass joins the second's 0.99 and 0.01, against 0.01 × 0.01 for the tumour.
    assert tumour.y == pytest.approx([(1e-4 + 0.01 * (0.99 - x)) / (1e-4 + 0.99 - x) for x in tumour.x])
    assert 0.15 < tumour.y[len(tumour.y) // 2] < 0.5
