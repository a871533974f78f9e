"""Following the rule file as it is edited: the answers stay, and a broken save leaves the last good base in use."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from textual.message_pump import MessagePump

from dubio.consultation.saving import ConsultationFile
from dubio.model.changes import describe_changes
from dubio.model.errors import InputError, Location
from dubio.model.rulebase import RuleBase
from dubio.report.table import Report
from dubio.support.wording import plural
from dubio.tui.worker import describe_error, worker_for

_MOST_MOVES = 50
FileStamps = dict[Path, tuple[int, int, int] | None]  # inode, time of change and size; None if the file is missing


class RuleWatcher:
    """Reloads the consultation's rules whenever one of their files changes.

    `on_reload` gets remarks on what changed. After `on_failure`, `errors` says what is wrong.
    """

    def __init__(
        self,
        owner: MessagePump,
        file: ConsultationFile,
        on_reload: Callable[[Sequence[str]], object],
        on_failure: Callable[[], object],
    ) -> None:
        self._file = file
        self._on_reload = on_reload
        self._on_failure = on_failure
        self._watching = worker_for(owner)
        self._loading = worker_for(owner)
        self._stop = threading.Event()
        self._watch_lock = threading.Lock()  # held for as long as the native watcher runs
        self._stamps = _stamps_of(self._rule_files())
        self._comparing = False  # whether the reports that follow a reload are still coming in
        self._report_before: Report | None = None
        self.started = False
        self.errors: Sequence[str] = ()
        self.error_location: Location | None = None
        self.moves: Sequence[str] = ()  # what the last reload did to the beliefs

    def start(self) -> None:
        """Begins to watch the files, in place of any watch under way."""
        self.started = True
        self._stop.set()
        self._stop = threading.Event()
        wait = partial(self._wait_for_change, self._stamps, self._stop)
        self._watching.submit(wait, lambda _: self.reload(), self._cannot_watch)

    def stop(self) -> None:
        self._watching.cancel()
        self._stop.set()
        with self._watch_lock:  # the watcher is native code, which must not be running when the interpreter ends
            pass

    def reload_if_changed(self) -> None:
        if _stamps_of(self._stamps) != self._stamps:
            self.reload()

    def reload(self) -> None:
        self._stamps = _stamps_of(self._rule_files())
        self.start()
        self._loading.submit(self._load, self._adopt, self._reject)

    def compare(self, shown: Report | None, report: Report) -> None:
        """Updates `moves` after a reload. It must see each report as that replaces the one shown."""
        if not self._comparing:
            return
        self._comparing = not report.complete
        self._report_before = self._report_before or shown
        if self._report_before:
            self.moves = _belief_moves(self._report_before, report)
            if report.complete and not self.moves:
                self.moves = ["No belief has moved."]

    def forget_moves(self) -> None:
        self.moves = ()
        self._report_before = None
        self._comparing = False

    def _rule_files(self, more: Iterable[str] = ()) -> list[Path]:
        """The files to watch. A link changes when its target does and when an editor replaces it, so both count."""
        names = (self._file.source, *self._file.consultation.base.files, *more)
        paths = {Path(resolve(name)) for name in names if name for resolve in (os.path.abspath, os.path.realpath)}
        return [path for path in paths if path.suffix != self._file.path.suffix]

    def _wait_for_change(self, stamps: FileStamps, stop: threading.Event) -> None:
        from watchfiles import watch

        # Folders are watched, since many editors save by renaming a new file over the old one.
        folders = {path.parent for path in stamps if path.parent.is_dir()}
        if not folders:  # the base is the copy in a saved file, so there is nothing to watch
            stop.wait()
            return
        with self._watch_lock:
            changes = watch(
                *folders,
                watch_filter=None,
                debounce=400,
                step=40,
                stop_event=stop,
                rust_timeout=1000,
                yield_on_timeout=True,
                recursive=False,
            )
            for _ in changes:
                if _stamps_of(stamps) != stamps:
                    return

    def _load(self) -> tuple[RuleBase, list[str]]:
        """The base as its files are now, and how it differs from the one in use."""
        old = self._file.consultation.base
        new = self._file.reload()
        changes = describe_changes(old, new)
        if len(old.cases) != len(new.cases):
            changes.append(f"The file now has {plural(len(new.cases), 'case')}.")
        return new, changes

    def _adopt(self, loaded: tuple[RuleBase, list[str]]) -> None:
        kb, changes = loaded
        set_aside = self._file.consultation.reconfigure(kb)
        self.errors = ()
        self.error_location = None
        self.forget_moves()
        self._comparing = True
        self._watch_new_files()
        if len(changes) == 1:
            self._on_reload([f"Reloaded. {changes[0]}", *set_aside])
        else:
            self._on_reload([f"Reloaded. {plural(len(changes), 'change')} to the rules.", *set_aside, *changes])

    def _reject(self, error: BaseException) -> None:
        diagnostics = error.diagnostics if isinstance(error, InputError) else ()
        locations = [diagnostic.location for diagnostic in diagnostics if diagnostic.location]
        self.error_location = next(iter(locations), None)
        folder = os.path.dirname(self._file.source) + os.sep
        messages = [line.removeprefix(folder) for line in describe_error(error).splitlines()]
        self.errors = ["The last good rules stay in use. Press e to mend the file.", *messages]
        self.moves = ()
        self._watch_new_files(location.file for location in locations)
        self._on_failure()

    def _watch_new_files(self, more: Iterable[str] = ()) -> None:
        """Adds the files that the base now includes, and these. The others keep their stamps, so no save is missed."""
        self._stamps = _stamps_of(self._rule_files(more)) | self._stamps
        self.start()

    def _cannot_watch(self, error: BaseException) -> None:
        self.errors = [f"The rule file cannot be watched ({error}). Reload it from the command palette."]
        self._on_failure()


def _stamps_of(paths: Iterable[Path]) -> FileStamps:
    stamps: FileStamps = {}
    for path in paths:
        try:
            status = path.stat()
            stamps[path] = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            stamps[path] = None
    return stamps


def _belief_moves(old: Report, new: Report) -> list[str]:
    """A line for each row whose beliefs read differently, the largest move first."""
    old_cells = {(row.variable, row.label): row.cells for row in old.rows}
    finished_in_both = old.outcomes.keys() & new.outcomes.keys()
    moves = []
    for row in new.rows:
        before = old_cells.get((row.variable, row.label), {})
        sizes, parts = [], []
        for column in new.columns:
            if column.name in finished_in_both and column.name in before:
                was, now = before[column.name], row.cells[column.name]
                sizes.append(-abs(was.strength - now.strength))
                if was.text != now.text:
                    parts.append(f"{column.title.lower()} {was.text} → {now.text}")
        if parts:
            moves.append((sizes, f"{row.label}: {', '.join(parts)}"))
    return [text for _, text in sorted(moves)[:_MOST_MOVES]]
