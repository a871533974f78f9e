from dubio.authoring.graph.diagrams import as_logic_diagram
from dubio.authoring.graph.rule_graph import RuleGraph
from dubio.formats.loading import load


def edges(source):
    diagram = as_logic_diagram(RuleGraph.of(load(source)))
    return {(diagram.nodes[e.source].text, diagram.nodes[e.target].text, e.label) for e in diagram.edges}


def test_one_rule_with_or_looks_unlike_two_rules():
    assert edges("pitfalls/01-two-rules-or-one") == {
        ("smoke", "or", ""),
        ("alarm", "or", ""),
        ("or", "leave_one", "1"),
        ("smoke", "leave_two", "1"),
        ("alarm", "leave_two", "1"),
    }


def test_an_exception_has_an_edge_of_its_own():
    assert {("penguin", "flies", "blocks"), ("penguin", "flies", "-0.9")} <= edges("pitfalls/14-penguin")
