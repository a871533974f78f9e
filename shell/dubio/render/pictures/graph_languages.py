"""A diagram as source for Graphviz or Mermaid. Nodes are numbered, so users' text stands only in escaped labels."""

import re

from dubio.model.document import Diagram, EdgeStyle, NodeShape, Tint
from dubio.support.wording import printable

_DOT_SHAPES = {
    NodeShape.BOX: "shape=box",
    NodeShape.ROUNDED: 'shape=box, style="rounded,filled"',
    NodeShape.OVAL: "shape=ellipse",
    NodeShape.HEXAGON: 'shape=hexagon, style="bold,filled"',
    NodeShape.DIAMOND: "shape=diamond",
}
_DOT_STYLES = {
    EdgeStyle.SOLID: "solid",
    EdgeStyle.DASHED: "dashed",
    EdgeStyle.DOTTED: "dotted",
    EdgeStyle.DASH_DOTTED: "dotted",
    EdgeStyle.BOLD: "bold",
}
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})

_MERMAID_BRACKETS = {
    NodeShape.BOX: ("[", "]"),
    NodeShape.ROUNDED: ("(", ")"),
    NodeShape.OVAL: ("([", "])"),
    NodeShape.HEXAGON: ("{{", "}}"),
    NodeShape.DIAMOND: ("{", "}"),
}
_MERMAID_ARROWS = {
    EdgeStyle.SOLID: "-->",
    EdgeStyle.DASHED: "-.->",
    EdgeStyle.DOTTED: "--o",
    EdgeStyle.DASH_DOTTED: "-.-o",
    EdgeStyle.BOLD: "==>",
}
# Mermaid reads HTML, Markdown, maths, icons and its own directives in a label. These characters could start one.
_MERMAID_MARKUP = re.compile(
    r"""
      [^\w .,()?'/-]              # any but letters, digits and harmless punctuation
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore at either end of a word, which is emphasis
    | ^-(?!\d)                    # the bullet of a list
    | ^\d(?=\d*[.)][ ])           # the number of an item in a list
    """,
    re.VERBOSE,
)


def to_dot(diagram: Diagram, title: str) -> str:
    statements = [
        f"rankdir=LR; labelloc=t; label={_dot_string(title)}",
        'node [fontname="sans-serif"]',
        'edge [fontname="sans-serif", fontsize=10]',
    ]
    for number, node in enumerate(diagram.nodes):
        look = _DOT_SHAPES[node.shape]
        if node.tint is not Tint.WHITE:
            look += f', fillcolor="{node.tint.value}"'
        statements.append(f"n{number} [label={_dot_string(node.text)}, {look}]")
    for edge in diagram.edges:
        attributes = f"label={_dot_string(edge.label)}, style={_DOT_STYLES[edge.style]}"
        statements.append(f"n{edge.source} -> n{edge.target} [{attributes}]")
    return "".join(["digraph rules {\n", *(f"  {statement};\n" for statement in statements), "}\n"])


def to_mermaid(diagram: Diagram) -> str:
    lines = []
    for number, node in enumerate(diagram.nodes):
        opening, closing = _MERMAID_BRACKETS[node.shape]
        lines.append(f"n{number}{opening}{_mermaid_string(node.text)}{closing}")
    for edge in diagram.edges:
        link = "---" if diagram.hasse else _MERMAID_ARROWS[edge.style]
        if edge.label:
            link += f"|{_mermaid_string(edge.label)}|"
        lines.append(f"n{edge.source} {link} n{edge.target}")
    return "".join([f"flowchart {'BT' if diagram.hasse else 'LR'}\n", *(f"  {line}\n" for line in lines)])


def _dot_string(text: str) -> str:
    return f'"{printable(text).translate(_DOT_ESCAPES)}"'


def _mermaid_string(text: str) -> str:
    one_line = " ".join(printable(text).split()) or "\N{NO-BREAK SPACE}"  # a label may not be empty
    escaped = _MERMAID_MARKUP.sub(lambda markup: f"#{ord(markup[0])};", one_line)
    return f'"{escaped}"'
