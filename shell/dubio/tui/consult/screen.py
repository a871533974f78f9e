"""The consultation screen: its panes, and keeping them in step with the controller."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen

from dubio.consultation.dialogue import GoBack, GoOn, ReadLog, Request, request
from dubio.consultation.saver import Saver
from dubio.disagreement.find import Disagreement
from dubio.report.table import Report
from dubio.tui.consult import status
from dubio.tui.consult.action_prompts import DecisionPrompt, RepairPrompt
from dubio.tui.consult.card import Card, Notice
from dubio.tui.consult.case_prompts import ConflictPrompt
from dubio.tui.consult.controller import Controller
from dubio.tui.consult.outlook import Outlook
from dubio.tui.consult.panes import AnswerList, Notes, Offers, QuestionList, TitleBar, VariableList
from dubio.tui.consult.prompts import card_prompt
from dubio.tui.consult.question_prompts import NumberPrompt, QuestionPrompt
from dubio.tui.consult.time_plot import TimePlot
from dubio.tui.widgets.hypotheses import HypothesesTable
from dubio.tui.widgets.keys import KeyBar
from dubio.tui.widgets.long_list import LongList
from dubio.tui.worker import TICK, describe_error

_LEADERS_IN_SIGHT = 5


class ConsultationScreen(Screen[None]):
    """One prompt, the hypotheses, and the answers so far. Most keys are dealt with in `keyboard` and `commands`."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("g", "go_on"), Binding("escape", "back"), Binding("q", "app.quit")]

    class HowWanted(Message):
        """The user has double-clicked on a hypothesis, to have it explained."""

    def __init__(self, saver: Saver, remarks: Sequence[str], open_another: Callable[[], object]) -> None:
        super().__init__()
        self.open_another = open_another  # called at once, since a later key would overtake a message
        self.controller = Controller(self, self, saver, remarks)
        self.title_bar = TitleBar()
        self.card = Card()
        self.offers = Offers()
        self.table = HypothesesTable()
        self.time_plot = TimePlot()
        self.notes = Notes()
        self.answers = AnswerList()
        self.questions = QuestionList()
        self.key_bar = KeyBar()

    @property
    def question_on_card(self) -> QuestionPrompt | None:
        """None if the card has something else, or a question that has just been answered."""
        prompt = self.card.prompt
        return prompt if isinstance(prompt, QuestionPrompt) and self.card.is_current else None

    @property
    def variable_in_view(self) -> str | None:
        """The variable that is selected in a list, or else asked on the card."""
        if isinstance(self.focused, VariableList) and self.focused.selected:
            return self.focused.selected
        return self.question_on_card.variable.name if self.question_on_card else None

    def compose(self) -> ComposeResult:
        lists = Container(self.answers, self.questions, id="lists")
        yield self.title_bar
        yield Container(self.card, self.offers, self.table, self.time_plot, self.notes, lists, id="body")
        yield self.key_bar

    # What the user does

    def on_mount(self) -> None:
        self.set_focus(self.table)
        self.controller.reason()
        self.set_interval(TICK, self._show_title)

    def on_unmount(self) -> None:
        self.controller.stop()

    def on_resize(self) -> None:
        self.card.redraw()
        self.notes.redraw()
        self.show_status()

    def on_card_answered(self, message: Card.Answered) -> None:
        if self.card.is_current:  # or else the rules were reloaded while the message was on its way
            self.controller.reply(message.reply)
        message.handled.set_result(None)

    def on_long_list_clicked(self, message: LongList.Clicked) -> None:
        if isinstance(message.rows, VariableList) and message.rows.selected and message.chain == 1:
            self.ask_about(message.rows.selected)
        elif message.rows is self.table and message.chain == 2:
            self.post_message(self.HowWanted())

    def on_long_list_moved(self) -> None:
        self._follow_attention()

    def on_descendant_focus(self) -> None:
        self._follow_attention()

    def action_go_on(self) -> None:
        outlook = self.controller.outlook
        if outlook and outlook.conclusion.reason and outlook.can_go_on and not outlook.conclusion.ways_out:
            self.controller.reply(GoOn())

    def action_back(self) -> None:
        if self.focused is not self.table:
            self.set_focus(self.table)
        elif self.controller.dialogue.can_go_back:
            self.controller.reply(GoBack())
        else:
            self.controller.clear_remarks()
            self.table.move_to(0)

    def paste(self, text: str) -> None:
        """A number goes into the field of a question that asks for one. Any other text is read as a log."""
        prompt = self.question_on_card
        if isinstance(prompt, NumberPrompt) and prompt.takes_paste(text):
            prompt.paste(text)
            self.card.redraw()
        else:
            self.controller.reply(ReadLog(text))

    def ask_about(self, name: str) -> None:
        """Puts this variable's question on the card, unless the base has lost the variable meanwhile."""
        if variable := self.controller.snapshot.kb.variables.get(name):
            self.turn_to(request(variable))

    def go_to_row(self, name: str, value: int) -> None:
        """Puts the table's cursor on this value, if it has a row."""
        index = self.table.report.index_of((name, value)) if self.table.report else None
        if index is not None:
            self.set_focus(self.table)
            self.table.move_to(index)

    def turn_to(self, wanted: Request) -> None:
        """Puts the requested prompt on the card, and takes the focus off the lists so that Enter reaches it."""
        self.set_focus(self.table)
        self.controller.reply(wanted)

    # What the controller has it show: see `Display`

    def show_answers(self) -> None:
        snapshot = self.controller.snapshot
        self.card.expire()
        self.answers.show(snapshot)
        self.set_class(snapshot.kb.temporal, "-temporal")
        self.show_status()

    def show_outlook(self, outlook: Outlook) -> None:
        self.time_plot.show(outlook.snapshot)
        requested = self.question_on_card
        if requested and not isinstance(requested, DecisionPrompt):  # what has been typed into it meanwhile stays
            self.questions.show(outlook.snapshot, outlook.questions, requested.variables)
        else:
            self.show_prompt()

    def show_no_outlook(self, error: BaseException) -> None:
        self.card.show(Notice("No question", f"{describe_error(error)} Press / to give an answer, or z to undo."))

    def show_prompt(self) -> None:
        snapshot, outlook = self.controller.snapshot, self.controller.outlook
        if prompt := self.controller.prompt():
            self.card.show(card_prompt(prompt, snapshot, outlook))
        else:
            self.card.show(Notice("Next question", "Choosing…", least=max(self.card.size.height, 2)))
        if outlook:  # the last offers stay while the next are worked out, or the table would jump
            is_closed = self.controller.consultation.closure is not None
            acting = is_closed or isinstance(self.card.prompt, RepairPrompt | DecisionPrompt | ConflictPrompt)
            self.offers.show(outlook, "" if is_closed else self.controller.dialogue.doubtful(outlook), acting)
        self.questions.show(snapshot, outlook.questions if outlook else (), self.card.prompt.variables)
        self._follow_attention()

    def show_report(self, report: Report) -> None:
        self.table.show(report)
        self._keep_leaders_in_sight()

    def show_disagreements(self, disagreements: Sequence[Disagreement]) -> None:
        self.table.mark(disagreements)
        self.show_status()

    def show_status(self) -> None:
        self._show_title()
        notes = list(status.notes(self.controller, self.card, self.table, self.app.size.height))
        self.notes.show(notes, crowded=self.card.prompt.is_verdict)
        self.controller.feed.explain(status.disputes(self.table, self.app.size.height), self.show_status)
        self._keep_leaders_in_sight()

    def uncover(self) -> None:
        # `pop_until_active` would wait, and a key that came meanwhile would make it pop too many.
        while self in self.app.screen_stack[:-1]:
            self.app.pop_screen()

    def _show_title(self) -> None:
        self.title_bar.show(self.controller.snapshot.kb.title, status.progress(self.controller))

    def _keep_leaders_in_sight(self) -> None:
        """Under a verdict, the table pushes first the lists and then the notes off a low screen.

        It does not while the user is in a list, or while a note tells of an error.
        """
        has_error = any(note.tone == "bad" for note in self.notes.notes)
        insists = self.card.prompt.is_verdict and not has_error and not isinstance(self.focused, VariableList)
        self.set_class(insists and self.classes.isdisjoint({"-many-rivals", "-temporal"}), "-verdict")
        self.table.keep_in_sight(_LEADERS_IN_SIGHT if insists else 0)

    def _follow_attention(self) -> None:
        """Fits the key bar and the notes to the pane and the question that the user is looking at."""
        self.key_bar.show(status.hints(self.controller, self.focused))
        chosen_by_user = self.controller.dialogue.detour or self.focused is self.questions
        self.controller.check_relevance(self.variable_in_view if chosen_by_user else None)
