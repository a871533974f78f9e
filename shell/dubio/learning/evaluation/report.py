"""An evaluation's figures as a document."""

from collections.abc import Iterator, Sequence

from dubio.learning.evaluation.figures import EvaluationFigures
from dubio.learning.refitting.report import log_blocks
from dubio.model.document import Block, Document, Grid, Heading, Item, Outline, Paragraph, Plot, Series
from dubio.support.wording import amount, listing, percent, plural

_ORDER_TITLES = {"entropy": "entropy ranking", "mycin": "MYCIN's order", "random": "random order"}
TABULATED_QUESTIONS = (0, 1, 2, 3, 5, 10, 20, 50, 100)
_MANY_VALUES = 1000  # with more diagnoses than these, top 10 is shown in place of top 3
_MOST_CONFUSIONS = 3  # of each reasoner
_LEAST_PLOTTED_CASES = 5  # in a bin of belief, below which its point would be noise


def evaluation_document(title: str, figures: EvaluationFigures, with_commands: bool = True) -> Document:
    """The whole report. A terminal prints `case_commands` apart, since a wrapped command cannot be pasted."""
    blocks = [
        *_closed_cases(figures),
        *_opening(figures),
        *_accuracy(figures),
        *_curves(figures),
        *_calibration(figures),
        *_confusions(figures),
        *_disagreements(figures, with_commands),
    ]
    return Document(title, blocks)


def case_commands(figures: EvaluationFigures) -> Iterator[str]:
    """For each listed case on which the reasoners disagree, the command that opens it, under a shell comment."""
    for case in figures["parted"]["first"]:
        yield f"\n# {case['case']}\n{case['command']}"


def _closed_cases(figures: EvaluationFigures) -> Iterator[Block]:
    if closed := figures.get("closed_cases"):
        yield Paragraph(f"{plural(closed['cases'], 'closed case')}.")
        yield from log_blocks(closed)
        yield Heading("The consultations, replayed")


def _opening(figures: EvaluationFigures) -> Iterator[Block]:
    cases = f"{plural(figures['cases'], 'case')} {figures['origin']}."
    yield Paragraph(f"Interrupted after {cases}" if figures["interrupted"] else cases)
    if figures["notes"]:
        yield Outline([Item(note) for note in figures["notes"]])


def _main_order(figures: EvaluationFigures) -> str:
    orders: list[str] = list(figures["costs"])
    return orders[0]


def _accuracy(figures: EvaluationFigures) -> Iterator[Block]:
    reasoners, stopping = figures["reasoners"], figures["stopping"]
    places = 10 if figures["most_values"] > _MANY_VALUES else 3
    asked = f"After {plural(figures['questions'], 'question')}, by {_ORDER_TITLES[_main_order(figures)]}"
    yield Heading(asked if figures["questions"] else "With the volunteered findings")
    yield _accuracy_grid(reasoners, "after_questions", places)
    ties = [f"{name} ({percent(own['tied'])} of cases)" for name, own in reasoners.items() if own["tied"]]
    on_ties = f" A tie for first shares the credit: {listing(ties)}." if ties else ""
    yield Paragraph(f"Intervals are 95%.{on_ties}")
    if stopping:
        yield _stopping(reasoners, stopping)
    yield Heading("With every answer")
    yield _accuracy_grid(reasoners, "all_answers", places)


def _stopping(reasoners: EvaluationFigures, stopping: EvaluationFigures) -> Paragraph:
    at_stop = listing(f"{own['at_stop']['top_1']['value']:.3f} for {name}" for name, own in reasoners.items())
    return Paragraph(
        f"Led by {stopping['lead']}, Dubio says to stop within that limit in {percent(stopping['share'])} of cases. "
        f"Stopping then takes {stopping['questions']:.1f} questions on average, "
        f"at a cost of {amount(stopping['cost'])}, and top 1 is {at_stop}."
    )


def _accuracy_grid(reasoners: EvaluationFigures, when: str, places: int) -> Grid:
    """Each reasoner's accuracy and, if there are several, its difference from the first."""
    first, *others = reasoners
    header = ["Reasoner", "Top 1", f"Top {places}"]
    if others:
        header.append(f"Top 1 less {first}'s")
    rows = []
    for name, own in reasoners.items():
        row = [name, _interval(own[when]["top_1"]), _interval(own[when][f"top_{places}"])]
        if others:
            row.append("" if name == first else _interval(own[when]["difference"], sign="+"))
        rows.append(row)
    return Grid(header, rows)


def _interval(interval: EvaluationFigures, sign: str = "") -> str:
    return f"{interval['value']:{sign}.3f} ({interval['low']:{sign}.2f} to {interval['high']:{sign}.2f})"


def _curves(figures: EvaluationFigures) -> Iterator[Block]:
    """Top-1 accuracy against the number of questions, and against their cost."""
    most_questions = figures["questions"]
    if not most_questions:
        return
    reasoners, costs = figures["reasoners"], figures["costs"]
    first_reasoner = next(iter(reasoners))
    main_order = _main_order(figures)
    questions = range(most_questions + 1)
    top_1 = {(name, order): own["curves"][order]["top_1"] for name, own in reasoners.items() for order in costs}

    yield Heading(f"Accuracy against questions: {first_reasoner}")
    series = [Series(_ORDER_TITLES[order], questions, top_1[first_reasoner, order]) for order in costs]
    yield Plot("Questions", "Top 1", series)
    if figures["priced"]:
        yield Heading(f"Accuracy against cost: {first_reasoner}")
        series = [Series(_ORDER_TITLES[order], costs[order], top_1[first_reasoner, order]) for order in costs]
        yield Plot("Mean cost", "Top 1", series)
    if len(reasoners) > 1:
        yield Heading(f"Accuracy against questions: {_ORDER_TITLES[main_order]}")
        yield Plot("Questions", "Top 1", [Series(name, questions, top_1[name, main_order]) for name in reasoners])

    columns = [*(asked for asked in TABULATED_QUESTIONS if asked < most_questions), most_questions]
    for places in (1, 10) if figures["most_values"] > _MANY_VALUES else (1,):
        rows = [
            [name, _ORDER_TITLES[order], *(f"{curves[f'top_{places}'][asked]:.3f}" for asked in columns)]
            for name, own in reasoners.items()
            for order, curves in own["curves"].items()
        ]
        yield Heading(f"Top {places} after so many questions")
        yield Grid(["Reasoner", "Order", *map(str, columns)], rows)


def _calibration(figures: EvaluationFigures) -> Iterator[Block]:
    """A reliability diagram, and the calibration error of each reasoner whose beliefs are numbers."""
    calibrations = {name: own["calibration"] for name, own in figures["reasoners"].items() if own["calibration"]}
    if not calibrations:
        return
    series = []
    rows = []
    for name, calibration in calibrations.items():
        bins = calibration["bins"]
        points = [point for point in bins if point["cases"] >= _LEAST_PLOTTED_CASES]
        if points:
            series.append(Series(name, [point["belief"] for point in points], [point["right"] for point in points]))
        rows.append([name, _mean(bins, "belief"), _mean(bins, "right"), f"{calibration['error']:.3f}"])
    yield Heading("Calibration")
    if series:
        yield Plot("Belief in the leader", "Share right", [*series, Series("ideal", (0, 1), (0, 1))], (0, 1))
    yield Grid(["Reasoner", "Mean belief in the leader", "Share right", "Calibration error"], rows)
    if "cf" in calibrations:
        yield Paragraph(
            "A certainty factor is a change in belief. This shows what comes of reading it as a probability."
        )


def _mean(bins: Sequence[EvaluationFigures], key: str) -> str:
    """The mean of one figure over all the cases in these bins."""
    return f"{sum(point[key] * point['cases'] for point in bins) / sum(point['cases'] for point in bins):.3f}"


def _confusions(figures: EvaluationFigures) -> Iterator[Block]:
    rows = [
        [name, confusion["truth"], confusion["taken_for"], amount(confusion["cases"])]
        for name, own in figures["reasoners"].items()
        for confusion in own["confusions"][:_MOST_CONFUSIONS]
    ]
    if rows:
        yield Heading("The commonest confusions")
        yield Grid(["Reasoner", "Truth", "Taken for", "Cases"], rows)


def _disagreements(figures: EvaluationFigures, with_commands: bool) -> Iterator[Block]:
    if len(figures["reasoners"]) < 2:
        return
    cases = plural(figures["parted"]["cases"], "case")
    yield Heading("Where the reasoners part")
    yield Paragraph(f"In {cases} of {figures['cases']:,}, two of them have no leader in common.")
    examples = figures["parted"]["first"]
    if not examples:
        return
    rows = [[case["case"], listing(case["truth"]), *map(_leaders, case["leaders"].values())] for case in examples]
    yield Grid(["Case", "Truth", *figures["reasoners"]], rows)
    if with_commands:
        yield Outline([Item(case["case"], [Item(case["command"])]) for case in examples])


def _leaders(leaders: Sequence[str]) -> str:
    if len(leaders) > 2:
        return f"{len(leaders)} tied"
    return listing(leaders, "or") or "no answer"
