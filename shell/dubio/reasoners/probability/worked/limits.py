"""How much will be worked by hand. These keep a refusal quick; `report/board` also limits the lines that it prints."""

MOST_VARIABLES = 30  # that bear on the result
MOST_EXAMINED = 200  # variables and, for each, rules that are examined for whether the answers have settled them
MOST_CELLS = 128  # of one table
MOST_CELLS_IN_ALL = 400  # of the variables' own tables, and again of the terms of the sums
MOST_OUTCOMES = 16  # of the rules about one variable
# Variables are summed out one at a time until the joint table has no more rows than these, or no more figures.
FEW_ROWS = 4
FEW_FIGURES = 24


class TooLongToWork(Exception):
    """The derivation would pass a limit."""
