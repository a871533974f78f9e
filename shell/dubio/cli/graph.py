"""`dubio graph`"""

from collections.abc import Sequence

import click

from dubio.authoring.graph import report
from dubio.authoring.graph.diagrams import as_diagram
from dubio.authoring.graph.rule_graph import RuleGraph
from dubio.cli.options import hypothesis_option
from dubio.cli.output import remark, show
from dubio.formats.loading import load
from dubio.render.pictures.graph_languages import to_dot, to_mermaid

_DEPTH = 2


@click.command()
@click.argument("source", metavar="KB")
@click.option("--around", multiple=True, metavar="NAME", help="Draw only what leads to this variable, and from it.")
@click.option(
    "--depth", type=click.IntRange(1), metavar="N", help=f"How many arrows --around follows (default: {_DEPTH})."
)
@click.option("--all", "everything", is_flag=True, help="Draw every arrow in the terminal, however many.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "dot", "mermaid"], case_sensitive=False),
    default="text",
    help="Text for the terminal, or source for Graphviz or Mermaid.",
)
@hypothesis_option
def command(
    source: str, around: Sequence[str], depth: int | None, everything: bool, form: str, hypotheses: Sequence[str]
) -> None:
    """Draw the rule graph.

    \b
    dubio graph car
    dubio graph car --around no_spark
    dubio graph car --format dot | dot -Tsvg > car.svg
    """
    if depth and not around:
        raise click.UsageError("--depth goes with --around NAME")
    kb = load(source, hypotheses)
    focus = list(dict.fromkeys(kb.variable(name).name for name in around))
    graph = RuleGraph.of(kb)
    if focus:
        graph = graph.around(focus, depth or _DEPTH)
    if form == "text":
        show(report.as_document(graph, focus, everything))
    elif form == "dot":
        click.echo(to_dot(as_diagram(graph), kb.title), nl=False)
    else:
        click.echo(to_mermaid(as_diagram(graph)), nl=False)
        remark(report.mermaid_remarks(graph))
