"""Background work whose results come back on a widget's own thread."""

import time
from collections.abc import Callable
from contextlib import suppress

from textual.message_pump import MessagePump

from dubio.consultation.runner import LatestOnlyWorker, Post
from dubio.model.errors import InputError
from dubio.reasoners.problem import Problem
from dubio.support.progress import describe_progress

TICK = 0.25  # seconds between looks at work that is under way
_NOTICEABLE = 1.0  # seconds, after which a wait is told


def post_to(owner: MessagePump) -> Post:
    """A function by which any thread has a callback run among the owner's messages, unless the owner has gone."""

    def run(callback: Callable[[], None]) -> None:
        if owner.is_attached:
            callback()

    def post(callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the app has ended, and its event loop with it
            owner.call_later(run, callback)

    return post


def worker_for(owner: MessagePump) -> LatestOnlyWorker:
    return LatestOnlyWorker(post_to(owner))


def waiting_text(since: float) -> str:
    """What is under way, and how long since this time of `time.monotonic`. Empty while the wait is short."""
    waited = time.monotonic() - since
    return f"{describe_progress()} ({waited:.0f} s)…" if waited >= _NOTICEABLE else ""


def describe_error(error: BaseException) -> str:
    """An error as the user reads it. Those that Dubio raises on purpose are worded for the user already."""
    return str(error) if isinstance(error, InputError | Problem) else f"Something went wrong: {error!r}"
