"""Opening a base for default logic, and reading its explanations."""

from pathlib import Path

import dubio
from dubio.formats.rules.reader import parse
from dubio.model.answers import parse_answer
from dubio.model.document import Grid, Heading, Outline
from dubio.model.rulebase import RuleBase
from dubio.reasoners.context import Context
from dubio.reasoners.default import DefaultLogic

CASES = Path(__file__).parents[2] / "cases"


def compiled(kb):
    return DefaultLogic(Context.alone(kb, "default"))


def opened(source, **given):
    kb = parse(source) if "\n" in source else dubio.load(CASES / f"{source}.yaml")
    return compiled(kb), {name: parse_answer(kb.variables[name], value) for name, value in given.items()}


def base(variables, rules):
    return RuleBase({variable.name: variable for variable in variables}, tuple(rules))


def items(outline):
    for item in outline:
        yield item
        yield from items(item.children)


def lines(blocks):
    found = []
    for block in blocks:
        if isinstance(block, Outline):
            found += [item.text for item in items(block.items)]
        elif isinstance(block, Grid):
            found += [" | ".join(row) for row in block.rows]
        else:
            found += block.text.split("\n")
    return found


def section(blocks, heading):
    rest = blocks[blocks.index(Heading(heading)) :]
    return next(block for block in rest if isinstance(block, Outline)).items
