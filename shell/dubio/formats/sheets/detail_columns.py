"""Finding what the columns beside the names in a table of links hold: strengths, priors, costs and texts."""

from dubio.formats.sheets.headings import HYPOTHESIS_TOPICS, mentions, says_only, says_prior
from dubio.formats.sheets.identifiers import has_identifying_heading
from dubio.formats.sheets.profiles import ColumnProfile
from dubio.formats.sheets.roles import FINDING_ROLES, HYPOTHESIS_ROLES, STRENGTH_ROLES, Remark, Role, RoleTable


def assign_headed_details(table: RoleTable) -> None:
    has_repair_cost = any(_number_role(c) is Role.REPAIR_COST for c in table.unread if _is_for_numbers(c))
    has_repair_cost = has_repair_cost or bool(table.having(Role.REPAIR_COST))
    named = {reading.role for reading in table.readings.values()} - {Role.ADVICE, Role.IGNORE}
    for column in table.unread:
        role = _number_role(column) if _is_for_numbers(column) else _text_role(column, has_repair_cost)
        if role and role not in named and not column.is_empty:
            table.assign([column], role)


def _is_for_numbers(column: ColumnProfile) -> bool:
    """Under a heading such as `cost` or `prior`, text is to be read as a number or else to be reported."""
    is_cost = mentions(column.heading, "cost") and says_only(column.heading, "cost", "repair", "remedy")
    return not column.holds_text or is_cost or says_prior(column.heading)


def _text_role(column: ColumnProfile, has_repair_cost: bool) -> Role | None:
    """A remedy without a price is advice: as a repair it would cost 1, and be tried before any question."""
    heading = column.heading
    if mentions(heading, "question"):
        return Role.QUESTION
    if mentions(heading, "repair") or (mentions(heading, "remedy") and has_repair_cost):
        return Role.REPAIR
    if mentions(heading, "advice", "remedy"):
        return Role.ADVICE
    if mentions(heading, "help"):
        return Role.DESCRIPTION if mentions(heading, *HYPOTHESIS_TOPICS) else Role.HELP
    return Role.IGNORE if mentions(heading, "remark") else None


def _number_role(column: ColumnProfile) -> Role | None:
    heading = column.heading
    if says_only(heading, "rating") and not column.holds_shares:
        return Role.IGNORE
    if mentions(heading, "repair", "remedy") and not column.holds_truths:
        return Role.REPAIR_COST
    for role in Role.PRIOR, Role.COST, Role.MD, Role.MB:
        if mentions(heading, role):
            return role
    if mentions(heading, "count") and not column.holds_shares:
        return Role.COUNT
    if mentions(heading, "absent") and mentions(heading, "strength") and column.holds_shares:
        return Role.ABSENT
    return Role.STRENGTH if mentions(heading, "strength") else None


def assign_list_numbers(table: RoleTable) -> None:
    hypothesis = table.having(*HYPOTHESIS_ROLES)[0]
    finding = table.having(*FINDING_ROLES)[0]
    table.assign((c for c in table.having(Role.COUNT) if not hypothesis.determines(c)), Role.IGNORE)
    if len(table.having(Role.STRENGTH)) > 1 and not table.having(Role.PRIOR):  # `P(disease)` beside `P(symptom)`
        of_hypothesis = [c for c in table.having(Role.STRENGTH) if not mentions(c.heading, "finding")]
        table.assign((c for c in of_hypothesis if mentions(c.heading, *HYPOTHESIS_TOPICS)), Role.PRIOR)
    if table.having(Role.MB) and table.having(Role.MD):
        table.assign(table.having(Role.STRENGTH), Role.IGNORE, Remark.SUPERSEDED)
    if table.having(Role.REPAIR) and not table.having(Role.REPAIR_COST):
        costs = [c for c in table.having(Role.COST) if hypothesis.determines(c) and not finding.determines(c)]
        table.assign(costs, Role.REPAIR_COST)
    if not table.having(*STRENGTH_ROLES):
        table.assign(_unheaded_strengths(table, hypothesis), Role.STRENGTH)
    for role in *STRENGTH_ROLES, Role.ABSENT, Role.PRIOR, Role.COUNT, Role.COST, Role.REPAIR_COST:
        is_paired = role is Role.STRENGTH and len(table.having(role)) == len(table.having(*FINDING_ROLES))
        if not is_paired and not all(column.is_worded for column in table.having(role)):  # numbers say more than words
            table.assign((c for c in table.having(role) if c.is_worded and not table.is_named(c)), Role.IGNORE)
        if len(table.having(role)) > 1 and not is_paired:
            raise table.ambiguity(table.having(role), role)


def _unheaded_strengths(table: RoleTable, hypothesis: ColumnProfile) -> list[ColumnProfile]:
    """The columns that could be strengths.

    So that their errors are shown, these include a lone column of larger numbers, and words under a strength's heading.
    """
    if headed := [c for c in table.unread if c.holds_text and says_only(c.heading, "strength")]:
        return headed
    numbers = [c for c in table.unread if not c.holds_text and not c.is_empty and not has_identifying_heading(c)]
    if len(hypothesis.sample) > 1 and table.readings[hypothesis].remark is not Remark.UNHEADED:
        # What has one value for each hypothesis, such as `contagious`, describes that unless it is a fraction.
        numbers = [c for c in numbers if (c.holds_shares and not c.holds_truths) or not hypothesis.determines(c)]
    if hypothesis.is_written_once:
        numbers = [column for column in numbers if column.filled > hypothesis.filled]
    return [column for column in numbers if column.holds_shares] or (numbers if len(numbers) == 1 else [])


def assign_list_texts(table: RoleTable) -> None:
    hypothesis = table.having(*HYPOTHESIS_ROLES)[0]
    finding = table.having(*FINDING_ROLES)[0]
    if not table.having(Role.QUESTION):
        table.assign([column for column in table.unread if column.holds_questions][:1], Role.QUESTION)
    for column in table.having(Role.HELP):
        is_shared = not column.all_differ or not finding.determines(column) or table.having(Role.FINDINGS)
        if is_shared and hypothesis.determines(column) and not mentions(column.heading, "finding"):
            table.assign([column], Role.DESCRIPTION)
    table.assign(table.unread, Role.IGNORE)


def assign_grid_columns(table: RoleTable, findings_first: bool) -> None:
    """In a grid, finds the column that names the rows. Most of the others then hold strengths."""
    if not table.having(Role.HYPOTHESIS, Role.FINDING):
        candidates = [column for column in table.unread if not column.holds_truths]
        texts = [column for column in candidates if column.holds_text] or candidates
        if not texts:
            raise table.refuse("no column names the rows; add one that holds the hypotheses")
        names = [column for column in texts if column.all_differ] or texts
        if findings_first:
            table.assign(names[:1], Role.FINDING)
        else:
            table.assign(names[:1], Role.HYPOTHESIS, Remark.UNHEADED_ROWS)
    rows_are_findings = bool(table.having(Role.FINDING))
    has_repair_cost = any(says_only(c.heading, "repair", "remedy", "cost") and not c.holds_text for c in table.unread)
    for column in table.unread:
        if column.holds_text:
            role = _text_role(column, has_repair_cost and not rows_are_findings)
            table.assign([column], _role_in_grid(role, rows_are_findings))
        elif says_only(column.heading, "total") or _sums_its_row(column, table):
            table.assign([column], Role.IGNORE, Remark.TOTAL)
        else:
            table.assign([column], _grid_number_role(column, rows_are_findings))
    table.settle_shared_headings(table.having(Role.STRENGTH), blank_says_no=True)
    if not table.having(Role.STRENGTH) or not table.having(Role.HYPOTHESIS, Role.FINDING):
        message = "no column holds findings or strengths; name one with --column NAME=finding"
        raise table.refuse(f"{message}, or in a grid write numbers or ticks, or words like 'usually'")


def _role_in_grid(role: Role | None, rows_are_findings: bool) -> Role:
    """A grid's texts speak of what its rows are."""
    if rows_are_findings:
        return role if role in (Role.QUESTION, Role.HELP) else Role.IGNORE
    if role is Role.HELP:
        return Role.DESCRIPTION
    return role if role in (Role.ADVICE, Role.REPAIR, Role.DESCRIPTION) else Role.IGNORE


def _grid_number_role(column: ColumnProfile, rows_are_findings: bool) -> Role:
    """Only a whole heading counts here: `low cost` or `prior surgery` is a finding like any other."""
    heading = column.heading
    if rows_are_findings:
        return Role.COST if says_only(heading, "cost") else Role.STRENGTH
    if says_prior(heading):
        return Role.PRIOR
    if column.is_worded and says_only(heading, "strength"):  # such as `frequency`, which names no finding
        return Role.IGNORE
    if column.holds_shares or column.is_empty:
        return Role.STRENGTH
    if says_only(heading, "count"):
        return Role.COUNT
    if says_only(heading, "repair", "remedy", "cost"):
        return Role.REPAIR_COST
    return Role.IGNORE if has_identifying_heading(column) else Role.STRENGTH


def _sums_its_row(column: ColumnProfile, table: RoleTable) -> bool:
    """Whether a last column, too large for strengths, holds the sum of the strengths before it."""
    if column is not table.columns[-1] or column.holds_shares or column.is_empty:
        return False
    terms = [[c.numbers.get(cell, 0) for cell in c.sample] for c in table.having(Role.STRENGTH)]
    totals = [column.numbers.get(cell, 0) for cell in column.sample]
    return len(terms) > 1 and all(abs(sum(row) - total) < 1e-6 for *row, total in zip(*terms, totals, strict=True))
