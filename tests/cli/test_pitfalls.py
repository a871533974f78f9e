import json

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
    [(["dimond"], "did you mean 'diamond'"), ([99], "from 1 to 18"), (["--export", "a.md"], "which lesson")],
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
