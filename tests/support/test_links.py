import pytest

from dubio.support.links import split_links


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("See https://example.org/a?b=1&c=2#d.", ["https://example.org/a?b=1&c=2#d"]),
        ("(see HTTP://example.org/Pod_(k8s)), then", ["HTTP://example.org/Pod_(k8s)"]),
        ("[one](https://a.example),https://b.example\nnext", ["https://a.example", "https://b.example"]),
        ('<a href="https://a.example/x">', ["https://a.example/x"]),
        ("见https://例え.example/道。好", ["https://例え.example/道"]),
        ("https://a.example/\x1b]8;;x", ["https://a.example/"]),
        ("javascript:alert(1) file:///etc ftp://a.example xhttp://a.example https:// https://.", []),
        ("", []),
    ],
)
def test_only_web_addresses_are_links_and_no_text_is_lost(text, addresses):
    spans = split_links(text)
    assert [span.text for span in spans if span.is_link] == addresses
    assert "".join(span.text for span in spans) == text
