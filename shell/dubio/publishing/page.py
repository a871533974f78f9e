"""The page as one file: its markup, style, script and data, under a policy that lets it fetch nothing."""

import base64
import hashlib
import html
import json
import zlib
from collections.abc import Sequence
from importlib import resources
from string import Template

from dubio.consultation.snapshot import Snapshot
from dubio.publishing.content import linked, shell_word
from dubio.publishing.paths import Paths
from dubio.report.document import answers_given
from dubio.support.wording import printable


def page_html(start: Snapshot, paths: Paths, command: Sequence[str]) -> str:
    """The page that walks these paths from their start. `command` starts the same consultation in a terminal."""
    kb, states, pool = start.kb, paths.worked, paths.pool
    numbers = {state: number for number, state in enumerate(states)}
    given = answers_given(start)
    about = {
        "title": kb.title,
        "description": linked(kb.description),
        "given": [{"question": variable.prompt, "said": said} for variable, said in given],
        "command": " ".join(map(shell_word, command)),
    }
    data = {
        "about": pool.add(about),
        "states": [state.content for state in states],
        "exits": [{exit.key: numbers[exit.to] for exit in state.exits if exit.to.is_worked} for state in states],
        "pool": pool.entries,
    }
    text = base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()
    style, script = _resource("page.css"), _resource("page.js")
    return Template(_resource("page.html")).substitute(
        title=html.escape(printable(kb.title)),
        style=style,
        style_hash=_digest(style),
        script=script,
        script_hash=_digest(script),
        data=text,
        edition=_digest(text),
    )


def _resource(name: str) -> str:
    return resources.files("dubio.publishing").joinpath(name).read_text("utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
