"""Exporting: a document or a lecture written to a file, in the format that the file's suffix names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from dubio.formats.files import refuse, refuse_to_replace, write_file
from dubio.model.document import Document, Lecture
from dubio.model.errors import InputError
from dubio.render.beamer import to_beamer
from dubio.render.csv import to_csv
from dubio.render.latex import to_latex
from dubio.render.markdown import to_markdown
from dubio.render.markdown_slides import to_markdown_slides
from dubio.render.pages.sheets import a4_pages, figure_picture
from dubio.render.pages.slides import slide_picture, slides_of
from dubio.render.pictures.picture import Picture
from dubio.render.terminal import to_text
from dubio.support.wording import listing

SUFFIXES = (".md", ".tex", ".csv", ".txt", ".pdf", ".svg", ".png")
SLIDE_SUFFIXES = (".pdf", ".tex", ".md")
FileContents = Mapping[Path, str | bytes]


@dataclass(frozen=True, slots=True)
class Deck(Document):
    """A document that is a lecture in the formats that have slides, and a shorter document as a single picture."""

    lecture: Callable[[], Lecture]
    figure: Document


def export(content: Document | Lecture, path: Path | str, overwrite: bool = False) -> None:
    """Writes a document or a lecture to a file that its owner alone can read, since it may hold a case's answers."""
    export_together({Path(path): content}, overwrite)


def export_together(contents: Mapping[Path, Document | Lecture], overwrite: bool) -> None:
    """Like `export`, for several files. If one of them is in the way or cannot be made, none is written."""
    for path in contents:
        refuse_to_replace(path, overwrite)
    files = {file: data for path, content in contents.items() for file, data in _files(content, path).items()}
    for file in files:
        refuse_to_replace(file, overwrite)
    for folder in {file.parent for file in files if file not in contents}:
        _make_folder(folder)
    for file, data in files.items():
        write_file(file, data, overwrite=overwrite, private=True, limit=None)


def _files(content: Document | Lecture, path: Path) -> FileContents:
    if isinstance(content, Lecture):
        return _slide_files(content, path)
    if isinstance(content, Deck) and path.suffix.lower() in SLIDE_SUFFIXES:
        return _slide_files(content.lecture(), path)
    return {path: _document_file(content, path)}


def _slide_files(lecture: Lecture, path: Path) -> FileContents:
    match path.suffix.lower():
        case ".md":
            return to_markdown_slides(lecture, path)
        case ".tex":
            return {path: to_beamer(lecture)}
        case ".pdf":
            pictures = (slide_picture(slide, number) for number, slide in enumerate(slides_of(lecture), 1))
            return {path: _image(pictures, "pdf")}
    raise refuse(path, f"the name must end in {listing(SLIDE_SUFFIXES, 'or')}, which picks the form of the slides")


def _document_file(document: Document, path: Path) -> str | bytes:
    suffix = path.suffix.lower()
    match suffix:
        case ".md":
            return to_markdown(document)
        case ".tex":
            return to_latex(document)
        case ".csv":
            return to_csv(document)
        case ".txt":
            return to_text(document)
        case ".pdf":
            return _image(a4_pages(document), "pdf")
        case ".svg" | ".png":
            picture = figure_picture(document.figure if isinstance(document, Deck) else document)
            return _image([picture], suffix.removeprefix("."))
    forms = listing(SUFFIXES, "or", most=len(SUFFIXES))
    raise refuse(path, f"the name must end in {forms}, which picks the form of the export")


def _image(pictures: Iterable[Picture], image_format: str) -> bytes:
    if find_spec("matplotlib") is None:
        raise InputError(f"a .{image_format} file needs matplotlib; install it with: pip install matplotlib")
    from dubio.render.figures import to_image  # Matplotlib is optional, and slow to import

    return to_image(pictures, image_format)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise refuse(folder, f"cannot be made: {error.strerror}") from None
