"""`dubio pitfalls`"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from dubio.cli.options import force_option, json_option
from dubio.cli.output import remark, show, show_json, write_export
from dubio.cli.progress import progress_hidden
from dubio.lessons import pages
from dubio.lessons.homework.sheets import set_homework
from dubio.lessons.lesson import Study, lesson_files, open_lesson
from dubio.lessons.parts import as_document
from dubio.lessons.slides import as_deck, as_lecture
from dubio.render.writing import SLIDE_SUFFIXES, export_together
from dubio.support.wording import listing

_SEED = 1


@click.command()
@click.argument("lessons", nargs=-1, metavar="[LESSON]...")
@json_option
@click.option(
    "--export",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write slides as .pdf, .tex or .md. One lesson can also be a .png, .svg, .csv or .txt file.",
)
@click.option("--homework", is_flag=True, help="Export a question sheet with fresh numbers, and its key beside it.")
@click.option("--seed", type=int, metavar="N", help=f"Which numbers the homework gets (default: {_SEED}).")
@force_option
@click.option("--plain", is_flag=True, help="Print the lesson, for screen readers. A pipe does so by itself.")
def command(
    lessons: Sequence[str],
    as_json: bool,
    export: Path | None,
    homework: bool,
    seed: int | None,
    force: bool,
    plain: bool,
) -> None:
    """Take the guided tour of where certainty factors go wrong, and where they do not.

    LESSON is a number, a name such as diamond, or a rule file of your own that has a `lesson`. With none, an export
    has the whole course.

    \b
    dubio pitfalls diamond
    dubio pitfalls --export course.pdf
    dubio pitfalls 2 4 nixon --homework --seed 7 --export week3.pdf
    """
    if seed is not None and not homework:
        raise click.UsageError("--seed goes with --homework")
    if homework and not export:
        raise click.UsageError("say where the homework goes, such as: dubio pitfalls --homework --export homework.pdf")
    chosen = [open_lesson(name) for name in lessons]
    studies = chosen or _bundled_lessons()
    if export and homework:
        _write_homework(studies, _SEED if seed is None else seed, export, force)
    elif export:
        _write_slides(studies, export, force)
    if as_json:
        show_json([pages.as_json(study) for study in studies])
    elif export:
        return
    elif not plain and sys.stdin.isatty() and sys.stdout.isatty():
        with progress_hidden():
            _run_tour(chosen)
    elif chosen:
        for study in chosen:
            show(as_document(study, study.first_parameter))
    else:
        show(pages.contents(studies))


def _write_slides(studies: Sequence[Study], path: Path, force: bool) -> None:
    if len(studies) == 1:
        write_export(as_deck(studies[0], studies[0].first_parameter), path, force)
    elif path.suffix.lower() in SLIDE_SUFFIXES:
        write_export(as_lecture(studies), path, force)
    else:
        forms = listing(SLIDE_SUFFIXES, "or")
        raise click.UsageError(f"several lessons go in a {forms} file; for any other, say which lesson to export")


def _write_homework(studies: Sequence[Study], seed: int, path: Path, force: bool) -> None:
    if path.suffix.lower() not in SLIDE_SUFFIXES:
        raise click.UsageError(f"homework goes in a {listing(SLIDE_SUFFIXES, 'or')} file")
    homework = set_homework(studies, seed)
    key_path = path.with_stem(f"{path.stem}-key")
    export_together({path: homework.sheet, key_path: homework.key}, force)
    remark([*homework.remarks, f"Wrote {path}, and its key to {key_path}"])


def _bundled_lessons() -> list[Study]:
    return [open_lesson(name) for name in lesson_files()]


def _run_tour(chosen: Sequence[Study]) -> None:
    """Opens the tour at its list of lessons, or at one of those. Several, or a user's own, are a tour by themselves."""
    from dubio.tui.lessons.tour import Tour

    studies = _bundled_lessons()
    files = [study.original.kb.files for study in studies]
    if not chosen:
        Tour(studies).run()
    elif len(chosen) == 1 and chosen[0].original.kb.files in files:
        Tour(studies, files.index(chosen[0].original.kb.files)).run()
    else:
        Tour(chosen, 0).run()
