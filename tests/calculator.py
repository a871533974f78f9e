"""A student's calculator: it reads printed arithmetic, and redoes each line from the figures on that line alone.

A printed figure stands for all the numbers that round to it, so a calculation gives a range, in which its printed
result must lie.
"""

import ast
import itertools
import math
import operator
import re

from dubio.model.document import Document
from dubio.render.terminal import to_text

NUMBER = r"\d+(?:\.\d+)?(?:e-\d+)?"
_EQUATION = re.compile(rf"(?:^|: |= |  )((?:{NUMBER}|log2|[-+×/^() ])+?) = (-?{NUMBER})$")
_REMARK = re.compile(r" \(the \w+, for \w+\)")  # within a certainty factor's product
_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def printed_lines(blocks):
    """The text of the blocks, unwrapped and without the outlines' guides."""
    return [line.lstrip("•├└│ ") for line in to_text(Document("", list(blocks)), 100_000).splitlines()]


def rounding(figure):
    """The range of numbers that print as this figure."""
    size = abs(figure)
    if size in (0, 1):
        half = 0
    elif size < 0.01:
        half = 10 ** math.floor(math.log10(size)) / 200
    else:
        half = 0.00005 if size < 10 else 0.005
    return (figure - half, min(figure + half, 1 - 1e-15) if 0 < figure < 1 else figure + half)


def _range(node):
    if isinstance(node, ast.Constant):
        return rounding(node.value)
    if isinstance(node, ast.UnaryOp):
        low, high = _range(node.operand)
        return -high, -low
    if isinstance(node, ast.Call):
        return tuple(map(math.log2, _range(node.args[0])))
    operation = _OPERATIONS.get(type(node.op), operator.pow)
    corners = [operation(a, b) for a, b in itertools.product(_range(node.left), _range(node.right))]
    return min(corners), max(corners)


def equations(lines):
    """Each calculation and its printed result. No line with a sign between two figures may escape."""
    for line in (_REMARK.sub("", line) for line in lines):
        found = _EQUATION.search(line)
        if found and re.search(r"[\d)] ?[-+×/^] ?-?[\d(]", found[1]):
            yield found[1].strip(), float(found[2])
        else:
            assert not re.search(r"\d\)? [-+×/] \(?\d", line), line


def redo(lines):
    """Checks every calculation, and returns how many there were."""
    found = list(equations(lines))
    for calculation, result in found:
        tree = ast.parse(calculation.replace("×", "*").replace("^", "**"), mode="eval").body
        low, high = _range(tree)
        least, most = rounding(result)
        slack = 0.00005 if abs(result) == 1 else 1e-9 * abs(result)
        assert low - slack <= most, (calculation, result)
        assert least <= high + slack, (calculation, result)
    return len(found)


def last_figure(line):
    return float(re.search(rf"-?{NUMBER}$", line)[0])


def rounds_to(number, figure):
    low, high = rounding(figure)
    return low * (1 - 1e-9) - 1e-14 <= number <= high * (1 + 1e-9) + 1e-14


def unsourced(lines, given):
    """The figures in calculations that are neither `given`, nor printed on an earlier line, nor 1 less such a one."""
    known = [0, 1, *given]
    for line in lines:
        for calculation, _ in equations([line]):
            for figure in map(float, re.findall(NUMBER, calculation.replace("log2", ""))):
                low, high = rounding(figure)
                low, high = low - 1e-15, high + 1e-15  # a half rounds up both in a figure and in 1 less it
                ranges = [rounding(each) for each in known]
                if not any((a <= high and low <= b) or (1 - b <= high and low <= 1 - a) for a, b in ranges):
                    yield figure, line
        known += map(float, re.findall(NUMBER, line))
