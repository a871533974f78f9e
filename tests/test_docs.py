"""The docs' examples, run page by page in a folder of their own.

A YAML block whose first line is `# NAME.yaml` is saved under that name. A whole rule file must pass its cases.
In a console block, each shown line must be printed, in order; `...` stands for anything, and `cat` makes the file
that it shows. In a Python block, the comments that follow a `print` are its output.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import dubio
from dubio.authoring.cases.run import run_cases
from dubio.cli.main import COMMANDS, main
from dubio.formats.rules.reader import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_yaml(text):
    if named := re.match(r"# (\S+\.yaml)\n", text):
        Path(named[1]).write_text(text)
    if re.search(r"(?m)^variables:", text) and not re.search(r"(?m)^include:", text):
        assert [result.failures for result in run_cases(parse(text)) if result.failures] == []


def run_console(text):
    for name, content in re.findall(r"(?m)^\$ cat (\S+)\n((?:(?!\$ ).*\n)*)", text):
        Path(name).write_text(content)
    for command, shown in re.findall(r"(?m)^\$ dubio (.*)\n((?:(?!\$ ).*\n)*)", text):
        result = CliRunner().invoke(main, shlex.split(command, comments=True), catch_exceptions=False)
        assert result.exit_code != 2 or shown, result.output
        printed = " ".join(result.output.split())
        for wanted in filter(None, (" ".join(piece.split()) for piece in re.split(r"\n|\.\.\.", shown))):
            _, found, printed = printed.partition(wanted)
            assert found, f"`dubio {command}` does not print {wanted!r}:\n{result.output}"


def run_python(text, names, capsys):
    capsys.readouterr()
    exec(text, names)
    printed = capsys.readouterr().out.splitlines()
    shown = [line[2:] for lines in re.findall(r"print\(.*\n((?:# .*\n)+)", text) for line in lines.splitlines()]
    assert [line for line in shown if line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work_and_the_links_lead_somewhere(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(), {}
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text):
        if language == "yaml":
            run_yaml(block)
        elif language == "python":
            run_python(block, names, capsys)
        elif block.startswith(("$ dubio", "$ cat")):
            run_console(block)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_page_command_and_public_name_is_listed():
    readme, commands, python = (
        (ROOT / name).read_text() for name in ("README.md", "docs/use/commands.md", "docs/extend/python.md")
    )
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []
    assert [name for group in COMMANDS.values() for name in group if f"dubio {name}" not in commands] == []
    assert [name for name in dubio.__all__ if f"`{name}" not in python or not getattr(dubio, name)] == []
