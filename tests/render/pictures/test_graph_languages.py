import html
import re

import pytest

from dubio.authoring.graph.diagrams import as_diagram
from dubio.authoring.graph.rule_graph import RuleGraph
from dubio.formats.loading import load
from dubio.render.pictures.graph_languages import to_dot, to_mermaid


@pytest.mark.parametrize(
    "label", ['a"b\\', "<b>x</b> &amp; #35; [/x]", "`*a*` _b_ $$c$$ fa:fa-car %%{init}%%", "1. end |"]
)
def test_users_text_stays_text(label):
    kb = load("nixon")
    graph = RuleGraph.of(kb.with_variables(type(kb.variables["quaker"])("quaker", label=label)))
    dot = re.search(r'n0 \[label="((?:[^"\\]|\\.)*)", shape', to_dot(as_diagram(graph), ""))[1]
    assert html.unescape(re.sub(r"\\(.)", r"\1", dot)) == label
    mermaid = re.search(r'n0\(\["([^"]*)"\]\)', to_mermaid(as_diagram(graph)))[1]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), mermaid) == label
    assert re.fullmatch(r"[a-z\d ./-]*", re.sub(r"#\d+;", "", mermaid))
