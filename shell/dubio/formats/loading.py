"""Opening a rule base of any format, by its path or its bundled name."""

import os
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from dubio.formats.files import MAX_BYTES, read_text, refuse, shell_command
from dubio.formats.networks.packing import unpacked_name
from dubio.formats.other_formats import refuse_other_formats
from dubio.formats.rules.reader import NO_FILE, parse
from dubio.model.errors import InputError, suggest
from dubio.model.rulebase import RuleBase
from dubio.support.names import fold
from dubio.support.progress import progress

RULE_SUFFIXES = (".yaml", ".yml")
NETWORK_SUFFIXES = (".bif", ".xml", ".bifxml", ".xmlbif", ".net", ".xdsl")
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".arff", ".data")
SAVED_SUFFIX = ".dubio"
PHENOPACKET_SUFFIX = ".json"
HPO_SUFFIXES = (".obo", ".hpoa")
RARE_DISEASES = "rare-diseases"  # the name of the base that is built from the Human Phenotype Ontology


def load(source: str | Path | Mapping[str, Any], hypotheses: Iterable[str] | None = None) -> RuleBase:
    """Opens a rule file, a network file, a bundled base, or a mapping that has the keys of a rule file.

    Raises an InputError that says what is wrong. `hypotheses`, if any are given, are diagnosed in place of the file's.
    """
    if isinstance(source, Mapping):
        return _diagnosing(parse(source), _names(hypotheses))
    if "\n" in str(source) and not os.path.exists(source):
        raise InputError("this has several lines, and `load` takes a file's name; read text with `loads`")
    with progress(f"Loading {Path(source).name}"):
        return _open(source, _names(hypotheses))


def loads(text: str, hypotheses: Iterable[str] | None = None) -> RuleBase:
    """Reads the text of a rule file, as `load` reads the file. Its includes are looked for in the working folder."""
    if not isinstance(text, str):
        raise InputError(f"`loads` takes text, not {type(text).__name__}; `load` takes a path or a mapping")
    if len(text) > MAX_BYTES:
        raise refuse(NO_FILE, f"is larger than the limit of {MAX_BYTES >> 20} MiB", "limit")
    return _diagnosing(parse(text.removeprefix("\ufeff")), _names(hypotheses))


def _open(source: str | Path, chosen: list[str]) -> RuleBase:
    if is_rare_diseases(source):
        from dubio.formats.hpo.releases import installed_base  # imported on use, to keep start-up short

        return _diagnosing(installed_base(RARE_DISEASES), chosen)
    path = locate(source)
    if is_network(path):
        from dubio.formats.networks.reading import read_network  # imported on use, to keep start-up short

        return read_network(path, chosen or None)
    if path.suffix.lower() in HPO_SUFFIXES:
        command = shell_command(["dubio", "convert", path, path.with_suffix(".yaml")])
        raise refuse(path, f"is part of an ontology; if that is HPO, make a rule file of it: {command}", "unsupported")
    refuse_other_formats(path)
    if path.suffix.lower() == SAVED_SUFFIX:
        raise refuse(path, "is a saved consultation, and this takes a rule file; name that instead")
    if path.suffix.lower() in SHEET_SUFFIXES:
        command = shell_command(["dubio", "convert", path, path.with_suffix(".yaml")])
        raise refuse(path, f"is a spreadsheet; make a rule file of it first: {command}", "spreadsheet")
    return _diagnosing(parse(read_text(path), str(path)), chosen)


def _names(hypotheses: Iterable[str] | None) -> list[str]:
    return [hypotheses] if isinstance(hypotheses, str) else list(hypotheses or ())


def _diagnosing(kb: RuleBase, hypotheses: list[str]) -> RuleBase:
    return kb.diagnosing(hypotheses) if hypotheses else kb


def is_rare_diseases(source: str | Path) -> bool:
    """Whether this names the base that is built from HPO, which has no file. A real file of that name wins."""
    return fold(str(source)) == RARE_DISEASES and not os.path.isfile(source)


def is_rule_file(path: Path) -> bool:
    """Whether a file would be read as rules, as any is that has no suffix of a network or a spreadsheet."""
    return not is_network(path) and path.suffix.lower() not in SHEET_SUFFIXES


def is_network(path: Path) -> bool:
    """Whether a file has the name of a network, gzipped or not."""
    return unpacked_name(path).suffix.lower() in NETWORK_SUFFIXES


def opens_directly(path: Path) -> bool:
    """Whether a file has the name of a rule file or of a network."""
    return path.suffix.lower() in RULE_SUFFIXES or is_network(path)


def locate(source: str | Path) -> Path:
    """The file that a path or a bundled base's name stands for. A real file wins over a bundled base."""
    path = Path(source)
    if os.path.exists(path) and not path.is_dir():
        return path
    bundled_bases = bundled()
    name = fold(path.as_posix())
    if name in bundled_bases:
        return bundled_bases[name]
    if name == RARE_DISEASES:
        raise refuse(source, f"has no rule file; make one with: dubio convert {RARE_DISEASES} {RARE_DISEASES}.yaml")
    if os.path.isdir(path):
        raise refuse(path, "is a folder; name a rule file, which ends in .yaml or .yml")
    nearby = path.parent.glob("*") if os.path.isdir(path.parent) else ()
    files = sorted(str(file) for file in nearby if opens_directly(file))
    hint = suggest(str(source), [*files, *bundled_names()]) or "; `dubio` alone lists the bundled bases"
    raise refuse(source, f"there is no such file or bundled rule base{hint}")


def bundled_names() -> list[str]:
    """The names of all the bases that come with Dubio: those that have a file, and the one that is built."""
    return [*bundled(), RARE_DISEASES]


def bundled() -> dict[str, Path]:
    """The files of the bases that come with Dubio, by name, with the lessons (`pitfalls/...`) last."""
    folder = Path(str(resources.files("dubio.kb")))
    paths = [*sorted(folder.glob("*.yaml")), *sorted(folder.glob("pitfalls/*.yaml"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}
