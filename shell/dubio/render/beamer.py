"""A lecture as Beamer slides, which compile alone. Text and tables are ordinary LaTeX, and pictures are TikZ."""

from collections.abc import Iterator

from dubio.model.document import Heading, Lecture
from dubio.render.latex import block_lines
from dubio.render.latex_text import escape, font_setup
from dubio.render.pages.pagination import SetBlock
from dubio.render.pages.slides import Slide, slides_of
from dubio.render.pictures.picture import ACCENT
from dubio.render.pictures.tikz import to_tikz

_SCALE = 0.472  # from the points of a slide to those of Beamer's page of 16 by 9 cm
_LINE_CHARACTERS = 80
_LOOK = rf"""\usepackage{{array,booktabs,tikz}}
\definecolor{{accent}}{{HTML}}{{{ACCENT.removeprefix("#").upper()}}}
\setbeamercolor{{structure}}{{fg=accent}}
\setbeamersize{{text margin left=8mm, text margin right=8mm}}
\setbeamerfont{{frametitle}}{{series=\bfseries}}
\setbeamerfont{{itemize/enumerate subbody}}{{size=\normalsize}}
\setbeamerfont{{itemize/enumerate subsubbody}}{{size=\normalsize}}
\setbeamertemplate{{itemize items}}[circle]
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{frametitle}}{{\vskip3mm\insertframetitle\vskip1mm}}
\renewcommand{{\arraystretch}}{{1.12}}
\newcommand{{\footer}}{{}}
\setbeamertemplate{{footline}}{{\color{{black!65}}\hskip8mm\footer\hfill\insertframenumber\hspace*{{8mm}}\vskip2mm}}"""


def to_beamer(lecture: Lecture) -> str:
    frames = []
    footer = ""
    for slide in slides_of(lecture):
        if slide.footer != footer and not slide.is_cover:
            footer = slide.footer
            frames.append(rf"\renewcommand{{\footer}}{{{escape(footer)}}}")
        frames.append("\n".join(_frame(slide)))
    body = "\n\n".join(frames)
    engine, fonts = font_setup(body, sans_serif=True)
    preamble = [f"% !TEX program = {engine}", r"\documentclass[aspectratio=169]{beamer}", *fonts, _LOOK]
    return "\n".join([*preamble, r"\begin{document}", "", body, "", r"\end{document}", ""])


def _frame(slide: Slide) -> Iterator[str]:
    if slide.is_cover:
        yield r"\begin{frame}[plain]"
        yield rf"\centering\huge\bfseries\structure{{{escape(slide.title)}}}\par"
    else:
        yield rf"\begin{{frame}}[t]{{{escape(slide.title)}}}"
        if slide.large_type:
            yield r"\Large"
        for number, each in enumerate(slide.body):
            if number:
                yield r"\par\medskip"
            yield from _block(each)
    yield r"\end{frame}"


def _block(each: SetBlock) -> Iterator[str]:
    if each.is_drawn:
        yield from to_tikz(each.picture, _SCALE)
    elif isinstance(each.block, Heading):
        yield rf"\structure{{\textbf{{{escape(each.block.text)}}}}}"
    else:
        yield from block_lines(each.block, _LINE_CHARACTERS)
