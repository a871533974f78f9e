import re

import pytest

from dubio.lessons.lesson import lesson_files, open_lesson
from dubio.lessons.parts import as_document
from dubio.lessons.slides import as_deck
from dubio.model.document import Drawing, Plot
from dubio.render.markdown import to_markdown


@pytest.mark.parametrize("name", lesson_files())
def test_every_lesson_makes_slides_and_its_prose_holds_no_result(name):
    study = open_lesson(name)
    document = as_document(study, study.first_parameter)
    assert study.first_parameter.name == study.lesson.sweep
    assert any(isinstance(block, Plot) for block in document.blocks)
    assert "crashed" not in to_markdown(document)
    prose = " ".join([study.lesson.story, study.lesson.predict, study.lesson.moral])
    assert set(re.findall(r"\d[\d.]*\d%?", prose)) <= {"0.2", "20%"}  # EMYCIN's threshold, and lesson 12's premise


def test_the_nixon_diamond_draws_its_lattice_in_a_figure_too():
    study = open_lesson("nixon")
    deck = as_deck(study, study.first_parameter)
    for blocks in (deck.blocks, deck.figure.blocks):
        assert any(isinstance(block, Drawing) and "✗" in block.text for block in blocks)
