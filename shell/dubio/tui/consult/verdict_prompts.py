"""What the card shows when it has nothing to ask: the verdict, or the ways out of impossible answers."""

from collections.abc import Sequence

from dubio.consultation.candidates import Candidate
from dubio.consultation.dialogue import Appraisal, Give, NextStep
from dubio.consultation.snapshot import Snapshot, step_number
from dubio.model.document import Block
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.document import answers_given, conclusion_blocks
from dubio.report.verdict import advice_sentences, lead_title, ruled_out_sentence
from dubio.support.wording import introduced, listing
from dubio.tui.consult.card import CardPrompt, above_hints
from dubio.tui.widgets.fitting import clipped, paragraph
from dubio.tui.widgets.keys import Hint, hint_lines
from dubio.tui.widgets.palette import Palette

_MOST_RULED_OUT = 4  # the full report has them all


class VerdictPrompt(CardPrompt):
    """The verdict and its advice. With steps of time it ends only a step, and Enter moves on to the next."""

    is_verdict = True

    def __init__(self, appraisal: Appraisal) -> None:
        conclusion = appraisal.conclusion
        self._snapshot = appraisal.snapshot
        self._conclusion = conclusion
        self._can_go_on = appraisal.can_go_on
        self._temporal = appraisal.snapshot.kb.temporal
        self.title = conclusion.status
        if self._temporal:
            self.title += f" on step {step_number(appraisal.snapshot)}"
        self.tone = "success" if conclusion.clear and not conclusion.unexplained else "warning"
        if conclusion.lead != "bayes":
            self.subtitle = f"by {lead_title(appraisal.snapshot, conclusion.lead).lower()}"

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        conclusion = self._conclusion
        text = paragraph(conclusion.headline, width, BOLD, most=3)
        if self._can_go_on or not self._temporal:  # that a step has run out of questions is no news
            text += paragraph(conclusion.stop, width, DIM, most=2)
        if conclusion.action:
            text += pointed(conclusion.action, width)
        if conclusion.clear:
            text += advice_lines(conclusion.found, width, named=len(conclusion.found) > 1)
        else:
            text += [line for advice in advice_sentences(conclusion) for line in pointed(advice, width)]
        text += paragraph(ruled_out_sentence(conclusion, _MOST_RULED_OUT), width)
        hints = []
        if self._temporal:
            hints.append(Hint("enter", "next step"))
        if self._can_go_on:
            hints.append(Hint("g", "go on asking"))
        if not self._temporal:
            hints.append(Hint("#", "close case"))
        hints += [Hint("v", "full report"), Hint("o", "export"), Hint("a", "another case")]
        return above_hints(text, hints, width, height, palette)

    def in_full(self) -> list[Block]:
        return list(conclusion_blocks(self._snapshot))

    def claims(self, key: str) -> bool:
        return self._temporal and key == "enter"

    def press(self, key: str) -> NextStep:
        return NextStep()


class WaysOutPrompt(CardPrompt):
    """Answers that cannot all be right, with a digit for each way to take some back."""

    title = "Impossible answers"
    tone = "error"

    def __init__(self, ways: Sequence[Sequence[str]], appraisal: Appraisal) -> None:
        self._snapshot = appraisal.snapshot
        self._conclusion = appraisal.conclusion
        self._ways = {str(place): way for place, way in enumerate(ways[:9], 1)}

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        hints = [Hint(key, f"take back {describe_answers(self._snapshot, way)}") for key, way in self._ways.items()]
        keys = clipped(hint_lines([*hints, Hint("z", "undo")], width, palette), width, max(height - 2, 1))
        text = paragraph(self._conclusion.headline, width, BOLD) + paragraph(self._conclusion.stop, width)
        return clipped(text, width, max(height - len(keys), 1)) + keys

    def claims(self, key: str) -> bool:
        return key in self._ways

    def press(self, key: str) -> Give:
        return Give(dict.fromkeys(self._ways[key]))


def advice_lines(found: Sequence[Candidate], width: int, named: bool) -> list[Line]:
    """The advice for these hypotheses, each after its label if `named`."""
    lines = []
    for candidate in found:
        if candidate.advice:
            advice = introduced(f"{candidate.label}:", candidate.advice) if named else candidate.advice
            lines += pointed(advice, width)
    return lines


def pointed(advice: str, width: int) -> list[Line]:
    """Advice after an arrow, with its further lines under the first."""
    return paragraph("→ " + advice.replace("\n", "\n  "), width)


def describe_answers(snapshot: Snapshot, names: Sequence[str]) -> str:
    """The answers to these variables, as in `Lamp off: no and Smell: yes`."""
    return listing(f"{variable.title}: {said}" for variable, said in answers_given(snapshot, names))
