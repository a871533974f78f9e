"""What the consultation screen knows and does, apart from drawing."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from textual.message_pump import MessagePump

from dubio.consultation.dialogue import Dialogue, Prompt, Reply
from dubio.consultation.saver import Saver
from dubio.consultation.snapshot import Snapshot
from dubio.disagreement.find import Disagreement
from dubio.model.errors import InputError
from dubio.report.logs import reading_sentences
from dubio.report.lookup import lookup_for
from dubio.report.repairs import still_broken
from dubio.report.table import Report
from dubio.support.gc import collector_paused
from dubio.tui.consult.outlook import Outlook, outlook_of
from dubio.tui.consult.reload import RuleWatcher
from dubio.tui.consult.report_feed import GRACE, ReportFeed
from dubio.tui.consult.saving import Autosave
from dubio.tui.worker import describe_error, waiting_text, worker_for

# Seconds for which the next question may have the processor to itself, before the other reasoners start.
_FIRST_HEAD_START, _HEAD_START = 3.0, 0.75


class Display(Protocol):
    """What the controller asks of the screen."""

    def show_answers(self) -> None:
        """The answers or the rules have changed, and reasoning has begun again."""

    def show_outlook(self, outlook: Outlook) -> None:
        """The questions have been ranked."""

    def show_no_outlook(self, error: BaseException) -> None:
        """The questions could not be ranked."""

    def show_prompt(self) -> None:
        """The controller's `prompt` has changed."""

    def show_report(self, report: Report) -> None:
        """Another reasoner has finished."""

    def show_disagreements(self, disagreements: Sequence[Disagreement]) -> None:
        """The last report's disagreements have been found."""

    def show_status(self) -> None:
        """Something that the title bar or the notes tell has changed."""

    def uncover(self) -> None:
        """The dialogs and documents on top are out of date."""


class Controller:
    """Takes replies to the dialogue, saves each change, and has the reasoning done in the background."""

    def __init__(self, owner: MessagePump, display: Display, saver: Saver, remarks: Sequence[str]) -> None:
        self._owner = owner
        self._display = display
        self.saver = saver
        self.file = saver.file
        self.consultation = saver.file.consultation
        self.dialogue = Dialogue(self.consultation)
        self._autosave = Autosave(owner, saver, display.show_status)
        self.watcher = RuleWatcher(owner, self.file, self.reconfigured, self._cannot_reload)
        self.feed = ReportFeed(owner, self._take_report, display.show_disagreements, self._remark_on)
        self._ranking = worker_for(owner)
        self._indexing = worker_for(owner)
        self._separating = worker_for(owner)
        self._has_reasoned = False
        self._reasoning_since = time.monotonic()
        self._feed_waits = False  # whether the ranking still has its head start
        self.remarks = list(remarks)  # the latest first; they last until the answers change
        self.outlook: Outlook | None = None  # None while the questions are being ranked
        self.report: Report | None = None  # the one on show, which may still be on earlier answers
        self.irrelevance = ""  # why the question that the user is looking at does not matter

    @property
    def snapshot(self) -> Snapshot:
        return self.consultation.snapshot

    @property
    def is_choosing(self) -> bool:
        """Whether the next prompt is still being worked out."""
        return self._ranking.pending

    @property
    def wait(self) -> str:
        """What the user is waiting for, and for how long. Empty unless the reasoning has taken a while."""
        return waiting_text(self._reasoning_since) if self.is_choosing or self.feed.is_working else ""

    def prompt(self) -> Prompt | None:
        """What to put to the user. None while the questions are being ranked, unless it depends on none of that."""
        return self.dialogue.prompt(self.outlook) if self.outlook else self.dialogue.prompt_without_reasoning()

    def reply(self, reply: Reply) -> None:
        """Does what the user says. A change is on the disk before it is on the screen."""
        try:
            effect = self.dialogue.reply(reply)
        except InputError as error:
            message = str(error)
            self.remark(f"{message[:1].upper()}{message[1:]}.")
            return
        if effect.changed:
            self._autosave.save()
            self.clear_remarks()
            if effect.reopened is not None:
                self.remarks = [still_broken(self.snapshot, effect.reopened)]
            if effect.reading:
                self.remarks = reading_sentences(self.consultation, effect.reading)
            self.reason()
        elif effect.reading:
            self.remarks = reading_sentences(self.consultation, effect.reading)
            self._display.show_prompt()
        elif effect.remark:
            self.remark(effect.remark)
        else:
            self._display.show_prompt()

    def reconfigured(self, remarks: Sequence[str]) -> None:
        """Starts again after the base, the reasoners or their options have changed."""
        self._display.uncover()
        self.remarks = list(remarks)
        self._autosave.prepare(then_save=True)
        self.reason()

    def reason(self) -> None:
        """Starts to rank the questions and to run the reasoners. Whatever was under way is dropped."""
        snapshot = self.snapshot
        self.outlook = None
        self._reasoning_since = time.monotonic()
        work, head_start = (outlook_of, _HEAD_START) if self._has_reasoned else (_first_outlook, _FIRST_HEAD_START)
        self._has_reasoned = True
        self._feed_waits = True
        self.feed.stop()
        self._ranking.submit(partial(work, snapshot), self._take_outlook, self._display.show_no_outlook)
        self._owner.set_timer(head_start, partial(self._release_feed, snapshot))
        self._owner.set_timer(GRACE, partial(self._show_wait, snapshot))
        self._display.show_answers()

    def stop(self) -> None:
        self._feed_waits = False
        self.watcher.stop()
        self.feed.stop()

    def remark(self, text: str) -> None:
        """Tells the user something in the notes."""
        self.remarks = list(dict.fromkeys([text, *self.remarks]))
        self._display.show_status()

    def clear_remarks(self) -> None:
        self.remarks = []
        self.watcher.forget_moves()

    def check_relevance(self, name: str | None) -> None:
        """Finds out whether this question is cut off from the hypotheses and, if so, notes why. None drops the note."""
        self._separating.cancel()
        self._take_irrelevance("")
        kb = self.snapshot.kb
        if name and name in kb.questions and name not in kb.hypotheses:
            from dubio.report.why import why_irrelevant  # not needed for the first screen

            work = partial(why_irrelevant, self.snapshot, name)
            self._separating.submit(work, self._take_irrelevance, self._remark_on)

    def _take_outlook(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self._display.show_outlook(outlook)
        self._release_feed(outlook.snapshot)
        self._owner.call_after_refresh(self._start_chores)

    def _release_feed(self, snapshot: Snapshot) -> None:
        if self._feed_waits and snapshot is self.snapshot:
            self._feed_waits = False
            self.feed.start(self.snapshot)

    def _start_chores(self) -> None:
        """Starts what can wait until the first question is on the screen."""
        if not self.watcher.started:
            self.watcher.start()
            self._autosave.prepare()

    def _show_wait(self, snapshot: Snapshot) -> None:
        if snapshot is self.snapshot and self.is_choosing and not self.dialogue.detour:
            self._display.show_prompt()

    def _take_report(self, report: Report) -> None:
        self.watcher.compare(self.report, report)
        self.report = report
        self._display.show_report(report)
        if report.complete:  # the search is made ready once nothing more pressing is at work
            self._indexing.submit(partial(lookup_for, report.snapshot.kb), lambda _: None, self._remark_on)

    def _take_irrelevance(self, reason: str) -> None:
        self.irrelevance = f"This question does not matter now. {reason}" if reason else ""
        self._display.show_status()

    def _cannot_reload(self) -> None:
        self._display.uncover()
        self.remarks = []
        self._display.show_status()

    def _remark_on(self, error: BaseException) -> None:
        self.remark(describe_error(error))


def _first_outlook(snapshot: Snapshot) -> Outlook:
    """The first outlook compiles the probability model, whose many new objects are no garbage."""
    with collector_paused():
        return outlook_of(snapshot)
