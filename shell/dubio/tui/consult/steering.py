"""The commands that change the answers, or what the card asks next."""

from functools import partial

from dubio.consultation.acting.decisions import pending_decisions
from dubio.consultation.acting.repairs import faults
from dubio.consultation.dialogue import CheckAgain, ChooseLead, Give, NextStep, Request, TryRepair, Undo
from dubio.consultation.history import repairs_tried
from dubio.model.answers import Answer
from dubio.tui.consult.action_prompts import DecisionPrompt
from dubio.tui.consult.finding_finder import FindingFinder
from dubio.tui.consult.hedge import HedgeDialog
from dubio.tui.consult.question_prompts import ChoicePrompt
from dubio.tui.consult.screen import ConsultationScreen
from dubio.tui.consult.verdict_prompts import describe_answers
from dubio.tui.widgets.dialogs import Finder, ListEntry


def find(screen: ConsultationScreen) -> None:
    screen.app.push_screen(FindingFinder(screen))


def list_values(screen: ConsultationScreen, prompt: ChoicePrompt, typed: str) -> None:
    """Lists the question's values, with the search begun by `typed`."""
    entries = []
    for value, (key, title) in enumerate(zip(prompt.keys, prompt.titles, strict=True)):
        label = f"{key}  {title}" if key.isdecimal() and key != title else title
        reply = Give({prompt.variable.name: Answer.certain(value)})
        entries.append(ListEntry(label, "", partial(screen.card.submit, reply)))
    screen.app.push_screen(Finder(prompt.variable.prompt, entries, typed))


def hedge(screen: ConsultationScreen) -> None:
    """Asks how sure the user is of each answer to the question on the card."""
    prompt = screen.question_on_card
    if prompt is None or isinstance(prompt, DecisionPrompt):
        return

    def submit(answer: Answer) -> None:
        screen.card.submit(prompt.hedge(answer))

    given = screen.controller.snapshot.answers.get(prompt.variable.name)
    screen.app.push_screen(HedgeDialog(prompt.variable, prompt.hedge_options(), given, submit))


def take_back(screen: ConsultationScreen) -> None:
    """Lists the ways out of each reasoner's problem, and then every answer, latest first."""
    controller = screen.controller
    snapshot, report = controller.snapshot, controller.report
    problems = report.problems.values() if report and report.snapshot is snapshot else ()
    details = {tuple(way): "a way out" for problem in problems for way in problem.withdraw}
    for name in reversed(list(snapshot.answers)):
        details.setdefault((name,), snapshot.answers[name].quote)
    entries = [
        ListEntry(describe_answers(snapshot, names), detail, partial(controller.reply, Give(dict.fromkeys(names))))
        for names, detail in details.items()
    ]
    if entries:
        screen.app.push_screen(Finder("Take back which answer?", entries))
    else:
        controller.remark("There is no answer to take back.")


def undo(screen: ConsultationScreen) -> None:
    screen.controller.reply(Undo())


def check_again(screen: ConsultationScreen) -> None:
    if screen.controller.outlook:
        screen.set_focus(screen.table)
        screen.controller.reply(CheckAgain())


def pick_lead(screen: ConsultationScreen) -> None:
    """Lists the reasoners that could lead, with the one that does last, so that Enter alone makes a change."""
    controller = screen.controller
    panel = controller.snapshot.panel
    lead = controller.report.lead if controller.report else None

    def entry(label: str, detail: str, reasoner: str | None) -> ListEntry:
        return ListEntry(label, detail, partial(controller.reply, ChooseLead(reasoner)), reasoner or "")

    entries = [entry(column.title, "", name) for name, column in panel.columns.items() if name != lead]
    if lead in panel.columns:
        entries.append(entry(panel.columns[lead].title, "leads now", lead))
    if panel.options.lead:
        entries.append(entry("Leave it to the rule file, or else to Dubio", "", None))
    screen.app.push_screen(Finder("Which reasoner ranks the rows, gives the verdict and says when to stop?", entries))


def next_step(screen: ConsultationScreen) -> None:
    screen.controller.reply(NextStep())


def repair(screen: ConsultationScreen) -> None:
    """Lists every repair, since any may be tried at any time. The recommended one comes first."""
    snapshot, outlook = screen.controller.snapshot, screen.controller.outlook
    tried = repairs_tried(snapshot.panel.past)
    ranked = outlook.repairs if outlook and outlook.repairs else [(fault, "") for fault in faults(snapshot.kb)]
    entries = []
    for fault, chance in ranked:
        detail = f"{'tried' if fault in tried else chance:>5}  cost {fault.repair.cost:>4g}"
        choose = partial(screen.turn_to, Request(TryRepair(fault, requested=True)))
        entries.append(ListEntry(fault.repair.action, detail, choose, fault.label))
    screen.app.push_screen(Finder("Try which repair? The likeliest for its cost comes first.", entries))


def decide(screen: ConsultationScreen) -> None:
    """Turns to the next decision or, once all are taken, to the last."""
    snapshot = screen.controller.snapshot
    pending = pending_decisions(snapshot.kb, snapshot.answers)
    screen.ask_about(pending[0] if pending else snapshot.kb.decisions[-1])


def switch_ranking(screen: ConsultationScreen) -> None:
    """Switches between ranking the questions by bits and by their value of information."""
    controller = screen.controller
    by_bits = not controller.snapshot.by_bits
    controller.consultation.rank_by_bits(by_bits)
    measure = "bits for their cost" if by_bits else "their value less their cost"
    controller.remarks = [f"Questions are now ranked by {measure}."]
    controller.reason()


def open_another(screen: ConsultationScreen) -> None:
    screen.open_another()
