import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dubio.model.document import Document, Item, Outline, Paragraph
from dubio.render.markdown import to_markdown
from dubio.support.wording import printable
from tests.render.samples import AWKWARD, everywhere


def markdown_texts(markdown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [[c for c in t.children if not c.type.startswith("strong")] for t in tokens if t.type == "inline"]
    texts = ["".join(c.content for c in children if c.type == "text") for children in inline]
    return texts + [token.content.removesuffix("\n") for token in tokens if token.type == "fence"]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_markdown(text):
    assert markdown_texts(to_markdown(everywhere(text))).count(printable(text)) == 12


@given(st.text("\\`*_[]<>()|$~&#!+-=.:;1a /@", min_size=1, max_size=6).map(str.strip).filter(bool))
@settings(derandomize=True, max_examples=150, deadline=None)
def test_markdown_reads_back_as_the_same_text(text):
    assert markdown_texts(to_markdown(everywhere(text))).count(text) >= 12


def test_markdown_leaves_harmless_text_readable():
    text = "-0.74 for low_fuel, <1% if volts < 12 & rising"
    assert to_markdown(Document("", [Paragraph(text)])) == text + "\n"


def test_steps_keep_their_lines_and_addresses_are_links():
    advice = "Do this:\n1. Open *it*.\n2. See https://example.org/a_b_?c=1&d;."
    html = MarkdownIt("commonmark").render(to_markdown(Document("", [Outline([Item(advice)])])))
    link = '<a href="https://example.org/a_b_?c=1&amp;d">https://example.org/a_b_?c=1&amp;d</a>'
    assert f"<li>Do this:<br />\n1. Open *it*.<br />\n2. See {link};.</li>" in html
