"""Which drawing on the card each of the dialogue's prompts gets."""

from typing import assert_never

from dubio.consultation.dialogue import Ask, Closed, Conclude, Decide, OfferWaysOut, Prompt, Settle, TryRepair
from dubio.consultation.snapshot import Snapshot
from dubio.tui.consult.action_prompts import DecisionPrompt, RepairPrompt
from dubio.tui.consult.card import CardPrompt
from dubio.tui.consult.case_prompts import ClosedPrompt, ConflictPrompt
from dubio.tui.consult.outlook import Outlook
from dubio.tui.consult.question_prompts import question_prompt
from dubio.tui.consult.verdict_prompts import VerdictPrompt, WaysOutPrompt


def card_prompt(prompt: Prompt, snapshot: Snapshot, outlook: Outlook | None) -> CardPrompt:
    """A prompt that the user has requested may come before the outlook, and is then drawn without its figures."""
    match prompt:
        case Ask():
            return question_prompt(prompt, snapshot, outlook.questions if outlook else ())
        case Decide(decision):
            return DecisionPrompt(snapshot, decision, outlook)
        case TryRepair():
            return RepairPrompt(prompt, outlook)
        case OfferWaysOut(ways):
            assert outlook is not None
            return WaysOutPrompt(ways, outlook)
        case Conclude():
            assert outlook is not None
            return VerdictPrompt(outlook)
        case Settle():
            return ConflictPrompt(prompt)
        case Closed(closure):
            return ClosedPrompt(closure)
        case _:
            assert_never(prompt)
