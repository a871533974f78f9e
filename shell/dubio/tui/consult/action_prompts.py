"""Acting, on the card: taking a decision, and trying a repair."""

from rich.cells import cell_len
from rich.segment import Segment

from dubio.consultation.dialogue import RepairTried, TryRepair
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Heading, Paragraph
from dubio.model.variables import Variable
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.document import conclusion_blocks
from dubio.tui.consult.card import CardPrompt, above_hints
from dubio.tui.consult.outlook import Outlook
from dubio.tui.consult.question_prompts import PICK, ChoicePrompt
from dubio.tui.consult.verdict_prompts import advice_lines, pointed
from dubio.tui.widgets.fitting import clipped, fit, paragraph
from dubio.tui.widgets.keys import Hint, hint_lines
from dubio.tui.widgets.palette import Palette

_BEST = "  best expected utility"


class DecisionPrompt(ChoicePrompt):
    """A decision's choices with their expected utilities. It is not observed, so it is never unknown or hedged."""

    tone = "success"

    def __init__(self, snapshot: Snapshot, decision: Variable, outlook: Outlook | None) -> None:
        super().__init__(snapshot, decision)
        self.title = "Change the decision" if self.given else "Decision"
        self._weighed = outlook.decisions.get(decision.name) if outlook else None
        self._why_due = ""
        self._can_go_on = False
        if outlook and outlook.conclusion.reason and outlook.conclusion.decision == decision.name:
            self._why_due = outlook.conclusion.stop
            self._can_go_on = outlook.can_go_on

    def controls(self, width: int, height: int, palette: Palette) -> list[Line]:
        rows = self._choice_rows(width, palette)
        if self._weighed and self._weighed.best >= height:  # the best stays in sight
            rows.insert(0, rows.pop(self._weighed.best))
        remark = self._weighed.remark if self._weighed and self._weighed.remark else self._why_due
        hints = self.hints()
        if len(rows) > height:
            hints.insert(0, Hint("space", f"list all {len(rows)}"))
        return clipped(rows, width, height) + paragraph(remark, width, DIM, most=2) + hint_lines(hints, width, palette)

    def hints(self) -> list[Hint]:
        if self.given:
            return [Hint("del", "take back")]
        hints = [Hint("t", "decision tree"), Hint("v", "full report")]
        return [Hint("g", "go on asking"), *hints] if self._can_go_on else hints

    def claims(self, key: str) -> bool:
        return key.lower() != "u" and super().claims(key)

    def _choice_rows(self, width: int, palette: Palette) -> list[Line]:
        utilities = self._weighed.utilities if self._weighed else [""] * len(self.keys)
        key_width = max(map(len, self.keys))
        utility_width = max(map(len, utilities))
        room = width - key_width - utility_width - len(_BEST) - 5  # 5 for the spaces between them, and a margin
        title_width = min(max(map(cell_len, self.titles)), max(room, 8))
        rows = []
        for value, (key, title, utility) in enumerate(zip(self.keys, self.titles, utilities, strict=True)):
            best = self._weighed is not None and value == self._weighed.best
            label = f"{fit(title, title_width)}  {utility:>{utility_width}}"
            row = Hint(key.rjust(key_width), label, f"{PICK}{value}", BOLD if best else None).draw(width, palette)
            if best:
                row.append(Segment(_BEST, palette.good))
            rows.append(row)
        return rows


class RepairPrompt(CardPrompt):
    """A repair, and whether it worked. Its keys are not `y` and `n`, which a finger in its stride would press.

    The recommended repair stands in place of the verdict, and so gives that too.
    """

    title = "Try this repair"
    is_verdict = True

    def __init__(self, prompt: TryRepair, outlook: Outlook | None) -> None:
        self._fault = prompt.fault
        self._snapshot = outlook.snapshot if outlook else None
        chances = {fault.named: chance for fault, chance in outlook.repairs} if outlook else {}
        self._chance = chances.get(prompt.fault.named)
        self._verdict = outlook.conclusion if outlook and not prompt.requested else None
        self._can_go_on = outlook is not None and outlook.can_go_on and not prompt.requested
        self.tone = "warning" if self._verdict and not self._verdict.found else "success"
        self.subtitle = f"cost {prompt.fault.repair.cost:g}"

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        hints = [Hint("f", "it worked"), Hint("s", "still broken"), Hint("r", "another repair")]
        if self._can_go_on:
            hints.append(Hint("g", "go on asking"))
        return above_hints(self._text(width), hints, width, height, palette)

    def in_full(self) -> list[Block]:
        fault = self._fault
        advice = fault.variable.advice_for(fault.repair.value)
        blocks: list[Block] = [Heading(fault.repair.action), Paragraph(advice or f"It cures: {fault.label}")]
        if self._snapshot and self._verdict and any(found.advice != advice for found in self._verdict.found):
            blocks += conclusion_blocks(self._snapshot)
        return blocks

    def claims(self, key: str) -> bool:
        return key.lower() in ("f", "s")

    def press(self, key: str) -> RepairTried:
        return RepairTried(*self._fault.named, worked=key.lower() == "f")

    def _text(self, width: int) -> list[Line]:
        fault, verdict = self._fault, self._verdict
        likely = verdict.found if verdict and verdict.clear else ()
        lines = paragraph(fault.repair.action, width, BOLD, most=2)
        in_verdict = {(found.variable.name, found.value) for found in likely}
        if (fault.variable.name, fault.repair.value) not in in_verdict:
            chance = f" ({self._chance})" if self._chance else ""
            lines += paragraph(f"It cures: {fault.label}{chance}", width, most=2)
        if verdict:
            if likely or not verdict.found:  # a list of mere suspects is left to the table
                lines += paragraph(f"{verdict.status}: {verdict.headline}", width, most=2)
            lines += paragraph(verdict.stop, width, DIM, most=2)
        advice = fault.variable.advice_for(fault.repair.value)
        if advice:
            lines += pointed(advice, width)
        return lines + advice_lines([found for found in likely if found.advice != advice], width, named=True)
