import re

import pytest
from click.testing import CliRunner

from dubio.cli.main import main
from tests.publishing.pages import PageData

BASE = """
variables:
  flu: {hypothesis: true, prior: 0.3}
  fever: {ask: "Fever?", prior: 0.1}
rules: [{if: flu, causes: {fever: 0.9}}]
cases: [{name: Mrs Private, answers: {fever: yes}}]
"""


def publish(*arguments):
    return CliRunner().invoke(main, ["publish", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def base(tmp_path):
    path = tmp_path / "secret folder" / "my flu.yaml"
    path.parent.mkdir()
    path.write_text(BASE)
    return path


def test_the_page_names_the_base_but_not_its_folder_or_its_cases(base, tmp_path):
    result = publish(base, "-o", tmp_path / "page.html", "--reasoner", "cf")
    html = (tmp_path / "page.html").read_text("utf-8")
    html += PageData(html).text
    assert "4 states" in result.output
    assert "Every drawn case reaches its end" in result.output
    assert "dubio consult 'my flu.yaml' --reasoner cf" in html
    assert [word for word in ("secret", tmp_path.name, "Private", "Default logic") if word in html] == []


def test_a_file_is_replaced_only_by_force_and_the_same_base_gives_the_same_page(base, tmp_path):
    old, new = tmp_path / "old.html", tmp_path / "new.html"
    old.write_text("mine")
    assert (publish(base, "-o", old).exit_code, old.read_text()) == (2, "mine")
    publish(base, "-o", old, "--force")
    publish(base, "-o", new)
    assert old.read_bytes() == new.read_bytes()


def test_the_rule_file_cannot_be_taken_for_the_page(base):
    result = publish(base, "-o", base, "--force")
    assert (result.exit_code, base.read_text()) == (2, BASE)
    assert "must end in .html" in result.output


def test_a_base_without_questions_is_refused(base, tmp_path):
    base.write_text("variables: {flu: {hypothesis: true}}")
    result = publish(base, "-o", tmp_path / "page.html")
    assert result.exit_code == 2
    assert "no questions" in result.output


def test_a_base_without_probabilities_says_what_its_share_means(base, tmp_path):
    base.write_text("""
variables: {a: {hypothesis: true}, b: {}, q: {ask: "Q?"}}
rules: [{if: q, then: a}, {if: not a, then: b}, {if: b, then: a}, {if: b, then: q}]
""")
    result = publish(base, "-o", tmp_path / "page.html", "--states", 2)
    assert "answered at random" in result.output
    assert re.search(r"4[78]% to their end", result.output)  # half of 95%
