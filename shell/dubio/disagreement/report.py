"""The worst cases as text and as JSON."""

from collections.abc import Sequence

from dubio.disagreement.worst_cases import HEDGE, SearchLimits, WorstCase, WorstCases
from dubio.model.document import Block, Document, Drawing, Heading, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.support.wording import marked, plural, quoted


def case_page(kb: RuleBase, number: int, case: WorstCase) -> Document:
    """One case: its answers as a heading, above the sentence of its disagreement."""
    answers = ((kb.variables[name], answer) for name, answer in case.answers.items())
    told = "; ".join(f"{variable.title}: {answer.describe(variable)}" for variable, answer in answers)
    odds = ""
    if case.chance and case.chance < 0.5:
        odds = f" (1 case in {marked(f'{1 / case.chance:,.0f}', case.exact)})"
    return Document(f"{number}. {told}{odds}", [Paragraph(f"≠ {case.disagreement.sentence}")])


def search_summary(kb: RuleBase, found: WorstCases, limits: SearchLimits) -> str:
    """What was tried, or why nothing could be."""
    if not kb.questions or not kb.hypotheses:
        return "There is nothing to search: that takes a question and a hypothesis."
    if kb.temporal:
        return "There is nothing to compare: only probability has a notion of time."
    scope = f"{plural(found.tried, 'set')} of up to {plural(limits.answers, 'answer')}"
    tried = f"Tried {'all' if found.exhaustive else 'the most promising'} {scope}."
    if assumed := kb.view("bayes").assumed_priors:
        tried += f" No CF is judged by a probability that rests on the assumed prior of {quoted(assumed, 'or', 4)}."
    if not found.cases:
        return f"{tried} The reasoners agree on all of them that they can judge."
    if not found.relaxed:
        return tried
    hedged = any(answer.value is None for answer in found.cases[0].answers.values())
    instead = f"they are hedged at {HEDGE}" if hedged else f"some have a chance below {limits.chance:g}"
    return f"{tried} Plausible, certain answers showed nothing, so {instead}."


def search_document(kb: RuleBase, found: WorstCases, limits: SearchLimits, commands: Sequence[str]) -> Document:
    """All the cases, each with the command that opens it, and then the summary."""
    blocks: list[Block] = []
    for number, (case, command) in enumerate(zip(found.cases, commands, strict=True), 1):
        page = case_page(kb, number, case)
        blocks += [Heading(page.title), *page.blocks, Drawing(command)]
    return Document(kb.title, [*blocks, Paragraph(search_summary(kb, found, limits))])


def case_json(kb: RuleBase, case: WorstCase, command: str) -> dict[str, object]:
    found = case.disagreement
    return {
        **found.as_json(),
        "value": kb.variables[found.variable].values[found.value],
        "answers": {name: answer.written(kb.variables[name]) for name, answer in case.answers.items()},
        "chance": case.chance,
        "exact": case.exact,
        "command": command,
    }
