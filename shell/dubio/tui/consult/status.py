"""What the consultation's title bar, notes and key bar say."""

from collections.abc import Iterator, Sequence

from textual.widget import Widget

from dubio.consultation.snapshot import step_number
from dubio.disagreement.find import Disagreement
from dubio.disagreement.telling import statements
from dubio.tui.consult.card import Card
from dubio.tui.consult.controller import Controller
from dubio.tui.consult.panes import AnswerList, Note, QuestionList
from dubio.tui.consult.verdict_prompts import WaysOutPrompt
from dubio.tui.widgets.hypotheses import HypothesesTable
from dubio.tui.widgets.keys import Hint

_ROOMY = 40  # rows of the terminal, from which the notes hold more than one disagreement
_MOST_DISPUTES = 9


def progress(controller: Controller) -> str:
    """For the title bar, as in `Step 2 · 3 answered · saved`."""
    snapshot = controller.snapshot
    parts = [controller.wait] if controller.wait else []
    if snapshot.kb.temporal:
        parts.append(f"Step {step_number(snapshot)}")
    parts.append(f"{len(snapshot.answers)} answered")
    if controller.saver.failure:
        parts.append("NOT SAVED")
    elif controller.saver.has_file:
        parts.append("saved")
    return " · ".join(parts)


def notes(controller: Controller, card: Card, table: HypothesesTable, terminal_height: int) -> Iterator[Note]:
    """The notes under the table, the most pressing first."""
    if controller.saver.failure:
        yield Note(f"! Not saved yet, and still trying: {controller.saver.failure}", "bad")
    yield from (Note(f"! {text}", "bad") for text in controller.watcher.errors)
    latest, earlier = controller.remarks[:1], controller.remarks[1:]
    remarks = (*latest, controller.irrelevance, *controller.watcher.moves, *earlier)
    yield from (Note(text, "accent") for text in remarks if text)
    report = controller.report
    if report is None:
        return
    if not isinstance(card.prompt, WaysOutPrompt):  # which says the same
        for text, problem in zip(report.notes, report.problems.values(), strict=False):
            way_out = " Press b to take an answer back." if problem.withdraw else ""
            yield Note(f"! {text}{way_out}", "warning")
    if controller.outlook and controller.outlook.caution:
        yield Note(controller.outlook.caution, "warning")
    told = _told(disputes(table, terminal_height))
    yield from (Note(f"≠ {text}", "warning") for text in told[:1])
    yield from map(Note, report.notes[len(report.problems) :])
    yield from (Note(f"≠ {text}") for text in told[1:])


def disputes(table: HypothesesTable, terminal_height: int) -> list[Disagreement]:
    """Those that the notes tell of: the selected row's disagreement and, where there is room, the worst others."""
    first = table.disagreement
    if first is None:
        return []
    most = _MOST_DISPUTES if terminal_height >= _ROOMY else 1
    return [first, *(other for other in table.disagreements[:most] if other is not first)][:most]


def _told(disagreements: Sequence[Disagreement]) -> list[str]:
    """Each cause, stated once. Drawing does no reasoning, so until the first has its cause, its claim stands alone."""
    if disagreements and not disagreements[0].explained:
        return [f"{disagreements[0].claim}."]
    return statements(found for found in disagreements if found.explained)


def hints(controller: Controller, focused: Widget | None) -> list[Hint]:
    """The key bar's hints for the pane that has the focus, the most useful first."""
    in_any_list = [Hint("w", "why?"), Hint("tab", "next pane"), Hint("esc", "back")]
    if isinstance(focused, AnswerList):
        shown = [Hint("enter", "change"), Hint("del", "take back"), *in_any_list]
    elif isinstance(focused, QuestionList):
        shown = [Hint("enter", "ask this"), *in_any_list]
    else:
        shown = list(_main_hints(controller))
    return [*shown, Hint("?", "help")]


def _main_hints(controller: Controller) -> Iterator[Hint]:
    snapshot = controller.snapshot
    kb, repairable = snapshot.kb, snapshot.panel.repairable
    if controller.dialogue.can_go_back:
        yield Hint("esc", "back")
    if kb.temporal:
        yield Hint(">", "next step")
    yield from (Hint("/", "add a finding"), Hint("z", "undo"))
    if kb.utilities:
        yield from (Hint("t", "tree"), Hint("k", "by value" if snapshot.by_bits else "by bits"))
    if repairable:
        yield from (Hint("r", "repair"), Hint("o", "export"))
    yield Hint("h", "how")
    if not (repairable or kb.temporal or kb.utilities):
        yield Hint("p", "lead")
        yield Hint("e", "edit")
    yield from (Hint(":", "more"), Hint("q", "quit"))
    yield Hint("p", "lead") if repairable else Hint("x", "extensions")
    if not repairable:
        yield Hint("o", "export")
    yield from (Hint("#", "close case"), Hint("tab", "pane"), Hint("l", "rules"), Hint("%", "sensitivity"))
