import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from dubio.model.document import Chapter, Document, Lecture
from dubio.model.errors import InputError
from dubio.reasoners.default.atms import lattice
from dubio.render.writing import export
from tests.render.samples import diagram_of, everywhere

TEXT = r"\end{frame} <b>_$#&%"
LATTICE = lattice.draw(3, [0b011], [0b101])
LECTURE = Lecture("", [Chapter(TEXT, [Document(TEXT, [*everywhere(TEXT).blocks, diagram_of(TEXT), LATTICE])])])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_beamer_compiles_alone_and_nothing_overflows(tmp_path):
    export(LECTURE, tmp_path / "deck.tex")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", "deck.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout[-2000:]


def test_text_stays_text_in_markdown_and_its_drawings(tmp_path):
    export(LECTURE, tmp_path / "deck.md")
    _, _, slides = (tmp_path / "deck.md").read_text("utf-8").split("---\n", 2)
    assert "<b>" not in MarkdownIt().enable("table").render(slides)
    drawn = [
        text for file in (tmp_path / "deck-figures").iterdir() for text in ElementTree.parse(file).getroot().itertext()
    ]
    assert TEXT in drawn and "ABC †" in drawn


def test_the_pdf_has_a_page_for_each_of_beamers_frames(tmp_path):
    export(LECTURE, tmp_path / "deck.pdf")
    export(LECTURE, tmp_path / "deck.tex")
    pages = re.findall(rb"/Type /Page\b", (tmp_path / "deck.pdf").read_bytes())
    assert len(pages) == (tmp_path / "deck.tex").read_text("utf-8").count(r"\begin{frame}") > 2


def test_only_the_pdf_needs_matplotlib(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    export(LECTURE, tmp_path / "deck.md")
    with pytest.raises(InputError, match="pip install matplotlib"):
        export(LECTURE, tmp_path / "deck.pdf")


@pytest.mark.parametrize(("suffix", "edge"), [(".md", " --- "), (".tex", r"\path[draw={rgb,255:red,89")])
def test_a_lattice_of_three_has_twelve_lines_in_a_document_too(tmp_path, suffix, edge):
    export(Document("", [LATTICE]), tmp_path / f"out{suffix}")
    text = (tmp_path / f"out{suffix}").read_text("utf-8")
    assert text.count(edge) == 12 and "╱" not in text
