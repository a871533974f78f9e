"""Tells why a component has no beliefs: its facts contradict each other, or its defaults leave no extension."""

from collections.abc import Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from dubio.model.document import Block, Heading, Item, Outline, Paragraph
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.reasoners.default.components import TheoryComponent
from dubio.reasoners.default.conflicts import MOST_LISTED, FactProver, Premises, incoherent_defaults
from dubio.reasoners.default.explain_fixed_points import fixed_point_blocks
from dubio.reasoners.default.queries import NoExtension
from dubio.reasoners.default.reiter import InconsistentFacts
from dubio.reasoners.default.subtheories import SubtheoryMap
from dubio.reasoners.default.translate import OriginKind
from dubio.reasoners.default.wording import finding_text, premises_outline, rule_ids
from dubio.reasoners.problem import Problem
from dubio.support.wording import listing, quoted

MOST_TOLD = 3  # components, and nogoods of each, in a message


class ComponentFailure(NamedTuple):
    """Why one component has no beliefs, in a sentence and at length."""

    message: str
    blocks: Sequence[Block]
    withdrawals: Sequence[Sequence[str]] | None = None  # sets of answers; None where the facts are consistent


def diagnose(component: TheoryComponent, error: InconsistentFacts | NoExtension) -> ComponentFailure:
    """Finds the rules and answers to blame for an error, and puts them into words."""
    if isinstance(error, NoExtension):
        return _no_extension(component.translation.kb, error.mapped)
    return _contradiction(component)


def as_problem(failures: Sequence[ComponentFailure]) -> Problem:
    """One problem for all the failures. A way out must mend every contradiction, so it takes one set from each."""
    messages = [failure.message for failure in failures[:MOST_TOLD]]
    if len(failures) > MOST_TOLD:
        messages.append(f"There are {len(failures) - MOST_TOLD:,} more such problems.")
    withdrawals = [failure.withdrawals for failure in failures if failure.withdrawals is not None]
    choices = islice(product(*withdrawals), MOST_LISTED) if withdrawals else ()
    # From inconsistent facts, Reiter's one extension holds everything. Otherwise there is none at all.
    details = {} if withdrawals else {"extensions": 0}
    return Problem(" ".join(messages), [list(chain.from_iterable(choice)) for choice in choices], details)


def explain_failures(failures: Sequence[ComponentFailure]) -> list[Block]:
    """The problem's message, followed by the details of the first few failures."""
    details = [block for failure in failures[:MOST_TOLD] for block in failure.blocks]
    return [Paragraph(str(as_problem(failures))), *details]


def _no_extension(kb: RuleBase, mapped: SubtheoryMap) -> ComponentFailure:
    numbers = incoherent_defaults(mapped.subtheory)
    origins = [mapped.default_origins[number] for number in numbers]
    origins = [origin for origin in origins if origin.kind is not OriginKind.SELECTION]
    message = f"There is no extension: no stable set of beliefs satisfies {rule_ids(origins)}."
    reason = (
        "An extension applies every default that it leaves unblocked, and no other. Whichever of these defaults are "
        "applied, one of them is then blocked, or another is left that should apply. Change an `unless`, or give an "
        "answer that breaks the loop."
    )
    if any(origin.rule and origin.rule.exceptions.assuming for origin in origins):
        reason = (
            "An extension applies every default that it leaves unblocked, and no other. A default with `assuming` is "
            "blocked only if what it assumes is denied, so it must be applied even where its conclusion contradicts "
            "the other beliefs, or defeats what it assumed. To let it give way, add its conclusion to its `assuming`."
        )
    details = fixed_point_blocks(kb, mapped, numbers) if len(origins) == len(numbers) else []
    details = details or [Outline(premises_outline(kb, (), origins))]
    return ComponentFailure(message, [Heading("No extension"), Paragraph(reason), *details])


def _contradiction(component: TheoryComponent) -> ComponentFailure:
    kb = component.translation.kb
    nogoods, withdrawals, complete = FactProver(component.theory(), component.certain_answers()).conflicts()
    reasons = [_nogood_text(kb, nogood) for nogood in nogoods[:MOST_TOLD]] or ["the search for why was given up"]
    if len(nogoods) > MOST_TOLD:
        reasons.append("and more")
    message = f"The facts contradict each other: {'; '.join(reasons)}."
    items = [Item(_nogood_text(kb, nogood), premises_outline(kb, nogood.answers, nogood.rules)) for nogood in nogoods]
    blocks: list[Block] = [Heading("Nogoods"), Outline(items)]
    if withdrawals:
        texts = [listing((finding_text(kb, answer) for answer in answers), most=20) for answers in withdrawals]
        blocks += [Heading("Ways out"), Outline([Item(f"Withdraw {text}") for text in texts])]
    if not complete:
        blocks.append(Paragraph("There may be more of each than are listed."))
    return ComponentFailure(message, blocks, [[answer.variable for answer in answers] for answers in withdrawals])


def _nogood_text(kb: RuleBase, nogood: Premises) -> str:
    if not nogood.answers:
        return f"{rule_ids(nogood.rules)} cannot hold, whatever the answers"
    answers = quoted(finding_text(kb, answer) for answer in nogood.answers)
    hold = "hold together" if len(nogood.answers) > 1 else "hold"
    if all(isinstance(origin.rule, KindRule) for origin in nogood.rules):
        return f"{answers} cannot {hold}, since one is a kind of the other"
    return f"{answers} cannot {hold}, by {rule_ids(nogood.rules)}"
