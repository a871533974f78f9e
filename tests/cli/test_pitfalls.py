import json
import re
from urllib.parse import unquote

import pytest
from click.testing import CliRunner

from dubio.cli.main import main
from dubio.lessons.lesson import lesson_files


def dubio(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_every_lessons_cases_pass():
    result = dubio("test", *lesson_files().values())
    assert result.exit_code == 0, result.output


def test_json_lists_the_lessons():
    lessons = json.loads(dubio("pitfalls", "--json").stdout)
    assert [lesson["name"] for lesson in lessons] == list(lesson_files())
    assert lessons[0]["answers"] == {"smoke": {"yes": 0.8}, "alarm": {"yes": 0.3}}


def test_a_pipe_gets_the_list_or_the_lesson():
    assert "Zadeh's paradox" in dubio("pitfalls").stdout
    assert {"16%", "+0.95", "moral"} <= set(dubio("pitfalls", 4).stdout.split())


def test_export_never_replaces_a_file_unasked(tmp_path):
    path = tmp_path / "slides.md"
    assert dubio("pitfalls", 1, "--export", path).exit_code == 0
    assert dubio("pitfalls", 4, "--export", path).exit_code == 2
    assert "+0.86" in path.read_text("utf-8")
    assert dubio("pitfalls", 4, "--export", path, "--force").exit_code == 0
    assert "16%" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["dimond"], "did you mean 'diamond'"), ([99], "from 1 to 18"), (["--export", "a.png"], "which lesson")],
)
def test_a_bad_call_says_how_to_mend_it(arguments, message):
    result = dubio("pitfalls", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_teachers_own_file_needs_a_lesson(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text("variables: {a: {hypothesis: true, prior: 0.37}}\ncases: [{name: c}]\n")
    assert "is no lesson" in dubio("pitfalls", path).stderr
    path.write_text(path.read_text() + "lesson: {story: s, predict: p, moral: m, watch: [a], sweep: a}\n")
    assert "37%" in dubio("pitfalls", path).stdout


def test_chosen_lessons_make_one_deck_whose_drawings_are_beside_it(tmp_path):
    path = tmp_path / "week 3.md"
    assert dubio("pitfalls", "nixon", 2, "--export", path).exit_code == 0
    text = path.read_text("utf-8")
    assert re.findall(r"(?m)^# (\d+)", text) == ["13", "2"]
    linked = {tmp_path / unquote(link) for link in re.findall(r"!\[\w+\]\((.*?)\)", text)}
    assert linked == set((tmp_path / "week 3-figures").iterdir())
    assert any("AB ✗" in file.read_text("utf-8") for file in linked)


def test_homework_is_not_written_if_its_key_is_in_the_way(tmp_path):
    sheet, key = tmp_path / "hw.md", tmp_path / "hw-key.md"
    key.write_text("mine")
    assert "exists already" in dubio("pitfalls", 2, "--homework", "--export", sheet).stderr
    assert not sheet.exists() and key.read_text() == "mine"
    assert dubio("pitfalls", 2, "--homework", "--seed", 7, "--export", sheet, "--force").exit_code == 0
    assert "sheet 7" in sheet.read_text("utf-8") and "counted twice" in key.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--seed 3", "goes with --homework"), ("--homework", "--export"), ("--homework --export a.png", ".pdf")],
)
def test_a_bad_call_for_homework_says_how_to_mend_it(arguments, message):
    result = dubio("pitfalls", 2, *arguments.split())
    assert result.exit_code == 2 and message in result.stderr
