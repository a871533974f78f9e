import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from dubio.model.document import Bars, Document, Grid, Item, Outline, Paragraph
from dubio.render.terminal import plain_lines, render, styled, to_text
from dubio.support.wording import printable
from tests.render.samples import AWKWARD, everywhere


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_on_screen(text):
    console = Console(file=io.StringIO(), width=78)
    console.print(render(everywhere(text).blocks))
    assert console.file.getvalue().count(printable(text)) == 12


@pytest.mark.parametrize("width", [20, 41, 78])
def test_nothing_is_wider_than_the_terminal(width):
    for text in ("word " * 30, "电池没电" * 20, "x" * 200):
        grid = Grid([text, "p", text], [[text, "12%", text]])
        assert max(map(cell_len, plain_lines([*everywhere(text).blocks, grid], width))) <= width


def test_numbers_line_up_on_the_right_beside_chinese():
    lines = plain_lines([Grid(["Fault", "CF"], [["电池", "-0.74"], ["Starter", "0.5"]])], 78)
    assert lines == ["Fault       CF", "───────  ─────", "电池     -0.74", "Starter    0.5"]


def test_outlines_hang():
    outline = Outline([Item("one two three", [Item("four five six"), Item("seven")])])
    assert plain_lines([outline], 14) == ["• one two", "  three", "  ├ four five", "  │ six", "  └ seven"]


def test_a_bars_number_keeps_a_small_doubt_and_a_small_chance():
    lines = plain_lines([Bars("p", [("a", 0.99996), ("b", 0.00004), ("c", 1)])], 78)
    assert [line.split()[1] for line in lines[1:]] == ["0.999", "4.0e-05", "1.000"]


def test_a_step_hangs_and_a_link_survives_wrapping():
    address = "https://example.org/a/long/path"
    lines = list(styled(f"Do:\n 1. Read all of {address}.", 20))
    assert ["".join(part.text for part in line) for line in lines][:2] == ["Do:", " 1. Read all of http"]
    linked = [part for line in lines for part in line if part.style and part.style.link == address]
    assert "".join(part.text for part in linked) == address and lines[2][0].text == "    "
    assert f"{address}." in to_text(Document("", [Paragraph(f"Read {address}.")]), 20).splitlines()
