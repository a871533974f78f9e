"""`dubio query`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import Choices, consultation_options, export_option, force_option, json_option, open_consultation
from dubio.cli.output import remark, show, show_json, write_export
from dubio.model.errors import InputError
from dubio.reasoners.problem import Problem
from dubio.report.queries import Queries
from dubio.report.query_document import query_document
from dubio.report.query_json import query_json
from dubio.report.query_results import QueryRequest, run_queries
from dubio.support.progress import progress


@click.command()
@click.argument("source", metavar="KB")
@click.argument("conditions", metavar="[CONDITION]...", nargs=-1)
@consultation_options
@click.option("--explain", is_flag=True, help="The most probable joint values of the hypotheses.")
@click.option("--all", "everything", is_flag=True, help="The most probable joint values of all the variables.")
@click.option("--weights", metavar="VALUE", help="Each answer's weight of evidence for `x`, `not x` or `x is v`.")
@click.option("--separated", nargs=2, metavar="A B", help="Whether two variables are d-separated, with the paths.")
@json_option
@export_option
@force_option
def command(
    source: str,
    conditions: Sequence[str],
    explain: bool,
    everything: bool,
    weights: str | None,
    separated: tuple[str, str] | None,
    as_json: bool,
    export: Path | None,
    force: bool,
    **choices: Unpack[Choices],
) -> None:
    """Ask the probability model, given some answers.

    Prints each CONDITION's probability. With nothing asked, prints the most probable explanation and the evidence
    for the likeliest hypothesis.

    \b
    dubio query sneeze "cold and sneezes" "temperature > 38.2"
    dubio query sneeze -a sneezes=yes -a cat=yes --explain --weights cold
    dubio query sneeze -a sneezes=yes --separated cold cat
    """
    file, remarks = open_consultation(source, choices)
    remark(remarks)
    request = QueryRequest(conditions, explain, everything, weights, separated)
    try:
        with progress("Working out the probabilities"):
            results = run_queries(Queries(file.consultation), request)
            document = query_document(file.consultation.snapshot, request, results)
    except Problem as problem:
        raise InputError(str(problem)) from None
    if export:
        write_export(document, export, force)
    if as_json:
        show_json(query_json(results))
    else:
        show(document)
