"""Numbers, lists and labels as people read them. Every number format is here, so that all output agrees."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_UP, Context, Decimal

LEAST_SHOWN = 1e-6  # a smaller probability reads `<0.0001%`
_CERTAIN = 1 - 1e-14  # a sum of floats may fall this short of 1 though there is no doubt
# Controls and direction overrides would let a label rewrite the terminal around it.
_ESCAPES = {
    code: ascii(chr(code))[1:-1]
    for code in (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
} | {ord("\n"): "\n", ord("\t"): " "}


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, safe for a terminal or an export."""
    return text.translate(_ESCAPES)


def marked(text: str, exact: bool) -> str:
    """A number's text, with `≈` before it unless the number is exact."""
    return text if exact else f"≈{text}"


def percent(probability: float, exact: bool = True, error: float = 0.0) -> str:
    """A whole percentage, such as `26%`. Rounding never shows a doubt as a certainty.

    `error` is half the 95% interval of one that was sampled, which then reads `≈26% ±2`.
    """
    if 0 < probability < 0.01:
        text = "<1%"
    elif 0.99 < probability < _CERTAIN:
        text = ">99%"
    else:
        text = f"{probability:.0%}"
    if error:
        return marked(f"{text} ±{math.ceil(error * 100)}", exact=False)
    return marked(text, exact)


def fine_percent(probability: float, exact: bool = True, error: float = 0.0) -> str:
    """A percentage that tells small ones apart, such as `2.4%` or `0.19%`. Among many rivals, all may be small."""
    if probability >= 0.0995 or probability == 0 or error:
        return percent(probability, exact, error)
    if probability < 0.00005:
        return marked("<.01%", exact)
    return marked(f"{probability:.1%}" if probability >= 0.00995 else f"{probability:.2%}", exact)


def precise_percent(probability: float, digits: int = 3, exact: bool = True, error: float = 0.0) -> str:
    """A percentage with this many significant digits, for where small probabilities are compared.

    One that was sampled has only the decimals that its `error` supports, as in `≈2.6% ±0.3`.
    """
    if error:
        decimals, bar = _bar(100 * error, most_decimals=4)
        text = f"{100 * probability:.{decimals}f}"
        if probability > 0 and float(text) == 0:
            text = f"<{10**-decimals:.{decimals}f}"
        elif probability < _CERTAIN and float(text) == 100:
            text = f">{100 - 10**-decimals:.{decimals}f}"
        return marked(f"{text}% {bar}", exact=False)
    if 0 < probability < LEAST_SHOWN:
        return marked(f"<{significant(100 * LEAST_SHOWN, 1)}%", exact)
    if 1 - 10**-digits < probability < _CERTAIN:
        return marked(f">{100 - 10 ** (2 - digits):g}%", exact)
    return marked(f"{significant(100 * probability, digits)}%", exact)


def significant(number: float, digits: int) -> str:
    """A finite number with at most this many significant digits, and never with an exponent."""
    return f"{Decimal(f'{number:.{digits}g}'):f}"


def figure(number: float) -> str:
    """A number in worked arithmetic, such as `0.7884`, `0.0161`, `77.53` or `3.36e-10`.

    It has four decimals, or two from 10 up. One below 0.01 has three significant digits, and below a millionth it has
    an exponent, as on a calculator. Rounding never shows a doubt as a certainty.
    """
    size = abs(number)
    if size == 0 or not math.isfinite(size):
        return f"{number + 0:g}".replace("inf", "∞")
    if size < LEAST_SHOWN:
        digits, exponent = f"{number:.2e}".split("e")
        return f"{float(digits):g}e{int(exponent)}"
    if 0.9999 < size < _CERTAIN:
        return significant(number, math.ceil(-math.log10(1 - size) - 0.01))
    number *= 1 + 1e-13  # a half is rounded up, as by hand
    return significant(round(number, figure_decimals(size)), 15)


def figure_decimals(size: float) -> int:
    """How many decimals a `figure` of this size has, unless it is all but 1."""
    if 0 < size < 0.01:
        return 2 - math.floor(math.log10(size))
    return 4 if size < 10 else 2


def signed(number: float, exact: bool = True, tiny_is_zero: bool = True, error: float = 0.0) -> str:
    """A certainty factor or a weight of evidence, such as `+0.25`, `-∞`, `0` or, with an `error`, `≈+1.3 ±0.2`.

    Without `tiny_is_zero`, one that only rounds to nothing reads `+0.00`, which tells weak evidence from none.
    """
    decimals, bar = _bar(error, most_decimals=2) if error else (2, "")
    is_zero = round(number, decimals) == 0 if tiny_is_zero or error else number == 0
    text = "0" if is_zero else f"{number:+.{decimals}f}".replace("inf", "∞")
    return marked(f"{text} {bar}".rstrip(), exact and not error)


def with_bar(number: float, error: float) -> str:
    """A sampled number that is no percentage, such as `≈0.617 ±0.008`."""
    decimals, bar = _bar(error, most_decimals=7)
    return marked(f"{number:.{decimals}f} {bar}", exact=False)


def _bar(error: float, most_decimals: int) -> tuple[int, str]:
    """The number of decimals that an error supports, and the error rounded up to those, such as `±0.3`."""
    if math.isinf(error):
        return 0, "±∞"
    rounded = Context(prec=1, rounding=ROUND_UP).create_decimal(f"{error:.9g}")
    decimals = min(max(-rounded.adjusted(), 0), most_decimals)
    steps = max(math.ceil(error * 10**decimals - 1e-9), 1)
    return decimals, f"±{steps / 10**decimals:.{decimals}f}"


def amount(number: float, exact: bool = True) -> str:
    """A utility or a cost: two decimals at most, or three figures where it is smaller than those could show."""
    if 1e-9 < abs(number) < 1:
        return marked(f"{number:.3g}", exact)
    rounded = round(number, 2) + 0  # adding 0 turns -0.0 into 0.0
    return marked(f"{rounded:,.2f}".rstrip("0").rstrip("."), exact)


def quoted(names: Iterable[object], conjunction: str = "and", most: int = 6) -> str:
    """`'a', 'b' and 'c'`, cut short after `most` names."""
    return listing((f"'{name}'" for name in names), conjunction, most)


def listing(items: Iterable[str], conjunction: str = "and", most: int = 6, total: int = 0) -> str:
    """`a, b and c`, cut short after `most` items. Given the `total` number, the first `most` of them are enough."""
    names = list(items)
    total = total or len(names)
    if total > most:
        names[most - 1 :] = [f"{total - most + 1} more"]
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)


def introduced(opening: str, text: str) -> str:
    """A text after the words that introduce it. One of several lines starts on a line of its own."""
    separator = "\n" if "\n" in text.strip() else " "
    return f"{opening}{separator}{text.strip()}".strip()


def cycle_text(names: Sequence[str], most: int = 8) -> str:
    """`a → b → a`, for names of which each leads to the next, and the last to the first."""
    named = [*names[:most], "…"] if len(names) > most else names
    return " → ".join([*named, names[0]])


def plural(count: int, noun: str, nouns: str = "") -> str:
    """A count with its noun, such as `1 rule` or `2,000 rules`. `nouns` is for an irregular plural."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {nouns or noun + 's'}"
