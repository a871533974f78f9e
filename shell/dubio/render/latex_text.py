"""Plain text as LaTeX that prints it."""

import re
import unicodedata
from urllib.parse import quote

from dubio.render.layout import one_line
from dubio.support.links import split_links

_MATHS = {
    "≠": "neq", "≈": "approx", "≤": "leq", "≥": "geq", "×": "times", "±": "pm", "·": "cdot", "∞": "infty",
    "→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "⇒": "Rightarrow", "↑": "uparrow", "↓": "downarrow",
    "¬": "neg", "∧": "wedge", "∨": "vee", "⊥": "bot", "⊤": "top", "⊢": "vdash", "⊕": "oplus", "∅": "emptyset",
    "∩": "cap", "∪": "cup", "∈": "in", "⊂": "subset", "⊆": "subseteq", "Σ": "Sigma", "Θ": "Theta", "Ω": "Omega",
    "Δ": "Delta", "λ": "lambda", "μ": "mu", "✗": "times", "✓": "surd", "★": "star", "●": "bullet", "○": "circ",
    "†": "dagger", "÷": "div", "√": "surd",
}  # fmt: skip
# Box-drawing characters are in no standard TeX font.
_BOXES = dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+") | {"─": "-", "│": "|", "╱": "/", "╲": "\\", "╳": "X"}
_COMMANDS = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"\\ensuremath{{\\{name}}}" for character, name in _MATHS.items()}
    | {character: f"{{{character}}}" for character in "[]*"}  # after \\ or \item, these would be arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}", "−": "$-$"}
)
_TRANSLATION = str.maketrans(_COMMANDS | {box: _COMMANDS.get(plain, plain) for box, plain in _BOXES.items()})
_LIGATURE = re.compile(r"([-,'])(?=\1)")  # TeX would join two of these into a dash or a quotation mark
_MINUS = re.compile(r"(?<![^ (])-(?=[\d(])|(?<=[\d)] )-(?= [\d(P])")  # a hyphen that is a sign, or a subtraction
# The characters that pdfLaTeX cannot set with T1 fonts.
_BEYOND_PDFTEX = re.compile("[^\x00-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”„…•€]")


def escape(text: str) -> str:
    """LaTeX that prints this text, on one line."""
    text = _MINUS.sub("−", unicodedata.normalize("NFC", one_line(text)))
    return _LIGATURE.sub(r"\1{}", text.translate(_TRANSLATION))


def with_lines_and_links(text: str) -> str:
    """LaTeX that prints running text: each of its lines as a paragraph, with its indent, and its addresses as links."""
    paragraphs = []
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        spans = (_link(span.text) if span.is_link else escape(span.text) for span in split_links(line[indent:]))
        paragraphs.append((rf"\hspace*{{{indent / 2:g}em}}" if indent else "") + "".join(spans))
    return "\n\n".join(paragraphs)


def _link(address: str) -> str:
    """In the target, whatever TeX might read as a command is percent-encoded or escaped."""
    encoded = quote(address, safe="%#&/:?=@+,;!*'()[]", errors="replace").replace("~", "%7E")
    target = re.sub("[%#&]", r"\\\g<0>", encoded)
    shown = escape(address).replace("/", r"/\allowbreak{}")
    return rf"\href{{{target}}}{{{shown}}}"


def monospaced(line: str) -> str:
    """LaTeX that prints a line of a drawing. Every character keeps its column, even one set as mathematics."""
    cells = (rf"\makebox[\fontcharwd\font`0]{{{escape(c)}}}" if c in _MATHS else escape(c) for c in line)
    return _LIGATURE.sub(r"\1{}", "".join(cells).replace(" ", "~"))


def font_setup(latex: str, sans_serif: bool = False) -> tuple[str, list[str]]:
    """The TeX engine that can set this text, and the lines of preamble that give it the fonts."""
    foreign = set(_BEYOND_PDFTEX.findall(latex))
    if not foreign:
        return "pdflatex", [r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"]
    if any(unicodedata.east_asian_width(c) in "WF" and c.isalpha() for c in foreign):
        return "xelatex", [r"\usepackage{xeCJK}"]
    font = r"\setsansfont{DejaVu Sans}[Scale=0.88]" if sans_serif else r"\setmainfont{DejaVu Serif}"
    return "xelatex", [r"\usepackage{fontspec}", f"{font} % or any font with your script"]
