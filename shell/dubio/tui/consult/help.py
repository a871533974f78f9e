"""The help: the keys, and how to read the screen."""

from pathlib import Path

from dubio.consultation.panel import Panel
from dubio.model.document import Block, Document, Grid, Heading, Paragraph

_ANSWERING = [
    ("y n 1-9", "Answer at once. For a number, type it and press enter."),
    ("0", "None of these: what you see is not among the values."),
    ("u", "Unknown, or you cannot check it. This is no evidence."),
    ("~ or m", "Not sure: give one value or several a certainty."),
    ("space", "List all the values, or tick a line of a tick-list."),
    ("/", "Add any finding, or change an answer, by search."),
    ("paste", "Paste a log, to answer what it shows."),
    ("z  b", "Undo the last change; take back any answer."),
    ("!", "Check again an answer that does not fit the others."),
    ("tab ↑ ↓", "Move between and in the panes. Enter opens what is selected."),
    ("g  esc", "Go on past a verdict; go back to it."),
]
_REPAIRING = [
    ("r", "Try a repair: the recommended one, or any other."),
    ("f  s", "On a repair's card: it worked; it is still broken."),
]
_DECIDING = [
    ("d  t", "Take the next decision now; show the decision tree."),
    ("k", "Rank questions by bits, or by their value less their cost."),
]
_TIMING = [(">", "Move on to the next step of time.")]
_EXPLAINING = [
    ("w", "Why this question: what each answer would do."),
    ("h", "How each reasoner came to its belief in the selected row."),
    ("l", "Why a rule fired, or did not. In an explanation, w on its line."),
    ("%", "Sensitivity: the numbers on which the verdict hangs."),
    ("x", "The extensions of default logic."),
    ("i", "The card's help or advice in full; all notes and disagreements."),
    ("v  o", "View the full report; export it, or the case to hand on."),
]
_OTHERS = [
    ("#", "Close the case: record what the fault really was."),
    ("p", "Pick the reasoner that leads."),
    ("e", "Edit the rules. A save in any editor reloads them."),
    ("c", "Keep this consultation as a test in the rule file."),
    ("a", "Open another consultation."),
    (": or ctrl+p", "All commands: more reasoners, light and dark, and others."),
    ("q or ctrl+c", "Quit. Every answer is saved already."),
]
_READING = [
    ("▼", "This reasoner leads: it ranks the rows, gives the verdict and says when to stop."),
    ("Something else", "The probability that the fault is none of those in the table."),
    ("At first", "The probability before any answer. * marks an assumed prior."),
    ("↑ ↓", "The last change moved this probability."),
    ("+0.68", "A certainty factor: a change in belief, from -1 to +1. It is no probability."),
    ("all some none", "In how many extensions it follows by default. Even all is not certain."),
    ("≠", "The reasoners disagree here. Select the row to read why."),
    ("≈71% ±2", "Sampled, with 95% bounds."),
    ("…", "The reasoner is still working."),
    ("bits", "The doubt that a question is expected to remove. Most bits for the cost comes first."),
]


def help_document(panel: Panel, saved_in: Path) -> Document:
    """The help, with only the keys that apply to these rules."""
    kb = panel.kb
    acting = []
    if panel.repairable:
        acting += _REPAIRING
    if kb.utilities:
        acting += _DECIDING
    if kb.temporal:
        acting += _TIMING
    blocks: list[Block] = [Grid(["", ""], [*_ANSWERING, *acting, ("", ""), *_EXPLAINING, ("", ""), *_OTHERS])]
    blocks += [Heading("Reading the screen"), Grid(["", ""], _READING)]
    if kb.description:
        blocks += [Heading(kb.title), Paragraph(kb.description)]
    return Document("Help", [*blocks, Paragraph(f"The answers are saved in {saved_in}")])
