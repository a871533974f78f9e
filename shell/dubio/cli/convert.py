"""`dubio convert`: networks and spreadsheets to rule files, and rule files to networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import click

from dubio.cli.options import force_option, hypothesis_option
from dubio.cli.output import remark, say
from dubio.cli.table_options import ChanceOption, TableChoices, chosen_options, table_options
from dubio.formats.convert.conversion import convert, load_source
from dubio.formats.convert.report import conversion_summary
from dubio.formats.files import any_private, refuse, write_file
from dubio.formats.hpo.releases import read_release
from dubio.formats.loading import HPO_SUFFIXES
from dubio.formats.sheets.links import TICK_STRENGTH, LinkOptions, TableOfCasesError
from dubio.learning.case_table import CaseTable
from dubio.learning.new_base import learn_from_table
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.support.progress import progress


@click.command("convert")
@click.argument("sources", metavar="IN", nargs=-1, required=True)
@click.argument("output", metavar="OUT", type=click.Path(path_type=Path))
@hypothesis_option
@click.option(
    "--as",
    "meaning",
    type=click.Choice(["causes", "cf"]),
    help="A sheet's numbers: the chance that the hypothesis causes the finding (the default), or certainty factors.",
)
@click.option(
    "--faults",
    type=click.Choice(["several", "one"]),
    help="How many of a sheet's hypotheses may hold at once (default: several, but one in an FMEA).",
)
@click.option("--prior", type=ChanceOption(), help="The prior of each hypothesis for which a sheet gives none.")
@click.option(
    "--leak",
    type=ChanceOption(),
    help="The chance of a sheet's finding without any cause (0.01, or 0.0001 for one fault).",
)
@click.option(
    "--strength",
    type=ChanceOption(0, 1, min_open=True),
    default=TICK_STRENGTH,
    help=f"The strength of a link that is only ticked or listed (default: {TICK_STRENGTH}).",
)
@click.option(
    "--no-counts-against",
    "absence_counts",
    is_flag=True,
    help="With certainty factors: a no to a finding counts against its hypotheses as much as a yes counts for them.",
)
@click.option(
    "--findings-first", is_flag=True, help="The first column holds findings, and its heading does not say so."
)
@table_options
@force_option
def command(
    sources: Sequence[str],
    output: Path,
    hypotheses: Sequence[str],
    meaning: str | None,
    faults: str | None,
    prior: float | None,
    leak: float | None,
    strength: float,
    absence_counts: bool,
    findings_first: bool,
    force: bool,
    **choices: Unpack[TableChoices],
) -> None:
    """Convert IN to OUT, and say what was assumed or could not be carried over.

    IN is a rule base, a network (.bif, .xml, .net, .xdsl) or a spreadsheet (.csv, .tsv, .xlsx) that holds a list of
    links or a grid of hypotheses by findings. From a table of cases, a base is learned as by `dubio learn`. OUT ends
    in .yaml, .bif or .xdsl.

    A release of the Human Phenotype Ontology is a pair: dubio convert hp.obo phenotype.hpoa rare.yaml
    """
    reading = LinkOptions(
        causal=None if meaning is None else meaning == "causes",
        one_fault=None if faults is None else faults == "one",
        prior=prior,
        leak=leak,
        tick_strength=strength,
        absence_counts=absence_counts,
        findings_first=findings_first,
        table=chosen_options(choices),
    )
    with progress(f"Reading {Path(sources[0]).name}"):
        kb = _base_in(sources, hypotheses, reading)
    if output.exists() and any(output.samefile(file) for file in kb.files):
        raise refuse(output, "is the file being converted; choose another name")
    with progress(f"Converting to {output.name}"):
        text, notes = convert(kb, output)
    write_file(output, text, overwrite=force, private=bool(kb.cases) and any_private(kb.files))
    say(f"Wrote {output}: {conversion_summary(kb)}")
    remark(notes)


def _base_in(sources: Sequence[str], hypotheses: Sequence[str], reading: LinkOptions) -> RuleBase:
    source = sources[0]
    if len(sources) > 1 or Path(source).suffix.lower() in HPO_SUFFIXES:
        if reading != LinkOptions():
            raise InputError("the options that say how to read a spreadsheet take one spreadsheet; leave them out")
        kb = read_release(sources)
        return kb.diagnosing(hypotheses) if hypotheses else kb
    try:
        return load_source(source, hypotheses, reading)
    except TableOfCasesError:
        if reading not in (LinkOptions(table=reading.table), LinkOptions(one_fault=True, table=reading.table)):
            message = "has a row for each case, from which its numbers are learned; leave out the options for links"
            raise refuse(source, message) from None
    kb = learn_from_table(CaseTable(source, options=reading.table))
    return kb.diagnosing(hypotheses) if hypotheses else kb
