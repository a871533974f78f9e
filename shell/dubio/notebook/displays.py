"""What a notebook shows of a rule base, a consultation or an explanation. A large one is cut short, and says so."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from dubio.authoring.graph.diagrams import as_logic_diagram
from dubio.authoring.graph.rule_graph import RuleGraph
from dubio.consultation.consultation import Consultation
from dubio.consultation.runner import run_within
from dubio.consultation.snapshot import Snapshot
from dubio.model.document import Block, Document, Grid, Paragraph
from dubio.model.rulebase import RuleBase
from dubio.render.html import to_html
from dubio.render.pages.splitting import shortened
from dubio.render.terminal import to_text
from dubio.report.document import answers_grid, as_document
from dubio.report.table import full_report
from dubio.support.wording import plural

_MOST_ARROWS = 40
_MOST_RULES = 20  # in the table
_MOST_ROWS = 60  # of any table or list
_PATIENCE = 2.0  # seconds, for a consultation's whole report


def mime_bundle(shown: object) -> dict[str, str]:
    """A base, a consultation or a document as HTML and as plain text."""
    if isinstance(shown, RuleBase):
        shown = Document(shown.title or "Rule base", list(_base_blocks(shown)))
    elif isinstance(shown, Consultation):
        shown = _report(shown.snapshot)
    assert isinstance(shown, Document)
    document = Document(shown.title, list(shortened(shown.blocks, _MOST_ROWS)))
    return {"text/html": to_html(document), "text/plain": to_text(document).rstrip()}


def _report(snapshot: Snapshot) -> Document:
    """A consultation's report or, while the reasoners go on working at it, its answers alone."""
    first_column = next(iter(snapshot.panel.columns.values()))
    report = run_within(first_column, lambda: as_document(full_report(snapshot)), _PATIENCE)
    if isinstance(report, Document):
        return report
    notice = Paragraph("The reasoners are still at work, so the table is left out. Display it again in a moment.")
    return Document(snapshot.kb.title, [notice, *([answers_grid(snapshot)] if snapshot.answers else [])])


def _base_blocks(kb: RuleBase) -> Iterator[Block]:
    """The size of a base, its graph and its rules."""
    if kb.description:
        yield Paragraph(kb.description)
    roles = f"{plural(len(kb.hypotheses), 'hypothesis', 'hypotheses')}, {plural(len(kb.questions), 'question')}"
    yield Paragraph(f"{plural(len(kb.variables), 'variable')} ({roles}) and {plural(len(kb.rules), 'rule')}.")
    graph = RuleGraph.of(replace(kb, rules=kb.rules[: 10 * _MOST_ARROWS]))  # the graph of all could take seconds
    is_whole = len(graph.kb.rules) == len(kb.rules) and max(len(graph.arrows), len(graph.roles)) <= _MOST_ARROWS
    if not is_whole:
        graph = graph.first_arrows(_MOST_ARROWS // 2)
        yield Paragraph(
            f"The base is too large to draw, so this is only its first {plural(len(graph.arrows), 'arrow')}. "
            "The command dubio graph draws any part."
        )
    if graph.roles:
        yield as_logic_diagram(graph)
    if kb.rules:
        rows = [[rule.id, rule.claim, f"{rule.strength:g}"] for rule in islice(kb.rules, _MOST_RULES)]
        yield Grid(["Rule", "", "Strength"], rows)
    if len(kb.rules) > _MOST_RULES:
        yield Paragraph(f"{plural(len(kb.rules) - _MOST_RULES, 'more rule')} not shown.")
