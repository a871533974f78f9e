import pytest

from dubio.model.document import Bars, Document, Drawing, Grid, Item, Outline, Paragraph, Plot
from dubio.model.errors import InputError
from dubio.render.writing import export
from tests.render.samples import everywhere

TEXT_SUFFIXES = [".md", ".tex", ".csv", ".txt"]


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
def test_no_control_character_is_exported(tmp_path, suffix):
    export(everywhere("a\x1b\x00\x07\u202eb"), tmp_path / f"out{suffix}")
    assert not set((tmp_path / f"out{suffix}").read_text("utf-8")) & set("\x1b\x00\x07\u202e")


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
def test_an_outline_may_be_deeper_than_the_stack(tmp_path, suffix):
    item = Item("leaf")
    for _ in range(1100):
        item = Item("step", [item])
    export(Document("", [Outline([item])]), tmp_path / f"out{suffix}")
    assert (tmp_path / f"out{suffix}").read_text("utf-8").count("step") == 1100


@pytest.mark.parametrize("suffix", [*TEXT_SUFFIXES, ".svg"])
def test_empty_blocks_export(tmp_path, suffix):
    blocks = [Paragraph(""), Outline([]), Grid([], []), Grid(["a"], []), Bars("", []), Plot("", "", []), Drawing("")]
    export(Document("Title", blocks), tmp_path / f"out{suffix}")
    assert "Title" in (tmp_path / f"out{suffix}").read_text("utf-8")


def test_export_replaces_a_file_only_when_told_to(tmp_path):
    path = tmp_path / "out.md"
    export(Document("one", []), path)
    with pytest.raises(InputError, match="exists already"):
        export(Document("two", []), path)
    export(Document("three", []), path, overwrite=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("# three\n", 0o600)


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"\.md, \.tex"):
        export(Document("", []), tmp_path / "out.doc")
