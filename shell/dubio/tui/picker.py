"""Choosing what to consult: an open or a closed case, a file in this folder, or a bundled base."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from dubio.consultation.folders import SavedSummary, saved
from dubio.consultation.saver import Opened
from dubio.consultation.saving import SUFFIX
from dubio.formats.hpo.rare_diseases import TITLE
from dubio.formats.loading import RARE_DISEASES, bundled, load, opens_directly
from dubio.report.closure import closure_headline
from dubio.support.wording import plural
from dubio.tui.widgets.dialogs import Finder, ListEntry
from dubio.tui.worker import TICK, describe_error, waiting_text, worker_for

_RECENT = 3  # older consultations follow the bases, so that those stay in sight


class Picker(Finder):
    """Opens the user's choice with `start`, in the background, and hands it to `done`.

    `current` is the base of the consultation that lies beneath. Without one, closing the picker quits.
    """

    def __init__(
        self, start: Callable[[str], Opened], done: Callable[[Opened], object], current: str | None = None
    ) -> None:
        super().__init__("Dubio: what would you like to consult?", [], escape="quit" if current is None else "back")
        self._start = start
        self._done = done
        self._current = current
        self._opening = worker_for(self)
        self._opening_since = 0.0
        self._listing = worker_for(self)
        self._saved = saved()

    def on_mount(self) -> None:
        self._listing.submit(lambda: list(self._gather()), self._offer_first, self._fail)
        self.set_interval(TICK, self._show_wait)

    def matches(self, typed: str) -> Sequence[ListEntry]:
        """Text that matches no entry is offered as a path."""
        found = super().matches(typed)
        path = os.path.expanduser(typed.strip())
        return found if found or not path else [self._entry(f"Open {path}", "a path", path)]

    def choose(self, entry: ListEntry) -> None:
        entry.choose()  # the picker stays until the consultation has opened, in case it does not

    def action_close(self) -> None:
        if self._current is not None:
            super().action_close()
        else:
            self.app.exit()

    def _gather(self) -> Iterator[ListEntry]:
        """The entries that are in sight at first."""
        if self._current:
            yield self._entry("Start afresh on the same rules", "", self._current)
        yield from map(self._case_entry, islice(self._saved, _RECENT))
        for path in sorted(Path().iterdir()):
            opens = opens_directly(path) or path.suffix.lower() == SUFFIX
            if opens and not path.name.startswith(".") and path.is_file():
                yield self._entry(path.name, "in this folder", str(path))
        bases = {name: load(path) for name, path in bundled().items() if "/" not in name}
        for name in sorted(bases, key=lambda name: -len(bases[name].questions)):
            yield self._entry(bases[name].title, f"dubio {name}", name)
        yield self._entry(TITLE, f"dubio {RARE_DISEASES}", RARE_DISEASES)

    def _offer_first(self, first: list[ListEntry]) -> None:
        """The older cases may be thousands, on a network drive, so the list does not wait for them."""
        self.offer(first)
        self._listing.submit(lambda: [*first, *map(self._case_entry, self._saved)], self.offer, self._fail)

    def _case_entry(self, summary: SavedSummary) -> ListEntry:
        case, path = summary.case, summary.path
        opening = partial(self._open, str(path))
        if case is None:
            return ListEntry(f"Resume: {path.name}", "cannot be read", opening)
        if closure := case.closure:
            label = " ".join(filter(None, ["Closed:", closure.ticket, closure_headline(closure)]))
            words = [case.title, closure.note, *(fault.written for fault in closure.faults), path.stem]
            return ListEntry(label, f"{closure.time.astimezone():%d %b %Y}, {case.title}", opening, " ".join(words))
        detail = f"open, {plural(len(case.answers), 'answer')}, {summary.when:%d %b %H:%M}"
        return ListEntry(f"Resume: {case.title}", detail, opening, path.stem)

    def _show_wait(self) -> None:
        if self._opening.pending and (text := waiting_text(self._opening_since)):
            self.show_remark(f"{text} ctrl+c quits.")

    def _entry(self, label: str, detail: str, source: str) -> ListEntry:
        return ListEntry(label, detail, partial(self._open, source))

    def _open(self, source: str) -> None:
        self.show_remark(f"Opening {source}…")
        self._opening_since = time.monotonic()
        self._opening.submit(partial(self._start, source), self._done, self._fail)

    def _fail(self, error: BaseException) -> None:
        self.show_error(describe_error(error))
