import pytest
from matplotlib import font_manager

from dubio.render.pictures.metrics import Font


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("text", ["Will the million fill?", "P(x | y) = 0.25 × 4% ≈ 1", "WMW_QUO", "Батарея разряжена"])
def test_text_is_measured_as_wide_as_dejavu_sans_sets_it_and_little_wider(text, bold):
    properties = font_manager.FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal")
    face = font_manager.get_font(font_manager.findfont(properties))
    face.set_size(100, 72)
    ems = sum(face.load_char(ord(c)).linearHoriAdvance for c in text) / 2**16 / 100
    assert 0.98 * ems <= Font(1, bold).width(text) <= 1.35 * ems


@pytest.mark.parametrize("text", ["one two three " * 9, "x" * 99, "电池" * 50, "  an indent " + "y" * 60])
def test_wrapping_keeps_every_character_within_the_width(text):
    lines = Font(10).wrap(text, 100)
    assert Font(10).widest(lines) <= 100
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
