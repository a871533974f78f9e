from xml.etree import ElementTree

import pytest

from dubio.model.document import Document, Item, Outline
from dubio.render.html import to_html
from tests.render.samples import diagram_of, everywhere


def parsed(document):
    return ElementTree.fromstring(to_html(document).replace('"></div>', '"/></div>'))


@pytest.mark.parametrize("text", ["<script>x</script>", '" onerror="x', "&amp; $x$"])
def test_text_stays_text(text):
    page = parsed(Document(text, [*everywhere(text).blocks, diagram_of(text)]))
    assert list(page.itertext()).count(text) == 7
    assert [sorted(image.attrib) for image in page.iter("img")] == [["alt", "src", "style"]] * 3


def test_an_outline_keeps_its_nesting():
    page = parsed(Document("", [Outline([Item("a", [Item("b", [Item("c")])]), Item("d")])]))
    assert [item.text for item in page.findall("ul/li")] == ["a", "d"]
    assert page.find("ul/li/ul/li/ul/li").text == "c"
