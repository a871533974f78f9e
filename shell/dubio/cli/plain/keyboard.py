"""Reading the user's next line or, at a terminal, all the lines of a paste."""

import select
import sys
import time

from dubio.cli.progress import progress_hidden

_TOGETHER = 0.02  # seconds; nobody types a further line this quickly


def next_lines() -> list[str]:
    """The next line and, at a terminal, those that have come together with it. An empty one ends the input."""
    with progress_hidden():
        lines = [sys.stdin.readline()]
        while lines[-1] and sys.stdin.isatty() and _more_is_coming():
            lines.append(sys.stdin.readline())
    return lines


def _more_is_coming() -> bool:
    if sys.platform == "win32":
        import msvcrt

        time.sleep(_TOGETHER)
        return msvcrt.kbhit()
    return bool(select.select([sys.stdin], [], [], _TOGETHER)[0])
