"""The results of `dubio query` as a document."""

from collections.abc import Iterator

from dubio.consultation.snapshot import Snapshot
from dubio.model.assignments import format_assignment
from dubio.model.document import Block, Document, Grid, Heading, Item, Outline, Paragraph
from dubio.model.faults import candidate_values
from dubio.reasoners.problem import Problem
from dubio.report.queries import Explanation
from dubio.report.query_results import QueryRequest, QueryResults, WeighedValue
from dubio.report.separation import separation_blocks
from dubio.support.wording import plural, precise_percent, signed

_DIGITS = 4  # of a probability
_MOST_ORDINARY = 12  # if an explanation has more variables at their ordinary values, it only counts them


def query_document(snapshot: Snapshot, request: QueryRequest, results: QueryResults) -> Document:
    """A section for each kind of query that was made. May raise `Problem`."""
    blocks: list[Block] = []
    if results.conditions:
        rows = [[condition, _percent(*chance)] for condition, chance in results.conditions.items()]
        blocks.append(Grid(["Condition", "Probability"], rows))
    if isinstance(results.explanation, Problem):
        blocks.append(Paragraph(str(results.explanation)))
    elif results.explanation:
        blocks += _explanation_blocks(snapshot, results.explanation)
    if results.weights:
        blocks += _weight_blocks(snapshot, results.weights)
    if request.separated and results.separation:
        blocks += separation_blocks(*request.separated, results.separation)
    return Document(snapshot.kb.title, blocks)


def _percent(probability: float, exact: bool, error: float = 0.0) -> str:
    return precise_percent(probability, _DIGITS, exact, error)


def _explanation_blocks(snapshot: Snapshot, explanation: Explanation) -> Iterator[Block]:
    """The values that are news, and after them the ordinary ones, such as a fault's absence."""
    prior_marginals = snapshot.panel.prior_marginals(tuple(explanation.values))
    items: list[Item] = []
    ordinary: list[Item] = []
    for name, written in explanation.values.items():
        variable = snapshot.kb.variables[name]
        value = variable.index(written)
        item = Item(f"{variable.title}: {variable.value_title(value)}")
        if value in candidate_values(variable, prior_marginals[name]):
            items.append(item)
        else:
            ordinary.append(item)
    if len(ordinary) <= _MOST_ORDINARY:
        items += ordinary
    yield Heading(f"The most probable explanation ({_percent(explanation.probability, explanation.exact)})")
    if items:
        yield Outline(items)
    if len(ordinary) > _MOST_ORDINARY:
        yield Paragraph(f"{plural(len(ordinary), 'variable')}, not shown, have their ordinary values.")


def _weight_blocks(snapshot: Snapshot, weighed: WeighedValue) -> Iterator[Block]:
    weights = weighed.weights
    yield Heading(f"The evidence for {weighed.value} ({_percent(*weighed.chance)})")
    if not weights.weighed:
        yield Paragraph("There is no answer to weigh.")
        return
    rows = []
    for weight in weights.weighed:
        answer = format_assignment(snapshot.kb.variables[weight.answer], snapshot.answers[weight.answer])
        bits = signed(weight.bits, weights.exact, tiny_is_zero=False, error=weight.bits_error)
        rows.append([answer, bits, _percent(weight.without, weights.exact, weight.without_error)])
    yield Grid(["Answer", "Bits", "Without it"], rows)
    yield Paragraph("Each answer is weighed with all the others in place. One bit doubles the odds.")
