import pytest
from textual._xterm_parser import XTermParser
from textual.events import Key, Paste

from dubio.tui.pasting import PastedText, with_paste_joined


@pytest.mark.parametrize(
    ("burst", "in_field", "is_paste"),
    [
        ("nny1u0nyq", False, False),
        ("12.4 V\rny", False, False),
        ("/oil pressure light\ry", False, False),
        ("oticket.md\r", False, False),
        ("Seen twice this week\r", True, False),
        ("OOMKilled", False, True),
        ("no space left on device", False, True),
        ("/var/log/app\rquitting on signal 9\r", False, True),
        ("first line\rquitting on signal 9\r", True, True),
    ],
)
def test_a_paste_that_comes_as_keys_is_told_from_typing_ahead(burst, in_field, is_paste):
    keys = [Key(character, character) for character in burst]
    joined = with_paste_joined(keys, in_field)
    if is_paste:
        assert [(type(key), key.text) for key in joined] == [(PastedText, burst.replace("\r", "\n"))]
    else:
        assert joined == keys


def test_a_colour_code_lets_no_part_of_a_marked_paste_out_as_keys():
    events = XTermParser().feed("\x1b[200~Reason: \x1b[31mqyn\x1b[0m\x1b[201~")
    burst = [PastedText(event.text) if isinstance(event, Paste) else event for event in events]
    (paste,) = with_paste_joined(burst, in_field=False)
    assert "Reason" in paste.text and "qyn" in paste.text
