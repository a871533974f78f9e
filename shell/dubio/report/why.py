"""Why a question is asked, or why it no longer matters."""

import heapq
from collections.abc import Iterator

import numpy as np

from dubio.consultation.ask_if import closed_questions
from dubio.consultation.candidates import Candidate, chance_text
from dubio.consultation.questions import Question, question_on
from dubio.consultation.snapshot import Snapshot
from dubio.model.conditions import variables_in
from dubio.model.document import Block, Document, Grid, Paragraph
from dubio.model.tables import Array
from dubio.reasoners.implied import settled_by
from dubio.reasoners.problem import Problem
from dubio.report.board.sections import question_sections
from dubio.report.document import bits_text, value_text
from dubio.report.separation import path_finder
from dubio.support.wording import percent, quoted

_LEADERS = 3  # hypotheses that are shown whatever the answer does to them
_CHALLENGERS = 4  # others that are shown because some answer would raise them
_MOST_ANSWERS = 5


def why_document(snapshot: Snapshot, name: str) -> Document:
    """Why a question is asked: what each answer would do to the leading hypotheses, and what that is worth."""
    variable = snapshot.kb.variables[name]
    question = question_on(snapshot.questions(), name)
    blocks: list[Block] = [Paragraph(variable.help)] if variable.help else []
    if reason := why_irrelevant(snapshot, name):
        blocks.append(Paragraph(f"This question does not matter now. {reason}"))
    try:
        blocks += _effect_blocks(snapshot, name)
        if question:
            blocks += [*_worth_blocks(snapshot, question), *question_sections(snapshot, question)]
    except Problem as problem:
        unranked = question is None or question.bits is None
        order = "Questions come in MYCIN's order, since there are no probabilities. " if unranked else ""
        blocks.append(Paragraph(f"{order}{problem}"))
    return Document(f"Why ask: {variable.prompt}", blocks)


def why_irrelevant(snapshot: Snapshot, name: str) -> str:
    """A sentence on why a question no longer matters. Empty where it still does, or has been answered."""
    if name in snapshot.answers:
        return ""
    if settled := settled_by(snapshot.kb, snapshot.answers, name):
        value, other = settled
        said = other.value_title(value)
        return f"The {said} to '{other.title}' settles it as {said}."
    if closed_questions(snapshot.kb, snapshot.answers, [name]).dropped:
        return f"It is asked only if {snapshot.kb.variables[name].ask_if}, and the answers rule that out."
    question = question_on(snapshot.questions(), name)
    if question and question.opens and question.worth > 0:
        return ""
    try:
        reason = _why_separated(snapshot, name)
        if not reason and question and question.exact and question.bits == 0 and not question.vpi:
            return _why_uninformative(snapshot, name)
        return reason
    except Problem:
        return ""


def _effect_blocks(snapshot: Snapshot, name: str) -> Iterator[Block]:
    """A table of the hypotheses' probabilities now, and after each of the question's likeliest answers."""
    variable, posterior = snapshot.kb.variables[name], snapshot.posterior()
    candidates = snapshot.candidates()
    chances = posterior.marginals([name])[name]
    likeliest = np.argsort(-chances, kind="stable")[:_MOST_ANSWERS].tolist()
    answers = sorted(value for value in likeliest if chances[value] > 0)
    after = posterior.after_each(name, answers, snapshot.kb.hypotheses)
    exact = snapshot.exact

    def after_each_answer(candidate: Candidate) -> Array:
        return np.asarray(np.minimum(after[candidate.variable.name][:, candidate.value], 1))

    leaders = candidates[:_LEADERS]
    challengers = heapq.nlargest(_CHALLENGERS, candidates[_LEADERS:], key=lambda c: after_each_answer(c).max())
    shown = {c: [c.probability, *after_each_answer(c)] for c in leaders + challengers}
    rows = [["Chance of that answer", "", *(percent(chance, exact) for chance in chances[answers])]]
    rows += [
        [c.label, *(chance_text(c.variable, p, exact) for p in probabilities)] for c, probabilities in shown.items()
    ]
    yield Grid(["", "Now", *(f"If {variable.value_title(value)}" for value in answers)], rows)
    if len(answers) < np.count_nonzero(chances):
        yield Paragraph(f"Only the {_MOST_ANSWERS} likeliest answers are shown.")


def _worth_blocks(snapshot: Snapshot, question: Question) -> Iterator[Block]:
    yield Paragraph(f"It is expected to remove {bits_text(question)} bits of doubt, at a cost of {question.cost:g}.")
    if question.vpi is not None:
        yield Paragraph(f"Knowing it before deciding adds {value_text(question)} to the expected utility.")
    if question.opens:
        prompt = snapshot.kb.variables[question.opens.variable].prompt
        yield Paragraph(f"It comes this early because it leads on to: {prompt} ({bits_text(question.opens)} bits)")


def _why_separated(snapshot: Snapshot, name: str) -> str:
    """What d-separates a question from the hypotheses and the utilities. Empty if some path is open."""
    kb, finder = snapshot.kb, path_finder(snapshot)
    goals = {*kb.hypotheses, *variables_in(*(utility.when for utility in kb.utilities))}
    # Only the answers that are needed are named: they are added one by one, until no path is left.
    blockers: list[str] = []
    while path := finder.open_path(name, goals, blockers):
        if not path.answered:
            return ""
        blockers.append(path.answered[0])
    if blockers:
        titles = quoted((kb.variables[blocker].title for blocker in blockers), most=4)
        return f"It bears on the hypotheses only through {titles}, which {'is' if len(blockers) == 1 else 'are'} known."
    if path := finder.open_path(name, goals, blockers=(), open_colliders=kb.variables):
        effect = kb.variables[path.colliders[0]].title
        return f"It says nothing of the hypotheses while nothing is known of '{effect}', an effect that they share."
    return "No rule links it to any hypothesis."


def _why_uninformative(snapshot: Snapshot, name: str) -> str:
    """Why a question tells nothing although a path is open: the numbers along it leave nothing to learn."""
    chances = snapshot.posterior().marginals([name])[name]
    if chances.max() == 1:
        return f"The other answers settle it: {snapshot.kb.variables[name].value_title(int(chances.argmax()))}."
    return "Given the other answers, no answer to it would move any hypothesis."
