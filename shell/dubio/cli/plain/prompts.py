"""Prompts, verdicts and beliefs as sentences."""

from typing import assert_never

from dubio.cli.output import say
from dubio.cli.plain.answers import choices
from dubio.consultation.acting.repairs import Fault
from dubio.consultation.conclusion import Conclusion
from dubio.consultation.dialogue import (
    Appraisal,
    Ask,
    Closed,
    Conclude,
    Decide,
    Dialogue,
    OfferWaysOut,
    Prompt,
    Settle,
    TryRepair,
    appraise,
)
from dubio.consultation.panel import Panel
from dubio.consultation.runner import PATIENCE
from dubio.consultation.snapshot import Snapshot
from dubio.consultation.stopping import StopReason
from dubio.disagreement.find import mark
from dubio.model.variables import Variable
from dubio.report.closure import closure_details, closure_headline
from dubio.report.decisions import against_the_likeliest, utility_texts
from dubio.report.logs import conflict_choices, conflict_sentence
from dubio.report.table import full_report
from dubio.report.verdict import advice_sentences, doubt_sentence, lead_title, ruled_out_sentence
from dubio.support.wording import introduced, listing

_FEW_RULES = 250  # with more, finding the cause of a disagreement can take longer than the step itself


def put_prompt(dialogue: Dialogue) -> Prompt:
    """Prints the next prompt, and returns it."""
    snapshot = dialogue.consultation.snapshot
    appraisal = appraise(snapshot)
    match prompt := dialogue.prompt(appraisal):
        case Ask(variable):
            _say_doubt(dialogue, appraisal)
            say(f"\n{variable.ask} ({choices(snapshot, variable)})")
            if variable.help:
                say(variable.help)
        case Decide(decision):
            say_verdict(appraisal.conclusion)
            _say_utilities(snapshot, decision)
            say(f"What do you choose? ({choices(snapshot, decision)})")
        case TryRepair(fault):
            say_verdict(appraisal.conclusion)
            _say_advice_for(fault, appraisal.conclusion)
            _say_doubt(dialogue, appraisal)
            _say_moves(appraisal, "fixed if that worked", "tried if it did not")
        case Conclude() | OfferWaysOut():  # the ways out were said with the beliefs
            say_verdict(appraisal.conclusion)
            _say_doubt(dialogue, appraisal)
            _say_moves(appraisal)
        case Settle(variable):
            say(f"\n{variable.prompt} {conflict_sentence(prompt)} Type the number of the right one.")
            say("\n".join(f"{number}: {text}" for number, text in enumerate(conflict_choices(prompt), 1)))
        case Closed(closure):
            say("\n".join([f"\nClosed: {closure_headline(closure)}", *closure_details(closure)]))
            say("Type ticket REFERENCE, note TEXT, export FILE.md, test, reopen or quit.")
        case _:
            assert_never(prompt)
    return prompt


def _say_advice_for(fault: Fault, conclusion: Conclusion) -> None:
    """Says how to make a repair, unless the verdict's advice has done so."""
    advice = fault.variable.advice_for(fault.repair.value)
    if advice and all(found.advice != advice for found in conclusion.found):
        say(introduced(f"Advice for {fault.label}:", advice))


def say_verdict(conclusion: Conclusion) -> None:
    say(f"\n{conclusion.status}: {conclusion.headline}. {conclusion.stop}".rstrip())
    if conclusion.action:
        say(conclusion.action)
    for advice in advice_sentences(conclusion):
        say(f"Advice for {advice}" if conclusion.clear else advice)
    if conclusion.ruled_out:
        say(ruled_out_sentence(conclusion))


def _say_doubt(dialogue: Dialogue, appraisal: Appraisal) -> None:
    if name := dialogue.doubtful(appraisal):
        say(f"{doubt_sentence(appraisal.snapshot, name)} Type check to answer it again.")


def say_given(snapshot: Snapshot) -> None:
    """Says the answers that the rule file has given for the user, and how to take each back."""
    for name, answer in snapshot.kb.given.items():
        variable = snapshot.kb.variables[name]
        if snapshot.answers.get(name) == answer:
            say(f"Given: {variable.prompt} {answer.describe(variable)}. If that is wrong, type retract {name}.")


def _say_moves(appraisal: Appraisal, *first: str) -> None:
    """Says what can be typed while no question is open."""
    moves = list(first)
    if appraisal.snapshot.kb.temporal:
        moves.append("next for the next step")
    if appraisal.conclusion.reason is StopReason.HAND_ON:
        moves.append("export FILE.md for a ticket")
    if appraisal.conclusion.fixed:
        moves.append("close to record that as the fault")
    if appraisal.can_go_on:
        moves.append("more to go on")
    say(f"Type {listing([*moves, 'undo', 'quit'], 'or')}.")


def _say_utilities(snapshot: Snapshot, decision: Variable) -> None:
    plan = snapshot.plan()
    assert plan is not None
    utilities = utility_texts(plan, decision.name)
    choices = "; ".join(f"{decision.value_title(value)} {utility}" for value, utility in enumerate(utilities))
    say(f"Expected utilities: {choices}. {against_the_likeliest(snapshot)}".rstrip())


def say_beliefs(snapshot: Snapshot) -> None:
    """Says the three leading rows, the leader's belief first, and then the worst disagreement and any problems."""
    report = full_report(snapshot, patience=PATIENCE)
    columns = sorted(report.columns, key=lambda column: column.name != report.lead)
    for row in report.table_rows[:3]:
        cells = [(column.title.lower(), row.cells[column.name].text) for column in columns]
        beliefs = ", ".join(f"{title} {text}" for title, text in cells if text)
        say(f"{row.label}: {beliefs}." if beliefs else f"{row.label}.")
    for worst in mark(snapshot, report.outcomes)[:1]:
        is_quick = len(snapshot.kb.rules) <= _FEW_RULES
        say(worst.sentence if is_quick else f"{worst.claim}. Type disagreements for why.")
    for name, problem in report.problems.items():
        say(f"{snapshot.panel.columns[name].title}: {problem}")
        if problem.withdraw:
            say(f"To take an answer back, type {listing((f'retract {way[0]}' for way in problem.withdraw), 'or')}.")


def say_lead(snapshot: Snapshot) -> None:
    others = [f"lead {name}" for name in snapshot.panel.columns if name != snapshot.lead]
    change = f" To change that, type {listing(others, 'or')}." if others else ""
    say(f"{lead_title(snapshot, snapshot.lead)} leads.{change}")


def say_reasoners(panel: Panel) -> None:
    say(f"Shown: {listing(panel.columns)}. Type reasoners NAMES to see others from now on, or reasoners usual.")
