"""`dubio pitfalls`"""

import sys
from pathlib import Path

import click

from dubio.cli.options import export_option, force_option, json_option
from dubio.cli.output import show, show_json, write_export
from dubio.cli.progress import progress_hidden
from dubio.lessons import pages
from dubio.lessons.lesson import Study, lesson_files, open_lesson
from dubio.lessons.parts import as_document


@click.command()
@click.argument("lesson", required=False)
@json_option
@export_option
@force_option
@click.option("--plain", is_flag=True, help="Print the lesson, for screen readers. A pipe does so by itself.")
def command(lesson: str | None, as_json: bool, export: Path | None, force: bool, plain: bool) -> None:
    """Take the guided tour of where certainty factors go wrong, and where they do not.

    LESSON is a number, a name such as diamond, or a rule file of your own that has a `lesson`.
    """
    if export and not lesson:
        raise click.UsageError(f"say which lesson to export, such as: dubio pitfalls 2 --export {export}")
    chosen = open_lesson(lesson) if lesson else None
    if export and chosen:
        write_export(as_document(chosen, chosen.first_parameter), export, force)
    if as_json:
        studies = [chosen] if chosen else _bundled_lessons()
        show_json([pages.as_json(study) for study in studies])
    elif export:
        return
    elif not plain and sys.stdin.isatty() and sys.stdout.isatty():
        with progress_hidden():
            _run_tour(chosen)
    elif chosen:
        show(as_document(chosen, chosen.first_parameter))
    else:
        show(pages.contents(_bundled_lessons()))


def _bundled_lessons() -> list[Study]:
    return [open_lesson(name) for name in lesson_files()]


def _run_tour(chosen: Study | None) -> None:
    """Opens the tour at its list of lessons, or at the chosen one. A user's own lesson makes a tour by itself."""
    from dubio.tui.lessons.tour import Tour

    studies = _bundled_lessons()
    files = [study.original.kb.files for study in studies]
    if chosen is None:
        Tour(studies).run()
    elif chosen.original.kb.files in files:
        Tour(studies, files.index(chosen.original.kb.files)).run()
    else:
        Tour([chosen], 0).run()
