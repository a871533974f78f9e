"""A lecture as Markdown with SVG files beside it. Marp and pandoc start a slide at each heading of level 1 or 2."""

from pathlib import Path
from urllib.parse import quote

from dubio.model.document import Diagram, Heading, Lecture
from dubio.render.markdown import block_text, heading
from dubio.render.pages.slides import slides_of
from dubio.render.pictures.picture import ACCENT
from dubio.render.pictures.svg import to_svg

_FRONT_MATTER = f"""---
marp: true
headingDivider: 2
paginate: true
style: |
  section {{ font: 28px/1.3 Helvetica, Arial, sans-serif; padding: 32px 64px; place-content: start; }}
  section:has(h1) {{ place-content: center; text-align: center; }}
  section:not(:has(table, ul, img, pre, h3)) p {{ font-size: 34px; }}
  section h1, section h2, section h3 {{ color: {ACCENT}; margin: 0 0 16px; }}
  section h2 {{ font-size: 38px; }}
  section h3 {{ font-size: 28px; }}
  section p, section ul, section table {{ margin: 0 0 14px; }}
  section li ul {{ margin: 0; }}
  section table {{ font-size: 26px; }}
  section table th, section table td {{ padding: 2px 13px; }}
  section thead:not(:has(th:not(:empty))) {{ display: none; }}
  section img {{ display: block; }}
---"""


def to_markdown_slides(lecture: Lecture, path: Path) -> dict[Path, str]:
    """The text of each file: the pictures, in a folder named after the slides, and then the slides at `path`."""
    folder = path.with_name(f"{path.stem}-figures")
    files: dict[Path, str] = {}
    texts = [_FRONT_MATTER]
    for slide in slides_of(lecture):
        texts.append(heading(slide.title, 1 if slide.is_cover else 2))
        for each in slide.body:
            if each.is_drawn:
                name = f"{len(files) + 1}.svg"
                files[folder / name] = to_svg(each.picture)
                kind = "Diagram" if isinstance(each.block, Diagram) else "Chart"
                # The space keeps pandoc from making a figure of it, with the kind as its caption.
                texts.append(f"![{kind}]({quote(folder.name, errors='surrogateescape')}/{name})&#32;")
            elif isinstance(each.block, Heading):
                texts.append(heading(each.block.text, 3))
            else:
                texts.append(block_text(each.block))
    return files | {path: "\n\n".join(text for text in texts if text) + "\n"}
