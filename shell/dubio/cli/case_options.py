"""What `learn` and `evaluate` share in taking logged cases."""

from collections.abc import Sequence

import click

from dubio.formats.sheets.roles import TableOptions
from dubio.learning.closed_cases import ClosedCases
from dubio.learning.report import no_closed_case
from dubio.model.rulebase import RuleBase

fair_sample_option = click.option(
    "--fair-sample",
    is_flag=True,
    help="The cases are a fair sample, however many of them failed, so a refit takes the rate of failure from them.",
)


def read_closed_cases(kb: RuleBase, sources: Sequence[str], blank: str, options: TableOptions) -> ClosedCases:
    """The closed cases of the base in these files and folders. The options for a table must not have been given."""
    if blank or options != TableOptions():
        raise click.UsageError("--target, --column, --blank, --ignore and --sheet do not apply to saved consultations")
    closed = ClosedCases(kb, sources)
    if not closed.cases:
        raise no_closed_case(closed)
    return closed
