"""The options that several commands share, and the consultation that they describe."""

import io
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NotRequired, TypedDict, TypeVar

import click

from dubio.cli.output import remark, reserve_for_json
from dubio.cli.progress import progress_hidden
from dubio.consultation.consultation import Consultation
from dubio.consultation.preferences import remembered_reasoners
from dubio.consultation.saving import SUFFIX, ConsultationFile
from dubio.consultation.script import follow
from dubio.formats.loading import load
from dubio.formats.logs.reading import LogReading
from dubio.formats.phenopackets import PatientReader, Phenopacket, read_phenopackets
from dubio.model.errors import InputError, suggest
from dubio.reasoners.context import METHODS, READINGS

F = TypeVar("F", bound=Callable[..., object])


class Number(click.FloatRange):
    """A number within a range. It refuses NaN, which click's own test of range lets through."""

    def convert(self, value: float, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


hypothesis_option = click.option(
    "--hypothesis",
    "hypotheses",
    multiple=True,
    metavar="NAME",
    help="Diagnose this variable, not the file's hypotheses.",
)
reasoner_option = click.option(
    "--reasoner",
    "reasoners",
    multiple=True,
    metavar="NAME",
    help="Use this reasoner: bayes, cf, default, naive, dempster, fuzzy or a plug-in.",
)
json_option = click.option("--json", "as_json", is_flag=True, callback=reserve_for_json, help="Print JSON.")
phenopackets_argument = click.argument("phenopackets", metavar="[PHENOPACKET]...", nargs=-1)
patient_option = click.option("--patient", metavar="ID", help="Of several phenopackets, take the one with this id.")


def _one_log(context: click.Context, _: click.Parameter, logs: Sequence[str]) -> str | None:
    """Of several, click would take the last and drop the others."""
    if len(logs) > 1:
        raise click.UsageError("--from takes one log; join several, as in: cat a.log b.log | dubio KB --from -")
    return logs[0] if logs else None


log_option = click.option(
    "--from",
    "log",
    multiple=True,
    callback=_one_log,
    metavar="FILE",
    help="Answer what this log shows. With -, it is read from standard input.",
)
force_option = click.option("--force", is_flag=True, help="Replace a file that exists.")
export_option = click.option(
    "--export",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write a .md, .pdf, .tex, .csv, .svg or .png file.",
)
_CONSULTATION_OPTIONS = (
    click.option(
        "-a",
        "--answer",
        "answers",
        multiple=True,
        metavar="NAME=VALUE",
        help="An answer: fever=yes, temperature=38.2, smell=unknown or, hedged, cat=yes@0.9. "
        "Also `next` for the next step of time, and `tried FAULT` for a repair that failed.",
    ),
    reasoner_option,
    click.option(
        "--lead", metavar="NAME", help="Let this reasoner rank the rows, give the verdict and say when to stop."
    ),
    hypothesis_option,
    click.option("--method", type=click.Choice(METHODS), help="Force exact inference, or a way of sampling."),
    click.option(
        "--derived", type=click.Choice(READINGS), help="How certainty factors are derived from probabilities."
    ),
)


class Choices(TypedDict):
    """The values of the `consultation_options`."""

    answers: Sequence[str]
    reasoners: Sequence[str]
    hypotheses: Sequence[str]
    method: str | None
    derived: str | None
    lead: NotRequired[str | None]


def consultation_options(command: F) -> F:
    """Adds the options that describe a consultation, which the command takes as `**choices: Unpack[Choices]`."""
    for option in reversed(_CONSULTATION_OPTIONS):
        command = option(command)
    return command


def chosen_patients(phenopackets: Sequence[str], patient: str | None) -> list[Phenopacket]:
    """The records in these files and folders or, if `patient` is given, those with that id."""
    for word in phenopackets:
        if "=" in word and not Path(word).exists():
            raise click.UsageError(f"an answer needs -a before it: -a {word}")
    packets = read_phenopackets(phenopackets)
    chosen = [packet for packet in packets if patient in (None, packet.id)]
    if patient and not chosen:
        raise InputError(f"no phenopacket has the id '{patient}'{suggest(patient, [packet.id for packet in packets])}")
    return chosen


def open_consultation(
    source: str, choices: Choices, packet: Phenopacket | None = None, interactive: bool = False
) -> tuple[ConsultationFile, list[str]]:
    """A new consultation on a rule base, or a saved one, with what the user should be told on opening it.

    Only one that is `interactive` starts with the reasoners that the user chose last time, so that scripts repeat.
    """
    reasoners = choices["reasoners"] or None
    if source.lower().endswith(SUFFIX):
        if choices["hypotheses"]:
            raise InputError("a saved consultation keeps its hypotheses; leave out --hypothesis")
        file, remarks = ConsultationFile.resume(Path(source))
    else:
        kb = load(source, choices["hypotheses"] or None)
        file = ConsultationFile(Consultation(kb, reasoners), source, choices["hypotheses"])
        if interactive and reasoners is None:
            reasoners = remembered_reasoners(file.source)
        remarks = []
    consultation = file.consultation
    before = consultation.panel.options
    options = replace(
        before,
        method=choices["method"] or before.method,
        derived=choices["derived"] or before.derived,
        lead=choices.get("lead") or before.lead,
    )
    consultation.reconfigure(reasoners=reasoners, options=options)
    remarks += give_answers(consultation, packet, choices["answers"])
    return file, [*consultation.kb.notes, *remarks]


def give_answers(consultation: Consultation, packet: Phenopacket | None, answers: Sequence[str]) -> list[str]:
    """Gives a record's findings and then the command line's answers, which may correct them. Says how it was read."""
    remarks = []
    if packet:
        reader = PatientReader(consultation.kb)
        consultation.update(reader.answers(packet).findings)
        remarks = list(reader.remarks(packet))
    follow(consultation, answers)
    return remarks


def give_log(consultation: Consultation, log: str) -> LogReading:
    """Gives the answers that the log of `--from` shows."""
    if log != "-":
        return consultation.read_log(Path(log))
    if not isinstance(sys.stdin, io.TextIOWrapper):
        raise InputError("--from - reads standard input, and that is closed")
    stream = sys.stdin.buffer
    if not sys.stdin.isatty():
        return consultation.read_log(stream)
    remark([f"Paste the log, then press {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'} on a new line."])
    with progress_hidden():
        pasted = stream.read()
    return consultation.read_log(pasted.decode(errors="replace"))
