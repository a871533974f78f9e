import re
from pathlib import Path
from typing import ClassVar

import jsonschema
import pytest
import yaml

from dubio.formats.rules import keys
from dubio.formats.rules.reader import parse
from dubio.formats.rules.schema import json_schema, starter
from dubio.formats.rules.writer import dump
from tests.formats.rules.samples import EVERYTHING, FILES

VALIDATOR = jsonschema.Draft7Validator(json_schema())
DOCS = Path(__file__).parents[3] / "docs"


class CoreLoader(yaml.CSafeLoader):
    """Types scalars by YAML 1.2's core schema, in which `yes`, `1:30` and dates are text, and `1e3` is a number."""

    yaml_implicit_resolvers: ClassVar = {}


for tag, pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    CoreLoader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None)


def schema_errors(text):
    """The complaints of an editor for YAML 1.1, and of one for YAML 1.2."""
    documents = [yaml.load(text, loader) for loader in (yaml.CSafeLoader, CoreLoader)]
    return [error.message for document in documents for error in VALIDATOR.iter_errors(document)]


def test_the_schema_is_one():
    assert list(jsonschema.Draft7Validator(VALIDATOR.META_SCHEMA).iter_errors(json_schema())) == []


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_real_files_validate(file):
    assert schema_errors(file.read_text("utf-8")) == []


def test_every_key_and_the_starter_validate():
    assert schema_errors(EVERYTHING) == schema_errors(dump(parse(EVERYTHING))) == schema_errors(starter()) == []
    assert parse(starter()).hypotheses == ("paper_jam", "off_network", "stuck_queue")


@pytest.mark.parametrize("word", ["yes", "No", "on", "null", "NULL", "True", "010", "1:30", "2024-01-02", "1e3", "熱"])
def test_words_that_yaml_retypes_validate_wherever_dubio_takes_them(word):
    text = """
title: WORD
otherwise: WORD
given:
  x: WORD
sets:
  things:
    - WORD
variables:
  WORD:
    ask: WORD
    label: WORD
    group: signs
  x:
    values:
      - WORD
      - other
    fault: WORD
    ask_if: WORD
    prior:
      WORD: 1
    advice:
      WORD: WORD
    repair:
      WORD:
        action: WORD
rules:
  - id: WORD
    if: WORD
    then: x is other
  - then: WORD
cases:
  - name: WORD
    answers:
      x: WORD
    expect:
      next: WORD
      bayes:
        WORD: 1
""".replace("WORD", word)
    assert word in parse(text).variables and schema_errors(text) == []


@pytest.mark.parametrize(
    "text",
    [
        *(f"variables: {{a: {{hypothesis: {word}}}}}" for word in ("Yes", "NO", "oN", "'true'", "tRUE")),
        *(f"variables: {{a: {{prior: {number}}}}}" for number in ("1e-3", ".5", "'0,5'", "5 %", "٠.٥")),
        "variables: {a: ~}\ndescription:\nlesson:\ngiven:\ncases: [{expect: ~}, {expect: {cf: Problem}}, ~]",
        "variables:\n  met(a, b, c):\n  d:\nrules: [{if: d, then: {met(a, b, c): 0.5}}, {if: met(a, b, c), then: d}]",
    ],
)
def test_what_dubio_accepts_validates(text):
    assert parse(text).variables and schema_errors(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "rulez: []",
        "variables: {a: {prior: oftn}}",
        "variables: {a: {hypothesis: maybe}}",
        "variables: {a: {pryor: 0.1}}",
        "variables: {a: {ask: [why]}}",
        "rules: [{if: a}]",
    ],
)
def test_slips_do_not_validate(text):
    assert schema_errors(text)


def test_the_reference_names_every_key():
    page = (DOCS / "write" / "language.md").read_text("utf-8")
    tables = [table for name, table in vars(keys).items() if name.isupper() and isinstance(table, dict)]
    assert [key for table in tables for key in table if not re.search(rf"[`{{ ]{key}[`:]", page)] == []
