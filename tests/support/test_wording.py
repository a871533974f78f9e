import math

import pytest

from dubio.support.wording import figure, precise_percent, signed, with_bar


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (precise_percent(3.36e-10), "<0.0001%"),
        (precise_percent(1.234e-6), "0.000123%"),
        (precise_percent(1, digits=2), "100%"),
        (precise_percent(0.26345, 4, error=0.0121), "≈26% ±2"),
        (precise_percent(0.026345, 4, error=0.0021), "≈2.6% ±0.3"),
        (precise_percent(0.861, error=0.0095), "≈86% ±1"),
        (precise_percent(0.0001, error=0.004), "≈<0.1% ±0.4"),
        (precise_percent(0.9999, error=0.004), "≈>99.9% ±0.4"),
        (signed(1.274, error=0.14), "≈+1.3 ±0.2"),
        (signed(-0.01, tiny_is_zero=False, error=0.3), "≈0 ±0.3"),
        (signed(7.2, error=math.inf), "≈+7 ±∞"),
        (with_bar(0.61734, 0.008), "≈0.617 ±0.008"),
    ],
)
def test_a_number_has_no_exponent_and_no_more_digits_than_its_bar_supports(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0.060014, "0.06"),
        (0.75025, "0.7503"),
        (0.0054041, "0.0054"),
        (0.000001234, "0.00000123"),
        (3.36e-10, "3.36e-10"),
        (0.99997, "0.99997"),
        (1 - 1e-9, "0.999999999"),
        (-40.4878, "-40.49"),
        (1e6, "1000000"),
        (-0.0, "0"),
    ],
)
def test_a_figure_has_the_digits_to_calculate_with_and_no_more(number, text):
    assert figure(number) == text
