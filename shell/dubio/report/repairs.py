"""Repairs in a report: those that have been tried, and what a failed one does to the answers."""

from collections.abc import Sequence

from dubio.consultation.history import Stage, latest_first
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answers
from dubio.model.document import Block, Heading, Item, Outline
from dubio.model.rulebase import RuleBase
from dubio.report.logs import with_quote
from dubio.support.wording import listing


def repair_blocks(snapshot: Snapshot) -> list[Block]:
    """A report's section on the repairs tried, first to last. Empty if there were none."""
    items = repair_items(snapshot)
    return [Heading("Repairs tried"), Outline(items)] if items else []


def repair_items(snapshot: Snapshot) -> list[Item]:
    """Each repair that was tried, first to last, with how it went."""
    stages = [stage for stage in latest_first(snapshot.panel.past) if stage.fault][::-1]
    if not stages:
        return []
    answers_after = [*(stage.answers for stage in stages[1:]), snapshot.answers]
    return [_repair_item(snapshot.kb, stage, after) for stage, after in zip(stages, answers_after, strict=True)]


def still_broken(snapshot: Snapshot, reopened: Sequence[str]) -> str:
    """The message after a repair has failed, which names the questions that it has `reopened`."""
    assert snapshot.panel.past and snapshot.panel.past.fault
    titles = listing((f"“{snapshot.kb.variables[name].title}”" for name in reopened), most=12)
    effect = f"Open again, since it may have changed them: {titles}." if reopened else "The answers stand."
    return f"Still broken after “{snapshot.panel.past.fault.repair.action}”. {effect}"


def _repair_item(kb: RuleBase, stage: Stage, after: Answers) -> Item:
    """One repair, with the answers that held only before it: whoever takes the case over sees them nowhere else."""
    assert stage.fault is not None
    superseded = [
        Item(f"Before it: {kb.variables[name].title}: {with_quote(kb.variables[name], answer)}")
        for name, answer in stage.answers.items()
        if after.get(name) != answer
    ]
    result = "it worked" if stage.record.worked else "still broken"
    return Item(f"{stage.fault.repair.action} ({stage.fault.label}): {result}", superseded)
