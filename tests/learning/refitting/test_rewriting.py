from dataclasses import replace

import pytest

from dubio.formats.loading import load
from dubio.formats.rules.reader import parse
from dubio.learning.refitting.rewriting import refitted_text
from dubio.model.errors import InputError


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "part.yaml").write_text("variables: {b: {prior: 0.2}}\n")
    (tmp_path / "main.yaml").write_text("# Mine.\ninclude: [part.yaml]\nvariables: {a: {prior: 0.1}}\n")
    return load(tmp_path / "main.yaml")


def with_prior(kb, name):
    return kb.with_variables(replace(kb.variables[name], prior=(0.25, 0.75)))


def test_a_number_of_the_file_itself_is_changed_in_place(kb, tmp_path):
    text, obstacle = refitted_text(kb, with_prior(kb, "a"), tmp_path / "new.yaml")
    assert (text, obstacle) == ((tmp_path / "main.yaml").read_text().replace("0.1", "0.25"), None)


def test_an_included_number_is_written_afresh_but_never_over_the_base(kb, tmp_path):
    text, obstacle = refitted_text(kb, with_prior(kb, "b"), tmp_path / "new.yaml")
    assert obstacle and parse(text).prior("b") == (0.25, 0.75)
    with pytest.raises(InputError, match="in place"):
        refitted_text(kb, with_prior(kb, "b"), tmp_path / "main.yaml")
