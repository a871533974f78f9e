"""The options that say how a table is read, which `convert`, `learn` and `evaluate` share."""

from collections.abc import Sequence
from typing import TypedDict, cast

import click

from dubio.cli.options import F, Number
from dubio.formats.sheets.roles import Role, TableOptions
from dubio.model.chance_words import is_worded, parse_chance_word
from dubio.model.errors import InputError, suggest
from dubio.support.wording import listing

_ROLES = listing(Role, "or", len(Role))


class ChanceOption(Number):
    """A probability within a range, as a number or as a word such as `usually`."""

    name = "chance"

    def convert(self, value: float | str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not isinstance(value, str) or not is_worded(value):
            return super().convert(cast(float, value), param, ctx)
        try:
            chance = parse_chance_word(value)
        except InputError as error:
            self.fail(str(error), param, ctx)
        super().convert(chance, param, ctx)  # only to check the range: it would drop the word
        return chance


class TableChoices(TypedDict):
    """The values of the `table_options`."""

    columns: Sequence[tuple[str, Role]]
    target: str | None
    ignore: Sequence[str]
    sheet: str | None


def _named_roles(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[tuple[str, Role]]:
    roles = []
    for text in given:
        name, equals, role = text.rpartition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=ROLE, where ROLE is {_ROLES}")
        try:
            roles.append((name.strip(), Role(role.strip().lower())))
        except ValueError:
            raise click.BadParameter(f"there is no role '{role}'{suggest(role, list(Role))}") from None
    return roles


_TABLE_OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_named_roles,
        metavar="NAME=ROLE",
        help=f"What the column of this heading or number holds: {_ROLES}.",
    ),
    click.option("--target", metavar="COLUMN", help="The column that holds the diagnosis or hypothesis."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave this column out."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook (default: the first)."),
)
blank_option = click.option("--blank", default="", metavar="VALUE", help="What an empty cell means (default: unknown).")


def table_options(command: F) -> F:
    """Adds the options that say how a table is read, which the command takes as `**choices: Unpack[TableChoices]`."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def chosen_options(choices: TableChoices) -> TableOptions:
    roles = [*choices["columns"], *((name, Role.IGNORE) for name in choices["ignore"])]
    if choices["target"] is not None:
        roles.append((choices["target"], Role.HYPOTHESIS))
    return TableOptions(choices["sheet"], tuple(roles))
