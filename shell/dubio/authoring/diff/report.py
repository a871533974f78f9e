"""A comparison of two versions of a rule base, as a document and as JSON."""

from collections.abc import Iterator, Sequence

from dubio.authoring.diff.cases import DiffCase
from dubio.authoring.diff.compare import BeliefMove, DiagnosisChange, ReasonerDiff, RuleBaseDiff
from dubio.authoring.diff.diagnosis import Diagnosis, NamedValue
from dubio.authoring.diff.versions import can_reopen
from dubio.consultation.history import Written
from dubio.formats.files import shell_command
from dubio.model.answers import parse_answer
from dubio.model.assignments import format_assignment
from dubio.model.document import Block, Document, Grid, Heading, Item, Outline, Paragraph, capped
from dubio.model.errors import InputError
from dubio.model.rulebase import RuleBase
from dubio.reasoners.beliefs import Scale, belief_text
from dubio.support.wording import listing, plural

_MOST_ITEMS = 12  # in the list of edits, and in that of the files' own cases that change
_MOST_KINDS = 5  # of change, for one reasoner
_MOST_MOVES = 3


def as_document(diff: RuleBaseDiff, old_source: str, new_source: str) -> Document:
    blocks: list[Block] = []
    if diff.edits:
        blocks.append(Outline(capped([Item(edit) for edit in diff.edits], _MOST_ITEMS)))
    else:
        blocks.append(Paragraph("No variable, rule or setting differs."))
    blocks.append(Paragraph(" ".join(_summary(diff))))
    for part in diff.parts:
        headline = _headline(diff, part)
        details = list(_details(diff, part))
        blocks += [Heading(headline), *details] if details else [Paragraph(headline)]
    return Document(f"From {old_source} to {new_source}", blocks)


def example_lines(diff: RuleBaseDiff, old_source: str, new_source: str, options: Sequence[str]) -> Iterator[str]:
    """The commands that open an example under each version. They are no part of the document, which would wrap them."""
    versions = [
        (kb, source) for kb, source in ((diff.old, old_source), (diff.new, new_source)) if can_reopen(kb, source)
    ]
    case = diff.example()
    if versions and case:
        yield "\nTo see an example:"
        for kb, source in versions:
            yield f"  {_run_command(kb, source, case, options)}"


def _summary(diff: RuleBaseDiff) -> Iterator[str]:
    simulated = sum(case.simulated for case in diff.cases)
    sources = f"{len(diff.cases) - simulated} from the files, {simulated} simulated with seed {diff.seed}"
    yield f"The diagnosis changes in {diff.changed or 'none'} of {plural(len(diff.cases), 'case')} ({sources})."
    if diff.left_over:
        left = plural(diff.left_over, "more simulated case")
        yield f"The time ran out before {left}; to compare all, pass --cases {simulated + diff.left_over}."
    if diff.changed and simulated:
        yield "Simulated cases favour what was edited, so real ones will change less often."
    for version, counts in diff.set_aside.items():
        if counts:
            names = listing(f"{name} ({plural(count, 'case')})" for name, count in counts.most_common())
            yield f"The {version} rules have no place for answers to {names}, and went without them."


def _headline(diff: RuleBaseDiff, part: ReasonerDiff) -> str:
    compared = len(diff.cases) - part.unanswered
    if not compared:
        return f"{part.title}: nothing was compared"
    if not part.changes:
        return f"{part.title}: no diagnosis changes"
    return f"{part.title}: {len(part.changes)} of {plural(compared, 'case')} change"


def _details(diff: RuleBaseDiff, part: ReasonerDiff) -> Iterator[Block]:
    if part.changes:
        yield _kinds_grid(diff, part.kinds_of_change())
    if in_files := [_change_item(diff, change) for change in part.changes if not change.case.simulated]:
        yield Outline(capped(in_files, _MOST_ITEMS))
    if moves := part.largest_moves()[:_MOST_MOVES]:
        yield Paragraph(f"Largest moves: {'; '.join(_move_text(diff, move, part.scale) for move in moves)}.")
    if part.unanswered:
        yield Paragraph(f"In {plural(part.unanswered, 'case')} it had no answer to compare.")
    if part.sampled:
        yield Paragraph(f"Its beliefs were sampled in {plural(part.sampled, 'case')}, so those are rough.")
    if part.too_close:
        yield Paragraph(f"Not counted: {plural(part.too_close, 'case')} where the difference may be sampling noise.")


def _kinds_grid(diff: RuleBaseDiff, kinds: Sequence[Sequence[DiagnosisChange]]) -> Grid:
    rows = [[str(len(kind)), *_from_and_to(diff, kind[0]), _case_text(kind[0].case)] for kind in kinds[:_MOST_KINDS]]
    if rest := kinds[_MOST_KINDS:]:
        rows.append([str(sum(map(len, rest))), "", f"in {plural(len(rest), 'other way')}", ""])
    return Grid(["Cases", "From", "To", "For example"], rows)


def _case_text(case: DiffCase) -> str:
    if not case.simulated:
        return case.name
    return listing((f"{name}={value}" for name, value in case.answers.items()), most=4)


def _change_item(diff: RuleBaseDiff, change: DiagnosisChange) -> Item:
    case = change.case
    return Item(f"{case.location}: {case.name}: {' → '.join(_from_and_to(diff, change))}", (), case.location)


def _from_and_to(diff: RuleBaseDiff, change: DiagnosisChange) -> tuple[str, str]:
    """The diagnosis before and after, leaving out what stays the same."""
    something_stays = bool(change.before and change.after and change.before & change.after)

    def text(own: Diagnosis | None, other: Diagnosis | None) -> str:
        if own is None:
            return "no answer"
        if own:
            return listing(_diagnosed(diff, own), most=3)
        if other and something_stays:
            return f"without {listing((_label(diff, candidate) for candidate, _ in sorted(other)), most=3)}"
        return "nothing"

    lost, gained = change.lost_and_gained
    return text(lost, gained), text(gained, lost)


def _diagnosed(diff: RuleBaseDiff, diagnosis: Diagnosis) -> list[str]:
    labelled = ((_label(diff, candidate), word) for candidate, word in sorted(diagnosis))
    return [f"{label} ({word})" if word else label for label, word in labelled]


def _label(diff: RuleBaseDiff, candidate: NamedValue) -> str:
    """How the new version names a value or, if it has no such value, the old one."""
    name, value = candidate
    kb = next(kb for kb in (diff.new, diff.old) if name in kb.variables and value in kb.variables[name].values)
    variable = kb.variables[name]
    index = variable.values.index(value)
    return f"{variable.title}: {variable.value_title(index)}" if variable.decision else kb.label(name, index)


def _move_text(diff: RuleBaseDiff, move: BeliefMove, scale: Scale) -> str:
    beliefs = zip((move.before, move.after), move.errors, strict=True)
    before, after = (belief_text(belief, scale, error, exact=error == 0) for belief, error in beliefs)
    if before == after and scale is not Scale.INTERVAL:  # rounding has hidden the move
        before, after = f"{move.before:.4f}", f"{move.after:.4f}"
    return f"{_label(diff, move.candidate)} {before} → {after}"


def _run_command(kb: RuleBase, source: str, case: DiffCase, options: Sequence[str]) -> str:
    """The `dubio run` command that opens a case under one version."""
    lines: list[str] = []
    for stage in case.earlier:
        lines += _assignments(kb, stage.answers)
        lines.append(f"tried {'='.join(stage.tried)}" if stage.tried else "next")
    lines += _assignments(kb, case.answers)
    return shell_command(["dubio", "run", source, *options, *(word for line in lines for word in ("-a", line))])


def _assignments(kb: RuleBase, answers: Written) -> Iterator[str]:
    """The answers as NAME=VALUE, without those that this version has no place for."""
    for name, given in answers.items():
        try:
            variable = kb.variable(name)
            yield format_assignment(variable, parse_answer(variable, given))
        except InputError:
            continue


def as_json(diff: RuleBaseDiff, new_source: str, options: Sequence[str] = ()) -> dict[str, object]:
    """Every change and each largest move, with the command that opens its case under the new version."""

    def case_json(case: DiffCase) -> dict[str, object]:
        command = _run_command(diff.new, new_source, case, options)
        return {"case": case.name, "simulated": case.simulated, "answers": case.answers, "command": command}

    def change_json(change: DiagnosisChange) -> dict[str, object]:
        before, after = (None if side is None else _diagnosed(diff, side) for side in (change.before, change.after))
        return {**case_json(change.case), "from": before, "to": after}

    def move_json(move: BeliefMove) -> dict[str, object]:
        variable, value = move.candidate
        from_error, to_error = move.errors
        beliefs = {"from": move.before, "to": move.after, "from_error": from_error, "to_error": to_error}
        return {**case_json(move.case), "variable": variable, "value": value, **beliefs}

    def part_json(part: ReasonerDiff) -> dict[str, object]:
        return {
            "changes": [change_json(change) for change in part.changes],
            "moves": [move_json(move) for move in part.largest_moves()],
            "sampled": part.sampled,
            "too_close": part.too_close,
            "unanswered": part.unanswered,
        }

    content: dict[str, object] = {
        "edits": diff.edits,
        "cases": len(diff.cases),
        "left_over": diff.left_over,
        "changed": diff.changed,
        "seed": diff.seed,
        "lead": dict(zip(("old", "new"), diff.leads, strict=True)),
        "set_aside": diff.set_aside,
        "reasoners": {name: part_json(part) for name, part in diff.reasoners.items()},
    }
    if diff.verdict:
        content["verdict"] = part_json(diff.verdict)
    if diff.decision:
        content["decision"] = part_json(diff.decision)
    return content
